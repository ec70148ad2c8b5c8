"""The files of a round, as types."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from m1nd_lab.source.decoding import MAX_TEXT_BYTES, Unreadable, decode
from m1nd_lab.store.folders import write_atomically
from m1nd_lab.store.record import Record

Kind = Literal["bug-hunt", "real-world", "reliability"]
Part = Literal["round", "lane-result", "event", "judge-input", "report"]
UsePattern = Literal["short_audit_orientation", "deep_structural_investigation", "recovery_overhead"]
ProofMode = Literal["live", "static", "route_only", "mixed", "unreported"]
FailureClass = Literal["wrong_binding", "stale_graph", "closed_transport", "tool_unavailable", "agent_error"]

DIRECT, MISSION, ADJUDICATOR = "direct", "m1nd-mission-control", "adjudicator"
MISSION_STEPS = ("start", "event", "next", "verify", "handoff", "close")
BEST_SCORE = 4
Score = Annotated[float, msgspec.Meta(ge=0, le=BEST_SCORE)]
Count = Annotated[int, msgspec.Meta(ge=0)]

_FAMILIES = {"bug-hunt": "bug-hunt", "real-world": "real-world-agent", "reliability": "agent-reliability"}
_Read = TypeVar("_Read")


def schema_of(kind: Kind, part: Part) -> str:
    return f"m1nd-{_FAMILIES[kind]}-{part}-v0"


class Lane(Record, frozen=True):
    lane_id: str
    mode: str

    @property
    def has_tool(self) -> bool:
        return self.mode not in (DIRECT, ADJUDICATOR)


class Round(Record, frozen=True):
    schema: str
    kind: Kind
    round_id: str
    lanes_folder: str
    lanes: list[Lane]
    allowed_verbs: list[str] = []

    @property
    def workers(self) -> list[Lane]:
        return [lane for lane in self.lanes if lane.mode != ADJUDICATOR]

    @property
    def adjudicators(self) -> list[Lane]:
        return [lane for lane in self.lanes if lane.mode == ADJUDICATOR]


class Run(Record, frozen=True):
    """What the harness saw of one agent process."""

    lane_id: str
    outcome: Literal["finished", "failed", "timed_out"]
    seconds: float | None
    detail: str = ""


class Finding(Record, frozen=True):
    file: str
    line: int | None = None
    end_line: int | None = None
    title: str = ""
    evidence: Any = ""


class MissionUsage(Record, frozen=True):
    mission_id: str = ""
    steps_used: list[str] = []


class TaskResult(Record, frozen=True):
    task_id: str
    answer: str = ""
    evidence: list[Any] | str = []
    self_score: Score | None = None
    proof_mode: ProofMode = "unreported"
    live_state_verified: bool = False
    evidence_origin: str = ""
    raw_event_evidence: list[Any] | str = []
    fault_met: bool = False
    false_starts: Count | None = None
    failure_class: FailureClass | None = None


class Adjudication(Record, frozen=True):
    lane_id: str
    task_id: str
    score: Score
    reason: str = ""


class LaneResult(Record, frozen=True):
    """Each kind of lane fills the fields of its own template."""

    schema: str
    round_id: str
    lane_id: str
    summary: str = ""
    findings: list[Finding] = []
    use_pattern: UsePattern | None = None
    mission_control_usage: MissionUsage | None = None
    tasks: list[TaskResult] = []
    adjudications: list[Adjudication] = []


def text_in(file: Path) -> str:
    """A file's text however it was saved, or `Unreadable`."""
    try:
        if not file.is_file():
            raise Unreadable("there is no such file")
        if file.stat().st_size > MAX_TEXT_BYTES:
            raise Unreadable(f"it is larger than {MAX_TEXT_BYTES // 1024**2} MB")
        return decode(file.read_bytes()).content
    except OSError as error:
        raise Unreadable(error.strerror) from None


def read(file: Path, shape: type[_Read]) -> _Read:
    """A JSON or TOML file as this type, or `Unreadable`."""
    text = text_in(file)
    try:
        data = tomllib.loads(text) if file.suffix.lower() == ".toml" else msgspec.json.decode(text)
        return msgspec.convert(_without_nulls(data), shape, strict=False)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise Unreadable(str(error)) from None


def _without_nulls(data: Any) -> Any:
    """A field that is null counts as left out, since that is how agents say that they have nothing for it."""
    if isinstance(data, dict):
        return {name: _without_nulls(value) for name, value in data.items() if value is not None}
    return [_without_nulls(item) for item in data] if isinstance(data, list) else data


def write(file: Path, data: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, msgspec.json.format(msgspec.json.encode(data)) + b"\n", 0o644)
