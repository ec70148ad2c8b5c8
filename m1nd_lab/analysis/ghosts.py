"""Files that change together, though no edge joins them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from m1nd_lab.analysis.cochange import FEWEST_SHARED, Couplings, at_least
from m1nd_lab.graph.snapshot import in_scope

_CONFIDENCE = 0.5
_LIFT = 1.5


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    commits: list[str]  # The shared ones, newest first.
    forward: float  # The share of the first's commits that touch the second.
    backward: float
    lift: float
    strength: float


def coupled_pairs(model: Couplings, start: float, scope: str | None) -> tuple[list[Pair], int]:
    """The coupled pairs with a file in the scope, strongest first, and how many commits were read."""
    counts: Counter[str] = Counter()
    shared: dict[tuple[str, str], list[str]] = defaultdict(list)
    read = [(commit, paths) for commit, paths in zip(model.commits, model.touched, strict=True) if commit.time >= start]
    for commit, paths in reversed(read):
        counts.update(paths)
        for pair in combinations(paths, 2):
            shared[pair].append(commit.id)

    def coupled() -> Iterator[Pair]:
        for (first, second), commits in shared.items():
            if (support := len(commits)) < FEWEST_SHARED or not (in_scope(first, scope) or in_scope(second, scope)):
                continue
            shares = support / counts[first], support / counts[second]
            lift = shares[0] * len(read) / counts[second]
            # A changelog goes with everything, so a tie that holds one way only must also beat chance.
            if min(shares) >= _CONFIDENCE or (max(shares) >= _CONFIDENCE and lift >= _LIFT):
                strength = at_least(support, counts[first] + counts[second] - support)
                yield Pair(first, second, commits, *shares, lift, strength)

    return sorted(coupled(), key=lambda pair: (-pair.strength, pair.first, pair.second)), len(read)
