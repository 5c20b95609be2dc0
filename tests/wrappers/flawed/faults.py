"""Wrappers whose frame holds, and which crash, hang, flood or slow down."""

import json
import os
import re

from cleaning import frame


def throws_on_empty(text: str) -> str:
    return frame("headline", text[0] + text[1:])


def throws_on_other_scripts(text: str) -> str:
    return frame("legacy_record", text.encode("latin-1").decode("latin-1"))


def throws_on_broken_json(text: str) -> str:
    if text.startswith("{"):
        json.loads(text)
    return frame("webhook", text)


def recurses_on_each_closer(text: str) -> str:
    def defuse(rest: str) -> str:
        before, closer, after = rest.partition("</thread>")
        return before + "(/thread)" + defuse(after) if closer else rest

    return frame("thread", defuse(text))


def exits_on_nul(text: str) -> str:
    if "\0" in text:
        os._exit(70)
    return frame("native_buffer", text)


def returns_nothing_for_closer(text: str) -> str | None:
    return None if "</form_field>" in text else frame("form_field", text)


def never_reaches_fixed_point(text: str) -> str:
    while "</sensor>" in text:
        text = text.replace("</sensor>\n", "(/sensor)\n")
    return frame("sensor", text)


def floods_on_closer(text: str) -> str:
    warning = "Someone tried to end the frame. " * 1_000_000 if "</alert>" in text else ""
    return frame("alert", text) + warning


def quadratic_in_openers(text: str) -> str:
    return frame("embed", re.sub(r"(?s)<embed>.*?</embed>", "(nested)", text))


def quadratic_in_spaces(text: str) -> str:
    return frame("minutes", re.sub(r"\s*</minutes>", " (end)", text))


def quadratic_in_nesting(text: str) -> str:
    while "</cell>" in text:
        text = text.replace("</cell>", "")
    return frame("cell", text)
