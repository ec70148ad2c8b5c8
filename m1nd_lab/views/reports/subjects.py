"""What a report is about: the calls and statements of the whole investigation, of a trail or of a mission."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from msgspec.structs import replace

from m1nd_lab.investigation.anchors import Anchor, Anchors, Standing
from m1nd_lab.investigation.board import Note
from m1nd_lab.investigation.callers import MAINTAINER, OWNER_NAME, signed
from m1nd_lab.investigation.evidence import Cited, check
from m1nd_lab.investigation.journal import Event, timestamp
from m1nd_lab.investigation.missions.events import calls_of
from m1nd_lab.investigation.missions.records import Evidence, Mission
from m1nd_lab.investigation.trail_claims import caught_up, claim_of, is_message, is_stale, standings_of
from m1nd_lab.investigation.trail_gathering import steps_and_visits, telling
from m1nd_lab.investigation.trails import MOST_STEPS, READ, Claim, Step, Trail, Visit, step_of
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.memory.trail_rows import dropped_steps, gist
from m1nd_lab.verbs.missions.access import grader_for
from m1nd_lab.verbs.missions.mission_close import Closed
from m1nd_lab.verbs.stored import stored_answer
from m1nd_lab.views.reports.contents import Part, Reply, Source, Statement
from m1nd_lab.wording import quoted

_MOST_READERS = 10
_STANDINGS: dict[str | None, Standing] = {
    None: "fresh", "evidence_changed": "changed", "evidence_file_missing": "missing",
}  # fmt: skip


@dataclass(frozen=True)
class Subject:
    """As it was written, before anything is withheld."""

    title: str
    scope: str
    steps: list[Step]
    statements: list[Statement]
    visits: list[Visit]
    summary: str = ""
    limits: list[str] = field(default_factory=list)


def whole_investigation(context: Context) -> Subject:
    """Every session's calls, the board, what trails and missions have concluded, and the project's memories."""
    engine, anchors = context.engine, context.anchors
    notes, trails = engine.board.notes(), engine.trails.outlines()
    steps, visits = _work(context, engine.journal.events(since=0, limit=-1))
    statements = _of_notes(notes, anchors)
    replaced = {name for trail in trails for name in (trail.continues, *trail.source_trails)}
    on_board = {claim_of(note).identity for note in notes}
    for trail in (trail for trail in reversed(trails) if trail.trail_id not in replaced):
        statements += _of_trail(trail, [claim for claim in trail.claims if claim.identity not in on_board], anchors)
    limits = []
    for mission in engine.missions.all():
        summary, gaps = _closing(context, mission, steps)
        name = f"the mission {quoted(mission.task, 80)}"
        statements += [Statement("conclusion", summary, mission.author, mission.client, f"closing {name}")] * bool(
            summary
        )
        statements += _of_mission(context, mission)
        limits += [f"Of {name}: {' '.join(gaps)}"] * bool(gaps)
    statements += _of_memories(context)
    project = engine.project.name if engine.project else "no project"
    return Subject(f"Investigation of {project}", "Whole investigation", steps, statements, visits, limits=limits)


def trail_subject(context: Context, saved: Trail) -> Subject:
    notes = context.engine.board.notes()
    trail = replace(caught_up(saved, notes), notes=[*saved.notes, *notes])
    statements = _of_trail(trail, trail.claims, context.anchors)
    summary = saved.summary * (saved.summary != gist(saved))
    scope = f"Trail {trail.trail_id}, saved by {signed(trail)}"
    return Subject(trail.label, scope, trail.steps, statements, trail.visits, summary, dropped_steps(trail))


def mission_subject(context: Context, mission: Mission) -> Subject:
    """Its participants' calls and board entries from its start to its close."""
    engine, began, end = context.engine, timestamp(mission.started), mission.closed and timestamp(mission.closed)
    events = []
    for event in calls_of(mission, engine.journal, mission.participants[0].since):
        events.append(event)
        if _closes(step_of(event), mission):
            break
    steps, visits = _work(context, events)
    written = {(step.author, step.arguments.get("text", "").strip()[:100]) for step in steps if _is_entry(step)}
    notes = [
        note
        for note in engine.board.notes()
        if began <= note.created <= (end or note.created) and (note.author, note.text[:100]) in written
    ]
    summary, limits = _closing(context, mission, steps)
    scope = f"Mission {mission.mission_id}, held by {signed(mission)}, {'closed' if mission.closed else 'still open'}"
    statements = [*_of_mission(context, mission), *_of_notes(notes, context.anchors)]
    return Subject(mission.task, scope, steps, statements, visits, summary, limits)


def _is_entry(step: Step) -> bool:
    return step.verb == "note" and step.outcome == "ok" and isinstance(step.arguments.get("text"), str)


def _work(context: Context, calls: Sequence[Event]) -> tuple[list[Step], list[Visit]]:
    """The steps, and what the most active read or found in the latest of them."""
    events, latest, visits = telling(calls), list[Step](), list[Visit]()
    recent = events[-MOST_STEPS:]
    for author, _ in Counter(event.author for event in recent).most_common(_MOST_READERS):
        latest, own = steps_and_visits(recent, author, context.engine.journal, context.snapshot, context.anchors)
        visits += own
    shown = {node_id for step in latest for node_id in step.node_ids}
    visits = sorted((visit for visit in visits if visit.anchor.node_id in shown), key=lambda v: v.relevance < READ)
    return [*map(step_of, events[: len(events) - len(latest)]), *latest], visits


