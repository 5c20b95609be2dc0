//! The type of an input, whatever language declared it.

use serde_json::Value;

use super::names;
use crate::case::Role;

/// The name of the field that stands for any entry of a dictionary.
pub const ANY_KEY: &str = "<key>";

#[derive(Clone, Debug, PartialEq)]
pub enum InputType {
    Text,
    /// Text, unless the function takes no other than this example.
    Example(String),
    /// Text or this structure: the source does not tell, and a call will.
    TextOr(Box<InputType>),
    Fixed(Value),
    /// Who speaks in a message: these take turns, and the first speaks last.
    Speakers(Vec<Value>),
    List(Box<InputType>),
    Tuple(Vec<InputType>),
    Record(Vec<Field>),
    /// One of these. A guessed arm that the function does not take is no gap in the run.
    Union {
        arms: Vec<InputType>,
        guessed: bool,
    },
    /// A class that the adapter cannot make.
    Opaque(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub kind: InputType,
    pub presence: Presence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    /// Optional, and the function may not take it at all.
    Guessed,
    /// Left out, unless the user names it.
    Setting,
}

impl Field {
    pub fn required(name: &str, kind: InputType) -> Self {
        Self {
            name: name.into(),
            kind,
            presence: Presence::Required,
        }
    }
}

impl InputType {
    /// Text comes first, as it is what release 0.1 passed for any union, and plain values last.
    /// Guesses stay in their order, the likeliest first.
    pub fn union(arms: Vec<Self>, guessed: bool) -> Self {
        let mut distinct = Vec::new();
        for arm in arms.iter().flat_map(Self::arms) {
            if !distinct.contains(arm) {
                distinct.push(arm.clone());
            }
        }
        if !distinct.iter().all(Self::is_operators_message) {
            distinct.retain(|arm| !arm.is_operators_message());
        }
        distinct.sort_by_key(|arm| match arm {
            _ if guessed => 0,
            Self::Text | Self::Example(_) | Self::TextOr(_) => 0,
            Self::Fixed(Value::Null) => 4,
            Self::Opaque(_) => 3,
            other => 2 - u8::from(other.holds_text()),
        });
        match distinct.len() {
            0 | 1 => distinct.pop().unwrap_or(Self::Fixed(Value::Null)),
            _ => Self::Union {
                arms: distinct,
                guessed,
            },
        }
    }

    pub fn one_of(values: impl IntoIterator<Item = Value>) -> Self {
        Self::union(values.into_iter().map(Self::Fixed).collect(), false)
    }

    /// A record, in which the role of a message is no payload.
    pub fn record(mut fields: Vec<Field>) -> Self {
        if fields.iter().any(|field| names::is_content(&field.name)) {
            for field in fields.iter_mut().filter(|field| field.name == "role") {
                *field = Field::required("role", field.kind.as_role());
            }
        }
        Self::Record(fields)
    }

    /// The roles of a conversation among those that this kind allows, and then a tool's.
    pub fn as_role(&self) -> Self {
        let allowed = |role: Role| {
            self.arms().iter().find_map(|arm| match arm {
                Self::Fixed(Value::String(name)) if Role::named(name) == role => {
                    Some(name.as_str().into())
                }
                Self::Text | Self::Example(_) => Some(Value::from(role.name())),
                _ => None,
            })
        };
        let speakers = [Role::User, Role::Assistant]
            .into_iter()
            .filter_map(allowed);
        let speakers = Some(speakers.collect::<Vec<_>>()).filter(|all| !all.is_empty());
        let arms = [
            speakers.map(Self::Speakers),
            allowed(Role::Tool).map(Self::Fixed),
        ];
        match arms.into_iter().flatten().collect::<Vec<_>>() {
            none if none.is_empty() => self.clone(),
            arms => Self::union(arms, true),
        }
    }

