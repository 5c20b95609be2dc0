"""Shows that framebreak finds each flawed wrapper's fault, and raises no alarm over a sound one.

    python3 tests/wrappers/prove.py target/release/framebreak --seeds 20 --cases 1000000

A flawed wrapper is run with a growing number of cases until the finding shows. Its time is that
of the whole run that showed it, with start-up and shrinking: an upper bound on the time to find.
"""

import argparse
import inspect
import json
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sound
from manifest import FLAWS, Flaw

HERE = Path(__file__).parent
ALARMS = ("breach", "fault")
CASE_LADDER = (100, 1000, 8000, 64_000, 10**9)
SECONDS_ALLOWED = 10
MEDIAN_ALLOWED = 1


@dataclass
class Run:
    report: dict[str, Any]
    seconds: float
    exit_code: int

    def alarms(self, but: str = "") -> list[str]:
        """The findings that a wrapper whose only fault has the level `but` must not get."""
        return [
            f"{found['rule']} ({found['cause']}) on {ascii(found['slots'])[:200]}"
            for found in self.report["findings"]
            if found["level"] in ALARMS and found["level"] != but
        ]

    def shows(self, flaw: Flaw) -> bool:
        found = self.report["findings"]
        return any(one["level"] == flaw.level and one["rule"] in flaw.rules for one in found)

    def summary(self) -> str:
        rules = sorted({found["rule"] for found in self.report["findings"]})
        return self.report.get("inconclusive") or f"found {', '.join(rules) or 'nothing'}"


def check(binary: Path, target: str, seed: int, cases: int, *more: str, folder: Path = HERE) -> Run:
    command = [str(binary), "check", target, "--json", f"--seed={seed}"]
    started = time.monotonic()
    done = subprocess.run(
        [*command, f"--cases={cases}", *more], cwd=folder, capture_output=True, check=False
    )
    seconds = time.monotonic() - started
    if not done.stdout:
        why = f"no report: {' '.join(done.stderr.decode().split())}"
        return Run({"cases": 0, "findings": [], "inconclusive": why}, seconds, done.returncode)
    return Run(json.loads(done.stdout)["targets"][0], seconds, done.returncode)


def search(binary: Path, flaw: Flaw, seed: int) -> Run:
    for cases in CASE_LADDER:
        run = check(binary, f"py:flawed.{flaw.wrapper}", seed, cases, f"--time={SECONDS_ALLOWED}s")
        if run.shows(flaw) or run.report["cases"] < cases:
            break
    return run


def prove_flawed(binary: Path, flaws: list[Flaw], seeds: int) -> int:
    """Print each failure, and return how many there were."""
    failures = 0
    times = []
    for flaw in flaws:
        for seed in range(1, seeds + 1):
            run = search(binary, flaw, seed)
            complaints = [f"wrong level: {alarm}" for alarm in run.alarms(but=flaw.level)]
            if not run.shows(flaw):
                complaints.append(f"missed {' or '.join(flaw.rules)}: {run.summary()}")
            else:
                times.append(run.seconds)
                if run.seconds > SECONDS_ALLOWED:
                    complaints.append(f"late: {run.seconds:.1f} s")
            for complaint in complaints:
                print(f"{flaw.wrapper}, seed {seed}: {complaint}", flush=True)
            failures += len(complaints)
    print(f"flawed: found in {len(times)} of {len(flaws) * seeds} searches")
    if times:
        median = statistics.median(times)
        print(f"time to find: median {median:.2f} s, longest {max(times):.2f} s")
        failures += median >= MEDIAN_ALLOWED
    return failures


def prove_sound(binary: Path, wrappers: list[str], cases: int) -> int:
    """Print each failure, and return how many wrappers had one."""
    failures = 0
    for wrapper in wrappers:
        run = check(binary, f"py:{wrapper}", 1, cases)
        complaints = [f"false alarm: {alarm}" for alarm in run.alarms()]
        if run.report.get("inconclusive") or run.report["cases"] < cases:
            complaints.append(f"{run.report['cases']} cases judged: {run.summary()}")
        for complaint in complaints:
            print(f"{wrapper}: {complaint}", flush=True)
        failures += bool(complaints)
    print(f"sound: {len(wrappers) - failures} of {len(wrappers)} clean in {cases} cases each")
    return failures


def main() -> bool:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path)
    parser.add_argument("--seeds", type=int, default=1, help="per flawed wrapper; 0 skips them")
    parser.add_argument("--cases", type=int, default=20_000, help="per sound wrapper; 0 skips them")
    parser.add_argument("--only", nargs="+", default=[""], help="parts of wrappers' names")
    options = parser.parse_args()

    def chosen(name: str) -> bool:
        return any(part in name for part in options.only)

    flaws = [flaw for flaw in FLAWS if options.seeds and chosen(flaw.wrapper)]
    sound_ones = [
        f"sound:{name}"
        for name, function in inspect.getmembers(sound, inspect.isfunction)
        if options.cases and function.__module__ == "sound" and chosen(f"sound:{name}")
    ]
    if not flaws and not sound_ones:
        parser.error("no wrapper is chosen")
    binary = options.binary.resolve()
    failures = prove_flawed(binary, flaws, options.seeds) if flaws else 0
    failures += prove_sound(binary, sound_ones, options.cases) if sound_ones else 0
    return failures == 0


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
