//! Walks a script as a shell would, and judges every command that it could start.
//!
//! It never decides a condition. Each branch is taken, and what the branches disagree on becomes
//! unknown.

mod braces;
mod builtins;
mod expand;
mod find;
mod flow;
mod launch;
mod shells;
mod state;
mod wrappers;

use std::{collections::BTreeMap, rc::Rc};

pub use state::State;

use super::{
    Reason,
    denial::unanalysable,
    limits::{ITEM_STEPS, MAX_BYTES, MAX_DEPTH},
    policy::{Budget, Policy},
    syntax::{Dialect, List, Parser},
    value::{self, NAME},
};

type Judged<T = ()> = Result<T, Reason>;

/// What a command reads or writes.
#[derive(Clone, Debug, PartialEq)]
enum Stream {
    /// Whatever the tool gives the shell.
    Terminal,
    File,
    Text(String),
    /// The paths that `find` prints.
    Paths(Vec<String>),
    Unknown,
}

/// The lines of a script up to any error, which a shell meets only after it has run them.
type Parsed = (Vec<List>, Judged);

/// The analysis of one tool call.
pub struct Analysis<'a> {
    policy: Policy<'a>,
    state: State,
    budget: Budget,
    /// A script that is met again must define the very same functions, or no loop would settle.
    scripts: BTreeMap<(Dialect, String), Rc<Parsed>>,
    depth: usize,
    dialect: Dialect,
    /// Whether standard input is a pipe or a document, of which any part may have been read.
    piped: bool,
    in_trap: bool,
    /// Whether the line has started a shell that reads the terminal.
    opened_shell: bool,
    /// Every state that the innermost branch has been in, since it may be left at any point.
    trail: Option<State>,
    /// The states in which a failed expansion could abandon the rest of the line.
    abandoned: Option<State>,
    /// Where the last command leads if it was a `cd` and succeeds.
    destination: Option<Vec<String>>,
}

impl<'a> Analysis<'a> {
    pub fn new(policy: Policy<'a>, state: State) -> Self {
        Self {
            policy,
            state,
            budget: Budget::full(),
            scripts: BTreeMap::new(),
            depth: 0,
            dialect: Dialect::Bash,
            piped: false,
            in_trap: false,
            opened_shell: false,
            trail: None,
            abandoned: None,
            destination: None,
        }
    }

    /// Judges a complete script, and returns the state that it leaves.
    pub fn whole(mut self, text: &str) -> Judged<State> {
        require_plain(text)?;
        self.script(text)?;
        self.into_state()
    }

    /// Judges a complete script whose effects may or may not last.
    pub fn perhaps(&mut self, text: &str) -> Judged {
        self.policy.require_rules().and(require_plain(text))?;
        self.maybe(|this| this.script(text))
    }

    /// Judges the commands that a shell would run without waiting for more, and counts their bytes.
    pub fn finished_lines(&mut self, text: &str) -> Judged<usize> {
        require_plain(text)?;
        self.policy.judge_text(text, false)?;
        let mut parser = Parser::new(text, self.dialect, 0);
        loop {
            let used = parser.position();
            let line = parser.line();
            if parser.wanted_more() {
                return Ok(used);
            }
            self.line(&line?.unwrap_or_default())?;
        }
    }

    /// Judges text that might run, unless it is no complete command, and keeps none of its effects.
    pub fn suppose(&mut self, text: &str) -> Judged {
        match self.subshell(|this| this.script(text)) {
            Err(Reason::Syntax(_)) => Ok(()),
            verdict => verdict,
        }
    }

    pub fn into_state(self) -> Judged<State> {
        self.state.weight().map(|_| self.state)
    }

    fn script(&mut self, text: &str) -> Judged {
        if text.contains(|c| value::is_gap(c) && c != NAME) {
            return unanalysable("a script is put together at run time");
        }
        self.budget.spend(text.len() + ITEM_STEPS)?;
        self.policy.judge_text(text, false)?;
        let key = (self.dialect, text.to_owned());
        let parsed = match self.scripts.get(&key) {
            Some(parsed) => Rc::clone(parsed),
            None => {
                let mut parser = Parser::new(text, self.dialect, self.depth);
                let mut lines = Vec::new();
                let end = std::iter::from_fn(|| parser.line().transpose())
                    .try_for_each(|line| line.map(|line| lines.push(line)));
                self.budget.spend(parser.items() * ITEM_STEPS)?;
                Rc::clone(self.scripts.entry(key).or_insert(Rc::new((lines, end))))
            }
        };
        let (lines, end) = &*parsed;
        lines.iter().try_for_each(|line| self.line(line))?;
        end.clone()
    }

    fn line(&mut self, line: &List) -> Judged {
        self.list(line)?;
        if let Some(abandoned) = &self.abandoned {
            self.state.join(abandoned);
        }
        if self.depth == 0 {
            self.abandoned = None;
            // What is typed next goes to the new shell, until that ends at some unknown point.
            if std::mem::take(&mut self.opened_shell) {
                self.state.stop_tracking_variables();
                self.state.lose_folder();
            }
        }
        Ok(())
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Judged<T>) -> Judged<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Reason::TooDeep);
        }
        self.budget.spend(ITEM_STEPS)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn snapshot(&mut self) -> Judged<State> {
        self.budget.spend(self.state.weight()?)?;
        Ok(self.state.clone())
    }

    /// Widens `states` to cover the present state too.
    fn remember(&mut self, states: Option<State>) -> Judged<Option<State>> {
        let mut present = self.snapshot()?;
        if let Some(states) = states {
            self.budget.spend(states.weight()?)?;
            present.join(&states);
        }
        Ok(Some(present))
    }

    /// Work whose effects end with it.
    fn subshell<T>(&mut self, work: impl FnOnce(&mut Self) -> Judged<T>) -> Judged<T> {
        let state = self.snapshot()?;
        let outer = (
            self.trail.take(),
            self.abandoned.take(),
            self.dialect,
            self.piped,
        );
        let result = work(self);
        (self.trail, self.abandoned, self.dialect, self.piped) = outer;
        self.state = state;
        self.destination = None;
        result
    }

    /// Work that may be done in full, in part or not at all.
    fn maybe<T>(&mut self, work: impl FnOnce(&mut Self) -> Judged<T>) -> Judged<T> {
        let before = self.snapshot()?;
        let outer = self.trail.replace(before);
        let result = work(self);
        if let Some(trail) = std::mem::replace(&mut self.trail, outer) {
            self.state.join(&trail);
        }
        self.destination = None;
        result
    }

    /// Work that may be done any number of times.
    fn repeatedly(&mut self, mut work: impl FnMut(&mut Self) -> Judged) -> Judged {
        loop {
            let before = self.snapshot()?;
            self.maybe(&mut work)?;
            if self.state == before {
                return Ok(());
            }
        }
    }
}

fn require_plain(text: &str) -> Judged {
    if text.len() > MAX_BYTES {
        Err(Reason::TooLong(text.len()))
    } else if value::is_known(text) {
        Ok(())
    } else {
        unanalysable("the text has a control character")
    }
}
