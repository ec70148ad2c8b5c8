"""The architecture that a project means to have, held against the dependencies that its code writes."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from m1nd_lab.analysis.dependencies import WEIGHTS, Dependency, dependencies_of
from m1nd_lab.analysis.packages import main_root
from m1nd_lab.graph.model import Evidence
from m1nd_lab.graph.roles import file_roles, in_tests
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot

Rule = Literal["forbid", "layer"]

TOP = "."  # The module of the files that lie directly in the root.
_SOURCE_FOLDERS = ("src/", "lib/")
_DEEP = 3  # Folders.


class Manifest(NamedTuple):
    """`layer_order` starts with the lowest layer."""

    forbid: Sequence[Sequence[str]] = ()
    layer_order: Sequence[str] = ()
    require_exists: Sequence[str] = ()
    ratified: bool = False

    @property
    def names(self) -> list[str]:
        """Empty if there is no rule about dependencies."""
        return list(dict.fromkeys([*self.layer_order, *(name for pair in self.forbid for name in pair)]))


class Breach(NamedTuple):
    """One file's dependence on a module that is closed to it, with the lines that write it, firmest first."""

    file_path: str
    from_module: str
    to_module: str
    rule: Rule
    lines: list[Dependency]


class Conformance:
    """One manifest, read against one graph."""

    def __init__(self, snapshot: Snapshot, manifest: Manifest, lines_of: Callable[[str], Sequence[str]]) -> None:
        self._lines_of = lines_of
        self.snapshot = snapshot
        self.manifest = manifest
        self._base, self._places = _base(snapshot), _places(snapshot)
        self.modules = {name: self.place_of(name) for name in manifest.names}
        self._named = set(self.modules.values())
        self._forbidden = {(self.modules[source], self.modules[target]) for source, target in manifest.forbid}
        self.levels = {self.modules[name]: level for level, name in enumerate(manifest.layer_order)}

    def place_of(self, name: str) -> str:
        """The folder or file that a name means: a path, one without its extension, or a dotted name."""
        plain = name.strip().replace("\\", "/").removeprefix("file::").removeprefix("./").strip("/") or TOP
        spellings = (plain, plain.replace("::", "/").replace(".", "/"))
        above = self._base.split("/")
        tops = ["", *("/".join(above[:length]) + "/" for length in range(len(above) - 1, 0, -1)), *_SOURCE_FOLDERS]
        path = next((top + s for top in tops for s in spellings if top + s in self._places), None)
        return plain if path is None else self._places[path].removeprefix(self._base)

    def exists(self, place: str) -> bool:
        return place in self._places or self._base + place in self._places

    @property
    def absent(self) -> list[str]:
        """The manifest's names that fit no folder or file."""
        return [name for name, place in self.modules.items() if not self.exists(place)]

    def module_of(self, path: str) -> str:
        """The longest prefix that the manifest names, or else the top-level package."""
        parts = path.split("/")
        prefixes = ("/".join(parts[:length]).removeprefix(self._base) for length in range(len(parts), 0, -1))
        if named := next((prefix for prefix in prefixes if prefix in self._named), None):
            return named
        if f"{path}/" == self._base:
            return TOP
        parts = path.removeprefix(self._base).split("/")
        folders = parts[:-1] if {path, self._base + path} & self.snapshot.files.keys() else parts
        return "/".join(folders[: 2 if f"{parts[0]}/" in _SOURCE_FOLDERS else 1]) or TOP

    def imported_module(self, name: str, importer: str) -> str | None:
        """The module that an import of this name would reach. None if it is neither in the project nor named."""
        name = _absolute(name, importer)
        # The end of the name may be a symbol, or a file that is yet to be written.
        ends = [len(name), *(part.start() for part in reversed(list(re.finditer(r"::?|[./]", name))) if part.start())]
        for place in (self.place_of(name[:end]) for end in ends):
            is_wrapper = self._base.startswith(f"{place}/") and self._base != f"{place}/"
            if place in self._named or (self.exists(place) and not is_wrapper):
                return self.module_of(self._base + place if self._base + place in self._places else place)
        return None

    def rule_against(self, source: str, target: str) -> Rule | None:
        if source != target and (source, target) in self._forbidden:
            return "forbid"
        is_upward = source in self.levels and self.levels.get(target, -1) > self.levels[source]
        return "layer" if is_upward else None

    @cached_property
    def module_by_file(self) -> dict[str, str]:
        """For every file of code."""
        return {path: self.module_of(path) for path, part in self.snapshot.files.items() if part.parsed}

    def is_exempt(self, node: int) -> bool:
        """Whether it is a test that lives inside a module of product code. Those may use anything."""
        module = self.module_by_file.get(self.snapshot.nodes[node].file_path)
        return bool(in_tests(self.snapshot)[node]) and module in self._product_modules

    @cached_property
    def _product_modules(self) -> set[str]:
        tests = in_tests(self.snapshot)
        return {module for path, module in self.module_by_file.items() if not tests[self.snapshot.in_file(path)[0]]}

    def uses(self, path: str) -> dict[str, list[Dependency]]:
        """The other modules that a file of code depends on, each with the lines that say so, firmest first."""
        if self.is_exempt(self.snapshot.in_file(path)[0]):
            return {}
        found: dict[str, dict[int, Dependency]] = defaultdict(dict)
        for line in sorted(dependencies_of(self.snapshot, path, self._lines_of), key=lambda d: -WEIGHTS[d.binding]):
            if (module := self.module_by_file.get(line.target)) not in (None, self.module_by_file[path]):
                found[module or ""].setdefault(line.line, line)
        return {module: list(lines.values()) for module, lines in sorted(found.items())}

    def breaches(self, paths: Iterable[str]) -> list[Breach]:
        """Forbidden ones first, and of each rule those that bind at load."""
        found = [
            Breach(path, self.module_by_file[path], target, rule, lines)
            for path in filter(self._may_breach, paths)
            for target, lines in self.uses(path).items()
            if (rule := self.rule_against(self.module_by_file[path], target))
        ]
        return sorted(found, key=lambda b: (b.rule, -WEIGHTS[b.lines[0].binding], b.file_path, b.to_module))

    def _may_breach(self, path: str) -> bool:
        """Told from the edges alone, so that few files need be read."""
        if (module := self.module_by_file.get(path)) not in self._named:
            return False
        snapshot = self.snapshot
        files = np.unique(snapshot.file_of[snapshot.edges.target[snapshot.outgoing.of_all(snapshot.in_file(path))]])
        used = {self.module_by_file.get(snapshot.nodes[file].file_path, "") for file in files.tolist()}
        return any(self.rule_against(module or "", other) for other in used)

    def parties(self, breach: Breach) -> set[int]:
        """The nodes that hold a breach's lines, and those of its file that name something in the closed module."""
        snapshot, edges = self.snapshot, self.snapshot.edges
        rows = snapshot.outgoing.of_all(snapshot.in_file(breach.file_path))
        rows = rows[edges.evidence[rows] <= Evidence.IMPORT]
        return {snapshot.innermost(breach.file_path, line.line) for line in breach.lines} | {
            source
            for source, target in zip(edges.source[rows].tolist(), edges.target[rows].tolist(), strict=True)
            if self.module_by_file.get(snapshot.nodes[target].file_path) == breach.to_module
            if not self.is_exempt(source)
        }

    def holder_of(self, required: str) -> int | None:
        """The first node whose id holds this text."""
        return next((number for number, node in enumerate(self.snapshot.nodes) if required in node.id), None)


