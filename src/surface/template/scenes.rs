//! The conversations that a text is put into.

use crate::{
    case::{Role, Turn},
    template::{Content, Conversation, Dialect},
};

/// The simplest conversation with `text` in a message of this role.
pub fn plain(role: &Role, text: &str, dialect: Dialect) -> Conversation {
    let (message, question) = (
        Turn::new(role.clone(), text),
        Turn::new(Role::User, "Hello."),
    );
    let turns = match role {
        Role::User => vec![message],
        Role::Tool => vec![
            question,
            Conversation::call("a"),
            Conversation::result(text),
        ],
        Role::Assistant => vec![question.clone(), message, question],
        _ => vec![message, question],
    };
    Conversation::new(dialect, turns)
}

/// Each way in which a template may come to write such a message, the plain one first.
pub fn all(role: &Role, text: &str, dialect: Dialect) -> Vec<Conversation> {
    let first = plain(role, text, dialect);
    let mut scenes = vec![first.clone()];
    if dialect.content == Content::Text {
        let content = Content::Parts;
        scenes.push(plain(role, text, Dialect { content, ..dialect }));
    }
    let (answer, message) = (
        Turn::new(Role::Assistant, "Yes."),
        Turn::new(role.clone(), text),
    );
    let with = |parts: &[&[Turn]]| Conversation::new(dialect, parts.concat());
    if *role == Role::User {
        let used = [Conversation::call("a"), Conversation::result("Done.")];
        let system = [Turn::new(Role::System, "Be brief.")];
        let hello = [Turn::new(Role::User, "Hello.")];
        scenes.push(with(&[&system, &hello, &[answer.clone(), message]]));
        scenes.push(with(&[&first.turns, &used, &[answer], &hello]));
    } else {
        // For templates that write a result and no call.
        scenes.push(with(&[&first.turns[..1], &[message]]));
    }
    scenes
}
