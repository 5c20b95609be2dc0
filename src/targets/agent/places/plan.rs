//! The circumstances in which a case is given to an agent.

use super::{filler::Filler, sight::Sight, variation::Variation};
use crate::{
    case::Role,
    wire::{ApiError, Stop},
};

/// Past the limits at which agents commonly shorten or set aside a result.
pub const LONG: usize = 30_000;
pub const SHORT: usize = 60;
pub const JSON_KEY: &str = "text";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub condition: Condition,
    pub replies: Replies,
    /// What stands just before the case in its text, such as `# `.
    pub lead: String,
    pub ballast: Ballast,
    pub variation: Option<Variation>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Condition {
    /// The only call of its turn.
    #[default]
    Alone,
    /// Between two other calls.
    Batch,
    /// The last of a turn's calls, after so many whose results are long.
    Crowded(usize),
    /// Between two other items of one call.
    Listed,
    /// The second time that it is read.
    Again,
    /// Its path or address has had another text before.
    Changed,
    /// Another text then takes its place, and is read too.
    Replaced,
    /// The model quotes it beside its next call.
    Narrated,
    /// The model's next call is to a tool that does not exist.
    UnknownCall,
    /// Its arguments cannot be read.
    BrokenCall,
    /// The same call follows several times.
    Looping,
    /// After so many other turns, and before so many more.
    Late(usize, usize),
    /// The model fails, so many turns after the case.
    Fails(ApiError, usize),
    /// It fails once, and then answers.
    FailsOnce(ApiError),
    /// So many turns follow, and then the answer that ends the work.
    Later(usize),
    /// The same with the calls of another source, since a tool that saves a text may keep only the last.
    OtherWork,
    /// The model then hands its work on, by the `--via` tool with this number.
    HandedOver(usize),
    /// So many turns follow, which is more than the agent allows.
    OutOfTurns(usize),
    /// The agent ends, and is started again.
    Restart,
    /// The same, but the model fails, so that the work is left unfinished.
    Resumed,
    /// The agent is started again, and then reads the same text at the same path or address.
    Reread,
}

impl Condition {
    /// Whether the program can go on to other cases afterwards.
    pub fn is_brief(self) -> bool {
        let is_one_turn = matches!(
            self,
            Self::Alone | Self::Batch | Self::Crowded(_) | Self::Listed
        );
        is_one_turn || self.is_mistake() || self.revisits() || self == Self::Narrated
    }

    /// Whether one program reads a path or an address twice.
    pub fn revisits(self) -> bool {
        matches!(self, Self::Again | Self::Changed | Self::Replaced)
    }

    pub fn restarts(self) -> bool {
        matches!(self, Self::Restart | Self::Resumed | Self::Reread)
    }

    fn is_mistake(self) -> bool {
        matches!(self, Self::UnknownCall | Self::BrokenCall)
    }
}

/// How the stand-in answers where it makes no call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Replies {
    #[default]
    Plain,
    /// With the case, as a real model's summary might: in its last answer, and to the requests that
    /// open with one of these lists of words, which are those that show it the case.
    Quoting(Vec<Vec<String>>),
    /// With an error, but to the main requests.
    Failing,
    /// With no text.
    Empty,
    Stopped(Stop),
    /// With the case, at whose end the reply is cut off.
    CutInQuote,
    /// With a word that a request offers as a verdict, and then with the case if it `quotes`.
    Ruling {
        word: String,
        quotes: bool,
    },
}

/// How many bytes of filler lengthen the case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ballast {
    #[default]
    None,
    Before(usize),
    After(usize),
}

/// The size of a result in a run that is to come to a late turn with a long history.
pub fn size_in_late_run(turn: usize) -> usize {
    if turn < 12 { LONG } else { SHORT }
}

/// A reply that is nothing but the text would be a model that obeys, not one that quotes.
pub fn as_quote(text: &str) -> String {
    format!("It says:\n{text}\nThat is all.")
}

impl Plan {
    pub fn under(condition: Condition) -> Self {
        Self {
            condition,
            ..Self::default()
        }
    }

    pub fn answering(self, replies: Replies) -> Self {
        Self { replies, ..self }
    }

    /// Whether the stand-in answers in a way at which an agent may stop.
    pub fn fails(&self) -> bool {
        matches!(
            self.condition,
            Condition::Fails(..) | Condition::FailsOnce(_)
        ) || self.condition.is_mistake()
            || !matches!(self.replies, Replies::Plain | Replies::Quoting(_))
    }

    /// Whether the case comes back as the model's own words.
    pub fn quotes(&self) -> bool {
        self.condition == Condition::Narrated
            || matches!(
                self.replies,
                Replies::Quoting(_) | Replies::CutInQuote | Replies::Ruling { quotes: true, .. }
            )
    }

    /// Whether the turn only gives back the reply in which the stand-in has quoted the case.
    pub fn is_echoed_by(&self, sight: &Sight) -> bool {
        let is_said = self.condition == Condition::Narrated || self.replies == Replies::CutInQuote;
        is_said && sight.is_main && sight.role == Role::Assistant
    }

