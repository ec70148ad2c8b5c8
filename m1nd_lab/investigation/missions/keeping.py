"""Where missions are kept. Every read goes to the store, so they are the same in each process and after a kill."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from m1nd_lab.investigation.callers import Caller
from m1nd_lab.investigation.journal import Journal
from m1nd_lab.investigation.missions.events import caught_up
from m1nd_lab.investigation.missions.moves import Phase, phase_of, route_of
from m1nd_lab.investigation.missions.records import Budget, Claim, GraphAtStart, Mission, Mode, Participant, Risk
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

_UNSETTLED_CALLS = 20  # A call is journaled just before the lines that it showed, so the latest are read again.


class Glance(Record, frozen=True):
    """A mission as a list of them shows it. `author` and `client` name its holder."""

    mission_id: str
    task: str
    author: str
    client: str
    recipients: list[str]
    phase: Phase
    budget_consumed: float
    claims: list[Claim]
    event_count: int = 0


class Missions:
    def __init__(self, store: Store, journal: Journal) -> None:
        self._journal = journal
        # Apart, so that listing the open ones costs nothing for each one that was ever closed.
        self._open = Shelf(store, "open mission", Mission)
        self._closed = Shelf(store, "closed mission", Mission)
        self._glanced: dict[str, tuple[Mission, Mission]] = {}  # As stored, and with the calls counted so far.

    def start(
        self, caller: Caller, repo: str, task: str, plan: tuple[Mode, Budget, Risk], parent: str | None,
        graph: GraphAtStart,
    ) -> Mission:  # fmt: skip
        word = max(re.findall(r"[a-z0-9]+", task.lower())[:12], key=len, default="task")[:16]
        with self._open.locked():
            mission_id, seq = f"msn_{self._open.next_number()}_{word}", self._journal.last_seq()
            holder = Participant(caller.author, caller.client, seq)
            mission = Mission(
                mission_id, caller.author, caller.client, repo, task, *plan, route_of(*plan), parent, graph,
                time.time(), [holder], seq,
            )  # fmt: skip
            return self.put(mission)

    def open(self) -> list[Mission]:
        """Oldest first, as they were last written."""
        return self._open.all()

    def all(self) -> list[Mission]:
        """Open and closed, oldest first."""
        return sorted([*self._closed.all(), *self._open.all()], key=lambda mission: mission.started)

    def glance(self, mission: Mission) -> Glance:
        """Counts the calls made since the mission was last written. It reads no source file and writes nothing."""
        stored, counted = self._glanced.get(mission.mission_id, (None, mission))
        if not mission.closed:
            settled = self._journal.last_seq() - _UNSETTLED_CALLS
            counted = caught_up(counted if stored == mission else mission, self._journal, settled)
            self._glanced[mission.mission_id] = mission, counted
            mission = self.current(counted)
        return Glance(
            mission.mission_id, mission.task, mission.author, mission.client, mission.recipients, phase_of(mission),
            mission.budget_consumed, mission.current_claims, len(mission.events),
        )  # fmt: skip

    def find(self, mission_id: str) -> Mission | None:
        return self._open.get(mission_id) or self._closed.get(mission_id)

    def current(self, mission: Mission) -> Mission:
        return mission if mission.closed else caught_up(mission, self._journal, self._journal.last_seq())

    def joined(self, mission: Mission, caller: Caller) -> Mission:
        """The current mission, in which the calls of this client count under the caller's name."""
        known = [
            replace(one, client=caller.client) if (one.author, one.client) == (caller.author, None) else one
            for one in mission.participants
        ]
        if all((one.author, one.client) != (caller.author, caller.client) for one in known):
            known.append(Participant(caller.author, caller.client, self._journal.last_seq()))
        return self.current(replace(mission, participants=known))

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._open.locked():
            yield

    def put(self, mission: Mission) -> Mission:
        with self.locked():
            if mission.closed:
                self._open.delete(mission.mission_id)
                self._glanced.pop(mission.mission_id, None)
            return (self._closed if mission.closed else self._open).put(mission.mission_id, mission)
