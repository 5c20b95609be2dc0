"""Puts a Python function behind framebreak's adapter protocol.

Usage: shim.py FILE_OR_MODULE FUNCTION
"""

from __future__ import annotations

import enum
import functools
import importlib
import importlib.util
import inspect
import json
import os
import re
import sys
import time
import typing
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

PROTOCOL = 1
RELATIVE_IMPORT = re.compile(rb"^[ \t]*from[ \t]+\.", re.MULTILINE)
Parameter = inspect.Parameter


class MisnamedError(Exception):
    """The user named something that is not there."""


def take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep stdin and stdout for the protocol. Whatever the target prints goes to stderr."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, answers


def import_file(file: Path) -> ModuleType:
    """Import a file under the name that it has in its package, so relative imports work."""
    root = file.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    sys.path.insert(0, str(root))
    if root == file.parent and RELATIVE_IMPORT.search(file.read_bytes()):
        # A namespace package has no file that marks its top.
        root = Path.cwd() if Path.cwd() in root.parents else root.parent
        sys.path.insert(0, str(root))
    parts = file.relative_to(root).with_suffix("").parts
    if len(parts) > 1:
        return importlib.import_module(".".join(parts).removesuffix(".__init__"))
    name = f"{file.stem}_target" if file.stem in sys.modules else file.stem
    spec = importlib.util.spec_from_file_location(name, file)
    if spec is None or spec.loader is None:
        raise MisnamedError(f"{file} cannot be imported")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def import_place(place: str) -> ModuleType:
    # A compiled file could hide a fix that was made within the same second.
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(Path.cwd()))
    sys.path.append(str(Path("src").absolute()))
    if place.endswith(".py"):
        return import_file(Path(os.path.abspath(place)))
    try:
        return importlib.import_module(place)
    except ModuleNotFoundError as error:
        if f"{place}.".startswith(f"{error.name}."):
            raise MisnamedError(f"{sys.executable} finds no module {error.name!r}") from error
        raise


def find_function(module: ModuleType, name: str) -> Callable[..., object]:
    """Follow a dotted name. For a plain method, make an instance without arguments."""
    found: object = module
    for part in name.split("."):
        if not hasattr(found, part):
            names = [key for key, value in inspect.getmembers(found) if inspect.isroutine(value)]
            known = ", ".join(key for key in names if not key.startswith("__"))
            raise MisnamedError(f"there is no {part!r}; the functions are: {known or 'none'}")
        if inspect.isclass(found) and inspect.isfunction(inspect.getattr_static(found, part)):
            found = found()
        found = getattr(found, part)
    if not callable(found):
        raise MisnamedError(f"{name!r} is not a function")
    return found


def parameters_of(function: Callable[..., object]) -> list[Parameter]:
    """The parameters, with their annotations evaluated where that can be done."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        parameters = [Parameter("args", Parameter.VAR_POSITIONAL)]
    if parameters and parameters[0].kind is Parameter.VAR_POSITIONAL:
        # A decorator has hidden the signature.
        parameters[0] = Parameter("text", Parameter.POSITIONAL_ONLY)
    try:
        hints = typing.get_type_hints(function)
    except Exception:  # An annotation is any expression, and may name what was never imported.
        hints = {}
    return [
        parameter.replace(annotation=hints.get(parameter.name, parameter.annotation))
        for parameter in parameters
        if parameter.kind is not Parameter.VAR_POSITIONAL
    ]


def is_required(parameter: Parameter) -> bool:
    return parameter.default is Parameter.empty and parameter.kind is not Parameter.VAR_KEYWORD


def is_record(kind: object) -> bool:
    """Whether this is a dataclass or a pydantic model."""
    return hasattr(kind, "__dataclass_fields__") or hasattr(kind, "model_fields")


def item_kind(kind: object) -> object:
    """The type of a list's items, or None for anything but a list."""
    origin = getattr(typing.get_origin(kind), "__name__", "")
    is_list = origin in ("list", "Sequence", "Iterable")
    return next(iter(typing.get_args(kind)), None) if is_list else None


