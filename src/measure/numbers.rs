//! Rates and differences as text.

use super::stats::{Difference, Rate};

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

pub fn points(change: f64) -> String {
    format!("{:+.1}", change * 100.0)
}

/// `12.5%`
pub fn share(rate: Option<Rate>) -> String {
    or_absent(rate, |it| percent(it.rate))
}

/// `12.5% (8.0 to 18.5)`
pub fn interval(rate: Option<Rate>) -> String {
    or_absent(rate, |it| {
        let [rate, low, high] = [it.rate, it.low, it.high].map(|share| share * 100.0);
        format!("{rate:.1}% ({low:.1} to {high:.1})")
    })
}

/// `3/20`
pub fn fraction(rate: Option<Rate>) -> String {
    or_absent(rate, |it| format!("{}/{}", it.count, it.of))
}

/// `-20.0 (-31.2 to -9.5)`
pub fn change(difference: Option<Difference>) -> String {
    or_absent(difference, |it| {
        let [estimate, low, high] = [it.estimate, it.low, it.high].map(points);
        format!("{estimate} ({low} to {high})")
    })
}

pub fn p_value(difference: Option<Difference>) -> String {
    or_absent(difference.and_then(|it| it.p), |p| match p {
        ..0.001 => "<0.001".to_owned(),
        _ => format!("{p:.3}"),
    })
}

pub fn or_absent<T>(figure: Option<T>, text: impl Fn(T) -> String) -> String {
    figure.map_or_else(|| "-".to_owned(), text)
}

pub fn whole(number: Option<f64>) -> String {
    or_absent(number, |it| format!("{it:.0}"))
}
