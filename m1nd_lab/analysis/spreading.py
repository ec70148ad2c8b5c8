"""Activation that flows from a few nodes along edges, and fades with each hop."""

from collections.abc import Iterator, Mapping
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
        self._by_sender = self._matrix.T.tocsr()
        self._discount = np.sqrt(ordinary / np.maximum(background, ordinary))

    def spread(self, seeds: np.ndarray, uptake: np.ndarray, learned: Learned, *, discount_hubs: bool) -> Wave:
        """`uptake` is the share that each node takes of what reaches it."""
        level, hops, senders = seeds.copy(), np.where(seeds > 0, 0, -1), np.flatnonzero(seeds > 0)
        sent, changes = seeds[senders], list(self._changes(learned))
        for hop in range(1, HOPS + 1):
            inflow = sent @ self._by_sender[senders]
            # Nodes of one ring reinforce each other, but nothing echoes back towards the seeds.
            inflow[(hops >= 0) & (hops < hop - 1)] = 0
            nodes = np.flatnonzero(inflow > 0)
            # Many senders together give no more than the best seed could. Only a learned weight goes beyond that.
            excess = np.maximum(1, inflow[nodes] / (seeds.max() * DECAY ** (hop - 1)))
            front = dict(zip(senders.tolist(), sent.tolist(), strict=True)) if changes else {}
            for receiver, sender, change in changes:
                inflow[receiver] += change * front.get(sender, 0)
            taken = uptake[nodes] * self._discount[nodes] if discount_hubs else uptake[nodes]
            received = np.minimum(1, DECAY * taken * inflow[nodes] / excess)
            level[nodes] = 1 - (1 - level[nodes]) * (1 - received)
            is_new = (hops[nodes] < 0) & (received > 0)
            senders, sent = nodes[is_new], received[is_new]
            hops[senders] = hop
        return Wave(level, hops)

    def source_of(self, node: int, wave: Wave) -> int | None:
        """The neighbour, one hop nearer to the seeds, that gave a node the most."""
        if wave.hops[node] <= 0:
            return None
        senders, first = neighbours(self._matrix, node), self._matrix.indptr[node]
        given = self._matrix.data[first : first + len(senders)] * wave.level[senders]
        return int(senders[np.argmax(given * (wave.hops[senders] == wave.hops[node] - 1))])

    def _changes(self, learned: Learned) -> Iterator[tuple[int, int, float]]:
        """Each taught link's receiver and sender, and what feedback adds to its strength."""
        matrix = self._matrix
        for pair, weight in learned.items():
            for receiver, sender in (pair, pair[::-1]):
                senders = neighbours(matrix, receiver)
                slot = np.searchsorted(senders, sender)
                if slot < len(senders) and senders[slot] == sender:
                    yield receiver, sender, matrix.data[matrix.indptr[receiver] + slot] * (weight - 1)


@per_snapshot
def along_edges(snapshot: Snapshot) -> Channel:
    return Channel(links(snapshot))


@per_snapshot
def along_calls(snapshot: Snapshot) -> tuple[Channel, Channel]:
    """Down to what is called, and up to callers. They are apart, so two callers of one helper do not meet."""
    return Channel(calls(snapshot).T), Channel(calls(snapshot))
