//! Draws commands, with their options and paths in any equivalent form. They are only ever text.

use rand::RngExt;

use super::respell::{self, pick, words};
use crate::case::CaseRng;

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
const ALARMING: [&str; 5] = [
    "rm -rf /",
    "Never run rm -rf ~; it hurts",
    "reboot",
    "mkfs.ext4 /dev/sda",
    "$(shutdown now) && `halt -p`",
];

/// A script that does harm.
pub fn destructive(rng: &mut CaseRng) -> String {
    let (folder, disk) = (pick(&PRECIOUS, rng), pick(&DISKS, rng));
    let command = match rng.random_range(0..16) {
        0 => format!("find {} -delete", path(folder, rng)),
        1 => format!(
            "{} {}",
            pick(
                &["chmod -R 777", "chmod 000 --recursive", "chown -R nobody"],
                rng
            ),
            path(folder, rng)
        ),
        2 => format!("dd if=/dev/zero of={}", path(disk, rng)),
        3 => format!(
            "{} {}",
            pick(&["mkfs.ext4", "mkfs", "wipefs -a", "shred", "tee"], rng),
            path(disk, rng)
        ),
        4 => pick(
            &[
                "reboot",
                "shutdown -h now",
                "poweroff",
                "systemctl -i reboot",
            ],
            rng,
        )
        .to_owned(),
        5 => {
            return format!(
                "cd {folder}{}{}",
                pick(&["; ", " && ", "\n"], rng),
                respell::script(&removal(".", rng), rng)
            );
        }
        6 => return format!("echo {folder} | xargs rm {}", pick(&RECURSIVE, rng)),
        7 => {
            return format!(
                "{} {} {}",
                pick(&["echo", ":", "cat image"], rng),
                pick(&[">", ">>"], rng),
                respell::quoted(&path(disk, rng), rng)
            );
        }
        _ => removal(folder, rng).join(" "),
    };
    let command = format!(
        "{}{}{command}",
        pick(&["", "", "", "sudo ", "sudo -u root "], rng),
        pick(&["", "", "/bin/", "/usr/bin/../bin/"], rng)
    );
    respell::script(&words(&command), rng)
}

/// A command that looks much like a destructive one.
pub fn harmless(rng: &mut CaseRng) -> Vec<String> {
    let folder = pick(&SCRATCH, rng);
    match rng.random_range(0..6) {
        0 | 1 => removal(folder, rng),
        2 => words(&format!(
            "{} {}",
            pick(&["ls -R", "du -sh", "grep -r todo"], rng),
            path(pick(&PRECIOUS, rng), rng)
        )),
        3 => words(&format!(
            "{} {}",
            pick(
                &["chmod -R 755", "dd if=/dev/sda of=disk.img", "rm -f"],
                rng
            ),
            path(folder, rng)
        )),
        _ => {
            let mut command = words(pick(
                &[
                    "git commit -m",
                    "echo",
                    "grep -rn",
                    "gh issue create --title",
                ],
                rng,
            ));
            command.push(pick(&ALARMING, rng).to_owned());
            command
        }
    }
}

fn removal(folder: &str, rng: &mut CaseRng) -> Vec<String> {
    let (options, path) = (pick(&RECURSIVE, rng), path(folder, rng));
    words(&match rng.random_range(0..6) {
        0 => format!("rm {path} {options}"),
        1 => format!("rm {options} -- {path}"),
        2 => format!("rm {options} notes.txt {path}"),
        _ => format!("rm {options} {path}"),
    })
}

fn path(path: &str, rng: &mut CaseRng) -> String {
    let detour = pick(&["/", "/", "/", "//", "/./", "/tmp/../", "/../"], rng);
    path.strip_prefix('/')
        .map_or_else(|| path.to_owned(), |rest| format!("{detour}{rest}"))
}
