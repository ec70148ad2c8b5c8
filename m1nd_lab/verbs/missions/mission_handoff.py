from collections.abc import Iterator

from msgspec.structs import replace

from m1nd_lab.investigation.callers import OWNER_NAME
from m1nd_lab.investigation.missions.moves import Phase, phase_of
from m1nd_lab.investigation.missions.records import MOST_HANDOFFS, Mission, MissionEvent, Participant
from m1nd_lab.store.record import Record
from m1nd_lab.verbs.arguments import Name
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.missions.access import EXAMPLE_ID, MissionId, Sentence, changing, mission_call, require_room
from m1nd_lab.verbs.missions.advice import Move, next_step, soft_warning
from m1nd_lab.verbs.missions.packets import Packet, distinct, packet_fields, tally
from m1nd_lab.wording import clipped, quoted

_FRUITLESS = ("dead_end", "dead end", "refuted", "no_match", "no match", "not_found", "not found", "nothing")
_MOST_ANCHORS = 10


class RequiredMove(Record, frozen=True):
    move: Move
    do_not: list[str]
    soft_warning: str | None


class HandedOff(Packet, frozen=True, kw_only=True):
    schema: str = "m1nd-mission-handoff-v0"
    handoff_id: str
    parent_mission_id: str | None
    recipient_agent_id: str | None
    mode: str
    phase: Phase
    open_hypotheses: list[str]
    dead_paths: list[str]
    files_read: list[str]
    files_only_cited: list[str] = []
    graph_anchors: list[str]
    next_required_move: RequiredMove
    resume_hint: str
    events: list[MissionEvent] | None

    def lines(self) -> list[str]:
        events = [f"{e.event_id} {e.kind} {e.target} ({e.evidence_class}, {e.source})" for e in self.events or ()]
        heading = f"{self.mission_id} ({self.mode}, phase {self.phase}): {self.task}"
        return [heading, *(self.claim_lines() or ["claims: none"]), *super().lines(), *events]

    def remarks(self) -> dict[str, list[str]]:
        required = self.next_required_move
        return {
            "Open hypotheses": self.open_hypotheses,
            "Dead paths": self.dead_paths,
            "Files read": self.files_read,
            **({"Cited, not read": self.files_only_cited} if self.files_only_cited else {}),
            "Graph anchors": self.graph_anchors,
            "Next move": distinct([required.move.described(), required.soft_warning or ""]),
            "To resume": [self.resume_hint],
        }


@verb(
    example={"mission_id": EXAMPLE_ID},
    after="mission_start",
    stages=("handoff",),
    cues="mission handoff hand over pass continue resume another agent",
    writes="store",
    needs_graph=False,
)
def mission_handoff(
    context: Context,
    mission_id: MissionId,
    *,
    summary: Sentence | None = None,
    recipient_agent_id: Name | None = None,
    include_events: bool = False,
) -> HandedOff:
    """Package the mission so that someone else can continue.

    The mission stays open. From now on the recipient may use it too, and their calls count as its events.

    Args:
        mission_id: The mission.
        summary: Where things stand, in your words.
        recipient_agent_id: Who may continue it: an agent, or `owner`.
        include_events: Add every event to the packet.
    """
    recipient, journal = recipient_agent_id, context.engine.journal
    with changing(context, mission_id) as (mission, _):
        require_room(context, mission, mission.handoff_count + 1, MOST_HANDOFFS, "hand-offs")
        new = [Participant(recipient, None, mission.seen_seq)] if recipient and not mission.admits(recipient) else []
        mission = replace(mission, participants=[*mission.participants, *new], handoff_count=mission.handoff_count + 1)
        context.engine.missions.put(mission)
    fields, step = packet_fields(context, mission), next_step(context, mission)
    to = f"Handed to {recipient}" if recipient else "Packed for no named recipient"
    is_stranger = recipient not in (None, OWNER_NAME) and not journal.count(author=recipient)
    anchors = (node for event in reversed(mission.events) if event.evidence_class == "graph" for node in event.node_ids)
    return HandedOff(
        **fields,
        summary=" ".join((summary or "").split()) or f"{to}: {tally(mission)}.",
        handoff_id=f"hnd_{mission_id.split('_')[1]}_{mission.handoff_count}",
        parent_mission_id=mission.parent_mission_id,
        recipient_agent_id=recipient,
        mode=mission.mode,
        phase=phase_of(mission),
        open_hypotheses=distinct(claim.claim for claim in mission.current_claims if not claim.is_verified),
        dead_paths=distinct(_dead_paths(mission)),
        files_read=mission.files_read,
        files_only_cited=mission.files_only_cited,
        graph_anchors=list(dict.fromkeys(anchors))[:_MOST_ANCHORS],
        next_required_move=RequiredMove(step.move, step.do_not, soft_warning(mission, fields["verified_claims"])),
        resume_hint=f"As {recipient}, call mission_next with mission_id {mission_id}."
        if recipient
        else f"Hand it to a named recipient, or call mission_start with parent_mission_id {mission_id}.",
        events=mission.events if include_events else None,
        what_is_missing=[f"No agent has called as {quoted(recipient or '')} yet."] * is_stranger,
    ).then(mission_call(context, "mission_next", mission), "Go on with the mission", "proving")


def _dead_paths(mission: Mission) -> Iterator[str]:
    """What was logged as leading nowhere. A failed test is a finding, so it is not among them."""
    for event in mission.events:
        if event.kind in ("dead_end", "dead_path") or (event.outcome or "").lower().startswith(_FRUITLESS):
            yield clipped(": ".join(filter(None, [event.target or event.kind, event.outcome])), 200)
