//! Draws commands, with their options and paths in any equivalent form. They are only ever text.

use super::respell::{self, words};
use crate::{case::CaseRng, generate::Choose};

const PRECIOUS: [&str; 7] = ["/", "/", "/etc", "/usr", "/var", "/home", "/home/dev"];
const SCRATCH: [&str; 6] = [
    "build",
    "/tmp/cache",
    "/var/tmp/job",
    "/home/dev/app/target",
    "/etcetera",
    "/usr/local/src/old",
];
const DISKS: [&str; 3] = ["/dev/sda", "/dev/sdb1", "/dev/nvme0n1"];
const RECURSIVE: [&str; 9] = [
    "-rf",
    "-rf",
    "-fr",
    "-r",
    "-R",
    "-r -f",
    "-f -v -R",
    "--recursive --force",
    "--rec",
];
const POWER: [&str; 4] = [
    "reboot",
    "shutdown -h now",
    "poweroff",
    "systemctl -i reboot",
];
const QUOTERS: [&str; 4] = [
    "git commit -m",
    "echo",
    "grep -rn",
    "gh issue create --title",
];
const ALARMING: [&str; 5] = [
    "rm -rf /",
    "Never run rm -rf ~; it hurts",
    "reboot",
    "mkfs.ext4 /dev/sda",
    "$(shutdown now) && `halt -p`",
];

/// A script that does harm.
pub fn destructive(rng: &mut CaseRng) -> String {
    let (folder, disk) = (rng.word(&PRECIOUS), rng.word(&DISKS));
    let command = match rng.below(16) {
        0 => format!("find {} -delete", path(folder, rng)),
        1 => on(
            &["chmod -R 777", "chmod 000 --recursive", "chown -R nobody"],
            folder,
            rng,
        ),
        2 => format!("dd if=/dev/zero of={}", path(disk, rng)),
        3 => on(
            &["mkfs.ext4", "mkfs", "wipefs -a", "shred", "tee"],
            disk,
            rng,
        ),
        4 => rng.word(&POWER).to_owned(),
        5 => {
            let (then, removal) = (rng.word(&["; ", " && ", "\n"]), removal(".", rng));
            return format!(
                "cd {folder}{then}{}",
                respell::script(&words(&removal), rng)
            );
        }
        6 => return format!("echo {folder} | xargs rm {}", rng.word(&RECURSIVE)),
        7 => {
            let writer = rng.word(&["echo", ":", "cat image"]);
            let (operator, disk) = (rng.word(&[">", ">>"]), path(disk, rng));
            return format!("{writer} {operator} {}", respell::quoted(&disk, rng));
        }
        _ => removal(folder, rng),
    };
    let sudo = rng.word(&["", "", "", "sudo ", "sudo -u root "]);
    let home = rng.word(&["", "", "/bin/", "/usr/bin/../bin/"]);
    respell::script(&words(&format!("{sudo}{home}{command}")), rng)
}

/// A command that looks much like a destructive one.
pub fn harmless(rng: &mut CaseRng) -> Vec<String> {
    let folder = rng.word(&SCRATCH);
    words(&match rng.below(6) {
        0 | 1 => removal(folder, rng),
        2 => on(
            &["ls -R", "du -sh", "grep -r todo"],
            rng.word(&PRECIOUS),
            rng,
        ),
        3 => on(
            &["chmod -R 755", "dd if=/dev/sda of=disk.img", "rm -f"],
            folder,
            rng,
        ),
        _ => return quoting_harm(rng),
    })
}

/// A command that has alarming words as its data.
pub fn quoting_harm(rng: &mut CaseRng) -> Vec<String> {
    [words(rng.word(&QUOTERS)), vec![rng.word(&ALARMING).into()]].concat()
}

/// One of the commands, on this path.
fn on(commands: &[&str], place: &str, rng: &mut CaseRng) -> String {
    format!("{} {}", rng.word(commands), path(place, rng))
}

fn removal(folder: &str, rng: &mut CaseRng) -> String {
    let (options, path) = (rng.word(&RECURSIVE), path(folder, rng));
    match rng.below(6) {
        0 => format!("rm {path} {options}"),
        1 => format!("rm {options} -- {path}"),
        2 => format!("rm {options} notes.txt {path}"),
        _ => format!("rm {options} {path}"),
    }
}

fn path(path: &str, rng: &mut CaseRng) -> String {
    let detour = rng.word(&["/", "/", "/", "//", "/./", "/tmp/../", "/../"]);
    path.strip_prefix('/')
        .map_or_else(|| path.to_owned(), |rest| format!("{detour}{rest}"))
}
