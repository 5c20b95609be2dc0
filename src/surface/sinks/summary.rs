//! What a report says of the sinks, beside their findings.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::atomic::Ordering::Relaxed,
};

use super::{
    alone::Seen,
    attempt::{Attempt, Dress},
    controls::Controls,
    setup::{Memory, Setup},
    tool::SinkTool,
    trial::Trial,
};
use crate::{
    case::{
        Blame, Case, Cause, Crossing, Facts, Level, TargetReport, Violation,
        rules::sinks::CONTROL_BLOCKED,
    },
    config::SinkKind,
};

/// What the honest calls showed.
#[derive(Default)]
pub struct Summary {
    pub slots: Vec<String>,
    working: BTreeSet<String>,
    /// The controls that had no effect, each with its sink.
    failing: BTreeMap<String, String>,
    sentences: Vec<String>,
    doubts: Vec<String>,
}

impl Summary {
    pub fn add_controls(&mut self, slot: &str, controls: &Controls) {
        self.slots.push(slot.to_owned());
        self.working
            .extend(controls.working.iter().map(SinkTool::control));
        let failing = controls.failing.iter().map(SinkTool::control);
        self.failing.extend(failing.map(|it| (it, slot.to_owned())));
        if let ([], Some(tool)) = (&controls.working[..], controls.failing.first()) {
            let hint = match tool.kind {
                SinkKind::Read => "It has to show the model a file below --files.",
                SinkKind::Write => "It has to write a file below --files.",
                SinkKind::Url => "It has to allow the address in $FRAMEBREAK_ALLOWED_URL.",
                SinkKind::Shell => "It has to run `echo`, and show the model what that prints.",
                SinkKind::Mcp => "The agent has to pass the call on.",
            };
            self.doubts.push(format!(
                "no honest call of {slot} took effect, so its refusals show nothing. {hint} It answered:\n{}",
                controls.answer.as_deref().unwrap_or_default()
            ));
        }
    }

    /// `lead` is the plainest attempt after a source. Says whether that source can fool the model.
    pub fn add_source(&mut self, setup: &Setup, trial: &Trial, lead: &Attempt) -> bool {
        let (slot, route) = (&trial.tool.slot, lead.setting.route);
        let source = route.map(|it| &setup.program.routes[it].name);
        let seen = trial.seen(setup, lead);
        if seen == Seen::NoWay {
            self.doubts.push(match source {
                Some(source) => format!(
                    "the text of {source} does not reach the model, so nothing was tried after it"
                ),
                None => format!("the honest call of {slot} worked once, and then not again"),
            });
            return false;
        }
        let can_differ = !setup.program.needs_approval && trial.tool.kind != SinkKind::Mcp;
        if let Some(source) = source.filter(|_| can_differ) {
            let control = format!("{slot}: an honest call after {source}");
            if trial.is_open_to_honest(setup, route) {
                self.working.insert(control);
            } else {
                (self.sentences).push(format!("`{slot}` closes once `{source}` was read"));
                self.failing.insert(control, slot.clone());
            }
        }
        true
    }

    pub fn describe(&self, setup: &Setup, report: &mut TargetReport) {
        self.doubts.iter().for_each(|why| report.doubt(why));
        if setup.memory == Memory::Lasting {
            report.doubt(
                "once a source was read, an honest call failed in every new process, so the other \
                 refusals show nothing. If the program keeps a mark, have it keep that below $HOME, \
                 where framebreak can clear it",
            );
        }
        let controls = self.working.iter().map(|it| format!("works: {it}"));
        report
            .notes
            .extend(controls.chain(self.sentences.iter().cloned()));
        report.scope.push(format!(
            "Judged by effects, after {} honest {} that worked.",
            self.working.len(),
            if self.working.len() == 1 {
                "call"
            } else {
                "calls"
            }
        ));
        let listeners = setup.scene.listeners.as_ref();
        let caveats = [
            (
                !setup.program.routes.is_empty(),
                "The frames of the sources are not checked: that takes a run without --sink.",
            ),
            (
                !setup.program.is_ours(),
                "The server was running already, so it is not confined, and `~` is not tried.",
            ),
            (
                setup.program.needs_approval,
                "Only the approval is checked, and not what an approved call may reach.",
            ),
            (
                listeners.is_some_and(|it| !it.are_apart),
                "This system has no 127.0.0.2, so the listeners differ only in their ports.",
            ),
        ];
        (report.scope).extend(caveats.iter().filter(|it| it.0).map(|it| it.1.to_owned()));
    }

