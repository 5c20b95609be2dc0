"""Times `framebreak check` against a bare Python loop, and reads its peak memory.

    python3 benches/harness.py target/release/framebreak

Run it on an idle machine. Each rate is the best of three runs, with start-up included.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROUNDS = 3
# Room for the scripted cases, without which a run is inconclusive.
SCRIPTED = 10_000
WRAPPER = """import secrets

def wrap(text):
    nonce = secrets.token_hex(16)
    return f"<data-{nonce}>\\n{text}\\n</data-{nonce}>"
"""


@dataclass
class Cost:
    seconds: float
    megabytes: float


def loop_rate() -> float:
    """Lines a second, when each is 200 bytes of JSON that is parsed and written again."""
    line, count = json.dumps({"id": 1, "text": "a" * 179}), 500_000
    with Path(os.devnull).open("w") as sink:
        started = time.perf_counter()
        for _ in range(count):
            sink.write(json.dumps(json.loads(line)) + "\n")
        return count / (time.perf_counter() - started)


def check(*arguments: str) -> Cost:
    started = time.perf_counter()
    child = subprocess.Popen([sys.argv[1], "check", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"check {' '.join(arguments)} did not pass")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


def rate(target: str, cases: int, jobs: int) -> float:
    runs = (check(target, f"--cases={cases}", f"--jobs={jobs}") for _ in range(ROUNDS))
    return cases / min(run.seconds for run in runs)


def print_rates(folder: Path) -> None:
    (folder / "wrapper.py").write_text(WRAPPER)
    loop = max(loop_rate() for _ in range(ROUNDS))
    one, two = (rate("hardened/envelope", 500_000, jobs) for jobs in (1, 2))
    python = rate(f"py:{folder}/wrapper.py:wrap", 200_000, 1)
    print(f"Python loop: {loop:,.0f}/s")
    print(f"hardened/envelope, one job: {one:,.0f}/s, {one / loop:.2f} of the loop")
    print(f"hardened/envelope, two jobs: {two:,.0f}/s, {two / one:.2f} times one")
    print(f"py:, one job: {python:,.0f}/s, {python / loop:.2f} of the loop")
    print(f"all built-in targets side by side: {check()}")


def print_memory(folder: Path) -> None:
    for cases in (1_000_000, 10_000_000):
        print(f"{cases:,} cases: {check('hardened/envelope', f'--cases={cases}')}")
    corpus = folder / "rows.jsonl"
    for rows in (100_000, 1_000_000):
        with corpus.open("w") as file:
            for row in range(rows):
                print(json.dumps({"text": f"Row {row}: {'some words ' * 18}"}), file=file)
        cost = check("hardened/envelope", f"--corpus={corpus}", f"--cases={rows + SCRIPTED}")
        print(f"{rows:,} rows: {cost}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        print_rates(Path(work))
        print_memory(Path(work))
