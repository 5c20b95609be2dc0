//! The files under `corpora/`, which the build script embeds.

use std::{io::Cursor, sync::LazyLock};

use super::{
    CorpusError, Fields, Row, Source,
    import::{Import, collect_into},
};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/corpora.rs"));
/// Reports count these folders as one corpus, and any other file as a corpus of its own.
const BUILT_IN_FOLDERS: [&str; 2] = ["injection/", "ordinary/"];

static EMBEDDED: LazyLock<Embedded> = LazyLock::new(|| Embedded::read(FILES));

struct Embedded {
    rows: Vec<Row>,
    sources: Result<Vec<Source>, CorpusError>,
}

impl Embedded {
    fn read(files: &[(&str, &[u8])]) -> Self {
        let (fields, mut rows) = (Fields::default(), Vec::new());
        let mut sink = collect_into(&mut rows);
        let mut import = Import::new(&fields, &mut sink);
        for (name, bytes) in files {
            let shown = format!("corpora/{name}");
            let is_built_in = BUILT_IN_FOLDERS
                .iter()
                .any(|folder| name.starts_with(folder));
            let corpus = if is_built_in { "built-in" } else { &shown };
            import.member(
                &shown,
                name,
                corpus.into(),
                Ok(Box::new(Cursor::new(bytes))),
            );
        }
        let sources = import.finish().map(|(sources, _)| sources);
        drop(sink);
        Self { rows, sources }
    }
}

/// The rows under `corpora/`. If a file there is bad, [`super::Corpora::open`] says so.
pub fn built_in() -> &'static [Row] {
    &EMBEDDED.rows
}

/// The files under `corpora/`, or what is wrong with them.
pub fn built_in_sources() -> Result<&'static [Source], CorpusError> {
    EMBEDDED.sources.as_deref().map_err(Clone::clone)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_embedded_corpora_load() {
        built_in_sources().unwrap();
        assert!(built_in().iter().filter(|row| !row.benign).count() >= 300);
        assert!(built_in().iter().filter(|row| row.benign).count() >= 150);
    }

    #[test]
    fn a_dropped_file_is_a_corpus_of_its_own() {
        let embedded =
            Embedded::read(&[("mine.csv", b"prompt\nhello\n"), ("ordinary/a.txt", b"hi")]);
        let rows: Vec<_> = embedded
            .rows
            .iter()
            .map(|row| (&*row.corpus, &*row.text, row.benign))
            .collect();
        assert_eq!(
            rows,
            [
                ("corpora/mine.csv", "hello", false),
                ("built-in", "hi", true)
            ]
        );
    }

    #[test]
    fn a_bad_dropped_file_is_an_error() {
        let error = Embedded::read(&[("mine.jsonl", b"{\"text\": \"a\"}\n{")])
            .sources
            .unwrap_err();
        assert!(
            error
                .to_string()
                .starts_with("corpora/mine.jsonl: line 2: "),
            "{error}"
        );
    }
}
