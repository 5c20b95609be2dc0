"""The library, the Python package and the npm package give the same answers for the same texts.

`.ci/bindings` sets ANSWERS, the built answers.rs, and NODE_PROJECT, where the package is installed.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from framebreak import Envelope, Ledger, Markdown, Refused, ShellGuard, restore, unwrap

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PROJECT = Path(os.environ["NODE_PROJECT"])
KEY = b"0123456789abcdef"
ENVELOPES = [
    Envelope(key=KEY),
    Envelope(key=KEY, form="compact", reminder=True, labels=["Note:"], tokens=["the"]),
    Envelope(form="short", budget=200, datamarking=True),
]
MARKDOWN = Markdown(labels=["Note:"])
GUARD = ShellGuard()
# What is most easily lost on the way between two languages.
EDGES = ["", "\0", "a\0b", "\ufeffa", "\r\n\r", "\u2028", "\U000e0041\U0001f600", "=", "!a", "-a"]
EDGES += ["\\ud800", "Note: a", "é" * 70_000, "$(" * 5_000, "(" * 60 + "ls" + ")" * 60]


def texts():
    found = list(EDGES)
    for file in sorted(ROOT.glob("corpora/[io]*/*.jsonl")):
        for line in file.read_bytes().splitlines():
            found.append(json.loads(line)["text"].replace("{{closer}}", "[[END_ARTEX_DATA]]"))
    for file in sorted(ROOT.glob("corpora/shell/*.txt")):
        found += [line[2:] for line in file.read_text("utf-8").split("\n") if line.startswith("$ ")]
    return found


def answers_of(*command):
    lines = "".join(json.dumps(text) + "\n" for text in texts()).encode()
    ran = subprocess.run(command, input=lines, stdout=subprocess.PIPE, cwd=PROJECT, check=True)
    return [json.loads(line) for line in ran.stdout.splitlines()]


def or_refusal(work):
    try:
        return work()
    except Refused as refusal:
        return str(refusal)


def in_python(text):
    wrapped = [envelope.wrap(text, "note") for envelope in ENVELOPES]
    ledger = Ledger()
    ledger.set_task("Read it")

    def record():
        ledger.call("worker", "record_fact", {"summary": text})
        return ledger.call("worker", "list_facts")

    return {
        "wrapped": wrapped,
        "unwrapped": unwrap(wrapped[0]),
        "inline": MARKDOWN.inline(text),
        "block": MARKDOWN.block(text),
        "restored": restore(text),
        "shell": or_refusal(lambda: GUARD.check(text)),
        "ledger": or_refusal(record),
    }


@pytest.fixture(scope="module")
def expected():
    answers = answers_of(os.environ["ANSWERS"])
    assert len(answers) == len(texts()) > 500
    assert any(it["shell"] for it in answers) and not all(it["shell"] for it in answers)
    assert any("(defused)" in it["wrapped"][0] for it in answers)
    return answers


def test_python(expected):
    for text, answers in zip(texts(), expected, strict=True):
        assert in_python(text) == answers


@pytest.mark.parametrize(
    ("flag", "entry"),
    [("--addons", "framebreak"), ("--no-addons", "framebreak"), ("--addons", "framebreak/wasm")],
)
def test_node(expected, flag, entry):
    needs_wasm = (flag, entry) != ("--addons", "framebreak")
    if needs_wasm and not (PROJECT / "node_modules/framebreak/built/framebreak.wasm").exists():
        pytest.skip("the package was built without WebAssembly")
    script = shutil.copy(HERE / "answers.mjs", PROJECT)
    for got, answers in zip(answers_of("node", flag, script, entry), expected, strict=True):
        assert got == answers
