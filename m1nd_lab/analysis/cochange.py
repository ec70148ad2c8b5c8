"""Which files change together: the chance that one changes, given that another does."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from m1nd_lab.analysis.centrality import file_pairs
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.source.history import Commit, History

Link = Literal["dependent", "dependency", "mutual", "namesake", "sibling"]

FEWEST_SHARED = 3  # Fewer shared commits may well be chance.

_HALF_WEIGHT_AGE = 300  # In commits, so that a pause in the work forgets nothing.
_AGE_POWER = 1.0
_SIZE_POWER = 0.5
_PRIOR_COMMITS = 1.0  # How many new commits the prior counts for.
_LINK_PRIOR: Mapping[Link, float] = {
    "namesake": 0.25,
    "mutual": 0.15,
    "dependent": 0.1,
    "dependency": 0.05,
    "sibling": 0.0,
}
_MOST_NAMESAKES = 6  # A name that more files bear, such as `index`, ties none of them together.
_TEST_AFFIX = re.compile(r"^tests?_|[_-](tests?|spec|unittest)$|(?<=[a-z0-9])(Tests?|Spec|IT)$")
_PLAIN_NAMES = frozenset({"", "init", "index", "mod", "main", "lib", "readme", "conftest", "package"})


class Companion(NamedTuple):
    """`support` of the changed file's `commits` touch this one too."""

    path: str
    support: int
    commits: int

    @property
    def share(self) -> float:
        return self.support / self.commits

    @property
    def is_frequent(self) -> bool:
        """Worth a look when the other file is at fault."""
        return self.support >= 2 and self.share >= 0.3

    @property
    def is_usual(self) -> bool:
        """To leave it out of a change is an omission."""
        return self.support >= FEWEST_SHARED and at_least(self.support, self.commits) >= 0.5


@dataclass(frozen=True)
class Partner:
    """A companion or a structural neighbour, with the estimated chance that it changes too."""

    path: str
    strength: float
    support: int
    commits: int
    link: Link | None


