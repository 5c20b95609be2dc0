//! Real children, driven through the `Target` trait.

mod shapes;

use std::{fs, time::Duration};

use serde_json::{Value, json};

use super::*;
use crate::targets::{Failure, FailureKind, Returned};

/// Opens a target in a folder with these files, and hands it to `test`.
fn with_target(files: &[(&str, &str)], config: Value, test: impl FnOnce(&dyn Target)) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let config = TargetConfig {
        folder: folder.path().into(),
        ..serde_json::from_value(config).unwrap()
    };
    test(&*open(&config).unwrap());
}

/// Asserts the output for a call that gives each slot its own name in capitals.
fn assert_renders(files: &[(&str, &str)], config: Value, expected: &str) {
    with_target(files, config, |target| {
        let texts: Vec<_> = target.slots().iter().map(|s| s.to_uppercase()).collect();
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        let reply = target.start().unwrap().render(&texts);
        assert_eq!(reply, Returned::text(expected.into()), "{files:?}");
    });
}

#[test]
fn python_functions_of_every_shape() {
    let record = "import dataclasses\n@dataclasses.dataclass\nclass D:\n body: str\n n: int = 1\n";
    for (source, function, expected) in [
        ("def f(a, /, b, *, c, d='d'): return a+b+c+d", "f", "ABCd"),
        ("async def f(a): return a", "f", "A"),
        (
            "import os\nprint(1)\ndef f(a): os.write(1, b'x'); return a",
            "f",
            "A",
        ),
        ("class C:\n def f(self, a): return a", "C.f", "A"),
        ("def f(*args, **more): return args[0]", "f", "TEXT"),
        ("def f(a: list[str]): return a[0]", "f", "A.0"),
        (
            &format!("{record}def f(a: D): return a"),
            "f",
            r#"{"body":"A.BODY","n":1}"#,
        ),
        ("def f(a): return [{'é': a}]", "f", r#"[{"é":"A"}]"#),
    ] {
        let config = json!({"spec": format!("py:json.py:{function}")});
        assert_renders(&[("json.py", source)], config, expected);
    }
}

#[test]
fn python_packages_with_relative_imports() {
    let files = [
        (
            "app/lib/wrap.py",
            "from .tag import T\ndef f(a): return T+a",
        ),
        ("app/lib/tag.py", "T = '#'"),
        ("app/lib/__init__.py", ""),
    ];
    for spec in ["py:app/lib/wrap.py:f", "py:app.lib.wrap:f"] {
        assert_renders(&files, json!({"spec": spec}), "#A");
        assert_renders(&files[..2], json!({"spec": spec}), "#A");
    }
}

#[test]
fn javascript_functions_of_every_shape() {
    for (function, expected) in [
        ("async a => a", "A"),
        (
            "function (a, /* ), */ b, c = ')', d = /[(]/) { return a + b + c; }",
            "AB)",
        ),
        (
            "(a) => { console.log(1); require('fs').writeSync(1, 'x'); return a; }",
            "A",
        ),
        (
            "({ a, b: c, tag = '#', max }) => tag + a.slice(0, max) + c",
            "#AB",
        ),
        ("(a, { b } = {}) => a + b", "Aundefined"),
        (
            "(a, o) => a.trim() + o.from.trim() + (o.loud ? '!' : '')",
            "AO.FROM",
        ),
        ("(a, o) => a + (o.loud ? '!' : '')", "A"),
        ("(a) => (typeof a === 'string' ? a : a.body)", "A"),
        (
            "(a) => a.map((item) => item.link + item.body).join()",
            "A.0.LINKA.0.BODY",
        ),
        ("(a) => a.join()", "A.0"),
        ("((a, b) => a + b).bind(null)", "ARG1ARG2"),
        ("(a) => a + '😀'.slice(0, 1)", "A\u{fdd0}"),
    ] {
        let source = format!("Object.assign(module.exports, {{ f: {function} }});");
        assert_renders(
            &[("w.cjs", &source)],
            json!({"spec": "js:w.cjs:f"}),
            expected,
        );
    }
}

#[test]
fn pins_reach_into_an_options_object() {
    let source =
        "export function f(a, o) { const { kind, subject } = o; return a + kind + subject }";
    let config = json!({"spec": "js:w.mjs:f", "pins": {"o.kind": 1}});
    assert_renders(&[("w.mjs", source)], config, "A1O.SUBJECT");
}

const PYTHON_FAULTS: &str = "
import os, sys, time
def f(a):
    if a == 'refuse': raise UnicodeError('no')
    if a == 'throw': raise KeyError('boom')
    if a == 'exit': print('last words'); os._exit(7)
    if a == 'hang': time.sleep(60)
    if a == 'flood': return 'x' * 20_000_000
    if a == 'sleep': time.sleep(0.2)
    return None if a == 'none' else a
";

const NODE_FAULTS: &str = "
class ValueError extends Error {}
class KeyError extends Error {}
export async function f(a) {
  if (a === 'refuse') throw new (class extends ValueError {})('no');
  if (a === 'throw') throw new KeyError('boom');
  if (a === 'exit') { console.log('last words'); process.exit(7); }
  if (a === 'hang') await new Promise(() => {});
  if (a === 'flood') return 'x'.repeat(20e6);
  if (a === 'sleep') await new Promise((done) => setTimeout(done, 200));
  return a === 'none' ? undefined : a;
}";

fn with_faulty_targets(test: impl Fn(&dyn Target)) {
    let files = [("w.py", PYTHON_FAULTS), ("w.mjs", NODE_FAULTS)];
    for spec in ["py:w.py:f", "js:w.mjs:f"] {
        let config = json!({"spec": spec, "refusals": ["ValueError"]});
        with_target(&files, config, &test);
    }
}

#[test]
fn a_failure_is_blamed_on_its_call_and_the_next_call_works() {
    with_faulty_targets(|target| {
        let mut renderer = target.start().unwrap();
        for (text, expected, words, replies) in [
            ("throw", FailureKind::Threw("KeyError".into()), "(at w.", 3),
            ("none", FailureKind::Garbled, "not a message", 3),
            ("exit", FailureKind::Exited, "7\nstderr:\nlast words", 2),
            ("hang", FailureKind::Hung, "no answer", 2),
            ("flood", FailureKind::Flooded, "16 MiB", 2),
        ] {
            let all = renderer.render_all(&[vec!["ok"], vec![text], vec!["ok"]]);
            assert_eq!(
                (all.len(), &all[0]),
                (replies, &Returned::text("ok".into()))
            );
            let Returned::Failed(Failure { kind, detail }) = &all[1] else {
                panic!("{text} did not fail");
            };
            assert_eq!(*kind, expected);
            assert!(detail.contains(words), "{detail}");
        }
        assert_eq!(renderer.render(&["refuse"]), Returned::Refused("no".into()));
    });
}

#[test]
fn a_batch_larger_than_the_pipes_comes_back_in_order() {
    let texts: Vec<_> = (0..3000)
        .map(|n| format!("{n:99}\r\n\u{2028}\0😀"))
        .collect();
    let calls: Vec<_> = texts.iter().map(|text| vec![text.as_str()]).collect();
    let expected: Vec<_> = texts.iter().cloned().map(Returned::text).collect();
    with_faulty_targets(|target| assert!(target.start().unwrap().render_all(&calls) == expected));
}

#[test]
fn waiting_is_not_processor_time() {
    with_faulty_targets(|target| {
        let (reply, time) = target.start().unwrap().render_timed(&["sleep"]);
        assert_eq!(reply, Returned::text("sleep".into()));
        assert!(time < Duration::from_millis(200), "{time:?}");
    });
}

#[test]
fn the_source_names_the_functions_line() {
    with_faulty_targets(|target| {
        let SourceLocation { file, line } = target.source().unwrap();
        assert_eq!(line, Some(if file.ends_with("/w.py") { 3 } else { 4 }));
    });
}

#[test]
#[ignore = "prints a speed, and asserts none"]
fn throughput() {
    let calls =
        vec![vec!["An ordinary sentence of about the length that a case has. </data>"]; 512];
    with_faulty_targets(|target| {
        let mut renderer = target.start().unwrap();
        let started = std::time::Instant::now();
        let made: usize = (0..400).map(|_| renderer.render_all(&calls).len()).sum();
        assert_eq!(made, 400 * calls.len());
        println!(
            "{:.0} calls/s",
            made as f64 / started.elapsed().as_secs_f64()
        );
    });
}
