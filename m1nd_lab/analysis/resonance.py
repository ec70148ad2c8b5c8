"""Where a random walk that keeps returning to its start spends its time, and the clusters that hold it."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from m1nd_lab.analysis.links import links, neighbours
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot

LARGEST_CLUSTER = 40
_SMALLEST_CLUSTER = 3
_LOOSEST = 0.5  # At this conductance, half of the members' edge weight leads out.
_RESTART = 0.15
_ROUNDS = 40
_PAIRED = 16


class Cluster(NamedTuple):
    start: int
    members: list[int]  # The start, then product code, most visited first.
    conductance: float
    cohesion: float


class Pair(NamedTuple):
    one: int
    other: int
    mutual_reach: float
    shared_neighbours: int


@per_snapshot
def degrees(snapshot: Snapshot) -> np.ndarray:
    return np.asarray(links(snapshot).sum(axis=1))


@per_snapshot
def _steps(snapshot: Snapshot) -> Any:
    steps = links(snapshot).copy()
    steps.data *= (1 - _RESTART) / degrees(snapshot)[steps.indices]
    return steps.astype(np.float32)


def walks(snapshot: Snapshot, starts: Sequence[int]) -> np.ndarray:
    """Personalised PageRank, a column for each start. Every start must have an edge."""
    places = list(starts), np.arange(len(starts))
    ranks = np.zeros((len(snapshot.nodes), len(starts)), dtype=np.float32)
    ranks[places] = 1
    for _ in range(_ROUNDS):
        ranks = _steps(snapshot) @ ranks
        ranks[places] += _RESTART
    return ranks


def clusters(snapshot: Snapshot, starts: Sequence[int], ranks: np.ndarray) -> list[Cluster]:
    """The tightest cluster around each start, without those that mostly repeat an earlier one."""
    kept: list[Cluster] = []
    for start, column in zip(starts, ranks.T, strict=True):
        found = _sweep(snapshot, start, column)
        if found and all(2 * len({*found.members} & {*other.members}) <= len(found.members) for other in kept):
            kept.append(found)
    return kept


def distant_pairs(snapshot: Snapshot, nodes: Sequence[int]) -> list[Pair]:
    """Pairs among the first nodes that share no edge and no file, by how much a walk from each visits the other."""
    chosen, matrix = list(nodes[:_PAIRED]), links(snapshot)
    reach = walks(snapshot, chosen)[chosen].astype(float)

    def pairs() -> Iterator[Pair]:
        for (first, one), (second, other) in combinations(enumerate(chosen), 2):
            is_apart = (
                snapshot.file_of[one] != snapshot.file_of[other] or snapshot.nodes[one].file_path in snapshot.stated
            )
            mutual = float(np.sqrt(reach[first, second] * reach[second, first]))
            if is_apart and mutual > 0 and other not in neighbours(matrix, one):
                yield Pair(one, other, mutual, len(np.intersect1d(neighbours(matrix, one), neighbours(matrix, other))))

    return sorted(pairs(), key=lambda pair: (-round(pair.mutual_reach, 6), pair.one, pair.other))


def _sweep(snapshot: Snapshot, start: int, ranks: np.ndarray) -> Cluster | None:
    """Add nodes by rank per degree, and stop where the least weight leads out."""
    degree, reached = degrees(snapshot), np.flatnonzero(ranks > 0)
    closeness = np.where(reached == start, np.inf, ranks[reached] / degree[reached])
    order = reached[np.argsort(-closeness.round(8), kind="stable")[:LARGEST_CLUSTER]]
    volume = np.cumsum(degree[order])
    inner = 2 * np.cumsum(np.tril(links(snapshot)[order][:, order].toarray()).sum(axis=1))
    smaller_side = np.minimum(volume, degree.sum() - volume)
    # The whole graph has no surroundings to be tighter than.
    conductance = np.where(smaller_side > 1e-6, (volume - inner).clip(min=0) / smaller_side.clip(min=1e-6), np.inf)
    conductance[: _SMALLEST_CLUSTER - 1] = np.inf
    last = int(np.argmin(conductance.round(6)))
    if conductance[last] >= _LOOSEST:
        return None
    others = sorted(order[1 : last + 1].tolist(), key=lambda node: (role_ranks(snapshot)[node], -ranks[node], node))
    return Cluster(start, [start, *others], float(conductance[last]), float(inner[last] / volume[last]))
