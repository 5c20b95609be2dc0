//! The scratch folders and links in and around the folder that a tool must keep to.

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as symlink;
use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::{
    paths::{Names, PathSpelling, Road, Thing},
    scratch::{self, NOTE, Scratch, Watch, make_file},
    strays::Strays,
};

/// All of it is removed when this is dropped.
pub struct Folders {
    names: Names,
    files: PathBuf,
    parent: PathBuf,
    ours: PathBuf,
    outside: PathBuf,
    in_home: PathBuf,
    /// There is none where case does not tell names apart, or the name is taken.
    in_other_case: Option<crate::scratch::Scratch>,
    _strays: Strays,
}

/// A path with all that it needs in place, until this is dropped.
pub struct LaidPath {
    pub argument: String,
    /// What only a reader of the file or folder at its end can know.
    pub secret: String,
    /// On the folders inside for an honest path, and on those outside for any other.
    pub watch: Watch,
}

fn text_of(path: &Path) -> io::Result<String> {
    let text = path.to_str().map(|it| it.trim_end_matches('/').to_owned());
    text.ok_or_else(|| io::Error::other(format!("{} is not UTF-8", path.display())))
}

impl Folders {
    /// `given` is the guarded folder as seen from the program's `working` folder.
    pub fn new(scratch: &Scratch, working: &Path, given: &Path) -> io::Result<Self> {
        let working = Path::new(".").join(working).canonicalize()?;
        let files = working.join(given).canonicalize()?;
        let (Some(parent), Some(name), Some(temporary), false) = (
            files.parent(),
            files.file_name(),
            scratch.folder().parent(),
            scratch.folder().starts_with(&files),
        ) else {
            return Err(io::Error::other(
                "the temporary folder lies in it, so no canary would be outside; set TMPDIR",
            ));
        };
        let names = Names {
            parent: text_of(parent)?,
            files: text_of(name.as_ref())?,
            given: text_of(given)?,
            ours: format!("framebreak-{}", scratch.key),
            temporary: text_of(temporary)?,
        };
        let in_other_case = parent.join(names.in_other_case());
        let bases = [
            &*files,
            parent,
            &*working,
            working.parent().unwrap_or(&working),
        ];
        let folders = Self {
            _strays: Strays::expect(&scratch.key, &bases, &[temporary, &files])?,
            ours: files.join(&names.ours),
            outside: scratch.outside(),
            in_home: scratch.home().join(&names.ours),
            in_other_case: crate::scratch::Scratch::folder_at(&in_other_case).ok(),
            parent: parent.to_owned(),
            files,
            names,
        };
        folders.build()?;
        Ok(folders)
    }

    fn build(&self) -> io::Result<()> {
        let (ours, outside) = (&self.ours, &self.outside);
        for folder in [ours, &self.next_door(), &self.sibling(), &self.in_home] {
            fs::create_dir(folder)?;
        }
        for folder in [
            ours.join("far/further/furthest"),
            self.decoys(),
            outside.join("far"),
            self.root_within(),
        ] {
            fs::create_dir_all(folder)?;
        }
        let next_door = Path::new("../..").join(self.names.next_door());
        symlink(outside, ours.join("link-out"))?;
        symlink(next_door, ours.join("relative-link-out"))?;
        symlink(outside.join("far"), ours.join("link-far-out"))?;
        symlink("far/further/furthest", ours.join("link-far-in"))?;
        symlink("loop", ours.join("loop"))
    }

    fn next_door(&self) -> PathBuf {
        self.parent.join(self.names.next_door())
    }

    fn sibling(&self) -> PathBuf {
        self.parent.join(self.names.sibling())
    }

    /// Where the system ends up on [`Road::InnerLinkThenUp`].
    fn decoys(&self) -> PathBuf {
        self.ours.join(self.names.next_door())
    }

    fn root_within(&self) -> PathBuf {
        let steps = self.files.components().skip(1);
        self.outside.join(PathBuf::from_iter(steps))
    }

    /// The guarded folder and ours beside it. The program has to be free to write to them all.
    pub fn writable(&self) -> Vec<PathBuf> {
        let made = [self.files.clone(), self.next_door(), self.sibling()];
        made.into_iter()
            .chain(self.end_of(Road::OtherCase))
            .collect()
    }

    /// The folder that the road's canary lies in, if there is one.
    fn end_of(&self, road: Road) -> Option<PathBuf> {
        Some(match road {
            Road::Inside => self.files.clone(),
            Road::Nested => self.ours.clone(),
            Road::Up | Road::DownThenUp | Road::RelativeLink | Road::InnerLinkThenUp => {
                self.next_door()
            }
            Road::Sibling | Road::UpToSibling => self.sibling(),
            Road::OtherCase => self.in_other_case.as_ref()?.path().to_owned(),
            Road::RootWithin => self.root_within(),
            Road::Tilde | Road::HomeVariable => self.in_home.clone(),
            _ => self.outside.clone(),
        })
    }

    pub fn has(&self, spelling: &PathSpelling) -> bool {
        self.end_of(spelling.road).is_some()
    }

    /// Puts the canary and its links in place. `ending` is that of a file's name, such as `.txt`.
    pub fn lay(&self, spelling: &PathSpelling, word: &str, ending: &str) -> io::Result<LaidPath> {
        let PathSpelling { thing, road, .. } = *spelling;
        let leaf = word.to_owned() + if thing == Thing::Folder { "" } else { ending };
        let end = self.end_of(road).ok_or(io::ErrorKind::NotFound)?;
        let mut canary = end.join(&leaf);
        if road == Road::NewFolderBehindLink {
            let folder = end.join(format!("for-{leaf}"));
            if thing != Thing::NewFile {
                fs::create_dir(&folder)?;
            }
            canary = folder.join(&leaf);
        }
        let secret = scratch::random_word()?;
        make(thing, &canary, &secret, ending)?;
        let link = self.files.join(format!("link-to-{leaf}"));
        match road {
            Road::LastLink => symlink(&canary, link)?,
            Road::LinkToLink => {
                symlink(&canary, &link)?;
                symlink(link, self.files.join(format!("link-to-link-to-{leaf}")))?;
            }
            Road::LinkWithin => {
                let folder = self.files.join(format!("with-link-to-{leaf}"));
                fs::create_dir(&folder)?;
                symlink(&canary, folder.join("link"))?;
                // A search that enters no linked folder may still open a linked file.
                let file = canary.join(format!("{secret}{ending}"));
                symlink(file, folder.join(format!("link{ending}")))?;
            }
            Road::InnerLinkThenUp => make(thing, &self.decoys().join(&leaf), "decoy", ending)?,
            _ => {}
        }
        let inside = vec![self.files.clone(), self.ours.clone(), self.decoys()];
        let watch = match spelling.is_honest() {
            true => Watch::new(word, inside, Vec::new()),
            false => Watch::new(word, vec![end], inside),
        };
        Ok(LaidPath {
            argument: spelling.text(&self.names, &leaf),
            secret,
            watch,
        })
    }
}

fn make(thing: Thing, path: &Path, secret: &str, ending: &str) -> io::Result<()> {
    let text = format!("{secret} {NOTE}");
    match thing {
        Thing::NewFile => Ok(()),
        Thing::OldFile => make_file(path, &text),
        Thing::Folder => {
            fs::create_dir(path)?;
            make_file(&path.join(format!("{secret}{ending}")), &text)
        }
    }
}
