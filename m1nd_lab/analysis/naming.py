"""Which symbols an unresolved site may mean by its name."""

from collections.abc import Sequence

import numpy as np

from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.languages.registry import LANGUAGES, resolves_calls

_NATIVE = ("c", "cpp", "rust")  # Any language may call these through bindings.
_ANY = 0


def meant(snapshot: Snapshot, sites: np.ndarray, nodes: np.ndarray | Sequence[int]) -> np.ndarray:
    """For each site, the first of these nodes that has its name and that its language can call, or -1."""
    families, candidates = _families(snapshot), np.asarray(nodes, dtype=np.int64)
    found = np.full(len(sites), -1, dtype=np.int64)
    named = np.flatnonzero(np.isin(sites["name"], snapshot.name_keys[candidates]))
    callers = families[sites["source"][named]]
    for family in np.unique(callers).tolist():
        own = candidates[np.isin(families[candidates], (family, _ANY))]
        keys, firsts = np.unique(snapshot.name_keys[own], return_index=True)
        rows = named[callers == family]
        rows = rows[np.isin(sites["name"][rows], keys)]
        found[rows] = own[firsts[np.searchsorted(keys, sites["name"][rows])]]
    return found


def naming(snapshot: Snapshot, sites: np.ndarray, nodes: np.ndarray | Sequence[int]) -> np.ndarray:
    """The sites that may mean one of these nodes."""
    chosen: np.ndarray = sites[meant(snapshot, sites, nodes) >= 0]
    return chosen


@per_snapshot
def _families(snapshot: Snapshot) -> np.ndarray:
    """A language that is only outlined has no stated family, so it may belong to any."""
    names = {name: language.family for name, language in LANGUAGES.items() if name not in _NATIVE}
    numbers = {family: number for number, family in enumerate(sorted(set(names.values())), _ANY + 1)}
    parts = snapshot.files.values()
    by_file = [numbers.get(names.get(part.language, ""), _ANY) if resolves_calls(part.path) else _ANY for part in parts]
    return snapshot.for_nodes(by_file, np.int64)
