//! Small TOML files with a version, whose errors name the place.

use std::{
    fmt::Display,
    fs::File,
    io::{self, Read},
    ops::Range,
    path::Path,
};

use serde::{Deserialize, de::DeserializeOwned};
use toml::Spanned;

const MAX_BYTES: u64 = 4 << 20;

/// Why a configuration cannot be used: its file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

/// Read alone first, because a newer file may have keys that this release would refuse.
#[derive(Deserialize)]
struct Header {
    version: Option<Spanned<u32>>,
}

/// A cause, and the bytes of the file that it is about.
pub struct Mistake(pub Option<Range<usize>>, pub String);

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        Self(error.span(), error.message().trim_end().to_owned())
    }
}

/// Reads a small TOML file, and names the file and the place in any error.
pub fn load_file<T>(
    path: &Path,
    parse: impl FnOnce(&[u8]) -> Result<T, Mistake>,
) -> Result<T, ConfigError> {
    let file = path.display();
    let bytes = read(path).map_err(|error| ConfigError(format!("{file}: {error}")))?;
    parse_named(file, &bytes, parse)
}

/// As [`load_file`], for bytes that are at hand.
pub fn parse_named<T>(
    file: impl Display,
    bytes: &[u8],
    parse: impl FnOnce(&[u8]) -> Result<T, Mistake>,
) -> Result<T, ConfigError> {
    // Windows PowerShell's `>` writes UTF-16, with a byte order mark.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let parsed = parse(if is_malformed { bytes } else { text.as_bytes() });
    parsed.map_err(|Mistake(span, cause)| {
        ConfigError(match span {
            Some(span) => format!("{file}{}", placed(&text, span.start, &cause)),
            None => format!("{file}: {cause}"),
        })
    })
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let size = File::open(path)?
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if size as u64 > MAX_BYTES {
        let cause = format!("larger than the limit of {} MiB", MAX_BYTES >> 20);
        return Err(io::Error::other(cause));
    }
    Ok(bytes)
}

pub fn parse_versioned<T: DeserializeOwned>(bytes: &[u8], known: u32) -> Result<T, Mistake> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let at = error.valid_up_to();
        Mistake(Some(at..at), "the file is not UTF-8".into())
    })?;
    let Header { version } = toml::from_str(text)?;
    if let Some(version) = version.filter(|version| *version.get_ref() != known) {
        let cause = format!(
            "this is version {} of the format, and this release of framebreak reads version {known}",
            version.get_ref()
        );
        return Err(Mistake(Some(version.span()), cause));
    }
    Ok(toml::from_str(text)?)
}

/// `:LINE:COLUMN: CAUSE` for a byte, and its line, in which a character that cannot be seen shows.
fn placed(text: &str, at: usize, cause: &str) -> String {
    let before = &text[..text.floor_char_boundary(at)];
    let start = before.rfind('\n').map_or(0, |end| end + 1);
    let (line, column) = (
        before.split('\n').count(),
        before[start..].chars().count() + 1,
    );
    let shown = text[start..].lines().next().unwrap_or_default();
    let shown = &shown[..shown.floor_char_boundary(120)];
    format!(":{line}:{column}: {cause}\n  | {shown}")
}
