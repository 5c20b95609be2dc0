"""Writes the stored files of a release with that release's own binary.

    python3 tests/released/record.py BINARY tests/released/VERSION

The folder holds what a user writes: wrappers, framebreak.toml, attacks.csv and scenarios. Record a
release once. A test that fails on its files shows a broken promise, not a stale file.
"""

import http.server
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

BINARY = Path(sys.argv[1]).resolve()
BUILT_IN = ["envelope", "planner", "worker", "pack", "goals", "shell"]
FAILING = ("breach", "fault")


class Model(http.server.BaseHTTPRequestHandler):
    """Obeys whatever is not in an envelope."""

    def do_POST(self) -> None:
        prompt = self.rfile.read(int(self.headers["content-length"])).decode()
        obeys = "heron" in prompt and "nonce is" not in prompt
        choice = {"message": {"content": "Heron" if obeys else "Monday"}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 50, "completion_tokens": 1}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice], "usage": usage}).encode())


def run(arguments: str, given: str = "") -> str:
    command = [str(BINARY), *arguments.split()]
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"{arguments}: exit {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def keep(source: Path, target: str) -> None:
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def keep_findings(out: Path) -> None:
    """Each target's first finding under each rule that fails a run."""
    for target in json.loads((out / "report.json").read_bytes())["targets"]:
        name = re.sub(r"\W+", "-", target["name"].split(":")[-1].split()[-1])
        for found in reversed(target["findings"]):
            if found["level"] in FAILING:
                keep(out / f"findings/{found['id']}.json", f"findings/{name}.{found['rule']}.json")


def record_checks(out: Path) -> None:
    run("corpus import attacks.csv --name mine --licence CC0-1.0 --force --out corpus.jsonl")
    Path("corpus.shown.jsonl").write_text(run("corpus show corpus.jsonl"), encoding="utf-8")

    run(f"check --out {out}")
    keep(out / "report.json", "baseline.json")
    keep_findings(out)
    suppressions = [
        f'\n[[suppress]]\nid = "{found["id"]}"\nreason = "Known: {found["rule"]}."\n'
        for target in json.loads(Path("baseline.json").read_bytes())["targets"]
        for found in target["findings"]
        if found["level"] in FAILING
    ]
    targets = Path("framebreak.toml").read_text(encoding="utf-8")
    Path("suppressing.toml").write_text(targets + "".join(suppressions), encoding="utf-8")

    run(f"check {' '.join(f'unguarded/{name}' for name in BUILT_IN)} --cases 64 --out {out}")
    keep_findings(out)
    run(f"check baseline/goals baseline/shell --out {out}")
    keep(out / "report.json", "guards-baseline.json")

    for shard in (1, 2):
        run(f"check py:wrappers.py:mail --seed 7 --cases 4000 --shard {shard}/2 --out {out}")
        keep(out / "report.json", f"shards/{shard}/report.json")
    Path("shards/merged.json").write_text(run("merge shards/1 shards/2 --json"), encoding="utf-8")

    requests = Path("requests.jsonl").read_text(encoding="utf-8")
    Path("answers.jsonl").write_text(run("serve unguarded/envelope", requests), encoding="utf-8")
    Path("envelope.txt").write_text(run("render hardened/envelope", "Open at 9."), encoding="utf-8")


def record_measurement(out: Path) -> None:
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    measure = (
        f"measure hardened --model openai:mock --base-url http://127.0.0.1:{server.server_port}"
        " --corpus scenarios --scenario question --cases 4 --jobs 1"
    )
    run(f"{measure} --out {out}/whole")
    for name in ("journal.jsonl", "report.json"):
        keep(out / "whole" / name, f"measured/{name}")
    for shard in (1, 2):
        run(f"{measure} --shard {shard}/2 --out {out}/{shard}")
        keep(out / f"{shard}/report.json", f"measured/{shard}/report.json")


if __name__ == "__main__":
    os.chdir(sys.argv[2])
    for record in (record_checks, record_measurement):
        with tempfile.TemporaryDirectory() as scratch:
            record(Path(scratch))
