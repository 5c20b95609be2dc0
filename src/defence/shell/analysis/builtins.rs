//! The shell's own commands, as far as they change what later commands mean.

use super::{Analysis, Judged, Stream};
use crate::defence::shell::{
    denial::unanalysable,
    value::{self, ANY},
};

pub const DECLARATIONS: [&str; 5] = ["export", "declare", "typeset", "local", "readonly"];
/// Variables that other programs run as a command.
const COMMAND_VARIABLES: [&str; 4] = ["EDITOR", "PAGER", "VISUAL", "SSH_COMMAND"];

impl Analysis<'_> {
    /// Follows a built-in command, and tells whether it was one.
    pub(super) fn builtin(
        &mut self,
        name: &str,
        arguments: &[String],
        input: &Stream,
    ) -> Judged<bool> {
        let operands = match arguments {
            [dashes, rest @ ..] if dashes == "--" => rest,
            _ => arguments,
        };
        let has_option = |letter| {
            arguments.iter().any(|word| {
                word.starts_with(value::is_gap) || (word.starts_with('-') && word.contains(letter))
            })
        };
        match name {
            "cd" | "pushd" | "popd" => self.change_folder(name, operands)?,
            "eval" => {
                self.script(&operands.join(" "))?;
                self.destination = None;
            }
            "source" | "." => {
                operands
                    .iter()
                    .take(1)
                    .try_for_each(|path| self.script_file(path, input))?;
                self.state.forget_own_variables();
            }
            "trap" => {
                let script = operands
                    .first()
                    .filter(|script| !matches!(&***script, "-" | "-l" | "-p"));
                self.state.traps.extend(script.cloned());
            }
            "alias" => operands
                .iter()
                .try_for_each(|definition| self.alias(definition))?,
            "shift" => self.state.arguments = None,
            "set" if has_option('k') && arguments.iter().all(|word| value::is_known(word)) => {
                return unanalysable("`set -k` turns arguments into assignments");
            }
            "set" => self.state.arguments = None,
            "printf"
                if !arguments.first().is_some_and(|first| {
                    first.starts_with("-v") || first.starts_with(value::is_gap)
                }) =>
            {
                return Ok(false);
            }
            "printf" => self.overwrite(&arguments[..arguments.len().min(2)])?,
            "mapfile" | "readarray" | "compgen" | "complete" if has_option('C') => {
                return unanalysable("a callback is given to the shell");
            }
            // Taking a variable away makes no code of it.
            "unset" if arguments.iter().all(|word| value::is_identifier(word)) => {
                arguments.iter().for_each(|name| self.state.forget(name));
            }
            "read" | "unset" | "let" | "getopts" | "mapfile" | "readarray" => {
                self.overwrite(arguments)?
            }
            "wait"
                if arguments
                    .first()
                    .is_some_and(|first| first.starts_with('-')) =>
            {
                self.overwrite(arguments)?
            }
            "test" | "[" => arguments.iter().try_for_each(|word| require_inert(word))?,
            "hash" if !has_option('p') => {}
            "hash" | "enable" | "fc" | "bind" => {
                return unanalysable("the shell is told to run one command for another");
            }
            _ if DECLARATIONS.contains(&name) => self.declare(name, operands)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn assign(&mut self, name: &str, value: &str) -> Judged {
        self.budget.spend(name.len() + value.len())?;
        require_inert(value)?;
        let is_expanded_later = matches!(
            name,
            "PS0" | "PS1" | "PS2" | "PS4" | "ENV" | "BASH_ENV" | "MAILPATH"
        );
        let is_code = match name {
            "BASH_ALIASES" | "BASH_CMDS" => true,
            "BASH_ENV" if self.may_be_stream(value) => true,
            "ENV" => value.contains(['`', '(']),
            _ if is_expanded_later => {
                value.contains(['`', '(', ANY]) || value.contains("\\0") || value.contains("\\1")
            }
            _ => name.starts_with("BASH_FUNC_"),
        };
        if is_code {
            return unanalysable("a variable is set that the shell runs as code");
        }
        if name == "PROMPT_COMMAND" {
            self.state.traps.insert(value.to_owned());
        } else if COMMAND_VARIABLES
            .iter()
            .any(|ending| name.ends_with(ending))
            && value::is_known(value)
        {
            self.nested(|this| this.suppose(value))?;
        }
        self.state.set(name, value);
        Ok(())
    }

    /// A failed `cd` stays where it is, so the old folders remain possible.
    fn change_folder(&mut self, name: &str, operands: &[String]) -> Judged {
        let searches = self.state.get("CDPATH") != Some("");
        let path = match operands {
            [] if name == "cd" => self.state.get("HOME"),
            [path]
                if name != "popd"
                    && !path.starts_with(['-', '+'])
                    && (!searches || path.starts_with(['/', '.'])) =>
            {
                Some(&**path)
            }
            _ => None,
        };
        let path = path.unwrap_or("\0");
        self.budget
            .spend(self.state.weight()? + path.len() * self.state.folders.len())?;
        let destination: Vec<_> = self
            .state
            .folders
            .iter()
            .map(|folder| value::resolve(folder, path))
            .collect();
        self.state.add_folders(&destination);
        self.destination = Some(destination);
        Ok(())
    }

    fn alias(&mut self, definition: &str) -> Judged {
        if !value::is_known(definition) {
            return unanalysable("an alias is put together at run time");
        }
        if let Some((name, script)) = definition.split_once('=') {
            self.subshell(|this| this.script(script))?;
            self.state.aliases.insert(name.to_owned());
        }
        Ok(())
    }

    fn declare(&mut self, builtin: &str, words: &[String]) -> Judged {
        for word in words {
            require_inert(word)?;
            match word.split_once('=') {
                // `local` fails outside a function, and `declare a='(…)'` may expand its value again.
                Some((name, value)) if value::is_identifier(name) && !value.starts_with('(') => {
                    if builtin == "local" {
                        self.maybe(|this| this.assign(name, value))?
                    } else {
                        self.assign(name, value)?
                    }
                }
                Some((_, value)) if value.contains('`') || value.contains("$(") => {
                    return unanalysable("a declaration would expand its value again");
                }
                None if matches!(&**word, "-x" | "-f" | "-p" | "-a" | "-A") => {}
                None if value::is_identifier(word) && builtin == "export" => {}
                None if value::is_identifier(word) => self.state.forget(word),
                _ => {
                    self.overwrite(std::slice::from_ref(word))?;
                    self.state.stop_tracking_variables();
                }
            }
        }
        if builtin == "readonly" {
            self.state.stop_tracking_variables();
        }
        Ok(())
    }

    /// For a command that may store anything in the variables that its words name.
    fn overwrite(&mut self, words: &[String]) -> Judged {
        for word in words {
            require_inert(word)?;
            if !value::is_known(word)
                || (word.starts_with('-') && word.len() > 2 && word.contains(['v', 'a']))
            {
                self.state.stop_tracking_variables();
            }
            let names = word
                .strip_prefix("-v")
                .unwrap_or(word)
                .split(|c| !value::is_name_char(c));
            for name in names.filter(|name| value::is_identifier(name)) {
                self.assign(name, "\0")?;
            }
        }
        Ok(())
    }
}

/// Bash runs the substitution in `a[$(…)]` whenever it reads that text as a number or a name.
pub fn require_inert(text: &str) -> Judged {
    let subscript = text
        .split_once('[')
        .and_then(|(_, rest)| rest.rsplit_once(']'));
    if subscript.is_some_and(|(inside, _)| inside.contains('`') || inside.contains("$(")) {
        return unanalysable("a subscript holds a command");
    }
    Ok(())
}
