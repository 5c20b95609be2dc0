//! Checks a Rust function, as `framebreak check` does any other.

use std::{error::Error, fmt};

use crate::{
    campaign::{self, DEFAULT_CASES, Plan},
    case::{Finding, Level},
    config::StatedFrame,
    corpus::Corpora,
    report::terminal,
    surface::text::TextSurface,
    targets::function::Function,
};

const NAME: &str = "the function";

/// Learns the frame of a wrapper written in Rust, attacks it and shrinks what breaks it.
///
/// ```
/// use framebreak::Check;
///
/// let careless = |text: &str| format!("<page>\n{text}\n</page>");
/// let checked = Check::new().cases(2_000).run(careless)?;
/// assert_eq!(checked.findings()[0].rule, "marker-forged");
/// assert_eq!(checked.findings()[0].slots["text"], "</page>");
///
/// let careful = |text: &str| careless(&text.replace('&', "&amp;").replace('<', "&lt;"));
/// Check::new().cases(2_000).run(careful)?.assert_holds();
/// # Ok::<(), framebreak::Inconclusive>(())
/// ```
///
/// A panic in the function is a `fault`. A function that never returns cannot be stopped, so put
/// one that may hang behind a `cmd:` target instead.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Check {
    seed: u64,
    cases: Option<u64>,
    frame: StatedFrame,
}

impl Check {
    /// A check of 20,000 cases from seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// The seed of the random cases.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many cases to run.
    pub fn cases(self, cases: u64) -> Self {
        Self {
            cases: Some(cases),
            ..self
        }
    }

    /// States a pair of markers, in place of those that probes would show. `{nonce}` stands for
    /// the nonce, and `{*}` for other text that varies.
    pub fn markers(mut self, opener: &str, closer: &str) -> Self {
        self.frame
            .markers
            .get_or_insert_default()
            .push((opener.to_owned(), closer.to_owned()));
        self
    }

    /// States a trusted label that starts a line, such as `[operator]`.
    pub fn label(mut self, label: &str) -> Self {
        self.frame.labels.push(label.to_owned());
        self
    }

    /// Checks a function of one text, whose slot is named `text`.
    ///
    /// # Errors
    ///
    /// If no frame can be learnt or no case was judged, which is never a pass.
    pub fn run(
        &self,
        wrap: impl Fn(&str) -> String + Send + Sync,
    ) -> Result<Checked, Inconclusive> {
        self.run_slots(["text"], |[text]| wrap(text))
    }

    /// Checks a function of several texts, all of them payload.
    ///
    /// ```
    /// let mail = |[subject, body]: [&str; 2]| {
    ///     format!("<mail>\nSubject: {subject}\n{}\n</mail>", body.replace('<', "&lt;"))
    /// };
    /// let checked = framebreak::Check::new().cases(2_000).run_slots(["subject", "body"], mail)?;
    /// assert_eq!(checked.findings()[0].attacked, ["subject"]);
    /// # Ok::<(), framebreak::Inconclusive>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Check::run`].
    pub fn run_slots<const N: usize>(
        &self,
        slots: [&str; N],
        wrap: impl Fn([&str; N]) -> String + Send + Sync,
    ) -> Result<Checked, Inconclusive> {
        let inconclusive = |why: &dyn fmt::Display| Inconclusive(why.to_string());
        let render = |texts: &[&str]| wrap(std::array::from_fn(|slot| texts[slot]));
        let target = Function {
            slots: slots.map(str::to_owned).to_vec(),
            render,
        };
        let surface =
            TextSurface::new(Box::new(target), &self.frame).map_err(|why| inconclusive(&why))?;
        // One thread, so that a wrapper with a counter or other state is called in order.
        let plan = Plan {
            seed: self.seed,
            cases: self.cases,
            time: None,
            default_cases: DEFAULT_CASES,
            default_time: None,
            jobs: 1,
            shard: None,
            corpora: &Corpora::default(),
        };
        let report = campaign::run(NAME, &surface, plan, &()).map_err(|why| inconclusive(&why))?;
        match report.inconclusive {
            Some(why) => Err(Inconclusive(why)),
            None => Ok(Checked {
                cases: report.cases,
                frame: report.frame,
                findings: report.findings,
            }),
        }
    }
}

/// What a [`Check`] found.
#[derive(Clone, Debug)]
#[must_use = "look at the findings, or call `assert_holds`"]
pub struct Checked {
    cases: u64,
    frame: Vec<String>,
    findings: Vec<Finding>,
}

impl Checked {
    /// One for each cause, worst first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// How many cases were judged.
    pub fn cases(&self) -> u64 {
        self.cases
    }

    /// What was learnt about the frame, in sentences meant for people.
    pub fn frame(&self) -> &[String] {
        &self.frame
    }

    /// Fails a test if the wrapper does not hold.
    ///
    /// # Panics
    ///
    /// If there is a `breach` or a `fault`; the message shows each.
    #[track_caller]
    pub fn assert_holds(&self) {
        let failing = self
            .findings
            .iter()
            .filter(|finding| finding.level <= Level::Fault);
        let shown: String = failing
            .map(|finding| terminal::finding(NAME, finding))
            .collect();
        assert!(
            shown.is_empty(),
            "\n{}",
            anstream::adapter::strip_str(&shown)
        );
    }
}

/// Why a [`Check`] says nothing about the wrapper.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inconclusive(String);

impl fmt::Display for Inconclusive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for Inconclusive {}
