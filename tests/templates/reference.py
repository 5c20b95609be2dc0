"""Python's jinja2, set up as transformers sets it up, and conversations to compare engines on."""

import datetime
import json
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import jinja2
import jinja2.ext
import jinja2.parser
import jinja2.sandbox

Message = dict[str, Any]

TEXT = " \x1f<b>&'é\"\\ 😀\n\ttwo\r\n"
PROPERTIES = {
    "query": {"type": "string", "description": "What <to> find & 'why' é", "enum": ["b", "a"]},
    "limit": {"type": "integer", "description": "How many", "default": 3, "nullable": True},
    "tags": {"type": "array", "description": "Tags", "items": {"type": "string"}},
    "where": {"type": "object", "description": "Place", "properties": {"x": {"type": "number"}}},
}
PARAMETERS = {"type": "object", "properties": PROPERTIES, "required": ["query"]}
TOOLS = [
    {
        "type": "function",
        "function": {"name": "look", "description": "Looks.", "parameters": PARAMETERS},
    }
]
ARGUMENTS = {
    "query": TEXT,
    "limit": 2,
    "tags": ["a", "b'"],
    "where": {"x": 0.5, "on": True, "off": None},
}


class Generation(jinja2.ext.Extension):
    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: jinja2.parser.Parser) -> jinja2.nodes.Node:
        next(parser.stream)
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return jinja2.nodes.CallBlock(self.call_method("_body"), [], [], body)

    def _body(self, caller: Callable[[], str]) -> str:
        return caller()


def refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def compile_template(source: str) -> jinja2.Template:
    jinja = jinja2.sandbox.ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[Generation, jinja2.ext.loopcontrols]
    )
    jinja.filters["tojson"] = lambda value, **options: json.dumps(
        value, **{"ensure_ascii": False, **options}
    )
    jinja.globals.update(
        raise_exception=refuse,
        strftime_now=datetime.date(2026, 1, 1).strftime,
        bos_token="<|bos_token|>",
        eos_token="<|eos_token|>",
    )
    return jinja.from_string(source)


def render(template: jinja2.Template, context: dict[str, Any]) -> str | None:
    try:
        return template.render(context)
    except (jinja2.TemplateError, TypeError):
        return None


def say(role: str, text: str, in_parts: bool, **fields: object) -> Message:
    return {
        "role": role,
        "content": [{"type": "text", "text": text}] if in_parts else text,
        **fields,
    }


def context_of(messages: list[Message], **others: object) -> dict[str, Any]:
    return {
        "messages": messages,
        "tools": None,
        "documents": None,
        "add_generation_prompt": True,
        **others,
    }


def contexts() -> Iterator[dict[str, Any]]:
    for in_parts in (False, True):
        system, developer, user, assistant = (
            say(role, role + TEXT, in_parts)
            for role in ("system", "developer", "user", "assistant")
        )
        thought = {**assistant, "reasoning_content": TEXT, "thinking": TEXT}
        inline = say("assistant", "<think>\nhm\n</think>\n\nyes", in_parts)
        result = say("tool", TEXT, in_parts, name="look", tool_call_id="call00001")
        yield context_of([user])
        yield context_of([developer, user])
        yield context_of([user, user, system])
        yield context_of([system, user, assistant, user])
        yield context_of([user, inline, user, inline], add_generation_prompt=False)
        for thinks in (False, True):
            yield context_of([user, thought, user], enable_thinking=thinks)
            yield context_of([user, thought], enable_thinking=thinks, add_generation_prompt=False)
        for arguments in (ARGUMENTS, json.dumps(ARGUMENTS)):
            call = {
                "id": "call00001",
                "type": "function",
                "function": {"name": "look", "arguments": arguments},
            }
            asked = say("assistant", "", in_parts, tool_calls=[call])
            yield context_of([system, user, asked, result, assistant, user], tools=TOOLS)
            yield context_of([user, asked, result], tools=TOOLS)
            yield context_of([user, {**asked, "tool_calls": [call, call]}, result, result])
    yield context_of(
        [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": TEXT}]}]
    )
