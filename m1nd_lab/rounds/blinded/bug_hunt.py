"""Scoring a bug hunt: which seeded defects each lane's findings fall on."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from m1nd_lab.rounds.blinded.briefing import WIDEST_FINDING
from m1nd_lab.rounds.blinded.collecting import Outcome
from m1nd_lab.rounds.blinded.key import Defect, Key
from m1nd_lab.rounds.blinded.records import Finding, UsePattern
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
from m1nd_lab.wording import counted, place_of

_SLACK_LINES = 2


class HuntLane(LaneRow, frozen=True, kw_only=True):
    recall: float | None = None
    found: list[str] = []
    extra_unadjudicated_findings_count: int | None = None
    use_pattern: UsePattern | None = None


class HuntMode(ModeRow, frozen=True, kw_only=True):
    recall: float | None
    extra_unadjudicated_findings_count: int | None
    use_patterns: dict[str, int]


class DefectRow(Record, frozen=True):
    """`found_by` counts lanes, for each mode that has one that was scored."""

    defect_id: str
    place: str
    found_by: dict[str, int]


class HuntReport(Report, frozen=True, kw_only=True):
    modes: list[HuntMode]
    lanes: list[HuntLane]
    defects: list[DefectRow]

    def blocks(self) -> list[Block]:
        scored = [mode for mode in self.modes if mode.scored_lanes]
        defects = [
            (one.defect_id, one.place, *(f"{one.found_by[m.mode]} of {m.scored_lanes}" for m in scored))
            for one in self.defects
        ]
        modes = [
            (m.mode, m.coverage, percent(m.recall), m.extra_unadjudicated_findings_count, m.median_seconds)
            for m in self.modes
        ]
        lanes = [
            (
                one.lane_id, one.mode, one.status, percent(one.recall), one.extra_unadjudicated_findings_count,
                one.seconds, one.tool_calls, one.use_pattern,
            )
            for one in sorted(self.lanes, key=lambda one: one.mode)
        ]  # fmt: skip
        columns = ("lane", "mode", "status", "recall", "other findings", "seconds", "tool calls", "use")
        return self.framed(
            [
                *chart("Seeded defects found", self.modes, {"recall": "recall"}),
                *time_chart(self.modes),
                Table(("defect", "place", *(mode.mode for mode in scored)), defects, "Lanes that found each defect"),
            ],
            [
                Table(("mode", "scored", "recall", "other findings", "median seconds"), modes, "Modes"),
                Table(columns, lanes, "Lanes", folded=True),
            ],
        )


def hunt_report(key: Key, outcomes: Sequence[Outcome], fields: dict[str, Any]) -> HuntReport:
    lanes = [_lane(key.defects, outcome) for outcome in outcomes]
    groups = list(by_mode(lanes))
    modes = [
        HuntMode(
            **common,
            recall=average(lane.recall for lane in scored),
            extra_unadjudicated_findings_count=(
                sum(lane.extra_unadjudicated_findings_count or 0 for lane in scored) if scored else None
            ),
            use_patterns=dict(Counter(lane.use_pattern for lane in scored if lane.use_pattern)),
        )
        for common, scored in groups
    ]
    defects = [
        DefectRow(
            defect.id,
            place_of(defect.file, defect.lines and defect.lines[0]),
            {common["mode"]: sum(defect.id in lane.found for lane in scored) for common, scored in groups if scored},
        )
        for defect in key.defects
    ]
    measure, figures = f"Recall of {counted(len(defects), 'defect')}", [(m.mode, percent(m.recall)) for m in modes]
    summary = headline(measure, figures, fields["comparability_blockers"])
    return HuntReport(**fields, summary=summary, modes=modes, lanes=lanes, defects=defects)


def _lane(defects: Sequence[Defect], outcome: Outcome) -> HuntLane:
    if not outcome.result:
        return HuntLane(**lane_fields(outcome))
    hits = [_defects_at(finding, defects, outcome.files.workspace) for finding in outcome.result.findings]
    found = _one_each(hits)
    return HuntLane(
        **lane_fields(outcome),
        recall=round(len(found) / len(defects), 4),
        found=[defect.id for defect in defects if defect.id in found],
        extra_unadjudicated_findings_count=hits.count([]),
        use_pattern=outcome.result.use_pattern,
    )


def _defects_at(finding: Finding, defects: Sequence[Defect], workspace: Path) -> list[str]:
    """The ids of the defects that a finding falls on, or else of those just beside it."""
    path, line, end_line = finding.file.strip().replace("\\", "/"), finding.line, finding.end_line
    if written := re.fullmatch(r"(.+?):(\d{1,9})(?:-(\d{1,9}))?", path):
        path, line, end_line = written[1], line or int(written[2]), end_line or int(written[3] or 0)
    if not line:
        return []
    # By the lane's name, not its whole path, since an archived round has moved.
    path = posixpath.normpath(path).rpartition(f"/{workspace.parent.name}/{workspace.name}/")[2]
    first, last = sorted((line, end_line or line))
    gaps = [
        (max(defect.lines[0] - last, first - defect.lines[1], 0), defect.id)
        for defect in defects
        if defect.lines and posixpath.normpath(defect.file) == path and last - first < WIDEST_FINDING
    ]
    nearest = min((gap for gap, _ in gaps), default=0)
    return [name for gap, name in gaps if gap == nearest <= _SLACK_LINES]


def _one_each(hits: Sequence[Sequence[str]]) -> set[str]:
    """The most defects that the findings can stand for, if each stands for one."""
    holders: dict[str, int] = {}

    def place(finding: int, tried: set[str]) -> bool:
        for name in hits[finding]:
            if name not in tried:
                tried.add(name)
                if name not in holders or place(holders[name], tried):
                    holders[name] = finding
                    return True
        return False

    for finding in range(len(hits)):
        place(finding, set())
    return set(holders)
