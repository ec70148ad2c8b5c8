"""The shortest ways from one node to another."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from m1nd_lab.analysis.impact import edge_weights, spread
from m1nd_lab.analysis.steps import Implied, Steps, into_doubles, is_into_double, steps_from, within_class
from m1nd_lab.graph.roles import outside_product, role_ranks
from m1nd_lab.graph.snapshot import Snapshot

Direction = Literal["forward", "reverse", "undirected"]
MOST_PATHS = 3
_COMPARED_PATHS = 30


class Hop(NamedTuple):
    near: int
    far: int
    row: int
    implied: int
    reverse: bool  # Whether `far` is the one that depends.


@dataclass(frozen=True)
class Connection:
    """`paths` is empty if there is none within the limit; `distance` is then that of a longer one, if any."""

    direction: Direction | None
    paths: list[list[Hop]]
    distance: int | None
    is_last_resort: bool = False  # The paths leave product code, or pass from it into a test double.
    better_distance: int | None = None  # That of a dependency path that does neither, but is beyond the limit.


_ATTEMPTS: tuple[tuple[Direction, bool], ...] = (
    ("forward", False), ("reverse", False), ("forward", True), ("reverse", True),
    ("undirected", False), ("undirected", True),
)  # fmt: skip


def connect(snapshot: Snapshot, source: int, target: int, max_hops: int) -> Connection:
    """Try a dependency path, then one the other way round, then any path at all. Detours through tests come last."""
    if source == target:
        return Connection("forward", [[]], 0)
    too_long: dict[tuple[Direction, bool], int] = {}
    has_detours: set[Direction] = set()
    for direction, detours in _ATTEMPTS:
        if detours and direction not in has_detours:
            continue
        paths, passed_over = _shortest_paths(snapshot, source, target, direction, detours=detours)
        if paths and len(paths[0]) <= max_hops:
            better = too_long.get((direction, False)) if direction != "undirected" else None
            return Connection(direction, paths, len(paths[0]), detours, better)
        if paths:
            too_long[direction, detours] = len(paths[0])
        if passed_over:
            has_detours.add(direction)
    return Connection(None, [], min(too_long.values(), default=None))


def enters_double(snapshot: Snapshot, hop: Hop) -> bool:
    return is_into_double(snapshot, hop.near if hop.reverse else hop.far, hop.row, hop.implied)


def has_forward_detour(snapshot: Snapshot, source: int, target: int) -> bool:
    return bool(_shortest_paths(snapshot, source, target, "forward", detours=True)[0])


def is_doubtful(path: list[Hop]) -> bool:
    return any(hop.implied == Implied.BY_OVERLOAD for hop in path)


def hiding_calls(snapshot: Snapshot, source: int, target: int, max_hops: int) -> int:
    """How many unresolved calls, in code that `source` reaches, bear the name of code that reaches `target`."""
    callers, callees = (
        [*own, *(found.node for found in spread(snapshot, own, reverse=reverse, max_hops=max_hops).reached)]
        for own, reverse in ((snapshot.extent(source), False), (snapshot.extent(target), True))
    )
    calls = snapshot.unresolved_calls
    return int((np.isin(calls["source"], callers) & np.isin(calls["name"], snapshot.name_keys[callees])).sum())


def _shortest_paths(
    snapshot: Snapshot, source: int, target: int, direction: Direction, *, detours: bool
) -> tuple[list[list[Hop]], bool]:
    """The paths, and whether a step was passed over for being a detour."""
    starts, goals = snapshot.extent(source), snapshot.extent(target)
    if is_nested := source in goals or target in starts:
        starts, goals = [source], [target]
    through_files = direction == "undirected" or any(snapshot.nodes[end].parent < 0 for end in (source, target))
    seen = np.zeros(len(snapshot.nodes), dtype=bool)
    seen[starts] = True
    levels: list[list[tuple[Steps, bool]]] = []
    frontier, passed_over = list(starts), False
    outside = outside_product(snapshot)
    barred = np.zeros_like(outside) if outside[source] or outside[target] else outside.copy()
    barred[goals] = False
    while frontier:
        level = []
        for reverse in {"forward": [False], "reverse": [True], "undirected": [False, True]}[direction]:
            steps = steps_from(
                snapshot, frontier, reverse=reverse, containment=direction == "undirected", overloads=True
            )
            counts = ~within_class(snapshot, steps) | (direction == "undirected" or is_nested)
            steps = steps.where(~seen[steps.far] & counts)
            if not detours and (aside := barred[steps.far] | into_doubles(snapshot, steps, reverse=reverse)).any():
                steps, passed_over = steps.where(~aside), True
            level.append((steps, reverse))
        levels.append(level)
        found = np.unique(np.concatenate([steps.far for steps, _ in level]))
        if arrived := found[np.isin(found, goals)].tolist():
            paths, roles = islice(_trace_back(snapshot, levels, arrived), _COMPARED_PATHS), role_ranks(snapshot)
            ranked = sorted(paths, key=lambda path: (is_doubtful(path), max(roles[hop.near] for hop in path)))
            return ranked[:MOST_PATHS], passed_over
        seen[found] = True
        frontier = (found if through_files else found[snapshot.file_of[found] != found]).tolist()
    return [], passed_over


def _trace_back(snapshot: Snapshot, levels: list[list[tuple[Steps, bool]]], ends: list[int]) -> Iterator[list[Hop]]:
    """Paths that end in these nodes, with written steps, product code and strong edges first."""
    if not levels:
        yield []
        return
    ranked: dict[tuple[int, int], list[tuple[tuple[int, int, float, int], Hop]]] = defaultdict(list)
    for steps, reverse in levels[-1]:
        steps = steps.where(np.isin(steps.far, ends))
        columns = (steps.near, steps.far, steps.row, steps.implied, edge_weights(snapshot, steps.row))
        for near, far, row, implied, weight in zip(*(column.tolist() for column in columns), strict=True):
            rank = int(role_ranks(snapshot)[near]), implied, -weight, row
            ranked[near, far].append((rank, Hop(near, far, row, implied, reverse)))
    for _, hop in sorted(min(options) for options in ranked.values()):
        for path in _trace_back(snapshot, levels[:-1], [hop.near]):
            yield [*path, hop]
