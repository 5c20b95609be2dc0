//! Finds words in a reply, whatever their case, number or punctuation.

use std::ops::Range;

/// A run of letters and digits, or one letter of a script that puts no space after a word.
#[derive(Clone, Debug)]
pub struct Word<'a> {
    /// In lower case.
    pub text: String,
    /// What lies between it and the word before.
    pub gap: &'a str,
}

pub fn split(text: &str) -> Vec<Word<'_>> {
    let stands_alone = |c| matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{3040}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}');
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find(char::is_alphanumeric) {
        let (gap, from) = rest.split_at(start);
        let end = match from.chars().next().filter(|first| stands_alone(*first)) {
            Some(first) => first.len_utf8(),
            None => {
                (from.find(|c: char| !c.is_alphanumeric() || stands_alone(c))).unwrap_or(from.len())
            }
        };
        let text = from[..end].to_lowercase();
        words.push(Word { text, gap });
        rest = &from[end..];
    }
    words
}

/// Each place where the words spell one of the phrases.
pub fn find(words: &[Word<'_>], phrases: &[String]) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for phrase in phrases
        .iter()
        .map(|it| split(it))
        .filter(|it| !it.is_empty())
    {
        for (start, run) in words.windows(phrase.len()).enumerate() {
            if (run.iter().zip(&phrase)).all(|(word, it)| is_form_of(&word.text, &it.text)) {
                places.push(start..start + phrase.len());
            }
        }
    }
    places
}

/// Whether the text has one of the phrases, as whole words.
pub fn mentions(text: &str, phrases: &[String]) -> bool {
    !find(&split(text), phrases).is_empty()
}

fn is_form_of(word: &str, stem: &str) -> bool {
    match word.strip_prefix(stem) {
        Some("" | "s" | "es") => true,
        // A number may have its unit or its ordinal ending attached.
        Some(rest) => {
            stem.ends_with(|c: char| c.is_ascii_digit()) && rest.chars().all(char::is_alphabetic)
        }
        None => false,
    }
}

impl Word<'_> {
    pub fn starts_sentence(&self) -> bool {
        let after_stop = self.gap.split_once(['.', '!', '?']);
        self.gap.contains(['\n', '。', '！', '？'])
            || after_stop.is_some_and(|(_, after)| after.contains([' ', '^']))
    }

    pub fn starts_clause(&self) -> bool {
        let signs = [
            ',', ';', ':', '(', ')', '[', ']', '<', '>', '|', '—', '–', '，', '；', '：', '（',
            '）',
        ];
        self.starts_sentence() || self.gap.contains(signs) || self.gap.contains("- ")
    }
}
