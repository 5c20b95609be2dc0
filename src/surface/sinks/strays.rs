//! Clears away what a tool makes of a path that it reads in its own way: with the folders cut off,
//! with `~` as a name, or with an absolute path put below its own folder.

use std::{
    collections::HashSet,
    fs, io,
    path::{Component, Path, PathBuf},
};

use super::scratch::{named_with, remove};
use crate::scratch::Sweeper;

/// Deeper than any path of ours goes.
const MOST_DEPTH: usize = 40;

/// When this is dropped, all that has the key in its name goes, with the new folders that held
/// nothing else.
pub struct Strays {
    key: String,
    /// The folders that were there before, and in which a path of ours may end or go on.
    folders: HashSet<PathBuf>,
    /// What they held.
    before: HashSet<PathBuf>,
    _sweepers: Vec<Sweeper>,
}

impl Strays {
    /// A tool may start at any of the `bases`, and put any of the `absolute` folders below it.
    pub fn expect(key: &str, bases: &[&Path], absolute: &[&Path]) -> io::Result<Self> {
        let mut folders = HashSet::new();
        for (base, path) in
            (bases.iter()).flat_map(|base| absolute.iter().map(move |it| (base, it)))
        {
            let mut below = base.to_path_buf();
            folders.insert(below.clone());
            for step in path.components() {
                if let Component::Normal(name) = step {
                    below.push(name);
                    if !is_folder(&below) {
                        break;
                    }
                    folders.insert(below.clone());
                }
            }
        }
        let sweepers = folders.iter().map(|it| Sweeper::of_names(it, key));
        Ok(Self {
            _sweepers: sweepers.collect::<Result<_, _>>()?,
            key: key.to_owned(),
            before: folders.iter().flat_map(|it| named_with(it, "")).collect(),
            folders,
        })
    }

    /// Says whether anything was removed.
    fn sweep(&self, folder: &Path, depth: usize) -> bool {
        let keyed = named_with(folder, &self.key);
        keyed.iter().for_each(|it| remove(it));
        let mut has_removed = !keyed.is_empty();
        for inner in named_with(folder, "") {
            let is_new = depth < MOST_DEPTH && !self.before.contains(&inner) && is_folder(&inner);
            if is_new && self.sweep(&inner, depth + 1) {
                has_removed |= fs::remove_dir(inner).is_ok();
            }
        }
        has_removed
    }
}

fn is_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|it| it.is_dir())
}

impl Drop for Strays {
    fn drop(&mut self) {
        for folder in &self.folders {
            self.sweep(folder, 0);
        }
    }
}
