"""Knowing which files to look at again: by a watcher where one can be trusted, else by a sweep."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from m1nd_lab.source.git import rule_files
from m1nd_lab.source.listing import Listing, Stamp, is_settled, list_files, stamp_of
from m1nd_lab.source.roots import Roots
from m1nd_lab.source.watching import Watcher

_RULE_NAMES = (".gitignore", ".gitmodules")


@dataclass(frozen=True)
class Disk:
    """What is on disk, and the files that were written whatever their stamps say."""

    listing: Listing
    written: set[str] = field(default_factory=set)


class ChangeTracker:
    def __init__(self, cookies: Path, *, watch: bool) -> None:
        self._cookies = cookies
        self._may_watch = watch
        self._watcher: Watcher | None = None
        self._watched: set[str] = set()
        self._repositories: set[str] = set()
        self._rules: dict[Path, Stamp | None] = {}  # Ignore rules that lie where the watcher does not listen.
        self._rules_are_settled = True
        self._listing = Listing()
        self._listed_for: tuple[Roots, list[int | None]] | None = None
        self._in_step = False  # Whether the last look is in the graph, and the watcher has heard everything since.
        self._watcher_is_new = False

    @property
    def is_watching(self) -> bool:
        return self._watcher is not None

    def look(self, roots: Roots) -> Disk | None:
        """Return the state of the disk, or None if it is as last confirmed."""
        in_step = self._in_step
        written, reshaped = self._listen(roots)
        if in_step and self._watcher and not reshaped:
            if not written:
                self._in_step = True
                return None
            if (stamps := _stamps(roots, written)) is not None:
                self._listing = replace(self._listing, files=self._listing.files | stamps)
                return Disk(self._listing, written)
        return self._list(roots, written)

    def sweep(self, roots: Roots) -> Disk:
        return self._list(roots, self._listen(roots)[0])

    def confirm(self) -> None:
        """Note that the last look is now in the graph."""
        self._in_step = not self._watcher_is_new  # A new watcher missed what was written during the sweep.

    def close(self) -> None:
        if self._watcher:
            self._watcher.close()
        self._watcher, self._watched = None, set()

    def _listen(self, roots: Roots) -> tuple[set[str], bool]:
        self._in_step = self._watcher_is_new = False
        touched = self._watcher.changes() if self._watcher else None
        subject = roots, [_inode(root.path) for root in roots.loaded]
        # A folder that was replaced has lost its watch.
        replaced = any(path in self._watched and not only_modified for path, only_modified in (touched or {}).items())
        if self._watcher and (touched is None or replaced or subject != self._listed_for):
            self.close()
        self._listed_for = subject
        written, reshaped = self._classify(roots, touched or {})
        return written, self._rules_changed() or reshaped

    def _rules_changed(self) -> bool:
        before, were_settled = self._rules, self._rules_are_settled
        self._rules = {file: _stamp(file) for file in before}
        self._rules_are_settled = all(is_settled(stamp) for stamp in self._rules.values() if stamp)
        return self._rules != before or not were_settled

    def _list(self, roots: Roots, written: set[str]) -> Disk:
        self._listing = list_files(roots)
        if self._may_watch and (self._listing.folders, self._listing.repositories) != (
            self._watched,
            self._repositories,
        ):
            self._watch(roots)
        return Disk(self._listing, written)

    def _watch(self, roots: Roots) -> None:
        self.close()
        self._watched, self._repositories = self._listing.folders, self._listing.repositories
        self._watcher = Watcher.start(self._watched, self._cookies)
        tops = {*(root.path for root in roots.loaded), *map(Path, self._repositories)} if self._watcher else ()
        self._rules = {file: None for top in tops for file in rule_files(top)}
        self._watcher_is_new = True

    def _classify(self, roots: Roots, touched: dict[str, bool]) -> tuple[set[str], bool]:
        """Which known files were written, and whether the set of files may have changed."""
        written, reshaped = set(), False
        for absolute, only_modified in touched.items():
            if place := roots.find(Path(absolute)):
                path, skipped = place.path, self._listing.skipped
                if path in self._listing.files:
                    written.add(path)
                known = path in self._listing.files or path in skipped or f"{path}/" in skipped
                is_plain_write = (
                    known and only_modified and not path.endswith(_RULE_NAMES) and not os.path.isdir(absolute)
                )
                came_and_went = not known and not os.path.lexists(absolute)
                reshaped |= not (is_plain_write or came_and_went)
        return written, reshaped


def _stamps(roots: Roots, paths: set[str]) -> dict[str, Stamp] | None:
    try:
        return {path: stamp_of(os.lstat(roots.absolute(path))) for path in paths}
    except OSError:
        return None


def _stamp(file: Path) -> Stamp | None:
    try:
        return stamp_of(file.stat())
    except OSError:
        return None


def _inode(folder: Path) -> int | None:
    try:
        return folder.stat().st_ino
    except OSError:
        return None
