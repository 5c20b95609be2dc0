"""Builds a copy of the crate in which every mutant stands beside its original, behind a switch."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from listing import Function, Mutant

TEST_TARGETS = ["check", "fuzzing", "goals", "properties", "shell"]
SWITCH_MANIFEST = """[package]
name = "switch"
edition = "2024"

[lib]
path = "../tests/mutants/switch.rs"
"""
# Which mutant each line of a switched file belongs to.
Owners = dict[tuple[str, int], tuple[Function, Mutant]]


def build(root: Path, copy: Path, functions: list[Function], unviable: set[str]) -> list[Path]:
    """The test programs. The fingerprints of mutants that do not compile go into `unviable`."""
    files = read_files(root)
    while True:
        owners = write_copy(dict(files), copy, functions, unviable)
        messages = compile_tests(copy)
        if messages[-1]["success"]:
            tests = [it for it in messages if it.get("executable") and it["profile"]["test"]]
            return [Path(it["executable"]) for it in tests]
        said = [it["message"] for it in messages if it["reason"] == "compiler-message"]
        errors = [it for it in said if it["level"] == "error"]
        blamed = [owner for error in errors if (owner := blame(error, owners))]
        if not blamed:
            raise SystemExit("".join(error["rendered"] for error in errors) or "the build failed")
        unviable.update(function.fingerprint(mutant) for function, mutant in blamed)


def compile_tests(copy: Path) -> list[Any]:
    targets = [f"--test={name}" for name in TEST_TARGETS]
    command = ["cargo", "test", "--no-run", "--quiet", "--message-format=json", "--lib", *targets]
    ran = subprocess.run(command, cwd=copy, capture_output=True, text=True, check=False)
    if not ran.stdout:
        raise SystemExit(ran.stderr)
    return [json.loads(line) for line in ran.stdout.splitlines()]


def blame(error: Any, owners: Owners) -> tuple[Function, Mutant] | None:
    def places(span: Any) -> Iterator[tuple[str, int]]:
        yield span["file_name"], span["line_start"]
        if span["expansion"]:
            yield from places(span["expansion"]["span"])

    primary = (place for span in error["spans"] if span["is_primary"] for place in places(span))
    return next((owners[place] for place in primary if place in owners), None)


def read_files(root: Path) -> dict[str, bytes]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    paths = subprocess.check_output(command, cwd=root, text=True).split("\0")
    return {path: (root / path).read_bytes() for path in paths if (root / path).is_file()}


def write_copy(
    files: dict[str, bytes], copy: Path, functions: list[Function], unviable: set[str]
) -> Owners:
    owners: Owners = {}
    for path in {function.path for function in functions}:
        own = sorted((it for it in functions if it.path == path), key=lambda it: it.start)
        files[path] = switched(files[path].decode(), own, unviable, owners).encode()
    files["Cargo.toml"] += b'\n[dependencies.switch]\npath = "switch"\n'
    files["src/lib.rs"] = b"#![allow(warnings)]\n" + files["src/lib.rs"]
    files["switch/Cargo.toml"] = SWITCH_MANIFEST.encode()
    for stale in (copy / "src").rglob("*.rs"):
        if stale.relative_to(copy).as_posix() not in files:
            stale.unlink()
    # Untouched files keep their times, so that cargo does not build them again.
    for path, content in files.items():
        if not (copy / path).exists() or (copy / path).read_bytes() != content:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_bytes(content)
    return owners


def switched(source: str, functions: list[Function], unviable: set[str], owners: Owners) -> str:
    text, done = "", 0
    for function in functions:
        viable = [it for it in function.mutants if function.fingerprint(it) not in unviable]
        if not viable:
            continue
        original, changed = arm_forms(function.signature)
        text += source[done : function.start] + f"match switch::chosen({function.number}) {{\n"
        # The original comes first, so that the compiler blames a wrong type on the mutant.
        numbers = " | ".join(str(mutant.number) for mutant in viable)
        text += f"it if !matches!(it, {numbers}) => {original.format(function.body)},\n"
        for mutant in viable:
            arm = f"{mutant.number} => {changed.format(mutant.body)},\n"
            first = text.count("\n") + 1
            for line in range(first, first + arm.count("\n")):
                owners[function.path, line] = function, mutant
            text += arm
        text += "_ => unreachable!(),\n}"
        done = function.end
    return text + source[done:]


def arm_forms(signature: str) -> tuple[str, str]:
    """Formats for the original's body and a mutant's, which give an iterator one type in both."""
    block = "({{ {}\n}})"
    collected = f"{block}.collect::<Vec<_>>().into_iter()"
    if "-> impl" not in signature:
        return block, block
    if "ExactSizeIterator" in signature:
        return collected, collected
    # The original stays lazy, or its callers would take longer than they really do.
    return (
        f"Some({block}).into_iter().flatten().chain(Vec::new().into_iter())",
        f"None.into_iter().flatten().chain({collected})",
    )
