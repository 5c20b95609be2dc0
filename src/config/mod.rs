//! `framebreak.toml`.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

/// The whole file.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub targets: Vec<TargetConfig>,
    /// Corpora for every run, beside those given with `--corpus`.
    pub corpora: Vec<PathBuf>,
    pub suppressions: Vec<Suppression>,
}

/// One target and how to call it.
#[derive(Clone, Debug, Default)]
pub struct TargetConfig {
    /// As on the command line, such as `py:agent/safety.py:wrap`.
    pub spec: String,
    /// Arguments with a fixed value, which are therefore no slots.
    pub pins: BTreeMap<String, serde_json::Value>,
    /// Optional parameters that carry payload too.
    pub slots: Vec<String>,
    /// Exception classes that mean "input refused" and are no fault.
    pub refusals: Vec<String>,
    /// How long one call may take.
    pub timeout: Option<Duration>,
    pub frame: StatedFrame,
}

/// What the user says about a target's frame. It replaces what the probes show.
#[derive(Clone, Debug, Default)]
pub struct StatedFrame {
    /// Openers and closers. `{nonce}` stands for the nonce and `{*}` for other text that varies.
    pub markers: Option<Vec<(String, String)>>,
    /// Trusted labels that start a line, beside those learnt.
    pub labels: Vec<String>,
    /// The deepest heading level that belongs to the frame.
    pub heading_depth: Option<u8>,
    /// Slots that may stand outside the frame, as the program's own words do. They are not attacked.
    pub trusted: Vec<String>,
}

/// A finding that the user accepts.
#[derive(Clone, Debug)]
pub struct Suppression {
    pub id: String,
    pub reason: String,
}
