"""The rows of one file's links, as they are found."""

from typing import TYPE_CHECKING

import numpy as np

from m1nd_lab.graph.model import EDGE, OPEN_SITE, Doubt, Links, key_of
from m1nd_lab.languages.facts import AS_TYPE
from m1nd_lab.languages.library import Library
from m1nd_lab.resolve.values import Instance, Symbol

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver

_MOST_ARGUMENTS = 2**15 - 1


class Rows:
    """A row's source is a definition of the file, or `FILE`."""

    def __init__(self, resolver: "Resolver") -> None:
        self.external_calls = 0
        self._unit = resolver.unit
        self._edges: list[tuple[int, int, int, int, int, int]] = []
        self._open: list[tuple[int, int, int, int, int, int]] = []
        self._name_keys: dict[str, int] = {}

    def edge(self, source: int, target: Symbol | Instance, line: int, relation: int, evidence: int) -> None:
        receiver = target.receiver if type(target) is Symbol else None
        receiver_key = self._unit(receiver.path).key(receiver.definition) if receiver else 0
        key = self._unit(target.path).key(target.definition)
        self._edges.append((source + 1, key, receiver_key, line, relation, evidence))

    def open(self, source: int, name: str, line: int, arguments: int, relation: int, doubt: Doubt) -> None:
        key = self._name_keys.get(name) or self._name_keys.setdefault(name, key_of(name))
        self._open.append(
            (source + 1, key, line, -1 if arguments == AS_TYPE else min(arguments, _MOST_ARGUMENTS), relation, doubt)
        )

    def links(self) -> Links:
        edges, open_sites = np.array(self._edges, dtype=EDGE), np.array(self._open, dtype=OPEN_SITE)
        return Links(edges.tobytes(), open_sites.tobytes(), tuple(self._name_keys), self.external_calls)


def outside_name(library: Library, type_name: str, method: str) -> str:
    """Joins a call on a foreign type to the methods that may implement it. With structural types, any may."""
    return f"{'' if library.is_structural else type_name}.{method}"
