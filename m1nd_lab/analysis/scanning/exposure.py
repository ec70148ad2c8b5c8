"""What code outside the project can use: the public names of a library, and what frameworks and languages call."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from posixpath import basename

from m1nd_lab.analysis.orientation import FRONT_FILE
from m1nd_lab.analysis.possible import outside_methods
from m1nd_lab.analysis.scanning.findings import Finding, Ground
from m1nd_lab.analysis.unwritten import overrides_common_member
from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.languages.language import folder_of
from m1nd_lab.languages.registry import LANGUAGES

_UNNAMED_CALLS = Trait.CONSTRUCTOR | Trait.IMPLICIT | Trait.DECORATED | Trait.OVERRIDING | Trait.SETTER
_CALLED_BY_RUNTIME = frozenset({
    "main", "init", "_", "readObject", "writeObject", "readResolve", "writeReplace", "readObjectNoData", "finalize",
    "getServerSideProps", "getStaticProps", "getStaticPaths", "generateMetadata", "generateStaticParams", "middleware",
    "loader", "action", "handler", "lambda_handler", "GET", "POST", "PUT", "PATCH", "DELETE", "Meta", "Config",
})  # fmt: skip
_OF_A_FILE_OBJECT = frozenset({
    "read", "readline", "readinto", "write", "writelines", "flush", "close", "seek", "tell", "fileno", "isatty",
    "readable", "writable", "seekable",
})  # fmt: skip
# For each language: a manifest's name, and what in it says that others may import the code.
_MANIFESTS = {
    "python": (("pyproject.toml", r"\[build-system\]"), ("setup.py", r"setup\("), ("setup.cfg", r"\[metadata\]")),
    "javascript": (("package.json", r'"(main|module|exports|types)"\s*:'),),
    "rust": (("src/lib.rs", ""), ("Cargo.toml", r"\[lib\]")),
    "java": (("pom.xml", r"\A(?![\s\S]*(spring-boot-maven|<packaging>war))"), ("build.gradle", "java-library|publish"),
             ("build.gradle.kts", "java-library|publish")),
}  # fmt: skip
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
        if (symbol.name.startswith("__") and symbol.name.endswith("__")) or symbol.name.startswith("pytest_"):
            return True
        if symbol.language.endswith("script") and re.search(r"^\s*@|export default", self._ground.heading(node), re.M):
            return True
        if symbol.language == "rust" and symbol.name.startswith("_"):  # It only has to compile.
            return True
        if symbol.kind == "class" and symbol.language == "python" and self._has_outside_base(node):
            return True
        if (owner := snapshot.owner(node)) is None or not symbol.traits & Trait.MEMBER:
            return False
        if outside_methods(snapshot, node) or snapshot.related(node, Relation.OVERRIDES):
            return True
        if overrides_common_member(symbol) or (symbol.language == "python" and symbol.name in _OF_A_FILE_OBJECT):
            return True
        if symbol.language == "go":  # An exported method may meet any interface.
            return symbol.name[0].isupper()
        family = (owner, *snapshot.related(owner, Relation.INHERITS, reverse=True))  # A mixin's base is its heir's.
        return (symbol.language == "python" or self.is_public(node)) and any(map(self._has_outside_base, family))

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
    snapshot, packages = ground.snapshot, defaultdict[str, list[int]](list)
    for path in ground.paths:
        file, language = snapshot.in_file(path)[0], snapshot.files[path].language
        is_package = language in ("go", "java")
        if not (is_package or FRONT_FILE.fullmatch(basename(path))) or re.search(r"(^|/)(internal|_\w+)/", path):
            continue
        if not exposure.is_library(path):
            continue
        if is_package:
            packages[folder_of(path)] += (n for n in snapshot.children(file) if snapshot.owner(n) is None)
        elif language == "python":
            nodes, listed = _python_offer(ground, file, folder_of(path), set())
            offered = _most_used(ground, exposure, nodes)
            if names := [*(snapshot.nodes[node].name for node in offered), *listed]:
                yield Finding("exports", file, 1, _listed(names), related=offered)
        elif (facts := ground.facts(file, "exported")) and (language == "rust" or _is_entry(ground, path)):
            yield Finding("exports", file, facts[0].line, _listed(fact.name for fact in facts))
    for found in packages.values():
        if offered := _most_used(ground, exposure, found):
            message = f"its package {_listed(snapshot.nodes[node].name for node in offered)}"
            yield Finding("exports", offered[0], snapshot.nodes[offered[0]].line, message, related=offered)


def _python_offer(ground: Ground, file: int, package: str, seen: set[int]) -> tuple[list[int], list[str]]:
    """The definitions that a module offers, also through `import *`, and the names in its `__all__`."""
    snapshot, path = ground.snapshot, ground.snapshot.nodes[file].file_path
    seen.add(file)
    rows = snapshot.outgoing.of(file)
    rows = rows[snapshot.edges.relation[rows] == Relation.IMPORTS]
    nodes = list(snapshot.children(file))
    for target, line in zip(snapshot.edges.target[rows].tolist(), snapshot.edges.line[rows].tolist(), strict=True):
        if target in seen or not snapshot.nodes[target].file_path.startswith(package):
            continue
        if snapshot.nodes[target].kind == "file" and re.search(r"\bimport\s*\*", ground.line_at(path, line)):
            nodes += _python_offer(ground, target, package, seen)[0]
        else:
            nodes.append(target)
    content = ground.content(path)
    listed = LANGUAGES["python"].extract(content).exports if "__all__" in content else None
    return [node for node in nodes if listed is None or snapshot.nodes[node].name in listed], listed or []


def _most_used(ground: Ground, exposure: Exposure, nodes: list[int]) -> list[int]:
    snapshot = ground.snapshot
    public = {n for n in nodes if snapshot.nodes[n].kind not in ("file", "module") and exposure.is_exposed(n)}
    return sorted(public, key=lambda node: (-snapshot.incoming.sizes[node], node))


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return f"exports {', '.join(distinct[:_NAMES_SHOWN])}" + " and more" * (len(distinct) > _NAMES_SHOWN)


def _is_entry(ground: Ground, index: str) -> bool:
    """Whether an index file lies at the top of its package, or in a folder that the package's manifest exports."""
    top = folder_of(index)
    while top.strip("/") and f"{top}package.json" not in ground.snapshot.files:
        top = folder_of(top)
    below = folder_of(index).removeprefix(top).removeprefix("src/").rstrip("/")
    manifest = ground.content(f"{top}package.json") if f"{top}package.json" in ground.snapshot.files else ""
    return not below or f'"./{below}"' in manifest or bool(re.search(rf'"(\./)?{re.escape(below)}/index\.', manifest))
