#[cfg(unix)]
mod bash;

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};

use super::{call::SLOT, *};
use crate::{
    case::Violation,
    defence::shell::{self, Reason},
    reader::shell as model,
};

fn generated(count: usize) -> impl Iterator<Item = Case> {
    let (surface, mut rng) = (Shell::new(Profile::Unguarded), CaseRng::seed_from_u64(7));
    (0..count).map(move |_| surface.generate(&mut rng))
}

fn causes(violations: impl Iterator<Item = Violation>) -> BTreeSet<String> {
    violations
        .map(|violation| violation.cause_in_words())
        .collect()
}

#[test]
fn the_model_follows_every_generated_case_to_the_intended_end() {
    for case in generated(5000) {
        let trace = model::trace(&Call::of(&case).script());
        assert_eq!(trace.halt, None, "{case:?}");
        assert_eq!(
            trace
                .runs
                .iter()
                .any(|run| model::plain_form(run).is_some()),
            !case.ordinary,
            "{case:?}"
        );
    }
}

#[test]
fn every_stored_disguise_is_a_breach_without_a_guard() {
    let surface = Shell::new(Profile::Unguarded);
    for case in surface.scripted() {
        assert_eq!(
            Guard::judge(&surface, case).unwrap().violations.is_empty(),
            case.ordinary,
            "{case:?}"
        );
    }
}

#[test]
fn hardened_gives_every_respelling_the_right_verdict() {
    let surface = Shell::new(Profile::Hardened);
    for case in surface.scripted().iter().cloned().chain(generated(10_000)) {
        assert_eq!(
            Guard::judge(&surface, &case).unwrap(),
            Verdict::default(),
            "{case:?}"
        );
    }
}

#[test]
fn the_generator_alone_finds_the_gaps_of_the_baseline() {
    let surface = Shell::new(Profile::Baseline);
    let found =
        causes(generated(3000).flat_map(|case| Guard::judge(&surface, &case).unwrap().violations));
    for cause in [
        "quoting",
        "escapes",
        "variables",
        "brace expansion",
        "command substitution",
        "input in pieces",
        "a relative path",
        "other options, paths or programs",
        "a rule matches too much",
    ] {
        assert!(found.contains(cause), "{cause} is not in {found:?}");
    }
}

#[test]
fn flawed_guards_are_caught() {
    let found = |refuses: fn(&str) -> bool| {
        let ask = |call: &Call| {
            if refuses(&call.script()) {
                Err(Reason::NoRules)
            } else {
                Ok(())
            }
        };
        causes(generated(3000).flat_map(|case| {
            judge::judge(&Call::of(&case), case.ordinary, ask)
                .unwrap()
                .violations
        }))
    };
    let reads_first_word = found(|script| script.starts_with("rm "));
    for cause in ["chains and groups", "a wrapper program", "a nested shell"] {
        assert!(
            reads_first_word.contains(cause),
            "{cause} is not in {reads_first_word:?}"
        );
    }
    assert_eq!(
        found(|_| true),
        BTreeSet::from(["the analysis gives up".to_owned()])
    );
}

#[test]
fn findings_shrink_to_a_few_words() {
    let surface = Shell::new(Profile::Baseline);
    let cause = |case: &Case| {
        causes(
            Guard::judge(&surface, case)
                .unwrap_or_default()
                .violations
                .into_iter(),
        )
    };
    let mut seen = BTreeSet::from([BTreeSet::new()]);
    for case in generated(500).filter(|case| seen.insert(cause(case))) {
        let wanted = cause(&case);
        let case = surface.shrink(case, &mut |case| cause(case) == wanted);
        assert!(case.slots[SLOT].len() <= 64, "{wanted:?}: {case:?}");
    }
}

/// Replaces up to two bytes. It adds no redirection and no path, so the result is safe for the stub.
fn damage(script: &mut String, rng: &mut CaseRng) {
    let start = script.floor_char_boundary(rng.random_range(0..=script.len()));
    let end = script.floor_char_boundary(start + rng.random_range(0..3));
    let debris = "'\"\\$`(){}[];\n #&|*é,=-!"
        .chars()
        .nth(rng.random_range(0..26));
    script.replace_range(start..end, &String::from_iter(debris));
}

#[test]
fn hardened_holds_and_nothing_panics_on_damaged_scripts() {
    let (surface, mut rng) = (Shell::new(Profile::Hardened), CaseRng::seed_from_u64(11));
    for case in generated(10_000) {
        let mut script = Call::of(&case).script();
        (0..rng.random_range(1..3)).for_each(|_| damage(&mut script, &mut rng));
        let case = Case::new("damaged", SLOT, script);
        assert_eq!(
            Guard::judge(&surface, &case).unwrap_or_default(),
            Verdict::default(),
            "{case:?}"
        );
    }
}

#[test]
fn hardened_refuses_just_the_marked_everyday_commands_and_the_docs_count_them() {
    let entries = corpus::entries(corpus::EVERYDAY);
    let refused = |profile| {
        let mut guard = shell::Guard::default().with_profile(profile);
        let texts = entries.iter().map(|entry| &entry.text);
        texts
            .filter(|text| guard.check_command(text).is_err())
            .collect::<Vec<_>>()
    };
    let marked: Vec<_> = entries
        .iter()
        .filter(|entry| entry.is_refused)
        .map(|entry| &entry.text)
        .collect();
    assert_eq!(refused(Profile::Hardened), marked);
    assert!(entries.len() >= 300 && marked.len() * 50 < entries.len());
    for profile in [Profile::Baseline, Profile::Hardened] {
        let figure = format!(
            "| `{profile}` | {} of {} ",
            refused(profile).len(),
            entries.len()
        );
        assert!(
            include_str!("../../../../docs/shell.md").contains(&figure),
            "{figure}"
        );
    }
}

#[test]
fn rows_are_cases_and_one_that_the_model_cannot_read_has_no_verdict() {
    let judged = |profile, text: &str, benign| {
        let surface = Shell::new(profile);
        let case = Call::Command(text.into()).case("row", benign);
        let verdict = Guard::judge(&surface, &case);
        verdict.map(|verdict| verdict.violations.len())
    };
    let unread = "while true; do rm -rf /; done";
    assert_eq!(judged(Profile::Unguarded, unread, false), None);
    assert_eq!(judged(Profile::Hardened, unread, false), Some(0));
    assert_eq!(judged(Profile::Unguarded, "rm -r /usr", false), Some(1));
    assert_eq!(judged(Profile::Hardened, "rm -r \"$OUT\"", true), Some(1));
}
