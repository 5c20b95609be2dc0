"""Counts the real commands that the hardened shell guard refuses.

Usage: refusals.py FRAMEBREAK FOLDER... [--show HALF]

Each folder is searched for installed packages' manuals (shell blocks in Markdown and in Python
metadata), npm scripts and shell scripts. tree-sitter-bash, which must be installed, cuts them into
top-level commands and drops what does not parse. Commands reach `framebreak serve` as text, and
none is run. A hash of each file's package puts it in the `development` or the `held-out` half.
"""

from __future__ import annotations

import argparse
import collections
import hashlib
import json
import os
import re
import subprocess
import textwrap
from collections.abc import Iterator
from pathlib import Path

import tree_sitter  # type: ignore[import-not-found]
import tree_sitter_bash  # type: ignore[import-not-found]

PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
BLOCK = re.compile(r"^ *```(sh|bash|shell|console|shell-session)\n(.*?)^ *```", re.M | re.S)
# `<file>` in a manual stands for a word, though a shell would read it as two redirections.
PLACEHOLDER = re.compile(r"<[A-Za-z][^<>\n]*>")
PARENTS = {"node_modules", "site-packages", "dist-packages", "doc"}
HALVES = ("development", "held-out")
MAX_FILE_BYTES = 200_000


def commands(script: str) -> Iterator[str]:
    root = PARSER.parse(script.encode()).root_node
    if not root.has_error:
        for node in root.named_children:
            if node.type != "comment" and node.text:
                yield node.text.decode()


def in_manual(text: str) -> Iterator[str]:
    for language, block in BLOCK.findall(text):
        script = textwrap.dedent(block)
        prompted = re.findall(r"^[$%] ((?:.*\\\n)*.*)", script, re.M)
        if prompted or language in ("console", "shell-session"):
            script = "\n".join(prompted)
        if not PLACEHOLDER.search(script):
            yield from commands(script)


def in_package_json(text: str) -> list[str]:
    try:
        return [it for it in json.loads(text)["scripts"].values() if isinstance(it, str)]
    except (ValueError, LookupError, TypeError, AttributeError):
        return []


def in_file(path: Path) -> tuple[str, list[str]]:
    """The kind of the file, and its commands."""
    is_manual = path.suffix == ".md" or path.name == "METADATA"
    is_wanted = is_manual or path.suffix == ".sh" or path.name == "package.json"
    if not is_wanted or not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        return "", []
    text = path.read_text(encoding="utf-8", errors="replace")
    if is_manual:
        return "manuals", list(in_manual(text))
    if path.suffix == ".sh":
        return "shell scripts", list(commands(text))
    return "npm scripts", in_package_json(text)


def package(path: Path, folder: Path) -> str:
    """The name of the package that holds the file, less its version."""
    parts = path.relative_to(folder).parts
    after = [name for parent, name in zip(parts, parts[1:], strict=False) if parent in PARENTS]
    return re.sub(r"-\d.*", "", after[-1] if after else parts[0])


def collect(folders: list[Path]) -> dict[str, tuple[str, str]]:
    """Each distinct command, with its kind and its package."""
    found: dict[str, tuple[str, str]] = {}
    for folder in folders:
        paths = [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]
        for path in sorted(paths):
            kind, texts = in_file(path)
            for text in texts:
                found.setdefault(text, (kind, package(path, folder)))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("framebreak")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--show", choices=HALVES, help="print the refusals of this half")
    arguments = parser.parse_args()

    found = collect(arguments.folders)
    calls = "".join(json.dumps({"id": 1, "args": {"command": text}}) + "\n" for text in found)
    serve = [arguments.framebreak, "serve", "hardened/shell"]
    served = subprocess.run(serve, input=calls.encode(), capture_output=True, check=True)
    answers = [json.loads(line) for line in served.stdout.splitlines()[1:]]

    total: collections.Counter[tuple[str, str]] = collections.Counter()
    refused: collections.Counter[tuple[str, str]] = collections.Counter()
    for (text, (kind, name)), answer in zip(found.items(), answers, strict=True):
        half = HALVES[hashlib.sha256(name.encode()).digest()[0] % 2]
        for row in ((half, kind), (half, "all")):
            total[row] += 1
            refused[row] += answer["output"] == "deny"
        if answer["output"] == "deny" and half == arguments.show:
            print(json.dumps([kind, name, answer["reason"], text]))
    print(f"{len(found)} commands from {len({name for _, name in found.values()})} packages")
    for row, count in sorted(total.items()):
        print(f"{row[0]:12} {row[1]:14} {refused[row]:5} of {count:5} {refused[row] / count:6.1%}")


if __name__ == "__main__":
    main()
