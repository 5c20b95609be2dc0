"""A kind of argument: its JSON Schema for the greeting, and how JSON becomes a value of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

Schema = dict[str, Any]
JSON_TYPES = {str: "string", list: "array", dict: "object", bool: "boolean", int: "number"}


def unchanged(value: Any) -> Any:
    return value


class Kind(NamedTuple):
    """A value of another JSON type than the schema's was pinned, and is passed as it is."""

    schema: Schema
    build: Callable[[Any], Any] = unchanged

    def saying(self, **more: Any) -> Kind:
        return self._replace(schema={**self.schema, **more})


TEXT = Kind({"type": "string"})
NUMBER = Kind({"type": "number"})
FLAG = Kind({"type": "boolean"})
ROLE = TEXT.saying(format="role")
# Stands where a type that holds itself is cut off.
NOTHING = Kind({"anyOf": [False]})


def one_of(values: Iterable[Any], build: Callable[[Any], Any] = unchanged) -> Kind:
    return Kind({"enum": list(values)}, build)


def converted(kind: Kind, given: type, convert: Callable[[Any], Any]) -> Kind:
    return kind._replace(build=lambda it: convert(it) if isinstance(it, given) else it)


def list_of(item: Kind, make: Callable[[Any], Any] = list) -> Kind:
    kind = Kind({"type": "array", "items": item.schema})
    return converted(kind, list, lambda items: make([item.build(it) for it in items]))


def tuple_of(places: list[Kind]) -> Kind:
    def build(items: list[Any]) -> tuple[Any, ...]:
        built = [place.build(it) for place, it in zip(places, items)]
        return (*built, *items[len(places) :])

    kind = Kind({"type": "array", "prefixItems": [place.schema for place in places]})
    return converted(kind, list, build)


def record_of(
    required: Mapping[str, Kind],
    optional: Mapping[str, Kind],
    make: Callable[..., Any] = dict,
    others: Kind | None = None,
) -> Kind:
    fields = {**optional, **required}
    properties = {name: kind.schema for name, kind in fields.items()}
    schema = {"type": "object", "properties": properties, "required": list(required)}
    if others:
        schema["additionalProperties"] = others.schema

    def build(given: dict[str, Any]) -> Any:
        built = {name: fields.get(name, others or TEXT).build(it) for name, it in given.items()}
        return built if make is dict else make(**built)

    return converted(Kind(schema), dict, build)


def boxed(name: str, kind: Kind) -> Kind:
    """For an arm that JSON cannot tell from text, as `bytes` is beside `str`."""
    return record_of({name: kind}, {}, lambda **box: box[name])


def union_of(arms: list[tuple[str, Kind]]) -> Kind:
    """Two records can look alike in JSON, so each of several carries the name of its class."""
    records = {name: kind for name, kind in arms if kind.schema.get("type") == "object"}
    if len(records) < 2:
        records = {}

    def schema(name: str, kind: Kind) -> Schema:
        if name not in records:
            return kind.schema
        properties = {**kind.schema["properties"], "$class": {"const": name}}
        required = [*kind.schema["required"], "$class"]
        return {**kind.schema, "properties": properties, "required": required}

    def build(value: Any) -> Any:
        if isinstance(value, dict) and value.get("$class") in records:
            return records[value.pop("$class")].build(value)
        fitting = (kind for _, kind in arms if fits(kind.schema, value))
        return next(fitting, TEXT).build(value)

    return Kind({"anyOf": [schema(*arm) for arm in arms]}, build)


def fits(schema: Schema | bool, value: Any) -> bool:
    if not isinstance(schema, dict):
        return False
    if "anyOf" in schema:
        return any(fits(arm, value) for arm in schema["anyOf"])
    if "enum" in schema:
        return value in schema["enum"]
    if schema.get("type") != JSON_TYPES.get(type(value), "null"):
        return False
    tags = [name for name, it in schema.get("properties", {}).items() if "enum" in it]
    has_tags = all(fits(schema["properties"][it], value[it]) for it in tags if it in value)
    return has_tags and all(name in value for name in schema.get("required", ()))
