"""The lines by which one file depends on another, and how firmly each binds."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from m1nd_lab.graph.model import Evidence, Relation
from m1nd_lab.graph.roles import outside_product, role_ranks
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot

Binding = Literal["firm", "deferred", "types"]
WEIGHTS: dict[Binding, float] = {"firm": 1.0, "deferred": 0.25, "types": 0.1}

# Here a file names every module that it needs. Elsewhere a namespace or a full path reaches code without an import.
_SCRIPTS = ("javascript", "typescript")
_BY_IMPORT_ALONE = ("python", "c", "cpp", *_SCRIPTS)
_ONLY_TYPES = ("type", "interface")
_USES = (Relation.IMPORTS, Relation.INHERITS, Relation.CALLS, Relation.REFERENCES)
_LONGEST_STATEMENT = 60  # Lines.
_KEPT_END = 70  # Characters.
_TYPE_GUARD = re.compile(r"\s*if\s+\(?(\w+\.)?TYPE_CHECKING\)?\s*:")
_PYTHON_STATEMENT = re.compile(r"[^#]*\bimport(_module)?\b|from\s")
_CONTINUED = "\\"
_SCRIPT_STATEMENT = re.compile(r"(import|export)\b")
_TYPE_STATEMENT = re.compile(r"(import|export)\s+type\s+(?!from\b)")
_DECLARATION = re.compile(r"import\b|(export\s+)?(type|interface|declare)\s")
_NAMED_IMPORTS = re.compile(r"(?:import|export)\s*\{([^}]*)\}")
_RUST_MODULE = re.compile(r"\s*(#\[.*\]\s*)?(pub(\(.*\))?\s+)?mod\s")


class Dependency(NamedTuple):
    """`source` and `target` are paths, and `text` is the statement on one line."""

    source: str
    target: str
    line: int
    relation: str
    binding: Binding
    text: str


class _Site(NamedTuple):
    line: int
    source: int
    target: int
    relation: int


def dependencies_of(snapshot: Snapshot, path: str, lines_of: Callable[[str], Sequence[str]]) -> list[Dependency]:
    """A file's imports within the project and, where a language needs none, its first use of each symbol."""
    known = _known(snapshot)
    if path in known:
        return known[path]
    language, sites = snapshot.files[path].language, _sites(snapshot, path)
    lines = lines_of(path) if sites else ()
    read = _python if language == "python" else _script if language in _SCRIPTS else _other
    found = [line._replace(text=_shortened(line.text)) for line in dict.fromkeys(read(snapshot, path, sites, lines))]
    found += _contracts(snapshot, path, lines_of)
    if lines or not sites:
        known[path] = found
    return found


@per_snapshot
def _known(snapshot: Snapshot) -> dict[str, list[Dependency]]:
    return {}


def _contracts(snapshot: Snapshot, path: str, lines_of: Callable[[str], Sequence[str]]) -> Iterator[Dependency]:
    edges, rows = snapshot.edges, snapshot.outgoing.of_all(snapshot.in_file(path))
    for row in rows[edges.evidence[rows] == Evidence.CONTRACT].tolist():
        target, line = snapshot.nodes[edges.target[row]].file_path, int(edges.line[row])
        text = _shortened(_line(lines_of(path), line))
        yield Dependency(path, target, line, snapshot.relation_of(row), "firm", text)


def _sites(snapshot: Snapshot, path: str) -> list[_Site]:
    nodes, edges = snapshot.in_file(path), snapshot.edges
    rows = snapshot.outgoing.of_all(nodes)
    rows = rows[(edges.evidence[rows] <= Evidence.TYPE) & (snapshot.file_of[edges.target[rows]] != nodes[0])]
    if not role_ranks(snapshot)[nodes[0]]:
        rows = rows[~outside_product(snapshot)[edges.source[rows]]]
    relations = _USES[:1] if snapshot.files[path].language in _BY_IMPORT_ALONE else _USES
    columns = (column[rows].tolist() for column in (edges.line, edges.source, edges.target, edges.relation))
    return sorted(_Site(*site) for site in zip(*columns, strict=True) if site[3] in relations)


def _python(snapshot: Snapshot, path: str, sites: list[_Site], lines: Sequence[str]) -> Iterator[Dependency]:
    by_line: dict[int, list[_Site]] = defaultdict(list)
    for site in sites:
        if snapshot.nodes[site.target].parent < 0:
            by_line[_start(lines, site.line, _PYTHON_STATEMENT)].append(site)
    for line, modules in by_line.items():
        text, targets = _python_statement(lines, line), [snapshot.nodes[site.target].file_path for site in modules]
        if text.startswith("from ") and len(targets) > text.count(",") + 1:
            # `from package import module` takes nothing from the package's own file.
            targets.remove(min(targets, key=lambda target: len(re.sub(r"__init__\.\w+$", "", target))))
        binding = "types" if _is_for_type_checkers(lines, line) else _timing(snapshot, modules[0])
        yield from (Dependency(path, target, line, "imports", binding, text) for target in targets)


