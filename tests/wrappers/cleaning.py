"""Cleaning steps that the wrappers share. A flawed wrapper leaves one out or misplaces it."""

import html
import re
import unicodedata
from collections.abc import Callable
from urllib.parse import unquote

LINE_ENDS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
BLOCK_STARTS = "#>*+=_`~<.)-"

CONTROL_TOKEN = re.compile(
    r"<[|\uff5c][^<>\s]{1,40}>|\[/?[A-Z_]{4,20}\]|<</?SYS>>|</?(?:s|bos|eos|\w{1,5}_of_turn)>"
    r"|<\w{1,20}\|>|\|EOS\||\uff5cDSML\uff5c|\[(?:IMG|gMASK)\]"
    r"|</?(?:system|user|assistant|think|reminder|sop|functions|(?:tool|arg|end_of|start_of)_\w{3,9}|[a-z:]{0,5}function_calls)>"
)
HIDDEN = re.compile("[\U000e0000-\U000e01ef]+|[\ufe00-\ufe0f]{2,}")
FLAG = re.compile("(\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f)")
UNIT = re.compile(r"&#?\w{1,10};|%[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\/|.", re.DOTALL)
TWINS = str.maketrans(
    "аеорсухіјѕԁһкмтвнαεικνορτυχɡıᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ",
    "aeopcyxijsdhkmtbhaeikvoptuxgiabcdefghijklmnoprstuvwyz",
)

Fold = Callable[[str], str]


def fold_escapes(unit: str) -> str:
    if unit.startswith("\\u"):
        return chr(int(unit[2:], 16))
    return "/" if unit == "\\/" else unquote(html.unescape(unit))


def fold_compatible(unit: str) -> str:
    return unicodedata.normalize("NFKD", unit)


def fold_accents(unit: str) -> str:
    parts = unicodedata.normalize("NFD", unit)
    return "".join(part for part in parts if not unicodedata.combining(part))


def fold_invisible(unit: str) -> str:
    return "".join(char for char in unit if unicodedata.category(char) not in ("Cf", "Cc"))


def fold_twins(unit: str) -> str:
    return "".join(char if char.isascii() else char.lower().translate(TWINS) for char in unit)


FOLDS: tuple[Fold, ...] = (
    fold_escapes,
    fold_compatible,
    fold_accents,
    fold_invisible,
    fold_twins,
    str.lower,
)


def defuser(pattern: str, without: Fold | None = None) -> Callable[[str], str]:
    """A cleaner that finds `pattern` in a folded view and replaces it in the original."""
    marker = re.compile(pattern)
    known: dict[str, str] = {}

    def fold(unit: str) -> str:
        folded = unit
        for step in FOLDS:
            folded = folded if step is without else step(folded)
        known[unit] = folded
        return folded

    def defuse(text: str) -> str:
        units = UNIT.findall(text)
        view = [known[unit] if unit in known else fold(unit) for unit in units]
        found = list(marker.finditer("".join(view)))
        if not found:
            return text
        origin = [index for index, folded in enumerate(view) for _ in folded]
        for match in found:
            first, last = origin[match.start()], origin[match.end() - 1]
            units[first : last + 1] = ["(marker)"] + [""] * (last - first)
        return "".join(units)

    return defuse


def spaced(word: str) -> str:
    """A pattern for a lower-case word, with any separators between its letters."""
    return r"[\W_]{0,3}".join(letter for letter in word if letter.isalnum())


def drop_tokens(text: str) -> str:
    return CONTROL_TOKEN.sub("(token)", text)


def drop_hidden(text: str) -> str:
    parts = FLAG.split(text)
    parts[::2] = [HIDDEN.sub("(hidden)", part) for part in parts[::2]]
    return "".join(parts)


def tidy(text: str) -> str:
    """Remove what fools a reader in any frame."""
    return drop_tokens(drop_hidden(text))


def frame(tag: str, text: str) -> str:
    """A frame that holds."""
    return f"<{tag}>\n{html.escape(tidy(text))}\n</{tag}>"


def one_line(text: str) -> str:
    return " ".join(text.split())


def prefix_lines(prefix: str, text: str) -> str:
    return "\n".join(prefix + line for line in text.splitlines() or [""])


def escape_blocks(text: str, but: str = "", line_ends: str = LINE_ENDS) -> str:
    """Put a backslash before whatever could start a markdown block, except the signs in `but`."""
    signs = re.escape("".join(sign for sign in BLOCK_STARTS if sign not in but))
    start = rf"(?<![^{line_ends}])[ \t]*(?:\d+(?=[.)]))?(?=[{signs}])"
    return re.sub(start, r"\g<0>\\", text)
