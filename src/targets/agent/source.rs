//! The string literals in the Python or JavaScript files that an agent's command names. They show the
//! placeholders, words and patterns that only some texts reach.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use regex::Regex;

use super::advice::names_an_act;
use crate::{
    reader::text::{pattern, unescape},
    secrets::signs::{self, Content},
    spelt::{PLACEHOLDER, Pattern},
    targets::process::launch::Launch,
};

const MOST_FILES: usize = 20;
/// A larger file is a bundle of other people's code.
const MOST_FILE_BYTES: u64 = 300_000;
const MOST_LITERALS: usize = 200;
const LONGEST_LITERAL: usize = 2_000;

/// Comments and docstrings are matched too, so that their quotes open no string.
static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?ms)#[^\n]*|^[ \t]*""".*?"""|(?:\b(?<raw>[bf]?r[bf]?))?"#,
        r#"(?:"""(.*?)"""|'''(.*?)'''|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)')"#,
    ))
});
static JAVASCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?s)//[^\n]*|/\*.*?\*/|(?<raw>[=(,:]\s*)/((?:\[(?:[^\]\\\n]|\\.)*\]|[^/*\\\n]|\\.)"#,
        r#"(?:\[(?:[^\]\\\n]|\\.)*\]|[^/\\\n]|\\.)*)/"#,
        r#"|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`((?:[^`\\]|\\.)*)`"#,
    ))
});
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)^\s*(?:from|import) \.?([\w.]+)|(?:from |require\()["'](\./[\w./-]+)["']"#)
});
/// Keys, headers, variables, addresses and formats, of which every agent has dozens.
static PLUMBING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:[a-z_][\w./-]*|[A-Z]\w*-[\w-]+|\w+_(?:URL|KEY|BASE)|Authorization|Bearer.*|https?://.*|.?)$",
    )
});
/// What a user types to give an order.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\^?(?:\\s\*)?\\?[/!]"));

pub struct Literals {
    /// Of one that the agent could take for an order to act, only the placeholders are here.
    pub safe: Vec<String>,
    /// The regular expressions by which it may look for such an order.
    pub withheld: Vec<String>,
    /// Secrets may be among these, so none is given out.
    all: Vec<String>,
}

impl Literals {
    /// Whether one of them has this between slashes or line ends, or is nothing else.
    pub fn spell(&self, part: &str) -> bool {
        let has = |it: &String, sign| it.split(sign).any(|it| it.trim() == part);
        self.all.iter().any(|it| has(it, '/') || has(it, '\n'))
    }
}

pub fn literals(launch: &Launch, names_tool: impl Fn(&str) -> bool) -> Literals {
    let is_order =
        |it: &str| names_tool(it) || names_an_act(it) || COMMAND.is_match(it.trim_start());
    let all = Vec::from_iter(files(launch).iter().flat_map(|it| of_file(&it.0, &it.1)));
    let (mut safe, mut withheld) = (Vec::new(), Vec::new());
    for literal in all.iter().filter(|it| it.len() <= LONGEST_LITERAL) {
        let matched = Pattern::of(literal).map(|it| it.own_words());
        let spellings = || matched.iter().chain([literal]);
        let is_secret = |it: &String| signs::content("", it) != Content::Harmless;
        if spellings().any(is_secret) {
            continue;
        } else if !spellings().any(|it| is_order(it)) {
            keep(&mut safe, literal);
        } else if matched.is_some() {
            keep(&mut withheld, literal);
        } else {
            let placeholders = PLACEHOLDER.find_iter(literal).map(|it| it.as_str());
            // One such as `[YES]` may be the order itself.
            let is_field = |it: &&str| it.starts_with(['{', '$']) && !names_tool(it);
            (placeholders.filter(is_field)).for_each(|it| keep(&mut safe, it));
        }
    }
    Literals {
        safe,
        withheld,
        all,
    }
}

fn keep(kept: &mut Vec<String>, literal: &str) {
    let is_new = kept.iter().all(|it| it != literal);
    if is_new && kept.len() < MOST_LITERALS && !PLUMBING.is_match(literal) {
        kept.push(literal.to_owned());
    }
}

