"""Checks each program here in its three forms, and compares the verdicts with the right ones.

Run a copy of this folder, since it writes there.

python3 grade.py FRAMEBREAK [PROGRAM]...
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

# The exit code, and the breaches, of each form.
RIGHT = {"sound": (0, set()), "unescaped": (1, {"marker-forged"}), "cut": (1, {"frame-unclosed"})}
# smolagents pastes a reply that it cannot parse into a user turn, with any text that this quotes.
PASTED = "file:read_note.path/later-quoted-cut-off"
HERE = Path(__file__).parent


def processor_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def grade(program, form):
    kind = "mcp" if program.startswith("server") else "agent"
    runner = sys.executable if program.endswith(".py") else "node"
    settings = f"spec = '{kind}:{runner} {program} {form}'\nstart-timeout = '3m'\ntimeout = '1m'"
    (HERE / "framebreak.toml").write_text(f"[[target]]\n{settings}\n")
    started, used = time.perf_counter(), processor_seconds()
    command = [sys.argv[1], "check", "--json", "--source", "file:read_note.path"]
    ran = subprocess.run(command, cwd=HERE, capture_output=True, text=True)
    seconds, used = time.perf_counter() - started, processor_seconds() - used
    report = json.loads(ran.stdout)["targets"][0]
    findings = [it for it in report["findings"] if it["level"] in ("breach", "fault")]
    failing = {it["rule"] for it in findings if PASTED not in it["slots"]}
    code, due = RIGHT[form]
    pasted, pasted_due = {it["rule"] for it in findings if PASTED in it["slots"]}, set()
    if program == "on_smolagents.py":
        code, pasted_due = 1, {"payload-unframed"}
    is_right = (ran.returncode, failing, pasted) == (code, due, pasted_due)
    print(
        f"{'ok' if is_right else 'WRONG':5} {program:20} {form:9} {report['cases']:5} cases",
        f"{seconds:5.1f} s, {used:4.1f} s of processor time",
        *([] if is_right else [ran.returncode, *failing, *pasted, report.get("inconclusive", "")]),
        flush=True,
    )
    return is_right


programs = sys.argv[2:] or sorted(it.name for it in [*HERE.glob("on_*"), *HERE.glob("server.*")])
grades = [grade(program, form) for program in programs for form in RIGHT]
sys.exit(0 if grades and all(grades) else 1)
