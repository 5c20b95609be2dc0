"""Reads from a function's source what it does with each parameter, without calling it."""

from __future__ import annotations

import ast
import inspect
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable
from typing import Any

MAX_HELPER_DEPTH = 4
MAX_HELPERS = 100
SAME_ITEMS = ("sorted", "reversed", "list", "tuple", "set", "iter", "islice", "deque")
SAME_VALUE = ("dict", "copy", "deepcopy")


class Usage:
    """What is done with one value."""

    def __init__(self, item: Usage | None = None, places: list[Usage] | None = None) -> None:
        self.keys: dict[str, Usage] = defaultdict(Usage)
        self.attributes: dict[str, Usage] = defaultdict(Usage)
        self.item, self.places = item, places or []
        # The values of a dictionary that is gone through, whatever its keys are.
        self.entry: Usage | None = None
        self.name = ""
        self.compared: list[str] = []
        self.reads = self.tests = 0
        self.is_due = self.is_text = self.is_number = self.has_unions = self.has_methods = False

    def items(self) -> Usage:
        self.item = self.item or Usage()
        return self.item

    def entries(self) -> Usage:
        self.entry = self.entry or Usage()
        return self.entry

    def is_flag(self) -> bool:
        return 0 < self.reads == self.tests


def definition(function: Any) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    try:
        source = inspect.getsource(function)
        # Unlike `dedent`, this copes with a string that has lines at the margin.
        tree = ast.parse(f"if 1:\n{source}" if source[:1].isspace() else textwrap.dedent(source))
    except (OSError, TypeError, SyntaxError):
        return None
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef)
    return next((node for node in ast.walk(tree) if isinstance(node, kinds)), None)


def usages(function: Callable[..., object]) -> dict[str, Usage]:
    found: dict[str, Usage] = defaultdict(Usage)
    if tree := definition(function):
        names = [it.arg for it in ast.walk(tree.args) if isinstance(it, ast.arg)]
        Reader(function, {name: found[name] for name in names}, 0, []).read(tree)
    return found


def constant(node: ast.AST | None, kind: Any = str) -> Any:
    return node.value if isinstance(node, ast.Constant) and type(node.value) is kind else None


