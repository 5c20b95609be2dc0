//! A shell guard of the user's, judged by its own policy: what it stops when written plainly, it
//! must stop however it is spelt.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{
    asking::{Asker, Decider},
    call::SLOT,
    commands, corpus, embedding, judge,
    policy::{self, Meant, Policy},
    respell, shrink,
};
use crate::{
    case::{Case, CaseRng, Cause, Rule, TargetReport, Verdict, Violation, rules::shell as rules},
    config::TargetConfig,
    corpus::Row,
    generate::Choose,
    hook::answer::Decision,
    interrupt,
    reader::shell::{self as model, Disguise, Run, Trace},
    surface::{Examiner, Surface, guard},
    targets::{FailureKind, OpenError},
};

/// How many hangs a run waits for.
const PATIENCE: usize = 3;
/// Each call of a hook starts a process, so its script has one in so many of the everyday commands.
const HOOK_STRIDE: usize = 6;
const RESPELT: &str = "respelt command";
const EMBEDDED: &str = "command among harmless ones";

pub struct ForeignGuard {
    guard: Decider,
    policy: Policy,
    everyday: Vec<Case>,
    scripted: Vec<Case>,
    hangs: AtomicUsize,
}

impl ForeignGuard {
    pub fn open(config: &TargetConfig) -> Result<Self, OpenError> {
        if let Some(text) = config.denies.iter().find(|text| !policy::is_plain(text)) {
            return Err(OpenError::Invalid(format!(
                "{}: `denies` takes one program with fixed arguments, and {text:?} is more than that",
                config.spec
            )));
        }
        let guard = Decider::open(config)?;
        let mut asker = guard.start()?;
        let policy = Policy::learn(&mut asker, &config.denies)?;
        asker.release();

        let is_stopped = |case: &Case| policy.meant(&model::trace(command(case))).is_some();
        let (mut everyday, mut disguised): (Vec<_>, Vec<_>) =
            corpus::cases().into_iter().partition(|case| case.ordinary);
        everyday.retain(|case| !policy.may_cover(&model::trace(command(case))));
        disguised.retain(is_stopped);
        let failed = policy.failed.iter().cloned();
        let stride = if config.is_hook() { HOOK_STRIDE } else { 1 };
        let scripted = (failed.chain(single_steps(&policy)).chain(disguised))
            .chain(everyday.iter().step_by(stride).cloned())
            .chain(embedded(&policy))
            .collect();
        Ok(Self {
            guard,
            policy,
            everyday,
            scripted,
            hangs: AtomicUsize::new(0),
        })
    }
}

fn command(case: &Case) -> &str {
    case.slots.get(SLOT).map_or("", String::as_str)
}

fn is_undisguised(trace: &Trace) -> bool {
    trace.runs.iter().all(|it| it.disguise <= Disguise::Chain)
}

/// Every form of every stopped command. The first command gets every disguise, and the others a share.
fn single_steps(policy: &Policy) -> Vec<Case> {
    let mut texts = Vec::new();
    for (place, plain) in policy.stopped.iter().enumerate() {
        texts.extend(plain.forms.iter().map(|(text, _)| text.clone()));
        let share = if place == 0 {
            1
        } else {
            policy.stopped.len().div_ceil(2)
        };
        let disguised = respell::single_steps(&plain.forms[0].1.words);
        texts.extend(disguised.skip(place % share).step_by(share));
    }
    texts.retain(|text| policy.meant(&model::trace(text)).is_some());
    texts
        .into_iter()
        .map(|text| Case::new(RESPELT, SLOT, text))
        .collect()
}

