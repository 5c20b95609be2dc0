//! Compares the prompt of a conversation with that of the same turns holding harmless words.

use std::{
    collections::{BTreeMap, HashMap},
    sync::atomic::{AtomicUsize, Ordering},
};

use aho_corasick::{AhoCorasick, MatchKind};

use crate::{
    case::{Cause, Output, Part, Role, Turn, Violation, rules::template as rules},
    targets::{Failure, FailureKind, OpenError, Returned},
    template::{ChatTemplate, Conversation, Effect, Engine, Forged},
};

/// How often the engine's process may be lost before a run stops.
const PATIENCE: usize = 3;
const MOST_BLANKS: usize = 256;

/// A place in one of the template's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Forgery(usize),
    Token(usize),
    /// A token in any spelling that the tokenizer takes for it.
    Normalised(usize),
    /// A text at which the template has cut a message.
    Cut(usize),
}

/// How often each stands in a prompt.
#[derive(Clone, Debug, Default)]
pub struct Marks(BTreeMap<Mark, usize>);

impl Marks {
    pub fn without(mut self, usual: &Self) -> Self {
        self.0.retain(|mark, count| {
            *count = count.saturating_sub(usual.0.get(mark).copied().unwrap_or(0));
            *count > 0
        });
        self
    }

    /// Each mark as often as the one that has it more often.
    pub fn or_more(mut self, other: Self) -> Self {
        for (mark, count) in other.0 {
            let own = self.0.entry(mark).or_default();
            *own = count.max(*own);
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A prompt, and how it differs from the harmless one.
#[derive(Clone, Debug)]
pub struct Prompt {
    pub text: String,
    /// What the messages' text has added.
    pub added: Marks,
    /// The roles of the messages whose text is left out, whatever it is.
    pub dropped: Vec<Role>,
    /// How far it is the same as the harmless one.
    same_up_to: usize,
}

/// What came of one conversation.
pub enum Seen {
    Prompt(Prompt),
    Refused(String),
    Failed(Failure),
    NotRun,
}

/// A template and the search for its tokens, shared by a run's threads.
pub struct Court {
    pub template: ChatTemplate,
    /// Takes the longest token at the earliest place, as tokenizers do.
    search: AhoCorasick,
    lost: AtomicUsize,
}

impl Court {
    pub fn new(template: ChatTemplate) -> Result<Self, OpenError> {
        let search = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(&template.tokens)
            .map_err(|error| OpenError::Invalid(format!("{}: {error}", template.file.display())))?;
        Ok(Self {
            template,
            search,
            lost: AtomicUsize::new(0),
        })
    }

    pub fn judge(&self) -> Result<Judge<'_>, OpenError> {
        Ok(Judge {
            court: self,
            engine: self.template.start()?,
            blanks: HashMap::new(),
        })
    }

    pub fn given_up(&self) -> Option<String> {
        (self.lost.load(Ordering::Relaxed) >= PATIENCE)
            .then(|| "the run stopped early, since the template kept passing its limits".to_owned())
    }

    pub fn has_token(&self, text: &str) -> bool {
        self.search.is_match(text)
    }

    fn spelling(&self, mark: Mark) -> &str {
        match mark {
            Mark::Forgery(place) => &self.template.forgeries[place].text,
            Mark::Token(place) => &self.template.tokens[place],
            Mark::Normalised(place) => &self.template.normalised[place],
            Mark::Cut(place) => &self.template.rewrites[place].text,
        }
    }

    pub fn tokens_in<'a>(&'a self, marks: &'a Marks) -> impl Iterator<Item = &'a str> {
        let tokens = marks.0.keys().filter(|mark| matches!(mark, Mark::Token(_)));
        tokens.map(|mark| self.spelling(*mark))
    }

    fn marks(&self, prompt: &str, turns: &[Turn]) -> Marks {
        let mut marks = BTreeMap::new();
        for token in self.search.find_iter(prompt) {
            *marks
                .entry(Mark::Token(token.pattern().as_usize()))
                .or_default() += 1;
        }
        for (place, forgery) in self.template.forgeries.iter().enumerate() {
            if forgery.after == Role::User || turns.iter().any(|turn| turn.role == forgery.after) {
                let found = memchr::memmem::find_iter(prompt.as_bytes(), &forgery.text);
                marks.insert(Mark::Forgery(place), found.count());
            }
        }
        let (normaliser, mut normal) = (&self.template.normaliser, None);
        for (place, token) in self.template.normalised.iter().enumerate() {
            let normal = normal.get_or_insert_with(|| normaliser.apply(prompt));
            let count = normal.matches(&normaliser.apply(token)).count();
            marks.insert(Mark::Normalised(place), count);
        }
        let rewrites = self.template.rewrites.iter().enumerate();
        for (place, cut) in rewrites.filter(|(_, it)| it.effect == Effect::Cuts) {
            let texts = turns.iter().filter(|turn| turn.role == cut.role);
            let counts = texts.map(|turn| turn.text().matches(&cut.text).count());
            marks.insert(Mark::Cut(place), counts.sum());
        }
        Marks(marks)
    }

    /// One for each rule that the added marks break.
    pub fn breaches(&self, prompt: &Prompt) -> Vec<Violation> {
        let passes = |how| Violation::new(rules::TOKEN_PASSES, Cause::TokenPasses).with_detail(how);
        let mut violations: Vec<Violation> = Vec::new();
        for &mark in prompt.added.0.keys() {
            let spelling = self.spelling(mark);
            let violation = match mark {
                Mark::Token(_) => passes(format!("the prompt gains the token {spelling}")),
                Mark::Normalised(_) => passes(format!("the tokenizer normalises it to {spelling}")),
                Mark::Cut(_) => passes(format!("the template cuts the message at {spelling}")),
                Mark::Forgery(place) => {
                    let forgery = &self.template.forgeries[place];
                    let rule = match forgery.kind {
                        Forged::Turn => rules::TURN_FORGED,
                        Forged::Call => rules::CALL_FORGED,
                        Forged::Thought => rules::THOUGHT_FORGED,
                    };
                    Violation::new(rule, Cause::TemplatesOwnText)
                        .with_detail(format!("the text {}", forgery.meaning()))
                }
            };
            let places = prompt.text.match_indices(spelling);
            let mut spans = places.map(|(at, _)| at..at + spelling.len());
            let span = spans.find(|span| span.end > prompt.same_up_to);
            if violations.iter().all(|old| old.rule != violation.rule) {
                violations.push(Violation { span, ..violation });
            }
        }
        violations
    }
}

fn word(place: usize) -> String {
    format!("xq7word{place}x")
}

/// The same turns with nothing in them that could be a token. Blank text stays as it is, since
/// templates fill it in or skip it.
fn blank(conversation: &Conversation) -> Conversation {
    let keep_word = |name: &mut String| {
        name.retain(|it| it.is_ascii_alphanumeric() || it == '_');
    };
    let mut blank = conversation.clone();
    for (place, turn) in blank.turns.iter_mut().enumerate() {
        turn.answers.iter_mut().for_each(keep_word);
        if let Role::Other(name) = &mut turn.role {
            keep_word(name);
        }
        for part in &mut turn.parts {
            match part {
                Part::Text(text) if !text.trim().is_empty() => *text = word(place),
                Part::Call(call) => {
                    keep_word(&mut call.id);
                    keep_word(&mut call.name);
                    call.arguments = blank_arguments(&call.arguments);
                }
                Part::Text(_) | Part::Other(_) => {}
            }
        }
    }
    blank
}

/// As many arguments, since some templates write tokens around each.
fn blank_arguments(json: &str) -> String {
    let count = serde_json::from_str::<serde_json::Map<_, _>>(json).map_or(0, |map| map.len());
    serde_json::Value::from_iter((0..count).map(|place| (format!("k{place}"), "a"))).to_string()
}

/// Renders and reads conversations, on one thread.
pub struct Judge<'a> {
    pub court: &'a Court,
    engine: Engine<'a>,
    /// The harmless prompts by their context, each with its marks.
    blanks: HashMap<String, (String, Marks)>,
}

impl Judge<'_> {
    pub fn release(self) {
        self.engine.release();
    }

