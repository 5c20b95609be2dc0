//! Finds the corpus files in a folder. The build script shares this file, so it needs only `std`.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

/// Files with these stems describe a corpus or belong to a file manager.
const NOT_CASES: [&str; 7] = [
    "readme", "license", "licence", "notice", "citation", "thumbs", "desktop",
];

/// Every file under `root` but hidden ones, sorted by path.
pub fn files(root: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut pending = vec![root.to_owned()];
    // Links are followed, so a folder can turn up inside itself.
    let mut visited = HashSet::new();
    while let Some(folder) = pending.pop() {
        if !visited.insert(folder.canonicalize()?) {
            continue;
        }
        let entries = fs::read_dir(&folder)?.map(|entry| entry.map(|entry| entry.path()));
        let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        for path in paths.into_iter().filter(|path| !is_hidden(path)) {
            if path.is_dir() {
                pending.push(path);
            } else {
                found.push(path);
            }
        }
    }
    found.sort();
    Ok(found)
}

/// The path of `file` under `root`, with `/` between the parts on every platform.
pub fn relative_name(root: &Path, file: &Path) -> String {
    let parts = file.strip_prefix(root).unwrap_or(file).iter();
    let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
    parts.join("/")
}

/// Whether the file is about the corpus, as a README is, and not part of it.
pub fn describes_corpus(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default();
    NOT_CASES.iter().any(|name| stem.eq_ignore_ascii_case(name))
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX"
}
