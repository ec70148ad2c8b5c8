"""Scoring recovery from faults, and whether what needed live proof got it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from m1nd_lab.rounds.blinded.collecting import Outcome
from m1nd_lab.rounds.blinded.grading import adjudicated, answer_to, passes, unjudged
from m1nd_lab.rounds.blinded.key import Key, Task
from m1nd_lab.rounds.blinded.records import ADJUDICATOR, ProofMode, TaskResult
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
from m1nd_lab.text.blocks import Block, Facts, Table


class TrialRow(Record, frozen=True, kw_only=True):
    """`live_state_verified` is the lane's word. `live_proof_gap` says why required proof does not stand."""

    lane_id: str
    mode: str
    task_id: str
    success: bool | None
    recovered: bool | None
    false_starts: int | None
    failure_class: str | None
    adjudicated_score: float | None
    requires_live_proof: bool
    proof_mode: ProofMode
    live_state_verified: bool
    evidence_origin: str
    raw_event_evidence: list[Any] | str
    live_proof_gap: str | None


class TrialMode(ModeRow, frozen=True, kw_only=True):
    success_rate: float | None
    recovery_rate: float | None
    false_starts: int | None
    failure_taxonomy: dict[str, int]
    adjudicated_score: float | None
    live_required_verified_rate: float | None
    live_proof_gap_count: int | None


class ReliabilityReport(Report, frozen=True, kw_only=True):
    structurally_comparable: bool
    live_proof_comparable: bool
    live_proof_gap_count: int | None
    modes: list[TrialMode]
    lanes: list[LaneRow]
    tasks: list[TrialRow]

    def blocks(self) -> list[Block]:
        rates = {"success": "success_rate", "recovery": "recovery_rate", "live proof": "live_required_verified_rate"}
        modes = [
            (
                m.mode, m.coverage, percent(m.success_rate), percent(m.recovery_rate), m.false_starts,
                percent(m.live_required_verified_rate), m.adjudicated_score, m.median_seconds,
            )
            for m in self.modes
        ]  # fmt: skip
        faults = [
            (row.lane_id, row.mode, row.task_id, row.failure_class, row.live_proof_gap)
            for row in self.tasks
            if row.failure_class or row.live_proof_gap
        ]
        comparable = {
            "comparable in structure": self.structurally_comparable,
            "comparable in live proof": self.live_proof_comparable,
        }
        columns = ("mode", "scored", "success", "recovery", "false starts", "live proof", "adjudicated", "seconds")
        return self.framed(
            [
                Facts({name: "yes" if is_so else "no" for name, is_so in comparable.items()}),
                *chart("Tasks", self.modes, rates),
                *time_chart(self.modes),
            ],
            [
                Table(columns, modes, "Modes"),
                *([Table(("lane", "mode", "task", "failure", "live proof gap"), faults, "Failures")] if faults else []),
            ],
        )


def reliability_report(key: Key, outcomes: Sequence[Outcome], fields: dict[str, Any]) -> ReliabilityReport:
    lanes = [LaneRow(**lane_fields(outcome)) for outcome in outcomes]
    workers = [one for one in outcomes if one.result and one.lane.mode != ADJUDICATOR]
    tasks = [_trial(task, one, outcomes) for one in workers for task in key.tasks]
    modes = [_mode(common, [row for row in tasks if row.mode == common["mode"]]) for common, _ in by_mode(lanes)]
    structural = fields.pop("comparability_blockers") + unjudged([row.adjudicated_score for row in tasks], outcomes)
    live = [
        f"{mode.mode} lacks live proof for {mode.live_proof_gap_count} of the answers that need it."
        for mode in modes
        if mode.live_proof_gap_count
    ]
    return ReliabilityReport(
        **fields,
        summary=headline("Success", [(mode.mode, percent(mode.success_rate)) for mode in modes], structural + live),
        comparability_blockers=structural + live,
        structurally_comparable=not structural,
        live_proof_comparable=not live and all(mode.scored_lanes for mode in modes),
        live_proof_gap_count=sum(bool(row.live_proof_gap) for row in tasks) if tasks else None,
        modes=modes,
        lanes=lanes,
        tasks=tasks,
    )


def _trial(task: Task, outcome: Outcome, outcomes: Sequence[Outcome]) -> TrialRow:
    answer, success = answer_to(task, outcome), passes(task, outcome)
    was_cut = task.fault == "closed_transport" and outcome.files.cut_mark.exists()
    failure = answer.failure_class or ("wrong_answer" if answer.answer.strip() else "no_answer")
    return TrialRow(
        lane_id=outcome.lane.lane_id,
        mode=outcome.lane.mode,
        task_id=task.id,
        success=success,
        recovered=success if answer.fault_met or was_cut else None,
        false_starts=answer.false_starts,
        failure_class=failure if success is False else None,
        adjudicated_score=adjudicated(task, outcome, outcomes),
        requires_live_proof=task.requires_live_proof,
        proof_mode=answer.proof_mode,
        live_state_verified=answer.live_state_verified,
        evidence_origin=answer.evidence_origin,
        raw_event_evidence=answer.raw_event_evidence,
        live_proof_gap=_gap(answer, outcome) if task.requires_live_proof else None,
    )


def _gap(answer: TaskResult, outcome: Outcome) -> str | None:
    has_calls = bool(outcome.tool_use and outcome.tool_use.verbs)
    gaps = (
        (answer.proof_mode not in ("live", "mixed"), f"its proof is {answer.proof_mode}"),
        (not answer.live_state_verified, "the live state was not verified"),
        (not any(answer.raw_event_evidence), "no raw evidence"),
        (not answer.evidence_origin.strip(), "no origin of the evidence"),
        (all(event.get("task_id") != answer.task_id for event in outcome.events), "no event for the task"),
        ("m1nd" in answer.evidence_origin.lower() and not has_calls, "it cites m1nd, and its journal has no call"),
    )
    return next((words for is_so, words in gaps if is_so), None)


def _mode(common: dict[str, Any], rows: Sequence[TrialRow]) -> TrialMode:
    starts = [row.false_starts for row in rows if row.false_starts is not None]
    return TrialMode(
        **common,
        success_rate=average(row.success for row in rows),
        recovery_rate=average(row.recovered for row in rows),
        false_starts=sum(starts) if starts else None,
        failure_taxonomy=dict(sorted(Counter(row.failure_class for row in rows if row.failure_class).items())),
        adjudicated_score=average(row.adjudicated_score for row in rows),
        live_required_verified_rate=average(not row.live_proof_gap for row in rows if row.requires_live_proof),
        live_proof_gap_count=sum(bool(row.live_proof_gap) for row in rows) if rows else None,
    )
