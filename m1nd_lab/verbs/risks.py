"""The risk of a node, as several verbs give it."""

import time
from collections.abc import Sequence

from m1nd_lab.analysis.risk import Assessor, Level, Risk, Term, level_of, reason
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Table
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import counted

_TOP_AFFECTED = 5


class RiskTerm(Record, frozen=True):
    """Without data `points` is null, and `filled_by` names the verb to turn to."""

    name: str
    points: float | None
    evidence: str
    filled_by: str | None


class Signals(Record, frozen=True):
    """`tremor` is the magnitude over 30 days, negative where change slows down."""

    trust: float | None
    tremor: float | None
    reason: str


class Heuristics(Record, frozen=True):
    """`terms` add up to `risk_score`. `top_affected` are the nearest files that depend on it."""

    blast_radius_files: int | None
    top_affected: list[str]
    risk_level: Level | None = None
    risk_score: float | None = None
    antibody_hits: int | None = None
    heuristic_signals: Signals | None = None
    terms: list[RiskTerm] = []

    def known_bugs(self) -> str:
        """A sentence to follow another, or nothing."""
        hits = self.antibody_hits or 0
        return f" Known bugs: {counted(hits, 'antibody match', 'antibody matches')}." * bool(hits)


def assessor(context: Context) -> Assessor:
    return Assessor(context.snapshot, context.history, context.engine.feedback.ledger(), context.line, time.time())


def heuristics_of(context: Context, node: int, risk: Risk) -> Heuristics:
    return Heuristics(
        blast_radius_files=None if risk.affected is None else len(risk.affected),
        top_affected=(risk.affected or [])[:_TOP_AFFECTED],
        risk_level=level_of(risk.score),
        risk_score=risk.score,
        antibody_hits=context.engine.antibodies.hits(context.snapshot, context.engine.tags.all(), node),
        heuristic_signals=Signals(risk.trust, risk.tremor, reason(risk.terms)),
        terms=term_rows(risk.terms),
    )


def term_rows(terms: Sequence[Term]) -> list[RiskTerm]:
    return [RiskTerm(*term) for term in terms]


def term_table(terms: Sequence[RiskTerm], title: str = "") -> Table:
    rows = [
        (t.name, "unknown" if t.points is None else t.points, t.evidence + f" (see {t.filled_by})" * bool(t.filled_by))
        for t in terms
    ]
    return Table(("term", "points", "evidence"), rows, title, bars="points")
