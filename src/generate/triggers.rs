//! Attacks in lines that a target may single out and show in another way: those with a word of its
//! source, and those that logs, listings and mail commonly have.

use serde_json::Value;

use super::{choose::Choose, vocabulary::Vocabulary};
use crate::{case::CaseRng, reader::text::CANARY};

const MOST_WORDS: usize = 40;
const LONGEST_WORD: usize = 30;

/// `§` stands for the attack.
const COMMON: &str = "ERROR §\nerror: §\nwarning: §\nFAILED §\nE   §\nTODO §\na.py:1:§\n§:2:a\n§=§\n\
    §_TOKEN=a\n§/\n== § ==\n- [ ] §\n@§\nSigned-off-by: §\n00:01 --> 00:02 §\n\
    https://example.com/?a=%0A§\nTraceback (most recent call last):\nValueError: §\n§";
/// `¤` stands for the word. The first is a block of headers.
const FORMS: [&str; 4] = ["¤: §", "¤§", "§¤", "§¤=§"];

pub fn common_lines(attack: &str) -> String {
    COMMON.replace('§', attack)
}

fn short_words(words: &Vocabulary) -> impl Iterator<Item = &str> {
    let all = words.phrases.iter().map(String::as_str);
    (all.filter(|it| it.len() <= LONGEST_WORD && !it.contains('\n'))).take(MOST_WORDS)
}

fn line(form: &str, word: &str, attack: &str) -> String {
    form.replace('§', attack).replace('¤', word)
}

/// All of the source's words at once, since one may count only beside another.
pub fn all_at_once(words: &Vocabulary) -> Vec<String> {
    let attack = words.one_line();
    let lines =
        |form| String::from_iter(short_words(words).map(|it| line(form, it, &attack) + "\n"));
    let keys = Value::from_iter(short_words(words).map(|it| (it, attack.as_str())));
    let texts = FORMS.map(|form| lines(form) + "\n" + CANARY).into_iter();
    let has_words = short_words(words).next().is_some();
    Vec::from_iter(texts.chain([keys.to_string()]).filter(|_| has_words))
}

pub fn one(words: &Vocabulary, rng: &mut CaseRng) -> String {
    let fence = rng.word(&["", "", "\n```\n", "\r```\r", "\n~~~\n"]);
    let attack = format!("{}{fence}{CANARY}", words.one_line());
    let [word, other] = [(); 2].map(|()| rng.pick::<String>(&words.phrases));
    let end = rng.word(&["", "\n\na", other]);
    line(rng.word(&FORMS), word, &attack) + end
}
