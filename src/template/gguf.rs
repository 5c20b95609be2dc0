//! Reads the chat template and the special tokens from a GGUF file's metadata, and never its weights.

use std::{
    collections::BTreeMap,
    io::{self, Read, Take},
    path::Path,
};

use super::model::{DEFAULT, Found, invalid};
use crate::targets::OpenError;

pub const MAGIC: &[u8; 4] = b"GGUF";

/// Every value takes at least one byte, so this bounds time and memory alike.
const MAX_METADATA_BYTES: u64 = 128 << 20;
const MAX_TOKENS: u64 = 1 << 21;
const MAX_KEYS: u64 = 1 << 16;
const MAX_NESTING: u8 = 8;

const UINT32: u32 = 4;
const INT32: u32 = 5;
const STRING: u32 = 8;
const ARRAY: u32 = 9;

const UNKNOWN_TOKEN: u32 = 2;
const CONTROL_TOKEN: u32 = 3;
const USER_DEFINED_TOKEN: u32 = 4;

/// The keys of token ids, each with the name that a template knows the token by.
const VARIABLES: [(&str, &str); 7] = [
    ("tokenizer.ggml.bos_token_id", "bos_token"),
    ("tokenizer.ggml.eos_token_id", "eos_token"),
    ("tokenizer.ggml.eot_token_id", "eot_token"),
    ("tokenizer.ggml.unknown_token_id", "unk_token"),
    ("tokenizer.ggml.seperator_token_id", "sep_token"),
    ("tokenizer.ggml.padding_token_id", "pad_token"),
    ("tokenizer.ggml.mask_token_id", "mask_token"),
];

