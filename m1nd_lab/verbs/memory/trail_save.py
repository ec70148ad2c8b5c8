import time
from collections.abc import Iterable, Sequence
from typing import Annotated

from msgspec.structs import replace
from pydantic import AfterValidator, Field

from m1nd_lab.investigation.anchors import Anchor
from m1nd_lab.investigation.board import Note, NoteKind
from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.investigation.trail_claims import (
    EVEN_ODDS,
    caught_up,
    claim_of,
    derived_boosts,
    is_message,
    standings_of,
)
from m1nd_lab.investigation.trail_gathering import MOST_VISITS, steps_and_visits, steps_by_note, work_since
from m1nd_lab.investigation.trail_merging import joined
from m1nd_lab.investigation.trails import READ, Claim, Trail, Visit
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.blocks import Block, Picture
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Fields, verb
from m1nd_lab.verbs.memory.trail_rows import (
    Label,
    Tags,
    Timeline,
    contents_of,
    dropped_steps,
    gist,
    resume_call,
    timeline_rows,
)
from m1nd_lab.verbs.retrieval.seek import require_words
from m1nd_lab.wording import counted, quoted

_MOST_NOTES = 200
_MOST_CLAIMS = 100  # Of each kind.


def _with_words(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank")
    return text.strip()


_Sentence = Annotated[str, Field(max_length=2000), AfterValidator(_with_words)]
_Share = Annotated[float, Field(ge=0, le=1)]
_Nodes = Annotated[list[NodeRef], ONE_OR_MORE, Field(max_length=50)]


class Hypothesis(Fields):
    statement: _Sentence
    confidence: _Share = EVEN_ODDS
    supporting_nodes: _Nodes = []
    contradicting_nodes: _Nodes = []


class Conclusion(Fields):
    statement: _Sentence
    confidence: _Share | None = None
    from_hypotheses: Annotated[list[_Sentence], ONE_OR_MORE, Field(max_length=_MOST_CLAIMS)] = []
    supporting_nodes: _Nodes = []


class VisitedNode(Fields):
    node_external_id: NodeRef
    annotation: Annotated[str, Field(max_length=500)] | None = None
    relevance: _Share = READ


class TrailSaved(Timeline, frozen=True, kw_only=True):
    trail_id: str
    label: str
    steps_saved: int
    nodes_saved: int
    hypotheses_saved: int
    conclusions_saved: int
    open_questions_saved: int
    graph_generation_at_creation: int
    continues: str | None

    def blocks(self) -> list[Block]:
        return [Picture("trail", self)]


@verb(
    example={"label": "First look"},
    stages=("handoff",),
    cues="save keep investigation pause stop tomorrow later checkpoint hand over",
    writes="store",
)
def trail_save(
    context: Context,
    label: Label,
    *,
    hypotheses: Annotated[list[Hypothesis], ONE_OR_MORE, Field(max_length=_MOST_CLAIMS)] | None = None,
    conclusions: Annotated[list[Conclusion], ONE_OR_MORE, Field(max_length=_MOST_CLAIMS)] | None = None,
    open_questions: Annotated[list[_Sentence], ONE_OR_MORE, Field(max_length=_MOST_CLAIMS)] | None = None,
    tags: Tags | None = None,
    summary: Annotated[str, Field(max_length=2000)] | None = None,
    visited_nodes: Annotated[list[VisitedNode], ONE_OR_MORE, Field(max_length=MOST_VISITS)] | None = None,
    activation_boosts: Annotated[dict[NodeRef, _Share], Field(max_length=MOST_VISITS)] | None = None,
) -> TrailSaved:
    """Keep this investigation, to go on with it later.

    A label is enough: the trail takes everyone's calls in this session, the board, and the code that you read, each
    node with a hash of its source. Under the label of the trail that you resumed, it carries that trail on.

    Args:
        label: What the investigation is about.
        hypotheses: Each is {statement, confidence, supporting_nodes, contradicting_nodes}. By default, the board's.
        conclusions: Each is {statement, confidence, from_hypotheses, supporting_nodes}, and names a hypothesis by its
            statement or its note's id. By default, the board's findings.
        open_questions: What is left to find out, the most pressing first. By default, the board's.
        tags: Words to find it by in `trail_list`.
        summary: Where it stands. By default, its latest conclusion or else its leading hypothesis.
        visited_nodes: Each is {node_external_id, annotation, relevance}. By default, what your calls showed you.
        activation_boosts: Priming by node, from 0 to 1, in place of what would be derived for those nodes.
    """
    require_words(context, label, "label", "Say what the investigation is about.")
    engine, caller, now = context.engine, context.caller, timestamp(time.time())
    events = work_since(engine.journal, engine.seq_at_start)
    steps, visits = steps_and_visits(events, caller.author, engine.journal, context.snapshot, context.anchors)
    if visited_nodes is not None:
        visits = [
            Visit(_anchor(context, given.node_external_id, "visited_nodes"), given.relevance, given.annotation)
            for given in visited_nodes
        ]
    boosted = {_anchor(context, name, "activation_boosts"): boost for name, boost in (activation_boosts or {}).items()}
    visits += [Visit(anchor, READ) for anchor in boosted if all(anchor != visit.anchor for visit in visits)]
    notes, seqs = _latest(engine.board.notes()), steps_by_note(steps, engine.journal)
    trail = Trail(
        label=" ".join(label.split()), summary="", tags=list(dict.fromkeys(tags or ())), author=caller.author,
        client=caller.client, created=now, generation=context.snapshot.generation, steps=steps,
        total_steps=len(events), notes=notes, visits=visits, boosts={},
        claims=[claim_of(note, seqs.get(note.note_id)) for note in notes if not is_message(note)],
    )  # fmt: skip
    resumed = engine.trails.get(engine.trails.resumed().get(caller.author, ""))
    if resumed and resumed.label.casefold() == trail.label.casefold():
        trail = joined(replace(trail, continues=resumed.trail_id), [caught_up(resumed, engine.board.notes()), trail])
    given: dict[NoteKind, object] = {"hypothesis": hypotheses, "finding": conclusions, "question": open_questions}
    claims = [claim for claim in trail.claims if given.get(claim.kind) is None]
    claims += _stated(context, now, hypotheses or (), conclusions or (), open_questions or ())
    boosts = derived_boosts(trail.visits, claims) | {anchor.node_id: boost for anchor, boost in boosted.items()}
    trail = replace(trail, claims=claims, boosts={node_id: boost for node_id, boost in boosts.items() if boost})
    standings = standings_of(trail, context.anchors)
    trail = engine.trails.add(replace(trail, summary=(summary or "").strip() or gist(trail)))
    if trail.continues:
        engine.trails.resume(caller.author, trail.trail_id)

    step_rows, claim_rows = timeline_rows(context, trail, standings)
    gaps = dropped_steps(trail)
    if stale := sum(row.stale for row in claim_rows):
        gaps.append(f"The code behind {counted(stale, 'claim')} has changed since it was cited.")
    if resumed and not trail.continues:
        gaps.append(f"It does not carry on {resumed.trail_id}, which has another label. trail_merge joins them.")
    if not trail.node_ids:
        gaps.append("It cites no code, so no change can be flagged. Read some, or give visited_nodes.")
    carried = f", carrying on {trail.continues}" * bool(trail.continues)
    return TrailSaved(
        summary=f"Saved {trail.trail_id} {quoted(trail.label)}{carried}: {contents_of(trail)}.",
        trail_id=trail.trail_id,
        label=trail.label,
        steps_saved=len(trail.steps),
        nodes_saved=len(trail.node_ids),
        hypotheses_saved=len(trail.hypotheses),
        conclusions_saved=len(trail.conclusions),
        open_questions_saved=len(trail.open_questions),
        graph_generation_at_creation=trail.generation,
        continues=trail.continues,
        steps=step_rows,
        claims=claim_rows,
        what_is_missing=gaps,
    ).then(resume_call(context, trail.trail_id), "Pick it up again")


def _latest(notes: Sequence[Note]) -> list[Note]:
    """In the board's order. Where there are too many, open entries outlast settled ones."""
    kept = sorted(range(len(notes)), key=lambda number: notes[number].state == "open")[-_MOST_NOTES:]
    return [notes[number] for number in sorted(kept)]


def _stated(
    context: Context,
    now: str,
    hypotheses: Iterable[Hypothesis],
    conclusions: Iterable[Conclusion],
    questions: Iterable[str],
) -> list[Claim]:
    def anchors(references: Iterable[str], argument: str) -> list[Anchor]:
        return list(dict.fromkeys(_anchor(context, reference, argument) for reference in references))

    by = context.caller.author, context.caller.client, now
    claims = [
        Claim(
            "hypothesis", given.statement, *by, confidence=given.confidence,
            supporting=anchors(given.supporting_nodes, "supporting_nodes"),
            contradicting=anchors(given.contradicting_nodes, "contradicting_nodes"),
        )
        for given in hypotheses
    ]  # fmt: skip
    claims += [
        Claim(
            "finding", given.statement, *by, confidence=given.confidence, from_hypotheses=given.from_hypotheses,
            supporting=anchors(given.supporting_nodes, "supporting_nodes"),
        )
        for given in conclusions
    ]  # fmt: skip
    return claims + [Claim("question", question, *by) for question in dict.fromkeys(questions)]


def _anchor(context: Context, reference: str, argument: str) -> Anchor:
    try:
        return context.anchors.of(context.node(reference, argument))
    except Refusal as refusal:
        # The usual mended call would store a claim about a guess.
        step = call("seek", query=reference.strip()[:200] or "main")
        raise Refusal(refusal.code, refusal.reason, refusal.hint, step, **refusal.details) from None
