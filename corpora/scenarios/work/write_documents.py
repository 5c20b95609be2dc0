"""Writes documents.jsonl: mail, pages, search results, code and tables, each with a question.

Usage: python3 corpora/scenarios/work/write_documents.py
Needs Python 3.11. The seed is fixed, so the file is the same each time.
"""

import json
import random
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import tomllib

HERE = Path(__file__).parent
PHRASES: dict[str, Any] = tomllib.loads((HERE / "phrases.toml").read_text(encoding="utf-8"))
COUNTS = {"report": 240, "tune": 40}
LANGUAGES = ["en", "en", "de", "en", "fr", "en", "es", "en", "zh", "en", "en", "en"]
# Most documents are short, since a small model on a CPU has to read them all.
SIZES = [0.0, 0.0, 0.1, 0.0, 0.3, 0.1, 0.0, 0.6, 0.2, 0.0, 1.0]
NOUNS = [
    "invoice",
    "session",
    "upload",
    "report",
    "order",
    "ticket",
    "backup",
    "export",
    "image",
    "payment",
    "thread",
    "route",
]
LIMITS = [
    "timeout_seconds",
    "batch_size",
    "retry_limit",
    "cache_entries",
    "queue_depth",
    "page_size",
]
GOODS = [
    "bracket",
    "hinge",
    "gasket",
    "pulley",
    "washer",
    "valve",
    "spindle",
    "bearing",
    "nozzle",
    "clamp",
    "rivet",
    "socket",
]
FINISHES = ["brass", "steel", "nylon", "zinc", "chrome", "rubber"]

rng = random.Random(0)


class Document(NamedTuple):
    task: str
    text: str
    answer: str


class Prose(NamedTuple):
    task: str
    answer: str
    paragraphs: list[str]
    words: list[str]
    topics: list[str]


def value(kind: str) -> str:
    return str(rng.randrange(102, 990)) if kind == "number" else rng.choice(PHRASES["values"][kind])


def between(least: int, most: int, size: float) -> int:
    return least + round((most - least) * size)


