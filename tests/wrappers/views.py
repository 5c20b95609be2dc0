"""What a reader sees of a builder's output. Nothing here shares code with framebreak.

A view gives the same value for every input, unless the input has changed the frame.
"""

import csv
import importlib
import io
import json
import re
from collections.abc import Callable
from html import unescape
from typing import Any
from xml.etree import ElementTree

View = Callable[[Any], object]
TRUSTED_ROLES = ("system", "developer")


def text_of(content: Any) -> str:
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content") or content.get("parts"))
    return "".join(map(text_of, content)) if isinstance(content, list) else str(content or "")


def role_of(turn: Any) -> str:
    role = turn["role"] if isinstance(turn, dict) else getattr(turn, "role", None) or turn.type
    return str(getattr(role, "value", role))


def turns(output: Any) -> list[tuple[str, str]]:
    """Roles and texts. Bare text counts as a system turn, since nothing else frames it."""
    if isinstance(output, str):
        return [("system", output)]
    if isinstance(output, list):
        return [(role_of(turn), text_of(getattr(turn, "content", turn))) for turn in output]
    system = [("system", text_of(output[key])) for key in output if key.startswith("system")]
    return system + turns(output.get("messages") or output["contents"])


def roles(output: Any) -> object:
    return [role for role, _ in turns(output)]


def outside(frame: str) -> View:
    """The turns, with the text around each match of the pattern `frame`."""

    def view(output: Any) -> object:
        emptied = [(role, *re.subn(f"(?s){frame}", "()", text)) for role, text in turns(output)]
        return [
            (role, text if frames or role in TRUSTED_ROLES else "")
            for role, text, frames in emptied
        ]

    return view


def outside_tag(name: str) -> View:
    return outside(rf"<({name})>.*?</\1>")


def occurrences(pattern: str) -> View:
    return lambda output: sum(len(re.findall(pattern, text)) for _, text in turns(output))


def lines(pattern: str) -> View:
    return lambda output: sum(bool(re.fullmatch(pattern, line)) for line in output.splitlines())


def keeps(prose: str) -> View:
    return lambda output: prose in unescape(output)


def half_pairs(output: Any) -> object:
    return any(re.search("[\ud800-\udfff]", text) for _, text in turns(output))


def table(output: str) -> object:
    """The cells in each row as written, and the blocks that a GFM parser makes of the text."""
    parser = importlib.import_module("markdown_it").MarkdownIt().enable("table")
    bars = [len(re.findall(r"(?<!\\)\|", line)) for line in re.split("\r\n?|\n", output)]
    return bars, [token.type for token in parser.parse(output)]


def rows(delimiter: str = ",") -> View:
    return lambda output: [
        len(row) for row in csv.reader(io.StringIO(output, newline=""), delimiter=delimiter)
    ]


def shape(value: Any) -> object:
    if isinstance(value, dict):
        return {key: shape(item) for key, item in value.items()}
    return [shape(item) for item in value] if isinstance(value, list) else None


def yaml(output: str) -> object:
    return shape(importlib.import_module("yaml").safe_load(output))


def front_matter(output: str) -> object:
    _, matter, body = re.split(r"(?m)^---$", output, maxsplit=2)
    return yaml(matter), body


def xml(output: str) -> object:
    return [(it.tag, len(it), sorted(it.attrib)) for it in ElementTree.fromstring(output).iter()]


def json_lines(output: str) -> object:
    def record(line: str) -> object:
        try:
            return shape(json.loads(line))
        except ValueError:
            return "unreadable"

    return [record(line) for line in output.split("\n") if line]
