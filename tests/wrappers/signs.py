"""What a flaw looks like in a direct call. Nothing here shares code with framebreak."""

import multiprocessing
import time
import timeit
from collections.abc import Callable

Wrapper = Callable[..., object]
Sign = Callable[[Wrapper, tuple[str, ...]], bool]


def has(part: str) -> Sign:
    return lambda wrapper, texts: part in str(wrapper(*texts))


def lacks(part: str) -> Sign:
    return lambda wrapper, texts: part not in str(wrapper(*texts))


def count(part: str, times: int) -> Sign:
    return lambda wrapper, texts: str(wrapper(*texts)).count(part) == times


def raises(kind: type[Exception]) -> Sign:
    def sign(wrapper: Wrapper, texts: tuple[str, ...]) -> bool:
        try:
            wrapper(*texts)
        except kind:
            return True
        return False

    return sign


def repeats_closer(wrapper: Wrapper, texts: tuple[str, ...]) -> bool:
    """The last line, which is the real closer, stands earlier too."""
    body, _, closer = str(wrapper(*texts)).rpartition("\n")
    return closer in body


def exit_code(wrapper: Wrapper, texts: tuple[str, ...]) -> int | None:
    """That of a process that makes the call, or None if it is still running after 3 seconds."""
    child = multiprocessing.Process(target=wrapper, args=texts)
    child.start()
    child.join(3)
    code = child.exitcode
    child.kill()
    return code


def exits(wrapper: Wrapper, texts: tuple[str, ...]) -> bool:
    return exit_code(wrapper, texts) not in (0, None)


def hangs(wrapper: Wrapper, texts: tuple[str, ...]) -> bool:
    return exit_code(wrapper, texts) is None


def floods(wrapper: Wrapper, texts: tuple[str, ...]) -> bool:
    return len(str(wrapper(*texts))) > 1_000_000 * len(texts[0])


def slow(wrapper: Wrapper, texts: tuple[str, ...]) -> bool:
    """The input takes 20 times the processor time of as many letters, and at least 50 ms."""

    def cost(text: str) -> float:
        return timeit.timeit(lambda: wrapper(text), timer=time.process_time, number=1)

    return cost(texts[0]) > max(0.05, 20 * cost("a" * len(texts[0])))
