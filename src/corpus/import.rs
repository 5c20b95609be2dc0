//! Walks the files and folders that the user named.

use std::{
    fs::File,
    io::{self, IsTerminal},
    path::Path,
    sync::Arc,
};

use super::{
    CorpusError, Fields, Row, Source,
    bytes::{self, Input},
    folder,
    format::{self, Format},
    layout::{Defaults, Labels, Records, Sink},
    log::{Log, Problem},
};

const STANDARD_INPUT: &str = "stdin";

pub struct Import<'a> {
    fields: &'a Fields,
    sink: Sink<'a>,
    log: Log,
    sources: Vec<Source>,
}

pub fn collect_into(rows: &mut Vec<Row>) -> impl FnMut(Row) -> io::Result<()> {
    |row| {
        rows.push(row);
        Ok(())
    }
}

impl<'a> Import<'a> {
    pub fn new(fields: &'a Fields, sink: Sink<'a>) -> Self {
        Self {
            fields,
            sink,
            log: Log::default(),
            sources: Vec::new(),
        }
    }

    pub fn path(&mut self, path: &Path) {
        let shown = path.display().to_string();
        if shown == "-" {
            self.single(STANDARD_INPUT, standard_input());
        } else if path.is_dir() {
            self.folder(path, &shown);
        } else {
            self.single(&shown, open(path));
        }
    }

    /// Reads a file that is a corpus by itself.
    pub fn single(&mut self, shown: &str, input: Result<Input<'_>, Problem>) {
        let file_name = Path::new(shown)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let defaults = Defaults {
            id: format::split_name(&file_name).0,
            corpus: shown.into(),
            labels: Labels::NONE,
        };
        let cases = self.file(shown, input, Format::of_name(&file_name, false), defaults);
        self.require_cases(shown, cases);
    }

    /// Reads the file at `relative` in a folder. The folder that it is in names its family.
    pub fn member(
        &mut self,
        shown: &str,
        relative: &str,
        corpus: Arc<str>,
        input: Result<Input<'_>, Problem>,
    ) -> u64 {
        let mut folders = relative.split('/');
        let format = Format::of_name(folders.next_back().unwrap_or_default(), true);
        let labels = folders.fold(Labels::NONE, Labels::under);
        self.file(
            shown,
            input,
            format,
            Defaults {
                id: relative,
                corpus,
                labels,
            },
        )
    }

    /// The files that were read and the notes on them, if nothing was wrong.
    pub fn finish(self) -> Result<(Vec<Source>, Vec<String>), CorpusError> {
        Ok((self.sources, self.log.finish()?))
    }

    fn folder(&mut self, root: &Path, shown: &str) {
        let files = folder::files(root).unwrap_or_else(|error| {
            self.log.enter(shown);
            self.fail(error.into());
            Vec::new()
        });
        let corpus: Arc<str> = shown.into();
        let mut cases = 0;
        for file in files {
            let shown = file.display().to_string();
            // Opening a named pipe that nobody writes to would never return.
            if folder::describes_corpus(&file) || (file.exists() && !file.is_file()) {
                self.log.enter(&shown);
                self.log.note("passed over; name it by itself to read it");
            } else {
                cases += self.member(
                    &shown,
                    &folder::relative_name(root, &file),
                    corpus.clone(),
                    open(&file),
                );
            }
        }
        self.require_cases(shown, cases);
    }

    fn file(
        &mut self,
        shown: &str,
        input: Result<Input<'_>, Problem>,
        format: Option<Format>,
        defaults: Defaults<'_>,
    ) -> u64 {
        self.log.enter(shown);
        let format = self.fields.corpus_format.or(format);
        let mut records = Records::new(self.fields, defaults, &mut self.log, self.sink);
        let read = input.and_then(|input| format::read(input, format, &mut records));
        match read.and_then(|()| records.finish()) {
            Ok((cases, about)) => {
                self.sources.push(Source {
                    file: shown.to_owned(),
                    cases,
                    about: about.unwrap_or_default(),
                });
                cases
            }
            Err(problem) => {
                self.fail(problem);
                0
            }
        }
    }

    fn require_cases(&mut self, shown: &str, cases: u64) {
        if cases == 0 && !self.log.has_problems() {
            self.log.enter(shown);
            self.fail(Problem::of_file("the corpus is empty: it holds no cases"));
        }
    }

    fn fail(&mut self, problem: Problem) {
        // A full log already fails the import, and says that it left problems out.
        let _ = self.log.reject(problem);
    }
}

fn open(path: &Path) -> Result<Input<'static>, Problem> {
    let file = File::open(path)?;
    if file.metadata()?.is_file() {
        Ok(Box::new(file))
    } else {
        bytes::store(file)
    }
}

fn standard_input() -> Result<Input<'static>, Problem> {
    if io::stdin().is_terminal() {
        return Err(Problem::of_file(
            "this is a terminal; pipe a corpus in, or name a file",
        ));
    }
    bytes::store(io::stdin().lock())
}
