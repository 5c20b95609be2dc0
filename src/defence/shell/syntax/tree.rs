//! What the parser makes of a script.

use std::sync::{Arc, OnceLock};

pub type List = Vec<Chain>;
pub type Word = Vec<Part>;

/// Pipelines joined by `&&` and `||`.
#[derive(Debug, PartialEq)]
pub struct Chain {
    pub pipelines: Vec<Pipeline>,
    pub background: bool,
}

#[derive(Debug, PartialEq)]
pub struct Pipeline {
    /// Whether `||` comes before it.
    pub on_failure: bool,
    pub negated: bool,
    pub commands: Vec<Command>,
}

#[derive(Debug, PartialEq)]
pub struct Command {
    pub form: Form,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug, PartialEq)]
pub enum Form {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Subshell(List),
    /// `{ }`, `if`, `case`, `[[ ]]` and `(( ))`: words that are expanded, and lists that may run.
    Branches {
        words: Vec<Word>,
        branches: Vec<List>,
    },
    /// `while`, `until` and `for (( ))`, with the condition as part of the body.
    Loop(List),
    For {
        name: String,
        items: Vec<Word>,
        body: List,
    },
    Function {
        name: String,
        body: Arc<Command>,
    },
}

#[derive(Debug, PartialEq)]
pub struct Assignment {
    pub name: String,
    pub value: Word,
}

#[derive(Debug, PartialEq)]
pub struct Redirect {
    /// The file descriptor, or `u32::MAX` where the shell picks one.
    pub descriptor: u32,
    pub target: Target,
}

#[derive(Debug, PartialEq)]
pub enum Target {
    Read(Word),
    Write(Word),
    HereString(Word),
    /// Filled in when the parser reaches the end of the line.
    HereDocument(Arc<OnceLock<Word>>),
}

#[derive(Debug, PartialEq)]
pub enum Part {
    Bare(String),
    Quoted(String),
    /// Its result is split into words unless it is `quoted`.
    Expansion {
        source: Expansion,
        quoted: bool,
    },
}

#[derive(Debug, PartialEq)]
pub enum Expansion {
    /// `$name`.
    Variable(String),
    /// `${name…}`, with whatever follows the name.
    Parameter {
        name: String,
        operation: Word,
    },
    Command(List),
    /// `<( )` or `>( )`.
    Process(List),
    Arithmetic(Word),
    /// A value that is not followed, such as an array, and the words that it is made from.
    Opaque(Vec<Word>),
}

impl Part {
    pub(super) fn quoted(source: Expansion) -> Self {
        Self::Expansion {
            source,
            quoted: true,
        }
    }
}

impl Chain {
    pub(super) fn of(form: Form) -> Self {
        let redirects = Vec::new();
        let pipeline = Pipeline {
            on_failure: false,
            negated: false,
            commands: vec![Command { form, redirects }],
        };
        Self {
            pipelines: vec![pipeline],
            background: false,
        }
    }
}
