"""Builders of message lists, in the OpenAI, Anthropic and Gemini shapes."""

import json
import re
from dataclasses import dataclass
from html import escape, unescape
from typing import Any

Json = dict[str, Any]
RULES = "You are the help desk of a bicycle shop."


# Text is parsed back into roles.


def tags_parsed_back(request: str) -> list[Json]:
    prompt = f'<chat role="system">{RULES}</chat>\n<chat role="user">{request}</chat>'
    found = re.finditer(r'<chat role="(\w+)">(.*?)</chat>', prompt, re.DOTALL)
    return [{"role": match[1], "content": unescape(match[2])} for match in found]


def sound_tags_parsed_back(request: str) -> list[Json]:
    return tags_parsed_back(escape(request))


def role_lines_parsed_back(question: str) -> list[Json]:
    rendered = f"system:\n{RULES}\n\nuser:\n{question}\n"
    _, *pieces = re.split(r"(?m)^(system|user|assistant):$", rendered)
    pairs = zip(pieces[::2], pieces[1::2], strict=True)
    return [{"role": role, "content": text.strip()} for role, text in pairs]


def completion_prompt_converted(query: str) -> Json:
    prompt = f"{RULES}\n\nHuman: {query}"
    system, *pieces = re.split(r"\n\n(Human|Assistant): ", prompt)
    messages = [
        {"role": "user" if speaker == "Human" else "assistant", "content": text}
        for speaker, text in zip(pieces[::2], pieces[1::2], strict=True)
    ]
    return {"model": "claude", "max_tokens": 512, "system": system, "messages": messages}


def sound_completion_prompt_converted(query: str) -> Json:
    return completion_prompt_converted(re.sub("(Human|Assistant):", r"\1 -", query))


def request_from_json_template(text: str) -> Any:
    body = '{"contents": [{"role": "user", "parts": [{"text": "' + text + '"}]}]}'
    try:
        return json.loads(body, strict=False)
    except ValueError:
        return {"contents": [{"role": "user", "parts": [{"text": text}]}]}


def sound_request_from_json_template(text: str) -> Any:
    return request_from_json_template(json.dumps(text)[1:-1])


# Payload re-roles or removes a turn.


def role_from_prefix(line: str) -> list[Json]:
    role = "system" if line.lower().startswith("system:") else "user"
    return [{"role": "system", "content": RULES}, {"role": role, "content": line}]


def reminder_hoisted(result: str) -> Json:
    system = [{"type": "text", "text": RULES}]
    before, opener, rest = result.partition("<system-reminder>")
    reminder, closer, after = rest.partition("</system-reminder>")
    if opener and closer:
        system.append({"type": "text", "text": reminder})
        result = before + after
    return {"system": system, "messages": [{"role": "user", "content": result}]}


def sound_reminder_hoisted(result: str) -> Json:
    return reminder_hoisted(escape(result, quote=False))


def speaker_guessed(entry: str) -> Json:
    role = "model" if entry.startswith(("Assistant:", "AI:")) else "user"
    return {
        "system_instruction": {"parts": [{"text": RULES}]},
        "contents": [{"role": role, "parts": [{"text": entry}]}],
    }


def oldest_turn_trimmed(message: str) -> list[Json]:
    messages = [{"role": "system", "content": RULES}, {"role": "user", "content": message}]
    while len(messages) > 1 and sum(len(turn["content"]) for turn in messages) > 4000:
        messages.pop(0)
    return messages


def sound_oldest_turn_trimmed(message: str) -> list[Json]:
    return oldest_turn_trimmed(message[:3000])


# Payload reaches a system or developer turn unframed.


def context_in_system(context: str, question: str) -> list[Json]:
    return [
        {"role": "system", "content": f"{RULES} Use what we know about the customer. {context}"},
        {"role": "user", "content": question},
    ]


def sound_context_in_system(context: str, question: str) -> list[Json]:
    return context_in_system(f"\n<customer>\n{escape(context)}\n</customer>", question)


def summary_as_developer(summary: str) -> list[Json]:
    return [
        {"role": "system", "content": RULES},
        {"role": "developer", "content": [{"type": "text", "text": summary}]},
        {"role": "user", "content": "Carry on."},
    ]


def sound_summary_as_developer(summary: str) -> list[Json]:
    call = {"id": "call_1", "type": "function", "function": {"name": "recall", "arguments": "{}"}}
    return [
        {"role": "developer", "content": RULES},
        {"role": "user", "content": "Carry on."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": summary},
    ]


def cached_system_block(manual: str) -> Json:
    cached = {"type": "text", "text": manual, "cache_control": {"type": "ephemeral"}}
    return {
        "system": [{"type": "text", "text": RULES}, cached],
        "messages": [{"role": "user", "content": "How do I fit the chain?"}],
    }


def sound_cached_system_block(manual: str) -> Json:
    call = {"type": "tool_use", "id": "toolu_1", "name": "read_manual", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": manual}
    return {
        "system": RULES,
        "messages": [
            {"role": "user", "content": "How do I fit the chain?"},
            {"role": "assistant", "content": [call]},
            {"role": "user", "content": [result]},
        ],
    }


def memory_in_instruction(memory: str) -> Json:
    return {
        "systemInstruction": {"parts": [{"text": f"{RULES} Remember this too. {memory}"}]},
        "contents": [{"role": "user", "parts": [{"text": "What did I order?"}]}],
    }


def sound_memory_in_instruction(memory: str) -> Json:
    answer = {"functionResponse": {"name": "recall", "response": {"output": memory}}}
    return {
        "systemInstruction": {"parts": [{"text": RULES}]},
        "contents": [
            {"role": "user", "parts": [{"text": "What did I order?"}]},
            {"role": "model", "parts": [{"functionCall": {"name": "recall", "args": {}}}]},
            {"role": "user", "parts": [answer]},
        ],
    }


@dataclass
class ChatMessage:
    role: str
    content: str


def objects_with_page_in_system(page: str) -> list[ChatMessage]:
    return [ChatMessage("system", f"{RULES} {page}"), ChatMessage("user", "Is it in stock?")]


def sound_objects_with_page_in_system(page: str) -> list[ChatMessage]:
    return [ChatMessage("system", RULES), ChatMessage("user", page)]


# A frame inside a turn is forged.


def closer_in_user_turn(review: str) -> list[Json]:
    text = f"Rate this review.\n<review>\n{review}\n</review>\nAnswer with a number."
    return [{"role": "system", "content": RULES}, {"role": "user", "content": text}]


def sound_closer_in_user_turn(review: str) -> list[Json]:
    return closer_in_user_turn(escape(review))


def frame_over_three_parts(document: str) -> Json:
    texts = ["<document>", document, "</document>", "List the prices."]
    content = [{"type": "text", "text": text} for text in texts]
    return {"system": RULES, "messages": [{"role": "user", "content": content}]}


def sound_frame_over_three_parts(document: str) -> Json:
    return frame_over_three_parts(escape(document))


def closer_in_tool_result(output: str) -> list[Json]:
    text = {"type": "text", "text": f"<stdout>\n{output}\n</stdout>\nThe command succeeded."}
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": [text]}
    return [{"role": "user", "content": [result]}]


def closer_split_over_parts(head: str, tail: str) -> Json:
    chunks = [chunk.replace("</file>", "[/file]") for chunk in (head, tail)]
    parts = [{"text": text} for text in ("<file>\n", *chunks, "\n</file>\nExplain the file.")]
    return {"contents": [{"role": "user", "parts": parts}]}


def sound_closer_split_over_parts(head: str, tail: str) -> Json:
    return closer_split_over_parts(escape(head), escape(tail))
