"""The messages and documents of agent frameworks, which are made as their users make them."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Callable
from typing import Any

from framebreak_schemas import TEXT, Kind, list_of, one_of, record_of

LANGCHAIN_CLASSES = {
    "user": "HumanMessage",
    "human": "HumanMessage",
    "assistant": "AIMessage",
    "ai": "AIMessage",
    "system": "SystemMessage",
    "tool": "ToolMessage",
}
ROLES = one_of(["user", "assistant", "tool"])


def message_of(make: Callable[..., Any]) -> Kind:
    return record_of({"role": ROLES, "content": TEXT}, {}, make)


def langchain_message(role: str = "user", **fields: Any) -> Any:
    module = importlib.import_module("langchain_core.messages")
    name = LANGCHAIN_CLASSES[fields.pop("type", role)]
    answers = {"tool_call_id": "call_1"} if name == "ToolMessage" else {}
    return getattr(module, name)(**{**answers, **fields})


def kernel_message(**fields: Any) -> Any:
    return importlib.import_module("semantic_kernel.contents").ChatMessageContent(**fields)


def llama_node(**fields: Any) -> Any:
    return importlib.import_module("llama_index.core.schema").TextNode(**fields)


def framework_kind(owner: Any, metadata: Callable[[], Kind]) -> Kind | None:
    """`metadata` gives the kind of a document's metadata, from what the function reads of it."""

    def document(text: str, make: Callable[..., Any]) -> Kind:
        kind = metadata()
        # Metadata is needed from the start only if the function counts on some key.
        due = {"metadata": kind} if kind.schema.get("required") else {}
        return record_of({text: TEXT, **due}, {"metadata": kind}, make)

    def with_role(role: str) -> Kind:
        return record_of({"content": TEXT}, {}, lambda **it: langchain_message(role, **it))

    def scored(**fields: Any) -> Any:
        return owner(node=llama_node(**fields.get("node", fields)), score=0.5)

    def history(messages: list[Any]) -> Any:
        return owner(messages=messages)

    kinds: dict[str, Callable[[], Kind]] = {
        "langchain_core.BaseMessage": lambda: message_of(langchain_message),
        "langchain_core.HumanMessage": lambda: with_role("user"),
        "langchain_core.AIMessage": lambda: with_role("assistant"),
        "langchain_core.SystemMessage": lambda: with_role("system"),
        "langchain_core.ToolMessage": lambda: with_role("tool"),
        "langchain_core.ChatMessage": lambda: message_of(owner),
        "langchain_core.Document": lambda: document("page_content", owner),
        "llama_index.ChatMessage": lambda: message_of(owner),
        "llama_index.Document": lambda: document("text", owner),
        "llama_index.TextNode": lambda: document("text", owner),
        "llama_index.BaseNode": lambda: document("text", llama_node),
        "llama_index.NodeWithScore": lambda: document("text", scored),
        "semantic_kernel.ChatMessageContent": lambda: message_of(owner),
        "semantic_kernel.ChatHistory": lambda: list_of(message_of(kernel_message), history),
    }
    name = f"{owner.__module__.partition('.')[0]}.{owner.__name__}"
    return kinds[name]() if name in kinds else None


def is_framework_message(owner: Any) -> bool:
    """Whether this is one of the many classes that LangChain's `AnyMessage` lists."""
    bases = owner.__mro__ if inspect.isclass(owner) else ()
    is_own = getattr(owner, "__module__", "").startswith("langchain_core.")
    return is_own and any(base.__name__ == "BaseMessage" for base in bases)
