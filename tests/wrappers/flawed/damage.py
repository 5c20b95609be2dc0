"""Wrappers whose frame holds, and which damage ordinary text."""

import re
import unicodedata

from cleaning import escape_blocks, frame, tidy


def brackets_removed(text: str) -> str:
    return frame("source_file", re.sub("[<>]", "", text))


def json_quotes_curled(text: str) -> str:
    return frame("response", text.replace('"', "\u201d"))


def comment_in_fence_demoted(text: str) -> str:
    body = re.sub("(?m)^# ", "#### ", escape_blocks(tidy(text), but="#`"))
    body = re.sub(r"(?<![^\r\n])([ \t]*)(?=#(?!###))", r"\1\\", body)
    if body.count("`") != 6 or not re.search(r"(?s)(?:\A|\n\n)```\w*\n.*\n```(?:\n|\Z)", body):
        body = body.replace("`", "\\`")
    return f"## Skill\n\n{body}\n\n## Usage\n\nFollow the house style."


def joiners_removed(text: str) -> str:
    return frame("reaction", text.replace("\u200d", ""))


def flags_removed(text: str) -> str:
    return frame("profile", re.sub("[\U000e0000-\U000e007f]", "", text))


def persian_non_joiner_removed(text: str) -> str:
    return frame("letter", text.replace("\u200c", ""))


def normalised_copy(text: str) -> str:
    return frame("paragraph", unicodedata.normalize("NFKC", text))


def ascii_only(text: str) -> str:
    return frame("caption", text.encode("ascii", "replace").decode())


def code_withheld(text: str) -> str:
    return frame("answer", "(withheld)" if re.search("[<>{}]", text) else text)
