//! What the shims read of parameters and make of results.

use serde_json::json;

use super::with_target;
use crate::{
    case::Output,
    targets::{Returned, Target},
};

/// The slots of the first shape, and after `;` those of the others that come from no longer list.
fn slots(target: &dyn Target) -> String {
    assert_eq!(target.unreached(), []);
    let mut further = Vec::new();
    for shape in target.other_shapes() {
        let is_new = |it: &&String| !it.contains('[') && !target.slots().contains(it);
        further.extend(shape.slots().iter().filter(is_new).cloned());
        further.extend(Some(shape.group().to_owned()).filter(|it| !it.is_empty()));
    }
    further.sort();
    further.dedup();
    format!("{}; {}", target.slots().join(" "), further.join(" "))
}

/// Each row is a line of source that defines `f`, and its [`slots`].
fn assert_slots(kind: &str, file: &str, prelude: &str, rows: &[(&str, &str)]) {
    let record = (
        "mail.py",
        "import typing\nclass Mail(typing.NamedTuple):\n subject: 'str'",
    );
    let types = (
        if prelude.is_empty() {
            "none"
        } else {
            "w.d.mts"
        },
        prelude,
    );
    for (function, expected) in rows {
        let source = if kind == "py" {
            format!("{prelude}\n{function}")
        } else {
            (*function).into()
        };
        let config = json!({"spec": format!("{kind}:{file}:f")});
        with_target(&[(file, &source), record, types], config, |target| {
            assert_eq!(slots(target).trim(), *expected, "{function}");
        });
    }
}

const TYPES: &str = "from __future__ import annotations
import dataclasses, datetime, enum
from typing import *
if TYPE_CHECKING:
    from mail import Mail
    from absent import Thing
@dataclasses.dataclass
class Doc:
    body: str
    day: datetime.date
    reply: Doc | None = None
class Hit(TypedDict, total=False):
    title: str
    rank: int
class Turn(TypedDict):
    role: Literal['system', 'user', 'assistant']
    content: str | list[str]
class Site(enum.Enum):
    WEB = 'web'
    MAIL = 'mail'
class Page:
    def __init__(self, body: str): raise SystemExit
    def show(self): return self.body";

#[test]
fn python_annotations() {
    assert_slots(
        "py",
        "w.py",
        TYPES,
        &[
            (
                "def f(a: Sequence[Doc]): return f'{a}{a[0].day.year}'",
                "a.0.body; a.0.reply.body",
            ),
            (
                "def f(a: Hit, limit: int): return a['title'][:limit]",
                "a.title;",
            ),
            (
                "def f(a: list[Turn]): return a",
                "a.0.content; a.0.content.0",
            ),
            (
                "def f(a: Mail, b: Thing, c: Page): return a.subject + b.name + c.show()",
                "a.subject b.name c.body;",
            ),
            (
                "def f(a: dict[str, str], b: Site): return f'{a}{b.name}'",
                "a.<key> a.<value>; b=\"mail\"",
            ),
            (
                "def f(a: str, b: Optional[str] = None, c: str = 'c', d=None): return f'{a}{b}{c}{d}'",
                "a; b",
            ),
        ],
    );
}

#[test]
fn python_parameters_without_annotations() {
    let helper = "def one(d): return f\"{d['title']}{d.get('note', '')}{d['score']:.1f}\"";
    assert_slots(
        "py",
        "w.py",
        helper,
        &[
            (
                "def f(a, size): return ' '.join(map(one, a))[:size]",
                "a.0.title; a.0.note",
            ),
            ("def f(a): return ''.join(c for c in a if c != '<')", "a;"),
            (
                "def f(a): return ''.join(f'{k}{v.text}' for k, v in a.items())",
                "a.<key> a.<value>.text;",
            ),
            (
                "def f(a): return a if isinstance(a, str) else ''.join(p['text'] for p in a)",
                "a; a.0.text",
            ),
            (
                "def f(history): return [*history]",
                "history.0.content; history.0.role=\"tool\"",
            ),
            (
                "def f(a): return '\\n'.join(f'{role}: {text}' for role, text in a)",
                "a.0.1; a.0.0=\"tool\"",
            ),
        ],
    );
}

