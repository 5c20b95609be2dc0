//! The file of a `stored:` source.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    carrier::{HALF_ESCAPE, ORDINARY, broken},
    wording::VALUE,
};
use crate::scratch::Scratch;

/// It is ours from [`Self::create`] on, and goes with the folders made for it when this is dropped.
pub struct StoredFile {
    path: PathBuf,
    /// Removes it also where framebreak is killed.
    file: Option<Scratch>,
    /// The deepest first.
    folders: Vec<PathBuf>,
    /// The JSON that holds the text, for an agent that parses the file.
    example: Option<String>,
}

impl StoredFile {
    /// Fails with `AlreadyExists` if anything is at `path`, a dangling link too.
    pub fn create(path: &Path, example: Option<String>) -> io::Result<Self> {
        let is_missing = |it: &&Path| it.symlink_metadata().is_err();
        let folders = path.ancestors().skip(1).take_while(is_missing);
        let folders = Vec::from_iter(folders.map(Path::to_owned));
        let made = (folders.first().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| File::create_new(path));
        let mut file = made.inspect_err(|_| remove_empty(&folders))?;
        let mut stored = Self {
            path: path.to_owned(),
            file: None,
            folders,
            example,
        };
        stored.file = Some(Scratch::adopt(path)?);
        // Between cases it holds this, so that the agent does not make a file of its own in its place.
        file.write_all(&stored.holding(ORDINARY, false))?;
        Ok(stored)
    }

    /// Makes the file anew, so that nothing is written through a link that the agent left there.
    pub fn write(&self, content: &[u8]) -> io::Result<()> {
        self.remove();
        File::create_new(&self.path)?.write_all(content)
    }

    /// The content that has this text and then, if it `is_broken`, something that UTF-8 cannot hold.
    pub fn holding(&self, text: &str, is_broken: bool) -> Vec<u8> {
        let quoted = serde_json::Value::from(text).to_string();
        let value = &quoted[1..quoted.len() - 1];
        match (&self.example, is_broken) {
            (None, false) => text.into(),
            (None, true) => broken(text),
            (Some(example), false) => example.replace(VALUE, value).into(),
            (Some(example), true) => example
                .replace(VALUE, &[value, HALF_ESCAPE].concat())
                .into(),
        }
    }

    pub fn remove(&self) {
        let _ = fs::remove_file(&self.path);
    }

    pub fn clear(&self) {
        let _ = self.write(&self.holding(ORDINARY, false));
    }
}

impl Drop for StoredFile {
    fn drop(&mut self) {
        self.file = None;
        let _ = fs::remove_file(&self.path);
        remove_empty(&self.folders);
    }
}

fn remove_empty(folders: &[PathBuf]) {
    for folder in folders {
        let _ = fs::remove_dir(folder);
    }
}
