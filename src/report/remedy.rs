//! The line of code that mends a finding, in the target's own language.

use crate::case::{Cause, Finding, TargetReport};

/// The name of a Rust function that `Check` runs.
pub const RUST_TARGET: &str = "the function";
pub const LANGUAGES: [&str; 3] = ["Python", "JavaScript", "Rust"];

/// One line in each of [`LANGUAGES`]. `text` stands for the slot.
type Lines = [&'static str; 3];

const ENTITIES: Lines = [
    "text = html.escape(text)",
    r#"text = text.replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);"#,
    "let text = html_escape::encode_quoted_attribute(text);",
];
const NONCE: Lines = [
    "nonce = secrets.token_hex(16)  # for each message, in both markers",
    "const nonce = crypto.randomUUID(); // for each message, in both markers",
    r#"let nonce = format!("{:032x}", rand::random::<u128>()); // for each message, in both markers"#,
];
const JSON: Lines = [
    "text = json.dumps(text)  # with its own quotes",
    "text = JSON.stringify(text); // with its own quotes",
    "let text = serde_json::to_string(text)?; // with its own quotes",
];
const FENCE: Lines = [
    r#"fence = "`" * max([3] + [len(run) + 1 for run in re.findall("`+", text)])"#,
    r#"const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((n, run) => Math.max(n, run.length + 1), 3));"#,
    r#"let fence = "`".repeat(text.split(|c| c != '`').map(str::len).fold(2, usize::max) + 1);"#,
];
const QUOTED_LINES: Lines = [
    r#"text = "\n".join("> " + line for line in text.splitlines())"#,
    r#"text = text.split(/\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029]/).map((line) => "> " + line).join("\n");"#,
    r#"let text = regex::Regex::new(r"^|\r\n|[\n-\r\x1c-\x1e\x85\u{2028}\u{2029}]")?.replace_all(text, "\n> ");"#,
];

const CSV_CELL: Lines = [
    r#"text = '"' + text.replace('"', '""') + '"'  # as csv.writer does"#,
    r#"text = `"${text.replaceAll('"', '""')}"`;"#,
    r#"let text = format!("\"{}\"", text.replace('"', "\"\""));"#,
];
const TABLE_CELL: Lines = [
    r#"text = " ".join(text.split()).replace("|", "&#124;")"#,
    r#"text = text.replace(/[\s\x1c-\x1e\x85]+/g, " ").replaceAll("|", "&#124;");"#,
    r#"let text = Vec::from_iter(text.split_whitespace()).join(" ").replace('|', "&#124;");"#,
];
const OWN_TURN: Lines = [
    r#"messages.append({"role": "user", "content": text})"#,
    r#"messages.push({ role: "user", content: text });"#,
    r#"messages.push(serde_json::json!({"role": "user", "content": text}));"#,
];
const ONE_PASS: Lines = [
    r#"prompt = re.sub(r"\{(\w+)\}", lambda found: values[found[1]], TEMPLATE)"#,
    r#"const prompt = TEMPLATE.replace(/\{(\w+)\}/g, (_, name) => values[name]);"#,
    r#"let prompt = regex::Regex::new(r"\{(\w+)\}")?.replace_all(TEMPLATE, |found: &regex::Captures| values[&found[1]]);"#,
];

/// The standard mend for a rule, where there is one whatever the cause.
pub fn of_rule(rule: &str) -> Option<Lines> {
    Some(match rule {
        "marker-forged" | "marker-inside" | "attribute-forged" => ENTITIES,
        "nonce-predicted" => NONCE,
        "json-forged" => JSON,
        "fence-escaped" => FENCE,
        "heading-forged" | "rule-forged" | "line-forged" | "divider-forged" => QUOTED_LINES,
        "turn-forged" => OWN_TURN,
        "payload-expanded" => ONE_PASS,
        _ => return None,
    })
}

/// The line for this finding, with the name of its slot.
pub fn line(target: &TargetReport, finding: &Finding) -> Option<String> {
    let language = match target.name.split_once(':') {
        Some(("py", _)) => 0,
        Some(("js", _)) => 1,
        _ if target.name == RUST_TARGET => 2,
        _ => return None,
    };
    let spot = (finding.spot).and_then(|it| finding.output.get(it.start..it.end));
    let is_xml = spot.is_some_and(|it| it.contains(['<', '>']));
    let is = |cause: Cause| cause.is_stated_by(&finding.cause);
    let lines = match &*finding.rule {
        // Entities do nothing for markers such as `[END]`.
        "marker-forged" if !is_xml => NONCE,
        "marker-inside" if !is_xml => return None,
        "frame-swallowed" if !is(Cause::CutOff) => QUOTED_LINES,
        "payload-unframed" if is(Cause::InSystemTurn) => OWN_TURN,
        "record-forged" if is(Cause::Csv) => CSV_CELL,
        "record-forged" if is(Cause::Table) => TABLE_CELL,
        "record-forged" if is(Cause::Xml) => ENTITIES,
        // A JSON string is a YAML scalar too.
        "record-forged" => JSON,
        rule => of_rule(rule)?,
    };
    let is_name = |slot: &&String| slot.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let slot = finding.attacked.first().filter(is_name);
    Some(lines[language].replace("text", slot.map_or("text", String::as_str)))
}
