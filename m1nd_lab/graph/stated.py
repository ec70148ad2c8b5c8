"""Graphs that a person states in a file, as opposed to those that are read from code."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from m1nd_lab.graph.model import FileGraph, Node, key_of

LANGUAGE = "json"
NO_LINE = 0  # The file no longer holds the entry where it was read.
CONTAINS = "contains"
_STRENGTHS = {
    CONTAINS: 0.8,
    "implements": 0.7,
    "imports": 0.6,
    "depends_on": 0.6,
    "calls": 0.5,
    "routes_to": 0.5,
    "references": 0.3,
}
_OTHER_STRENGTH = 0.4


class StatedNode(NamedTuple):
    id: str
    label: str
    kind: str
    tags: tuple[str, ...]
    line_start: int
    line_end: int


class StatedEdge(NamedTuple):
    """Either end may be a node of another graph, or of the code."""

    source: str
    target: str
    relation: str
    weight: float
    line: int


@dataclass(frozen=True, eq=False)
class StatedGraph:
    """What one file stated when it had this digest."""

    path: str
    digest: str
    namespace: str | None
    nodes: tuple[StatedNode, ...]
    edges: tuple[StatedEdge, ...]

    @cached_property
    def without_lines(self) -> "StatedGraph":
        nodes = tuple(node._replace(line_start=NO_LINE, line_end=NO_LINE) for node in self.nodes)
        return replace(self, nodes=nodes, edges=tuple(edge._replace(line=NO_LINE) for edge in self.edges))

    @cached_property
    def end_keys(self) -> NDArray[np.uint64]:
        """A row per edge: the keys of its source and its target."""
        return np.array([(key_of(e.source), key_of(e.target)) for e in self.edges], dtype="<u8").reshape(-1, 2)

    @cached_property
    def strengths(self) -> NDArray[np.float64]:
        """How much of a change each edge passes on. Weights are scaled, so that no edge amplifies it."""
        sizes = np.abs([edge.weight for edge in self.edges])
        by_relation = [_STRENGTHS.get(edge.relation.lower(), _OTHER_STRENGTH) for edge in self.edges]
        return sizes / sizes.max(initial=1.0) * by_relation

    def added_to(self, part: FileGraph) -> FileGraph:
        """The file's share of the graph, with these nodes after its own."""
        nodes, keys, name_keys, statement = self._share
        return msgspec.structs.replace(
            part,
            nodes=part.nodes + nodes,
            keys=part.keys + keys,
            name_keys=part.name_keys + name_keys,
            statement=statement,
        )

    @cached_property
    def _share(self) -> tuple[tuple[Node, ...], bytes, bytes, str]:
        nodes = tuple(
            Node(id, kind, label, label, self.path, first, first, last, LANGUAGE, parent=0, doc=", ".join(tags))
            for id, label, kind, tags, first, last in self.nodes
        )
        keys = np.array([key_of(node.id) for node in nodes], dtype="<u8").tobytes()
        name_keys = np.array([key_of(stated_name(node.name)) for node in nodes], dtype="<u8").tobytes()
        return nodes, keys, name_keys, f"{key_of(repr(self.nodes)):016x}"


def is_stated(node_id: str) -> bool:
    return not node_id.startswith("file::")


def stated_name(label: str) -> str:
    """The name that a stated node is filed under. No name in code equals it, so no call is taken to mean the node."""
    return "\0" + " ".join(unicodedata.normalize("NFKC", label).casefold().split())
