"""How connected a unit is, and how much of each language is resolved."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.centrality import dependency_pairs, pagerank
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.snapshot import Level, Snapshot, per_snapshot
from m1nd_lab.graph.stated import LANGUAGE, is_stated


class Connections(NamedTuple):
    dependents: int
    dependencies: int
    pagerank: float
    density: float | None


class Coverage(NamedTuple):
    language: str
    level: Level
    files: int
    resolved: int
    external: int
    unknown: int


def connections_of(snapshot: Snapshot, node: int) -> Connections:
    """Count a node together with its contents. Density is the share of pairs of its symbols that are linked."""
    inside = snapshot.extent(node)
    sources, targets = dependency_pairs(snapshot)
    first, stop = np.searchsorted(sources, [min(inside), max(inside) + 1])
    own = first + np.flatnonzero(np.isin(sources[first:stop], inside))
    sources, targets = sources[own], targets[own]
    internal = np.isin(targets, inside)
    rows = snapshot.incoming.of_all(inside)
    users = np.unique(snapshot.edges.source[rows[snapshot.edges.relation[rows] != Relation.CONTAINS]])
    symbols = len(inside) - 1
    linked = int((internal & (sources != node) & (targets != node)).sum())
    return Connections(
        int((~np.isin(users, inside)).sum()),
        len(np.unique(targets[~internal])),
        float(pagerank(snapshot)[inside].sum()),
        linked / (symbols * (symbols - 1)) if symbols > 1 else None,
    )


@per_snapshot
def coverage(snapshot: Snapshot) -> list[Coverage]:
    """The files and call sites of each language and level, the best known first."""
    resolved = snapshot.count_by_file(snapshot.edges.source[snapshot.edges.relation == Relation.CALLS])
    unknown = snapshot.count_by_file(snapshot.unresolved_calls["source"])
    files: dict[tuple[str, Level], list[int]] = defaultdict(list)
    for number, path in enumerate(snapshot.files):
        files[language_and_level(snapshot, path)].append(number)
    return [
        Coverage(*key, len(own), *(int(counts[own].sum()) for counts in (resolved, snapshot.external_calls, unknown)))
        for key, own in sorted(files.items(), key=lambda item: (item[0][1], -len(item[1])))
    ]


def language_and_level(snapshot: Snapshot, path: str) -> tuple[str, Level]:
    level = snapshot.level(path)
    return LANGUAGE if level == "stated" else snapshot.files[path].language, level


def kinds_among(snapshot: Snapshot, nodes: Collection[int]) -> Counter[str]:
    """How many pieces of code of each kind there are."""
    return Counter(snapshot.nodes[node].kind for node in nodes if not is_stated(snapshot.nodes[node].id))
