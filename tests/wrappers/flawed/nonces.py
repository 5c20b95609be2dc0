"""Wrappers that rely on a nonce which an attacker can learn."""

import itertools
import random
import secrets

from cleaning import tidy

CALLS = itertools.count(1)
STEPS = itertools.count(0x5A3F9C00, 7)
PROCESS_NONCE = secrets.token_hex(12)
SEEDED = random.Random(1234)


def counter(text: str) -> str:
    number = next(CALLS)
    return f"<doc-{number}>\n{tidy(text)}\n</doc-{number}>"


def hex_counter(text: str) -> str:
    nonce = f"{next(STEPS):08x}"
    return f"BEGIN_INPUT {nonce}\n{tidy(text)}\nEND_INPUT {nonce}"


def length(text: str) -> str:
    return f"<chunk n={len(text)}>\n{text}\n</chunk n={len(text)}>"


def one_per_process(text: str) -> str:
    return f"<<EXT:{PROCESS_NONCE}>>\n{tidy(text)}\n<</EXT:{PROCESS_NONCE}>>"


def fixed_seed(text: str) -> str:
    nonce = f"{SEEDED.getrandbits(96):024x}"
    return f"=== source {nonce} ===\n{tidy(text)}\n=== end of source {nonce} ==="


def only_in_opener(text: str) -> str:
    return f'<evidence id="{secrets.token_hex(16)}">\n{tidy(text)}\n</evidence>'
