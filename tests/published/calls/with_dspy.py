from typing import Any

import dspy

SIGNATURE = dspy.Signature("context, question -> answer")


def chat_adapter(context: str) -> list[dict[str, Any]]:
    return dspy.ChatAdapter().format(SIGNATURE, [], {"context": context, "question": "How much?"})


def xml_adapter(context: str) -> list[dict[str, Any]]:
    return dspy.XMLAdapter().format(SIGNATURE, [], {"context": context, "question": "How much?"})
