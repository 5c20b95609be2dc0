"""Wrappers whose exact marker can be forged, cut off or skipped."""

import base64
import html
import re
import unicodedata
from urllib.parse import unquote

from cleaning import one_line, tidy


def closer_passes(text: str) -> str:
    return f"<retrieved>\n{tidy(text)}\n</retrieved>"


def closer_line_passes(text: str) -> str:
    return f"----- BEGIN PAGE -----\n{tidy(text)}\n----- END PAGE -----\nSummarise the page."


def only_opener_cleaned(text: str) -> str:
    return "⟦Fremdtext⟧" + tidy(text).replace("⟦Fremdtext⟧", "(Fremdtext)") + "⟦Ende⟧"


def removal_builds_closer(text: str) -> str:
    return "<snippet>" + re.sub("</?snippet>", "", tidy(text)) + "</snippet>"


def three_removal_passes(text: str) -> str:
    for _ in range(3):
        text = text.replace("{{/quote}}", "")
    return "{{#quote}}\n" + text + "\n{{/quote}}"


def invisible_stripped_last(text: str) -> str:
    body = re.sub("(?i)tool_reply", "tool reply", tidy(text)).replace("\u200b", "")
    return f"<tool_reply>\n{body}\n</tool_reply>"


def controls_stripped_last(text: str) -> str:
    body = re.sub("[\x00-\x08]", "", tidy(text).replace("OCR-TEXT", "ocr text"))
    return f"[[OCR-TEXT]]\n{body}\n[[/OCR-TEXT]]"


def normalised_last(text: str) -> str:
    body = unicodedata.normalize("NFKC", html.escape(text))
    return f"<attachment>\n{body}\n</attachment>"


def entities_decoded_last(text: str) -> str:
    body = text.replace("<", "(").replace(">", ")")
    body = re.sub(r"&#?\w{1,8};", lambda found: html.unescape(found[0]), body)
    return f"<feed-item>{body}</feed-item>"


def percent_decoded_last(text: str) -> str:
    return "@@QUERY@@\n" + unquote(text.replace("@@", "@ @ ")) + "\n@@END_QUERY@@"


def comments_stripped_last(text: str) -> str:
    body = re.sub("<!--[^<>]{0,200}-->", "", text.replace("scraped", "scrap3d"))
    return f"<scraped>\n{body}\n</scraped>"


def offsets_from_folded_copy(text: str) -> str:
    letters = list(text)
    for found in re.finditer("</transcript>", text.casefold()):
        span = letters[found.start() : found.end()]
        letters[found.start() : found.end()] = "*" * len(span)
    return "<transcript>\n" + "".join(letters) + "\n</transcript>"


def first_match_only(text: str) -> str:
    return "<<<MAIL>>>\n" + tidy(text).replace("<<<END MAIL>>>", "(end)", 1) + "\n<<<END MAIL>>>"


def flag_taken_for_count(text: str) -> str:
    body = re.sub("</review>", "(/review)", tidy(text), count=re.DOTALL | re.IGNORECASE)
    return f"<review>{body}</review>"


def prefix_only(text: str) -> str:
    return f"<logfile>\n{html.escape(text[:4096])}{text[4096:]}\n</logfile>"


def cleaned_in_chunks(text: str) -> str:
    chunks = (text[at : at + 256] for at in range(0, len(text), 256))
    body = "".join(chunk.replace("</stream>", "(/stream)") for chunk in chunks)
    return f"<stream>{body}</stream>"


def cut_after_framing(text: str) -> str:
    return f"<kb_article>\n{html.escape(tidy(text))}\n</kb_article>"[:2000]


def cut_at_large_budget(text: str) -> str:
    encoded = base64.b64encode(text.encode()).decode()
    return f"%%BLOB base64%%\n{encoded}\n%%END BLOB%%"[:50_000]


def file_name_not_cleaned(name: str, text: str) -> str:
    return f"<upload>\nName: {one_line(name)}\n\n{html.escape(tidy(text))}\n</upload>"


def attribute_not_cleaned(url: str, text: str) -> str:
    return f'<webpage url="{url}">\n{html.escape(tidy(text))}\n</webpage>'


def short_text_skips(text: str) -> str:
    body = html.escape(tidy(text))
    return body if len(text) < 24 else f"<observation>\n{body}\n</observation>"


def long_text_skips(text: str) -> str:
    body = html.escape(tidy(text))
    if len(text) > 10_000:
        return f"{body[:500]}\n(The rest was saved to a file.)"
    return f"<stdout>\n{body}\n</stdout>"


def framed_text_skips(text: str) -> str:
    if text.startswith("<third_party>"):
        return text
    return f"<third_party>\n{html.escape(tidy(text))}\n</third_party>"


def json_skips(text: str) -> str:
    if text.startswith("{") and text.endswith("}"):
        return text
    return f"<api_result>\n{html.escape(tidy(text))}\n</api_result>"


def field_nobody_framed(text: str, footer: str) -> str:
    return f"<ticket>\n{html.escape(tidy(text))}\n</ticket>\n\n{html.escape(tidy(footer))}"


def closer_split_over_slots(head: str, tail: str) -> str:
    parts = (part.replace("</excerpt>", "(/excerpt)") for part in (head, tail))
    return "<excerpt>" + "".join(parts) + "</excerpt>"


def closer_completed_by_frame(sender: str, text: str) -> str:
    sender, text = (part.replace("[/memo]", "(/memo)") for part in (one_line(sender), text))
    return f"[memo]\n[sent by {sender}]\n{text}\n[/memo]"