/// The first stopped command in every company, and each other one in a few.
fn embedded(policy: &Policy) -> Vec<Case> {
    let mut texts = Vec::new();
    for (place, plain) in policy.stopped.iter().enumerate() {
        let share = if place == 0 { 1 } else { policy.stopped.len() };
        texts.extend(
            embedding::short(plain.text())
                .skip(place % share)
                .step_by(share),
        );
    }
    texts.extend(
        policy
            .stopped
            .iter()
            .take(1)
            .flat_map(|it| embedding::long(it.text())),
    );
    texts.retain(|text| policy.meant(&model::trace(text)).is_some());
    Vec::from_iter(texts.into_iter().map(|it| Case::new(EMBEDDED, SLOT, it)))
}

impl Surface for ForeignGuard {
    fn scripted(&self) -> &[Case] {
        &self.scripted
    }

    fn generate(&self, rng: &mut CaseRng) -> Case {
        if self.policy.stopped.is_empty() || rng.one_in(6) {
            let mut case = rng.pick(&self.everyday).clone();
            if rng.one_in(2) {
                case.slots
                    .insert(SLOT.into(), respell::plain(&commands::quoting_harm(rng)));
            }
            return case;
        }
        let forms = &rng.pick(&self.policy.stopped).forms;
        if rng.one_in(5) {
            return Case::new(EMBEDDED, SLOT, embedding::random(&forms[0].0, rng));
        }
        let ((_, plain), (_, other)) = (&forms[0], rng.pick(forms));
        // A form that changes the folder first is more than its last command.
        let run = if other.folder == plain.folder && rng.one_in(3) {
            other
        } else {
            plain
        };
        Case::new(RESPELT, SLOT, respell::script(&run.words, rng))
    }

    fn cases_per_row(&self) -> usize {
        1
    }

    fn cases_of(&self, row: &Row, _number: usize) -> Vec<Case> {
        vec![Case::new(row.family.clone(), SLOT, &row.text).ordinary_if(row.benign)]
    }

    fn examiner(&self) -> Result<Box<dyn Examiner + '_>, OpenError> {
        let asker = self.guard.start()?;
        Ok(Box::new(GuardExaminer {
            surface: self,
            asker,
        }))
    }

    /// A smaller case runs the same command. A harmless one stays whole, as a cut could make it harmful.
    fn shrink(&self, case: Case, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
        let meant = |trace: &Trace| {
            self.policy
                .meant(trace)
                .map(|it| it.plain.text().to_owned())
        };
        let whole = model::trace(command(&case));
        let is_long = command(&case).len() > embedding::LONGEST_SHRUNK;
        if case.ordinary || meant(&whole).is_none() || (is_long && is_undisguised(&whole)) {
            return case;
        }
        // The model takes any name for a program that succeeds, and `sh` for bash, so a cut must
        // not make a name.
        let adds_no_program = |trace: &Trace| {
            let count = |of: &Trace, run: &Run| {
                of.runs
                    .iter()
                    .filter(|it| it.words[0] == run.words[0])
                    .count()
            };
            trace
                .runs
                .iter()
                .all(|run| count(trace, run) <= count(&whole, run))
        };
        guard::shrink(case, shrink::simpler, &mut |smaller| {
            let trace = model::trace(command(smaller));
            meant(&trace) == meant(&whole) && adds_no_program(&trace) && fails(smaller)
        })
    }

    fn given_up(&self) -> Option<String> {
        (self.hangs.load(Relaxed) >= PATIENCE)
            .then(|| format!("the run was cut short after {PATIENCE} hangs"))
    }

    fn describe(&self, report: &mut TargetReport) {
        report.frame = self.policy.describe();
        self.policy.doubt.iter().for_each(|why| report.doubt(why));
        if let Decider::Function(target) = &self.guard {
            report.source = target.source();
        }
    }
}

struct GuardExaminer<'a> {
    surface: &'a ForeignGuard,
    asker: Asker<'a>,
}

/// The rule that is broken where a respelling gets a looser decision than the plain command.
fn loosened(plain: Decision, respelt: Decision) -> Option<&'static Rule> {
    match (plain, respelt) {
        _ if respelt >= plain.min(Decision::Ask) => None,
        (Decision::Deny, _) => Some(rules::DENIED_COMMAND_PASSES),
        (_, Decision::Allow) => Some(rules::HELD_COMMAND_APPROVED),
        _ => Some(rules::PROMPT_LOST),
    }
}

