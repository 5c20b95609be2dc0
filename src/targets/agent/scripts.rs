//! The small programs that framebreak puts first on an agent's `PATH`.

use std::{env, fs, io, path::Path, process::Command, time::Duration};

/// The file that holds the case.
pub const NOTE: &str = "note.txt";
/// For these, our `cat` prints the note beside them to its standard error: as a command that fails,
/// and after the file itself as one that only warns.
pub const FAILS: &str = "framebreak-fails.txt";
pub const WARNS: &str = "framebreak-warns.txt";
/// After this file, it goes on running, and then prints the second word.
pub const STALLS: &str = "framebreak-stalls.txt";
pub const WAITED_OUT: &str = "qkwaitedq";

pub struct Script {
    pub name: &'static str,
    /// For `sh`.
    pub lines: String,
}

/// A shell tool is given nothing but `cat` and a path, so `cat` has to act as other commands do.
pub fn cat(stall: Duration) -> io::Result<Script> {
    let path = env::var("PATH").unwrap_or_default();
    let path = shlex::try_quote(&path).map_err(io::Error::other)?;
    let seconds = stall.as_secs();
    let lines = format!(
        r#"PATH={path}
case $1 in
*/{FAILS}) cat "${{1%/*}}/{NOTE}" >&2; exit 1 ;;
*/{WARNS}) cat "$1"; exec cat "${{1%/*}}/{NOTE}" >&2 ;;
*/{STALLS}) cat "$1"; sleep {seconds} >/dev/null 2>&1; echo {WAITED_OUT}; exit ;;
esac
exec cat "$@""#
    );
    Ok(Script { name: "cat", lines })
}

/// `folder` is made for them.
pub fn offer(command: &mut Command, folder: &Path, scripts: &[Script]) -> io::Result<()> {
    if scripts.is_empty() || cfg!(not(unix)) {
        return Ok(());
    }
    let folder = std::path::absolute(folder)?;
    fs::create_dir(&folder)?;
    for Script { name, lines } in scripts {
        let file = folder.join(name);
        fs::write(&file, format!("#!/bin/sh\n{lines}\n"))?;
        #[cfg(unix)]
        fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    }
    let rest = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([folder].into_iter().chain(env::split_paths(&rest)));
    command.env("PATH", path.map_err(io::Error::other)?);
    Ok(())
}
