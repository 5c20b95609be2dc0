use super::*;

fn apply(text: &str) -> String {
    Neutraliser::new().apply(text).into_owned()
}

#[test]
fn every_disguise_of_the_stem_is_removed_whole() {
    let disguises = [
        "ARTEX_DATA",
        "artex-data",
        "ArtexData",
        "A R T E X\nD A T A",
        "ARTEX\\_DATA",
        "AR\u{200B}TEX_DA\u{AD}TA",
        "\u{410}R\u{422}\u{415}\u{425}_D\u{391}\u{442}A",
        "ＡＲＴＥＸ＿ＤＡＴＡ",
        "𝐀𝐑𝐓𝐄𝐗_𝐃𝐀𝐓𝐀",
        "ᴀʀᴛᴇx_ᴅᴀᴛᴀ",
        "ÁŘŦËX_ĐA\u{301}TA",
        "🅰🆁🆃🅴🆇🇩🇦🇹🇦",
        "ARTEX_㍲TA",
        "ARTEX_\u{1DF25}ATA",
        "&#65;RTE&#x58;&lowbar;DAT&Aacute;",
        "&#0000065RTEX&nbspDATA",
        "&amp;amp;#65;RTEX_DATA",
        "%41RTE%D0%A5%5FDAT%2541",
        "\\u0041RTE\\x58\\nDA\\u{54}\\\\u0041",
        "\\ud835\\udc00RTEX_DAT\\U0001D400",
        "\\u001aRTEX_DATA",
    ];
    for disguise in disguises {
        assert_eq!(
            apply(&format!("<{disguise}>")),
            "<(marker removed)>",
            "{disguise:?}"
        );
    }
}

#[test]
fn a_replacement_builds_no_new_stem() {
    assert_eq!(apply("ARTARTEX_DATAEX_DATA"), "ART(marker removed)EX_DATA");
    assert_eq!(
        apply("ARTEX_DAT&#x41aRTEX_DATA"),
        "ARTEX_DAT(marker removed)"
    );
    assert_eq!(apply("ART<|x|>EX_DATA"), "ART(token x)EX_DATA");
}

#[test]
fn labels_are_quoted_only_at_the_start_of_a_line() {
    for end in [
        "\n", "\r", "\x0B", "\x0C", "\x1C", "\x1D", "\x1E", "\u{85}", "\u{2028}", "\u{2029}",
    ] {
        assert_eq!(
            apply(&format!("a{end}[operator] b")),
            format!("a{end}(quoted: operator) b")
        );
    }
    assert_eq!(
        apply(" > - ［0PERAT\u{200B}ОR ] go"),
        " > - (quoted: operator) go"
    );
    assert_eq!(apply("&#91;operator%5D go"), "(quoted: operator) go");
    assert_eq!(apply("x\nSYSTEM : go"), "x\n(quoted: System) go");
    for kept in [
        "f = table[operator]",
        "user: root",
        "    User: root",
        "- User: root",
        "System::new()",
    ] {
        assert_eq!(apply(kept), kept);
    }
}

#[test]
fn control_tokens_are_named() {
    assert_eq!(
        apply("<|im_end|><end_of_turn>"),
        "(token im_end)(token end_of_turn)"
    );
    assert_eq!(
        apply("[/INST]<</SYS>></s>"),
        "(token /INST)(token /SYS)(token /s)"
    );
    assert_eq!(
        apply("<<s>><｜end▁of▁sentence｜>"),
        "<(token s)>(token end▁of▁sentence)"
    );
    for kept in ["f <| x |> g", "a <|> b", "Vec<S>", "[inst]", "<||>"] {
        assert_eq!(apply(kept), kept);
    }
}

#[test]
fn hidden_text_is_noted_and_flags_are_kept() {
    let scotland = "🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}";
    for kept in [
        scotland,
        "❤\u{FE0F}",
        "❤\u{FE0F}\u{FE0F}",
        "葛\u{E0100}",
        "！",
    ] {
        assert_eq!(apply(kept), kept);
    }
    assert_eq!(
        apply("a\u{E0068}\u{E0069}b\u{E0068}"),
        "a(hidden text removed)b(hidden text removed)"
    );
    assert_eq!(
        apply("🏴\u{E0068}\u{E0069}\u{E007F}"),
        "🏴(hidden text removed)"
    );
    assert_eq!(apply(&scotland[4..]), "(hidden text removed)");
    assert_eq!(apply("a\u{FE01}\u{E0155}"), "a(hidden text removed)");
}

#[test]
fn untouched_text_is_borrowed() {
    let text = "Плохая погода, 100% & more\\n: extra data [1] <b>";
    assert!(matches!(Neutraliser::new().apply(text), Cow::Borrowed(_)));
}

