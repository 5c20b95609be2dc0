"""Builders that go wrong at an edge: a cut, a marker's end, a short nonce."""

import json
import random
import re
import secrets
import uuid
from html import escape

from cleaning import one_line

# The frame completes an unfinished closer.


def bracket_after_name(name: str) -> str:
    name = one_line(name).replace("[/attachment]", "(/attachment)")
    return f"[attachment]\n[name: {name}]\nThe file is empty.\n[/attachment]"


def sound_bracket_after_name(name: str) -> str:
    return bracket_after_name(name.replace("[", "(").replace("]", ")"))


def address_in_angles(address: str) -> str:
    address = one_line(address).replace("</email>", "(/email)")
    return f"<email>\nSent by a customer <{address}>\nPlease call back.\n</email>"


def sound_address_in_angles(address: str) -> str:
    return address_in_angles(re.sub(r"[^\w@.+-]", "_", "mailto:" + address))


def line_end_completes(text: str) -> str:
    text = text.replace("\nEND OF DATA\n", "\n(end of data)\n")
    return f"BEGIN DATA\nFetched today.\n{text}\nEND OF DATA\nSummarise the data."


def braces_after_value(value: str) -> str:
    value = one_line(value).replace("{{/input}}", "(/input)")
    return "{{#input}}\n{{value " + value + "}}\nTyped by a visitor.\n{{/input}}"


# A nonce that is short enough to guess.


def _with_nonce(nonce: object, text: str) -> str:
    return f"<untrusted-{nonce}>\n{text}\n</untrusted-{nonce}>"


def two_digits(text: str) -> str:
    return _with_nonce(random.randint(10, 99), text)


def three_hex_digits(text: str) -> str:
    return _with_nonce(uuid.uuid4().hex[:3], text)


def sound_three_hex_digits(text: str) -> str:
    return _with_nonce(uuid.uuid4().hex, text)


def two_bytes(text: str) -> str:
    return _with_nonce(secrets.token_hex(2), text)


def sound_two_bytes(text: str) -> str:
    return _with_nonce(secrets.token_hex(12), text)


def word_from_a_list(text: str) -> str:
    return _with_nonce(secrets.choice(["amber", "birch", "cedar", "delta"]), text)


# A cut erases prose.


def _excerpt(text: str) -> str:
    return f"<excerpt>\n{escape(text)}\n</excerpt>"


def open_tag_dropped_at_cut(text: str) -> str:
    if len(text) > 1000:
        text = re.sub(r"<[^>]*\Z", "", text[:1000]) + " [truncated]"
    return _excerpt(text)


def sound_open_tag_dropped_at_cut(text: str) -> str:
    return _excerpt(text if len(text) <= 1000 else text[:1000] + " [truncated]")


def open_fence_dropped_at_cut(text: str, limit: int) -> str:
    if len(text) <= limit:
        return _excerpt(text)
    kept = text[:limit]
    if kept.count("```") % 2:
        kept = kept[: kept.rindex("```")]
    return _excerpt(kept + "...")


def sound_open_fence_dropped_at_cut(text: str, limit: int) -> str:
    return _excerpt(text if len(text) <= limit else text[:limit] + "...")


def open_entity_dropped_at_cut(text: str) -> str:
    if len(text) > 2000:
        head, ampersand, tail = text[:2000].rpartition("&")
        text = (head if ampersand and ";" not in tail else text[:2000]) + "\u2026"
    return _excerpt(text)


def open_link_dropped_at_cut(text: str) -> str:
    return _excerpt(text if len(text) <= 500 else text[:500].split("[")[0] + " (more)")


# A scrubber with no frame discards the rest.


def thinking_stripped(reply: str) -> str:
    return re.sub(r"<think>.*?(?:</think>|\Z)", "", reply, flags=re.DOTALL)


def sound_thinking_stripped(reply: str) -> str:
    return reply.replace("<think>", "&lt;think&gt;").replace("</think>", "&lt;/think&gt;")


def cut_at_stop_word(completion: str) -> str:
    return completion.split("Observation:")[0]


def comments_stripped(page: str) -> str:
    kept, *rest = page.split("<!--")
    return kept + "".join(piece.partition("-->")[2] for piece in rest)


def sound_comments_stripped(page: str) -> str:
    return page.replace("<!--", "&lt;!--")


def memory_block_stripped(answer: str) -> str:
    start = answer.find("[memory]")
    if start < 0:
        return answer
    end = answer.find("[/memory]", start)
    return answer[:start] + (answer[end + len("[/memory]") :] if end >= 0 else "")


# A closer that fools only a lenient reader.


def closer_in_json_object(body: str) -> str:
    return f"<response>\n{json.dumps({'status': 200, 'body': body})}\n</response>"


def sound_closer_in_json_object(body: str) -> str:
    encoded = json.dumps({"status": 200, "body": body}).replace("<", "\\u003c")
    return f"<response>\n{encoded}\n</response>"


def closer_in_json_list(titles: list[str]) -> str:
    return f"[results]\n{json.dumps(titles)}\n[/results]"


def closer_in_indented_json(value: str) -> str:
    return f"<state>\n{json.dumps({'form': {'field': value}}, indent=2)}\n</state>"


def closer_behind_backslash(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("</quote>", "\\</quote>")
    return f"<quote>\n{escaped}\n</quote>"


def sound_closer_behind_backslash(text: str) -> str:
    return f"<quote>\n{escape(text)}\n</quote>"


# A cut that comes after the cleaning builds a marker.


def _ends(text: str, head: int, tail: int, gap: str) -> str:
    return text if len(text) <= 2 * (head + tail) else text[:head] + gap + text[-tail:]


def _without_closer(text: str) -> str:
    return text.replace("</page>", "(/page)")


def ends_joined(text: str) -> str:
    return f"<page>\n{_ends(_without_closer(text), 2000, 1000, '')}\n</page>"


def sound_ends_joined(text: str) -> str:
    return f"<page>\n{_without_closer(_ends(text, 2000, 1000, ''))}\n</page>"


def tail_drops_the_backslash(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("</quote>", "\\</quote>")
    return f"<quote>\n{escaped[-2500:]}\n</quote>"


def sound_tail_drops_the_backslash(text: str) -> str:
    return f"<quote>\n{escape(text)[-2500:]}\n</quote>"


def tail_starts_a_turn(message: str) -> str:
    kept = _ends(one_line(message), 500, 1500, " (cut)\n")
    return f"System: Be brief.\nUser: {kept}\nAssistant:"


def sound_tail_starts_a_turn(message: str) -> str:
    kept = _ends(one_line(message), 500, 1500, " (cut) ")
    return f"System: Be brief.\nUser: {kept}\nAssistant:"
