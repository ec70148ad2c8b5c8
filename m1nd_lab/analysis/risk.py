"""The risk of changing a node: a few terms, each with its evidence, that add up to the score."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from m1nd_lab.analysis.defects import Entry, Standing, records, standing
from m1nd_lab.analysis.impact import Spread, spread
from m1nd_lab.analysis.pace import fit, observed_from, start_of
from m1nd_lab.analysis.testing import LineAt, ReachedTest, tests_reached
from m1nd_lab.graph.roles import in_tests
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.source.history import History
from m1nd_lab.wording import counted

Level = Literal["low", "medium", "high", "critical"]

MEDIUM, HIGH, CRITICAL = 0.3, 0.6, 0.8
_REACH, _UNTESTED, _DEFECTS, _TREMOR = 0.4, 0.2, 0.3, 0.1
_WIDEST = 50  # Dependent files at which reach has its full weight.
_STEEPEST = 0.3  # The magnitude that `tremor` calls high.
_FEWEST_COMMITS = 3
_HALF_LIFE_DAYS, _RISK_CAP = 30, 3.0
_PROSE = (".md", ".rst", ".adoc")


class Term(NamedTuple):
    """`points` is None without data, and then `filled_by` names the verb to turn to."""

    name: str
    points: float | None
    evidence: str
    filled_by: str | None = None


@dataclass(frozen=True)
class Risk:
    node: int
    terms: Sequence[Term]
    up: Spread
    affected: list[str] | None  # The other files that depend on it, nearest first.
    tests: dict[str, list[ReachedTest]]
    is_tested: bool | None  # None where the graph cannot tell, and for tests themselves.
    trust: float | None
    tremor: float | None

    @property
    def score(self) -> float:
        return total(self.terms)


def total(terms: Iterable[Term]) -> float:
    return round(sum(term.points or 0.0 for term in terms), 3)


def level_of(score: float) -> Level:
    return "low" if score < MEDIUM else "medium" if score < HIGH else "high" if score < CRITICAL else "critical"


def raised_to(floor: float, terms: Sequence[Term], name: str, evidence: str) -> list[Term]:
    """A floor is a term too, so that the terms still add up."""
    lack = round(floor - total(terms), 3)
    return [*terms, Term(name, lack, evidence)] if lack > 0 else list(terms)


def reason(terms: Sequence[Term]) -> str:
    scored = sorted((term for term in terms if term.points), key=lambda term: -(term.points or 0))
    return "; ".join(term.evidence for term in scored) or "no signal adds to it"


class Assessor:
    """Scores nodes against one graph, history and ledger."""

    def __init__(
        self, snapshot: Snapshot, history: History, ledger: Iterable[Entry], line_at: LineAt, now: float
    ) -> None:
        self._snapshot, self._history, self._line_at, self._now = snapshot, history, line_at, now
        self._records = records(snapshot, ledger)

    def risk(self, node: int, up: Spread | None = None) -> Risk:
        snapshot = self._snapshot
        path, start = snapshot.nodes[node].file_path, snapshot.extent(node)
        up = up or spread(snapshot, start, reverse=True)
        affected = list(dict.fromkeys(snapshot.nodes[found.node].file_path for found in up.reached))
        affected = [other for other in affected if other != path]
        tests = tests_reached(snapshot, start, up.reached, self._line_at)
        is_known, is_test = bool(up.reached) or snapshot.level(path) == "calls", bool(in_tests(snapshot)[node])
        record = self._records.get(node)
        found = standing(record, self._now, _HALF_LIFE_DAYS, _RISK_CAP) if record else None
        magnitude, tremor = self._tremor(path)
        if is_known:
            share = min(1.0, math.log1p(len(affected)) / math.log1p(_WIDEST))
            users = counted(len(affected), "other file depends", "other files depend")
            terms = [Term("reach", round(_REACH * share, 3), f"{users} on it"), _untested(tests, is_test)]
        else:
            terms = [Term(name, None, "its uses are not in the graph", "search") for name in ("reach", "untested")]
        terms += [_defects(found), tremor]
        if not is_known and not path.lower().endswith(_PROSE):
            terms = raised_to(MEDIUM, terms, "unknown", "what depends on it is unknown")
        is_tested = bool(tests) if is_known and not is_test else None
        trust = found.trust if found else None
        return Risk(node, terms, up, affected if is_known else None, tests, is_tested, trust, magnitude)

    def _tremor(self, path: str) -> tuple[float | None, Term]:
        """The magnitude that `tremor` gives by default, but negative where change slows down."""
        history, since = self._history, start_of("30d", self._now)
        if not history.commits:
            return None, Term("tremor", None, "there is no git history", "tremor")
        times = [commit.time for commit in history.by_file.get(path, ()) if not commit.is_bulk and commit.time >= since]
        commits = f"{counted(len(times), 'commit')} in 30 days"
        if len(times) < _FEWEST_COMMITS:
            return None, Term("tremor", None, f"its file has {commits}, too few for a trend", "tremor")
        start = observed_from("30d", history.commits[-1].time, self._now)
        magnitude = round(fit(times, start, self._now).errors / 10, 3)
        points = round(_TREMOR * min(1.0, max(0.0, magnitude) / _STEEPEST), 3)
        return magnitude, Term("tremor", points, f"change to its file is {'not ' * (not points)}rising ({commits})")


def _untested(tests: dict[str, list[ReachedTest]], is_test: bool) -> Term:
    if is_test:
        return Term("untested", 0.0, "it is test code")
    if count := sum(map(len, tests.values())):
        return Term("untested", 0.0, f"{counted(count, 'test reaches', 'tests reach')} it")
    return Term("untested", _UNTESTED, "no test was found to reach it")


def _defects(found: Standing | None) -> Term:
    if found is None:
        return Term("defects", None, "no defect or false alarm has been reported", "learn")
    reports = counted(found.confirmed + found.partial + found.false_alarms, "report")
    return Term("defects", round(_DEFECTS * (1 - found.trust), 3), f"trust is {found.trust:.2f} from {reports}")