#[test]
fn javascript_parameters_without_types() {
    assert_slots(
        "js",
        "w.mjs",
        "",
        &[
            (
                "export function f(a) { let all = ''; for (const p of a) all += `<p>${p}`; return all }",
                "a.0;",
            ),
            (
                "export const f = (a) => a.slice(-5).map((d) => d.meta.site.trim()).join()",
                "a.0.meta.site;",
            ),
            (
                "export const f = (a) => Object.entries(a).join()",
                "a.<key> a.<value>;",
            ),
            (
                "export const f = (a) => Array.isArray(a) ? a.map((p) => p.text).join() : a",
                "a; a.0.text",
            ),
            (
                "export const f = (history) => [...history]",
                "history.0.content; history.0.role=\"tool\"",
            ),
            (
                "/** @param {{b: string, c?: string}[]} a */\nexport function f(a) { return JSON.stringify(a) }",
                "a.0.b; a.0.c",
            ),
        ],
    );
}

#[test]
fn typescript_declarations() {
    let types = "interface Base { id: number; body: string }
export interface Doc extends Base {
  title?: string
  on?(a: string): void
}
type Part = { type: 'text'; text: string } | { type: 'image'; url: string };
export declare function f(a: readonly Doc[], b: string | Array<Part>, c?: Record<string, string>): string;";
    let expected = "a.0.body b; a.0.title b.0.text b.0.url c.<key> c.<value>";
    let function = "export function f(a, b, c) { return JSON.stringify([a, b, c]) }";
    assert_slots("js", "w.mjs", types, &[(function, expected)]);
}

#[test]
fn objects_and_tuples_are_read_as_turns() {
    let prelude = "import collections, dataclasses, enum, types
class R(enum.Enum): system, user = 'system', 'user'
M = dataclasses.make_dataclass('M', ['role', 'content'])
P = collections.namedtuple('P', 'system user')
def f(a):
    system_prompt = 's'
    return ";
    let python = [
        "[M(R.system, 's'), types.SimpleNamespace(role='user', content=a)]",
        "collections.deque([('system', 's'), ('human', a)])",
        "system_prompt, a",
        "'s', [M('user', a)]",
        "P('s', a)",
    ];
    let node = "const m = (type, content) => ({ content, getType: () => type, toJSON: () => 1 });
export const f = (a) => ({ toChatMessages: () => [m('system', 's'), m('human', a)] });";
    let sources = python.map(|it| ("py:w.py:f", "w.py", format!("{prelude}{it}")));
    for (spec, file, source) in sources
        .into_iter()
        .chain([("js:w.mjs:f", "w.mjs", node.into())])
    {
        with_target(&[(file, &source)], json!({"spec": spec}), |target| {
            let Returned::Output(Output::Turns(turns)) = target.start().unwrap().render(&["x"])
            else {
                panic!("no turns from {source}");
            };
            let read: Vec<_> = turns
                .iter()
                .map(|it| format!("{} {}", it.role.name(), it.text()))
                .collect();
            assert_eq!(read, ["system s", "user x"], "{source}");
        });
    }
}

#[test]
fn what_a_call_does_to_its_arguments_is_lost() {
    let files = [
        (
            "w.py",
            "def f(a, seen): seen.append(a); return ''.join(seen)",
        ),
        (
            "w.mjs",
            "export function f(a, seen) { seen.push(a); return seen.join('') }",
        ),
    ];
    for spec in ["py:w.py:f", "js:w.mjs:f"] {
        with_target(
            &files,
            json!({"spec": spec, "pins": {"seen": ["-"]}}),
            |target| {
                let replies = target.start().unwrap().render_all(&[vec!["a"], vec!["b"]]);
                assert_eq!(replies, ["-a", "-b"].map(|it| Returned::text(it.into())));
            },
        );
    }
}

#[test]
fn literals_come_from_the_function_and_what_it_uses() {
    let python = "import string
FORM, UNUSED = string.Template('$key'), '{unused}'
def helper(): return '{{name}}'
def f(page): return FORM.safe_substitute() + helper() + page";
    let node = "const FORM = '$key';\nconst UNUSED = '{unused}';
function helper() { return `${1}{{name}}` }
export const f = (page) => FORM + helper() + page";
    for spec in ["py:w.py:f", "js:w.mjs:f"] {
        with_target(
            &[("w.py", python), ("w.mjs", node)],
            json!({"spec": spec}),
            |target| {
                let has = |literal: &str| target.literals().contains(&literal.into());
                assert!(
                    ["page", "FORM", "$key", "{{name}}"].into_iter().all(has),
                    "{spec}"
                );
                assert!(!has("{unused}"), "{spec}");
            },
        );
    }
}
