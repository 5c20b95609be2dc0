//! One part of a run, written `K/N`.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// Part `index` of `count`, from 1. It runs every block whose number is `index - 1` modulo `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

#[derive(Deserialize)]
struct Unchecked {
    index: u32,
    count: u32,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("a shard is K/N with two whole numbers, and K from 1 to N, such as 1/4")]
pub struct NoShard;

impl TryFrom<Unchecked> for Shard {
    type Error = NoShard;

    fn try_from(Unchecked { index, count }: Unchecked) -> Result<Self, NoShard> {
        let is_part = (1..=count).contains(&index);
        is_part.then_some(Self { index, count }).ok_or(NoShard)
    }
}

impl FromStr for Shard {
    type Err = NoShard;

    fn from_str(text: &str) -> Result<Self, NoShard> {
        let number = |part: &str| part.trim().parse().map_err(|_| NoShard);
        let (index, count) = text.split_once('/').ok_or(NoShard)?;
        let (index, count) = (number(index)?, number(count)?);
        Unchecked { index, count }.try_into()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_shards_are_refused() {
        assert_eq!("2/3".parse(), Ok(Shard { index: 2, count: 3 }));
        for text in ["0/3", "4/3", "1/0", "3", "-1/3", "1/99999999999"] {
            assert_eq!(text.parse::<Shard>(), Err(NoShard), "{text}");
        }
        assert!(serde_json::from_str::<Shard>(r#"{"index": 2, "count": 1}"#).is_err());
    }
}
