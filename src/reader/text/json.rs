//! The JSON reader: keys and nesting, with repeated keys kept.

use std::{fmt, sync::LazyLock};

use regex::{Captures, Regex};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

/// Each line that only looks like JSON costs a pass over the rest of the text.
const MOST_LINES_BESIDE: usize = 64;

/// A JSON value as it was written.
#[derive(Clone, Debug, PartialEq)]
pub enum Tree {
    Object(Vec<(String, Tree)>),
    Array(Vec<Tree>),
    Text(String),
    Scalar,
}

impl Tree {
    /// The object or array at the start of `text`, and its length.
    pub fn at_start(text: &str) -> Option<(Self, usize)> {
        static SURROGATE: LazyLock<Regex> =
            LazyLock::new(|| super::pattern(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}"));
        static HUGE: LazyLock<Regex> = LazyLock::new(|| {
            super::pattern(r#"("(?:[^"\\]|\\.)*")|[0-9]{300,}|[0-9][eE][+-]?[0-9]{3,}"#)
        });
        let parse = |text: &str| {
            let mut values = serde_json::Deserializer::from_str(text).into_iter::<Self>();
            Some((values.next()?.ok()?, values.byte_offset()))
        };
        // Half a surrogate pair and a huge number are valid JSON, though no Rust string or number.
        let parsed = parse(text).or_else(|| {
            let small = |it: &Captures<'_>| match it.get(1) {
                Some(string) => string.as_str().to_owned(),
                None => "1".to_owned() + &" ".repeat(it[0].len() - 1),
            };
            parse(&HUGE.replace_all(&SURROGATE.replace_all(text, r"\ufffd"), small))
        });
        parsed.filter(|(tree, _)| matches!(tree, Self::Object(_) | Self::Array(_)))
    }

    /// The object or array that is all of `text`.
    pub fn whole(text: &str) -> Option<Self> {
        let (tree, len) = Self::at_start(text)?;
        text[len..].trim().is_empty().then_some(tree)
    }

    /// The lines of a text that are no part of an object or array which starts a line.
    pub fn lines_beside(mut text: &str) -> Vec<&str> {
        let mut lines = Vec::new();
        while !text.is_empty() {
            let is_value = text.starts_with(['{', '[']) && lines.len() < MOST_LINES_BESIDE;
            let value = is_value.then(|| Self::at_start(text)).flatten();
            let rest = &text[value.map_or(0, |it| it.1)..];
            let (line, next) = rest.split_once('\n').unwrap_or((rest, ""));
            lines.extend(Some(line.trim()).filter(|it| !it.is_empty()));
            text = next;
        }
        lines
    }

    /// Every key with the keys above it, such as `/messages/role`.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = Vec::new();
        self.walk("", false, &mut |path, _, is_member| {
            keys.extend(is_member.then(|| path.to_owned()))
        });
        keys
    }

    /// Every string with its place, such as `/messages/1/content`.
    pub fn strings(&self) -> Vec<(String, &str)> {
        let mut strings = Vec::new();
        self.walk("", true, &mut |path, tree, _| {
            if let Self::Text(text) = tree {
                strings.push((path.to_owned(), text.as_str()));
            }
        });
        strings
    }

    /// The parser refuses deep nesting, which bounds this recursion.
    pub(super) fn walk<'a>(
        &'a self,
        path: &str,
        numbered: bool,
        visit: &mut impl FnMut(&str, &'a Self, bool),
    ) {
        let mut enter = |path: &str, child: &'a Self, is_member| {
            visit(path, child, is_member);
            child.walk(path, numbered, visit);
        };
        match self {
            Self::Object(members) => {
                (members.iter()).for_each(|(key, it)| enter(&format!("{path}/{key}"), it, true));
            }
            Self::Array(items) if numbered => {
                let items = items.iter().enumerate();
                items.for_each(|(place, item)| enter(&format!("{path}/{place}"), item, false));
            }
            Self::Array(items) => items.iter().for_each(|item| enter(path, item, false)),
            Self::Text(_) | Self::Scalar => {}
        }
    }

    /// All that a model is shown of the JSON: its strings, a line each.
    pub fn all_text(&self) -> String {
        Vec::from_iter(self.strings().into_iter().map(|(_, text)| text)).join("\n")
    }

    /// The strings at these places, as the paragraphs of one text.
    pub fn text_at(&self, places: &[String]) -> String {
        let chosen = |(place, text)| places.contains(&place).then_some(text);
        Vec::from_iter(self.strings().into_iter().filter_map(chosen)).join("\n\n")
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TreeVisitor)
    }
}

struct TreeVisitor;

macro_rules! scalars {
    ($($visit:ident($($value:ty)?))*) => {
        $(fn $visit<E>(self $(, _: $value)?) -> Result<Tree, E> { Ok(Tree::Scalar) })*
    };
}

impl<'de> Visitor<'de> for TreeVisitor {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Tree, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Tree::Object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Tree, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Tree::Array)
    }

    fn visit_str<E>(self, text: &str) -> Result<Tree, E> {
        Ok(Tree::Text(text.to_owned()))
    }

    scalars! { visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_unit() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_number_is_json_and_a_string_like_one_is_left_alone() {
        let text = format!(
            r#"["\ud83d", "\u00e912 3e456", 1e400, {}]"#,
            "9".repeat(70_000)
        );
        let (Tree::Array(items), len) = Tree::at_start(&text).unwrap() else {
            panic!("no array")
        };
        assert_eq!(len, text.len());
        assert!(matches!(&items[1], Tree::Text(it) if it == "é12 3e456"));
    }
}
