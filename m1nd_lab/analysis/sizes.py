"""How connected a unit is, and how much of each language is resolved."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.centrality import dependency_pairs, pagerank
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot


class Connections(NamedTuple):
    dependents: int
    dependencies: int
    pagerank: float
    density: float | None


class Coverage(NamedTuple):
    language: str
    level: str
    files: int
    resolved: int
    external: int
    unknown: int


def connections_of(snapshot: Snapshot, node: int) -> Connections:
    """Count a node together with its contents. Density is the share of pairs of its symbols that are linked."""
    inside = snapshot.contents(node)
    sources, targets = dependency_pairs(snapshot)
    first, stop = np.searchsorted(sources, [inside.start, inside.stop])
    sources, targets = sources[first:stop], targets[first:stop]
    internal = (targets >= inside.start) & (targets < inside.stop)
    rows = snapshot.incoming.of_all(inside)
    users = np.unique(snapshot.edges.source[rows[snapshot.edges.relation[rows] != Relation.CONTAINS]])
    symbols = len(inside) - 1
    linked = int((internal & (sources != node) & (targets != node)).sum())
    return Connections(
        int(((users < inside.start) | (users >= inside.stop)).sum()),
        len(np.unique(targets[~internal])),
        float(pagerank(snapshot)[inside].sum()),
        linked / (symbols * (symbols - 1)) if symbols > 1 else None,
    )


@per_snapshot
def coverage(snapshot: Snapshot) -> list[Coverage]:
    """For each language: `calls` if its calls are resolved, or `text` if its files can only be searched."""
    resolved = snapshot.count_by_file(snapshot.edges.source[snapshot.edges.relation == Relation.CALLS])
    unknown = snapshot.count_by_file(snapshot.unresolved_calls["source"])
    files: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, part in enumerate(snapshot.files.values()):
        files[part.language, "calls" if part.parsed else "text"].append(number)
    return [
        Coverage(*key, len(own), *(int(counts[own].sum()) for counts in (resolved, snapshot.external_calls, unknown)))
        for key, own in sorted(files.items(), key=lambda item: (item[0][1], -len(item[1])))
    ]


def kinds_among(snapshot: Snapshot, nodes: Collection[int]) -> Counter[str]:
    return Counter(snapshot.nodes[node].kind for node in nodes)
