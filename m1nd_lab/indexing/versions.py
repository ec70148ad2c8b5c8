"""The graph of another version of the code, derived from the work tree's by taking in only the files that differ."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property

from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.indexing.entries import Entry
from m1nd_lab.indexing.heap import collector_paused
from m1nd_lab.indexing.update import Progress, Update
from m1nd_lab.resolve.layout import Paths
from m1nd_lab.source import commits
from m1nd_lab.source.decoding import Unreadable, decode, digest, is_notebook, size_limit
from m1nd_lab.source.globs import compile_name_glob
from m1nd_lab.source.ignoring import matcher_of
from m1nd_lab.source.listing import optional_because
from m1nd_lab.source.reading import read_bytes
from m1nd_lab.source.roots import Roots
from m1nd_lab.source.spelling import composed
from m1nd_lab.store.cache import Cache

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


@dataclass(frozen=True, eq=False)
class Version:
    """`contents` holds the files that are not as they are on disk; None stands for one that is absent."""

    roots: Roots
    snapshot: Snapshot
    entries: Mapping[str, Entry]
    paths: Paths
    cache: Cache
    executor: Executor | None
    contents: Mapping[str, bytes | None] = field(default_factory=dict)
    gaps: Sequence[str] = ()
    _lines: dict[str, list[str]] = field(default_factory=dict, init=False)

    def data(self, path: str) -> bytes | None:
        """The bytes of an indexed file."""
        if path in self.contents or path not in self.entries:
            return self.contents.get(path)
        try:
            return read_bytes(self.roots.absolute(path))[0]
        except Unreadable:
            return None

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            try:
                self._lines[path] = decode(self.data(path) or b"", notebook=is_notebook(path)).lines()
            except Unreadable:
                self._lines[path] = []
        return self._lines[path]

    def without_stated(self) -> "Version":
        """A stated graph is no part of any commit, so it must be on neither side."""
        return replace(self, snapshot=self._snapshot_of(self.entries)) if self.snapshot.stated else self

    @collector_paused()
    def with_files(self, contents: Mapping[str, bytes | None], progress: Progress) -> "Version":
        if not contents:
            return self
        with closing(Update(self.entries, self.cache, self.executor, progress)) as update:
            update.suppose(contents)
            paths = self.paths if update.files == self.paths.files else Paths(update.files, self.paths.roots)
            update.link(self.paths, paths)
        snapshot, contents = self._snapshot_of(update.entries), {**self.contents, **contents}
        return replace(self, snapshot=snapshot, entries=update.entries, paths=paths, contents=contents)

    def at_commit(self, commit: str, progress: Progress) -> "Version":
        """With the first root as a commit has it. Raises `MissingObjects`."""
        root = self.roots.loaded[0]
        own = {composed(path): path for path in self.entries if self.roots.owner_of(path) is root}
        sparse = commits.not_checked_out(root.path)
        listed = {own.get(composed(path), path): blob for path, blob in commits.files_of(root.path, commit).items()}
        blobs = {
            path: blob.id
            for path, blob in listed.items()
            if blob.size <= size_limit(path) and path not in sparse and self.would_index(path)
        }
        known = self.cache.get(f"blob {blob}" for blob in blobs.values())
        wanted: dict[str, list[str]] = {}
        for path, blob in blobs.items():
            if path not in self.entries or known.get(f"blob {blob}") != self.entries[path].digest.encode():
                wanted.setdefault(blob, []).append(path)
        contents: dict[str, bytes | None] = {}
        digests = {}
        for done, (blob, data) in enumerate(commits.read_blobs(root.path, list(wanted))):
            progress("Reading", done, len(wanted))
            digests[f"blob {blob}"] = (found := digest(data)).encode()
            for path in () if data.startswith(_LFS_POINTER) else wanted[blob]:
                if path not in self.entries or self.entries[path].digest != found:
                    contents[path] = data
        self.cache.put(digests)

        absent = sorted(set(own.values()) - blobs.keys())
        folders = {folder for path in absent for folder in _folders_of(path)}
        nested = tuple(sorted(folder for folder in folders if os.path.lexists(root.path / folder / ".git")))
        contents |= {path: None for path in absent if not path.startswith(nested)}
        apart = [*nested, *(other.prefix for other in self.roots.loaded[1:])]
        gaps = [f"Not compared, being other roots or repositories: {', '.join(apart[:5])}."] if apart else []
        gaps += ["The checkout is sparse, and files outside it are not compared."] * bool(sparse)
        return replace(self.with_files(contents, progress), gaps=gaps)

    def would_index(self, path: str) -> bool:
        """Whether the rules in force today admit a path of the first root. It need not exist."""
        if path in self.entries:
            return True
        root, folders, skipped = self.roots.loaded[0], _folders_of(path), self.snapshot.skipped
        if path.encode(errors="replace").decode() != path or self.roots.owner_of(path) is not root:
            return False
        if any(place in skipped for place in (*folders, path)) or self._rules[0](path):
            return False
        left_out = False
        for place in (*folders, path):
            name = place.rstrip("/")
            reason = optional_because(name.rpartition("/")[2], is_folder=place != path)
            if reason == "dotfile" and (root.include_dotfiles or any(wanted(path) for wanted in self._rules[1:])):
                reason = None
            left_out = (left_out or bool(reason)) and name not in root.included
        return not left_out

    @cached_property
    def _rules(self) -> list[Callable[[str], bool]]:
        """The test for excluded paths, and then those for wanted dotfiles."""
        root = self.roots.loaded[0]
        dotfiles = (compile_name_glob(pattern.rstrip("/") + "{,/**}") for pattern in root.dotfile_patterns)
        return [matcher_of(root.exclude), *dotfiles]

    def _snapshot_of(self, entries: Mapping[str, Entry]) -> Snapshot:
        graphs = {path: entry.graph for path, entry in entries.items() if entry.graph}
        return Snapshot(graphs, self.snapshot.skipped, 0, (), self.snapshot.definitions_only)


def _folders_of(path: str) -> list[str]:
    return [path[: end + 1] for end, character in enumerate(path) if character == "/"]
