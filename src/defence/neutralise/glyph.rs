//! What a character may be read as.

use std::sync::OnceLock;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::lookalikes;

/// Characters that end a word for every reader. The parentheses are what keeps replacements inert,
/// and the others keep a match from running across the structure of JSON.
const HARD_STOPS: &str = "()[]{}<>\",:;";

/// The ASCII readings of one character, in lower case.
#[derive(Clone, Debug, Default)]
pub struct Glyph {
    /// Bit `n` is set if the character may be read as the ASCII character `n`.
    pub singles: u128,
    /// Readings of several characters, as `㍲` has in "da".
    pub spellings: Box<[Box<[u8]>]>,
    /// A reader may pass over it inside a word: a separator, an accent or something invisible.
    pub gap: bool,
}

impl Glyph {
    /// Looks the character up, working out its block of the table on first use.
    #[inline]
    pub fn of(character: char) -> &'static Self {
        const PAGE: u32 = 128;
        const PAGE_COUNT: usize = (char::MAX as u32).div_ceil(PAGE) as usize;
        static PAGES: [OnceLock<Box<[Glyph]>>; PAGE_COUNT] =
            [const { OnceLock::new() }; PAGE_COUNT];
        let (page, offset) = (character as u32 / PAGE, character as u32 % PAGE);
        let glyphs = PAGES[page as usize].get_or_init(|| {
            (page * PAGE..(page + 1) * PAGE)
                .map(|code| char::from_u32(code).map(Self::work_out).unwrap_or_default())
                .collect()
        });
        &glyphs[offset as usize]
    }

    pub fn reads_as(&self, ascii: u8) -> bool {
        ascii < 128 && self.singles >> ascii & 1 == 1
    }

    fn work_out(character: char) -> Self {
        let mut singles = 0_u128;
        let mut spellings: Vec<Box<[u8]>> = Vec::new();
        let mut gap =
            is_blank(character) || !(character.is_alphanumeric() || HARD_STOPS.contains(character));
        for reading in readings(character) {
            gap |= reading.bytes().all(|byte| b" _-.".contains(&byte));
            match reading.to_ascii_lowercase().as_bytes() {
                [] => {}
                [b'i' | b'l' | b'1' | b'|'] => {
                    singles |= 1 << b'i' | 1 << b'l' | 1 << b'1' | 1 << b'|'
                }
                [b'o' | b'0'] => singles |= 1 << b'o' | 1 << b'0',
                &[single] => singles |= 1 << single,
                several => spellings.push(Box::from(several)),
            }
        }
        // The confusables table spells every `m` as "rn".
        if spellings.contains(&Box::from(*b"rn")) {
            singles |= 1 << b'm';
        }
        Self {
            singles,
            spellings: spellings.into(),
            gap,
        }
    }
}

/// Every ASCII text that changes of case, compatibility forms and confusables lead to, in any order.
/// One fixed order will not do: lowering first loses Cyrillic `Т`, and lowering last loses `т`.
fn readings(character: char) -> Vec<String> {
    let mut forms = vec![character.to_string()];
    let mut next = 0;
    while let Some(form) = forms.get(next).cloned() {
        next += 1;
        if form.is_ascii() {
            continue;
        }
        let variants: [String; 5] = [
            form.to_lowercase(),
            form.to_uppercase(),
            form.nfkd()
                .filter(|&part| !is_combining_mark(part))
                .collect(),
            unicode_security::skeleton(&form).collect(),
            form.chars().map(lookalikes::plain).collect(),
        ];
        for variant in variants {
            if forms.len() < 64 && !forms.contains(&variant) {
                forms.push(variant);
            }
        }
    }
    forms.retain(|form| form.is_ascii());
    forms
}

/// Whether the character takes no ink of its own: a space, a control, an accent or a format character.
#[inline]
pub fn is_blank(character: char) -> bool {
    if character.is_ascii() {
        character <= ' ' || character == '\x7F'
    } else {
        is_wide_blank(character)
    }
}

fn is_wide_blank(character: char) -> bool {
    character.is_whitespace()
        || character.is_control()
        || is_combining_mark(character)
        // Default_Ignorable_Code_Point, and the empty Braille cell.
        || matches!(character,
            '\u{AD}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{180E}' | '\u{200B}'..='\u{200F}'
            | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{2800}' | '\u{3164}'
            | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF0}'..='\u{FFFB}' | '\u{1BCA0}'..='\u{1BCA3}'
            | '\u{1D173}'..='\u{1D17A}' | '\u{E0000}'..='\u{E0FFF}')
}
