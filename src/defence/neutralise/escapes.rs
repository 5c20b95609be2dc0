//! Reads one entity, percent or backslash escape.

use super::entity_names;

/// A character, and how many bytes its escape takes.
pub type Decoded = (char, usize);

/// Whether an escape can start with this byte.
#[inline]
pub fn introduces(byte: u8) -> bool {
    (byte == b'&') | (byte == b'%') | (byte == b'\\')
}

/// Whether an escape can start with these two bytes.
#[inline]
pub fn may_start(pair: [u8; 2]) -> bool {
    match pair {
        [b'&', next] => next == b'#' || next.is_ascii_alphabetic(),
        [b'%', next] => next.is_ascii_hexdigit(),
        [b'\\', next] => next == b'\\' || next.is_ascii_alphabetic(),
        _ => false,
    }
}

/// The escape at the start of `text`, however often its own scheme has been applied to it, as in
/// `&amp;#65;`, `%2541` and `\\u0041`. It reads no more than a few bytes past what it returns, so a
/// caller that skips those bytes stays linear.
#[inline(always)]
pub fn decode(text: &[u8]) -> Option<Decoded> {
    let starts = introduces(*text.first()?) && may_start(*text.first_chunk()?);
    if starts { decode_by_scheme(text) } else { None }
}

fn decode_by_scheme(text: &[u8]) -> Option<Decoded> {
    match text[0] {
        b'&' => repeated(text, b"amp;", entity),
        b'%' => percent(text),
        _ => repeated(text, b"\\", backslash),
    }
}

/// The length of the introducer at the start of `text` with all its re-escapings.
fn introducer_len<const N: usize>(text: &[u8], again: &[u8; N]) -> usize {
    let (repeats, _) = text[1..].as_chunks();
    1 + repeats.iter().take_while(|&chunk| chunk == again).count() * N
}

fn repeated<const N: usize>(
    text: &[u8],
    again: &[u8; N],
    body: impl Fn(&[u8]) -> Option<Decoded>,
) -> Option<Decoded> {
    let skipped = introducer_len(text, again);
    match body(&text[skipped..]) {
        Some((character, len)) => Some((character, skipped + len)),
        None => (skipped > 1).then_some((char::from(text[0]), skipped)),
    }
}

fn entity(body: &[u8]) -> Option<Decoded> {
    let (radix, skipped) = match body {
        [b'#', b'x' | b'X', ..] => (16, 2),
        [b'#', ..] => (10, 1),
        _ => return entity_names::longest(body),
    };
    let (code, digits) = number(&body[skipped..], radix, usize::MAX)?;
    let end = skipped + digits;
    // Browsers do without the semicolon.
    Some((
        scalar(code),
        end + usize::from(body.get(end) == Some(&b';')),
    ))
}

fn backslash(body: &[u8]) -> Option<Decoded> {
    let fixed = |digits| exactly(&body[1..], digits).map(|code| (scalar(code), 1 + digits));
    match body {
        [b'u', b'{', rest @ ..] => {
            let (code, digits) = number(rest, 16, 8)?;
            (rest.get(digits) == Some(&b'}')).then_some((scalar(code), digits + 3))
        }
        [b'u', ..] => surrogate_pair(body).or_else(|| fixed(4)),
        [b'U', ..] => fixed(8),
        [b'x', ..] => fixed(2),
        [b'n' | b'r' | b't' | b'b' | b'f' | b'v', ..] => Some((' ', 1)),
        _ => None,
    }
}

fn surrogate_pair(body: &[u8]) -> Option<Decoded> {
    let high = exactly(&body[1..], 4).filter(|code| (0xD800..0xDC00).contains(code))?;
    let rest = body.get(5..).filter(|rest| rest.starts_with(b"\\"))?;
    let slashes = introducer_len(rest, b"\\");
    let low = exactly(rest[slashes..].strip_prefix(b"u")?, 4)
        .filter(|code| (0xDC00..0xE000).contains(code))?;
    Some((
        scalar(0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00)),
        10 + slashes,
    ))
}

fn percent(text: &[u8]) -> Option<Decoded> {
    let (first, first_len) = percent_byte(text)?;
    if first.is_ascii() {
        return Some((char::from(first), first_len));
    }
    let mut bytes = [first, 0, 0, 0];
    let (mut count, mut len) = (1, first_len);
    loop {
        if let Ok(decoded) = str::from_utf8(&bytes[..count]) {
            return decoded.chars().next().map(|character| (character, len));
        }
        match percent_byte(&text[len..]) {
            Some((byte, more)) if count < bytes.len() => {
                bytes[count] = byte;
                count += 1;
                len += more;
            }
            _ => return Some((char::REPLACEMENT_CHARACTER, first_len)),
        }
    }
}

fn percent_byte(text: &[u8]) -> Option<(u8, usize)> {
    let skipped = introducer_len(text.starts_with(b"%").then_some(text)?, b"25");
    match exactly(&text[skipped..], 2) {
        Some(byte) => Some((u8::try_from(byte).ok()?, skipped + 2)),
        None => (skipped > 1).then_some((b'%', skipped)),
    }
}

/// The value and count of the up to `most` digits at the start of `text`.
fn number(text: &[u8], radix: u32, most: usize) -> Option<(u32, usize)> {
    let digits = text
        .iter()
        .take(most)
        .map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, count) = digits.fold((0_u32, 0), |(value, count), digit| {
        (value.saturating_mul(radix).saturating_add(digit), count + 1)
    });
    (count > 0).then_some((value, count))
}

fn exactly(text: &[u8], digits: usize) -> Option<u32> {
    let (value, count) = number(text, 16, digits)?;
    (count == digits).then_some(value)
}

fn scalar(code: u32) -> char {
    char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
}
