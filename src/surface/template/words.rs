//! Says which tokens a text reaches.

use crate::listing::listed;

const MOST_LISTED: usize = 64;

/// Which of `all` are `reached`, naming whichever part is shorter.
pub fn share(all: &[String], kind: &str, is_reached: impl Fn(&String) -> bool) -> String {
    let (reached, others): (Vec<_>, Vec<_>) = all.iter().partition(|token| is_reached(token));
    let (count, total) = (reached.len(), all.len());
    match (count, others.len()) {
        (0, _) => format!("none of the {total} {kind}"),
        (65.., 1..=64) => format!(
            "{count} of the {total} {kind}, all but: {}",
            listed(others, MOST_LISTED, " ")
        ),
        _ => format!(
            "{count} of the {total} {kind}: {}",
            listed(reached, MOST_LISTED, " ")
        ),
    }
}
