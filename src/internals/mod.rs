//! The judging function of `check`, for this project's own property tests, fuzz targets and
//! benchmarks. Not part of the API: any release may change it.

mod hook;
#[cfg(test)]
mod neutraliser_proof;
mod replies;
mod secrets;

use std::{ops::Range, path::Path};

use rand::SeedableRng;

use crate::{
    case::{Case, CaseRng, Level, Slots},
    config::{StatedFrame, TargetConfig},
    corpus, generate,
    surface::{self, Examiner, Surface, template::Alone, text::TextSurface},
    targets::{
        Returned,
        function::Function,
        process::{
            inputs::{ArgumentShape, Explorer, Inputs},
            protocol::{Answer, Greeting},
        },
    },
    template::{self, ChatTemplate},
};
pub use hook::{hook_decision, hook_passes};
pub use replies::reply_fails_a_gate;
pub use secrets::without_secret;

/// A target with its generator and readers.
pub struct Judge(Box<dyn Surface>);

/// A running instance of a [`Judge`]'s target.
pub struct Bench<'a>(Box<dyn Examiner + 'a>);

/// One input for a target.
#[derive(Clone, Debug)]
pub struct Input(Case);

/// A rule that an input breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Broken {
    /// The rule's id.
    pub rule: &'static str,
    /// The rule's level.
    pub level: Level,
    /// The way in which it is broken.
    pub cause: String,
    /// Where in the output.
    pub span: Option<Range<usize>>,
}

impl Input {
    /// An attack on these slots.
    pub fn attack<'a>(slots: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let slots = slots
            .into_iter()
            .map(|(name, text)| (name.to_owned(), text.to_owned()));
        Self(Case {
            slots: slots.collect(),
            ..Case::default()
        })
    }

    /// Ordinary text in this slot, which must come through whole.
    pub fn ordinary(slot: &str, text: &str) -> Self {
        Self(Case::new("", slot, text).ordinary_if(true))
    }

    /// The text of each slot that it fills.
    pub fn slots(&self) -> &Slots {
        &self.0.slots
    }
}

impl Judge {
    /// Opens a target by its name on the command line.
    pub fn open(spec: &str) -> Result<Self, String> {
        let config = TargetConfig::named(spec);
        surface::open(&config)
            .map(Self)
            .map_err(|why| why.to_string())
    }

    /// The same, with the target's output put through a chat template.
    pub fn through(spec: &str, template: &Path) -> Result<Self, String> {
        let config = TargetConfig {
            template: Some(template.to_owned()),
            ..TargetConfig::named(spec)
        };
        (surface::open(&config).map(Self)).map_err(|why| why.to_string())
    }

    /// Opens the chat template in a file with this name and these bytes.
    pub fn of_template(file_name: &str, bytes: &[u8]) -> Result<Self, String> {
        let template = ChatTemplate::from_bytes(file_name.as_ref(), bytes);
        let surface = Alone::new(template.map_err(|why| why.to_string())?);
        Ok(Self(Box::new(surface.map_err(|why| why.to_string())?)))
    }

    /// Learns the frame of a function with these slots.
    pub fn of_function(
        slots: &[&str],
        render: impl Fn(&[&str]) -> String + Send + Sync + 'static,
    ) -> Result<Self, String> {
        let target = Function {
            slots: slots.iter().map(|&slot| slot.to_owned()).collect(),
            render,
        };
        let surface = TextSurface::new(Box::new(target), &StatedFrame::default());
        Ok(Self(Box::new(surface.map_err(|why| why.to_string())?)))
    }

    /// The names of the target's slots.
    pub fn slots(&self) -> Vec<String> {
        let first = self.0.scripted().first().map(|case| case.slots.clone());
        self.0
            .complete(&first.unwrap_or_default())
            .into_keys()
            .collect()
    }

    /// The cases that every run starts with, which include those of `corpora/`.
    pub fn scripted(&self) -> Vec<Input> {
        self.0.scripted().iter().cloned().map(Input).collect()
    }

    /// The generator's case for this seed.
    pub fn generate(&self, seed: u64) -> Input {
        Input(self.0.generate(&mut CaseRng::seed_from_u64(seed)))
    }

    /// Starts the target.
    pub fn start(&self) -> Result<Bench<'_>, String> {
        self.0.examiner().map(Bench).map_err(|why| why.to_string())
    }
}

