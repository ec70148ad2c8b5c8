import re
from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import Field

from m1nd_lab.investigation.trail_claims import Standings, caught_up, nodes_that_are, standings_of, support_left
from m1nd_lab.investigation.trail_merging import Conflict
from m1nd_lab.investigation.trails import Claim, Trail
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.text.answer import ProofState
from m1nd_lab.text.blocks import Block, Picture, Prose
from m1nd_lab.text.compact import call_text
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.memory.trail_rows import (
    ClaimRow,
    Timeline,
    TrailId,
    TrailRow,
    conflicts_of,
    contents_of,
    find_trail,
    gist,
    signed_read,
    timeline_rows,
    trail_row,
)
from m1nd_lab.wording import clipped, counted, first_of, label_of, one_line

LONGEST_REPLY = 1500
_ADDED_LATER = 30  # The call's number.
_LONGEST_CALL = 350
_LONGEST_LIST = 220
_ABOUT_THE_PAST = re.compile(
    r"\bwhen (did|was|were|has|have|had)\b|\bsince when\b|\b(what|who) (has |have |had |last )?(changed|touched)\b"
    r"|\b(which|what) (commit|release|change)s?\b|\bwho (wrote|added|introduced|removed|broke)\b"
    r"|\b(git|commit) (history|log)\b|\bhistory of\b|\b(last|recently) (changed|modified|edited)\b"
    r"|\b(changed?|modified) (last|recently|lately|since)\b",
    re.IGNORECASE,
)


class TrailResumed(Timeline, frozen=True, kw_only=True):
    """`generations_behind` is null where the trail is from a graph that this one does not descend from."""

    trail: TrailRow
    stale: bool
    generations_behind: int | None
    changed_nodes: list[str]
    missing_nodes: list[str]
    nodes_reactivated: int
    reactivated_node_ids: list[str]
    hypotheses_downgraded: list[str]
    conflicts: list[Conflict]
    resume_hints: list[str]
    next_focus_node_id: str | None
    next_open_question: str | None

    def blocks(self) -> list[Block]:
        pictures = [Picture("trail_changes", self), Picture("trail_conflicts", self.conflicts), Picture("trail", self)]
        return [*pictures, Prose(self._briefing(), in_views=False)]

    def _briefing(self) -> str:
        """As many lines as fit, the most needed first."""
        lines = [f"question: {_short(self.next_open_question, 300)}"] if self.next_open_question else []
        lines += [_listed("changed", self.changed_nodes), _listed("gone", self.missing_nodes), *self.resume_hints]
        others = [self.summary, call_text(self.next_call) if self.next_call else "", *self.what_is_missing]
        others += filter(None, [self.note_waiting])
        room, kept = LONGEST_REPLY - _ADDED_LATER - sum(len(one_line(text)) + 10 for text in others), []
        for line in filter(None, map(one_line, lines)):
            if len(line) < room:
                kept.append(line)
                room -= len(line) + 1
        return "\n".join(kept)


