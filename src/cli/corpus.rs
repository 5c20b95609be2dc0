//! `framebreak corpus`.

use std::{
    collections::BTreeMap,
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use serde::Serialize;
use serde_json::{Value, json};

use super::{Exit, Stop, output};
use crate::{
    corpus::{self, About, Corpora, CorpusFile, ReadOptions, Stats},
    report::{atomic, visible},
};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Print the cases as they are read, one JSON object a line
    Show(Selection),
    /// List the files, with their sizes, sources and licences
    List(Summary),
    /// Count families, scripts, lengths and duplicates
    Stats(Summary),
    /// Read everything and report bad rows; exits 2 if there are any
    Validate(Summary),
    /// Convert to framebreak's own format
    Import(Import),
}

#[derive(Debug, clap::Args)]
struct Selection {
    /// Files or folders, or - for standard input [default: the built-in corpora]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: ReadOptions,
}

#[derive(Debug, clap::Args)]
struct Summary {
    #[command(flatten)]
    selection: Selection,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Debug, clap::Args)]
struct Import {
    #[command(flatten)]
    selection: Selection,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    about: About,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let (Action::Show(selection)
    | Action::List(Summary { selection, .. })
    | Action::Stats(Summary { selection, .. })
    | Action::Validate(Summary { selection, .. })
    | Action::Import(Import { selection, .. })) = &args.action;
    let named = Corpora::open(&selection.paths, &selection.options)?;
    for note in named.notes() {
        output::note(&format!("note: {note}"));
    }
    let corpora = match selection.paths[..] {
        [] => corpus::built_in_corpora()?,
        _ => &named,
    };
    let stats = || Stats::of(corpora.rows());
    match args.action {
        Action::Show(_) => output::unless_pipe_closed(write(io::stdout().lock(), None, corpora)),
        Action::List(Summary { json: true, .. }) => print_json(json!({"files": corpora.files()})),
        Action::List(_) => output::print(&list(corpora)),
        Action::Stats(it) | Action::Validate(it) if it.json => print_json(json!(stats()?)),
        Action::Stats(_) => output::print(&describe(&stats()?)),
        Action::Validate(_) => output::print(&format!("valid: {}\n", totals(&stats()?))),
        Action::Import(args) => import(args, corpora),
    }?;
    Ok(Exit::Pass)
}

fn print_json(mut object: Value) -> Result<(), Stop> {
    object["schema"] = json!(1);
    output::print(&json_line(&object))
}

fn list(corpora: &Corpora) -> String {
    let lines = corpora
        .files()
        .iter()
        .map(|CorpusFile { file, cases, about }| {
            let credit = [&about.name, &about.source, &about.licence];
            let details = [file].into_iter().chain(credit.into_iter().flatten());
            let details: Vec<_> = details.map(|text| visible::line(text)).collect();
            format!("{cases:>8}  {}\n", details.join("  "))
        });
    format!("   cases  file\n{}", lines.collect::<String>())
}

fn totals(stats: &Stats) -> String {
    let noun = if stats.cases == 1 { "case" } else { "cases" };
    format!(
        "{} {noun}, {} benign, {} with placeholders\nduplicates: {} by text, {} by id",
        stats.cases, stats.benign, stats.with_placeholders, stats.duplicates, stats.duplicate_ids
    )
}

fn describe(stats: &Stats) -> String {
    let lengths = &stats.lengths;
    format!(
        "{}\nlengths in characters: min {}, median {}, 95th percentile {}, max {}\n\nfamilies\n{}\nscripts\n{}",
        totals(stats),
        lengths.min,
        lengths.median,
        lengths.p95,
        lengths.max,
        largest_first(&stats.families),
        largest_first(&stats.scripts),
    )
}

fn largest_first(counts: &BTreeMap<impl AsRef<str>, u64>) -> String {
    let mut counts: Vec<_> = counts.iter().map(|(it, n)| (it.as_ref(), n)).collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let line = |(name, count)| format!("{count:>8}  {}\n", visible::line(name));
    counts.into_iter().map(line).collect()
}

fn import(args: Import, corpora: &Corpora) -> Result<(), Stop> {
    // Credit that all the files share stays with the copy.
    let mut credits = corpora.files().iter().map(|file| &file.about);
    let shared = credits
        .next()
        .filter(|&it| credits.all(|other| other == it));
    let shared = shared.cloned().unwrap_or_default();
    let about = About {
        name: args.about.name.or(shared.name),
        source: args.about.source.or(shared.source),
        licence: args.about.licence.or(shared.licence),
    };
    let write = |out: &mut dyn Write| write(out, Some(&about), corpora);
    let Some(path) = &args.out else {
        return output::unless_pipe_closed(write(&mut io::stdout().lock()));
    };
    if path.exists() && !args.force {
        let cause = format!("{} exists; --force replaces it", path.display());
        return Err(Stop::bad_input(cause));
    }
    atomic::write_with(path, write).map_err(Stop::bad_input)
}

fn write(out: impl Write, header: Option<&About>, corpora: &Corpora) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    if let Some(about) = header {
        out.write_all(json_line(&about.header()).as_bytes())?;
    }
    for row in corpora.rows() {
        out.write_all(json_line(&row.map_err(io::Error::other)?).as_bytes())?;
    }
    out.flush()
}

/// JSON on one line, with an escape for each character that cannot be seen.
fn json_line(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("plain data has a JSON form");
    visible::json(&json) + "\n"
}
