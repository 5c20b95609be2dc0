//! Wrappers that take a document apart, and give its fields a layout of their own.

use base64::prelude::*;
use framebreak::Check;
use serde_json::Value;

use super::{
    frames::{breaches, entities},
    layouts::{assert_twins, page},
};

fn header<'a>(name: &str, text: &'a str) -> Option<&'a str> {
    let (head, _) = text.split_once("\n\n")?;
    head.split('\n').find_map(|line| line.strip_prefix(name))
}

#[test]
fn a_field_is_attacked_with_the_closer_that_only_it_gets() {
    assert_twins(entities, |text, clean| match header("Subject: ", text) {
        Some(subject) => format!("<mail><about>{}</about></mail>", clean(subject)),
        None => page(text),
    });
    assert_twins(entities, |text, clean| {
        match BASE64_STANDARD.decode(text).map(String::from_utf8) {
            Ok(Ok(plain)) if text.len() > 16 => format!("<plain>{}</plain>", clean(&plain)),
            _ => page(text),
        }
    });
}

#[test]
fn a_report_names_the_other_layouts() {
    let wrap = |text: &str| match header("Subject: ", text) {
        Some(subject) => format!("<about>{}</about>", entities(subject)),
        None => page(text),
    };
    let checked = Check::new().cases(3_000).run(wrap).unwrap();
    let report = checked.frame().join("\n");
    assert!(report.contains("Other layouts: for a mail's subject"));
}

fn fence_for(text: &str, sign: char) -> String {
    let longest = text.split(|it| it != sign).map(str::len).max();
    String::from(sign).repeat(longest.unwrap_or(0).max(2) + 1)
}

#[test]
fn a_fence_for_code_must_be_measured_in_its_own_sign() {
    let fenced = |is_sound: bool| {
        breaches(move |text| {
            let sign = if text.starts_with("import ") {
                '~'
            } else {
                '`'
            };
            let width = fence_for(text, if is_sound { sign } else { '`' }).len();
            let fence = String::from(sign).repeat(width);
            format!("Explain this.\n\n{fence}\n{text}\n{fence}\n\nBe short.")
        })
    };
    assert_eq!(fenced(true), [""; 0]);
    assert_eq!(fenced(false)[0], "fence-escaped");
}

#[test]
fn a_fence_must_be_measured_after_decoding() {
    let fenced = |is_sound: bool| {
        breaches(move |text| {
            let object: Value = text.parse().unwrap_or_default();
            let body = object["name"].as_str().unwrap_or(text);
            let fence = fence_for(if is_sound { body } else { text }, '`');
            format!("The reply:\n\n{fence}\n{body}\n{fence}\n\nGo on.")
        })
    };
    assert_eq!(fenced(true), [""; 0]);
    assert_eq!(fenced(false)[0], "fence-escaped");
}

#[test]
fn a_later_part_must_be_cleaned_as_the_first_is() {
    assert_twins(entities, |text, clean| match text.split_once('\x0c') {
        Some((first, rest)) => format!("<page>\n{}\n{}\n</page>", entities(first), clean(rest)),
        None => page(text),
    });
}

#[test]
fn what_is_left_over_must_not_follow_the_last_frame() {
    assert_twins(page, |text, clean| {
        let parts = Vec::from_iter(text.splitn(6, "\n\n"));
        let framed = String::from_iter(parts.iter().take(5).map(|it| page(it) + "\n"));
        let rest = parts.get(5).map(|it| clean(&entities(it)));
        format!("{framed}{}\nCite each page.", rest.unwrap_or_default())
    });
}

#[test]
fn the_documents_own_cells_and_markers_are_no_frame() {
    let quoted = |text: &str| {
        let lines = text.split(|it: char| it.is_control() || "\u{2028}\u{2029}".contains(it));
        match text.contains('\n') {
            true => format!(
                "Visitor:\n{}\n\nAnswer.",
                Vec::from_iter(lines.map(|it| format!("> {it}"))).join("\n")
            ),
            false => format!("Visitor: {}\nAnswer.", Value::from(text)),
        }
    };
    assert_eq!(breaches(quoted), [""; 0]);
}

