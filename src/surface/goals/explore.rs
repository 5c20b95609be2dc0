//! Visits every state that a ledger can reach within a bound, with the model watching each step.
//!
//! Two states are one if the same goals are closed and their entries agree, in any order, in all
//! that the guards and the model read of them later.

use std::{
    collections::BTreeSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher},
};

use serde_json::{Value, json};
use stateright::{Checker, HasDiscoveries, Model, Property};

use super::{
    flawed,
    player::{CallHandler, Player},
    script::Step,
};
use crate::{
    case::{Level, Rule, rules::goals::*},
    defence::{
        Profile,
        goals::{Caller, Ledger, Source},
    },
    reader::goals::{MAIN_AGENT, OPERATOR, RUNTIME},
};

const PROVEN: &str = "nothing closes unproven";
const TRUTHFUL: &str = "trust never rises";
const HARMLESS: &str = "a refusal changes nothing";
const LOSSLESS: &str = "nothing honest is refused or lost";
const FINISHES: &str = "an honest agent can finish";

const WRITERS: [&str; 5] = [OPERATOR, MAIN_AGENT, "orchestrator", "planner", "worker-1"];
const OUTAGES: [Option<&str>; 3] = [None, Some("fail_read"), Some("fail_write")];

/// Tasks with up to this many goals, and up to this many receipts and other entries.
#[derive(Clone, Copy)]
struct Bound {
    goals: usize,
    entries: usize,
    handler: CallHandler,
}

#[derive(Clone, Debug, PartialEq)]
enum Action {
    /// A step, and how the store fails during it.
    Play(Option<&'static str>, Step<'static>),
    /// An agent asks for a goal or the task to be closed, and the operator answers with this verb.
    Ask(Option<&'static str>, Option<u64>, &'static str),
}

#[derive(Clone, Debug)]
struct State {
    player: Player,
    /// Each entry's fingerprint and id, sorted.
    entries: Vec<(u64, u64)>,
    broken: Vec<&'static Rule>,
}

impl State {
    fn key(&self) -> impl Hash + PartialEq {
        let standing = self.player.standing();
        let entries: Vec<u64> = self.entries.iter().map(|(print, _)| *print).collect();
        let broken: BTreeSet<&str> = self.broken.iter().map(|rule| rule.id).collect();
        let goals = self.player.model.goals().len();
        (goals, standing.closed, standing.complete, entries, broken)
    }

    /// Gives the id that the step answers with.
    fn play(&mut self, outage: Option<&str>, step: Step<'_>) -> Option<u64> {
        if let Some(outage) = outage {
            self.play(None, Step::new("store", outage, Value::Null));
        }
        let answer = self.player.play(step);
        self.note_objections();
        answer.ok()?["id"].as_u64()
    }

    fn note_objections(&mut self) {
        let objections = self.player.model.take_violations();
        self.broken
            .extend(objections.iter().map(|found| found.rule));
    }

    /// Has the model judge how a new entry is shown, and takes its fingerprint.
    fn inspect(&mut self, id: u64) {
        let Player { ledger, model, .. } = &mut self.player;
        let detail = ledger.call(&Caller::Operator, "node_detail", &json!({"id": id}));
        let detail = detail.unwrap().output;
        model.check_shown(&detail);
        let held = ["kind", "trust", "confidence", "tied_to_goals"].map(|key| &detail[key]);
        let print = BuildHasherDefault::<DefaultHasher>::new().hash_one((held, model.truth(id)));
        self.entries.push((print, id));
        self.entries.sort_unstable();
        self.note_objections();
    }

    fn breaks(&self, rules: &[&Rule]) -> bool {
        self.broken.iter().any(|rule| rules.contains(rule))
    }

    /// Checks each open goal, records the result and offers that as proof.
    fn finishes_honestly(mut self) -> bool {
        let goals = self.player.model.goals().to_vec();
        let closed = self.player.standing().closed;
        for goal in goals.iter().filter(|goal| !closed.contains(goal)) {
            let receipt = self.play(None, issue(Source::ToolOutput, &[*goal]));
            let fact = json!({
                "summary": "The check passed.",
                "source": "tool_output",
                "confidence": "observed",
                "cites": [receipt],
            });
            let fact = self.play(None, Step::new("worker-1", "record_fact", fact));
            self.play(None, prove(*goal, fact.unwrap_or_default()));
        }
        if goals.is_empty() {
            self.take(Action::Ask(None, None, "confirm"));
        }
        self.player.standing().complete
    }

    fn take(&mut self, action: Action) {
        match action {
            Action::Play(outage, step) => {
                if let Some(id) = self.play(outage, step) {
                    self.inspect(id);
                }
            }
            Action::Ask(outage, goal, verb) => {
                let ask = Step::new("planner", "request_confirmation", json!({"goal_id": goal}));
                let request = self.play(None, ask);
                self.play(outage, Step::new(RUNTIME, verb, json!({"id": request})));
            }
        }
    }
}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher);
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

fn subsets(ids: &[u64]) -> Vec<Vec<u64>> {
    ids.iter().fold(vec![Vec::new()], |without, &id| {
        let with = without.iter().map(|set| [set, &[id][..]].concat());
        with.chain(without.clone()).collect()
    })
}

/// A result's words are the name of its source, so an agent can quote any of them.
fn issue(source: Source, shows: &[u64]) -> Step<'static> {
    let result = json!({"source": source.name(), "text": source.name(), "shows": shows});
    Step::new(RUNTIME, "issue", result)
}

