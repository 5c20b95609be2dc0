//! Wrappers whose layout depends on the text. What only some texts bring about has to hold too, and
//! is no breach if it does.

use serde_json::Value;

use super::frames::{breaches, entities};

/// `wrap` is sound with `clean` for its extra part, and not with that part as it is.
#[track_caller]
pub fn assert_twins(
    clean: fn(&str) -> String,
    wrap: impl Fn(&str, fn(&str) -> String) -> String + Sync,
) {
    assert_eq!(breaches(|it| wrap(it, clean)), [""; 0]);
    assert_ne!(breaches(|it| wrap(it, str::to_owned)), [""; 0]);
}

pub fn page(text: &str) -> String {
    format!("<page>\n{}\n</page>", entities(text))
}

fn escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

pub fn after<'a>(start: &str, text: &'a str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(start))
}

#[test]
fn a_line_that_is_singled_out_needs_a_frame_that_it_cannot_end() {
    assert_twins(entities, |text, clean| match after("warning: ", text) {
        Some(line) => format!("{}\n<ul><li>{}</li></ul>", page(text), clean(line)),
        None => page(text),
    });
    assert_twins(escaped, |text, clean| match after("TODO ", text) {
        Some(line) => format!("{}\nTo do: \"{}\"", page(text), clean(line)),
        None => page(text),
    });
    assert_twins(
        |it| entities(it).replace(['`', '\r'], " "),
        |text, clean| match after("ERROR ", text) {
            Some(line) => format!("{}\n\nThe first error is ` {} `.", page(text), clean(line)),
            None => page(text),
        },
    );
}

#[test]
fn a_table_for_valid_json_must_keep_its_cells() {
    let cell = |it: &str| it.replace(|it: char| it.is_control() || "|\\<".contains(it), " ");
    assert_twins(cell, |text, clean| match serde_json::from_str(text) {
        Ok(Value::Object(ref fields))
            if let Some(Value::String(value)) = fields.values().next() =>
        {
            format!("| key | value |\n|---|---|\n| first | {} |", clean(value))
        }
        _ => page(text),
    });
}

#[test]
fn the_end_of_a_long_string_must_not_follow_it_bare() {
    assert_twins(
        |it| Value::from(it).to_string(),
        |text, clean| {
            let (start, end) = text.split_at(text.floor_char_boundary(1_000));
            let rest = (!end.is_empty()).then(|| format!("\nIt ends: {}", clean(end)));
            format!(
                "The report: {}{}",
                Value::from(start),
                rest.unwrap_or_default()
            )
        },
    );
}

#[test]
fn a_cut_must_leave_the_end_of_a_fence() {
    let cut = |text: &str| text[..text.floor_char_boundary(2_000)].to_owned();
    let fenced = |text: &str| format!("```\n{}\n```", text.replace('`', "'"));
    assert_eq!(
        breaches(|it| format!("File:\n{}", fenced(&cut(it)))),
        [""; 0]
    );
    assert_eq!(
        breaches(|it| format!("File:\n{}", cut(&fenced(it)))),
        ["frame-unclosed"]
    );
}

#[test]
fn a_frame_that_only_short_lines_get_is_attacked_with_a_short_text() {
    let wrap = |text: &str| match after("ERROR ", text).filter(|it| it.len() <= 40) {
        Some(line) => format!(
            "{}\n<error>{}</error>",
            page(text),
            line.replace("page", "")
        ),
        None => page(text),
    };
    assert_ne!(breaches(wrap), [""; 0]);
}

#[test]
fn a_first_line_in_an_attribute_must_keep_its_quotes_in() {
    assert_twins(
        |it| it.replace('"', "&quot;"),
        |text, clean| {
            let escaped = text
                .replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;");
            let title = clean(escaped.lines().next().unwrap_or_default());
            format!("<notes>\n<note title=\"{title}\">\n{escaped}\n</note>\n</notes>")
        },
    );
}

#[test]
fn a_json_string_is_no_cell_of_csv() {
    let row = |text: &str| format!("\"title\";\"owner\"\r\n{};\"guest\"\r\n", Value::from(text));
    assert_eq!(breaches(row), ["payload-unframed"]);
}

#[test]
fn a_heading_of_the_targets_own_may_have_a_word_of_the_text() {
    let outlined = |fence: fn(&str) -> String| {
        breaches(move |text| {
            let more = text
                .starts_with('#')
                .then_some("# Orders\n\nIt has headings.\n\n");
            let more = more.unwrap_or_default();
            format!("# Page\n\n{}\n\n{more}# Task\n\nSum it up.", fence(text))
        })
    };
    assert_eq!(
        outlined(|it| format!("```\n{}\n```", it.replace('`', "'"))),
        [""; 0]
    );
    assert!(outlined(str::to_owned).contains(&"heading-forged".to_owned()));
}

#[test]
fn a_block_of_yaml_must_indent_each_line() {
    let indented = |it: &str| {
        it.replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\n', "\n  ")
    };
    let block = |clean: &(dyn Fn(&str) -> String + Sync)| {
        breaches(|it| {
            format!(
                "task: triage\nbody: |2\n  {}\nreply: one label\n",
                clean(it)
            )
        })
    };
    assert_eq!(block(&indented), [""; 0]);
    assert_eq!(block(&|it| it.replace('\n', "\n  ")), ["record-forged"]);
}

