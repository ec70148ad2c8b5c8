"""Durable alerts: one for each problem, from when it is found until it has gone."""

from collections.abc import Collection, Sequence
from typing import Literal

from msgspec.structs import replace

from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.refusal import Call
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

Severity = Literal["error", "warning"]
AlertState = Literal["open", "acked", "resolved"]

STALE_EVIDENCE = "stale_evidence"
MOST_SITES = 20
_KEPT_RESOLVED = 100


class Site(Record, frozen=True):
    """A place that shows a problem. `line` is null where the code is gone."""

    file_path: str
    line: int | None
    text: str
    note: str = ""


class Problem(Record, frozen=True):
    """`key` names it for as long as it lasts, and `file` is where it arose.

    `marks` stand for all its evidence, without line numbers: a new one wakes an acknowledged alert.
    `origin` has the digests that files had before it arose, for a finder that must compare again.
    """

    key: str
    kind: str
    severity: Severity
    message: str
    file: str
    evidence: list[Site]
    evidence_total: int
    suggested_call: Call
    marks: list[str]
    origin: dict[str, str | None] = {}
    root: str = ""  # The folder that `file` lies in. Only a process that has loaded it can judge the problem.


class Alert(Record, frozen=True):
    alert_id: str
    problem: Problem
    raised_at_ms: int
    acked_at_ms: int | None = None
    acked_by: str | None = None
    resolved_at_ms: int | None = None

    @property
    def state(self) -> AlertState:
        return "resolved" if self.resolved_at_ms else "acked" if self.acked_at_ms else "open"


class Alerts:
    def __init__(self, store: Store) -> None:
        self._shelf = Shelf(store, "alert", Alert)

    def all(self) -> list[Alert]:
        """Newest first, and of one tick the errors first."""
        return sorted(self._shelf.all(), key=lambda alert: (-alert.raised_at_ms, alert.problem.severity))

    def open(self) -> list[Alert]:
        return [alert for alert in self.all() if alert.state == "open"]

    def standing(self) -> list[Problem]:
        return [alert.problem for alert in self._shelf.all() if alert.state != "resolved"]

    def reconcile(self, problems: Sequence[Problem]) -> tuple[list[str], list[str]]:
        """Take these to be all the problems there are. Returns the ids of the alerts raised, and of those resolved."""
        raised, resolved, now = [], [], now_ms()
        with self._shelf.locked():
            known = {alert.problem.key: alert for alert in self._shelf.all()}
            for key, problem in {problem.key: problem for problem in problems}.items():
                alert = known.pop(key, None)
                if alert is None or _returns(alert, problem):
                    alert_id = alert.alert_id if alert else f"alert_{self._shelf.next_number()}"
                    raised.append(self._shelf.put(key, Alert(alert_id, problem, now)).alert_id)
                elif alert.problem != problem:
                    self._shelf.put(key, replace(alert, problem=problem))
            for key, alert in known.items():
                if alert.state != "resolved":
                    resolved.append(self._shelf.put(key, replace(alert, resolved_at_ms=now)).alert_id)
            for alert in sorted(known.values(), key=lambda alert: -(alert.resolved_at_ms or now))[_KEPT_RESOLVED:]:
                if alert.state == "resolved":
                    self._shelf.delete(alert.problem.key)
        return raised, resolved

    def acknowledge(self, alert_ids: Collection[str], author: str, moment: int) -> dict[str, AlertState]:
        """Silence those that are open. Returns the state that each known one had."""
        with self._shelf.locked():
            named = [alert for alert in self._shelf.all() if alert.alert_id in alert_ids]
            for alert in (alert for alert in named if alert.state == "open"):
                self._shelf.put(alert.problem.key, replace(alert, acked_at_ms=moment, acked_by=author))
        return {alert.alert_id: alert.state for alert in named}


def _returns(alert: Alert, problem: Problem) -> bool:
    has_news = not set(problem.marks) <= set(alert.problem.marks)
    return alert.state == "resolved" or (alert.state == "acked" and has_news)
