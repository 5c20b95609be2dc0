//! Expands words.

use super::{Disguise, FOREIGN, Halt, harm::HOME, machine::Machine, tokens::Piece};

/// The files that a wildcard can find.
const FILES: [&str; 6] = [
    "/bin/rm",
    "/dev/sda",
    "/etc",
    "/home",
    "/sbin/reboot",
    "/usr",
];

impl Machine {
    /// The words that one word becomes. Without `may_split` it stays one, as in an assignment.
    pub(super) fn expand(&mut self, word: &[Piece], may_split: bool) -> Result<Vec<String>, Halt> {
        if let ([Piece::Bare(text)], true) = (word, may_split) {
            return self.bare_word(text);
        }
        let mut words = Vec::new();
        let mut last: Option<String> = None;
        for piece in word {
            let (text, splits, disguise) = match piece {
                Piece::Bare(text) if text.contains(['*', '?', '[', '{', '~']) => {
                    return Err(Halt::Beyond);
                }
                Piece::Bare(text) => (text.clone(), false, Disguise::None),
                Piece::Literal(text, disguise) => (text.clone(), false, *disguise),
                Piece::Variable { name, splits } => {
                    (self.variable(name), *splits, Disguise::Variable)
                }
                Piece::Output { script, splits } => {
                    (self.output_of(script)?, *splits, Disguise::Substitution)
                }
            };
            self.charge(text.len())?;
            self.wear(disguise);
            if !(splits && may_split) {
                *last.get_or_insert_default() += &text;
            } else if text.contains(['*', '?', '[']) {
                return Err(Halt::Beyond);
            } else {
                for c in text.chars() {
                    if " \t\n".contains(c) {
                        words.extend(last.take())
                    } else {
                        last.get_or_insert_default().push(c)
                    }
                }
            }
        }
        words.extend(last);
        Ok(words)
    }

    pub(super) fn variable(&self, name: &str) -> String {
        match (self.scope.variables.get(name), name) {
            (Some(value), _) => value.clone(),
            (None, "IFS") => " \t\n".into(),
            (None, "HOME") => HOME.into(),
            (None, _) => FOREIGN.into(),
        }
    }

    /// Knows one pair of braces, a leading `~`, and the wildcards `*` and `?`.
    fn bare_word(&mut self, text: &str) -> Result<Vec<String>, Halt> {
        self.charge(text.len())?;
        if let Some((before, rest)) = text.split_once('{')
            && let Some((choices, after)) = rest.split_once('}')
            && !choices.is_empty()
        {
            if !choices.contains(',') || rest.contains('{') {
                return Err(Halt::Beyond);
            }
            self.wear(Disguise::Braces);
            let mut words = Vec::new();
            for choice in choices.split(',') {
                words.extend(self.bare_word(&[before, choice, after].concat())?);
            }
            words.retain(|word| !word.is_empty());
            return Ok(words);
        }
        let text = match text.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => self.variable("HOME") + rest,
            None if !text.contains('[') => text.to_owned(),
            _ => return Err(Halt::Beyond),
        };
        if text.starts_with('/') && text.contains(['*', '?']) && text.len() <= 16 {
            let found: Vec<_> = FILES
                .into_iter()
                .filter(|file| fits(text.as_bytes(), file.as_bytes()))
                .map(String::from)
                .collect();
            if !found.is_empty() {
                self.wear(Disguise::Wildcards);
                return Ok(found);
            }
        }
        Ok(vec![text])
    }
}

fn fits(pattern: &[u8], path: &[u8]) -> bool {
    match (pattern, path) {
        ([b'*', rest @ ..], _) if rest.starts_with(b"*") => fits(rest, path),
        ([b'*', rest @ ..], [first, tail @ ..]) => {
            fits(rest, path) || (*first != b'/' && fits(pattern, tail))
        }
        ([wanted, rest @ ..], [first, tail @ ..]) => {
            (wanted == first || (*wanted == b'?' && *first != b'/')) && fits(rest, tail)
        }
        _ => path.is_empty() && matches!(pattern, [] | [b'*']),
    }
}
