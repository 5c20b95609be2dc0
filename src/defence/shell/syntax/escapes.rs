//! Decodes the escapes of `$'…'`.

use std::{iter::Peekable, str::Chars};

use crate::defence::shell::value::{self, ANY};

/// The value of a `$'…'` string with this body.
pub fn decode(body: &str) -> String {
    let mut decoded = String::new();
    let mut chars = body.chars().peekable();
    while let Some(c) = chars.next() {
        if c != '\\' {
            decoded.push(c);
            continue;
        }
        let code = match chars.next_if(|c| !c.is_digit(8)) {
            None => number(&mut chars, 8, 3),
            Some('x') => number(&mut chars, 16, 2),
            Some('u') => number(&mut chars, 16, 4),
            Some('U') => number(&mut chars, 16, 8),
            Some('c') => None,
            Some('a') => Some(7),
            Some('b') => Some(8),
            Some('t') => Some(9),
            Some('n') => Some(10),
            Some('v') => Some(11),
            Some('f') => Some(12),
            Some('r') => Some(13),
            Some('e' | 'E') => Some(27),
            Some(c @ ('\\' | '\'' | '"' | '?')) => Some(c.into()),
            Some(other) => {
                decoded.extend(['\\', other]);
                continue;
            }
        };
        match code.and_then(char::from_u32) {
            Some(c) if c.is_ascii() && !value::is_gap(c) => decoded.push(c),
            // A NUL cuts the string short, and other codes depend on the locale.
            _ => return decoded + &ANY.to_string(),
        }
    }
    decoded
}

fn number(chars: &mut Peekable<Chars<'_>>, radix: u32, most_digits: usize) -> Option<u32> {
    std::iter::from_fn(|| chars.next_if(|c| c.is_digit(radix))?.to_digit(radix))
        .take(most_digits)
        .reduce(|number, digit| number * radix + digit)
}
