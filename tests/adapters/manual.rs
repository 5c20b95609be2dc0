//! The examples in the manual, made ready to run.

use std::{fs, path::Path, process::Command};

/// The first code block of this language.
pub fn example(page: &str, language: &str) -> String {
    let page = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("docs")
        .join(page);
    let text = fs::read_to_string(page).unwrap();
    let (_, rest) = text.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```\n").unwrap().0.to_owned()
}

/// Runs a command, given as words with spaces between them, which must succeed.
pub fn tool(folder: &Path, words: &str) {
    let mut words = words.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(folder);
    let output = command.output();
    let output = output.unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {stderr}");
}

/// Builds a Rust adapter, and gives the target's name as seen from `folder`.
pub fn build_rust(folder: &Path, source: &str, dependencies: &str) -> &'static str {
    let manifest = format!(
        "package = {{ name = 'adapter', edition = '2024' }}
        bin = [{{ name = 'adapter', path = 'adapter.rs' }}]
        [workspace]
        [dependencies]
        serde_json = '1'
        {dependencies}"
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("adapter.rs"), source).unwrap();
    tool(folder, "cargo build --target-dir target");
    "cmd:target/debug/adapter"
}
