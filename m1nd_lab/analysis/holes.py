"""Calls that nearly all of a node's peers make, and that it does not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.snapshot import Snapshot

_FEWEST_PEERS = 3
_AGREEMENT = 0.75


class Hole(NamedTuple):
    node: int
    base: int
    absent: int
    having: list[int]
    peers: int


def holes(snapshot: Snapshot, nodes: Sequence[int]) -> Iterator[Hole]:
    """Peers extend the same class, or override the same method."""
    edges = snapshot.edges

    @cache
    def called_by(node: int) -> frozenset[int]:
        rows = snapshot.outgoing.of_all(snapshot.extent(node))
        return frozenset(edges.target[rows[edges.relation[rows] == Relation.CALLS]].tolist())

    for node in nodes:
        own = snapshot.outgoing.of(node)
        for row in own[(edges.relation[own] == Relation.INHERITS) | (edges.relation[own] == Relation.OVERRIDES)]:
            base, rows = int(edges.target[row]), snapshot.incoming.of(edges.target[row])
            peers = sorted(set(edges.source[rows[edges.relation[rows] == edges.relation[row]]].tolist()) - {node})
            counts = Counter(called for peer in peers for called in called_by(peer))
            common = (c for c, count in counts.items() if count >= max(_FEWEST_PEERS, _AGREEMENT * len(peers)))
            # A call through a helper of its own, or through the base, is still a call.
            reached = called_by(node).union(*map(called_by, called_by(node)), snapshot.contents(node))
            for absent in sorted(set(common) - reached):
                yield Hole(node, base, absent, [peer for peer in peers if absent in called_by(peer)], len(peers))
