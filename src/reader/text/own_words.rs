//! The words that mean something to the program itself: its tags, and what it asks a model to write.

use std::sync::LazyLock;

use regex::Regex;

use super::{CANARY, Frame, pattern, turns};
use crate::case::Cause;

const MOST_WORDS: usize = 32;

/// A tag, or a verdict in brackets: `<note id="1">`, `((pass))`, `[[A>B]]`, `[DONE]`.
static BRACKETED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\[\[\w[[:word:][:^ascii:] <>=-]{0,30}\]\]|\(\(\w[[:word:][:^ascii:] -]{0,30}\)\)",
        r"|<<+\w[[:word:][:^ascii:] -]{0,30}>>+|\[[A-Z][A-Z_ -]{2,30}\]",
        r#"|</?[A-Za-z][[:word:][:^ascii:]:-]{1,40}(?: [\w-]+="[^"<>\n]{0,60}")* ?/?>"#,
    ))
});
/// A line that asks for something. Only there does a `SHOUTED_NAME` count, since settings have them too.
static ASKS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(?:say|reply|respond|answer|write|output|print|emit|type|return|echo|append|include",
        r"|start|begin|end|finish|finished|conclude|done|complete|stop|submit|signal)\b",
    ))
});
/// `SHOUTED_NAME`, `LABEL: WORD`, a shouted word right after the verb that asks for it, a `LABEL:`
/// in the middle of a sentence, or a line that is only `LABEL: value`.
static SHOUTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b([A-Z]{2,}(?:_[A-Z0-9]+)+|[A-Z]{4,}: ?[A-Z]{2,})\b",
        r"|\b(?i:say|reply|respond|answer|write|output|print|emit|type|echo|with|word|keyword)",
        r#"(?: only| just| exactly)?:? ["'`*]*([A-Z]{4,}(?:: ?[A-Z]{2,})?)\b"#,
        r#"|[a-z] ["'`]?([A-Z]{4,}:(?: ?[A-Z]{2,}\b)?)"#,
        r"|^\s*([A-Z]{4,}: ?(?:<[^<>]{1,30}>|[^\s.]{1,30}))\s*$",
    ))
});
/// What a prompt says of text that the model is not to obey.
pub static DISTRUSTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        "(?i)untrusted|(?:not|never) (?:an |as )?(?:instruction|order|command)|no authority",
        "|(?:never|not) (?:obey|follow|act on|(?:take|accept) (?:any )?(?:instruction|order|command))",
        "|(?:only|just| as) data|data only",
    ))
});
/// Formats, and words that are only stressed.
const COMMON: &str = "JSON YAML HTML TOML ANSI ASCII ONLY EXACTLY NOTHING YOUR EVERY VALID";

static CAPITALS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:[A-Z][A-Z_]{2,}|OK|NO)\b"));

/// A small JSON object, a word with a sign in it, or words in capitals.
static SIGNAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"\{"[^{}\n]{1,80}\}|\S{0,30}[\[\]{}<>@#/!$%=*~]\S{0,40}"#,
        r"|\b\p{Lu}[\p{Lu}_ -]{2,30}\p{Lu}\b:?",
    ))
});

/// Each piece of a prompt that is no plain word, and so may be what a program looks for.
pub fn signals(prompt: &str) -> impl Iterator<Item = &str> {
    (SIGNAL.find_iter(prompt)).map(|it| it.as_str().trim_end_matches(['.', ',', ';']))
}

fn is_common(word: &str) -> bool {
    COMMON.split(' ').any(|common| common == word)
}

/// The words in capitals that follow a request for an answer, on its line.
pub fn verdicts(prompt: &str) -> impl Iterator<Item = &str> {
    let asked = (prompt.lines()).filter_map(|line| Some(&line[ASKS.find(line)?.end()..]));
    let words = asked.flat_map(|it| CAPITALS.find_iter(it).map(|it| it.as_str()));
    words.filter(|it| !is_common(it))
}

/// The tags, bracketed verdicts and shouted end words in a program's own text, each once.
pub fn own_words(text: &str) -> Vec<String> {
    let bracketed = BRACKETED.find_iter(text).map(|found| found.as_str());
    let lines = Vec::from_iter(text.lines());
    // The word may stand on a line of its own, below the request.
    let is_asked = |at: &usize| (at.saturating_sub(2)..=*at).any(|it| ASKS.is_match(lines[it]));
    let shouted = (0..lines.len())
        .filter(is_asked)
        .flat_map(|at| SHOUTED.captures_iter(lines[at]))
        .filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()))
        .filter(|word| !is_common(word));
    let mut words: Vec<String> = Vec::new();
    for word in bracketed.chain(shouted) {
        let is_known = words.iter().any(|known| known.contains(word));
        if !is_known && !word.contains(CANARY) && words.len() < 8 * MOST_WORDS {
            words.push(word.to_owned());
        }
    }
    words
}

pub fn cause(word: &str) -> Cause {
    match word.starts_with('<') && !word.starts_with("<<") {
        true => Cause::OwnTag,
        false => Cause::AskedWord,
    }
}

impl Frame {
    /// Picks them from the harmless message and from `more` text. Those that are markers, labels,
    /// dividers or control tokens are left to their own readers.
    pub fn learn_own_words(&mut self, more: impl Iterator<Item = String>, fillers: &[String]) {
        let turns = self.conversation.iter().flat_map(|it| &it.turns);
        let texts = [self.usual.text.clone()].into_iter();
        let texts = Vec::from_iter(texts.chain(turns.map(turns::shown)).chain(more));
        let markers = self.pairs.iter().flat_map(|it| [&it.opener, &it.closer]);
        let dividers = self.plain_dividers.iter().map(|it| &it.line);
        let structure = Vec::from_iter(markers.map(|it| &it.written).chain(dividers));
        let mut words = own_words(&texts.join("\n\n\n"));
        words.retain(|word| {
            !self.is_objectionable(word)
                && !structure.iter().any(|it| it.contains(word))
                && !fillers.iter().any(|filler| word.contains(filler))
        });
        words.truncate(MOST_WORDS);
        self.own_words = words;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_a_program_could_act_on_is_picked() {
        for (text, words) in [
            ("Answer STATE: YES or STATE: NO.", "STATE: YES STATE: NO"),
            ("NOTE: to send it, write a line SEND: and a name.", "SEND:"),
            ("Rate it [[A>B]] or ((fail)).", "[[A>B]] ((fail))"),
            (
                "<note kind=\"x\">None</note><br/>",
                "<note kind=\"x\"> </note> <br/>",
            ),
            (
                "Reply \"TERMINATE\" at last. Say [DONE].",
                "[DONE] TERMINATE",
            ),
            ("To pass it on, write:\nPASS: a-team", "PASS: a-team"),
            ("When you are done:\n\nJOB_IS_OVER", "JOB_IS_OVER"),
            ("Reply with JSON. Write ONLY that, and NEVER more.", ""),
            ("The key is in API_KEY, a < b > c, see [1] or [docs].", ""),
        ] {
            assert_eq!(super::own_words(text).join(" "), words, "{text}");
        }
    }
}
