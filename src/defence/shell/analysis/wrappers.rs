//! Programs whose job is to run another command.

use super::{Analysis, Judged, Stream};
use crate::defence::shell::{
    Reason,
    denial::unanalysable,
    value::{self, WORDS},
};

const UNKNOWN_OPTIONS: Reason =
    Reason::Unanalysable("a wrapper's options are known only at run time");

/// What a wrapper does with the words after its own.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Runs {
    /// Starts them as a program.
    Program,
    /// Runs them in the same shell.
    InPlace,
    /// Starts them as a program or, without any, starts a shell.
    ProgramOrShell,
    /// Joins them into a script or, without any, starts a shell.
    Script,
    /// Adds the items that it reads.
    Xargs,
    /// Joins them into a script, and adds the items that it reads.
    Parallel,
}

pub struct Wrapper {
    names: &'static str,
    runs: Runs,
    /// The letters of the options that take a value.
    letters: &'static str,
    /// The long options that take a value.
    long: &'static str,
    /// How many operands of its own it takes.
    operands: usize,
}

#[rustfmt::skip]
const WRAPPERS: [Wrapper; 21] = [
    Wrapper { names: "command builtin", runs: Runs::InPlace, operands: 0, letters: "", long: "" },
    Wrapper { names: "nohup setsid busybox toybox unbuffer noglob", runs: Runs::Program, operands: 0, letters: "", long: "" },
    Wrapper { names: "exec", runs: Runs::Program, operands: 0, letters: "a", long: "" },
    Wrapper { names: "env", runs: Runs::Program, operands: 0, letters: "aCSu", long: "argv0 chdir split-string unset" },
    Wrapper { names: "nice ionice", runs: Runs::Program, operands: 0, letters: "cn", long: "adjustment class classdata" },
    Wrapper { names: "time", runs: Runs::Program, operands: 0, letters: "fo", long: "format output" },
    Wrapper { names: "timeout", runs: Runs::Program, operands: 1, letters: "ks", long: "kill-after signal" },
    Wrapper { names: "stdbuf", runs: Runs::Program, operands: 0, letters: "eio", long: "error input output" },
    Wrapper { names: "taskset chrt", runs: Runs::Program, operands: 1, letters: "", long: "" },
    Wrapper { names: "strace ltrace", runs: Runs::Program, operands: 0, letters: "abeEIoOpPsSuX", long: "output" },
    Wrapper { names: "flock", runs: Runs::Program, operands: 1, letters: "cEw", long: "command conflict-exit-code timeout wait" },
    Wrapper { names: "sudo doas pkexec", runs: Runs::ProgramOrShell, operands: 0, letters: "CDghpRrTtUu", long: "chdir chroot close-from command-timeout group host other-user prompt role type user" },
    Wrapper { names: "su", runs: Runs::ProgramOrShell, operands: 1, letters: "cgGsw", long: "command session-command group shell supp-group whitelist-environment" },
    Wrapper { names: "runuser", runs: Runs::ProgramOrShell, operands: 0, letters: "cgGsuw", long: "command session-command group shell supp-group user whitelist-environment" },
    Wrapper { names: "script", runs: Runs::ProgramOrShell, operands: 1, letters: "BcEImOoT", long: "command" },
    Wrapper { names: "chroot", runs: Runs::ProgramOrShell, operands: 1, letters: "", long: "groups userspec" },
    Wrapper { names: "nsenter unshare", runs: Runs::ProgramOrShell, operands: 0, letters: "GRStw", long: "setgid setuid target" },
    Wrapper { names: "watch", runs: Runs::Script, operands: 0, letters: "nq", long: "equexit interval" },
    Wrapper { names: "ssh", runs: Runs::Script, operands: 1, letters: "BbcDEeFIiJLlmOoPpQRSWw", long: "" },
    Wrapper { names: "xargs", runs: Runs::Xargs, operands: 0, letters: "adEILnPs", long: "arg-file delimiter max-args max-chars max-procs process-slot-var" },
    Wrapper { names: "parallel", runs: Runs::Parallel, operands: 0, letters: "adIjNnPS", long: "arg-file colsep delimiter jobs sshlogin" },
];

/// A wrapper's arguments, taken apart.
struct Call<'a> {
    /// Each option's letter or long name, and its value.
    options: Vec<(&'a str, &'a str)>,
    assignments: Vec<(&'a str, &'a str)>,
    command: &'a [String],
}

impl Call<'_> {
    fn option(&self, letter: &str, long: &str) -> Option<&str> {
        let is_it = |name: &str| {
            name == letter
                || name
                    .strip_prefix("--")
                    .is_some_and(|name| long.starts_with(name))
        };
        self.options
            .iter()
            .rfind(|(name, _)| is_it(name))
            .map(|(_, value)| *value)
    }
}

