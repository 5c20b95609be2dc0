from typing import Any

from smolagents.memory import SystemPromptStep
from smolagents.models import ChatMessage, MessageRole, get_clean_message_list


def tool_response(result: str) -> list[dict[str, Any]]:
    messages = SystemPromptStep("You sell bicycles.").to_messages()
    messages.append(ChatMessage(MessageRole.TOOL_RESPONSE, [{"type": "text", "text": result}]))
    return get_clean_message_list(messages, {MessageRole.TOOL_RESPONSE: MessageRole.USER})
