"""Pairs of accesses by two runs that no common lock keeps apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from m1nd_lab.analysis.flows.accesses import Access, Locks
from m1nd_lab.analysis.flows.entries import Entry
from m1nd_lab.analysis.flows.places import Place, is_global

_MOST_RUNS = 60  # Compared for each kind of access to one place.
_STARTED_ONCE_GLOBAL, _STARTED_ONCE_OBJECT = 0.6, 0.3


class Touch(NamedTuple):
    entry: Entry
    access: Access


class Race(NamedTuple):
    score: float
    reason: str
    write: Touch
    other: Touch


class Races(NamedTuple):
    by_place: dict[Place, list[Race]]  # The worst first.
    protected: dict[Place, tuple[Touch, Locks]]


def races_among(touches: Iterable[Touch], runs_per_entry: int) -> Races:
    by_place: dict[Place, dict[object, list[Touch]]] = defaultdict(lambda: defaultdict(list))
    for touch in touches:
        access = touch.access
        site = None if access.kind == "read" else access.hops[-1]
        by_place[access.place][access.locks, site].append(touch)
    found = Races({}, {})
    for place, groups in by_place.items():
        alike = [touch for group in groups.values() for touch in group[:_MOST_RUNS]]
        races = []
        for write, other in _pairs(alike, runs_per_entry):
            basis = write.access.rests_on
            if common := (basis.locks if basis else write.access.locks) & other.access.locks:
                found.protected.setdefault(place, (write, common))
            elif race := _race(write, other):
                races.append(race)
        if races:
            found.by_place[place] = sorted(races, key=_rank)
            found.protected.pop(place, None)
    return found


def _rank(race: Race) -> tuple[float, int]:
    return -race.score, len(race.write.access.hops) + len(race.other.access.hops)


def _pairs(touches: list[Touch], runs_per_entry: int) -> Iterator[tuple[Touch, Touch]]:
    for write in touches:
        for other in touches if write.access.kind != "read" else ():
            if runs_per_entry > 1 or other.entry is not write.entry:
                yield write, other


def _race(write: Touch, other: Touch) -> Race | None:
    is_preemptive = write.entry.is_preemptive or other.entry.is_preemptive
    judged = (
        _between_threads(write.access, other.access) if is_preemptive else _between_tasks(write.access, other.access)
    )
    if judged is None:
        return None
    score, reason = judged
    score *= min(write.access.confidence, other.access.confidence)
    if write.entry is other.entry and not write.entry.repeats:
        score *= _STARTED_ONCE_GLOBAL if is_global(write.access.place) else _STARTED_ONCE_OBJECT
        reason += ", if it is started twice"
    return Race(round(score, 2), reason, write, other)


def _between_tasks(write: Access, other: Access) -> tuple[float, str] | None:
    if not (write.rests_on and write.rests_on.pause) or other.kind == "read":
        return None
    if write.rests_on.use == "kept":
        return 0.9, "a write rests on a value from before an await"
    return 0.7, "a test can go stale across an await"


def _between_threads(write: Access, other: Access) -> tuple[float, str]:
    if write.rests_on and other.kind != "read":
        if write.rests_on.use == "kept":
            return 0.9, "an update can be lost"
        # One side takes from a collection that the other only adds to, as with a queue.
        if write.kind != "change" or other.rests_on or other.kind != "change":
            return 0.7, "a test can go stale before the write"
    if write.kind == "flag":
        return 0.2, "a constant is stored without a common lock"
    if other.kind != "read" and write.locks != other.locks:
        return 0.7, "the writes hold no lock in common"
    if write.kind == "replace" and other.kind == "read" and not write.locks:
        return 0.6, "one run can read what another stored"
    return 0.4, "single operations overlap without a common lock"