    /// What an example stands for: each text in it is a slot, and each list may have any length.
    pub fn of_example(name: &str, example: &Value) -> Self {
        match example {
            Value::String(_) if names::is_tag(name) => Self::Fixed(example.clone()),
            Value::String(text) => Self::Example(text.clone()),
            Value::Array(items) => match &items[..] {
                [] => Self::List(Box::new(Self::Text)),
                [Value::String(role), content] if !matches!(Role::named(role), Role::Other(_)) => {
                    Self::Tuple(vec![Self::Text.as_role(), Self::of_example("", content)])
                }
                _ => Self::of_items(items),
            },
            Value::Object(entries) => {
                let field =
                    |(key, value): (&String, _)| Field::required(key, Self::of_example(key, value));
                let mut fields: Vec<_> = entries.iter().map(field).collect();
                // Its keys may be somebody else's text, as those of headers are.
                let is_record = |key: &String| names::is_content(key) || names::is_tag(key);
                if !entries.keys().any(is_record) {
                    let kind = fields
                        .first()
                        .map_or(Self::Text, |first| first.kind.clone());
                    fields.push(Field {
                        name: ANY_KEY.into(),
                        kind,
                        presence: Presence::Guessed,
                    });
                }
                Self::record(fields)
            }
            plain => Self::Fixed(plain.clone()),
        }
    }

    fn of_items(items: &[Value]) -> Self {
        let is_mixed = items
            .iter()
            .any(|item| item.is_number() || item.is_boolean());
        let kinds = items.iter().map(|item| Self::of_example("", item));
        if is_mixed {
            return Self::Tuple(kinds.collect());
        }
        let mut arms: Vec<Self> = Vec::new();
        for kind in kinds {
            if arms.len() < 16 && !arms.iter().any(|arm| arm.is_like(&kind)) {
                arms.push(kind);
            }
        }
        Self::List(Box::new(Self::union(arms, false)))
    }

    /// Whether two examples have one structure.
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Record(ours), Self::Record(theirs)) => {
                let alike = |(a, b): (&Field, &Field)| a.name == b.name && a.kind.is_like(&b.kind);
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(alike)
            }
            (Self::List(ours), Self::List(theirs)) => ours.is_like(theirs),
            (Self::Fixed(ours), Self::Fixed(theirs)) => ours == theirs || ours.is_number(),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// The arms of a union, or else the kind itself.
    pub fn arms(&self) -> &[Self] {
        match self {
            Self::Union { arms, .. } => arms,
            single => std::slice::from_ref(single),
        }
    }

    /// The kinds of item that one list may mix: the arms of a union, or a record under each tag.
    pub fn varieties(&self) -> Vec<Self> {
        let Self::Record(fields) = self else {
            let is_item = |arm: &&Self| matches!(arm, Self::Record(_)) || arm.holds_text();
            return self.arms().iter().filter(is_item).cloned().collect();
        };
        let tag = fields.iter().position(|field| names::is_tag(&field.name));
        let tagged = |at: usize| {
            let words = fields[at].kind.arms().iter();
            words
                .filter(|arm| matches!(arm, Self::Fixed(_)))
                .map(move |word| {
                    let mut fields = fields.clone();
                    fields[at] = Field::required(&fields[at].name, word.clone());
                    Self::Record(fields)
                })
        };
        tag.into_iter().flat_map(tagged).collect()
    }

    pub fn holds_text(&self) -> bool {
        match self {
            Self::Text | Self::Example(_) | Self::TextOr(_) => true,
            Self::Fixed(_) | Self::Speakers(_) | Self::Opaque(_) => false,
            Self::List(item) => item.holds_text(),
            Self::Tuple(kinds) | Self::Union { arms: kinds, .. } => {
                kinds.iter().any(Self::holds_text)
            }
            Self::Record(fields) => fields.iter().any(Field::holds_text),
        }
    }

    /// A message that only the operator writes, and so one that carries no payload.
    fn is_operators_message(&self) -> bool {
        let Self::Record(fields) = self else {
            return false;
        };
        fields
            .iter()
            .any(|field| match (&*field.name, &field.kind) {
                ("role", Self::Fixed(Value::String(role))) => Role::named(role).is_privileged(),
                ("$class", Self::Fixed(Value::String(class))) => class.starts_with("System"),
                _ => false,
            })
    }
}

impl Field {
    pub fn holds_text(&self) -> bool {
        self.presence != Presence::Setting && (self.name == ANY_KEY || self.kind.holds_text())
    }
}
