"""A mission's next move, made concrete: which file, which query, and the call that does it."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from m1nd_lab.investigation.missions.events import shown_to
from m1nd_lab.investigation.missions.moves import Advice, MoveType, advise, overruns
from m1nd_lab.investigation.missions.records import Mission, Span
from m1nd_lab.refusal import Call, call
from m1nd_lab.retrieval.ranking import MIN_SCORE
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import ProofState
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.missions.access import grader_for, mission_call
from m1nd_lab.verbs.missions.card import ClaimRow
from m1nd_lab.verbs.retrieval.seek import ranked
from m1nd_lab.verbs.session.ingest import needs_ingest
from m1nd_lab.wording import clipped, spaced

_LONGEST_QUERY = 300
_AROUND = 40  # Lines.
_REQUIRED: dict[MoveType, str] = {
    "graph_query": "a file or symbol to read",
    "read_file": "the lines themselves: a view is logged for you, any other read needs mission_event",
    "claim": "evidence_refs such as file_read:PATH:LINE, or an event id",
    "direct_sweep": "a mission_event of coverage_sweep, boundary_sweep or edge_case_sweep",
    "close": "the gaps that remain",
}


class Move(Record, frozen=True):
    type: MoveType
    tool: str
    target: str | None
    why: str
    evidence_required: str

    def described(self) -> str:
        return f"{spaced(self.type)} {clipped(self.target or '', 120)}".rstrip()


class Step(NamedTuple):
    move: Move
    do_not: list[str]
    call: Call
    hint: str
    state: ProofState


def next_step(context: Context, mission: Mission, advice: Advice | None = None) -> Step:
    if advice is None and (changed := _changed_unread(context, mission)):
        why = "The code behind a verified claim has changed: read it, and verify the claim again if it holds."
        reading = Move("read_file", "view", changed.file_path, why, _REQUIRED["read_file"])
        return Step(reading, [], _view(context, changed), "Read the changed code", "proving")
    advice = advice or advise(mission)
    state: ProofState = "proving"
    target: str | None
    if advice.type == "close":
        tool, target, step = "mission_close", None, mission_call(context, "mission_close", mission)
        hint, state = "Close the mission", "ready_to_edit"
    elif advice.type == "claim":
        # Only the caller can word the claim, so no ready call could make it.
        latest = next(event for event in reversed(mission.events) if event.evidence_class == "direct")
        tool, target, step = "mission_verify", latest.event_id, call("help", tool_name="mission_verify")
        hint = f"See how to rest a claim on {latest.event_id}"
    elif not context.snapshot.files:
        tool, target, step, hint, state = "ingest", mission.repo, ingest_call(context, mission), "Load it", "blocked"
    elif advice.type == "direct_sweep" and (cited := _to_sweep(context, mission)):
        if span := next((span for span in cited if not _is_swept(context, mission, span)), None):
            tool, target, step, hint = "view", span.file_path, _view(context, span), "Read around the cited lines"
        else:
            tool, target, hint = "mission_event", cited[0].file_path, "The lines around it are read: log the sweep"
            step = call(tool, mission_id=mission.mission_id, event="coverage_sweep", payload={"path": target})
    elif advice.type != "graph_query" and (node := _to_read(context, mission)) is not None:
        found, step = context.snapshot.nodes[node], context.read_call(node)
        tool, target, hint = step["tool"], found.file_path, f"Read {found.qualname}"
    elif advice.type == "graph_query":
        tool, target, hint, state = "seek", mission.task[:_LONGEST_QUERY], "Find where to read", "triaging"
        step = call("seek", query=target, top_k=8)
    else:
        tool, target, step, hint = "view", None, call("glob", pattern="**/*", top_k=50), "Choose a file to read"
    step = call(step["tool"], **{**step["arguments"], "agent_id": context.caller.signature})
    move = Move(advice.type, tool, target, advice.why, _REQUIRED[advice.type])
    return Step(move, list(advice.do_not), step, hint, state)


def ingest_call(context: Context, mission: Mission) -> Call:
    folder = context.roots.resolve(mission.repo)
    if os.path.isdir(folder) and not context.roots.find(folder):
        return call("ingest", path=str(folder))
    return (needs_ingest(context.index).next_call if context.roots.loaded else None) or call("help", tool_name="ingest")


def soft_warning(mission: Mission, claims: Iterable[ClaimRow]) -> str | None:
    warnings = overruns(mission)
    if stale := [claim.claim_id for claim in claims if claim.stale and claim.is_verified]:
        warnings.append(f"the code behind {', '.join(stale)} has changed, and unless verified again it closes as a gap")
    return "; ".join(warnings) or None


def _view(context: Context, span: Span) -> Call:
    lines = _around(context, span)
    offset, agent_id = lines.start - 1, context.caller.signature
    return call("view", file_path=span.file_path, offset=offset, limit=3 * _AROUND, agent_id=agent_id)


def _around(context: Context, span: Span) -> range:
    total = context.snapshot.files[span.file_path].line_count
    first = max(0, min(span.first_line or 0, total) - _AROUND) + 1
    return range(first, min(first + 3 * _AROUND, total + 1))


def _is_swept(context: Context, mission: Mission, cited: Span) -> bool:
    """A reply may be cut short, so a read that starts where the offered one does counts too."""
    lines = _around(context, cited)
    spans = [span for event in mission.events for span in event.spans if span.file_path == cited.file_path]
    read = [range(span.first_line, (span.last_line or 0) + 1) for span in spans if span.first_line]
    is_followed = any(one.start == lines.start and len(one) > 2 * _AROUND for one in read)
    return is_followed or all(any(line in one for one in read) for line in lines)


def _changed_unread(context: Context, mission: Mission) -> Span | None:
    """Lines behind a verified claim that have changed, in a file that no call has shown since."""
    grader, files = grader_for(context), context.snapshot.files
    evidence = (item for claim in mission.verified for item in claim.evidence)
    spans = [item.span for item in evidence if item.span and grader.standing(item) in ("changed", "missing")]
    shown = {(one.file_path, one.digest) for one in shown_to(mission, context.engine.journal)} if spans else set()
    readable = (span for span in spans if span.file_path in files and files[span.file_path].line_count)
    return next((span for span in readable if (span.file_path, files[span.file_path].digest) not in shown), None)


def _to_sweep(context: Context, mission: Mission) -> list[Span]:
    cited = (item.span for claim in reversed(mission.verified) for item in claim.evidence if item.sha256)
    return [span for span in cited if span and span.file_path in context.snapshot.files]


def _to_read(context: Context, mission: Mission) -> int | None:
    snapshot = context.snapshot
    read = [span for event in mission.events if event.evidence_class == "direct" for span in event.spans]
    first = None
    for node in _leads(context, mission):
        found, first = snapshot.nodes[node], node if first is None else first
        spans = (span for span in read if span.file_path == found.file_path)
        if not any((span.first_line or 1) <= found.line <= (span.last_line or found.line) for span in spans):
            return node
    return first


def _leads(context: Context, mission: Mission) -> Iterator[int]:
    """What a rejected claim or the latest queries pointed at, and then what the task's own words find."""
    snapshot = context.snapshot
    latest = mission.claims[-1] if mission.claims else None
    if latest and not latest.is_verified and latest.events_before == len(mission.events):
        for item in latest.evidence:
            named = item.ref if item.ref.startswith("file::") else item.ref.partition(":")[2]
            yield from _named(context, item.span.file_path if item.span else named)
    for event in reversed(mission.events):
        if event.evidence_class == "graph":
            yield from (node for node in map(snapshot.position, event.node_ids) if node is not None)
            yield from _named(context, event.target) if event.source == "reported" else ()
    yield from (hit.node for hit in ranked(context, mission.task, list(snapshot.files)).hits if hit.score >= MIN_SCORE)


def _named(context: Context, reference: str) -> list[int]:
    is_plain = reference.strip() and "\0" not in reference and not reference.startswith(("/", "~"))
    return context.nodes_named(reference)[:1] if is_plain else []
