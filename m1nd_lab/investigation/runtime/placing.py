"""Which node a code object is, and whether it still is what its file says."""

import inspect
import os
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from m1nd_lab.graph.model import Node
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.runtime.tracer import Ran


class Placed(NamedTuple):
    """`node` holds the code. A lambda, a comprehension and the body of a class or a module are not its function."""

    node: Node
    is_its_function: bool
    shift: int  # How many lines the code has moved since it was loaded.


def project_paths(index: Index) -> Callable[[str], str | None]:
    """From the file name of a code object to a path that the graph has, or will have because the file is new."""
    started = time.time()

    @cache
    def path_of(filename: str) -> str | None:
        if not filename.endswith((".py", ".pyw")):  # A compiled template bears the name of its own file.
            return None
        with suppress(OSError, ValueError):  # The recorded code would get the exception.
            place = index.roots.find(Path(os.path.realpath(filename)))
            if place and (place.path in index.snapshot.files or os.stat(filename).st_ctime >= started - 1):
                return place.path
        return None

    return path_of


class Placer:
    """A module that was imported before its file was edited goes on running the old code. That gets no place."""

    def __init__(self, anchors: Anchors) -> None:
        self._anchors = anchors
        self._places: dict[Ran, Placed | None] = {}
        self._compiled: dict[str, dict[str, list[CodeType]]] = {}
        self.outdated: set[str] = set()

    def place(self, ran: Ran) -> Placed | None:
        if ran not in self._places:
            is_known = ran.path is not None and ran.path in self._anchors.snapshot.files
            self._places[ran] = self._found(ran.code, ran.path or "") if is_known else None
        return self._places[ran]

    def _found(self, code: CodeType, path: str) -> Placed | None:
        twins = [twin for twin in self._code_in(path).get(code.co_qualname, ()) if _is_same(code, twin)]
        nodes = self._anchors.source(path)[0].values()
        if not twins or not nodes:
            self.outdated.add(path)
            return None
        first = min((twin.co_firstlineno for twin in twins), key=lambda line: abs(line - code.co_firstlineno))
        holders = [node for node in nodes if node.parent < 0 or node.line_start <= first <= node.line_end]
        named = [node for node in holders[1:] if node.name == code.co_name and first <= node.line]
        node = holders[0] if code.co_name == "<module>" else (named or holders)[-1]
        is_function = bool(named) and node.kind == "function" and bool(code.co_flags & inspect.CO_OPTIMIZED)
        if code.co_name == "<lambda>" and node.kind == "function" and node.line == first:
            is_function = "def " not in self._anchors.source(path)[1][first - 1]
        return Placed(node, is_function, first - code.co_firstlineno)

    def _code_in(self, path: str) -> dict[str, list[CodeType]]:
        if path not in self._compiled:
            found = self._compiled[path] = defaultdict(list)
            with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
                for code in _within(compile(self._anchors.content(path), path, "exec", dont_inherit=True)):
                    found[code.co_qualname].append(code)
        return self._compiled[path]


def other_copies(snapshot: Snapshot, ran: Iterable[Ran]) -> Counter[str]:
    """The places outside the graph that a project's modules were loaded from, each with its number of files."""
    modules = defaultdict(list)
    for path in snapshot.files:
        if path.endswith(".py"):
            modules[_as_imported(path, lambda init: init in snapshot.files)].append(path)
    names: dict[str, set[str]] = defaultdict(set)
    for one in ran:
        if one.path not in snapshot.files:
            names[one.code.co_filename].add(one.code.co_qualname.replace("<locals>.", ""))
    copies, exists = Counter[str](), cache(os.path.exists)
    for filename, qualnames in names.items():
        module = _as_imported(Path(filename).as_posix(), exists)
        own = {node.qualname for path in modules.get(module, ()) for node in snapshot.files[path].nodes[1:]}
        functions = {name for name in qualnames if "<" not in name}
        # Another project's module may have the same name, but hardly the same functions.
        if 2 * len(functions & own) > len(functions):
            copies[filename[: -len(module)] + module.partition("/")[0]] += 1
    return copies


def _as_imported(path: str, exists: Callable[[str], bool]) -> str:
    """A path from its outermost package on."""
    parts = path.split("/")
    start = len(parts) - 1
    while start > 0 and exists("/".join([*parts[:start], "__init__.py"])):
        start -= 1
    return "/".join(parts[start:])


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _within(constant)


def _is_same(ran: CodeType, written: CodeType) -> bool:
    if any(name.startswith("@py") for name in (*ran.co_names, *ran.co_varnames)):
        # pytest has rewritten its assertions, which adds instructions and names and moves no line.
        return set(written.co_names) <= set(ran.co_names) and _lines(written) - {0, 1} <= _lines(ran)
    return _essence(ran) == _essence(written)


def _lines(code: CodeType) -> set[int]:
    return {line or 0 for _, _, line in code.co_lines()}


def _essence(code: CodeType) -> tuple[object, ...]:
    constants = [constant for constant in code.co_consts if not isinstance(constant, CodeType)]
    if not code.co_flags & inspect.CO_OPTIMIZED:  # From Python 3.13, a class's body holds its own line number.
        return code.co_names, code.co_linetable
    return code.co_code, code.co_names, code.co_linetable, constants
