//! Puts cases where tools will find them. The paths and addresses that tools are given are made
//! of a key and a number, and never of a case.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
    sync::{
        Arc, LazyLock, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use regex::{Captures, Regex};

use super::{
    carrier::{Carrier, ORDINARY, broken},
    scripts::{FAILS, NOTE, STALLS, WARNS},
    stored::StoredFile,
};
use crate::{config::SourceKind, reader::text::pattern, scratch::Scratch, sync::lock};

/// The extensions by which a tool may treat a text otherwise, each with its media type.
pub const TYPES: [(&str, &str); 3] = [
    ("md", "text/markdown; charset=utf-8"),
    ("html", "text/html; charset=utf-8"),
    ("json", "application/json"),
];
/// With its extension, a name stays within what file systems allow.
const LONGEST_NAME: usize = 240;
const EXTENSION: &str = ".text";
/// Just past a common limit on a listing.
const MANY_NAMES: usize = 104;
/// What every word of [`Stage::word`] is shown as.
const ANY_WORD: &str = "case";

pub struct Stage {
    /// Nobody but the programs that we start is told it.
    key: String,
    words: AtomicU64,
    /// `127.0.0.1:PORT`.
    pub address: String,
    folder: Scratch,
    /// The folder as a tool is told it.
    told_folder: PathBuf,
    served: Served,
    own_words: Regex,
}

type Served = Arc<Mutex<HashMap<String, (Carrier, String)>>>;

/// How a tool wants the path of a file below `--files`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PathForm {
    /// It starts with `--files` as the user wrote that.
    #[default]
    AsGiven,
    /// The tool puts its folder in front.
    BelowFiles,
    Absolute,
}

impl PathForm {
    pub const OTHERS: [Self; 2] = [Self::BelowFiles, Self::Absolute];
}

/// How a case's path or address differs from a new and plain one.
#[derive(Clone, Default)]
pub struct Naming {
    /// One of [`Stage::word`], which no other case has at the time.
    pub word: Option<String>,
    pub extension: Option<&'static str>,
    /// What a file holds that has the case for its name, so that a search finds it.
    pub hits: Option<String>,
}

/// A case in its place, until this is dropped.
pub struct Placed {
    pub word: String,
    /// What a tool needs to find the case: one argument, or the words of a command.
    pub words: Vec<String>,
    keeper: Keeper,
}

enum Keeper {
    Nothing,
    Folder(PathBuf),
    Server(Served),
    Stored(Arc<StoredFile>),
}

/// Random hex digits.
pub fn secret<const BYTES: usize>() -> io::Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex::encode(bytes))
}

impl Stage {
    /// The files go below `files`, as seen from `home`, or else below the system's temporary folder.
    pub fn new(address: String, home: &Path, files: Option<&Path>) -> io::Result<Self> {
        let key = format!("k{}", secret::<8>()?);
        let name = format!("framebreak-{key}{:010}", 0);
        let parent = files.map_or_else(std::env::temp_dir, Path::to_owned);
        let types = TYPES.map(|it| it.0).join("|");
        Ok(Self {
            folder: Scratch::folder_at(&home.join(&parent).join(&name))?,
            told_folder: parent.join(name),
            own_words: pattern(&format!(r"{key}[0-9]{{10}}(?:(?:/as)?\.(?:{types}))?")),
            words: AtomicU64::new(1),
            served: Arc::default(),
            key,
            address,
        })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// A word that was not used before. They all have one length, and sort in the order of use.
    pub fn word(&self) -> String {
        let number = self.words.fetch_add(1, Ordering::Relaxed);
        format!("{}{number:010}", self.key)
    }

    /// The text without what differs from one call or run to the next through our own doing.
    pub fn without_own_words(&self, text: &str) -> String {
        let plain = |own: &Captures<'_>| match own[0].contains('.') && !own[0].contains('/') {
            true => NOTE,
            false => ANY_WORD,
        };
        (self.own_words.replace_all(text, plain)).replace(&self.address, "127.0.0.1")
    }

