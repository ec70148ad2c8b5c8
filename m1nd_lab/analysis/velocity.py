"""Which files a set of commits worked on most."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.source.history import History


class Busy(NamedTuple):
    path: str
    commits: int
    lines: int


def busiest(snapshot: Snapshot, history: History, commit_ids: Collection[str]) -> list[Busy]:
    """The graph's files by their number of these commits, bulk ones aside, and then by lines added and deleted."""
    commits, lines = Counter[str](), Counter[str]()
    for commit in history.commits:
        if commit.id in commit_ids and not commit.is_bulk:
            commits.update({change.path for change in commit.changes})
            for change in commit.changes:
                lines[change.path] += change.added + change.deleted
    rows = (Busy(path, count, lines[path]) for path, count in commits.items() if path in snapshot.files)
    return sorted(rows, key=lambda row: (-row.commits, -row.lines, row.path))
