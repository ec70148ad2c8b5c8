"""Choosing the nodes and edges of a diagram."""

from collections.abc import Callable, Collection, Mapping

import numpy as np

from m1nd_lab.analysis.centrality import pagerank
from m1nd_lab.analysis.impact import edge_weights
from m1nd_lab.analysis.steps import Implied, steps_from
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.snapshot import Snapshot


def around(
    snapshot: Snapshot, centre: int, depth: int, limit: int, wanted: Callable[[int], bool]
) -> tuple[dict[int, int], int]:
    """Go breadth-first along the strongest edges. Return the nodes kept with their distance, and how many were not."""
    roles = role_ranks(snapshot)
    kept, frontier, left_out = {centre: 0}, [centre], set()
    for distance in range(1, depth + 1):
        sides = [_neighbours(snapshot, frontier, reverse=reverse, centre=centre) for reverse in (False, True)]
        # Taking turns keeps a node's few dependencies from being crowded out by its many users.
        turns = sorted((roles[node], rank, node) for nodes in sides for rank, node in enumerate(nodes))
        found = [node for node in dict.fromkeys(node for *_, node in turns) if node not in kept and wanted(node)]
        room = limit - len(kept)
        kept |= dict.fromkeys(found[:room], distance)
        left_out.update(found[room:])
        frontier = [node for node in found[:room] if snapshot.nodes[node].parent >= 0]
    return kept, len(left_out - kept.keys())


def edges_among(snapshot: Snapshot, nodes: Collection[int]) -> list[int]:
    """The row of the strongest edge for each pair of these nodes."""
    edges = snapshot.edges
    rows = snapshot.outgoing.of_all(list(nodes))
    rows = rows[np.isin(edges.target[rows], list(nodes)) & (edges.source[rows] != edges.target[rows])]
    weakest_first = rows[np.lexsort((-rows, edge_weights(snapshot, rows)))].tolist()
    return sorted({(edges.source[row], edges.target[row]): row for row in weakest_first}.values())


def strongest(snapshot: Snapshot, rows: list[int], distances: Mapping[int, int], limit: int) -> list[int]:
    """Up to `limit` of these edges: first one per node that leads towards the centre, then the strongest others."""
    edges, weights = snapshot.edges, dict(zip(rows, edge_weights(snapshot, np.array(rows, dtype=int)), strict=True))
    ranked = sorted(rows, key=lambda row: -weights[row])
    inward: dict[int, int] = {}
    for row in ranked:
        inner, outer = sorted((int(edges.source[row]), int(edges.target[row])), key=distances.__getitem__)
        if distances[inner] < distances[outer]:
            inward.setdefault(outer, row)
    return sorted(list(dict.fromkeys([*inward.values(), *ranked]))[:limit])


def _neighbours(snapshot: Snapshot, frontier: list[int], *, reverse: bool, centre: int) -> list[int]:
    steps = steps_from(snapshot, frontier, reverse=reverse, containment=frontier == [centre] and not reverse)
    steps = steps.where(steps.implied == Implied.NO)
    strength = edge_weights(snapshot, steps.row).round(1)
    order = np.lexsort((steps.far, -pagerank(snapshot)[steps.far], -strength, role_ranks(snapshot)[steps.far]))
    return list(dict.fromkeys(steps.far[order].tolist()))
