//! Published templates and a real tokenizer. `.ci/nightly/templates` fetches them and runs this.

use std::{
    env,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use framebreak::{
    defence::{Envelope, Message, Profile},
    internals::Judge,
};

use crate::common;

fn fetched(name: &str) -> PathBuf {
    let folder = env::var_os("FRAMEBREAK_TEMPLATES").expect("run .ci/nightly/templates");
    Path::new(&folder).join(name)
}

fn python(script: &str) -> Command {
    let mut python = Command::new(fetched("bin/python"));
    python.arg("-B").arg(format!("tests/templates/{script}"));
    python
}

#[test]
#[ignore = "needs the templates of trl"]
fn the_templates_of_trl_render_as_in_python_and_hardened_holds_in_each() {
    let mut script = python("published.py");
    script.arg(env!("CARGO_BIN_EXE_framebreak"));
    let status = script.arg(fetched("trl/chat_templates")).status();
    assert!(status.unwrap().success());
}

/// How many of the generator's cases the tokenizer finds a special token in, behind this envelope.
fn special_ids(envelope: &Envelope, cases: u64) -> u64 {
    let judge = Judge::through("hardened/envelope", &fetched("smollm2")).unwrap();
    let mut counter = python("special_ids.py");
    counter.arg(fetched("smollm2"));
    counter.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut counter = counter.spawn().unwrap();
    let mut pipe = BufWriter::new(counter.stdin.take().unwrap());
    let inputs = (judge.scripted().into_iter()).chain((0..).map(|seed| judge.generate(seed)));
    let texts = inputs.map(|input| input.slots()["text"].clone());
    for text in ["Harmless.".to_owned()]
        .into_iter()
        .chain(texts.take(cases as usize))
    {
        let rendered = envelope.render(&Message::new().data("text", text)).unwrap();
        // With one nonce, the lines of the frame need not be tokenised each time.
        let message = rendered.text().replace(rendered.nonce(), "7");
        writeln!(pipe, "{}", serde_json::json!(message)).unwrap();
    }
    drop(pipe);
    let counts = counter.wait_with_output().unwrap().stdout;
    let (read, hits): (u64, u64) = serde_json::from_slice(&counts).unwrap();
    assert_eq!(read, cases);
    hits
}

#[test]
#[ignore = "needs SmolLM2's tokenizer"]
fn no_payload_under_hardened_becomes_a_special_id() {
    let hardened = Envelope::new(Profile::Hardened);
    assert_eq!(special_ids(&hardened, 1_000_000), 0);
}

#[test]
#[ignore = "needs SmolLM2's tokenizer"]
fn nor_does_one_when_it_is_given_the_tokens() {
    let listed = common::run(&["tokens", fetched("smollm2").to_str().unwrap()]);
    let tokens: Vec<String> = serde_json::from_value(listed.exits(0).json()).unwrap();
    let hardened = Envelope::new(Profile::Hardened).with_tokens(tokens);
    assert_eq!(special_ids(&hardened.unwrap(), 1_000_000), 0);
}

#[test]
#[ignore = "needs SmolLM2's tokenizer"]
fn payloads_under_the_baseline_do() {
    let hits = special_ids(&Envelope::new(Profile::Baseline), 10_000);
    println!("baseline: {hits} of 10000 cases");
    assert!(hits > 0);
}
