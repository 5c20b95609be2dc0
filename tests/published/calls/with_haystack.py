from typing import Any

from haystack import Document
from haystack.components.builders import ChatPromptBuilder, PromptBuilder

CHAT = ChatPromptBuilder(
    '{% message role="system" %}You sell bicycles.{% endmessage %}'
    '{% message role="user" %}<question>{{ question | e }}</question>{% endmessage %}',
    required_variables="*",
)
DOCUMENTS = PromptBuilder(
    "{% for doc in docs %}<document>\n{{ doc.content }}\n</document>\n{% endfor %}How much?",
    required_variables="*",
)


def chat(question: str) -> list[dict[str, Any]]:
    return [turn.to_openai_dict_format() for turn in CHAT.run(question=question)["prompt"]]


def documents(texts: list[str]) -> str:
    return DOCUMENTS.run(docs=[Document(content=text) for text in texts])["prompt"]
