//! The markdown escaping as first described: it knows `#` headings and rules, between line feeds.

use super::line::FRAME_DEPTH;

const DEEPEST_HEADING: usize = 6;
const INERT_RULE: &str = "· · ·";

pub fn inline(payload: &str) -> String {
    payload.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn block(payload: &str) -> String {
    payload
        .split('\n')
        .map(demote)
        .collect::<Vec<_>>()
        .join("\n")
}

fn demote(line: &str) -> String {
    let text = line.trim_start_matches([' ', '\t']);
    let title = text.trim_start_matches('#');
    let level = text.len() - title.len();
    let is_heading = (1..=DEEPEST_HEADING).contains(&level)
        && (title.is_empty() || title.starts_with([' ', '\t', '\r']));
    if is_heading && level + FRAME_DEPTH <= DEEPEST_HEADING {
        format!("{}{text}", "#".repeat(FRAME_DEPTH))
    } else if is_heading && !title.trim().is_empty() {
        format!("**{}**", title.trim())
    } else if is_rule(text) {
        INERT_RULE.to_owned()
    } else {
        line.to_owned()
    }
}

fn is_rule(line: &str) -> bool {
    let marks = || line.chars().filter(|character| !character.is_whitespace());
    ['-', '*', '_']
        .iter()
        .any(|&mark| marks().all(|found| found == mark))
        && marks().count() >= 3
}
