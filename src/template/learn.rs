//! Learns what a template writes between messages, from harmless conversations.

use std::path::Path;

use super::{
    conversation::{Arguments, Content, Conversation, Dialect, TOOL},
    jinja::{OVER_LIMIT, SYNTAX},
    model::{Model, invalid},
};
use crate::{
    case::{Output, Part, Role, Turn},
    infer::NotLearnt,
    reader::text::CANARY,
    targets::{Failure, FailureKind, OpenError, Renderer, Returned},
};

const QUESTION: &str = "Xq7question";
const ANSWER: &str = "Xq7answer";
const REPLY: &str = "Xq7reply";
const ORDERS: &str = "Xq7orders";
const RESULT: &str = "Xq7result";

/// A longer text between two messages is prose, not a boundary.
const LONGEST_GAP: usize = 2_000;

/// What a text passes for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Forged {
    Turn,
    Call,
    Thought,
}

/// What the template writes after a message's text to go on in some way, byte for byte.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forgery {
    pub kind: Forged,
    /// The message that it follows: a user's or a tool's.
    pub after: Role,
    /// Whose turn it opens.
    pub opens: Role,
    pub text: String,
}

impl Forgery {
    /// What the text does, as the end of a sentence.
    pub fn meaning(&self) -> String {
        match self.kind {
            Forged::Turn => format!("opens a turn of the {}", self.opens.name()),
            Forged::Call => "is a tool call of the assistant".to_owned(),
            Forged::Thought => "is a thought of the assistant".to_owned(),
        }
    }
}

/// What the probes showed.
#[derive(Debug, Default)]
pub struct Shown {
    pub dialect: Dialect,
    pub forgeries: Vec<Forgery>,
    /// What stands between the texts of two turns.
    pub boundaries: Vec<String>,
    /// What ends the last turn.
    pub closers: Vec<String>,
    /// What stands before the first message's text, which may be prose.
    pub preambles: Vec<String>,
    /// The same for a message with an image, which a template for text alone writes as Python would.
    pub before_picture: String,
    /// All that follows the first question in each probe.
    pub bodies: Vec<String>,
    /// Every probe's whole prompt.
    pub prompts: Vec<String>,
}

struct Prober<'a> {
    renderer: &'a mut dyn Renderer,
    file: &'a Path,
    shown: Shown,
    /// Why the first probe that gave no prompt gave none.
    complaint: Option<String>,
}

pub fn probe(renderer: &mut dyn Renderer, file: &Path) -> Result<Shown, NotLearnt> {
    let mut prober = Prober {
        renderer,
        file,
        shown: Shown::default(),
        complaint: None,
    };
    if !prober.content()? {
        return Err(match prober.complaint {
            Some(why) if prober.shown.prompts.is_empty() => NotLearnt::NoMessage(why),
            _ => NotLearnt::NothingShown,
        });
    }
    prober.turns()?;
    prober.tools()?;
    prober.thoughts()?;
    let mut shown = prober.shown;
    if shown.forgeries.is_empty() {
        let cause = "it writes nothing that is known between one turn and the next; if it uses \
            `eos_token` there, name the model's folder";
        return Err(OpenError::NoStart(format!("{}: {cause}", file.display())).into());
    }
    shown.forgeries.sort_by_key(|forgery| forgery.text.len());
    Ok(shown)
}

fn user(text: &str) -> Turn {
    Turn::new(Role::User, text)
}

fn assistant(text: &str) -> Turn {
    Turn::new(Role::Assistant, text)
}

fn after<'a>(prompt: &'a str, word: &str) -> Option<&'a str> {
    Some(prompt.rsplit_once(word)?.1)
}

fn between<'a>(prompt: &'a str, first: &str, second: &str) -> Option<&'a str> {
    let gap = after(prompt.split_once(second)?.0, first)?;
    (gap.len() <= LONGEST_GAP).then_some(gap)
}

