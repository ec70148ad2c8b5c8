"""The watch on a project. Its setting, baseline and alerts are in the store, so any process may run the next tick."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from m1nd_lab.indexing.update import Progress
from m1nd_lab.indexing.versions import Version
from m1nd_lab.investigation.journal import Journal, now_ms
from m1nd_lab.investigation.watching.baseline import StillChanging
from m1nd_lab.investigation.watching.listener import Listener
from m1nd_lab.investigation.watching.ticks import Tick, Ticks
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.operations import Operations
from m1nd_lab.source.roots import Roots
from m1nd_lab.store.database import Store
from m1nd_lab.store.durable import locked
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

Trigger = Literal["manual", "watch_event", "traffic"]

_KEY = "watch"
_ATTEMPTS = 3
_MOST_UNJUDGED = 20


class Watch(Record, frozen=True):
    """`folders` are absolute, and none means every root. `unjudged` are the files of `Tick.lost` since the start."""

    active: bool = False
    folders: list[str] = []
    poll_interval_ms: int = 500
    tracked_files: int | None = None
    tick_count: int = 0
    last_tick_ms: int | None = None
    last_tick_trigger: Trigger | None = None
    unjudged: list[str] = []


class Daemon:
    """Without `cookies`, the folder that a file watcher needs, it starts no thread and ticks only in calls."""

    def __init__(
        self,
        store: Store,
        journal: Journal,
        ticks: Ticks,
        cookies: Path | None,
        roots: Callable[[], Roots],
        work_tree: Callable[[Progress], Version],
    ) -> None:
        self.ticks = ticks
        self._store = store
        self._journal = journal
        self._cookies = cookies
        self._roots = roots
        self._work_tree = work_tree
        self._watches = Shelf(store, "watch", Watch)
        self._operations = Operations()
        self._listener: Listener | None = None
        self._listener_lock = threading.Lock()
        self._is_behind = False
        self._seq = 0

    @property
    def watch(self) -> Watch:
        return self._watches.get(_KEY) or Watch()

    def listener(self) -> Listener | None:
        """This process's thread, which is started here if the watch is on, whoever turned it on."""
        with self._listener_lock:
            if not (self._cookies and self.watch.active and self._roots().loaded):
                return None
            if not (self._listener and self._listener.is_alive):
                self._listener = Listener(self._cookies, self._roots, self._interval, self._wake)
            return self._listener

    def start(self, folders: Sequence[str], poll_interval_ms: int, progress: Progress) -> Watch:
        """Starting again on the same folders keeps the baseline, and with it what is yet to be found."""
        if (watch := self.watch).active and watch.folders != list(folders):
            self.tick("manual", None, progress)
        with self._alone():
            watch = self.watch
            if not watch.active or watch.folders != list(folders):
                with self._at_rest():
                    self.ticks.begin(self._work_tree(progress), folders, progress)
                watch = replace(watch, tracked_files=self.ticks.tracked_files)
            watch = replace(watch, active=True, folders=list(folders), poll_interval_ms=poll_interval_ms, unjudged=[])
            return self._watches.put(_KEY, watch)

    def stop(self) -> Watch:
        watch = self._watches.update(_KEY, lambda watch: replace(watch, active=False))
        self._end_thread()
        return watch or Watch()

    def close(self) -> None:
        """End the thread, and leave the setting as it is."""
        self._cookies = None
        self._end_thread()

    def deferred_reason(self) -> str | None:
        operations = (self._operations.under_way(root.path) for root in self._roots().loaded)
        return next((f"a git {operation} is in progress" for operation in operations if operation), None)

    def tick(self, trigger: Trigger, max_files: int | None, progress: Progress) -> Tick:
        with self._alone():
            watch, seq = self.watch, self._journal.last_seq()
            tick = self._tick(watch, max_files, progress) if watch.active and self._roots().loaded else Tick()
            waiting = tick.changed_count + tick.deleted_count > len(tick.changed) + len(tick.deleted)
            self._is_behind, self._seq = bool(tick.deferred_reason) or waiting, seq
            if watch.active and not tick.deferred_reason:
                with self._store.transaction(flush=False):
                    watch = replace(self.watch, last_tick_ms=now_ms(), last_tick_trigger=trigger)
                    watch = replace(watch, unjudged=sorted({*watch.unjudged, *tick.lost})[:_MOST_UNJUDGED])
                    tracked = self.ticks.tracked_files
                    self._watches.put(_KEY, replace(watch, tick_count=watch.tick_count + 1, tracked_files=tracked))
            return tick

    def _tick(self, watch: Watch, max_files: int | None, progress: Progress) -> Tick:
        for _ in range(_ATTEMPTS):
            disk = None if self.deferred_reason() else self._work_tree(progress)
            if (reason := self.deferred_reason()) or disk is None:
                return Tick(deferred_reason=reason or "git was at work")
            try:
                return self.ticks.run(disk, watch.folders, max_files, progress)
            except StillChanging:
                continue
        return Tick(deferred_reason="files are still being written")

    def _interval(self) -> float | None:
        watch = self.watch
        return watch.poll_interval_ms / 1000 if watch.active else None

    def _wake(self, listener: Listener, has_changed: bool) -> None:
        if has_changed or self._is_behind:
            self.tick("watch_event", None, listener.progress)
        elif (seq := self._journal.last_seq()) != self._seq:
            if self.ticks.may_end_by_a_call():
                self.tick("traffic", None, listener.progress)
            self._seq = seq

    def _end_thread(self) -> None:
        with self._listener_lock:
            if self._listener:
                self._listener.stop()
            self._listener = None

    def _alone(self) -> AbstractContextManager[None]:
        """One tick at a time, in all threads and processes, so that each starts from the baseline of the last."""
        return locked(self._store.path.parent / "watch")

    @contextmanager
    def _at_rest(self) -> Iterator[None]:
        try:
            yield
        except StillChanging:
            reason, hint = "Files are being written, so there is no baseline to take.", "Start again in a moment."
            raise Refusal("source_modified", reason, hint, call("daemon_status")) from None
