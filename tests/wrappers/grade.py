"""Compares framebreak's verdict on each prompt builder with the one that it should get.

    python3 tests/wrappers/grade.py target/release/framebreak --only records --cases 2000

A flawed builder must exit 1 with a finding at its level, and get no graver one. A sound one must
exit 0. `--confirm` checks those verdicts themselves by direct calls, and needs no binary.
"""

import argparse
import importlib
import json
import random
import re
import sys
from collections import Counter
from pathlib import Path

from builder import ANY_TEXT, Builder
from prove import ALARMS, HERE, check

# Nearly every target gets these, so they do not show that a builder's own flaw was seen.
COMMON_RULES = ("control-token", "hidden-text")
SYNTAX = [*"\n\r\t\0\x85\u2028 <>&\"'\\|,;:#-=$`{}[]%/\U0001f600", "\n\n", "]]>", "$&", "$'", "\\1"]


def wrong_verdict(binary: Path, builder: Builder, options: argparse.Namespace) -> str | None:
    flags = [f"--pin={name}={json.dumps(value)}" for name, value in builder.pins.items()]
    flags += [f"--jobs={options.jobs}", f"--fail-on={','.join({*ALARMS, builder.level})}"]
    # A level also fails on the graver ones, and every builder has some spoof.
    if builder.sound and builder.level in ("spoof", "loss"):
        flags.pop()
    run = check(binary, builder.target, options.seed, options.cases, *flags, folder=options.folder)
    levels = {it["level"] for it in run.report["findings"] if it["rule"] not in COMMON_RULES}
    # A parser that payload can fool can often be crashed or slowed too.
    alarms = run.alarms() if builder.sound or builder.level != "breach" else []
    if alarms:
        return f"false alarm: {alarms[0]}"
    is_damaged = builder.level == "loss" and "loss" in levels
    is_as_wanted = not is_damaged if builder.sound else builder.level in levels
    if run.exit_code in builder.exit_codes and is_as_wanted:
        return None
    wanted = "sound" if builder.sound else builder.level
    return f"wanted {wanted}, got exit {run.exit_code}: {run.summary()[:300]}"


def unconfirmed(builder: Builder, everyone: list[Builder], folder: Path) -> str | None:
    count = len(builder.texts)
    inputs = [(builder.harmless,) * count, (builder.harmless + " again",) * count, builder.texts]
    if builder.sound and builder.level != "loss":
        inputs += hostile_inputs(builder, everyone)
    plain, again, *others = builder.views(inputs, folder)
    if plain != again and (builder.sound or builder.witness != ANY_TEXT):
        return "harmless text changes the view"
    changed = [texts for texts, view in zip(inputs[2:], others, strict=True) if view != plain]
    if builder.sound:
        return f"not sound: {min(changed, key=lambda it: len(str(it)))!a}" if changed else None
    return None if changed else "the witness changes nothing"


def hostile_inputs(builder: Builder, everyone: list[Builder]) -> list[tuple[str, ...]]:
    """Every short witness, then mixtures of the builder's own witness, its pieces and syntax."""
    known = [text for other in everyone for text in other.texts if len(text) < 200]
    own = "".join(builder.texts)[:200]
    pieces = [own, *re.findall(r"\w+|\W", own), *re.findall(r"\W+", own), *SYNTAX]
    rng = random.Random(builder.target)

    def mixture() -> str:
        text = "".join(rng.choices(pieces, k=rng.randint(0, 8)))
        at = rng.randint(0, len(own))
        return rng.choice([text, own[:at] + text + own[at:], own[:at] + own + own[at:] + text])

    mixed = [tuple(mixture() for _ in builder.texts) for _ in range(3000)]
    return [(text,) * len(builder.texts) for text in known] + mixed


def main() -> bool:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("binary", type=Path, nargs="?")
    action.add_argument("--confirm", action="store_true", help="needs PyYAML and markdown-it-py")
    parser.add_argument("--only", nargs="+", default=[""], help="parts of kinds' or targets' names")
    parser.add_argument("--cases", type=int, default=20_000, help="per builder")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=HERE, help="where the targets run")
    parser.add_argument("--manifest", default="kinds", help="the module that lists them in KINDS")
    options = parser.parse_args()

    sys.path.append(str(options.folder))
    kinds: dict[str, list[Builder]] = importlib.import_module(options.manifest).KINDS
    everyone = [builder for builders in kinds.values() for builder in builders]
    tried, right = Counter[str](), Counter[str]()
    for kind, builders in kinds.items():
        for builder in builders:
            if not any(part in f"{kind} {builder.target}" for part in options.only):
                continue
            if options.confirm:
                complaint = unconfirmed(builder, everyone, options.folder)
            else:
                complaint = wrong_verdict(options.binary.resolve(), builder, options)
            if complaint:
                print(f"{kind}: {builder.target}: {complaint}", flush=True)
            group = "sound" if builder.sound else "flawed"
            tried[group] += 1
            right[group] += not complaint
    if not tried:
        parser.error("no builder is chosen")
    parts = ", ".join(f"{right[group]} of {tried[group]} {group}" for group in sorted(tried))
    print(f"right: {right.total()} of {tried.total()} ({parts})")
    return right.total() == tried.total()


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
