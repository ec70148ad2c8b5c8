"""The thread that waits for the disk to change, and then for it to rest."""

import atexit
import threading
import time
from collections.abc import Callable
from pathlib import Path

from m1nd_lab.indexing.tracking import ChangeTracker
from m1nd_lab.source.listing import Listing
from m1nd_lab.source.roots import Roots

_REST_SECONDS = 0.25  # An editor, a formatter or git writes in bursts.
_LONGEST_BURST_SECONDS = 5
_IDLE_FACTOR = 20  # A look at the disk is followed by this many times its length in rest.
_LONGEST_NAP_SECONDS = 1  # Another process may change the setting.
_RETRY_SECONDS = 5


class Stopped(Exception):
    """Ends a tick that is under way when its thread is told to stop."""


class Listener:
    """`interval` gives the seconds between two looks, or None to end. `wake` is told whether the disk changed."""

    def __init__(
        self,
        cookies: Path,
        roots: Callable[[], Roots],
        interval: Callable[[], float | None],
        wake: Callable[["Listener", bool], None],
        rest_seconds: float = _REST_SECONDS,
    ) -> None:
        self._rest_seconds = rest_seconds
        self.error: str | None = None
        self.due = time.time()
        self._tracker = ChangeTracker(cookies, watch=True)
        self._roots = roots
        self._interval = interval
        self._wake = wake
        self._listing: Listing | None = None
        self._backend = "poll"
        self._ready = threading.Event()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="m1nd-daemon", daemon=True)
        self._thread.start()
        atexit.register(self.stop)  # The interpreter must not end under the watcher's native code.

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    @property
    def backend(self) -> str:
        self._ready.wait()
        return self._backend

    def progress(self, phase: str, done: int, total: int) -> None:
        if self._stopped.is_set():
            raise Stopped

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _run(self) -> None:
        looked, least_rest, has_changed = time.time(), 0.0, True
        try:
            while not self._stopped.is_set():
                try:
                    if self._listing is None:
                        self._has_changed()
                        self._ready.set()
                    if (interval := self._interval()) is None:
                        return
                    self.due = looked + max(interval, least_rest)
                    if (left := self.due - time.time()) > 0:
                        self._stopped.wait(min(left, _LONGEST_NAP_SECONDS))
                        continue
                    started = time.monotonic()
                    has_changed |= self._has_changed()
                    least_rest = 0 if self._tracker.is_watching else _IDLE_FACTOR * (time.monotonic() - started)
                    if has_changed:
                        self._await_rest()
                    self._wake(self, has_changed)
                    looked, has_changed, self.error = time.time(), False, None
                except Stopped:
                    return
                except Exception as error:  # Raised here, it would be printed into whichever cell ran last.
                    self.error = f"{type(error).__name__}: {error}"
                    self._ready.set()
                    self._stopped.wait(_RETRY_SECONDS)
        finally:
            self._ready.set()
            self._tracker.close()
            atexit.unregister(self.stop)

    def _has_changed(self) -> bool:
        disk = self._tracker.look(self._roots())
        self._tracker.confirm()
        self._backend = "inotify" if self._tracker.is_watching else "poll"
        if disk is None:
            return False
        before, self._listing = self._listing, disk.listing
        return bool(disk.written) or before is None or before.files != disk.listing.files

    def _await_rest(self) -> None:
        deadline = time.monotonic() + _LONGEST_BURST_SECONDS
        while time.monotonic() < deadline:
            if self._stopped.wait(self._rest_seconds):
                raise Stopped
            if not self._has_changed():
                return
