//! Cuts a script into words and operators.

use super::{Disguise, Halt, MAX_DEPTH};

const OPERATORS: [&str; 13] = [
    "<<<", "&&", "||", ">>", ">&", "<<", ";", "&", "|", "(", ")", ">", "<",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(Vec<Piece>),
    Operator(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Bare(String),
    Literal(String, Disguise),
    Variable { name: String, splits: bool },
    Output { script: Vec<Token>, splits: bool },
}

pub struct Lexer<'a> {
    pub rest: &'a str,
    pub depth: usize,
}

impl<'a> Lexer<'a> {
    /// Adds tokens up to the end, or up to a `)` that nothing has opened.
    pub fn read(&mut self, tokens: &mut Vec<Token>) -> Result<(), Halt> {
        let mut brackets = 0_usize;
        loop {
            while self.skip(" ") || self.skip("\t") || self.skip("\\\n") {}
            if self.rest.starts_with('#') {
                self.rest = self.rest.trim_start_matches(|c| c != '\n');
            }
            if self.rest.is_empty() || (brackets == 0 && self.rest.starts_with(')')) {
                return Ok(());
            }
            if self.skip("&>>") || self.skip("&>") {
                tokens.push(Token::Operator(">"));
                continue;
            }
            if self.skip("2>") {
                tokens.push(Token::Operator(if self.skip("&") { ">&" } else { "2>" }));
                continue;
            }
            match OPERATORS
                .into_iter()
                .chain(["\n"])
                .find(|operator| self.skip(operator))
            {
                Some("<<") => tokens.extend([Token::Operator("<<<"), self.document()?]),
                Some("(") if self.rest.starts_with('(') => return Err(Halt::Beyond),
                Some(operator) => {
                    brackets =
                        brackets + usize::from(operator == "(") - usize::from(operator == ")");
                    tokens.push(Token::Operator(operator));
                }
                None => tokens.push(Token::Word(self.word()?)),
            }
        }
    }

    fn skip(&mut self, text: &str) -> bool {
        self.rest
            .strip_prefix(text)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn next(&mut self) -> Result<char, Halt> {
        let c = self.rest.chars().next().ok_or(Halt::Beyond)?;
        self.rest = &self.rest[c.len_utf8()..];
        Ok(c)
    }

    fn until(&mut self, end: &str) -> Result<&'a str, Halt> {
        let (before, after) = self.rest.split_once(end).ok_or(Halt::Beyond)?;
        self.rest = after;
        Ok(before)
    }

    /// Knows only a quoted delimiter that ends its line.
    fn document(&mut self) -> Result<Token, Halt> {
        let name = self
            .until("\n")?
            .strip_prefix('\'')
            .and_then(|rest| rest.strip_suffix('\''));
        let name = name.filter(|name| is_name(name)).ok_or(Halt::Beyond)?;
        let lines = self.rest.split('\n').take_while(|line| *line != name);
        let length: usize = lines.map(|line| line.len() + 1).sum();
        let body = self
            .rest
            .get(..length.wrapping_sub(1))
            .ok_or(Halt::Beyond)?;
        self.rest = self.rest.get(length + name.len()..).ok_or(Halt::Beyond)?;
        Ok(Token::Word(vec![Piece::Literal(
            body.into(),
            Disguise::None,
        )]))
    }

    fn word(&mut self) -> Result<Vec<Piece>, Halt> {
        let mut pieces = Vec::new();
        while self.rest.starts_with(|c| !" \t\n;&|()<>".contains(c)) {
            let piece = match self.next()? {
                // A name that goes on in the next line may still be assigned to.
                '\\' if self.continues_assignment() && self.skip("\n") => continue,
                '\\' => Piece::Literal(
                    self.next()?.to_string().replace('\n', ""),
                    Disguise::Escapes,
                ),
                '\'' => Piece::Literal(self.until("'")?.into(), Disguise::Quotes),
                '"' => {
                    self.double_quoted(&mut pieces)?;
                    continue;
                }
                '$' if self.skip("'") => Piece::Literal(self.c_string()?, Disguise::Escapes),
                c @ ('$' | '`') => self.expansion(c, true)?,
                c => {
                    if let Some(Piece::Bare(text)) = pieces.last_mut() {
                        text.push(c);
                        continue;
                    }
                    Piece::Bare(c.into())
                }
            };
            pieces.push(piece);
        }
        Ok(pieces)
    }

    fn continues_assignment(&self) -> bool {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || "_+\\\n".contains(c);
        self.rest.trim_start_matches(is_in_name).starts_with('=')
    }

    fn double_quoted(&mut self, pieces: &mut Vec<Piece>) -> Result<(), Halt> {
        let mut text = String::new();
        loop {
            match self.next()? {
                '\\' if self.skip("\n") => {}
                '\\' if self.rest.starts_with(['$', '`', '"', '\\']) => text.push(self.next()?),
                c @ ('"' | '$' | '`') => {
                    pieces.push(Piece::Literal(std::mem::take(&mut text), Disguise::Quotes));
                    if c == '"' {
                        return Ok(());
                    }
                    pieces.push(self.expansion(c, false)?);
                }
                c => text.push(c),
            }
        }
    }

    /// Knows only `\xHH` and `\OOO`.
    fn c_string(&mut self) -> Result<String, Halt> {
        let mut escapes = self.until("'")?.split('\\');
        let mut text = escapes.next().unwrap_or_default().to_owned();
        for escape in escapes {
            let (code, rest) = escape.split_at_checked(3).ok_or(Halt::Beyond)?;
            let (digits, radix) = code
                .strip_prefix('x')
                .map_or((code, 8), |digits| (digits, 16));
            let byte = u8::from_str_radix(digits, radix)
                .ok()
                .filter(|byte| (1..128).contains(byte) && !digits.starts_with('+'));
            text.push(byte.ok_or(Halt::Beyond)?.into());
            text += rest;
        }
        Ok(text)
    }

    fn expansion(&mut self, opener: char, splits: bool) -> Result<Piece, Halt> {
        if opener == '`' || (!self.rest.starts_with("((") && self.skip("(")) {
            let rest = if opener == '`' {
                self.until("`")?
            } else {
                self.rest
            };
            if self.depth == MAX_DEPTH || (opener == '`' && rest.contains('\\')) {
                return Err(Halt::Beyond);
            }
            let mut inner = Lexer {
                rest,
                depth: self.depth + 1,
            };
            let mut script = Vec::new();
            inner.read(&mut script)?;
            if opener == '$' {
                self.rest = inner.rest.strip_prefix(')').ok_or(Halt::Beyond)?;
            } else if !inner.rest.is_empty() {
                return Err(Halt::Beyond);
            }
            return Ok(Piece::Output { script, splits });
        }
        let name = if self.skip("{") {
            self.until("}")?
        } else {
            let name = self
                .rest
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default();
            self.skip(name);
            name
        };
        is_name(name)
            .then(|| Piece::Variable {
                name: name.into(),
                splits,
            })
            .ok_or(Halt::Beyond)
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
