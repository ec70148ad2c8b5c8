"""Activation that flows from a few nodes along edges, and fades with each hop."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from m1nd_lab.analysis.impact import DECAY
from m1nd_lab.analysis.links import calls, links, neighbours
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot

HOPS = 3
_FULL_FAN = 4  # A node with more neighbours gives each of them less.
_ORDINARY_SHARE = 0.9  # Of nodes, which are not discounted as hubs.

Learned = Mapping[tuple[int, int], float]


@dataclass(frozen=True)
class Wave:
    level: np.ndarray
    hops: np.ndarray  # From the nearest seed, or -1.


class Channel:
    """One way to travel. The matrix has a row for each receiver."""

    def __init__(self, matrix: Any) -> None:
        self._matrix = matrix.tocsr().copy()
        self._matrix.sort_indices()
        self.fans = np.bincount(self._matrix.indices, minlength=matrix.shape[0])
        self._matrix.data *= np.sqrt(np.minimum(1, _FULL_FAN / self.fans[self._matrix.indices]))
        # What a node receives when every node is active, it receives for any query.
        background = self._matrix @ np.ones(matrix.shape[0])
        ordinary = max(_FULL_FAN, np.quantile(background, _ORDINARY_SHARE))
        self._discount = np.sqrt(ordinary / np.maximum(background, ordinary))

    def spread(self, seeds: np.ndarray, uptake: np.ndarray, learned: Learned, *, discount_hubs: bool) -> Wave:
        """`uptake` is the share that each node takes of what reaches it."""
        matrix, uptake = self._taught(learned), uptake * self._discount if discount_hubs else uptake
        level, front, hops = seeds, seeds, np.where(seeds > 0, 0, -1)
        for hop in range(1, HOPS + 1):
            # Many senders together give no more than the best seed could. Only a learned weight goes beyond that.
            ceiling = seeds.max() * DECAY ** (hop - 1)
            excess = np.maximum(1, self._matrix @ front / ceiling) if ceiling else 1
            received = np.minimum(1, DECAY * uptake * (matrix @ front) / excess)
            # Nodes of one ring reinforce each other, but nothing echoes back towards the seeds.
            received[(hops >= 0) & (hops < hop - 1)] = 0
            level = 1 - (1 - level) * (1 - received)
            front = received * (hops < 0)
            hops[front > 0] = hop
        return Wave(level, hops)

    def source_of(self, node: int, wave: Wave) -> int | None:
        """The neighbour, one hop nearer to the seeds, that gave a node the most."""
        if wave.hops[node] <= 0:
            return None
        senders, first = neighbours(self._matrix, node), self._matrix.indptr[node]
        given = self._matrix.data[first : first + len(senders)] * wave.level[senders]
        return int(senders[np.argmax(given * (wave.hops[senders] == wave.hops[node] - 1))])

    def _taught(self, learned: Learned) -> Any:
        if not learned:
            return self._matrix
        matrix = self._matrix.copy()
        for pair, weight in learned.items():
            for receiver, sender in (pair, pair[::-1]):
                senders = neighbours(matrix, receiver)
                slot = np.searchsorted(senders, sender)
                if slot < len(senders) and senders[slot] == sender:
                    matrix.data[matrix.indptr[receiver] + slot] *= weight
        return matrix


@per_snapshot
def along_edges(snapshot: Snapshot) -> Channel:
    return Channel(links(snapshot))


@per_snapshot
def along_calls(snapshot: Snapshot) -> tuple[Channel, Channel]:
    """Down to what is called, and up to callers. They are apart, so two callers of one helper do not meet."""
    return Channel(calls(snapshot).T), Channel(calls(snapshot))