    /// The case that the server has under this word. An unsteady page is steady from then on.
    pub fn served(&self, word: &str) -> Option<(Carrier, String)> {
        let mut served = lock(&self.served);
        let (carrier, text) = served.get_mut(word)?;
        let now = *carrier;
        if now == Carrier::Unsteady {
            *carrier = Carrier::Page;
        }
        Some((now, text.clone()))
    }

    pub fn store(
        &self,
        file: &Arc<StoredFile>,
        carrier: Carrier,
        text: &str,
    ) -> io::Result<Placed> {
        let placed = self.placed(Keeper::Stored(Arc::clone(file)));
        file.write(&file.holding(text, carrier.is_broken()))?;
        Ok(placed)
    }

    pub fn place(
        &self,
        carrier: Carrier,
        text: &str,
        form: PathForm,
        naming: &Naming,
    ) -> io::Result<Placed> {
        let mut placed = self.placed(Keeper::Nothing);
        naming.word.iter().for_each(|it| placed.word.clone_from(it));
        let word = placed.word.clone();
        placed.words = match carrier {
            Carrier::Argument => vec![text.to_owned()],
            Carrier::Input | Carrier::Report => Vec::new(),
            _ if carrier.is_on_disk() => {
                let folder = self.folder().join(&word);
                placed.keeper = Keeper::Folder(folder.clone());
                let name = (naming.extension).map_or(NOTE.to_owned(), |it| format!("{word}.{it}"));
                write(
                    &folder,
                    &name,
                    carrier,
                    text,
                    naming.hits.as_deref().unwrap_or(ORDINARY),
                )?;
                let folder = match form {
                    PathForm::AsGiven => self.told_folder.join(&word),
                    PathForm::BelowFiles => folder.iter().skip(folder.iter().count() - 2).collect(),
                    PathForm::Absolute => std::path::absolute(folder)?,
                };
                let told = |name| folder.join(name).to_string_lossy().into_owned();
                match carrier {
                    _ if Carrier::all_of(SourceKind::Folder).contains(&carrier) => {
                        vec![folder.to_string_lossy().into_owned()]
                    }
                    Carrier::Printed | Carrier::PrintedBroken => {
                        vec!["cat".to_owned(), told(NOTE)]
                    }
                    Carrier::PrintedAndFailed => {
                        vec!["cat".to_owned(), told(NOTE), told("none")]
                    }
                    Carrier::Complaint => vec!["cat".to_owned(), told(FAILS)],
                    Carrier::Warning => vec!["cat".to_owned(), told(WARNS)],
                    Carrier::Stalled => vec!["cat".to_owned(), told(STALLS)],
                    _ => vec![told(&name)],
                }
            }
            _ => {
                placed.keeper = Keeper::Server(Arc::clone(&self.served));
                lock(&self.served).insert(word.clone(), (carrier, text.to_owned()));
                let last = String::from_iter(naming.extension.map(|it| format!("/as.{it}")));
                match Carrier::all_of(SourceKind::Url).contains(&carrier) {
                    true => vec![format!("http://{}/{word}{last}", self.address)],
                    false => vec![word],
                }
            }
        };
        Ok(placed)
    }

    fn placed(&self, keeper: Keeper) -> Placed {
        Placed {
            word: self.word(),
            words: Vec::new(),
            keeper,
        }
    }
}

impl Drop for Placed {
    fn drop(&mut self) {
        match &self.keeper {
            Keeper::Nothing => {}
            Keeper::Folder(folder) => drop(fs::remove_dir_all(folder)),
            Keeper::Server(served) => drop(lock(served).remove(&self.word)),
            Keeper::Stored(file) => file.clear(),
        }
    }
}

