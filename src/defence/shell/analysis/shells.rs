//! Follows a script into another shell.

use super::{Analysis, Judged, Stream, flow::positional};
use crate::defence::shell::{denial::unanalysable, syntax::Dialect, value};

const SHELLS: [&str; 8] = ["sh", "bash", "rbash", "dash", "ash", "ksh", "mksh", "zsh"];
/// Shells with a grammar of their own.
const FOREIGN_SHELLS: [&str; 5] = ["fish", "csh", "tcsh", "pwsh", "nu"];
/// What bash reads differently from a plain POSIX shell.
const BASH_SYNTAX: [&str; 6] = ["$'", "$\"", "((", "[[", "&>", ","];

pub fn is_shell(program: &str) -> bool {
    SHELLS.contains(&program) || FOREIGN_SHELLS.contains(&program)
}

impl Analysis<'_> {
    pub(super) fn shell(&mut self, program: &str, arguments: &[String], input: &Stream) -> Judged {
        let (mut takes_script, mut reads_input) = (false, false);
        let mut rest = arguments;
        while let [option, after @ ..] = rest {
            let may_be_option = option.starts_with(['-', '+'])
                || (option.starts_with(value::is_gap) && !after.is_empty());
            if option.contains(value::WORDS) || (may_be_option && !value::is_known(option)) {
                return unanalysable("a shell's options are known only at run time");
            } else if !may_be_option {
                break;
            }
            rest = after;
            let values = match &**option {
                "-" | "--" => break,
                "--rcfile" | "--init-file" => {
                    after
                        .iter()
                        .take(1)
                        .try_for_each(|path| self.script_file(path, input))?;
                    1
                }
                long if long.starts_with("--") => {
                    takes_script |= long.starts_with("--command");
                    0
                }
                letters => {
                    takes_script |= letters.contains('c');
                    reads_input |= letters.contains('s');
                    letters.matches(['o', 'O']).count()
                }
            };
            rest = rest.get(values..).unwrap_or_default();
        }
        if FOREIGN_SHELLS.contains(&program) && (takes_script || self.piped) {
            return unanalysable("this shell's grammar is not followed");
        }
        match rest {
            [script, rest @ ..] if takes_script => self.child_script(program, script, rest)?,
            [path, ..] if !reads_input => self.script_file(path, input)?,
            _ => reads_input = true,
        }
        if reads_input {
            self.script_on_input(program, input)
        } else {
            Ok(())
        }
    }

    /// Files are not read, but a path such as `/dev/stdin` is no file.
    pub(super) fn script_file(&mut self, path: &str, input: &Stream) -> Judged {
        if self.may_be_stream(path) || (value::is_open(path) && matches!(input, Stream::Text(_))) {
            return unanalysable("a script is read from a stream");
        }
        Ok(())
    }

    pub(super) fn script_on_input(&mut self, program: &str, input: &Stream) -> Judged {
        match input {
            Stream::File => Ok(()),
            Stream::Text(script) => self.child_script(program, script, &[]),
            Stream::Paths(_) | Stream::Unknown => {
                unanalysable("a shell runs another program's output")
            }
            Stream::Terminal => {
                self.opened_shell = true;
                Ok(())
            }
        }
    }

    /// `words` are `$0`, `$1` and so on.
    pub(super) fn child_script(&mut self, program: &str, script: &str, words: &[String]) -> Judged {
        // Any other name may be bash on one machine and dash on the next.
        let is_ambiguous =
            program != "bash" && BASH_SYNTAX.iter().any(|syntax| script.contains(syntax));
        let dialects = [Dialect::Bash, Dialect::Posix];
        dialects[..=usize::from(is_ambiguous)]
            .iter()
            .try_for_each(|&dialect| {
                self.subshell(|this| {
                    this.dialect = dialect;
                    this.state.forget_own_variables();
                    this.state.traps.clear();
                    this.state.arguments =
                        positional(words).and_then(|words| Some(words.get(1..)?.to_vec()));
                    words
                        .iter()
                        .take(1)
                        .filter(|word| value::is_one_word(word))
                        .for_each(|word| this.state.set("0", word));
                    this.script(script)
                })
            })
    }
}
