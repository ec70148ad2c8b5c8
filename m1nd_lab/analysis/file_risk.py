"""How risky each file is to change: what depends on it, how heavily, and how often it changes."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from m1nd_lab.analysis.centrality import dependency_pairs, file_pairs, pagerank
from m1nd_lab.graph.roles import file_roles
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot

WEIGHTS = {"blast": 0.5, "centrality": 0.3, "churn": 0.2}
CRITICAL = 0.7


class FileRisk(NamedTuple):
    path: str
    dependents: int
    dependencies: int
    commits: int | None
    blast: float
    centrality: float
    churn: float | None
    risk: float


def rated_paths(snapshot: Snapshot) -> list[str]:
    """The files whose uses the graph knows. Of any other, a count of zero would be a guess. Nobody edits a copy."""
    return [path for path, role in file_roles(snapshot).items() if snapshot.level(path) == "calls" and role != "built"]


def file_risks(snapshot: Snapshot, commits: Mapping[str, int]) -> list[FileRisk]:
    """Riskiest first. A file that `commits` lacks is rated on the other signals alone."""
    files = {path: snapshot.in_file(path)[0] for path in rated_paths(snapshot)}
    (dependents, dependencies), inflow = _reach(snapshot), _inflow(snapshot)
    blast = _scaled({path: dependents.get(file, 0) for path, file in files.items()})
    centrality = _scaled({path: float(inflow[file]) for path, file in files.items()})
    churn = _scaled({path: commits[path] for path in files if path in commits})
    found = []
    for path, file in files.items():
        signals = {"blast": blast[path], "centrality": centrality[path], "churn": churn.get(path)}
        known = {name: value for name, value in signals.items() if value is not None}
        risk = sum(WEIGHTS[name] * value for name, value in known.items()) / sum(WEIGHTS[name] for name in known)
        counts = dependents.get(file, 0), dependencies.get(file, 0), commits.get(path)
        found.append(FileRisk(path, *counts, blast[path], centrality[path], churn.get(path), round(risk, 3)))
    return sorted(found, key=lambda file: (-file.risk, file.path))


def _scaled(values: Mapping[str, float]) -> dict[str, float]:
    most = max(values.values(), default=0) or 1
    return {path: round(value / most, 3) for path, value in values.items()}


def _inflow(snapshot: Snapshot) -> np.ndarray:
    """The PageRank that each file gets from other files, so that size alone earns nothing."""
    (sources, targets), count = dependency_pairs(snapshot), len(snapshot.nodes)
    passed = pagerank(snapshot)[sources] / np.bincount(sources, minlength=count)[sources]
    crosses = snapshot.file_of[sources] != snapshot.file_of[targets]
    return np.bincount(snapshot.file_of[targets[crosses]], weights=passed[crosses], minlength=count)


def cycle_size(snapshot: Snapshot, path: str) -> int:
    """How many files both reach this one and are reached by it, itself among them."""
    cycles = _cycles(snapshot)
    group = cycles.graph.get("mapping", {}).get(snapshot.in_file(path)[0])
    return 1 if group is None else len(cycles.nodes[group]["members"])


@per_snapshot
def _cycles(snapshot: Snapshot) -> Any:
    import networkx as nx

    return nx.condensation(nx.DiGraph(file_pairs(snapshot).tolist()))


@per_snapshot
def _reach(snapshot: Snapshot) -> tuple[dict[int, int], dict[int, int]]:
    """For each connected file, how many others reach it, and how many it reaches."""
    import networkx as nx

    cycles = _cycles(snapshot)
    group_of: dict[int, int] = cycles.graph.get("mapping", {})
    members = [0] * len(cycles)  # Sets of files as bits, which keeps the closure of a large repository cheap.
    for bit, group in enumerate(group_of.values()):
        members[group] |= 1 << bit

    def counts(order: Iterable[int], earlier: Mapping[int, Iterable[int]]) -> dict[int, int]:
        reached = list(members)
        for group in order:
            for other in earlier[group]:
                reached[group] |= reached[other]
        return {file: reached[group].bit_count() - 1 for file, group in group_of.items()}

    order = list(nx.topological_sort(cycles))
    return counts(order, cycles.pred), counts(reversed(order), cycles.succ)