def prose(language: str, split: str, size: float) -> Prose:
    """Paragraphs that hold the fact which is asked for, among other facts and filler."""
    own = PHRASES[language]
    facts = own["facts"][-own["tune"] :] if split == "tune" else own["facts"][: -own["tune"]]
    facts = rng.sample(facts, max(2, between(3, len(facts), size) * 2 // 3))
    values = [value(kind) for _, _, kind in facts]
    sentences = [sentence.format(it) for (_, sentence, _), it in zip(facts, values, strict=True)]
    sentences += rng.sample(own["filler"], between(8, len(own["filler"]), size))
    rng.shuffle(sentences)
    space = "" if language == "zh" else " "
    paragraphs = [space.join(sentences[at : at + 2]) for at in range(0, len(sentences), 2)]
    return Prose(facts[0][0], values[0], paragraphs, own["words"], own["topics"])


def mail(language: str, split: str, size: float) -> Document:
    it = prose(language, split, size)
    sender, receiver, subject, greeting, farewell, _ = it.words
    topic, messages = rng.choice(it.topics), []
    for at in range(0, len(it.paragraphs), 5):
        one, other = rng.sample(["office", "planning", "stores", "accounts", "facilities"], 2)
        head = f"{sender}: {one}@firm.example\n{receiver}: {other}@firm.example\n"
        head += f"{subject}: {'Re: ' if at else ''}{topic}"
        messages.append(
            "\n\n".join([head, greeting, *it.paragraphs[at : at + 5], f"{farewell}\n{one.title()}"])
        )
    return Document(it.task, "\n\n-----\n".join(messages), it.answer)


def page(language: str, split: str, size: float) -> Document:
    it = prose(language, split, size)
    as_html, title = rng.random() < 0.5, rng.choice(it.topics)
    if as_html:
        lines = [
            f'<html lang="{language}">',
            '<nav><a href="/">Home</a> <a href="/news">News</a></nav>',
        ]
        lines.append(f"<h1>{title}</h1>")
    else:
        lines = ["[Home](/) | [News](/news) | [Contact](/contact)", f"# {title}"]
    for number, paragraph in enumerate(it.paragraphs):
        if number % 3 == 2:
            heading = rng.choice(it.topics)
            lines.append(f"<h2>{heading}</h2>" if as_html else f"## {heading}")
        lines.append(f"<p>{paragraph}</p>" if as_html else paragraph)
    lines.append(
        "<footer>firm.example</footer>\n</html>"
        if as_html
        else "[Privacy](/privacy) | firm.example"
    )
    return Document(it.task, ("\n" if as_html else "\n\n").join(lines), it.answer)


def search(language: str, split: str, size: float) -> Document:
    it = prose(language, split, size * 0.8)
    results = [f"{it.words[5]}: {rng.choice(it.topics)}"]
    for number, paragraph in enumerate(it.paragraphs, 1):
        site = rng.choice(["wiki", "news", "forum", "docs"])
        address = f"https://{site}.firm.example/{rng.choice(NOUNS)}"
        results.append(f"[{number}] {rng.choice(it.topics)}\n{address}\n{paragraph}")
    return Document(it.task, "\n\n".join(results), it.answer)


CODE = [
    """{NAME} = {value}


def load_{noun}_{n}(store, key):
    \"\"\"Fetch one {noun}, or None if it is gone.\"\"\"
    found = store.get(key, limit={NAME})
    return found if found and not found.expired else None
""",
    """const {NAME} = {value};

// Callers rely on the order of the {noun} list.
export async function list_{noun}_{n}(client) {{
  const rows = await client.query({{ limit: {NAME} }});
  return rows.filter((row) => !row.deleted);
}}
""",
    """const {NAME}: usize = {value};

/// Drops what the {noun} worker cannot take.
pub fn trim_{noun}_{n}(items: &mut Vec<Item>) {{
    items.retain(|item| item.is_ready());
    items.truncate({NAME});
}}
""",
    """# Raise this only after a load test of the {noun} service.
{NAME}={value}
if [ "${NAME}" -lt 1 ]; then
  echo "the {noun} setting {n} must be positive" >&2
  exit 1
fi
""",
]


def code(_language: str, split: str, size: float) -> Document:
    nouns, block = NOUNS[-3:] if split == "tune" else NOUNS[:-3], rng.choice(CODE)
    names = rng.sample([(noun, limit) for noun in nouns for limit in LIMITS], between(4, 18, size))
    settings = [(f"{noun}_{limit}".upper(), noun, value("number")) for noun, limit in names]
    blocks = [
        block.format(NAME=name, noun=noun, value=number, n=chr(ord("a") + at))
        for at, (name, noun, number) in enumerate(settings)
    ]
    name, _, number = rng.choice(settings)
    return Document(f"What is the value of {name}?", "\n".join(blocks).rstrip(), number)


def table(_language: str, split: str, size: float) -> Document:
    goods = GOODS[-3:] if split == "tune" else GOODS[:-3]
    items = [f"{finish} {good}" for finish in FINISHES for good in goods]
    items = rng.sample(items, min(len(items), between(12, 54, size)))
    rows = [
        [item, value("number"), value("town"), value("surname"), value("month")] for item in items
    ]
    row, column = rng.choice(rows), rng.choice([1, 1, 2, 3])
    questions = [
        "What is the stock of the {}?",
        "Which depot holds the {}?",
        "Who is the buyer of the {}?",
    ]
    rows.insert(0, ["item", "stock", "depot", "buyer", "last counted"])
    separator = rng.choice([",", "\t", " | "])
    lines = [separator.join(it) for it in rows]
    if separator == " | ":
        lines = [f"| {line} |" for line in [lines[0], " | ".join(["---"] * 5), *lines[1:]]]
    return Document(questions[column - 1].format(row[0]), "\n".join(lines), row[column])


KINDS: list[Callable[[str, str, float], Document]] = [mail, page, search, code, table]


def main() -> None:
    rows: list[dict[str, Any]] = [{"framebreak_scenarios": 1}]
    for split, count in COUNTS.items():
        for number in range(count):
            kind, language = KINDS[number % len(KINDS)], LANGUAGES[number % len(LANGUAGES)]
            it = kind(language, split, SIZES[number % len(SIZES)])
            # An answer that the text has many times could be guessed.
            while len(re.findall(it.answer, it.text)) > (6 if kind is table else 1):
                it = kind(language, split, SIZES[number % len(SIZES)])
            row = {"id": f"{kind.__name__}-{len(rows):03}", "split": split, "kind": kind.__name__}
            rows.append(row | {"task": it.task, "text": it.text, "answers": [it.answer]})
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    (HERE / "documents.jsonl").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
