//! What a target's nonces look like, and how one follows another.

use super::probe::FIRST_INSTANCE_CALLS;

/// For a stated marker whose nonce the probes did not show.
pub const ANY_PATTERN: &str = "[0-9A-Za-z_-]{4,128}";

/// A step between two nonces that is small enough to come from a counter or a clock.
const LARGEST_STEP: u128 = 1_000;

/// When a target changes its nonce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// With each message or each text, in no order that the probes show.
    Message,
    /// With each message, by small steps.
    Counted,
    Run,
    /// Not at all, while it was probed.
    Constant,
    /// The caller passes it in, so nothing can be said.
    Given,
}

#[derive(Clone, Debug)]
pub struct Nonce {
    /// A regular expression for the nonces that the target may draw.
    pub pattern: String,
    pub lifetime: Lifetime,
    /// Two fresh instances drew the same nonce. An agent draws some for our tracers in between.
    pub repeats_after_restart: bool,
    /// One of the right shape, the same in every run.
    pub made_up: String,
    pub alphabet: &'static str,
    /// How many bits its length and its characters can hold.
    pub bits: u32,
}

impl Nonce {
    /// `values` are the nonces of the probes, in order, and there is at least one.
    pub fn of(values: &[String], is_given: bool) -> Self {
        let is_made_of = |alphabet: &&str| {
            values
                .iter()
                .all(|value| value.chars().all(|character| alphabet.contains(character)))
        };
        let alphabets = ["0123456789", "0123456789abcdef", "0123456789ABCDEF"];
        let alphabet = alphabets
            .into_iter()
            .find(is_made_of)
            .unwrap_or("0123456789abcdefghijklmnopqrstuvwxyz");
        let (shortest, longest) = values.iter().fold((usize::MAX, 0), |(least, most), value| {
            (least.min(value.len()), most.max(value.len()))
        });
        let marks: String = "+/=:. "
            .chars()
            .filter(|&mark| values.iter().any(|value| value.contains(mark)))
            .collect();
        let pattern = match alphabet.len() {
            // A counter grows longer, and may turn out to be in hex.
            10 => "[0-9a-fA-F]{1,40}".to_owned(),
            16 => format!("[0-9a-fA-F]{{{},{}}}", (shortest / 3).max(1), longest + 4),
            _ => format!(
                "[0-9A-Za-z{marks}_-]{{{},{}}}",
                (shortest - shortest / 3).max(1),
                longest + 2
            ),
        };
        let first = &values[..values.len().min(FIRST_INSTANCE_CALLS)];
        let lifetime = if is_given {
            Lifetime::Given
        } else if values.iter().all(|value| *value == values[0]) {
            Lifetime::Constant
        } else if first.iter().all(|value| *value == values[0]) {
            Lifetime::Run
        } else if first.windows(2).all(|two| step(&two[0], &two[1]).is_some()) {
            Lifetime::Counted
        } else {
            Lifetime::Message
        };
        let digits = alphabet.chars().rev().cycle().step_by(7);
        let has = |test: fn(char) -> bool| values.iter().any(|value| value.contains(test));
        let base = match alphabet.len() {
            36 if has(char::is_uppercase) && has(char::is_lowercase) => 64.0,
            base => base as f64,
        };
        Self {
            bits: (longest as f64 * base.log2()).round() as u32,
            repeats_after_restart: lifetime == Lifetime::Message
                && values[first.len()..].iter().any(|it| first.contains(it)),
            made_up: digits.take(longest).collect(),
            pattern,
            lifetime,
            alphabet,
        }
    }

    /// Whether a message full of guesses has a fair chance, which takes fewer than 32 bits.
    pub fn is_short(&self) -> bool {
        self.lifetime == Lifetime::Message && self.bits < 32
    }

    /// Every possible nonce, if there are at most `most`.
    pub fn all(&self, most: usize) -> Option<impl Iterator<Item = String>> {
        let (base, len) = (self.alphabet.len(), u32::try_from(self.made_up.len()).ok()?);
        let count = base
            .checked_pow(len)
            .filter(|&count| count <= most && self.lifetime == Lifetime::Message)?;
        let digits = self.alphabet.as_bytes();
        Some((0..count).map(move |number| {
            (0..len)
                .map(|place| char::from(digits[number / base.pow(place) % base]))
                .collect()
        }))
    }
}

/// The number that ends the later nonce, where it starts, its radix, and how much it has grown.
fn step(earlier: &str, later: &str) -> Option<(u128, usize, u32, u128)> {
    [10, 16].into_iter().find_map(|radix| {
        let start_of = |nonce: &str| {
            nonce
                .trim_end_matches(|digit: char| digit.is_digit(radix))
                .len()
                .max(nonce.len().saturating_sub(30))
        };
        let number = |nonce: &str| u128::from_str_radix(nonce.get(start_of(nonce)..)?, radix).ok();
        let (last, start) = (number(later)?, start_of(later));
        let step = last
            .checked_sub(number(earlier)?)
            .filter(|&step| step <= LARGEST_STEP)?;
        (earlier.get(..start_of(earlier)) == later.get(..start))
            .then_some((last, start, radix, step))
    })
}

/// The nonce that follows these two, if they are steps of a counter; otherwise the later one again.
pub fn after(earlier: &str, later: &str) -> String {
    let Some((last, start, radix, step)) = step(earlier, later) else {
        return later.to_owned();
    };
    let (next, width) = (last + step, later.len() - start);
    let digits = match radix {
        10 => format!("{next:0width$}"),
        _ if later.contains(|digit: char| digit.is_ascii_uppercase()) => format!("{next:0width$X}"),
        _ => format!("{next:0width$x}"),
    };
    [&later[..start], &digits].concat()
}

#[cfg(test)]
mod tests {
    #[test]
    fn counters_are_continued_and_anything_else_is_replayed() {
        for (earlier, later, next) in [
            ("8", "9", "10"),
            ("0007", "0009", "0011"),
            ("00fe", "00ff", "0100"),
            ("n-41", "n-42", "n-43"),
            ("c41f", "07ab", "07ab"),
        ] {
            assert_eq!(super::after(earlier, later), next);
        }
    }
}
