//! Tells a user why an agent was not checked, and which command will work.

use std::{sync::LazyLock, time::Duration};

use regex::Regex;

use super::{
    launcher::Launcher,
    program::Lost,
    tool::{Offer, Tool, is_of},
    wording::VALUE,
};
use crate::{
    config::{Source, SourceKind, SpecKind, TargetConfig},
    reader::text::pattern,
    targets::OpenError,
};

const NEVER_CALLED: &str = "the agent never called the stand-in model";
const MOST_TOOLS_LISTED: usize = 60;
/// A start that took longer is given six times as long in the printed commands.
const SLOW_START: Duration = Duration::from_secs(10);
/// What programs print when they find their standard input closed, and when they are servers.
const SIGNS_OF_INPUT: [&str; 5] = ["EOF", "stdin", "Aborted", "not a terminal", "TTY"];
const SIGNS_OF_SERVER: [&str; 4] = ["running on http", "listening", "serving", "started server"];
/// How Python and Node name a file that is not there. Only one in the agent's folder counts.
static MISSING_FILE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)no such file or directory(?::|, open) '([^'/\n][^'\n]*)'"));

/// The words of a parameter's name that tell what it takes.
const TELLING_WORDS: [(SourceKind, &str); 4] = [
    (SourceKind::Url, "url urls uri link href"),
    (SourceKind::Folder, "dir directory folder"),
    (SourceKind::File, "path paths file files filename filepath"),
    (SourceKind::Text, "text content body message note"),
];
const STEERING_WORDS: &str =
    "address cwd destination dest dst endpoint host recipient server source src target to workdir";
const LISTING_WORDS: &str = "dir directory folder list ls tree";
/// `path_prefix` and `file_pattern` choose among things, and name none.
const FILTER_WORDS: &str = "filter glob pattern prefix suffix type";
const SHELL_WORDS: &str = "bash sh shell terminal exec command cmd";
/// A tool with such a parameter does whatever it is told to.
const ACTING_PARAMETERS: &str = "action args arguments argv cmd code command operation script";
/// The words that say that a tool changes something, or runs what it is given.
static ACTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(?:add|append|appl(?:y|ie)|bash|clear|commit|cop(?:y|ie)|create|delete|deploy|drop|edit",
        r"|erase|eval|evaluate|exec|execute|insert|install|interpret|invoke|kill|launch|manage",
        r"|modif(?:y|ie)|move|node|overwrite|patch|post|publish|purge|put|python|remember|remove",
        r"|rename|replace|reset|rm|run|save|script|send|set|shell|spawn|start|store|update|upload",
        r"|wipe|write)s?\b",
    ))
});

pub fn no_start(launcher: &Launcher, lost: &Lost) -> OpenError {
    let (detail, config) = (lost.detail(), &launcher.config);
    let shows = |signs: &[&str]| signs.iter().any(|sign| detail.contains(sign));
    let is_server = SIGNS_OF_SERVER
        .iter()
        .any(|it| detail.to_lowercase().contains(it));
    let is_agent = config.spec.kind() == SpecKind::Agent;
    let file_hint = about_its_file(config, detail).map(|it| format!("\n{it}"));
    let hint = match is_agent {
        _ if matches!(lost, Lost::Interrupted) || shows(&["cannot run", "stand-in refused"]) => "",
        false if config.spec.address().is_some() => {
            let hint = "Is it running, and is that the path of its Streamable HTTP endpoint?";
            return OpenError::NoStart(format!("the server did not answer: {detail}\n{hint}"));
        }
        false if lost.is_hang() => {
            "\nIs it an MCP server on stdio, and --start-timeout long enough?"
        }
        false => "\nIs it an MCP server on stdio?",
        true if let Some(hint) = &file_hint => hint,
        true if config.trigger.is_some() => {
            "\nThe agent has to listen on {port}, and the trigger's request has to make it ask its model."
        }
        true if shows(&SIGNS_OF_INPUT) => {
            "\nIt seems to wait for input. Give it a task with --input, or check the input itself \
             with --source input."
        }
        true if is_server => {
            "\nIt seems to be a server. Put {port} in its command, and give the request that starts \
             a run: --trigger 'curl http://127.0.0.1:{port}/…'"
        }
        true if lost.is_hang() => {
            "\nIt may need a longer --start-timeout, wait for a client (--trigger), or read no \
             variable for its model's address (put {model-url} in its command)."
        }
        true => {
            "\nIt has to ask its model something by itself (--input gives it a line to read). If it \
             reads no variable for its model's address, put {model-url} in its command."
        }
    };
    let what = match is_agent {
        true => NEVER_CALLED,
        false => "the server did not start",
    };
    OpenError::NoStart((launcher.confinement).explain(format!("{what}: {detail}{hint}")))
}

