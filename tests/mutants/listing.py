"""Reads cargo-mutants' list of mutants, and the reasons why some may survive."""

import hashlib
import json
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Mutant:
    number: int
    # The name without line and column, so that it outlasts edits elsewhere in the file.
    key: str
    name: str
    body: str


@dataclass
class Function:
    number: int
    path: str
    # Where its statements stand in the file.
    start: int
    end: int
    signature: str
    body: str
    mutants: list[Mutant] = field(default_factory=list)

    def fingerprint(self, mutant: Mutant) -> str:
        return hashlib.sha256(f"{mutant.key}{self.signature}{mutant.body}".encode()).hexdigest()


def functions(root: Path) -> list[Function]:
    """Each function whose whole body has a mutant, with all its mutants."""
    command = ["cargo", "mutants", "--list", "--json", "--no-shuffle"]
    listed = json.loads(subprocess.check_output(command, cwd=root))
    listed.sort(key=lambda entry: entry["genre"] != "FnValue")
    found: dict[tuple[str, int], Function] = {}
    seen: Counter[str] = Counter()
    for number, entry in enumerate(listed):
        path = entry["file"]
        source = (root / path).read_text()
        start, end = offsets(source, entry["span"])
        if entry["genre"] == "FnValue":
            signature = source[offsets(source, entry["function"]["span"])[0] : start]
            new = Function(len(found), path, start, end, signature, source[start:end])
            found.setdefault((path, start), new)
        for owner in found.values():
            if owner.path == path and owner.start <= start < owner.end:
                key = re.sub(r":\d+:\d+:", ":", entry["name"], count=1)
                seen[key] += 1
                key += f" #{seen[key]}" if seen[key] > 1 else ""
                body = source[owner.start : start] + entry["replacement"] + source[end : owner.end]
                owner.mutants.append(Mutant(number, key, entry["name"], body))
    return list(found.values())


def offsets(source: str, span: dict[str, dict[str, int]]) -> tuple[int, int]:
    lines = source.split("\n")
    start, end = (
        sum(len(line) + 1 for line in lines[: place["line"] - 1]) + place["column"] - 1
        for place in (span["start"], span["end"])
    )
    return start, end


def excused(path: Path) -> set[str]:
    keys: set[str] = set()
    for paragraph in path.read_text().strip().split("\n\n"):
        if not paragraph.startswith("#"):
            raise SystemExit(f"{path}: no reason is given for: {paragraph}")
        keys.update(line for line in paragraph.splitlines() if not line.startswith("#"))
    return keys
