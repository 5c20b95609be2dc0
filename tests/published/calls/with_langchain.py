from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, get_buffer_string
from langchain_core.prompts import ChatPromptTemplate

CHAT = ChatPromptTemplate([("system", "You sell bicycles."), ("human", "{question}")])
RETRIEVAL = ChatPromptTemplate([("system", "Answer from this. {context}"), ("human", "How much?")])


def transcript(said: str) -> str:
    return get_buffer_string([HumanMessage(said), AIMessage("Noted.")])


def xml_transcript(said: str) -> str:
    return get_buffer_string([HumanMessage(said), AIMessage("Noted.")], format="xml")


def chat(question: str) -> list[BaseMessage]:
    return CHAT.format_messages(question=question)


def context_in_system(context: str) -> list[BaseMessage]:
    return RETRIEVAL.format_messages(context=context)
