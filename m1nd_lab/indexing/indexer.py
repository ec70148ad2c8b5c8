"""The one writer of snapshots."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path

from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.indexing import entries as saving
from m1nd_lab.indexing.tracking import ChangeTracker, Disk
from m1nd_lab.indexing.update import Progress, Update
from m1nd_lab.resolve.layout import Paths
from m1nd_lab.source.roots import Place, Root, Roots
from m1nd_lab.store.cache import Cache
from m1nd_lab.store.folders import StateFolder, project_key

_CHANGES_WORTH_SAVING = 100


@dataclass(frozen=True)
class Index:
    """A snapshot with the roots that it was read from."""

    roots: Roots
    snapshot: Snapshot


@dataclass(frozen=True)
class Loaded:
    """What loading a root did. `after` holds no file of that root if there was nothing to index."""

    root: Root
    before: Index
    after: Index
    parsed: int
    adopted: bool


class Indexer:
    """Builds the next snapshot beside the current one and swaps it in. Reading `current` takes no lock."""

    def __init__(self, state: StateFolder, executor: Executor | None, *, auto_refresh: bool) -> None:
        self.current = Index(Roots(state.path), Snapshot({}, {}, generation=0))
        self.cache = Cache(state.cache / "files.sqlite")
        self.auto_refresh = auto_refresh
        self.saved_at: float | None = None
        self._state = state
        self._executor = executor
        self._lock = threading.Lock()
        self._tracker = ChangeTracker(state.run, watch=auto_refresh)
        self._entries: dict[str, saving.Entry] = {}
        self._paths = Paths((), {})
        self._unsaved = 0

    @property
    def freshness(self) -> str:
        return "pinned" if not self.auto_refresh else "watcher" if self._tracker.is_watching else "sweep"

    def refresh(self, progress: Progress) -> Index:
        """Return an index that holds every write that ended before this call, unless the graph is pinned."""
        if self.auto_refresh and self.current.roots.loaded:
            with self._lock:
                if disk := self._tracker.look(self.current.roots):
                    self._adopt(*self._build(self.current.roots, disk, progress))
        return self.current

    def load(self, make_root: Callable[[Roots], Root], progress: Progress, *, reparse: bool = False) -> Loaded:
        """Add a root or read it again. If it has nothing to index, the graph stays as it was."""
        with self._lock:
            before = self.current
            root = make_root(before.roots)
            roots = before.roots.with_root(root)
            if not before.roots.loaded:
                self._restore(root.path)

            def belongs(path: str) -> bool:
                return roots.owner_of(path) is root

            after, update, paths = self._build(
                roots, self._tracker.sweep(roots), progress, belongs if reparse else None
            )
            adopted = any(belongs(path) for path in after.snapshot.files) or not before.snapshot.files
            if adopted:
                self._adopt(after, update, paths)
            return Loaded(root, before, after, update.parsed, adopted)

    def include(self, places: Sequence[Place], progress: Progress) -> Index:
        """Index hidden or dependency paths of loaded roots, which are left out by default."""
        with self._lock:
            roots = self.current.roots
            for root in roots.loaded:
                names = {place.relative for place in places if place.root.path == root.path}
                roots = roots.with_root(replace(root, included=root.included | names))
            self._adopt(*self._build(roots, self._tracker.sweep(roots), progress))
            return self.current

    def close(self) -> None:
        with self._lock:
            self._tracker.close()
            self._save()
            self.cache.close()

    def _build(
        self, roots: Roots, disk: Disk, progress: Progress, reparse: Callable[[str], bool] | None = None
    ) -> tuple[Index, Update, Paths]:
        update = Update(self._entries, self.cache, self._executor, progress)
        update.read(roots, disk, reparse)
        paths, snapshot = self._paths, self.current.snapshot
        files = {path for path, entry in update.entries.items() if entry.graph}
        if files != paths.files or _names(roots) != paths.roots:
            paths = Paths(files, _names(roots))
        if update.changed or paths is not self._paths:
            update.link(self._paths, paths)
        skipped = disk.listing.skipped | {path: entry.reason for path, entry in update.entries.items() if entry.reason}
        if update.changed or roots != self.current.roots or skipped != snapshot.skipped:
            graphs = {path: entry.graph for path, entry in update.entries.items() if entry.graph}
            snapshot = Snapshot(graphs, skipped, snapshot.generation + 1)
        return Index(roots, snapshot), update, paths

    def _adopt(self, index: Index, update: Update, paths: Paths) -> None:
        self._entries, self._paths, self.current = update.entries, paths, index
        self._tracker.confirm()
        self._unsaved += len(update.changed)
        if self._unsaved >= _CHANGES_WORTH_SAVING or self.saved_at is None:
            self._save()

    def _restore(self, root: Path) -> None:
        file = self._graph_file(root)
        saved = saving.load(file)
        self._entries = saved.entries
        self._paths = Paths({path for path, entry in saved.entries.items() if entry.graph}, saved.roots)
        self.saved_at = file.stat().st_mtime if saved.entries else None

    def _save(self) -> None:
        roots = self.current.roots.loaded
        if self._unsaved and roots and saving.save(self._graph_file(roots[0].path), self._paths.roots, self._entries):
            self._unsaved, self.saved_at = 0, time.time()

    def _graph_file(self, root: Path) -> Path:
        return self._state.cache / f"{project_key(root)}.graph"


def _names(roots: Roots) -> dict[str, str]:
    return {root.prefix: root.path.name for root in roots.loaded}
