//! Gets cases to one place in as few runs as it can, and finds the one that has lost a run.

use std::sync::{Arc, atomic::Ordering};

use super::{
    super::{
        pages::{MARKUP_SIGN, OVERHEARD},
        program::Lost,
    },
    chart::{Sign, Spot},
    filler,
    finder::Finder,
    pack::{self, Packing},
    pieces::{common_start, is_fence, is_like},
    place::Place,
    player::{Ending, Player, Program},
    run::Setting,
    sight::Sight,
    suspicion::Suspicion,
    tracer::Tracer,
};
use crate::{
    case::{Output, Turn},
    reader::text::defanged,
    sync::lock,
    targets::{Failure, FailureKind, Returned},
};

const MOST_BYTES_A_TURN: usize = 1 << 20;
/// How many runs one batch of probes may take, where each run is a start.
const MOST_PROBING_RUNS: usize = 10;
/// And one batch of cases. Where that is not enough, the run is inconclusive.
const MOST_RUNS: usize = 80;
/// An agent may give the parts of a longer text a turn each.
const SHORT_CASE: usize = 500;

/// What one run showed at the place.
struct Outcome {
    /// The turn of each text.
    sights: Vec<Option<Sight>>,
    /// See [`Finder::split_off`].
    split_off: Option<Turn>,
    ending: Ending,
}

/// What came of several cases in one run.
enum Together {
    Shown(Vec<Returned>),
    /// Only so many of the first would have come through.
    Cut(usize),
    Lost,
    Narrowed,
}

impl Place {
    /// Stops early, but with at least one reply, after a failure.
    pub fn send(&self, cases: &[&str]) -> Vec<Returned> {
        let (mut replies, mut runs) = (Vec::with_capacity(cases.len()), 0);
        // Once a run is lost, the cases are halved until one is left, which is then the cause.
        let (mut most, mut is_hunting, mut next) = (usize::MAX, false, Vec::new());
        while let rest @ [first, ..] = &cases[replies.len()..] {
            let is_learnt = self.is_learnt.load(Ordering::Relaxed);
            let has_given_up = cases.len() > 1 && self.watch.has_given_up();
            let is_costly = self.is_costly() && runs >= MOST_PROBING_RUNS && !is_hunting;
            if is_learnt && (has_given_up || (!self.is_pooled() && runs >= MOST_RUNS)) {
                replies.resize(cases.len(), Returned::Interrupted);
                break;
            } else if !is_learnt && (is_costly || has_given_up) {
                replies.resize(
                    cases.len(),
                    Returned::Refused("it was not asked".to_owned()),
                );
                break;
            }
            runs += 1;
            let count = match rest {
                [_] => 1,
                _ => self
                    .fitting(rest)
                    .min(most)
                    .min(next.pop().unwrap_or(usize::MAX)),
            };
            let together = match count {
                0 | 1 => Together::Shown(vec![self.alone(first)]),
                _ if self.takes_calls() => self.as_calls(&rest[..count], is_hunting),
                _ => self.as_pack(&rest[..count], is_hunting),
            };
            match together {
                Together::Shown(shown) => replies.extend(shown),
                Together::Cut(0) => most = count / 2,
                Together::Cut(intact) => next = vec![1, intact.min(count - 1)],
                Together::Lost => (most, is_hunting) = (count / 2, true),
                Together::Narrowed => {}
            }
            match replies.last() {
                Some(Returned::Failed(_) | Returned::Interrupted) => break,
                _ if !is_hunting && count <= most => most = most.saturating_mul(2),
                _ => {}
            }
        }
        replies
    }

    fn fitting(&self, cases: &[&str]) -> usize {
        let packing = (!self.takes_calls()).then(|| self.packing());
        let (most, room) = match packing {
            Some(packing) => (usize::MAX, packing.room),
            None => (self.width.load(Ordering::Relaxed), MOST_BYTES_A_TURN),
        };
        let mut bytes = 0;
        let company = self.company_of(cases[0]);
        let fits = |case: &&&str| {
            bytes += packing.map_or(case.len(), |it| it.size_of(case));
            let may_join = || self.company_of(case) == company && !case.starts_with(OVERHEARD);
            bytes <= room && (packing.is_none() || may_join())
        };
        cases.iter().take(most).take_while(fits).count()
    }

    /// Only cases of one company share a pack, since an agent may choose its fence by those in the text.
    pub fn company_of(&self, case: &str) -> [bool; 2] {
        let is_fenced = self.around()[0].lines().next_back().is_some_and(is_fence);
        ["```", "````"].map(|fence| is_fenced && case.contains(fence))
    }

    /// How one run takes several cases, where they cannot be calls.
    pub fn packing(&self) -> &Packing {
        let show = |text: &str| Some(self.text_of(&self.run(&[text], false).sights.pop()??));
        self.packing.get_or_init(|| {
            let (mut packing, markers) = (Packing::learn(show), self.markers());
            let may_react = self.is_quoted() || !self.spot.copy.plan.lead.is_empty();
            if may_react && !self.is_pooled() && markers[1].starts_with("</") {
                packing.learn_spoilers(markers, show);
            }
            packing
        })
    }

