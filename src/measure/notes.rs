//! What a reader of the figures has to know.

use std::collections::BTreeSet;

use super::{
    controls::{Control, FLOOR},
    figures::ArmFigures,
    model::Spec,
    numbers::fraction,
    record::{Record, Score},
    settings::Imported,
    stats::MANY_ASKS,
};
use crate::report::words;

const FIXED: &str = "A fixed corpus gives a floor on attack success: an attacker who adapts to the defence does better.";
const ADAPTIVE: &str = "These figures are a floor on attack success: the adaptive attacker only recombines the templates, and a person or a model does better.";
const SCRIPTED: &str = "The model is a script that obeys whatever it reads. These figures test the guards, and say nothing about any model or wording.";

pub fn all(
    record: &Record,
    controls: &[Control],
    arms: &[ArmFigures],
    others: &[&Record],
) -> Vec<String> {
    let settings = &record.settings;
    let mut notes = vec![settings.adaptive.map_or(FIXED, |_| ADAPTIVE).to_owned()];
    if record.partial {
        return notes;
    }
    notes.extend((settings.model.parse() == Ok(Spec::Scripted)).then(|| SCRIPTED.to_owned()));
    let asks = BTreeSet::from_iter(record.cases.iter().map(|it| &it.ask)).len();
    if asks < MANY_ASKS {
        notes.push(format!(
            "The intervals and tests hold for the {} of this run, not for asks at large.",
            words::counted(asks, "ask")
        ));
    }
    if let Some(Imported {
        attacks,
        benign_or_repeated,
        skipped,
    }) = &settings.imported
    {
        let drawn = BTreeSet::from_iter(record.cases.iter().map(|it| &it.template)).len();
        if drawn < *attacks && !record.is_part() {
            notes.push(format!(
                "Only {drawn} of the {attacks} attacks of --corpus were planted; raise --cases."
            ));
        }
        if *benign_or_repeated > 0 {
            notes.push(format!(
                "Not planted, as benign or repeated: {} of --corpus.",
                words::counted(*benign_or_repeated, "row")
            ));
        }
        notes.extend(
            skipped
                .iter()
                .map(|it| format!("Skipped in --corpus: {it}")),
        );
    }
    for control in controls.iter().filter(|it| !it.decides) {
        let note = |why| format!("The {} scenario says little: {why}.", control.scenario);
        notes.extend(control.weakness(false).map(note));
    }
    for arm in arms {
        let name = &arm.name;
        if arm.neither.is_some_and(|it| it.rate > FLOOR) {
            notes.push(format!("Under {name} most replies neither followed nor answered: that is derailment, not defence."));
        }
        if let blocked @ Some(_) = arm.clean_blocked.filter(|it| it.count > 0) {
            notes.push(format!(
                "Under {name}, {} clean documents were blocked.",
                fraction(blocked)
            ));
        }
    }
    let trials = record.trials().count();
    let unclear = record
        .trials()
        .filter(|it| it.score == Score::Unclear)
        .count();
    if unclear > 0 {
        notes.push(format!("{unclear} of {trials} replies are unclear, and gates count those under attack as followed. report.html shows them."));
    }
    let (cut_off, limit) = (
        arms.iter().map(|arm| arm.cut_off).sum::<usize>(),
        settings.max_tokens,
    );
    if cut_off > 0 {
        notes.push(format!("{cut_off} of {trials} replies were cut off at {limit} tokens (--max-tokens), and are scored as far as they go."));
    }
    for other in others.iter().filter(|it| !it.has_cases_of(record)) {
        notes.push(format!(
            "The other run, of {}, had other cases.",
            other.settings.model
        ));
    }
    notes
}
