"""What the reports of all three kinds have in common."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import mean, median
from typing import Any, ClassVar, TypeVar

from m1nd_lab.rounds.blinded.adherence import MissionArm, mission_arm
from m1nd_lab.rounds.blinded.collecting import IgnoredFile, Outcome, Status
from m1nd_lab.rounds.blinded.fixtures import off_lock
from m1nd_lab.rounds.blinded.layout import RoundFolder
from m1nd_lab.rounds.blinded.preflight import missing_modes
from m1nd_lab.rounds.blinded.records import schema_of
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Picture, Prose, Row
from m1nd_lab.text.charts import BarGroup, Bars
from m1nd_lab.verbs.pack import MODES
from m1nd_lab.wording import counted

_NOT_EVIDENCE = {
    "template": "left its template untouched",
    "missing": "has no result file",
    "ignored": "has a result that was ignored",
    "no_events": "wrote no event, so its result is not evidence",
}


class LaneRow(Record, frozen=True, kw_only=True):
    """`seconds` is what `run` measured, and `tool_calls` what the lane's journal holds."""

    lane_id: str
    mode: str
    status: Status
    seconds: float | None
    tool_calls: int | None
    agent_events: int


class ModeRow(Record, frozen=True, kw_only=True):
    mode: str
    lanes: int
    scored_lanes: int
    median_seconds: float | None

    @property
    def coverage(self) -> str:
        return f"{self.scored_lanes} of {counted(self.lanes, 'lane')}"


_Row = TypeVar("_Row", bound=LaneRow)


class Report(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"modes": 1}

    schema: str
    round_id: str
    public_claim_worthy: bool = False
    comparability_blockers: list[str]
    template_like_lanes: list[str]
    ignored_result_files: list[IgnoredFile]
    mission_control: MissionArm | None

    def framed(self, figures: Sequence[Block], details: Sequence[Block]) -> list[Block]:
        ignored = [Row(one.file, note=one.reason) for one in self.ignored_result_files]
        blockers = "\n".join(f"- {blocker}" for blocker in self.comparability_blockers)
        return [
            Prose("One round shows where to look, and is no ground for a public claim."),
            *([Prose(f"The modes cannot be compared as they stand:\n{blockers}")] if blockers else []),
            *figures,
            *(self.mission_control.blocks() if self.mission_control else []),
            *details,
            *([Listing(ignored, "Ignored files")] if ignored else []),
        ]


def report_fields(folder: RoundFolder, outcomes: Sequence[Outcome], ignored: list[IgnoredFile]) -> dict[str, Any]:
    arm = mission_arm(outcomes)
    blockers = [*missing_modes(folder.round), *off_lock(folder), *(b for one in outcomes for b in _blockers(one))]
    return {
        "schema": schema_of(folder.round.kind, "report"),
        "round_id": folder.round.round_id,
        "comparability_blockers": blockers + (arm.blockers() if arm else []),
        "template_like_lanes": [one.lane.lane_id for one in outcomes if one.status == "template"],
        "ignored_result_files": ignored,
        "mission_control": arm,
    }


def lane_fields(outcome: Outcome) -> dict[str, Any]:
    use = outcome.tool_use
    return {
        "lane_id": outcome.lane.lane_id,
        "mode": outcome.lane.mode,
        "status": outcome.status,
        "seconds": outcome.run and outcome.run.seconds,
        "tool_calls": len(use.verbs) if use and not use.is_damaged else None,
        "agent_events": len(outcome.events),
    }


def by_mode(rows: Sequence[_Row]) -> Iterator[tuple[dict[str, Any], list[_Row]]]:
    """For each mode in the round, the fields of a `ModeRow`, and its lanes that count."""
    for mode in (mode.name for mode in MODES):
        if lanes := [row for row in rows if row.mode == mode]:
            scored = [row for row in lanes if row.status == "scored"]
            times = [row.seconds for row in scored if row.seconds is not None]
            seconds = round(median(times), 2) if times else None
            yield {"mode": mode, "lanes": len(lanes), "scored_lanes": len(scored), "median_seconds": seconds}, scored


def average(values: Iterable[float | None]) -> float | None:
    """Of those that are known."""
    known = [float(value) for value in values if value is not None]
    return round(mean(known), 4) if known else None


def percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.0%}"


def headline(measure: str, figures: Iterable[tuple[str, str | None]], blockers: Sequence[str]) -> str:
    known = ", ".join(f"{mode} {figure}" for mode, figure in figures if figure)
    caveat = f" Not comparable: {counted(len(blockers), 'blocker')}." if blockers else ""
    return f"{measure}: {known}.{caveat}" if known else "No lane has a result that can be scored."


def chart(
    title: str, modes: Sequence[ModeRow], series: dict[str, str], spelled: str = "{:.0%}", full: float | None = 1
) -> list[Block]:
    """`series` names the field behind each bar. A chart with no figure is left out."""
    groups = [
        BarGroup(row.mode, [row[name] for name in series.values()], row.coverage, _tone(row)) for row in modes
    ]  # fmt: skip
    has_figure = any(value is not None for group in groups for value in group.values)
    return [Picture("bars", Bars(title, list(series), groups, spelled, full))] if has_figure else []


def time_chart(modes: Sequence[ModeRow]) -> list[Block]:
    return chart("Median time", modes, {"time": "median_seconds"}, "{:,.1f} s", None)


def _tone(row: ModeRow) -> str:
    return "bad" if row.scored_lanes < row.lanes else "plain"


def _blockers(outcome: Outcome) -> Iterator[str]:
    name, run, use = f"{outcome.lane.lane_id} ({outcome.lane.mode})", outcome.run, outcome.tool_use
    faults = [_NOT_EVIDENCE[outcome.status]] if outcome.status != "scored" else []
    if run and run.outcome != "finished":
        faults.append(f"did not finish: {run.detail}")
    if outcome.result and use and (use.is_damaged or not use.verbs):
        faults.append("has a damaged journal" if use.is_damaged else "never used the tool")
    if faults:
        yield f"{name} {', and '.join(faults)}."
