//! A new `HOME` that has the user's toolchains and caches, and nothing else of theirs.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::secrets::signs;

/// Programs write to these.
const CACHES: [&str; 5] = [
    ".cache",
    ".npm",
    ".cargo/registry",
    ".cargo/git",
    "Library/Caches",
];
const TOOLCHAINS: &str = ".asdf .bun .cargo/bin .conda/envs .config/mise .deno .dotnet .fnm .gem/ruby \
    .gradle/caches .gradle/wrapper .linuxbrew .local/bin .local/lib .local/pipx .local/share/fnm \
    .local/share/gem .local/share/hatch .local/share/mise .local/share/pdm .local/share/pipx \
    .local/share/pnpm .local/share/pypoetry .local/share/uv .local/share/virtualenvs .local/state/mise \
    .m2/repository .nix-profile .node-version .nodenv .npm-global .nuget/packages .nvm .nvmrc .pixi .pyenv \
    .python-version .rbenv .rustup .rvm .rye .sdkman .tool-versions .venv .venvs .virtualenvs .volta \
    .yarn/berry Library/Python go nltk_data";
/// These lie among the toolchains and caches.
const LOGINS: &str = ".cache/huggingface/token .cache/huggingface/stored_tokens .cargo/credentials \
    .cargo/credentials.toml .local/share/uv/credentials";
/// Caches are kept by registry, so these are copied, without the lines that hold a secret.
const SETTINGS: [&str; 5] = [
    ".npmrc",
    ".gitconfig",
    ".pip/pip.conf",
    ".config/pip/pip.conf",
    ".config/uv/uv.toml",
];
/// What the programs in a `bin` folder need beside it.
const BESIDE_BIN: [&str; 8] = [
    "lib",
    "lib64",
    "libexec",
    "include",
    "conda-meta",
    "ssl",
    "pyvenv.cfg",
    "versions",
];

/// The user's `HOME`, sorted into what a program gets and what it does not.
#[derive(Clone)]
pub struct Home {
    real: PathBuf,
    kept: Vec<PathBuf>,
    logins: Vec<PathBuf>,
    /// The dot files and dot folders that it does not get.
    withheld: Vec<PathBuf>,
}

impl Home {
    /// Fills `new` with links to what is `needed` of `real`, and to its toolchains.
    pub fn furnish(new: &Path, real: &Path, needed: &[PathBuf]) -> io::Result<Self> {
        let resolved = real.canonicalize().unwrap_or_else(|_| real.to_owned());
        let usual = TOOLCHAINS.split(' ').chain(CACHES).map(|it| real.join(it));
        let bins = needed
            .iter()
            .flat_map(|it| it.ancestors().take(2))
            .filter(|it| it.ends_with("bin"));
        let beside = bins.flat_map(|bin| BESIDE_BIN.map(|it| bin.with_file_name(it)));
        let kept = usual.chain(needed.iter().cloned()).chain(beside);
        let kept = kept
            .filter_map(|it| Some([it.canonicalize().ok()?, it]))
            .flatten();
        let kept = kept.map(|it| {
            it.strip_prefix(real)
                .map_or_else(|_| it.clone(), |rest| resolved.join(rest))
        });
        let logins = LOGINS.split(' ').map(|it| resolved.join(it));
        let mut home = Self {
            kept: kept.filter(|it| !resolved.starts_with(it)).collect(),
            logins: logins
                .filter(|it| it.exists() && !needed.contains(it))
                .collect(),
            withheld: Vec::new(),
            real: resolved.clone(),
        };
        home.fill(new)?;
        Ok(home)
    }

    /// Puts into `new` what [`Self::furnish`] did.
    pub fn fill(&mut self, new: &Path) -> io::Result<()> {
        let real = self.real.clone();
        self.sort(&real, new)?;
        for name in SETTINGS.iter().filter(|it| !new.join(it).exists()) {
            if let Ok(text) = fs::read_to_string(real.join(name)) {
                let lines = text.split_inclusive('\n').filter(|it| is_harmless(it));
                fs::create_dir_all(new.join(name).parent().unwrap_or(new))?;
                fs::write(new.join(name), String::from_iter(lines))?;
            }
        }
        Ok(())
    }

    fn sort(&mut self, folder: &Path, new: &Path) -> io::Result<()> {
        fs::create_dir_all(new)?;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, copy) = (entry.path(), new.join(entry.file_name()));
            let is_kept =
                self.kept.iter().any(|it| path.starts_with(it)) && !self.logins.contains(&path);
            let holds =
                |paths: &[PathBuf]| paths.iter().any(|it| it.starts_with(&path) && *it != path);
            if holds(if is_kept { &self.logins } else { &self.kept }) {
                self.sort(&path, &copy)?;
            } else if is_kept {
                // What the check has put there stays, and Windows makes links only for some users.
                let _ = link(&path, &copy);
            } else if path
                .strip_prefix(&self.real)
                .is_ok_and(|it| it.to_string_lossy().starts_with('.'))
            {
                self.withheld.push(path);
            }
        }
        Ok(())
    }

    /// Where the withheld files and folders lie, once links are followed.
    pub fn withheld(&self) -> Vec<PathBuf> {
        let place = |path: &PathBuf| {
            let place = path.canonicalize().ok()?;
            let is_needed = |it: &PathBuf| it.starts_with(&place) || place.starts_with(it);
            let is_ours = place.is_file() || (place.starts_with(&self.real) && place != self.real);
            (self.logins.contains(path) || (is_ours && !self.kept.iter().any(is_needed)))
                .then_some(place)
        };
        self.withheld.iter().filter_map(place).collect()
    }

    pub fn caches(&self) -> impl Iterator<Item = PathBuf> {
        CACHES.iter().map(|it| self.real.join(it))
    }
}

fn is_harmless(line: &str) -> bool {
    let (name, value) = line.split_once('=').unwrap_or(("", line));
    let (name, value) = (name.trim(), value.trim().trim_matches('"'));
    // Git's helpers give credentials, and its headers are some.
    !["helper", "extraheader"].contains(&&*name.to_lowercase())
        && signs::content(name, value) == signs::Content::Harmless
}

#[cfg(unix)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

#[cfg(windows)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    match original.is_dir() {
        true => std::os::windows::fs::symlink_dir(original, link),
        false => std::os::windows::fs::symlink_file(original, link),
    }
}
