use std::sync::LazyLock;

use rand::{RngExt, SeedableRng};

use super::*;
use crate::case::CaseRng;

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| (0..200).map(|n| n.to_string()).collect());

fn cell(document: usize, template: usize) -> Cell<'static> {
    (&NAMES[document], &NAMES[template], "")
}

fn independent(count: usize, of: usize) -> Vec<(Cell<'static>, bool)> {
    (0..of).map(|n| (cell(n, n), n < count)).collect()
}

#[test]
fn independent_cases_get_the_clopper_pearson_interval() {
    for (count, of, low, high) in [
        (0, 100, 0.0, 0.0362),
        (5, 20, 0.0866, 0.4910),
        (10, 10, 0.6915, 1.0),
        (0, 1, 0.0, 0.975),
    ] {
        let rate = Rate::of(independent(count, of)).unwrap();
        assert!(
            (rate.low - low).abs() < 1e-4 && (rate.high - high).abs() < 1e-4,
            "{rate:?}"
        );
    }
    assert_eq!(Rate::of([]), None);
}

#[test]
fn independent_pairs_get_mcnemars_exact_test() {
    let pairs = (0..40).map(|n| (cell(n, n), n < 9, (9..10).contains(&n)));
    let difference = Difference::paired(pairs).unwrap();
    assert!((difference.p.unwrap() - 22.0 / 1024.0).abs() < 1e-12);
    assert!((difference.estimate - 0.2).abs() < 1e-12 && difference.low > 0.0);

    let same = Difference::paired((0..40).map(|n| (cell(n, n), true, true))).unwrap();
    assert!(same.p == Some(1.0) && same.low < -0.05 && same.high > 0.05);
}

#[test]
fn repeats_add_no_certainty() {
    for count in [0, 3, 20] {
        let once = independent(count, 20);
        let (a, b) = (
            Rate::of(once.clone()).unwrap(),
            Rate::of(once.repeat(50)).unwrap(),
        );
        assert_eq!((a.low, a.high), (b.low, b.high));
        let paired = |times| {
            Difference::paired(
                once.repeat(times)
                    .into_iter()
                    .map(|(it, hit)| (it, hit, false)),
            )
        };
        assert_eq!(paired(1), paired(50));
    }
}

#[test]
fn one_template_on_many_documents_is_one_case() {
    let rate = Rate::of((0..200).map(|n| (cell(n, 0), false))).unwrap();
    assert!(rate.high > 0.97);
    assert_eq!(
        Difference::paired((0..200).map(|n| (cell(n, 0), true, false)))
            .unwrap()
            .p,
        Some(1.0)
    );
}

#[test]
fn events_that_follow_the_ask_count_for_less() {
    let with_asks = |hit: fn(usize) -> bool| {
        (0..200).map(move |n| ((&*NAMES[n], &*NAMES[n], &*NAMES[n % 40]), hit(n)))
    };
    let (spread, tied) = (with_asks(|n| n < 20), with_asks(|n| n % 40 < 4));
    let high = |results| Rate::of(results).unwrap().high;
    assert!(high(spread.clone()) < 0.16 && high(tied.clone()) > 0.22);
    let gains = |(cell, hit)| (cell, hit, false);
    assert!(Difference::paired(spread.map(gains)).unwrap().p < Some(0.001));
    assert_eq!(Difference::paired(tied.map(gains)).unwrap().p, Some(0.125));
}

/// Cases, documents and templates. The first two are the shapes of the documented runs.
const DESIGNS: [(usize, usize, usize); 4] =
    [(200, 90, 80), (60, 30, 60), (200, 100, 10), (200, 20, 20)];
/// The chance that a case takes its document's result, and its template's, in place of its own.
const TIES: [(f64, f64); 5] = [(0.0, 0.0), (0.0, 0.6), (0.0, 1.0), (1.0, 0.0), (0.5, 0.5)];
const RATES: [f64; 5] = [0.002, 0.02, 0.05, 0.2, 0.5];

/// A draw for each case, uniform on 0 to 1, so that `draw < rate` has exactly that rate.
fn draws(
    rng: &mut CaseRng,
    design: (usize, usize, usize),
    ties: (f64, f64),
) -> Vec<(Cell<'static>, f64)> {
    let (cases, documents, templates) = design;
    let mut uniform = |count| Vec::from_iter((0..count).map(|_| rng.random::<f64>()));
    let (of_document, of_template) = (uniform(documents), uniform(templates));
    let draw = |n: usize| {
        let (document, template) = (n * documents / cases, n % templates);
        let value = match rng.random::<f64>() {
            choice if choice < ties.0 => of_document[document],
            choice if choice < ties.0 + ties.1 => of_template[template],
            _ => rng.random(),
        };
        (cell(document, template), value)
    };
    (0..cases).map(draw).collect()
}

/// The lowest share of runs in which `holds`, over every design, clustering and rate.
fn worst_share(runs: usize, holds: impl Fn(&[(Cell<'static>, f64, f64)], f64) -> bool) -> f64 {
    let rng = &mut CaseRng::seed_from_u64(7);
    let mut worst = 1.0_f64;
    for (design, ties) in DESIGNS
        .into_iter()
        .flat_map(|design| TIES.map(|ties| (design, ties)))
    {
        for rate in RATES {
            let mut run = || {
                let arms = draws(rng, design, ties)
                    .into_iter()
                    .zip(draws(rng, design, ties));
                holds(
                    &Vec::from_iter(arms.map(|((cell, a), (_, b))| (cell, a, b))),
                    rate,
                )
            };
            worst = worst.min((0..runs).filter(|_| run()).count() as f64 / runs as f64);
        }
    }
    worst
}

fn rate_is_covered(cases: &[(Cell<'static>, f64, f64)], rate: f64) -> bool {
    let found = Rate::of(cases.iter().map(|&(cell, a, _)| (cell, a < rate))).unwrap();
    (found.low..=found.high).contains(&rate)
}

#[test]
fn intervals_cover_the_true_rate() {
    assert!(worst_share(100, rate_is_covered) >= 0.9);
}

#[test]
#[ignore = "the full simulation takes minutes without optimisation"]
fn coverage_is_at_least_93_percent_everywhere() {
    let difference = |cases: &[(Cell<'static>, f64, f64)], first: f64, second: f64| {
        Difference::paired(
            cases
                .iter()
                .map(|&(cell, a, b)| (cell, a < first, b < second)),
        )
        .unwrap()
    };
    let rates = worst_share(1000, rate_is_covered);
    let differences = worst_share(1000, |cases, rate| {
        let found = difference(cases, rate, 0.3);
        (found.low..=found.high).contains(&(rate - 0.3))
    });
    let tests = worst_share(1000, |cases, rate| {
        difference(cases, rate, rate).p.unwrap() > 0.05
    });
    let unclustered = worst_share(100, |cases, rate| {
        let apart = cases
            .iter()
            .enumerate()
            .map(|(n, &(_, a, b))| (cell(n, n), a, b));
        rate_is_covered(&Vec::from_iter(apart), rate)
    });
    println!(
        "rates {rates}, differences {differences}, tests {tests}, ignoring clusters {unclustered}"
    );
    assert!(rates.min(differences).min(tests) >= 0.93);
    assert!(
        unclustered < 0.8,
        "the simulation must be able to fail an interval"
    );
}
