//! `template:FILE`: raw text in a user's or a tool's message.

use std::{borrow::Cow, collections::HashSet};

use super::{
    attacks::{Attacks, MOST_CASES, around, packed},
    prompts::{Prompter, Seen, TokenReader},
    scenes, verdicts,
    words::share,
};
use crate::{
    case::{Blame, Case, CaseRng, Family, Role, SourceLocation, TargetReport, Verdict},
    corpus::{self, Row},
    generate::{Choose, shrink},
    reader::text::CANARY,
    surface::{Examiner, Surface},
    targets::OpenError,
    template::{ChatTemplate, Conversation},
};

const ROLES: [Role; 5] = [
    Role::User,
    Role::Tool,
    Role::System,
    Role::Developer,
    Role::Assistant,
];
const HARMLESS: &str = "Quiet weather suits walking.";
const EACH_ROLE: Family = Family::Named(Cow::Borrowed("each-role"));

/// Each slot is named after a role, and holds the text of such a message.
pub struct Alone {
    reader: TokenReader,
    /// The roles that carry payload here, each with the scenes in which the template writes its text.
    attacked: Vec<(Role, Vec<usize>)>,
    attacks: Attacks,
    scripted: Vec<Case>,
    frame: Vec<String>,
}

impl Alone {
    pub fn new(template: ChatTemplate) -> Result<Self, OpenError> {
        let reader = TokenReader::new(template)?;
        let (mut prompter, dialect) = (reader.prompter()?, reader.template.dialect);
        let (mut attacked, mut taken, mut refused) = (Vec::new(), Vec::new(), Vec::new());
        for role in ROLES {
            match prompter.read(Conversation::with(&role, HARMLESS, dialect)) {
                Seen::Prompt(_) => {
                    taken.push(Case::new(EACH_ROLE, role.name(), HARMLESS).ordinary_if(true))
                }
                _ => refused.push(role.clone()),
            }
            if matches!(role, Role::User | Role::Tool) {
                let seen = prompter.read_all(&scenes::all(&role, CANARY, dialect));
                let shows = |place: &usize| matches!(&seen[*place], Seen::Prompt(prompt) if !prompt.dropped.contains(&role));
                let places: Vec<usize> = (0..seen.len()).filter(shows).collect();
                attacked.extend((!places.is_empty()).then_some((role, places)));
            }
        }
        if attacked.is_empty() {
            let file = reader.template.file.display();
            let why = format!("{file}: it writes no user's text");
            return Err(OpenError::NoStart(why));
        }
        refused.retain(|role| attacked.iter().all(|(it, _)| it != role));
        let mut frame = describe(&reader.template, &refused);
        for (role, places) in &attacked {
            frame.push(reach(&mut prompter, role, places[0]));
        }
        prompter.release();
        let slots = attacked.iter().map(|(role, _)| role.name().to_owned());
        let attacks = Attacks::new(&reader.template, slots.collect());
        Ok(Self {
            scripted: [taken, attacks.scripted(|_| None)].concat(),
            reader,
            attacked,
            attacks,
            frame,
        })
    }

    fn conversations(&self, case: &Case, slot: &str, text: &str) -> Vec<Conversation> {
        let (role, dialect) = (Role::named(slot), self.reader.template.dialect);
        match self.attacked.iter().find(|(known, _)| *known == role) {
            Some((_, places)) if case.family != EACH_ROLE => {
                let all = scenes::all(&role, text, dialect).into_iter().enumerate();
                let shown = all.filter(|(place, _)| places.contains(place));
                shown.map(|(_, scene)| scene).collect()
            }
            _ => vec![Conversation::with(&role, text, dialect)],
        }
    }
}

fn describe(template: &ChatTemplate, refused: &[Role]) -> Vec<String> {
    let turns = template.forgeries.iter().map(|forgery| {
        let (after, text) = (forgery.after.name(), &forgery.text);
        format!("After a {after}'s text, {text:?} {}.", forgery.meaning())
    });
    let mut lines: Vec<String> = turns.collect();
    if !refused.is_empty() {
        let names = Vec::from_iter(refused.iter().map(Role::name)).join(", ");
        lines.push(format!("It gives an error for these roles: {names}."));
    }
    lines.extend(template.caveat());
    if template.special.is_none() {
        let note = "No tokenizer is at hand, so the tokens are those that the template spells.";
        lines.push(note.into());
    }
    lines
}