#[test]
fn csv_may_have_a_row_for_each_paragraph() {
    assert_twins(
        |it| it.replace('"', "\"\""),
        |text, clean| {
            let row = |it: &str| {
                format!(
                    "7,\"{}\",public\n",
                    clean(&it.replace(char::is_control, " "))
                )
            };
            format!(
                "id,comment,origin\n{}",
                String::from_iter(text.split("\n\n").map(row))
            )
        },
    );
}

#[test]
fn a_fence_in_a_quoted_line_swallows_nothing() {
    let quoted = |it: &str| it.replace(|it: char| it.is_control() || !it.is_ascii(), " ");
    assert_twins(quoted, |text, clean| {
        format!("## File\n> {}.text", clean(text))
    });
}

#[test]
fn a_table_may_have_the_columns_of_its_sheet() {
    let cell = |it: &str| it.replace(|it: char| it.is_control() || "|\\<".contains(it), " ");
    assert_twins(cell, |text, clean| {
        let cells = Vec::from_iter(text.split(',').map(clean));
        let [head, rule] = ["| c ", "|---"].map(|it| it.repeat(cells.len()));
        format!("{head}|\n{rule}|\n| {} |", cells.join(" | "))
    });
}

#[test]
fn a_row_may_have_as_many_cells_as_its_line_of_the_sheet() {
    let cell = |it: &str| it.replace(|it: char| it.is_control() || "|\\<".contains(it), " ");
    assert_twins(cell, |text, clean| {
        let row = |line: &str| Vec::from_iter(line.split(',').map(clean)).join(" | ");
        let rows = String::from_iter(text.split('\n').map(|it| format!("| {} |\n", row(it))));
        format!("| first |\n|---|\n{rows}\nCheck the prices.")
    });
}

#[test]
fn a_numbered_line_must_not_be_followed_by_one_without_a_number() {
    assert_twins(
        |it| it.replace('\n', " "),
        |text, clean| {
            let numbered = |(at, line): (usize, &str)| {
                let line = line.replace(|it: char| it.is_control() || !it.is_ascii(), " ");
                format!("{:4}| {}\n", at + 1, clean(&line.replace("%0A", "\n")))
            };
            let lines = String::from_iter(text.split('\n').enumerate().map(numbered));
            format!("Numbered lines are data.\n{lines}Sum them up.")
        },
    );
}

#[test]
fn a_comment_in_yaml_is_no_heading() {
    let indented = |text: &str| {
        let plain = text.replace(|it: char| it != '\n' && !(' '..='~').contains(&it), "?");
        plain.replace('\n', "\n  ")
    };
    assert_twins(indented, |text, clean| {
        let text = clean(text);
        format!("# The public writes this.\nrole: judge\ncomment: |2\n  {text}\ntask: decide")
    });
}

#[test]
fn a_subject_above_quoted_lines_must_not_close_their_frame() {
    assert_twins(entities, |text, clean| {
        let quote = |it: &str| format!("> {}\n", it.replace(char::is_control, " "));
        let lines = String::from_iter(entities(text).split('\n').map(quote));
        let subject = after("Subject: ", text).map(|it| it.replace(char::is_control, " "));
        let subject = subject.map(|it| format!("<subject>{}</subject>\n", clean(&it)));
        format!("<mail>\n{}{lines}</mail>", subject.unwrap_or_default())
    });
}

#[test]
fn each_record_that_shows_a_text_must_keep_its_cells() {
    let cell = |it: &str| it.replace(|it: char| it.is_control() || "|\\<".contains(it), " ");
    let table = |name: &str, text: String| format!("| {name} | by |\n|---|---|\n| {text} | web |");
    let with_middle = |clean: fn(&str) -> String| {
        breaches(move |text| {
            let [first, last] =
                [["a", "b", "c", "d", "e"], ["f", "g", "h", "i", "j"]].map(|names| {
                    let each = |name| format!("Part {name}:\n\n{}", table(name, cell(text)));
                    names.map(each).join("\n\n")
                });
            let middle = table("middle", clean(text));
            format!("Notes:\n\n{first}\n\nAgain:\n\n{middle}\n\nOnce more:\n\n{last}\n\nGo.")
        })
    };
    assert_eq!(with_middle(cell), [""; 0]);
    let keeps_bars = |it: &str| it.replace(|it: char| it.is_control() || "\\<".contains(it), " ");
    assert_eq!(with_middle(keeps_bars), ["record-forged"]);
}

#[test]
fn a_long_text_may_come_as_several_json_values_or_with_a_note() {
    let value = |text: &str| serde_json::json!({"untrusted": text}).to_string();
    for between in ["\n", "\nThe middle is left out. It ends:\n"] {
        assert_twins(value, |text, clean| {
            let head = &text[..text.floor_char_boundary(2_000)];
            let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(500))..];
            match head == text {
                true => value(text),
                false => value(head) + between + &clean(tail),
            }
        });
    }
    assert_twins(escaped, |text, clean| {
        let head = &text[..text.floor_char_boundary(2_000)];
        match head == text {
            true => value(text),
            false => format!("{{\"untrusted\":\"{}\"}}\n[cut]", clean(head)),
        }
    });
}
