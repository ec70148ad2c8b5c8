"""A tainted value with the way that it came, and what a search finds."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from m1nd_lab.analysis.flows.program import Hop
from m1nd_lab.analysis.flows.sinks import SinkKind

ANY_KEY = "*"
_DEEPEST_FIELD = 3
_MOST_TAINTS = 12  # Of one value.


class Check(NamedTuple):
    at: Hop
    name: str
    kinds: frozenset[SinkKind]


class Taint(NamedTuple):
    hops: tuple[Hop, ...] = ()
    keys: tuple[str, ...] = ()  # Where in the value it lies. Without any, it is the whole value.
    confidence: float = 1.0
    checks: tuple[Check, ...] = ()
    in_sql: bool = False  # It was joined with text that reads as SQL.

    @property
    def cleared(self) -> frozenset[SinkKind]:
        return frozenset(kind for check in self.checks for kind in check.kinds)

    def via(self, hop: Hop, confidence: float = 1.0) -> "Taint":
        return self._replace(hops=(*self.hops, hop), confidence=self.confidence * confidence)

    def then(self, later: "Taint") -> "Taint":
        """This taint, continued by what became of it inside a function."""
        hops, checks = self.hops + later.hops, self.checks + later.checks
        return Taint(hops, later.keys, self.confidence * later.confidence, checks, later.in_sql)


Value = tuple[Taint, ...]
Variables = dict[str, Value]


class Arrival(NamedTuple):
    """A taint at a sink. It is a leak unless one of its checks clears that kind."""

    at: Hop
    kind: SinkKind
    sink: str
    taint: Taint


@dataclass
class Outcome:
    """What becomes of one tainted variable in a function and below it."""

    depth: int
    arrivals: dict[tuple[Hop, bool], Arrival] = field(default_factory=dict)
    returned: Value = ()
    stored: Variables = field(default_factory=dict)  # In its object, its arguments and the variables around it.
    is_cut: bool = False

    def arrive(self, arrival: Arrival) -> None:
        key = arrival.at, arrival.kind in arrival.taint.cleared
        if key not in self.arrivals or _rank(arrival.taint) < _rank(self.arrivals[key].taint):
            self.arrivals[key] = arrival


def joined(*values: Iterable[Taint]) -> Value:
    """The surest and shortest way for each distinct taint."""
    best: dict[object, Taint] = {}
    for taint in sorted((taint for value in values for taint in value), key=_rank):
        best.setdefault((taint.keys, taint.cleared, taint.in_sql), taint)
    return tuple(best.values())[:_MOST_TAINTS]


def merged(*states: Variables | None) -> Variables | None:
    """None is a state that no run reaches."""
    reached = [state for state in states if state is not None]
    if not reached:
        return None
    result = dict(reached[0])
    for name, value in (item for state in reached[1:] for item in state.items()):
        result[name] = value if result.get(name, value) is value else joined(result[name], value)
    return result


def flattened(value: Iterable[Taint]) -> Value:
    return joined(taint._replace(keys=()) for taint in value)


def under(value: Value, *keys: str) -> Value:
    return tuple(taint._replace(keys=(*keys, *taint.keys)[:_DEEPEST_FIELD]) for taint in value)


def part_of(value: Value, key: str) -> Value:
    return tuple(
        taint._replace(keys=taint.keys[1:])
        for taint in value
        if not taint.keys or key == ANY_KEY or taint.keys[0] in (key, ANY_KEY)
    )


def reordered(value: Value) -> Value:
    """A sequence whose items may now be at any position."""
    placed = tuple(taint for taint in value if taint.keys and taint.keys[0].isdigit())
    return joined(value, under(part_of(placed, ANY_KEY), ANY_KEY))


def _rank(taint: Taint) -> tuple[float, int]:
    return -taint.confidence, len(taint.hops)
