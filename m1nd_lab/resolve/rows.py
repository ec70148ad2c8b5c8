"""The rows of one file's links, as they are found."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from m1nd_lab.graph.model import EDGE, OPEN_SITE, Doubt, Evidence, Links, Relation, key_of
from m1nd_lab.languages.library import Library
from m1nd_lab.resolve.places import PLACE
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import Instance, Symbol

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver

_name_key = lru_cache(maxsize=50_000)(key_of)
_Row = tuple[int, int, int, int, int, int]


class Rows:
    """A row of the current `use` is repeated at each of that use's places. Until then its source holds the use."""

    def __init__(self, resolver: "Resolver", unit: Unit) -> None:
        self.use = 0
        self._unit_at = resolver.unit
        self._places = np.frombuffer(unit.places, dtype=PLACE)
        self._names: dict[str, None] = {}
        self._external_uses: list[int] = []
        self._use_edges: list[_Row] = []
        self._open_uses: list[_Row] = []
        self._open: list[_Row] = []
        contains, syntax = Relation.CONTAINS.value, Evidence.SYNTAX.value
        pairs = zip(unit.facts.definitions, unit.keys[1:], strict=True)
        self._edges: list[_Row] = [(inner.parent + 1, key, 0, inner.line, contains, syntax) for inner, key in pairs]

    def link_use(self, target: Symbol, relation: int, evidence: int) -> None:
        receiver = self._key(target.receiver) if target.receiver else 0
        self._use_edges.append((self.use, self._key(target), receiver, 0, relation, evidence))

    def open_use(self, name: str, relation: int, doubt: Doubt) -> None:
        self._names[name] = None
        self._open_uses.append((self.use, _name_key(name), 0, 0, relation, doubt))

    def leaves_project(self) -> None:
        self._external_uses.append(self.use)

    def edge(self, source: int, target: Instance, line: int, relation: Relation, evidence: Evidence) -> None:
        """An edge from one of the file's definitions, which no site stands for."""
        self._edges.append((source + 1, self._key(target), 0, line, relation, evidence))

    def open(self, source: int, name: str, line: int, relation: Relation, doubt: Doubt) -> None:
        self._names[name] = None
        self._open.append((source + 1, _name_key(name), line, -1, relation, doubt))

    def links(self) -> Links:
        edges = np.array(self._edges, dtype=EDGE).tobytes() + self._at_places(self._use_edges, EDGE)
        open_sites = np.array(self._open, dtype=OPEN_SITE).tobytes() + self._at_places(self._open_uses, OPEN_SITE)
        external = np.bincount(self._places["use"])[self._external_uses].sum() if self._external_uses else 0
        return Links(edges, open_sites, tuple(self._names), int(external))

    def _key(self, of: Symbol | Instance) -> int:
        return self._unit_at(of.path).keys[of.definition + 1]

    def _at_places(self, rows: Sequence[_Row], dtype: np.dtype[np.void]) -> bytes:
        if not rows:
            return b""
        by_use: NDArray[np.void] = np.array(rows, dtype=dtype)
        uses = self._places["use"]
        counts = np.bincount(by_use["source"], minlength=self.use)[uses]
        starts, places = np.searchsorted(by_use["source"], uses), np.repeat(self._places, counts)
        placed = by_use[np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(len(places))]
        for column in {"source", "line", "arguments"}.intersection(dtype.names or ()):
            placed[column] = places[column]
        return placed.tobytes()


def outside_name(library: Library, type_name: str, method: str) -> str:
    """Joins a call on a foreign type to the methods that may implement it. With structural types, any may."""
    return f"{'' if library.is_structural else type_name}.{method}"
