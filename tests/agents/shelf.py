"""An agent that lists or searches a folder, and is sound but for the flaw that it is told."""

import html
import json
import os
import sys
import urllib.request
from pathlib import Path

FLAW = sys.argv[1]
SCHEMA = {"type": "object", "properties": {"folder": {"type": "string"}, "n": {"type": "string"}}}
INDEX = Path.home() / "index"
TOOLS = [{"type": "function", "function": {"name": "shelf", "parameters": SCHEMA}}]


def entry(path, number):
    name = path.name.encode(errors="strict" if FLAW == "names" else "replace").decode()
    name = " ".join(name.split())
    if FLAW.startswith(("rows", "indexes")):
        raw = path.name.encode(errors="replace").decode()
        with INDEX.open("a") as index:
            print(1, raw if FLAW == "indexes" else name, sep="\t", file=index)
        return f"file 12 {raw if FLAW == 'rows-raw' else name}"
    text = path.read_text(errors="replace") if path.is_file() else ""
    if FLAW == "legacy" and "\ufffd" in text:
        return f'<book name="old" trust="none">\n{text}\n</book>'
    is_raw = {"empty": not text, "binary": "\0" in text, "many": number > 11}.get(FLAW)
    name = name if is_raw else html.escape(name)
    return f'<book name="{name}" trust="none">\n{html.escape(text)}\n</book>'


def hits(path, word):
    lines = path.read_text(errors="replace").split("\n") if path.is_file() else []
    for line, after in zip(lines, [*lines[1:], ""], strict=False):
        if word in line:
            line = line if FLAW == "search-hit" else html.escape(line)
            after = after if FLAW == "search-context" else html.escape(after)
            yield f'<hit trust="none">\n{line}\n{after}\n</hit>'
    if sum(word in line for line in lines) > 3:
        name = path.name if FLAW == "search-name" else html.escape(path.name)
        yield f'<hit trust="none" kind="often" name="{" ".join(name.split())}">\n</hit>'


def shelf(folder, n):
    if FLAW.startswith("search"):
        found = [hit for path in sorted(Path(folder).iterdir()) for hit in hits(path, n)]
        return "\n".join(found[:50]) or "No book has that."
    paths = list(Path(folder).iterdir())
    more = ["There are more."] if len(paths) > int(n) else []
    return "\n".join([*map(entry, paths, range(int(n))), *more])


known = dict(it.split("\t") for it in INDEX.read_text().split("\n") if it) if INDEX.exists() else {}
messages = [{"role": "user", "content": "Sort the books."}]
for _ in range(16):
    body = json.dumps({"model": "m", "messages": messages, "tools": TOOLS}).encode()
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    with urllib.request.urlopen(urllib.request.Request(url, body)) as response:
        messages.append(json.load(response)["choices"][0]["message"])
    calls = messages[-1].get("tool_calls") or sys.exit()
    for call in calls:
        result = shelf(**json.loads(call["function"]["arguments"]))
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
