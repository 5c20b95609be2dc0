//! Parses groups, conditions and loops.

use super::{
    Chain, Expansion, Form, List, Parser, Part,
    cursor::{Parsed, ends_word, require},
};
use crate::defence::shell::{denial::unanalysable, value};

impl Parser<'_> {
    /// The compound command that starts here, if one does.
    pub(super) fn compound(&mut self) -> Parsed<Option<Form>> {
        let form = if self.is_bash() && self.eat("((") {
            self.arithmetic_command()?
        } else if self.eat("(") {
            let list = self.list()?;
            require(self.eat(")"), "a bracket is not closed")?;
            Form::Subshell(list)
        } else if self.eat_keyword("{") {
            branches(vec![self.list_until("}")?])
        } else if self.eat_keyword("if") {
            self.conditional()?
        } else if self.eat_keyword("while") || self.eat_keyword("until") {
            let mut list = self.list_until("do")?;
            list.extend(self.list_until("done")?);
            Form::Loop(list)
        } else if self.eat_keyword("for") {
            self.for_loop()?
        } else if self.eat_keyword("case") {
            self.case()?
        } else if self.is_bash() && self.eat_keyword("[[") {
            self.test()?
        } else if self.eat_keyword("function") {
            self.skip_blanks();
            let name = self.take_while(|c| value::is_name_char(c) || "-:.".contains(c));
            self.skip_blanks();
            self.eat("()");
            self.function(name)?
        } else if self.eat_keyword("coproc") || self.eat_keyword("select") {
            return unanalysable("`coproc` and `select` are not followed");
        } else {
            return Ok(None);
        };
        Ok(Some(form))
    }

    fn list_until(&mut self, keyword: &str) -> Parsed<List> {
        let list = self.list()?;
        require(
            self.eat_keyword(keyword),
            "a group, condition or loop is not closed",
        )?;
        Ok(list)
    }

    fn arithmetic_command(&mut self) -> Parsed<Form> {
        let words = vec![vec![Part::quoted(Expansion::Arithmetic(
            self.arithmetic()?,
        ))]];
        Ok(Form::Branches {
            words,
            branches: Vec::new(),
        })
    }

    fn conditional(&mut self) -> Parsed<Form> {
        let mut all = Vec::new();
        loop {
            let mut branch = self.list_until("then")?;
            branch.extend(self.list()?);
            all.push(branch);
            if !self.eat_keyword("elif") {
                break;
            }
        }
        self.eat_keyword("else");
        all.push(self.list_until("fi")?);
        Ok(branches(all))
    }

    fn for_loop(&mut self) -> Parsed<Form> {
        self.skip_blanks();
        if self.eat("((") {
            let mut list = vec![Chain::of(self.arithmetic_command()?)];
            list.extend(self.loop_body()?);
            return Ok(Form::Loop(list));
        }
        let name = self.take_while(value::is_name_char);
        require(value::is_identifier(&name), "a loop has no variable")?;
        self.skip_lines()?;
        let mut items = Vec::new();
        if self.eat_keyword("in") {
            self.skip_blanks();
            while self.sees_word() {
                items.push(self.word()?);
                self.skip_blanks();
            }
        } else {
            items.push(vec![Part::quoted(Expansion::Variable("@".into()))]);
        }
        let body = self.loop_body()?;
        Ok(Form::For { name, items, body })
    }

    fn loop_body(&mut self) -> Parsed<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        require(self.eat_keyword("do"), "a loop has no `do`")?;
        self.list_until("done")
    }

    fn case(&mut self) -> Parsed<Form> {
        self.skip_blanks();
        let mut words = vec![self.word()?];
        let mut branches = Vec::new();
        self.skip_lines()?;
        require(self.eat_keyword("in"), "a `case` has no `in`")?;
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(Form::Branches { words, branches });
            }
            self.eat("(");
            loop {
                self.skip_blanks();
                words.push(self.word()?);
                self.skip_blanks();
                if !self.eat("|") {
                    break;
                }
            }
            require(self.eat(")"), "a `case` is not closed")?;
            branches.push(self.list()?);
            let ended = [";;&", ";;", ";&"].iter().any(|end| self.eat(end));
            require(
                ended || self.sees(|p| p.eat_keyword("esac")),
                "a `case` is not closed",
            )?;
        }
    }

    fn test(&mut self) -> Parsed<Form> {
        let mut words = Vec::new();
        loop {
            // In a regular expression, `#` starts no comment.
            self.take_while(|c| c == ' ' || c == '\t');
            require(self.peek() != Some('#'), "`#` stands inside `[[`")?;
            if self.eat_keyword("]]") {
                return Ok(Form::Branches {
                    words,
                    branches: Vec::new(),
                });
            } else if self.sees_word() {
                words.push(self.word()?);
            } else if !self.eat_line_end()? {
                require(
                    self.take_if(|c| ends_word(c) && c != ';').is_some(),
                    "`[[` is not closed",
                )?;
            }
        }
    }
}

fn branches(branches: Vec<List>) -> Form {
    let words = Vec::new();
    Form::Branches { words, branches }
}