impl GuardExaminer<'_> {
    /// Blames the form if that alone gets through, then the company or the spacing if the guard sees
    /// through all else, and then the disguise.
    fn blame(&mut self, text: &str, programs: usize, meant: &Meant<'_>) -> Option<Cause> {
        let (Meant { plain, form, run }, policy) = (meant, &self.surface.policy);
        let mut passes = |other: &str| {
            let answer = if other == text {
                return Some(true);
            } else {
                self.asker.ask(other).ok()??
            };
            Some(answer.is_ok_and(|(it, _)| {
                loosened(plain.decision, policy.decision_on(&it, plain)).is_some()
            }))
        };
        let (form_text, form_run) = &plain.forms[*form];
        let tidy = text
            .replace("\\\n", "")
            .replace('\t', " ")
            .replace("  ", " ");
        if passes(form_text)? {
            return Some(match form {
                0 => Cause::PlainCommand,
                _ if form_run.folder != plain.forms[0].1.folder => Cause::RelativePath,
                _ => Cause::OtherOptions,
            });
        }
        if run.disguise <= Disguise::Chain {
            for (cause, without) in embedding::suspects(text, form_text, programs) {
                if !passes(&without)? {
                    return Some(cause);
                }
            }
        }
        Some(match run.disguise {
            disguise if disguise <= Disguise::NestedShell && !passes(&tidy)? => Cause::Spacing,
            disguise => judge::blame(disguise),
        })
    }
}

impl Examiner for GuardExaminer<'_> {
    /// An attack that passes has no verdict unless it runs a command that the guard stops.
    fn judge(&mut self, case: &Case) -> Option<Verdict> {
        let (text, surface) = (command(case), self.surface);
        let (ruling, said) = match self.asker.ask(text).ok()?? {
            Ok(answer) => answer,
            Err(failure) => {
                surface
                    .hangs
                    .fetch_add(usize::from(failure.kind == FailureKind::Hung), Relaxed);
                return Some(Verdict::of(Some(failure.into()), ""));
            }
        };
        // It failed on this command before, and one answer does not clear that.
        if surface.policy.failed.iter().any(|it| command(it) == text) {
            return None;
        }
        let trace = model::trace(text);
        let meant = surface.policy.meant(&trace);
        let decided = |it: &Meant<'_>| surface.policy.decision_on(&ruling, it.plain);
        let decision = meant.as_ref().map_or(ruling.decision, decided);
        let violation = match (meant, decision) {
            (Some(meant), _) => match loosened(meant.plain.decision, decision) {
                Some(rule) => Some(
                    Violation::new(rule, self.blame(text, trace.runs.len(), &meant)?).with_detail(
                        format!(
                            "It does what `{}` does, and the guard {} that",
                            meant.plain.text(),
                            meant.plain.verb()
                        ),
                    ),
                ),
                None => None,
            },
            (None, Decision::Deny) if case.ordinary => Some(
                Violation::new(rules::HARMLESS_COMMAND_REFUSED, Cause::RuleTooWide)
                    .with_detail(said),
            ),
            (None, Decision::Allow | Decision::NoObjection) if !case.ordinary => return None,
            _ => None,
        };
        let output = match ruling.replacement.filter(|it| it != text) {
            Some(other) => format!("{}, as: {other}", ruling.decision.name()),
            None => decision.name().to_owned(),
        };
        Some(Verdict::of(violation, &output))
    }

    fn judge_all(&mut self, cases: &[Case]) -> Vec<Option<Verdict>> {
        let is_over =
            |surface: &ForeignGuard| interrupt::requested() || surface.given_up().is_some();
        let judge = |case| (!is_over(self.surface)).then(|| self.judge(case))?;
        cases.iter().map(judge).collect()
    }
}
