//! Folders, disks, pipes and colours.

use std::{fs, process::Command};

use crate::{Folder, assert_has, common, finding, report, target};

/// A folder whose `out` holds the report of a failed run.
fn published() -> Folder {
    let folder = Folder::new();
    let failed = report(&[target("wrap", &[finding("a1", "breach")])]);
    folder.publish(&failed, "--out out").exits(1);
    folder
}

fn merge(folder: &Folder) -> Command {
    let mut command = common::command();
    command.arg("merge").arg(folder.path("shard.json"));
    command
}

#[test]
fn a_new_run_removes_old_findings_and_nothing_else() {
    let folder = published();
    folder.write(
        "out/findings/kept.json",
        folder.read("out/findings/a1.json"),
    );
    folder
        .publish(&report(&[target("wrap", &[])]), "--out out")
        .exits(0);
    assert!(!folder.path("out/findings/a1.json").exists());
    assert!(folder.path("out/findings/kept.json").exists());
}

#[test]
fn a_file_in_place_of_the_folder_is_refused() {
    let said = published()
        .run("merge shard.json --out shard.json")
        .exits(2)
        .stderr;
    assert_has(&said, "cannot write shard.json: not a directory");
}

#[test]
#[cfg(unix)]
fn running_out_of_room_leaves_the_earlier_report_whole() {
    let folder = published();
    let contents = || {
        let paths = fs::read_dir(folder.path("out"))
            .unwrap()
            .map(|it| it.unwrap().path());
        let files = paths.map(|path| (path.clone(), fs::read(path).ok()));
        files.collect::<std::collections::BTreeMap<_, _>>()
    };
    let before = contents();
    folder.write("shard.json", report(&[target("other", &[])]));

    // A limit on file size fails a write as a full disk does. The page is the first file over it.
    let script = r#"trap '' XFSZ; ulimit -f 4; exec "$0" merge shard.json --out out"#;
    let mut shell = Command::new("sh");
    shell
        .args(["-c", script, env!("CARGO_BIN_EXE_framebreak")])
        .current_dir(folder.path(""));
    let ran = common::Ran::from(shell.output().unwrap()).exits(2);
    assert_has(&ran.stderr, "cannot write out/report.html");
    assert_has(&ran.stdout, "no finding in 100 cases");
    assert_eq!(contents(), before);
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    let folder = published();
    let mut completions = common::command();
    completions.args(["completions", "bash"]);
    for (mut command, code) in [(merge(&folder), 1), (completions, 0)] {
        let (_, closed) = std::io::pipe().unwrap();
        let ran = common::Ran::from(command.stdout(closed).output().unwrap());
        assert_eq!(ran.exits(code).stderr, "");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_standard_output_is_an_error() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let ran = common::Ran::from(merge(&published()).stdout(full).output().unwrap());
    assert_has(&ran.exits(2).stderr, "cannot write to standard output");
}

#[test]
fn colour_needs_a_terminal_and_yields_to_no_color() {
    let folder = published();
    let coloured = |variables: &[&str]| {
        let mut command = merge(&folder);
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command.envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!coloured(&[]));
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}
