"""What code outside the project can use: the public names of a library, and what frameworks and languages call."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from posixpath import basename

from m1nd_lab.analysis.possible import outside_methods
from m1nd_lab.analysis.scanning.findings import Finding, Ground
from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.languages.language import folder_of

_UNNAMED_CALLS = Trait.CONSTRUCTOR | Trait.IMPLICIT | Trait.DECORATED | Trait.OVERRIDING | Trait.SETTER
_CALLED_BY_RUNTIME = frozenset({
    "main", "init", "_", "readObject", "writeObject", "readResolve", "writeReplace", "readObjectNoData", "finalize",
})  # fmt: skip
# For each language: a manifest's name, and what in it says that others may import the code.
_MANIFESTS = {
    "python": (("pyproject.toml", r"\[build-system\]"), ("setup.py", r"setup\("), ("setup.cfg", r"\[metadata\]")),
    "javascript": (("package.json", r'"(main|module|exports|types)"\s*:'),),
    "rust": (("src/lib.rs", ""), ("Cargo.toml", r"\[lib\]")),
    "java": (("pom.xml", r"\A(?![\s\S]*(spring-boot-maven|<packaging>war))"), ("build.gradle", "java-library|publish"),
             ("build.gradle.kts", "java-library|publish")),
}  # fmt: skip
_FRONT_FILE = re.compile(r"__init__\.py|index\.[cm]?[jt]sx?|lib\.rs")
_PLAIN_BASES = ("object", "ABC", "Generic", "Protocol")
_NAMES_SHOWN = 4


class Exposure:
    def __init__(self, ground: Ground) -> None:
        self._ground, self._snapshot = ground, ground.snapshot
        self.is_public, self._is_published = cache(self._is_public), cache(self._find_manifest)
        self._has_outside_base, self.is_library = cache(self._find_outside_base), cache(self._is_library)

    def _is_library(self, path: str) -> bool:
        language = self._snapshot.files[path].language.replace("typescript", "javascript")
        if language == "go":
            return "/internal/" not in f"/{path}" and not re.search(r"(?m)^package main\b", self._ground.content(path))
        return self._is_published(folder_of(path), language)

    def is_called_unseen(self, node: int) -> bool:
        """Whether a language, a framework or a base from outside may call it without naming it in the project."""
        snapshot, symbol = self._snapshot, self._snapshot.nodes[node]
        if symbol.traits & _UNNAMED_CALLS or symbol.name in _CALLED_BY_RUNTIME or not symbol.name.isidentifier():
            return True
        if symbol.name.startswith("__") and symbol.name.endswith("__"):
            return True
        if symbol.language.endswith("script") and re.search(r"^\s*@|export default", self._ground.heading(node), re.M):
            return True
        if symbol.kind == "class" and symbol.language == "python" and self._has_outside_base(node):
            return True
        if (owner := snapshot.owner(node)) is None or not symbol.traits & Trait.MEMBER:
            return False
        if outside_methods(snapshot, node) or snapshot.related(node, Relation.OVERRIDES):
            return True
        if symbol.language == "go":  # An exported method may meet any interface.
            return symbol.name[0].isupper()
        return (symbol.language == "python" or self.is_public(node)) and self._has_outside_base(owner)

    def _is_public(self, node: int) -> bool:
        snapshot, symbol = self._snapshot, self._snapshot.nodes[node]
        if symbol.parent < 0:
            return True
        parent, owner = snapshot.parent(node) or 0, snapshot.owner(node)
        if snapshot.nodes[parent].kind == "function":
            return False
        heading = self._ground.heading(node)
        in_interface = owner is not None and snapshot.nodes[owner].kind == "interface"
        if symbol.language == "python":
            return not symbol.name.startswith("_")
        if symbol.language == "go":
            return symbol.name[0].isupper()
        if symbol.language == "rust":
            return in_interface or bool(symbol.traits & Trait.MACRO or re.search(r"\bpub\s", heading))
        if symbol.language == "java":
            return bool(re.search(r"\b(public|protected)\s", heading)) or (in_interface and "private " not in heading)
        if symbol.traits & Trait.MEMBER:
            return not re.search(r"\bprivate\s|^\s*#", heading)
        return not re.match(r"(async |abstract )?(function|class|const|let|var|interface|type|enum)\b", heading)

    def is_exposed(self, node: int) -> bool:
        """Public, as is all that holds it."""
        holder = self._snapshot.owner(node) or self._snapshot.parent(node)
        return holder is None or (self.is_public(node) and self.is_exposed(holder))

    def _find_manifest(self, folder: str, language: str) -> bool:
        for name, sign in _MANIFESTS[language]:
            if folder + name in self._snapshot.files and re.search(sign, self._ground.content(folder + name)):
                return True
        return bool(folder.strip("/")) and self._is_published(folder_of(folder), language)

    def _find_outside_base(self, type_: int) -> bool:
        """Whether it, or a type above it, names more bases than the graph has edges for."""
        snapshot = self._snapshot
        for node in (type_, *snapshot.related(type_, Relation.INHERITS)):
            rows = snapshot.outgoing.of(node)
            known = int((snapshot.edges.relation[rows] == Relation.INHERITS).sum())
            heading = re.sub(r"\[.*?\]|<.*?>", "", snapshot.nodes[node].signature)
            listed = re.split(r"\(|\bextends\b|\bimplements\b", heading)[1:] if "class" in heading else []
            bases = [base.strip(" ):{") for part in listed for base in part.split(",")]
            if sum(base.rpartition(".")[2] not in ("", *_PLAIN_BASES) for base in bases) > known:
                return True
        return False


def exports(ground: Ground, exposure: Exposure) -> Iterator[Finding]:
    """One finding for each front file of a library. In Go and Java, which have none, one for each package."""
    snapshot, edges = ground.snapshot, ground.snapshot.edges
    offered: dict[str, list[int]] = defaultdict(list)
    for path in ground.paths:
        file, is_package = snapshot.in_file(path)[0], snapshot.files[path].language in ("go", "java")
        if not (is_package or _FRONT_FILE.fullmatch(basename(path))) or re.search(r"(^|/)(internal|_\w+)/", path):
            continue
        if exposure.is_library(path):
            rows = snapshot.outgoing.of(file)
            imported = [] if is_package else edges.target[rows[edges.relation[rows] == Relation.IMPORTS]].tolist()
            below = (node for node in imported if snapshot.nodes[node].file_path.startswith(folder_of(path)))
            found = [n for target in (file, *below) for n in _offered_by(ground, file, target, imported)]
            offered[folder_of(path) if is_package else path] += [n for n in found if exposure.is_exposed(n)]
    for place, found in offered.items():
        ranked = sorted(set(found), key=lambda node: (-snapshot.incoming.sizes[node], node))
        if names := list(dict.fromkeys(snapshot.nodes[node].name for node in ranked)):
            message = f"exports {', '.join(names[:_NAMES_SHOWN])}" + " and more" * (len(names) > _NAMES_SHOWN)
            node = snapshot.in_file(place)[0] if place in snapshot.files else ranked[0]
            message = message if place in snapshot.files else f"its package {message}"
            yield Finding("exports", node, snapshot.nodes[node].line, message, related=ranked)


def _offered_by(ground: Ground, front: int, target: int, imported: list[int]) -> list[int]:
    """A file that is imported whole offers its definitions, except in Python, where that binds only the module."""
    snapshot, symbol = ground.snapshot, ground.snapshot.nodes[target]
    if symbol.parent >= 0:
        return [target] * (symbol.kind != "module")
    is_picked_from = any(snapshot.file_of[other] == target != other for other in imported)
    if target != front and (is_picked_from or not symbol.language.endswith("script")):
        return []
    outside = outside_product(snapshot)
    return [n for n in snapshot.children(target) if not snapshot.nodes[n].traits & Trait.MEMBER and not outside[n]]