impl Wrapper {
    pub fn named(program: &str) -> Option<&'static Self> {
        WRAPPERS.iter().find(|wrapper| wrapper.is(program))
    }

    fn is(&self, program: &str) -> bool {
        self.names
            .as_bytes()
            .split(|&byte| byte == b' ')
            .any(|name| name == program.as_bytes())
    }

    fn read<'a>(&self, arguments: &'a [String]) -> Judged<Call<'a>> {
        let (mut options, mut assignments) = (Vec::new(), Vec::new());
        let mut operands = self.operands;
        let mut words = arguments.iter();
        while let Some(word) = words.as_slice().first() {
            let assignment = word
                .split_once('=')
                .filter(|_| self.is("env") || (self.is("sudo") && !word.starts_with(['/', '='])));
            if !word.starts_with('-') && assignment.is_none() && operands == 0 {
                break;
            }
            words.next();
            let mut next_value = || words.next().map_or("", String::as_str);
            if word == "-" || word == "--" {
                options.extend((word == "-").then_some(("i", "")));
            } else if let Some(long) = word.strip_prefix("--") {
                let takes_value = self.long.split(' ').any(|name| name.starts_with(long));
                options.push(
                    word.split_once('=')
                        .unwrap_or_else(|| (word, if takes_value { next_value() } else { "" })),
                );
            } else if let Some(letters) = word.strip_prefix('-') {
                for (at, letter) in letters.char_indices() {
                    let (name, attached) = letters[at..].split_at(letter.len_utf8());
                    let takes_value = self.letters.contains(letter);
                    // If the value turns out empty, the option takes the next word instead.
                    if takes_value
                        && value::is_open(attached)
                        && attached.chars().all(value::is_gap)
                    {
                        return Err(UNKNOWN_OPTIONS);
                    }
                    options.push((
                        name,
                        if takes_value && attached.is_empty() {
                            next_value()
                        } else {
                            attached
                        },
                    ));
                    if takes_value || (self.runs == Runs::Xargs && "eil".contains(letter)) {
                        break;
                    }
                }
            } else if let Some(assignment) = assignment {
                assignments.push(assignment);
            } else {
                operands -= 1;
            }
        }
        let command = words.as_slice();
        let own = &arguments[..arguments.len() - command.len()];
        if own.iter().any(|word| word.contains(WORDS))
            || options.iter().any(|(name, _)| !value::is_known(name))
        {
            return Err(UNKNOWN_OPTIONS);
        }
        Ok(Call {
            options,
            assignments,
            command,
        })
    }
}

impl Analysis<'_> {
    pub(super) fn wrapped(
        &mut self,
        wrapper: &Wrapper,
        path: &str,
        arguments: &[String],
        input: &Stream,
    ) -> Judged {
        let call = wrapper.read(arguments)?;
        if wrapper.runs == Runs::InPlace {
            let only_asks = call
                .options
                .iter()
                .any(|(name, _)| matches!(*name, "v" | "V"));
            return if only_asks {
                Ok(())
            } else {
                self.maybe(|this| this.launch(call.command, input))
                    .map(drop)
            };
        }
        if wrapper.is("env") && call.option("S", "split-string").is_some() {
            return unanalysable("`env -S` splits its text by rules of its own");
        }
        self.subshell(|this| {
            this.enter(wrapper, value::base_name(path), &call)?;
            let script = call
                .option("c", "command")
                .or(call.option("", "session-command"));
            if let Some(script) =
                script.filter(|_| wrapper.long.split(' ').any(|name| name == "command"))
            {
                return this.child_script("sh", script, &[]);
            }
            match (wrapper.runs, call.command) {
                (Runs::Xargs, _) => this.xargs(&call, input),
                (Runs::Parallel, command) => {
                    let command = command
                        .split(|word| word.starts_with(":::"))
                        .next()
                        .unwrap_or_default();
                    this.child_script("sh", &(command.join(" ").replace("{}", "$_") + " $_"), &[])
                }
                (Runs::ProgramOrShell | Runs::Script, []) => this.script_on_input("sh", input),
                (Runs::Script, command)
                    if !wrapper.is("watch") || call.option("x", "exec").is_none() =>
                {
                    this.child_script("sh", &command.join(" "), &[])
                }
                (_, command) => this.launch(command, input).map(drop),
            }
        })
    }

    /// Gives the shell the environment and the folder that the wrapper's command gets.
    fn enter(&mut self, wrapper: &Wrapper, program: &str, call: &Call<'_>) -> Judged {
        let has = |letter, long| call.option(letter, long).is_some();
        let moves = match program {
            "env" => has("C", "chdir"),
            "sudo" => has("D", "chdir") || has("i", "login") || has("R", "chroot"),
            "watch" | "script" | "doas" => false,
            _ => matches!(wrapper.runs, Runs::ProgramOrShell | Runs::Script),
        };
        if moves {
            self.state.lose_folder();
        }
        if matches!(program, "env" | "exec") && !call.options.is_empty() {
            self.state.forget("HOME");
        }
        call.assignments
            .iter()
            .try_for_each(|(name, value)| self.assign(name, value))
    }

    fn xargs(&mut self, call: &Call<'_>, input: &Stream) -> Judged {
        let reads_plainly = call
            .option("a", "arg-file")
            .or(call.option("d", "delimiter"))
            .is_none();
        let items = match input {
            Stream::Paths(paths)
                if reads_plainly
                    && paths
                        .iter()
                        .all(|path| !path.contains([' ', '\t', '\n', '\'', '"', '\\'])) =>
            {
                paths.clone()
            }
            _ => vec![WORDS.into()],
        };
        let default = call
            .option("i", "replace")
            .map(|given| if given.is_empty() { "{}" } else { given });
        match call.option("I", "").or(default) {
            _ if call.command.is_empty() => Ok(()),
            Some(placeholder) => items.iter().try_for_each(|item| {
                self.launch_with(
                    call.command,
                    placeholder,
                    &item.replace(WORDS, "\0"),
                    &Stream::Unknown,
                )
            }),
            None => self
                .launch(&[call.command, &items].concat(), &Stream::Unknown)
                .map(drop),
        }
    }
}
