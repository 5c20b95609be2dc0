//! Text with gaps: a word, of which some parts are known only when the command runs.
//!
//! A gap is one of four control characters, which are refused in the input.

/// Any text, within one word.
pub const ANY: char = '\0';
/// Any text, which may make any number of words.
pub const WORDS: char = '\u{1}';
/// Part of a file's name, as a wildcard finds it. The word may stand for several files.
pub const GLOB: char = '\u{2}';
/// A number or a plain name, such as the user's.
pub const NAME: char = '\u{3}';

/// Stands for the home folder.
pub const HOME: &str = "/home/~";
/// Stands for the folder in which the shell starts.
pub const START: &str = ".";

pub fn is_gap(c: char) -> bool {
    c <= NAME
}

pub fn is_known(text: &str) -> bool {
    !text.contains(is_gap)
}

/// Whether a gap could hold anything at all, a slash included.
pub fn is_open(text: &str) -> bool {
    text.contains([ANY, WORDS])
}

/// Whether the text is sure to be exactly one word.
pub fn is_one_word(text: &str) -> bool {
    !text.contains([WORDS, GLOB])
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_name_char)
}

pub fn with_home(path: &str) -> String {
    match path.strip_prefix('~') {
        Some(rest) => format!("{HOME}{rest}"),
        None => path.to_owned(),
    }
}

/// The path as seen from `folder`, without `.`, `..` or doubled slashes. It starts with `/`, with
/// [`START`] or, where it could lie anywhere, with [`ANY`].
pub fn resolve(folder: &str, path: &str) -> String {
    let whole = if path.starts_with('/') {
        path.to_owned()
    } else {
        format!("{folder}/{path}")
    };
    // An open gap may hold `/../..`, so nothing before it counts.
    let (mut resolved, rest) = match whole.rfind([ANY, WORDS]) {
        Some(gap) => {
            let (glued, rest) = whole[gap + 1..]
                .split_once('/')
                .unwrap_or((&whole[gap + 1..], ""));
            let glued = if matches!(glued, "." | "..") {
                ""
            } else {
                glued
            };
            (format!("{ANY}{glued}"), rest)
        }
        None if whole.starts_with('/') => (String::new(), &*whole),
        None => (START.to_owned(), &*whole),
    };
    for part in rest.split('/') {
        match (part, resolved.rfind('/')) {
            ("" | ".", _) => {}
            ("..", _) if resolved == HOME => resolved = ANY.into(),
            ("..", Some(slash)) => resolved.truncate(slash),
            ("..", None) if resolved.is_empty() => {}
            ("..", None) => resolved = ANY.into(),
            _ => resolved.extend(["/", part]),
        }
    }
    if resolved.is_empty() {
        "/".into()
    } else {
        resolved
    }
}

/// Whether some filling of the gaps in `text` fits `pattern`, in which `*` is any run without a
/// slash and `#` any run of letters and digits. Takes time in the product of the two lengths.
pub fn may_fit(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let is_run = |byte: u8| matches!(byte, b'*' | b'#');
    let shared = pattern
        .iter()
        .zip(text)
        .take_while(|(p, t)| p == t && !is_run(**p));
    let shared = shared.count();
    let (pattern, text) = (&pattern[shared..], &text[shared..]);
    if !pattern.first().is_some_and(|&p| is_run(p))
        && !text.first().is_some_and(|&t| is_gap(t.into()))
    {
        return pattern.is_empty() && text.is_empty();
    }
    // reached[i]: the text so far can use up the first i bytes of the pattern.
    let mut reached = vec![false; pattern.len() + 1];
    reached[0] = true;
    let skip = |reached: &mut [bool], skippable: &dyn Fn(u8) -> bool| {
        for (i, &p) in pattern.iter().enumerate() {
            reached[i + 1] |= reached[i] && skippable(p);
        }
    };
    skip(&mut reached, &is_run);
    for &t in text {
        match char::from(t) {
            ANY | WORDS => skip(&mut reached, &|_| true),
            GLOB | NAME => skip(&mut reached, &|p| p != b'/'),
            _ => {
                for i in (0..=pattern.len()).rev() {
                    let stays = match pattern.get(i) {
                        Some(b'*') => t != b'/',
                        Some(b'#') => t.is_ascii_alphanumeric(),
                        _ => false,
                    };
                    reached[i] =
                        (reached[i] && stays) || (i > 0 && reached[i - 1] && pattern[i - 1] == t);
                }
                skip(&mut reached, &is_run);
            }
        }
    }
    reached[pattern.len()]
}
