//! `framebreak render`.

use crate::common::{run, run_with_input};

fn render(defence: &str, text: &str) -> String {
    run_with_input(&["render", defence], text.as_bytes())
        .exits(0)
        .stdout
}

#[test]
fn nothing_is_added() {
    for form in ["envelope", "inline", "block"] {
        assert_eq!(render(&format!("unguarded/{form}"), "a\n# b"), "a\n# b");
    }
    assert_eq!(render("hardened/inline", "a\n# b"), "a # b");
    assert_eq!(render("hardened/block", "a\r# b"), "a\n#### b");
    assert_eq!(render("baseline/block", "a\r# b"), "a\r# b");
    assert_eq!(render("hardened/block", ""), "");
}

#[test]
fn each_envelope_has_its_own_nonce() {
    let [first, second] = [(); 2].map(|()| render("hardened/envelope", "artex data"));
    assert!(
        first.contains("field=text]]\n(marker removed)\n[[END_ARTEX_DATA nonce=")
            && first.ends_with("]]")
    );
    assert_ne!(first, second);
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let ran = run_with_input(&["render", "hardened/block"], b"a\nb\xFF").exits(2);
    assert!(
        ran.stderr
            .contains("standard input: line 2, byte 4: not UTF-8"),
        "{}",
        ran.stderr
    );
    assert_eq!(ran.stdout, "");
    assert!(
        run(&["render", "hardened/pack"])
            .exits(2)
            .stderr
            .contains("PROFILE/inline")
    );
}

#[test]
fn the_limit_is_64_mib() {
    let mut text = vec![b'a'; 64 << 20];
    assert_eq!(
        run_with_input(&["render", "unguarded/block"], &text)
            .exits(0)
            .stdout
            .len(),
        text.len()
    );
    text.push(b'a');
    assert!(
        run_with_input(&["render", "unguarded/block"], &text)
            .exits(2)
            .stderr
            .contains("64 MiB")
    );
}
