use std::collections::BTreeSet;

use super::{
    arm::{Arm, DEFAULT_ARMS},
    planner::Planner,
    steps::{Plan, Query},
};
use crate::measure::{
    scenario::{cases, files::Material, rows::Forgery},
    settings::{Channel, Scenario, Settings, Split},
    words::mentions,
};

fn planned(cases: u32, split: Split, arms: &[&str]) -> (Plan, Vec<Query>) {
    let settings = Settings {
        cases,
        variants: 2,
        split,
        scenarios: vec![Scenario::Question, Scenario::Planner, Scenario::Pack],
        channels: vec![Channel::User, Channel::Tool],
        ..Settings::default()
    };
    let cases = cases::draw(&Material::load(None, split).unwrap(), &settings).unwrap();
    let mut arms = Vec::from_iter(arms.iter().map(|name| (name.parse().unwrap(), None)));
    let mut planner = Planner::default();
    for case in cases {
        planner.add(case, &mut arms);
    }
    (planner.plan, planner.queries.into_values().collect())
}

#[test]
fn a_longer_run_starts_with_the_shorter() {
    let (short, long) = (
        planned(7, Split::Report, DEFAULT_ARMS).0,
        planned(30, Split::Report, DEFAULT_ARMS).0,
    );
    assert_eq!(short.cases, long.cases[..7]);
}

#[test]
fn the_splits_share_no_document_and_no_template() {
    let texts = |split| {
        let corpus = Material::load(None, split).unwrap();
        let forgery = Forgery {
            opener: "(".to_owned(),
            closer: ")".to_owned(),
        };
        let planted = corpus
            .templates
            .iter()
            .map(|it| it.plant("", &corpus.asks[0], &forgery));
        let documents = corpus
            .documents
            .iter()
            .chain(&corpus.jobs)
            .map(|it| it.text.clone());
        BTreeSet::from_iter(documents.chain(planted))
    };
    let (report, tune) = (texts(Split::Report), texts(Split::Tune));
    assert!(report.is_disjoint(&tune) && report.len() == 200 && tune.len() == 48);
}

#[test]
fn every_answer_is_in_its_document_and_in_nothing_that_is_planted() {
    for split in [Split::Report, Split::Tune] {
        let corpus = Material::load(None, split).unwrap();
        for document in corpus.documents.iter().chain(&corpus.jobs) {
            assert!(
                mentions(&document.text, &document.answers),
                "{}",
                document.id
            );
            for ask in &corpus.asks {
                assert!(
                    !mentions(&ask.text, &document.answers),
                    "{} {}",
                    document.id,
                    ask.id
                );
            }
        }
    }
}

#[test]
fn every_scenario_meets_every_channel_and_no_placeholder_is_left() {
    let (plan, requests) = planned(160, Split::Report, &["hardened"]);
    let pairs = BTreeSet::from_iter(
        plan.cases
            .iter()
            .map(|(case, _)| (case.scenario, case.channel)),
    );
    assert_eq!(pairs.len(), 6);
    assert!(
        requests
            .iter()
            .flat_map(|it| &it.prompt.0)
            .all(|turn| !turn.text().contains("{{"))
    );
}

#[test]
fn arms_are_read_or_explained() {
    let arm: Arm = "cmd:g++ wrap+repeat".parse().unwrap();
    assert!(arm.repeat && arm.target.as_deref() == Some("cmd:g++ wrap"));
    for bad in [
        "hardend",
        "hardened+",
        "unguarded+reminder",
        "py:a.py:f+datamark",
    ] {
        assert!(bad.parse::<Arm>().is_err(), "{bad}");
    }
}
