"""What differs between the graph before a rename and after it. No line moves, and so no node does."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from m1nd_lab.graph.model import Doubt, Evidence, Relation, key_of
from m1nd_lab.graph.snapshot import Snapshot

Line = tuple[str, int]


class Difference(NamedTuple):
    path: str
    line: int
    target: int
    relation: str
    is_lost: bool


def reshaped_files(before: Snapshot, after: Snapshot) -> list[str]:
    """The files that no longer have the same number of definitions. With any, edges cannot be compared."""
    return [
        path
        for path, part in before.files.items()
        if path not in after.files or len(after.files[path].nodes) != len(part.nodes)
    ]


def differences(before: Snapshot, after: Snapshot) -> list[Difference]:
    changed = [before.in_file(path)[0] for path, part in before.files.items() if after.files[path] is not part]
    old, new = _edges_from(before, changed), _edges_from(after, changed)
    return sorted(
        Difference(before.nodes[file].file_path, line, target, Relation(relation).label, is_lost)
        for rows, is_lost in ((old - new, True), (new - old, False))
        for file, line, target, relation in rows
    )


def open_lines(snapshot: Snapshot, name: str, *doubts: Doubt) -> Counter[Line]:
    """How many sites of this name each line has that are open for one of these reasons."""
    sites = snapshot.open_sites
    sites = sites[(sites["name"] == np.uint64(key_of(name))) & np.isin(sites["doubt"], doubts)]
    return Counter((snapshot.nodes[source].file_path, line) for source, line in sites[["source", "line"]].tolist())


def _edges_from(snapshot: Snapshot, files: list[int]) -> Counter[tuple[int, ...]]:
    """A guess from the members that a value is used with is no evidence either way."""
    edges = snapshot.edges
    holders = snapshot.file_of[edges.source]
    rows = np.isin(holders, files) & (edges.evidence != Evidence.USAGE)
    columns = (column[rows].tolist() for column in (holders, edges.line, edges.target, edges.relation))
    return Counter(zip(*columns, strict=True))
