from llama_index.core.base.llms.generic_utils import messages_to_prompt
from llama_index.core.llms import ChatMessage
from llama_index.core.prompts import ChatPromptTemplate
from llama_index.core.prompts.default_prompts import DEFAULT_TEXT_QA_PROMPT

CHAT = ChatPromptTemplate.from_messages([("system", "You sell bicycles."), ("user", "{question}")])


def transcript(said: str) -> str:
    system = ChatMessage("You sell bicycles.", role="system")
    return messages_to_prompt([system, ChatMessage(said, role="user")])


def question_answering(context: str) -> str:
    return DEFAULT_TEXT_QA_PROMPT.format(context_str=context, query_str="How much?")


def chat(question: str) -> list[ChatMessage]:
    return CHAT.format_messages(question=question)
