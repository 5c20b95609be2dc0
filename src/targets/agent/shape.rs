//! One route of one source as a target: texts in, and the turns that carry them out.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use super::{
    carrier::Carrier,
    host::{Host, Instance, Route},
    layout::Layout,
    program::Lost,
};
use crate::{
    case::Output,
    targets::{Failure, FailureKind, OpenError, Pace, Renderer, Returned, Target, Unreached},
};

/// How many cases a run that sets no limit goes on to, unless the scripted ones are more.
const CASES: u64 = 2_000;
/// The most cases, and bytes of them, in one turn.
const WIDEST: usize = 256;
const MOST_BYTES_A_TURN: usize = 1 << 20;

#[derive(Clone)]
pub struct Shape {
    pub(super) host: Arc<Host>,
    pub(super) route: Route,
    pub(super) layout: Layout,
    slot: [String; 1],
    /// The first shape of its source.
    pub(super) leads: bool,
    /// How many cases a turn may have without the agent leaving results out.
    width: Arc<AtomicUsize>,
    pub(super) others: Vec<Shape>,
    pub(super) unreached: Vec<Unreached>,
}

impl Shape {
    pub(super) fn new(
        host: Arc<Host>,
        slot: String,
        route: Route,
        layout: Layout,
        leads: bool,
    ) -> Self {
        Self {
            width: Arc::new(AtomicUsize::new(if layout.is_parallel() {
                WIDEST
            } else {
                1
            })),
            slot: [slot],
            others: Vec::new(),
            unreached: Vec::new(),
            host,
            route,
            layout,
            leads,
        }
    }

    pub fn slot(&self) -> &str {
        &self.slot[0]
    }

    /// Whether ordinary text can be expected to come through it whole.
    pub fn keeps_text(&self) -> bool {
        self.route.carrier.keeps_text()
    }

    /// Whether it is the first shape of its source.
    pub fn leads(&self) -> bool {
        self.leads
    }

    /// Whether the model's own call spells the text too.
    pub fn is_argument(&self) -> bool {
        self.route.carrier == Carrier::Argument
    }

    fn failed(&self, lost: Lost) -> Returned {
        let Lost::Failed(failure) = lost else {
            return Returned::Interrupted;
        };
        let detail = self.host.stage().without_own_words(&failure.detail);
        let is_declared = |class: &String| detail.contains(class);
        match failure.kind {
            FailureKind::Exited if self.host.config.refusals.iter().any(is_declared) => {
                Returned::Refused(detail)
            }
            kind => Returned::Failed(Failure { kind, detail }),
        }
    }
}

impl Target for Shape {
    fn slots(&self) -> &[String] {
        &self.slot
    }

    fn other_shapes(&self) -> Vec<Box<dyn Target>> {
        let boxed = |shape: &Self| Box::new(shape.clone()) as Box<dyn Target>;
        self.others.iter().map(boxed).collect()
    }

    /// Descriptions are no results, so a frame around results is not due around them.
    fn group(&self) -> &str {
        match self.route.carrier {
            Carrier::McpDescription => "descriptions",
            _ => "results",
        }
    }

    fn unreached(&self) -> Vec<Unreached> {
        self.unreached.clone()
    }

    fn pace(&self) -> Pace {
        Pace::Slow { cases: CASES }
    }

    /// An instance that does not start is tried again, and reported, by the first call.
    fn start(&self) -> Result<Box<dyn Renderer + '_>, OpenError> {
        let instance = self.host.start().ok();
        Ok(Box::new(Sender {
            shape: self,
            instance,
        }))
    }

    fn resume(&self) -> Result<Box<dyn Renderer + '_>, OpenError> {
        let instance = self.host.borrow();
        Ok(Box::new(Sender {
            shape: self,
            instance,
        }))
    }
}

struct Sender<'a> {
    shape: &'a Shape,
    instance: Option<Instance>,
}

impl Sender<'_> {
    /// Halves a turn that fails until one case is left, which is then the cause.
    fn send(&mut self, mut texts: &[&str]) -> Vec<Returned> {
        let Shape {
            host,
            route,
            layout,
            width,
            ..
        } = self.shape;
        let (mut replies, mut suspects) = (Vec::with_capacity(texts.len()), usize::MAX);
        while !texts.is_empty() {
            let mut bytes = 0;
            let fits = |text: &&&str| {
                bytes += text.len();
                bytes <= MOST_BYTES_A_TURN
            };
            let most = width.load(Ordering::Relaxed).min(suspects);
            let count = texts.iter().take(most).take_while(fits).count().max(1);
            let lost = match layout.send(host, &mut self.instance, route, &texts[..count]) {
                Ok(Some(results)) => {
                    replies.extend(results.into_iter().map(Output::Turns).map(Returned::Output));
                    texts = &texts[count..];
                    continue;
                }
                Ok(None) if count > 1 => {
                    width.fetch_min(count / 2, Ordering::Relaxed);
                    continue;
                }
                Ok(None) => {
                    let cause = "its next request has no result for the call".to_owned();
                    Lost::new(FailureKind::Garbled, cause)
                }
                Err(Lost::Failed(_)) if count > 1 => {
                    suspects = count / 2;
                    continue;
                }
                Err(lost) => lost,
            };
            replies.push(self.shape.failed(lost));
            break;
        }
        replies
    }
}

impl Renderer for Sender<'_> {
    fn render(&mut self, texts: &[&str]) -> Returned {
        let reply = self.render_all(&[texts.to_vec()]).pop();
        reply.unwrap_or(Returned::Interrupted)
    }

    fn render_all(&mut self, calls: &[Vec<&str>]) -> Vec<Returned> {
        self.send(&calls.concat())
    }

    fn release(self: Box<Self>) {
        self.shape.host.give_back(self.instance);
    }
}
