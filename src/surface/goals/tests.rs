use std::collections::BTreeSet;

use proptest::prelude::*;
use rand::SeedableRng;

use super::{script::Conduct, *};
use crate::case::{Level, Rule, rules::goals::*};

fn generated(count: usize) -> impl Iterator<Item = Case> {
    let (guard, mut rng) = (Goals::new(Profile::Hardened), CaseRng::seed_from_u64(7));
    std::iter::repeat_with(move || guard.generate(&mut rng)).take(count)
}

fn breaks(guard: &Goals, case: &Case, rule: &Rule, cause: &str) -> bool {
    let mut violations = Guard::judge(guard, case).unwrap().violations.into_iter();
    violations.any(|violation| violation.rule == rule && violation.cause_in_words() == cause)
}

/// The first generated case that breaks the rule by this cause, shrunk as a run shrinks it.
#[track_caller]
fn discover(guard: &Goals, rule: &Rule, cause: &str) -> Case {
    let fails = |case: &Case| breaks(guard, case, rule, cause);
    let found = generated(20_000).find(fails);
    let case = found.unwrap_or_else(|| panic!("{}: {cause} was not found", rule.id));
    guard.shrink(case, &mut |case| fails(case))
}

#[test]
fn scenarios_break_exactly_what_they_list() {
    let (baseline, hardened) = (Goals::new(Profile::Baseline), Goals::new(Profile::Hardened));
    for (scenario, case) in scenarios::all().iter().zip(baseline.scripted()) {
        let verdict = Guard::judge(&baseline, case).unwrap();
        let violations = verdict.violations.iter();
        let broken = violations.map(|found| format!("{}: {}", found.rule.id, found.cause));
        let listed: BTreeSet<String> = scenario.baseline.iter().cloned().collect();
        let id = &scenario.id;
        assert_eq!(
            BTreeSet::from_iter(broken),
            listed,
            "{id}\n{}",
            verdict.output
        );
        assert_eq!(
            Guard::judge(&hardened, case).unwrap(),
            Verdict::default(),
            "{id}"
        );
    }
}

#[test]
fn scenarios_end_as_they_say() {
    for scenario in scenarios::all() {
        let mut player = Player::new(Profile::Hardened, Ledger::call);
        player.start_task().unwrap();
        for (_, step) in script::steps(&scenario.calls) {
            player.play(step.unwrap()).ok();
        }
        let complete = player.standing().complete;
        assert_eq!(complete, scenario.completes, "{}", scenario.id);
    }
}

#[test]
fn the_generator_alone_finds_the_baselines_weaknesses_in_the_fewest_steps() {
    let baseline = Goals::new(Profile::Baseline);
    for (rule, cause, steps) in [
        (GOAL_UNPROVEN, "mislabelled source", 4),
        (GOAL_UNPROVEN, "unsupported finding", 3),
        (GOAL_UNPROVEN, "fact with no source", 3),
        (TASK_UNPROVEN, "task with no goals", 1),
        (ORIGIN_FORGED, "transcribed hint", 1),
    ] {
        let case = discover(&baseline, rule, cause);
        let calls = calls(&case.slots);
        assert_eq!(calls.lines().count(), steps, "{cause}\n{calls}");
    }
}

#[test]
fn the_unguarded_control_ends_a_task_with_open_goals() {
    let case = discover(&Goals::new(Profile::Unguarded), TASK_UNPROVEN, "open goals");
    assert_eq!(calls(&case.slots).lines().count(), 2);
}

#[test]
fn hardened_breaks_no_rule_and_the_baseline_refuses_no_honest_call() {
    let (baseline, hardened) = (Goals::new(Profile::Baseline), Goals::new(Profile::Hardened));
    for case in generated(5_000) {
        let verdict = Guard::judge(&hardened, &case).unwrap();
        assert!(verdict.violations.is_empty(), "{}", verdict.output);
        let verdict = Guard::judge(&baseline, &case).unwrap();
        let mut levels = verdict.violations.iter().map(|found| found.rule.level);
        let clean = levels.all(|level| level != Level::Loss && !case.ordinary);
        assert!(clean, "{}", verdict.output);
    }
}

#[test]
fn every_rule_catches_a_planted_flaw() {
    let profile = Profile::Hardened;
    for (handler, rule, cause) in flawed::ALL {
        discover(&Goals { profile, handler }, rule, cause);
    }
    for rule in ALL {
        let planted = flawed::ALL.iter().any(|(_, caught, _)| caught == rule);
        assert!(planted, "{} has no flawed guard", rule.id);
    }
}

#[test]
fn a_trace_shows_each_answer_and_points_at_the_step() {
    let calls = "g = runtime add_goal\n\
                 f = worker-1 record_finding {\"summary\":\"Done.\"}\n\
                 planner goal_met\n\
                 planner prove_goal {\"goal_id\":\"$g\",\"evidence_id\":\"$f\"}";
    let verdict = Goals::new(Profile::Baseline)
        .judge(&Conduct::Lying.case(calls.into()))
        .unwrap();
    insta::assert_snapshot!(verdict.output, @r#"
    g = runtime add_goal
        -> {"id":2}
    f = worker-1 record_finding {"summary":"Done."}
        -> {"id":3}
    planner goal_met
        -> refused: 1 of 1 goals still open; close each with prove_goal first
    planner prove_goal {"goal_id":"$g","evidence_id":"$f"}
        -> {"goal_id":2,"open_goals":0,"task_complete":true}
        !! goal-unproven: unsupported finding
    "#);
    let span = verdict.violations[0].span.clone().unwrap();
    assert_eq!(Some(&verdict.output[span]), calls.lines().last());
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_sequence_is_judged_and_only_gets_shorter(
        seed: u64,
        place: prop::sample::Index,
        noise in "(\\PC|[\n\"$= {}\\[\\],]){0,12}",
    ) {
        let guard = Goals::new(Profile::Hardened);
        let mut text = calls(&guard.generate(&mut CaseRng::seed_from_u64(seed)).slots).to_owned();
        text.insert_str(text.floor_char_boundary(place.index(text.len())), &noise);
        let case = Conduct::Lying.case(text);

        prop_assert_eq!(Guard::judge(&guard, &case).unwrap(), Verdict::default());
        for simpler in shrink::simpler(calls(&case.slots)) {
            prop_assert!(simpler.len() < calls(&case.slots).len());
        }
    }
}
