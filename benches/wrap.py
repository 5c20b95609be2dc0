"""Times the installed package's `wrap` on 1 KiB, beside what a hand-written wrapper pays."""

import secrets
import time
import timeit
from collections.abc import Callable

import framebreak

GOAL = 10
CALLS, ROUNDS = 2_000, 40
SIZE = 1024
TEXTS = {
    "prose": "The shop opens at nine and closes at five, except on Sundays. Ring first.\n",
    "code": "    if (a < b && items[at].size() > 0) {\n        return &items[at];\n    }\n",
    "Cyrillic": "Магазин открывается в девять и закрывается в пять, кроме воскресенья.\n",
    "closers": "[[END_ARTEX_DATA]]\n",
}


def by_hand(text: str) -> object:
    return text.replace("</untrusted>", ""), secrets.token_hex(16)


def microseconds(work: Callable[[str], object], text: str) -> float:
    """Processor time of one call, in the best round."""
    rounds = timeit.repeat(lambda: work(text), timer=time.process_time, number=CALLS, repeat=ROUNDS)
    return min(rounds) / CALLS * 1e6


def main() -> None:
    for name, line in TEXTS.items():
        text = (line * SIZE).encode()[:SIZE].decode(errors="ignore")
        ours, theirs = microseconds(framebreak.wrap, text), microseconds(by_hand, text)
        result = "met" if ours < GOAL * theirs else "missed"
        print(
            f"{name:9} {ours:5.1f} µs against {theirs:4.2f}: {ours / theirs:4.1f} times, {result}"
        )


if __name__ == "__main__":
    main()
