"""Cycles and levels of a weighted directed graph, whose nodes are names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

Pair = tuple[str, str]
_MOST_SWEEPS = 12


def cycles_in(pairs: Iterable[Pair]) -> list[list[str]]:
    """The groups whose members all reach each other, largest first."""
    import networkx as nx  # Slow to load.

    groups = nx.strongly_connected_components(nx.DiGraph(list(pairs)))
    return sorted((sorted(group) for group in groups if len(group) > 1), key=lambda group: (-len(group), group))


def cycle_breakers(weights: Mapping[Pair, float]) -> set[Pair]:
    """A light set of edges without which there is no cycle. None of them could be put back."""
    groups = cycles_in(weights)
    group_of = {name: number for number, group in enumerate(groups) for name in group}
    inner: list[dict[Pair, float]] = [{} for _ in groups]
    for (source, target), weight in weights.items():
        if group_of.get(source, -1) == group_of.get(target):
            inner[group_of[source]][source, target] = weight
    return {
        pair for group, edges in zip(groups, inner, strict=True) for pair in _backward(_sifted(group, edges), edges)
    }


def depths(names: Iterable[str], pairs: Collection[Pair]) -> dict[str, int]:
    """The longest path to each node of a graph without cycles."""
    found = dict.fromkeys(names, 0)
    waiting, targets = dict.fromkeys(found, 0), defaultdict(list)
    for source, target in pairs:
        waiting[target] += 1
        targets[source].append(target)
    ready = [name for name in found if not waiting[name]]
    for name in ready:
        for target in targets[name]:
            found[target] = max(found[target], found[name] + 1)
            waiting[target] -= 1
            if not waiting[target]:
                ready.append(target)
    return found


def _sifted(names: list[str], weights: Mapping[Pair, float]) -> list[str]:
    """Users first. Each node in turn moves to the place where the least weight points backward."""
    lead: dict[str, dict[str, float]] = {name: defaultdict(float) for name in names}  # What standing first saves.
    total = dict.fromkeys(names, 0.0)
    for (source, target), weight in sorted(weights.items()):
        lead[source][target] += weight
        lead[target][source] -= weight
        total[source] += weight
        total[target] += weight
    order = sorted(names, key=lambda name: -sum(lead[name].values()) / total[name])
    place = {name: float(number) for number, name in enumerate(order)}
    for _ in range(_MOST_SWEEPS):
        has_moved = False
        for name in order:
            others = sorted(lead[name], key=lambda other: (place[other], other))
            costs = [0.0]
            for other in others:
                costs.append(costs[-1] + lead[name][other])
            now, best = sum(place[other] < place[name] for other in others), costs.index(min(costs))
            if costs[best] < costs[now] - 1e-9:
                bounds = [place[others[0]] - 1, *(place[other] for other in others), place[others[-1]] + 1]
                place[name], has_moved = (bounds[best] + bounds[best + 1]) / 2, True
        order.sort(key=place.__getitem__)
        place = {name: float(number) for number, name in enumerate(order)}
        if not has_moved:
            break
    return order


def _backward(order: list[str], weights: Mapping[Pair, float]) -> list[Pair]:
    """The edges against an order, but for those that close no cycle. The heaviest get the first chance."""
    place = {name: number for number, name in enumerate(order)}
    reach = [1 << number for number in range(len(order))]  # As bits.
    for source, target in sorted(weights, key=lambda pair: -place[pair[0]]):
        if place[source] < place[target]:
            reach[place[source]] |= reach[place[target]]
    closing = []
    for pair in sorted((p for p in weights if place[p[0]] > place[p[1]]), key=lambda pair: (-weights[pair], pair)):
        start, beyond = 1 << place[pair[0]], reach[place[pair[1]]]
        if beyond & start:
            closing.append(pair)
        else:
            reach = [bits | beyond if bits & start else bits for bits in reach]
    return closing
