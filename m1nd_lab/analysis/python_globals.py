"""The global names that Python modules bind and use, and those that they offer to importers."""

import ast
import re
import symtable
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from m1nd_lab.analysis.strict_syntax import FILE_NAME, python_tree
from m1nd_lab.indexing.versions import Version
from m1nd_lab.languages.language import FoundModule, ModuleAnswer
from m1nd_lab.languages.python.imports import find_module, find_submodule
from m1nd_lab.resolve.layout import RecordedLayout
from m1nd_lab.resolve.memo import Memo

_MISSING = re.compile(r"(?:Import|ModuleNotFound|Name|Attribute)Error")
_MAKES_NAMES = re.compile(r"\b(?:globals|locals|vars)\(\)|\bexec\(|\bsys\.modules\b|__path__|\bglobal_enum\b")


class Globals(NamedTuple):
    """`shadowed` are also the names of locals. With `is_open`, the module may make further names as it runs."""

    tree: ast.Module
    bound: set[str]
    used: set[str]
    shadowed: set[str]
    wildcards: list[str]
    is_open: bool


def written_module(statement: ast.ImportFrom) -> str:
    return "." * statement.level + (statement.module or "")


def unguarded(tree: ast.Module) -> Iterator[ast.AST]:
    """Its nodes, without what is tried in the knowledge that it may be missing."""
    nodes: list[ast.AST] = [tree]
    for node in nodes:
        yield node
        match node:
            case ast.Try(body, handlers, _, final) if _probes(body, [handler.type for handler in handlers]):
                nodes += [*handlers, *final]
            case ast.With([ast.withitem(ast.Call(callee, caught))], body) if ast.unparse(callee).endswith(
                "suppress"
            ) and _probes(body, caught):
                nodes += [callee, *caught]
            case _:
                nodes += ast.iter_child_nodes(node)


def _probes(body: Sequence[ast.stmt], caught: Sequence[ast.expr | None]) -> bool:
    """To catch every error shows no such knowledge, unless all that is tried is an import or a name."""
    errors = " ".join("Exception" if error is None else ast.unparse(error) for error in caught)
    is_bare = all(
        isinstance(line, ast.Import | ast.ImportFrom)
        or (isinstance(line, ast.Expr) and isinstance(line.value, ast.Name))
        for line in body
    )
    return bool(_MISSING.search(errors) or (is_bare and re.search(r"\b(Base)?Exception\b", errors)))


class Modules:
    def __init__(self, version: Version) -> None:
        self._version = version
        self._layout = RecordedLayout(version.paths, Memo(), lambda path: None)
        self._read: dict[str, Globals | None] = {}

    def globals_of(self, path: str) -> Globals | None:
        """None if there is no such file, or it does not parse."""
        if path not in self._read:
            is_there = path in self._version.snapshot.files
            self._read[path] = _globals_in("\n".join(self._version.lines(path))) if is_there else None
        return self._read[path]

    def find(self, written: str, importer: str) -> ModuleAnswer:
        return find_module(written, importer, self._layout)

    def offers(self, module: ModuleAnswer, name: str, seen: frozenset[str] = frozenset()) -> bool | None:
        """None if that cannot be told."""
        if not isinstance(module, FoundModule):
            return None
        if module.folder is not None and find_submodule(module.folder, name, self._layout):
            return True
        if module.file is None:
            return None
        if module.file in seen:
            return False
        found = self.globals_of(module.file)
        if found is None or name in found.bound:
            return None if found is None else True
        answer = self.by_wildcard(module.file, name, seen)
        return None if not answer and (found.is_open or "__getattr__" in found.bound) else answer

    def by_wildcard(self, path: str, name: str, seen: frozenset[str] = frozenset()) -> bool | None:
        found = self.globals_of(path)
        answers = {self.offers(self.find(one, path), name, seen | {path}) for one in (found.wildcards if found else ())}
        return True if True in answers else None if None in answers else False


def _globals_in(text: str) -> Globals | None:
    try:
        tree = python_tree(text)
        tables = [symtable.symtable(text, FILE_NAME, "exec")] if tree else []
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    if tree is None:
        return None
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)) if "*" in text else ()
    wildcards = [written_module(node) for node in imports if node.names[0].name == "*"]
    found = Globals(tree, set(), set(), set(), wildcards, bool(_MAKES_NAMES.search(text)))
    for table in tables:
        tables += table.get_children()
        for symbol in table.get_symbols():
            if symbol.is_assigned() or symbol.is_imported() or symbol.is_parameter():
                is_global = table is tables[0] or symbol.is_declared_global()
                (found.bound if is_global else found.shadowed).add(symbol.get_name())
            elif symbol.is_referenced() and symbol.is_global():
                found.used.add(symbol.get_name())
    return found
