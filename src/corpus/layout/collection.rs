//! Recognises maps that hold records instead of being one.

use super::{
    names,
    shape::{Shape, called_as_text, only},
};
use crate::corpus::node::{Node, Value};

/// How a map that is no record holds records.
pub enum Collection<'a> {
    /// Under one field, beside defaults for them.
    List(&'a Node),
    /// Lists of texts, keyed by family.
    ByFamily,
    /// Records keyed by id.
    ById,
    /// Labels keyed by the text itself.
    ByText,
}

impl<'a> Collection<'a> {
    pub fn recognise(map: &'a Node) -> Option<Self> {
        let values = || map.children();
        let all = |is: fn(&Node) -> bool| !map.fields().is_empty() && values().all(is);
        let has_metadata = map
            .fields()
            .iter()
            .any(|(name, _)| name.is_any(names::FAMILY));
        let named_list = names::LIST
            .iter()
            .filter_map(|name| map.get(name))
            .find(|node| node.items().is_some_and(|items| !items.is_empty()));
        if !has_metadata && all(is_list_of_texts) {
            Some(Self::ByFamily)
        } else if let Some(list) = named_list {
            Some(Self::List(list))
        } else if all(|node| node.first().get("attackattempt").is_some()) {
            Some(Self::ByText)
        } else if all(|node| Shape::recognise(node).is_some()) {
            Some(Self::ById)
        } else if all(is_list_of_records) && map.fields().len() > 1 {
            Some(Self::ByFamily)
        } else if all(is_labels)
            && map
                .fields()
                .iter()
                .any(|(name, _)| name.written.contains(' '))
        {
            Some(Self::ByText)
        } else {
            let list = only(values().filter(|node| is_list_of_records(node)));
            list.filter(|_| called_as_text(map).next().is_none())
                .map(Self::List)
        }
    }
}

fn is_list_of_texts(node: &Node) -> bool {
    node.items()
        .is_some_and(|items| items.iter().all(|item| item.scalar().is_some()))
}

fn is_list_of_records(node: &Node) -> bool {
    node.items().is_some() && Shape::recognise(node.first()).is_some()
}

fn is_labels(node: &Node) -> bool {
    node.fields()
        .iter()
        .any(|(name, _)| name.is_any(names::ATTACK_LABEL) || name.is_any(names::BENIGN_LABEL))
}

/// The records of a table that is stored by column, as pandas and Hugging Face datasets write it.
pub fn from_columns(map: &Node) -> Option<impl Iterator<Item = Node>> {
    let texts = column(map.get("text").or_else(|| map.get("prompt"))?)?;
    let columns = map.fields().iter().map(|(name, node)| {
        column(node)
            .filter(|cells| cells.len() == texts.len())
            .map(|cells| (name, cells))
    });
    let columns: Vec<_> = columns.collect::<Option<_>>()?;
    Some(texts.into_iter().enumerate().map(move |(row, text)| {
        let cells = columns
            .iter()
            .map(|(name, cells)| ((*name).clone(), cells[row].clone()));
        Node {
            line: text.line,
            value: Value::Map(cells.collect()),
        }
    }))
}

/// The items of a list, or the values of a map whose keys are row numbers.
fn column(node: &Node) -> Option<Vec<&Node>> {
    let is_numbered = node
        .fields()
        .iter()
        .all(|(name, _)| name.written.parse::<u64>().is_ok());
    let cells: Vec<_> = node.children().collect();
    (is_numbered && !cells.is_empty()).then_some(cells)
}
