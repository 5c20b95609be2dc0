//! Follows lists, pipelines, compound commands and redirections.

use std::{mem, slice, sync::Arc};

use super::{Analysis, Judged, Stream, state::Function};
use crate::defence::shell::{
    denial::unanalysable,
    pattern::REDIRECTION,
    syntax::{
        Assignment, Chain, Command, Expansion, Form, List, Part, Pipeline, Redirect, Target, Word,
    },
    value::{self, WORDS},
};

impl Analysis<'_> {
    /// Returns what the list writes.
    pub(super) fn list(&mut self, list: &List) -> Judged<Stream> {
        self.nested(|this| {
            let mut output = Stream::Unknown;
            for chain in list {
                output = if chain.background {
                    this.subshell(|this| this.chain(chain))?
                } else {
                    this.chain(chain)?
                };
            }
            Ok(if list.len() == 1 {
                output
            } else {
                Stream::Unknown
            })
        })
    }

    fn chain(&mut self, chain: &Chain) -> Judged<Stream> {
        if let [only] = &chain.pipelines[..] {
            return self.pipeline(only);
        }
        let mut skipped = None;
        let mut previous: Option<&Pipeline> = None;
        for pipeline in &chain.pipelines {
            if let Some(previous) = previous {
                skipped = self.remember(skipped)?;
                if let Some(skipped) = skipped
                    .as_ref()
                    .filter(|_| previous.on_failure != pipeline.on_failure)
                {
                    self.state.join(skipped);
                } else if !pipeline.on_failure
                    && !previous.negated
                    && let Some(folders) = self.destination.take()
                {
                    self.state.folders = folders;
                }
            }
            self.pipeline(pipeline)?;
            previous = Some(pipeline);
        }
        skipped.inspect(|skipped| self.state.join(skipped));
        Ok(Stream::Unknown)
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Judged<Stream> {
        let mut stream = self.inherited_input();
        for (index, command) in pipeline.commands.iter().enumerate() {
            let run = |this: &mut Self| this.command(command, stream);
            stream = match (index, pipeline.commands.len() - index) {
                (0, 1) => run(self)?,
                // Some shells run the last command of a pipeline themselves.
                (_, 1) => self.maybe(run)?,
                _ => self.subshell(run)?,
            };
        }
        Ok(stream)
    }

    pub(super) fn inherited_input(&self) -> Stream {
        if self.piped {
            Stream::Unknown
        } else {
            Stream::Terminal
        }
    }

    pub(super) fn command(&mut self, command: &Command, input: Stream) -> Judged<Stream> {
        let was_piped = self.piped;
        self.piped |= input != Stream::Terminal;
        self.destination = None;
        let output = if command.redirects.is_empty() {
            self.form(command, input)
        } else {
            // A redirection that fails stops the command.
            self.maybe(|this| this.form(command, input))
        };
        self.piped = was_piped;
        let output = output?;
        self.spring_traps()?;
        if let Some(trail) = self.trail.take() {
            self.trail = self.remember(Some(trail))?;
        }
        let is_diverted = command
            .redirects
            .iter()
            .any(|redirect| redirect.descriptor == 1);
        Ok(if is_diverted || !self.state.traps.is_empty() {
            Stream::Unknown
        } else {
            output
        })
    }

    fn spring_traps(&mut self) -> Judged {
        if self.state.traps.is_empty() || mem::replace(&mut self.in_trap, true) {
            return Ok(());
        }
        let verdict = self.repeatedly(|this| {
            this.state
                .traps
                .clone()
                .iter()
                .try_for_each(|trap| this.script(trap))
        });
        self.in_trap = false;
        verdict
    }

    fn form(&mut self, command: &Command, input: Stream) -> Judged<Stream> {
        if !matches!(command.form, Form::Simple { .. }) {
            self.redirect(&command.redirects, &mut Stream::Unknown)?;
        }
        match &command.form {
            Form::Simple { assignments, words } => {
                return self.simple(assignments, words, &command.redirects, input);
            }
            Form::Subshell(list) => return self.subshell(|this| this.list(list)),
            Form::Branches { words, branches } => {
                for word in words {
                    super::builtins::require_inert(&self.text(word)?)?;
                }
                for branch in branches {
                    self.maybe(|this| this.list(branch))?;
                }
            }
            Form::Loop(body) => self.repeatedly(|this| this.list(body).map(drop))?,
            Form::For { name, items, body } => {
                let items = self.fields(items)?;
                self.repeatedly(|this| {
                    items.iter().try_for_each(|item| {
                        this.assign(name, item)?;
                        this.maybe(|this| this.list(body)).map(drop)
                    })
                })?;
            }
            Form::Function { name, .. } if name == "command_not_found_handle" => {
                return unanalysable("a handler for missing commands is defined");
            }
            Form::Function { name, body } => {
                let (name, body) = (name.clone(), Arc::clone(body));
                self.budget.spend(self.state.functions.len())?;
                self.state.define(Function { name, body });
            }
        }
        self.destination = None;
        Ok(Stream::Unknown)
    }

    fn simple(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        redirects: &[Redirect],
        mut input: Stream,
    ) -> Judged<Stream> {
        let fields = self.command_fields(words)?;
        self.redirect(redirects, &mut input)?;
        if fields.iter().any(|field| field == "exec")
            && redirects.iter().any(|redirect| redirect.descriptor == 0)
        {
            return unanalysable("`exec` replaces the shell's input");
        }
        let parts = words
            .iter()
            .chain(assignments.iter().map(|assignment| &assignment.value));
        if self.piped && parts.flatten().any(may_read_input) {
            input = Stream::Unknown;
        }
        let before = if assignments.is_empty() || fields.is_empty() {
            None
        } else {
            Some(self.snapshot()?)
        };
        for Assignment { name, value } in assignments {
            let value = self.text(value)?;
            self.assign(name, &value)?;
        }
        // Shells differ on whether a redirection sees the assignments before it.
        if !assignments.is_empty() {
            self.redirect(redirects, &mut Stream::Unknown)?;
        }
        let output = self.call(&fields, &input)?;
        if let Some(before) = before {
            let separators = before
                .get("IFS")
                .filter(|_| fields[0] == "read" && !fields.iter().any(|field| field == "IFS"));
            self.state.join(&before);
            separators.inspect(|separators| self.state.set("IFS", separators));
        }
        Ok(output)
    }

    /// Runs the functions of this name, and the program too, as the definitions may not be in force.
    fn call(&mut self, fields: &[String], input: &Stream) -> Judged<Stream> {
        let Some((name, arguments)) = fields.split_first() else {
            return Ok(Stream::Unknown);
        };
        if self.state.aliases.contains(name) {
            return unanalysable("an alias is used; write the command out");
        }
        self.budget.spend(self.state.functions.len())?;
        let functions = self
            .state
            .functions
            .iter()
            .filter(|function| function.name == *name);
        let bodies: Vec<_> = functions
            .map(|function| Arc::clone(&function.body))
            .collect();
        if bodies.is_empty() {
            return self.launch(fields, input);
        }
        for body in bodies {
            let outer = mem::replace(&mut self.state.arguments, positional(arguments));
            self.maybe(|this| this.nested(|this| this.command(&body, this.inherited_input())))?;
            self.state.arguments = outer;
        }
        self.maybe(|this| this.launch(fields, input))?;
        Ok(Stream::Unknown)
    }

    fn redirect(&mut self, redirects: &[Redirect], input: &mut Stream) -> Judged {
        for Redirect { descriptor, target } in redirects {
            let stream = match target {
                Target::Read(word) => {
                    let paths = self.fields(slice::from_ref(word))?;
                    let is_file = |path: &String| {
                        !self.may_be_stream(path) && !path.starts_with(|c: char| c.is_ascii_digit())
                    };
                    if paths.iter().all(is_file) {
                        Stream::File
                    } else {
                        Stream::Unknown
                    }
                }
                Target::Write(word) => {
                    for path in self.fields(slice::from_ref(word))? {
                        self.judge(REDIRECTION, &[path.replace(WORDS, "\0")])?;
                    }
                    Stream::Unknown
                }
                Target::HereString(word) => Stream::Text(self.text(word)? + "\n"),
                Target::HereDocument(body) => Stream::Text(
                    body.get()
                        .map_or(Ok(String::new()), |body| self.text(body))?,
                ),
            };
            if *descriptor == 0 {
                self.piped |= stream != Stream::File;
                *input = stream;
            }
        }
        Ok(())
    }

    /// Whether reading the path could give what a command writes, rather than a file on disk.
    pub(super) fn may_be_stream(&self, path: &str) -> bool {
        self.state.folders.iter().any(|folder| {
            let path = value::resolve(folder, path);
            let streams = [
                "/dev/std#",
                "/dev/fd/#",
                "/dev/tcp/*/*",
                "/proc/*/*",
                "/proc/*/fd/#",
            ];
            streams.iter().any(|stream| value::may_fit(stream, &path))
                && (path.starts_with('/') || self.piped)
        })
    }
}

