//! `framebreak corpus`.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use serde::Serialize;
use serde_json::json;

use super::{Exit, Stop, output};
use crate::{
    corpus::{self, About, Corpora, CorpusError, Fields, Row, Source, Stats},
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
    fields: Fields,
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

type Rows<'a> = Box<dyn Iterator<Item = Result<Row, CorpusError>> + 'a>;

/// The corpora that the user named, or else the built-in ones.
struct Selected(Option<Corpora>);

impl Selected {
    fn open(Selection { paths, fields }: &Selection) -> Result<Self, Stop> {
        let corpora = Corpora::open(paths, fields)?;
        for note in corpora.notes() {
            output::note(&format!("note: {note}"));
        }
        Ok(Self((!paths.is_empty()).then_some(corpora)))
    }

    fn rows(&self) -> Rows<'_> {
        match &self.0 {
            Some(corpora) => corpora.rows(),
            None => Box::new(corpus::built_in().iter().cloned().map(Ok)),
        }
    }

    fn sources(&self) -> Result<&[Source], CorpusError> {
        match &self.0 {
            Some(corpora) => Ok(corpora.sources()),
            None => corpus::built_in_sources(),
        }
    }
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    match args.action {
        Action::Show(selection) => {
            let selected = Selected::open(&selection)?;
            output::unless_pipe_closed(write_corpus(io::stdout().lock(), None, selected.rows()))
        }
        Action::List(summary) => list(&summary),
        Action::Stats(summary) => summarise(&summary, describe),
        Action::Validate(summary) => summarise(&summary, verdict),
        Action::Import(args) => import(args),
    }?;
    Ok(Exit::Pass)
}

fn list(summary: &Summary) -> Result<(), Stop> {
    let selected = Selected::open(&summary.selection)?;
    let sources = selected.sources()?;
    if summary.json {
        return output::print(&json_line(&json!({"schema": 1, "files": sources})));
    }
    let line = |Source { file, cases, about }: &Source| {
        let details = [
            Some(file),
            about.name.as_ref(),
            about.source.as_ref(),
            about.licence.as_ref(),
        ];
        let details: Vec<_> = details
            .into_iter()
            .flatten()
            .map(|text| visible::line(text))
            .collect();
        format!("{cases:>8}  {}\n", details.join("  "))
    };
    output::print(&format!(
        "   cases  file\n{}",
        sources.iter().map(line).collect::<String>()
    ))
}

fn summarise(summary: &Summary, in_words: fn(&Stats) -> String) -> Result<(), Stop> {
    let stats = Stats::of(Selected::open(&summary.selection)?.rows())?;
    if !summary.json {
        return output::print(&in_words(&stats));
    }
    let mut object = json!(stats);
    object["schema"] = json!(1);
    output::print(&json_line(&object))
}

fn verdict(stats: &Stats) -> String {
    format!("valid: {}\n", totals(stats))
}

fn totals(stats: &Stats) -> String {
    let Stats {
        cases,
        benign,
        with_placeholders,
        duplicates,
        duplicate_ids,
        ..
    } = stats;
    let noun = if *cases == 1 { "case" } else { "cases" };
    format!(
        "{cases} {noun}, {benign} benign, {with_placeholders} with placeholders\n\
         duplicates: {duplicates} by text, {duplicate_ids} by id"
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
        largest_first(
            stats
                .families
                .iter()
                .map(|(name, count)| (name.as_str(), *count))
        ),
        largest_first(stats.scripts.iter().map(|(name, count)| (*name, *count))),
    )
}

fn largest_first<'a>(counts: impl Iterator<Item = (&'a str, u64)>) -> String {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let line = |(name, count)| format!("{count:>8}  {}\n", visible::line(name));
    counts.into_iter().map(line).collect()
}

fn import(args: Import) -> Result<(), Stop> {
    let selected = Selected::open(&args.selection)?;
    let sources = selected.sources()?;
    // Credit that all the files share stays with the copy.
    let shared = sources
        .first()
        .filter(|first| sources.iter().all(|other| other.about == first.about));
    let shared = shared
        .map(|source| source.about.clone())
        .unwrap_or_default();
    let about = About {
        name: args.about.name.or(shared.name),
        source: args.about.source.or(shared.source),
        licence: args.about.licence.or(shared.licence),
    };
    let write = |out: &mut dyn Write| write_corpus(out, Some(&about), selected.rows());
    let Some(path) = &args.out else {
        return output::unless_pipe_closed(write(&mut io::stdout().lock()));
    };
    if path.exists() && !args.force {
        return Err(Stop::bad_input(format!(
            "{} exists; --force replaces it",
            path.display()
        )));
    }
    atomic::write_with(path, write).map_err(Stop::bad_input)
}

fn write_corpus(out: impl Write, header: Option<&About>, rows: Rows<'_>) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    if let Some(about) = header {
        out.write_all(json_line(&about.header()).as_bytes())?;
    }
    for row in rows {
        out.write_all(json_line(&row.map_err(io::Error::other)?.record()).as_bytes())?;
    }
    out.flush()
}

/// JSON on one line, with an escape for each character that cannot be seen.
fn json_line(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("plain data has a JSON form");
    visible::json(&json) + "\n"
}