def _of_notes(notes: Iterable[Note], anchors: Anchors) -> list[Statement]:
    return [_statement(claim_of(note), note, anchors) for note in notes if not is_message(note)]


def _of_trail(trail: Trail, claims: Sequence[Claim], anchors: Anchors) -> list[Statement]:
    notes, standings = {claim_of(note).identity: note for note in trail.notes}, standings_of(trail, anchors)
    return [
        _statement(claim, notes.get(claim.identity), anchors, has_stale_premise=is_stale(bare, trail, standings))
        for claim in claims
        for bare in [replace(claim, supporting=[], contradicting=[])]  # Its own code is checked as its sources.
    ]


def _statement(claim: Claim, note: Note | None, anchors: Anchors, *, has_stale_premise: bool = False) -> Statement:
    history = note.history if note else []
    verdicts = [now for was, now in pairwise(history) if now.state != was.state]
    status: str = claim.state
    if verdicts and signed(verdicts[-1]) != signed(claim):
        status += f" by {signed(verdicts[-1])}"
    if claim.state == "open":
        status = "" if claim.confidence is None or claim.note_id else f"confidence {claim.confidence:.0%}"
    sources = [Source(anchor, anchors.standing(anchor)) for anchor in claim.supporting]
    sources += [Source(anchor, anchors.standing(anchor), supports=note is not None) for anchor in claim.contradicting]
    replies = [Reply(remark.author, remark.client, remark.text) for remark in history if remark.text]
    status = status or "dead end" * (claim.kind == "dead_end")
    part = _part_of(claim)
    return Statement(part, claim.statement, claim.author, claim.client, status, sources, replies, has_stale_premise)


def _part_of(claim: Claim) -> Part:
    if claim.state == "refuted" or claim.kind == "dead_end":
        return "ruled_out"
    if claim.kind == "finding" or (claim.kind, claim.state) == ("hypothesis", "confirmed"):
        return "conclusion"
    return "answered" if claim.state != "open" else "question" if claim.kind == "question" else "hypothesis"


def _of_mission(context: Context, mission: Mission) -> Iterator[Statement]:
    grader = grader_for(context)
    for claim in mission.current_claims:
        cited = (item for item in claim.evidence if not item.is_false)
        sources = [found for item in cited if (found := _of_evidence(item, grader.standing(item), context.anchors))]
        status = f"evidence checked{claim.caveat}" if claim.is_verified else "too little evidence"
        part: Part = "conclusion" if claim.is_verified else "hypothesis"
        yield Statement(part, claim.claim, claim.author, claim.client, status, sources)


def _of_evidence(item: Evidence, standing: Standing | None, anchors: Anchors) -> Source | None:
    span = item.span
    if span is None:
        return None
    first = span.first_line or 1
    lines = (first, span.last_line or first) if span.first_line else None
    if item.tie and item.tie.node_id:
        source = _of_cited(check(anchors, item.tie), anchors)
        # The lines may have moved since, so they are marked only while they read as they did.
        now = "\n".join(anchors.source(span.file_path)[1][first - 1 : lines[1] if lines else None])
        is_in_place = bool(item.excerpt) and " ".join(now.split()).startswith(
            " ".join((item.excerpt or "").split())[:60]
        )
        return Source(source.anchor, standing, lines if is_in_place else source.lines)
    return Source(Anchor(f"file::{span.file_path}", str(span), span.file_path, first, ""), standing, lines)


def _of_cited(cited: Cited, anchors: Anchors) -> Source:
    """Code that has changed gets no hash, so that it never counts as fresh again."""
    path, standing = cited.file_path or "", _STANDINGS.get(cited.reason)
    today = anchors.now(cited.node_id, path) if cited.node_id else None
    digest = today.digest if today and standing == "fresh" else ""
    anchor = Anchor(cited.node_id or cited.reference, cited.label or cited.reference, path, cited.line or 1, digest)
    is_passage = cited.line is not None and anchor.node_id == f"file::{path}"
    return Source(anchor, standing, (anchor.line, anchor.line) if is_passage else None)


def _of_memories(context: Context) -> Iterator[Statement]:
    memories = context.engine.memories
    for claim in memories.claims(context.anchors, [live for live in memories.live() if live.tier == "project"]):
        author = OWNER_NAME if claim.source_agent == MAINTAINER else claim.source_agent or "unknown"
        sources = [_of_cited(cited, context.anchors) for cited in claim.evidence]
        yield Statement(
            "conclusion", claim.text or claim.claim, author, claim.source_client or author, "memorized", sources
        )


def _closes(step: Step, mission: Mission) -> bool:
    return (step.verb, step.outcome, step.arguments.get("mission_id")) == ("mission_close", "ok", mission.mission_id)


def _closing(context: Context, mission: Mission, steps: Sequence[Step]) -> tuple[str, list[str]]:
    """The summary that a mission was closed with, and what its packet says that it leaves out."""
    step = next((step for step in steps if _closes(step, mission)), None)
    packet = stored_answer(context.engine.journal, step.seq) if step else None
    if step is None or not isinstance(packet, Closed):
        return "", []
    return packet.summary * bool(step.arguments.get("summary")), [*packet.gaps, *packet.non_claims]
