"""The one writer of snapshots."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.indexing import entries as saving
from m1nd_lab.indexing.generations import Generations
from m1nd_lab.indexing.heap import collector_paused, release_free_memory
from m1nd_lab.indexing.stated_files import StatedFiles, text_part
from m1nd_lab.indexing.tracking import ChangeTracker, Disk
from m1nd_lab.indexing.update import Progress, Update
from m1nd_lab.indexing.versions import Version
from m1nd_lab.languages.registry import LANGUAGES
from m1nd_lab.resolve.layout import Paths, root_facts
from m1nd_lab.source.decoding import Text
from m1nd_lab.source.listing import Stamp, list_files
from m1nd_lab.source.reading import Reader
from m1nd_lab.source.roots import Place, Root, Roots
from m1nd_lab.store.cache import Cache
from m1nd_lab.store.folders import StateFolder, project_key

_CHANGES_WORTH_SAVING = 100
_DEFINITIONS_ONLY = [name for name, language in LANGUAGES.items() if not language.resolves_calls]


@dataclass(frozen=True)
class Index:
    """A snapshot with the roots that it was read from."""

    roots: Roots
    snapshot: Snapshot
    stated: StatedFiles = field(default_factory=StatedFiles)
    closed: frozenset[str] = frozenset()  # Files of the snapshot that no root offers, and that are never read.
    restored_from: str | None = None  # When it was saved, if the snapshot comes from `persist`.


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

    def __init__(
        self, state: StateFolder, generations: Generations, executor: Executor | None, *, auto_refresh: bool
    ) -> None:
        self.current = Index(Roots(state.path), Snapshot({}, {}, generation=0))
        self.cache = Cache(state.cache / "files.sqlite")
        self.auto_refresh = auto_refresh
        self.saved_at: float | None = None
        self._state = state
        self._generations = generations
        self._executor = executor
        self._lock = threading.Lock()
        self._tracker = ChangeTracker(state.run, watch=auto_refresh)
        self._entries: dict[str, saving.Entry] = {}
        self._paths = Paths((), {})
        self._unsaved = 0
        self._reader = Reader()

    @property
    def is_pinned(self) -> bool:
        return not self.auto_refresh or self.current.restored_from is not None

    @property
    def freshness(self) -> str:
        return "pinned" if self.is_pinned else "watcher" if self._tracker.is_watching else "sweep"

    def refresh(self, progress: Progress) -> Index:
        """Return an index that holds every write that ended before this call, unless the graph is pinned."""
        if not self.is_pinned:
            with self._lock:
                if not self.is_pinned and (disk := self._look()):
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
            adopted = any(entry.graph and belongs(path) for path, entry in update.entries.items())
            adopted = adopted or not before.snapshot.files
            if adopted:
                self._adopt(after, update, paths)
            return Loaded(root, before, after, len(update.parsed), adopted)

    def replace_roots(
        self, change: Callable[[Roots], Roots], progress: Progress, reparse: Callable[[str], bool] | None = None
    ) -> set[str]:
        """Load and drop any number of roots in one step. Returns the files that were parsed."""
        with self._lock:
            before = self.current.roots
            roots = change(before)
            if not before.loaded:
                self._restore(roots.loaded[0].path)
            after, update, paths = self._build(roots, self._tracker.sweep(roots), progress, reparse)
            self._unsaved += roots != before and bool(before.loaded)
            self._adopt(after, update, paths)
            return update.parsed

    def include(self, places: Sequence[Place], progress: Progress) -> Index:
        """Index hidden or dependency paths of loaded roots, which are left out by default. A pin holds for the rest."""
        with self._lock:
            if self.current.restored_from:
                return self.current
            roots = self.current.roots
            for root in roots.loaded:
                names = {place.relative for place in places if place.root.path == root.path}
                roots = roots.with_root(replace(root, included=root.included | names))
            disk = self._tracker.sweep(roots)
            if self.is_pinned:
                disk = self._pinned_but_for(places, disk)
            self._adopt(*self._build(roots, disk, progress))
            return self.current

    def take_in(self, places: Sequence[Place], progress: Progress) -> None:
        """Bring these files up to date, also in a graph that does not refresh by itself."""
        if self.auto_refresh:
            self.refresh(progress)
            return
        with self._lock:
            roots = self.current.roots
            self._adopt(*self._build(roots, self._pinned_but_for(places, self._tracker.sweep(roots)), progress))

    def state(self, change: Callable[[Index], StatedFiles | None], progress: Progress) -> Index:
        """Change the stated graphs, given the index with the code as it is now. None changes nothing."""
        with self._lock:
            roots = self.current.roots
            disk = self._tracker.sweep(roots)
            index = self._build(roots, disk, progress)[0]
            if stated := change(index):
                self._adopt(*self._build(roots, disk, progress, stated=stated))
            return self.current

    def restore(self, make_snapshot: Callable[[int], Snapshot], saved_at: str) -> Index:
        """Swap in a saved snapshot, given its generation. It stays until a root or a graph is loaded."""
        with self._lock:
            before = self.current
            snapshot = make_snapshot(before.snapshot.generation + 1)
            offered = list_files(before.roots).files.keys() | (before.stated.graphs.keys() - before.stated.closed)
            closed = frozenset(snapshot.files.keys() - offered)
            stated = StatedFiles(snapshot.stated, closed.intersection(snapshot.stated))
            self.current = Index(before.roots, snapshot, stated, closed, saved_at)
            return self.current

    def work_tree(self, progress: Progress) -> Version:
        """The code as it is on disk, to derive other versions from. A pinned graph stays as it is."""
        self.refresh(progress)
        with self._lock:
            index, entries, paths = self.current, self._entries, self._paths
            if self.is_pinned:
                index, update, paths = self._build(index.roots, self._tracker.sweep(index.roots), progress)
                entries = update.entries
        return Version(index.roots, index.snapshot, entries, paths, self.cache, self._executor).without_stated()

    def flush(self) -> None:
        with self._lock:
            self._save()

    def close(self) -> None:
        with self._lock:
            self._tracker.close()
            self._save()
            self.cache.close()

    def _look(self) -> Disk | None:
        """The disk, if it may have changed. A stated graph's file can lie where no watcher listens."""
        index = self.current
        disk = self._tracker.look(index.roots) if index.roots.loaded else None
        texts = index.stated.texts(index.roots, self._reader)
        if disk is None and _differ(texts, index.snapshot):
            return self._tracker.sweep(index.roots)
        return disk

    def _pinned_but_for(self, places: Sequence[Place], disk: Disk) -> Disk:
        """The disk as the graph last saw it, and as it is now at these places."""

        def is_wanted(path: str) -> bool:
            return any(f"{path}/".startswith(f"{place.path}/") for place in places)

        # An entry is kept if it is listed with its own stamp, even where that is None.
        files = {path: cast("Stamp", entry.stamp) for path, entry in self._entries.items() if not is_wanted(path)}
        files |= {path: stamp for path, stamp in disk.listing.files.items() if is_wanted(path)}
        skipped = {path: reason for path, reason in self.current.snapshot.skipped.items() if not is_wanted(path)}
        skipped |= {path: reason for path, reason in disk.listing.skipped.items() if is_wanted(path)}
        return Disk(replace(disk.listing, files=files, skipped=skipped))

    @collector_paused()
    def _build(
        self,
        roots: Roots,
        disk: Disk,
        progress: Progress,
        reparse: Callable[[str], bool] | None = None,
        stated: StatedFiles | None = None,
    ) -> tuple[Index, Update, Paths]:
        paths, snapshot = self._paths, self.current.snapshot
        with closing(Update(self._entries, self.cache, self._executor, progress)) as update:
            update.read(roots, disk, reparse)
            files = update.files
            if files != paths.files or root_facts(roots) != paths.roots:
                paths = Paths(files, root_facts(roots))
            if update.changed or paths is not self._paths:
                update.link(self._paths, paths)
        skipped = disk.listing.skipped | {path: entry.reason for path, entry in update.entries.items() if entry.reason}
        stated = (stated or self.current.stated).under(roots)
        stated = replace(stated, closed=stated.closed - files)
        texts = {path: text for path, text in stated.texts(roots, self._reader).items() if path not in files}
        is_other = self.current.restored_from or (roots, stated) != (self.current.roots, self.current.stated)
        if update.changed or is_other or skipped != snapshot.skipped or _differ(texts, snapshot):
            graphs = {path: entry.graph for path, entry in update.entries.items() if entry.graph}
            graphs |= {path: text_part(path, text) for path, text in texts.items()}
            generation = self._generations.after(snapshot.generation, graphs)
            snapshot = Snapshot(graphs, skipped, generation, stated.graphs.values(), _DEFINITIONS_ONLY)
        return Index(roots, snapshot, stated, stated.closed), update, paths

    def _adopt(self, index: Index, update: Update, paths: Paths) -> None:
        self._entries, self._paths, self.current = update.entries, paths, index
        self._tracker.confirm()
        self._unsaved += len(update.changed)
        if self._unsaved >= _CHANGES_WORTH_SAVING or self.saved_at is None:
            self._save()
        if update.changed:
            release_free_memory()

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


def _differ(texts: Mapping[str, Text], snapshot: Snapshot) -> bool:
    return any(text.digest != snapshot.files[path].digest for path, text in texts.items())
