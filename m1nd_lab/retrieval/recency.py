"""How lately each node's file was changed."""

from weakref import WeakKeyDictionary

import numpy as np

from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.source.history import Ages

_HALF_LIFE = 50  # In commits, so that the same history gives the same answer on any day.

_latest: WeakKeyDictionary[Snapshot, tuple[Ages, np.ndarray | None]] = WeakKeyDictionary()


def recency_of(snapshot: Snapshot, ages: Ages) -> np.ndarray | None:
    """From 1 for the files of the latest commit down to 0. None if no recent commit touches an indexed file."""
    known = _latest.get(snapshot)
    if known is None or known[0] is not ages:
        by_file = np.zeros(len(snapshot.nodes))
        for path in ages.keys() & snapshot.files.keys():
            by_file[snapshot.in_file(path)[0]] = 0.5 ** (ages[path] / _HALF_LIFE)
        known = _latest[snapshot] = ages, by_file[snapshot.file_of] if by_file.any() else None
    return known[1]
