"""What nearly all of a node's peers have, and it lacks: a call, a decorator or a test."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from m1nd_lab.analysis.cochange import at_least
from m1nd_lab.analysis.impact import MAX_HOPS, spread
from m1nd_lab.analysis.peers import FEWEST_PEERS, Group, Peers, closes
from m1nd_lab.analysis.testing import LineAt
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.roles import in_tests
from m1nd_lab.graph.snapshot import Snapshot

Lack = Literal["call", "decorator", "test"]

_AGREEMENT = 0.75
_HELPER_DEPTH = 2


class Habit(NamedTuple):
    kind: Lack
    name: str = ""
    target: int = -1


class Hole(NamedTuple):
    node: int
    group: Group
    absent: Habit
    having: list[int]


class Survey(NamedTuple):
    holes: list[Hole]  # The best supported first.
    compared: int  # How many of the nodes have enough peers.
    habits: int  # How many habits their groups have.


def survey(snapshot: Snapshot, nodes: Sequence[int], line_at: LineAt) -> Survey:
    peers = Peers(snapshot, line_at)
    habits = _Habits(snapshot, peers)
    found: dict[tuple[int, Habit], Hole] = {}
    compared, seen = 0, set()
    for node in nodes:
        groups = peers.groups(node)
        compared += bool(groups)
        for group in groups:
            for habit, having in habits.common(group):
                seen.add((group.title, habit))
                if (node, habit) not in found and habits.lacks(node, habit, group):
                    found[node, habit] = Hole(node, group, habit, having)
    ordered = sorted(
        found.values(), key=lambda h: (h.absent.kind == "test", -at_least(len(h.having), len(h.group.peers)))
    )
    return Survey(ordered, compared, len(seen))


def innermost(snapshot: Snapshot, holes: Sequence[Hole]) -> list[Hole]:
    """Without a class's hole, where one of its methods has the same."""
    told = {(snapshot.owner(hole.node), hole.absent) for hole in holes}
    return [hole for hole in holes if (hole.node, hole.absent) not in told]


class _Habits:
    def __init__(self, snapshot: Snapshot, peers: Peers) -> None:
        self._snapshot, self._peers = snapshot, peers
        self._calls, self._of = cache(self._find_calls), cache(self._find_habits)

    def common(self, group: Group) -> Iterator[tuple[Habit, list[int]]]:
        having: dict[Habit, list[int]] = defaultdict(list)
        for peer in group.peers:
            for habit in self._of(peer):
                having[habit].append(peer)
        least = max(FEWEST_PEERS, _AGREEMENT * len(group.peers))
        for habit in sorted(habit for habit, peers in having.items() if len(peers) >= least):
            if group.bond != "pair" or self._is_closer(habit, group):
                yield habit, having[habit]

    def lacks(self, node: int, habit: Habit, group: Group) -> bool:
        """Any sign that the node has it after all counts, since a false hole costs more than a missed one."""
        snapshot = self._snapshot
        if habit in self._of(node):
            return False
        if habit.kind == "test":
            reached = spread(snapshot, snapshot.extent(node), reverse=True, max_hops=MAX_HOPS).reached
            return not any(self._in_tests(found.node) for found in reached)
        sources = [node, *snapshot.related(node, Relation.INHERITS)]
        if group.bond == "caller" and group.anchor is not None and habit.target in self._calls(group.anchor):
            return False
        if (owner := snapshot.owner(node)) is not None and habit.name in self._peers.decorators(owner):
            return False
        reach = {inner for source in sources for inner in snapshot.extent(source)}
        for _ in range(_HELPER_DEPTH + 1):
            reach = reach.union(*map(self._calls, reach))
        if habit.kind == "decorator":
            return all(snapshot.nodes[other].name != habit.name for other in reach)
        # An overload, or an unresolved call of that name, may be the same call.
        key, sites = snapshot.name_keys[habit.target], snapshot.open_sites
        unresolved = sites["source"][sites["name"] == key]
        return key not in snapshot.name_keys[list(reach)] and not np.isin(unresolved, list(reach)).any()

    def _is_closer(self, habit: Habit, group: Group) -> bool:
        opener = "" if group.anchor is None else self._snapshot.nodes[group.anchor].name
        return habit.kind == "call" and closes(habit.name, opener)

    def _in_tests(self, node: int) -> bool:
        return bool(in_tests(self._snapshot)[node])

    def _find_calls(self, node: int) -> frozenset[int]:
        edges, rows = self._snapshot.edges, self._snapshot.outgoing.of_all(self._snapshot.extent(node))
        return frozenset(edges.target[rows[edges.relation[rows] == Relation.CALLS]].tolist())

    def _find_habits(self, node: int) -> frozenset[Habit]:
        snapshot, decorators = self._snapshot, self._peers.decorators(node)
        calls = (Habit("call", snapshot.nodes[called].name, called) for called in self._calls(node))
        habits = {habit for habit in calls if habit.name not in decorators}
        habits |= {Habit("decorator", name) for name in decorators}
        users = snapshot.edges.source[snapshot.incoming.of(node)].tolist()
        if not self._in_tests(node) and any(map(self._in_tests, users)):
            habits.add(Habit("test"))
        return frozenset(habits)