@verb(
    example={"trail_id": "trail_1"},
    after="trail_save",
    stages=("orient", "handoff"),
    cues="resume continue pick up yesterday investigation left off restore reopen",
    writes="session",
)
def trail_resume(
    context: Context,
    trail_id: TrailId,
    *,
    force: bool = False,
    max_reactivated_nodes: Annotated[int, Field(ge=0, le=1000)] = 5,
    max_resume_hints: Annotated[int, Field(ge=0, le=100)] = 4,
) -> TrailResumed:
    """Where did this investigation stop, and what has changed since?

    Checks each of the trail's nodes against its hash, downgrades the hypotheses that rest on changed code, and primes
    your `seek` and `activate` with its nodes, in place of any `warmup`. The text reply is at most 1,500 characters.

    Args:
        trail_id: From `trail_save` or `trail_list`.
        force: Resume what is left, although more than half of its nodes are gone.
        max_reactivated_nodes: The most primed nodes to list. All are primed.
        max_resume_hints: The most hints to give.
    """
    engine, snapshot = context.engine, context.snapshot
    saved = find_trail(context, trail_id)
    trail = caught_up(saved, engine.board.notes())
    standings = standings_of(trail, context.anchors)
    changed, missing = nodes_that_are("changed", standings), nodes_that_are("missing", standings)
    if 2 * len(missing) > len(trail.node_ids) and not force:
        raise Refusal(
            "stale_trail",
            f"{trail.trail_id} has lost {len(missing):,} of its {counted(len(trail.node_ids), 'node')}.",
            "force=true resumes what is left.",
            context.retry(force=True),
            missing_nodes=missing[:20],
        )
    known, gone = set(trail.node_ids), set(missing)
    boosts = {node_id: boost for node_id, boost in trail.boosts.items() if node_id in known and node_id not in gone}
    engine.priming.replace(context.caller.author, boosts)
    engine.trails.resume(context.caller.author, trail.trail_id)

    steps, claims = timeline_rows(context, trail, standings)
    conflicts, primed = conflicts_of(trail, standings)[0], sorted(boosts, key=lambda node_id: -boosts[node_id])
    question = _next_question(trail)
    focus, step, hint, state = _next_step(context, trail, standings, question, [*primed, *trail.node_ids])
    if len(call_text(step)) > _LONGEST_CALL:
        step, hint = call("note"), "See the board"
    drift = [f"{counted(len(changed), 'node')} changed"] * bool(changed) + [f"{len(missing):,} gone"] * bool(missing)
    verdict = f"Stale: {', '.join(drift)}." if drift else "None of its code has changed." * bool(known)
    behind = snapshot.generation - trail.generation
    return TrailResumed(
        summary=f'Resumed {trail.trail_id} "{_short(trail.label, 60)}": {contents_of(trail)}. {verdict}'.strip(),
        trail=trail_row(trail, "active", bool(drift)),
        stale=bool(drift),
        generations_behind=behind if behind >= 0 else None,
        changed_nodes=changed,
        missing_nodes=missing,
        nodes_reactivated=len(boosts),
        reactivated_node_ids=primed[:max_reactivated_nodes],
        hypotheses_downgraded=[claim.statement for claim in _downgraded(trail, standings)],
        conflicts=conflicts,
        resume_hints=list(dict.fromkeys(_hints(saved, claims, conflicts, question)))[:max_resume_hints],
        next_focus_node_id=focus,
        next_open_question=question.statement if question else None,
        steps=steps,
        claims=claims,
    ).then(step, hint, state)


def _downgraded(trail: Trail, standings: Standings) -> list[Claim]:
    return [claim for claim in trail.hypotheses if support_left(claim, standings) < 1]


def _next_question(trail: Trail) -> Claim | None:
    """The board outlasts investigations, so a question asked in this one comes before those that it inherited."""
    return min(trail.open_questions, key=lambda claim: bool(claim.note_id) and claim.seq is None, default=None)


def _next_step(
    context: Context, trail: Trail, standings: Standings, question: Claim | None, leading: Sequence[str]
) -> tuple[str | None, Call, str, ProofState]:
    """The node to turn to, the call, its label, and how far that leaves the proof."""
    snapshot, signature = context.snapshot, context.caller.signature
    gone = set(nodes_that_are("missing", standings))

    def first(node_ids: Sequence[str]) -> int | None:
        present = (snapshot.position(node_id) for node_id in node_ids if node_id not in gone)
        return next((node for node in present if node is not None), None)

    def read(node: int, hint: str) -> tuple[str, Call, str, ProofState]:
        found = snapshot.nodes[node]
        return found.id, signed_read(context, node), hint.format(clipped(found.qualname, 60)), "proving"

    asked, lead = first(_asked_about(context, question, trail)) if question else None, first(leading)
    if (
        question
        and _ABOUT_THE_PAST.search(question.statement)
        and (node := lead if asked is None else asked) is not None
    ):
        step = call("timeline", node=context.shortest_reference(node), agent_id=signature)
        return snapshot.nodes[node].id, step, "See how it changed", "proving"
    if (node := first(nodes_that_are("changed", standings))) is not None:
        return read(node, "Read {} again")
    if asked is not None:
        return read(asked, "Read {}")
    if question or lead is None:
        query = " ".join((question.statement if question else trail.label).split())[:200]
        step = call("seek", query=query, agent_id=signature)
        return None if lead is None else snapshot.nodes[lead].id, step, "Search for it", "triaging"
    return read(lead, "Go on from {}")


