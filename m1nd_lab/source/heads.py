"""Where a work tree's HEAD is. git is asked again only after one of the files that decide it has changed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from m1nd_lab.source.git import run_git

_MOST_SYMBOLIC_REFS = 5  # As in git.


class Head(NamedTuple):
    commit: str
    is_detached: bool
    boundary: tuple[str, ...]  # The commits at which a shallow clone ends. Deepening it does not move HEAD.


class _GitFolders(NamedTuple):
    own: Path
    shared: Path  # By all of the repository's work trees.


class Heads:
    def __init__(self) -> None:
        self._known: dict[Path, tuple[_GitFolders | None, list[object], Head | None]] = {}

    def of(self, folder: Path) -> Head | None:
        """None outside a repository, and before its first commit."""
        if (known := self._known.get(folder)) and known[1] == list(_signs(folder, known[0])):
            return known[2]
        git = _git_folders(folder)
        signs = list(_signs(folder, git))  # Taken first, so that a commit made meanwhile shows at the next call.
        head = git and _head(folder, git)
        # A repository that git could not read may be readable next time.
        if head or not any(signs):
            self._known[folder] = git, signs, head
        return head


def _git_folders(folder: Path) -> _GitFolders | None:
    own, shared = (run_git(folder, "rev-parse", option) for option in ("--git-dir", "--git-common-dir"))
    return _GitFolders(folder / own.rstrip("\n"), folder / shared.rstrip("\n")) if own and shared else None


def _head(folder: Path, git: _GitFolders) -> Head | None:
    if (answer := run_git(folder, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")) is None:
        return None
    commit, _, branch = answer.strip().partition("\n")
    return Head(commit, branch == "HEAD", tuple(_content(git.shared / "shallow").split()))


def _signs(folder: Path, git: _GitFolders | None) -> Iterator[object]:
    """Values of which one changes whenever HEAD moves, or the folder comes to be in another repository."""
    for above in (folder, *folder.parents):
        yield os.path.lexists(above / ".git")
    if git is None:
        return
    yield (ref := _content(git.own / "HEAD"))
    for _ in range(_MOST_SYMBOLIC_REFS):
        if ref.startswith("ref:"):
            yield (ref := _content(git.shared / ref.removeprefix("ref:").strip()))
    yield from (_content(place / "reftable" / "tables.list") for place in git)
    yield _content(git.shared / "shallow")
    with suppress(OSError):
        packed = (git.shared / "packed-refs").stat()
        yield packed.st_ino, packed.st_size, packed.st_mtime_ns


def _content(file: Path) -> str:
    with suppress(OSError, ValueError):
        return os.fsdecode(file.read_bytes())
    return ""
