"""Ranking the functions of a traceback, and the files that change with them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from m1nd_lab.analysis.cochange import Companion, couplings
from m1nd_lab.analysis.steps import steps_from
from m1nd_lab.analysis.tracebacks.model import Failure, Frame, Part
from m1nd_lab.analysis.tracebacks.places import Place
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.source.history import History

# Recency and centrality together are worth less than the step from the innermost function to the next.
_DEPTH, _RECENCY, _CENTRALITY = 0.7, 0.2, 0.1
_WEIGHTS: Mapping[Part, float] = {"origin": 1, "handled": 0.5, "wrapper": 0.25, "suppressed": 0.2}
_HALF_CENTRAL = 5  # With this many callers, centrality is 0.5.


class Ranked(NamedTuple):
    place: Place
    frame: Frame
    failure: Failure
    score: float
    depth: float
    recency: float | None
    centrality: float | None
    callers: list[int]
    recurses: bool


def deepest_frames(
    failures: Sequence[Failure], placed: Mapping[Frame, Place | str]
) -> dict[int, tuple[float, Place, Frame, Failure]]:
    """Each function's deepest frame, after its depth: 1 for the innermost of the root cause, then less."""
    deepest: dict[int, tuple[float, Place, Frame, Failure]] = {}
    # If no origin is in the project, the error began for it where it was wrapped or handled.
    reached = [failure for failure in failures if any(isinstance(placed.get(f), Place) for f in failure.frames)]
    heaviest = max((_WEIGHTS[failure.part] for failure in reached), default=1)
    for failure in reached:
        seen: set[int] = set()
        # Where a full stack gave out is chance, so the recursion comes first.
        for frame in (*failure.loop(), *failure.frames):
            if isinstance(place := placed.get(frame), Place) and place.node not in seen:
                seen.add(place.node)
                depth = _WEIGHTS[failure.part] / heaviest / len(seen)
                if place.node not in deepest or depth > deepest[place.node][0]:
                    deepest[place.node] = depth, place, frame, failure
    return deepest


def rank(
    snapshot: Snapshot,
    failures: Sequence[Failure],
    placed: Mapping[Frame, Place | str],
    history: History,
    now: float,
    window_hours: float,
) -> list[Ranked]:
    """Each function once, by its deepest frame. Ties keep the order of the text."""
    ranked, looping = [], {frame for failure in failures for frame in failure.loop()}
    for node, (depth, place, frame, failure) in deepest_frames(failures, placed).items():
        path = snapshot.nodes[node].file_path
        steps = steps_from(snapshot, [node], reverse=True)
        callers = sorted(set(steps.far[snapshot.edges.relation[steps.row] != Relation.IMPORTS].tolist()) - {node})
        centrality = len(callers) / (len(callers) + _HALF_CENTRAL) if snapshot.level(path) == "calls" else None
        recent = recency(history, path, now, window_hours)
        score = round(_DEPTH * depth + _RECENCY * (recent or 0) + _CENTRALITY * (centrality or 0), 3)
        ranked.append(Ranked(place, frame, failure, score, depth, recent, centrality, callers, frame in looping))
    return sorted(ranked, key=lambda found: -found.score)


def recency(history: History, path: str, now: float, window_hours: float) -> float | None:
    """1 for a file committed now, falling to 0 at the end of the window."""
    commits = history.by_file.get(path)
    if not commits:
        return None
    hours = max(0, now - commits[0].time) / 3600
    return round(1 - hours / window_hours, 2) if hours < window_hours else 0.0


def changed_lately_with(
    snapshot: Snapshot, history: History, path: str, now: float, window_hours: float
) -> list[tuple[Companion, float]]:
    """The files that often change with this one and did change within the window, each with its recency."""
    frequent = (other for other in couplings(snapshot, history).companions(path) if other.is_frequent)
    return [(other, recent) for other in frequent if (recent := recency(history, other.path, now, window_hours))]
