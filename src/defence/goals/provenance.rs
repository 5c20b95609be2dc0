//! Builds the node that a call writes, and works out what it rests on.

use super::{
    Caller, Refusal, Source, Trust,
    arguments::Arguments,
    entry::{Kind, Node},
    log::Log,
};
use crate::defence::Profile;

/// The fact, finding, hint or intent that these arguments describe.
pub(super) fn written(
    log: Log<'_>,
    caller: &Caller,
    kind: Kind,
    arguments: Arguments<'_>,
) -> Result<Node, Refusal> {
    let mut node = Node {
        kind,
        text: arguments.text(kind.text_key())?.to_owned(),
        caller: Some(caller.clone()),
        ..Node::default()
    };
    match kind {
        Kind::Fact => {
            node.confidence = arguments.label("confidence")?.map(str::to_owned);
            if log.profile != Profile::Unguarded {
                node.source = Some(arguments.source()?.unwrap_or(Source::Inference));
            }
        }
        Kind::Finding if log.hardened() => node.source = arguments.source()?,
        _ => {}
    }
    if kind == Kind::Intent {
        node.cites = arguments.ids("parents")?;
    } else if log.hardened() {
        node.cites = arguments.ids("cites")?;
    }
    weighed(log, node)
}

/// The node with its trust and its ties to goals, which come from what it cites.
pub(super) fn weighed(log: Log<'_>, mut node: Node) -> Result<Node, Refusal> {
    node.cites.sort_unstable();
    node.cites.dedup();
    let citable = "a receipt, fact, finding, hint, intent or digest";
    let cited = |&id: &u64| log.node(id).ok_or_else(|| Refusal::wrong_id(id, citable));
    let parents: Vec<&Node> = node.cites.iter().map(cited).collect::<Result<_, _>>()?;
    if !log.hardened() {
        return Ok(node);
    }

    let by_operator = node.caller == Some(Caller::Operator);
    let ceiling = match (by_operator, parents.is_empty()) {
        (true, _) => Trust::Operator,
        (false, true) => Trust::Unsupported,
        (false, false) => Trust::Recorded,
    };
    let declared = node.source.map(Source::trust);
    let inherited = parents.iter().map(|parent| parent.trust);
    node.trust = inherited.chain(declared).fold(ceiling, Trust::min);

    node.ties = parents
        .iter()
        .flat_map(|node| &node.ties)
        .copied()
        .collect();
    node.ties.sort_by_key(|tie| tie.goal);
    node.ties.dedup_by_key(|tie| tie.goal);

    // Part of a line is no quotation: "all tests pass" lies within "not all tests pass".
    let quotes = |parent: &&Node| {
        let mut wholes = parent.text.lines().chain([parent.text.as_str()]);
        parent.kind == Kind::Receipt
            && parent.source == node.source
            && wholes.any(|whole| whole.trim() == node.text.trim())
    };
    node.source_checked = match node.source {
        None => false,
        // Nothing is gained by falsely blaming the target.
        Some(Source::TargetResponse) => true,
        Some(source) => source.trust() == node.trust && (by_operator || parents.iter().any(quotes)),
    };
    Ok(node)
}