def _python_statement(lines: Sequence[str], first: int) -> str:
    text = ""
    for line in range(first, first + _LONGEST_STATEMENT):
        text = f"{text.removesuffix(_CONTINUED).rstrip()} {_line(lines, line).partition('#')[0]}".strip()
        if not text.endswith(_CONTINUED) and text.count("(") <= text.count(")"):
            break
    return re.sub(r",? \)", ")", text.replace("( ", "(").replace(",)", ")"))


def _is_for_type_checkers(lines: Sequence[str], line: int) -> bool:
    """Whether one of the blocks around a line opens with the guard."""
    depth = None
    for text in reversed(lines[:line]):
        code = text.lstrip()
        if code and not code.startswith("#") and (depth is None or len(text) - len(code) < depth):
            if _TYPE_GUARD.match(text):
                return True
            if not (depth := len(text) - len(code)):
                break
    return False


def _script(snapshot: Snapshot, path: str, sites: list[_Site], lines: Sequence[str]) -> Iterator[Dependency]:
    type_lines = [site.line for site in sites if snapshot.nodes[site.target].kind in _ONLY_TYPES]
    value_lines = [site.line for site in sites if snapshot.nodes[site.target].kind not in (*_ONLY_TYPES, "file")]
    declares_only = _declares_only_types(snapshot, path, lines)
    for site in sites:
        if snapshot.nodes[site.target].parent >= 0:
            continue
        # A site's line is that of the module's name, which closes the statement.
        is_long = _line(lines, site.line).startswith("}")
        first = _start(lines, site.line, _SCRIPT_STATEMENT) if is_long else site.line
        span = range(first, site.line + 1)
        text = " ".join(_line(lines, line) for line in span)
        named = _NAMED_IMPORTS.match(text)
        names = [name.strip() for name in named[1].split(",") if name.strip()] if named else []
        types = max(sum(line in span for line in type_lines), sum(name.startswith("type ") for name in names))
        is_erased = (
            _TYPE_STATEMENT.match(text)
            or (declares_only and named and text.startswith("import"))
            or (0 < len(names) <= types and not any(line in span for line in value_lines))
        )
        binding = "types" if is_erased else _timing(snapshot, site)
        yield Dependency(path, snapshot.nodes[site.target].file_path, first, "imports", binding, text)


def _declares_only_types(snapshot: Snapshot, path: str, lines: Sequence[str]) -> bool:
    """Whether nothing in a TypeScript file runs, so that even the classes that it imports serve as types."""
    kinds = {node.kind for node in snapshot.files[path].nodes if node.parent == 0}
    statements = (line for line in lines if line[:1].isalpha())
    return bool(kinds & {*_ONLY_TYPES}) and all(map(_DECLARATION.match, statements))


def _other(snapshot: Snapshot, path: str, sites: list[_Site], lines: Sequence[str]) -> Iterator[Dependency]:
    imported: set[str] = set()
    used: set[int] = set()
    for site in sorted(sites, key=lambda site: site.relation != Relation.IMPORTS):
        target, text = snapshot.nodes[site.target], _line(lines, site.line)
        if site.relation != Relation.IMPORTS:
            if target.file_path not in imported and site.target not in used:
                used.add(site.target)
                yield Dependency(path, target.file_path, site.line, Relation(site.relation).label, "firm", text)
        elif target.language != "rust" or not _RUST_MODULE.match(text):  # That declares a child, and uses none of it.
            imported.add(target.file_path)
            binding = _timing(snapshot, site) if target.parent < 0 else "firm"
            yield Dependency(path, target.file_path, site.line, "imports", binding, text)


def _timing(snapshot: Snapshot, site: _Site) -> Binding:
    """An import in a function waits for a call, unless a compiler reads it."""
    node: int | None = site.source
    while node is not None and snapshot.nodes[node].kind != "function":
        node = snapshot.parent(node)
    return "firm" if node is None or snapshot.nodes[node].language in ("rust", "c", "cpp") else "deferred"


def _start(lines: Sequence[str], line: int, opening: re.Pattern[str]) -> int:
    """The first line of the statement that a line is part of."""
    above = range(line, max(0, line - _LONGEST_STATEMENT), -1)
    return next((number for number in above if opening.match(_line(lines, number))), line)


def _shortened(text: str) -> str:
    """Both ends stay, since either may name the module."""
    return text if len(text) <= 2 * _KEPT_END else f"{text[: _KEPT_END - 1]}…{text[-_KEPT_END:]}"


def _line(lines: Sequence[str], line: int) -> str:
    return lines[line - 1].strip() if 0 < line <= len(lines) else ""
