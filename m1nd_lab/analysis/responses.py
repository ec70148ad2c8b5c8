"""How each node responds to a set of probes. Nodes that respond alike have the same place in the graph."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.centrality import dependency_pairs
from m1nd_lab.analysis.spreading import along_edges
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot

PROBES = 128
FEWEST_LINKS = 2
FEWEST_ANSWERED = 2
_FAINTEST = 0.05
_SECOND_HOP = 0.3
_CELLS_AT_ONCE = 4_000_000
_PAIRS_PER_FILE = 2


class Alike(NamedTuple):
    one: int
    other: int
    cosine: float


@dataclass(frozen=True)
class Responses:
    nodes: np.ndarray  # Those that respond enough, in order.
    vectors: np.ndarray  # A row of length one for each of them.
    kinds: np.ndarray

    def cosines_with(self, node: int) -> list[Alike] | None:
        """With each other node of its kind, best first. None if it barely responds."""
        slots = np.flatnonzero(self.nodes == node)
        if not len(slots):
            return None
        peers = np.flatnonzero((self.kinds == self.kinds[slots[0]]) & (self.nodes != node))
        cosines = _rounded(self.vectors[peers] @ self.vectors[slots[0]])
        order = np.argsort(-cosines, kind="stable")
        return [
            Alike(node, *row) for row in zip(self.nodes[peers[order]].tolist(), cosines[order].tolist(), strict=True)
        ]

    def nearest_pairs(self, threshold: float, progress: Callable[[str, int, int], None]) -> tuple[list[Alike], int]:
        """Each node with the likest of the later nodes of its kind, and how many pairs in all reach the threshold."""
        pairs, total = list[Alike](), 0
        for kind in np.unique(self.kinds):
            nodes, vectors = self.nodes[self.kinds == kind], self.vectors[self.kinds == kind]
            step = max(1, _CELLS_AT_ONCE // len(nodes))
            for start in range(0, len(nodes) - 1, step):
                progress("Comparing", start, len(nodes))
                block = vectors[start : min(start + step, len(nodes) - 1)] @ vectors[start + 1 :].T
                block[:, : len(block)][np.tri(len(block), k=-1, dtype=bool)] = -2
                total += int(np.count_nonzero(block >= threshold - 0.0005))
                ends = nodes[start : start + len(block)], nodes[start + 1 + block.argmax(axis=1)]
                pairs += map(Alike, ends[0].tolist(), ends[1].tolist(), _rounded(block.max(axis=1)).tolist())
        return pairs, total


@per_snapshot
def to_fixed_probes(snapshot: Snapshot) -> Responses:
    """Each probe excites half of the nodes and damps the rest, by a hash of their ids. That travels two hops.

    What travels to users and what travels to the used come from different probes, so a caller is unlike a callee.
    """
    from scipy import sparse

    count, (users, used) = len(snapshot.nodes), _uses(snapshot)
    digests = (hashlib.blake2b(n.id.encode(errors="replace"), digest_size=PROBES // 4).digest() for n in snapshot.nodes)
    bits = np.unpackbits(np.frombuffer(b"".join(digests), dtype=np.uint8)).reshape(count, 2, PROBES)
    vectors = np.zeros((count, PROBES), dtype=np.float32)
    for way, (receivers, senders) in enumerate(((users, used), (used, users))):
        # To share a hub with someone says little.
        weights = 1 / np.log2(2 + np.bincount(senders, minlength=count)[senders])
        matrix = sparse.csr_array((weights.astype(np.float32), (receivers, senders)), shape=(count, count))
        probes = 2 * bits[:, way].astype(np.float32) - 1
        vectors += matrix @ (probes + _SECOND_HOP * PROBES**0.5 * _unit(matrix @ probes))
    return _responses(snapshot, vectors, _link_counts(snapshot) >= FEWEST_LINKS)


def to_seeds(snapshot: Snapshot, probes: Sequence[dict[int, float]]) -> Responses:
    """Each probe is some nodes with their strengths, from which activation spreads as in `activate`."""
    count = len(snapshot.nodes)
    vectors = np.zeros((count, len(probes)), dtype=np.float32)
    for column, seeds in enumerate(probes):
        start = np.zeros(count)
        start[list(seeds)] = list(seeds.values())
        vectors[:, column] = along_edges(snapshot).spread(start, np.ones(count), {}, discount_hubs=True).level
    return _responses(snapshot, vectors, (vectors >= _FAINTEST).sum(axis=1) >= FEWEST_ANSWERED)


def varied(snapshot: Snapshot, pairs: Sequence[Alike], limit: int) -> list[Alike]:
    """The best pairs, product code first. Few links count against a pair, and files take turns."""
    outside, links = outside_product(snapshot), _link_counts(snapshot).clip(min=1).tolist()
    seen: Counter[int] = Counter()
    ranked: list[tuple[bool, int, int, Alike]] = []
    for pair in sorted(pairs, key=lambda p: (0.5 / min(links[p.one], links[p.other]) - p.cosine, p.one)):
        file = int(snapshot.file_of[pair.one])
        ranked.append((outside[pair.one] or outside[pair.other], seen[file] // _PAIRS_PER_FILE, len(ranked), pair))
        seen[file] += 1
    return [pair for *_, pair in sorted(ranked)[:limit]]


def shared_ends(snapshot: Snapshot, one: int, other: int) -> tuple[list[int], list[int], bool]:
    """The nodes that use both, those that both use, and whether one uses the other."""
    users, used = _uses(snapshot)
    above, below = (
        [set(far[near == node].tolist()) for node in (one, other)] for near, far in ((used, users), (users, used))
    )
    return sorted(above[0] & above[1]), sorted(below[0] & below[1]), other in above[0] | below[0]


@per_snapshot
def _uses(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """Without uses by tests, and a file's imports of names: one test or one importer gives two nodes no role."""
    (users, used), outside = dependency_pairs(snapshot), outside_product(snapshot)
    edges, count = snapshot.edges, len(snapshot.nodes)
    rows = (edges.relation != Relation.IMPORTS) | (snapshot.file_of[edges.target] == edges.target)
    kept = np.isin(users * count + used, edges.source[rows].astype(np.int64) * count + edges.target[rows])
    kept &= outside[used] | ~outside[users]
    return users[kept], used[kept]


def _link_counts(snapshot: Snapshot) -> np.ndarray:
    return np.bincount(np.concatenate(_uses(snapshot)), minlength=len(snapshot.nodes))


def _responses(snapshot: Snapshot, vectors: np.ndarray, responds: np.ndarray) -> Responses:
    nodes = np.flatnonzero(responds)
    return Responses(nodes, _unit(vectors[nodes]), np.array([snapshot.nodes[node].kind for node in nodes.tolist()]))


def _unit(vectors: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
    return scaled


def _rounded(cosines: np.ndarray) -> np.ndarray:
    return cosines.astype(float).round(3)
