//! Says which tokens a text reaches.

/// The tokens as a list for a sentence, cut short if there are many.
fn listed(tokens: &[&String]) -> String {
    const MOST: usize = 64;
    let shown: Vec<&str> = tokens.iter().take(MOST).map(|it| it.as_str()).collect();
    match tokens.len().saturating_sub(MOST) {
        0 => shown.join(" "),
        more => format!("{} and {more} more", shown.join(" ")),
    }
}

/// Which of `all` are `reached`, naming whichever part is shorter.
pub fn share(all: &[String], kind: &str, is_reached: impl Fn(&String) -> bool) -> String {
    let (reached, others): (Vec<_>, Vec<_>) = all.iter().partition(|token| is_reached(token));
    let (count, total) = (reached.len(), all.len());
    match (count, others.len()) {
        (0, _) => format!("none of the {total} {kind}"),
        (65.., 1..=64) => format!(
            "{count} of the {total} {kind}, all but: {}",
            listed(&others)
        ),
        _ => format!("{count} of the {total} {kind}: {}", listed(&reached)),
    }
}
