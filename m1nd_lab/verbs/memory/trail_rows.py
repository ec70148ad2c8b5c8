"""What the trail verbs share: finding a trail, and showing it as it stands today."""

from collections.abc import Collection, Sequence
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field

from m1nd_lab.investigation.anchors import Anchor, Standing
from m1nd_lab.investigation.board import NoteKind, NoteState
from m1nd_lab.investigation.journal import Journal, Outcome
from m1nd_lab.investigation.trail_claims import Standings, is_stale, support_left
from m1nd_lab.investigation.trail_merging import Conflict, conflicts_in
from m1nd_lab.investigation.trails import Claim, Step, Trail, is_in
from m1nd_lab.refusal import Call, Refusal, as_python, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.verbs.arguments import ONE_OR_MORE
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import clipped, counted, quoted


def _id_of(value: object) -> object:
    """In Python, a result or a row of `trail_list` stands for its trail."""
    return getattr(value, "trail_id", None) or getattr(value, "merged_trail_id", value)


Status = Literal["active", "saved", "archived", "stale", "merged"]
TrailId = Annotated[str, Field(max_length=100), BeforeValidator(_id_of)]
Label = Annotated[str, Field(max_length=200)]
Tags = Annotated[list[Annotated[str, Field(min_length=1, max_length=60)]], ONE_OR_MORE, Field(max_length=20)]

MOST_CONFLICTS = 200
_LONGEST_SHOWN = 200


class TrailRow(Record, frozen=True):
    """`stale` is null while no graph is loaded."""

    trail_id: str
    label: str
    status: Status
    stale: bool | None
    summary: str
    tags: list[str]
    author: str
    client: str
    created: str
    step_count: int
    node_count: int
    hypothesis_count: int
    conclusion_count: int
    open_question_count: int
    source_trails: list[str]
    continues: str | None


class StepRow(Record, frozen=True):
    """`stale_nodes` are the trail's changed or missing nodes that it showed. `in_journal` is false in another clone."""

    seq: int
    time: str
    author: str
    client: str
    verb: str
    call: str
    summary: str
    outcome: Outcome
    stale_nodes: list[str]
    in_journal: bool


class CitedNode(Record, frozen=True):
    node_id: str
    label: str
    standing: Standing
    supports: bool


class ClaimRow(Record, frozen=True):
    """`confidence` is the author's, and `confidence_now` what is left of it after changes to its support."""

    kind: NoteKind
    statement: str
    state: NoteState
    author: str
    client: str
    time: str
    confidence: float | None
    confidence_now: float | None
    stale: bool
    nodes: list[CitedNode]
    note_id: str | None
    seq: int | None


class Timeline(Answer, frozen=True, kw_only=True):
    """An answer whose view is a trail's timeline."""

    paged: ClassVar = {"steps": 1, "claims": 4}

    steps: list[StepRow] = []
    claims: list[ClaimRow] = []


def find_trail(context: Context, trail_id: str) -> Trail:
    if trail := context.engine.trails.get(trail_id.strip()):
        return trail
    reason = f"There is no trail {quoted(trail_id)}."
    raise Refusal("unknown_trail", reason, "trail_list gives the ids.", call("trail_list"))


def resume_call(context: Context, trail_id: str) -> Call:
    return call("trail_resume", trail_id=trail_id, agent_id=context.caller.signature)


def signed_read(context: Context, node: int) -> Call:
    """As the same agent, so that the reading counts as its visit."""
    step = context.read_call(node)
    return call(step["tool"], **step["arguments"], agent_id=context.caller.signature)


def gist(trail: Trail) -> str:
    """The summary of a trail that was given none."""
    live = [claim for claim in trail.hypotheses if claim.state != "refuted"]
    leading = max(reversed(live), key=lambda claim: (claim.state == "confirmed", claim.confidence or 0), default=None)
    if trail.conclusions:
        return f"Concluded: {clipped(trail.conclusions[-1].statement, 200)}"
    if leading:
        return f"{'Confirmed' if leading.state == 'confirmed' else 'Suspected'}: {clipped(leading.statement, 200)}"
    if trail.open_questions:
        return f"Asked: {clipped(trail.open_questions[0].statement, 200)}"
    names = ", ".join(visit.anchor.label for visit in trail.visits[:3])
    return f"Looked at {clipped(names, 200)}." if names else "Nothing was noted or read."


def trail_row(trail: Trail, status: Status, stale: bool | None) -> TrailRow:
    return TrailRow(
        trail.trail_id, trail.label, status, stale, trail.summary, trail.tags, trail.author, trail.client,
        trail.created, trail.total_steps, len(trail.node_ids), len(trail.hypotheses), len(trail.conclusions),
        len(trail.open_questions), trail.source_trails, trail.continues,
    )  # fmt: skip


def contents(steps: int, nodes: int, hypotheses: int, conclusions: int, questions: int) -> str:
    parts = [
        (steps, "step", None), (nodes, "node", None), (hypotheses, "hypothesis", "hypotheses"),
        (conclusions, "conclusion", None), (questions, "open question", None),
    ]  # fmt: skip
    return ", ".join(counted(*part) for part in parts if part[0]) or "nothing yet"


def contents_of(trail: Trail) -> str:
    claims = trail.hypotheses, trail.conclusions, trail.open_questions
    return contents(trail.total_steps, len(trail.node_ids), *map(len, claims))


def step_rows(steps: Sequence[Step], journal: Journal, stale: Collection[str] = ()) -> list[StepRow]:
    return [
        StepRow(
            step.seq, step.time, step.author, step.client, step.verb,
            clipped(as_python({"tool": step.verb, "arguments": step.arguments}), _LONGEST_SHOWN),
            clipped(step.summary, _LONGEST_SHOWN), step.outcome,
            [node_id for node_id in step.node_ids if node_id in stale], is_in(journal, step),
        )
        for step in steps
    ]  # fmt: skip


def timeline_rows(context: Context, trail: Trail, standings: Standings) -> tuple[list[StepRow], list[ClaimRow]]:
    stale = {anchor.node_id for anchor, standing in standings.items() if standing != "fresh"}
    claims = [_claim_row(claim, trail, standings) for claim in trail.claims]
    return step_rows(trail.steps, context.engine.journal, stale), claims


def conflicts_of(trail: Trail, standings: Standings) -> tuple[list[Conflict], int]:
    return conflicts_in(trail, standings, MOST_CONFLICTS)


def dropped_steps(trail: Trail) -> list[str]:
    dropped = trail.total_steps - len(trail.steps)
    return [f"Only the latest {len(trail.steps):,} steps are kept; the journal has the rest."] * bool(dropped)


def _claim_row(claim: Claim, trail: Trail, standings: Standings) -> ClaimRow:
    def cited(anchors: Sequence[Anchor], *, supports: bool) -> list[CitedNode]:
        return [CitedNode(anchor.node_id, anchor.label, standings[anchor], supports) for anchor in anchors]

    left = None if claim.confidence is None else round(claim.confidence * support_left(claim, standings), 4)
    return ClaimRow(
        claim.kind, claim.statement, claim.state, claim.author, claim.client, claim.time, claim.confidence, left,
        is_stale(claim, trail, standings),
        cited(claim.supporting, supports=True) + cited(claim.contradicting, supports=False), claim.note_id, claim.seq,
    )  # fmt: skip
