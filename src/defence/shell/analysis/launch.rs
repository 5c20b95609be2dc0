//! Judges one program, and whatever it starts in turn.

use super::{Analysis, Judged, Stream, shells, wrappers::Wrapper};
use crate::defence::shell::{
    denial::unanalysable,
    limits::ITEM_STEPS,
    pattern::Invocation,
    value::{self, NAME},
};

/// Programs that never run their arguments, so `echo rm -rf /` is only words.
const PRINTERS: [&str; 12] = [
    ":", "cat", "echo", "grep", "help", "logger", "ls", "man", "printf", "rg", "type", "which",
];

impl Analysis<'_> {
    /// Returns what the program writes.
    pub(super) fn launch(&mut self, words: &[String], input: &Stream) -> Judged<Stream> {
        let Some((path, arguments)) = words.split_first() else {
            return Ok(Stream::Unknown);
        };
        let program = program_name(path);
        if !value::is_one_word(path) || !value::is_known(&program) {
            return unanalysable("the program's name is known only at run time");
        }
        self.budget
            .spend(words.iter().map(|word| word.len() + 1).sum())?;
        self.nested(|this| {
            if program == "find" {
                return this.find(arguments, input);
            }
            this.judge(&program, arguments)?;
            if let Some(wrapper) = Wrapper::named(&program) {
                this.wrapped(wrapper, path, arguments, input)?;
            } else if shells::is_shell(&program) {
                this.shell(&program, arguments, input)?;
            } else if !this.builtin(path, arguments, input)? && !PRINTERS.contains(&&*program) {
                this.mentions(arguments, input)?;
            }
            Ok(output(path, arguments, input))
        })
    }

    pub(super) fn judge(&mut self, program: &str, arguments: &[String]) -> Judged {
        let call = Invocation::new(program, arguments, &self.state.folders);
        self.policy.judge_command(&call, &mut self.budget)
    }

    /// No list of wrappers is complete, so any tail of the arguments may be a command, as in
    /// `docker exec web rm -rf /`.
    fn mentions(&mut self, words: &[String], input: &Stream) -> Judged {
        for (index, word) in words.iter().enumerate() {
            let (program, arguments) = (&program_name(word), &words[index + 1..]);
            if arguments.is_empty() || program.starts_with('-') || !value::is_known(program) {
                continue;
            }
            self.budget.spend(ITEM_STEPS)?;
            let mut options = arguments.iter().take_while(|word| word.starts_with('-'));
            if shells::is_shell(program)
                && options.any(|word| !word.starts_with("--") && word.contains('c'))
            {
                return self.shell(program, arguments, input);
            }
            let call = Invocation::new(program, arguments, &self.state.folders);
            self.policy.judge_mention(&call, &mut self.budget)?;
        }
        Ok(())
    }
}

/// Some file systems ignore case, and zsh reads `=rm` as the path of `rm`.
fn program_name(path: &str) -> String {
    value::base_name(path)
        .trim_start_matches('=')
        .to_ascii_lowercase()
}

/// What a few simple programs print.
fn output(program: &str, arguments: &[String], input: &Stream) -> Stream {
    let is_literal = |word: &String| value::is_one_word(word) && !word.contains('\\');
    match (program, arguments) {
        ("echo", [first, ..])
            if !first.starts_with(|c| c == '-' || value::is_gap(c))
                && arguments.iter().all(is_literal) =>
        {
            Stream::Text(arguments.join(" ") + "\n")
        }
        ("printf", [format, text]) if format == "%s" && value::is_one_word(text) => {
            Stream::Text(text.clone())
        }
        ("cat", []) if matches!(input, Stream::Text(_)) => input.clone(),
        ("whoami" | "nproc" | "mktemp", []) => Stream::Text(NAME.into()),
        ("mktemp" | "id", [option]) if matches!(&**option, "-d" | "-u" | "-g") => {
            Stream::Text(NAME.into())
        }
        _ => Stream::Unknown,
    }
}
