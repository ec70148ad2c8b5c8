"""Which symbol or module a qualified name in prose means, by the rules that its readers would apply."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache, cached_property

from m1nd_lab.analysis.unwritten import is_common_member, may_have_unwritten
from m1nd_lab.graph.model import TYPE_KINDS, Relation, Trait
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot

_UNSPOKEN = ("src", "lib", "__init__", "mod", "index")
_OPEN_ENDED = r"import \*|__getattr__|method_missing|export \*|use .*::\*"
# How a type gets members from outside without naming a base in its heading.
_BORROWING = {
    "go": r"\b{} struct \{{(?:[^}}]*\n)?\s*\*?\w+\.\w+\s*[\n}}]",
    "rust": r"\bimpl\b.* for {}\b",
    "ruby": r"(?m)^\s*(include|extend|prepend) [A-Z]",
}
_DECLARATIONS = re.compile(r"\.d\.[cm]?ts$|\.pyi$")
Parts = tuple[str, ...]


class NameLookup:
    """Only product code that can be named from outside is found, in `paths`. `project` names the first root."""

    def __init__(self, snapshot: Snapshot, project: str, content: Callable[[str], str], paths: Collection[str]) -> None:
        self._paths = paths
        self.snapshot = snapshot
        self._project = project
        self._content = content
        # A manual names the same few things thousands of times.
        self.namesakes = cache(self._namesakes)
        self._with_declarations = cache(self._symbols)
        self._module_of = cache(self._module_name)
        self._importers = cache(self._importing_files)

    def _namesakes(self, name: str) -> list[int]:
        snapshot, outside = self.snapshot, outside_product(self.snapshot)
        found = [
            snapshot.whole(node)
            for node in snapshot.named(name)
            if not outside[node]
            and snapshot.nodes[node].parent >= 0
            and not self._is_local(node)
            and snapshot.nodes[node].file_path in self._paths
        ]
        is_second = Trait.SETTER | Trait.CONSTRUCTOR | Trait.VARIANT
        return list(dict.fromkeys([node for node in found if not snapshot.nodes[node].traits & is_second] or found))

    def symbols(self, parts: Parts, *, loosely: bool = False) -> list[int]:
        """With `loosely` the name may be any tail of the full one. Otherwise it starts at a type or a package."""
        return self.without_repeats(self._with_declarations(parts, loosely=loosely))

    def without_repeats(self, found: list[int]) -> list[int]:
        """A declaration file only repeats the implementation, or its twin for another module system."""
        nodes = self.snapshot.nodes
        declared = [node for node in found if _DECLARATIONS.search(nodes[node].file_path)]
        if not declared:
            return found
        implemented = {self._own_name(node) for node in found if node not in declared}
        chosen: dict[tuple[str, str], str] = {}
        repeats = set()
        for node in sorted(declared, key=lambda node: len(nodes[node].file_path)):
            path, name = nodes[node].file_path, self._own_name(node)
            if name in implemented or chosen.setdefault((_DECLARATIONS.sub("", path), name), path) != path:
                repeats.add(node)
        return [node for node in found if node not in repeats]

    def _own_name(self, node: int) -> str:
        """Without the namespace that a declaration file may wrap it in."""
        nodes, outer = self.snapshot.nodes, self.snapshot.parent(node)
        while outer is not None and nodes[outer].kind != "module":
            outer = self.snapshot.parent(outer)
        return nodes[node].qualname.removeprefix("" if outer is None else f"{nodes[outer].qualname}.")

    def _symbols(self, parts: Parts, *, loosely: bool = False) -> list[int]:
        ranked = defaultdict(list)
        for node in self.namesakes(parts[-1]):
            own = tuple(self.snapshot.nodes[node].qualname.split("."))
            if parts[-len(own) :] == own:
                ranked[self._fit(node, parts[: -len(own)])].append(node)
            elif loosely and own[-len(parts) :] == parts:
                ranked[1].append(node)
        ranked.pop(0, None)
        if ranked:
            return ranked[max(ranked)]
        owners = self.types(parts[:-1])
        return self._inherited(owners[0], parts[-1]) if len(owners) == 1 else []

    def types(self, parts: Parts) -> list[int]:
        return [node for node in (self.symbols(parts) if parts else ()) if self.snapshot.nodes[node].kind in TYPE_KINDS]

    def modules(self, parts: Parts) -> list[int]:
        return self._python_modules.get(parts, [])

    def owners(self, parts: Parts) -> list[int]:
        return self.types(parts[:-1]) or self.modules(parts[:-1])

    def lacks(self, parts: Parts) -> bool:
        """Whether the name's owner is the project's, and surely has nothing of that name, not even a variable."""
        snapshot, owners = self.snapshot, self.owners(parts)
        if len(owners) != 1:
            return False
        lineage = [owners[0], *snapshot.related(owners[0], Relation.INHERITS)]
        owner = snapshot.nodes[owners[0]]
        if may_have_unwritten(snapshot, owners[0]) or is_common_member(owner.language, parts[-1]):
            return False
        homes = (*lineage, *snapshot.members(owners[0]), *self._with_declarations(parts[:-1]))
        signs = [_OPEN_ENDED, rf"\b{re.escape(parts[-1])}\b"]
        signs += [_BORROWING[owner.language].format(re.escape(owner.name))] if owner.language in _BORROWING else []
        texts = map(self._content, {snapshot.nodes[node].file_path for node in homes})
        return not any(re.search(sign, text) for text in texts for sign in signs)

    def _fit(self, node: int, namespace: Parts) -> int:
        """3 if the symbol is defined there, 2 if that package hands it on, 1 if it lies below it, else 0."""
        symbol = self.snapshot.nodes[node]
        module = self._module_of(symbol.file_path)
        if not namespace or module[-len(namespace) :] == namespace:
            return 3
        if symbol.language == "python":
            top = node
            while self.snapshot.nodes[top].parent > 0:
                top = self.snapshot.parent(top) or 0
            homes = self._importers(top)
            packages = (self._module_of(home) for home in homes if len(namespace) > 1 or home.endswith("__init__.py"))
            if any(package[-len(namespace) :] == namespace for package in packages):
                return 2
        after = [
            module[at + len(namespace) :] for at in range(len(module)) if module[at : at + len(namespace)] == namespace
        ]
        return int(bool(after) and after[0][:1] != (symbol.name,))  # Else the name is that of a package.

    def _importing_files(self, node: int) -> list[str]:
        edges, rows, nodes = self.snapshot.edges, self.snapshot.incoming.of(node), self.snapshot.nodes
        importers = edges.source[rows[edges.relation[rows] == Relation.IMPORTS]].tolist()
        return [nodes[source].file_path for source in importers if nodes[source].parent < 0]

    def _module_name(self, path: str) -> Parts:
        parts = (self._project, *path.rpartition(".")[0].split("/"))
        return tuple(part.replace("-", "_") for part in parts if part not in _UNSPOKEN)

    def _inherited(self, owner: int, name: str) -> list[int]:
        snapshot, namesakes = self.snapshot, self.namesakes(name)
        lineage = {owner, *snapshot.related(owner, Relation.INHERITS)}
        found = [node for node in namesakes if snapshot.owner(node) in lineage]
        overridden = {base for node in found for base in snapshot.related(node, Relation.OVERRIDES)}
        return [node for node in found if node not in overridden]

    def _is_local(self, node: int) -> bool:
        while (parent := self.snapshot.parent(node)) is not None:
            if self.snapshot.nodes[node := parent].kind == "function":
                return True
        return False

    @cached_property
    def _python_modules(self) -> dict[Parts, list[int]]:
        """By the name that each is imported with."""
        snapshot, found = self.snapshot, defaultdict(list)
        for path in (path for path in self._paths if path.endswith(".py")):
            parts: Sequence[str] = path.removesuffix(".py").split("/")
            top = len(parts) - 1
            while top and "/".join((*parts[:top], "__init__.py")) in snapshot.files:
                top -= 1
            if top < len(parts) - 1 and not outside_product(snapshot)[node := snapshot.in_file(path)[0]]:
                found[tuple(part for part in parts[top:] if part != "__init__")].append(node)
        return dict(found)
