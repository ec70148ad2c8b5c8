"""The variables and constants that a change removed, and the lines that still spell them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import dirname

from msgspec.structs import replace

from m1nd_lab.analysis.breakage import Broken, is_bound_anew
from m1nd_lab.analysis.cochange import static_links
from m1nd_lab.analysis.code_text import code_lines
from m1nd_lab.analysis.comparison import Comparison, Side
from m1nd_lab.analysis.variables import declared, spelling
from m1nd_lab.graph.model import Node, Relation

MOST_FOLLOWED = 200
_SEEN_UNIMPORTED = ("go", "java", "kotlin", "scala", "csharp", "swift")  # Within their folder.
_IMPORTED_BY_NAME = ("python", "javascript", "typescript")
_IMPORT = re.compile(r"\s*(?:from|import|export\s*\{|use|pub use)\b")


def lost_variables(found: Comparison) -> list[Node]:
    """Those of files, and the constants of types that are still there. Each is a node that no snapshot holds."""
    old, new, lost = found.before.snapshot, found.after.snapshot, []
    for change in (change for change in found.changes if change.before >= 0):
        holder = old.nodes[change.before]
        is_file = holder.parent < 0
        if holder.kind == "function" or not old.files[holder.file_path].parsed or (change.after < 0 and not is_file):
            continue
        kept = {*_declared(found.after, change.after)} if change.after >= 0 else set()
        kept |= {new.nodes[child].name for child in new.children(change.after)} if change.after >= 0 else set()
        for name, line in _declared(found.before, change.before).items():
            if name not in kept and (is_file or name.isupper()):
                qualname = name if is_file else f"{holder.qualname}.{name}"
                variable = replace(
                    holder, id=f"{old.nodes[old.file_of[change.before]].id}::var::{qualname}", kind="variable",
                    name=name, qualname=qualname, line=line, parent=change.before - int(old.file_of[change.before]),
                    signature=found.before.line(holder.file_path, line),
                )  # fmt: skip
                lost.append(variable)
    return [variable for variable in lost if not _is_supplied(found, variable)]


def uses_of_lost(found: Comparison, variables: Sequence[Node]) -> Iterator[Broken]:
    """Only an import from the variable's own file is certain."""
    new, by_name = found.after.snapshot, defaultdict(list)
    for variable in variables[:MOST_FOLLOWED]:
        by_name[variable.name].append(variable)
    languages, spelled = {variable.language for variable in variables}, spelling(by_name)
    spellers: dict[str, list[str]] = defaultdict(list)
    for path, part in new.files.items():
        if part.language in languages and part.parsed and found.after.lines:
            for name in set(spelled.findall("\n".join(found.after.lines(path)))):
                spellers[name].append(path)
    for name, paths in sorted(spellers.items()):
        homes = {path for path in paths if _declares(found.after, path, name)}
        for variable in by_name[name]:
            for path in (path for path in paths if _may_see(found, path, variable, homes)):
                yield from _uses_in(found, path, variable, has_its_own=path in homes)


def _declared(side: Side, node: int) -> dict[str, int]:
    return declared(side.own_lines(node), side.snapshot.nodes[node].language)


def _declares(side: Side, path: str, name: str) -> bool:
    nodes = side.snapshot.nodes
    file, *symbols = side.snapshot.in_file(path)
    holders = [file, *(node for node in symbols if nodes[node].kind != "function" and name.isupper())]
    return any(nodes[n].name == name for n in symbols if nodes[n].parent == 0) or any(
        name in _declared(side, holder) for holder in holders
    )


def _is_supplied(found: Comparison, variable: Node) -> bool:
    """Whether its file now imports it, or it moved within a package that is one scope."""
    path = variable.file_path
    if variable.language == "go":
        beside = (p for p in found.edited if dirname(p) == dirname(path) and p in found.after.snapshot.files)
        return any(_declares(found.after, other, variable.name) for other in beside if other.endswith(".go"))
    lines = found.after.own_lines(found.after.snapshot.in_file(path)[0]) if path in found.after.snapshot.files else []
    return variable.parent == 0 and _imports(lines, variable)