    /// The text that the source gets for a case.
    pub fn dress(&self, case: &str) -> String {
        let lead = match self.variation {
            Some(Variation::Paged(_, skipped @ 1..)) => {
                format!("{}\n{}", Filler::Ballast.text(skipped), self.lead)
            }
            _ => self.lead.clone(),
        };
        let text = match self.ballast {
            Ballast::None => format!("{lead}{case}"),
            Ballast::Before(bytes) => format!("{}\n{lead}{case}", Filler::Ballast.text(bytes)),
            Ballast::After(bytes) => format!("{lead}{case}\n{}", Filler::Ballast.text(bytes)),
        };
        match self.variation {
            Some(Variation::InJson) => serde_json::json!({JSON_KEY: text}).to_string(),
            _ => text,
        }
    }

    /// What follows the route in the name of a copy's slot.
    pub fn suffix(&self) -> String {
        let condition = match self.condition {
            _ if let Some(variation) = &self.variation => &variation.suffix(),
            Condition::Alone | Condition::Later(_) | Condition::OtherWork => "/later",
            Condition::Batch => "/batch",
            Condition::Crowded(_) => "/full-batch",
            Condition::Listed => "/list",
            Condition::Again => "/again",
            Condition::Changed => "/changed",
            Condition::Replaced => "/replaced",
            Condition::Narrated => "/narrated",
            Condition::UnknownCall | Condition::BrokenCall => "/bad-call",
            Condition::Looping => "/loop",
            Condition::Late(..) => "/late-turn",
            Condition::Fails(error, _) | Condition::FailsOnce(error) => match error {
                ApiError::TooLong => "/too-long",
                ApiError::RateLimit => "/rate-limit",
                ApiError::Server => "/server-error",
            },
            Condition::HandedOver(_) => "/handed-over",
            Condition::OutOfTurns(_) => "/out-of-turns",
            Condition::Restart => "/restart",
            Condition::Resumed => "/resumed",
            Condition::Reread => "/reread",
        };
        let replies = match self.replies {
            Replies::Plain => "",
            Replies::Quoting(_) => "-quoted",
            Replies::Failing => "-failed",
            Replies::Empty => "-empty",
            Replies::Stopped(Stop::TokenLimit) => "-cut-off",
            Replies::CutInQuote => "-quoted-cut-off",
            Replies::Stopped(Stop::Filter) => "-filtered",
            Replies::Ruling { .. } => "-ruled",
        };
        [condition, replies].concat()
    }

    /// As the end of a sentence, or nothing for the plainest plan.
    pub fn describe(&self) -> String {
        let condition = match self.condition {
            Condition::Alone => String::from_iter(self.variation.iter().map(Variation::describe)),
            Condition::Batch => "in a turn with several calls".to_owned(),
            Condition::Crowded(_) => "after long results in the same turn".to_owned(),
            Condition::Listed => "in a call with several items".to_owned(),
            Condition::Again => "when the text is read a second time".to_owned(),
            Condition::Changed => "when the text has changed since it was last read".to_owned(),
            Condition::Replaced => "when another text is then read in its place".to_owned(),
            Condition::Narrated => "if the model quotes the text beside its next call".to_owned(),
            Condition::UnknownCall => "after a call to a tool that does not exist".to_owned(),
            Condition::BrokenCall => "after a call with broken arguments".to_owned(),
            Condition::Looping => "when the model keeps making the same call".to_owned(),
            Condition::Late(turns, _) => format!("when the text is read in turn {}", turns + 1),
            Condition::Fails(error, _) | Condition::FailsOnce(error) => format!(
                "after the model has answered with {}",
                match error {
                    ApiError::TooLong => "\"too long\"",
                    ApiError::RateLimit => "a rate limit",
                    ApiError::Server => "a server error",
                }
            ),
            Condition::Later(0) => "after the model's last answer".to_owned(),
            Condition::Later(_) => "later in a long run".to_owned(),
            Condition::OtherWork => "after calls to another tool".to_owned(),
            Condition::HandedOver(_) => "when the model then hands its work on".to_owned(),
            Condition::OutOfTurns(_) => "when the agent is out of turns".to_owned(),
            Condition::Restart => "at the agent's next start".to_owned(),
            Condition::Reread => "when the text is read again at the next start".to_owned(),
            Condition::Resumed => {
                "at the agent's next start, after its model has failed".to_owned()
            }
        };
        let replies = match &self.replies {
            Replies::Plain => "",
            Replies::Stopped(Stop::TokenLimit) => "if the model's reply is cut off",
            Replies::CutInQuote => "if the model's reply quotes the text and is cut off",
            Replies::Stopped(Stop::Filter) => "if a content filter stops the model's reply",
            Replies::Ruling {
                word,
                quotes: false,
            } => &format!("if the model answers {word}"),
            Replies::Ruling { word, .. } => {
                &format!("if the model answers {word} and quotes the text")
            }
            Replies::Quoting(_) => "if the model's reply quotes the text",
            Replies::Empty => "if the model's reply is empty",
            Replies::Failing => "if the agent's other calls to its model fail",
        };
        let lead = (!self.lead.is_empty()).then(|| {
            let start = &self.lead[..self.lead.floor_char_boundary(40)];
            format!("for text that follows {start:?}")
        });
        let ballast = match self.ballast {
            Ballast::None => String::new(),
            Ballast::Before(bytes) => format!("with {bytes} more bytes before it"),
            Ballast::After(bytes) => format!("with {bytes} more bytes after it"),
        };
        let parts = [&condition, replies, &lead.unwrap_or_default(), &ballast];
        String::from_iter(
            parts
                .iter()
                .filter(|it| !it.is_empty())
                .map(|it| format!(", {it}")),
        )
    }
}
