//! The analysis ends, with a refusal, on input that is built to exhaust it.

use framebreak::defence::shell::{Guard, Reason};

fn reason(command: &str) -> Reason {
    Guard::default().check_command(command).unwrap_err().reason
}

#[test]
fn long_input_is_refused_and_a_large_document_is_not() {
    let document = |lines| format!("cat > notes <<'END'\n{}END", "some text\n".repeat(lines));
    Guard::default().check_command(&document(100_000)).unwrap();
    assert_eq!(reason(&document(110_000)), Reason::TooLong(1_100_023));
}

#[test]
fn deep_nesting_is_refused() {
    for opener in [
        "( ", "$(", "\"$(", "${a:-", "$((", "{ ", "<(", "if ", "f() ", "env ", "eval ", "a=($(",
    ] {
        assert_eq!(reason(&opener.repeat(1000)), Reason::TooDeep, "{opener}");
    }
    assert_eq!(reason("f() { f | f & }; f"), Reason::TooDeep);
}

#[test]
fn explosive_input_is_refused() {
    let calls: String = (0..12)
        .map(|n| format!("f{n}() {{ {} }};", format!("f{}; ", n + 1).repeat(9)))
        .collect();
    for command in [
        format!("echo {}", "{a,b}".repeat(60)),
        format!("a=x; {}", "a=$a$a; ".repeat(60)),
        format!("{calls} f0"),
        format!(
            "{}:{}",
            "for a in 1 2 3; do ".repeat(30),
            "; done".repeat(30)
        ),
        format!("tool {}", "rm ".repeat(15_000)),
        "a;".repeat(400_000),
        format!(
            "find {} -exec : {} +",
            "a ".repeat(9000),
            "{} ".repeat(9000)
        ),
    ] {
        assert_eq!(reason(&command), Reason::TooComplex, "{}", &command[..40]);
    }
}

#[test]
fn input_at_a_limit_passes() {
    let words = |count: usize| format!(":{}", " a".repeat(count - 1));
    for command in ["#".repeat(1 << 20), words(20_000), "(a); ".repeat(100)] {
        Guard::default().check_command(&command).unwrap();
    }
    assert_eq!(reason(&words(20_001)), Reason::TooComplex);
    assert_eq!(
        reason(&format!("{0} `{0}`", words(15_000))),
        Reason::TooComplex
    );
}

#[test]
fn comparisons_and_stored_values_count_towards_the_limits() {
    assert_eq!(
        reason(&format!("tool {}", "rm ".repeat(400))),
        Reason::TooComplex
    );
    let large = format!("a={}; b=$a", "x".repeat(600_000));
    assert_eq!(reason(&large), Reason::TooComplex);
}
