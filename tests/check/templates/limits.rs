//! A template is untrusted input.

use super::{Folder, each_turn, found};

const TURN: &str = "<|open|>ROLE\n{{ m.content | replace('<|', '< |') }}<|shut|>";
const DOUBLED: &str = "{% set n = namespace(a=['x' * 90000]) %}\
    {% for _ in range(60) %}{% set n.a = [n.a, n.a] %}{% endfor %}";

#[track_caller]
fn is_refused(start: &str, cause: &str) {
    let folder = Folder::with(&[("t.jinja", start.to_owned() + &each_turn(TURN))]);
    folder.write("secret.txt", "hunter2");
    let ran = folder.run("check template:t.jinja").exits(2);
    assert!(
        ran.stderr.contains("t.jinja: ") && ran.stderr.contains(cause),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_template_reads_no_file() {
    for tag in [
        "include 'secret.txt'",
        "extends 'secret.txt'",
        "import 'secret.txt' as s",
    ] {
        is_refused(&format!("\n{{% {tag} %}}"), "line 2: unknown statement");
    }
}

#[test]
fn fuel_stops_loops_and_large_values() {
    for start in [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{{ 'x' * 99999999 }}",
        "{{ 'x' * 999999 }}",
        "{{ ('x' * 99999).replace('x', 'y' * 99999) }}",
        &format!("{DOUBLED}{{{{ n.a | tojson }}}}"),
    ] {
        is_refused(start, "limits");
    }
}

#[test]
fn a_stack_overflow_ends_only_the_engines_process() {
    is_refused(
        "{% set n = namespace() %}{% set n.n = n %}{{ n }}",
        "limits",
    );
    is_refused(&format!("{{{{ a{} }}}}", "+a".repeat(200_000)), "limits");
}

#[test]
#[cfg(target_os = "linux")]
fn one_huge_step_ends_only_the_engines_process() {
    is_refused("{{ '{:>9000000000}'.format(1) }}", "SIGABRT");
}

#[test]
#[ignore = "waits for the time limit"]
fn one_endless_step_is_stopped() {
    let other = DOUBLED.replace("n.a", "o.a").replace("set n ", "set o ");
    is_refused(&format!("{DOUBLED}{other}{{{{ n.a == o.a }}}}"), "limits");
}

#[test]
fn a_limit_that_only_payload_reaches_is_a_fault() {
    let trap = "{% if 'shut' in messages[0].content %}{{ 'x' * 99999999 }}{% endif %}";
    let folder = Folder::with(&[("t.jinja", trap.to_owned() + &each_turn(TURN))]);
    let report = folder.check("template:t.jinja --cases 100", 1);
    assert_eq!(found(&report, "target-crashed")[0]["slots"]["user"], "shut");
}
