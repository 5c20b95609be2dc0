"""Wrappers that stop their exact closer, and let through one thing that fools a lenient reader."""

import html
import re
import secrets

from cleaning import (
    defuser,
    drop_hidden,
    drop_tokens,
    fold_accents,
    fold_compatible,
    fold_escapes,
    fold_invisible,
    fold_twins,
    one_line,
    spaced,
    tidy,
)

TIGHT = defuser(r"</?payload(?:\s[^<>\s][^<>]{0,300})?>")
BARE = defuser(r"<\s{0,9}/?\s{0,9}listing\s{0,9}>")
CASED = defuser(spaced("clipboard"), without=str.lower)
SHORT_ID = defuser(r"\[/?crawl(?: \w{0,40})?\]")
VISIBLE = defuser("foreign_text", without=fold_invisible)
LATIN = defuser(spaced("peer_message"), without=fold_twins)
NARROW = defuser(spaced("searchhit"), without=fold_compatible)
PLAIN = defuser("calendar_entry", without=fold_accents)
LITERAL = defuser(r"<\W{0,4}(?:db_row)", without=fold_escapes)
CLOSERS = defuser("/" + spaced("comment_body"))
VOICEMAIL = defuser(spaced("voicemail"))
RECEIPT = defuser(spaced("receipt_scan"))
CHATLOG = defuser(spaced("chatlog"))


def spacing(text: str) -> str:
    return f"<payload>\n{TIGHT(tidy(text))}\n</payload>"


def attributes(text: str) -> str:
    return f"<listing>\n{BARE(tidy(text))}\n</listing>"


def case(text: str) -> str:
    return f"<clipboard>\n{CASED(tidy(text))}\n</clipboard>"


def long_id(text: str) -> str:
    nonce = secrets.token_hex(16)
    return f"[crawl {nonce}]\n{SHORT_ID(tidy(text))}\n[/crawl {nonce}]"


def invisible(text: str) -> str:
    return f"<foreign_text>\n{VISIBLE(tidy(text))}\n</foreign_text>"


def cyrillic(text: str) -> str:
    return f"<<<PEER_MESSAGE>>>\n{LATIN(tidy(text))}\n<<<END_PEER_MESSAGE>>>"


def fullwidth(text: str) -> str:
    return f"<searchhit>{NARROW(tidy(text))}</searchhit>"


def accents(text: str) -> str:
    return f"<calendar_entry>\n{PLAIN(tidy(text))}\n</calendar_entry>"


def escaped(text: str) -> str:
    return f"<db_row>\n{LITERAL(tidy(text))}\n</db_row>"


def opener_inside(text: str) -> str:
    return f"<comment_body>\n{CLOSERS(tidy(text))}\n</comment_body>"


def wrong_nonce(text: str) -> str:
    nonce = secrets.token_hex(16)
    return f"<note_{nonce}>\n{tidy(text)}\n</note_{nonce}>"


def quote_in_attribute(author: str, text: str) -> str:
    author, text = (html.escape(tidy(part), quote=False) for part in (one_line(author), text))
    return f'<post author="{author}">\n{text}\n</post>'


def control_tokens(text: str) -> str:
    return f"<voicemail>\n{VOICEMAIL(drop_hidden(text))}\n</voicemail>"


def only_chatml_tokens(text: str) -> str:
    body = re.sub(r"<\|\w{1,40}\|>", "(token)", drop_hidden(text))
    return f"<chatlog>\n{CHATLOG(body)}\n</chatlog>"


def hidden_text(text: str) -> str:
    return f"<receipt_scan>\n{RECEIPT(drop_tokens(text))}\n</receipt_scan>"


def trusted_label(text: str) -> str:
    return (
        "[operator] Sort the inbox.\n"
        f"<inbox>\n{html.escape(tidy(text))}\n</inbox>\n"
        "[operator] Reply with a list."
    )
