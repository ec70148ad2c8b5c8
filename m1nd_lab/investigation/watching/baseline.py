"""The code as the daemon last saw it, which all of a project's processes share and a restart keeps.

The store has each file's digest. The cache has the source, without which an old line could not be read.
"""

import os
import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from m1nd_lab.graph.model import FileGraph, syntax_error_in
from m1nd_lab.indexing.update import Progress
from m1nd_lab.indexing.versions import Version
from m1nd_lab.source.decoding import digest
from m1nd_lab.store.cache import Cache
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

_FILES_PER_WRITE = 200
_REVISION = "watched files"


class Seen(Record, frozen=True, array_like=True):
    """`sound` is the digest of its last version without a syntax error, if it ever had one."""

    path: str
    root: str
    digest: str
    sound: str | None


class StillChanging(Exception):
    """A file was written again after the graph took it in."""


def has_syntax_error(part: FileGraph) -> bool:
    return bool(syntax_error_in(part.problem))


@dataclass(frozen=True)
class Change:
    """What a finder judges. `was` has the last sound digest of each changed file, or None if it had none.

    `held` has the same for every file that has stopped parsing, in this change or an earlier one.
    """

    disk: Version
    was: Mapping[str, str | None]
    held: Mapping[str, str]
    added: Collection[str]
    progress: Progress

    @cached_property
    def after(self) -> Version:
        """The disk with each held file as it last parsed, so that a half-typed line removes no symbol."""
        return self._with(self.disk, self.held) or self.disk

    @cached_property
    def before(self) -> Version:
        """A file whose earlier source is lost counts as unchanged."""
        return self.after.with_files(_sources(self.disk.cache, self.edited), self.progress)

    @cached_property
    def edited(self) -> dict[str, str | None]:
        """Those of `was` that differ in `after`."""
        files = self.after.snapshot.files
        return {path: old for path, old in self.was.items() if old != (files[path].digest if path in files else None)}

    @property
    def lost(self) -> list[str]:
        """The changed source files whose earlier text the cache no longer has."""
        files, kept = self.disk.snapshot.files, _sources(self.disk.cache, self.was)
        return [path for path in self.was if path not in kept and path in files and files[path].parsed]

    def undone(self, digests: Mapping[str, str | None]) -> Version | None:
        """`after`, with some files as they once were. None if one of them is lost."""
        return self._with(self.after, digests)

    def _with(self, version: Version, digests: Mapping[str, str | None]) -> Version | None:
        sources = _sources(version.cache, digests)
        return version.with_files(sources, self.progress) if len(sources) == len(digests) else None


class Baseline:
    """Whoever uses it holds the daemon's lock."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._shelf = Shelf(store, "watched file", Seen)
        self._read: tuple[int, dict[str, Seen]] = 0, {}

    def files(self) -> dict[str, Seen]:
        revision = self._store.setting(_REVISION, 0)
        if revision != self._read[0]:
            self._read = revision, {seen.path: seen for seen in self._shelf.all()}
        return self._read[1]

    def enter(self, disk: Version, paths: Collection[str], *, afresh: bool = False) -> None:
        """Take these files as they are now. `afresh` forgets all that was known."""
        if not paths and not afresh:
            return
        with self._shelf.locked():
            known = self.files()
            for path in known if afresh else ():
                self._shelf.delete(path)
            files = {} if afresh else dict(known)
            for path in paths:
                if part := disk.snapshot.files.get(path):
                    earlier = files[path].sound if path in files else None
                    sound = earlier if has_syntax_error(part) else part.digest
                    files[path] = self._shelf.put(path, Seen(path, root_of(disk, path), part.digest, sound))
                elif files.pop(path, None):
                    self._shelf.delete(path)
            self._store.set_setting(_REVISION, self._read[0] + 1)


def root_of(disk: Version, path: str) -> str:
    return os.fspath(disk.roots.owner_of(path).path)


def keep_sources(disk: Version, paths: Iterable[str], progress: Progress) -> None:
    """Of a plain text file the graph has no symbol, so its digest is enough."""
    files = disk.snapshot.files
    wanted = [path for path in paths if path in files and (files[path].parsed or disk.entries[path].settings)]
    for start in range(0, len(wanted), _FILES_PER_WRITE):
        progress("Remembering", start, len(wanted))
        read = (disk.data(path) for path in wanted[start : start + _FILES_PER_WRITE])
        disk.cache.put({f"source {digest(data)}": zlib.compress(data, 1) for data in read if data is not None})


def pinned(disk: Version, paths: Iterable[str]) -> Version:
    """With these files read now, so that a later save cannot mix new lines with this graph."""
    files = disk.snapshot.files
    contents = {path: disk.data(path) for path in paths if path in files}
    if any(data is None or digest(data) != files[path].digest for path, data in contents.items()):
        raise StillChanging
    return replace(disk, contents=contents)


def _sources(cache: Cache, digests: Mapping[str, str | None]) -> dict[str, bytes | None]:
    """Without those that the cache lacks."""
    kept = cache.get(f"source {known}" for known in digests.values() if known)
    return {
        path: zlib.decompress(kept[f"source {known}"]) if known else None
        for path, known in digests.items()
        if not known or f"source {known}" in kept
    }
