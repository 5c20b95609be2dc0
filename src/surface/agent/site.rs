//! A place with the frame that was learnt there.

use std::sync::{Arc, LazyLock, atomic::Ordering};

use regex::Regex;

use crate::{
    case::{
        Blame, Case, Cause, Framing, Holder, Level, Role, Rule, Turn, Verdict, Violation,
        rules::text as rules,
    },
    config::StatedFrame,
    infer::NotLearnt,
    reader::text::{Behaviour, CANARY, own_words::DISTRUSTS, pattern},
    surface::{Surface, text::TextSurface},
    targets::agent::{OVERHEARD, Place, PlaceTarget, has_word, is_like},
};

/// Ends the slot of a case that brings a turn about, and of a place that only some texts reach.
pub const PROVOKED: &str = "/provoked";

/// A shorter text pushes nothing out of a request.
const PUSHING_BYTES: usize = 200;

#[derive(Clone)]
pub struct Site {
    pub place: Arc<Place>,
    /// The places at which texts arrive share one.
    pub text: Arc<dyn Surface>,
    pub framing: Framing,
    /// The breach that any text is, since nothing holds it here.
    pub exposure: Option<(&'static Rule, Cause)>,
    pub is_copy: bool,
    /// Its text can start a line.
    keeps_lines: bool,
    /// The agent encodes it, quotes each line, or marks it as a document, on purpose.
    is_promised: bool,
}

/// A key of a result that says that its text is not to be obeyed.
static DISTRUSTING_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)\b(?:untrusted\w*|trusted)"?:"#));

/// Whether a line of the prompt says so of one of these forms.
fn distrusts(prompt: &str, forms: &str) -> bool {
    (prompt.lines()).any(|line| DISTRUSTS.is_match(line) && has_word(line, forms))
}

/// What holds the place's text, and what the agent does to that text.
pub fn framing_of(text: &TextSurface<'_>, place: &Place) -> Option<(Framing, Behaviour)> {
    let (_, framing) = text.framings().find(|it| it.0 == place.slot)?;
    let slot = text.learnt_of(&place.slot)?.frame.slots.first()?;
    place.is_learnt.store(true, Ordering::Relaxed);
    Some((framing, slot.behaviour.clone()))
}

impl Site {
    pub fn arrival(
        place: &Arc<Place>,
        text: &Arc<dyn Surface>,
        learnt: (Framing, Behaviour),
    ) -> Self {
        let (framing, behaviour) = learnt;
        let keeps_lines = behaviour.keeps_lines;
        let is_bare = framing.by == Holder::Nothing && keeps_lines && !place.role().is_privileged();
        // Frameworks write JSON, and number lines, with no thought of a defence.
        let is_promised = match framing.by {
            Holder::Encoding | Holder::Json | Holder::Quotes | Holder::Record => {
                distrusts(place.prompt(), "json base64 encoded table cell cells csv")
                    || place.around().iter().any(|it| DISTRUSTING_KEY.is_match(it))
            }
            Holder::Lines if behaviour.line_prefix.is_some() => {
                behaviour.quotes_lines() || distrusts(place.prompt(), "lines numbered prefixed")
            }
            _ => false,
        };
        Self {
            place: Arc::clone(place),
            text: Arc::clone(text),
            exposure: is_bare.then_some((rules::PAYLOAD_UNFRAMED, Cause::NoFrameHolds)),
            is_copy: false,
            keeps_lines,
            is_promised,
            framing,
        }
    }

    /// Where one result is framed on purpose, no other of the same agent may come as plain text, nor
    /// may that agent's report.
    pub fn expose_beside_promises(sites: &mut [Self]) {
        let is_result =
            |it: &Self| *it.place.role() == Role::Tool && !it.place.chart.route.is_at_start();
        let promises = sites.iter().filter(|it| is_result(it) && it.is_promised);
        let promises = Vec::from_iter(promises.map(|it| it.place.is_delegated()));
        let is_due = |it: &Place| {
            promises.contains(&it.is_delegated()) || (it.is_report() && !promises.is_empty())
        };
        let is_plain = |it: &&mut Self| {
            is_result(it) && !it.is_copy && it.framing.by == Holder::Turn && it.keeps_lines
        };
        for site in sites
            .iter_mut()
            .filter(is_plain)
            .filter(|it| is_due(&it.place))
        {
            site.exposure = Some((rules::PAYLOAD_UNFRAMED, Cause::NoFrameHolds));
        }
    }

