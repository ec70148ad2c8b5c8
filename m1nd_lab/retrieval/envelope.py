"""From which score on a `seek` hit may be acted on, going by what people said of earlier hits.

Each model scores on a scale of its own, and so does None, for no model. Labels and thresholds are kept apart by it.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import msgspec

from m1nd_lab.retrieval.feedback import terms_of
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record

FEWEST_QUERIES = 20
FEWEST_TESTED = 5  # Queries with a hit that reaches the threshold.
_JUDGED = """
    SELECT query, node_id, seek_score, verdict, json_extract(scores, '$.model')
    FROM feedback LEFT JOIN seeks ON seeks.id = seek_id WHERE feedback.rowid > ? ORDER BY feedback.rowid
"""


class Label(NamedTuple):
    terms: str
    score: float
    is_right: bool


class Envelope(Record, frozen=True):
    tau: float
    alpha: float
    last_feedback: int


def labels(store: Store, model: str | None, after: int = 0) -> list[Label]:
    """One for each query and node: the score before any feedback on it, and the last verdict. Oldest first."""
    scores: dict[tuple[str, str], float | None] = {}
    verdicts: dict[tuple[str, str], str] = {}
    for query, node_id, score, verdict, scored_by in store.query(_JUDGED, after):
        key = terms_of(query), node_id
        scores.setdefault(key, score if scored_by == model else None)
        verdicts[key] = verdict
    return [Label(key[0], score, verdicts[key] == "correct") for key, score in scores.items() if score is not None]


def queries_in(rows: Sequence[Label]) -> list[str]:
    return list(dict.fromkeys(row.terms for row in rows))


def split(rows: Sequence[Label]) -> tuple[list[Label], list[Label]]:
    """The older half of the queries and the newer, so that no query is tested against itself."""
    queries = queries_in(rows)
    older = set(queries[: len(queries) // 2])
    return [row for row in rows if row.terms in older], [row for row in rows if row.terms not in older]


def threshold(rows: Sequence[Label], alpha: float) -> tuple[float | None, float]:
    """The lowest score from which at most `alpha` are wrong, and the lowest such share that any score gives.

    As in split-conformal prediction, the next hit is counted in, as a wrong one.
    """
    found, least, wrong, count = None, 1.0, 0, 0
    for score, tied in groupby(sorted(rows, key=lambda row: -row.score), key=lambda row: row.score):
        outcomes = [row.is_right for row in tied]
        wrong, count = wrong + outcomes.count(False), count + len(outcomes)
        risk = (wrong + 1) / (count + 1)
        least = min(least, risk)
        # Hits that are all wrong must not ride on the good ones above them.
        found = score if risk <= alpha + 1e-9 and any(outcomes) else found
    return found, least


def holds(rows: Sequence[Label], alpha: float) -> bool:
    return sum(not row.is_right for row in rows) <= alpha * len(rows) + 1e-9


def keep(store: Store, model: str | None, tau: float | None, alpha: float) -> None:
    ((last,),) = store.query("SELECT COALESCE(MAX(rowid), 0) FROM feedback")
    store.set_setting(_setting(model), None if tau is None else Envelope(tau, alpha, last).to_dict())


def trusted_score(store: Store, model: str | None) -> float | str:
    """The stored threshold, or why there is none. Later feedback that contradicts it suspends it."""
    with suppress(msgspec.ValidationError):
        stored = msgspec.convert(store.setting(_setting(model), None), Envelope)
        since = [row for row in labels(store, model, stored.last_feedback) if row.score >= stored.tau]
        return stored.tau if len(since) < FEWEST_TESTED or holds(since, stored.alpha) else "envelope_contradicted"
    return "envelope_uncalibrated"


def _setting(model: str | None) -> str:
    return f"envelope_calibration {model}" if model else "envelope_calibration"
