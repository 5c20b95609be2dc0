"""Evaluates annotations one by one, on every Python from 3.9, and as a type checker sees them."""

from __future__ import annotations

import ast
import builtins
import functools
import inspect
import sys
import typing
from collections.abc import Callable, Iterator
from typing import Any

Parameter = inspect.Parameter


class Names(dict[str, Any]):
    """A module's names, with those under `if TYPE_CHECKING`, which are loaded when asked for."""

    def __init__(self, module: str) -> None:
        super().__init__(framebreak_union=typing.Union)
        self.module = sys.modules.get(module, builtins)

    @functools.cached_property
    def guarded(self) -> dict[str, ast.stmt]:
        tree = ast.parse(inspect.getsource(self.module))
        guards = [it for it in ast.walk(tree) if isinstance(it, ast.If)]
        bodies = [it.body for it in guards if "TYPE_CHECKING" in ast.unparse(it.test)]
        return {name: line for body in bodies for line in body for name in bound_by(line)}

    def __missing__(self, name: str) -> Any:
        for known in (self.module, builtins):
            if hasattr(known, name):
                return getattr(known, name)
        self[name] = Any
        try:
            line = self.guarded[name]
            if isinstance(line, (ast.Assign, ast.AnnAssign)) and line.value:
                self[name] = self.evaluate(ast.unparse(line.value))
            else:
                code = compile(ast.Module([line], []), "<annotation>", "exec")
                exec(code, dict(vars(self.module)), self)
        except Exception:  # It may name a package that only the type checker has.
            pass
        return self[name]

    def evaluate(self, text: str) -> Any:
        try:
            tree = ast.fix_missing_locations(Unions().visit(ast.parse(text.strip(), mode="eval")))
            return eval(compile(tree, "<annotation>", "eval"), {}, self)
        except Exception:  # An annotation is any expression.
            return Any


def bound_by(line: ast.stmt) -> Iterator[str]:
    if isinstance(line, (ast.Import, ast.ImportFrom)):
        yield from (alias.asname or alias.name.partition(".")[0] for alias in line.names)
    elif isinstance(line, ast.ClassDef):
        yield line.name
    else:
        names = (it for it in ast.walk(line) if isinstance(it, ast.Name))
        yield from (it.id for it in names if isinstance(it.ctx, ast.Store))


class Unions(ast.NodeTransformer):
    """Respells `A | B`, which Python 3.9 lacks, and which no version has for names in quotes."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        arms = ast.Tuple([self.visit(node.left), self.visit(node.right)], ast.Load())
        return ast.Subscript(ast.Name("framebreak_union", ast.Load()), arms, ast.Load())


names_of = functools.cache(Names)


def resolve(annotation: Any, module: str) -> Any:
    """The type behind quotes, aliases and wrappers that only say something about it."""
    for _ in range(16):
        origin = typing.get_origin(annotation)
        if isinstance(annotation, str):
            annotation = names_of(module).evaluate(annotation)
        elif isinstance(annotation, typing.ForwardRef):
            module = getattr(annotation, "__forward_module__", None) or module
            annotation = annotation.__forward_arg__
        elif origin is typing.Annotated or wrapper_name(annotation) in ("Final", "ReadOnly"):
            annotation = typing.get_args(annotation)[0]
        elif type(origin or annotation).__name__ == "TypeAliasType":
            annotation = (origin or annotation).__value__
        elif isinstance(annotation, typing.TypeVar):
            annotation = annotation.__bound__ or Any
        elif type(annotation).__name__ == "InitVar":
            annotation = annotation.type
        elif hasattr(annotation, "__supertype__"):
            annotation = annotation.__supertype__
        else:
            return annotation
    return Any


def wrapper_name(annotation: Any) -> str:
    """`NotRequired` for `NotRequired[str]`, from `typing` or from `typing_extensions`."""
    return getattr(typing.get_origin(annotation), "_name", None) or ""


def parameters_of(function: Callable[..., object]) -> list[Parameter]:
    """The parameters of a function or a class. Their annotations are yet to be resolved."""
    try:
        signature = inspect.signature(function)
    except NameError:
        # From Python 3.14, annotations are evaluated here, unless they are asked for as text.
        as_text: dict[str, Any] = {"annotation_format": 4}
        signature = inspect.signature(function, **as_text)
    except ValueError:
        signature = inspect.Signature([Parameter("args", Parameter.VAR_POSITIONAL)])
    return list(signature.parameters.values())


def own_annotations(owner: type) -> dict[str, Any]:
    if sys.version_info < (3, 14):
        return dict(vars(owner).get("__annotations__", {}))
    import annotationlib  # type: ignore[import-not-found]

    return annotationlib.get_annotations(owner, format=annotationlib.Format.FORWARDREF)


def fields_of(owner: type) -> dict[str, tuple[Any, str]]:
    """The annotation of each field of a class, and the module in which it was written."""
    bases = reversed(owner.__mro__)
    return {name: (it, by.__module__) for by in bases for name, it in own_annotations(by).items()}
