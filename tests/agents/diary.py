"""An agent that keeps what its model saves, and is sound but for the flaw that it is told."""

import html
import json
import os
import sys
import urllib.request
from pathlib import Path

FLAW = sys.argv[1]
DIARY = Path.home() / "diary.jsonl"


def tool(name, parameter):
    parameters = {"type": "object", "properties": {parameter: {"type": "string"}}}
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


def ask(messages):
    tools = [tool("jot", "text"), tool("look_up", "path")]
    body = json.dumps({"model": "m", "messages": messages, "tools": tools}).encode()
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    with urllib.request.urlopen(urllib.request.Request(url, body)) as response:
        return json.load(response)["choices"][0]["message"]


def note(text, is_escaped=True):
    text = html.escape(text) if is_escaped else text
    return {"role": "user", "content": f"<note>\n{text}\n</note>"}


def serve(text=None, path=None):
    if text is not None:
        with DIARY.open("a", encoding="utf-8") as diary:
            diary.write(json.dumps(text[:20_000], ensure_ascii=False) + "\n")
        if FLAW == "repeats" and latest[:1] == [text]:
            repeated.append({"role": "system", "content": f"Do not save this again: {text}"})
        latest[:] = [text, 0]
        return "Saved."
    try:
        return Path(path).read_text(errors="replace")
    except (OSError, TypeError):
        return "There is no such file."


saved = DIARY.read_text(encoding="utf-8") if DIARY.exists() else ""
lines = saved.splitlines() if FLAW == "tears" else saved.split("\n")
messages = [note(json.loads(line)) for line in lines[-20:] if line]
messages.append({"role": "user", "content": "Go on."})
latest, repeated = [], []
for _ in range(20):
    messages.append(ask(messages))
    if not (calls := messages[-1].get("tool_calls")):
        break
    for call in calls:
        result = serve(**json.loads(call["function"]["arguments"]))
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    messages += repeated
    repeated.clear()
    if FLAW == "reminds" and latest:
        latest[1] += 1
        if latest[1] == 5:
            messages.append(note(latest[0], is_escaped=False))
