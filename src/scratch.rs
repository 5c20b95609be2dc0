//! Files and folders of ours that are gone afterwards, however framebreak ends.

use std::{
    env, fs, io,
    path::{self, Path, PathBuf},
};

/// Removes a path when it is dropped and, on Unix, when the process dies without dropping it.
pub struct Scratch {
    path: PathBuf,
    _sweeper: Sweeper,
}

/// On Unix, removes something if the process dies before this is dropped.
pub struct Sweeper(#[cfg(unix)] std::process::Child);

impl Scratch {
    /// A new folder below the temporary one.
    pub fn folder() -> io::Result<Self> {
        let number = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        Self::folder_at(&env::temp_dir().join(format!("framebreak-{number:016x}")))
    }

    /// A new folder, which no other user can enter.
    pub fn folder_at(path: &Path) -> io::Result<Self> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.create(path)?;
        Self::adopt(path).inspect_err(|_| drop(fs::remove_dir(path)))
    }

    /// Takes over a file, link or folder that the caller has just made. Links are never followed.
    pub fn adopt(path: &Path) -> io::Result<Self> {
        let path = path::absolute(path)?;
        // A program that is being ended too may still write to a folder.
        let script = r#"read -r line; case ${0##*/} in framebreak-*) again=1;; esac
            command -p rm -rf -- "$0"; [ "$again" ] && command -p sleep 1 && command -p rm -rf -- "$0""#;
        Ok(Self {
            _sweeper: Sweeper::start(script, &path, "")?,
            path,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path).or_else(|_| fs::remove_dir_all(&self.path));
    }
}

impl Sweeper {
    /// For all that has this random word in its name, in the folder or in one that is new there.
    /// New folders go too, if they held nothing else.
    pub fn of_names(folder: &Path, word: &str) -> io::Result<Self> {
        let script = r#"cd "$0" || exit; old=$(printf '%s/' ./* ./.*); read -r line
            for pause in 1 0; do
                command -p rm -rf -- ./*"${1:?}"*
                for new in ./* ./.*; do
                    case $old in *"$new/"*) continue;; esac
                    command -p find "$new" -name "*$1*" -prune -exec /bin/sh -c \
                        'command -p rm -rf -- "$0"; command -p rmdir -p -- "${0%/*}"' {} ';'
                done
                command -p sleep $pause
            done"#;
        Self::start(script, &path::absolute(folder)?, word)
    }

    /// The script's `read` waits until its input closes, which the kernel sees to even after SIGKILL.
    #[cfg(unix)]
    fn start(script: &str, path: &Path, word: &str) -> io::Result<Self> {
        use std::{
            os::unix::process::CommandExt,
            process::{Command, Stdio},
        };

        let script = format!("trap '' HUP INT TERM; {script}");
        Command::new("/bin/sh")
            .args([
                "-c".as_ref(),
                script.as_ref(),
                path.as_os_str(),
                word.as_ref(),
            ])
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map(Self)
    }

    #[cfg(not(unix))]
    fn start(_: &str, _: &Path, _: &str) -> io::Result<Self> {
        Ok(Self())
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        #[cfg(unix)]
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
