import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.documents.light import Claim
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.missions.moves import lacks_sweep
from m1nd_lab.investigation.missions.records import MOST_EVENTS, GraphAtStart, Mission
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.verbs.arguments import ONE_OR_MORE
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.memory.recording import memorize_as
from m1nd_lab.verbs.missions.access import EXAMPLE_ID, MissionId, Sentence, changeable, changing
from m1nd_lab.verbs.missions.card import ClaimRow
from m1nd_lab.verbs.missions.packets import Packet, distinct, label_for, packet_fields, tally
from m1nd_lab.wording import clipped, counted, quoted

Sentences = Annotated[list[Sentence], Field(max_length=50), ONE_OR_MORE]


class Closed(Packet, frozen=True, kw_only=True):
    schema: str = "m1nd-mission-proof-packet-v0"
    handoff_count: int
    graph_state_at_start: GraphAtStart
    gaps: list[str]
    light_memory: str | None
    light_memory_error: str | None
    further_memories: list[str] = []  # Each author's claims are a memory of their own.
    next_action: str

    def lines(self) -> list[str]:
        return [*self.claim_lines(), *super().lines()]

    def remarks(self) -> dict[str, list[str]]:
        memory = distinct([self.light_memory or "", *self.further_memories, self.light_memory_error or ""])
        return {"Gaps": self.gaps, "Not claimed": self.non_claims} | ({"Memory": memory} if memory else {})


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    if not arguments["write_light_memory"]:
        return None
    mission = changeable(context, arguments["mission_id"])
    # An approval is for these claims, so it lapses if another is verified meanwhile.
    ids = " ".join(claim.claim_id for claim in mission.verified)
    paths = [item.span.file_path for claim in mission.verified for item in claim.evidence if item.span]
    touches = dict.fromkeys(paths or [mission.mission_id], ids)
    claims = clipped("; ".join(quoted(claim.claim, 100) + claim.caveat for claim in mission.verified), 400)
    count = counted(len(mission.verified), "verified claim")
    return Need(
        "scoped", f"Closing {mission.mission_id} and memorizing {count}{f' ({claims})' * bool(claims)}", touches
    )


@verb(
    example={"mission_id": EXAMPLE_ID},
    after="mission_start",
    stages=("handoff",),
    cues="mission close finish end proof packet conclude",
    writes="store",
    needs_graph=False,
    approval=Approval("write_light_memory", _need),
)
def mission_close(
    context: Context,
    mission_id: MissionId,
    *,
    summary: Sentence | None = None,
    gaps: Sentences | None = None,
    non_claims: Sentences | None = None,
    write_light_memory: bool = False,
) -> Closed:
    """Finish a mission, and get its proof packet.

    A closed mission cannot change. It may be closed with nothing verified, and the packet then says so.

    Args:
        mission_id: The mission.
        summary: The conclusion, in your words.
        gaps: What was left unexamined.
        non_claims: What the packet should not be taken to say.
        write_light_memory: Memorize the verified claims whose code has not changed since.
    """
    with changing(context, mission_id) as (mission, _):
        mission = context.engine.missions.put(replace(mission, closed=time.time()))
    fields = packet_fields(context, mission, non_claims or ())
    verified: list[ClaimRow] = fields["verified_claims"]
    memories, error = _memorized(context, mission, verified) if write_light_memory else ([], None)
    cited = (item.node_id for claim in verified for item in claim.evidence if item.node_id and not item.is_stale)
    node = next((node for node in map(context.snapshot.position, cited) if node is not None), None)
    if node is None:
        step, action = call("journal", author=mission.author), "Look back over the calls"
    else:
        step = call("impact", node_id=context.shortest_reference(node))
        action = f"Before acting on it, see what depends on {context.snapshot.nodes[node].qualname}"
    return Closed(
        **fields,
        summary=" ".join((summary or "").split()) or f"Closed {mission_id}: {tally(mission)}.",
        handoff_count=mission.handoff_count,
        graph_state_at_start=mission.graph_state_at_start,
        gaps=distinct([*(gaps or ()), *_gaps(mission, verified)]),
        light_memory=next(iter(memories), None),
        further_memories=memories[1:],
        light_memory_error=error,
        next_action=action,
    ).then(step, action, "ready_to_edit" if any(not claim.stale for claim in verified) else "triaging")


def _gaps(mission: Mission, verified: Sequence[ClaimRow]) -> Iterator[str]:
    if lacks_sweep(mission):
        yield f"No sweep was logged{' after the last verified claim' * bool(verified)}."
    if stale := [claim.claim_id for claim in verified if claim.stale]:
        yield f"The code behind {', '.join(stale)} changed after it was verified."
    if len(mission.events) >= MOST_EVENTS:
        yield f"Calls after the first {MOST_EVENTS} events were not recorded."


def _memorized(context: Context, mission: Mission, verified: Sequence[ClaimRow]) -> tuple[list[str], str | None]:
    """The path of each author's memory, and why any is missing."""
    by_author: dict[tuple[str, str], list[Claim]] = {}
    for row in (row for row in verified if not row.stale):
        text = row.claim + row.caveat
        confidence = None if row.confidence is None else f"{row.confidence:g}"
        evidence = [str(item.span) for item in row.evidence if item.sha256]
        claim = Claim(label_for(text), text, confidence=confidence, evidence=evidence)
        by_author.setdefault((row.author, row.client), []).append(claim)
    if not by_author:
        return [], f"Nothing was memorized: {'every verified claim is stale' if verified else 'no claim is verified'}."
    paths, error = [], None
    for number, ((author, client), claims) in enumerate(by_author.items(), 1):
        name = mission.mission_id + f" {number}" * (number > 1)
        try:
            # Not `verified`: that state lets a claim be promoted, and a verdict here grades only its evidence.
            recorded = memorize_as(context, author, name, claims, title=clipped(mission.task, 120), made_by=client)
            paths.append(str(recorded.written.path))
        except Refusal as refusal:
            error = refusal.reason
    return paths, error
