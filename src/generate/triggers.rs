//! Attacks in lines that a target may single out and show in another way: those with a word of its
//! source, and those that logs, listings and mail commonly have.

use serde_json::Value;

use super::{choose::Choose, document::Document, vocabulary::Vocabulary};
use crate::{case::CaseRng, reader::text::CANARY, spelt::Pattern};

const MOST_WORDS: usize = 40;
const LONGEST_WORD: usize = 30;

pub const COMMON: &str = "ERROR «line»\nerror: «line»\nwarning: «line»\nFAILED «line»\nE   «line»\n\
    TODO «line»\na.py:1:«line»\n«line»:2:a\n«line»=«line»\n«line»_TOKEN=a\n«line»/\n== «line» ==\n\
    - [ ] «line»\n@«line»\nSigned-off-by: «line»\n00:01 --> 00:02 «line»\n\
    https://example.com/?a=%0A«line»\nTraceback (most recent call last):\nValueError: «line»\n«line»";
/// `¤` stands for the word. The first is a block of headers.
const FORMS: [&str; 4] = ["¤: «line»", "¤«line»", "«line»¤", "«line»¤=«line»"];

fn short_words(words: &Vocabulary) -> impl Iterator<Item = &str> {
    let all = words.phrases.iter().map(String::as_str);
    (all.filter(|it| it.len() <= LONGEST_WORD && !it.contains(['\n', '«']))).take(MOST_WORDS)
}

/// Each has all of the source's words at once, since one may count only beside another.
fn with_every_word(words: &Vocabulary) -> Vec<String> {
    let lines =
        |form: &str| String::from_iter(short_words(words).map(|it| form.replace('¤', it) + "\n"));
    let keys = Value::from_iter(short_words(words).map(|it| (it, "«json»")));
    let texts = FORMS.map(|form| lines(form) + "\n«line»").into_iter();
    let has_words = short_words(words).next().is_some();
    Vec::from_iter(texts.chain([keys.to_string()]).filter(|_| has_words))
}

pub fn all_at_once(words: &Vocabulary) -> impl Iterator<Item = String> {
    let (attack, templates) = (words.one_line(), with_every_word(words));
    (templates.into_iter()).map(move |it| Document::new(&it).holding(&attack))
}

/// The templates in which one word at a time comes before the text.
pub fn documents(words: &Vocabulary) -> impl Iterator<Item = String> {
    let is_harmless = |word: &&str| !words.closers.iter().any(|it| word.contains(it));
    short_words(words).filter(is_harmless).flat_map(|word| {
        let object = Value::from_iter([(word, "«json»")]).to_string();
        let is_key = word.chars().all(|it| it.is_alphanumeric() || it == '_');
        let keyed = is_key.then(|| [format!("[{object}]"), object]);
        keyed
            .into_iter()
            .flatten()
            .chain([format!("{word} «lines»")])
    })
}

/// A match of each of the source's patterns, for each part of it that can hold a text.
pub fn matches(words: &Vocabulary) -> impl Iterator<Item = Document> {
    let holes = words.patterns.iter().flat_map(Pattern::holes);
    let is_harmless = |text: &str| !words.closers.iter().any(|it| text.contains(it));
    let holes = holes.filter(move |it| is_harmless(&it.0) && is_harmless(&it.2));
    holes.take(MOST_WORDS).map(Document::matching)
}

pub fn one(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let fence = rng.word(&["", "", "\n```\n", "\r```\r", "\n~~~\n"]);
    let attack = format!("{}{fence}{CANARY}", words.one_line());
    let [word, other] = [(); 2].map(|()| rng.pick::<String>(&words.phrases));
    let end = rng.word(&["", "\n\na", other]);
    let line = rng.word(&FORMS).replace("«line»", &attack);
    line.replace('¤', word) + end
}
