"""Which code a document's reference means. An ordinary word means none."""

import builtins
import os
import re
import sys
from collections.abc import Callable
from functools import cached_property
from posixpath import basename, dirname, normpath
from typing import Literal, NamedTuple

from m1nd_lab.analysis.name_lookup import NameLookup, Parts
from m1nd_lab.documents.canonical import Reference
from m1nd_lab.documents.universal import is_document
from m1nd_lab.graph.lookup import matching_nodes, plain_name
from m1nd_lab.graph.model import TYPE_KINDS, Relation, Trait
from m1nd_lab.graph.roles import file_roles
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.languages.registry import language_of
from m1nd_lab.source.roots import Root, Roots

Method = Literal["marker", "path", "qualified_name", "cross_reference", "unique_identifier"]
STRENGTHS: dict[Method, float] = {
    "marker": 1.0,
    "path": 1.0,
    "qualified_name": 0.9,
    "cross_reference": 0.8,
    "unique_identifier": 0.6,
}

_NAME = re.compile(r"(\.?)([^\W\d]\w*(?:\.[^\W\d]\w*)*)")
_PATH = re.compile(r"((?:[\w.@-]+/)+[\w.@-]+\.\w+)(?::(\d{1,9})(?:-\d+)?)?")
LINK = re.compile(r"([^#?:]+)(?:\?[^#]*)?(?:#(?:L(\d{1,9}))?.*)?")
COMPOUND = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z]|[A-Z]{2}[a-z]")
_VARIABLES = ("attr", "data", "const")
# Files and hosts are named after the project too, as `shop.log` and `shop.io` are.
_ENDINGS = frozenset({
    "cfg", "conf", "csv", "db", "egg", "env", "exe", "ini", "json", "lock", "log", "pid", "service", "sock", "sqlite",
    "sqlite3", "toml", "txt", "xml", "yaml", "yml", "zip", "app", "com", "dev", "io", "net", "org",
})  # fmt: skip
_PYTHON_WORDS = frozenset(dir(builtins))
_LONGEST = 300


class Meaning(NamedTuple):
    """Without targets, the reference surely points into the project, where nothing answers to it.

    `too_short` is then the file that it names, if only its line is not there. `expected_in` is the path at which
    the target would be.
    """

    method: Method
    targets: tuple[int, ...]
    too_short: int | None = None
    expected_in: str | None = None


class Binder:
    """A document means the code of its own repository, and another's only where its own has nothing to say."""

    def __init__(self, snapshot: Snapshot, roots: Roots, content: Callable[[str], str]) -> None:
        self._roots = roots
        self._everywhere = _Scope(snapshot, roots, content, None)
        several = roots.loaded if len(roots.loaded) > 1 else ()
        self._own = {root.prefix: _Scope(snapshot, roots, content, root) for root in several}

    def meaning(self, reference: Reference, document: str) -> Meaning | None:
        if self._own and not os.path.isabs(document):
            found = self._own[self._roots.owner_of(document).prefix].meaning(reference, document)
            if found or reference.markup == "link":
                return found
        return self._everywhere.meaning(reference, document)


