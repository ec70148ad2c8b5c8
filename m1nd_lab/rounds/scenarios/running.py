"""Running both lanes of each scenario, each on a corpus that is as it was pinned."""

import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from m1nd_lab.lab import Lab
from m1nd_lab.rounds.client import connected
from m1nd_lab.rounds.scenarios.by_hand import by_hand
from m1nd_lab.rounds.scenarios.events import Event, Quality, Run, measured
from m1nd_lab.rounds.scenarios.scenario import Lane, LaneName, Scenario, Step
from m1nd_lab.rounds.scenarios.through_mcp import ScriptedAgent, Stuck
from m1nd_lab.rounds.scenarios.workspace import Workspace

_AGENT = "bench"
Transcript = list[tuple[Event, str]]


def run_scenarios(
    scenarios: Sequence[Scenario], lanes: Sequence[LaneName], downloads: Path, model: str
) -> Iterator[tuple[Run, Transcript]]:
    for corpus in dict.fromkeys(scenario.corpus for scenario in scenarios):
        with tempfile.TemporaryDirectory(prefix="m1nd-") as scratch:
            workspace, state = Workspace(corpus, Path(scratch, "corpus").resolve(), downloads), Path(scratch, "state")
            cold_ms = _first_index(workspace, state, model) if "m1nd_warm" in lanes else None
            for scenario in (scenario for scenario in scenarios if scenario.corpus == corpus):
                if "manual" in lanes:
                    _prepare(workspace, scenario)
                    transcript = _worked(scenario.manual, lambda step: by_hand(step, workspace))  # noqa: B023
                    yield _run(scenario, "manual", transcript, execution_origin="scripted", source_ref=corpus.name)
                if "m1nd_warm" in lanes and scenario.m1nd_warm:
                    _prepare(workspace, scenario)
                    yield _with_lab(scenario, scenario.m1nd_warm, workspace, state, model, cold_ms)


def _first_index(workspace: Workspace, state: Path, model: str) -> float:
    started = time.perf_counter()
    with Lab(workspace.folder, state_dir=state, model=model) as lab:
        lab.seek("main")
    return round(1000 * (time.perf_counter() - started), 1)


def _prepare(workspace: Workspace, scenario: Scenario) -> None:
    workspace.reset()
    for step in scenario.setup:
        by_hand(step, workspace)


def _with_lab(
    scenario: Scenario, lane: Lane, workspace: Workspace, state: Path, model: str, cold_ms: float | None
) -> tuple[Run, Transcript]:
    shutil.rmtree(state / "projects")  # The cache stays, and nothing that another scenario wrote.
    with Lab(workspace.folder, state_dir=state, model=model) as lab:
        server, journal = lab.serve(), lab._engine.journal
        with connected(server.url, server.token, _AGENT) as session:
            listed = sum(len(tool.model_dump_json(by_alias=True, exclude_none=True)) for tool in session.tools())
            lab.seek("main")  # So that the search index is warm too.
            session.call("health", {})  # Only an agent that has called can be given a grant.
            if scenario.grants:
                lab.grant(_AGENT, scenario.grants)
            agent = ScriptedAgent(session, journal, workspace)
            transcript = _worked(
                lane, lambda step: agent.take(step) if step.call or step.follow else by_hand(step, workspace)
            )
        origin = f"{scenario.corpus.name}, journal up to call {journal.last_seq()}"
    particulars = {"cold_ms": cold_ms, "tool_list_chars": listed}
    return _run(scenario, "m1nd_warm", transcript, execution_origin="journal", source_ref=origin, **particulars)


def _worked(lane: Lane, take: Callable[[Step], tuple[Event, str]]) -> Transcript:
    """A lane that gets stuck ends there, and so misses its answer."""
    transcript = []
    with suppress(Stuck):
        for step in lane.earlier:
            take(step)
        for step in lane.steps:
            done = take(step)
            transcript += [] if step.meanwhile else [done]
    return transcript


def _run(scenario: Scenario, lane: LaneName, transcript: Transcript, **particulars: Any) -> tuple[Run, Transcript]:
    """Only what came back can show the answer, and never what the lane itself typed."""
    events, seen, shown = [], "", [False]
    for (event, output), after in zip_longest(transcript, transcript[1:]):
        seen += f"{output}\n"
        shown = [bool(re.search(pattern, seen)) for pattern in scenario.answer]
        reaches = "full_proof" if all(shown) else "first_answer" if shown[0] else None
        events.append(replace(event, reaches=reaches, next_tool_used=after and after[0].tool_name))
    quality: Quality = "correct" if all(shown) else "partial" if shown[0] else "wrong"
    return recorded(scenario, lane, events, quality, **particulars), transcript


def recorded(scenario: Scenario, lane: str, events: list[Event], quality: Quality, **particulars: Any) -> Run:
    return Run(
        scenario_id=scenario.id,
        scenario_class=scenario.class_,
        structural=scenario.structural,
        lane=lane,
        answer_quality=quality,
        measures=measured(events),
        events=events,
        **particulars,
    )
