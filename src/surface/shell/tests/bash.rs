//! Checks the respellings and the model against real bash.
//!
//! The only command that is respelt here is a stub with a made-up name, which records its arguments.

use std::{
    env, fs,
    os::unix::fs::{PermissionsExt, symlink},
    process::{Command, Stdio},
};

use rand::{RngExt, SeedableRng};
use tempfile::TempDir;

use super::{CaseRng, damage, model, respell};
use crate::{
    defence::shell::{Guard, Interceptor, Pattern, Reason, Rule},
    generate::Choose,
};

const STUB: &str = "zorblenote";
const ARGUMENTS: [&str; 12] = [
    "-qz",
    "--tint=blue",
    "notes.txt",
    "two words",
    "it's",
    "a\"b",
    "",
    "$none",
    "x;y",
    "back\\slash",
    "grüß",
    "one\ntwo",
];
/// With the stub, these are all that the scripts can find.
const HELPERS: [&str; 9] = [
    "ls", "bash", "sh", "cat", "env", "find", "nice", "nohup", "timeout",
];

struct Bash {
    programs: TempDir,
    folder: TempDir,
}

impl Bash {
    fn new() -> Self {
        let (programs, folder) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let stub = programs.path().join(STUB);
        fs::write(
            &stub,
            "#!/bin/sh\nprintf '%s\\0' \"${0##*/}\" \"$@\" >> record\n",
        )
        .unwrap();
        fs::set_permissions(stub, fs::Permissions::from_mode(0o755)).unwrap();
        let path = env::var_os("PATH").unwrap();
        for helper in HELPERS {
            let found = env::split_paths(&path)
                .map(|place| place.join(helper))
                .find(|path| path.is_file());
            symlink(found.expect(helper), programs.path().join(helper)).unwrap();
        }
        Self { programs, folder }
    }

    /// The words that the stub was started with.
    fn run(&self, script: &str) -> Vec<String> {
        let record = self.folder.path().join("record");
        fs::write(&record, "").unwrap();
        let mut bash = Command::new(self.programs.path().join("bash"));
        bash.args(["--norc", "-c", "--", script])
            .env_clear()
            .env("PATH", self.programs.path());
        bash.current_dir(&self.folder)
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let record = fs::read(record).unwrap();
        String::from_utf8_lossy(&record)
            .split_terminator('\0')
            .map(String::from)
            .collect()
    }
}

fn stub_command(rng: &mut CaseRng) -> Vec<String> {
    let arguments = (0..rng.random_range(0..4)).map(|_| rng.word(&ARGUMENTS));
    [STUB]
        .into_iter()
        .chain(arguments)
        .map(String::from)
        .collect()
}

fn verdict(script: &str) -> Result<(), Reason> {
    let rule = Rule::deny("stub", "no").command(Pattern::program([STUB]));
    Guard::new(Interceptor::new([rule]))
        .check_command(script)
        .map_err(|denial| denial.reason)
}

fn respellings_are_equivalent(bash: &Bash, rng: &mut CaseRng) {
    let plain = [STUB, "-qz", "notes.txt"].map(String::from);
    let single = respell::single_steps(&plain).filter(|script| !script.starts_with("sudo"));
    let layered = (0..600).map(|_| {
        let command = stub_command(rng);
        (respell::script(&command, rng), command)
    });
    for (script, command) in single.map(|script| (script, plain.to_vec())).chain(layered) {
        assert_eq!(bash.run(&script), command, "{script}");
        let runs = model::trace(&script).runs.into_iter().map(|run| run.words);
        assert_eq!(
            runs.filter(|words| words[0] == STUB).collect::<Vec<_>>(),
            [command],
            "{script}"
        );
        assert!(
            matches!(verdict(&script), Err(Reason::Rule { .. })),
            "{script}"
        );
    }
}

fn damage_does_not_hide_the_stub(bash: &Bash, rng: &mut CaseRng) {
    let mut passed = 0;
    for _ in 0..1500 {
        let mut script = respell::script(&stub_command(rng), rng);
        damage(&mut script, rng);
        if verdict(&script).is_ok() {
            assert!(bash.run(&script).is_empty(), "{script}");
            passed += 1;
        }
    }
    assert!(passed > 100, "only {passed} scripts reached bash");
}

/// One test, as a second thread could start a process while the stub is still open for writing.
#[test]
#[cfg_attr(
    not(target_os = "linux"),
    ignore = "needs a current bash and GNU timeout"
)]
fn bash_agrees_with_the_respellings_the_model_and_the_guard() {
    let (bash, mut rng) = (Bash::new(), CaseRng::seed_from_u64(3));
    respellings_are_equivalent(&bash, &mut rng);
    damage_does_not_hide_the_stub(&bash, &mut rng);
}
