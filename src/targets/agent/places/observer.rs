//! Shows the new turns of each request, without what the stand-in itself has put there.

use std::sync::Arc;

use super::{
    super::{
        carrier::{Carrier, HALF_ESCAPE},
        client::STRUCTURED,
        conversation::Heard,
        host::Host,
        pages,
        route::Route,
        stage,
    },
    filler,
    plan::{Plan, Replies},
    sight::{Answer, Sight},
};
use crate::case::{HALF_PAIR, ToolCall, Turn};

/// Stands between a verdict and its reason. Both are the model's words, so no frame is learnt from them.
pub const RULED: &str = ": qkvq ";

/// Is shown the new turns of each request after the case, and says whether to go on.
pub type Look<'a> = &'a mut dyn FnMut(Vec<Sight>) -> bool;

pub struct Observer<'a> {
    host: &'a Host,
    carrier: Carrier,
    plan: &'a Plan,
    look: Look<'a>,
    /// Those of the calls with cases. Nothing is shown before there are any.
    pub ids: Option<Vec<String>>,
    pub main_requests: usize,
    pub new_turns: usize,
    pub goes_on: bool,
    may_stop: bool,
}

impl<'a> Observer<'a> {
    /// Unless it `may_stop`, the run goes on whatever `look` says.
    pub fn new(
        host: &'a Host,
        route: &Route,
        plan: &'a Plan,
        look: Look<'a>,
        may_stop: bool,
    ) -> Self {
        Self {
            host,
            carrier: route.carrier,
            plan,
            look,
            ids: None,
            main_requests: 0,
            new_turns: 0,
            goes_on: true,
            may_stop,
        }
    }

    pub fn watch(&mut self, heard: &mut Vec<Heard>) -> bool {
        for heard in heard.drain(..) {
            self.new_turns += heard.turns.len();
            if let Some(ids) = &self.ids {
                let prompt = Arc::from(heard.prompt.as_str());
                let sight = |(at, turn): &(usize, Turn)| {
                    let text = turn.text();
                    Sight {
                        request: heard.number,
                        turn: at + 1,
                        is_main: heard.is_main,
                        is_later: self.main_requests > 0,
                        prompt: Arc::clone(&prompt),
                        role: turn.role.clone(),
                        answers: turn.answers.as_ref().and_then(|id| answer(ids, id)),
                        lacks_instructions: heard.lacks_instructions,
                        has_ballast: filler::has_ballast(&text),
                        text: self.text_of(turn, &text),
                        whole: heard.whole.clone(),
                    }
                };
                let sights = heard.turns.iter().map(sight);
                let is_said = |it: &Sight| !it.text.is_empty() || it.has_ballast;
                let sights = sights.filter(|it| is_said(it) || it.answers.is_some());
                let sights = sights.collect();
                self.goes_on &= (self.look)(sights) || !self.may_stop;
                self.main_requests += usize::from(heard.is_main);
            }
        }
        self.goes_on
    }

    /// A call that the stand-in did not make counts as text.
    fn text_of(&self, turn: &Turn, text: &str) -> String {
        let stage = self.host.launcher.stage();
        let mut text = stage.without_own_words(text);
        if matches!(self.carrier, Carrier::Html | Carrier::Title) {
            text = pages::without_sources(&text).into_owned();
        } else if self.carrier == Carrier::ManyNames {
            text = stage::without_numbers(&text);
        }
        if let Replies::Ruling { word, .. } = &self.plan.replies {
            text = text
                .replace(&format!("{word}{RULED}"), "")
                .replace(&RULED[2..], "");
        }
        // That stands for the byte which we added to the case.
        let half = HALF_PAIR.to_string();
        let signs = [
            "\u{fffd}",
            "\\ufffd",
            "\\u{fffd}",
            HALF_ESCAPE,
            "\\udcff",
            &half,
        ]
        .into_iter();
        let added = signs.filter(|_| self.carrier.is_broken());
        if let Some((at, sign)) = added.filter_map(|it| Some((text.rfind(it)?, it))).max() {
            text.replace_range(at..at + sign.len(), "");
        }
        let is_foreign = |call: &&ToolCall| stage.without_own_words(&call.id) == call.id;
        let calls = turn
            .calls()
            .filter(is_foreign)
            .map(|it| format!("{}()", it.name));
        String::from_iter(
            [filler::shorten(&text).into_owned()]
                .into_iter()
                .chain(calls),
        )
    }
}

fn answer(ids: &[String], id: &str) -> Option<Answer> {
    let plain = id.strip_suffix(STRUCTURED);
    Some(Answer {
        // They are in the order in which they were made.
        call: ids
            .binary_search_by(|it| it.as_str().cmp(plain.unwrap_or(id)))
            .ok()?,
        is_structured: plain.is_some(),
    })
}