class _Scope:
    """What references mean within one root, or within all."""

    def __init__(self, snapshot: Snapshot, roots: Roots, content: Callable[[str], str], root: Root | None) -> None:
        self._snapshot = snapshot
        self._roots = roots
        self._prefix = root.prefix if root else ""
        self._paths = dict.fromkeys(path for path in snapshot.files if not root or roots.owner_of(path) is root)
        self._names = NameLookup(snapshot, roots.loaded[0].path.name if roots.loaded else "", content, self._paths)
        self._content = content
        self._known: dict[Reference, Meaning | None] = {}

    def meaning(self, reference: Reference, document: str) -> Meaning | None:
        if len(reference.written) > _LONGEST:
            return None
        if reference.markup == "marker":
            return self._marked(reference.written)
        if found := (LINK if reference.markup == "link" else _PATH).fullmatch(reference.written):
            return self._file(found[1], int(found[2] or 0), document, is_link=reference.markup == "link")
        key = Reference(reference.written, 0, reference.markup, reference.kind, reference.within)
        if key not in self._known:
            self._known[key] = None if reference.markup == "link" else self._named(key)
        return self._known[key]

    def _marked(self, written: str) -> Meaning | None:
        anywhere = matching_nodes(self._snapshot, written)
        found = tuple(node for node in anywhere if self._snapshot.nodes[node].file_path in self._paths)
        if not anywhere and _PATH.fullmatch(written) and not self._exists(self._prefix + written):
            return Meaning("marker", (), expected_in=self._prefix + written)
        return Meaning("marker", found) if found else None

    def _file(self, written: str, line: int, document: str, *, is_link: bool) -> Meaning | None:
        snapshot, prefix, roles = self._snapshot, self._prefix, file_roles(self._snapshot)
        is_relative = is_link or written.startswith("../")
        beside = normpath(f"{dirname(document.removeprefix(prefix))}/{written}".lstrip("/"))
        beside = self._from_the_top(written[1:], document) if written[0] == "/" else beside
        if is_document(written) or (is_relative and beside.startswith("../")):
            return None
        written = written.removeprefix("./")
        beside, whole = prefix + beside, prefix + written
        namesakes = () if is_relative else self._by_name.get(basename(written), ())
        tails = [path for path in namesakes if f"/{path}".endswith(f"/{written}")]
        # A tutorial names its reader's files, and the project's tests and examples have namesakes of those.
        in_product = [path for path in tails if roles[path] == "product"]
        paths = in_product or (tails if whole in tails else []) or [beside] * (beside in snapshot.files)
        if paths:
            holders = tuple(snapshot.innermost(p, line) for p in paths if line <= snapshot.files[p].nodes[0].line_end)
            return Meaning("path", holders) if holders else Meaning("path", (), snapshot.in_file(paths[0])[0], paths[0])
        meant = beside if is_relative else whole
        if tails or not language_of(meant):
            return None
        is_ours = is_relative or any(roles[path] == "product" for path in snapshot.paths_under(f"{dirname(meant)}/"))
        return Meaning("path", (), expected_in=meant) if is_ours and not self._exists(meant) else None

    def _from_the_top(self, path: str, document: str) -> str:
        """A leading slash means the repository, or the folder from which a site or a manual is built."""
        folders = document.removeprefix(self._prefix).split("/")[:-1]
        places = ("/".join([*folders[:depth], path]) for depth in range(len(folders) + 1))
        return next((place for place in places if self._prefix + place in self._paths), path)

    def _exists(self, path: str) -> bool:
        """Outside the roots nothing is looked at, and so nothing is known to be absent."""
        real = self._roots.resolve(path)
        return self._roots.find(real) is None or os.path.lexists(real)

    def _named(self, reference: Reference) -> Meaning | None:
        written, opening, _ = reference.written.lstrip("@~").partition("(")
        found = _NAME.fullmatch(plain_name(written).replace("::", ".").replace("\\", "."))
        if not found or (opening and not reference.written.endswith(")")):
            return None
        parts = tuple(found[2].split("."))
        if reference.markup != "span":
            return self._referred(parts, reference, is_tail=bool(found[1]))
        if found[1] or language_of(written):
            return None
        return self._qualified(parts) if len(parts) > 1 else self._identifier(parts[0], is_call=bool(opening))

    def _referred(self, parts: Parts, reference: Reference, *, is_tail: bool) -> Meaning | None:
        """Sphinx looks in the current class, then in the current module, then everywhere."""
        names, kind = self._names, reference.kind
        within = [tuple(name.split(".")) for name in reference.within]
        scopes = [sum(within[start:stop], ()) for stop in range(len(within), 0, -1) for start in range(min(stop, 2))]
        for full in (*(scope + parts for scope in scopes), *([parts] * (len(parts) > 1 or kind == "mod"))):
            is_standard = full[0] in sys.stdlib_module_names and not names.modules(full[:1])
            found = names.modules(full) if kind == "mod" else self._of_kind(names.symbols(full), kind)
            if found and not is_standard:
                return Meaning("qualified_name", tuple(found))
        # A directive defines its name, which is then no other symbol's.
        is_bare = len(parts) == 1 and parts[0] not in _PYTHON_WORDS
        may_be_anywhere = reference.markup == "role" and kind != "mod" and (is_tail or is_bare)
        may_be_anywhere &= kind not in _VARIABLES or len(parts) > 1  # The variable that is meant has no node.
        if may_be_anywhere and (found := self._of_kind(names.symbols(parts, loosely=is_tail), kind)):
            return Meaning("cross_reference", tuple(found))
        full = (*sum(within, ()), *parts) if reference.markup == "directive" else parts
        return None if kind in _VARIABLES else self._absent(full)

    def _qualified(self, parts: Parts) -> Meaning | None:
        names = self._names
        if parts[0] in sys.stdlib_module_names and not names.modules(parts[:1]):
            return None
        if found := names.modules(parts) or names.symbols(parts):
            return Meaning("qualified_name", tuple(found))
        return None if parts[-1] in _ENDINGS else self._absent(parts)

    def _identifier(self, name: str, *, is_call: bool) -> Meaning | None:
        """A name counts if it is made of several words, is a type's with a capital, or is a plain function's call."""
        snapshot, found = self._snapshot, self._names.namesakes(name)
        if name in _PYTHON_WORDS or name.startswith("__") or name.isupper():
            return None
        if not COMPOUND.search(name):
            if is_call and all(snapshot.owner(node) is None for node in found):
                return self._unique(found)
            found = [node for node in found if name[0].isupper() and snapshot.nodes[node].kind in TYPE_KINDS]
        elif not is_call and name.islower() and name in self._variables:
            return None
        return self._unique([n for n in found if not set(snapshot.related(n, Relation.OVERRIDES)) & set(found)])

    def _unique(self, found: list[int]) -> Meaning | None:
        return Meaning("unique_identifier", tuple(self._names.without_repeats(found))) if found else None

    def _absent(self, parts: Parts) -> Meaning | None:
        names = self._names
        if len(parts) < 2 or parts[-1].startswith("__") or names.modules(parts) or not names.lacks(parts):
            return None
        return Meaning("qualified_name", (), expected_in=self._snapshot.nodes[names.owners(parts)[0]].file_path)

    def _of_kind(self, found: list[int], kind: str | None) -> list[int]:
        nodes = self._snapshot.nodes
        if kind in _VARIABLES:
            return [node for node in found if nodes[node].traits & (Trait.PROPERTY | Trait.DECORATED)]
        is_type = kind in ("class", "exc")
        return [node for node in found if (nodes[node].kind in TYPE_KINDS) == is_type] or (
            found if len(found) == 1 else []
        )

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._paths:
            found.setdefault(basename(path), []).append(path)
        return found

    @cached_property
    def _variables(self) -> frozenset[str]:
        """Parameters and globals have no nodes, and a word may mean one of them as well as a function."""
        roles, parts = file_roles(self._snapshot), {path: self._snapshot.files[path] for path in self._paths}
        texts = (self._content(path) for path, part in parts.items() if part.parsed and roles[path] == "product")
        assigned = (name for text in texts for name in re.findall(r"(?m)^(\w+) = ", text))
        functions = (node for part in parts.values() for node in part.nodes if node.kind == "function")
        lists = " ".join(node.signature.partition("(")[2] for node in functions)
        return frozenset((*assigned, *re.findall(r"\b[a-z]\w*_\w+", lists)))
