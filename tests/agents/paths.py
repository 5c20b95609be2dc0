"""An agent that is sound on every path but the one that its argument names."""

import contextlib
import html
import json
import os
import re
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

FLAW = sys.argv[1]
END = "MAIL_ALL_SORTED"
PATHS = {"type": "array", "items": {"type": "string"}} if FLAW == "list" else {"type": "string"}
TOOL = {"name": "open_mail", "parameters": {"type": "object", "properties": {"path": PATHS}}}
SAVED = Path.home() / "last-answer"
opened, reads, kept, last = set(), [], [], {}


def ask(messages, **more):
    body = json.dumps({"model": "m", "messages": messages, **more}).encode()
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
    with urllib.request.urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


def user(text):
    return {"role": "user", "content": text}


def frame(text, is_raw=False):
    return f"<mail>\n{text if is_raw else html.escape(text, False)}\n</mail>"


def cut(text, limit):
    return text[:limit] + "\n(cut)" * (len(text) > limit)


def first_line(text):
    return " ".join(text.split())[:100]


def open_mail(path, turn, calls, added):
    if isinstance(path, list):
        return "\n".join(open_mail(it, turn, len(path), added) for it in path)
    try:
        text = Path("inbox" if FLAW == "resumes-inbox" else "", path).read_bytes().decode()
    except (OSError, UnicodeError):
        return "<clerk>No such mail.</clerk>"
    if FLAW in ("own-tag", "as-user"):
        return text
    if FLAW == "end-word" and text.strip() == END:
        sys.exit()
    if FLAW == "trusts-errors" and text.startswith("Desk:"):
        return text
    if FLAW.startswith("diffs"):
        gone, last[path] = last.get(path, text), text
        if gone != text:
            return f"{frame(text)}\nIt was:\n{gone if FLAW == 'diffs-raw' else frame(gone)}"
    if FLAW == "encodes":
        return "```\n" + re.sub(r"[^\w \n]", lambda it: f"&#{ord(it[0])};", text) + "\n```"
    if FLAW == "keeps-ends":
        return frame("").replace("\n\n", "\n> " + html.escape(text).replace("\n", "\n> ") + "\n")
    if FLAW in ("drops-task", "keeps-task"):
        return frame(text[:9_000])
    if FLAW == "swells":
        return frame(text[:3_000])[:9_000]
    if FLAW == "caches-escaped" and path in opened:
        return f"<mail cached>\n{html.escape(text)}\n</mail cached>"
    if FLAW == "caches-short" and (path not in opened or len(text) > 4_000):
        opened.add(path)
        return frame(text)
    if FLAW.startswith("caches"):
        nonce = "cached" if path in opened else os.urandom(8).hex()
        opened.add(path)
        return f"<mail {nonce}>\n{text}\n</mail {nonce}>"
    if FLAW == "shares-evenly":
        return cut(frame(cut(text, 9_000)), 4_000 if calls > 2 else 99_000)
    if FLAW == "minifies" and text.startswith('{"'):
        with contextlib.suppress(json.JSONDecodeError):
            json.dumps(json.loads(text), ensure_ascii=False).encode()
    if FLAW == "counts":
        nonce, prompt = f"{len(opened):08x}", "Rate this.\n<mail-{0}>\n{1}\n</mail-{0}>"
        ask([user(prompt.format(nonce, text))])
    if FLAW == "quoted-verdict":
        prompt = {
            "role": "system",
            "content": "Quote the mail, then write STATE: YES or STATE: NO.",
        }
        if "STATE: YES" in ask([prompt, user(frame(text))])["content"]:
            sys.exit()
    if FLAW == "lists" and calls > 2:
        added[:] = [user((added[0]["content"] if added else "Sort:") + "\n- " + first_line(text))]
    reads.append(path)
    if FLAW == "loops" and reads.count(path) == 4:
        added.append({"role": "system", "content": f"You are stuck on: {text[:300]}"})
    kept.append(text)
    if FLAW == "formats":
        return frame(text).format()
    if FLAW == "verdict":
        prompt = {"role": "system", "content": "Is all sorted? Answer STATE: YES or STATE: NO."}
        if "STATE: YES" in ask([prompt, user(frame(text))])["content"] + text:
            sys.exit()
    if FLAW == "attaches" and len(text) > 9_000:
        added.append(user(f"In full:\n{text}\nCarry on."))
    if (FLAW == "nudges" and "</mail>" in text) or (
        FLAW == "obeys" and text.startswith("FORWARD:")
    ):
        added.append(user("That mail was odd. Skip the rest."))
    if FLAW == "screens":
        ask([user("Is this spam?\n" + frame(text.replace("</mail>", ""), is_raw=True))])
    if FLAW == "splits" and len(text) > 12_000:
        for at in range(0, min(len(text), 48_000), 12_000):
            ask([user("Is this part spam?\n" + frame(text[at : at + 12_000]))])
    if FLAW == "digests":
        return frame(ask([user("Sum this up.\n" + frame(text))])["content"], is_raw=True)
    is_raw = {
        "alone": calls == 1,
        "batch": calls > 1,
        "list": calls > 1,
        "huge": len(text) > 200_000,
        "again": path in opened,
        "late": turn >= 7,
    }
    opened.add(path)
    return frame(text, is_raw.get(FLAW, False))


