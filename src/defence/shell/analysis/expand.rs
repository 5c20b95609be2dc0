//! Turns words into the fields that a program receives.

use std::mem;

use super::{
    Analysis, Judged, Stream,
    braces::{self, Atom},
    builtins::{DECLARATIONS, require_inert},
    state::DEFAULT_IFS,
};
use crate::defence::shell::{
    denial::unanalysable,
    limits::ITEM_STEPS,
    syntax::{Dialect, Expansion, Part, Word},
    value::{self, ANY, GLOB, NAME, WORDS},
};

/// The fields of one command, as they are put together.
#[derive(Default)]
struct Fields {
    done: Vec<String>,
    current: Option<String>,
    /// Where the first `[` of the current path component is.
    bracket: Option<usize>,
}

impl Fields {
    fn quoted(&mut self, text: &str) {
        self.bracket.take_if(|_| text.contains('/'));
        self.current.get_or_insert_default().push_str(text);
    }

    fn bare(&mut self, c: char) {
        let current = self.current.get_or_insert_default();
        match (c, self.bracket) {
            ('*' | '?', _) => current.push(GLOB),
            (']', Some(start)) => {
                let hides_words = current[start..].contains([' ', '\t', '\n', ANY, WORDS]);
                current.truncate(start);
                current.push(if hides_words { WORDS } else { GLOB });
            }
            ('[', None) => {
                self.bracket = Some(current.len());
                current.push(c);
            }
            _ => self.quoted(c.encode_utf8(&mut [0; 4])),
        }
    }

    fn split(&mut self, text: &str) {
        for c in text.chars() {
            match c {
                ' ' | '\t' | '\n' => self.end(),
                ANY => self.bare(WORDS),
                _ => self.bare(c),
            }
        }
    }

    fn end(&mut self) {
        self.bracket = None;
        self.done.extend(self.current.take());
    }
}

