from semantic_kernel.contents import ChatHistory, ChatMessageContent


def rendered_prompt(question: str) -> list[ChatMessageContent]:
    """Unencoded, as with `allow_dangerously_set_content`."""
    system = '<message role="system">You sell bicycles.</message>'
    prompt = f'{system}<message role="user">{question}</message>'
    return ChatHistory.from_rendered_prompt(prompt).messages


def history_as_xml(question: str) -> str:
    history = ChatHistory(system_message="You sell bicycles.")
    history.add_user_message(question)
    return history.to_prompt()
