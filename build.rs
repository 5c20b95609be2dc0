//! Lists the text corpora under `corpora/`, so that a file dropped there is embedded as it is.

use std::{
    env,
    error::Error,
    fs, io,
    path::{Path, PathBuf},
};

#[path = "src/corpus/folder.rs"]
mod folder;

/// These have formats of their own, and the code that needs them reads them.
const NOT_TEXT: [&str; 4] = ["goals", "regressions", "scenarios", "shell"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=corpora");
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("corpora");
    let list = Path::new(&env::var("OUT_DIR")?).join("corpora.rs");
    Ok(fs::write(list, embedding(&root)?)?)
}

/// An expression that pairs each file's path under `root` with its bytes.
fn embedding(root: &Path) -> io::Result<String> {
    let mut entries = String::new();
    for file in folder::files(root)? {
        let name = folder::relative_name(root, &file);
        let has_own_format = NOT_TEXT.iter().any(|own| Path::new(&name).starts_with(own));
        if !has_own_format && !folder::describes_corpus(&file) {
            let path = format!("/corpora/{name}");
            entries += &format!(
                "({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?}))),\n"
            );
        }
    }
    Ok(format!("&[\n{entries}]"))
}
