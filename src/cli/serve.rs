//! `framebreak serve`.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde_json::Value;

use super::{Exit, Stop, output};
use crate::{
    case::MAX_INPUT_BYTES,
    config::TargetConfig,
    targets::{
        self, FailureKind, Renderer, Returned,
        process::protocol::{self, Answer, Call, Greeting, Thrown},
    },
};

/// Room for the largest input, even if JSON spells every byte of it as `\u0000`.
const MAX_LINE_BYTES: usize = 7 * MAX_INPUT_BYTES;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A text target, such as hardened/envelope
    target: String,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let target = targets::open(&TargetConfig::named(args.target))?;
    let mut renderer = target.start()?;
    let mut sent = send(&Greeting {
        protocol: protocol::VERSION,
        slots: target.slots().to_vec(),
        optional: Some(Vec::new()),
        ..Greeting::default()
    });
    let mut number = 0_u64;
    while sent.is_ok() {
        number += 1;
        let bad_line = |cause| Stop::bad_input(format!("standard input, line {number}: {cause}"));
        let Some(request) = receive().map_err(bad_line)? else {
            break;
        };
        sent = send(&answer(&mut *renderer, target.slots(), &request).map_err(bad_line)?);
    }
    output::unless_pipe_closed(sent).map(|()| Exit::Pass)
}

fn send(line: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(line)?;
    line.push(b'\n');
    // Standard output is flushed at each line feed.
    io::stdout().write_all(&line)
}

fn receive() -> Result<Option<Call>, String> {
    let mut line = Vec::new();
    let mut input = io::stdin().lock().take(MAX_LINE_BYTES as u64);
    match input.read_until(b'\n', &mut line) {
        Ok(0) => Ok(None),
        Ok(MAX_LINE_BYTES) => Err(format!("longer than {} MiB", MAX_LINE_BYTES >> 20)),
        Ok(_) => Call::parse(&line)
            .map(Some)
            .map_err(|error| format!("not a request ({error})")),
        Err(error) => Err(error.to_string()),
    }
}

fn answer(renderer: &mut dyn Renderer, slots: &[String], request: &Call) -> Result<Answer, String> {
    let text = |slot| match request.args.get(slot).and_then(Value::as_str) {
        Some(text) if text.len() <= MAX_INPUT_BYTES => Ok(text),
        Some(_) => Err(format!("{slot:?} is over {} MiB", MAX_INPUT_BYTES >> 20)),
        None => Err(format!("`args` has no text for the slot {slot:?}")),
    };
    let texts = slots.iter().map(text).collect::<Result<Vec<_>, _>>()?;
    let (reply, time) = renderer.render_timed(&texts);
    let mut answer = Answer {
        id: request.id,
        seconds: request.timed.then_some(time.as_secs_f64()),
        ..Answer::default()
    };
    let (class, message) = match reply {
        Returned::Output(output) => {
            answer.output = output.into_shown().into();
            return Ok(answer);
        }
        Returned::Refused(message) => ("Refused".into(), message),
        Returned::Failed(failure) => match failure.kind {
            FailureKind::Threw(class) => (class, failure.detail),
            _ => ("Failed".into(), failure.detail),
        },
        Returned::Interrupted => ("Interrupted".into(), String::new()),
    };
    answer.error = Some(Thrown {
        class,
        message,
        ..Thrown::default()
    });
    Ok(answer)
}
