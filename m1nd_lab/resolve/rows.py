"""The rows of one file's links, as they are found."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from m1nd_lab.graph.model import EDGE, OPEN_SITE, Doubt, Evidence, Links, Relation, key_of
from m1nd_lab.languages.facts import AS_TYPE, Site
from m1nd_lab.languages.library import Library
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import Instance, Symbol

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver

_MOST_ARGUMENTS = 2**15 - 1
_name_key = lru_cache(maxsize=50_000)(key_of)


class Outcome:
    """What a use of a name gives, wherever it stands."""

    __slots__ = ("edges", "is_external", "open")

    def __init__(self) -> None:
        self.edges: list[tuple[int, int, int, int]] = []  # Target, receiver, relation and evidence.
        self.open: list[tuple[int, int, int]] = []  # Name, relation and doubt.
        self.is_external = False


class Rows:
    """A row's source is a definition of the file, or `FILE`."""

    def __init__(self, resolver: "Resolver") -> None:
        self.external_calls = 0
        self._unit = resolver.unit
        self._edges: list[tuple[int, int, int, int, int, int]] = []
        self._open: list[tuple[int, int, int, int, int, int]] = []
        self._names: dict[str, None] = {}

    def add(self, site: Site, outcome: Outcome) -> None:
        self.external_calls += outcome.is_external
        for target, receiver, relation, evidence in outcome.edges:
            self._edges.append((site.owner + 1, target, receiver, site.line, relation, evidence))
        for name, relation, doubt in outcome.open:
            arguments = -1 if site.arguments == AS_TYPE or site.arguments > _MOST_ARGUMENTS else site.arguments
            self._open.append((site.owner + 1, name, site.line, arguments, relation, doubt))

    def contain(self, unit: Unit) -> None:
        relation, evidence = Relation.CONTAINS.value, Evidence.SYNTAX.value
        pairs = zip(unit.facts.definitions, unit.keys[1:], strict=True)
        self._edges += [(inner.parent + 1, key, 0, inner.line, relation, evidence) for inner, key in pairs]

    def edge(self, source: int, target: Instance, line: int, relation: Relation, evidence: Evidence) -> None:
        self._edges.append((source + 1, *self.ends(target), line, relation, evidence))

    def open(self, source: int, name: str, line: int, relation: Relation, doubt: Doubt) -> None:
        self._open.append((source + 1, self.name_key(name), line, -1, relation, doubt))

    def ends(self, target: Symbol | Instance) -> tuple[int, int]:
        """The keys of a target, and of the type that it is taken from."""
        receiver = target.receiver if type(target) is Symbol else None
        receiver_key = self._unit(receiver.path).keys[receiver.definition + 1] if receiver else 0
        return self._unit(target.path).keys[target.definition + 1], receiver_key

    def name_key(self, name: str) -> int:
        self._names[name] = None
        return _name_key(name)

    def links(self) -> Links:
        edges, open_sites = np.array(self._edges, dtype=EDGE), np.array(self._open, dtype=OPEN_SITE)
        return Links(edges.tobytes(), open_sites.tobytes(), tuple(self._names), self.external_calls)


def outside_name(library: Library, type_name: str, method: str) -> str:
    """Joins a call on a foreign type to the methods that may implement it. With structural types, any may."""
    return f"{'' if library.is_structural else type_name}.{method}"
