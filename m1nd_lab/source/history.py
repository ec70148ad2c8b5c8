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
from m1nd_lab.source.roots import Root, Roots
from m1nd_lab.store.cache import Cache

MOST_COMMITS = 10_000
BULK_FILES = 30  # A commit that touches more says nothing of which files belong together.

# The repository's settings must not run a program, or change what is printed.
_LOG = (
    "-c", "log.showSignature=false", "-c", "diff.renameLimit=2000", "log", "--no-merges", "--date-order", "--root",
    "--find-renames", "--numstat", "-z", "--relative", "--no-ext-diff", "--no-textconv", "--no-color", "--no-follow",
    "--encoding=UTF-8", "--format=%x01%H%x00%ct%x00%aN%x00%s", f"--max-count={MOST_COMMITS}",
)  # fmt: skip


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
        self._states: list[tuple[Root, str | None]] = []
        self._history = History()

    def history(self, roots: Roots) -> History:
        asked = (
            "rev-parse",
            "--is-shallow-repository",
            "--git-path",
            "shallow",
            "HEAD",
            "--symbolic-full-name",
            "HEAD",
        )
        states = [(root, _with_depth(root.path, run_git(root.path, *asked))) for root in roots.loaded]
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

    def _of_root(self, root: Root, state: str | None) -> History:
        name = root.path.name
        if state is None:
            if run_git(root.path, "rev-parse", "--git-dir") is None:
                return History(gaps=[f"{name} is not in a git repository, so it has no history."])
            return History(gaps=[f"{name} has no commit yet."], has_git=True)
        shallow, _, head, branch, *boundary = state.splitlines()
        commits = self._commits(root.path, head, " ".join(boundary))
        gaps = {
            f"git could not read the history of {name}.": commits is None,
            f"{name} is a shallow clone; `git fetch --unshallow` brings the older commits.": shallow == "true",
            f"HEAD is detached in {name}, so its history ends at {head[:10]}.": branch == "HEAD",
            f"Only the latest {MOST_COMMITS:,} commits of {name} are read.": len(commits or ()) >= MOST_COMMITS,
        }
        # The oldest commit of a shallow clone seems to add every file.
        real = [commit for commit in commits or () if commit.id not in boundary]
        return History(list(_by_todays_names(real, root.prefix)), [g for g in gaps if gaps[g]], True, shallow == "true")

    def _commits(self, folder: Path, head: str, boundary: str) -> list[Commit] | None:
        key, known = f"history 1 {str(folder).encode(errors='replace')!r} {boundary}", None
        with suppress(KeyError, msgspec.MsgspecError):
            known = msgspec.msgpack.decode(self._cache.get([key])[key], type=_Mined)
        if known and known.head == head:
            return known.commits
        if known and run_git(folder, "merge-base", "--is-ancestor", known.head, head) is None:
            known = None
        output = run_git(folder, *_LOG, f"{known.head}..{head}" if known else head, "--", ".")
        if output is None:
            return None
        commits = [*_parsed(output), *(known.commits if known else ())][:MOST_COMMITS]
        self._cache.put({key: msgspec.msgpack.encode(_Mined(head, commits))})
        return commits


def _with_depth(folder: Path, state: str | None) -> str | None:
    """Add the commits at which a shallow clone ends, since deepening it does not move HEAD."""
    if state is not None and state.startswith("true"):
        with suppress(OSError):
            return state + (folder / state.splitlines()[1]).read_text()
    return state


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
        renamed = (Change(prefix + name, change.added, change.deleted, change.renamed_from) for change, name in changes)
        yield msgspec.structs.replace(commit, changes=tuple(renamed))