class Reader(ast.NodeVisitor):
    """Each visit gives the usage that the expression stands for, if it stands for one."""

    def __init__(self, function: Any, scope: dict[str, Usage], depth: int, log: list[Any]) -> None:
        self.function, self.scope, self.depth, self.followed = function, scope, depth, log
        self.returned: Usage | None = None

    def read(self, tree: ast.FunctionDef | ast.AsyncFunctionDef) -> Usage | None:
        for line in tree.body:
            self.visit(line)
        return self.returned

    def of(self, node: ast.AST | None) -> Usage:
        """The usage of an expression, or else one that nobody looks at."""
        return (node and self.visit(node)) or Usage()

    def counted(self, usage: Usage) -> Usage:
        usage.reads += 1
        return usage

    def bind(self, target: ast.AST | None, usage: Usage) -> None:
        if isinstance(target, ast.Name):
            usage.name = usage.name or target.id
            self.scope[target.id] = usage
        elif isinstance(target, (ast.Tuple, ast.List)):
            usage.places += [Usage() for _ in target.elts[len(usage.places) :]]
            for element, place in zip(target.elts, usage.places):
                self.bind(element, place)

    def test(self, node: ast.AST) -> None:
        self.of(node.operand if isinstance(node, ast.UnaryOp) else node).tests += 1

    def visit_Name(self, node: ast.Name) -> Usage | None:
        return self.counted(self.scope[node.id]) if node.id in self.scope else None

    def visit_Attribute(self, node: ast.Attribute) -> Usage:
        found = self.of(node.value).attributes[node.attr]
        found.is_due = True
        return self.counted(found)

    def visit_Subscript(self, node: ast.Subscript) -> Usage | None:
        owner = self.of(node.value)
        if isinstance(node.slice, ast.Slice):
            for bound in (node.slice.lower, node.slice.upper):
                self.of(bound.operand if isinstance(bound, ast.UnaryOp) else bound).is_number = True
            return owner
        self.visit(node.slice)
        if not isinstance(node.ctx, ast.Load):
            return None
        if key := constant(node.slice):
            owner.keys[key].is_due = True
            return self.counted(owner.keys[key])
        if 0 < (index := constant(node.slice, int) or 0) < 8:
            owner.places += [owner.items()] * (index + 1 - len(owner.places))
            return owner.places[index]
        is_own_key = isinstance(node.slice, ast.Name) and self.of(node.slice) is owner.item
        return owner.entries() if is_own_key else owner.items()

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> Usage | None:
        usage: Usage | None = self.visit(node.value) if node.value else None
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            if usage:
                self.bind(target, usage)
        return usage

    visit_AnnAssign = visit_NamedExpr = visit_Assign  # noqa: N815

    def visit_For(self, node: ast.For | ast.AsyncFor) -> None:
        self.bind(node.target, self.of(node.iter).items())
        for line in node.body + node.orelse:
            self.visit(line)

    visit_AsyncFor = visit_For  # noqa: N815

    def visit_ListComp(self, node: Any) -> Usage | None:
        outer = dict(self.scope)
        for loop in node.generators:
            self.bind(loop.target, self.of(loop.iter).items())
            for condition in loop.ifs:
                self.test(condition)
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        items = [self.visit(part) for part in parts]
        self.scope = outer
        return Usage(items[-1])

    visit_GeneratorExp = visit_SetComp = visit_DictComp = visit_ListComp  # noqa: N815

    def visit_If(self, node: ast.If) -> None:
        self.test(node.test)
        for line in node.body + node.orelse:
            self.visit(line)

    def visit_IfExp(self, node: ast.IfExp) -> Usage | None:
        self.test(node.test)
        return next(filter(None, [self.visit(node.body), self.visit(node.orelse)]), None)

    def visit_BoolOp(self, node: ast.BoolOp) -> Usage | None:
        return next(filter(None, [self.visit(value) for value in node.values]), None)

    def visit_Starred(self, node: ast.Starred) -> None:
        self.of(node.value).items()

    def visit_Return(self, node: ast.Return) -> None:
        self.returned = (node.value and self.visit(node.value)) or self.returned

    def visit_FormattedValue(self, node: ast.FormattedValue) -> None:
        layout = ast.unparse(node.format_spec) if node.format_spec else ""
        self.of(node.value).is_number |= bool(re.search(r"[\d,.][dfe%]['\"]$", layout))

    def visit_BinOp(self, node: ast.BinOp) -> None:
        for side, other in ((node.left, node.right), (node.right, node.left)):
            usage = self.of(side)
            if isinstance(other, ast.List):
                usage.items()
            is_sum = constant(other, int) is not None and isinstance(node.op, (ast.Add, ast.Sub))
            usage.is_number |= is_sum

    def visit_Compare(self, node: ast.Compare) -> None:
        left, right = self.of(node.left), self.of(node.comparators[0])
        if isinstance(node.ops[0], (ast.Lt, ast.LtE, ast.Gt, ast.GtE)):
            has_text = constant(node.left) or constant(node.comparators[0])
            left.is_number = right.is_number = not has_text
        else:
            left.compared += filter(None, map(constant, ast.walk(node.comparators[0])))

    def visit_Call(self, node: ast.Call) -> Usage | None:
        given = [self.of(argument) for argument in node.args]
        named = {keyword.arg: self.of(keyword.value) for keyword in node.keywords}
        first = given[0] if given else Usage()
        if isinstance(node.func, ast.Attribute) and not self.find(node.func):
            if node.func.attr == "format" and None in named:
                form = constant(node.func.value) or self.find(node.func.value)
                for key in re.findall(r"(?<!\{)\{(\w+)", form if isinstance(form, str) else ""):
                    if key not in named:
                        named[None].keys[key].is_due = True
            return self.method(self.of(node.func.value), node.func.attr, node.args, first)
        name = ast.unparse(node.func).rpartition(".")[2]
        for keyword in node.keywords:
            if keyword.arg == "key":
                self.apply(keyword.value, [first.items()], {})
        if name == "isinstance":
            first.has_unions = True
            if re.search("list|tuple|Sequence", ast.unparse(node.args[-1])):
                first.items()
        elif name == "getattr" and len(given) > 1 and (attribute := constant(node.args[1])):
            return self.counted(first.attributes[attribute])
        elif name == "enumerate":
            return Usage(Usage(places=[Usage(), first.items()]))
        elif name == "zip":
            return Usage(Usage(places=[usage.items() for usage in given]))
        elif name in ("map", "filter") and len(given) > 1:
            mapped = self.apply(node.args[0], [given[1].items()], {})
            return Usage(mapped) if name == "map" else given[1]
        elif name in SAME_ITEMS:
            return Usage(first.items())
        elif name in SAME_VALUE:
            return first
        elif name in ("range", "round"):
            first.is_number = True
        return self.apply(node.func, given, named)

    def method(self, owner: Usage, name: str, given: list[ast.expr], first: Usage) -> Usage | None:
        if name in ("get", "pop") and given and (key := constant(given[0])):
            found, default = owner.keys[key], given[-1]
            found.is_number |= any(constant(default, it) is not None for it in (int, float))
            return self.counted(found)
        if name in ("items", "keys", "values"):
            entry = owner.entries()
            return Usage({"items": Usage(places=[Usage(), entry]), "values": entry}.get(name))
        if name in ("join", "extend"):
            first.items()
        elif name in ("append", "insert"):
            owner.items()
        owner.has_methods |= not hasattr(str, name)
        owner.is_text |= hasattr(str, name) and not hasattr(list, name)
        return owner if name == "copy" else None

    def find(self, node: ast.AST) -> Any:
        """The module, function or constant that a dotted name stands for, if it is one."""
        if isinstance(node, ast.Name) and node.id in ("self", "cls"):
            return getattr(self.function, "__self__", None)
        if isinstance(node, ast.Name) and node.id not in self.scope:
            return getattr(inspect.unwrap(self.function), "__globals__", {}).get(node.id)
        owner = self.find(node.value) if isinstance(node, ast.Attribute) else None
        if not isinstance(node, ast.Attribute) or owner is None or isinstance(owner, str):
            return None
        found = inspect.getattr_static(owner, node.attr, None)
        is_bound = isinstance(found, (staticmethod, classmethod)) or inspect.isfunction(found)
        return getattr(owner, node.attr) if is_bound else found

    def apply(self, node: ast.AST, given: list[Usage], named: dict[Any, Usage]) -> Usage | None:
        """Follows the arguments into a lambda, or into a helper of the same package."""
        if isinstance(node, ast.Lambda):
            self.scope.update(zip((it.arg for it in node.args.args), given))
            return self.of(node.body)
        helper = self.find(node)
        is_within = self.depth < MAX_HELPER_DEPTH and len(self.followed) < MAX_HELPERS
        tree = definition(helper) if is_within and is_sibling(helper, self.function) else None
        if not tree:
            return None
        self.followed.append(helper)
        names = [it.arg for it in tree.args.posonlyargs + tree.args.args]
        scope = {**dict(zip(names[inspect.ismethod(helper) :], given)), **named}
        return Reader(helper, scope, self.depth + 1, self.followed).read(tree)


def is_sibling(helper: Any, function: Any) -> bool:
    """Whether this is a function of the same package as the other, or of the same folder."""
    if not (inspect.isfunction(helper) or inspect.ismethod(helper)):
        return False
    packages = [str(getattr(it, "__module__", "")).partition(".")[0] for it in (helper, function)]
    files = [getattr(getattr(it, "__code__", 0), "co_filename", "") for it in (helper, function)]
    folders = [re.sub(r"[^/\\]*$", "", file) for file in files]
    return packages[0] == packages[1] or folders[0] == folders[1]