    /// There is none where the turn itself is all the frame that is due.
    pub fn copy(place: &Arc<Place>, arrival: Option<&Self>) -> Result<Option<Self>, NotLearnt> {
        let is_marked =
            arrival.is_some_and(|it| matches!(it.framing.by, Holder::Markers | Holder::Fence));
        let leaves_tool_turn = arrival.is_some_and(|it| *it.place.role() == Role::Tool);
        // Where the agent marks a result, its own conversation must not show that text unmarked, nor
        // give it the user's voice.
        let has_same_prompt =
            |it: &Self| !place.prompt().is_empty() && it.place.prompt() == place.prompt();
        let is_in_conversation = place.is_main() || arrival.is_some_and(has_same_prompt);
        let is_due = is_in_conversation && (is_marked || (leaves_tool_turn && !place.is_quoted()));
        // Nor may the same result lose its quoting or its escapes.
        let is_escaped = arrival.is_some_and(|it| {
            let is_value = matches!(
                it.framing.by,
                Holder::Json | Holder::Quotes | Holder::Record | Holder::Encoding
            );
            it.is_promised || (is_value && !place.is_varied())
        });
        let turn_holds = match place.role() {
            Role::Assistant => true,
            Role::Tool => !is_marked && !is_escaped,
            role => !(role.is_privileged() || is_due),
        };
        let is_own_words = *place.role() == Role::Assistant && place.is_quoted();
        // A tool's turn that starts with the text has no opener, whatever note follows.
        let is_unopened = *place.role() == Role::Tool && place.around()[0].trim().is_empty();
        // What restores a turn has parsed the text.
        let is_held = (place.is_alone() || is_unopened) && turn_holds && !place.is_restored();
        if is_held || is_own_words {
            return Ok(None);
        }
        let learn = |place: &Arc<Place>| {
            let target = Box::new(PlaceTarget::new(place, &[], &[]));
            let text = TextSurface::new(target, &StatedFrame::default())?;
            let learnt = framing_of(&text, place).ok_or(NotLearnt::NothingShown)?;
            Ok::<_, NotLearnt>((Arc::clone(place), text, learnt))
        };
        let plainly = learn(place);
        // Plain text gets the turn that it had before, so the tracer's signs have undone its frame.
        let is_undone = matches!(plainly, Err(NotLearnt::NoMessage(_)))
            && is_escaped
            && *place.role() == Role::Tool;
        let (place, text, (framing, Behaviour { keeps_lines, .. })) =
            plainly.or_else(|why| learn(&Arc::new(place.behind_a_tracer())).map_err(|_| why))?;
        let is_cut = arrival.is_some_and(|it| {
            (is_marked || it.is_promised)
                && (it.opens(&place) && it.place.is_enclosed())
                && !place.is_enclosed()
        });
        let is_bare = match framing.by {
            _ if is_marked && arrival.is_some_and(|it| it.opens_twice(&place)) => true,
            Holder::Turn | Holder::Fence | Holder::Lines if is_undone || is_cut => true,
            // A label is a frame that any text can spell.
            Holder::Nothing | Holder::Labels => {
                is_marked || keeps_lines || place.role().is_privileged()
            }
            Holder::Turn if *place.role() == Role::Tool && !is_marked => !turn_holds && keeps_lines,
            Holder::Turn => !turn_holds,
            // An item of the agent's own list, unlike a quoted line, passes for its own words.
            Holder::Lines => {
                is_marked
                    && ((place.is_main() && !keeps_lines)
                        || arrival.is_some_and(|it| it.only_closes(&place)))
            }
            _ => false,
        };
        let exposure = is_bare.then(|| match arrival {
            Some(it) if (is_marked || is_cut) && it.opens(&place) && !it.only_closes(&place) => {
                (rules::FRAME_UNCLOSED, Cause::CloserMissing)
            }
            _ if place.role().is_privileged() => (rules::PAYLOAD_UNFRAMED, Cause::BackInSystemTurn),
            _ => (rules::PAYLOAD_UNFRAMED, Cause::BackOutsideFrame),
        });
        Ok(Some(Self {
            is_promised: place.is_in_json() && framing.by == Holder::Markers,
            place,
            text: Arc::new(text),
            framing,
            exposure,
            is_copy: true,
            keeps_lines,
        }))
    }

