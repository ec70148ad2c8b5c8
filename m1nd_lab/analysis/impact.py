"""How far a change spreads: a decaying walk along dependencies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.steps import Implied, Steps, into_doubles, steps_from, within_class
from m1nd_lab.graph.model import Evidence, Relation
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.snapshot import Snapshot

MAX_HOPS = 4
DECAY = 0.55
RELATION_WEIGHTS = {
    Relation.CONTAINS: 0.0,
    Relation.IMPORTS: 0.6,
    Relation.CALLS: 1.0,
    Relation.REFERENCES: 0.8,
    Relation.INHERITS: 1.0,
    Relation.OVERRIDES: 0.9,
    Relation.MEMBER_OF: 0.8,
    Relation.STATED: 0.0,  # Each such edge has a strength of its own.
}
INFERRED_WEIGHT = 0.9
IMPLIED_WEIGHT = 0.85

_WEIGHTS = np.array([RELATION_WEIGHTS[relation] for relation in Relation])


class Reached(NamedTuple):
    """A node, and the strongest of the shortest ways to it: from `previous`, along the edge in `row`."""

    node: int
    hops: int
    strength: float
    previous: int
    row: int
    implied: int


@dataclass(frozen=True)
class Spread:
    reached: list[Reached]  # Nearest first; then product code before tests; then strongest; then most used.
    goes_further: bool


def edge_weights(snapshot: Snapshot, rows: np.ndarray) -> np.ndarray:
    edges = snapshot.edges
    weights: np.ndarray = _WEIGHTS[edges.relation[rows]]
    stated = rows >= snapshot.first_stated_row
    weights[stated] = snapshot.stated_strengths[rows[stated] - snapshot.first_stated_row]
    evidence = edges.evidence[rows]
    return weights * np.where((evidence > Evidence.HIERARCHY) & (evidence < Evidence.RUN), INFERRED_WEIGHT, 1.0)


def spread(snapshot: Snapshot, start: Sequence[int], *, reverse: bool, max_hops: int = MAX_HOPS) -> Spread:
    """Walk from the start nodes. A file that is reached ends its branch, as its importers need not be affected.

    So does a test double that product code dispatches to. It comes last, and only if nothing else reaches it.
    """
    strength = np.full(len(snapshot.nodes), np.nan)
    strength[list(start)] = 1 / DECAY
    reached: list[Reached] = []
    doubles: dict[int, Reached] = {}
    frontier, goes_further = list(start), False
    for hops in range(1, max_hops + 2):
        steps = steps_from(snapshot, frontier, reverse=reverse, overloads=not reverse)
        steps = steps.where(np.isnan(strength[steps.far]) & (reverse | ~within_class(snapshot, steps)))
        if hops > max_hops or not len(steps.far):
            goes_further = bool(len(steps.far))
            break
        if not reverse and (aside := into_doubles(snapshot, steps, reverse=False)).any():
            doubles = {
                found.node: found for found in _strongest(snapshot, steps.where(aside), strength, hops)[2]
            } | doubles
            steps = steps.where(~aside)
        steps, signal, found = _strongest(snapshot, steps, strength, hops)
        strength[steps.far] = signal
        reached += found
        frontier = steps.far[(snapshot.file_of[steps.far] != steps.far) & ~within_class(snapshot, steps)].tolist()
    last = sorted((found for found in doubles.values() if np.isnan(strength[found.node])), key=lambda found: found.hops)
    return Spread(reached + last, goes_further)


def _strongest(
    snapshot: Snapshot, steps: Steps, strength: np.ndarray, hops: int
) -> tuple[Steps, np.ndarray, list[Reached]]:
    """The strongest step to each node, in rank order, and the signal that it carries."""
    is_written = np.isin(steps.implied, (Implied.NO, Implied.BY_CONTAINMENT))
    weights = edge_weights(snapshot, steps.row) * np.where(is_written, 1.0, IMPLIED_WEIGHT)
    signal = strength[steps.near] * DECAY * weights
    order = np.lexsort((steps.row, steps.near, -signal, steps.far))
    best = order[np.unique(steps.far[order], return_index=True)[1]]
    far = steps.far[best]
    best = best[np.lexsort((far, -snapshot.incoming.sizes[far], -signal[best], role_ranks(snapshot)[far]))]
    steps, signal = steps.where(best), signal[best]
    columns = (column.tolist() for column in (steps.far, signal, steps.near, steps.row, steps.implied))
    return steps, signal, [Reached(node, hops, *rest) for node, *rest in zip(*columns, strict=True)]
