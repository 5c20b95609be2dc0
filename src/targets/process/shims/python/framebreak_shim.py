"""Puts a Python function behind framebreak's adapter protocol.

Usage: framebreak_shim.py FILE_OR_MODULE FUNCTION
"""

from __future__ import annotations

import functools
import importlib
import importlib.util
import inspect
import json
import os
import re
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from json.encoder import encode_basestring
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

from framebreak_annotations import Parameter, parameters_of
from framebreak_kinds import Kinds, is_required, with_default
from framebreak_literals import literals_of
from framebreak_results import from_tuple, returned_names, to_json
from framebreak_schemas import Kind, record_of, unchanged
from framebreak_usage import usages

PROTOCOL = 1
RELATIVE_IMPORT = re.compile(rb"^[ \t]*from[ \t]+\.", re.MULTILINE)


class RefusedError(Exception):
    """The class of an argument did not take its text."""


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


@functools.cache
def runner() -> Callable[[Awaitable[Any]], Any]:
    """One event loop for all calls. Most targets need none, and asyncio is slow to import."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop.run_until_complete


async def gathered(pieces: AsyncIterator[object]) -> list[object]:
    return [piece async for piece in pieces]


def describe(error: Exception) -> dict[str, object]:
    at, trace = None, error.__traceback__
    while trace is not None:
        file = trace.tb_frame.f_code.co_filename
        if os.path.dirname(file) != os.path.dirname(__file__) and file != json.encoder.__file__:
            at = f"{os.path.basename(file)}:{trace.tb_lineno}"
        trace = trace.tb_next
    if isinstance(error, RefusedError):
        return {"type": "ValidationError", "message": str(error), "refused": True}
    name, *bases = (kind.__name__ for kind in type(error).__mro__)
    return {"type": name, "bases": bases, "message": str(error), "at": at}


class Adapter:
    """A function, and how to call it with the arguments of a request."""

    def __init__(self, function: Callable[..., object]) -> None:
        self.function = function
        self.parameters = parameters_of(function)
        if self.parameters and self.parameters[0].kind is Parameter.VAR_POSITIONAL:
            # A decorator has hidden the signature.
            self.parameters[0] = Parameter("text", Parameter.POSITIONAL_ONLY)
        self.parameters = [p for p in self.parameters if p.kind is not Parameter.VAR_POSITIONAL]
        self.positional = [p for p in self.parameters if p.kind is Parameter.POSITIONAL_ONLY]
        self.kinds = self.read_kinds()
        self.builders = {
            name: it.build for name, it in self.kinds.items() if it.build is not unchanged
        }
        encoder = json.JSONEncoder(separators=(",", ":"), default=to_json, ensure_ascii=False)
        self.encode = encoder.encode

    def read_kinds(self) -> dict[str, Kind]:
        inner: Any = getattr(self.function, "func", self.function)
        is_object = not (inspect.isroutine(inner) or inspect.isclass(inner))
        inner = inner.__call__ if is_object and not hasattr(inner, "__wrapped__") else inner
        module, used, kinds = getattr(inner, "__module__", ""), usages(inner), {}
        for p in self.parameters:
            if p.kind is not Parameter.VAR_KEYWORD:
                kind = Kinds().of(p.name, p.annotation, module, used[p.name])
                kinds[p.name] = kind
                if not is_required(p):
                    # Without an annotation, nothing says that an optional parameter is for text.
                    kinds[p.name] = with_default(kind, p.default).saying(
                        readOnly=p.annotation is p.empty
                    )
        return kinds

    @functools.cached_property
    def returned_names(self) -> list[str]:
        return returned_names(self.function)

    def greeting(self) -> dict[str, object]:
        required = {p.name: self.kinds[p.name] for p in self.parameters if is_required(p)}
        greeting: dict[str, object] = {
            "slots": list(required),
            "schema": record_of(required, self.kinds).schema,
            "literals": [*self.kinds, *literals_of(self.function)],
        }
        if all(p.kind is not Parameter.VAR_KEYWORD for p in self.parameters):
            greeting["optional"] = [p.name for p in self.parameters if not is_required(p)]
        if code := getattr(inspect.unwrap(self.function), "__code__", None):
            greeting["source"] = {"file": code.co_filename, "line": code.co_firstlineno}
        return greeting

    def call(self, args: dict[str, object]) -> object:
        """The arguments are made anew from each request, so what a call does to them is lost."""
        for name, build in self.builders.items():
            try:
                args.update({name: build(args[name])} if name in args else {})
            except ValueError as error:
                raise RefusedError(f"{name}: {error}") from error
        first = [args.pop(p.name, p.default) for p in self.positional] if self.positional else ()
        output = self.function(*first, **args)
        if isinstance(output, str):
            return output
        if inspect.isawaitable(output):
            output = runner()(output)
        elif isinstance(output, AsyncIterator):
            output = iter(runner()(gathered(output)))
        if isinstance(output, Iterator):
            pieces = list(output)
            return "".join(pieces) if all(isinstance(it, str) for it in pieces) else pieces
        return from_tuple(output, self.returned_names) if isinstance(output, tuple) else output

    def answer(self, request: dict[str, Any]) -> str:
        number = request["id"]
        try:
            if request.get("timed"):
                started = time.process_time()
                output = self.call(request["args"])
                seconds = time.process_time() - started
                return self.encode({"id": number, "output": output, "seconds": seconds})
            output = self.call(request["args"])
            encoded = encode_basestring(output) if type(output) is str else self.encode(output)
            return f'{{"id":{number},"output":{encoded}}}'
        except Exception as error:
            return self.encode({"id": number, "error": describe(error)})


def serve(find: Callable[[], Callable[..., object]]) -> None:
    """Also called by the Python package, which has the function at hand."""
    requests, answers = take_streams()

    def send(line: str) -> None:
        # Half a surrogate pair becomes the escape that JSON has for it.
        answers.write(f"{line}\n".encode("utf-8", "backslashreplace"))
        # At once, so that a crash is blamed on the call that caused it.
        answers.flush()

    try:
        adapter = Adapter(find())
    except MisnamedError as error:
        send(json.dumps({"protocol": PROTOCOL, "error": str(error)}))
        return
    send(json.dumps({"protocol": PROTOCOL, **adapter.greeting()}))
    decode = json.JSONDecoder().raw_decode
    for line in requests:
        send(adapter.answer(decode(line.decode())[0]))


if __name__ == "__main__":
    place, name = sys.argv[1:3]
    serve(lambda: find_function(import_place(place), name))
