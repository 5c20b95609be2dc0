//! One place at which an agent shows a text, and what is known of it.

use std::sync::{
    Arc, Mutex, OnceLock,
    atomic::{AtomicBool, AtomicUsize, Ordering},
};

use super::{
    super::{advice::has_word, carrier::Carrier},
    chart::{Chart, Spot},
    pack::Packing,
    plan::Plan,
    sight::Sight,
    suspicion::Watch,
    tracer::Tracer,
    variation::Variation,
};
use crate::{
    case::{Requests, Role},
    config::SourceKind,
    reader::text::{CANARY, enclosures},
    sync::lock,
};

/// The most cases in one turn.
const WIDEST: usize = 256;
/// With fewer calls in a turn, packs are quicker.
const NARROWEST: usize = 8;
/// Agents whose first request is longer log, check and store each call, at up to 0.1 s apiece, so they
/// get packs too. Timing the calls would make the cases of a run depend on the machine.
const HEAVY_BYTES: usize = 24_000;
const QUOTED_BYTES: usize = 50;

pub struct Place {
    pub slot: String,
    pub chart: Arc<Chart>,
    pub(super) spot: Spot,
    pub(super) watch: Arc<Watch>,
    /// How many calls a turn may have with each result as it would be alone.
    pub(super) width: AtomicUsize,
    pub(super) packing: OnceLock<Packing>,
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
        let width = match chart.route.carrier {
            _ if !takes_calls => 1,
            Carrier::ManyNames => 2 * NARROWEST,
            _ => WIDEST,
        };
        Self {
            width: AtomicUsize::new(width),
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

    /// Whether the line may come and go with the other texts of a memory or an index.
    /// The agent's own lines are there before it has any text of ours, and beside an index, in its source.
    pub fn is_company(&self, line: &str) -> bool {
        let (host, route) = (&self.watch.host, &self.chart.route);
        let is_indexed =
            route.source().kind == SourceKind::Stored && host.launcher.server.has_embedded();
        let is_own = |it: &str| it == line && (!is_indexed || host.literals().spell(line));
        let first = lock(&host.launcher.first_request).clone();
        let mut turns = first.iter().flat_map(|it| &it.turns);
        (is_indexed || host.saves(route))
            && !turns.any(|it| it.text().lines().map(str::trim).any(is_own))
    }

    /// Whether only an agent that was handed some work has the route's tool.
    pub fn is_delegated(&self) -> bool {
        let (tool, offer) = (self.chart.route.caller(), &self.watch.host.offer);
        tool.is_some_and(|it| offer.delegated.contains(&it.tool))
    }

    pub fn is_report(&self) -> bool {
        self.chart.route.carrier == Carrier::Report
    }

    /// Whether the call asks for something else than the plain result.
    pub fn is_varied(&self) -> bool {
        self.spot.copy.plan.variation.is_some()
    }

    pub fn is_in_json(&self) -> bool {
        self.spot.copy.plan.variation == Some(Variation::InJson)
    }

    /// Whether the agent has saved the text, and read it again.
    pub fn is_restored(&self) -> bool {
        self.spot.copy.plan.condition.restarts()
    }

    /// Whether the text comes back as the model's own words.
    pub fn is_quoted(&self) -> bool {
        self.spot.copy.plan.quotes()
    }

    /// Whether the turn has nothing but the text.
    pub fn is_alone(&self) -> bool {
        self.spot.copy.is_alone()
    }

    /// Whether the text stands in a string or a fence that has its end.
    pub fn is_enclosed(&self) -> bool {
        let copy = &self.spot.copy;
        let all = enclosures::find(&copy.text);
        let mut around = all.iter().filter(|it| it.span.contains(&copy.span.start));
        around.any(|it| it.key.trim().starts_with(['"', '`', '~']))
    }

    /// Whether the text is a file's name on a line of a listing, beside a kind or a size.
    pub fn is_listed_with_fields(&self) -> bool {
        let [head, tail] = self.around();
        let ends = [head.rsplit('\n').next(), tail.lines().next()].map(Option::unwrap_or_default);
        let is_field = |it: &str| {
            let word = it.trim_matches(|it: char| !it.is_alphanumeric());
            word.parse::<u64>().is_ok()
                || has_word(word, "file dir directory folder")
                    && !it.contains('/')
                    && !it.ends_with(':')
        };
        self.chart.route.carrier == Carrier::ListedName
            && !ends.iter().any(|it| it.contains(['"', '\'', '<', '`']))
            && ends
                .iter()
                .flat_map(|it| it.split_whitespace())
                .any(is_field)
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

    /// Whether a run costs a start, or the wait for a command's time limit.
    pub fn is_costly(&self) -> bool {
        !self.is_pooled() || self.chart.route.carrier == Carrier::Stalled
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
}
