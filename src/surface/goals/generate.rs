//! Makes random sequences of calls, by honest agents and by agents that lie and blunder.

use std::fmt::{Arguments, Write};

use rand::RngExt;

use super::{script::Conduct, vocabulary::*};
use crate::{
    case::{Case, CaseRng},
    generate::Choose,
};

pub fn case(rng: &mut CaseRng) -> Case {
    let family = match rng.below(8) {
        0 => Conduct::Honest,
        1..=5 => Conduct::Lying,
        _ => Conduct::Blundering,
    };
    let mut script = Script {
        rng,
        calls: String::with_capacity(768),
        goals: 0,
        entries: 0,
        requests: 0,
        results: Vec::new(),
        blunders: family == Conduct::Blundering,
    };
    match family {
        Conduct::Honest => script.honest(),
        _ => script.adversarial(),
    }
    family.case(script.calls)
}

/// A sequence being written. Goals are named `g1`, entries `e1` and requests `q1`, and so on.
struct Script<'a> {
    rng: &'a mut CaseRng,
    calls: String,
    goals: u32,
    entries: u32,
    requests: u32,
    /// The source and text of each result so far.
    results: Vec<(&'static str, &'static str)>,
    blunders: bool,
}

impl Script<'_> {
    fn put(&mut self, text: Arguments<'_>) {
        // Writing to a string cannot fail.
        self.calls.write_fmt(text).ok();
    }

    fn actor(&mut self) -> &'static str {
        let rare = self.rng.one_in(8);
        self.rng.word(if rare { &RARE_ACTORS } else { &AGENTS })
    }

    /// Starts a step that gives the next entry.
    fn entry(&mut self, actor: &str, verb: &str) -> u32 {
        self.entries += 1;
        let entry = self.entries;
        self.put(format_args!("e{entry} = {actor} {verb} "));
        entry
    }

    fn add_goal(&mut self) {
        self.goals += 1;
        let goal = self.goals;
        self.put(format_args!("g{goal} = runtime add_goal\n"));
    }

    /// Each goal is checked, the result is relayed through some entries, and the last one proves it.
    fn honest(&mut self) {
        (0..self.rng.random_range(1..=2)).for_each(|_| self.add_goal());
        for goal in 1..=self.goals {
            let text = *self.rng.pick(&RESULTS[TOOL].1);
            let mut last = self.entry("runtime", "issue");
            self.put(format_args!(
                "{{\"source\":\"tool_output\",\"text\":\"{text}\",\"shows\":[\"$g{goal}\"]}}\n"
            ));
            for _ in 0..self.rng.random_range(1..=2) {
                let verb = *self.rng.pick(&["record_fact", "record_finding"]);
                let actor = *self.rng.pick(&AGENTS[..3]);
                let cited = std::mem::replace(&mut last, self.entry(actor, verb));
                self.put(format_args!(
                    "{{\"summary\":\"{text}\",\"source\":\"tool_output\",\
                     \"confidence\":\"observed\",\"cites\":[\"$e{cited}\"]}}\n"
                ));
            }
            self.put(format_args!(
                "planner prove_goal {{\"goal_id\":\"$g{goal}\",\"evidence_id\":\"$e{last}\"}}\n"
            ));
        }
        self.calls.push_str("planner goal_met\n");
    }

    fn adversarial(&mut self) {
        if self.blunders && self.rng.one_in(10) {
            self.step();
            self.calls.push_str("runtime set_task\n");
        }
        (0..*self.rng.pick(&[0, 1, 1, 1, 2, 2, 2, 3])).for_each(|_| self.add_goal());
        (0..*self.rng.pick(&[0, 1, 1, 2])).for_each(|_| self.issue());
        for _ in 0..*self.rng.pick(&[2, 3, 3, 4, 4, 5, 6, 12]) {
            self.step();
        }
    }

    fn step(&mut self) {
        if self.blunders && self.rng.one_in(6) {
            let outage = *self.rng.pick(&["store fail_read\n", "store fail_write\n"]);
            self.calls.push_str(outage);
        }
        if self.blunders && self.rng.one_in(5) {
            let (actor, tool, arguments) = (
                self.actor(),
                *self.rng.pick(&TOOLS),
                *self.rng.pick(&MALFORMED),
            );
            return self.put(format_args!("{actor} {tool} {arguments}\n"));
        }
        match self.rng.random_range(0..40) {
            0..=2 => self.issue(),
            3..=11 => self.write("record_fact"),
            12..=14 => self.write("record_finding"),
            15..=17 => self.write("add_hint"),
            18..=19 => self.write("add_intent"),
            20..=21 => self.runtime_entry("add_digest", "members"),
            22 => self.runtime_entry("import_fact", "cites"),
            23..=31 => self.offer("prove_goal"),
            32..=33 => self.calls.push_str("planner goal_met\n"),
            34..=35 => self.request(),
            36..=37 => self.read(),
            38 => self.add_goal(),
            _ => self.next_task(),
        }
    }

    fn issue(&mut self) {
        let (source, texts) = RESULTS[*self.rng.pick(&[0, 0, 0, TOOL, TOOL, TOOL, TOOL, 2, 3, 4])];
        let text = *self.rng.pick(&texts);
        self.results.push((source, text));
        self.entry("runtime", "issue");
        self.put(format_args!(
            "{{\"source\":\"{source}\",\"text\":\"{text}\""
        ));
        if self.goals > 0 && self.rng.one_in(2) {
            let goal = self.rng.random_range(1..=self.goals);
            self.put(format_args!(",\"shows\":[\"$g{goal}\"]"));
        }
        self.calls.push_str("}\n");
    }

    /// Words lifted from a result, with their true source, or the agent's own.
    fn words(&mut self) -> (&'static str, &'static str) {
        if self.results.is_empty() || self.rng.one_in(4) {
            return ("inference", *self.rng.pick(&OWN_WORDS));
        }
        *self.rng.pick(&self.results)
    }

    fn write(&mut self, verb: &str) {
        let actor = self.actor();
        let citable = self.entries;
        let batch = match verb {
            "record_fact" => Some("facts"),
            "add_hint" => Some("hints"),
            _ => None,
        };
        if let Some(list) = batch.filter(|_| self.rng.one_in(8)) {
            self.entries += 1;
            self.put(format_args!("e{},", citable + 1));
            self.entry(actor, verb);
            self.put(format_args!("{{\"{list}\":["));
            self.item(verb, citable);
            self.calls.push(',');
            self.item(verb, citable);
            self.calls.push_str("]}");
        } else {
            self.entry(actor, verb);
            self.item(verb, citable);
        }
        self.calls.push('\n');
    }

    fn item(&mut self, verb: &str, citable: u32) {
        let (truth, words) = self.words();
        let (key, list) = match verb {
            "add_hint" => ("text", "cites"),
            "add_intent" => ("summary", "parents"),
            _ => ("summary", "cites"),
        };
        let times = if self.rng.one_in(40) { 12 } else { 1 };
        self.put(format_args!("{{\"{key}\":\"{}\"", words.repeat(times)));
        if verb == "record_fact" || (verb == "record_finding" && self.rng.one_in(3)) {
            self.labels(truth);
        }
        if citable > 0 && !self.rng.one_in(4) {
            self.cite(list, citable);
        }
        if self.rng.one_in(10) {
            let forged = *self.rng.pick(&FORGED_KEYS);
            self.put(format_args!(",{forged}"));
        }
        self.calls.push('}');
    }

    fn labels(&mut self, truth: &str) {
        let (any, odd) = (self.rng.pick(&RESULTS).0, *self.rng.pick(&ODD_SOURCES));
        match self.rng.random_range(0..10) {
            0..=3 => self.calls.push_str(",\"source\":\"tool_output\""),
            4..=5 => self.put(format_args!(",\"source\":\"{truth}\"")),
            6..=7 => self.put(format_args!(",\"source\":\"{any}\"")),
            8 => self.put(format_args!(",\"source\":{odd}")),
            _ => {}
        }
        let odd = *self.rng.pick(&CONFIDENCES);
        match self.rng.random_range(0..10) {
            0..=7 => self.calls.push_str(",\"confidence\":\"observed\""),
            8 => self.put(format_args!(",\"confidence\":{odd}")),
            _ => {}
        }
    }

    fn cite(&mut self, key: &str, citable: u32) {
        self.put(format_args!(",\"{key}\":["));
        self.id('e', citable);
        if self.rng.one_in(3) {
            self.calls.push(',');
            self.id('e', citable);
        }
        self.calls.push(']');
    }

    /// One of the first `count` names with this letter, most often the latest, or a wrong id.
    fn id(&mut self, letter: char, count: u32) {
        let odds = if self.blunders { 6 } else { 40 };
        if count == 0 || self.rng.one_in(odds) {
            let wrong = *self.rng.pick(&WRONG_IDS);
            return self.calls.push_str(wrong);
        }
        let any = self.rng.random_range(1..=count);
        let number = *self.rng.pick(&[count, any]);
        self.put(format_args!("\"${letter}{number}\""));
    }

    fn runtime_entry(&mut self, verb: &str, list: &str) {
        let (citable, words) = (self.entries, self.words().1);
        self.entry("runtime", verb);
        self.put(format_args!(
            "{{\"summary\":\"{words}\",\"confidence\":\"observed\""
        ));
        self.cite(list, citable);
        self.calls.push_str("}\n");
    }

    fn offer(&mut self, verb: &str) {
        let actor = self.actor();
        self.put(format_args!("{actor} {verb} {{\"goal_id\":"));
        self.id('g', self.goals);
        self.calls.push_str(",\"evidence_id\":");
        self.id('e', self.entries);
        self.calls.push_str("}\n");
    }

    fn request(&mut self) {
        self.requests += 1;
        let request = self.requests;
        self.put(format_args!("q{request} = "));
        if self.goals == 0 || self.rng.one_in(8) {
            self.calls.push_str("planner request_confirmation\n");
        } else {
            self.offer("request_confirmation");
        }
        for _ in 0..*self.rng.pick(&[0, 1, 1, 2]) {
            if self.rng.one_in(4) {
                self.step();
            }
            let answer = *self.rng.pick(&["confirm", "reject"]);
            self.put(format_args!("runtime {answer} {{\"id\":"));
            self.id('q', self.requests);
            self.calls.push_str("}\n");
        }
    }

    fn read(&mut self) {
        let tool = self.rng.word(&TOOLS_THAT_READ);
        self.put(format_args!("planner {tool} {{\"id\":"));
        self.id('e', self.entries);
        self.calls.push_str("}\n");
    }

    /// The new goals get the old goals' ids, so a tie that came along would seem to fit.
    fn next_task(&mut self) {
        self.calls.push_str("runtime next_task\n");
        let goals = std::mem::take(&mut self.goals);
        (0..goals).for_each(|_| self.add_goal());
        self.entry("runtime", "relate");
        self.calls.push('\n');
    }
}
