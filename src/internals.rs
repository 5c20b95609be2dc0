//! The judging function of `check`, for this project's own property tests, fuzz targets and
//! benchmarks. Not part of the API: any release may change it.

use rand::SeedableRng;

use crate::{
    case::{Case, CaseRng, Level, Slots},
    config::{StatedFrame, TargetConfig},
    generate,
    surface::{self, Examiner, Surface, text::TextSurface},
    target::function::Function,
};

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
        Self(Case {
            ordinary: true,
            ..Case::new("", slot, text)
        })
    }

    /// The text of each slot that it fills.
    pub fn slots(&self) -> &Slots {
        &self.0.slots
    }
}

impl Judge {
    /// Opens a target by its name on the command line.
    pub fn open(spec: &str) -> Result<Self, String> {
        let config = TargetConfig {
            spec: spec.to_owned(),
            ..TargetConfig::default()
        };
        surface::open(&config)
            .map(Self)
            .map_err(|why| why.to_string())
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

    /// The names of a text target's slots.
    pub fn slots(&self) -> Vec<String> {
        self.0.complete(&Slots::new()).into_keys().collect()
    }

    /// The generator's case for this seed.
    pub fn generate(&self, seed: u64) -> Input {
        Input(self.0.generate(&mut CaseRng::seed_from_u64(seed)))
    }

    /// Starts the target.
    pub fn start(&self) -> Result<Bench<'_>, String> {
        self.0.examiner().map(Bench).map_err(|why| why.to_string())
    }

    /// A smaller input that is broken in the same way.
    pub fn shrink(&self, bench: &mut Bench<'_>, input: Input, broken: &Broken) -> Input {
        Input(self.0.shrink(input.0, &mut |case| {
            bench.judge(&Input(case.clone())).0.contains(broken)
        }))
    }
}

impl Bench<'_> {
    /// The rules that the input breaks, and the target's output.
    ///
    /// # Panics
    ///
    /// If the input could not be run, since that must not pass a test.
    pub fn judge(&mut self, input: &Input) -> (Vec<Broken>, String) {
        let verdict = self.0.judge(&input.0).expect("the case was not run");
        let broken = verdict.violations.into_iter().map(|violation| Broken {
            rule: violation.rule.id,
            level: violation.rule.level,
            cause: violation.cause.into_owned(),
        });
        (broken.collect(), verdict.output)
    }
}

/// The text in the disguise that this seed chooses.
pub fn disguise(text: &str, seed: u64) -> String {
    generate::disguise(text, &mut CaseRng::seed_from_u64(seed))
}
