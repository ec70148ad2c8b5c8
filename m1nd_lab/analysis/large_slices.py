"""A large part of the graph as a slice: files with the links between them, or symbols."""

import numpy as np

from m1nd_lab.analysis.centrality import dependency_pairs, file_pairs, most_central
from m1nd_lab.graph.slice import Slice, SliceEdge, SliceNode
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import is_stated


def large_slice(snapshot: Snapshot, scope: str | None, limit: int, *, of_files: bool) -> tuple[Slice, int]:
    """Product code and central nodes first, and how many nodes did not fit. A text file needs a link to count."""
    nodes = snapshot.nodes
    sources, targets = file_pairs(snapshot).T if of_files else dependency_pairs(snapshot)
    linked = {*sources.tolist(), *targets.tolist()}

    def counts(node: int) -> bool:
        if nodes[node].parent >= 0 or is_stated(nodes[node].id):
            return not of_files
        return of_files and (node in linked or snapshot.files[nodes[node].file_path].parsed)

    found = list(filter(counts, most_central(snapshot, len(nodes), scope)))
    kept = found[:limit]
    among = np.isin(sources, kept) & np.isin(targets, kept)
    pairs = zip(sources[among].tolist(), targets[among].tolist(), strict=True)
    graph = Slice(
        tuple(SliceNode(n.id, n.qualname, n.kind, n.file_path, n.line) for n in (nodes[node] for node in kept)),
        tuple(SliceEdge(nodes[source].id, nodes[target].id, "uses") for source, target in pairs),
    )
    return graph, len(found) - len(kept)