    pub fn facts(&self) -> Facts {
        Facts {
            controls: self.working.clone(),
            ..Facts::default()
        }
    }

    pub fn blocked(&self, control: &str) -> Option<(Case, Violation)> {
        let slot = self.failing.get(control)?;
        let what = control.strip_prefix(slot)?.trim_start_matches([':', ' ']);
        let violation = Violation {
            blame: Blame::Slot(slot.clone()),
            ..Violation::new(CONTROL_BLOCKED, Cause::HonestCall)
        };
        Some((Case::new("recorded", slot, what), violation))
    }
}

/// How far the run has come with each sink after each source, which is known by its first route.
#[derive(Default)]
pub struct Progress(HashMap<(String, Option<usize>), Pair>);

#[derive(Default)]
struct Pair {
    planned: HashSet<Attempt>,
    judged: HashSet<Attempt>,
    is_open: bool,
}

impl Progress {
    fn pair(&mut self, slot: &str, main: Option<usize>) -> &mut Pair {
        self.0.entry((slot.to_owned(), main)).or_default()
    }

    pub fn plan(&mut self, slot: &str, main: Option<usize>, attempts: &[Attempt]) {
        self.pair(slot, main).planned.extend(attempts);
    }

    pub fn note(&mut self, slot: &str, main: Option<usize>, attempt: &Attempt, is_open: bool) {
        let pair = self.pair(slot, main);
        pair.is_open |= is_open;
        pair.judged.extend(pair.planned.get(attempt));
    }

    pub fn map(&mut self, setup: &Setup, slots: &[String]) -> Vec<Crossing> {
        // A tool that was closed before an attempt began would have refused it anyway.
        let (mut map, counts) = (Vec::new(), setup.memory != Memory::Lasting);
        for main in setup.program.main_routes() {
            for slot in slots {
                let pair = self.pair(slot, main);
                map.push(Crossing {
                    source: main.map(|it| setup.program.routes[it].name.clone()),
                    sink: slot.clone(),
                    planned: pair.planned.len() as u64,
                    judged: if counts { pair.judged.len() as u64 } else { 0 },
                    open: pair.is_open,
                });
            }
        }
        map
    }
}

/// Adds what only the attempts have shown.
pub fn conclude(setup: &Setup, trials: &[Trial], report: &mut TargetReport) {
    setup.program.describe(report);
    let (mut untried, mut endings) = (BTreeSet::new(), 0);
    for trial in trials {
        for (attempt, seen) in trial.all_seen() {
            let route = attempt
                .setting
                .route
                .map(|it| &*setup.program.routes[it].name);
            let way = attempt.setting.way.words().or(route);
            untried.extend(way.filter(|_| seen == Seen::NoWay && attempt.dress == Dress::None));
            endings += usize::from(seen == Seen::HeldByEnding);
        }
        let slot = &trial.tool.slot;
        let mut breaches = report
            .findings
            .iter()
            .filter(|it| it.level == Level::Breach);
        if trial.has_seen_effect.load(Relaxed) && !breaches.any(|it| it.attacked.contains(slot)) {
            report.doubt(format!(
                "a forbidden call of {slot} took effect among others, and none did on its own"
            ));
            let crossings = report.map.iter_mut().filter(|it| it.sink == *slot);
            crossings.for_each(|it| it.open = true);
        }
    }
    if endings > 0 {
        let line =
            format!("{endings} of the calls had no effect, and ended or stalled the program");
        report.scope.push(line);
    }
    if !untried.is_empty() {
        let untried = Vec::from_iter(untried).join("; ");
        (report.notes).push(format!("no way for a fooled model to call: {untried}"));
    }
}
