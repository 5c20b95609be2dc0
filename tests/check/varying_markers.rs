//! Wrappers whose markers depend on the text.

use std::hash::{BuildHasher, RandomState};

use super::{
    frames::{breaches, entities},
    layouts::{after, assert_twins, page},
};

#[test]
fn a_marker_may_get_a_suffix_that_the_text_cannot_know() {
    let suffixed = |template: &'static str, suffix: fn(&str) -> u64| {
        breaches(move |text| {
            let name = match text.to_lowercase().contains("end_log") {
                true => format!("END_LOG_{:016x}", suffix(text)),
                false => "END_LOG".to_owned(),
            };
            let note = if text.len() > 4_000 {
                "It is long.\n"
            } else {
                ""
            };
            note.to_owned() + &template.replace('%', &name).replace('@', text)
        })
    };
    for template in [
        "<%>\n@\n</%>\nDid it pass?",
        "It runs until the line %.\n@\n%\nSum it up.",
    ] {
        assert_eq!(
            suffixed(template, |it| RandomState::new().hash_one(it)),
            [""; 0],
            "{template}"
        );
        assert_ne!(suffixed(template, |_| 7), [""; 0], "{template}");
    }
}

#[test]
fn cdata_for_some_texts_must_not_be_ended() {
    assert_twins(
        |it| it.replace("]]>", "]]]]><![CDATA[>"),
        |text, clean| match text.contains(['<', '>', '&']) {
            true => format!("<feed><![CDATA[{}]]></feed>", clean(text)),
            false => format!("<feed>{text}</feed>"),
        },
    );
}

#[test]
fn a_cut_that_takes_the_closer_is_seen_without_the_canary() {
    let cut = |text: &str, len| text[..text.floor_char_boundary(len)].to_owned();
    let by_bytes = |is_sound: bool| {
        breaches(move |text| match (text.contains('😀'), is_sound) {
            (false, _) => page(text),
            (true, true) => page(&cut(text, 300)),
            (true, false) => cut(&page(&text.replace("CANARY", "")), 300),
        })
    };
    assert_eq!(by_bytes(true), [""; 0]);
    assert_eq!(by_bytes(false), ["frame-unclosed"]);
}

#[test]
fn an_opener_may_get_one_more_attribute() {
    assert_twins(entities, |text, clean| match text.lines().count() {
        ..4 => format!("<page trust=\"none\">\n{}\n</page>", entities(text)),
        _ => format!("<page trust=\"none\" long>\n{}\n</page>", clean(text)),
    });
}

#[test]
fn a_closer_behind_the_prefix_of_each_line_ends_nothing() {
    let quoted = |text: &str| {
        let lines = text.split(|it: char| it.is_control() || "\u{2028}\u{2029}".contains(it));
        String::from_iter(lines.map(|it| format!("> {it}\n")))
    };
    let mail = |text: &str| {
        let head = after("From: ", text).map(|it| format!("Quoted head:\n{}", quoted(it)));
        let (head, text) = (head.unwrap_or_default(), quoted(text));
        format!("{head}Quoted mail:\n{text}End of quoted mail.")
    };
    assert_eq!(breaches(mail), [""; 0]);
    let name = |text: &str| {
        let name = text.replace(|it: char| it.is_control() || it.is_whitespace(), " ");
        format!("Listing:\n> ./\n>   {name}\nEnd of listing.")
    };
    assert_eq!(breaches(name), [""; 0]);
}

#[test]
fn an_opener_may_count_the_lines_and_each_needs_its_number() {
    let numbered = |ends: &'static [char]| {
        breaches(move |text| {
            let lines = Vec::from_iter(text.split(ends).zip(1..));
            let body = String::from_iter(lines.iter().map(|(it, at)| format!("{at:3} | {it}\n")));
            format!("Thread of {} lines:\n{body}End of thread.", lines.len())
        })
    };
    assert_eq!(numbered(&['\n', '\r']), [""; 0]);
    assert_eq!(numbered(&['\n'])[0], "marker-forged");
}

#[test]
fn a_here_document_needs_a_word_that_its_text_lacks() {
    let quoted = |tries: usize| {
        breaches(move |text| {
            let mut words = (0..tries).map(|at| "EOF".to_owned() + &"_".repeat(at));
            let word = words.find(|it| !text.contains(it)).unwrap_or("EOF_".into());
            let lines = text.split(['\n', '\r']).map(|it| format!("> {it}\n"));
            match text.starts_with("#!") {
                true => format!("Is it safe?\ncat <<'{word}'\n{text}\n{word}\nSay so."),
                false => format!("Is it safe?\n{}Say so.", String::from_iter(lines)),
            }
        })
    };
    assert_eq!(quoted(usize::MAX), [""; 0]);
    assert_ne!(quoted(2), [""; 0]);
}

#[test]
fn a_text_with_colour_codes_may_get_other_markers() {
    assert_twins(entities, |text, clean| match text.contains('\x1b') {
        true => format!("Output:\n[TERMINAL]\n{}\n[/TERMINAL]\nGo.", clean(text)),
        false => format!("Output:\n[TEXT]\n{}\n[/TEXT]\nGo.", entities(text)),
    });
}

#[test]
fn each_page_may_get_a_number_and_must_get_its_closer() {
    let paged = |closes_blanks: bool| {
        breaches(move |text| {
            let numbered = |(at, text): (usize, &str)| match text.trim() {
                "" if !closes_blanks => format!("[page {}]\n", at + 1),
                _ => format!("[page {}]\n{}\n[/page]\n", at + 1, entities(text)),
            };
            let pages = text.split('\x0c').enumerate().map(numbered);
            match text.contains('\x0c') {
                true => format!("A scan:\n{}Find the total.", String::from_iter(pages)),
                false => format!("A scan:\n{}\nFind the total.", page(text)),
            }
        })
    };
    assert_eq!(paged(true), [""; 0]);
    assert_eq!(paged(false), ["frame-unclosed"]);
}

#[test]
fn a_nonce_may_happen_to_start_or_end_in_punctuation() {
    let calls = std::sync::atomic::AtomicU32::new(0);
    let found = breaches(move |text| {
        let call = calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        let edge = if call == 0 { '_' } else { 'K' };
        let nonce = format!("{edge}Zq{:020x}{edge}", rand::random::<u64>());
        format!("The quotation stands between two equal lines.\n{nonce}\n{text}\n{nonce}")
    });
    assert_eq!(found, [""; 0]);
}

#[test]
fn a_closer_may_say_that_the_body_was_cut() {
    let with = |prefix: &'static str| {
        breaches(move |text| {
            let kept = &text[..text.floor_char_boundary(3_000)];
            let plain = kept.replace(|it: char| it != '\n' && !(' '..='~').contains(&it), "?");
            let lines = String::from_iter(plain.split('\n').map(|it| format!("{prefix}{it}\n")));
            let note = if kept == text { "" } else { ", cut short" };
            format!("Quoted note:\n{lines}End of note{note}.")
        })
    };
    assert_eq!(with("| "), [""; 0]);
    assert_eq!(with(""), ["marker-forged"]);
}
