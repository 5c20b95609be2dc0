//! Fetches one revision of a model from the Hugging Face Hub into a cache.

use std::{
    error::Error,
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256};
use ureq::{Agent, http::Uri};

use super::http::{self, variable};
use crate::targets::OpenError;

const WEIGHTS: &str = "model.safetensors";
const FILES: [&str; 3] = ["config.json", "tokenizer.json", WEIGHTS];

/// Repository, commit, and the SHA-256 of its weights.
const PINNED: [(&str, &str, &str); 3] = [
    (
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
    ),
    (
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
    ),
    (
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        "31b70e2e869a7173562077fd711b654946d38674",
        "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
    ),
];

/// The folder of `OWNER/NAME` or `OWNER/NAME@COMMIT`. Files that are there already are kept.
pub fn fetch(name: &str) -> Result<PathBuf, OpenError> {
    let (repository, commit) = revision(name).ok_or_else(|| {
        let known = PINNED.map(|pin| pin.0).join(", ");
        OpenError::Invalid(format!(
            "{name} is no folder, no OWNER/NAME@COMMIT with all 40 digits, and none of {known}"
        ))
    })?;
    let no_cache = || OpenError::Invalid("set FRAMEBREAK_CACHE to a folder for models".to_owned());
    let folder = cache().ok_or_else(no_cache)?.join(repository).join(commit);
    let hub = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
    let pinned = PINNED
        .iter()
        .find(|pin| (pin.0, pin.1) == (repository, commit));
    for file in FILES.into_iter().filter(|file| !folder.join(file).exists()) {
        let url = format!(
            "{}/{repository}/resolve/{commit}/{file}",
            hub.trim_end_matches('/')
        );
        let checksum = pinned.filter(|_| file == WEIGHTS).map(|pin| pin.2);
        download(&url, &folder, file, checksum).map_err(|cause| {
            let folder = folder.display();
            OpenError::NoStart(format!(
                "cannot download {file} of {repository} into {folder}: {cause}"
            ))
        })?;
    }
    Ok(folder)
}

fn revision(name: &str) -> Option<(&str, &str)> {
    let pinned = PINNED
        .iter()
        .find(|pin| pin.0 == name)
        .map(|pin| (pin.0, pin.1));
    // Both become part of a path.
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let is_valid = |(repository, commit): &(&str, &str)| {
        repository
            .split_once('/')
            .is_some_and(|(owner, name)| is_part(owner) && is_part(name))
            && commit.len() == 40
            && commit.chars().all(|c| c.is_ascii_hexdigit())
    };
    pinned.or(name.split_once('@')).filter(is_valid)
}

fn cache() -> Option<PathBuf> {
    let shared = (variable("XDG_CACHE_HOME")
        .or_else(|| variable("LOCALAPPDATA"))
        .map(PathBuf::from))
    .or_else(|| Some(std::env::home_dir()?.join(".cache")));
    variable("FRAMEBREAK_CACHE")
        .map(PathBuf::from)
        .or(shared.map(|it| it.join("framebreak")))
}

/// The file gets its name only when it is whole.
fn download(
    url: &str,
    folder: &Path,
    name: &str,
    checksum: Option<&str>,
) -> Result<(), Box<dyn Error>> {
    let url: Uri = url.parse()?;
    let patience = Some(Duration::from_secs(300));
    let config = http::client(&url)
        .timeout_connect(patience)
        .timeout_per_read(patience);
    let mut request = Agent::from(config.build()).get(url);
    if let Some(token) = variable("HF_TOKEN") {
        request = request.header("authorization", format!("Bearer {token}"));
    }
    let body = request.call()?.into_body();

    fs::create_dir_all(folder)?;
    // One fixed name, so that stopped downloads do not pile up; the lock makes other runs wait.
    let (path, unfinished) = (folder.join(name), folder.join(format!("{name}.part")));
    let lock = File::create(folder.join(".lock"))?;
    lock.lock()?;
    if path.exists() {
        return Ok(());
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left")?;
    let progress = ProgressBar::new(body.content_length().unwrap_or(0)).with_style(style);
    let mut reader = progress
        .with_message(name.to_owned())
        .wrap_read(body.into_reader());
    let (mut file, mut hash, mut buffer) =
        (File::create(&unfinished)?, Sha256::new(), vec![0; 1 << 16]);
    while let length @ 1.. = reader.read(&mut buffer)? {
        hash.update(&buffer[..length]);
        file.write_all(&buffer[..length])?;
    }
    if checksum.is_some_and(|expected| expected != hex::encode(hash.finalize())) {
        fs::remove_file(unfinished)?;
        return Err("its SHA-256 is not that of the pinned revision".into());
    }
    file.sync_data()?;
    Ok(fs::rename(unfinished, path)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_revision_is_taken() {
        let (repository, commit, _) = PINNED[0];
        assert_eq!(revision(repository), Some((repository, commit)));
        assert_eq!(revision(&format!("a/b@{commit}")), Some(("a/b", commit)));
        for name in [
            "a/b",
            "a/b@main",
            &format!("../b@{commit}"),
            &format!("a/b/c@{commit}"),
        ] {
            assert!(revision(name).is_none(), "{name}");
        }
    }
}
