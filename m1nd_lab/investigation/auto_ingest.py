"""Keeping folders of documents in step with the graph, by comparing their content with a manifest."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from m1nd_lab.indexing.update import Progress
from m1nd_lab.investigation.document_finding import NOT_LIGHT, PRIVATE, find_documents
from m1nd_lab.investigation.document_sources import source_of
from m1nd_lab.investigation.document_ties import Baselines, Ties
from m1nd_lab.investigation.documents import Documents
from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.investigation.watching.listener import Listener
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.source.listing import Stamp, list_files
from m1nd_lab.source.reading import Reader
from m1nd_lab.source.roots import Root, Roots
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

Format = Literal["light", "universal"]

_KEY = "current"
_RECENT_EVENTS = 20
_SECONDS_BETWEEN_LOOKS = 0.25
_BY_RULE = (NOT_LIGHT, PRIVATE, "git-ignored", "dotfile", "symbolic link")


class DocumentEvent(Record, frozen=True):
    at_ms: int
    path: str
    action: Literal["ingested", "removed", "failed"]
    detail: str | None = None


class Watch(Record, frozen=True):
    """`manifest` has the digest of each file that is in the graph, and `errors` the cause of each that is not."""

    running: bool = False
    roots: list[str] = []
    formats: list[Format] = []
    debounce_ms: int = 200
    namespace: str | None = None
    manifest: dict[str, str] = {}
    errors: dict[str, str] = {}
    skipped_count: int = 0
    ingests_applied: int = 0
    removals_applied: int = 0
    events_seen: int = 0
    last_tick_ms: int | None = None
    recent_events: list[DocumentEvent] = []


class Tick(NamedTuple):
    ingested: list[str]
    removed: list[str]
    skipped: dict[str, str]
    errors: dict[str, str]


class AutoIngest:
    """Without a folder for `cookies` it starts no thread."""

    def __init__(
        self,
        store: Store,
        documents: Documents,
        baselines: Baselines,
        reader: Reader,
        ties: Callable[[Progress], Ties],
        cookies: Path | None,
    ) -> None:
        self.listener: Listener | None = None
        self._shelf = Shelf(store, "document watch", Watch)
        self._documents = documents
        self._baselines = baselines
        self._reader = reader
        self._ties = ties
        self._cookies = cookies
        self._lock = threading.Lock()
        self._stamps: dict[str, Stamp] = {}

    @property
    def watch(self) -> Watch:
        return self._shelf.get(_KEY) or Watch()

    def start(self, settings: Watch, progress: Progress) -> Tick:
        """The files of folders that are no longer named stay in the graph, and leave the manifest."""
        self.close()
        with self._lock:
            return self._tick(replace(settings, running=True), progress)

    def stop(self) -> bool:
        """Whether it was running."""
        self.close()
        with self._lock, self._shelf.locked():
            watch = self.watch
            self._shelf.put(_KEY, replace(watch, running=False))
        return watch.running

    def tick(self, progress: Progress) -> Tick:
        with self._lock:
            return self._tick(watch, progress) if (watch := self.watch).running else Tick([], [], {}, {})

    def listen(self, roots: Roots) -> None:
        def interval() -> float | None:
            return _SECONDS_BETWEEN_LOOKS if self.watch.running else None

        def wake(listener: Listener, has_changed: bool) -> None:
            if has_changed:
                self.tick(listener.progress)

        if self._cookies and (watch := self.watch).running:
            rest = watch.debounce_ms / 1000
            self.listener = Listener(self._cookies, lambda: _as_roots(roots, self.watch), interval, wake, rest)

    def waiting(self, roots: Roots) -> int:
        """How many files have been written, added or deleted since the last tick."""
        watch = self.watch
        now = list_files(_as_roots(roots, watch)).files if watch.running else self._stamps
        return len({path for path, _ in now.items() ^ self._stamps.items()})

    def close(self) -> None:
        if self.listener:
            self.listener.stop()
        self.listener = None

    def _tick(self, watch: Watch, progress: Progress) -> Tick:
        ties, known = self._ties(progress), self._documents.sources.all()
        stamps = list_files(_as_roots(ties.index.roots, watch)).files
        sources, manifest, left = {}, {}, dict[str, str]()
        for folder in watch.roots:
            taken, skipped = find_documents(ties.index, self._reader, Root(Path(folder)), watch.formats, progress)
            left |= skipped
            for path, (file, adapter) in taken.items():
                with suppress(Unreadable):
                    manifest[path] = self._reader.read(file).digest
                    sources[path] = source_of(path, file, adapter, watch.namespace)
        ingested = [p for p in manifest if watch.manifest.get(p) != manifest[p] or known.get(p) != sources[p]]
        removed = sorted(watch.manifest.keys() - manifest.keys())
        errors = {path: why for path, why in left.items() if why not in _BY_RULE and not path.endswith("/")}
        if ingested or removed:
            self._documents.sources.change(removed, {path: sources[path] for path in ingested})
            self._baselines.settle([one for one in self._documents.loaded() if one.path in sources], ties)
        now = now_ms()
        events = [
            *(DocumentEvent(now, path, "ingested") for path in ingested),
            *(DocumentEvent(now, path, "removed") for path in removed),
            *(DocumentEvent(now, path, "failed", why) for path, why in errors.items() if watch.errors.get(path) != why),
        ]
        after = replace(
            watch,
            manifest=manifest,
            errors=errors,
            skipped_count=len(left) - len(errors),
            ingests_applied=watch.ingests_applied + len(ingested),
            removals_applied=watch.removals_applied + len(removed),
            events_seen=watch.events_seen + len(events),
            last_tick_ms=now,
            recent_events=[*watch.recent_events, *events][-_RECENT_EVENTS:],
        )
        with self._shelf.locked():
            # Another process may have stopped it meanwhile. A first tick is the start itself.
            self._shelf.put(_KEY, replace(after, running=watch.last_tick_ms is None or self.watch.running))
        self._stamps = stamps
        return Tick(ingested, removed, {path: why for path, why in left.items() if path not in errors}, errors)


def _as_roots(roots: Roots, watch: Watch) -> Roots:
    folders = (Root(Path(folder), f"{number}/" * bool(number)) for number, folder in enumerate(watch.roots))
    return Roots(roots.state, tuple(folders))
