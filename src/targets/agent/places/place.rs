//! One place as a target: texts in, and the turn that shows each there out.

use std::sync::{
    Arc, Mutex, OnceLock,
    atomic::{AtomicBool, AtomicUsize, Ordering},
};

use super::{
    super::{carrier::Carrier, pages::MARKUP_SIGN, program::Lost},
    chart::{Chart, Spot},
    filler,
    finder::Finder,
    pack::{self, Packing},
    pieces::{common_start, is_fence, is_like},
    plan::Plan,
    player::{Ending, Player, Program},
    sight::Sight,
    suspicion::{Sign, Suspicion, Watch},
    tracer::Tracer,
};
use crate::{
    case::{Output, Requests, Role, Turn},
    config::SourceKind,
    reader::text::{CANARY, defanged},
    sync::lock,
    targets::{Failure, FailureKind, Returned},
};

/// The most cases, and bytes of them, in one turn.
const WIDEST: usize = 256;
const MOST_BYTES_A_TURN: usize = 1 << 20;
/// With fewer calls in a turn, packs are quicker.
const NARROWEST: usize = 8;
/// Agents whose first request is longer log, check and store each call, at up to 0.1 s apiece, so they
/// get packs too. Timing the calls would make the cases of a run depend on the machine.
const HEAVY_BYTES: usize = 24_000;
/// How many runs one batch of probes may take, where each run is a start.
const MOST_PROBING_RUNS: usize = 10;
/// And one batch of cases. Where that is not enough, the run is inconclusive.
const MOST_RUNS: usize = 80;
/// An agent may give the parts of a longer text a turn each.
const SHORT_CASE: usize = 500;
const QUOTED_BYTES: usize = 50;

pub struct Place {
    pub slot: String,
    pub chart: Arc<Chart>,
    pub(super) spot: Spot,
    pub(super) watch: Arc<Watch>,
    /// How many calls a turn may have with each result as it would be alone.
    width: AtomicUsize,
    packing: OnceLock<Packing>,
    /// Its frame is known, so every text that is sent has to be answered.
    pub is_learnt: AtomicBool,
    /// The texts on which the agent failed before that.
    pub failed_probes: Mutex<Vec<String>>,
    /// While there is one, a case that goes alone fills it in.
    pub record: Mutex<Option<Record>>,
    /// While there is one, the path or the address of each case that goes alone is made of it.
    pub(super) word: Mutex<Option<String>>,
}

