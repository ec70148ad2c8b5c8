"""Walks through the graph, each with its remembered position. They end with the session."""

import secrets
import threading
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal

from msgspec.structs import replace

from m1nd_lab.investigation.callers import OWNER_NAME, Caller
from m1nd_lab.retrieval.routing import Lens, Route
from m1nd_lab.store.record import Record

Mode = Literal["anchored", "local"]

MOST_PERSPECTIVES = 5
MOST_BRANCHES = 10


class Stop(Record, frozen=True):
    """A node as it was last seen. A deleted one keeps its place in the walk, since it may come back."""

    node_id: str
    label: str
    kind: str
    file_path: str
    line: int
    is_deleted: bool = False


class Excerpt(Record, frozen=True):
    """`marked` are the lines that name the focus. `truncated` says that the node has more lines than these."""

    file_path: str
    line_start: int
    line_end: int
    text: str
    marked: list[int]
    truncated: bool
    changed_since_ingest: bool


class Outlook(Record, frozen=True):
    """What is seen from the focus, in one generation of the graph."""

    generation: int
    mode: Mode = "local"
    routes: list[Route] = []
    found: int = 0
    diagnostic: str | None = None
    source: Excerpt | None = None
    gaps: list[str] = []


class Perspective(Record, frozen=True, kw_only=True):
    """One state of a walk. It never changes, so readers take no lock."""

    perspective_id: str
    author: str
    client: str
    principal: str
    query: str
    lens: Lens
    anchor_node: str | None
    trail: list[Stop]  # From the start to the focus. Empty if nothing matched the query.
    taken: list[Route] = []  # The route between each stop and the next.
    visited: dict[str, Stop]  # Also those that `back` has left.
    bodies: dict[str, str] = {}  # Each focus's source without its name, by which it is known after a rename.
    outlook: Outlook
    version: int = 1
    pages: dict[str, tuple[int, int]] = {}  # The page and page size that each reader's `route_index` counts in.
    branch_name: str | None = None
    branched_from: str | None = None
    nav_event_count: int = 0
    created_at: str
    updated_at: str

    @property
    def focus(self) -> Stop | None:
        return self.trail[-1] if self.trail else None

    @property
    def focus_id(self) -> str | None:
        return self.trail[-1].node_id if self.trail else None

    @property
    def focus_label(self) -> str | None:
        return self.trail[-1].label if self.trail else None

    def version_at(self, generation: int) -> int:
        """It grows with each move and each new graph, and so does not depend on who looked in between."""
        return self.version + max(0, generation - self.outlook.generation)

    def belongs_to(self, caller: Caller) -> bool:
        """A walk under an `agent_id` goes with that name. One under a client's own name goes with that client."""
        if caller.author == OWNER_NAME:
            return self.principal == caller.principal
        return self.author == caller.author and (self.author != self.client or self.principal == caller.principal)

    def is_visible_to(self, caller: Caller) -> bool:
        return self.belongs_to(caller) or (caller.is_owner and caller.author == OWNER_NAME)

    def moved(self, trail: list[Stop], taken: list[Route]) -> "Perspective":
        """At the end of another trail. Its outlook is still that of the old focus."""
        return replace(
            self,
            trail=trail,
            taken=taken,
            visited=self.visited | {trail[-1].node_id: trail[-1]},
            version=self.version + 1,
            nav_event_count=self.nav_event_count + 1,
            updated_at=now(),
        )


class TooMany(Exception):
    def __init__(self, idlest: Perspective) -> None:
        self.idlest = idlest


class Perspectives:
    def __init__(self) -> None:
        self.revision = 0  # Grows with every change, so that a view can tell cheaply that nothing moved.
        self._open: dict[str, Perspective] = {}
        self._turns: dict[str, threading.Lock] = {}
        self._lock = threading.Lock()

    def all(self) -> list[Perspective]:
        """Everyone's open walks, oldest first."""
        with self._lock:
            return list(self._open.values())

    def get(self, perspective_id: str) -> Perspective | None:
        return self._open.get(perspective_id)

    def of(self, caller: Caller) -> list[Perspective]:
        """The caller's own, the one that moved last first."""
        own = (walk for walk in reversed(self.all()) if walk.belongs_to(caller))
        return sorted(own, key=lambda walk: walk.updated_at, reverse=True)

    def add(self, walk: Perspective, caller: Caller) -> Perspective:
        """Open a walk as the caller's, under a new id. Raises `TooMany`."""
        is_branch = walk.branched_from is not None
        with self._lock:
            alike = [
                other
                for other in self._open.values()
                if other.belongs_to(caller)
                and other.author == caller.author
                and (other.branched_from is not None) == is_branch
            ]
            if len(alike) >= (MOST_BRANCHES if is_branch else MOST_PERSPECTIVES):
                raise TooMany(min(alike, key=lambda other: other.updated_at))
            # Not a counter: an id from before a restart must not mean another walk.
            while (perspective_id := f"p_{secrets.token_hex(3)}") in self._open:
                pass
            walk = replace(
                walk,
                perspective_id=perspective_id,
                author=caller.author,
                client=caller.client,
                principal=caller.principal,
            )
            self._open[perspective_id], self._turns[perspective_id] = walk, threading.Lock()
            self.revision += 1
        return walk

    def update(self, perspective_id: str, change: Callable[[Perspective], Perspective]) -> Perspective | None:
        """Changes of one walk take turns, and hold up no other. None if it is closed."""
        with self._turns.get(perspective_id) or threading.Lock():
            before = self.get(perspective_id)
            after = before and change(before)
            with self._lock:
                if after is None or perspective_id not in self._open:
                    return None
                if after is not before:
                    self._open[perspective_id] = after
                    self.revision += 1
        return after

    def close(self, perspective_id: str) -> None:
        with self._lock:
            self._open.pop(perspective_id, None)
            self._turns.pop(perspective_id, None)
            self.revision += 1


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
