"""One tick: from the baseline to the disk, and from the difference to alerts."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from m1nd_lab.indexing.update import Progress
from m1nd_lab.indexing.versions import Version
from m1nd_lab.investigation.watching.alerts import STALE_EVIDENCE, Alerts, Problem
from m1nd_lab.investigation.watching.baseline import Baseline, Change, has_syntax_error, keep_sources, pinned, root_of
from m1nd_lab.source.heads import Heads
from m1nd_lab.source.history import BULK_FILES
from m1nd_lab.source.roots import Roots
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

# Given a change and the standing problems of its kind, a finder returns all of that kind that there are now.
Finder = Callable[[Change, Sequence[Problem]], Iterable[Problem]]

_KEPT_OBSERVATIONS = 10_000
_TAKEN, _HEADS = "watched files taken", "watched commits"


class Tick(Record, frozen=True):
    """`changed` and `deleted` are the files that it took. `lost` are those whose earlier text was not at hand."""

    changed_count: int = 0
    deleted_count: int = 0
    changed: list[str] = []
    deleted: list[str] = []
    raised: list[str] = []
    resolved: list[str] = []
    lost: list[str] = []
    deferred_reason: str | None = None


class _Observation(Record, frozen=True, array_like=True):
    path: str
    time: int


class Ticks:
    """Whoever calls `begin` or `run` holds the daemon's lock."""

    def __init__(self, store: Store, alerts: Alerts, finders: Mapping[str, Finder]) -> None:
        self.tracked_files: int | None = None
        self._store = store
        self._alerts = alerts
        self._finders = finders
        self._baseline = Baseline(store)
        self._observations = Shelf(store, "observed change", _Observation)
        self._heads = Heads()
        self._token = f"sources of {store.path}"  # The cache is lost whole, and this with it.

    def observed(self) -> dict[str, list[int]]:
        """When each file was seen to change."""
        times: dict[str, list[int]] = {}
        for seen in self._observations.all():
            times.setdefault(seen.path, []).append(seen.time)
        return times

    def may_end_by_a_call(self) -> bool:
        """Rewriting a memory or a note mends its problem without touching the project's files."""
        return any(problem.kind == STALE_EVIDENCE for problem in self._alerts.standing())

    def begin(self, disk: Version, folders: Sequence[str], progress: Progress) -> None:
        """Take the present as the baseline, and look again at every alert that stands."""
        paths = list(filter(_within(disk.roots, folders), disk.snapshot.files))
        self._keep(disk, paths, progress)
        standing, files = self._alerts.standing(), self._baseline.files()
        problems = []
        if standing:
            change = self._change(disk, self._differing(disk, list(files)), progress)
            keys = {problem.key for problem in standing}
            problems = [problem for problem in self._problems(change) if problem.key in keys]
        with self._store.transaction():
            self._alerts.reconcile(problems)
            self._baseline.enter(disk, paths, afresh=True)
            self._store.set_setting(_TAKEN, [])
            self._has_head_moved(disk.roots)
        self.tracked_files = len(paths)

    def run(self, disk: Version, folders: Sequence[str], max_files: int | None, progress: Progress) -> Tick:
        """A change is always compared whole, or half of it would look broken.

        So while files wait, the baseline stays, and so do the alerts that arise in those files.
        """
        known, files = self._baseline.files(), disk.snapshot.files
        watched = list(filter(_within(disk.roots, folders), files.keys() | known.keys()))
        roots = {seen.root for seen in known.values()}
        # A root that was loaded since, or a file that is only ignored now, is no change to the code.
        silent = {p for p in watched if p not in known and known and root_of(disk, p) not in roots}
        differing = self._differing(disk, watched)
        silent |= {path for path in differing if path not in files and os.path.lexists(disk.roots.absolute(path))}
        paths = [path for path in differing if path not in silent]
        done = set(self._store.setting(_TAKEN, []))
        due = [path for path in paths if _version_of(disk, path) not in done]
        taken, waiting = due[:max_files], set(due[len(due[:max_files]) :])

        change = self._change(disk, paths, progress)
        lost = change.lost
        self._keep(change.disk, [*paths, *silent] if disk.cache.get([self._token]) else watched, progress)
        keys = {problem.key for problem in self._alerts.standing()}
        problems = [p for p in self._problems(change) if p.key in keys or p.file not in waiting]
        with self._store.transaction(flush=bool(paths)):
            raised, resolved = self._alerts.reconcile(problems)
            self._baseline.enter(disk, silent if waiting else [*paths, *silent])
            self._store.set_setting(_TAKEN, [_version_of(disk, p) for p in paths if waiting and p not in waiting])
            # What a checkout or a pull brings is in the commits already.
            if not self._has_head_moved(disk.roots) and len(paths) <= BULK_FILES:
                self._observe(disk.roots, taken)
        self.tracked_files = sum(path in files for path in watched)
        present = sum(path in files for path in due)
        changed, deleted = [path for path in taken if path in files], [path for path in taken if path not in files]
        return Tick(present, len(due) - present, changed, deleted, raised, resolved, lost)

    def _keep(self, disk: Version, paths: Sequence[str], progress: Progress) -> None:
        keep_sources(disk, paths, progress)
        disk.cache.put({self._token: b""} if paths else {})

    def _differing(self, disk: Version, paths: Iterable[str]) -> list[str]:
        """The files of a root that another process has loaded, and this one has not, are left to that process."""
        known, files = self._baseline.files(), disk.snapshot.files
        return sorted(
            path
            for path in paths
            if (known[path].digest if path in known else None) != (files[path].digest if path in files else None)
            and (path not in known or known[path].root == root_of(disk, path))
        )

    def _change(self, disk: Version, paths: Sequence[str], progress: Progress) -> Change:
        known, files = self._baseline.files(), disk.snapshot.files
        was = {path: (known[path].sound or known[path].digest) if path in known else None for path in paths}
        faulty = (known[path] for path, part in files.items() if has_syntax_error(part) and path in known)
        held = {seen.path: seen.sound for seen in faulty if seen.sound}
        return Change(pinned(disk, paths), was, held, {path for path in paths if path not in known}, progress)

    def _problems(self, change: Change) -> list[Problem]:
        standing, roots = self._alerts.standing(), {os.fspath(root.path) for root in change.disk.roots.loaded}
        found = [problem for problem in standing if problem.kind not in self._finders or problem.root not in roots]
        for kind, find in self._finders.items():
            own = [problem for problem in standing if problem.kind == kind and problem.root in roots]
            found += (replace(problem, root=root_of(change.disk, problem.file)) for problem in find(change, own))
        return found

    def _has_head_moved(self, roots: Roots) -> bool:
        before = self._store.setting(_HEADS, {})
        now = {os.fspath(root.path): head.commit for root in roots.loaded if (head := self._heads.of(root.path))}
        self._store.set_setting(_HEADS, before | now)
        return any(before.get(root, commit) != commit for root, commit in now.items())

    def _observe(self, roots: Roots, paths: Sequence[str]) -> None:
        for path in paths:
            with suppress(OSError):
                moment = int(min(roots.absolute(path).stat().st_mtime, time.time()))
                self._observations.put(str(self._observations.next_number()), _Observation(path, moment))
        if paths:
            self._observations.trim(_KEPT_OBSERVATIONS)


def _within(roots: Roots, folders: Sequence[str]) -> Callable[[str], bool]:
    """The test for graph paths below these folders. No folder means every root."""
    places = [place for folder in folders if (place := roots.find(Path(folder)))]
    prefixes = tuple(f"{place.path}/" if place.path else "" for place in places)
    owners = [place.root for place in places]
    return lambda path: not folders or (path.startswith(prefixes) and roots.owner_of(path) in owners)


def _version_of(disk: Version, path: str) -> str:
    part = disk.snapshot.files.get(path)
    return f"{path} {part and part.digest}"
