"""Plain data for what functions return, in the forms that framebreak reads as turns."""

from __future__ import annotations

import ast
import enum
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from framebreak_usage import definition


def to_json(value: Any) -> object:
    """Called for each object that the JSON encoder does not know."""
    package = type(value).__module__.partition(".")[0]
    if hasattr(value, "to_messages"):  # A prompt value of LangChain.
        return value.text if hasattr(value, "text") else value.to_messages()
    if hasattr(value, "to_openai_dict_format"):  # A message of Haystack.
        return value.to_openai_dict_format()
    if hasattr(value, "page_content"):
        return value.page_content
    if package == "langchain_core" and hasattr(value, "tool_call_chunks"):
        return {**value.model_dump(), "type": "ai"}
    if hasattr(value, "model_dump"):
        # Field by field, since a dump gives a subclass only the fields of the declared class.
        return {**vars(value), **(getattr(value, "model_extra", None) or {})}
    if hasattr(value, "__fields__") and hasattr(value, "dict"):
        return value.dict()
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (bytes, bytearray)):
        return value.decode(errors="surrogateescape")
    if names := field_names(value):
        return {name: getattr(value, name) for name in names}
    if isinstance(value, Iterable):
        return list(value)
    if any("__str__" in vars(owner) for owner in type(value).__mro__[:-1]):
        return str(value)
    raise TypeError(f"a result of type {type(value).__name__} is not a message")


def field_names(value: Any) -> list[str]:
    """The fields of a dataclass, of an attrs class, or of any object that looks like a message."""
    attrs = [field.name for field in getattr(value, "__attrs_attrs__", ())]
    public = [name for name in getattr(value, "__dict__", ()) if not name.startswith("_")]
    is_message = {"role", "messages", "system"}.intersection(public)
    return list(getattr(value, "__dataclass_fields__", attrs or (public if is_message else ())))


def returned_names(function: Callable[..., object]) -> list[str]:
    """The names in `return system, user`, which say more than the tuple does."""
    tree = definition(function)
    returns = [it.value for it in ast.walk(tree) if isinstance(it, ast.Return)] if tree else []
    tuples = [
        [ast.unparse(it).lower() for it in value.elts]
        for value in returns
        if isinstance(value, ast.Tuple)
    ]
    return tuples[-1] if tuples else []


def from_tuple(items: tuple[Any, ...], names: list[str]) -> object:
    """A system prompt beside the rest becomes a request."""
    if hasattr(items, "_asdict"):
        return items._asdict()
    if len(items) == 2 and isinstance(items[0], str):
        if isinstance(items[1], list) and items[1] and not isinstance(items[1][0], str):
            return {"system": items[0], "messages": items[1]}
        said = [name.startswith(("sys", "instruction")) or "system" in name for name in names]
        if said in ([True, False], [False, True]) and isinstance(items[1], str):
            return {"system": items[said[1]], "user": items[said[0]]}
    return items
