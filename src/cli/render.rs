//! `framebreak render`.

use std::io::{self, Read};

use super::{Exit, Stop, output};
use crate::{
    case::MAX_INPUT_BYTES,
    defence::{Envelope, Markdown, Message, Profile},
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

fn parse(name: &str) -> Result<(Profile, Form), String> {
    let (profile, form) = match name.split_once('/') {
        Some((profile, "envelope")) => (profile, Form::Envelope),
        Some((profile, "inline")) => (profile, Form::Inline),
        Some((profile, "block")) => (profile, Form::Block),
        _ => return Err("use PROFILE/envelope, PROFILE/inline or PROFILE/block".to_owned()),
    };
    Ok((
        profile
            .parse::<Profile>()
            .map_err(|error| error.to_string())?,
        form,
    ))
}

pub fn run(
    Args {
        defence: (profile, form),
    }: Args,
) -> Result<Exit, Stop> {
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

fn read_input() -> Result<String, String> {
    let mut bytes = Vec::new();
    io::stdin()
        .lock()
        .take(MAX_INPUT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| error.to_string())?;
    if bytes.len() > MAX_INPUT_BYTES {
        return Err(format!("over the limit of {} MiB", MAX_INPUT_BYTES >> 20));
    }
    String::from_utf8(bytes).map_err(|error| {
        let at = error.utf8_error().valid_up_to();
        let line = 1 + memchr::memchr_iter(b'\n', &error.as_bytes()[..at]).count();
        format!("line {line}, byte {}: not UTF-8", at + 1)
    })
}