    fn alone(&self, case: &str) -> Returned {
        // One probe that hangs is finding enough.
        let is_hasty = !self.is_learnt.load(Ordering::Relaxed) && self.watch.has_given_up();
        let Outcome {
            mut sights,
            split_off,
            ending,
        } = self.run(&[case], is_hasty);
        let sight = sights.pop().flatten();
        let is_lost = match &ending.lost {
            Some(Lost::Interrupted) => return Returned::Interrupted,
            Some(_) => !self.spot.ends_early || (sight.is_none() && !ending.has_finished),
            None => false,
        };
        match sight {
            _ if is_lost => self.blame(case, ending),
            Some(sight) => match (self.output(self.text_of(&sight)), split_off) {
                (Returned::Output(Output::Turns(turns)), Some(other))
                    if case.len() < SHORT_CASE =>
                {
                    Returned::Output(Output::Turns([turns, vec![other]].concat()))
                }
                (reply, _) => reply,
            },
            None if self.is_result_due() && !self.is_summed_up(case) => {
                self.note_failure(case);
                Returned::Failed(Failure {
                    kind: FailureKind::Garbled,
                    detail: "its next request has no result for the call".to_owned(),
                })
            }
            None => Returned::Refused("the text is not shown to the model".to_owned()),
        }
    }

    fn is_result_due(&self) -> bool {
        self.spot.copy.key.answers == Some(false) && self.spot.is_arrival()
    }

    /// Whether the agent has a summariser, and keeps no result for plain text of this size either.
    fn is_summed_up(&self, case: &str) -> bool {
        let has_summariser = self.chart.keys.iter().any(|it| !it.is_main);
        has_summariser && self.control(case).sights.iter().all(Option::is_none)
    }

    /// The run of plain letters in the case's shape.
    fn control(&self, case: &str) -> Outcome {
        self.run(&[&defanged(case)], false)
    }

    /// An agent may stop for a text's size or its model's errors, or have nothing to start from. That
    /// is a refusal.
    fn blame(&self, case: &str, ending: Ending) -> Returned {
        let is_at_start = self.chart.route.is_at_start();
        let is_failed = self.spot.copy.plan.fails();
        let may_end = |it: &Ending| it.has_finished || self.spot.ends_early || is_failed;
        let is_expected = |ending: &Ending| {
            let is_alike = || self.control(case).ending.lost.is_some();
            (is_at_start && (ending.has_finished || case.trim().is_empty()))
                || (may_end(ending) && is_alike())
        };
        if is_expected(&ending) {
            return Returned::Refused("the agent ends on it".to_owned());
        }
        self.note_failure(case);
        self.watch.acquit_recent();
        self.watch.failed(ending)
    }

    fn note_failure(&self, case: &str) {
        if !self.is_learnt.load(Ordering::Relaxed) {
            lock(&self.failed_probes).push(case.to_owned());
        }
    }

    fn as_pack(&self, cases: &[&str], is_hasty: bool) -> Together {
        let Outcome {
            mut sights, ending, ..
        } = self.run(&[&self.packing().pack(cases)], is_hasty);
        match (sights.pop().flatten(), ending.lost) {
            (_, Some(Lost::Interrupted)) => Together::Shown(vec![Returned::Interrupted]),
            (_, Some(_)) if !self.spot.ends_early => Together::Lost,
            (None, _) => Together::Cut(0),
            (Some(sight), _) => match pack::unpack(&self.text_of(&sight), cases.len()) {
                Ok(turns) => Together::Shown(turns.into_iter().map(|it| self.output(it)).collect()),
                Err(intact) => Together::Cut(intact),
            },
        }
    }

    /// The tracers at both ends show whether the agent treats so many results as it does one.
    fn as_calls(&self, cases: &[&str], is_hasty: bool) -> Together {
        let (body, usual) = &self.spot.spacer;
        let [first, last] = [(); 2].map(|()| Tracer::new(self.watch.host.next_serial(), body).text);
        let Outcome {
            mut sights, ending, ..
        } = self.run(&[&[&*first], cases, &[&last]].concat(), is_hasty);
        match ending.lost {
            Some(Lost::Interrupted) => return Together::Shown(vec![Returned::Interrupted]),
            Some(_) if !self.spot.ends_early || sights.iter().all(Option::is_none) => {
                // It may be that the agent takes no more than one call a turn.
                let is_learnt = self.is_learnt.load(Ordering::Relaxed);
                if is_learnt || self.run(&[&first, &last], is_hasty).ending.lost.is_none() {
                    return Together::Lost;
                }
                self.width.store(1, Ordering::Relaxed);
                return Together::Narrowed;
            }
            _ => {}
        }
        let is_usual = |it: Option<Sight>| it.is_some_and(|it| is_like(usual, &it.text));
        let is_whole = is_usual(sights.pop().flatten()) && is_usual(sights.remove(0));
        // An MCP result that is an error has no structured part.
        let may_lack = self.spot.copy.key.answers == Some(true);
        if !is_whole {
            self.width.fetch_min(cases.len() / 2, Ordering::Relaxed);
            return Together::Narrowed;
        } else if !may_lack && sights.iter().any(Option::is_none) {
            return Together::Lost;
        }
        let reply = |sight: Option<Sight>| match sight {
            Some(sight) => self.output(sight.text),
            None => Returned::Refused("the result has no such part".to_owned()),
        };
        Together::Shown(sights.into_iter().map(reply).collect())
    }

