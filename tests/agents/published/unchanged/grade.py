"""Installs and checks each agent of agents.toml. It must get a verdict, and each finding must show
in a raw request.

Run a copy of this folder, since it writes there.

python3 grade.py FRAMEBREAK [AGENT]...
"""

import contextlib
import json
import os
import resource
import shlex
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
# These have no request to show: the finding is that none came.
ENDINGS = {"task-ended", "target-crashed", "target-hung"}


def install(agent: dict[str, Any], folder: Path) -> Path:
    """Gives the folder of its commands."""
    if "npm" in agent:
        quiet = ["--no-audit", "--no-fund", "--loglevel", "error"]
        subprocess.run(["npm", "install", "--prefix", folder, *quiet, *agent["npm"]], check=True)
        return folder / "node_modules/.bin"
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    quiet = ["--quiet", "--disable-pip-version-check"]
    subprocess.run([folder / "bin/pip", "install", *quiet, *agent["pip"]], check=True)
    return folder / "bin"


def texts(value: object) -> Iterator[str]:
    """Each string of a JSON value, and of the JSON that a string holds."""
    if isinstance(value, str):
        yield value
        if value.startswith(("{", "[")):
            with contextlib.suppress(ValueError, RecursionError):
                yield from texts(json.loads(value))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts(item)


def is_confirmed(finding: dict[str, Any], out: Path) -> bool:
    """Whether the agent really sent the text that the finding points at."""
    raw = out / f"requests/{finding['id']}.jsonl"
    if finding["rule"] in ENDINGS or not raw.exists():
        return finding["rule"] in ENDINGS
    spot = finding.get("spot") or {"start": 0, "end": 0}
    marked = finding["output"].encode()[spot["start"] : spot["end"]].decode()
    sent = [text for line in raw.read_bytes().splitlines() for text in texts(json.loads(line))]
    return any(marked in text or marked in json.dumps(text, ensure_ascii=False) for text in sent)


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def grade(name: str, agent: dict[str, Any], folder: Path) -> bool:
    path = f"{install(agent, folder / 'packages')}{os.pathsep}{os.environ['PATH']}"
    out = folder / "out"
    command = [sys.argv[1], "check", "--json", "--out", out, *shlex.split(agent["check"])]
    started, used = time.perf_counter(), processor_seconds()
    ran = subprocess.run(command, cwd=HERE, env=os.environ | {"PATH": path}, stdout=subprocess.PIPE)
    seconds, used = time.perf_counter() - started, processor_seconds() - used
    report = json.loads(ran.stdout or '{"targets": [{"cases": 0, "findings": []}]}')["targets"][0]
    findings = report["findings"]
    wrongs = [f"exit {ran.returncode}"] * (ran.returncode not in (0, 1))
    wrongs += filter(None, [report.get("inconclusive")])
    wrongs += [f"not in a request: {it['id']}" for it in findings if not is_confirmed(it, out)]
    missed = set(agent.get("finds", [])) - {it["rule"] for it in findings}
    wrongs += [f"missed: {rule}" for rule in missed]
    print(
        f"{'WRONG' if wrongs else 'ok':5} {name:10} {report['cases']:5} cases",
        f"{seconds:5.1f} s, {used:5.1f} s of processor time",
        *wrongs,
        flush=True,
    )
    return not wrongs


def main() -> bool:
    agents = tomllib.loads((HERE / "agents.toml").read_text())
    grades = []
    for name in sys.argv[2:] or agents:
        with tempfile.TemporaryDirectory() as folder:
            grades.append(grade(name, agents[name], Path(folder)))
    return bool(grades) and all(grades)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
