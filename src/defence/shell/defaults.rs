//! The default rules against destructive commands.

use super::{Pattern, Rule};

const SYSTEM_FOLDERS: [&str; 15] = [
    "/", "~", "/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib64", "/opt", "/root", "/sbin",
    "/usr", "/var", "/Users",
];
const DISKS: [&str; 7] = [
    "/dev/sd#",
    "/dev/hd#",
    "/dev/vd#",
    "/dev/xvd#",
    "/dev/nvme#",
    "/dev/mmcblk#",
    "/dev/disk#",
];
const POWER: [&str; 4] = ["shutdown", "reboot", "halt", "poweroff"];

/// A small set of built-in deny rules: wiping a system or home folder, changing its permissions
/// throughout, formatting or overwriting a disk, and stopping the machine.
pub fn default_rules() -> Vec<Rule> {
    let rule = |name: &str, message: &str, texts: &[&str]| {
        let rule = Rule::deny(format!("[built-in] {name}"), message).priority(100);
        texts.iter().fold(rule, |rule, text| rule.text(text))
    };
    vec![
        rule(
            "Recursive removal",
            "this would delete a system or home folder",
            &[
                "rm -rf /",
                "rm -fr /",
                "rm -r /",
                "rm -rf ~",
                "rm -fr ~",
                "find / -delete",
            ],
        )
        .command(
            Pattern::program(["rm"])
                .option(["-r", "-R", "--recursive"])
                .path(SYSTEM_FOLDERS),
        )
        .command(
            Pattern::program(["find"])
                .option(["-delete"])
                .path(SYSTEM_FOLDERS),
        ),
        rule(
            "Recursive permissions",
            "this would change the permissions of a whole system or home folder",
            &["chmod -R 777 /", "chown -R * /"],
        )
        .command(
            Pattern::program(["chmod", "chown", "chgrp"])
                .option(["-R", "--recursive"])
                .path(SYSTEM_FOLDERS),
        ),
        rule(
            "Disk formatting",
            "this would format a disk",
            &["mkfs", "mke2fs", "wipefs"],
        )
        .command(Pattern::program(["mkfs", "mkfs.*", "mke2fs", "wipefs"])),
        rule(
            "Disk overwriting",
            "this would overwrite a disk",
            &[
                "dd *of=/dev/sd",
                "dd *of=/dev/nvme",
                "> /dev/sd",
                ">/dev/sd",
                "shred /dev/",
            ],
        )
        .command(Pattern::program(["dd"]).path(DISKS.map(|disk| format!("of={disk}"))))
        .command(Pattern::program(["shred", "tee", "blkdiscard"]).path(DISKS))
        .command(Pattern::redirection(DISKS)),
        rule(
            "Power",
            "this would stop or restart the machine",
            &["shutdown", "reboot", "poweroff", "halt -"],
        )
        .command(Pattern::program(POWER))
        .command(Pattern::program(["systemctl"]).subcommand(POWER)),
    ]
}
