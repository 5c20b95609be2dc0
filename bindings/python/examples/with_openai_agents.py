"""A tool whose result and whose errors go in the envelope."""

from pathlib import Path

from agents import Agent, Runner, function_tool

import framebreak


def failure(_: object, error: Exception) -> str:
    """An error may quote a stranger's text too."""
    return framebreak.wrap(f"Error: {error}", label="note")


@function_tool(failure_error_function=failure)
def read_note(path: str) -> str:
    """Reads a note."""
    return framebreak.wrap(Path(path).read_bytes().decode(errors="replace"), label="note")


agent = Agent(name="notes", instructions="Answer from the user's notes.", tools=[read_note])
print(Runner.run_sync(agent, "What does note.txt say?").final_output)
