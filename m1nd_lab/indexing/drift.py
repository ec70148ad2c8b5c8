"""How the disk differs from a snapshot. Every file is read and hashed, so neither watcher nor stamps are trusted."""

import os
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from m1nd_lab.graph.snapshot import in_scope
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.indexing.update import Progress
from m1nd_lab.source.decoding import Unreadable, decode, digest, is_notebook
from m1nd_lab.source.listing import list_files
from m1nd_lab.source.reading import read_bytes
from m1nd_lab.source.roots import Roots

Change = Literal["new", "gone", "left_out", "changed"]  # `left_out`: still there, but no longer fit to index.


class Difference(NamedTuple):
    path: str
    change: Change
    graph_lines: int | None = None
    disk_lines: int | None = None
    graph_digest: str | None = None
    disk_digest: str | None = None


@dataclass
class Drift:
    differences: list[Difference] = field(default_factory=list)  # In path order.
    checked: int = 0
    unchecked: int = 0  # Files of a restored snapshot that lie outside every loaded root.


def drift_of(index: Index, progress: Progress, scope: str | None = None, roots: Roots | None = None) -> Drift:
    """Compare the files in scope. `roots` are the index's own, with other rules for what belongs in the graph."""
    snapshot, roots, drift = index.snapshot, roots or index.roots, Drift()
    readable = list_files(roots).files.keys() | (snapshot.stated.keys() - index.closed)
    paths = sorted(path for path in readable | snapshot.files.keys() if in_scope(path, scope))
    for done, path in enumerate(paths):
        progress("Comparing", done, len(paths))
        if path not in readable and (os.path.isabs(path) or not roots.loaded or path in index.stated.closed):
            drift.unchecked += 1
            continue
        difference = _compare(index, path) if path in readable else _absent(index, path)
        drift.differences += [difference] if difference else []
        drift.checked += bool(difference) or path in snapshot.files
    return drift


def _compare(index: Index, path: str) -> Difference | None:
    part, stated = index.snapshot.files.get(path), index.snapshot.stated.get(path)
    recorded = stated.digest if stated else part.digest if part else None
    try:
        data = read_bytes(index.roots.absolute(path))[0]
        if (current := digest(data)) == recorded:
            return None
        lines = decode(data, notebook=is_notebook(path)).line_count
    except Unreadable:
        return _absent(index, path) if part else None
    if part is None:
        return Difference(path, "new", disk_lines=lines, disk_digest=current)
    return Difference(path, "changed", part.line_count, lines, recorded, current)


def _absent(index: Index, path: str) -> Difference:
    part, file = index.snapshot.files[path], index.roots.absolute(path)
    return Difference(path, "left_out" if os.path.isfile(file) else "gone", part.line_count, graph_digest=part.digest)
