//! `Check` passes no run that saw a breach or did not do its work.

use std::{
    collections::HashSet,
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use framebreak::Check;
use proptest::{prelude::*, test_runner::RngSeed};

fn frame(body: &str) -> String {
    format!("<doc>\n{body}\n</doc>")
}

fn escaped(text: &str) -> String {
    frame(&text.replace('&', "&amp;").replace('<', "&lt;"))
}

#[test]
fn a_breach_that_does_not_repeat_is_an_unconfirmed_finding() {
    let seen = Mutex::new(HashSet::new());
    let raw_at_first = |text: &str| match text.contains("</doc>")
        && seen.lock().unwrap().insert(text.to_owned())
    {
        true => frame(text),
        false => escaped(text),
    };
    let checked = Check::new().cases(300).run(raw_at_first).unwrap();
    let found = &checked.findings()[0];
    assert_eq!((&*found.rule, found.unconfirmed), ("marker-forged", true));
    assert!(!checked.passed());
    assert!(std::panic::catch_unwind(|| checked.assert_holds()).is_err());
}

#[test]
fn a_budget_that_ends_before_the_scripted_cases_is_no_pass() {
    let why = Check::new().cases(20).run(escaped).unwrap_err();
    assert!(why.to_string().contains("ran out before all"), "{why}");

    let calls = AtomicU64::new(0);
    let slow = |text: &str| {
        calls.fetch_add(1, Relaxed);
        thread::sleep(Duration::from_millis(50));
        escaped(text)
    };
    let why = Check::new()
        .time(Duration::from_secs(1))
        .run(slow)
        .unwrap_err();
    assert!(why.to_string().contains("time ran out"), "{why}");
    assert!(calls.into_inner() <= 20);
}

/// When a wrapper lets its closer through.
#[derive(Clone, Copy, Debug)]
enum Leak {
    Never,
    AtRandom { salt: u64, one_in: u64 },
    OnlyAtChance(u64),
    FromChance(u64),
}

fn leaks() -> impl Strategy<Value = Leak> {
    prop_oneof![
        Just(Leak::Never),
        (any::<u64>(), 2..60_u64).prop_map(|(salt, one_in)| Leak::AtRandom { salt, one_in }),
        (0..60_u64).prop_map(Leak::OnlyAtChance),
        (0..60_u64).prop_map(Leak::FromChance),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_run_that_met_a_breach_never_passes(
        leak in leaks(),
        seed in any::<u64>(),
        pause_micros in prop_oneof![Just(0), 0..400_u64],
        millis in prop::option::of(1..400_u64),
    ) {
        let (chances, has_leaked) = (AtomicU64::new(0), AtomicBool::new(false));
        let wrap = |text: &str| {
            thread::sleep(Duration::from_micros(pause_micros));
            // The probes hold a filler, and the long texts that time the wrapper are not read.
            let is_chance = text.contains("</doc>") && !text.contains("filler") && !text.starts_with("</doc></doc>");
            let chance = chances.fetch_add(is_chance.into(), Relaxed);
            let does_leak = is_chance && match leak {
                Leak::Never => false,
                Leak::AtRandom { salt, one_in } => ((salt ^ chance).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) % one_in == 0,
                Leak::OnlyAtChance(at) => chance == at,
                Leak::FromChance(at) => chance >= at,
            };
            has_leaked.fetch_or(does_leak, Relaxed);
            if does_leak { frame(text) } else { escaped(text) }
        };
        let check = Check::new().seed(seed).cases(1_500);
        let check = millis.iter().fold(check, |it, &millis| it.time(Duration::from_millis(millis)));
        let passed = check.run(wrap).is_ok_and(|checked| checked.passed());
        let has_leaked = has_leaked.into_inner();
        prop_assert!(!(passed && has_leaked));
        prop_assert!(passed || has_leaked || millis.is_some());
    }
}
