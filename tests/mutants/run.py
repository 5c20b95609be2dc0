"""Tries cargo-mutants' mutants of the defences and the readers, all from one build.

It fails if a mutant survives that survivors.txt does not excuse, or if an excuse is stale.
"""

import argparse
import json
import os
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import building
import listing
import trying

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "target" / "mutants"
COPY = WORK / "copy"
SURVIVORS = Path(__file__).with_name("survivors.txt")


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for the mutants' names")
    parser.add_argument("--quick", action="store_true", help="leave out the slow tests")
    parser.add_argument("--again", action="store_true", help="keep the last run's caught mutants")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def first_catch(mutant: listing.Mutant, tests: list[trying.Test]) -> str:
    """Moves the test that catches the mutant to the front, if that is a quick one."""
    for test in tests:
        outcome = trying.outcome(test, mutant.number, COPY)
        if outcome != "missed":
            if test.is_quick:
                tests.remove(test)
                tests.insert(0, test)
            return outcome
    return "missed"


def main() -> None:
    chosen, excused = options(), listing.excused(SURVIVORS)
    functions = listing.functions(ROOT)
    record = WORK / "outcomes.json"
    known: dict[str, str] = json.loads(record.read_text()) if chosen.again else {}
    WORK.mkdir(parents=True, exist_ok=True)
    names = (f"{mutant.name}\n" for function in functions for mutant in function.mutants)
    (WORK / "switched.txt").write_text("".join(names))
    unviable = {mutant for mutant, outcome in known.items() if outcome == "unviable"}
    try:
        programs = building.build(ROOT, COPY, functions, unviable)
    finally:
        known |= dict.fromkeys(unviable, "unviable")
        record.write_text(json.dumps(known))

    def try_all(function: listing.Function) -> list[tuple[listing.Mutant, str]]:
        every = [test for test in tests if function.number in test.reached]
        quick = [test for test in every if test.is_quick]
        mutants = [it for it in function.mutants if re.search(chosen.only, it.name)]
        for mutant in mutants:
            fingerprint = function.fingerprint(mutant)
            if known.get(fingerprint, "missed") == "missed":
                is_quick = chosen.quick or mutant.key in excused
                known[fingerprint] = first_catch(mutant, quick if is_quick else every)
            if known[fingerprint] == "missed" and mutant.key not in excused:
                print(f"missed: {mutant.name}\n  {mutant.key}", flush=True)
        return [(mutant, known[function.fingerprint(mutant)]) for mutant in mutants]

    with ThreadPoolExecutor(chosen.jobs) as pool:
        named = [(program, name) for program in programs for name in trying.names(program)]
        tests = list(pool.map(lambda it: trying.survey(it[0], it[1], COPY, chosen.quick), named))
        print(f"{len(tests)} tests, {sum(test.is_quick for test in tests)} quick", flush=True)
        tests.sort(key=lambda test: test.seconds)
        outcomes = [outcome for each in pool.map(try_all, functions) for outcome in each]
    record.write_text(json.dumps(known))

    missed = {mutant.key for mutant, outcome in outcomes if outcome == "missed"}
    every_key = {mutant.key for function in functions for mutant in function.mutants}
    stale = (excused - every_key) | (excused & {mutant.key for mutant, _ in outcomes}) - missed
    for key in sorted(stale):
        print(f"stale excuse: {key}")
    counts = Counter(outcome for _, outcome in outcomes)
    print(", ".join(f"{count} {outcome}" for outcome, count in sorted(counts.items())), end="; ")
    print(f"{len(missed & excused)} of the missed are excused")
    sys.exit(1 if missed - excused or stale or not counts["caught"] else 0)


if __name__ == "__main__":
    main()
