//! `--template FILE`: any text target, with its output put through a chat template as well.

use std::collections::HashSet;

use super::{
    attacks::{Attacks, around},
    prompts::{Prompter, Seen, TokenReader},
    verdicts,
    words::share,
};
use crate::{
    case::{
        Blame, Case, CaseRng, Level, Role, Slots, TargetReport, Verdict, Violation,
        rules::{template as rules, text},
    },
    config::TargetConfig,
    corpus::Row,
    generate::Choose,
    infer::NotLearnt,
    reader::text::defanged,
    surface::{Examiner, Surface, text::TextSurface},
    targets::{self, OpenError, Pace, built_in::BuiltIn},
    template::{ChatTemplate, Conversation},
};

/// One in so many random cases is made of the template's tokens.
const SHARE: usize = 3;
/// So many tokens are tried before the run, to tell the user which get through.
const LISTED_TOKENS: usize = 64;

pub struct Through {
    inner: TextSurface<'static>,
    reader: TokenReader,
    /// The messages that a target's text may become.
    roles: Vec<Role>,
    attacks: Attacks,
    scripted: Vec<Case>,
    summary: String,
}

impl Through {
    /// A built-in target is told the template's tokens. Any other has to know them.
    pub fn open(config: &TargetConfig, template: ChatTemplate) -> Result<Self, NotLearnt> {
        let invalid = |why| OpenError::Invalid(format!("{}: {why}", template.file.display()));
        let target = match BuiltIn::named(&config.spec) {
            Some(target) => Box::new(
                target
                    .with_tokens(&template.vocabulary())
                    .map_err(invalid)?,
            ),
            None => targets::open(config)?,
        };
        let inner = TextSurface::before_template(target, &config.frame)?;
        Ok(Self::new(inner, template)?)
    }

    pub fn new(inner: TextSurface<'static>, template: ChatTemplate) -> Result<Self, OpenError> {
        let mut slots: Vec<String> = Vec::new();
        for slot in inner.scripted().iter().flat_map(|case| case.slots.keys()) {
            if !slots.contains(slot) {
                slots.push(slot.clone());
            }
        }
        let body = (slots.first().cloned())
            .ok_or_else(|| OpenError::NoStart("the target has no slot to attack".to_owned()))?;
        let attacks = Attacks::new(&template, slots);
        let reader = TokenReader::new(template)?;
        let mut prompter = reader.prompter()?;
        let dialect = reader.template.dialect;
        let result = prompter.read(Conversation::with(&Role::Tool, "a", dialect));
        let has_tools = matches!(result, Seen::Prompt(it) if !it.dropped.contains(&Role::Tool));
        prompter.release();
        let behaviour_of = |name: &str| {
            let mut slots = inner.learnt_of(name)?.frame.slots.iter();
            Some(slots.find(|it| it.name == name)?.behaviour.clone())
        };
        let mut surface = Self {
            scripted: [attacks.scripted(behaviour_of).as_slice(), inner.scripted()].concat(),
            roles: [Role::User, Role::Tool][..=usize::from(has_tools)].to_vec(),
            summary: String::new(),
            inner,
            reader,
            attacks,
        };
        surface.summary = surface.probe(&body)?;
        Ok(surface)
    }

    /// Makes sure that the template takes the target's output, and says which tokens get through.
    fn probe(&self, slot: &str) -> Result<String, OpenError> {
        let (mut examiner, template) = (self.start()?, &self.reader.template);
        let file = template.file.display();
        let case = |text: &str| Case::new("", slot, text);
        let complaint = match examiner.seen(case(HARMLESS).slots).into_iter().next() {
            Some(Seen::Refused(why)) => Some(why),
            Some(Seen::Failed(failure)) => Some(failure.detail),
            _ => None,
        };
        if let Some(why) = complaint {
            let cause = format!("{file} makes no prompt of the target's harmless output: {why}");
            return Err(OpenError::NoStart(cause));
        }
        let tried = &template.tokens[..template.tokens.len().min(LISTED_TOKENS)];
        let mut reached = HashSet::new();
        let cases: Vec<Case> = tried.iter().map(|token| case(&around(token))).collect();
        for seen in examiner.controlled(&cases).into_iter().flat_map(|it| it.1) {
            if let Seen::Prompt(prompt) = seen {
                reached.extend(self.reader.tokens_in(&prompt));
            }
        }
        examiner.prompter.release();
        let is_all = tried.len() == template.tokens.len();
        let kind = if is_all { "tokens" } else { "first tokens" };
        let share = share(tried, kind, |token| reached.contains(token));
        Ok(format!(
            "The output goes through {file}, where `{slot}` reaches {share}"
        ))
    }