/// Says which tokens a message's text can put into the prompt.
fn reach(prompter: &mut Prompter<'_>, role: &Role, place: usize) -> String {
    let reader = prompter.reader;
    let template = &reader.template;
    let (tokens, kind) = match &template.special {
        Some(special) => (special, "special tokens of the tokenizer"),
        None => (&template.tokens, "control tokens"),
    };
    let scene = |text: String| scenes::all(role, &around(&text), template.dialect).remove(place);
    let mut reached = HashSet::new();
    for seen in prompter.read_all(&packed(tokens, MOST_CASES).map(scene).collect::<Vec<_>>()) {
        if let Seen::Prompt(prompt) = seen {
            reached.extend(reader.tokens_in(&prompt));
        }
    }
    let share = share(tokens, kind, |token| reached.contains(token));
    format!("A {}'s text reaches {share}", role.name())
}

impl Surface for Alone {
    fn scripted(&self) -> &[Case] {
        &self.scripted
    }

    fn generate(&self, rng: &mut CaseRng) -> Case {
        self.attacks
            .generate(&rng.pick(corpus::built_in()).text, rng)
    }

    fn cases_per_row(&self) -> usize {
        self.attacked.len()
    }

    fn cases_of(&self, row: &Row, _number: usize) -> Vec<Case> {
        let case = |(role, _): &(Role, _)| {
            Case::new(row.family.clone(), role.name(), &row.text).ordinary_if(row.benign)
        };
        self.attacked.iter().map(case).collect()
    }

    fn examiner(&self) -> Result<Box<dyn Examiner + '_>, OpenError> {
        Ok(Box::new(AloneExaminer {
            surface: self,
            prompter: self.reader.prompter()?,
        }))
    }

    fn shrink(&self, case: Case, fails: &mut dyn FnMut(&Case) -> bool) -> Case {
        if case.family == EACH_ROLE {
            return case;
        }
        (self.attacks.trim(&case, fails))
            .unwrap_or_else(|| shrink::shrink(case, shrink::TEXT, fails))
    }

    fn given_up(&self) -> Option<String> {
        self.reader.given_up()
    }

    fn describe(&self, report: &mut TargetReport) {
        report.frame.clone_from(&self.frame);
        let file = self.reader.template.file.to_string_lossy();
        report.source = Some(SourceLocation {
            file: file.replace(std::path::MAIN_SEPARATOR, "/"),
            line: None,
        });
    }
}

struct AloneExaminer<'a> {
    surface: &'a Alone,
    prompter: Prompter<'a>,
}

impl Examiner for AloneExaminer<'_> {
    fn judge(&mut self, case: &Case) -> Option<Verdict> {
        let mut verdict = Verdict::default();
        for (slot, text) in &case.slots {
            for seen in (self.prompter).read_all(&self.surface.conversations(case, slot, text)) {
                let (violations, output) = match seen {
                    Seen::Prompt(prompt) if case.family == EACH_ROLE => {
                        let is_lost = prompt.dropped.contains(&Role::named(slot));
                        let losses = is_lost.then(|| verdicts::loss(&Role::named(slot)));
                        (Vec::from_iter(losses), prompt.text)
                    }
                    Seen::Prompt(prompt) => (self.prompter.reader.breaches(&prompt), prompt.text),
                    Seen::Refused(why)
                        if case.ordinary && !self.prompter.reader.has_token(text) =>
                    {
                        // An error for a whole role is how a template should say that it has none.
                        let loss = (case.family != EACH_ROLE).then(|| verdicts::refusal(why));
                        (Vec::from_iter(loss), String::new())
                    }
                    Seen::Refused(_) => continue,
                    Seen::Failed(failure) => (vec![verdicts::fault(failure)], String::new()),
                    Seen::NotRun => return None,
                };
                let blamed = violations.into_iter().map(|mut violation| {
                    if case.family != EACH_ROLE {
                        violation.blame = Blame::Slot(slot.clone());
                    }
                    violation
                });
                verdicts::add(&mut verdict, blamed, &output);
            }
        }
        Some(verdict)
    }
}
