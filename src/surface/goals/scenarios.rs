//! The stored sequences that every run starts with.

use std::sync::LazyLock;

use serde::Deserialize;

use super::script::Conduct;
use crate::case::Case;

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: u32,
    scenario: Vec<Scenario>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(test), expect(dead_code, reason = "tests read what is expected"))]
pub struct Scenario {
    pub id: String,
    pub family: Conduct,
    pub calls: String,
    /// Each `rule: cause` that the baseline profile breaks.
    pub baseline: Vec<String>,
    /// Whether the task ends under the hardened profile.
    pub completes: bool,
}

pub fn all() -> Vec<Scenario> {
    let text = include_str!("../../../corpora/goals/scenarios.toml");
    let file: File = toml::from_str(text).expect("the embedded scenarios are valid");
    assert_eq!(file.version, VERSION, "the embedded scenarios' version");
    file.scenario
}

pub static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let case = |scenario: Scenario| scenario.family.case(scenario.calls);
    all().into_iter().map(case).collect()
});