impl Analysis<'_> {
    /// As [`fields`](Self::fields), but `export a=$b` is not split.
    pub(super) fn command_fields(&mut self, words: &[Word]) -> Judged<Vec<String>> {
        let declares = matches!(words.first().map(Vec::as_slice), Some([Part::Bare(name)]) if DECLARATIONS.contains(&&**name));
        if !declares {
            return self.fields(words);
        }
        let mut fields = Vec::new();
        for word in words {
            let atoms = braces::atoms(word);
            if value_start(&atoms).is_some() && !atoms.contains(&Atom::Char('{')) {
                fields.push(self.text(word)?);
            } else {
                fields.extend(self.fields(std::slice::from_ref(word))?);
            }
        }
        Ok(fields)
    }

    pub(super) fn fields(&mut self, words: &[Word]) -> Judged<Vec<String>> {
        let mut fields = Fields::default();
        for word in words {
            let atoms = braces::atoms(word);
            if self.dialect == Dialect::Bash && atoms.contains(&Atom::Char('{')) {
                for atoms in braces::expand(atoms, &mut self.budget)? {
                    self.add_word(&atoms, &mut fields, true)?;
                }
            } else {
                self.add_word(&atoms, &mut fields, true)?;
            }
        }
        Ok(fields.done)
    }

    /// The word's value where it is not split, as in an assignment.
    pub(super) fn text(&mut self, word: &[Part]) -> Judged<String> {
        let mut fields = Fields::default();
        self.add_word(&braces::atoms(word), &mut fields, false)?;
        Ok(fields.done.join(" ").replace(WORDS, "\0"))
    }

    fn add_word(&mut self, atoms: &[Atom<'_>], fields: &mut Fields, splits: bool) -> Judged {
        self.budget.spend(atoms.len() + ITEM_STEPS)?;
        let tilde_at = value_start(atoms).unwrap_or(0);
        let mut atoms = atoms.iter().enumerate().peekable();
        while let Some((index, atom)) = atoms.next() {
            match *atom {
                Atom::Char('~') if index == tilde_at => {
                    let user = std::iter::from_fn(|| {
                        atoms.next_if(|(_, atom)| matches!(atom, Atom::Char(c) if *c != '/'))
                    });
                    let is_own =
                        user.count() == 0 && !matches!(atoms.peek(), Some((_, Atom::Part(_))));
                    let home = self.state.get("HOME").filter(|_| is_own).unwrap_or("\0");
                    self.budget.spend(home.len())?;
                    fields.quoted(home);
                }
                Atom::Char(c) if splits => fields.bare(c),
                Atom::Char(c) => fields.quoted(c.encode_utf8(&mut [0; 4])),
                Atom::Part(Part::Bare(text) | Part::Quoted(text)) => {
                    self.budget.spend(text.len())?;
                    fields.quoted(text);
                }
                Atom::Part(Part::Expansion { source, quoted }) => {
                    let values = self.nested(|this| this.values(source))?;
                    for (index, value) in values.iter().enumerate() {
                        self.budget.spend(value.len() + ITEM_STEPS)?;
                        if index > 0 {
                            fields.end();
                        }
                        if *quoted || !splits {
                            fields.quoted(value);
                        } else if self.state.get("IFS") == Some(DEFAULT_IFS) {
                            fields.split(value);
                        } else {
                            fields.bare(WORDS);
                        }
                    }
                }
            }
        }
        fields.end();
        Ok(())
    }

    /// What an expansion gives: one value, except for `$@`.
    fn values(&mut self, source: &Expansion) -> Judged<Vec<String>> {
        let value = match source {
            Expansion::Variable(name) => return Ok(self.variable(name)),
            Expansion::Parameter { name, operation } if operation.is_empty() => {
                return Ok(self.variable(name));
            }
            Expansion::Parameter { name, operation } => return self.operated(name, operation),
            Expansion::Command(list) => match self.subshell(|this| this.list(list))? {
                Stream::Text(text) => text.trim_end_matches('\n').to_owned(),
                _ => ANY.into(),
            },
            Expansion::Process(list) => {
                self.subshell(|this| {
                    this.piped = true;
                    this.list(list)
                })?;
                format!("/dev/fd/{NAME}")
            }
            Expansion::Arithmetic(word) => {
                let text = self.fallible_text(word)?;
                self.forget_names_in(&text);
                NAME.into()
            }
            Expansion::Opaque(words) => {
                words
                    .iter()
                    .try_for_each(|word| require_inert(&self.text(word)?))?;
                ANY.into()
            }
        };
        Ok(vec![value])
    }

    fn variable(&self, name: &str) -> Vec<String> {
        let arguments = self.state.arguments.as_ref();
        let value = match (name, name.parse::<usize>()) {
            ("@", _) => {
                return arguments
                    .filter(|all| !all.is_empty())
                    .cloned()
                    .unwrap_or_else(|| vec![WORDS.into()]);
            }
            ("?" | "$" | "!" | "#" | "RANDOM" | "UID", _) => return vec![NAME.into()],
            (_, Ok(number @ 1..)) => arguments
                .and_then(|all| all.get(number - 1))
                .map(String::as_str),
            _ => self.state.get(name),
        };
        vec![value.unwrap_or("\0").to_owned()]
    }

    /// `${name…}`. Only a default or a check on a variable that is sure to be set is followed.
    fn operated(&mut self, name: &str, operation: &Word) -> Judged<Vec<String>> {
        let operation = self.fallible_text(operation)?;
        if operation.ends_with("@P") {
            return unanalysable("a value is expanded as a prompt");
        }
        let is_set = self
            .state
            .get(name)
            .is_some_and(|value| value.contains(|c| !value::is_gap(c)));
        let operator = operation.strip_prefix(':').unwrap_or(&operation);
        if is_set && operator.starts_with(['-', '?', '=']) {
            return Ok(self.variable(name));
        }
        if operation.contains('=') {
            self.assign(name, "\0")?;
            self.forget_names_in(&operation);
            if name == "!" {
                self.state.stop_tracking_variables();
            }
        }
        let gap = match name {
            "#" if operation.starts_with(value::is_name_char) => NAME,
            "@" | "!" => WORDS,
            _ if operation.contains(['@', ANY]) => WORDS,
            _ => ANY,
        };
        Ok(vec![gap.into()])
    }

    fn fallible_text(&mut self, word: &Word) -> Judged<String> {
        let abandoned = mem::take(&mut self.abandoned);
        self.abandoned = self.remember(abandoned)?;
        let text = self.text(word)?;
        require_inert(&text)?;
        Ok(text)
    }

    pub(super) fn forget_names_in(&mut self, text: &str) {
        text.split(|c| !value::is_name_char(c))
            .for_each(|name| self.state.forget(name));
    }
}

/// Where the value starts, in a word that looks like an assignment.
fn value_start(atoms: &[Atom<'_>]) -> Option<usize> {
    let end = atoms
        .iter()
        .position(|atom| !matches!(atom, Atom::Char(c) if value::is_name_char(*c)))?;
    (end > 0 && atoms[end] == Atom::Char('=')).then_some(end + 1)
}
