"""What a lane's own journal shows of its use of the tool."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from m1nd_lab.investigation.journal import Journal
from m1nd_lab.investigation.missions.keeping import Missions
from m1nd_lab.investigation.missions.moves import lacks_sweep
from m1nd_lab.investigation.missions.records import Mission
from m1nd_lab.refusal import Refusal
from m1nd_lab.store.database import Store

PACKET_PARTS = ("verified_claims", "event_digest", "gaps", "non_claims", "direct_sweep")


@dataclass
class ToolUse:
    """`verbs` has an entry for each answered call. `packet_parts` are those of the fullest proof packet."""

    verbs: list[str] = field(default_factory=list)
    mission_ids: list[str] = field(default_factory=list)
    mission_steps: set[str] = field(default_factory=set)
    direct_proof_switches: int = 0
    packet_parts: Sequence[str] = ()
    is_damaged: bool = False


def tool_use(state: Path) -> ToolUse:
    use = ToolUse()
    for file in sorted(state.glob("projects/*/lab.sqlite")):
        try:
            with closing(Store(file)) as store:
                _take_in(use, store)
        except Refusal:
            use.is_damaged = True
    return use


def _take_in(use: ToolUse, store: Store) -> None:
    journal = Journal(store)
    missions = Missions(store, journal)
    for event in journal.events(since=0, limit=-1):
        if event.outcome != "ok":
            continue
        use.verbs.append(event.verb)
        if event.verb.startswith("mission_"):
            use.mission_steps.add(event.verb.removeprefix("mission_"))
        if event.verb == "mission_next" and event.arguments.get("last_event"):
            use.mission_steps.add("event")
        if event.verb not in ("mission_start", "mission_close"):
            continue
        answer = json.loads(journal.result(event.seq) or "{}")
        if not (mission := missions.find(answer.get("mission_id", ""))):
            continue
        if event.verb == "mission_start" and mission.mission_id not in use.mission_ids:
            use.mission_ids.append(mission.mission_id)
            use.direct_proof_switches += _switches(missions.current(mission))
        elif event.verb == "mission_close":
            # The packet adds gaps and non-claims by itself. Only the agent's own count.
            given = answer | {name: event.arguments.get(name) for name in ("gaps", "non_claims")}
            given["direct_sweep"] = not lacks_sweep(mission) and any(
                e.evidence_class == "sweep" for e in mission.events
            )
            use.packet_parts = max(use.packet_parts, [part for part in PACKET_PARTS if given.get(part)], key=len)


def _switches(mission: Mission) -> int:
    classes = [event.evidence_class for event in mission.events if event.evidence_class in ("graph", "direct")]
    return sum(pair == ("graph", "direct") for pair in pairwise(classes))
