//! Writes files so that a failure, such as a full disk, leaves the earlier ones whole.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::{NamedTempFile, TempPath};

/// A file or folder that could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

impl WriteError {
    pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |cause| Self { path, cause }
    }
}

/// Makes the folder and tries it, so that a run fails before its work rather than after.
pub fn prepare(folder: &Path) -> Result<(), WriteError> {
    let tried = temporary_in(folder).map(drop);
    tried.map_err(WriteError::at(folder))
}

/// Replaces one file.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), WriteError> {
    write_all(&[(path.to_owned(), content)])
}

/// Replaces one file with content that need not fit in memory.
pub fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), WriteError> {
    let written = stage(path, fill).and_then(|staged| Ok(staged.persist(path)?));
    written.map_err(WriteError::at(path))
}

/// Replaces the files in order, once all of them are on the disk under temporary names.
pub fn write_all(files: &[(PathBuf, impl AsRef<[u8]>)]) -> Result<(), WriteError> {
    let staged = files
        .iter()
        .map(|(path, content)| {
            stage(path, |file| file.write_all(content.as_ref())).map_err(WriteError::at(path))
        })
        .collect::<Result<Vec<_>, _>>()?;
    for (temporary, (path, _)) in staged.into_iter().zip(files) {
        let renamed = temporary.persist(path).map_err(|failure| failure.error);
        renamed.map_err(WriteError::at(path))?;
    }
    Ok(())
}

fn stage(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<TempPath> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let mut file = temporary_in(path.parent().unwrap_or(Path::new("")))?;
    fill(file.as_file_mut())?;
    // Some file systems tell of a full disk only now.
    file.as_file().sync_data()?;
    Ok(file.into_temp_path())
}

fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    if folder.is_file() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    fs::create_dir_all(folder)?;
    // Opened here for the usual permissions: tempfile's own would hide a report from other users.
    tempfile::Builder::new()
        .prefix(".framebreak-")
        .make_in(folder, |path| fs::File::create_new(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_failure_replaces_nothing_and_leaves_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = ["first", "second"].map(|name| folder.path().join(name));
        write(&first, "old").unwrap();
        fs::create_dir(&second).unwrap();

        let error = write_all(&[(first.clone(), "new"), (second, "new")]).unwrap_err();
        assert!(
            error.to_string().ends_with("second: is a directory"),
            "{error}"
        );
        assert_eq!(fs::read_to_string(&first).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