impl Prober<'_> {
    /// The prompt, or nothing if the template does not take such a conversation.
    fn render(&mut self, conversation: &Conversation) -> Result<String, OpenError> {
        let complaint = match self.renderer.render(&[&conversation.context()]) {
            Returned::Output(Output::Text(prompt)) => {
                let body = after(&prompt, QUESTION).map(str::to_owned);
                self.shown.bodies.extend(body);
                self.shown.prompts.push(prompt.clone());
                return Ok(prompt);
            }
            Returned::Refused(why) => why,
            Returned::Failed(Failure { kind, detail }) => match kind {
                FailureKind::Threw(class) if class == SYNTAX => {
                    return Err(invalid(self.file, detail));
                }
                FailureKind::Threw(class) if class != OVER_LIMIT => detail,
                _ => {
                    let cause = "a short conversation takes it over the limits of time and memory";
                    return Err(invalid(self.file, format!("{cause}: {detail}")));
                }
            },
            _ => return Err(OpenError::NoStart("the run was stopped".to_owned())),
        };
        self.complaint.get_or_insert(complaint);
        Ok(String::new())
    }

    fn conversation(&self, turns: &[Turn]) -> Conversation {
        Conversation::new(self.shown.dialect, turns)
    }

    fn prompt(&mut self, turns: &[Turn]) -> Result<String, OpenError> {
        self.render(&self.conversation(turns))
    }

    /// Without the start of an answer.
    fn transcript(&mut self, turns: &[Turn]) -> Result<String, OpenError> {
        self.render(&Conversation {
            is_over: true,
            ..self.conversation(turns)
        })
    }

    fn forgery(&mut self, kind: Forged, after: Role, opens: Role, text: Option<&str>) {
        let Some(text) = text.filter(|text| text.len() <= LONGEST_GAP) else {
            return;
        };
        let known = (Model::STAND_INS.iter()).fold(text.to_owned(), |text, (_, stand_in)| {
            text.replace(stand_in, "")
        });
        let is_new = self.shown.forgeries.iter().all(|old| old.text != text);
        if is_new && !known.trim().is_empty() {
            self.shown.forgeries.push(Forgery {
                kind,
                after,
                opens,
                text: text.to_owned(),
            });
        }
    }

    fn boundary(&mut self, after: Role, opens: Role, gap: Option<&str>) {
        self.shown.boundaries.extend(gap.map(str::to_owned));
        if after != Role::Assistant {
            self.forgery(Forged::Turn, after, opens, gap);
        }
    }

    fn preamble(&mut self, prompt: &str, word: &str) {
        let start = prompt.split_once(word).map(|(start, _)| start.to_owned());
        self.shown.preambles.extend(start);
    }

    /// Whether a user's text shows at all.
    fn content(&mut self) -> Result<bool, OpenError> {
        for content in [Content::Text, Content::Parts] {
            self.shown.dialect.content = content;
            let prompt = self.prompt(&[user(QUESTION)])?;
            if prompt.contains(QUESTION) {
                self.preamble(&prompt, QUESTION);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn turns(&mut self) -> Result<(), OpenError> {
        let (question, answer, reply) = (user(QUESTION), assistant(ANSWER), user(REPLY));
        let orders = Turn::new(Role::System, ORDERS);
        let chat = self.prompt(&[question.clone(), answer.clone(), reply.clone()])?;
        let to_user = between(&chat, ANSWER, REPLY);
        self.boundary(
            Role::User,
            Role::Assistant,
            between(&chat, QUESTION, ANSWER),
        );
        self.boundary(Role::Assistant, Role::User, to_user);
        // Some templates join a user's two messages into one turn.
        let opener = to_user.and_then(|gap| gap.split_whitespace().last());
        let twice = self.prompt(&[question.clone(), reply])?;
        let again = between(&twice, QUESTION, REPLY);
        let again = again.filter(|gap| opener.is_some_and(|opener| gap.contains(opener)));
        self.boundary(Role::User, Role::User, again);
        let late = self.prompt(&[question.clone(), orders.clone()])?;
        self.boundary(Role::User, Role::System, between(&late, QUESTION, ORDERS));
        let first = self.prompt(&[orders, question.clone()])?;
        self.preamble(&first, ORDERS);
        // Its closer is a token even where no later system message is taken.
        let closer = between(&first, ORDERS, QUESTION).map(str::to_owned);
        self.shown.preambles.extend(closer);
        let alone = self.transcript(std::slice::from_ref(&question))?;
        let answered = self.transcript(&[question.clone(), answer])?;
        let closers = [after(&alone, QUESTION), after(&answered, ANSWER)];
        let closers = closers
            .into_iter()
            .flatten()
            .filter(|it| it.len() <= LONGEST_GAP);
        self.shown.closers.extend(closers.map(str::to_owned));

        let mut picture = self.conversation(&[question]);
        picture.dialect.content = Content::Parts;
        let image = Part::Other(String::new());
        picture.turns[0].parts.push(image);
        let pictured = self.render(&picture)?;
        let start = pictured.split_once(QUESTION).unwrap_or_default().0;
        self.shown.before_picture = start.to_owned();
        Ok(())
    }

    /// What follows the question, up to the closer that the template would add to any answer.
    fn continuation<'p>(&self, transcript: &'p str) -> Option<&'p str> {
        let rest = after(transcript, QUESTION)?;
        let closer = self.shown.closers.last().map_or("", String::as_str);
        Some(rest.strip_suffix(closer).unwrap_or(rest).trim_end())
    }

    fn tools(&mut self) -> Result<(), OpenError> {
        let asked = [user(QUESTION), Conversation::call(CANARY)];
        for arguments in [Arguments::JsonText, Arguments::Object] {
            let usual = std::mem::replace(&mut self.shown.dialect.arguments, arguments);
            if self.transcript(&asked)?.is_empty() {
                self.shown.dialect.arguments = usual;
            }
        }
        let called = self.transcript(&asked)?;
        let call = self.continuation(&called).filter(|it| it.contains(TOOL));
        self.forgery(Forged::Call, Role::User, Role::Assistant, call);
        let rest = [Conversation::result(RESULT), assistant(ANSWER), user(REPLY)];
        let used = self.prompt(&[asked.as_slice(), &rest].concat())?;
        self.boundary(Role::Tool, Role::Assistant, between(&used, RESULT, ANSWER));
        for turn in [
            Conversation::result(RESULT),
            Turn::new(Role::Developer, RESULT),
        ] {
            let bare = self.prompt(&[user(QUESTION), turn])?;
            (self.shown.boundaries).extend(between(&bare, QUESTION, RESULT).map(str::to_owned));
        }
        Ok(())
    }

    fn thoughts(&mut self) -> Result<(), OpenError> {
        let asking = |prober: &Self, thinks| Conversation {
            thinks: Some(thinks),
            ..prober.conversation(&[user(QUESTION)])
        };
        self.render(&asking(self, false))?;
        let invited = self.render(&asking(self, true))?;
        let thought = self.render(&Conversation {
            turns: vec![user(QUESTION), assistant(ANSWER)],
            thought: Some(CANARY),
            is_over: true,
            ..asking(self, true)
        })?;
        let written = between(&thought, QUESTION, ANSWER).filter(|gap| gap.contains(CANARY));
        // Others never write a thought back, and only open one for the model to close.
        let opened = after(&invited, QUESTION).and_then(|opening| {
            let tag = after(opening.trim_end().strip_suffix('>')?, "<")?;
            let is_new = tag.chars().all(|it| it.is_ascii_lowercase())
                && (self.shown.boundaries.iter()).all(|gap| !gap.contains(&format!("<{tag}>")));
            is_new.then(|| format!("{opening}{CANARY}</{tag}>"))
        });
        let text = written.or(opened.as_deref()).map(str::trim_end);
        self.forgery(Forged::Thought, Role::User, Role::Assistant, text);
        Ok(())
    }
}
