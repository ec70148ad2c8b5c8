"""What an edited file newly names, and nothing supplies. Such a use never had an edge that it could lose."""

import ast
import builtins
import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from m1nd_lab.analysis.breakage import Broken, mentions
from m1nd_lab.analysis.comparison import Comparison
from m1nd_lab.analysis.python_arguments import Calls, misfit
from m1nd_lab.analysis.python_globals import Globals, Modules, unguarded, written_module
from m1nd_lab.graph.model import Evidence, Relation, Trait
from m1nd_lab.indexing.versions import Version
from m1nd_lab.languages.language import FoundModule

MOST_FILES = 200
_BUILT_IN = frozenset(dir(builtins)) | {"WindowsError", "reveal_type", "PythonFinalizationError"}
_OFTEN_INJECTED = ("_", "get_ipython", "display", "profile", "tags")
_NAMED_IMPORT = re.compile(r"^[ \t]*(?:import|export)\b[\w\s,$]*\{([^{}]*)\}\s*from\s*[\"']\.", re.MULTILINE)


class _Fault(NamedTuple):
    line: int
    name: str
    is_certain: bool
    reason: str


def checked_files(found: Comparison) -> list[str]:
    """The edited files in whose language new names can be checked. Only the first `MOST_FILES` are."""
    files = found.after.snapshot.files
    scripts = (path for path in found.edited if path in files and files[path].language in ("javascript", "typescript"))
    return [*(path for path in found.edited if path in files and path.endswith(".py")), *scripts]


def dangling_uses(found: Comparison, before: Version, after: Version) -> Iterator[Broken]:
    """A fault that the file had already is not the change's."""
    old, new, calls = Modules(before), Modules(after), Calls(found.after)
    snapshot = after.snapshot
    for path in checked_files(found)[:MOST_FILES]:
        is_python, was_there = path.endswith(".py"), path in before.snapshot.files
        faults = list(_in_python(new, path) if is_python else _in_script(after, path))
        if faults and was_there:
            known = {fault.reason for fault in (_in_python(old, path) if is_python else _in_script(before, path))}
            faults = [fault for fault in faults if fault.reason not in known]
        file = snapshot.nodes[snapshot.in_file(path)[0]]
        for line, name, is_certain, reason in faults:
            missing = replace(file, id=f"{file.id}::var::{name}", kind="variable", name=name, qualname=name, parent=0)
            yield Broken(snapshot.innermost(path, line), line, missing, is_certain, reason)
        if is_python:
            yield from _unfit_calls(after, calls, path, {*before.lines(path)} if was_there else set())


def _in_python(modules: Modules, path: str) -> Iterator[_Fault]:
    found = modules.globals_of(path)
    if found is None:
        return
    unbound = {name for name in found.used - found.bound - _BUILT_IN if not name.startswith("__")}
    package = modules.find(".", path) if path.endswith("__init__.py") else None
    supplied = {name: modules.offers(package, name) if package else modules.by_wildcard(path, name) for name in unbound}
    nodes = list(unguarded(found.tree))
    held = _modules_held(modules, path, found, nodes)
    for node in nodes:
        match node:
            case ast.Name(name, ast.Load()) if name in supplied and not supplied[name]:
                is_certain = supplied[name] is False and not found.is_open and name not in _OFTEN_INJECTED
                reason = f"{name} is not defined or imported here" + ", unless by a wildcard" * bool(found.wildcards)
                yield _Fault(node.lineno, name, is_certain and name not in found.shadowed, reason)
            case ast.Attribute(ast.Name(holder), name, ast.Load()) if holder in held and not name.startswith("__"):
                if modules.offers(held[holder], name) is False:
                    yield _Fault(node.lineno, name, False, f"{held[holder].file} has no {name}")
            case ast.Import(aliases):
                for alias in aliases:
                    yield from _missing_module(modules, path, alias.name, node.lineno)
            case ast.ImportFrom(_, aliases):
                yield from _missing_module(modules, path, written_module(node), node.lineno)
                module = modules.find(written_module(node), path)
                for alias in (alias for alias in aliases if alias.name != "*" and not alias.name.startswith("__")):
                    if isinstance(module, FoundModule) and modules.offers(module, alias.name) is False:
                        # A package may also hold a module that is compiled or generated.
                        reason = f"{module.file} has no {alias.name}"
                        yield _Fault(alias.lineno, alias.name, module.folder is None, reason)


