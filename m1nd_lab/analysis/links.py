"""The graph as sparse matrices, with one weight for each pair of nodes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from m1nd_lab.analysis.impact import edge_weights
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot

_CONTAINMENT_WEIGHT = 0.5


@per_snapshot
def links(snapshot: Snapshot) -> Any:
    """Symmetric: the strongest edge between two nodes, of any relation and in either direction."""
    edges = snapshot.edges
    weights = edge_weights(snapshot, np.arange(len(edges.source)))
    weights[edges.relation == Relation.CONTAINS] = _CONTAINMENT_WEIGHT
    directed = _matrix(snapshot, edges.source, edges.target, weights)
    return directed.maximum(directed.T).tocsr()


@per_snapshot
def calls(snapshot: Snapshot) -> Any:
    """A row for each caller. A method leads on to its overrides, since a call of it may run those."""
    edges = snapshot.edges
    is_override = edges.relation == Relation.OVERRIDES
    chosen = is_override | (edges.relation == Relation.CALLS)
    chosen[snapshot.first_stated_row :] = [edge.relation.lower() == "calls" for _, edge in snapshot.stated_edges]
    callers, called = (
        np.where(is_override, edges.target, edges.source),
        np.where(is_override, edges.source, edges.target),
    )
    return _matrix(snapshot, callers[chosen], called[chosen], edge_weights(snapshot, np.flatnonzero(chosen)))


def neighbours(matrix: Any, node: int) -> np.ndarray:
    found: np.ndarray = matrix.indices[matrix.indptr[node] : matrix.indptr[node + 1]]
    return found


def linked_pairs(snapshot: Snapshot, nodes: Sequence[int]) -> list[tuple[int, int]]:
    """Each pair of these nodes that an edge joins, once."""
    among = links(snapshot)[list(nodes)][:, list(nodes)].tocoo()
    return sorted((nodes[one], nodes[other]) for one, other in zip(among.row, among.col, strict=True) if one < other)


def _matrix(snapshot: Snapshot, rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> Any:
    from scipy import sparse

    count = len(snapshot.nodes)
    kept = np.flatnonzero((rows != columns) & (weights > 0))
    kept = kept[np.argsort(-weights[kept], kind="stable")]
    kept = kept[np.unique(rows[kept].astype(np.int64) * count + columns[kept], return_index=True)[1]]
    return sparse.csr_array((weights[kept], (rows[kept], columns[kept])), shape=(count, count))
