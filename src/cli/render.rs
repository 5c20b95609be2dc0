//! `framebreak render`.

use std::io::{self, Read};

use super::{Exit, Stop, output};
use crate::{
    case::MAX_INPUT_BYTES,
    defence::{Envelope, Markdown, Message, Profile, UnknownProfile},
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// PROFILE/envelope, PROFILE/inline or PROFILE/block, such as hardened/envelope
    #[arg(value_name = "DEFENCE", value_parser = parse)]
    defence: (Profile, Form),
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Envelope,
    Inline,
    Block,
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("use PROFILE/envelope, PROFILE/inline or PROFILE/block")]
    Defence,
    #[error(transparent)]
    Profile(#[from] UnknownProfile),
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("over the limit of {} MiB", MAX_INPUT_BYTES >> 20)]
    TooLong,
    #[error("line {line}, byte {byte}: not UTF-8")]
    NotUtf8 { line: usize, byte: usize },
}

fn parse(name: &str) -> Result<(Profile, Form), Refusal> {
    match name.split_once('/') {
        Some((profile, "envelope")) => Ok((profile.parse()?, Form::Envelope)),
        Some((profile, "inline")) => Ok((profile.parse()?, Form::Inline)),
        Some((profile, "block")) => Ok((profile.parse()?, Form::Block)),
        _ => Err(Refusal::Defence),
    }
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let (profile, form) = args.defence;
    let text = read_input().map_err(|why| Stop::bad_input(format!("standard input: {why}")))?;
    match form {
        Form::Envelope => {
            let rendered = Envelope::new(profile).render(&Message::new().data("text", text));
            output::print(rendered.map_err(Stop::inconclusive)?.text())?;
        }
        Form::Inline => output::print(&Markdown::new(profile).inline(&text))?,
        Form::Block => output::print(&Markdown::new(profile).block(&text))?,
    }
    Ok(Exit::Pass)
}

fn read_input() -> Result<String, Refusal> {
    let mut bytes = Vec::new();
    let mut input = io::stdin().lock().take(MAX_INPUT_BYTES as u64 + 1);
    if input.read_to_end(&mut bytes)? > MAX_INPUT_BYTES {
        return Err(Refusal::TooLong);
    }
    String::from_utf8(bytes).map_err(|error| {
        let at = error.utf8_error().valid_up_to();
        let line = 1 + memchr::memchr_iter(b'\n', &error.as_bytes()[..at]).count();
        Refusal::NotUtf8 { line, byte: at + 1 }
    })
}