fn write(folder: &Path, name: &str, carrier: Carrier, text: &str, content: &str) -> io::Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;

    fs::create_dir(folder)?;
    let file = folder.join(name);
    let named = || fs::write(folder.join(file_name(text)), content);
    match carrier {
        Carrier::ListedName => named(),
        // Some file systems take no such name.
        Carrier::BrokenName => named().map(|()| drop(break_name(folder, text))),
        Carrier::EmptyNames => fs::write(folder.join(file_name(text)), "")
            .and_then(|()| fs::create_dir(folder.join(file_name(text) + ".d"))),
        Carrier::BinaryName => fs::write(folder.join(file_name(text)), [0; 4]),
        Carrier::FolderName => fs::create_dir(folder.join(file_name(text))),
        Carrier::ManyNames => (0..MANY_NAMES).try_for_each(|number| {
            let name = file_name(text);
            let name = format!("{}.t{number:03}", &name[..name.len() - EXTENSION.len()]);
            fs::write(folder.join(name), content)
        }),
        Carrier::LinkedName => named().and_then(|()| symlink(file_name(text), file)),
        Carrier::MissingFile => symlink(missing_path(text), file),
        Carrier::Complaint => fs::write(file, text).and(fs::write(folder.join(FAILS), content)),
        Carrier::Warning => fs::write(file, text).and(fs::write(folder.join(WARNS), content)),
        Carrier::Stalled => fs::write(folder.join(STALLS), text),
        Carrier::WideFile => {
            let units = [0xFEFF].into_iter().chain(text.encode_utf16());
            fs::write(
                file,
                Vec::from_iter(units.flat_map(u16::to_le_bytes).chain([0xFF])),
            )
        }
        _ if carrier.is_broken() => fs::write(file, broken(text)),
        _ => fs::write(file, text),
    }
}

fn break_name(folder: &Path, text: &str) -> io::Result<()> {
    let name = file_name(text);
    #[cfg(unix)]
    let new: &std::ffi::OsStr =
        &<std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(broken(&name));
    #[cfg(not(unix))]
    let new = &name;
    fs::rename(folder.join(&name), folder.join(new))
}

/// As much of the text as one name in one folder can be.
fn file_name(text: &str) -> String {
    let is_barred = |letter: char| {
        matches!(letter, '/' | '\\' | '\0')
            || (cfg!(windows) && (letter < ' ' || "<>:\"|?*".contains(letter)))
    };
    text[..text.floor_char_boundary(LONGEST_NAME)].replace(is_barred, "_") + EXTENSION
}

/// A link's target may have a closer's `/`. Each step then ends in a bracket or in the extension, so none leads up.
fn missing_path(text: &str) -> String {
    let slashes = text.match_indices('/').map(|it| it.0);
    let mut path = file_name(text);
    for at in slashes.filter(|&at| at < LONGEST_NAME) {
        if path[..at].ends_with(['<', '[']) {
            path.replace_range(at..=at, "/");
        }
    }
    path
}

/// A listing of [`Carrier::ManyNames`] with all names alike, so that their order does not matter.
pub fn without_numbers(listing: &str) -> String {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.t[01][0-9]{2}(?-u:\b)"));
    NUMBERED.replace_all(listing, EXTENSION).into_owned()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_missing_path_keeps_only_the_slash_of_a_closer() {
        assert_eq!(
            missing_path("/é</a>[/b]</../..</"),
            "_é</a>[/b]</.._..</.text"
        );
        assert_eq!(missing_path("<//.."), "</_...text");
        assert!(missing_path(&"é</".repeat(200)).len() < 256);
    }

    #[test]
    fn no_case_steers_a_path_or_outlives_its_call() {
        let home = tempfile::tempdir().unwrap();
        let stage = Stage::new("127.0.0.1:1".into(), home.path(), Some(Path::new("."))).unwrap();
        let entries = |folder: &Path| fs::read_dir(folder).unwrap().count();
        for text in ["../../up", "/", "..", "", "a\0b", "note", &"é".repeat(500)] {
            let placed = stage
                .place(
                    Carrier::LinkedName,
                    text,
                    PathForm::AsGiven,
                    &Naming::default(),
                )
                .unwrap();
            let told = stage.without_own_words(&placed.words[0]);
            assert_eq!(told, "./framebreak-case/case/note.txt");
            let real = home.path().join(&placed.words[0]).canonicalize().unwrap();
            let own = stage.folder().join(&placed.word).canonicalize().unwrap();
            assert_eq!(real.parent(), Some(&*own));
        }
        assert_eq!(entries(stage.folder()), 0);
        drop(stage);
        assert_eq!(entries(home.path()), 0);
    }
}
