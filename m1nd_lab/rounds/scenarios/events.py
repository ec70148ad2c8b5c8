"""What a lane did, and the measures that follow from that."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Literal

from m1nd_lab.rounds.scenarios.scenario import ScenarioClass
from m1nd_lab.source.roles import role_of
from m1nd_lab.store.record import Record

Quality = Literal["correct", "partial", "wrong"]

_SEARCHES = ("grep", "rg", "search", "seek", "activate", "glob")
_WRITES = ("edit", "write", "apply", "apply_batch", "edit_commit", "transplant")


class Event(Record, frozen=True):
    """`request_chars` is what had to be written for the step, and `payload_chars` what came back."""

    tool_name: str
    payload_chars: int
    request_chars: int = 0
    query: str | None = None
    target: str | None = None
    elapsed_ms: float = 0.0
    outcome: Literal["ok", "empty", "refused"] = "ok"
    opened_files: list[str] = []
    surfaced_files: list[str] = []
    proof_state: str | None = None
    next_suggested_tool: str | None = None
    next_suggested_target: str | None = None
    next_step_hint: str | None = None
    what_is_missing: list[str] = []
    next_tool_used: str | None = None
    batch_id: str | None = None
    phases: list[str] | None = None
    progress_events: int | None = None
    progress_delivery: Literal["live", "replay", "snapshot"] | None = None
    reaches: Literal["first_answer", "full_proof"] | None = None

    def __post_init__(self) -> None:
        if min(self.payload_chars, self.request_chars, self.elapsed_ms) < 0:
            raise ValueError("sizes and times cannot be negative")


class Measures(Record, frozen=True):
    """Times are in milliseconds, and null if that point was not reached."""

    token_proxy: int
    time_to_first_good_answer: float | None
    time_to_full_proof: float | None
    files_opened: int
    repeat_reads: int
    search_iterations: int
    false_start_count: int
    tests_identified_before_edit: int | None
    guidance_offered: int
    guidance_followed: int
    recovery_events: int
    recovery_followed: int
    missing_signals: int
    missing_resolved: int


class Run(Record, frozen=True, kw_only=True):
    """`cold_ms` is the first index of the corpus, which no other time includes."""

    schema: Literal["m1nd-scenario-run-v0"] = "m1nd-scenario-run-v0"
    scenario_id: str
    scenario_class: ScenarioClass
    structural: bool
    lane: str
    execution_origin: Literal["scripted", "journal", "events_file"]
    source_ref: str
    answer_quality: Quality
    workflow_notes: str | None = None
    cold_ms: float | None = None
    tool_list_chars: int | None = None
    measures: Measures
    events: list[Event]


def tokens(characters: int) -> int:
    return math.ceil(characters / 4)


def measured(events: Sequence[Event]) -> Measures:
    clock = list(zip(events, accumulate(event.elapsed_ms for event in events), strict=True))
    opened = Counter(file for event in events for file in event.opened_files)
    first_write = next((number for number, event in enumerate(events) if event.tool_name in _WRITES), None)
    known = {file for event in events[:first_write] for file in event.surfaced_files if role_of(file) == "test"}
    guided = [(event, after) for event, after in pairwise(events) if event.next_suggested_tool == after.tool_name]
    return Measures(
        token_proxy=tokens(sum(event.request_chars + event.payload_chars for event in events)),
        time_to_first_good_answer=next((round(time, 1) for event, time in clock if event.reaches), None),
        time_to_full_proof=next((round(time, 1) for event, time in clock if event.reaches == "full_proof"), None),
        files_opened=len(opened),
        repeat_reads=opened.total() - len(opened),
        search_iterations=sum(event.tool_name in _SEARCHES for event in events),
        false_start_count=sum(event.outcome != "ok" for event in events),
        tests_identified_before_edit=None if first_write is None else len(known),
        guidance_offered=sum(bool(event.next_suggested_tool) for event in events),
        guidance_followed=len(guided),
        recovery_events=sum(event.outcome != "ok" and bool(event.next_suggested_tool) for event in events),
        recovery_followed=sum(event.outcome != "ok" and after.outcome == "ok" for event, after in guided),
        missing_signals=sum(bool(event.what_is_missing) for event in events),
        missing_resolved=sum(
            bool(one.what_is_missing and not after.what_is_missing) for one, after in pairwise(events)
        ),
    )
