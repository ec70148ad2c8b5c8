"""One step from the old entries to new ones: read what changed, extract it, and link what it can affect."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from concurrent.futures import Executor

import numpy as np
from msgspec.structs import replace

from m1nd_lab.indexing.arrivals import NotParsedYet, Units, catalog_of, late_jobs, unit_of
from m1nd_lab.indexing.entries import Entry, engine_version, file_graph
from m1nd_lab.indexing.extraction import NOTEBOOK, Extraction, extract, extract_settings, unpack
from m1nd_lab.indexing.tracking import Disk
from m1nd_lab.indexing.workers import run_jobs
from m1nd_lab.languages.registry import is_settings, language_of
from m1nd_lab.resolve.catalog import input_of
from m1nd_lab.resolve.layout import Paths
from m1nd_lab.resolve.linking import link
from m1nd_lab.resolve.memo import input_key
from m1nd_lab.resolve.resolver import Resolver
from m1nd_lab.resolve.units import changed_inputs
from m1nd_lab.source.decoding import Unreadable, digest, is_notebook
from m1nd_lab.source.listing import Stamp, is_settled
from m1nd_lab.source.reading import read_bytes
from m1nd_lab.source.roots import Roots
from m1nd_lab.store.cache import Cache

Progress = Callable[[str, int, int], None]  # A phase, how much of it is done, and of how much.
_Source = Callable[[str], tuple[bytes, Stamp | None]]


def no_progress(phase: str, done: int, total: int) -> None:
    pass


class Update:
    """Works on a copy, so that an interrupt leaves the old entries whole. Finished parses stay in the cache."""

    def __init__(self, old: Mapping[str, Entry], cache: Cache, executor: Executor | None, progress: Progress) -> None:
        self.entries: dict[str, Entry] = {}
        self.changed: set[str] = set()
        self.parsed: set[str] = set()
        self._old = old
        self._cache = cache
        self._executor = executor
        self._progress = progress
        self._units = Units(self.entries)
        self._waiting: dict[str, list[str]] = {}
        self._batches = run_jobs({}, None)

    def read(self, roots: Roots, disk: Disk, reparse: Callable[[str], bool] | None) -> None:
        """Bring `entries` up to date with the disk, but for their links. `reparse` picks files that skip the cache."""
        unread: list[str] = []
        for path, stamp in disk.listing.files.items():
            known = self._old.get(path)
            if known and known.stamp == stamp and path not in disk.written and not (reparse and reparse(path)):
                self.entries[path] = known
            else:
                unread.append(path)
        self.changed = self._old.keys() - disk.listing.files.keys()
        self._read_all(unread, lambda path: read_bytes(roots.absolute(path)), reparse)

    def suppose(self, contents: Mapping[str, bytes | None]) -> None:
        """Like `read`, as if these files had these bytes, or were gone, and no other had changed."""
        self.entries.update((path, entry) for path, entry in self._old.items() if path not in contents)
        present = {path: data for path, data in contents.items() if data is not None}
        self.changed = self._old.keys() & (contents.keys() - present.keys())
        self._read_all(list(present), lambda path: (present[path], None), None)

    def _read_all(self, paths: list[str], source: _Source, reparse: Callable[[str], bool] | None) -> None:
        stale: list[str] = []
        plain: list[str] = []
        for path in paths:
            (stale if is_notebook(path) or language_of(path) else plain).append(path)
        jobs: dict[str, tuple[str, bytes]] = {}
        waiting: dict[str, list[str]] = defaultdict(list)
        for done, path in enumerate(stale):
            self._progress("Reading", done, len(stale))
            if job := self._read_file(source, path, force=bool(reparse and reparse(path))):
                key = f"{engine_version()} facts {job[0]} {self.entries[path].digest}"
                jobs[key] = job
                waiting[key].append(path)
        reusable = [key for key, paths in waiting.items() if not (reparse and any(map(reparse, paths)))]
        for key, packed in self._cache.get(reusable).items():
            self._take(waiting.pop(key), packed)
            del jobs[key]
        late = [] if self._old else late_jobs(jobs, waiting)
        # Largest first, so that no worker is left alone with a large one.
        early = sorted(jobs.keys() - late, key=lambda key: -len(jobs[key][1]))
        self._waiting = waiting
        self._units.expect(path for key in late for path in waiting[key])
        self._batches = run_jobs({key: jobs[key] for key in (*early, *late)}, self._executor)
        total, needed = sum(len(waiting[key]) for key in early), set(early)
        needed -= self._take_batch(next(self._batches, {})).keys()
        for path in plain:  # Meanwhile the workers are busy.
            self._read_file(source, path, force=bool(reparse and reparse(path)))
        while needed:
            needed -= self._take_batch(next(self._batches)).keys()
            self._progress("Parsing", min(len(self.parsed), total), total)

    @property
    def files(self) -> set[str]:
        """Those that have text."""
        return {path for path, entry in self.entries.items() if entry.graph} | self._units.late

    def link(self, before: Paths, after: Paths) -> None:
        """Link the changed files, and those whose links rest on something that changed."""
        parsed = {path for path, entry in self.entries.items() if entry.graph and entry.graph.parsed}
        unchanged = sorted(parsed - self.changed)
        ready = deque(sorted((parsed & self.changed) | self._readers(unchanged, before, after)))
        resolver = Resolver(self._units.__getitem__, after, self._units.catalog, self._settings)
        held_up: dict[str, list[str]] = defaultdict(list)  # By the late file that they need.
        done, total = 0, len(ready) + len(self._units.late)
        while ready or self._units.late:
            if not ready:
                for paths in self._take_batch(next(self._batches)).values():
                    ready += [waiter for path in paths for waiter in (path, *held_up.pop(path, ()))]
                continue
            self._progress("Resolving", done, total)
            try:
                self._link_file(resolver, ready[0])
                done += 1
            except NotParsedYet as awaited:
                held_up[awaited.path].append(ready[0])
            ready.popleft()
        # Freed here, they need not be walked by the collector.
        resolver.memo.clear()
        self._units.clear()

    def close(self) -> None:
        """Stop the workers."""
        self._batches.close()

    def _link_file(self, resolver: Resolver, path: str) -> None:
        entry = self.entries[path]
        if entry.graph and entry.graph.parsed:
            unit = self._units[path]
            resolver.catalog(unit.family)  # Better to wait now than halfway through.
            links, inputs = link(resolver, unit)
            keys = np.sort(np.fromiter(inputs, dtype="<u4", count=len(inputs)))
            self.entries[path] = replace(entry, graph=replace(entry.graph, links=links), inputs=keys.tobytes())

    def _take_batch(self, batch: Mapping[str, bytes]) -> dict[str, list[str]]:
        """Enter what workers made, and return its files by key."""
        self._cache.put(batch)
        taken = {key: self._waiting[key] for key in batch}
        for key, paths in taken.items():
            self._take(paths, batch[key])
            self._units.late.difference_update(paths)
            self.parsed.update(paths)
        return taken

    def _read_file(self, source: _Source, path: str, *, force: bool) -> tuple[str, bytes] | None:
        """Enter a file, and return the extraction job that it still needs, if any."""
        known = self._old.get(path)
        try:
            data, stamp = source(path)
        except Unreadable as error:
            self.entries[path] = Entry(None, reason=str(error))
            if self.entries[path] != known:
                self.changed.add(path)
            return None
        entry = Entry(stamp if stamp and is_settled(stamp) else None, digest(data))
        if known and known.digest == entry.digest and not force:
            self.entries[path] = replace(known, stamp=entry.stamp)
            return None
        self.entries[path] = entry
        self.changed.add(path)
        if is_notebook(path):
            return NOTEBOOK, data
        if language := language_of(path):
            return language.name, data
        if is_settings(path):
            extraction, settings = extract_settings(data, is_json=path.endswith(".json"))
            self.entries[path] = replace(entry, settings=settings)
        else:
            extraction = extract("text", data)
        self._enter(path, extraction, b"")
        return None

    def _take(self, paths: list[str], packed: bytes) -> None:
        extraction = unpack(packed)
        for path in paths:
            self._enter(path, extraction, packed)
            if unit := unit_of(self.entries[path], extraction):
                self._units[path] = unit
                keys = np.array([*unit.published, *sorted(unit.namespaces)], dtype="<u8")
                self.entries[path] = replace(self.entries[path], published=keys.tobytes())

    def _enter(self, path: str, extraction: Extraction, packed: bytes) -> None:
        entry = self.entries[path]
        if extraction.language is None:
            self.entries[path] = replace(entry, reason=extraction.facts.problem)
        else:
            self.entries[path] = replace(entry, graph=file_graph(path, entry.digest, extraction), extraction=packed)

    def _readers(self, unchanged: list[str], before: Paths, after: Paths) -> set[str]:
        if not unchanged:
            return set()
        keys = set() if after is before else after.changed_inputs(before)
        namespaces: set[int] = set()
        for path in self.changed:
            old, new = unit_of(self._old.get(path)), self._units.get(path)
            keys |= changed_inputs(old, new)
            namespaces |= (old.namespaces if old else set()) ^ (new.namespaces if new else set())
            if is_settings(path):
                keys.add(input_key("settings", path))
        if namespaces:
            earlier, catalog = catalog_of(self._old), catalog_of(self.entries)
            keys |= {input_of(key) for key in namespaces if earlier.has(key) != catalog.has(key)}
        if not keys:
            return set()
        blobs = [self.entries[path].inputs for path in unchanged]
        hits = np.flatnonzero(np.isin(np.frombuffer(b"".join(blobs), dtype="<u4"), np.array(list(keys), dtype="<u4")))
        ends = np.cumsum([len(blob) // 4 for blob in blobs])
        return {unchanged[file] for file in np.unique(np.searchsorted(ends, hits, side="right"))}

    def _settings(self, path: str) -> str | None:
        return self.entries[path].settings if path in self.entries else None
