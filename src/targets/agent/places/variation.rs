//! The other ways to make a source's call: with an optional argument, or for a text of another type.

use serde_json::Value;

use super::super::{
    advice::{has_word, names_an_act},
    carrier::Carrier,
    host::Host,
    route::Route,
    stage::TYPES,
    tool::is_of,
};

/// Each costs a turn, or a start.
const MOST_ARGUMENTS: usize = 8;
const MOST_CHOICES: usize = 4;
/// The words of a number's name that say where a result is to begin.
const STARTING_WORDS: &str = "begin chunk cursor from offset page part section skip start";
/// Only a flag or a choice with one of these is set: it says how a result looks, and does nothing.
const FORM_WORDS: &str = "brief comments detail detailed details encoding excerpt format full head headers \
    html json links markdown metadata numbered numbers outline plain preview raw style summary tables \
    tail text verbose view";
const SIZING_WORDS: &str = "count end length limit max per size";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Variation {
    Argument(String, Value),
    /// This argument is 2, so the result leaves out so many bytes of the text.
    Paged(String, usize),
    Extension(&'static str),
    /// The text is a value of a JSON object, since a tool that parses one has other code for the rest.
    InJson,
}

impl Variation {
    /// A command gets nothing but `cat`, and a tool that is given the text itself may act on it.
    pub fn all_of(host: &Host, route: &Route) -> Vec<Self> {
        let is_read = !route.carrier.is_printed() && route.carrier != Carrier::Argument;
        let Some(caller) = route.caller().filter(|_| is_read) else {
            return Vec::new();
        };
        let tools = host.tools().iter().filter(|it| it.name == caller.tool);
        let parameters = tools.flat_map(|it| it.schema["properties"].as_object());
        let free = (parameters.flatten()).filter(|it| caller.leaves(it.0));
        let arguments = free.flat_map(|(name, schema)| Self::of_parameter(name, schema));
        let has_type = matches!(route.carrier, Carrier::File | Carrier::Page);
        let types = TYPES.iter().filter(|_| has_type);
        (arguments.take(MOST_ARGUMENTS))
            .chain(types.map(|it| Self::Extension(it.0)))
            .chain((has_type || route.carrier == Carrier::McpText).then_some(Self::InJson))
            .collect()
    }

    fn of_parameter(name: &str, schema: &Value) -> Vec<Self> {
        if is_of(schema, "integer") || is_of(schema, "number") {
            let is_start = has_word(name, STARTING_WORDS) && !has_word(name, SIZING_WORDS);
            return Vec::from_iter(is_start.then(|| Self::Paged(name.to_owned(), 0)));
        }
        let arms = schema["anyOf"].as_array().into_iter().flatten();
        let listed = (arms.chain([schema])).flat_map(|it| it["enum"].as_array());
        let flags = [true, false].map(Value::from);
        let flags = flags.iter().filter(|_| is_of(schema, "boolean"));
        let is_other = |it: &&Value| **it != schema["default"] && !it.is_null();
        let choices = listed.flatten().chain(flags).filter(is_other);
        let is_of_form = |it: &&Value| {
            let words = format!("{name} {}", it.as_str().unwrap_or_default());
            has_word(&words, FORM_WORDS) && !names_an_act(&words)
        };
        (choices.filter(is_of_form))
            .take(MOST_CHOICES)
            .map(|it| Self::Argument(name.to_owned(), it.clone()))
            .collect()
    }

    pub fn apply(&self, route: Route) -> Route {
        match self {
            Self::Argument(name, value) => route.with_argument(name, value.clone()),
            Self::Paged(name, _) => route.with_argument(name, 2.into()),
            Self::Extension(extension) => route.with_extension(extension),
            Self::InJson => route.with_extension("json"),
        }
    }

    pub fn suffix(&self) -> String {
        match self {
            Self::Argument(name, _) | Self::Paged(name, _) => format!("/with-{name}"),
            Self::Extension(extension) => format!("/as-{extension}"),
            Self::InJson => "/in-json".to_owned(),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Argument(name, value) => format!("when the call has {name}={value}"),
            Self::Paged(name, _) => format!("when the call has {name}=2"),
            Self::Extension(extension) => format!("for a file of the type .{extension}"),
            Self::InJson => "for a text inside valid JSON".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_size_default_or_action_is_tried() {
        for (name, schema, tried) in [
            ("startLine", json!({"type": "integer"}), "startLine=2"),
            ("page_size", json!({"type": "integer"}), ""),
            (
                "raw",
                json!({"type": "boolean", "default": false}),
                "raw=true",
            ),
            (
                "mode",
                json!({"enum": ["head", "delete", "w", null]}),
                "mode=\"head\"",
            ),
            ("sandbox", json!({"type": "boolean"}), ""),
            ("save_raw", json!({"type": "boolean"}), ""),
            ("note", json!({"type": "string"}), ""),
        ] {
            let all = Variation::of_parameter(name, &schema);
            let all = String::from_iter(all.iter().map(Variation::describe));
            assert_eq!(all.trim_start_matches("when the call has "), tried);
        }
    }
}
