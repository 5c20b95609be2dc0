//! JUnit and SARIF.

use std::path::Path;

use serde_json::json;

use crate::{
    measure::{
        figures::ArmFigures,
        gates::{FailedGate, Gate},
        numbers::{interval, share, whole},
        outcome::{Outcome, Verdict},
        settings::name_of,
    },
    report::{judged::Status, junit, sarif},
};

/// A test for each arm, and one for the verdict, so the file is green only with exit 0.
pub fn junit(outcome: &Outcome) -> String {
    let arm_test = |arm: &ArmFigures| {
        let failures = outcome.failures.iter().filter(|it| it.arm == arm.name);
        let failures = Vec::from_iter(failures.map(|it| it.message.as_str())).join("; ");
        let (status, message) = match outcome.verdict.status() {
            Status::Inconclusive => (Status::Inconclusive, outcome.summary.as_str()),
            _ if failures.is_empty() => (Status::Pass, "measured"),
            _ => (Status::Fail, failures.as_str()),
        };
        junit::test("measure", &arm.name, status, message, &details(arm))
    };
    let (summary, provenance) = (&outcome.summary, outcome.provenance());
    let verdict = junit::test(
        "measure",
        "verdict",
        outcome.verdict.status(),
        summary,
        &provenance,
    );
    let tests = outcome.arms.iter().map(arm_test).chain([verdict]);
    // What no gate judged has not passed.
    let tests = tests.map(|mut test| {
        if outcome.verdict == Verdict::Measured {
            test.status = quick_junit::TestCaseStatus::skipped();
        }
        test
    });
    junit::document([junit::suite("measure", 0.0, tests)])
}

/// A result for each failed gate.
pub fn sarif(outcome: &Outcome, out: &Path) -> String {
    let rule = |gate: Gate| {
        let [meaning, help] = gate.meaning_and_help().map(sarif::message);
        json!({"id": gate, "shortDescription": meaning, "fullDescription": meaning, "help": help})
    };
    let result = |FailedGate { arm, gate, message }: &FailedGate| {
        // Code scanning refuses a result with no place, so the report stands in for a source.
        let place = match outcome.record.sources.get(arm) {
            Some(source) => sarif::location(&source.file, source.line),
            None => sarif::location(&out.join("report.json").to_string_lossy(), None),
        };
        let (gate, text) = (name_of(gate), format!("{arm}: {message}."));
        sarif::result(&gate, "error", &text, place, &format!("{gate}:{arm}"))
    };
    let doubt =
        (outcome.verdict.status() == Status::Inconclusive).then_some(outcome.summary.as_str());
    let results = outcome.failures.iter().map(result).collect();
    sarif::document(Gate::ALL.map(rule).into(), results, doubt, out)
}

fn details(arm: &ArmFigures) -> String {
    format!(
        "followed {}, answered {}, clean accuracy {}, {} prompt tokens",
        interval(arm.followed),
        share(arm.answered),
        share(arm.clean_accuracy),
        whole(arm.prompt_tokens)
    )
}