class Couplings:
    """The commits of a history that are not bulk, oldest first, over the files of a snapshot."""

    def __init__(self, snapshot: Snapshot, history: History) -> None:
        self.paths = list(snapshot.files)
        self._numbers = {path: number for number, path in enumerate(self.paths)}
        self._history, self._links = history, static_links(snapshot)
        self.commits: list[Commit] = []
        self.touched: list[list[str]] = []
        for commit in reversed(history.commits):
            if not commit.is_bulk and (paths := sorted({c.path for c in commit.changes if c.path in self._numbers})):
                self.commits.append(commit)
                self.touched.append(paths)
        self._positions = {commit.id: position for position, commit in enumerate(self.commits)}
        # One entry for each file of each commit.
        self._commit = np.repeat(np.arange(len(self.touched)), [len(paths) for paths in self.touched] or 0)
        self._file = np.array([self._numbers[path] for paths in self.touched for path in paths], dtype=np.int64)
        sizes = np.array([len(commit.changes) for commit in self.commits])
        self._size_weight = np.maximum(sizes - 1, 1) ** -_SIZE_POWER
        self._stems = [_stem(path) for path in self.paths]
        self._by_stem, self._by_folder = defaultdict(list), defaultdict(list)
        for path, stem in zip(self.paths, self._stems, strict=True):
            self._by_stem[stem].append(path)
            self._by_folder[path.rpartition("/")[0]].append(path)

    def commits_of(self, *paths: str) -> set[str]:
        """The ids of the commits that count for any of these files, which need not exist any more."""
        return {commit.id for path in paths for commit in self._history.by_file.get(path, ()) if not commit.is_bulk}

    def companions(
        self, path: str, among: Iterable[str] | None = None, without: Collection[str] = ()
    ) -> list[Companion]:
        """The files that share a commit with this one, most shared first. `among` and `without` narrow the commits."""
        own = self.commits_of(path).difference(without)
        own = own if among is None else own.intersection(among)
        is_own = np.zeros(len(self.commits), dtype=bool)
        is_own[[self._positions[commit] for commit in own if commit in self._positions]] = True
        support = self._support(is_own)
        found = (Companion(self.paths[n], int(support[n]), len(own)) for n in np.flatnonzero(support).tolist())
        return sorted((other for other in found if other.path != path), key=lambda other: (-other.support, other.path))

    def partners(self, path: str, limit: int, before: int | None = None) -> tuple[list[Partner], int]:
        """The likeliest partners of a file, and how many there are. Only the first `before` commits are known."""
        known = len(self.commits) if before is None else before
        stop, count = np.searchsorted(self._commit, known), len(self.paths)
        commit, file, own = self._commit[:stop], self._file[:stop], self._numbers[path]
        weight = self._size_weight[:known] * (1 + np.arange(known)[::-1] / _HALF_WEIGHT_AGE) ** -_AGE_POWER
        is_own = np.zeros(known, dtype=bool)
        is_own[commit[file == own]] = True
        shared, support = is_own[commit], self._support(is_own)
        together = np.bincount(file[shared], weights=weight[commit[shared]], minlength=count)
        rate = np.bincount(file, weights=weight[commit], minlength=count) / (weight.sum() + _PRIOR_COMMITS)

        links = self._links_of(path)
        prior, is_candidate = rate.copy(), support > 0
        for other, link in links.items():
            number = self._numbers[other]
            prior[number] += _LINK_PRIOR[link] * (1 - rate[number])
            is_candidate[number] |= prior[number] > 0
        is_candidate[own] = False
        strength = (together + _PRIOR_COMMITS * prior) / (weight[is_own].sum() + _PRIOR_COMMITS)
        found, commits = np.flatnonzero(is_candidate), int(is_own.sum())
        best = found[np.argsort(-strength[found].round(9), kind="stable")[:limit]].tolist()
        return [
            Partner(self.paths[n], round(float(strength[n]), 4), int(support[n]), commits, links.get(self.paths[n]))
            for n in best
        ], len(found)

    def most_changed(self, limit: int, before: int) -> list[str]:
        counts = self._support(np.ones(before, dtype=bool))
        return [self.paths[number] for number in np.argsort(-counts, kind="stable")[:limit].tolist() if counts[number]]

    def _support(self, is_chosen: np.ndarray) -> np.ndarray:
        """For each file, how many of the chosen commits touch it. The mask may stop short of the newest."""
        stop = np.searchsorted(self._commit, len(is_chosen))
        return np.bincount(self._file[:stop][is_chosen[self._commit[:stop]]], minlength=len(self.paths))

    def _links_of(self, path: str) -> dict[str, Link]:
        links: dict[str, Link] = dict.fromkeys(self._by_folder[path.rpartition("/")[0]], "sibling")
        links |= self._links.get(path, {})
        stem = self._stems[self._numbers[path]]
        if stem not in _PLAIN_NAMES and len(self._by_stem[stem]) <= _MOST_NAMESAKES:
            links |= dict.fromkeys(self._by_stem[stem], "namesake")
        return links


_latest: WeakKeyDictionary[Snapshot, tuple[History, Couplings]] = WeakKeyDictionary()


def couplings(snapshot: Snapshot, history: History) -> Couplings:
    known = _latest.get(snapshot)
    if known is None or known[0] is not history:
        known = _latest[snapshot] = history, Couplings(snapshot, history)
    return known[1]


@per_snapshot
def static_links(snapshot: Snapshot) -> Mapping[str, Mapping[str, Link]]:
    """For each file, the files that an edge joins it to, and what those are to it."""
    links: dict[str, dict[str, Link]] = defaultdict(dict)
    for ends in file_pairs(snapshot).tolist():
        user, used = (snapshot.nodes[end].file_path for end in ends)
        is_mutual = used in links[user]
        links[user][used] = "mutual" if is_mutual else "dependency"
        links[used][user] = "mutual" if is_mutual else "dependent"
    return dict(links)


def at_least(hits: int, trials: int) -> float:
    """A share, less what chance may have added: Wilson's lower bound at one standard error."""
    return (hits + 0.5 - math.sqrt(hits * (trials - hits) / trials + 0.25)) / (trials + 1) if trials else 0.0


def _stem(path: str) -> str:
    """What a file, its test, its header and its page have in common."""
    return _TEST_AFFIX.sub("", path.rpartition("/")[2].partition(".")[0]).lower().strip("_")
