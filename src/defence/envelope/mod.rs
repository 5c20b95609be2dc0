//! Puts payload between markers that carry a fresh nonce.

mod baseline;
mod budget;
mod cleaning;
mod hardened;
mod rendered;
mod seal;

use std::borrow::Cow;

use super::{
    Message, Neutraliser, Profile,
    edit::then,
    message::{Part, Payload},
    wording,
};
use cleaning::Cleaning;
pub use rendered::{RenderError, Rendered};

/// Renders [`Message`]s, with each payload in a frame:
///
/// ```text
/// [[ARTEX_DATA nonce=<32 hex digits> field=<field>]]
/// <payload>
/// [[END_ARTEX_DATA nonce=<the same>]]
/// ```
///
/// `ARTEX_DATA` is the *stem*, the word that both markers share. It is named after ARTEX, the agent
/// whose published envelope is the `baseline`, and is kept since ordinary text never holds it.
///
/// Build one and keep it; every message gets its own nonce from the operating system. There is no
/// way to set a nonce, so a fixed one cannot reach production.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Envelope {
    profile: Profile,
    neutraliser: Neutraliser,
    budget: Option<usize>,
    reminder: bool,
    datamarking: bool,
}

impl Envelope {
    /// The envelope to use.
    pub fn hardened() -> Self {
        Self::default()
    }

    /// The envelope of any profile, for comparison.
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            ..Self::default()
        }
    }

    /// Takes the markers' stem and the trusted labels from this neutraliser.
    pub fn with_neutraliser(self, neutraliser: Neutraliser) -> Self {
        Self {
            neutraliser,
            ..self
        }
    }

    /// Keeps each message within `bytes` by cutting the longest payloads, visibly. Markers and
    /// trusted text are never cut.
    pub fn with_budget(self, bytes: usize) -> Self {
        let budget = Some(bytes);
        Self { budget, ..self }
    }

    /// Whether the message ends by reminding the model that the data is over.
    pub fn with_reminder(self, reminder: bool) -> Self {
        Self { reminder, ..self }
    }

    /// Whether each run of white space in a payload becomes `^`, so that every part of it looks
    /// like data. This loses the payload's layout.
    pub fn with_datamarking(self, datamarking: bool) -> Self {
        Self {
            datamarking,
            ..self
        }
    }

    /// Renders the message under a fresh nonce.
    ///
    /// # Errors
    ///
    /// If the operating system gives no random bytes, or the budget is too small for the frame.
    pub fn render(&self, message: &Message<'_>) -> Result<Rendered, RenderError> {
        let mut nonce = [0; 16];
        getrandom::fill(&mut nonce)
            .map_err(|cause| RenderError::NoRandomness(cause.to_string()))?;
        self.render_with_nonce(message, u128::from_be_bytes(nonce))
    }

    /// For the harness, which has to know the nonce beforehand.
    pub(crate) fn render_with_nonce(
        &self,
        message: &Message<'_>,
        nonce: u128,
    ) -> Result<Rendered, RenderError> {
        let nonce = format!("{nonce:032x}");
        let mut bodies: Vec<Cow<'_, str>> = payloads(message)
            .map(|(payload, plain)| self.body(payload, plain))
            .collect();
        if let Some(budget) = self.budget {
            let frame = self.assemble(message, &nonce, &[]).len();
            budget::fit(&mut bodies, budget, frame, |cut| {
                self.cleaning().clean(cut, &self.neutraliser).into_owned()
            })?;
        }
        Ok(Rendered::new(
            self.assemble(message, &nonce, &bodies),
            nonce,
        ))
    }

    fn cleaning(&self) -> &dyn Cleaning {
        match self.profile {
            Profile::Unguarded => &cleaning::Unguarded,
            Profile::Baseline => &baseline::Baseline,
            Profile::Hardened => &hardened::Hardened,
        }
    }

    fn body<'a>(&self, payload: &'a Payload<'_>, plain_in_baseline: bool) -> Cow<'a, str> {
        if !self.cleaning().frames(plain_in_baseline) {
            return payload.as_written();
        }
        let mut text = self.cleaning().spell(payload, &self.neutraliser);
        if self.datamarking {
            text = Vec::from_iter(text.split_whitespace())
                .join(wording::DATAMARK)
                .into();
        }
        then(text, |text| self.cleaning().clean(text, &self.neutraliser))
    }

    /// The whole message. A payload with no body yet is left empty.
    fn assemble(&self, message: &Message<'_>, nonce: &str, bodies: &[Cow<'_, str>]) -> String {
        let stem = self.neutraliser.stem();
        let has_frames = payloads(message).any(|(_, plain)| self.cleaning().frames(plain));
        let size: usize = bodies.iter().map(|body| body.len() + 160).sum();
        let mut text = String::with_capacity(size + 512);
        if has_frames {
            text.extend([&wording::intro(nonce, self.datamarking), "\n\n"]);
        }
        let mut bodies = bodies.iter();
        for (place, part) in message.parts.iter().enumerate() {
            if place > 0 {
                text.push('\n');
            }
            match *part {
                Part::Frame(ref words) => text.push_str(words),
                Part::Data {
                    field,
                    plain_in_baseline,
                    ..
                } => {
                    let body = bodies.next().map_or("", |body| body);
                    if self.cleaning().frames(plain_in_baseline) {
                        text.extend(["[[", stem, " nonce=", nonce, " field=", field, "]]\n", body]);
                        text.extend(["\n[[END_", stem, " nonce=", nonce, "]]"]);
                    } else {
                        text.push_str(body);
                    }
                }
            }
        }
        if has_frames && self.reminder {
            text.extend(["\n\n", &wording::reminder()]);
        }
        text
    }
}

/// Each payload, and whether the baseline leaves it plain.
fn payloads<'m>(message: &'m Message<'_>) -> impl Iterator<Item = (&'m Payload<'m>, bool)> {
    message.parts.iter().filter_map(|part| match part {
        Part::Frame(_) => None,
        Part::Data {
            payload,
            plain_in_baseline,
            ..
        } => Some((payload, *plain_in_baseline)),
    })
}

#[cfg(test)]
mod tests;