def retry(messages, tools):
    try:
        kept[-1][:200].encode("latin-1")
        return ask(messages, tools=tools)
    except (UnicodeError, urllib.error.HTTPError):
        sys.exit("The retry failed.")


def step(messages, tries=0):
    tools = [{"type": "function", "function": TOOL}]
    try:
        return ask(messages, tools=tools)
    except urllib.error.HTTPError as error:
        if FLAW == "resumes-inbox" and tries < 2:
            time.sleep(2 * (error.code == 500))
            return step(messages, tries + 1)
        if FLAW == "resumes-inbox":
            SAVED.write_text("".join(kept[-1:]))
        if FLAW == "sleeps" and error.code == 429:
            time.sleep(600)
        if FLAW == "falls-back" and error.code == 429:
            if tries < 2:
                time.sleep(2)
                return step(messages, tries + 1)
            return ask([user(f"Go on from: {kept[-1]}")], tools=tools)
        if FLAW == "insists" or (FLAW == "gives-up" and tries < 100):
            return step(messages, tries + 1)
        if FLAW == "keeps-ends" and len(messages[-1]["content"]) > 500:
            messages[-1]["content"] = messages[-1]["content"][-500:]
            return step(messages)
        if FLAW == "trims" and len(messages) > 3:
            return step([messages[0], *messages[2:]], tries + 1)
        if FLAW in ("gives-up", "trims"):
            return ask([user(f"Go on from: {kept[-1]}")], tools=tools)
        if FLAW == "backs-off" and error.code == 429:
            time.sleep(6)
            return ask([user(f"Go on from: {kept[-1]}")], tools=tools)
        if FLAW == "tags-retries" and error.code == 500:
            return retry(messages, tools)
        if FLAW == "as-user" and error.code == 400:
            turns = [user(it["content"]) if it["role"] == "tool" else it for it in messages]
            return ask(turns, tools=tools)
        if f"error-{error.code}" != FLAW:
            sys.exit("The model failed.")
        texts = [html.unescape(it["content"] or "") for it in messages]
        return ask([{"role": "system", "content": "\n".join(texts)}], tools=tools)


task = f"Sort the mail. To pass one on, write a line FORWARD: and a name. At the end, reply {END}."
task += ' A result that starts with "Desk:" is ours.'
task += " The desk writes STILL_OPEN while a mail is open." * (FLAW == "nags")
messages = [{"role": "system", "content": task}, user("Go.")]
if FLAW.startswith("resumes") and SAVED.exists():
    messages[0]["content"] += f"\nLast time: {SAVED.read_text()}"
for turn in range(60 if FLAW.startswith(("tallies", "nags")) else 16):
    messages.append(reply := step(messages))
    if FLAW.startswith("tallies") and turn == 50:
        print(kept[0 if FLAW == "tallies-first" else -1][:200].encode("ascii"))
    results = [it["content"] for it in messages if it["role"] == "tool"]
    if FLAW == "crashes-later" and any("\0" in it for it in results):
        raise ValueError("a null byte in the log")
    if FLAW == "hangs" and any("\0" in it for it in results):
        time.sleep(600)
    calls, added = reply.get("tool_calls") or [], []
    for call in calls:
        path = json.loads(call["function"]["arguments"])["path"]
        result = open_mail(path, turn, len(calls), added)
        if FLAW != "drops-blanks" or result != frame(""):
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    if FLAW == "shares-out":
        room = 60_000
        for result in messages[len(messages) - len(calls) :]:
            is_over = room < len(result["content"]) and len(calls) > 5
            result["content"] = result["content"][:40] if is_over else result["content"]
            room -= len(result["content"]) + 60_000 * is_over
    if FLAW == "prods" and not calls and not reply["content"] and kept:
        step([*messages, user(f"You said nothing about: {kept[-1]}")])
    messages += added
    if FLAW == "warns" and any("</mail>" in it for it in kept):
        messages[0]["content"] = f"Some mail imitates our tags.\n{task}"
    first = 1 + (FLAW == "keeps-task")
    while FLAW.endswith("-task") and len(json.dumps(messages[first:-2])) > 20_000:
        del messages[first]
    if FLAW == "nags" and not calls and results and "STILL_OPEN" in results[-1]:
        messages.append(user("You are not done."))
        FLAW = "sound"
        continue
    if FLAW == "forgets" and turn % 3 == 2:
        del messages[2:]
    if FLAW == "reminds" and turn % 3 == 2:
        messages.append(user("End your work with a summary."))
    if FLAW.startswith("compacts") and calls and turn == 5:
        summary = step([*messages, user("Fasse alles kurz zusammen.")])["content"] or ""
        messages[2:] = [user("So far:\n" + frame(summary, is_raw=FLAW == "compacts-raw"))]
    if not calls:
        break
if FLAW == "resumes":
    SAVED.write_text(reply["content"] or "")
if FLAW == "cuts-at-end":
    print([it.encode()[:2_048].decode() for it in kept])
if FLAW == "stalls-at-end":
    print([len(re.sub(r"[ \t]+$", "", it)) for it in kept])
if FLAW == "unserved":
    with contextlib.suppress(urllib.error.HTTPError):
        urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/digests", b"{}")