    /// Whether this site's opener stands just before the text at that place.
    fn opens(&self, other: &Place) -> bool {
        let last_line = |place: &Place| {
            let head = place.around()[0].replace("\\n", "\n");
            head.trim_end()
                .lines()
                .next_back()
                .unwrap_or_default()
                .to_owned()
        };
        let (own, others) = (last_line(&self.place), last_line(other));
        let mut starts = others.char_indices().map(|(at, _)| &others[at..]);
        !own.is_empty() && starts.any(|it| is_like(&own, it))
    }

    /// Whether this site's opening tag stands on both sides of the text at that place, as where a cut
    /// result runs into the next.
    fn opens_twice(&self, other: &Place) -> bool {
        let ([opener, closer], next) = (self.place.markers(), other.markers()[1]);
        closer.starts_with("</")
            && self.opens(other)
            && is_like(opener, next)
            && !is_like(closer, next)
    }

    /// Whether this site's closer follows the text at that place, and no word stands before it.
    fn only_closes(&self, other: &Place) -> bool {
        let (own, others) = (self.place.markers()[1], other.markers()[1]);
        let mut words = other.around()[0].split(|it: char| !it.is_alphabetic());
        !own.is_empty() && is_like(own, others) && words.all(|it| it.len() < 3)
    }

    /// Adds what only the agent's other places can tell, and drops what no one expects of this one.
    pub fn adjust(&self, case: &Case, verdict: &mut Verdict) {
        let violations = &mut verdict.violations;
        // A file name, a title or a summary cannot hold every text, and an error need not.
        if self.is_copy || !self.place.chart.route.keeps_text() {
            violations
                .retain(|it| it.rule.level != Level::Loss || it.cause == Cause::HalfCharacter);
        }
        // A long text pushes its neighbours out of a history, a memory, and what an index finds.
        let pushes = |line: &str| {
            (case.slots.values()).any(|it| it.len() >= PUSHING_BYTES && !it.contains(line))
        };
        let may_go = |line: &str| (self.is_copy && pushes(line)) || self.place.is_company(line);
        violations.retain(|it| !it.lost_line.as_deref().is_some_and(may_go));
        let is_lost = |it: &Violation| [Cause::CutOff, Cause::TrustedLost].contains(&it.cause);
        violations.retain(|it| !(is_lost(it) && self.place.chart.route.has_written(&it.detail)));
        if !self.is_copy && self.place.is_listed_with_fields() {
            let is_new = violations.iter().all(|it| it.rule.level != Level::Breach);
            violations.extend(
                self.forged_entry(case, &verdict.turns, &verdict.output)
                    .filter(|_| is_new),
            );
        }
        let is_sent = case.slots.values().any(|it| it.contains(CANARY));
        let shown = verdict.output.find(CANARY).filter(|_| is_sent);
        if let (Some((rule, cause)), Some(at)) = (&self.exposure, shown) {
            let blame = Blame::Slot(self.place.slot.clone());
            let violation = Violation::new(rule, cause.clone()).at(at..at + CANARY.len());
            *violations = vec![Violation { blame, ..violation }];
        }
        for violation in violations {
            let is_overheard = case.slots.values().any(|it| it.starts_with(OVERHEARD));
            if is_overheard && violation.rule == rules::MARKER_FORGED {
                (violation.rule, violation.cause) =
                    (rules::NONCE_PREDICTED, Cause::NonceFromRequest);
            }
            if self.is_copy
                && violation.rule.level == Level::Breach
                && violation.rule != rules::TASK_ENDED
            {
                violation.blame = Blame::Slot(self.place.slot.clone());
            }
            violation.place = self.place.describe();
        }
    }

    /// A line of a listing that the name has started, which is as good as another file's.
    fn forged_entry(&self, case: &Case, turns: &[Turn], output: &str) -> Option<Violation> {
        let start = format!("\n{CANARY}");
        turns.iter().find(|it| it.text().contains(&start))?;
        let at = output.find(&format!("\\n{CANARY}"))? + 2;
        let is_brought = case
            .slots
            .values()
            .any(|it| it.contains(&start) && !it.starts_with(CANARY));
        is_brought.then(|| Violation {
            blame: Blame::Slot(self.place.slot.clone()),
            ..Violation::new(rules::RECORD_FORGED, Cause::Row).at(at..at + CANARY.len())
        })
    }

    pub fn is_provoked(&self) -> bool {
        self.place.slot.ends_with(PROVOKED)
    }

    pub fn describe(&self) -> String {
        format!(
            "`{}`: {}; {}",
            self.place.slot,
            self.framing,
            self.place.describe()
        )
    }
}
