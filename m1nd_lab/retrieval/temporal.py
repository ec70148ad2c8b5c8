"""What history says of the files around a topic: which change with its files, and which changed lately."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.cochange import FEWEST_SHARED, Companion, couplings, static_links
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.source.history import History

_FEWEST_COMMITS = 2
_COUPLING_SHARE = 0.7
_ACTIVE_SHARE = 0.1  # Of the best seed's relevance.


class Tie(NamedTuple):
    """`confidence` is the share of the first file's commits that also changed the second."""

    path: str
    partner: str
    commits: int
    confidence: float


def has_past(history: History) -> bool:
    telling = (commit for commit in history.commits if not commit.is_bulk)
    return len(list(islice(telling, _FEWEST_COMMITS))) == _FEWEST_COMMITS


@dataclass(frozen=True)
class Past:
    """`stored` holds the ghost edges that were added to the graph, each in both directions."""

    snapshot: Snapshot
    history: History
    recency: np.ndarray | None
    stored: Sequence[Tie]

    def levels(self, seeds: Mapping[int, float], reached: np.ndarray) -> np.ndarray | None:
        """History knows only files. So a file's level goes to its own node, and to those of its nodes that are active.

        `reached` is each node's level without history. None if history says nothing of the files that it reaches.
        """
        snapshot, best = self.snapshot, max(seeds.values(), default=0)
        files = {snapshot.nodes[node].file_path: seeds[node] for node in reversed(list(seeds))}
        active, (coupled, by_file) = reached >= _ACTIVE_SHARE * best, np.zeros((2, len(reached)))
        np.maximum.at(by_file, snapshot.file_of[active], reached[active])
        passed = [(other.path, files[path] * other.share) for path, other in self._companions(files)]
        passed += [(tie.partner, by_file[self._node(tie.path)] * tie.confidence) for tie in self._ghosts()]
        for path, level in [*files.items(), *passed]:
            coupled[self._node(path)] = max(coupled[self._node(path)], level)
        if not any(path in self.history.by_file for path in files) and not any(level for _, level in passed):
            return None
        levels: np.ndarray = _COUPLING_SHARE * coupled[snapshot.file_of]
        if self.recency is not None:
            levels += (1 - _COUPLING_SHARE) * best * self.recency
        levels *= active | (coupled > 0)
        return levels

    def ghosts(self, seeds: Collection[int], others: Collection[int]) -> list[Tie]:
        """The firm ties of the seeds' files that no edge explains, then the stored ones of any of the nodes' files."""
        seeded, near = ({self.snapshot.nodes[node].file_path for node in nodes} for nodes in (seeds, others))
        mined = [
            Tie(path, other.path, other.support, other.share)
            for path, other in self._companions(seeded)
            if other.support >= FEWEST_SHARED and other.is_frequent and self._is_unlinked(path, other.path)
        ]
        stored = [tie for tie in self._ghosts() if tie.path in seeded or tie.path in near]
        found: dict[frozenset[str], Tie] = {}
        for group in (mined, stored):
            for tie in sorted(group, key=lambda tie: (-tie.confidence, -tie.commits, tie.path, tie.partner)):
                found.setdefault(frozenset((tie.path, tie.partner)), tie)
        return list(found.values())

    def _companions(self, paths: Collection[str]) -> Iterator[tuple[str, Companion]]:
        model = couplings(self.snapshot, self.history)
        return ((path, other) for path in paths for other in model.companions(path) if other.support >= _FEWEST_COMMITS)

    def _ghosts(self) -> Iterator[Tie]:
        """Since they were stored, a file may have gone, or an edge may have come."""
        files = self.snapshot.files
        return (
            t for t in self.stored if t.path in files and t.partner in files and self._is_unlinked(t.path, t.partner)
        )

    def _is_unlinked(self, path: str, partner: str) -> bool:
        return partner not in static_links(self.snapshot).get(path, ())

    def _node(self, path: str) -> int:
        return self.snapshot.in_file(path)[0]
