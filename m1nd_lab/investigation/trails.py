"""Saved investigations. A trail holds all that it needs, so it means the same in another clone."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from m1nd_lab.investigation.anchors import Anchor
from m1nd_lab.investigation.board import Note, NoteKind, NoteState
from m1nd_lab.investigation.journal import Event, Journal, Outcome
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

MOST_STEPS = 1000
READ, FOUND = 0.5, 0.25  # The relevance of a node whose source was shown, and of one that a call led with.


class Step(Record, frozen=True):
    """A call, copied from the journal. `node_ids` are the nodes that it listed or showed."""

    seq: int
    time: str
    author: str
    client: str
    verb: str
    arguments: dict[str, Any]
    summary: str
    node_ids: list[str]
    outcome: Outcome
    imported: bool = False  # From a file, so its number is another journal's.

    @property
    def identity(self) -> tuple[str, int, str, str]:
        """A number alone is not enough, since another clone's journal counts from 1 too."""
        return self.time, self.seq, self.author, self.verb


class Claim(Record, frozen=True):
    """A hypothesis, a conclusion (`finding`), a question or a dead end.

    `seq` is the step that wrote it on the board. After a merge, `sources` are the trails that held it.
    """

    kind: NoteKind
    statement: str
    author: str
    client: str
    time: str
    state: NoteState = "open"
    confidence: float | None = None
    supporting: list[Anchor] = []
    contradicting: list[Anchor] = []
    from_hypotheses: list[str] = []
    note_id: str | None = None
    seq: int | None = None
    sources: list[str] = []

    @property
    def anchors(self) -> list[Anchor]:
        return [*self.supporting, *self.contradicting]

    @property
    def identity(self) -> bytes:
        """A board entry stays itself through every verdict. Any other claim is what it says and cites."""
        if self.note_id:
            return msgspec.json.encode([self.note_id, self.time, self.author, self.statement])
        return msgspec.json.encode(replace(self, time="", sources=[]))


class Visit(Record, frozen=True):
    anchor: Anchor
    relevance: float
    annotation: str | None = None


class Trail(Record, frozen=True, kw_only=True):
    """`total_steps` also counts the steps that were too old to keep."""

    trail_id: str = ""
    label: str
    summary: str
    tags: list[str]
    author: str
    client: str
    created: str
    generation: int
    steps: list[Step]
    total_steps: int
    notes: list[Note]
    claims: list[Claim]
    visits: list[Visit]
    boosts: dict[str, float]
    source_trails: list[str] = []
    continues: str | None = None

    @property
    def hypotheses(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.kind == "hypothesis"]

    @property
    def conclusions(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.kind == "finding" and claim.state != "refuted"]

    @property
    def open_questions(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.kind == "question" and claim.state == "open"]

    @property
    def anchors(self) -> list[Anchor]:
        """The claims' first. A node that was cited at different times may have several."""
        cited = (anchor for claim in self.claims for anchor in claim.anchors)
        return list(dict.fromkeys([*cited, *(visit.anchor for visit in self.visits)]))

    @property
    def node_ids(self) -> list[str]:
        return list(dict.fromkeys(anchor.node_id for anchor in self.anchors))


class _Steps(Record, frozen=True):
    steps: list[Step]


def step_of(event: Event, shown: Sequence[str] = ()) -> Step:
    node_ids = list(dict.fromkeys([*event.node_ids, *shown]))
    return Step(
        event.seq, event.time, event.author, event.client, event.verb, event.arguments, event.summary, node_ids,
        event.outcome,
    )  # fmt: skip


def is_in(journal: Journal, step: Step) -> bool:
    event = None if step.imported else journal.event(step.seq)
    return event is not None and step_of(event).identity == step.identity


def united(steps: Iterable[Step]) -> list[Step]:
    """Each step once, oldest first."""
    return [step for _, step in sorted({step.identity: step for step in steps}.items())]


class Trails:
    """A stored trail never changes. Which one an agent has resumed lasts for the session."""

    def __init__(self, store: Store, journal: Journal) -> None:
        self._journal = journal
        self._outlines = Shelf(store, "trail", Trail)
        self._steps = Shelf(store, "trail steps", _Steps)  # Apart, so that a list of trails need not read them.
        self._lock = threading.Lock()
        self._resumed: dict[str, str] = {}

    def add(self, trail: Trail) -> Trail:
        """Store a trail under a new id, and keep the results of its steps for good."""
        with self._outlines.locked():
            trail = replace(trail, trail_id=f"trail_{self._outlines.next_number()}", steps=trail.steps[-MOST_STEPS:])
            self._outlines.put(trail.trail_id, replace(trail, steps=[]))
            self._steps.put(trail.trail_id, _Steps(trail.steps))
            for step in trail.steps:
                if is_in(self._journal, step):
                    self._journal.cite(step.seq)
        return trail

    def get(self, trail_id: str) -> Trail | None:
        outline, kept = self._outlines.get(trail_id), self._steps.get(trail_id)
        return replace(outline, steps=kept.steps) if outline and kept else None

    def outlines(self) -> list[Trail]:
        """Every trail without its steps, newest first."""
        return self._outlines.all()[::-1]

    def resume(self, author: str, trail_id: str) -> None:
        with self._lock:
            self._resumed[author] = trail_id

    def resumed(self) -> dict[str, str]:
        """The trail that each author works on."""
        with self._lock:
            return dict(self._resumed)
