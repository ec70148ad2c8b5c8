"""The batches that this process is working on, so that anyone who waits for one can follow it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import msgspec

from m1nd_lab.indexing.update import Progress
from m1nd_lab.investigation.callers import Caller
from m1nd_lab.refusal import Call
from m1nd_lab.store.record import Record


class BatchEvent(Record, frozen=True, omit_defaults=True):
    event: Literal["apply_batch_progress"]
    event_type: Literal["phase_completed", "batch_completed"]
    batch_id: str
    phase: str
    progress_pct: int
    elapsed_ms: int
    proof_state: str | None = None
    next_call: Call | None = None


class Milestone(str):
    """A phase of progress that no listener may skip. People read the string, and programs its `json`."""

    json: str

    @classmethod
    def of(cls, event: BatchEvent) -> "Milestone":
        milestone = cls(f"{event.phase.capitalize()}: finished")
        milestone.json = msgspec.json.encode(event).decode()
        return milestone


class Underway:
    """One batch on its way through its phases. Its own thread changes it, and any other may read it."""

    def __init__(self, batch_id: str, caller: Caller, title: str, phases: Sequence[str], progress: Progress) -> None:
        self.batch_id = batch_id
        self.caller = caller
        self.title = title
        self.phases = phases
        self.events: list[BatchEvent] = []
        self.doing = ""
        self.is_stopped = False  # By the owner. It ends a check, and never a write.
        self._started = time.monotonic()
        self._progress = progress

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def report(self, doing: str, done: int = 0, total: int = 0) -> None:
        self.doing = progress_text(doing, done, total)
        self._progress(doing, done, total)

    def complete(self, phase: str) -> None:
        share = 100 * (self.phases.index(phase) + 1) // (len(self.phases) + 1)
        self._send(BatchEvent("apply_batch_progress", "phase_completed", self.batch_id, phase, share, self._elapsed_ms))

    def finish(self, proof_state: str | None, next_call: Call | None) -> None:
        about = self.batch_id, "batch", 100, self._elapsed_ms
        self._send(BatchEvent("apply_batch_progress", "batch_completed", *about, proof_state, next_call))

    @property
    def _elapsed_ms(self) -> int:
        return round(1000 * self.seconds)

    def _send(self, event: BatchEvent) -> None:
        self.events.append(event)
        self.doing = ""
        self._progress(Milestone.of(event), 0, 0)


class BatchesUnderway:
    def __init__(self) -> None:
        self._batches: dict[str, Underway] = {}

    def all(self) -> list[Underway]:
        return list(self._batches.copy().values())

    def stop(self, batch_id: str) -> None:
        if batch := self._batches.get(batch_id):
            batch.is_stopped = True

    @contextmanager
    def holding(self, batch: Underway) -> Iterator[Underway]:
        self._batches[batch.batch_id] = batch
        try:
            yield batch
        finally:
            del self._batches[batch.batch_id]


class Relay:
    """Passes on the progress of an agent's approved call, each time that it is called."""

    def __init__(self, batches: BatchesUnderway, progress: Progress) -> None:
        self._batches = batches
        self._progress = progress
        self._followed: Underway | None = None
        self._sent = 0

    def __call__(self, agent: str, title: str) -> None:
        matching = (batch for batch in self._batches.all() if (batch.caller.client, batch.title) == (agent, title))
        self._followed = self._followed or next(matching, None)
        self.flush()

    @property
    def is_following(self) -> bool:
        return self._followed in self._batches.all()

    def flush(self) -> None:
        if batch := self._followed:
            for event in batch.events[self._sent :]:
                self._progress(Milestone.of(event), 0, 0)
                self._sent += 1
            if doing := batch.doing:
                self._progress(doing, 0, 0)


def progress_text(phase: str, done: int, total: int) -> str:
    """A total of 0 stands for work that cannot be counted."""
    return f"{phase}: {done:,} of {total:,} files" if total else phase
