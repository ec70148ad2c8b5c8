"""The layers that the links between units imply, and the links that go against them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from m1nd_lab.analysis.ordering import Pair, cycle_breakers, cycles_in, depths
from m1nd_lab.analysis.packages import Link

_FEWEST_USERS, _SHARE_OF_USERS = 4, 1 / 3  # Of the other units, for a utility.
_MOST_OUTWARD = 0.25  # Of all the weight at a utility.
_DAMPING, _RANK_ROUNDS = 0.85, 30


@dataclass(frozen=True)
class Layering:
    """`layers` run from the entry points down. The utilities lie one level below the last."""

    layers: list[list[str]]
    utilities: list[str]
    unconnected: list[str]
    links: Sequence[Link]
    violations: list[Link]
    cycles: list[list[str]]

    @cached_property
    def level_of(self) -> dict[str, int]:
        return {unit: level for level, units in enumerate([*self.layers, self.utilities]) for unit in units}

    @cached_property
    def link_between(self) -> dict[Pair, Link]:
        return {(link.source, link.target): link for link in self.links}

    def way(self, start: str, goal: str) -> list[str]:
        """The units on a shortest way down, which every violation has from its target to its source."""
        ways, pending = {start: [start]}, [start]
        for unit in pending:
            for target in self._below[unit]:
                if target == goal:
                    return [*ways[unit], goal]
                if target not in ways:
                    ways[target] = [*ways[unit], target]
                    pending.append(target)
        return []

    @cached_property
    def _below(self) -> Mapping[str, list[str]]:
        below, against = defaultdict(list), {(link.source, link.target) for link in self.violations}
        for source, target in self.link_between:
            if (source, target) not in against:
                below[source].append(target)
        return below

    def centrality(self) -> dict[str, float]:
        """Each connected unit's PageRank."""
        spent: dict[str, float] = defaultdict(float)
        for link in self.links:
            spent[link.source] += link.weight
        ranks = dict.fromkeys(self.level_of, 1.0)
        for _ in range(_RANK_ROUNDS):
            earlier, ranks = ranks, dict.fromkeys(ranks, 1 - _DAMPING)
            for link in self.links:
                ranks[link.target] += _DAMPING * earlier[link.source] * link.weight / spent[link.source]
        return ranks

    def drop(self, link: Link) -> int:
        """How many levels a link leads down."""
        return self.level_of[link.target] - self.level_of[link.source]

    @property
    def separation(self) -> float | None:
        """The share of all weight that leads down."""
        total = sum(link.weight for link in self.links)
        return round(sum(link.weight for link in self.links if self.drop(link) > 0) / total, 3) if total else None

    @property
    def conformance(self) -> float | None:
        """The share of all weight that is no violation. Joining levels leaves it as it is."""
        total = sum(link.weight for link in self.links)
        return round(1 - sum(link.weight for link in self.violations) / total, 3) if total else None


def layering_of(sizes: Mapping[str, int], links: Sequence[Link], most_layers: int, smallest: int) -> Layering:
    """`sizes` has every unit. A layer whose units' sizes add up to less than `smallest` joins a neighbour."""
    weights = {(link.source, link.target): link.weight for link in links}
    breakers, connected = cycle_breakers(weights), {unit for pair in weights for unit in pair}
    kept = {pair: weight for pair, weight in weights.items() if pair not in breakers}
    utilities = _utilities(depths(sorted(connected), kept), weights, kept)
    above = {pair: weight for pair, weight in kept.items() if pair[1] not in utilities}
    layers = _merged(depths(sorted(connected - utilities), above), above, sizes, most_layers, smallest)

    def by_size(units: set[str]) -> list[str]:
        return sorted(units, key=lambda unit: (-sizes[unit], unit))

    violations = [link for link in links if (link.source, link.target) in breakers]
    unconnected = by_size(set(sizes) - connected)
    return Layering(list(map(by_size, layers)), by_size(utilities), unconnected, links, violations, cycles_in(weights))


def _utilities(depth: Mapping[str, int], weights: Mapping[Pair, float], kept: Collection[Pair]) -> set[str]:
    """The units that many use and that use little, with all that they rest on, which must use little too."""
    users, needs = Counter(target for _, target in kept), defaultdict(list)
    for source, target in kept:
        needs[source].append(target)
    inward, outward = dict.fromkeys(depth, 0.0), dict.fromkeys(depth, 0.0)
    for (source, target), weight in weights.items():
        outward[source] += weight
        inward[target] += weight
    stable: set[str] = set()
    for unit in sorted(depth, key=lambda unit: -depth[unit]):
        if outward[unit] <= _MOST_OUTWARD * (inward[unit] + outward[unit]) and stable.issuperset(needs[unit]):
            stable.add(unit)
    found = {unit for unit in stable if users[unit] >= max(_FEWEST_USERS, _SHARE_OF_USERS * (len(depth) - 1))}
    for unit in sorted(stable, key=depth.__getitem__):
        found.update(needs[unit] if unit in found else ())
    return found


def _merged(
    depth: Mapping[str, int], weights: Mapping[Pair, float], sizes: Mapping[str, int], most: int, smallest: int
) -> list[set[str]]:
    """Join the neighbouring levels with the least weight between them, until there are few and none is too small."""
    layers: list[set[str]] = [set() for _ in range(max(depth.values(), default=-1) + 1)]
    for unit, level in depth.items():
        layers[level].add(unit)
    between: dict[tuple[int, int], float] = defaultdict(float)
    for (source, target), weight in weights.items():
        between[depth[source], depth[target]] += weight
    held = Counter[int]()
    for unit, level in depth.items():
        held[level] += sizes[unit]
    firsts = list(range(len(layers)))  # Each layer goes by the first level in it.
    while len(firsts) > 1:
        seams = list(pairwise(firsts))
        thin = [seam for seam in seams if min(held[seam[0]], held[seam[1]]) < smallest]
        if not thin and len(firsts) <= most:
            break
        upper, lower = min(thin or seams, key=lambda seam: (round(between[seam], 2), -seam[0]))
        firsts.remove(lower)
        layers[upper] |= layers[lower]
        held[upper] += held[lower]
        for other in firsts:
            between[upper, other] += between.pop((lower, other), 0)
            between[other, upper] += between.pop((other, lower), 0)
    return [layers[first] for first in firsts]
