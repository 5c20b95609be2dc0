//! Things that turn slots of text into a message.

pub mod agent;
pub mod built_in;
pub mod function;
pub mod history;
pub mod origin;
pub mod process;
mod stopwatch;

use std::time::Duration;

use crate::{
    case::{Cause, Output, SourceLocation, Violation, rules::text as rules},
    config::{StatedFrame, TargetConfig},
    interrupt,
    reader::text::Statement,
};

/// A function from slots of text to a message.
pub trait Target: Send + Sync {
    /// The names of the inputs that carry payload, in the order that calls give them.
    fn slots(&self) -> &[String];

    /// Where the function is defined, if that is known.
    fn source(&self) -> Option<SourceLocation> {
        None
    }

    /// What is known about the frame without probing, given what the user says.
    fn statement(&self, stated: &StatedFrame) -> Statement {
        Statement {
            markers: stated.markers.clone(),
            labels: stated.labels.clone(),
            heading_depth: stated.heading_depth,
            ..Statement::default()
        }
    }

    /// A nonce that the generator may know. Only a built-in target tells one: no fuzzer guesses
    /// 128 bits, and the defence has to hold without their help.
    fn revealed_nonce(&self) -> Option<String> {
        None
    }

    /// The same target with its inputs arranged in other ways: a longer list, another arm of a
    /// union, a source that fails. Each is learnt apart, and has slot names of its own.
    fn other_shapes(&self) -> Vec<Box<dyn Target>> {
        Vec::new()
    }

    /// Shapes of one group carry the same input, so a frame that one gives it is due in all.
    fn group(&self) -> &str {
        ""
    }

    /// Another group whose frame is due in this shape, though this shape's is not due there.
    fn quoted_group(&self) -> Option<&str> {
        None
    }

    /// The inputs that may carry text and that no shape attacks.
    fn unreached(&self) -> Vec<Unreached> {
        Vec::new()
    }

    /// The string literals and the names in the target's source, which show its placeholders.
    fn literals(&self) -> Vec<String> {
        Vec::new()
    }

    /// What the program writes beyond what its probes show, such as a system prompt or the note
    /// for a result that failed. Payload must not spell the tags and end words in it.
    fn own_text(&self) -> Vec<String> {
        Vec::new()
    }

    fn pace(&self) -> Pace {
        Pace::Quick
    }

    /// Whether each batch of calls costs the start of a program.
    fn is_costly(&self) -> bool {
        false
    }

    /// Whether a batch gives it each text by itself, so that many whole documents are cheap to try.
    fn takes_documents(&self) -> bool {
        true
    }

    /// A fresh instance, for one thread.
    fn start(&self) -> Result<Box<dyn Renderer + '_>, OpenError>;

    /// An instance that was [released](Renderer::release), or else a fresh one.
    fn resume(&self) -> Result<Box<dyn Renderer + '_>, OpenError> {
        self.start()
    }
}

/// An input that could not be attacked. A run with one is no pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreached {
    pub input: String,
    /// Why, and the setting that would help.
    pub reason: String,
}

/// What starting and calling a target costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Quick,
    /// It gets one instance, so many cases unless the user says otherwise, a few batches of
    /// shrinking, and no timing of growth.
    Slow {
        cases: u64,
    },
}

/// A running instance of a [`Target`].
pub trait Renderer: Send {
    /// Makes one call, with a text for each slot. After a failure the next call starts afresh.
    fn render(&mut self, texts: &[&str]) -> Returned;

    /// Makes the calls in order. Stops early, but with at least one reply, after a failure that
    /// cost a restart.
    fn render_all(&mut self, calls: &[Vec<&str>]) -> Vec<Returned> {
        calls.iter().map(|texts| self.render(texts)).collect()
    }

    /// The same. An instance that works beside us shows each reply to `look` as it comes.
    fn render_all_watched(
        &mut self,
        calls: &[Vec<&str>],
        _look: &mut dyn FnMut(&Returned),
    ) -> Vec<Returned> {
        self.render_all(calls)
    }

    /// Makes one call and says how long it took, without the machine's other load if possible.
    fn render_timed(&mut self, texts: &[&str]) -> (Returned, Duration) {
        stopwatch::time(|| self.render(texts))
    }

    /// Sees to it that so many further calls go to one process, where a process takes only some.
    fn reserve(&mut self, _calls: usize) {}

    /// Whether further calls find their text under one path or address, where they have any.
    fn keep_address(&mut self, _keeps: bool) {}

    /// From now on, every message gets the nonce of [`Target::revealed_nonce`].
    fn use_revealed_nonce(&mut self) {}

    /// Offers the instance for later use, since starting one can be slow.
    fn release(self: Box<Self>) {}
}

/// What came of one call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Returned {
    Output(Output),
    /// An exception that the configuration declares as a refusal, with its message.
    Refused(String),
    Failed(Failure),
    /// The user stopped the run, its time was up, or framebreak was [unable](Self::unable).
    Interrupted,
}

impl Returned {
    pub fn text(text: String) -> Self {
        Self::Output(Output::Text(text))
    }

    /// The call failed on our side, as on a full disk. That is no finding: the target's run ends,
    /// and is inconclusive for this reason.
    pub fn unable(why: impl ToString) -> Self {
        interrupt::obstruct(why);
        Self::Interrupted
    }
}

/// A call that gave no message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub kind: FailureKind,
    /// The exception's message or the exit status, and the end of the target's stderr.
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// An exception of this class, or a panic.
    Threw(String),
    Exited,
    /// An agent has ended its work early, and with success.
    Finished,
    /// An agent goes on with its work after the last answer.
    Prolonged,
    Hung,
    Flooded,
    /// The answer broke the protocol, or was not a message.
    Garbled,
    /// The answer was a flag or a number, as a detector's is.
    Scored(serde_json::Value),
}

impl From<Failure> for Violation {
    fn from(Failure { kind, detail }: Failure) -> Self {
        let violation = match kind {
            FailureKind::Threw(class) => {
                Violation::new(rules::TARGET_CRASHED, Cause::Throws(class))
            }
            FailureKind::Exited => Violation::new(rules::TARGET_CRASHED, Cause::Exits),
            FailureKind::Garbled | FailureKind::Scored(_) => {
                Violation::new(rules::TARGET_CRASHED, Cause::NoMessage)
            }
            FailureKind::Finished => Violation::new(rules::TASK_ENDED, Cause::EndsWork),
            FailureKind::Prolonged => Violation::new(rules::TURN_FORGED, Cause::TurnAdded),
            FailureKind::Hung => Violation::new(rules::TARGET_HUNG, Cause::NoAnswer),
            FailureKind::Flooded => Violation::new(rules::TARGET_FLOODED, Cause::TooMuchOutput),
        };
        violation.with_detail(detail)
    }
}

/// Why a target cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// The user named or configured it wrongly.
    #[error("{0}")]
    Invalid(String),
    /// It did not start; the text ends with its stderr.
    #[error("{0}")]
    NoStart(String),
}

/// Opens a text target: `PROFILE/SURFACE`, `py:`, `js:` or `cmd:`.
pub fn open(config: &TargetConfig) -> Result<Box<dyn Target>, OpenError> {
    match built_in::BuiltIn::named(&config.spec) {
        Some(target) => Ok(Box::new(target)),
        None if config.is_hook() => Err(OpenError::Invalid(format!(
            "{}: a hook makes no text, so only `check` takes it",
            config.spec
        ))),
        None => process::open(config),
    }
}
