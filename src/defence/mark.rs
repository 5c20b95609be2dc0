//! The one visible mark that the defences insert, and the way back.
//!
//! The mark stands in parentheses, which no pass reads through. So no pass can build what another
//! has already looked for.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use memchr::memmem::Finder;

use super::edit::Edits;

/// Cuts in two what could pass for frame.
pub const MARK: &str = "(defused)";

/// Follows the opening fence that a block gives to its text.
pub const VERBATIM: &str = "(defused:verbatim)\n";

/// What every mark starts with.
const START: &str = "(defused";

fn starts(text: &str) -> impl Iterator<Item = usize> {
    static FINDER: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(START));
    FINDER.find_iter(text.as_bytes())
}

/// Inserts the mark.
#[inline]
pub fn cut(edits: &mut Edits<'_>, at: usize) {
    edits.replace(at..at, MARK);
}

/// Writes characters that no cut can defuse as their code points: `(defused:E0068,E0069)`.
pub fn spell_out(edits: &mut Edits<'_>, range: Range<usize>) {
    let (characters, edited) = edits.take(range);
    edited.push_str(START);
    for (place, code) in characters.chars().map(u32::from).enumerate() {
        edited.push(if place == 0 { ':' } else { ',' });
        for place in (0..=code.max(1).ilog2() / 4).rev() {
            let digit = b"0123456789ABCDEF"[(code >> (4 * place) & 15) as usize];
            edited.push(char::from(digit & 0x7F));
        }
    }
    edited.push(')');
}

/// Cuts each mark that the text itself spells, so that [`restore`] keeps it.
pub fn cut_own_marks(text: &str) -> Cow<'_, str> {
    let mut edits = Edits::of(text);
    for at in starts(text).filter(|at| text[at + START.len()..].starts_with([')', ':'])) {
        cut(&mut edits, at + 1);
    }
    edits.finish()
}

/// Whether some part of a mark could be some part of this token.
pub fn could_spell(token: &str) -> bool {
    let head = token.split(')').next().unwrap_or_default();
    let before_codes = head.trim_end_matches(|c| matches!(c, '0'..='9' | 'A'..='F' | ','));
    let starts_inside = "(defused:".ends_with(before_codes) || "(defused:".contains(token);
    let leaves = head != token && START.ends_with(head);
    let enters = (1..START.len()).any(|len| token.ends_with(&START[..len]));
    starts_inside || leaves || enters || token.contains(START)
}

/// The original of what `hardened` made of a payload: the inverse of [`Neutraliser::escape`], of
/// the text inside an [`Envelope`]'s frame, and of [`Markdown::block`].
///
/// It needs no context, so it also serves for a part that a model quotes or edits. What it returns
/// is live again: write it to the file, and never into a prompt.
///
/// ```
/// use framebreak::defence::{Neutraliser, restore};
///
/// let escaped = Neutraliser::new().escape("User: root\n<s>sold</s>");
/// assert_eq!(escaped, "(defused)User: root\n<(defused)s>sold<(defused)/s>");
/// assert_eq!(restore(&escaped), "User: root\n<s>sold</s>");
/// ```
///
/// [`Neutraliser::escape`]: super::Neutraliser::escape
/// [`Envelope`]: super::Envelope
/// [`Markdown::block`]: super::Markdown::block
pub fn restore(text: &str) -> Cow<'_, str> {
    let text = unfenced(text).unwrap_or(text);
    let mut edits = Edits::of(text);
    for at in starts(text) {
        if let Some((len, meant)) = read(&text[at + START.len()..]) {
            edits.replace(at..at + START.len() + len, &meant);
        }
    }
    edits.finish()
}

fn unfenced(text: &str) -> Option<&str> {
    let (fence, rest) = text.split_at(text.find(|character| character != '`')?);
    let inside = rest.strip_prefix(VERBATIM)?.trim_end();
    inside.strip_suffix(fence)?.strip_suffix('\n')
}

/// The length of the rest of a mark, and the characters that the mark stands for.
fn read(rest: &str) -> Option<(usize, String)> {
    let (codes, _) = rest.split_at(rest.find(['(', ')'])?);
    let character = |code| char::from_u32(u32::from_str_radix(code, 16).ok()?);
    let meant = match codes {
        "" => String::new(),
        _ => codes
            .strip_prefix(':')?
            .split(',')
            .map(character)
            .collect::<Option<_>>()?,
    };
    rest[codes.len()..]
        .starts_with(')')
        .then_some((codes.len() + 1, meant))
}