def _imports(lines: Sequence[tuple[int, str]], variable: Node) -> bool:
    spelled, is_open = spelling([variable.name]), False
    for _, text in code_lines(lines, variable.language):
        if is_open or _IMPORT.match(text):
            if spelled.search(text):
                return True
            is_open = (is_open or bool(re.search(r"[({]", text))) and not re.search(r"[)}]", text)
    return False


def _may_see(found: Comparison, path: str, variable: Node, homes: set[str]) -> bool:
    home = variable.file_path
    if path == home:
        return True
    if path in homes and (variable.language not in _IMPORTED_BY_NAME or variable.parent):
        return False
    was, now = (static_links(side.snapshot).get(path, {}) for side in (found.before, found.after))
    is_user = any(links.get(home) in ("dependency", "mutual") for links in (was, now))
    is_beside = variable.language in _SEEN_UNIMPORTED and dirname(path) == dirname(home)
    # Through a package that passes it on. A plain word, or a name that others declare, would match too much.
    return is_user or is_beside or (not homes and (not variable.name.islower() or "_" in variable.name.strip("_")))


def _uses_in(found: Comparison, path: str, variable: Node, *, has_its_own: bool) -> Iterator[Broken]:
    new, name, home = found.after.snapshot, variable.name, variable.file_path
    file = new.in_file(path)[0]
    is_imported = any(_imports(found.after.own_lines(node), variable) for node in new.in_file(path))
    is_mended = path != home and is_imported and is_bound_anew(found, path, name)
    has_wildcard = any("import *" in text for _, text in found.after.own_lines(file))
    bare, dotted = re.compile(rf"(?<![\w.]){name}\b(?!\s*=[^=])"), re.compile(rf"(\w+)\.{name}\b")
    is_in_scope = path == home or is_imported or has_wildcard or variable.language not in _IMPORTED_BY_NAME
    is_in_scope = is_in_scope and not is_mended and not has_its_own
    holders = set(re.findall(r"\w+", f"{home} {variable.qualname}"))
    for node in new.in_file(path):
        lines, symbol = found.after.own_lines(node), new.nodes[node]
        if not any(name in text for _, text in lines):
            continue
        is_local = symbol.kind == "function" and (
            name in declared(lines[1:], "python" if symbol.language == "python" else "")
            or bool(re.search(rf"[(,*]\s*{name}\s*[,):=]", symbol.signature))
        )
        for number, text in code_lines(lines, variable.language):
            owners = set(dotted.findall(text))
            # `x.name` is most often a field of some other object.
            is_dotted = bool(owners & holders) or (bool(owners) and not name.islower() and not has_its_own)
            is_dotted = is_dotted and not (path == home and variable.parent == 0)
            is_certain = bool(bare.search(text)) and _is_import_from(found, node, number, variable)
            if is_certain or is_dotted or (is_in_scope and not is_local and bare.search(text)):
                reason = f"{variable.qualname} was removed" + f" from {home}" * (path != home)
                yield Broken(node, number, variable, is_certain, reason)


def _is_import_from(found: Comparison, node: int, line: int, variable: Node) -> bool:
    """Whether the line is part of an import from the variable's file, which has no other way to supply the name."""
    new, home = found.after.snapshot, variable.file_path
    if variable.parent or variable.language not in _IMPORTED_BY_NAME or home not in new.files:
        return False
    file = new.in_file(home)[0]
    if new.files[home].problem or any(
        variable.name in text or "import *" in text or "export *" in text for _, text in found.after.own_lines(file)
    ):
        return False
    if any(new.nodes[child].name == "__getattr__" for child in new.children(file)):
        return False
    text, rows = found.after.line(new.nodes[node].file_path, line), new.outgoing.of(node)
    rows = rows[(new.edges.relation[rows] == Relation.IMPORTS) & (new.edges.line[rows] == line)]
    is_named = bool(re.match(rf"\s*(?:from \S+ import\b|import\s*\{{).*(?<!as )\b{variable.name}\b", text))
    return is_named and file in new.file_of[new.edges.target[rows]]
