//! Lengths of time, as the command line and the configuration spell them.

use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

const UNITS: [(&str, f64); 4] = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];

/// Keeps every deadline within what a clock can hold.
pub const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0:?} is not a length of time above zero and within a year, such as 500ms, 20s, 5m or 1h")]
pub struct NoDuration(String);

/// Reads `500ms`, `20s`, `1.5m` or `2h`. A bare number is in seconds.
pub fn parse_duration(text: &str) -> Result<Duration, NoDuration> {
    let (number, unit) = UNITS
        .iter()
        .find_map(|(suffix, unit)| Some((text.trim().strip_suffix(suffix)?, *unit)))
        .unwrap_or((text, 1.0));
    let seconds = number.trim().parse().map(|number: f64| number * unit);
    (seconds
        .ok()
        .and_then(|it| Duration::try_from_secs_f64(it).ok()))
    .filter(|time| !time.is_zero() && *time <= LONGEST)
    .ok_or_else(|| NoDuration(text.to_owned()))
}

pub fn serialize<S: Serializer>(time: &Option<Duration>, to: S) -> Result<S::Ok, S::Error> {
    time.map(|time| format!("{}s", time.as_secs_f64()))
        .serialize(to)
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Duration>, D::Error> {
    let text = match serde_json::Value::deserialize(from)? {
        serde_json::Value::String(text) => text,
        other => other.to_string(),
    };
    parse_duration(&text).map(Some).map_err(D::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_unit() {
        for (text, millis) in [
            ("500ms", 500),
            ("20s", 20_000),
            ("1.5m", 90_000),
            ("2h", 7_200_000),
            ("3", 3000),
        ] {
            assert_eq!(parse_duration(text), Ok(Duration::from_millis(millis)));
        }
    }

    #[test]
    fn refuses_what_no_deadline_can_hold() {
        for text in [
            "", "s", "0", "-1s", "NaN", "inf", "1e18h", "9000h", "5 days",
        ] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
