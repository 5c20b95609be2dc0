"""One middleware puts the result of every tool in the envelope."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain.messages import ToolMessage

import framebreak


def read_note(path: str) -> str:
    """Reads a note."""
    return Path(path).read_bytes().decode(errors="replace")


@wrap_tool_call
def enveloped(request: Any, handler: Callable[[Any], Any]) -> ToolMessage:
    try:
        text, status = (result := handler(request)).text, result.status
    except Exception as error:  # An error may quote a stranger's text too.
        text, status = f"Error: {error}", "error"
    wrapped = framebreak.wrap(text, label="result")
    return ToolMessage(wrapped, tool_call_id=request.tool_call["id"], status=status)


agent = create_agent("openai:gpt-4o-mini", tools=[read_note], middleware=[enveloped])
print(agent.invoke({"messages": [("user", "What does note.txt say?")]})["messages"][-1].text)
