//! Joins libFuzzer to the checks in `tests/fuzzing`. `fuzz/run` sets the variables:
//!
//! - `FUZZ_SEEDS`: a folder to write the seeds to.
//! - `FUZZ_AIM`: `PROFILE:RULE`, to look for that rule in a flawed profile.

#[path = "../tests/fuzzing/seeds.rs"]
mod seeds;
#[path = "../tests/fuzzing/targets.rs"]
pub mod targets;

use std::{env, fs, path::Path};

use framebreak::internals::disguise;
use targets::Target;

/// Defines the fuzz target with this name.
#[macro_export]
macro_rules! target {
    ($name:literal) => {
        static DRIVER: std::sync::LazyLock<$crate::Driver> = std::sync::LazyLock::new(|| $crate::Driver::new($name));

        libfuzzer_sys::fuzz_target!(init: { std::sync::LazyLock::force(&DRIVER); }, |input: &[u8]| DRIVER.run(input));
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            DRIVER.mutate(data, size, max_size, seed)
        });
    };
}

pub struct Driver {
    target: Target,
    aim: Option<String>,
}

impl Driver {
    pub fn new(name: &'static str) -> Self {
        let aim = env::var("FUZZ_AIM").unwrap_or_default();
        let (profile, rule) = aim.split_once(':').unzip();
        let target = Target::open(name, profile.unwrap_or("hardened"));
        if let Some(folder) = env::var_os("FUZZ_SEEDS") {
            let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
            for (number, seed) in seeds::of(name, &target, &root).iter().enumerate() {
                fs::write(Path::new(&folder).join(number.to_string()), seed).unwrap();
            }
        }
        Self {
            target,
            aim: rule.map(str::to_owned),
        }
    }

    pub fn run(&self, input: &[u8]) {
        let mut broken = self.target.run(input);
        broken.retain(|broken| self.aim.as_ref().is_none_or(|rule| rule == broken.rule));
        if let Some(broken) = broken.first() {
            panic!("broke {}: {}", broken.rule, broken.cause);
        }
    }

    /// Mostly libFuzzer's own mutations; otherwise a stretch is disguised, or gives way to a case of
    /// the generator.
    pub fn mutate(&self, data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
        let text = String::from_utf8_lossy(&data[..size]).into_owned();
        let start = text.floor_char_boundary((seed >> 12) as usize % (text.len() + 1));
        let end = text.floor_char_boundary(start + (seed >> 5) as usize % 24);
        let piece = match (seed % 32, self.target.judges.first()) {
            (0..4, _) => disguise(&text[start..end], seed.into()),
            (4, Some(judge)) => self.target.encode(&judge.generate(seed.into())),
            _ => return libfuzzer_sys::fuzzer_mutate(data, size, max_size),
        };
        let changed = [&text[..start], &piece, &text[end..]].concat();
        let len = changed.len().min(max_size).min(data.len());
        data[..len].copy_from_slice(&changed.as_bytes()[..len]);
        len
    }
}