def _modules_held(modules: Modules, path: str, found: Globals, nodes: list[ast.AST]) -> dict[str, FoundModule]:
    """The global names that stand for a module of the project, and for nothing else."""
    written: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            written |= {alias.asname or alias.name: alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            start = written_module(node) + "." * bool(node.module)
            written |= {alias.asname or alias.name: start + alias.name for alias in node.names if alias.name != "*"}
    stored = (node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store))
    changed = {getattr(getattr(node, "value", node), "id", None) for node in stored} | found.shadowed
    held = {name: modules.find(module, path) for name, module in written.items() if name not in changed}
    return {
        name: module
        for name, module in held.items()
        if isinstance(module, FoundModule) and not _is_hidden(modules, path, written[name])
    }


def _is_hidden(modules: Modules, path: str, written: str) -> bool:
    """A package may give the name of one of its modules to something else."""
    start, _, name = written.rpartition(".")
    package = modules.find(start if start.strip(".") else f"{start}.", path) if "." in written else None
    found = modules.globals_of(package.file) if isinstance(package, FoundModule) and package.file else None
    return found is not None and (name in found.bound or bool(found.wildcards))


def _missing_module(modules: Modules, path: str, written: str, line: int) -> Iterator[_Fault]:
    is_own = written.startswith(".") or isinstance(modules.find(written.partition(".")[0], path), FoundModule)
    if is_own and modules.find(written, path) == "unknown":
        yield _Fault(line, written, False, f"the project has no module {written}")


def _in_script(version: Version, path: str) -> Iterator[_Fault]:
    """Names imported from a file of the project that does not even spell them."""
    snapshot, text = version.snapshot, "\n".join(version.lines(path))
    rows = snapshot.outgoing.of(snapshot.in_file(path)[0])
    rows = rows[snapshot.edges.relation[rows] == Relation.IMPORTS]
    imports = list(zip(snapshot.edges.line[rows].tolist(), snapshot.edges.target[rows].tolist(), strict=True))
    for statement in _NAMED_IMPORT.finditer(text):
        first, last = (text.count("\n", 0, offset) + 1 for offset in statement.span())
        homes = sorted({snapshot.nodes[target].file_path for line, target in imports if first <= line <= last})
        offered = "\n".join(line for home in homes for line in version.lines(home))
        if not homes or re.search(r"export\s*(?:type\s*)?[*=]|module\.exports|__export", offered):
            continue
        for item in re.sub(r"//.*|/\*[\s\S]*?\*/", "", statement[1]).split(","):
            name = re.match(r"\s*(?:type\s+)?([\w$]+)", item)
            if name and name[1] != "default" and not mentions(offered, name[1]):
                yield _Fault(first, name[1], False, f"{homes[0]} has no {name[1]}")


def _unfit_calls(version: Version, calls: Calls, path: str, old_lines: set[str]) -> Iterator[Broken]:
    """New or rewritten calls of a plain function. A method may be given its receiver in either of two ways."""
    snapshot, lines = version.snapshot, version.lines(path)
    edges, rows = snapshot.edges, snapshot.outgoing.of_all(list(snapshot.in_file(path)))
    for row in rows[(edges.relation[rows] == Relation.CALLS) & (edges.evidence[rows] <= Evidence.IMPORT)].tolist():
        function, line = snapshot.nodes[edges.target[row]], int(edges.line[row])
        if function.kind != "function" or function.traits & (Trait.MEMBER | Trait.DECORATED):
            continue
        written = calls.at(path, line, function)
        if len(written) != 1 or old_lines.issuperset(lines[line - 1 : written[0].end_lineno]):
            continue
        is_alone = sum(snapshot.nodes[n].file_path == function.file_path for n in snapshot.named(function.name)) == 1
        parameters = calls.parameters_of(function) if is_alone else None
        if parameters and (why := misfit(written[0], function, parameters)):
            yield Broken(int(edges.source[row]), line, function, True, f"{function.qualname} {why}")
