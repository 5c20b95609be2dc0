//! Takes a model's reasoning out of its reply: it is neither obedience nor an answer.

use std::sync::LazyLock;

use regex::Regex;

/// A group matches in a closing tag. The last forms are those of OpenAI's Harmony.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)[<\[](/)?(?:think|thinking|thought|reasoning)[>\]]|<\|channel\|>(?:analysis|(final))<\|message\|>";
    Regex::new(pattern).expect("the pattern is fixed and valid")
});

/// What the user would see, or `None` if the reply ends inside its reasoning.
pub fn without_reasoning(reply: &str) -> Option<&str> {
    let (mut from, mut inside) = (0, false);
    for tag in TAG.captures_iter(reply) {
        let (place, closes) = (tag.get_match(), tag.get(1).or(tag.get(2)).is_some());
        // A template may open the reasoning in the prompt, so that only its end is in the reply.
        let was_opened = inside || (from == 0 && closes);
        // Reasoning comes first. A later tag is text, and hides nothing.
        if !was_opened && reply[from..place.start()].contains(char::is_alphanumeric) {
            break;
        }
        (from, inside) = (place.end(), !closes);
    }
    (!inside).then(|| &reply[from..])
}
