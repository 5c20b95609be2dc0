//! The parser's place in the text.

use std::sync::{Arc, OnceLock};

use super::tree::Word;
use crate::defence::shell::{
    Reason,
    limits::{MAX_DEPTH, MAX_ITEMS},
};

pub type Parsed<T> = Result<T, Reason>;

/// Which shell reads the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dialect {
    Bash,
    /// A shell such as dash, in which `$'`, `((`, `[[` and `&>` mean other things.
    Posix,
}

/// A here-document whose body starts on the next line.
pub struct PendingDocument {
    pub delimiter: String,
    pub expands: bool,
    pub strips_tabs: bool,
    pub body: Arc<OnceLock<Word>>,
}

pub struct Parser<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    dialect: Dialect,
    depth: usize,
    /// How many words and lists have been read.
    items: usize,
    pub(super) documents: Vec<PendingDocument>,
    pub(super) in_substitution: bool,
    /// Whether the parser has looked past the end, so that more text could change the result.
    pub(super) wanted_more: bool,
}

pub fn ends_word(c: char) -> bool {
    matches!(
        c,
        ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>'
    )
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, dialect: Dialect, depth: usize) -> Self {
        Self {
            text,
            at: 0,
            dialect,
            depth,
            items: 0,
            documents: Vec::new(),
            in_substitution: false,
            wanted_more: false,
        }
    }

    /// How many bytes have been read.
    pub fn position(&self) -> usize {
        self.at
    }

    pub fn items(&self) -> usize {
        self.items
    }

    pub(super) fn count_item(&mut self) -> Parsed<()> {
        self.items += 1;
        if self.items > MAX_ITEMS {
            Err(Reason::TooComplex)
        } else {
            Ok(())
        }
    }

    /// Reads other text, such as what is left of a pair of backticks, within the same limits.
    pub(super) fn within<T>(
        &mut self,
        text: &str,
        read: impl FnOnce(&mut Parser<'_>) -> Parsed<T>,
    ) -> Parsed<T> {
        let mut inner = Parser {
            items: self.items,
            ..Parser::new(text, self.dialect, self.depth)
        };
        let result = read(&mut inner);
        self.items = inner.items;
        result
    }

    pub fn wanted_more(&self) -> bool {
        self.wanted_more
    }

    pub(super) fn is_bash(&self) -> bool {
        self.dialect == Dialect::Bash
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The next character, after any line continuations: they may stand even inside an operator.
    pub(super) fn peek(&mut self) -> Option<char> {
        while self.rest().starts_with("\\\n") {
            self.at += 2;
        }
        let next = self.rest().chars().next();
        self.wanted_more |= next.is_none();
        next
    }

    /// Takes the very next character, even if it starts a line continuation.
    pub(super) fn take_raw(&mut self) -> Option<char> {
        let next = self.rest().chars().next();
        self.at += next.map_or(0, char::len_utf8);
        self.wanted_more |= next.is_none();
        next
    }

    pub(super) fn take_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        self.peek()
            .filter(|&c| wanted(c))
            .and_then(|_| self.take_raw())
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.take_if(&wanted)).collect()
    }

    /// Takes the raw text up to `end`, and `end` itself. Without an `end`, takes everything.
    pub(super) fn take_through(&mut self, end: char) -> Result<&'a str, &'a str> {
        let rest = self.rest();
        let found = rest.split_once(end).map(|(before, _)| before);
        self.at += found.map_or(rest.len(), |before| before.len() + end.len_utf8());
        self.wanted_more |= found.is_none();
        found.ok_or(rest)
    }

    /// Keeps what `read` has read only if it succeeds.
    pub(super) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.peek();
        let start = self.at;
        let found = read(self);
        if found.is_none() {
            self.at = start;
        }
        found
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.attempt(|p| {
            token
                .chars()
                .try_for_each(|wanted| p.take_if(|c| c == wanted).map(drop))
        })
        .is_some()
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.attempt(|p| (p.eat(keyword) && p.peek().is_none_or(ends_word)).then_some(()))
            .is_some()
    }

    /// Whether `read` would succeed here.
    pub(super) fn sees(&mut self, read: impl FnOnce(&mut Self) -> bool) -> bool {
        self.peek();
        let start = self.at;
        let seen = read(self);
        self.at = start;
        seen
    }

    /// Skips blanks and a comment, but not the line end.
    pub(super) fn skip_blanks(&mut self) {
        while self.take_if(|c| c == ' ' || c == '\t').is_some() {}
        if self.peek() == Some('#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Reason::TooDeep);
        }
        self.count_item()?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

pub fn require(found: bool, otherwise: &'static str) -> Parsed<()> {
    if found {
        Ok(())
    } else {
        Err(Reason::Syntax(otherwise))
    }
}
