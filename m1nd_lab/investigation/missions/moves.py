"""The route of a mission, and the one move that comes next."""

import time
from typing import Literal, NamedTuple

from m1nd_lab.investigation.missions.records import Budget, Mission, Mode, Risk

MoveType = Literal["graph_query", "read_file", "claim", "direct_sweep", "close"]
Phase = Literal["locate", "read", "verify", "sweep", "close", "closed"]

_PHASES: dict[MoveType, Phase] = {
    "graph_query": "locate", "read_file": "read", "claim": "verify", "direct_sweep": "sweep", "close": "close",
}  # fmt: skip
_LATE_SHARE = 0.6


class Advice(NamedTuple):
    type: MoveType
    why: str
    do_not: tuple[str, ...] = ()


def route_of(mode: Mode, budget: Budget, risk: Risk) -> str:
    if mode in ("bug_hunt", "review"):
        return "short_audit" if budget == "short" else "trained_audit"
    if mode == "refactor" and (risk == "high" or budget == "deep"):
        return "risk_first"
    if mode == "architecture" and budget == "deep":
        return "architecture_survey"
    return {"docs_drift": "docs_binding", "release": "release_preflight"}.get(mode, "balanced")


def phases_of(mode: Mode) -> list[Phase]:
    return [phase for phase in _PHASES.values() if phase != "sweep" or mode == "bug_hunt"]


def phase_of(mission: Mission) -> Phase:
    return "closed" if mission.closed else _PHASES[advise(mission).type]


def advise(mission: Mission) -> Advice:
    classes = [event.evidence_class for event in mission.events]
    after_direct = max((number for number, kind in enumerate(classes, 1) if kind == "direct"), default=0)
    # A verified citation is direct evidence too, though no event tells of its reading.
    since = max([after_direct, *(claim.events_before for claim in mission.verified)])
    queries = classes[since:].count("graph")
    if queries >= (2 if after_direct or mission.verified else 1):
        return Advice("read_file", "The graph has given leads, and only source can back a claim.", ("seek", "activate"))
    if not mission.verified and after_direct > max((claim.events_before for claim in mission.claims), default=0):
        return Advice("claim", "There is direct evidence that no claim rests on yet.")
    if mission.verified and lacks_sweep(mission):
        return Advice("direct_sweep", "One bug rarely comes alone: check the boundaries and the cases beside it.")
    if mission.verified:
        return Advice("close", "A claim is verified. Verify any others, then close and name the gaps.")
    if mission.budget_consumed > _LATE_SHARE:
        return Advice("read_file", "Most of the budget is spent and nothing is verified.")
    return Advice("graph_query", "One query to find where to read.")


def lacks_sweep(mission: Mission) -> bool:
    """Whether a bug hunt has had no sweep since its latest verified claim."""
    since = max((claim.events_before for claim in mission.verified), default=0)
    return mission.mode == "bug_hunt" and all(event.evidence_class != "sweep" for event in mission.events[since:])


def overruns(mission: Mission) -> list[str]:
    """The parts of the envelope that are used up. None of them stops the mission."""
    envelope, calls, files = mission.envelope, len(mission.events), len(mission.files_read)
    elapsed_ms = 1000 * ((mission.closed or time.time()) - mission.started)
    checks = (
        (calls >= envelope.max_tool_calls, f"{calls} of {envelope.max_tool_calls} calls are used"),
        (files > envelope.max_files_read, f"{files} files were read where {envelope.max_files_read} were planned"),
        (elapsed_ms > envelope.soft_deadline_ms, f"the {envelope.soft_deadline_ms // 1000} s deadline has passed"),
    )
    return [words for is_over, words in checks if is_over]
