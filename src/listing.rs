//! Lists for a sentence.

/// The first few of the items, and how many more there are.
pub fn listed(
    items: impl IntoIterator<Item = impl ToString>,
    most: usize,
    between: &str,
) -> String {
    let items = Vec::from_iter(items.into_iter().map(|it| it.to_string()));
    match items.len().saturating_sub(most) {
        0 => items.join(between),
        more => format!("{} and {more} more", items[..most].join(between)),
    }
}
