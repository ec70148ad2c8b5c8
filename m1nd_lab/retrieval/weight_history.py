"""What the learned weights were at an earlier time, found by replaying the feedback that made them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from m1nd_lab.retrieval.feedback import CREDIT, bounded_weight, terms_of
from m1nd_lab.store.database import Store


class Moved(NamedTuple):
    """The source is a query or a node's id. `was` is None if the feedback on record does not explain `now`."""

    kind: Literal["query", "edge"]
    source: str
    target: str
    was: float | None
    now: float

    @property
    def delta(self) -> float | None:
        return None if self.was is None else round(self.now - self.was, 6)


class _Lesson(NamedTuple):
    time: float
    query: str
    step: float
    node_ids: frozenset[str]


def weights_moved(store: Store, since: float) -> tuple[list[Moved], int]:
    """The weights that moved after a time, furthest first, and how many more cannot be traced to their query."""
    # One transaction, so that another kernel's feedback is in all three tables or in none.
    with store.transaction() as database:
        log = database.execute("SELECT time, query, verdict, strength, node_id FROM feedback ORDER BY rowid").fetchall()
        asked = {
            (row[0], row[1]): row[2] for row in database.execute("SELECT terms, node_id, weight FROM associations")
        }
        edges = database.execute("SELECT one, other, weight FROM edge_weights").fetchall()
    by_query, by_node = defaultdict[tuple[str, str], list[_Lesson]](list), defaultdict[str, list[_Lesson]](list)
    for (time, query, verdict, strength), rows in groupby(log, key=lambda row: (row[0], row[1], row[2], row[3])):
        lesson = _Lesson(time, query, CREDIT[verdict] * strength, frozenset(row[4] for row in rows))
        terms = terms_of(query)
        for node_id in lesson.node_ids:
            by_query[terms, node_id].append(lesson)
            by_node[node_id].append(lesson)
    recent = {key: lessons for key, lessons in by_query.items() if any(lesson.time >= since for lesson in lessons)}
    moved = [
        Moved("query", lessons[-1].query, key[1], _weight_at(since, lessons, asked[key]), asked[key])
        for key, lessons in recent.items()
        if key in asked
    ]
    for one, other, weight in edges:
        lessons = [lesson for lesson in by_node[one] if other in lesson.node_ids]
        if any(lesson.time >= since for lesson in lessons):
            moved.append(Moved("edge", one, other, _weight_at(since, lessons, weight), weight))
    ordered = sorted((row for row in moved if row.was != row.now), key=lambda row: (-abs(row.delta or 0), *row[:3]))
    return ordered, len(recent.keys() - asked.keys())


def _weight_at(time: float, lessons: Sequence[_Lesson], now: float) -> float | None:
    earlier = [lesson for lesson in lessons if lesson.time < time]
    # The log does not say whether an edge existed at each lesson, so a replay counts only if it ends where it should.
    return _replayed(earlier) if not earlier or _replayed(lessons) == now else None


def _replayed(lessons: Iterable[_Lesson]) -> float:
    weight = 1.0
    for lesson in lessons:
        weight = bounded_weight(weight + lesson.step)
    return weight
