"""A region of the graph as plain values, so that it can be compared after its snapshot is gone."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.comparison import Side
from m1nd_lab.graph.model import Node, Relation
from m1nd_lab.graph.snapshot import Snapshot

Tie = tuple[str, str, str]  # The source's id, the target's and the relation.


class Member(NamedTuple):
    """`body` is a hash of the node's own lines, or None if the disk no longer had the graph's version of its file."""

    node: Node
    body: bytes | None


class Strand(NamedTuple):
    """All sites of one tie, with the first one's place. `weight` is their number, times what feedback has taught."""

    file_path: str
    line: int
    weight: float
    is_boundary: bool


@dataclass(frozen=True)
class Region:
    members: Mapping[str, Member]
    strands: Mapping[Tie, Strand]
    digests: Mapping[str, str]  # Of the members' files.

    @property
    def inner_edges(self) -> int:
        return sum(not strand.is_boundary for strand in self.strands.values())


def grown(snapshot: Snapshot, roots: Collection[int], radius: int, limit: int) -> list[int]:
    """The roots with all that they contain, and what lies within `radius` uses. It stops once it is past `limit`."""
    edges = snapshot.edges
    found = frontier = np.unique(np.array([node for root in roots for node in snapshot.extent(root)], dtype=np.int64))
    for _ in range(radius):
        if len(found) > limit:
            break
        rows = _rows_at(snapshot, frontier.tolist())
        frontier = np.setdiff1d(np.concatenate([edges.source[rows], edges.target[rows]]), found)
        found = np.union1d(found, frontier)
    return [int(node) for node in found]


def region_of(
    snapshot: Snapshot,
    nodes: Sequence[int],
    lines: Callable[[str], Sequence[str] | None],
    learned: Mapping[tuple[str, str], float],
) -> Region:
    """`lines` gives None for a file that is not on disk as the graph has it."""
    texts = {path: lines(path) for path in {snapshot.nodes[node].file_path for node in nodes}}
    side, members = Side(snapshot, lambda path: texts[path] or ()), {}
    for position in nodes:
        node = snapshot.nodes[position]
        body = hashlib.sha256(ascii((side.body(position), node.doc)).encode()).digest()
        members[node.id] = Member(node, None if texts[node.file_path] is None else body)
    edges, sites, firsts = snapshot.edges, Counter[Tie](), dict[Tie, int]()
    for row in _rows_at(snapshot, nodes).tolist():
        tie = snapshot.nodes[edges.source[row]].id, snapshot.nodes[edges.target[row]].id, snapshot.relation_of(row)
        sites[tie] += 1
        firsts.setdefault(tie, row)
    strands = {
        tie: Strand(
            snapshot.path_of(row),
            int(edges.line[row]),
            round(sites[tie] * learned.get((min(tie[:2]), max(tie[:2])), 1.0), 6),
            tie[0] not in members or tie[1] not in members,
        )
        for tie, row in firsts.items()
    }
    return Region(members, strands, {path: snapshot.files[path].digest for path in texts})


def _rows_at(snapshot: Snapshot, nodes: Sequence[int]) -> np.ndarray:
    """The edges that touch these nodes. Containment is left out, since the nodes tell that."""
    rows = np.union1d(snapshot.outgoing.of_all(nodes), snapshot.incoming.of_all(nodes))
    kept: np.ndarray = rows[snapshot.edges.relation[rows] != Relation.CONTAINS]
    return kept
