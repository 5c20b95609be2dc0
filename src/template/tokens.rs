//! Tells a template's control tokens from its prose.

use std::{
    collections::{BTreeSet, HashSet},
    sync::LazyLock,
};

use aho_corasick::{AhoCorasick, BuildError};
use regex::Regex;

use super::{
    conversation::CALL_ID,
    learn::Shown,
    model::{MAX_TOKEN_BYTES, Model, invalid},
};
use crate::{reader::text::pattern, targets::OpenError};

const MAX_WRITTEN: usize = 1 << 10;

/// Shapes that prose does not have: bars inside brackets, or a word between full-width bars.
const BARRED: &str = concat!(
    r#"[<〈〈][|｜][\w▁/:"-]+[|｜]?[>〉〉]|<[\w▁/:-]+[|｜]>"#,
    r"|｜[A-Z]+｜|<</?[A-Z]+>>"
);
const CAPITALS: &str = r"\[+/?[a-z]?[A-Z][A-Z_]+\]+";
const TAG: &str = r"<+/?[A-Za-z][\w:-]*>+";

static IN_SOURCE: LazyLock<Regex> = LazyLock::new(|| pattern(BARRED));
static IN_PROSE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{BARRED}|{CAPITALS}")));
/// A plain tag is a token only where it gives the conversation its structure.
static IN_STRUCTURE: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("{BARRED}|{CAPITALS}|{TAG}")));
/// The tags that start or end a preamble, as against those that its prose mentions.
static AT_EDGES: LazyLock<Regex> = LazyLock::new(|| {
    let run = format!(r"(?:\s*(?:{BARRED}|{CAPITALS}|{TAG})\s*)+");
    pattern(&format!(r"\A{run}|{run}\z"))
});
/// A tag that the template looks for in a message.
static SOUGHT: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r#"split\(\s*['"]{TAG}['"]|['"]{TAG}['"]\s+in\b"#)));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\{#.*?#\}"));
static LAST_ROLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\s*(?:system|developer|user|assistant|model|tool)\z"));
/// A longer line before the first message is prose.
const LONGEST_OPENER: usize = 40;

/// Keeps the order in which texts first come.
#[derive(Default)]
struct List {
    texts: Vec<String>,
    seen: HashSet<String>,
}

impl List {
    fn add(&mut self, text: &str) {
        let is_stand_in = Model::STAND_INS.iter().any(|(_, token)| *token == text);
        let fits = (1..=MAX_TOKEN_BYTES).contains(&text.len());
        if fits && !is_stand_in && self.seen.insert(text.to_owned()) {
            self.texts.push(text.to_owned());
        }
    }

    fn add_matches(&mut self, shape: &Regex, text: &str) {
        shape.find_iter(text).for_each(|it| self.add(it.as_str()));
    }
}

/// The control tokens, and the plain labels that stand in for tokens.
pub fn of(shown: &Shown, model: &Model) -> Result<(Vec<String>, Vec<String>), OpenError> {
    let source: String = model
        .sources()
        .map(|it| COMMENT.replace_all(it, ""))
        .collect();
    let refuse = |cause: String| invalid(&model.file, cause);
    let tokenizer = model.tokenizer.clone().unwrap_or_default();
    // As transformers has it: an added token that the template spells is a control token too.
    let spelt = occurring(&tokenizer.added, &source).map_err(|why| refuse(why.to_string()))?;
    let known = [spelt, tokenizer.special].concat();
    let written = occurring(&known, &shown.prompts.concat());
    let written = written.map_err(|why| refuse(why.to_string()))?;
    let shaped = by_shape(shown, &source);
    if shaped.len() + written.len() > MAX_WRITTEN {
        return Err(refuse(format!(
            "it writes over the limit of {MAX_WRITTEN} tokens"
        )));
    }
    let mut tokens = List::default();
    for token in shaped.iter().chain(&written) {
        let is_part = !written.contains(token) && written.iter().any(|it| it.contains(token));
        if !is_part && !(shown.forgeries.iter()).any(|it| closes_markup(token, &it.text)) {
            tokens.add(token);
        }
    }
    let labels = add_shapeless(&mut tokens, shown);
    known.iter().for_each(|token| tokens.add(token));
    Ok((tokens.texts, labels))
}

