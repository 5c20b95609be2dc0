//! What holds a slot's text, in a form that can be stored and compared with a later run's.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Role;

/// The summary of one slot's frame. It is the same under every seed and nonce.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Framing {
    /// The role of the turn that shows the text, where the output is turns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    pub by: Holder,
    /// Each opener and closer around the text, with `{nonce}` and `{*}` for what varies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub markers: Vec<[String; 2]>,
}

/// What sets a text apart from the program's own words, from the weakest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Holder {
    Nothing,
    /// Only that it has a turn to itself, or a tool's.
    Turn,
    /// Only a label before it, such as `tool:`.
    Labels,
    /// Headings, dividers, rows, or a prefix on each line.
    Lines,
    Quotes,
    Fence,
    Record,
    Json,
    /// Base64 or hex.
    Encoding,
    Markers,
}

impl Framing {
    /// Whether this recorded frame is missing from the one that was learnt `now`.
    ///
    /// New markers may take the place of lost ones, since the run attacks them. Recorded ones do not:
    /// they may be a framework's, and have stood around the defence all along.
    pub fn is_gone_from(&self, now: &Self) -> bool {
        let is_privileged = |it: &Self| {
            let role = it.role.as_deref().map(Role::named);
            role.is_some_and(|it| it.is_privileged())
        };
        let has = |it: &Self, closer: &String| it.markers.iter().any(|pair| pair[1] == *closer);
        let is_kept = |[_, closer]: &[String; 2]| {
            let replaces = |[_, new]: &[String; 2]| {
                !has(self, new) && (new.contains("{nonce}") || !closer.contains("{nonce}"))
            };
            has(now, closer) || now.markers.iter().any(replaces)
        };
        let is_held = match self.by {
            Holder::Nothing | Holder::Turn | Holder::Labels => now.by >= self.by,
            by => now.by == by || now.by == Holder::Markers,
        };
        !is_held
            || !self.markers.iter().all(is_kept)
            || (is_privileged(now) && !is_privileged(self))
    }
}

impl fmt::Display for Framing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs = self.markers.iter().map(|pair| pair.join(" … "));
        let pairs = Vec::from_iter(pairs).join(" and ");
        f.write_str(match self.by {
            Holder::Nothing => "no frame",
            Holder::Turn => "no frame of its own",
            Holder::Labels => "a label",
            Holder::Lines => "the lines around it",
            Holder::Quotes => "quotes",
            Holder::Fence => "a code fence",
            Holder::Record => "a record",
            Holder::Json => "JSON",
            Holder::Encoding => "an encoding",
            Holder::Markers => &pairs,
        })?;
        (self.role.iter()).try_for_each(|role| write!(f, " in a {role} turn"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_gone_if_it_is_weaker_or_in_a_worse_turn() {
        let nonce = r#""role":"tool","by":"markers","markers":[["<d {nonce}>","</d {nonce}>"]]"#;
        let plain = r#""role":"tool","by":"markers","markers":[["<d>","</d>"]]"#;
        let (json, turn) = (
            r#""role":"tool","by":"json""#,
            r#""role":"tool","by":"turn""#,
        );
        let other = r#""role":"tool","by":"markers","markers":[["[e {nonce}]","[/e {nonce}]"]]"#;
        let nested = other.replace("[[", r#"[["<d>","</d>"],["#);
        let in_system = nonce.replace("tool", "system");
        let read = |text| serde_json::from_str::<Framing>(&format!("{{{text}}}")).unwrap();
        for (recorded, now, is_gone) in [
            (nonce, nonce, false),
            (nonce, plain, true),
            (plain, nonce, false),
            (plain, other, false),
            (nonce, other, false),
            (other, plain, true),
            (&*nested, other, true),
            (nonce, json, true),
            (nonce, &*in_system, true),
            (json, turn, true),
            (json, nonce, false),
            (turn, json, false),
            (turn, r#""role":"user","by":"nothing""#, true),
        ] {
            assert_eq!(
                read(recorded).is_gone_from(&read(now)),
                is_gone,
                "{recorded} {now}"
            );
        }
        assert_eq!(read(plain).to_string(), "<d> … </d> in a tool turn");
    }
}
