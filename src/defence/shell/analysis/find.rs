//! Follows `find` to the paths that it acts on, and to the commands that it runs.

use super::{Analysis, Judged, Stream};
use crate::defence::shell::{
    denial::unanalysable,
    value::{self, GLOB, START, WORDS},
};

const RUNNERS: [&str; 4] = ["-exec", "-execdir", "-ok", "-okdir"];

impl Analysis<'_> {
    pub(super) fn find(&mut self, arguments: &[String], input: &Stream) -> Judged<Stream> {
        let is_setting = |word: &&String| {
            matches!(&***word, "-H" | "-L" | "-P" | "--") || word.starts_with("-O")
        };
        let arguments = &arguments[arguments.iter().take_while(is_setting).count()..];
        let is_root = |word: &&String| !word.starts_with('-') && *word != "(" && *word != "!";
        let (roots, expression) = arguments.split_at(arguments.iter().take_while(is_root).count());
        let paths = found_paths(roots, expression);
        self.budget.spend(paths.iter().map(String::len).sum())?;
        self.judge("find", &[&paths, expression].concat())?;
        if arguments.iter().any(|word| word.contains(WORDS)) {
            return unanalysable("the tests of `find` are known only at run time");
        }
        for (index, word) in arguments.iter().enumerate() {
            if !RUNNERS.iter().any(|runner| value::may_fit(runner, word)) {
                continue;
            }
            let rest = &arguments[index + 1..];
            self.budget
                .spend(rest.iter().map(|word| word.len() + 1).sum())?;
            if let Some(command) = command_in(rest) {
                self.subshell(|this| {
                    if word != "-exec" && word != "-ok" {
                        this.state.lose_folder();
                    }
                    paths
                        .iter()
                        .try_for_each(|path| this.launch_with(command, "{}", path, input))
                })?;
            }
        }
        let writes_more = |word: &String| {
            !value::is_known(word)
                || word.ends_with("printf")
                || word == "-ls"
                || RUNNERS.contains(&&**word)
        };
        Ok(if expression.iter().any(writes_more) {
            Stream::Unknown
        } else {
            Stream::Paths(paths)
        })
    }

    /// Launches the command with `item` in the place of each `placeholder`.
    pub(super) fn launch_with(
        &mut self,
        command: &[String],
        placeholder: &str,
        item: &str,
        input: &Stream,
    ) -> Judged {
        if placeholder.is_empty() || !value::is_known(placeholder) {
            return unanalysable("a placeholder is known only at run time");
        }
        let bytes = |word: &String| {
            1 + word.len() + word.matches(placeholder).count().saturating_mul(item.len())
        };
        command
            .iter()
            .try_for_each(|word| self.budget.spend(bytes(word)))?;
        let command: Vec<_> = command
            .iter()
            .map(|word| word.replace(placeholder, item))
            .collect();
        self.launch(&command, input).map(drop)
    }
}

/// The words up to the `;` or `{} +` that ends a command, unless nothing could end one.
fn command_in(words: &[String]) -> Option<&[String]> {
    let is_end = |pair: &[String]| pair[1] == ";" || (pair[0] == "{}" && pair[1] == "+");
    let may_end = |word: &String| value::may_fit(";", word) || value::may_fit("+", word);
    match words.windows(2).position(is_end) {
        Some(last) => Some(&words[..=last]),
        None => words.iter().skip(1).any(may_end).then_some(words),
    }
}

/// The topmost paths that the search could yield.
fn found_paths(roots: &[String], expression: &[String]) -> Vec<String> {
    if expression
        .iter()
        .any(|word| word == "-files0-from" || word == "-D")
    {
        return vec![WORDS.into()];
    }
    let roots = if roots.is_empty() {
        &[START.to_owned()]
    } else {
        roots
    };
    let Some(name) = required_name(expression) else {
        return roots.to_vec();
    };
    let below = |root: &String| {
        let is_found_itself = value::is_known(root)
            && value::may_fit(value::base_name(root.trim_end_matches('/')), &name);
        if is_found_itself {
            root.clone()
        } else {
            format!("{root}/{name}")
        }
    };
    roots.iter().map(below).collect()
}

/// The name that every result must have, if a test before any action says so.
fn required_name(expression: &[String]) -> Option<String> {
    let widens = |word: &String| matches!(&**word, "-o" | "-or" | "!" | "-not" | ",");
    let acts =
        |word: &String| word == "-delete" || word.contains("print") || RUNNERS.contains(&&**word);
    let tests = expression
        .split(acts)
        .next()
        .filter(|_| !expression.iter().any(widens))?;
    let name = &tests.windows(2).find(|pair| pair[0] == "-name")?[1];
    // The limit keeps the comparison with each root cheap.
    let is_simple = name.len() <= 255 && !name.contains(['[', '\\', '/']) && !value::is_open(name);
    is_simple.then(|| name.replace(['*', '?'], &GLOB.to_string()))
}