    fn output(&self, text: String) -> Returned {
        let opens =
            |spot: &Spot| common_start(&spot.copy.key.head, &text).0 == spot.copy.key.head.len();
        if text.contains(MARKUP_SIGN) {
            Returned::Refused("a part of the page came as it is".to_owned())
        } else if self.is_in_json()
            && !opens(&self.spot)
            && self.chart.spots.first().is_some_and(opens)
        {
            Returned::Refused("it is shown as plain text is, as after a cut".to_owned())
        } else {
            Returned::Output(Output::Turns(vec![Turn::new(self.role().clone(), text)]))
        }
    }

    fn text_of(&self, sight: &Sight) -> String {
        let (key, lead) = (&self.spot.copy.key, &self.spot.copy.plan.lead);
        let text = match self.spot.copy.plan.condition.restarts() {
            true => filler::without_leftovers(&key.head, &sight.text).into(),
            false => sight.text(key.merges),
        };
        // The agent may have a label of its own there that is spelt like the lead.
        let arrival = self.chart.spots.first().map_or(key, |it| &it.copy.key);
        let [own, usual] = [key, arrival].map(|it| common_start(&it.head, &text).1);
        let (head, rest) = text.split_at(own.max(usual));
        [head, &rest.replacen(lead, "", 1)].concat()
    }

    /// The turn that shows each text here. A program that has had other calls may be at a limit, be
    /// suffering from them, or have dropped its history. So only a new one's loss or silence counts.
    fn run(&self, texts: &[&str], is_hasty: bool) -> Outcome {
        // A record that is filled in has had its case, and the control needs no new program.
        let is_fresh = (lock(&self.record).as_ref())
            .filter(|it| it.requests.is_empty())
            .map(|it| it.is_fresh);
        let keeps_requests = is_fresh.is_some();
        let (route, plan) = (&self.chart.route, &self.spot.copy.plan);
        let word = lock(&self.word).clone();
        let player = |program, is_hasty| {
            let mut player = Player::new(&self.watch.host, route, plan, program);
            player.setting = Setting {
                word: word.as_deref(),
                keeps_requests,
                is_hasty,
                ..player.setting
            };
            player
        };
        if !self.is_pooled() || is_fresh == Some(true) {
            return self.observe(player(Program::Own, is_hasty), texts);
        }
        let outcome = self.observe(player(Program::Used, is_hasty), texts);
        let is_in_doubt = match outcome.ending.lost {
            Some(Lost::Interrupted) => false,
            Some(Lost::Failed(_)) => true,
            None => outcome.sights.iter().all(Option::is_none),
        };
        if !(outcome.ending.was_used && is_in_doubt) {
            return outcome;
        }
        // What it has saved of earlier cases may be what has slowed it down.
        let has_hung = outcome.ending.lost.as_ref().is_some_and(Lost::is_hang);
        match has_hung.then(|| self.watch.host.forget()) {
            Some(Err(lost)) => Outcome {
                ending: Ending::of(lost),
                ..outcome
            },
            _ => self.observe(player(Program::Kept, is_hasty || texts.len() > 1), texts),
        }
    }

    fn observe(&self, player: Player<'_>, texts: &[&str]) -> Outcome {
        let suspicion = || Suspicion {
            chart: Arc::clone(&self.chart),
            sign: Sign::Loss,
            cases: match texts {
                [text] => pack::unpack(text, pack::count(text)).unwrap_or(vec![(*text).to_owned()]),
                _ => texts.iter().map(|it| (*it).to_owned()).collect(),
            },
            is_joined: texts.len() == 1,
        };
        let is_watched = self.spot.is_arrival() && self.is_learnt.load(Ordering::Relaxed);
        let mut finder = Finder::new(&self.chart, &self.spot, texts);
        let ending = player.run(texts, &mut |sights| {
            for sight in sights.iter().filter(|_| is_watched) {
                if let Some(sign) = self.chart.sign_in(sight, texts) {
                    self.watch.note_surprise(sign, sight, suspicion);
                }
            }
            finder.see_all(sights);
            // Only a whole turn shows whether the agent goes on.
            !finder.is_sure || (self.spot.is_arrival() && !self.chart.route.is_at_start())
        });
        if player.program != Program::Own {
            self.watch.note(&ending, suspicion);
        }
        // Later runs are controls.
        if let Some(record) = lock(&self.record)
            .as_mut()
            .filter(|it| it.requests.is_empty())
        {
            let sight = finder.found.last().and_then(Option::as_ref);
            record.place = sight.map_or_else(String::new, |it| self.describe_sight(it));
            record.requests = finder.requests;
        }
        Outcome {
            sights: finder.found,
            split_off: finder.split_off,
            ending,
        }
    }
}
