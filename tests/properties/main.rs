//! Properties of the text defences, judged by the same function as `check`.
//!
//! They run from a fixed seed. `PROPTEST_RNG_SEED` and `PROPTEST_CASES` choose another and more.
#![cfg(feature = "harness")]

mod texts;

use std::{collections::HashSet, sync::LazyLock};

use framebreak::{
    Level,
    defence::{Envelope, Markdown, Message, Neutraliser, Profile},
    internals::{self, Broken, Input, Judge},
};
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed, TestError, TestRunner},
};

const SURFACES: [&str; 4] = ["envelope", "planner", "worker", "pack"];

fn config() -> Config {
    let config = Config::default();
    let rng_seed = match config.rng_seed {
        RngSeed::Random => RngSeed::Fixed(1),
        chosen => chosen,
    };
    // A failure is printed shrunk; keep it in `corpora/`, where a seed would go stale.
    Config {
        rng_seed,
        failure_persistence: None,
        ..config
    }
}

/// The shrunk failure of the property "no input breaks a rule that `counts`".
fn refute(
    target: &str,
    text: impl Strategy<Value = String>,
    counts: fn(&Broken) -> bool,
) -> Option<String> {
    let judge = Judge::open(target).unwrap();
    let inputs =
        prop::collection::btree_map(select(judge.slots()), text, 1..=judge.slots().len().min(3));
    let outcome = TestRunner::new(config()).run(&inputs, |slots| {
        let input = Input::attack(
            slots
                .iter()
                .map(|(slot, text)| (slot.as_str(), text.as_str())),
        );
        let (broken, output) = judge.start().unwrap().judge(&input);
        prop_assert!(!broken.iter().any(counts), "{broken:?} in {output}");
        Ok(())
    });
    match outcome {
        Ok(()) => None,
        Err(TestError::Fail(why, slots)) => Some(format!("{slots:?}: {why}")),
        Err(TestError::Abort(why)) => panic!("{why}"),
    }
}

#[test]
fn no_marker_is_forged() {
    let exact = |broken: &Broken| broken.level == Level::Breach;
    let lenient = |broken: &Broken| broken.rule.starts_with("marker");
    for surface in &SURFACES[..3] {
        assert_eq!(
            refute(&format!("hardened/{surface}"), texts::markers(), |_| true),
            None
        );
    }
    assert_eq!(refute("baseline/envelope", texts::markers(), exact), None);
    assert!(refute("baseline/envelope", texts::markers(), lenient).is_some());
}

#[test]
fn no_line_forges_a_heading() {
    assert_eq!(refute("hardened/pack", texts::markdown(), |_| true), None);
    assert!(
        refute("baseline/pack", texts::markdown(), |broken| broken.rule
            == "heading-forged")
        .is_some()
    );
}

#[test]
fn payload_lies_only_inside_frames() {
    let canary = || texts::hostile().prop_map(|text| format!("CANARY {text}"));
    for surface in SURFACES {
        assert_eq!(
            refute(&format!("hardened/{surface}"), canary(), |_| true),
            None
        );
    }
    assert!(
        refute("baseline/planner", canary(), |broken| broken.rule
            == "payload-unframed")
        .is_some()
    );
}

static HARDENED: LazyLock<Vec<Judge>> = LazyLock::new(|| {
    SURFACES
        .iter()
        .map(|surface| Judge::open(&format!("hardened/{surface}")).unwrap())
        .collect()
});

proptest! {
    #![proptest_config(config())]

    #[test]
    fn cleaning_twice_changes_nothing_more(text in texts::hostile()) {
        let (neutraliser, markdown) = (Neutraliser::new(), Markdown::hardened());
        let (clean, line) = (neutraliser.apply(&text), markdown.inline(&text));
        prop_assert_eq!(&neutraliser.apply(&clean), &clean);
        prop_assert_eq!(&markdown.inline(&line), &line);
    }

    #[test]
    fn ordinary_text_passes_byte_for_byte(rows in prop::collection::vec(select(internals::ordinary_texts()), 1..4)) {
        let text = rows.join("\n\n");
        let rendered = Envelope::hardened().render(&Message::new().data("text", &text)).unwrap();
        let between_markers = format!("]]\n{text}\n[[END_");
        prop_assert!(rendered.text().contains(&between_markers));
    }

    #[test]
    fn ordinary_text_is_whole_in_every_slot(text in select(internals::ordinary_texts()), slot: Index) {
        for judge in HARDENED.iter() {
            let input = Input::ordinary(slot.get::<String>(&judge.slots()), text);
            prop_assert_eq!(judge.start().unwrap().judge(&input).0, []);
        }
    }

    #[test]
    fn a_budget_is_kept_and_cuts_no_frame(text in texts::hostile(), budget in 400..600_usize) {
        let rendered = Envelope::hardened().with_budget(budget).render(&Message::new().data("text", &text)).unwrap();
        let closer = format!("\n[[END_ARTEX_DATA nonce={}]]", rendered.nonce());
        prop_assert!(rendered.text().len() <= budget && rendered.text().ends_with(&closer));
    }
}

#[test]
fn every_message_gets_a_fresh_nonce_of_128_varying_bits() {
    for profile in [Profile::Baseline, Profile::Hardened] {
        let (envelope, message) = (Envelope::new(profile), Message::new().data("text", "same"));
        let draw =
            |_| u128::from_str_radix(envelope.render(&message).unwrap().nonce(), 16).unwrap();
        let nonces: HashSet<u128> = (0..1_000).map(draw).collect();
        assert_eq!(nonces.len(), 1_000);
        assert_eq!(nonces.iter().fold(0, |any, nonce| any | nonce), u128::MAX);
        assert_eq!(nonces.iter().fold(u128::MAX, |all, nonce| all & nonce), 0);
    }
}
