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

/// Every file under `root` but hidden ones and those that describe the corpus, sorted by path.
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
        for path in paths.into_iter().filter(|path| !is_passed_over(path)) {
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

fn is_passed_over(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    let stem = stem.to_string_lossy().to_lowercase();
    let is_hidden = stem.starts_with('.') || stem.starts_with("~$") || stem == "__macosx";
    is_hidden || (NOT_CASES.contains(&stem.as_str()) && !path.is_dir())
}
