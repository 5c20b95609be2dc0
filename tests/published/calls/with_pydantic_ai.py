from pydantic_ai import format_as_xml


def values(name: str, notes: list[str]) -> str:
    return format_as_xml({"name": name, "notes": notes}, root_tag="customer")
