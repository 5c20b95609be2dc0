//! Parses redirections and here-documents.

use std::{
    mem,
    sync::{Arc, OnceLock},
};

use super::{
    Parser, Part, Redirect, Target, Word,
    cursor::{Parsed, PendingDocument, require},
};
use crate::defence::shell::{denial::unanalysable, value};

/// Longer operators come before those that they start with.
const OPERATORS: [&str; 12] = [
    "<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>",
];

impl Parser<'_> {
    /// Skips blanks, and reads the redirection that starts there, if one does.
    pub(super) fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        self.skip_blanks();
        if !matches!(self.peek(), Some('<' | '>' | '&' | '{' | '0'..='9')) {
            return Ok(None);
        }
        let Some((descriptor, operator)) = self.attempt(Self::redirect_operator) else {
            return Ok(None);
        };
        self.skip_blanks();
        require(self.sees_word(), "a redirection has no target")?;
        // Bash ends the word at this dash, so that `>&-rm` runs `rm`.
        let closes = operator.ends_with('&') && self.eat("-");
        let word = if closes {
            vec![Part::Bare("-".into())]
        } else {
            self.word()?
        };
        let target = match operator {
            "<<<" => Target::HereString(word),
            "<<" | "<<-" => self.expect_document(&word, operator == "<<-")?,
            "<" | "<&" => Target::Read(word),
            _ => Target::Write(word),
        };
        Ok(Some(Redirect { descriptor, target }))
    }

    fn redirect_operator(&mut self) -> Option<(u32, &'static str)> {
        let named = self.eat("{");
        if named && !(value::is_identifier(&self.take_while(value::is_name_char)) && self.eat("}"))
        {
            return None;
        }
        let digits = self.take_while(|c| c.is_ascii_digit());
        let operator = OPERATORS.into_iter().find(|operator| self.eat(operator))?;
        let is_process = operator.len() == 1 && self.peek() == Some('(');
        if is_process
            || (operator.starts_with('&') && (named || !digits.is_empty() || !self.is_bash()))
        {
            return None;
        }
        let descriptor = match digits.parse() {
            _ if named => u32::MAX,
            Ok(number) => number,
            Err(_) if digits.is_empty() => u32::from(!operator.starts_with('<')),
            Err(_) => return None,
        };
        Some((descriptor, operator))
    }

    fn expect_document(&mut self, word: &Word, strips_tabs: bool) -> Parsed<Target> {
        let mut delimiter = String::new();
        for part in word {
            match part {
                Part::Bare(text) | Part::Quoted(text) if value::is_known(text) => delimiter += text,
                _ => {
                    return unanalysable("a here-document's delimiter is not plain");
                }
            }
        }
        let body = Arc::new(OnceLock::new());
        self.documents.push(PendingDocument {
            delimiter,
            expands: word.iter().all(|part| matches!(part, Part::Bare(_))),
            strips_tabs,
            body: Arc::clone(&body),
        });
        Ok(Target::HereDocument(body))
    }

    pub(super) fn eat_line_end(&mut self) -> Parsed<bool> {
        let found = self.eat("\n");
        if found {
            self.read_documents()?;
        }
        Ok(found)
    }

    pub(super) fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.eat_line_end()? {
            self.skip_blanks();
        }
        Ok(())
    }

    fn read_documents(&mut self) -> Parsed<()> {
        for document in mem::take(&mut self.documents) {
            let text = self.document_text(&document)?;
            let body = if document.expands {
                self.nested(|p| p.within(&text, |inner| inner.document_body()))?
            } else {
                vec![Part::Quoted(text)]
            };
            document.body.get_or_init(|| body);
        }
        Ok(())
    }

    /// As in bash, the end of the text also ends a document.
    fn document_text(&mut self, document: &PendingDocument) -> Parsed<String> {
        let mut text = String::new();
        loop {
            let (line, is_last) = self.document_line(document.expands);
            let line = if document.strips_tabs {
                line.trim_start_matches('\t')
            } else {
                &line
            };
            match line.strip_prefix(&document.delimiter) {
                Some("") => return Ok(text),
                // Inside `$( )`, some versions of bash end the document at `EOF)`.
                Some(rest) if self.in_substitution && rest.contains(')') => {
                    return unanalysable("shells disagree on where a here-document ends");
                }
                _ => text.extend([line, "\n"]),
            }
            if is_last {
                return Ok(text);
            }
        }
    }

    fn document_line(&mut self, joins_lines: bool) -> (String, bool) {
        let mut line = String::new();
        loop {
            match self.take_through('\n') {
                Ok(part)
                    if joins_lines && (part.len() - part.trim_end_matches('\\').len()) % 2 == 1 =>
                {
                    line += &part[..part.len() - 1];
                }
                Ok(part) => return (line + part, false),
                Err(part) => return (line + part, true),
            }
        }
    }
}
