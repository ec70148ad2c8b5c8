"""Which files of a root belong in the graph, and why the others do not."""

import os
import time
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from m1nd_lab.source.decoding import encodable
from m1nd_lab.source.git import is_second_checkout, submodule_paths
from m1nd_lab.source.globs import compile_name_glob
from m1nd_lab.source.ignoring import VERSION_CONTROL, IgnoreRules, matcher_of
from m1nd_lab.source.roots import Root, Roots

# Size, modification time, change time and inode. While these stay the same, so does the content.
Stamp = tuple[int, int, int, int]

_DEPENDENCY_FOLDERS = frozenset({"node_modules", "bower_components", "__pycache__", "site-packages", "__pypackages__"})
_COARSEST_CLOCK_NS = 2 * 10**9  # FAT keeps times to two seconds.


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def is_settled(stamp: Stamp) -> bool:
    """Whether another write would show in the stamp. Within one tick of the file clock, it might not."""
    tick = _COARSEST_CLOCK_NS if stamp[1] % 10**6 == 0 else 50 * 10**6
    return time.time_ns() - stamp[2] > tick


@dataclass
class Listing:
    """What is on disk now, by path as the graph spells it. A skipped folder's path ends with a slash."""

    files: dict[str, Stamp] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)  # Absolute: the folders that were read.
    repositories: set[str] = field(default_factory=set)  # Those of them that hold a `.git`.


def list_files(roots: Roots) -> Listing:
    listing = Listing()
    for root in roots.loaded:
        others = [other for other in roots.loaded if other is not root]
        reserved = {str(other.path): "loaded as its own root" for other in others}
        reserved |= {str(folder): "m1nd Lab's state" for folder in roots.state_folders()}
        if not root.prefix:
            reserved |= {str(root.path / other.prefix): "another root has this name" for other in others}
        _Walk(root, reserved, listing).run()
    return listing


def nothing_in(folder: Path, reasons: Counter[str]) -> str:
    """Say why a folder gave no file, given how many entries each rule left out."""
    cause = f"all of it is left out ({tally(dict(reasons.most_common()))})" if reasons else "it holds no files"
    return f"There is nothing to index in {folder}: {cause}."


def tally(reasons: Mapping[str, int]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in list(reasons.items())[:8])


class _Walk:
    def __init__(self, root: Root, reserved: dict[str, str], listing: Listing) -> None:
        self._root = root
        self._reserved = reserved
        self._listing = listing
        self._excluded = matcher_of(root.exclude) if root.exclude else None
        self._submodules: set[str] = set()
        self._wanted_dotfiles = [compile_name_glob(pattern.rstrip("/") + "{,/**}") for pattern in root.dotfile_patterns]

    def run(self) -> None:
        # `optional` is the reason why a folder's files are left out unless someone asked for them.
        pending: list[tuple[str, str, IgnoreRules, str | None]] = [(str(self._root.path), "", IgnoreRules(), None)]
        while pending:
            folder, prefix, rules, optional = pending.pop()
            try:
                with os.scandir(folder) as scan:
                    entries = {entry.name: entry for entry in scan}
            except OSError as error:
                self._skip(prefix or "./", f"unreadable: {error.strerror}")
                continue
            if prefix and (foreign := _foreign(folder, entries)):
                optional = foreign
                if not self._may_hold_wanted(prefix[:-1], optional):
                    self._skip(prefix, optional)
                    continue
            self._enter(folder, prefix, entries)
            if not prefix or ".git" in entries or ".gitignore" in entries:
                has_git, has_gitignore = ".git" in entries, ".gitignore" in entries
                rules = rules.entering(Path(folder), prefix, has_git=has_git, has_gitignore=has_gitignore)
            for name, entry in entries.items():
                if name in VERSION_CONTROL:
                    continue
                path, is_folder = prefix + name, entry.is_dir(follow_symlinks=False)
                reason = self._forbidden(entry, path, rules, is_folder=is_folder)
                left_out = optional or optional_because(name, is_folder=is_folder)
                if left_out and self._is_wanted(path, left_out):
                    left_out = None
                if reason or (left_out and not (is_folder and self._may_hold_wanted(path, left_out))):
                    self._skip(path + "/" * is_folder, reason or str(left_out))
                elif is_folder:
                    pending.append((entry.path, f"{path}/", rules, left_out))
                else:
                    self._add(entry, path)

    def _enter(self, folder: str, prefix: str, names: Collection[str]) -> None:
        self._listing.folders.add(folder)
        if ".git" in names:
            self._listing.repositories.add(folder)
        if ".gitmodules" in names:
            self._submodules.update(f"{prefix}{path}/" for path in submodule_paths(Path(folder)))
        if prefix in self._submodules and VERSION_CONTROL.issuperset(names):
            self._skip(prefix, "submodule that is not checked out")

    def _forbidden(self, entry: os.DirEntry[str], path: str, rules: IgnoreRules, *, is_folder: bool) -> str | None:
        if not path.isascii() and encodable(path) != path:
            return "its name is not valid UTF-8"
        if rules.ignores(path, is_folder=is_folder):
            return "git-ignored"
        if self._excluded and self._excluded(path + "/" * is_folder):
            return "matches exclude"
        if is_folder:
            return self._reserved.get(entry.path)
        if entry.is_symlink():
            return "symbolic link"
        return None if entry.is_file() else "not a regular file"

    def _is_wanted(self, path: str, reason: str) -> bool:
        if path in self._root.included:
            return True
        return reason == "dotfile" and (
            self._root.include_dotfiles or any(wanted(path) for wanted in self._wanted_dotfiles)
        )

    def _may_hold_wanted(self, folder: str, reason: str) -> bool:
        return _any_below(folder, self._root.included) or (reason == "dotfile" and bool(self._wanted_dotfiles))

    def _add(self, entry: os.DirEntry[str], path: str) -> None:
        try:
            self._listing.files[self._root.prefix + path] = stamp_of(entry.stat(follow_symlinks=False))
        except OSError as error:
            self._skip(path, f"unreadable: {error.strerror}")

    def _skip(self, path: str, reason: str) -> None:
        self._listing.skipped[self._root.prefix + encodable(path)] = reason


def _foreign(folder: str, names: Collection[str]) -> str | None:
    """Why a folder's content shows that it is not the project's own."""
    if "pyvenv.cfg" in names or "conda-meta" in names:
        return "virtual environment"
    # It would double every definition.
    return "another worktree of this repository" if ".git" in names and is_second_checkout(Path(folder)) else None


def optional_because(name: str, *, is_folder: bool) -> str | None:
    if is_folder and (name in _DEPENDENCY_FOLDERS or name.endswith(".egg-info")):
        return "dependencies or build output"
    return "dotfile" if name.startswith(".") else None


def _any_below(folder: str, paths: Collection[str]) -> bool:
    return any(path.startswith(f"{folder}/") for path in paths)