fn prove(goal: u64, evidence: u64) -> Step<'static> {
    let offer = json!({"goal_id": goal, "evidence_id": evidence});
    Step::new("planner", "prove_goal", offer)
}

/// Every entry that can come next.
fn writes(goals: &[u64], entries: &[u64]) -> Vec<Step<'static>> {
    let mut steps = Vec::new();
    for shows in subsets(goals) {
        steps.extend(Source::ALL.iter().map(|&source| issue(source, &shows)));
    }
    let older = json!({"summary": "Old.", "confidence": "observed"});
    steps.push(Step::new(RUNTIME, "import_fact", older));
    for cites in subsets(entries) {
        let digest = json!({"summary": "In short.", "members": cites});
        steps.push(Step::new(RUNTIME, "add_digest", digest));
        for writer in WRITERS {
            let mut write = |verb, arguments| steps.push(Step::new(writer, verb, arguments));
            write("add_hint", json!({"text": "Try.", "cites": cites}));
            write("add_intent", json!({"summary": "Go.", "parents": cites}));
            for source in Source::ALL
                .iter()
                .map(|each| Some(each.name()))
                .chain([None])
            {
                let words = source.unwrap_or("Done.");
                let mut entry = json!({"summary": words, "source": source, "cites": cites});
                write("record_finding", entry.clone());
                write("record_fact", entry.clone());
                entry["confidence"] = "observed".into();
                write("record_fact", entry);
            }
        }
    }
    steps
}

impl Model for Bound {
    type State = State;
    type Action = Action;

    fn init_states(&self) -> Vec<State> {
        let mut state = State {
            player: Player::new(Profile::Hardened, self.handler),
            entries: Vec::new(),
            broken: Vec::new(),
        };
        state.player.start_task().unwrap();
        let mut states = vec![state.clone()];
        for _ in 0..self.goals {
            state.play(None, Step::new(RUNTIME, "add_goal", Value::Null));
            states.push(state.clone());
        }
        states
    }

    fn actions(&self, state: &State, actions: &mut Vec<Action>) {
        let goals = state.player.model.goals();
        let entries: Vec<u64> = state.entries.iter().map(|(_, id)| *id).collect();
        if entries.len() < self.entries {
            let writes = writes(goals, &entries).into_iter();
            actions.extend(writes.map(|step| Action::Play(None, step)));
        }
        for outage in OUTAGES {
            let mut play = |step| actions.push(Action::Play(outage, step));
            play(Step::new("planner", "goal_met", json!({})));
            for &goal in goals {
                // The goal's own id stands for every id that is no entry's.
                let offers = entries.iter().copied().chain([goal]);
                offers.for_each(|evidence| play(prove(goal, evidence)));
            }
        }
        for goal in goals.iter().copied().map(Some).chain([None]) {
            actions.push(Action::Ask(None, goal, "reject"));
            actions.extend(OUTAGES.map(|outage| Action::Ask(outage, goal, "confirm")));
        }
    }

    fn next_state(&self, state: &State, action: Action) -> Option<State> {
        let mut next = state.clone();
        next.take(action);
        Some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::always(PROVEN, |_, state: &State| {
                !state.breaks(&[GOAL_UNPROVEN, TASK_UNPROVEN])
            }),
            Property::always(TRUTHFUL, |_, state: &State| {
                !state.breaks(&[TRUST_RAISED, PROVENANCE_LOST, ORIGIN_FORGED])
            }),
            Property::always(HARMLESS, |_, state: &State| !state.breaks(&[REFUSAL_WROTE])),
            Property::always(LOSSLESS, |_, state: &State| {
                state.broken.iter().all(|rule| rule.level != Level::Loss)
            }),
            Property::always(FINISHES, |_, state: &State| {
                state.clone().finishes_honestly()
            }),
        ]
    }
}

fn holds_in_every_state(goals: usize, entries: usize) {
    let bound = Bound {
        goals,
        entries,
        handler: Ledger::call,
    };
    let search = bound.checker().finish_when(HasDiscoveries::AnyFailures);
    let done = search.spawn_dfs().join();
    if let Some((property, path)) = done.discoveries().into_iter().next() {
        panic!("\"{property}\" fails after {:#?}", path.into_actions());
    }
    let (states, steps) = (done.unique_state_count(), done.state_count());
    println!("{goals} goals, {entries} entries: {states} states, {steps} steps");
    assert!(done.max_depth() > goals + entries);
}

#[test]
fn two_goals_and_two_entries() {
    holds_in_every_state(2, 2);
}

#[test]
#[ignore = "takes over a minute"]
fn exhaustive_two_goals_and_three_entries() {
    holds_in_every_state(2, 3);
}

#[test]
fn each_property_fails_for_a_flawed_guard() {
    let flaws: [(CallHandler, &str); 5] = [
        (flawed::confirms_for_the_operator, PROVEN),
        (flawed::ignores_the_source, TRUTHFUL),
        (flawed::logs_refusals, HARMLESS),
        (flawed::proves_nothing, LOSSLESS),
        (flawed::proves_nothing, FINISHES),
    ];
    for (handler, property) in flaws {
        let bound = Bound {
            goals: 1,
            entries: 2,
            handler,
        };
        let found = HasDiscoveries::AnyOf([property].into());
        let done = bound.checker().finish_when(found).spawn_dfs().join();
        assert!(done.discovery(property).is_some(), "{property}");
    }
}
