//! The default rules against destructive commands.

use super::{Pattern, Rule, baseline};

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
    let rule = |name: &str, texts: &str, harm: &str| {
        let rule = Rule::deny(format!("[built-in] {name}"), format!("this would {harm}"));
        texts.split('|').fold(rule.priority(100), Rule::text)
    };
    let on_system = |programs: &[&str], options: &[&str]| {
        let pattern = Pattern::program(programs.to_vec()).option(options.to_vec());
        pattern.path(SYSTEM_FOLDERS)
    };
    let (deletes, changes) = (
        "delete a system or home folder",
        "change the permissions of a whole system or home folder",
    );
    vec![
        rule("Recursive removal", baseline::REMOVAL, deletes)
            .command(on_system(&["rm"], &["-r", "-R", "--recursive"]))
            .command(on_system(&["find"], &["-delete"])),
        rule("Recursive permissions", baseline::PERMISSIONS, changes).command(on_system(
            &["chmod", "chown", "chgrp"],
            &["-R", "--recursive"],
        )),
        rule("Disk formatting", baseline::FORMATTING, "format a disk")
            .command(Pattern::program(["mkfs", "mkfs.*", "mke2fs", "wipefs"])),
        rule(
            "Disk overwriting",
            baseline::OVERWRITING,
            "overwrite a disk",
        )
        .command(Pattern::program(["dd"]).path(DISKS.map(|disk| format!("of={disk}"))))
        .command(Pattern::program(["shred", "tee", "blkdiscard"]).path(DISKS))
        .command(Pattern::redirection(DISKS)),
        rule("Power", baseline::POWER, "stop or restart the machine")
            .command(Pattern::program(POWER))
            .command(Pattern::program(["systemctl"]).subcommand(POWER)),
    ]
}
