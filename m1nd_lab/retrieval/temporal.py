"""What history says of the files around a topic: which change with its files, and which changed lately."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.centrality import file_pairs
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.source.history import History

_FEWEST_SHARED = 2
_GHOST_COMMITS, _GHOST_CONFIDENCE = 3, 0.3
_COUPLING_SHARE = 0.7
_HALF_LIFE_SECONDS = 90 * 86_400


class Coupling(NamedTuple):
    """`confidence` is the share of the first file's commits that also changed the second."""

    path: str
    partner: str
    commits: int
    confidence: float


def has_past(history: History) -> bool:
    return sum(not commit.is_bulk for commit in history.commits) >= _FEWEST_SHARED


def couplings(snapshot: Snapshot, history: History, paths: Iterable[str]) -> list[Coupling]:
    found = []
    for path in paths:
        commits = [commit for commit in history.by_file.get(path, ()) if not commit.is_bulk]
        shared = Counter(other for commit in commits for other in {change.path for change in commit.changes})
        found += [
            Coupling(path, other, count, count / len(commits))
            for other, count in shared.items()
            if count >= _FEWEST_SHARED and other != path and other in snapshot.files
        ]
    return sorted(found, key=lambda pair: (-pair.confidence, -pair.commits, pair.path, pair.partner))


def unlinked(snapshot: Snapshot, history: History, paths: Iterable[str]) -> list[Coupling]:
    """The firm couplings of these files that no edge explains, each pair once."""
    pairs, found = file_pairs(snapshot), dict[frozenset[str], Coupling]()
    for pair in couplings(snapshot, history, paths):
        if pair.commits >= _GHOST_COMMITS and pair.confidence >= _GHOST_CONFIDENCE:
            ends = [snapshot.in_file(path)[0] for path in (pair.path, pair.partner)]
            if not np.isin(pairs, ends).all(axis=1).any():
                found.setdefault(frozenset((pair.path, pair.partner)), pair)
    return list(found.values())


def temporal_levels(snapshot: Snapshot, history: History, seeds: Mapping[str, float], active: np.ndarray) -> np.ndarray:
    """History knows only files. So a file's level goes to its own node, and to those of its nodes that are `active`."""
    coupled, recency = np.zeros((2, len(snapshot.nodes)))
    for path, relevance in seeds.items():
        coupled[snapshot.in_file(path)[0]] = relevance
    for pair in couplings(snapshot, history, seeds):
        file = snapshot.in_file(pair.partner)[0]
        coupled[file] = max(coupled[file], seeds[pair.path] * pair.confidence)
    # Age counts from the newest commit, so that the same history gives the same answer on any day.
    for path, commits in history.by_file.items():
        if path in snapshot.files:
            age = history.commits[0].time - commits[0].time
            recency[snapshot.in_file(path)[0]] = 0.5 ** (age / _HALF_LIFE_SECONDS)
    by_file = _COUPLING_SHARE * coupled + (1 - _COUPLING_SHARE) * max(seeds.values()) * recency
    levels: np.ndarray = by_file[snapshot.file_of] * (active | (coupled > 0))
    return levels
