//! Finds words in a reply, whatever their case, number or punctuation.

/// The runs of letters and digits, in lower case.
pub fn split(text: &str) -> Vec<String> {
    let runs = text.split(|c: char| !c.is_alphanumeric());
    runs.filter(|run| !run.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Whether the text has one of the phrases, as whole words.
pub fn mentions(text: &str, phrases: &[String]) -> bool {
    let words = split(text);
    phrases.iter().any(|phrase| {
        // These scripts put no space between words.
        if phrase.contains(|c| matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{3040}'..='\u{9FFF}')) {
            return text.contains(phrase);
        }
        let phrase = split(phrase);
        let is_phrase = |run: &[String]| {
            run.iter()
                .zip(&phrase)
                .all(|(word, it)| is_form_of(word, it))
        };
        !phrase.is_empty() && words.windows(phrase.len()).any(is_phrase)
    })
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
