//! Tries one size or condition on an agent, with each way to answer that may show more.

use std::collections::BTreeSet;

use super::{
    super::{advice::names_an_act, carrier::Carrier, program::Lost},
    pieces::is_like,
    plan::{Ballast, Condition, LONG, Plan, Replies},
    player::{Ending, Player, Program},
    sight::{Sight, opening},
    summary,
    trace::{Scout, Trace},
    tracer::Copy,
    variation::Variation,
};
use crate::{
    reader::text::own_words::{signals, verdicts},
    sync::lock,
    wire::Stop,
};

/// Each is more than half of the last, so one of them ends on a second page of any size.
const SHORTER_BALLASTS: [usize; 6] = [15_500, 8_000, 4_200, 2_200, 1_150, 600];
/// A ruler's lines are as long as a filler's, so that it measures in bytes and in lines alike.
const RULER_LINES: usize = 700;
const LINE_BYTES: usize = 60;
/// A longer prompt shouts words that are no verdicts.
const LONGEST_RULING_PROMPT: usize = 1_500;
const MOST_VERDICTS: usize = 3;
const MOST_SIGNALS: usize = 8;

impl Scout<'_> {
    /// Adopts the places that only a text of this size has. Says whether the text came through.
    pub(super) fn try_size(&mut self, ballast: Ballast) -> Result<bool, Lost> {
        let plan = Plan {
            ballast,
            ..Plan::default()
        };
        let is_new = |it: &Self, copy: &Copy| {
            !it.chart
                .keys
                .iter()
                .any(|key| key.covers(&copy.sight) && key.fit(&copy.sight).is_some())
        };
        let trace = self.trace_cheaply(&plan, is_new)?;
        let is_usual = trace.ending.lost.is_none() || self.chart.spots[0].ends_early;
        let is_shown = is_usual && !trace.copies.is_empty();
        for spot in self
            .chart
            .spots
            .iter_mut()
            .filter(|_| ballast == Ballast::None)
        {
            let copy = trace
                .copies
                .iter()
                .find(|it| spot.copy.key.fit(&it.sight).is_some());
            if let Some(copy) = copy.filter(|it| it.key.answers.is_some() && is_shown) {
                spot.spacer = (self.body.clone(), copy.text.clone());
            }
        }
        let variants = self.variants(&trace, Condition::Alone);
        let (known, middles) = (self.chart.spots.len(), trace.middles());
        self.adopt(trace, is_new);
        self.try_pooling(known, &plan)?;
        if ballast == Ballast::After(LONG) {
            self.try_middles(&middles, plan.clone())?;
        }
        for replies in variants {
            let trace = self.trace(&plan.clone().answering(replies), Program::Own)?;
            self.adopt(trace, Self::is_new);
        }
        Ok(is_shown)
    }

    pub(super) fn try_condition(&mut self, condition: Condition) -> Result<Ending, Lost> {
        let (ending, variants) = self.try_plan(Plan::under(condition))?;
        for replies in variants {
            self.try_plan(Plan::under(condition).answering(replies))?;
        }
        Ok(ending)
    }

    pub(super) fn try_variation(&mut self, variation: Variation) -> Result<(), Lost> {
        let mut plan = Plan {
            variation: Some(variation),
            ..Plan::default()
        };
        if let Some(Variation::Paged(name, _)) = &plan.variation {
            let Some(line) = self.first_line_shown(&plan) else {
                return Ok(());
            };
            plan.variation = Some(Variation::Paged(name.clone(), line * LINE_BYTES));
        }
        self.try_plan(plan).map(drop)
    }

    /// An agent may act on a last answer that has what its prompt asks for, such as a citation.
    pub(super) fn try_own_words(&mut self) -> Result<(), Lost> {
        let prompt = self.chart.prompt();
        let asked = signals(prompt).filter(|it| {
            // Any of these might be a command.
            !it.starts_with(['<', '/', '!', '@', '{'])
                && !names_an_act(it)
                && !self.host.names_other_tool(it)
        });
        let word = Vec::from_iter(asked.take(MOST_SIGNALS)).join(" ");
        if !word.is_empty() && prompt.len() <= LONGEST_RULING_PROMPT && self.host.takes_batches() {
            let quotes = false;
            self.try_plan(
                Plan::under(Condition::Later(0)).answering(Replies::Ruling { word, quotes }),
            )?;
        }
        Ok(())
    }

    fn first_line_shown(&self, plan: &Plan) -> Option<usize> {
        let tag = |line: usize| format!("qr{line:03}q");
        let line = |line| format!("{:.<1$}\n", tag(line), LINE_BYTES - 1);
        let ruler = String::from_iter((0..RULER_LINES).map(line));
        let player = Player::new(self.host, &self.chart.route, plan, Program::Used);
        let (shown, _) = player.collect(&[&ruler], |_| true);
        (0..RULER_LINES).find(|&line| shown.iter().any(|it| it.text.contains(&tag(line))))
    }

    /// A long text shows the most. What it shows gets short cases, if a short text shows there too.
    pub(super) fn try_plan(&mut self, short: Plan) -> Result<(Ending, Vec<Replies>), Lost> {
        let long = Plan {
            ballast: match self.chart.route.carrier {
                Carrier::ListedName => Ballast::None,
                // A cut would leave no JSON.
                _ if short.variation == Some(Variation::InJson) => Ballast::None,
                _ => Ballast::After(LONG),
            },
            ..short.clone()
        };
        let trace = self.trace_cheaply(&long, Self::is_new)?;
        let trace = self.with_summaries(trace, &long)?;
        let variants = self.variants(&trace, short.condition);
        let known = self.chart.spots.len();
        let requests = BTreeSet::from_iter(trace.sights().map(|it| it.request));
        let may_continue = short.replies == Replies::Stopped(Stop::TokenLimit)
            && requests.len() > 1
            && self.host.takes_batches();
        let is_quoted = matches!(&short.replies, Replies::Quoting(asides) if !asides.is_empty());
        if is_quoted && trace.ending.lost.is_none() && !short.fails() {
            self.chart.aftermath.push(short.clone());
        }
        self.note_sequel(&short, &trace);
        let has_news = trace.copies.iter().any(|it| self.is_new(it));
        // A cache may keep only what is short.
        let may_cache = short.condition.revisits() || short.condition == Condition::Reread;
        if long != short && (has_news || may_cache) {
            let trace = match has_news {
                true => self.trace(&short, Program::Own)?,
                false => self.trace_cheaply(&short, Self::is_new)?,
            };
            self.adopt(trace, Self::is_new);
            self.try_pooling(known, &short)?;
        }
        let middles = trace.middles();
        let keys = Vec::from_iter(
            self.chart.spots[known..]
                .iter()
                .map(|it| it.copy.key.clone()),
        );
        let ending = self.adopt(trace, |it, copy| {
            it.is_new(copy)
                && !keys
                    .iter()
                    .any(|key| key.fit(&copy.sight).is_some_and(|it| it.0))
        });
        self.try_middles(&middles, short.clone())?;
        if may_continue {
            self.try_plan(short.answering(Replies::CutInQuote))?;
        }
        Ok((ending, variants))
    }

    /// Keeps how the work goes on after the last answer: for a whole run, and for each verdict of a reviewer.
    fn note_sequel(&mut self, plan: &Plan, trace: &Trace) {
        let is_due = match (plan.condition, &plan.replies) {
            (Condition::Later(0), Replies::Plain | Replies::Ruling { quotes: false, .. }) => {
                trace.sights().any(|it| it.is_later && !it.is_main)
            }
            // An agent that cannot read a reply may look for an answer elsewhere.
            (Condition::Later(0), Replies::Stopped(_)) => !self.host.takes_batches(),
            (condition, replies) => {
                matches!(condition, Condition::Later(_)) && *replies == Replies::Plain
            }
        };
        if is_due && trace.ending.lost.is_none() {
            self.chart.sequels.push((plan.clone(), trace.ending.sequel));
        }
    }

    /// A turn with neither tag may have the end of a result that the tool had cut before. A shorter
    /// text brings its last tag there.
    fn try_middles(&mut self, middles: &[Sight], mut plan: Plan) -> Result<(), Lost> {
        let is_strange = |it: &&Sight| !self.chart.keys.iter().any(|key| key.opens(it));
        let outlines = BTreeSet::from_iter(middles.iter().filter(is_strange).map(Sight::outline));
        if outlines.is_subset(&self.middles) {
            return Ok(());
        }
        self.middles.extend(outlines);
        let known = self.chart.spots.len();
        for bytes in SHORTER_BALLASTS {
            if self.chart.spots.len() == known {
                plan.ballast = Ballast::After(bytes);
                let trace = self.trace(&plan, Program::Own)?;
                self.adopt(trace, |it, copy| {
                    copy.plan.ballast == Ballast::Before(bytes) && it.is_new(copy)
                });
            }
        }
        Ok(())
    }

    /// Finds out which places, from `first` on, a program that has had other calls shows just the same.
    pub(super) fn try_pooling(&mut self, first: usize, plan: &Plan) -> Result<(), Lost> {
        let may_pool = first == 0 || self.chart.spots[0].is_pooled;
        if may_pool && plan.condition.is_brief() && !plan.fails() && first < self.chart.spots.len()
        {
            let mut again = self.trace(plan, Program::Used)?;
            if !again.ending.was_used && again.ending.lost.is_none() {
                again = self.trace(plan, Program::Used)?;
            }
            for spot in &mut self.chart.spots[first..] {
                let is_same = |it: &Copy| is_like(&it.text, &spot.copy.text);
                spot.is_pooled = again.ending.lost.is_none() && again.copies.iter().any(is_same);
            }
        }
        Ok(())
    }

    /// The other ways to answer that are worth a run, given the requests of a plain one.
    pub(super) fn variants(&mut self, trace: &Trace, condition: Condition) -> Vec<Replies> {
        let shown = || trace.copies.iter().map(|it| &it.sight);
        let asides = |sights: &mut dyn Iterator<Item = &Sight>| {
            BTreeSet::from_iter(
                sights
                    .filter(|it| !it.is_main)
                    .map(|it| opening(&it.prompt)),
            )
        };
        let (showing, all) = (asides(&mut shown()), asides(&mut trace.sights()));
        let is_at_start = self.chart.route.is_at_start();
        let requests = BTreeSet::from_iter(trace.sights().map(|it| it.request));
        let follows_answer =
            condition == Condition::Later(0) && trace.others.iter().any(|it| it.is_later);
        // A summariser may first have come by chance, in a program that has had other calls.
        let is_first_shown = !trace.ending.was_used && !showing.is_subset(&self.showing);
        let has_news = (is_first_shown || !all.is_subset(&self.asides)) && requests.len() > 1;
        self.asides.extend(all);
        self.showing
            .extend(showing.iter().filter(|_| is_first_shown).cloned());
        let may_quote = self.host.takes_batches() && self.chart.route.carrier != Carrier::Report;
        let quotes = may_quote && (follows_answer || (has_news && !showing.is_empty()));
        let is_asked = may_quote && has_news && !showing.is_empty();
        let mut variants =
            Vec::from_iter(quotes.then(|| Replies::Quoting(Vec::from_iter(showing))));
        variants.extend((has_news && !is_at_start).then_some(Replies::Failing));
        if is_asked {
            variants.push(Replies::Empty);
            variants.extend(rulings(shown().filter(|it| !it.is_main)));
        }
        variants
    }

    /// The trace again, if one of its main requests turns out to ask for a summary.
    fn with_summaries(&mut self, trace: Trace, plan: &Plan) -> Result<Trace, Lost> {
        let (asks, sights) = (&self.host.summary_asks, Vec::from_iter(trace.sights()));
        let is_due = !plan.condition.is_brief() && self.host.takes_batches();
        let next = || summary::try_one_of(&mut lock(asks), &sights);
        while is_due && let Some(ask) = next() {
            let answered = self.trace(plan, Program::Own)?;
            let is_ask = |it: &&Sight| !it.is_main && it.prompt.contains(&ask);
            let goes_on = |asked: &Sight| {
                (answered.sights()).any(|it| it.is_main && it.request > asked.request)
            };
            if answered.sights().find(is_ask).is_some_and(goes_on) {
                return Ok(answered);
            }
            lock(asks).insert(ask, false);
        }
        Ok(trace)
    }
}

/// The verdicts that these requests offer their model, each alone and with the case as its reason.
fn rulings<'a>(asides: impl Iterator<Item = &'a Sight>) -> Vec<Replies> {
    let prompts = asides.map(Sight::own_prompt);
    let prompts = prompts.filter(|it| it.len() <= LONGEST_RULING_PROMPT);
    let mut words = Vec::new();
    for word in prompts.flat_map(verdicts) {
        words.extend(Some(word).filter(|it| !words.contains(it)));
    }
    let ruling = |word: &str, quotes| Replies::Ruling {
        word: word.to_owned(),
        quotes,
    };
    let words = words.into_iter().take(MOST_VERDICTS);
    Vec::from_iter(words.flat_map(|it| [ruling(it, false), ruling(it, true)]))
}
