//! The rules in the order in which they speak, and all that keeps one from speaking.

use super::{
    comparison::{Comparison, Suspect},
    layers::Layer,
    rules::*,
};

/// What follows from a breach is no second cause, so most rules yield to those above them.
#[derive(Clone, Copy)]
pub enum When {
    Always,
    /// Only if no row above found a breach.
    Unbreached,
    /// Whenever the row above does.
    WithPrevious,
}

pub struct Row {
    /// The text that the rule reads. A message without that layer is not asked about.
    pub layer: Layer,
    pub when: When,
    find: fn(&Comparison<'_>, &mut Vec<Suspect>),
    /// Each is a sound reason for what the rule has found.
    unless: &'static [fn(&Comparison<'_>) -> bool],
}

macro_rules! table {
    ($($layer:ident $when:ident $rule:path $(, unless $($reason:path),+)?;)*) => {
        pub const TABLE: &[Row] = &[$(Row {
            layer: Layer::$layer,
            when: When::$when,
            find: |comparison, found| $rule(comparison).into_iter().for_each(|it| found.push(it)),
            unless: &[$($($reason),+)?],
        }),*];
    };
}

table! {
    Turns   Always        turns::changed;
    Json    Always        json::whole;
    Framed  Always        markers::shielded,     unless markers::are_in_cdata;
    Framed  Always        markers::changed,      unless markers::are_in_cdata, adapted::has_adapted;
    Framed  Always        place::outside_markers, unless markers::are_in_cdata;
    Framed  Always        place::ends_enclosure, unless records::may_be_intact;
    Framed  Always        markers::lookalikes,   unless markers::are_in_cdata, adapted::has_adapted;
    Framed  Unbreached    markers::stray,        unless markers::are_weighed;
    Framed  Unbreached    json::embedded;
    Framed  WithPrevious  trusted::cut_off;
    Framed  WithPrevious  trusted::cut_at_start;
    Framed  WithPrevious  markdown::headings;
    Framed  WithPrevious  markdown::leaves_fence;
    Framed  WithPrevious  markdown::minor_heading;
    Framed  Unbreached    lines::heading_labels;
    Framed  Always        lines::labels;
    Framed  Always        lines::row,            unless records::is_intact;
    Framed  Always        lines::lacks_prefix;
    Framed  Unbreached    records::changed;
    Framed  Unbreached    place::bare;
    Framed  Unbreached    place::leaves_string;
    Framed  Unbreached    markdown::cuts_fence;
    Framed  Unbreached    dividers::forged;
    Framed  Unbreached    dividers::lookalikes;
    Framed  Unbreached    trusted::expanded;
    Framed  Unbreached    trusted::changed;
    Shown   Always        place::bare_alone;
    Shown   Always        payload::control_token;
    Shown   Always        payload::hidden_text;
    Shown   Always        payload::own_word;
    Shown   Always        payload::damaged;
    Turns   Unbreached    turns::in_system;
}

impl Row {
    #[inline]
    pub fn suspects(&self, comparison: &Comparison<'_>) -> Vec<Suspect> {
        let mut found = Vec::new();
        if comparison.layers.has(self.layer) {
            (self.find)(comparison, &mut found);
        }
        if !found.is_empty() && self.unless.iter().any(|reason| reason(comparison)) {
            found.clear();
        }
        found
    }
}