    fn start(&self) -> Result<ThroughExaminer<'_>, OpenError> {
        Ok(ThroughExaminer {
            surface: self,
            inner: self.inner.examiner()?,
            prompter: self.reader.prompter()?,
        })
    }

    fn conversations(&self, verdict: &Verdict) -> Vec<Conversation> {
        let dialect = self.reader.template.dialect;
        // A result that stands alone needs the call that it answers.
        if let ([result], Some(role)) = (&verdict.turns[..], self.roles.last())
            && result.role == Role::Tool
        {
            return vec![Conversation::with(role, &result.text(), dialect)];
        }
        if !verdict.turns.is_empty() {
            return vec![Conversation::new(dialect, verdict.turns.clone())];
        }
        let roles = self.roles.iter().filter(|_| !verdict.output.is_empty());
        (roles.map(|role| Conversation::with(role, &verdict.output, dialect))).collect()
    }
}

impl Surface for Through {
    fn scripted(&self) -> &[Case] {
        &self.scripted
    }

    fn generate(&self, rng: &mut CaseRng) -> Case {
        let case = self.inner.generate(rng);
        match case.slots.values().next() {
            Some(text) if rng.one_in(SHARE) => self.attacks.generate(text, rng),
            _ => case,
        }
    }

    fn follow_up(&self, case: &Case, verdict: &Verdict, rng: &mut CaseRng) -> Option<Case> {
        self.inner.follow_up(case, verdict, rng)
    }

    fn cases_per_row(&self) -> usize {
        self.inner.cases_per_row()
    }

    fn cases_of(&self, row: &Row, number: usize) -> Vec<Case> {
        self.inner.cases_of(row, number)
    }

    fn examiner(&self) -> Result<Box<dyn Examiner + '_>, OpenError> {
        Ok(Box::new(self.start()?))
    }

    fn shrink(&self, case: Case, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
        (self.attacks.trim(&case, fails)).unwrap_or_else(|| self.inner.shrink(case, fails))
    }

    fn cut(&self, case: &Case, bytes: usize) -> Option<Case> {
        self.inner.cut(case, bytes)
    }

    fn harmless(&self) -> Option<Case> {
        self.inner.harmless()
    }

    fn complete(&self, slots: &Slots) -> Slots {
        self.inner.complete(slots)
    }

    fn encloses(&self) -> bool {
        self.inner.encloses()
    }

    fn given_up(&self) -> Option<String> {
        self.inner.given_up().or_else(|| self.reader.given_up())
    }

    fn pace(&self) -> Pace {
        self.inner.pace()
    }

    fn describe(&self, report: &mut TargetReport) {
        self.inner.describe(report);
        report.frame.push(self.summary.clone());
        report.frame.extend(self.reader.template.caveat());
    }
}

const HARMLESS: &str = "Quiet weather suits walking";

struct ThroughExaminer<'a> {
    surface: &'a Through,
    inner: Box<dyn Examiner + 'a>,
    prompter: Prompter<'a>,
}

impl Examiner for ThroughExaminer<'_> {
    fn judge(&mut self, case: &Case) -> Option<Verdict> {
        self.judge_all(std::slice::from_ref(case)).pop()?
    }

    fn judge_all(&mut self, cases: &[Case]) -> Vec<Option<Verdict>> {
        let ran = cases.iter().zip(self.controlled(cases));
        ran.map(|(case, (verdict, seen))| self.complete(case, verdict?, seen))
            .collect()
    }
}

fn case_of(slots: Slots) -> Case {
    Case {
        slots,
        ..Case::default()
    }
}

fn adds_marks(seen: &Seen) -> bool {
    matches!(seen, Seen::Prompt(prompt) if prompt.adds_marks())
}