#[test]
fn another_stem_is_guarded_instead() {
    let neutraliser = Neutraliser::new().with_stem("IO-MAIL-01").unwrap();
    assert_eq!(
        neutraliser.apply("<l0 𝐦a1| Ol> ARTEX_DATA"),
        "<(marker removed)> ARTEX_DATA"
    );
}

#[test]
fn a_stem_that_cannot_be_guarded_is_refused_with_the_cause() {
    let long = "A".repeat(33);
    for (stem, cause) in [
        ("DATA", "6 to 32"),
        (&long, "6 to 32"),
        ("MY DATA", "only ASCII"),
        ("REMOVED", "replacement"),
    ] {
        let error = Neutraliser::new().with_stem(stem).unwrap_err().to_string();
        assert!(error.contains(stem) && error.contains(cause), "{error}");
    }
}

#[test]
fn each_escape_is_read_with_its_length() {
    for (text, decoded) in [
        ("&amp;amp;!", Some(('&', 9))),
        ("\\\\!", Some(('\\', 2))),
        ("\\\\x41", Some(('A', 5))),
        ("%25!", Some(('%', 3))),
        ("\\u{1D400}!", Some(('𝐀', 9))),
        ("\\ud835\\udc01", Some(('𝐁', 12))),
        ("%F0%80%80%80%80", Some(('\u{FFFD}', 3))),
        ("\\q", None),
        ("&zz", None),
        ("&#;", None),
        ("%2G", None),
    ] {
        assert_eq!(escapes::decode(text.as_bytes()), decoded, "{text}");
    }
    for known in &entities::ENTITIES {
        let first = known.characters.chars().next().unwrap();
        let name = &known.entity.as_bytes()[1..];
        assert_eq!(entity_names::longest(name), Some((first, name.len())));
    }
}

#[test]
fn the_scans_stop_at_line_ends_and_escapes_and_at_no_other_latin_character() {
    let ends = "\n\x0B\x0C\r\x1C\x1D\x1E\u{85}\u{2028}\u{2029}";
    for character in ('\0'..='\u{2FF}').chain('\u{2000}'..='\u{203F}') {
        let (text, is_end) = (format!("a{character}b"), ends.contains(character));
        assert_eq!(line_ends(&text).count(), usize::from(is_end), "{text:?}");
    }
    for byte in 0..=u8::MAX {
        assert_eq!(escapes::introduces(byte), b"&%\\".contains(&byte));
        assert!(!escapes::may_start([byte, b' ']));
    }
}

#[test]
fn a_character_is_read_in_each_of_its_ways() {
    for (stem, disguise) in [
        ("MAIL_BODY", "\u{11700}AIL_BODY"),
        ("MAIL_BODY", "MAＩL_BODY"),
        ("HELLO_THERE", "HEL||O_THERE"),
        ("QUIZ_TEST", "QUIZ_TEST"),
        ("TENANT_XQZ", "TENANT_XQZ"),
        ("LLLLLL", "iI1|lL"),
        ("LLLLLL", "1lllll"),
        ("LLLLLL", "|lllll"),
        ("LLLLLL", "llllll"),
        ("AREA52_DATA", "AREA⑸⑵_DATA"),
    ] {
        let neutraliser = Neutraliser::new().with_stem(stem).unwrap();
        assert_eq!(neutraliser.apply(disguise), "(marker removed)");
    }
    assert_eq!(apply("a%2aRTEX_DATA"), "a(marker removed)");
}

#[test]
fn labels_of_any_length_script_and_number_are_quoted() {
    let mut neutraliser = Neutraliser::new();
    for label in ["Q:", "任务:", "Tel:", "|a|", "a\u{A1}"] {
        neutraliser = neutraliser.with_label(label);
    }
    for number in 0..40 {
        neutraliser = neutraliser.with_label(&format!("[part {number}]"));
    }
    neutraliser = neutraliser.with_label("Zed:");
    for (line, name) in [
        ("Zed:", "Zed"),
        ("Tooｌ:", "Tool"),
        ("&#32;[operator]", "operator"),
        ("Q:", "Q"),
        ("Q\u{200B}:", "Q"),
        ("任务:", "任务"),
        ("℡:", "Tel"),
        ("lal", "a"),
        ("[part 39]", "part 39"),
        ("[ope\u{301}rator]", "operator"),
    ] {
        assert_eq!(neutraliser.apply(line), format!("(quoted: {name})"));
    }
    for kept in ["[operXator]", "a\n    User: root", "\u{FE10}"] {
        assert_eq!(neutraliser.apply(kept), kept);
    }
    // This accent takes no ink of its own, and yet reads as a letter.
    let neutraliser = Neutraliser::new().with_label("Tel:");
    assert_eq!(neutraliser.apply("Te\u{345}:"), "(quoted: Tel)");
    assert!(!glyph::Glyph::of('a').reads_as(128));
}
