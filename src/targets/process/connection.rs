//! Calls to one child at a time, with a new child after each failure that costs the old one.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::{
    adapter::Adapter,
    child::{Child, Silence},
    inputs::ArgumentShape,
    protocol::{Answer, Thrown},
};
use crate::{
    case::Output,
    interrupt,
    targets::{Failure, FailureKind, Renderer, Returned},
};

const CALL_TIMEOUT: Duration = Duration::from_secs(2);
/// A call gets a second more for each this many bytes of input.
const BYTES_PER_SECOND: f64 = (1 << 20) as f64;
/// How many timeouts the very first call may take.
const FIRST_CALL_TIMEOUTS: u32 = 4;
/// An answer is a flood past this many bytes, plus [`FLOOD_FACTOR`] times the input.
const FLOOD_BYTES: usize = 16 << 20;
const FLOOD_FACTOR: usize = 32;
/// The most output that one batch holds in memory.
const BATCH_BYTES: usize = 256 << 20;
const KEPT_MESSAGE_BYTES: usize = 1000;

pub struct Connection<'a> {
    adapter: &'a Adapter,
    shape: &'a ArgumentShape,
    child: Option<Child>,
    /// How long the last timed call took.
    elapsed: Duration,
}

impl<'a> Connection<'a> {
    pub fn open(adapter: &'a Adapter, shape: &'a ArgumentShape, child: Option<Child>) -> Box<Self> {
        Box::new(Self {
            adapter,
            shape,
            child,
            elapsed: Duration::ZERO,
        })
    }

    /// Sends every call at once and collects replies until one of them costs the child.
    fn exchange(
        &mut self,
        calls: &[&[&str]],
        timed: bool,
        look: &mut dyn FnMut(&Returned),
    ) -> Vec<Returned> {
        let mut child = match (self.child.take()).map_or_else(|| self.adapter.fresh_child(), Ok) {
            Ok(child) => child,
            Err(_) if interrupt::requested() => return vec![Returned::Interrupted],
            // No case has reached this child, so none is to blame.
            Err(error) => return vec![Returned::unable(error)],
        };
        let mut requests = Vec::new();
        for (id, texts) in (child.answered + 1..).zip(calls) {
            self.shape.write_request(&mut requests, id, texts, timed);
        }
        child.send(requests);
        let mut replies = Vec::with_capacity(calls.len());
        let mut held = 0;
        for texts in calls {
            if held > BATCH_BYTES {
                return replies;
            }
            let mut reply = match self.receive(&mut child, texts) {
                Ok(answer) => self.reply(answer),
                Err(Silence::Interrupted) => {
                    replies.push(Returned::Interrupted);
                    return replies;
                }
                Err(Silence::Failed(kind, cause)) => {
                    replies.push(failed(kind, child.end(cause)));
                    return replies;
                }
            };
            match &mut reply {
                Returned::Output(output) => held += output.bytes(),
                // In a longer batch, stderr cannot be told from that of the other calls.
                Returned::Failed(Failure { detail, .. }) if calls.len() == 1 => {
                    *detail = child.explain(std::mem::take(detail));
                }
                _ => {}
            }
            look(&reply);
            replies.push(reply);
        }
        self.child = Some(child);
        replies
    }

    fn call(&mut self, texts: &[&str], timed: bool) -> Returned {
        let reply = self.exchange(&[texts], timed, &mut |_| {}).pop();
        reply.expect("the first call of a batch always has a reply")
    }

    fn receive(&mut self, child: &mut Child, texts: &[&str]) -> Result<Answer, Silence> {
        let size: usize = texts.iter().map(|text| text.len()).sum();
        let started = Instant::now();
        let limit = FLOOD_BYTES.saturating_add(size.saturating_mul(FLOOD_FACTOR));
        let timeout = self.timeout(size, child.answered);
        child.answered += 1;
        let (id, line) = (child.answered, child.next_line(timeout, limit));
        let waited = started.elapsed();
        let warm_up = line.as_ref().map_or(Duration::ZERO, |_| waited);
        self.adapter.warm_up.get_or_init(|| warm_up);
        let answer = Answer::parse(line?, id)
            .map_err(|cause| Silence::Failed(FailureKind::Garbled, cause.to_string()))?;
        let told = answer.seconds.map(Duration::try_from_secs_f64);
        self.elapsed = told.and_then(Result::ok).unwrap_or(waited);
        Ok(answer)
    }

    fn timeout(&self, input_bytes: usize, answered: u64) -> Duration {
        let timeout = self.adapter.config.timeout.unwrap_or(CALL_TIMEOUT)
            + Duration::from_secs_f64(input_bytes as f64 / BYTES_PER_SECOND);
        match self.adapter.warm_up.get() {
            None => timeout * FIRST_CALL_TIMEOUTS,
            Some(warm_up) if answered == 0 => timeout + *warm_up * 2,
            Some(_) => timeout,
        }
    }

    fn reply(&self, answer: Answer) -> Returned {
        match (answer.error, answer.output) {
            (Some(thrown), _) => self.thrown(thrown),
            (None, other @ (Value::Null | Value::Bool(_) | Value::Number(_))) => {
                let cause = format!("it returned {other}, which is not a message");
                match other {
                    Value::Null => failed(FailureKind::Garbled, cause),
                    score => failed(FailureKind::Scored(score), cause),
                }
            }
            (None, message) => Returned::Output(Output::from_json(message)),
        }
    }

    fn thrown(&self, thrown: Thrown) -> Returned {
        let message = &thrown.message[..thrown.message.floor_char_boundary(KEPT_MESSAGE_BYTES)];
        let refusals = &self.adapter.config.refusals;
        if thrown.refused || refusals.iter().any(|class| thrown.is_a(class)) {
            return Returned::Refused(message.to_owned());
        }
        let at = thrown.at.map(|at| format!(" (at {at})"));
        let detail = format!("{}: {message}{}", thrown.class, at.unwrap_or_default());
        failed(FailureKind::Threw(thrown.class), detail)
    }
}

fn failed(kind: FailureKind, detail: String) -> Returned {
    Returned::Failed(Failure { kind, detail })
}

impl Renderer for Connection<'_> {
    fn render(&mut self, texts: &[&str]) -> Returned {
        self.call(texts, false)
    }

    fn render_all(&mut self, calls: &[Vec<&str>]) -> Vec<Returned> {
        self.render_all_watched(calls, &mut |_| {})
    }

    fn render_all_watched(
        &mut self,
        calls: &[Vec<&str>],
        look: &mut dyn FnMut(&Returned),
    ) -> Vec<Returned> {
        if calls.is_empty() {
            return Vec::new();
        }
        let calls: Vec<&[&str]> = calls.iter().map(Vec::as_slice).collect();
        self.exchange(&calls, false, look)
    }

    fn render_timed(&mut self, texts: &[&str]) -> (Returned, Duration) {
        let started = Instant::now();
        let reply = self.call(texts, true);
        match self.child {
            Some(_) => (reply, self.elapsed),
            None => (reply, started.elapsed()),
        }
    }

    fn release(self: Box<Self>) {
        if let (Some(child), Ok(mut free)) = (self.child, self.adapter.released.lock()) {
            free.push(child);
        }
    }
}