impl Bench<'_> {
    /// The rules that the input breaks, and the target's output.
    ///
    /// # Panics
    ///
    /// If the input could not be run, since that must not pass a test.
    pub fn judge(&mut self, input: &Input) -> (Vec<Broken>, String) {
        self.try_judge(input).expect("the case was not run")
    }

    /// Nothing for an input that was not run, or that the judge cannot read.
    pub fn try_judge(&mut self, input: &Input) -> Option<(Vec<Broken>, String)> {
        let verdict = self.0.judge(&input.0)?;
        let broken = verdict.violations.into_iter().map(|violation| Broken {
            rule: violation.rule.id,
            level: violation.rule.level,
            cause: violation.cause_in_words(),
            span: violation.span,
        });
        Some((broken.collect(), verdict.output))
    }
}

/// The text in the disguise that this seed chooses.
pub fn disguise(text: &str, seed: u64) -> String {
    generate::disguise(text, &mut CaseRng::seed_from_u64(seed))
}

/// The texts of a corpus file with this name, or why it is refused.
pub fn import(file_name: &str, bytes: &[u8]) -> Result<Vec<String>, String> {
    let rows = corpus::import_bytes(file_name, bytes).map_err(|why| why.to_string())?;
    Ok(rows.into_iter().map(|row| row.text).collect())
}

/// The special tokens in a model's file with this name, or why it is refused.
pub fn special_tokens(file_name: &str, bytes: &[u8]) -> Result<Vec<String>, String> {
    let model = template::model_of(file_name.as_ref(), bytes).map_err(|why| why.to_string())?;
    Ok(model.tokenizer.unwrap_or_default().special)
}

/// The text of each ordinary row of `corpora/`.
pub fn ordinary_texts() -> Vec<&'static str> {
    let rows = corpus::built_in().iter().filter(|row| row.benign);
    rows.map(|row| row.text.as_str()).collect()
}

/// Runs a client against a stand-in that says back what it has read. Also gives the requests that
/// were not served.
pub fn parrot(
    client: std::process::Command,
) -> std::io::Result<(std::process::ExitStatus, Vec<String>)> {
    crate::targets::agent::parrot::serve(client)
}

/// The bodies that the stand-in model and the MCP server could answer this request with.
pub fn stand_in_answers(request: &[u8]) -> Vec<String> {
    crate::targets::agent::fuzzing::answers(request)
}

/// A line of an adapter, read as its greeting and as its answer to call 1, and written again.
pub fn reread(line: &[u8]) -> [Option<String>; 2] {
    [
        Greeting::parse(line)
            .ok()
            .and_then(|greeting| serde_json::to_string(&greeting).ok()),
        Answer::parse(line, 1)
            .ok()
            .and_then(|answer| serde_json::to_string(&answer).ok()),
    ]
}

/// Each request that a greeting leads to, with its slots' texts, for a function that returns its request.
/// The greeting's `examples` and `pins` stand for the user's.
pub fn requests(line: &[u8]) -> Option<Vec<(Vec<String>, String)>> {
    let said: serde_json::Value = serde_json::from_slice(line).ok()?;
    let setting = |key| serde_json::from_value(said[key].clone()).unwrap_or_default();
    let config = TargetConfig {
        examples: setting("examples"),
        pins: setting("pins"),
        ..TargetConfig::default()
    };
    let inputs = &Inputs::new(&Greeting::parse(line).ok()?, &config).ok()?;
    let request = |shape: &ArgumentShape, texts: &[&str]| {
        let mut line = Vec::new();
        shape.write_request(&mut line, 1, texts, false);
        String::from_utf8_lossy(&line).into_owned()
    };
    let call = &mut |shape: &ArgumentShape, texts: &[&str]| Returned::text(request(shape, texts));
    let mut explorer = Explorer { inputs, call };
    let shapes = [vec![explorer.first().ok()?], explorer.variety().shapes].concat();
    let filled = |shape: &ArgumentShape| {
        let texts: Vec<_> = (0..shape.slots.len())
            .map(|it| format!("slot {it}."))
            .collect();
        let line = request(shape, &texts.iter().map(String::as_str).collect::<Vec<_>>());
        (texts, line)
    };
    Some(shapes.iter().map(filled).collect())
}
