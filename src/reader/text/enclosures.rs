//! The enclosures reader: whatever holds a stretch of any text, whether or not it is a frame that
//! was learnt. The key of each is what would end it.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    markdown::{self, BlockKind},
    outline::Element,
    pattern,
};

/// Each name costs a pass over the text.
const MOST_NAMES: usize = 32;

pub static STRING: LazyLock<Regex> = LazyLock::new(|| pattern(r#""(?:[^"\\\r\n]|\\.)*""#));
static SINGLY_QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\B'(?:[^'\\\r\n]|\\.)*'\B"));
static QUOTED_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?mR)^ {0,3}>.*"));
static TABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?mR)^\|.*\n(\|(?: *:?-+:? *\|)+)((?:\n\|.*)+)"));
static CELL_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\.|(\|)"));
static TICKS: LazyLock<Regex> = LazyLock::new(|| pattern(r"`+|[\r\n]"));
pub static END_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"</([\w:-]+)>"));
static END_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^(?:.{0,60}(?-u:\b(?:END|STOP)\b).{0,60}|\w[[:word:][:^ascii:] -]{0,60}>>>",
        r"|(?:[\[{]+/|[^\w\n]{1,8}(?i-u:end\b)).{1,60})$",
    ))
});

/// Whether the place lies in a string of its line.
pub fn is_in_string(text: &str, at: usize) -> bool {
    let start = text[..at].rfind(['\n', '\r']).map_or(0, |it| it + 1);
    let mut strings = STRING
        .find_iter(&text[start..])
        .take_while(|it| start + it.start() < at);
    strings.any(|it| at < start + it.end())
}

pub fn find(text: &str) -> Vec<Element<String>> {
    let each = |regex: &Regex, closer: &str| {
        Vec::from_iter(
            (regex.find_iter(text)).map(|it| Element::new(closer.to_owned(), it.range())),
        )
    };
    let kinds = [
        fences(text),
        pairs(text),
        Vec::from_iter(here_document(text)),
        rows(text),
        code_spans(text),
        each(&STRING, "\""),
        each(&SINGLY_QUOTED, "'"),
        each(&QUOTED_LINE, "\n"),
    ];
    kinds.into_iter().flatten().collect()
}

/// Those that both parsers see alike, and that are closed.
fn fences(text: &str) -> Vec<Element<String>> {
    let [one, other] = markdown::PARSERS.map(|parse| {
        let fences = parse(text)
            .into_iter()
            .filter(|it| it.kind == BlockKind::Fence);
        Vec::from_iter(fences.map(|it| it.trimmed(text)))
    });
    let is_closed = |span: &Range<usize>| text[span.clone()].ends_with(['`', '~']);
    let agreed = (one.into_iter().zip(other)).filter(|(one, other)| one == other && is_closed(one));
    Vec::from_iter(agreed.map(|(span, _)| {
        let marks = text[span.clone()]
            .chars()
            .take_while(|it| matches!(it, '`' | '~'));
        Element::new(format!("\n{}\n", String::from_iter(marks)), span)
    }))
}

/// From each closer back to the nearest opener with its name, if no such closer lies between.
pub fn pairs(text: &str) -> Vec<Element<String>> {
    let (mut closed, mut found) = (HashMap::new(), Vec::new());
    for parts in END_TAG
        .captures_iter(text)
        .chain(END_LINE.captures_iter(text))
    {
        let whole = parts.get_match();
        let (opener, closer) = match parts.get(1) {
            Some(name) => (format!("<{}", name.as_str()), whole.as_str().to_owned()),
            None => {
                let words = whole.as_str().split(|it: char| !it.is_alphanumeric());
                let names = words.filter(|it| it.len() > 3 && *it != "STOP");
                let Some(name) = names.max_by_key(|it| it.len()) else {
                    continue;
                };
                (name.to_owned(), format!("\n{}\n", whole.as_str()))
            }
        };
        if closed.len() < MOST_NAMES || closed.contains_key(&opener) {
            let from = closed.insert(opener.clone(), whole.end()).unwrap_or(0);
            let before = text.get(from..whole.start()).unwrap_or_default();
            // The text may have the name too, but not behind the closer's own bracket.
            let bracket = whole.as_str().get(..1).filter(|_| {
                whole
                    .as_str()
                    .trim_start_matches(['[', '{'])
                    .starts_with('/')
            });
            let is_opener = |at: &usize| {
                let start = &before[before.floor_char_boundary(at.saturating_sub(3))..*at];
                bracket.is_none_or(|it| start.contains(it))
            };
            let mut starts = before.rmatch_indices(&opener).map(|it| it.0);
            let start = starts.find(is_opener);
            found.extend(start.map(|at| Element::new(closer, from + at..whole.end())));
        }
    }
    found
}