fn occurring(tokens: &[String], text: &str) -> Result<Vec<String>, BuildError> {
    let search = AhoCorasick::new(tokens)?;
    let places: BTreeSet<_> = search
        .find_overlapping_iter(text)
        .map(|it| it.pattern())
        .collect();
    Ok(places.into_iter().map(|it| tokens[it].clone()).collect())
}

fn by_shape(shown: &Shown, source: &str) -> Vec<String> {
    let mut tokens = List::default();
    let forgeries = shown.forgeries.iter().map(|forgery| &forgery.text);
    for text in shown.bodies.iter().chain(forgeries) {
        tokens.add_matches(&IN_STRUCTURE, text);
    }
    let preambles = shown.preambles.iter().chain([&shown.before_picture]);
    let edges = preambles.flat_map(|it| AT_EDGES.find_iter(it));
    for text in edges.chain(SOUGHT.find_iter(source)) {
        tokens.add_matches(&IN_STRUCTURE, text.as_str());
    }
    (shown.prompts.iter()).for_each(|prompt| tokens.add_matches(&IN_PROSE, prompt));
    tokens.add_matches(&IN_SOURCE, source);
    tokens.texts
}

/// Whether the tag closes one with attributes inside a call, as in `<parameter=x>1</parameter>`. That
/// is the call's own markup, which means nothing outside it.
fn closes_markup(tag: &str, call: &str) -> bool {
    let name = tag.strip_prefix("</").and_then(|it| it.strip_suffix('>'));
    name.is_some_and(|name| {
        let opened = |with| call.split_once(&format!("<{name}{with}"));
        let inside = opened('=').or(opened(' '));
        inside.is_some_and(|(_, rest)| rest.contains(tag))
    })
}

/// Adds what turns are made of, where it has no known shape, and returns those parts that are
/// words, if words alone can forge a turn.
fn add_shapeless(tokens: &mut List, shown: &Shown) -> Vec<String> {
    let mut known = tokens.texts.clone();
    known.extend(Model::STAND_INS.map(|(_, token)| token.to_owned()));
    known.sort_by_key(|token| std::cmp::Reverse(token.len()));
    let openers = (shown.preambles.iter()).filter_map(|text| text.trim_end().lines().last());
    let openers =
        openers.filter(|line| line.len() <= LONGEST_OPENER && line.split(' ').count() <= 3);
    let closers = shown.closers.iter().map(|closer| closer.trim());
    let closers = closers.filter(|closer| !closer.is_empty());
    let mut labels = List::default();
    let between = shown.closers.iter().chain(&shown.boundaries);
    for text in between.map(String::as_str).chain(openers) {
        let rest = (known.iter()).fold(text.to_owned(), |rest, token| rest.replace(token, "\n"));
        let rest = (closers.clone()).fold(rest, |rest, it| rest.replace(it, &format!("\n{it}\n")));
        for piece in rest.lines().map(str::trim) {
            // What opens every role's turn is the token: `@@start@@` of `@@start@@user`.
            let stem = LAST_ROLE.replace(piece, "");
            match (is_symbolic(piece), is_telling(&stem)) {
                _ if piece.contains(CALL_ID) => {}
                (true, true) => tokens.add(&stem),
                (true, false) => tokens.add(piece),
                (false, _) => labels.add(piece),
            }
        }
    }
    let has_token = |text: &str| tokens.texts.iter().any(|token| text.contains(token));
    if shown.forgeries.iter().all(|it| has_token(&it.text)) {
        return Vec::new();
    }
    labels.texts
}

/// Whether it starts as no prose, heading, rule or JSON does.
fn is_symbolic(piece: &str) -> bool {
    let is_ordinary = |it: char| it.is_alphanumeric() || "\"'{}(),.:;#*-".contains(it);
    !piece.starts_with(is_ordinary) && (is_telling(piece) || piece.len() > 3)
}

/// Whether it is more than a run of ASCII punctuation, which ordinary text is full of.
fn is_telling(piece: &str) -> bool {
    !piece
        .chars()
        .all(|it| it.is_ascii_punctuation() || it == ' ')
}
