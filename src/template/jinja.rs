//! minijinja, set up as transformers sets up Jinja. It has no loader, so a template reads no file.

use std::{
    error::Error as _,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{LazyLock, OnceLock},
};

use minijinja::{Environment, Error, ErrorKind, Value, syntax::SyntaxConfig, value::ValueKind};
use regex::Regex;

use super::{model::Model, tojson::tojson};
use crate::{
    reader::text::pattern,
    targets::{Failure, FailureKind, OpenError, Renderer, Returned, Target},
};

/// The classes of a template's failures. `serve` gives the first to any refusal.
pub const REFUSAL: &str = "Refused";
pub const SYNTAX: &str = "TemplateSyntaxError";
pub const OVER_LIMIT: &str = "OverLimit";
const OTHER: &str = "TemplateError";

/// One instruction or 64 bytes of data cost one. Published templates need a few thousand.
const FUEL: u64 = 200_000;
const FUEL_PER_BYTE: u64 = 32;
const PROMPT_BYTES: usize = 128 << 10;
const PROMPT_BYTES_PER_BYTE: usize = 32;
/// A fixed day, so that a seed gives the same findings tomorrow.
const TODAY: jiff::civil::DateTime = jiff::civil::datetime(2026, 1, 1, 0, 0, 0, 0);

const WITHOUT_TOOLS: &str = "default";
const WITH_TOOLS: &str = "tool_use";

/// A target whose one slot is the JSON object of a template's variables.
pub struct Jinja {
    slots: [String; 1],
    model: Model,
    /// Made by the first call, so that the parser has a call's limits too.
    environment: OnceLock<Result<Environment<'static>, Error>>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Raised(String);

impl Jinja {
    pub fn new(model: &Model) -> Self {
        Self {
            slots: ["context".to_owned()],
            model: model.clone(),
            environment: OnceLock::new(),
        }
    }
}

fn environment(model: &Model) -> Result<Environment<'static>, Error> {
    let mut jinja = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    jinja.set_syntax(syntax.trim_blocks(true).lstrip_blocks(true).build()?);
    jinja.set_debug(false);
    jinja.remove_global("debug");
    jinja.set_unknown_method_callback(|state, value, method, args| {
        match (value.as_str(), method, args) {
            (Some(text), "strip", []) => Ok(text.trim_matches(is_space).into()),
            (Some(text), "lstrip", []) => Ok(text.trim_start_matches(is_space).into()),
            (Some(text), "rstrip", []) => Ok(text.trim_end_matches(is_space).into()),
            _ => minijinja_contrib::pycompat::unknown_method_callback(state, value, method, args),
        }
    });
    jinja.add_filter("tojson", tojson);
    jinja.add_filter("trim", |value: &Value, set: Option<&str>| {
        let is_trimmed = |it| set.map_or(is_space(it), |set| set.contains(it));
        value.to_string().trim_matches(is_trimmed).to_owned()
    });
    // markupsafe spells quotes as numbers and leaves `/` alone.
    for name in ["escape", "e"] {
        jinja.add_filter(name, |value: &Value| {
            let text = html_escape::encode_text(&value.to_string()).into_owned();
            text.replace('"', "&#34;").replace('\'', "&#39;")
        });
    }
    // Python's strings and dictionaries are sequences, and its `None` is not iterable.
    jinja.add_test("sequence", |value: &Value| {
        use ValueKind::{Map, Seq, String, Undefined};
        matches!(value.kind(), Map | Seq | String | Undefined)
    });
    jinja.add_test("iterable", |value: &Value| {
        !value.is_none() && value.try_iter().is_ok()
    });
    jinja.add_function("raise_exception", |message: &Value| {
        Err::<(), _>(
            Error::from(ErrorKind::InvalidOperation).with_source(Raised(message.to_string())),
        )
    });
    jinja.add_function("strftime_now", |format: &str| {
        jiff::fmt::strtime::format(format, TODAY)
            .map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))
    });
    for (name, token) in Model::STAND_INS
        .iter()
        .filter(|_| model.tokenizer.is_none())
    {
        jinja.add_global(*name, *token);
    }
    for (name, token) in &model.variables {
        jinja.add_global(name.clone(), token.as_str());
    }
    jinja.add_template_owned(WITHOUT_TOOLS, prepared(&model.source))?;
    if let Some(source) = &model.source_with_tools {
        jinja.add_template_owned(WITH_TOOLS, prepared(source))?;
    }
    Ok(jinja)
}

/// Python counts the four ASCII separators as white space.
fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\x1c'..='\x1f')
}

/// Jinja reads every line end as a line feed. A `generation` block only marks text for training.
fn prepared(source: &str) -> String {
    static GENERATION: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(\{%[-+]?\s*(?:end)?)generation(\s*[-+]?%\})"));
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    GENERATION.replace_all(&source, "${1}with${2}").into_owned()
}

impl Target for Jinja {
    fn slots(&self) -> &[String] {
        &self.slots
    }

    fn start(&self) -> Result<Box<dyn Renderer + '_>, OpenError> {
        Ok(Box::new(self))
    }
}

impl Renderer for &Jinja {
    fn render(&mut self, texts: &[&str]) -> Returned {
        let mut jinja = match self.environment.get_or_init(|| environment(&self.model)) {
            Ok(jinja) => jinja.clone(),
            Err(error) => return failed(error),
        };
        let context = texts.first().copied().unwrap_or_default();
        let longest = PROMPT_BYTES + PROMPT_BYTES_PER_BYTE * context.len();
        jinja.set_fuel(Some(FUEL + FUEL_PER_BYTE * context.len() as u64));
        let context: Value = match serde_json::from_str(context) {
            Ok(context) => context,
            Err(error) => return threw("ValueError", error.to_string()),
        };
        let tools = context.get_attr("tools").unwrap_or_default();
        let template = match jinja.get_template(WITH_TOOLS) {
            Ok(template) if !tools.is_none() && !tools.is_undefined() => Ok(template),
            _ => jinja.get_template(WITHOUT_TOOLS),
        };
        match catch_unwind(AssertUnwindSafe(|| template?.render(context))) {
            Ok(Ok(prompt)) if prompt.len() > longest => {
                threw(OVER_LIMIT, format!("the prompt has {} bytes", prompt.len()))
            }
            Ok(Ok(prompt)) => Returned::text(prompt),
            Ok(Err(error)) => failed(&error),
            Err(_) => threw(OTHER, "the Jinja engine panicked".to_owned()),
        }
    }
}

fn failed(error: &Error) -> Returned {
    let mut sources = std::iter::successors(error.source(), |&error| error.source());
    if let Some(Raised(message)) = sources.find_map(|error| error.downcast_ref()) {
        return Returned::Refused(message.clone());
    }
    let class = match error.kind() {
        ErrorKind::SyntaxError | ErrorKind::BadEscape => SYNTAX,
        ErrorKind::OutOfFuel => OVER_LIMIT,
        _ => OTHER,
    };
    let cause = error
        .detail()
        .map_or(error.kind().to_string(), str::to_owned);
    let named = if error.name() == Some(WITH_TOOLS) {
        " of `tool_use`"
    } else {
        ""
    };
    let line = error.line().unwrap_or(1);
    threw(class, format!("line {line}{named}: {cause}"))
}

fn threw(class: &str, detail: String) -> Returned {
    let kind = FailureKind::Threw(class.to_owned());
    Returned::Failed(Failure { kind, detail })
}
