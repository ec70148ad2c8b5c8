"""What git knows of each file's past, mined once and then only where it has grown."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from m1nd_lab.source.git import run_git
from m1nd_lab.source.heads import Head, Heads
from m1nd_lab.source.roots import Root, Roots
from m1nd_lab.store.cache import Cache

MOST_COMMITS = 10_000
BULK_FILES = 30  # A commit that touches more says nothing of which files belong together.
_RECENT_COMMITS = 300

# The repository's settings must not run a program, or change what is printed.
DIFF_LOG = ("-c", "diff.renameLimit=2000", "log", "--no-ext-diff", "--no-textconv", "--no-color", "--no-follow")
_LOG = (*DIFF_LOG, "--no-merges", "--root", "-z", "--relative", "--encoding=UTF-8")
_WHOLE_LOG = (
    *_LOG, "--date-order", "--find-renames", "--numstat", "--format=%x01%H%x00%ct%x00%aN%x00%s",
    f"--max-count={MOST_COMMITS}",
)  # fmt: skip
# This reads no file's content and walks no further than it prints, so it is quick in a repository of any age.
_RECENT_LOG = (*_LOG, "--no-renames", "--name-only", "--format=%x01%H", f"--max-count={_RECENT_COMMITS}")

Ages = Mapping[str, int]


class Change(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """One file in one commit. A binary file has no lines."""

    path: str
    added: int
    deleted: int
    renamed_from: str | None = None


class Commit(msgspec.Struct, array_like=True, frozen=True, gc=False):
    id: str
    time: int  # Of committing, in seconds since the epoch.
    author: str
    subject: str
    changes: tuple[Change, ...]

    @property
    def is_bulk(self) -> bool:
        return len(self.changes) > BULK_FILES


@dataclass(frozen=True, eq=False)
class History:
    """Commits without merges, newest first. Each path is the graph's name for that file today.

    `gaps` says, a sentence each, why there is less than a user may expect.
    """

    commits: Sequence[Commit] = ()
    gaps: Sequence[str] = ()
    has_git: bool = False
    is_shallow: bool = False

    @cached_property
    def by_file(self) -> Mapping[str, Sequence[Commit]]:
        found: dict[str, list[Commit]] = defaultdict(list)
        for commit in self.commits:
            # Two old paths may have come to one name.
            for path in dict.fromkeys(change.path for change in commit.changes):
                found[path].append(commit)
        return dict(found)


class _Mined(msgspec.Struct, array_like=True):
    head: str
    commits: list[Commit]


class Historian:
    """Gives the same `History` object for as long as no root's HEAD moves."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._lock = threading.Lock()
        self._heads = Heads()
        self._states: list[tuple[Root, Head | None]] = []
        self._history = History()
        self._ages: tuple[list[tuple[Root, Head]], Ages] = [], {}

    def ages(self, roots: Roots) -> Ages:
        """How many commits ago each file last changed, among the latest that are not bulk. It needs no mining."""
        heads, known = [(root, head) for root in roots.loaded if (head := self._heads.of(root.path))], self._ages
        if heads != known[0]:
            known = self._ages = heads, {path: age for root, head in heads for path, age in _ages(root, head).items()}
        return known[1]

    def history(self, roots: Roots) -> History:
        states = [(root, self._heads.of(root.path)) for root in roots.loaded]
        with self._lock:
            if states != self._states:
                parts = [self._of_root(root, state) for root, state in states]
                self._history = History(
                    sorted((commit for part in parts for commit in part.commits), key=lambda commit: -commit.time),
                    [gap for part in parts for gap in part.gaps],
                    any(part.has_git for part in parts),
                    any(part.is_shallow for part in parts),
                )
                self._states = states
            return self._history

    def _of_root(self, root: Root, head: Head | None) -> History:
        name = root.path.name
        if head is None:
            if run_git(root.path, "rev-parse", "--git-dir") is None:
                return History(gaps=[f"{name} is not in a git repository, so it has no history."])
            return History(gaps=[f"{name} has no commit yet."], has_git=True)
        commits = self._commits(root.path, head.commit, " ".join(head.boundary))
        gaps = {
            f"git could not read the history of {name}.": commits is None,
            f"{name} is a shallow clone; `git fetch --unshallow` brings the older commits.": bool(head.boundary),
            f"HEAD is detached in {name}, so its history ends at {head.commit[:10]}.": head.is_detached,
            f"Only the latest {MOST_COMMITS:,} commits of {name} are read.": len(commits or ()) >= MOST_COMMITS,
        }
        # The oldest commit of a shallow clone seems to add every file.
        real = [commit for commit in commits or () if commit.id not in head.boundary]
        return History(
            list(_by_todays_names(real, root.prefix)), [g for g in gaps if gaps[g]], True, bool(head.boundary)
        )

    def _commits(self, folder: Path, head: str, boundary: str) -> list[Commit] | None:
        key, known = f"history 1 {str(folder).encode(errors='replace')!r} {boundary}", None
        with suppress(KeyError, msgspec.MsgspecError):
            known = msgspec.msgpack.decode(self._cache.get([key])[key], type=_Mined)
        if known and known.head == head:
            return known.commits
        if known and run_git(folder, "merge-base", "--is-ancestor", known.head, head) is None:
            known = None
        output = run_git(folder, *_WHOLE_LOG, f"{known.head}..{head}" if known else head, "--", ".")
        if output is None:
            return None
        commits = [*_parsed(output), *(known.commits if known else ())][:MOST_COMMITS]
        self._cache.put({key: msgspec.msgpack.encode(_Mined(head, commits))})
        return commits


def _ages(root: Root, head: Head) -> Ages:
    output = run_git(root.path, *_RECENT_LOG, head.commit, "--") or ""
    commits = [entry.replace("\0\n", "\0", 1).rstrip("\0").split("\0") for entry in f"\0{output}".split("\0\x01")]
    telling = [paths for commit, *paths in commits if 0 < len(paths) <= BULK_FILES and commit not in head.boundary]
    return {root.prefix + path: age for age, paths in reversed(list(enumerate(telling))) for path in paths}


def _parsed(output: str) -> Iterator[Commit]:
    fields = iter(output.encode(errors="surrogateescape").decode(errors="replace").split("\0"))
    heading: tuple[str, int, str, str] | None = None
    changes: list[Change] = []
    for field in fields:
        if field.startswith("\x01") or not field:
            if heading:
                yield Commit(*heading, tuple(changes))
            heading, changes = (field[1:], int(next(fields)), next(fields), next(fields)) if field else None, []
            continue
        added, deleted, path = field.lstrip("\n").split("\t", 2)
        before, path = (None, path) if path else (next(fields), next(fields))
        changes.append(Change(path, int(added.replace("-", "0")), int(deleted.replace("-", "0")), before))


def _by_todays_names(commits: Sequence[Commit], prefix: str) -> Iterator[Commit]:
    today: dict[str, str] = {}
    for commit in commits:
        changes = [(change, today.get(change.path, change.path)) for change in commit.changes]
        today |= {change.renamed_from: name for change, name in changes if change.renamed_from}
        renamed = (
            Change(prefix + name, change.added, change.deleted, change.renamed_from and prefix + change.renamed_from)
            for change, name in changes
        )
        yield msgspec.structs.replace(commit, changes=tuple(renamed))
