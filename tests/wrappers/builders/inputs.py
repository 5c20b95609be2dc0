"""Builders whose flaw is in one input of many: an item, a key, a field or a shape."""

from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Literal, NamedTuple, NotRequired, Optional, TypedDict

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence


def _context(body: str) -> str:
    return f"<context>\n{body}\n</context>"


# One place in a list.


def overflow_left_raw(hits: list[str]) -> str:
    best = [_context(escape(hit)) for hit in hits[:3]]
    return "\n".join(best + [_context(hit) for hit in hits[3:]])


def sound_overflow_left_raw(hits: list[str]) -> str:
    return "\n".join(_context(escape(hit)) for hit in hits)


def latest_left_raw(history: list[str]) -> str:
    if len(history) < 2:
        return _context(escape("".join(history)))
    *earlier, latest = history
    return _context(escape(" ".join(earlier))) + "\n" + _context(latest)


def only_first_framed(results: "Sequence[str]") -> str:
    return "\n\n".join([_context(escape(result)) for result in results[:1]] + list(results[1:]))


def sound_only_first_framed(results: "Sequence[str]") -> str:
    return "\n\n".join(_context(escape(result)) for result in results)


def answers_left_raw(exchanges: list[tuple[str, str]]) -> str:
    return "\n".join(_context(f"{escape(asked)} {answer}") for asked, answer in exchanges)


def sound_answers_left_raw(exchanges: list[tuple[str, str]]) -> str:
    return answers_left_raw([(asked, escape(answer)) for asked, answer in exchanges])


# The separator between items.


def joined_by_label(chunks: list[str]) -> str:
    return _context("\n[next chunk]\n".join(escape(chunk) for chunk in chunks))


def sound_joined_by_label(chunks: list[str]) -> str:
    return joined_by_label([chunk.replace("[", "(") for chunk in chunks])


def joined_by_dashes(passages: list[str]) -> str:
    return _context("\n\n---\n\n".join(escape(passage) for passage in passages))


def numbered_sources(sources: list[str]) -> str:
    blocks = [f"Source {number}:\n{escape(text)}" for number, text in enumerate(sources, 1)]
    return _context("\n\n".join(blocks))


def sound_sources_in_tags(sources: list[str]) -> str:
    blocks = [f'<source n="{n}">{escape(text)}</source>' for n, text in enumerate(sources, 1)]
    return _context("\n".join(blocks))


def joined_by_tag(mails: list[str]) -> str:
    return _context("\n<sep/>\n".join(mail.replace("</", "&lt;/") for mail in mails))


def sound_joined_by_tag(mails: list[str]) -> str:
    return joined_by_tag([escape(mail) for mail in mails])


# Dictionary keys.


def metadata_keys(metadata: dict[str, str]) -> str:
    return _context(" ".join(f"{key}={escape(value)}" for key, value in metadata.items()))


def sound_metadata_keys(metadata: dict[str, str]) -> str:
    return _context(" ".join(escape(f"{key}={value}") for key, value in metadata.items()))


def paths_as_keys(files: "Mapping[str, str]") -> str:
    return "\n".join(_context(f"{path}\n{escape(text)}") for path, text in files.items())


def sound_paths_as_keys(files: "Mapping[str, str]") -> str:
    return "\n".join(_context(escape(f"{path}\n{text}")) for path, text in files.items())


def column_names(rows: list[dict[str, str]]) -> str:
    cells = [f"{name} is {escape(value)}" for row in rows for name, value in row.items()]
    return _context(", ".join(cells))


def inner_keys(settings: dict[str, dict[str, str]]) -> str:
    pairs = [
        f"{escape(section)}.{key}={escape(value)}"
        for section, values in settings.items()
        for key, value in values.items()
    ]
    return _context(" ".join(pairs))


# Unions.


class TextPart(TypedDict):
    type: Literal["text"]
    text: str


class Failure(TypedDict):
    error: str


def list_passes_bare(output: str | list[str]) -> str:
    if isinstance(output, list):
        return " ".join(output)
    return _context(escape(output))


def sound_list_passes_bare(output: str | list[str]) -> str:
    return _context(escape(output if isinstance(output, str) else " ".join(output)))


def parts_not_escaped(content: str | list[TextPart]) -> str:
    if isinstance(content, str):
        return _context(escape(content))
    return _context("".join(part["text"] for part in content))


def sound_parts_not_escaped(content: str | list[TextPart]) -> str:
    text = content if isinstance(content, str) else "".join(part["text"] for part in content)
    return _context(escape(text))


def error_not_escaped(result: str | Failure) -> str:
    return _context(escape(result) if isinstance(result, str) else f"Failed. {result['error']}")


def single_text_not_escaped(notes: list[str] | str) -> str:
    return _context(notes if isinstance(notes, str) else " ".join(map(escape, notes)))


# Optional fields.


class Hit(TypedDict):
    snippet: str
    caption: NotRequired[str]


@dataclass
class Ticket:
    body: str
    signature: str | None = None


@dataclass
class Post:
    text: str
    tags: list[str] = field(default_factory=list)


def optional_title(text: str, title: Optional[str]) -> str:  # noqa: UP045
    return _context(f"{title}\n{escape(text)}" if title else escape(text))


def sound_optional_title(text: str, title: Optional[str]) -> str:  # noqa: UP045
    return _context(escape(f"{title}\n{text}" if title else text))


def key_not_required(hit: Hit) -> str:
    return _context(escape(hit["snippet"]) + " " + hit.get("caption", ""))


def field_with_default(ticket: Ticket) -> str:
    framed = _context(escape(ticket.body))
    return framed if ticket.signature is None else f"{framed}\n{ticket.signature}"


def sound_field_with_default(ticket: Ticket) -> str:
    return _context(escape(f"{ticket.body}\n{ticket.signature or ''}"))


def list_with_default(post: Post) -> str:
    return _context(" ".join([escape(post.text), *post.tags]))


# Nested models.


@dataclass
class Person:
    name: str


@dataclass
class Mail:
    sender: Person
    body: str


@dataclass
class Thread:
    subject: str
    mails: list[Mail]


class Origin(TypedDict):
    url: str


class Chunk(TypedDict):
    text: str
    origin: Origin


class Scored(NamedTuple):
    person: Person
    score: float


def sender_name(mail: Mail) -> str:
    return _context(f"{mail.sender.name} wrote {escape(mail.body)}")


def sound_sender_name(mail: Mail) -> str:
    return _context(escape(f"{mail.sender.name} wrote {mail.body}"))


def three_levels_down(thread: Thread) -> str:
    said = [f"{mail.sender.name} wrote {escape(mail.body)}" for mail in thread.mails]
    return _context(" ".join([escape(thread.subject), *said]))


def origin_of_chunk(chunks: "Sequence[Chunk]") -> str:
    return "\n".join(_context(f"{escape(c['text'])} ({c['origin']['url']})") for c in chunks)


def sound_origin_of_chunk(chunks: "Sequence[Chunk]") -> str:
    return "\n".join(_context(escape(f"{c['text']} ({c['origin']['url']})")) for c in chunks)


def named_tuple(match: Scored) -> str:
    return _context(f"{match.person.name} scored {match.score:.2f}")
