"""Whether the arguments of a Python call can be bound to a function's parameters, by position and by name."""

import ast
from collections import defaultdict

from m1nd_lab.analysis.comparison import Side
from m1nd_lab.analysis.strict_syntax import python_tree
from m1nd_lab.graph.model import Node, Trait


class Calls:
    """The calls and the functions of one version. A file is parsed when it is first asked about."""

    def __init__(self, side: Side) -> None:
        self._side = side
        self._files: dict[str, dict[tuple[int, str], list[ast.AST]]] = {}

    def at(self, path: str, line: int, function: Node) -> list[ast.Call]:
        """Those that spell the function, or the class that it constructs."""
        name = function.qualname.split(".")[-2:][0] if function.traits & Trait.CONSTRUCTOR else function.name
        return [node for node in self._in(path).get((line, name), ()) if isinstance(node, ast.Call)]

    def parameters_of(self, function: Node) -> ast.arguments | None:
        found = self._in(function.file_path).get((function.line, function.name), ())
        return next((node.args for node in found if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)), None)

    def _in(self, path: str) -> dict[tuple[int, str], list[ast.AST]]:
        if path not in self._files:
            tree = python_tree("\n".join(self._side.lines(path))) if self._side.lines else None
            found: dict[tuple[int, str], list[ast.AST]] = defaultdict(list)
            self._files[path] = found
            for node in ast.walk(tree) if tree else ():
                match node:
                    case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.Call(ast.Name(name)):
                        found[node.lineno, name].append(node)
                    case ast.Call(ast.Attribute(attr=name) as callee):
                        found[callee.end_lineno or node.lineno, name].append(node)
        return self._files[path]


def binds_otherwise(old: ast.arguments, new: ast.arguments) -> bool:
    """False if only annotations or the values of defaults differ, so that no caller need be parsed."""

    def shape(given: ast.arguments) -> object:
        names = [[parameter.arg for parameter in kind] for kind in (given.posonlyargs, given.args, given.kwonlyargs)]
        return names, len(given.defaults), [*map(bool, (*given.kw_defaults, given.vararg, given.kwarg))]

    return shape(old) != shape(new)


def _passes_receiver(call: ast.Call, method: Node) -> bool:
    """As `Base.save(self)` does."""
    if not isinstance(call.func, ast.Attribute) or call.func.attr != method.name:
        return False
    holder = ast.unparse(call.func.value).rpartition(".")[2]
    gives_self = bool(call.args) and ast.unparse(call.args[0]) == "self" and holder[:1].isupper()
    return gives_self or method.qualname.split(".")[-2:-1] == [holder]


def misfit(call: ast.Call, function: Node, parameters: ast.arguments) -> str | None:
    """Why the call would raise `TypeError`. What `*` and `**` spread is taken to fit."""
    is_spread = any(isinstance(argument, ast.Starred) for argument in call.args)
    count = sum(not isinstance(argument, ast.Starred) for argument in call.args)
    positional = [parameter.arg for parameter in (*parameters.posonlyargs, *parameters.args)]
    is_static = bool(function.traits & Trait.STATIC)
    has_receiver = bool(function.traits & Trait.MEMBER) and (
        positional[:1] == ["cls"] or not (is_static or _passes_receiver(call, function))
    )
    if count + has_receiver > len(positional) and not parameters.vararg:
        return f"takes {max(0, len(positional) - has_receiver)} by position, but this call is written for {count}"
    given, named = set(positional[: count + has_receiver]), {p.arg for p in (*parameters.args, *parameters.kwonlyargs)}
    for name in (keyword.arg for keyword in call.keywords if keyword.arg):
        if name in named and name in given:
            return f"would get {name} twice"
        if name not in named and not parameters.kwarg:
            return f"takes no argument named {name}"
        given |= {name} & named
    required = [] if is_spread else positional[: len(positional) - len(parameters.defaults)]
    required += [p.arg for p, default in zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True) if not default]
    missing = [name for name in required if name not in given]
    is_open = any(keyword.arg is None for keyword in call.keywords)
    return f"needs the argument {missing[0]}" if missing and not is_open else None
