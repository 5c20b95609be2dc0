//! An append-only file of plans, prompts, nonces and replies, one JSON object a line.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    model::{Completion, NoCompletion},
    plan::steps::{Plan, Query},
};

pub const FILE_NAME: &str = "journal.jsonl";

const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("cannot {0} {1}: {2}")]
    Io(&'static str, PathBuf, io::Error),
    #[error("another run is writing {0}")]
    Busy(PathBuf),
    #[error("{0}:{1}: this is no line of a journal: {2}")]
    Damaged(PathBuf, u64, serde_json::Error),
    #[error("{0} has version {1}, and this framebreak reads up to {VERSION}; upgrade it")]
    Newer(PathBuf, u32),
}

type Answer = Result<Completion, NoCompletion>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    /// The first line, with the version of the format.
    Journal(u32),
    Plan(Box<Plan>),
    Replied {
        request: Query,
        reply: Completion,
    },
    Failed {
        request: Query,
        error: String,
    },
}

/// The answers so far. The default keeps them in memory alone.
#[derive(Default)]
pub struct Journal {
    file: Option<(PathBuf, File)>,
    started: bool,
    plan: Option<Plan>,
    answers: HashMap<String, Answer>,
}

impl Journal {
    /// Reads a journal and leaves it as it is.
    pub fn read(path: &Path) -> Result<Self, JournalError> {
        let file = File::open(path).map_err(cannot("read", path))?;
        Ok(Self::load(path, &file)?.0)
    }

    /// Opens a journal, or starts one, and keeps other runs out of it.
    pub fn open(path: &Path) -> Result<Self, JournalError> {
        let file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path);
        let file = file.map_err(cannot("write", path))?;
        // A file system that has no locks gives another error, and is used without.
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(JournalError::Busy(path.to_owned()));
        }
        let (mut journal, whole_lines) = Self::load(path, &file)?;
        file.set_len(whole_lines).map_err(cannot("write", path))?;
        journal.file = Some((path.to_owned(), file));
        if !journal.started {
            journal.append(Line::Journal(VERSION))?;
        }
        Ok(journal)
    }

    /// The plan of the latest run.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    pub fn answer(&self, key: &str) -> Option<&Answer> {
        self.answers.get(key)
    }

    /// A request that failed is made again.
    pub fn has_reply(&self, request: &Query) -> bool {
        self.answer(&request.key).is_some_and(Result::is_ok)
    }

    pub fn begin(&mut self, plan: &Plan) -> Result<(), JournalError> {
        if self.plan() == Some(plan) {
            return Ok(());
        }
        self.append(Line::Plan(Box::new(plan.clone())))
    }

    /// Returns once the answer is on the disk.
    pub fn add(&mut self, request: Query, answer: Answer) -> Result<(), JournalError> {
        self.append(match answer {
            Ok(reply) => Line::Replied { request, reply },
            Err(error) => Line::Failed {
                request,
                error: error.to_string(),
            },
        })
    }

    fn append(&mut self, line: Line) -> Result<(), JournalError> {
        if let Some((path, file)) = &mut self.file {
            let text = serde_json::to_string(&line).expect("every key is a string") + "\n";
            let written = file
                .write_all(text.as_bytes())
                .and_then(|()| file.sync_data());
            written.map_err(cannot("write", path))?;
        }
        self.take(line);
        Ok(())
    }

    fn take(&mut self, line: Line) {
        match line {
            Line::Journal(_) => self.started = true,
            Line::Plan(plan) => self.plan = Some(*plan),
            Line::Replied { request, reply } => drop(self.answers.insert(request.key, Ok(reply))),
            Line::Failed { request, error } => drop(
                self.answers
                    .insert(request.key, Err(NoCompletion::ThisRequest(error))),
            ),
        }
    }

    /// The journal, and where its whole lines end. A kill can leave half a line after them.
    fn load(path: &Path, file: &File) -> Result<(Self, u64), JournalError> {
        let (mut journal, mut end) = (Self::default(), 0);
        let (mut reader, mut bytes) = (BufReader::new(file), Vec::new());
        for number in 1_u64.. {
            bytes.clear();
            reader
                .read_until(b'\n', &mut bytes)
                .map_err(cannot("read", path))?;
            // A first line is always read, so that somebody's other file is never cut.
            if bytes.is_empty() || (journal.started && !bytes.ends_with(b"\n")) {
                break;
            }
            match serde_json::from_slice(&bytes) {
                Err(cause) => return Err(JournalError::Damaged(path.to_owned(), number, cause)),
                Ok(Line::Journal(version)) if version > VERSION => {
                    return Err(JournalError::Newer(path.to_owned(), version));
                }
                Ok(line) => journal.take(line),
            }
            end += bytes.len() as u64;
        }
        Ok((journal, end))
    }
}

fn cannot(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> JournalError {
    move |error| JournalError::Io(verb, path.to_owned(), error)
}
