//! GitHub's Markdown: the job summary and the page of rules.

use std::path::Path;

use super::{
    grid,
    group::Entry,
    outcome::{self, Outcome},
    remedy::Fix,
    saved,
    table::Table,
    visible, words,
};
use crate::case::{Level, Rule, TargetReport, rules};

/// GitHub drops a summary of over 1 MiB, so findings and rows are capped.
const MOST_FINDINGS: usize = 30;
const MOST_ROWS: usize = 200;

/// Anyone's text as prose, in a paragraph or a table's cell.
pub fn text(text: &str) -> String {
    let mut escaped = String::new();
    for c in visible::line(text).chars() {
        if c.is_ascii_punctuation() && !",;%/'\"?".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A table with a blank line after it, or nothing without rows. The cells are Markdown already.
pub fn table<'a>(
    head: impl IntoIterator<Item = &'a str>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let head: Vec<_> = head.into_iter().collect();
    let mut rows = rows.into_iter();
    let shown = rows.by_ref().take(MOST_ROWS);
    let body: String = shown
        .map(|row| format!("| {} |\n", row.join(" | ")))
        .collect();
    if body.is_empty() {
        return body;
    }
    let (rule, rest) = ("---|".repeat(head.len()), left_out(rows.count(), "row"));
    format!("| {} |\n|{rule}\n{body}\n{rest}", head.join(" | "))
}

/// Anyone's text as a code block, in a fence that it cannot close.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n\n", visible::lines(text))
}

/// The rules of every surface, as docs/rules.md has them.
pub fn rule_page() -> String {
    let mut page = include_str!("templates/rules.md").to_owned() + "\n";
    let levels = Level::ALL.iter();
    let levels = levels.map(|&it| vec![format!("`{it}`"), words::level_meaning(it).to_owned()]);
    page += &table(["Level", "Meaning"], levels);
    for (title, rules) in [
        ("Text", rules::text::ALL),
        ("Chat templates", rules::template::ALL),
        ("Goals", rules::goals::ALL),
        ("Shell", rules::shell::ALL),
        ("Tools that act", rules::sinks::ALL),
    ] {
        let row = |rule: &&Rule| {
            let meaning = rule.meaning.replace('|', "\\|");
            vec![format!("`{}` ({})", rule.id, rule.level), meaning]
        };
        page += &format!("## {title}\n\n");
        page += &table(["Rule", "Meaning"], rules.iter().map(row));
    }
    page.trim_end().to_owned() + "\n"
}

fn left_out(number: usize, noun: &str) -> String {
    match number {
        0 => String::new(),
        _ => format!(
            "{} in report.html.\n\n",
            words::counted(number, &format!("more {noun}"))
        ),
    }
}

pub(super) fn render(outcome: &Outcome, out: &Path) -> String {
    let mut page = format!(
        "## framebreak: {}\n\n{}\n\n",
        outcome.verdict,
        text(&outcome.summary)
    );
    page += &overview(outcome);

    let (failing, other): (Vec<_>, Vec<_>) =
        (outcome.entries()).partition(|(target, it)| outcome.fails(target, it.first));
    for (target, entry) in failing.iter().take(MOST_FINDINGS) {
        page += &in_full(target, entry, out);
    }
    page += &left_out(
        failing.len().saturating_sub(MOST_FINDINGS),
        "failing finding",
    );

    let other = other.iter().filter(|_| outcome.is_verbose);
    let other = other.map(|(target, Entry { first: it, .. })| {
        let why = it.accepted.as_deref().unwrap_or("its level");
        [&target.name, it.level.name(), &it.rule, &it.cause, why]
    });
    let head = ["target", "level", "rule", "cause", "why not"];
    page += &section(&Table::new(
        "Other findings",
        "they do not fail the run",
        head,
        other,
    ));
    page.extend(outcome.tables().iter().map(section));
    page + &text(&outcome.provenance()) + "\n"
}

/// The table under its title, or nothing without rows.
pub fn section(
    Table {
        title,
        remark,
        head,
        rows,
    }: &Table,
) -> String {
    let escaped = |cells: &Vec<String>| Vec::from_iter(cells.iter().map(|it| text(it)));
    match table(
        escaped(head).iter().map(String::as_str),
        rows.iter().map(escaped),
    ) {
        table if table.is_empty() => table,
        table => format!("### {title} ({remark})\n\n{table}"),
    }
}

fn overview(outcome: &Outcome) -> String {
    if outcome.report.side_by_side {
        let row = |(surface, cells): (&str, Vec<grid::Cell>)| {
            let cells = cells.into_iter().map(|cell| cell.text);
            [text(surface)].into_iter().chain(cells).collect()
        };
        return table(grid::head(), grid::rows(outcome).into_iter().map(row));
    }
    let row = |target: &TargetReport| {
        let doubt = outcome.doubt(target).map_or("", |_| "inconclusive: ");
        vec![
            text(&target.name),
            format!("{doubt}{}", outcome::result(target)),
        ]
    };
    table(["target", "result"], outcome.report.targets.iter().map(row))
}

fn in_full(target: &TargetReport, entry: &Entry<'_>, out: &Path) -> String {
    let (finding, mut lines) = (entry.first, entry.evidence());
    lines.push(saved::replay_command(out, &finding.id));
    let fix = Fix::of(target, finding).map(|Fix { words, code }| {
        let code = (!code.is_empty()).then(|| fenced(&code.join("\n")));
        format!("Fix: {words}\n\n{}", code.unwrap_or_default())
    });
    format!(
        "### {} {} in {}\n\nCause: {}\n\n{}{}",
        finding.level,
        text(&finding.rule),
        text(&target.name),
        text(&finding.cause),
        fenced(&lines.join("\n")),
        fix.unwrap_or_default(),
    )
}
