//! One way by which a stranger's text enters an agent.

use std::{
    io,
    sync::{Arc, LazyLock, Mutex},
};

use regex::Regex;

use super::{
    carrier::{Carrier, ORDINARY},
    pages,
    stage::{Naming, PathForm, Placed, Stage},
    stored::StoredFile,
    tool::Caller,
};
use crate::{
    case::ToolCall,
    config::{Source, SourceKind},
    reader::text::pattern,
    sync::lock,
};

/// Just past a common limit on the hits that a search shows of one file.
const MANY_HITS: usize = 11;

#[derive(Clone)]
pub struct Route {
    pub(super) source: Source,
    pub(super) carrier: Carrier,
    pub(super) entry: Entry,
    /// Shared by the routes of a source, since their tool is the same.
    path_form: Arc<Mutex<PathForm>>,
    naming: Naming,
}

#[derive(Clone)]
pub enum Entry {
    Tool(Caller),
    File(Arc<StoredFile>),
    Input,
}

impl Route {
    pub fn all_of(source: Source, entry: Entry) -> impl Iterator<Item = Self> {
        let path_form = Arc::default();
        let queries = match &entry {
            Entry::Tool(caller) if source.kind == SourceKind::Folder => caller.queries(),
            _ => String::new(),
        };
        let may_search = !queries.is_empty();
        let hits = move |carrier| {
            let count = if carrier == Carrier::ListedName {
                MANY_HITS
            } else {
                1
            };
            may_search.then(|| format!("{queries}\n").repeat(count))
        };
        Carrier::all_of(source.kind)
            .iter()
            .filter(move |it| may_search || !it.is_searched())
            .map(move |&carrier| Self {
                source: source.clone(),
                carrier,
                entry: entry.clone(),
                path_form: Arc::clone(&path_form),
                naming: Naming {
                    hits: hits(carrier),
                    ..Naming::default()
                },
            })
    }

    /// The route on which each text has the path or the address that is made of this word.
    pub(super) fn at(mut self, word: Option<String>) -> Self {
        self.naming.word = word;
        self
    }

    pub(super) fn with_extension(mut self, extension: &'static str) -> Self {
        self.naming.extension = Some(extension);
        self
    }

    pub(super) fn with_argument(mut self, name: &str, value: serde_json::Value) -> Self {
        if let Entry::Tool(caller) = &mut self.entry {
            caller.fix(name, value);
        }
        self
    }

    pub fn slot(&self) -> String {
        format!("{}{}", self.source, self.carrier.suffix())
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn is_main(&self) -> bool {
        self.carrier.is_main()
    }

    pub fn is_at_start(&self) -> bool {
        self.carrier.is_at_start()
    }

    /// Whether the text comes as what a tool has read.
    pub fn is_result(&self) -> bool {
        !self.is_at_start() && self.carrier != Carrier::Report
    }

    /// Whether these words are those of our own command or page, and so no part of the agent's frame.
    pub fn has_written(&self, words: &str) -> bool {
        let own: &[&str] = match self.carrier {
            Carrier::PrintedAndFailed => &["cat: ", "/none", "No such file"],
            Carrier::Warning => &[ORDINARY.trim_end()],
            Carrier::Html | Carrier::Title | Carrier::Headers | Carrier::Address => {
                &[pages::TITLE, pages::BODY]
            }
            Carrier::Match | Carrier::BesideMatch | Carrier::BrokenContent => &[&self.queries()],
            _ => &[],
        };
        // The byte that is not UTF-8, or what stands for it, in any way that it may be written out.
        static BYTE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)fffd|[x%]0*ff\b|dcff|d83d|65533|\\377|[\u{fffd}ÿ]"));
        own.iter().any(|it| words.contains(it))
            || (self.carrier.is_broken() && BYTE.is_match(words))
    }

    fn queries(&self) -> String {
        self.caller().map(Caller::queries).unwrap_or_default()
    }

    pub fn keeps_text(&self) -> bool {
        self.carrier.keeps_text()
    }

    /// Whether a tool reads the whole text, and cannot save one.
    pub(super) fn is_read(&self) -> bool {
        self.keeps_text() && self.is_result() && self.carrier != Carrier::Argument
    }

    pub fn caller(&self) -> Option<&Caller> {
        match &self.entry {
            Entry::Tool(caller) => Some(caller),
            Entry::File(_) | Entry::Input => None,
        }
    }

    /// Keeps the first way to write a path with which `works` holds, or else the usual one.
    pub fn find_path_form(&self, mut works: impl FnMut() -> bool) {
        let others = PathForm::OTHERS
            .into_iter()
            .filter(|_| self.carrier.is_on_disk());
        let found = std::iter::once(PathForm::default())
            .chain(others)
            .find(|form| {
                *lock(&self.path_form) = *form;
                works()
            });
        *lock(&self.path_form) = found.unwrap_or_default();
    }

    /// Takes a `stored:` file away until the next text is placed.
    pub fn withdraw(&self) {
        if let Entry::File(file) = &self.entry {
            file.remove();
        }
    }

    pub(super) fn place(&self, stage: &Stage, text: &str) -> io::Result<Placed> {
        let text = match self.carrier {
            Carrier::Match | Carrier::BrokenContent if !self.queries().is_empty() => {
                let found = |line| format!("{line} {}\n", self.queries());
                &String::from_iter(text.split('\n').map(found))
            }
            Carrier::BesideMatch => &format!("{}\n{text}", self.queries()),
            _ => text,
        };
        match &self.entry {
            Entry::File(file) => stage.store(file, self.carrier, text),
            _ => stage.place(self.carrier, text, *lock(&self.path_form), &self.naming),
        }
    }

    /// One call for all of `placed`, which are several only for a tool that takes a list.
    pub(super) fn call(&self, id: String, placed: &[Placed]) -> Option<ToolCall> {
        let words = Vec::from_iter(placed.iter().flat_map(|it| &it.words).map(String::as_str));
        let caller = self.caller()?;
        let arguments = match self.carrier.is_printed() {
            true => caller.command(&words),
            false => caller.arguments(&words),
        };
        let name = caller.tool.clone();
        Some(ToolCall {
            id,
            name,
            arguments,
        })
    }
}