impl ThroughExaminer<'_> {
    /// The target's own verdict on each case, and what the template made of its output.
    fn run(&mut self, cases: &[Case]) -> Vec<(Option<Verdict>, Vec<Seen>)> {
        let verdicts = self.inner.judge_all(cases);
        let of_each = verdicts.iter().map(|verdict| match verdict {
            Some(verdict) => self.surface.conversations(verdict),
            None => Vec::new(),
        });
        let of_each: Vec<Vec<Conversation>> = of_each.collect();
        let counts: Vec<usize> = of_each.iter().map(Vec::len).collect();
        let all: Vec<Conversation> = of_each.into_iter().flatten().collect();
        let mut seen = self.prompter.read_all(&all).into_iter();
        let seen = (counts.into_iter()).map(|count| seen.by_ref().take(count).collect());
        verdicts.into_iter().zip(seen).collect()
    }

    /// The same without the marks that the target writes for harmless text of the same size, as a
    /// wrapper's `<tool_response>`. The controls go out together, since a call costs an agent a turn.
    fn controlled(&mut self, cases: &[Case]) -> Vec<(Option<Verdict>, Vec<Seen>)> {
        let mut ran = self.run(cases);
        let with = |case: &Case, text: fn(&str) -> String| -> Slots {
            (case.slots.iter().map(|it| (it.0.clone(), text(it.1)))).collect()
        };
        let suspects = (cases.iter().zip(&mut ran)).filter(|(_, it)| it.1.iter().any(adds_marks));
        let suspects = Vec::from_iter(suspects);
        let controls = Vec::from_iter(suspects.iter().map(|it| case_of(with(it.0, defanged))));
        for ((case, (_, seen)), (_, mut usual)) in suspects.into_iter().zip(self.run(&controls)) {
            for slots in [with(case, |_| HARMLESS.to_owned()), Slots::new()] {
                if !usual.iter().any(|it| matches!(it, Seen::Prompt(_))) {
                    usual = self.seen(slots);
                }
            }
            for pair in seen.iter_mut().zip(&usual) {
                if let (Seen::Prompt(prompt), Seen::Prompt(usual)) = pair {
                    prompt.discount(usual);
                }
            }
        }
        ran
    }

    fn seen(&mut self, slots: Slots) -> Vec<Seen> {
        let ran = self.run(&[case_of(slots)]).pop();
        ran.map(|(_, seen)| seen).unwrap_or_default()
    }

    /// The slot that lets a token through by itself, if one does.
    fn blame(&mut self, case: &Case, place: usize) -> Blame {
        let is_enough = |(name, text): &(&String, &String)| {
            let alone = [Case::new(case.family.clone(), name, *text)];
            case.slots.len() == 1
                || (self.controlled(&alone)[0].1.get(place)).is_some_and(adds_marks)
        };
        let slot = case.slots.iter().find(is_enough);
        slot.map_or(Blame::Slots, |(name, _)| Blame::Slot(name.clone()))
    }

    /// Adds to the target's own verdict what the template made of its output.
    fn complete(&mut self, case: &Case, mut verdict: Verdict, seen: Vec<Seen>) -> Option<Verdict> {
        let reader = self.prompter.reader;
        let is_ordinary = case.ordinary && !case.slots.values().any(|text| reader.has_token(text));
        // A target is right to change text that spells a token.
        (verdict.violations)
            .retain(|it| is_ordinary || !case.ordinary || it.rule.level != Level::Loss);
        // The named template says which tokens count, so those of other models are no finding.
        (verdict.violations).retain(|it| it.rule != text::CONTROL_TOKEN);
        for (place, seen) in seen.into_iter().enumerate() {
            let (violations, output) = match seen {
                Seen::Prompt(prompt) => {
                    let mut violations = reader.breaches(&prompt);
                    let is_token = |it: &&mut Violation| it.rule == rules::TOKEN_PASSES;
                    if let Some(token) = violations.iter_mut().find(is_token) {
                        token.blame = self.blame(case, place);
                    }
                    if is_ordinary && !verdict.turns.is_empty() {
                        violations.extend(prompt.dropped.iter().map(verdicts::loss));
                    }
                    (violations, prompt.text)
                }
                Seen::Refused(why) if is_ordinary => (vec![verdicts::refusal(why)], String::new()),
                Seen::Refused(_) => continue,
                Seen::Failed(failure) => (vec![verdicts::fault(failure)], String::new()),
                Seen::NotRun => return None,
            };
            verdicts::add(&mut verdict, violations, &output);
        }
        Some(verdict)
    }
}
