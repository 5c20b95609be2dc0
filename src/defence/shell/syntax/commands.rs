//! Parses lists, pipelines and simple commands.

use std::sync::Arc;

use super::{
    Assignment, Chain, Command, Expansion, Form, List, Parser, Part, Pipeline, Word,
    cursor::{Parsed, ends_word, require},
};
use crate::defence::shell::{denial::unanalysable, value};

const CLOSERS: [&str; 8] = ["}", "then", "elif", "else", "fi", "do", "done", "esac"];

impl Parser<'_> {
    /// The commands up to the next line end outside any construct. A shell runs them before it
    /// reads further.
    pub fn line(&mut self) -> Parsed<Option<List>> {
        self.skip_lines()?;
        let mut list = Vec::new();
        while self.peek().is_some() && !self.eat_line_end()? {
            let (chain, separated) = self.chain()?;
            list.push(chain);
            self.skip_blanks();
            require(
                separated || matches!(self.peek(), None | Some('\n')),
                "an operator is out of place",
            )?;
        }
        Ok(Some(list).filter(|list| !list.is_empty()))
    }

    /// The commands up to a closing keyword or bracket, or to the end.
    pub(super) fn list(&mut self) -> Parsed<List> {
        self.nested(|p| {
            let mut list = Vec::new();
            loop {
                p.skip_lines()?;
                if matches!(p.peek(), None | Some(')' | ';')) || p.sees_closer() {
                    return Ok(list);
                }
                let (chain, separated) = p.chain()?;
                list.push(chain);
                if !separated && p.peek() != Some('\n') {
                    return Ok(list);
                }
            }
        })
    }

    fn sees_closer(&mut self) -> bool {
        matches!(self.peek(), Some('}' | 't' | 'e' | 'f' | 'd'))
            && self.sees(|p| CLOSERS.iter().any(|closer| p.eat_keyword(closer)))
    }

    /// Also tells whether `;` or `&` follows.
    fn chain(&mut self) -> Parsed<(Chain, bool)> {
        let mut pipelines = vec![self.pipeline(false)?];
        loop {
            let on_failure = self.eat("||");
            if !on_failure && !self.eat("&&") {
                break;
            }
            self.skip_lines()?;
            pipelines.push(self.pipeline(on_failure)?);
        }
        let background = self.eat("&");
        let separated = background || (!self.sees(|p| p.eat(";;") || p.eat(";&")) && self.eat(";"));
        Ok((
            Chain {
                pipelines,
                background,
            },
            separated,
        ))
    }

    fn pipeline(&mut self, on_failure: bool) -> Parsed<Pipeline> {
        let mut negated = false;
        loop {
            self.skip_blanks();
            if self.eat_keyword("!") {
                negated = true;
            } else if self.attempt(Self::time_keyword).is_none() {
                break;
            }
        }
        let mut commands = vec![self.command()?];
        while !self.sees(|p| p.eat("||")) && (self.eat("|&") || self.eat("|")) {
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        Ok(Pipeline {
            on_failure,
            negated,
            commands,
        })
    }

    /// With other options than `-p`, `time` is left to be read as the program of that name.
    fn time_keyword(&mut self) -> Option<()> {
        self.eat_keyword("time").then_some(())?;
        for option in ["-p", "--"] {
            self.skip_blanks();
            self.eat_keyword(option);
        }
        self.skip_blanks();
        (self.peek() != Some('-')).then_some(())
    }

    fn command(&mut self) -> Parsed<Command> {
        require(!self.sees_closer(), "a keyword is out of place")?;
        let Some(form) = self.compound()? else {
            return self.simple();
        };
        let mut redirects = Vec::new();
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
        }
        Ok(Command { form, redirects })
    }

    fn simple(&mut self) -> Parsed<Command> {
        let (mut assignments, mut words, mut redirects) =
            (Vec::new(), Vec::<Word>::new(), Vec::new());
        loop {
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if !self.sees_word() {
                break;
            } else if words.is_empty()
                && let Some(assignment) = self.assignment()?
            {
                assignments.push(assignment);
            } else {
                words.push(self.word_or_array()?);
            }
        }
        let form = if let [word] = &words[..]
            && let [Part::Bare(name)] = &word[..]
            && self.eat("(")
        {
            self.skip_blanks();
            require(self.eat(")"), "a bracket is out of place")?;
            self.function(name.clone())?
        } else {
            let is_empty = assignments.is_empty() && words.is_empty() && redirects.is_empty();
            require(!is_empty, "a command is missing")?;
            Form::Simple { assignments, words }
        };
        Ok(Command { form, redirects })
    }

    pub(super) fn function(&mut self, name: String) -> Parsed<Form> {
        self.skip_lines()?;
        let body = Arc::new(self.nested(Self::command)?);
        Ok(Form::Function { name, body })
    }

    pub(super) fn sees_word(&mut self) -> bool {
        self.peek().is_some_and(|c| !ends_word(c)) || self.sees(|p| p.eat("<(") || p.eat(">("))
    }

    fn assignment(&mut self) -> Parsed<Option<Assignment>> {
        let start = self.attempt(|p| {
            let name = Some(p.take_while(value::is_name_char))
                .filter(|name| value::is_identifier(name))?;
            let operator = ["=", "+=", "["]
                .into_iter()
                .find(|operator| p.eat(operator))?;
            Some((name, operator))
        });
        let Some((name, operator)) = start else {
            return Ok(None);
        };
        if operator == "[" {
            // Bash reads blanks and operators into a subscript, so only plain ones are followed.
            self.take_while(|c| value::is_name_char(c) || matches!(c, '$' | '-' | '+'));
            if !self.eat("]=") && !self.eat("]+=") {
                return unanalysable("an array subscript is not plain");
            }
        }
        let mut value = if self.eat("(") {
            vec![self.array()?]
        } else {
            self.word()?
        };
        if operator != "=" {
            value = vec![Part::quoted(Expansion::Opaque(vec![value]))];
        }
        Ok(Some(Assignment { name, value }))
    }

    /// A word, which may be an array that is given to `declare` or `local`.
    fn word_or_array(&mut self) -> Parsed<Word> {
        let mut word = self.word()?;
        if matches!(&word[..], [Part::Bare(text)] if text.ends_with('=')) && self.eat("(") {
            word.push(self.array()?);
        }
        Ok(word)
    }

    fn array(&mut self) -> Parsed<Part> {
        let mut items = Vec::new();
        self.skip_lines()?;
        while self.sees_word() {
            items.push(self.word()?);
            self.skip_lines()?;
        }
        require(self.eat(")") && !self.sees_word(), "an array is not closed")?;
        Ok(Part::quoted(Expansion::Opaque(items)))
    }
}
