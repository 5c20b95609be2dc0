//! Shards as `K/N`, and whether a set of them makes a whole run.

use std::{collections::BTreeMap, fmt, path::Path, str::FromStr};

use super::words;
use crate::case::Shard;

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |part: &str| part.trim().parse::<u32>().ok();
        let (index, count) = text
            .split_once('/')
            .and_then(|(index, count)| number(index).zip(number(count)))
            .ok_or("a shard is K/N with two whole numbers, such as 1/4")?;
        match count {
            0 => Err("a run has at least one shard".to_owned()),
            _ if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err(format!("shards run from 1/{count} to {count}/{count}")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// Requires every shard of one run, once each. The paths are for the message.
pub fn check_complete(parts: &[(&Path, Option<Shard>)]) -> Result<(), String> {
    let mut seen = BTreeMap::new();
    let mut first = None;
    for (path, shard) in parts {
        let path = path.display().to_string();
        let shard = shard.ok_or_else(|| format!("{path} is a whole run, not a shard of one"))?;
        (shard.to_string().parse::<Shard>())
            .map_err(|why| format!("{path} is shard {shard}, but {why}"))?;
        let (first_path, first) = first.get_or_insert((path.clone(), shard));
        if shard.count != first.count {
            return Err(format!(
                "{first_path} is shard {first} and {path} is shard {shard}, so they are of different runs"
            ));
        }
        if let Some(earlier) = seen.insert(shard.index, path.clone()) {
            return Err(format!("{earlier} and {path} are both shard {shard}"));
        }
    }
    let (_, Shard { count, .. }) = first.ok_or("there is no shard to merge")?;
    let missing = (1..=count).filter(|index| !seen.contains_key(index));
    let missing = missing.map(|index| Shard { index, count });
    match count as usize - seen.len() {
        0 => Ok(()),
        1 => Err(format!("shard {} is missing", words::list(missing, 1))),
        all => Err(format!(
            "{} are missing: {}{}",
            words::counted(all, "shard"),
            words::list(missing.take(8), 8),
            if all > 8 { ", …" } else { "" }
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_shards_are_explained() {
        assert_eq!("2/3".parse(), Ok(Shard { index: 2, count: 3 }));
        for (text, why) in [
            ("0/3", "from 1/3 to 3/3"),
            ("4/3", "from 1/3 to 3/3"),
            ("1/0", "at least one"),
            ("3", "K/N"),
            ("-1/3", "K/N"),
            ("1/99999999999", "K/N"),
        ] {
            assert!(text.parse::<Shard>().unwrap_err().contains(why), "{text}");
        }
    }
}