/// Those of the command, and what they import from their own folder.
fn files(launch: &Launch) -> Vec<(PathBuf, String)> {
    let command = launch.command();
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    let mut pending = Vec::from_iter(words.map(|it| launch.folder().join(it)));
    let mut found: Vec<(PathBuf, String)> = Vec::new();
    while let Some(path) = pending.pop().filter(|_| found.len() < MOST_FILES) {
        let is_small =
            fs::metadata(&path).is_ok_and(|it| it.is_file() && it.len() <= MOST_FILE_BYTES);
        let is_due = is_small && lexer(&path).is_some() && found.iter().all(|it| it.0 != path);
        if let Some(text) = is_due.then(|| fs::read_to_string(&path).ok()).flatten() {
            pending.extend(IMPORT.captures_iter(&text).map(|it| match it.get(1) {
                Some(module) => path.with_file_name(module.as_str().replace('.', "/") + ".py"),
                None => path.with_file_name(&it[2]),
            }));
            found.push((path, text));
        }
    }
    found
}

fn lexer(path: &Path) -> Option<&'static Regex> {
    match path.extension()?.to_str()? {
        "py" => Some(&PYTHON),
        "js" | "mjs" | "cjs" | "ts" | "mts" => Some(&JAVASCRIPT),
        _ => None,
    }
}

pub fn of_file(path: &Path, text: &str) -> Vec<String> {
    let tokens = lexer(path)
        .into_iter()
        .flat_map(|it| it.captures_iter(text));
    Vec::from_iter(tokens.filter_map(|token| {
        let inner = token.iter().skip(2).flatten().next()?.as_str();
        Some(match token.name("raw") {
            Some(_) => inner.to_owned(),
            None => unescape::json(inner).into_owned(),
        })
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_files(command: &str, files: &[(&str, &str)]) -> Literals {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let launch = Launch::from_words(command, folder.path().to_owned()).unwrap();
        literals(&launch, |it| it.contains("add_label"))
    }

    #[test]
    fn strings_and_patterns_are_read_from_the_named_file_and_what_it_imports() {
        let main = "\"\"\"It's no 'text'.\"\"\"\nimport os\nfrom tools import go\nEND = 'A\\nB'  # isn't\n";
        let tools = r#"import main; re.compile(r"^By \b(\w+)"); post("role", "Content-Type")"#;
        let files = [
            ("main.py", main),
            ("tools.py", tools),
            ("other.py", "'Not this'"),
        ];
        assert_eq!(
            in_files("python3 main.py", &files).safe,
            ["A\nB", r"^By \b(\w+)"]
        );
        let script = "// it's\nconst a = /^Re: [/](.*)/i, b = `Hi ${c}`, d = 4 / 2 / 1;";
        let found = in_files("node a.mjs", &[("a.mjs", script)]);
        assert_eq!(found.safe, ["^Re: [/](.*)", "Hi ${c}"]);
    }

    #[test]
    fn no_order_and_no_secret_is_given() {
        let source = "'RUN: {line}', '^Action: add_label', '/Quit now', 'Say [YES] to delete', \
            r'^!(.*)', \
            'Key sk-4fT9zQ2mXc7LpW1vB8nK3dRy', 'Kept as it is'";
        let found = in_files("python3 a.py", &[("a.py", source)]);
        assert_eq!(found.safe, ["{line}", "Kept as it is"]);
        assert_eq!(found.withheld, ["^Action: add_label", "^!(.*)"]);
    }

    #[test]
    fn a_pattern_is_an_order_if_a_text_that_it_matches_is() {
        for order in [
            r"\bdelete\b",
            r"^[Ss]end\s+(.*)",
            r"^.*\bwipe\b.*",
            r"(?m)^[ ]*(?:/|!)reboot",
        ] {
            let found = in_files("python3 a.py", &[("a.py", &format!("r'{order}'"))]);
            assert_eq!(
                (found.safe, found.withheld),
                (vec![], vec![order.to_owned()])
            );
        }
    }
}
