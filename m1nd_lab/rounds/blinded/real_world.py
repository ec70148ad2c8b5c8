"""Scoring everyday work. The key's checks, the adjudicators' scores and the lanes' own are never mixed."""

from collections.abc import Sequence
from typing import Any

from m1nd_lab.rounds.blinded.collecting import Outcome
from m1nd_lab.rounds.blinded.grading import adjudicated, answer_to, passes, unjudged
from m1nd_lab.rounds.blinded.key import Key
from m1nd_lab.rounds.blinded.records import ADJUDICATOR, BEST_SCORE
from m1nd_lab.rounds.blinded.reports import (
    LaneRow,
    ModeRow,
    Report,
    average,
    by_mode,
    chart,
    headline,
    lane_fields,
    percent,
    time_chart,
)
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Block, Table


class WorkRow(Record, frozen=True):
    lane_id: str
    mode: str
    task_id: str
    type: str | None
    passed_check: bool | None
    adjudicated_score: float | None
    self_score: float | None


class WorkMode(ModeRow, frozen=True, kw_only=True):
    check_pass_rate: float | None
    adjudicated_score: float | None
    self_score: float | None


class WorkReport(Report, frozen=True, kw_only=True):
    modes: list[WorkMode]
    lanes: list[LaneRow]
    tasks: list[WorkRow]

    def blocks(self) -> list[Block]:
        scores = {"adjudicated": "adjudicated_score", "self-scored": "self_score"}
        modes = [
            (m.mode, m.coverage, percent(m.check_pass_rate), m.adjudicated_score, m.self_score, m.median_seconds)
            for m in self.modes
        ]
        names = [mode.mode for mode in self.modes if mode.scored_lanes]
        tasks = [
            (task, *(self._passed(task, mode) for mode in names))
            for task in dict.fromkeys(row.task_id for row in self.tasks)
        ]
        return self.framed(
            [
                *chart("Checks passed", self.modes, {"passed": "check_pass_rate"}),
                *chart(f"Mean score, out of {BEST_SCORE}", self.modes, scores, "{:.1f}", BEST_SCORE),
                *time_chart(self.modes),
                *([Table(("task", *names), tasks, "Lanes that passed each check")] if tasks else []),
            ],
            [Table(("mode", "scored", "checks passed", "adjudicated", "self-scored", "seconds"), modes, "Modes")],
        )

    def _passed(self, task_id: str, mode: str) -> str:
        rows = (row for row in self.tasks if (row.task_id, row.mode) == (task_id, mode))
        checked = [row.passed_check for row in rows if row.passed_check is not None]
        return f"{sum(checked)} of {len(checked)}" if checked else "not checked"


def work_report(key: Key, outcomes: Sequence[Outcome], fields: dict[str, Any]) -> WorkReport:
    lanes = [LaneRow(**lane_fields(outcome)) for outcome in outcomes]
    tasks = [
        WorkRow(
            one.lane.lane_id, one.lane.mode, task.id, task.type, passes(task, one), adjudicated(task, one, outcomes),
            answer_to(task, one).self_score,
        )
        for one in outcomes
        if one.result and one.lane.mode != ADJUDICATOR
        for task in key.tasks
    ]  # fmt: skip
    modes = [_mode(common, [row for row in tasks if row.mode == common["mode"]]) for common, _ in by_mode(lanes)]
    fields["comparability_blockers"] += unjudged([row.adjudicated_score for row in tasks], outcomes)
    measure, figures = "Checks passed", [(mode.mode, percent(mode.check_pass_rate)) for mode in modes]
    if tasks and not any(figure for _, figure in figures):
        measure = f"Adjudicated score out of {BEST_SCORE}"
        figures = [(m.mode, "none" if m.adjudicated_score is None else f"{m.adjudicated_score:.1f}") for m in modes]
    summary = headline(measure, figures, fields["comparability_blockers"])
    return WorkReport(**fields, summary=summary, modes=modes, lanes=lanes, tasks=tasks)


def _mode(common: dict[str, Any], rows: Sequence[WorkRow]) -> WorkMode:
    return WorkMode(
        **common,
        check_pass_rate=average(row.passed_check for row in rows),
        adjudicated_score=average(row.adjudicated_score for row in rows),
        self_score=average(row.self_score for row in rows),
    )
