from agents import ItemHelpers, TResponseInputItem
from openai.types.responses import ResponseFunctionToolCall

CALL = ResponseFunctionToolCall(type="function_call", call_id="c1", name="fetch", arguments="{}")


def user_input(question: str) -> list[TResponseInputItem]:
    return ItemHelpers.input_to_new_input_list(question)


def tool_output(result: str) -> list[TResponseInputItem]:
    output = ItemHelpers.tool_call_output_item(CALL, result)
    return [*user_input("How much?"), CALL.model_dump(exclude_none=True), output]