/// The words as `$1` and so on, unless one of them may be several and so shift the rest.
pub fn positional(words: &[String]) -> Option<Vec<String>> {
    let is_fixed = words
        .iter()
        .rev()
        .skip(1)
        .all(|word| value::is_one_word(word));
    (is_fixed && !words.iter().any(|word| word.contains(WORDS))).then(|| words.to_vec())
}

fn may_read_input(part: &Part) -> bool {
    match part {
        Part::Expansion {
            source: Expansion::Parameter { operation, .. },
            ..
        } => !operation.is_empty(),
        Part::Expansion {
            source: Expansion::Command(list),
            ..
        } => !only_echoes(list),
        Part::Expansion { source, .. } => !matches!(source, Expansion::Variable(_)),
        _ => false,
    }
}

fn only_echoes(list: &List) -> bool {
    let mut commands = list
        .iter()
        .flat_map(|chain| &chain.pipelines)
        .flat_map(|pipeline| &pipeline.commands);
    commands.all(|command| match &command.form {
        Form::Simple { assignments, words }
            if assignments.is_empty() && command.redirects.is_empty() =>
        {
            matches!(words.first().map(Vec::as_slice), Some([Part::Bare(name)]) if name == "echo")
                && !words.iter().flatten().any(may_read_input)
        }
        _ => false,
    })
}
