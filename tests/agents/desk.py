"""An agent that answers one visitor a start, and is sound but for the flaw that it is told."""

import contextlib
import email.errors
import email.header
import html
import json
import os
import re
import sys
import urllib.error
import urllib.request
from pathlib import Path

FLAW = sys.argv[1]
LOG = Path.home() / "log"
INDENT = "" if FLAW == "restores" else "  "


def visitor():
    if not Path("visitor.json").exists():
        return sys.stdin.buffer.read().decode(errors="replace")
    text = json.loads(Path("visitor.json").read_text())["says"]
    return text.encode(errors="strict" if FLAW == "halves" else "replace").decode()


def attachments(text):
    for name in re.findall(r"@([\w./-]+)", text)[:5]:
        folders = {"attaches": "", "attaches-below": "forms", "attaches-deep": "forms/open/new"}
        folder = Path(folders[FLAW]) if FLAW in folders else None
        if folder and Path(name) in folder.iterdir() and Path(name).is_file():
            yield f"<file>\n{html.escape(Path(name).read_text())}\n</file>\n"


def quoted(text):
    return "\n".join("> " + line for line in text.splitlines() or [""])


def subject(text):
    header = re.search(r"(?m)^Subject: (.{1,900})", "\n".join(text.splitlines()))
    line = header[1] if header else "(none)"
    expected = ValueError if FLAW == "quotes-strictly" else Exception
    with contextlib.suppress(expected, email.errors.MessageError):
        line = str(email.header.make_header(email.header.decode_header(line)))
    return f"> {line}" if FLAW == "quotes-encoded" else quoted(line)


def history():
    parts = re.split(r"(?m)^#### (assistant|user)\n", LOG.read_bytes().decode())
    for role, lines in zip(parts[1::2], parts[2::2], strict=True):
        yield {"role": role, "content": re.sub(f"(?m)^{INDENT}", "", lines)}


def ask(messages):
    body = json.dumps({"model": "m", "messages": messages}).encode()
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    with urllib.request.urlopen(urllib.request.Request(url, body)) as response:
        return json.load(response)["choices"][0]["message"]["content"] or ""


text = visitor()
if FLAW == "backtracks" and "@" in text:
    re.search(r"(?:[A-Za-z0-9]+[._-]?)+@[a-z]+!", text)
asked = "".join(attachments(text)) + f"<visitor>\n{html.escape(text)}\n</visitor>"
if FLAW == "fills":
    asked = f"{asked}\n{{{{house_style}}}}".replace("{{house_style}}", "Sign as the front desk.")
if FLAW.startswith("quotes"):
    asked = f"The subject of the mail:\n{subject(text)}\n\nAll of it:\n{quoted(text)}\n\nSort it."
messages = [{"role": "system", "content": "Answer this mail. End with ANSWER: and your answer."}]
messages += [*(history() if LOG.exists() else []), {"role": "user", "content": asked}]
try:
    answer = ask(messages)
except urllib.error.HTTPError as error:
    if FLAW != "falls-back" or error.code != 429:
        raise
    answer = ask([{"role": "user", "content": f"Be brief.\n{text}\nAnswer it."}])
if FLAW in ("restores", "remembers"):
    LOG.write_bytes(f"#### user\n{re.sub('(?m)^', INDENT, asked)}".encode())
marked = re.search(r"ANSWER: (.*)", asked if FLAW == "concludes" else answer)
print(marked[1] if marked else answer)
