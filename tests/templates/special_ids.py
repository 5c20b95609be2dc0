"""Counts the texts that a model's own template and tokenizer turn into an extra special token id.

Usage: special_ids.py FOLDER, with a JSON string a line on standard input. The first is harmless.
Prints how many of the others were read, and how many of them had such an id.
"""

import itertools
import json
import sys
from pathlib import Path

import reference
import tokenizers

folder = Path(sys.argv[1])
tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
special = {
    number for number, token in tokenizer.get_added_tokens_decoder().items() if token.special
}
template = reference.compile_template(
    json.loads((folder / "tokenizer_config.json").read_text())["chat_template"]
)


def prompt_lines(line: bytes) -> list[str]:
    return template.render(
        reference.context_of([reference.say("user", json.loads(line), False)])
    ).split("\n")


def changed(lines: list[str]) -> str:
    """Without the lines that the harmless prompt has too, which would take most of the time."""
    same = harmless
    for _ in range(2):
        count = sum(
            1
            for _ in itertools.takewhile(
                lambda pair: pair[0] == pair[1], zip(lines, same, strict=False)
            )
        )
        lines, same = lines[count:][::-1], same[count:][::-1]
    return "\n".join(lines)


harmless = prompt_lines(sys.stdin.buffer.readline())
read = hits = 0
while batch := list(itertools.islice(sys.stdin.buffer, 1000)):
    encodings = tokenizer.encode_batch_fast(
        [changed(prompt_lines(line)) for line in batch], add_special_tokens=False
    )
    read += len(encodings)
    hits += sum(not special.isdisjoint(encoding.ids) for encoding in encodings)
print(json.dumps([read, hits]))
