"""Which nodes the rest of the code leans on, and which files belong together."""

from functools import lru_cache

import numpy as np

from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.snapshot import Snapshot, in_scope, per_snapshot
from m1nd_lab.graph.stated import is_stated

_DAMPING = 0.85
_ROUNDS = 30


@per_snapshot
def dependency_pairs(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """Each (dependent, dependency) pair once."""
    edges, count = snapshot.edges, max(1, len(snapshot.nodes))
    rows = (edges.relation != Relation.CONTAINS) & (edges.source != edges.target)
    pairs = np.unique(edges.source[rows].astype(np.int64) * count + edges.target[rows])
    return pairs // count, pairs % count


@per_snapshot
def pagerank(snapshot: Snapshot) -> np.ndarray:
    """PageRank over dependencies. The ranks add up to 1."""
    count = len(snapshot.nodes)
    sources, targets = dependency_pairs(snapshot)
    share = _DAMPING / np.bincount(sources, minlength=count)[sources]
    rank = np.full(count, 1 / max(1, count))
    for _ in range(_ROUNDS):
        rank = np.bincount(targets, weights=rank[sources] * share, minlength=count).astype(float)
        rank += (1 - rank.sum()) / max(1, count)
    return rank


def most_central(snapshot: Snapshot, count: int, scope: str | None = None, kinds: tuple[str, ...] = ()) -> list[int]:
    """Product code first, then by PageRank."""
    found = []
    for position in np.lexsort((-pagerank(snapshot), role_ranks(snapshot))).tolist():
        node = snapshot.nodes[position]
        if (not kinds or node.kind in kinds) and in_scope(node.file_path, scope):
            found.append(position)
            if len(found) == count:
                break
    return found


@per_snapshot
def file_pairs(snapshot: Snapshot) -> np.ndarray:
    """Each pair of files where the first depends on the second, as positions of their nodes."""
    return _pairs_of(snapshot, snapshot.file_of)


def _pairs_of(snapshot: Snapshot, unit_of: np.ndarray) -> np.ndarray:
    sources, targets = (unit_of[ends].astype(np.int64) for ends in dependency_pairs(snapshot))
    count = max(1, len(snapshot.nodes))
    pairs = np.unique((sources * count + targets)[sources != targets])
    return np.stack([pairs // count, pairs % count], axis=1)


def same_community(snapshot: Snapshot, first: int, second: int) -> bool:
    """Whether the two nodes' files fall in one Louvain community of the file graph. A stated node is its own file."""
    unit_of = snapshot.file_of.copy()
    stated = [n for path in snapshot.stated for n in snapshot.in_file(path) if is_stated(snapshot.nodes[n].id)]
    unit_of[stated] = stated
    ends = unit_of[[first, second]]
    if ends[0] == ends[1]:
        return True
    # Numbered by file, so that an edit which adds no dependency between files reuses the communities.
    files, pairs = np.unique(unit_of), _pairs_of(snapshot, unit_of) if stated else file_pairs(snapshot)
    communities = _communities(np.searchsorted(files, pairs).astype("<i4").tobytes())
    one, other = (communities.get(int(number)) for number in np.searchsorted(files, ends))
    return one is not None and one == other


@lru_cache(maxsize=2)
def _communities(pairs: bytes) -> dict[int, int]:
    import networkx as nx

    graph = nx.Graph(np.frombuffer(pairs, dtype="<i4").reshape(-1, 2).tolist())
    groups = nx.community.louvain_communities(graph, threshold=1e-3, seed=0) if pairs else []
    return {file: number for number, group in enumerate(groups) for file in group}
