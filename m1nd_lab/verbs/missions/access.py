"""Who may use a mission, and which files its citations may open."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Annotated

from pydantic import Field

from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.missions.grading import Grader, OpenedFile
from m1nd_lab.investigation.missions.records import Mission
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.reading.access import need_to_read
from m1nd_lab.wording import clipped, quoted

MissionId = Annotated[str, Field(max_length=100)]
Confidence = Annotated[float, Field(ge=0, le=1)]
Sentence = Annotated[str, Field(max_length=1000)]
EXAMPLE_ID = "msn_1_example"


def mission_call(context: Context, tool: str, mission: Mission) -> Call:
    return call(tool, mission_id=mission.mission_id, agent_id=context.caller.signature)


def sequel_call(context: Context, mission: Mission) -> Call:
    return call(
        "mission_start", repo=mission.repo, task=mission.task, mode=mission.mode,
        parent_mission_id=mission.mission_id, agent_id=context.caller.signature,
    )  # fmt: skip


def held_missions(context: Context) -> list[Mission]:
    """The open missions that the caller may act on, oldest first."""
    return [mission for mission in context.engine.missions.open() if mission.admits(context.caller.author)]


def known(context: Context, mission_id: str) -> Mission:
    missions = context.engine.missions
    if mission := missions.find(mission_id):
        return mission
    own = held_missions(context)[-5:]
    reason = f"There is no mission {quoted(mission_id)}" + "; ids start with msn_" * (mission_id[:4] != "msn_")
    hint = f"You have open: {', '.join(one.mission_id for one in own)}." if own else "mission_start gives an id."
    step = mission_call(context, "mission_next", own[-1]) if own else call("help", tool_name="mission_start")
    raise Refusal("invalid_params", f"{reason}.", hint, step)


def readable(context: Context, mission_id: str) -> Mission:
    mission = known(context, mission_id)
    if not (context.caller.is_owner or mission.admits(context.caller.author)):
        raise _not_yours(context, mission)
    return mission


def changeable(context: Context, mission_id: str) -> Mission:
    mission = readable(context, mission_id)
    if mission.closed:
        hint = "Go on in a new mission that has it as parent_mission_id."
        raise Refusal("mission_closed", f"{mission_id} is closed.", hint, sequel_call(context, mission))
    if not mission.admits(context.caller.author):
        raise _not_yours(context, mission)
    return mission


@contextmanager
def changing(context: Context, mission_id: str) -> Iterator[tuple[Mission, int]]:
    """Hold off other writers. Gives the current mission, and how many events it had when it was last written."""
    missions = context.engine.missions
    context.index  # noqa: B018 - Refreshing may take long and writes to the store, so it comes before the lock.
    with missions.locked():
        stored = changeable(context, mission_id)
        yield missions.joined(stored, context.caller), len(stored.events)


def require_room(context: Context, mission: Mission, count: int, limit: int, what: str) -> None:
    if count > limit:
        reason, hint = f"{mission.mission_id} has {limit} {what} already.", "Close it, and go on in a new mission."
        raise Refusal("limit_reached", reason, hint, sequel_call(context, mission))


def grader_for(context: Context) -> Grader:
    return Grader(context.anchors, cache(lambda path: cited_file(context, path)))


def cited_file(context: Context, given: str) -> OpenedFile:
    """A citation opens what `view` would open for the same caller, and nothing else."""
    if "\0" in given or not given:
        return OpenedFile(given, problem="that is no path", is_absent=True)
    try:
        place = context.locate(given.removeprefix("file::"))
    except Refusal:
        return OpenedFile(given, problem="it is no file of the loaded roots, so it was not checked")
    if not os.path.isfile(place.absolute):
        return OpenedFile(place.path, problem=f"there is no file {clipped(place.path or '.', 200)}", is_absent=True)
    need = need_to_read(context, place)
    if need and not context.engine.authority.allows(context.caller, "view", need):
        return OpenedFile(place.path, problem="an ignored file is checked only under a grant of view")
    try:
        return OpenedFile(place.path, context.engine.reader.read(place.absolute), is_private=bool(need))
    except Unreadable as error:
        return OpenedFile(place.path, problem=f"it cannot be checked: {error}")


def _not_yours(context: Context, mission: Mission) -> Refusal:
    reason = f"{mission.mission_id} is held by {signed(mission)}, and was not handed to {context.caller.author}."
    if context.caller.is_owner:
        hint = f"mission_next shows it. To act in its holder's place, pass agent_id={mission.author!r}."
        return Refusal("not_your_mission", reason, hint, call("mission_next", mission_id=mission.mission_id))
    hint = "Ask its holder for a mission_handoff."
    return Refusal("not_your_mission", reason, hint, call("help", tool_name="mission_handoff"))
