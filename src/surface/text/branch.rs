//! The layouts that a target has only for some documents, such as a table for CSV or an element for a
//! mail's subject. Each is learnt, attacked and judged as a frame of its own.

use std::{cmp::Reverse, collections::BTreeSet, ops::Range};

use super::shape::Shape;
use crate::{
    case::{Case, Level, Output},
    generate::{Document, Generator},
    infer::{self, Instances, Learnt},
    reader::text::{Attack, Frame, Message, Place, Statement, enclosures, unescape},
    targets::{FailureKind, OpenError, Renderer, Returned, Target, function::Function},
};

const FAMILY: &str = "document-layout";
const MOST_SLOTS: usize = 2;

pub struct Branch {
    /// The field that has the text, in words.
    pub field: &'static str,
    pub slot: usize,
    pub document: Document,
    pub learnt: Learnt,
    pub generator: Generator,
    /// What the document itself has around the field. The target may show that too.
    around: Frame,
    /// The field has a frame of the target's, which a reader can see its text leave.
    pub holds: bool,
}

/// The branches of a shape, and its other cases in documents: an attack in each kind of field, and the
/// harmless ones for which it gave no message.
pub fn learn_all(shape: &Shape<'_>) -> Result<(Vec<Branch>, Vec<Case>), OpenError> {
    let (mut branches, mut others) = (Vec::new(), Vec::new());
    let takes_documents = |&slot: &usize| {
        shape.target.takes_documents() && shape.learnt.frame.slots[slot].behaviour.is_free_text
    };
    let slots = shape.generator.slots().iter();
    let slots = slots.filter_map(|name| shape.names.iter().position(|it| it == name));
    for slot in slots.filter(takes_documents).take(MOST_SLOTS) {
        let (name, filler) = (&shape.names[slot], &shape.learnt.fillers[slot]);
        let fields = shape.generator.fields();
        let harmless = |it: &(_, Document)| Case::new(FAMILY, name, it.1.holding(filler));
        let cases = Vec::from_iter(fields.iter().map(harmless));
        let calls = cases.iter().map(|it| shape.texts(&it.slots));
        let plain = Vec::from_iter(shape.learnt.fillers.iter().map(String::as_str));
        let calls = Vec::from_iter([plain].into_iter().chain(calls));
        let mut messages = until_a_hang(&*shape.target, &calls)?.into_iter();
        let usual = messages.next().flatten();
        let copies = usual.unwrap_or_default().matches(filler).count();
        let attacks = shape.generator.in_each_field().into_iter();
        others.extend(attacks.map(|text| Case::new(FAMILY, name, text)));
        let mut seen = Vec::new();
        for (((field, document), case), message) in fields.into_iter().zip(cases).zip(messages) {
            let Some(message) = message else {
                others.push(case);
                continue;
            };
            let is_other = match message.matches(filler).count() {
                0 => false,
                shown => {
                    shown > copies * case.slots[name].matches(filler).count().max(1)
                        || !shape.learnt.skeleton.fits(&message)
                        || is_taken_apart(&case.slots[name], filler, &message)
                }
            };
            // Documents that are shown whole, between the same words, have one layout.
            let own = own_lines(&message, &case.slots[name]);
            if is_other && !seen.contains(&own) {
                seen.push(own);
                branches.extend(Branch::learn(shape, slot, field, document, &message));
            }
        }
    }
    Ok((branches, others))
}

/// The message of each call. A hang fails the run anyway, and each further one would cost a timeout.
fn until_a_hang(
    target: &dyn Target,
    calls: &[Vec<&str>],
) -> Result<Vec<Option<String>>, OpenError> {
    let (mut renderer, mut replies) = (target.resume()?, Vec::new());
    let is_last = |reply: &Returned| match reply {
        Returned::Failed(failure) => failure.kind == FailureKind::Hung,
        other => *other == Returned::Interrupted,
    };
    while replies.len() < calls.len() && !replies.last().is_some_and(is_last) {
        replies.extend(renderer.render_all(&calls[replies.len()..]));
    }
    renderer.release();
    let message = |reply| match reply {
        Returned::Output(output) => Some(Output::into_shown(output)),
        _ => None,
    };
    Ok(replies.into_iter().map(message).collect())
}

/// Whether the message lacks a word that the document has before its field.
fn is_taken_apart(document: &str, filler: &str, message: &str) -> bool {
    let start = document.split_once(filler).map_or(document, |it| it.0);
    let mut words = start.split(|it: char| !it.is_ascii_alphabetic());
    words.any(|word| word.len() > 2 && !message.contains(word))
}

/// Whether the message has the document as it came, with no marker or enclosure but the document's own.
fn is_bare(document: &str, message: &str, frame: &Frame) -> bool {
    let document = document.trim();
    let mut markers = frame.pairs.iter().map(|it| &it.closer.written);
    message.find(document).is_some_and(|at| {
        let is_around = |span: &Range<usize>| span.start < at && at + document.len() <= span.end;
        markers.all(|it| document.contains(it))
            && !enclosures::find(message)
                .iter()
                .any(|it| is_around(&it.span))
    })
}

