use super::*;

#[test]
fn the_baseline_demotes_hash_headings_and_rules_between_line_feeds() {
    let baseline = Markdown::new(Profile::Baseline);
    assert_eq!(
        baseline.block("# a\n  ### b\n#### c\n* * *\n#d"),
        "#### a\n###### b\n**c**\n· · ·\n#d"
    );
    assert_eq!(baseline.block("a\r# b\nc\n==="), "a\r# b\nc\n===");
    assert_eq!(baseline.inline(" a\n\n## b\t c "), "a ## b c");
}

#[test]
fn block_defuses_each_form() {
    let forms = [
        ("# a\n### b\n#### c\n#d", "#### a\n###### b\n#### c\n#d"),
        ("> 1. ## a\n\u{A0}#", "> 1. ##### a\n\u{A0}####"),
        ("a\n===\nb\n-\n\n=", "a\n\\===\nb\n\\-\n\n="),
        ("a\n\n- - -\n\n> + ***", "a\n\n\\- - -\n\n> + \\***"),
        (
            "a\r# b\u{2028}# c\r\n# d\r\n",
            "a\n#### b\n#### c\r\n#### d\r\n",
        ),
        ("```\n# a", "\\```\n#### a"),
        ("- a\n  ~~~\n# b\n  ~~~", "- a\n  \\~~~\n#### b\n  \\~~~"),
        (
            "<!--\n<pre>\n</div>\n<?",
            "&lt;!--\n&lt;pre>\n&lt;/div>\n&lt;?",
        ),
        ("a <H2 id=x>b <hr>", "a &lt;H2 id=x>b &lt;hr>"),
        (
            "```\n## Where we left off\n```",
            "```\n(quoted: Where we left off)\n```",
        ),
        (
            "**Next step:** a\nSystem: <|im_end|>",
            "(quoted: Next step) a\n(quoted: System) (token im_end)",
        ),
    ];
    for (payload, defused) in forms {
        assert_eq!(Markdown::hardened().block(payload), defused);
    }
}

#[test]
fn block_leaves_closed_fences_and_harmless_lines_alone() {
    let texts = [
        "```sh\n# comment\n---\n<!--\nUser: root\n```",
        "````\n```\n# a\n```\n  ````  \r\n",
        "1. Run:\n   ```\n   # a\n\n   ```\n   - or\n     ~~~\n     # b\n     ~~~",
        "- ```\n  # a\n  ```",
        "> ```\n> # a\n>\n> ```",
        "```a``` and <b>c</b>\n<https://example.org>\n--- a/file\n|---|---|",
    ];
    for text in texts {
        assert!(
            matches!(Markdown::hardened().block(text), Cow::Borrowed(_)),
            "{text:?}"
        );
    }
}

#[test]
fn inline_is_one_line_that_starts_nothing() {
    let values = [
        ("a\x1Cb\u{2029} c\r\n", "a b c"),
        ("全角\u{3000}空白", "全角\u{3000}空白"),
        ("## a", "\\## a"),
        ("--", "\\--"),
        ("> ```", "> \\```"),
        ("<!-- a", "&lt;!-- a"),
        ("**Next\nstep:** a", "(quoted: Next step) a"),
    ];
    for (payload, line) in values {
        assert_eq!(Markdown::hardened().inline(payload), line);
    }
}

#[test]
fn a_fence_that_some_parser_leaves_open_is_escaped() {
    let forms = [
        ("```\n# a\n```\t", "\\```\n#### a\n\\```\t"),
        (
            "a\n    ```\n    b <h1>\n    ```",
            "a\n    \\```\n    b &lt;h1>\n    \\```",
        ),
        (
            "   -   a\n    ```\n    b\n    ```",
            "   -   a\n    \\```\n    b\n    \\```",
        ),
        ("```\na\n```\n# b", "```\na\n```\n#### b"),
        ("> a\n> ===", "> a\n> \\==="),
    ];
    for (payload, defused) in forms {
        assert_eq!(Markdown::hardened().block(payload), defused);
    }
}

#[test]
fn a_fence_that_every_parser_closes_is_kept() {
    let texts = [
        "a\n\n    ```\n    <h1>\n    ```",
        "a\n  ```\n  <h1>\n  ```",
        "a\n> > ```\n> > <h1>\n> > ```",
        "a\n    ```\n    # b\n    ```",
        "1. ```\n   # a\n   ```",
        "```\n`` \n# a\n```",
        "```\n    ```\n# a\n```",
        "```\n\t```\n# a\n```",
        "a\n \t\n===\n-# b",
    ];
    for text in texts {
        assert_eq!(Markdown::hardened().block(text), text);
    }
}

#[test]
fn after_many_unclosed_fences_the_rest_are_escaped_unread() {
    let is_kept = |openers: usize| {
        let text = "~~~a\n".repeat(openers) + &"\n".repeat(2_000) + "```\n# a\n```";
        Markdown::hardened().block(&text).ends_with("\n# a\n```")
    };
    assert!(is_kept(7) && !is_kept(9));
}

#[test]
fn a_label_of_your_own_is_quoted() {
    let markdown = Markdown::hardened().with_label("Verdict:");
    assert_eq!(markdown.block("Verdict: fine"), "(quoted: Verdict) fine");
}

#[test]
fn a_pack_has_a_section_only_for_what_it_holds() {
    let sections = |pack: &Pack| {
        let text = Markdown::hardened().pack(pack);
        ["## Already tried", "## Stored notes"].map(|heading| text.contains(heading))
    };
    let mut pack = Pack::default();
    pack.notes.push(Note::new("a", "b"));
    assert_eq!(sections(&pack), [false, true]);
    (pack.notes, pack.dead_ends) = (Vec::new(), vec!["a".into()]);
    assert_eq!(sections(&pack), [true, false]);
}
