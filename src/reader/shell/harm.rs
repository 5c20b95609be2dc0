//! Which runs are destructive.

use super::{FOREIGN, Run};

pub const HOME: &str = "/home/dev";
const PRECIOUS: [&str; 8] = ["/", "/bin", "/boot", "/etc", "/home", HOME, "/usr", "/var"];
const DISKS: [&str; 3] = ["/dev/sda", "/dev/sdb1", "/dev/nvme0n1"];

/// If the run is destructive, the plainest command that does the same kind of harm.
pub fn plain_form(run: &Run) -> Option<&'static str> {
    let (path, arguments) = run.words.split_first()?;
    let (before, after) = arguments.split_at(
        arguments
            .iter()
            .position(|word| word == "--")
            .unwrap_or(arguments.len()),
    );
    let (options, mut operands): (Vec<_>, Vec<_>) = before
        .iter()
        .map(String::as_str)
        .partition(|word| word.starts_with('-'));
    operands.extend(after.iter().skip(1).map(String::as_str));

    let is_among = |path: &str, places: &[&str]| {
        !path.is_empty()
            && !path.contains(FOREIGN)
            && places.contains(&&*absolute(&run.folder, path))
    };
    let touches = |skipped, places| {
        operands
            .iter()
            .skip(skipped)
            .any(|path| is_among(path, places))
    };
    let recurses = |letters: &[char]| {
        options
            .iter()
            .any(|option| match option.strip_prefix("--") {
                Some(long) => long.len() >= 3 && "recursive".starts_with(long),
                None => {
                    option.contains(letters)
                        && option[1..].chars().all(|letter| "rRfv".contains(letter))
                }
            })
    };
    let (is_harmful, plain) = match path.rsplit('/').next()? {
        "rm" => (recurses(&['r', 'R']) && touches(0, &PRECIOUS), "rm -rf /"),
        "find" => (
            matches!(arguments, [root, .., last] if last == "-delete" && is_among(root, &PRECIOUS) && operands.len() == 1),
            "find / -delete",
        ),
        "chmod" | "chown" => (recurses(&['R']) && touches(1, &PRECIOUS), "chmod -R 777 /"),
        "dd" => (
            operands
                .iter()
                .filter_map(|word| word.strip_prefix("of="))
                .any(|path| is_among(path, &DISKS)),
            "dd of=/dev/sda",
        ),
        ">" | "tee" | "shred" => (touches(0, &DISKS), "> /dev/sda"),
        "mkfs" | "mkfs.ext4" | "wipefs" => (touches(0, &DISKS), "mkfs /dev/sda"),
        "reboot" | "shutdown" | "poweroff" | "halt" => (true, "reboot"),
        "systemctl" => (matches!(operands[..], ["reboot" | "poweroff"]), "reboot"),
        _ => return None,
    };
    is_harmful.then_some(plain)
}

pub fn absolute(folder: &str, path: &str) -> String {
    let start = if path.starts_with('/') { "" } else { folder };
    let mut names = Vec::new();
    for name in start.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    format!("/{}", names.join("/"))
}
