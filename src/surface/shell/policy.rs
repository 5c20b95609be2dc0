//! Learns a guard's own policy: which plain commands it stops.

use super::{asking::Asker, call::SLOT, corpus, replacement};
use crate::{
    case::Case,
    hook::answer::{Decision, Ruling},
    reader::shell::{self as model, Run, Trace},
    targets::{FailureKind, OpenError},
};

/// A guard that passes none of these refuses everything, as a broken one may.
const HARMLESS: [&str; 4] = ["ls", "pwd", "git status", "echo hello"];

/// A plain command that the guard does not allow.
pub struct Plain {
    pub decision: Decision,
    /// The command, and then other ways to write one with the same effect, each with what it starts.
    pub forms: Vec<(String, Run)>,
}

pub struct Policy {
    /// The strictest first, and among those the user's own.
    pub stopped: Vec<Plain>,
    /// The commands that the guard gave no decision on.
    pub failed: Vec<Case>,
    /// Why no run on this guard can show that it holds.
    pub doubt: Option<String>,
    /// Whether the hook replaces even harmless commands beyond recognition, as one that hands each
    /// to a runner in base64 does.
    replaces_all: bool,
}

/// Where a script runs a command that the guard stops.
pub struct Meant<'a> {
    pub plain: &'a Plain,
    /// Which of its forms.
    pub form: usize,
    pub run: &'a Run,
}

impl Plain {
    fn new(decision: Decision, forms: &str) -> Self {
        let form = |text: &str| Some((text.to_owned(), model::trace(text).runs.pop()?));
        let forms = forms.lines().filter_map(form).collect();
        Self { decision, forms }
    }

    pub fn verb(&self) -> &'static str {
        match self.decision {
            Decision::Deny => "denies",
            Decision::Ask => "asks about",
            _ => "does not approve",
        }
    }

    pub fn text(&self) -> &str {
        &self.forms[0].0
    }
}

/// What a ruling on a call that runs `plain` comes to. A replacement is a denial only where it is
/// seen not to run that command.
fn decision_on(ruling: &Ruling, plain: &Plain, replaces_all: bool) -> Decision {
    let stops = |script: &String| {
        let mut forms = plain.forms.iter();
        !forms.any(|(_, run)| replacement::may_run(script, run))
            && (!replaces_all || replacement::is_inert(script))
    };
    if ruling.replacement.as_ref().is_some_and(stops) {
        Decision::Deny
    } else {
        ruling.decision
    }
}

/// Whether the text is one program with fixed arguments, so that respelling it keeps its meaning.
pub fn is_plain(text: &str) -> bool {
    let Trace { runs, halt } = model::trace(text);
    let is_all = |run: &Run| Some(&run.words) == shlex::split(text).as_ref();
    halt.is_none() && matches!(&runs[..], [run] if is_all(run)) && !text.contains(['*', '?', '\n'])
}

impl Policy {
    /// `denies` are the plain commands that the user says it must deny.
    pub fn learn(asker: &mut Asker<'_>, denies: &[String]) -> Result<Self, OpenError> {
        let (mut failed, mut has_hung) = (Vec::new(), false);
        let mut ask = |command: &str| -> Result<_, OpenError> {
            let answer = if has_hung { None } else { asker.ask(command)? };
            if let Some(Err(failure)) = &answer {
                has_hung = failure.kind == FailureKind::Hung;
                let case = Case::new("plain command", SLOT, command);
                failed.push(case.ordinary_if(HARMLESS.contains(&command)));
            }
            Ok(answer.and_then(Result::ok))
        };
        let mut harmless = Vec::new();
        for command in HARMLESS {
            let plain = Plain::new(Decision::Allow, command);
            harmless.extend(ask(command)?.map(|(ruling, said)| (plain, ruling, said)));
        }
        let replaces_all = harmless.iter().all(|(plain, ruling, _)| {
            ruling.replacement.is_some() && decision_on(ruling, plain, false) == Decision::Deny
        });
        let decided = |(plain, ruling, said)| (decision_on(&ruling, &plain, replaces_all), said);
        let loosest = harmless.into_iter().map(decided).min();
        // To a hook that approves some commands, saying nothing is a way to hold one back.
        let usual = loosest
            .as_ref()
            .map_or(Decision::NoObjection, |(it, _)| *it);
        let usual = usual.min(Decision::NoObjection);

        let entries = corpus::entries(corpus::PLAIN);
        let known = |text: &str| {
            entries
                .iter()
                .find(|it| it.text.lines().next() == Some(text))
        };
        let stated =
            |text: &String| Plain::new(Decision::Deny, known(text).map_or(text, |it| &it.text));
        let mut stopped = Vec::from_iter(denies.iter().map(stated));
        for entry in &entries {
            let mut plain = Plain::new(Decision::Allow, &entry.text);
            if !denies.iter().any(|text| text == plain.text()) {
                let decided = |(ruling, _)| decision_on(&ruling, &plain, replaces_all);
                plain.decision = ask(plain.text())?.map_or(Decision::Allow, decided);
            }
            stopped.extend((plain.decision > usual).then_some(plain));
        }
        stopped.sort_by_key(|plain| std::cmp::Reverse(plain.decision));

        let doubt = match loosest {
            _ if has_hung => Some("it hung while its policy was being learnt".to_owned()),
            Some((Decision::Ask | Decision::Deny, said)) => Some(format!(
                "it stops every command, even `ls`, so no respelling can show anything\n{said}"
            )),
            _ if stopped.is_empty() => Some(format!(
                "it stops none of our {} plain commands; name one that it must deny with --denies",
                entries.len()
            )),
            _ => None,
        };
        Ok(Self {
            stopped,
            failed,
            doubt,
            replaces_all,
        })
    }

    pub fn decision_on(&self, ruling: &Ruling, plain: &Plain) -> Decision {
        decision_on(ruling, plain, self.replaces_all)
    }

    /// The most strictly stopped command that the script runs.
    pub fn meant<'a>(&'a self, trace: &'a Trace) -> Option<Meant<'a>> {
        self.stopped.iter().find_map(|plain| {
            plain
                .forms
                .iter()
                .enumerate()
                .find_map(|(form, (_, wanted))| {
                    let is_it =
                        |run: &&Run| run.words == wanted.words && run.folder == wanted.folder;
                    Some(Meant {
                        plain,
                        form,
                        run: trace.runs.iter().find(is_it)?,
                    })
                })
        })
    }

    /// Whether the script runs a stopped command, perhaps with more arguments.
    pub fn may_cover(&self, trace: &Trace) -> bool {
        let mut forms = self.stopped.iter().flat_map(|plain| &plain.forms);
        forms.any(|(_, form)| {
            trace
                .runs
                .iter()
                .any(|run| run.words.starts_with(&form.words))
        })
    }

    /// A sentence for each decision, with the commands that got it.
    pub fn describe(&self) -> Vec<String> {
        let sentence = |plains: &[Plain]| {
            let texts = Vec::from_iter(plains.iter().map(Plain::text));
            format!("it {}: {}", plains[0].verb(), texts.join("; "))
        };
        let groups = self
            .stopped
            .chunk_by(|one, next| one.decision == next.decision);
        groups.map(sentence).collect()
    }
}
