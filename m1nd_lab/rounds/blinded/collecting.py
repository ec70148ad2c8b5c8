"""Reading what the lanes left behind. No file of theirs, however broken, stops a report."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from m1nd_lab.rounds.blinded.briefing import template_for
from m1nd_lab.rounds.blinded.journals import ToolUse, tool_use
from m1nd_lab.rounds.blinded.key import Key
from m1nd_lab.rounds.blinded.layout import LaneFiles, RoundFolder
from m1nd_lab.rounds.blinded.records import Lane, LaneResult, Run, read, schema_of, text_in
from m1nd_lab.source.decoding import Unreadable, encodable
from m1nd_lab.store.record import Record
from m1nd_lab.wording import clipped, counted

Status = Literal["scored", "template", "missing", "ignored", "no_events"]


class IgnoredFile(Record, frozen=True):
    file: str
    reason: str


@dataclass(frozen=True)
class Outcome:
    """`result` is there only if the lane counts as evidence, and `events` are those that its agent wrote."""

    lane: Lane
    files: LaneFiles
    status: Status
    result: LaneResult | None
    run: Run | None
    events: list[dict[str, Any]]
    tool_use: ToolUse | None


def collect(folder: RoundFolder, key: Key) -> tuple[list[Outcome], list[IgnoredFile]]:
    outcomes, ignored = [], [(file, _why_stray(folder, file)) for file in sorted(folder.lanes_folder.glob("*.json"))]
    for lane in folder.round.lanes:
        files = folder.files(lane)
        status, result, fault = _result_of(folder, key, lane)
        events, unusable = _events_in(files.events, schema_of(folder.round.kind, "event"))
        if result and not events and folder.round.kind == "real-world":
            status, result = "no_events", None
        strays = set(files.folder.glob("*.json")) - {files.result, files.mcp_config, files.judge_input}
        ignored += [(files.result, fault), (files.events, unusable)]
        ignored += [(file, _why_stray(folder, file)) for file in sorted(strays)]
        use = tool_use(files.state) if lane.has_tool else None
        outcomes.append(Outcome(lane, files, status, result, folder.run(lane), events, use))
    named = (
        (encodable(file.relative_to(folder.lanes_folder).as_posix()), reason) for file, reason in ignored if reason
    )
    return outcomes, [IgnoredFile(name, clipped(reason, 200)) for name, reason in named]


def has_started(folder: RoundFolder, key: Key, lane: Lane) -> bool:
    """Whether `run` has finished with a lane, or someone has written its result."""
    return folder.run_file(lane).exists() or _result_of(folder, key, lane)[0] not in ("template", "missing")


def _result_of(folder: RoundFolder, key: Key, lane: Lane) -> tuple[Status, LaneResult | None, str]:
    file = folder.files(lane).result
    if not file.exists():
        return "missing", None, ""
    if fault := _why_foreign(folder, file):
        return "ignored", None, fault
    try:
        result = read(file, LaneResult)
    except Unreadable as error:
        return "ignored", None, f"malformed: {error}"
    if (result.round_id, result.lane_id) != (folder.round.round_id, lane.lane_id):
        return "ignored", None, f"foreign: it is of {result.lane_id} in round {result.round_id}"
    template = msgspec.convert(template_for(folder.round, key, lane), LaneResult)
    is_untouched = replace(result, summary=result.summary.strip()) == template
    return ("template", None, "") if is_untouched else ("scored", result, "")


def _why_foreign(folder: RoundFolder, file: Path) -> str:
    try:
        schema = read(file, dict[str, Any]).get("schema")
    except Unreadable as error:
        return f"malformed: {error}"
    if schema == schema_of(folder.round.kind, "lane-result"):
        return ""
    return f"foreign: its schema is {schema}" if schema else "foreign: it names no schema"


def _why_stray(folder: RoundFolder, file: Path) -> str:
    return _why_foreign(folder, file) or "only a lane's result.json is scored"


def _events_in(file: Path, schema: str) -> tuple[list[dict[str, Any]], str]:
    """The agent's events, and what was wrong with the stream, if anything."""
    try:
        lines = [line for line in text_in(file).replace("\ufeff", "").split("\n") if line.strip()]
    except Unreadable as error:
        return [], f"malformed: {error}" if file.exists() else ""
    events = [event for event in _objects(lines) if event.get("schema") == schema]
    unusable = len(lines) - len(events)
    fault = f"{counted(unusable, 'line')} left out as malformed or foreign" if unusable else ""
    return [event for event in events if event.get("source") != "harness"], fault


def _objects(lines: list[str]) -> Iterator[dict[str, Any]]:
    for line in lines:
        with suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(line), dict):
                yield value