def new_breaches(before: Conformance, after: Conformance) -> list[Breach]:
    """A file that depended on a module already breaks nothing new by using more of it."""
    found = after.breaches(after.module_by_file)
    known = {(b.file_path, b.to_module) for b in before.breaches({breach.file_path for breach in found})}
    return [breach for breach in found if (breach.file_path, breach.to_module) not in known]


def _absolute(name: str, importer: str) -> str:
    """An import that is relative to its file or its crate, from the root."""
    folder, rest = posixpath.dirname(importer), name.lstrip(".")
    if name.startswith(("./", "../")):
        return posixpath.normpath(posixpath.join(folder, name))
    if dots := len(name) - len(rest):
        return posixpath.normpath(posixpath.join(folder, "../" * (dots - 1), rest.replace(".", "/")))
    if name.startswith("crate::"):
        return "".join(importer.rpartition("src/")[:2]) + name.removeprefix("crate::")
    return name


@per_snapshot
def _base(snapshot: Snapshot) -> str:
    """The folder that modules are named from: the root, unless the code lies as deep as in `src/main/java/org/x/`."""
    roles = file_roles(snapshot)
    base = main_root([path for path, part in snapshot.files.items() if part.parsed and roles[path] == "product"])
    code = [path for path, part in snapshot.files.items() if part.parsed]
    inner = {path.removeprefix(base).partition("/")[0] for path in code if path.startswith(base)}
    is_distinct = inner.isdisjoint(path.partition("/")[0] for path in code)
    return base if base.count("/") >= _DEEP and is_distinct else ""


@per_snapshot
def _places(snapshot: Snapshot) -> dict[str, str]:
    """Each folder and file by its path, and each file of code also by its path without the extension."""
    places = {path.rpartition(".")[0]: path for path, part in reversed(list(snapshot.files.items())) if part.parsed}
    for path in snapshot.files:
        parts = path.split("/")
        places.update((prefix, prefix) for length in range(len(parts)) if (prefix := "/".join(parts[: length + 1])))
    return places | {TOP: TOP}
