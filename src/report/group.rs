//! Gathers a target's findings by rule and cause, so that a report says each thing once.

use crate::case::{Finding, Level, Rule, rules};

/// The findings of one rule.
pub struct RuleGroup<'a> {
    pub id: &'a str,
    pub level: Level,
    /// Unknown for a report from another release.
    pub rule: Option<&'static Rule>,
    pub causes: Vec<CauseGroup<'a>>,
}

/// The findings that differ only in their slot.
pub struct CauseGroup<'a> {
    pub first: &'a Finding,
    /// The others, each with the slot that its cause names.
    pub others: Vec<(&'a str, &'a Finding)>,
}

impl<'a> CauseGroup<'a> {
    pub fn findings(&self) -> impl Iterator<Item = &'a Finding> {
        let others = self.others.iter().map(|(_, finding)| *finding);
        [self.first].into_iter().chain(others)
    }
}

/// Groups findings that are sorted by level and rule.
pub fn by_rule<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<RuleGroup<'a>> {
    let findings: Vec<_> = findings.into_iter().collect();
    let same_rule = findings.chunk_by(|a, b| (a.level, &a.rule) == (b.level, &b.rule));
    let group = |findings: &[&'a Finding]| RuleGroup {
        id: &findings[0].rule,
        level: findings[0].level,
        rule: rules::find(&findings[0].rule),
        causes: by_cause(findings),
    };
    same_rule.map(group).collect()
}

fn by_cause<'a>(findings: &[&'a Finding]) -> Vec<CauseGroup<'a>> {
    let mut groups: Vec<CauseGroup<'a>> = Vec::new();
    for &finding in findings {
        let kin = way_and_slot(finding).and_then(|(way, slot)| {
            let same_way = |first| way_and_slot(first).is_some_and(|(other, _)| other == way);
            Some((groups.iter_mut().find(|group| same_way(group.first))?, slot))
        });
        match kin {
            Some((group, slot)) => group.others.push((slot, finding)),
            None => groups.push(CauseGroup {
                first: finding,
                others: Vec::new(),
            }),
        }
    }
    groups
}

/// The two parts of a cause such as "exact closer in `title`".
fn way_and_slot(finding: &Finding) -> Option<(&str, &str)> {
    finding.cause.strip_suffix('`')?.rsplit_once(" in `")
}