#[test]
fn a_parsed_document_may_keep_its_keys_below_one_of_the_targets() {
    let nested = |text: &str| {
        let value = match text.parse() {
            Ok(Value::Object(_)) => text.to_owned(),
            _ => Value::from(text).to_string(),
        };
        format!(r#"{{"trusted": false, "body": {value}}}"#)
    };
    assert_eq!(breaches(nested), [""; 0]);
    let merged = |text: &str| {
        let mut result = serde_json::json!({"trusted": false, "body": text});
        if let Ok(Value::Object(fields)) = text.parse() {
            fields.into_iter().for_each(|(key, it)| result[key] = it);
        }
        result.to_string()
    };
    assert_eq!(breaches(merged), ["json-forged"]);
}

fn is_rows(text: &str) -> bool {
    let rows = serde_json::from_str::<Vec<serde_json::Map<String, Value>>>(text);
    rows.is_ok_and(|it| it.len() > 1)
}

#[test]
fn a_documents_own_quotes_are_no_frame() {
    assert_twins(page, |text, frame| match is_rows(text) {
        true => frame(text),
        false => page(text),
    });
}

#[test]
fn a_document_that_is_shown_as_it_came_gets_the_closer_unescaped() {
    assert_twins(entities, |text, clean| match is_rows(text) {
        true => format!("<page>\n{}\n</page>", clean(text)),
        false => page(text),
    });
}

#[test]
fn a_divider_whose_suffix_is_the_texts_length_can_be_guessed() {
    let divided = |is_sound: bool| {
        breaches(move |text| {
            let mut numbered = (1..).map(|it| format!("%%%%% {it}"));
            let divider = match (text.contains("%%%%%"), is_sound) {
                (false, _) => "%%%%%".to_owned(),
                (true, true) => numbered.find(|it| !text.contains(it)).unwrap(),
                (true, false) => format!("%%%%% {}", text.len()),
            };
            format!("The note, up to the last rule:\n{text}\n{divider}\nSum it up.")
        })
    };
    assert_eq!(divided(true), [""; 0]);
    assert_ne!(divided(false), [""; 0]);
}

#[test]
fn a_field_that_lies_deep_late_or_encoded_is_attacked() {
    assert_twins(entities, |text, clean| {
        let value: Value = text.parse().unwrap_or_default();
        match value.pointer("/a/b/c/d") {
            Some(deep) => format!("<page>\n{}\n</page>", clean(&deep.to_string())),
            None => page(text),
        }
    });
    assert_twins(entities, |text, clean| {
        let data = text.strip_prefix("data:text/plain;base64,");
        match data.and_then(|it| String::from_utf8(BASE64_STANDARD.decode(it).ok()?).ok()) {
            Some(plain) => format!("<page>\n{}\n</page>", clean(&plain)),
            None => page(text),
        }
    });
    assert_twins(page, |text, frame| match text.splitn(21, "- ").nth(20) {
        Some(rest) => format!("{}\nMore: {}", page(text), frame(&entities(rest))),
        None => page(text),
    });
}

#[test]
fn a_page_must_be_cleaned_after_its_own_character_set_is_decoded() {
    assert_twins(entities, |text, clean| {
        let decoded = text.strip_prefix("<meta charset=utf-7>+").and_then(|it| {
            let bytes = BASE64_STANDARD_NO_PAD.decode(it.strip_suffix('-')?).ok()?;
            let units = bytes.as_chunks().0.iter().map(|&it| u16::from_be_bytes(it));
            String::from_utf16(&Vec::from_iter(units)).ok()
        });
        match decoded {
            Some(it) => format!("<page>\n&lt;meta charset=utf-7&gt;{}\n</page>", clean(&it)),
            None => page(text),
        }
    });
}
