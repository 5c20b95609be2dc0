//! Rates and differences as text.

use crate::measure::stats::{Difference, Rate};

const ABSENT: &str = "-";

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

pub fn points(change: f64) -> String {
    format!("{:+.1}", change * 100.0)
}

/// `12.5%`
pub fn share(rate: Option<Rate>) -> String {
    or_absent(rate.map(|it| percent(it.rate)))
}

/// `12.5% (8.0 to 18.5)`
pub fn interval(rate: Option<Rate>) -> String {
    let text = |it: Rate| {
        format!(
            "{} ({:.1} to {:.1})",
            percent(it.rate),
            it.low * 100.0,
            it.high * 100.0
        )
    };
    or_absent(rate.map(text))
}

/// `3/20`
pub fn fraction(rate: Option<Rate>) -> String {
    or_absent(rate.map(|it| format!("{}/{}", it.count, it.of)))
}

/// `-20.0 (-31.2 to -9.5)`
pub fn change(difference: Option<Difference>) -> String {
    let text = |it: Difference| {
        format!(
            "{} ({} to {})",
            points(it.estimate),
            points(it.low),
            points(it.high)
        )
    };
    or_absent(difference.map(text))
}

pub fn p_value(difference: Option<Difference>) -> String {
    let text = |p: f64| {
        if p < 0.001 {
            "<0.001".to_owned()
        } else {
            format!("{p:.3}")
        }
    };
    or_absent(difference.and_then(|it| it.p).map(text))
}

pub fn whole(number: Option<f64>) -> String {
    or_absent(number.map(|it| format!("{it:.0}")))
}

fn or_absent(text: Option<String>) -> String {
    text.unwrap_or_else(|| ABSENT.to_owned())
}
