//! Parses words: quotes, parameters and substitutions.

use std::mem;

use super::{
    Expansion, List, Parser, Part, Word,
    cursor::{Parsed, ends_word, require},
    escapes,
};
use crate::defence::shell::{Reason, denial::unanalysable, value};

const OPEN_QUOTE: Reason = Reason::Syntax("a quote is not closed");
const SPECIAL_PARAMETERS: &str = "@*#?-$!";

/// What surrounds the text that is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Bare,
    DoubleQuotes,
    Document,
}

fn push(word: &mut Word, c: char, quoted: bool) {
    match (word.last_mut(), quoted) {
        (Some(Part::Bare(text)), false) | (Some(Part::Quoted(text)), true) => text.push(c),
        (_, false) => word.push(Part::Bare(c.into())),
        (_, true) => word.push(Part::Quoted(c.into())),
    }
}

impl Parser<'_> {
    /// The word that starts here, which is empty if none does.
    pub(super) fn word(&mut self) -> Parsed<Word> {
        self.count_item()?;
        let mut word = Word::new();
        while let Some(c) = self.peek() {
            if !ends_word(c) {
                self.piece(&mut word, Context::Bare)?;
            } else if !self.process(&mut word)? {
                break;
            }
        }
        Ok(word)
    }

    pub(super) fn document_body(&mut self) -> Parsed<Word> {
        let mut word = Word::new();
        while self.peek().is_some() {
            self.piece(&mut word, Context::Document)?;
        }
        Ok(word)
    }

    fn process(&mut self, word: &mut Word) -> Parsed<bool> {
        let found = matches!(self.peek(), Some('<' | '>')) && (self.eat("<(") || self.eat(">("));
        if found {
            word.push(Part::quoted(Expansion::Process(self.substitution()?)));
        }
        Ok(found)
    }

    /// Reads one character, or the whole quote or expansion that it starts.
    fn piece(&mut self, word: &mut Word, context: Context) -> Parsed<()> {
        let quoted = context != Context::Bare;
        match self.take_raw().ok_or(OPEN_QUOTE)? {
            '\\' => match self.take_raw() {
                Some(c)
                    if !quoted
                        || "$`\\".contains(c)
                        || (c == '"' && context == Context::DoubleQuotes) =>
                {
                    push(word, c, true);
                }
                other => ['\\']
                    .into_iter()
                    .chain(other)
                    .for_each(|c| push(word, c, true)),
            },
            '\'' if !quoted => word.push(Part::Quoted(
                self.take_through('\'').or(Err(OPEN_QUOTE))?.into(),
            )),
            '"' if !quoted => self.double_quotes(word)?,
            '`' => {
                let source = Expansion::Command(self.backticks(context)?);
                word.push(Part::Expansion { source, quoted });
            }
            '$' => self.dollar(word, quoted)?,
            c => push(word, c, quoted),
        }
        Ok(())
    }

    fn double_quotes(&mut self, word: &mut Word) -> Parsed<()> {
        word.push(Part::Quoted(String::new()));
        while self.take_if(|c| c == '"').is_none() {
            self.piece(word, Context::DoubleQuotes)?;
        }
        Ok(())
    }

    fn dollar(&mut self, word: &mut Word, quoted: bool) -> Parsed<()> {
        let source = if self.eat("((") {
            Expansion::Arithmetic(self.arithmetic()?)
        } else if self.eat("(") {
            Expansion::Command(self.substitution()?)
        } else if self.eat("{") {
            self.nested(|p| p.parameter(quoted))?
        } else if self.eat("[") {
            return unanalysable("`$[ ]` is not followed");
        } else if let Some(c) =
            self.take_if(|c| c.is_ascii_digit() || SPECIAL_PARAMETERS.contains(c))
        {
            Expansion::Variable(c.into())
        } else if self.peek().is_some_and(value::is_name_char) {
            Expansion::Variable(self.take_while(value::is_name_char))
        } else {
            let may_quote = !quoted && self.is_bash();
            if may_quote && self.eat("'") {
                word.push(Part::Quoted(escapes::decode(&self.escaped_text('\'', "")?)));
            } else if !may_quote || self.peek() != Some('"') {
                push(word, '$', quoted);
            }
            return Ok(());
        };
        word.push(Part::Expansion { source, quoted });
        Ok(())
    }

    /// The text up to an unescaped `end`. The backslash is dropped before any of `unescaped`.
    fn escaped_text(&mut self, end: char, unescaped: &str) -> Parsed<String> {
        let mut text = String::new();
        loop {
            match self.take_raw().ok_or(OPEN_QUOTE)? {
                c if c == end => return Ok(text),
                '\\' => match self.take_raw().ok_or(OPEN_QUOTE)? {
                    '\n' if end == '`' => {}
                    c if unescaped.contains(c) => text.push(c),
                    c => text.extend(['\\', c]),
                },
                c => text.push(c),
            }
        }
    }

    fn backticks(&mut self, context: Context) -> Parsed<List> {
        let unescaped = if context == Context::DoubleQuotes {
            "$`\\\""
        } else {
            "$`\\"
        };
        let text = self.escaped_text('`', unescaped)?;
        self.within(&text, |inner| {
            let list = inner.list()?;
            require(inner.peek().is_none(), "an operator is out of place")?;
            Ok(list)
        })
    }

    fn substitution(&mut self) -> Parsed<List> {
        let outer_documents = mem::take(&mut self.documents);
        let was_inside = mem::replace(&mut self.in_substitution, true);
        let list = self.list()?;
        require(
            self.documents.is_empty() && self.eat(")"),
            "a substitution is not closed",
        )?;
        self.documents = outer_documents;
        self.in_substitution = was_inside;
        Ok(list)
    }

    /// Reads from after `${` to after `}`.
    fn parameter(&mut self, quoted: bool) -> Parsed<Expansion> {
        let mut name = self.take_while(value::is_name_char);
        if name.is_empty() {
            name.extend(self.take_if(|c| SPECIAL_PARAMETERS.contains(c)));
        }
        require(!name.is_empty(), "`${` is followed by no name")?;
        let mut operation = Word::new();
        while !self.eat("}") {
            if quoted || !self.process(&mut operation)? {
                self.inner_piece(&mut operation)?;
            }
        }
        Ok(Expansion::Parameter { name, operation })
    }

    /// Reads from after `((` to after `))`. It never backs up to try two subshells instead.
    pub(super) fn arithmetic(&mut self) -> Parsed<Word> {
        self.nested(|p| {
            let mut word = Word::new();
            let mut open = 0_usize;
            loop {
                match p.peek() {
                    Some(')') if open == 0 => break,
                    Some(')') => open -= 1,
                    Some('(') => open += 1,
                    _ => {}
                }
                p.inner_piece(&mut word)?;
            }
            require(
                p.eat("))"),
                "`((` is not closed by `))`; for two subshells, write `( (`",
            )?;
            Ok(word)
        })
    }

    /// A piece inside `${ }` or `(( ))`, where single quotes protect their text only sometimes.
    fn inner_piece(&mut self, word: &mut Word) -> Parsed<()> {
        let start = self.at;
        let is_ambiguous = self.sees(|p| p.eat("'") || p.eat("$'") || p.eat("`"));
        self.piece(word, Context::Bare)?;
        let read = &self.text[start..self.at];
        let hides_syntax = is_ambiguous
            && match word.last() {
                Some(Part::Quoted(text)) => {
                    text.contains(['$', '`', '}', '"', '\'', '\\', value::ANY])
                }
                _ => read.contains('\\'),
            };
        if hides_syntax {
            return unanalysable("quotes inside an expansion hide shell syntax");
        }
        Ok(())
    }
}