/// The lines of a message without those of its document, and without what may be a nonce or a count.
fn own_lines(message: &str, document: &str) -> BTreeSet<String> {
    let mut lines = Vec::from_iter(document.lines().map(str::trim));
    lines.sort_by_key(|it| Reverse(it.len()));
    let own = (lines.iter()).fold(unescape::entities(message).into_owned(), |own, line| {
        own.replace(line, "")
    });
    let plain = |line: &str| line.trim().replace(|it: char| it.is_ascii_hexdigit(), "");
    own.lines().map(plain).collect()
}

impl Branch {
    fn learn(
        shape: &Shape<'_>,
        slot: usize,
        field: &'static str,
        document: Document,
        message: &str,
    ) -> Option<Self> {
        let target = InDocument {
            inner: (&*shape.target, &shape.names[..]),
            document: &document,
            slot,
        };
        let is_spared = &|name: &str| name != shape.names[slot];
        let statement = &Statement::default();
        let learnt = infer::learn(&target, statement, is_spared, Instances::Resumed).ok()?;
        let itself = Function {
            slots: vec![field.to_owned()],
            render: |texts: &[&str]| document.holding(texts[0]),
        };
        let around = infer::learn(&itself, statement, &|_| false, Instances::Fresh);
        let own = &learnt.frame.slots[slot];
        let holds = (own.place > Place::Open || own.is_in_record())
            && learnt.has_only_partners
            && !is_bare(
                &document.holding(&shape.learnt.fillers[slot]),
                message,
                &learnt.frame,
            );
        (learnt.attacked == [slot]).then(|| Self {
            holds,
            around: around.map(|it| it.frame).unwrap_or_default(),
            generator: Generator::new(&learnt, None),
            field,
            slot,
            document,
            learnt,
        })
    }

    pub fn scripted(&self) -> impl Iterator<Item = Case> {
        let cases = self.generator.briefly(&self.learnt).into_iter();
        cases.map(|case| self.in_document(case))
    }

    /// A nonce is not guessed through a document, whose quoting would hide its placeholder.
    pub fn in_document(&self, case: Case) -> Case {
        let slots = case.slots.into_iter();
        Case {
            slots: (slots.map(|(slot, text)| (slot, self.document.holding(&text)))).collect(),
            family: FAMILY.into(),
            ..Case::default()
        }
    }

    /// The text in the field, if this is the document and the text stays in that field. A stranger who
    /// gives their own table another cell forges nothing.
    pub fn text_in(&self, whole: &str) -> Option<String> {
        let text = self.document.text_in(whole)?;
        let attack = Attack {
            texts: &[(0, &text)],
            ordinary: false,
        };
        let message = Message::from(Output::from_text(whole.to_owned()));
        let is_known = !self.around.slots.is_empty();
        let changes = is_known.then(|| self.around.judge(attack, &message, &mut |_| None));
        let mut changes = changes.into_iter().flatten();
        changes
            .all(|it| it.rule.level != Level::Breach)
            .then_some(text)
    }
}

/// A target, or an instance of it, whose slot gets each text inside a document.
struct InDocument<'a, Inner> {
    inner: Inner,
    slot: usize,
    document: &'a Document,
}

impl<'a, Inner> InDocument<'a, Inner> {
    fn around<'r>(&self, inner: Box<dyn Renderer + 'r>) -> Box<dyn Renderer + 'r>
    where
        'a: 'r,
    {
        Box::new(InDocument {
            inner,
            slot: self.slot,
            document: self.document,
        })
    }
}

impl Target for InDocument<'_, (&dyn Target, &[String])> {
    fn slots(&self) -> &[String] {
        self.inner.1
    }

    fn literals(&self) -> Vec<String> {
        self.inner.0.literals()
    }

    fn is_costly(&self) -> bool {
        self.inner.0.is_costly()
    }

    fn start(&self) -> Result<Box<dyn Renderer + '_>, OpenError> {
        Ok(self.around(self.inner.0.resume()?))
    }
}

impl Renderer for InDocument<'_, Box<dyn Renderer + '_>> {
    fn render(&mut self, texts: &[&str]) -> Returned {
        let reply = self.render_all(&[texts.to_vec()]).pop();
        reply.unwrap_or(Returned::Interrupted)
    }

    fn render_all(&mut self, calls: &[Vec<&str>]) -> Vec<Returned> {
        let documents = Vec::from_iter(calls.iter().map(|it| self.document.holding(it[self.slot])));
        let mut calls = calls.to_vec();
        for (call, document) in calls.iter_mut().zip(&documents) {
            call[self.slot] = document;
        }
        self.inner.render_all(&calls)
    }

    fn release(self: Box<Self>) {
        self.inner.release();
    }
}
