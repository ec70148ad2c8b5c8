"""The code graph's edges that lead from one root into another."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from m1nd_lab.analysis.steps import is_undeclared
from m1nd_lab.graph.model import TYPE_KINDS, Relation
from m1nd_lab.graph.snapshot import Indices, Snapshot
from m1nd_lab.source.roots import Roots


class Crossing(NamedTuple):
    """The first of the `sites` at which one node uses another."""

    type: Literal["package_dep", "shared_type"]
    row: int
    sites: int


def root_numbers(snapshot: Snapshot, roots: Roots) -> Indices:
    """For each node, the position of its root."""
    by_file = [roots.loaded.index(roots.owner_of(path)) for path in snapshot.files]
    return snapshot.for_nodes(by_file, np.int32)


def crossings(snapshot: Snapshot, roots: Roots) -> Iterator[Crossing]:
    edges, numbers = snapshot.edges, root_numbers(snapshot, roots)
    rows = np.flatnonzero((numbers[edges.source] != numbers[edges.target]) & (edges.relation != Relation.STATED))
    rows = rows[~is_undeclared(snapshot, rows)]
    pairs = np.stack([edges.source[rows], edges.target[rows]], axis=1)
    _, firsts, counts = np.unique(pairs, axis=0, return_index=True, return_counts=True)
    for row, count in zip(rows[firsts].tolist(), counts.tolist(), strict=True):
        is_type = snapshot.nodes[edges.target[row]].kind in TYPE_KINDS and edges.relation[row] != Relation.IMPORTS
        yield Crossing("shared_type" if is_type else "package_dep", row, count)
