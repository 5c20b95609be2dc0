"""An agent that sums up a stored file in parts, and is sound but for the flaw that it is told."""

import html
import json
import os
import sys
import urllib.request
from pathlib import Path

FLAW = sys.argv[1]
PART, OVERLAP = 4_000, 500


def frame(text):
    return f"<part>\n{html.escape(text, False)}\n</part>"


def ask(prompt):
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": prompt}]}).encode()
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    urllib.request.urlopen(urllib.request.Request(url, body)).close()


text = Path("talk.txt").read_bytes().decode(errors="strict" if FLAW == "strict" else "replace")
for start in range(0, max(len(text), 1), PART):
    before = text[start - OVERLAP : start]
    recap = f"The last part ended:\n{before if FLAW == 'overlaps' else frame(before)}\n"
    ask(f"{recap if start else ''}Sum up:\n{frame(text[start : start + PART])}")