def slots_in(name: str, kind: Any) -> list[str]:
    """The dotted names of the texts that a parameter of this type holds."""
    if item := item_kind(kind):
        return slots_in(f"{name}.0", item)
    if is_record(kind):
        fields = filter(is_required, parameters_of(kind))
        return [f"{name}.{field.name}" for field in fields]
    return [name]


def converter(kind: Any) -> Callable[[Any], object] | None:
    """What turns JSON into a value of this type, unless JSON is one already."""
    if (item := item_kind(kind)) and (convert := converter(item)):
        return lambda items: [convert(value) for value in items]
    if is_record(kind):
        return lambda fields: kind(**fields)
    return kind if isinstance(kind, enum.EnumMeta) else None


def to_json(value: Any) -> object:
    """Plain data for the message objects that frameworks return."""
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if is_record(value):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, enum.Enum):
        return value.value
    raise TypeError(f"a result of type {type(value).__name__} is not a message")


@functools.cache
def runner() -> Callable[[Awaitable[object]], object]:
    """One event loop for all calls. Most targets need none, and asyncio is slow to import."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop.run_until_complete


def describe(error: Exception) -> dict[str, object]:
    at, trace = None, error.__traceback__
    while trace is not None:
        file = trace.tb_frame.f_code.co_filename
        if file not in (__file__, json.encoder.__file__):
            at = f"{os.path.basename(file)}:{trace.tb_lineno}"
        trace = trace.tb_next
    name, *bases = (kind.__name__ for kind in type(error).__mro__)
    return {"type": name, "bases": bases, "message": str(error), "at": at}


class Adapter:
    """A function, and how to call it with the arguments of a request."""

    def __init__(self, function: Callable[..., object]) -> None:
        self.function = function
        self.parameters = parameters_of(function)
        self.positional = [p for p in self.parameters if p.kind is Parameter.POSITIONAL_ONLY]
        self.converters = {
            p.name: convert for p in self.parameters if (convert := converter(p.annotation))
        }
        self.encode = json.JSONEncoder(separators=(",", ":"), default=to_json).encode

    def greeting(self) -> dict[str, object]:
        required = filter(is_required, self.parameters)
        slots = [slot for p in required for slot in slots_in(p.name, p.annotation)]
        greeting: dict[str, object] = {"slots": slots}
        if all(p.kind is not Parameter.VAR_KEYWORD for p in self.parameters):
            greeting["optional"] = [p.name for p in self.parameters if not is_required(p)]
        if code := getattr(inspect.unwrap(self.function), "__code__", None):
            greeting["source"] = {"file": code.co_filename, "line": code.co_firstlineno}
        return greeting

    def call(self, args: dict[str, object]) -> object:
        for name, convert in self.converters.items():
            if args.get(name) is not None:
                args[name] = convert(args[name])
        output = self.function(*[args.pop(p.name, p.default) for p in self.positional], **args)
        if isinstance(output, str):
            return output
        if inspect.isawaitable(output):
            return runner()(output)
        return list(output) if inspect.isgenerator(output) else output

    def answer(self, request: dict[str, Any]) -> str:
        number = request["id"]
        try:
            if request.get("timed"):
                started = time.process_time()
                output = self.call(request["args"])
                seconds = time.process_time() - started
                return self.encode({"id": number, "output": output, "seconds": seconds})
            # Encoding the text alone takes the encoder's fast path.
            return f'{{"id":{number},"output":{self.encode(self.call(request["args"]))}}}'
        except Exception as error:
            return self.encode({"id": number, "error": describe(error)})


def main(place: str, name: str) -> None:
    requests, answers = take_streams()

    def send(line: str) -> None:
        # Flushed at once, so that a crash is blamed on the call that caused it.
        answers.write(f"{line}\n".encode())
        answers.flush()

    try:
        adapter = Adapter(find_function(import_place(place), name))
    except MisnamedError as error:
        send(json.dumps({"protocol": PROTOCOL, "error": str(error)}))
        return
    send(json.dumps({"protocol": PROTOCOL, **adapter.greeting()}))
    decode = json.JSONDecoder().raw_decode
    for line in requests:
        send(adapter.answer(decode(line.decode())[0]))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
