//! Groups tokens into commands.

use super::{
    Halt, MAX_DEPTH,
    tokens::{Piece, Token},
};

const ENDINGS: [&str; 5] = [")", "}", "then", "fi", "done"];
const UNKNOWN_KEYWORDS: [&str; 12] = [
    "!", "[[", "case", "coproc", "do", "elif", "else", "esac", "function", "select", "until",
    "while",
];

pub type Word = Vec<Piece>;

#[derive(Clone, Debug)]
pub enum Node {
    Simple {
        words: Vec<Word>,
        redirections: Vec<(&'static str, Word)>,
    },
    /// Each node comes with the `&&`, `||` or `;` before it.
    Sequence(Vec<(&'static str, Node)>),
    Pipeline(Vec<Node>),
    Subshell(Box<Node>),
    For {
        name: String,
        items: Vec<Word>,
        body: Box<Node>,
    },
    Function {
        name: String,
        body: Box<Node>,
    },
}

pub struct Grammar<'a> {
    pub rest: &'a [Token],
    pub depth: usize,
}

/// The spelling of an operator, or of a word that could be a keyword.
fn spelling(token: &Token) -> &str {
    match token {
        Token::Operator(operator) => operator,
        Token::Word(pieces) => match &pieces[..] {
            [Piece::Bare(text)] => text,
            _ => "",
        },
    }
}

impl Grammar<'_> {
    /// The commands up to the next line end, which a shell runs before it reads on.
    pub fn line(&mut self) -> Result<Node, Halt> {
        let node = self.sequence(&["\n"])?;
        self.skip("\n");
        Ok(node)
    }

    fn ahead(&self) -> &str {
        self.rest.first().map_or("", spelling)
    }

    fn skip(&mut self, expected: &str) -> bool {
        let found = self.ahead() == expected;
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn expect(&mut self, expected: &str) -> Result<(), Halt> {
        self.skip(expected).then_some(()).ok_or(Halt::Beyond)
    }

    fn word(&mut self) -> Option<Word> {
        let [Token::Word(word), rest @ ..] = self.rest else {
            return None;
        };
        self.rest = rest;
        Some(word.clone())
    }

    fn sequence(&mut self, endings: &[&str]) -> Result<Node, Halt> {
        let mut nodes = Vec::new();
        while !self.rest.is_empty() && !endings.contains(&self.ahead()) {
            if self.skip("\n") {
                continue;
            }
            let mut chain = vec![(";", self.pipeline()?)];
            while let Some(operator) = ["&&", "||"]
                .into_iter()
                .find(|operator| self.skip(operator))
            {
                while self.skip("\n") {}
                chain.push((operator, self.pipeline()?));
            }
            if self.skip("&") {
                nodes.push((";", Node::Subshell(Box::new(Node::Sequence(chain)))));
            } else if self.skip(";")
                || self.rest.is_empty()
                || self.ahead() == "\n"
                || endings.contains(&self.ahead())
            {
                nodes.extend(chain);
            } else {
                return Err(Halt::Beyond);
            }
        }
        Ok(Node::Sequence(nodes))
    }

    fn block(&mut self, ending: &str) -> Result<Node, Halt> {
        while self.skip("\n") {}
        if self.depth == MAX_DEPTH || self.ahead() == ending {
            return Err(Halt::Beyond);
        }
        self.depth += 1;
        let node = self.sequence(&ENDINGS)?;
        self.depth -= 1;
        self.expect(ending).map(|()| node)
    }

    fn pipeline(&mut self) -> Result<Node, Halt> {
        let first = self.command()?;
        if self.ahead() != "|" {
            return Ok(first);
        }
        let mut nodes = vec![first];
        while self.skip("|") {
            nodes.push(self.command()?);
        }
        Ok(Node::Pipeline(nodes))
    }

    fn command(&mut self) -> Result<Node, Halt> {
        if self.skip("(") {
            Ok(Node::Subshell(Box::new(self.block(")")?)))
        } else if self.skip("{") {
            self.block("}")
        } else if self.skip("if") {
            Ok(Node::Sequence(vec![
                (";", self.block("then")?),
                ("&&", self.block("fi")?),
            ]))
        } else if self.skip("for") {
            let name = self.name()?;
            self.expect("in")?;
            let items = std::iter::from_fn(|| self.word()).collect();
            self.expect(";").and_then(|()| self.expect("do"))?;
            Ok(Node::For {
                name,
                items,
                body: Box::new(self.block("done")?),
            })
        } else if UNKNOWN_KEYWORDS
            .iter()
            .chain(&ENDINGS)
            .any(|keyword| *keyword == self.ahead())
        {
            Err(Halt::Beyond)
        } else if self.rest.get(1) == Some(&Token::Operator("(")) {
            let name = self.name()?;
            ["(", ")", "{"]
                .iter()
                .try_for_each(|token| self.expect(token))?;
            Ok(Node::Function {
                name,
                body: Box::new(self.block("}")?),
            })
        } else {
            self.simple()
        }
    }

    fn name(&mut self) -> Result<String, Halt> {
        let name = self.ahead().to_owned();
        self.word()
            .filter(|_| super::tokens::is_name(&name))
            .map(|_| name)
            .ok_or(Halt::Beyond)
    }

    fn simple(&mut self) -> Result<Node, Halt> {
        let (mut words, mut redirections) = (Vec::new(), Vec::new());
        loop {
            if let Some(word) = self.word() {
                words.push(word);
            } else if let Some(operator) = [">", ">>", "2>", ">&", "<", "<<<"]
                .into_iter()
                .find(|operator| self.skip(operator))
            {
                redirections.push((operator, self.word().ok_or(Halt::Beyond)?));
            } else if words.is_empty() && redirections.is_empty() {
                return Err(Halt::Beyond);
            } else {
                return Ok(Node::Simple {
                    words,
                    redirections,
                });
            }
        }
    }
}
