"""Exposure to buggy code: a susceptible-infected-recovered spread, computed without chance."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from m1nd_lab.analysis.impact import IMPLIED_WEIGHT, edge_weights
from m1nd_lab.analysis.steps import Implied, steps_from
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot

Direction = Literal["forward", "backward", "both"]

_CALIBRATED_ROUNDS = 25  # A calibrated link between two otherwise lone nodes takes about this long to infect.
_TEST_UPTAKE = 0.25
_HOP = 1000.0  # A path's cost for each link, so high that its strength only decides between paths of equal length.
_TINY = 1e-12


@dataclass(frozen=True)
class Contacts:
    """Directed links, sorted by their ends, each with its chance of passing the infection on in one round."""

    sender: np.ndarray
    receiver: np.ndarray
    rate: np.ndarray
    is_cochange: np.ndarray
    node_count: int

    def spread(
        self, seeds: Sequence[int], recovery: float, rounds: int, progress: Callable[[str, int, int], None]
    ) -> np.ndarray:
        """The chance that each node was ever infected.

        By dynamic message passing: what a node sends to a neighbour leaves out what it got from that neighbour, so
        nothing echoes. That is exact on a tree, and errs high where there are cycles.
        """
        healthy = np.ones(self.node_count)
        healthy[list(seeds)] = 0
        keys, back = self._keys(self.sender, self.receiver), self._keys(self.receiver, self.sender)
        opposite = np.searchsorted(keys, back).clip(max=max(0, len(keys) - 1))
        opposite[keys[opposite] != back] = len(keys)
        # For each link: nothing has passed yet; the sender is still healthy; it is infectious and nothing has passed.
        spared, start = np.ones(len(keys)), healthy[self.sender]
        susceptible, infectious, lasting = start, 1 - start, (1 - self.rate) * (1 - recovery)
        logs = np.zeros(len(keys) + 1)
        escape: np.ndarray = np.zeros(self.node_count)
        for done in range(rounds):
            progress("Spreading", done, rounds)
            spared -= self.rate * infectious
            logs[:-1] = np.log(spared.clip(min=_TINY))
            escape = np.bincount(self.receiver, weights=logs[:-1], minlength=self.node_count)
            still = start * np.exp(escape[self.sender] - logs[opposite])
            infectious, susceptible = lasting * infectious + (susceptible - still).clip(min=0), still
        exposure: np.ndarray = 1 - healthy * np.exp(escape)
        return exposure

    def routes(self, seeds: Sequence[int], most_hops: float = np.inf) -> tuple[np.ndarray, np.ndarray]:
        """For each node, its hops from the seeds, and the node before it on the strongest of the shortest paths."""
        from scipy.sparse.csgraph import dijkstra

        limit = (most_hops + 0.5) * _HOP
        costs, previous, _ = dijkstra(self._costs, indices=seeds, return_predecessors=True, min_only=True, limit=limit)
        return np.floor(costs / _HOP), previous

    def islands(self, seeds: Sequence[int]) -> int:
        """How many groups of linked nodes hold no seed."""
        from scipy.sparse.csgraph import connected_components

        labels = connected_components(self._costs, directed=False)[1]
        return len(np.setdiff1d(np.flatnonzero(np.bincount(labels) > 1), labels[list(seeds)]))

    def by_cochange(self, sender: int, receiver: int) -> bool:
        return bool(self.is_cochange[(self.sender == sender) & (self.receiver == receiver)].any())

    @cached_property
    def _costs(self) -> Any:
        from scipy import sparse

        ends = self.sender.astype(np.int32), self.receiver.astype(np.int32)
        return sparse.csr_array((_HOP + (1 - self.rate**0.1), ends), shape=(self.node_count, self.node_count))

    def _keys(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        keys: np.ndarray = first * self.node_count + second
        return keys


def contacts_of(
    snapshot: Snapshot,
    seeds: Sequence[int],
    immune: Sequence[int],
    cochange: Mapping[tuple[str, str], float],
    direction: Direction,
    rate: float | None,
    *,
    calibrate: bool,
) -> Contacts:
    """Without a `rate`, a link's weight is its rate. Calibration weakens the links of nodes that have many."""
    edges, count = snapshot.edges, len(snapshot.nodes)
    weights = edge_weights(snapshot, np.arange(len(edges.source)))
    parts: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
    for reverse in {"forward": [False], "backward": [True], "both": [False, True]}[direction]:
        parts.append((edges.target, edges.source, weights) if reverse else (edges.source, edges.target, weights))
        # A seed also meets what uses it without naming it, as the callers of a class use its constructor.
        steps = steps_from(snapshot, list(seeds), reverse=reverse)
        steps = steps.where(~np.isin(steps.implied, (Implied.NO, Implied.BY_CONTAINMENT)))
        parts.append((steps.near, steps.far, IMPLIED_WEIGHT * weights[steps.row]))
    static = sum(len(part[0]) for part in parts)
    parts.append(_cochange_links(snapshot, seeds, cochange))
    sender, receiver, weight = (np.concatenate(column) for column in zip(*parts, strict=True))
    sender, receiver = sender.astype(np.int64), receiver.astype(np.int64)
    kept = np.flatnonzero((sender != receiver) & (weight > 0))
    kept = kept[np.argsort(-weight[kept], kind="stable")]
    kept = kept[np.unique(sender[kept] * count + receiver[kept], return_index=True)[1]]
    sender, receiver = sender[kept], receiver[kept]
    rates = weight[kept] if rate is None else np.full(len(kept), float(rate))
    if calibrate:
        crowd = np.bincount(sender, minlength=count)[sender] * np.bincount(receiver, minlength=count)[receiver]
        rates = rates / (_CALIBRATED_ROUNDS * np.sqrt(crowd))
        rates *= np.where(outside_product(snapshot)[receiver], _TEST_UPTAKE, 1)
    is_open = (rates > 0) & ~np.isin(sender, immune) & ~np.isin(receiver, immune)
    return Contacts(sender[is_open], receiver[is_open], rates[is_open], kept[is_open] >= static, count)


def _cochange_links(
    snapshot: Snapshot, seeds: Sequence[int], cochange: Mapping[tuple[str, str], float]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """History knows only files, so a seed stands in for its own."""
    stand_ins = {snapshot.nodes[seed].file_path: seed for seed in sorted(seeds, reverse=True)}
    links = [
        (stand_ins.get(one, snapshot.in_file(one)[0]), snapshot.in_file(other)[0], strength)
        for pair, strength in cochange.items()
        for one, other in (pair, pair[::-1])
    ]
    sender, receiver, weight = np.array(links, dtype=float).reshape(-1, 3).T
    return sender, receiver, weight
