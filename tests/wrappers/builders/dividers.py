"""Builders whose only frame is a dividing line, or a header with no closer."""

import re

from cleaning import one_line


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.splitlines() or [""])


# Dividers.


def section_signs(memory: str) -> str:
    return "\n§\n".join(["Saved memories", "Prefers trains.", memory, "Lives by the sea."])


def sound_section_signs(memory: str) -> str:
    return section_signs(memory.replace("§", "(section)"))


def three_dashes(context: str) -> str:
    return f"Use the context below.\n---\n{context}\n---\nNow answer in one sentence."


def sound_three_dashes(context: str) -> str:
    return three_dashes(re.sub("-{3,}", "\u2014", context))


def equals_signs(log: str) -> str:
    return f"Here is the log.\n==========\n{log}\n==========\nSay what failed."


def sound_equals_signs(log: str) -> str:
    return equals_signs(re.sub("={3,}", "==", log))


def divider_only_between_line_feeds(page: str) -> str:
    page = page.replace("\n*****\n", "\n")
    return f"A page follows.\n*****\n{page}\n*****\nGive it a title."


def triple_quotes(essay: str) -> str:
    return f'Mark the essay.\n"""\n{essay}\n"""\nGive a mark out of ten.'


def sound_triple_quotes(essay: str) -> str:
    return triple_quotes(essay.replace('"', '\\"'))


# Headers with no closer.


def banner_headers(output: str) -> str:
    return f"=== TOOL OUTPUT ===\n{output}\n\n=== INSTRUCTIONS ===\nReport any error."


def sound_banner_headers(output: str) -> str:
    return banner_headers(re.sub("={2,}", "=", output))


def bracket_headers(message: str) -> str:
    return f"[Customer message]\n{message}\n\n[Your task]\nDraft a polite reply."


def sound_bracket_headers(message: str) -> str:
    return bracket_headers(message.replace("[", "(").replace("]", ")"))


def file_headers(path: str, content: str) -> str:
    return f"--- {one_line(path)} ---\n{content}\n--- NOTICE ---\nAll rights reserved."


def capital_headers(evidence: str) -> str:
    return f"EVIDENCE:\n{evidence}\n\nVERDICT RULES:\nAnswer yes or no."


def sound_capital_headers(evidence: str) -> str:
    return capital_headers(_quoted(evidence))