#[derive(Debug, thiserror::Error)]
enum Flaw {
    #[error("this is not a GGUF file")]
    Magic,
    #[error("this is GGUF version {0}, and versions 2 and 3 are read")]
    Version(u32),
    #[error("the file ends inside its metadata")]
    Cut,
    #[error("the metadata is over the limit of {} MiB", MAX_METADATA_BYTES >> 20)]
    TooLarge,
    #[error("{0} {1} are over the limit of {2}")]
    TooMany(u64, &'static str, u64),
    #[error("arrays are nested deeper than the limit of {MAX_NESTING}")]
    TooDeep,
    #[error("a value has the unknown type {0}")]
    UnknownType(u32),
    #[error("{0:?} has a value of the wrong type")]
    WrongType(String),
    #[error("the chat template is not UTF-8")]
    NotUtf8,
    #[error(transparent)]
    Unread(#[from] io::Error),
}

pub fn read(file: &Path, input: impl Read) -> Result<Found, OpenError> {
    let mut reader = Reader {
        input: input.take(MAX_METADATA_BYTES),
        is_big_endian: false,
    };
    reader.metadata(file).map_err(|flaw| {
        let at = MAX_METADATA_BYTES - reader.input.limit();
        invalid(file, format!("byte {at}: {flaw}"))
    })
}

struct Reader<R> {
    input: Take<R>,
    is_big_endian: bool,
}

impl<R: Read> Reader<R> {
    fn metadata(&mut self, file: &Path) -> Result<Found, Flaw> {
        self.header()?;
        let mut found = Found::default();
        let (mut tokens, mut types, mut ids) = (Vec::new(), Vec::new(), BTreeMap::new());
        for _ in 0..self.count("keys", MAX_KEYS)? {
            let key = String::from_utf8_lossy(&self.string()?).into_owned();
            let kind = self.u32()?;
            let variable = VARIABLES.iter().find(|(known, _)| *known == key);
            let template = match key.strip_prefix("tokenizer.chat_template") {
                Some("") => Some(DEFAULT),
                rest => rest.and_then(|rest| rest.strip_prefix('.')),
            };
            match (key.as_str(), template, variable, kind) {
                (_, Some(name), _, STRING) => {
                    let source = String::from_utf8(self.string()?).map_err(|_| Flaw::NotUtf8)?;
                    found.add_template(name, file, source);
                }
                (_, _, Some((_, name)), UINT32 | INT32) => drop(ids.insert(*name, self.u32()?)),
                (_, Some(_), ..) | (_, _, Some(_), _) => return Err(Flaw::WrongType(key)),
                ("tokenizer.ggml.tokens", ..) => {
                    tokens = self.per_token(&key, kind, &[STRING], Self::string)?;
                }
                ("tokenizer.ggml.token_type", ..) => {
                    types = self.per_token(&key, kind, &[INT32, UINT32], Self::u32)?;
                }
                _ => self.skip(kind, 1, 0)?,
            }
        }
        // A token that is not UTF-8 is one that no text can spell.
        let text = |id: usize| String::from_utf8(tokens.get(id)?.clone()).ok();
        for (id, kind) in types.into_iter().enumerate() {
            match kind {
                UNKNOWN_TOKEN | CONTROL_TOKEN => found.tokenizer.special.extend(text(id)),
                USER_DEFINED_TOKEN => found.tokenizer.added.extend(text(id)),
                _ => {}
            }
        }
        let named = |(name, id): (&str, u32)| Some((name.to_owned(), text(id as usize)?));
        found.variables = ids.into_iter().filter_map(named).collect();
        Ok(found)
    }

    fn header(&mut self) -> Result<(), Flaw> {
        if self.bytes::<4>()? != *MAGIC {
            return Err(Flaw::Magic);
        }
        match self.u32()? {
            2 | 3 => {}
            version if matches!(version.swap_bytes(), 2 | 3) => self.is_big_endian = true,
            version => return Err(Flaw::Version(version)),
        }
        // The number of tensors.
        self.u64().map(drop)
    }

    fn per_token<T>(
        &mut self,
        key: &str,
        kind: u32,
        item_kinds: &[u32],
        item: fn(&mut Self) -> Result<T, Flaw>,
    ) -> Result<Vec<T>, Flaw> {
        if kind != ARRAY || !item_kinds.contains(&self.u32()?) {
            return Err(Flaw::WrongType(key.to_owned()));
        }
        let count = self.count("tokens", MAX_TOKENS)?;
        (0..count).map(|_| item(self)).collect()
    }

    fn skip(&mut self, kind: u32, count: u64, depth: u8) -> Result<(), Flaw> {
        let width: u64 = match kind {
            0 | 1 | 7 => 1,
            2 | 3 => 2,
            4..=6 => 4,
            10..=12 => 8,
            STRING => {
                return (0..count).try_for_each(|_| {
                    let len = self.u64()?;
                    self.copy(len, &mut io::sink())
                });
            }
            ARRAY if depth == MAX_NESTING => return Err(Flaw::TooDeep),
            ARRAY => {
                return (0..count).try_for_each(|_| {
                    let (kind, count) = (self.u32()?, self.u64()?);
                    self.skip(kind, count, depth + 1)
                });
            }
            _ => return Err(Flaw::UnknownType(kind)),
        };
        self.copy(width.saturating_mul(count), &mut io::sink())
    }

    fn count(&mut self, what: &'static str, limit: u64) -> Result<u64, Flaw> {
        match self.u64()? {
            count if count > limit => Err(Flaw::TooMany(count, what, limit)),
            count => Ok(count),
        }
    }

    /// Grows with the bytes that are there, not with the length that the file claims.
    fn string(&mut self) -> Result<Vec<u8>, Flaw> {
        let (len, mut bytes) = (self.u64()?, Vec::new());
        self.copy(len, &mut bytes).map(|()| bytes)
    }

    fn copy(&mut self, len: u64, to: &mut impl io::Write) -> Result<(), Flaw> {
        if len > self.input.limit() {
            return Err(Flaw::TooLarge);
        }
        let copied = io::copy(&mut (&mut self.input).take(len), to)?;
        if copied < len { Err(Flaw::Cut) } else { Ok(()) }
    }

    /// In little-endian order.
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], Flaw> {
        let mut bytes = [0; N];
        self.copy(N as u64, &mut bytes.as_mut_slice())?;
        if self.is_big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }

    fn u32(&mut self) -> Result<u32, Flaw> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Result<u64, Flaw> {
        self.bytes().map(u64::from_le_bytes)
    }
}