def _asked_about(context: Context, question: Claim, trail: Trail) -> list[str]:
    """The question's own nodes, those of the trail that it names, the fullest names first, then any other."""
    words = {word.rstrip(".") for word in re.findall(r"[\w./-]+", question.statement)}
    named = [anchor for anchor in trail.anchors if anchor.label in words or anchor.label.rpartition(".")[2] in words]
    named.sort(key=lambda anchor: anchor.label not in words)
    others = (context.snapshot.nodes[node].id for node in context.nodes_mentioned(question.statement))
    return [*(anchor.node_id for anchor in (*question.anchors, *named)), *others]


def _hints(
    saved: Trail, claims: Sequence[ClaimRow], conflicts: Sequence[Conflict], asked: Claim | None
) -> Iterator[str]:
    """One of each kind before a second of any, so that a few hints cover the most ground."""

    def said(kind: str, state: str, *, stale: bool = False) -> list[ClaimRow]:
        return [row for row in reversed(claims) if (row.kind, row.state, row.stale) == (kind, state, stale)]

    stale = [row for row in reversed(claims) if row.stale and row.kind != "question" and row.state != "refuted"]
    standing = [*said("finding", "confirmed"), *said("hypothesis", "confirmed"), *said("finding", "open")]
    likely = sorted(said("hypothesis", "open"), key=lambda row: -(row.confidence or 0))
    closed = [row for row in reversed(claims) if not row.stale and (row.state == "refuted" or row.kind == "dead_end")]
    questions = [row for row in claims if (row.kind, row.state) == ("question", "open")]
    disputes = [
        f"conflict: {_short(conflict.hypothesis_a, 70)} / {_short(conflict.hypothesis_b, 70)}"
        for conflict in conflicts
        if conflict.resolution == "unresolved"
    ]
    kinds = [
        [_told(row) for row in stale],
        disputes,
        [f"summary: {_short(saved.summary, 200)}"] * (saved.summary != gist(saved)),
        *([_told(row) for row in rows] for rows in (standing, likely, closed)),
        [_told(row) for row in questions if asked and row.statement != asked.statement],
    ]
    for turn in range(max(map(len, kinds))):
        yield from (hints[turn] for hints in kinds if turn < len(hints))


def _told(row: ClaimRow) -> str:
    kind = {"finding": "conclusion", "dead_end": "dead end", "question": "also open"}.get(row.kind, row.kind)
    odds = "" if row.confidence is None else f"{row.confidence:.2g}"
    odds += f" to {row.confidence_now:.2g}" if row.confidence_now != row.confidence else ""
    words = ["stale" * row.stale, row.state * (row.state != "open"), kind, row.note_id, odds and f"({odds})"]
    return f"{' '.join(filter(None, words))}: {_short(row.statement, 140)}"


def _listed(title: str, node_ids: Sequence[str]) -> str:
    shown, room = [], _LONGEST_LIST
    for node_id in map(one_line, node_ids):
        room -= len(node_id) + 2
        if room < 0:
            break
        shown.append(node_id)
    shown = shown or [_short(label_of(node_id), 80) for node_id in node_ids[:1]]
    return f"{title}: {first_of(shown, len(shown), len(node_ids))}" if shown else ""


def _short(text: str, length: int) -> str:
    """Clipped after its control characters are spelled out, which lengthens it."""
    return clipped(one_line(" ".join(text.split())), length)