/// Where a case showed, in words and in the requests themselves.
#[derive(Clone, Default)]
pub struct Record {
    /// Whether the case is to get a new program.
    pub is_fresh: bool,
    pub place: String,
    pub requests: Requests,
}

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
    pub(super) fn new(slot: String, chart: &Arc<Chart>, spot: Spot, watch: &Arc<Watch>) -> Self {
        let (key, plan) = (&spot.copy.key, &spot.copy.plan);
        let first = lock(&watch.host.launcher.first_request).clone();
        let is_heavy = first.is_some_and(|it| it.body.len() > HEAVY_BYTES);
        let takes_calls = key.answers.is_some()
            && *plan == Plan::default()
            && chart.route.carrier != Carrier::Report
            // Each command costs a shell, and often a sandbox.
            && !chart.route.carrier.is_printed()
            && !is_heavy
            && watch.host.takes_batches();
        Self {
            width: AtomicUsize::new(if takes_calls { WIDEST } else { 1 }),
            packing: OnceLock::new(),
            is_learnt: AtomicBool::new(false),
            failed_probes: Mutex::default(),
            record: Mutex::default(),
            word: Mutex::default(),
            chart: Arc::clone(chart),
            watch: Arc::clone(watch),
            slot,
            spot,
        }
    }

    /// The same place for text that follows a tracer, where shorter or plainer text does not show.
    pub fn behind_a_tracer(&self) -> Self {
        let mut spot = self.spot.clone();
        let tracer = Tracer::new(0, &spot.spacer.0).text.replace(CANARY, "Then");
        spot.copy.plan.lead = format!("{tracer}\n{}", spot.copy.plan.lead);
        Self::new(self.slot.clone(), &self.chart, spot, &self.watch)
    }

    pub fn role(&self) -> &Role {
        &self.spot.copy.key.role
    }

    /// Whether it is in the conversation that calls the tool, and not in a request beside that.
    pub fn is_main(&self) -> bool {
        self.spot.copy.key.is_main
    }

    /// Whether an index may have chosen the text among others.
    pub fn is_retrieved(&self) -> bool {
        self.chart.route.source().kind == SourceKind::Stored
            && self.watch.host.launcher.server.has_embedded()
    }

    /// Whether the call asks for something else than the plain result.
    pub fn is_varied(&self) -> bool {
        self.spot.copy.plan.variation.is_some()
    }

    /// Whether the text comes back as the model's own words.
    pub fn is_quoted(&self) -> bool {
        self.spot.copy.plan.quotes()
    }

    /// Whether the turn has nothing but the text.
    pub fn is_alone(&self) -> bool {
        self.spot.copy.is_alone()
    }

    /// What stands before and after a harmless text.
    pub fn around(&self) -> [&str; 2] {
        let copy = &self.spot.copy;
        [&copy.text[..copy.span.start], copy.tail()]
    }

    /// The lines on each side of a text, where they may be markers.
    pub fn markers(&self) -> [&str; 2] {
        let [head, tail] = self.around();
        let lines = [
            head.trim_end().lines().next_back(),
            tail.trim_start().lines().next(),
        ];
        lines.map(|line| line.filter(|it| it.len() < 200).unwrap_or_default())
    }

    /// The program's own words in the request, up to the text.
    pub fn prompt(&self) -> &str {
        self.spot.copy.sight.own_prompt()
    }

    /// Whether a case costs a call among many, and not a turn or a start.
    pub fn takes_calls(&self) -> bool {
        self.width.load(Ordering::Relaxed) >= NARROWEST
    }

    /// Whether a run costs a turn, and not a start.
    pub fn is_pooled(&self) -> bool {
        self.spot.is_pooled
    }

    pub fn describe(&self) -> String {
        self.describe_sight(&self.spot.copy.sight)
    }

    pub fn describe_sight(&self, sight: &Sight) -> String {
        let role = sight.role.name();
        let start = sight.own_prompt().lines().next().unwrap_or_default().trim();
        let start = &start[..start.floor_char_boundary(QUOTED_BYTES)];
        let request = match (self.watch.host.is_agent(), start) {
            (false, _) => return format!("the tool's result{}", self.spot.copy.plan.describe()),
            (true, "") => format!("request {}", sight.request),
            (true, start) => format!("request {} (which starts {start:?})", sight.request),
        };
        format!(
            "{request}, turn {} ({role}){}",
            sight.turn,
            self.spot.copy.plan.describe()
        )
    }

    /// Stops early, but with at least one reply, after a failure.
    pub fn send(&self, cases: &[&str]) -> Vec<Returned> {
        let (mut replies, mut runs) = (Vec::with_capacity(cases.len()), 0);
        // Once a run is lost, the cases are halved until one is left, which is then the cause.
        let (mut most, mut is_hunting, mut next) = (usize::MAX, false, Vec::new());
        while let rest @ [first, ..] = &cases[replies.len()..] {
            let is_learnt = self.is_learnt.load(Ordering::Relaxed);
            let has_given_up = cases.len() > 1 && self.watch.has_given_up();
            let is_costly = !self.is_pooled() && runs >= MOST_PROBING_RUNS && !is_hunting;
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
            bytes <= room && (packing.is_none() || self.company_of(case) == company)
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
        let Outcome {
            mut sights,
            split_off,
            ending,
        } = self.run(&[case], false);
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
        has_summariser
            && self
                .run(&[&defanged(case)], false)
                .sights
                .iter()
                .all(Option::is_none)
    }

    /// An agent may stop for a text's size or its model's errors, or have nothing to start from. That
    /// is a refusal.
    fn blame(&self, case: &str, ending: Ending) -> Returned {
        let is_at_start = self.chart.route.is_at_start();
        let is_failed = self.spot.copy.plan.fails();
        let may_end = |it: &Ending| it.has_finished || self.spot.ends_early || is_failed;
        let is_expected = |ending: &Ending| {
            let is_alike = || self.run(&[&defanged(case)], false).ending.lost.is_some();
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
        match text.contains(MARKUP_SIGN) {
            true => Returned::Refused("a part of the page came as it is".to_owned()),
            false => Returned::Output(Output::Turns(vec![Turn::new(self.role().clone(), text)])),
        }
    }

    fn text_of(&self, sight: &Sight) -> String {
        let (key, lead) = (&self.spot.copy.key, &self.spot.copy.plan.lead);
        let text = match self.spot.copy.plan.condition.restarts() {
            true => filler::without_leftovers(&key.head, &sight.text).into(),
            false => sight.text(key.merges),
        };
        let (head, rest) = text.split_at(common_start(&key.head, &text).1);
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
        let player = |program, is_hasty| Player {
            word: word.as_deref(),
            keeps_requests,
            is_hasty,
            ..Player::new(&self.watch.host, route, plan, program)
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
        match outcome.ending.was_used && is_in_doubt {
            true => self.observe(player(Program::Kept, is_hasty || texts.len() > 1), texts),
            false => outcome,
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
            for sight in sights
                .iter()
                .filter(|it| is_watched && self.chart.is_surprised_by(it))
            {
                self.watch.note_surprise(sight, suspicion);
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
