from msgspec.structs import replace

from m1nd_lab.investigation.missions.moves import Phase
from m1nd_lab.investigation.missions.records import Mission
from m1nd_lab.refusal import call
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.missions.access import EXAMPLE_ID, MissionId, changing, readable
from m1nd_lab.verbs.missions.advice import Move, next_step, soft_warning
from m1nd_lab.verbs.missions.card import MissionAnswer, card_of
from m1nd_lab.verbs.missions.mission_event import EventData, log, report_of


class NextMove(MissionAnswer, frozen=True, kw_only=True):
    """`step_id` is null where the owner only looked, and `move` where the mission is closed."""

    step_id: str | None
    phase: Phase
    move: Move | None
    do_not: list[str]
    soft_warning: str | None
    budget_consumed: float
    dissent_allowed: bool

    def remarks(self) -> dict[str, list[str]]:
        said = {
            "Why": self.move.why if self.move else None,
            "Needs": self.move.evidence_required if self.move else None,
            "Do not call": ", ".join(self.do_not),
            "Warning": self.soft_warning,
        }
        return {heading: [text] for heading, text in said.items() if text}


@verb(
    example={"mission_id": EXAMPLE_ID},
    after="mission_start",
    stages=("diagnose", "plan"),
    cues="mission next move step advice status progress",
    writes="store",
    needs_graph=False,
)
def mission_next(context: Context, mission_id: MissionId, *, last_event: EventData | None = None) -> NextMove:
    """What is the one next move?

    It steers from the graph to source, to a claim and to the close. To do otherwise, log a `dissent` event. The owner
    can look at any mission with it, open or closed, and that changes nothing.

    Args:
        mission_id: The mission.
        last_event: An event to log first, as for `mission_event`.
    """
    missions, mission = context.engine.missions, readable(context, mission_id)
    is_held = mission.admits(context.caller.author) and not mission.closed
    if context.caller.is_owner and not is_held and last_event is None:
        return _answer(context, missions.current(mission), None)
    with changing(context, mission_id) as (mission, first_new):
        if last_event is not None:
            mission = log(context, mission, report_of(context, last_event), first_new)[0]
        mission = missions.put(replace(mission, steps=mission.steps + 1))
    return _answer(context, mission, f"step_{mission.steps}")


def _answer(context: Context, mission: Mission, step_id: str | None) -> NextMove:
    card, step = card_of(context, mission), None if mission.closed else next_step(context, mission)
    spent = f"{len(mission.events)} of {mission.envelope.max_tool_calls} calls used"
    answer = NextMove(
        summary=f"Next: {step.move.described()}, with {step.move.tool}; {spent}."
        if step
        else f"{mission.mission_id} is closed; {spent}.",
        mission_id=mission.mission_id,
        card=card,
        step_id=step_id,
        phase=card.phase,
        move=step.move if step else None,
        do_not=step.do_not if step else [],
        soft_warning=soft_warning(mission, card.claims),
        budget_consumed=mission.budget_consumed,
        dissent_allowed=step is not None,
    )
    if step and step_id:
        return answer.then(step.call, step.hint, step.state)
    return answer.then(call("journal", author=mission.author), "See its holder's calls")
