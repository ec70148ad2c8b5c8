"""Leading a caller back to its mission, from which the next calls of other verbs lead away."""

from m1nd_lab.investigation.missions.events import is_free
from m1nd_lab.text.answer import Answer
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.missions.access import held_missions, mission_call


def steered(context: Context, answer: Answer) -> Answer:
    """From the call that spends the budget on. A mission that is twice over it was abandoned, and is left alone."""
    if is_free(context.verb.name) or context.verb.writes != "none" or not (held := held_missions(context)):
        return answer
    mission = held[-1]
    used, budget = context.engine.missions.glance(mission).event_count + 1, mission.envelope.max_tool_calls
    if not budget <= used < 2 * budget:
        return answer
    hint = f"{used} of the mission's {budget} calls are used"
    return answer.then(mission_call(context, "mission_next", mission), hint, answer.proof_state)
