"""Remembered regions. A lock blocks nobody, belongs to one agent and ends with the session."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from m1nd_lab.analysis.regions import Region
from m1nd_lab.graph.model import key_of
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot

Scope = Literal["node", "subgraph", "query_neighborhood", "path"]
Strategy = Literal["manual", "on_ingest", "on_learn"]

MOST_LOCKS = 10


@per_snapshot
def node_keys(snapshot: Snapshot) -> np.ndarray:
    return np.frombuffer(b"".join(part.keys for part in snapshot.files.values()), dtype="<u8")


@dataclass(frozen=True, eq=False)
class Lock:
    """The region grows from `seeds` by `radius`. `existing` has the key of every node at the baseline.

    `events` counts what its strategy has queued. `on_learn` reads its own from the journal, after `seq`.
    """

    lock_id: str
    author: str
    scope: Scope
    roots: Sequence[str]
    seeds: Sequence[str]
    radius: int
    region: Region
    generation: int
    existing: np.ndarray
    strategy: Strategy = "manual"
    events: int = 0
    seq: int = 0
    noticed: Mapping[str, str | None] = field(default_factory=dict)

    def is_new(self, node_id: str) -> bool:
        return np.uint64(key_of(node_id)) not in self.existing

    def listening(self, snapshot: Snapshot, seq: int) -> "Lock":
        """With an empty queue, for what happens from now on."""
        return replace(self, events=0, seq=seq, noticed=_digests(self.region, snapshot))


class Locks:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._locks: dict[str, Lock] = {}
        self._made = 0
        self._generation = 0

    def of(self, author: str) -> list[Lock]:
        """Oldest first."""
        with self._guard:
            return [lock for lock in self._locks.values() if lock.author == author]

    def add(self, lock: Lock) -> Lock | None:
        """Give a lock its id. None if its author has too many."""
        with self._guard:
            if sum(other.author == lock.author for other in self._locks.values()) >= MOST_LOCKS:
                return None
            self._made += 1
            lock = self._locks[f"lock_{self._made}"] = replace(lock, lock_id=f"lock_{self._made}")
            return lock

    def update(self, lock: Lock, change: Callable[[Lock], Lock]) -> Lock:
        """Returns the lock as it was just before."""
        with self._guard:
            if lock.lock_id in self._locks:
                lock = self._locks[lock.lock_id]
                self._locks[lock.lock_id] = change(lock)
            return lock

    def release(self, lock_id: str) -> None:
        with self._guard:
            self._locks.pop(lock_id, None)

    def notice(self, snapshot: Snapshot) -> None:
        """Queue an event on each `on_ingest` lock of whose files the graph has taken in another version."""
        with self._guard:
            if snapshot.generation <= self._generation:
                return
            self._generation = snapshot.generation
            for lock in [lock for lock in self._locks.values() if lock.strategy == "on_ingest"]:
                if (digests := _digests(lock.region, snapshot)) != lock.noticed:
                    self._locks[lock.lock_id] = replace(lock, events=lock.events + 1, noticed=digests)


def _digests(region: Region, snapshot: Snapshot) -> dict[str, str | None]:
    return {path: snapshot.files[path].digest if path in snapshot.files else None for path in region.digests}