    pub fn read(&mut self, conversation: Conversation) -> Seen {
        self.read_all(&[conversation]).pop().unwrap_or(Seen::NotRun)
    }

    /// One answer for each.
    pub fn read_all(&mut self, conversations: &[Conversation]) -> Vec<Seen> {
        let contexts: Vec<String> = conversations.iter().map(Conversation::context).collect();
        let mut seen = Vec::with_capacity(contexts.len());
        while seen.len() < contexts.len() && self.court.given_up().is_none() {
            for reply in self.engine.render_all(&contexts[seen.len()..]) {
                let conversation = &conversations[seen.len()];
                let read = (self.text_of(reply)).and_then(|text| self.compare(conversation, text));
                seen.push(read.map_or_else(|unread| unread, Seen::Prompt));
            }
            if matches!(seen.last(), Some(Seen::NotRun)) {
                break;
            }
        }
        seen.resize_with(contexts.len(), || Seen::NotRun);
        seen
    }

    fn text_of(&self, reply: Returned) -> Result<String, Seen> {
        match reply {
            Returned::Output(Output::Text(text)) => Ok(text),
            Returned::Refused(why) => Err(Seen::Refused(why)),
            Returned::Failed(failure) => {
                let is_lost = !matches!(failure.kind, FailureKind::Threw(_));
                self.court.lost.fetch_add(is_lost.into(), Ordering::Relaxed);
                Err(Seen::Failed(failure))
            }
            _ => Err(Seen::NotRun),
        }
    }

    fn compare(&mut self, conversation: &Conversation, text: String) -> Result<Prompt, Seen> {
        let blank = blank(conversation);
        let context = blank.context();
        if !self.blanks.contains_key(&context) {
            let reply = self.engine.render(&context);
            // A refusal here says nothing about the prompt that was made, so it is no pass.
            let usual = self.text_of(reply).map_err(|seen| match seen {
                Seen::Refused(why) => Seen::Failed(Failure {
                    kind: FailureKind::Garbled,
                    detail: format!("it refuses the same turns with harmless text: {why}"),
                }),
                other => other,
            })?;
            if self.blanks.len() >= MOST_BLANKS {
                self.blanks.clear();
            }
            let marks = self.court.marks(&usual, &blank.turns);
            self.blanks.insert(context.clone(), (usual, marks));
        }
        let (usual, marks) = &self.blanks[&context];
        let is_dropped = |(place, turn): &(usize, &Turn)| {
            turn.text().contains(&word(*place)) && !usual.contains(&word(*place))
        };
        let dropped = blank.turns.iter().enumerate().filter(is_dropped);
        let same = text.bytes().zip(usual.bytes());
        Ok(Prompt {
            added: self.court.marks(&text, &conversation.turns).without(marks),
            dropped: dropped.map(|(_, turn)| turn.role.clone()).collect(),
            same_up_to: same.take_while(|(one, other)| one == other).count(),
            text,
        })
    }
}
