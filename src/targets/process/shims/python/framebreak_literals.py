"""The strings and names in a function, and in the constants and helpers that it uses."""

from __future__ import annotations

import inspect
import re
from collections import deque
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

from framebreak_usage import is_sibling

MAX_LITERALS = 200
MAX_CHARACTERS = 2000
MAX_VISITS = 2000


def literals_of(function: Callable[..., object]) -> list[str]:
    """Those nearest to the function come first."""
    found: dict[str, None] = {}
    pending: deque[Any] = deque([function])
    seen: dict[int, Any] = {}
    while pending and len(found) < MAX_LITERALS and len(seen) < MAX_VISITS:
        value = pending.popleft()
        if isinstance(value, str):
            starts = range(0, min(len(value), 10 * MAX_CHARACTERS), MAX_CHARACTERS - 100)
            found.update(dict.fromkeys(value[at : at + MAX_CHARACTERS] for at in starts))
        elif id(value) not in seen:
            seen[id(value)] = value
            pending.extend(inside(value, function))
    return list(found)[:MAX_LITERALS]


def inside(value: Any, target: Callable[..., object]) -> Iterator[Any]:
    if isinstance(value, (list, tuple, set, frozenset, dict)):
        items = sorted(value, key=repr) if isinstance(value, (set, frozenset)) else list(value)
        yield from items[:MAX_LITERALS]
        yield from list(value.values())[:MAX_LITERALS] if isinstance(value, dict) else ()
    elif is_sibling(value, target):
        yield from of_function(value)
    elif not (inspect.ismodule(value) or inspect.isroutine(value)):
        # Patterns, partial functions, and the templates of the library and of frameworks.
        names = ("template", "template_str", "prompt", "messages", "message_templates", "func")
        for name in (*names, "__wrapped__", "keywords"):
            found = inspect.getattr_static(value, name, None)
            yield getattr(value, name, None) if inspect.ismemberdescriptor(found) else found
        yield value.pattern if isinstance(value, re.Pattern) else None


def of_function(function: Any) -> Iterator[Any]:
    inner = inspect.unwrap(function)
    codes = [inner.__code__] if hasattr(inner, "__code__") else []
    for code in codes:
        codes.extend(it for it in code.co_consts if isinstance(it, CodeType))
        if code is codes[0]:
            yield from code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        yield from (it for it in code.co_consts if it is not inner.__doc__ and not is_label(it))
        used = [inner.__globals__.get(name) for name in code.co_names]
        owners = [getattr(function, "__self__", None), *filter(inspect.ismodule, used)]
        yield from (it for it in code.co_names if it.isupper() and it in inner.__globals__)
        yield from used
        for owner in owners:
            for name in code.co_names:
                found = inspect.getattr_static(owner, name, None)
                yield getattr(owner, name) if inspect.isfunction(found) else found
    yield getattr(inner, "__defaults__", None)
    yield getattr(inner, "__kwdefaults__", None)
    yield from inspect.getclosurevars(inner).nonlocals.values() if codes else ()


def is_label(constant: Any) -> bool:
    """Before Python 3.11, the names of inner functions are among the constants."""
    return isinstance(constant, str) and ".<locals>." in constant