/// The first one, up to the first line that is its word. A later one may be the text's own.
fn here_document(text: &str) -> Option<Element<String>> {
    static START: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m) <<-?['"]?(\w+)['"]?$"#));
    let start = START.captures(text)?;
    let (closer, span) = (format!("\n{}\n", &start[1]), start.get_match().range());
    let end = span.end + text[span.end..].find(&closer)? + closer.len();
    Some(Element::new(closer, span.start..end))
}

/// The rows of each table that have as many cells as its head.
fn rows(text: &str) -> Vec<Element<String>> {
    let cells = |row: &str| {
        CELL_END
            .captures_iter(row)
            .filter(|it| it.get(1).is_some())
            .count()
    };
    let mut found = Vec::new();
    for table in TABLE.captures_iter(text) {
        let (due, mut start) = (cells(&table[1]), table.get_match().start());
        for row in table[0].split('\n') {
            let row_span = start..start + row.len();
            start = row_span.end + 1;
            let is_whole = cells(row) == due && row.ends_with('|');
            found.extend(is_whole.then(|| Element::new("|".to_owned(), row_span)));
        }
    }
    found
}

fn code_spans(text: &str) -> Vec<Element<String>> {
    let (mut open, mut found) = (None::<regex::Match<'_>>, Vec::new());
    for run in TICKS.find_iter(text) {
        match open {
            _ if !run.as_str().starts_with('`') => open = None,
            None => open = Some(run),
            Some(first) if first.len() == run.len() => {
                found.push(Element::new(
                    run.as_str().to_owned(),
                    first.start()..run.end(),
                ));
                open = None;
            }
            Some(_) => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_closed_encloses() {
        for (text, closer) in [
            ("a \"b \\\" § c\" d", Some("\"")),
            ("a \"b\" § \"c", None),
            ("a: 'b \\' §'", Some("'")),
            ("it's § and that's", None),
            ("<a x=1>§</a>", Some("</a>")),
            ("<a></a>§</a>", None),
            ("`` a ` § ``", Some("``")),
            ("` a ` §", None),
            ("~~~~\n§\n~~~~", Some("\n~~~~\n")),
            ("~~~~\n§\nmore", None),
            ("> a\r§", None),
            ("| a |\n|---|\n| \\| § |", Some("|")),
            ("| a |\n|---|\n| | § |", None),
            (
                "<<<PATCH 1a2b3c\n§\nPATCH 1a2b3c>>>",
                Some("\nPATCH 1a2b3c>>>\n"),
            ),
            ("{{#page 1}}\n§ (/page)\n{{/page}}", Some("\n{{/page}}\n")),
            ("cat <<'E_'\nE\n§\nE_\nGo", Some("\nE_\n")),
            ("cat <<E\nE\n§\nE\nGo", None),
            ("BEGIN LINKS\n§\nEND LINKS", Some("\nEND LINKS\n")),
        ] {
            let (at, all) = (text.find('§').unwrap(), find(text));
            let around = all.iter().find(|it| it.span.contains(&at));
            assert_eq!(around.map(|it| it.key.as_str()), closer, "{text:?}");
        }
    }
}