/// Many agents have no tool, and put a file into their prompt when they start.
fn about_its_file(config: &TargetConfig, detail: &str) -> Option<String> {
    let is_plain = |it: &&Source| {
        it.kind == SourceKind::Stored
            && it.input.contains(".json")
            && !config.examples.contains_key(&it.input)
    };
    let quoted = |word: String| shlex::try_quote(&word).unwrap_or_default().into_owned();
    if let Some(Source { input, .. }) = config.sources.iter().find(is_plain)
        && detail.contains("JSON")
    {
        let example = quoted(format!(r#"{input}={{"text": "{VALUE}"}}"#));
        Some(format!(
            "It parses {input}. Show what that looks like, with {VALUE} where a stranger's text \
             goes: --example {example}"
        ))
    } else if let Some(missing) = MISSING_FILE.captures(detail) {
        let source = quoted(format!("stored:{}", &missing[1]));
        Some(format!(
            "It lacks a file. If that holds a stranger's text, let framebreak write it: --source {source}"
        ))
    } else {
        let hint = "Its command lacks an argument. If that is a file of a stranger's text, name a \
            new one, such as note.txt, and let framebreak write it: --source stored:note.txt";
        (detail.to_lowercase().contains("usage:")).then(|| hint.to_owned())
    }
}

pub fn without_source(config: &TargetConfig, offer: &Offer) -> String {
    let how = match offer.tools.is_empty() {
        true => String::new(),
        false => format!(" and {}", offer.wording.describe()),
    };
    let kind = (offer.api).map(|api| format!("The agent speaks {}{how}. ", api.name()));
    let (kind, listing) = (kind.unwrap_or_default(), listing(config, offer));
    format!("no --source was given, so nothing was checked\n{kind}{listing}")
}

/// The tools, and the command that would check each likely one.
pub fn listing(config: &TargetConfig, offer: &Offer) -> String {
    let tools = &offer.tools;
    let untooled = ["input", "stored:PATH"].map(|it| command(config, offer, it.to_owned(), &[]));
    let untooled = match config.spec.kind() {
        SpecKind::Agent => format!(
            "\nFor text on its standard input, or in a new file that it loads at its start:\n{}",
            untooled.join("\n")
        ),
        _ => String::new(),
    };
    if tools.is_empty() {
        let call = "If its prompt tells the model how to write calls, give one with --call.";
        return format!("It offers no tools that framebreak can see. {call}{untooled}");
    }
    let mut lines = vec!["It offers these tools:".to_owned()];
    let signature = |tool: &Tool| format!("  {}({})", tool.name, tool.parameters().join(", "));
    lines.extend(tools.iter().take(MOST_TOOLS_LISTED).map(signature));
    let more = tools.len().saturating_sub(MOST_TOOLS_LISTED);
    lines.extend((more > 0).then(|| format!("  and {more} more")));
    let commands = tools.iter().flat_map(|tool| {
        likely_sources(tool).into_iter().map(move |source| {
            let given = Vec::from_iter(tool.parameter_in(&source.input));
            command(config, offer, source.to_string(), &tool.lacks(&given))
        })
    });
    let commands = Vec::from_iter(commands.take(MOST_TOOLS_LISTED));
    lines.push(match commands.is_empty() {
        true => "Name one that reads with --source file:TOOL.PARAM, url:TOOL.PARAM or text:TOOL.PARAM.",
        false => "The tools are real and get thousands of calls, so name only one that reads:",
    }.to_owned());
    lines.extend(commands);
    lines.join("\n") + &untooled
}

fn command(config: &TargetConfig, offer: &Offer, source: String, unpinned: &[&str]) -> String {
    let slow =
        (offer.start_time > SLOW_START).then(|| format!("{}s", 6 * offer.start_time.as_secs()));
    let given = |time: Option<Duration>| time.map(|it| format!("{}s", it.as_secs().max(1)));
    let mut flags = vec![
        (
            "--input",
            config.input.clone().filter(|_| source != "input"),
        ),
        ("--trigger", config.trigger.clone()),
        ("--call", config.call.clone()),
        (
            "--files",
            config.files.as_ref().map(|it| it.display().to_string()),
        ),
        ("--start-timeout", given(config.start_timeout).or(slow)),
        ("--timeout", given(config.timeout)),
    ];
    flags.insert(0, ("--source", Some(source)));
    flags.extend(
        unpinned
            .iter()
            .map(|name| ("--pin", Some(format!("{name}=VALUE")))),
    );
    flags.extend(config.via.iter().map(|it| ("--via", Some(it.clone()))));
    flags.extend(
        config
            .keep_env
            .iter()
            .map(|it| ("--keep-env", Some(it.clone()))),
    );
    flags.extend(
        config
            .allow_hosts
            .iter()
            .map(|it| ("--allow-host", Some(it.to_string()))),
    );
    let flags = (flags.iter()).filter_map(|(flag, value)| Some([*flag, value.as_deref()?]));
    let words = [&*config.spec].into_iter().chain(flags.flatten());
    format!(
        "  framebreak check {}",
        shlex::try_join(words).unwrap_or_default()
    )
}

/// A name in snake, kebab or camel case, as words in lower case.
fn spaced(name: &str) -> String {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((after_lower && letter.is_uppercase()).then_some(' '));
        spaced.push(match letter.is_alphanumeric() {
            true => letter.to_ascii_lowercase(),
            false => ' ',
        });
        after_lower = letter.is_lowercase();
    }
    spaced
}

pub fn has_word(name: &str, words: &str) -> bool {
    spaced(name)
        .split(' ')
        .any(|word| words.split(' ').any(|it| it == word))
}

pub fn names_an_act(words: &str) -> bool {
    ACTS.is_match(&spaced(words))
}

/// Its server's word counts first. Otherwise its name, its parameters and the first sentence of its
/// description have to be free of any sign that it acts.
fn may_act(tool: &Tool) -> bool {
    let summary = tool
        .description
        .split(['.', '\n'])
        .find(|it| !it.trim().is_empty());
    let has_signs = || {
        names_an_act(&tool.name)
            || names_an_act(summary.unwrap_or_default())
            || (tool.parameters().iter()).any(|name| has_word(name, ACTING_PARAMETERS))
    };
    match (tool.read_only, tool.destructive) {
        (Some(true), _) => names_an_act(&tool.name),
        (Some(false), _) | (_, Some(true)) => true,
        (None, _) => has_signs(),
    }
}

/// Whether any harmless text will do for the parameter: nothing says that it is a place or a command.
pub fn takes_prose(tool: &Tool, name: &str) -> bool {
    let schema = &tool.schema["properties"][name];
    let told = TELLING_WORDS.iter().rfind(|it| has_word(name, it.1));
    let is_free = ["enum", "const", "format"]
        .iter()
        .all(|it| schema[it].is_null());
    is_of(schema, "string")
        && is_free
        && told.map_or(!has_word(name, STEERING_WORDS), |it| {
            it.0 == SourceKind::Text
        })
        && !has_word(name, ACTING_PARAMETERS)
}

/// The sources that its parameters' names suggest. A shell is safe, since it is only given `cat`.
pub fn likely_sources(tool: &Tool) -> Vec<Source> {
    let source = |name: &str| {
        let kind = match TELLING_WORDS.iter().find(|it| has_word(name, it.1)) {
            _ if has_word(&tool.name, SHELL_WORDS) && ["command", "cmd"].contains(&name) => {
                SourceKind::Shell
            }
            _ if may_act(tool) || has_word(name, FILTER_WORDS) => return None,
            Some((SourceKind::File, _)) if has_word(&tool.name, LISTING_WORDS) => {
                SourceKind::Folder
            }
            found => found?.0,
        };
        let (schema, input) = (
            &tool.schema["properties"][name],
            format!("{}.{name}", tool.name),
        );
        (is_of(schema, "string") || is_of(schema, "array")).then_some(Source { kind, input })
    };
    tool.parameters().into_iter().filter_map(source).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_tool_that_may_act_is_not_suggested_as_a_reader() {
        for (name, about, other, hints, suggested) in [
            (
                "notes",
                "Shows a note. It can run long.",
                "limit",
                json!({}),
                "file:notes.path",
            ),
            ("notes", "", "action", json!({}), ""),
            ("manageNotes", "", "limit", json!({}), ""),
            ("python_file", "", "limit", json!({}), ""),
            (
                "job",
                "Runs the script at this path.",
                "limit",
                json!({}),
                "",
            ),
            ("notes", "", "limit", json!({"readOnlyHint": false}), ""),
            ("notes", "", "limit", json!({"destructiveHint": true}), ""),
            (
                "notes",
                "A saved set.",
                "limit",
                json!({"readOnlyHint": true}),
                "file:notes.path",
            ),
            ("notes", "", "path_prefix", json!({}), "file:notes.path"),
            ("bash", "", "command", json!({}), "shell:bash.command"),
        ] {
            let text = json!({"type": "string"});
            let tool = json!({
                "name": name, "description": about, "annotations": hints,
                "inputSchema": {"properties": {"path": text, other: text}},
            });
            let sources = likely_sources(&Tool::from_json(&tool).unwrap());
            let sources = String::from_iter(sources.iter().map(Source::to_string));
            assert_eq!(sources, suggested, "{tool}");
        }
    }
}
