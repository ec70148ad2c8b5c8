"""Every step of the graph in one table, for searches that mask nodes or must be exhaustive."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from m1nd_lab.analysis.connection import Hop
from m1nd_lab.analysis.steps import Implied, Steps, into_doubles, is_undeclared, steps_from, within_class
from m1nd_lab.graph.model import Evidence, Relation, Trait
from m1nd_lab.graph.snapshot import Adjacency, Snapshot, per_snapshot

# `uses` is `dependencies` without imports, `files` is `dependencies` between whole files, and so is `imports`.
Kind = Literal["calls", "uses", "dependencies", "files", "imports"]


@dataclass(frozen=True)
class Walk:
    """`hops` is -1 where it did not get. `via` is the step that led to each node, and `goal` the one that ended it."""

    hops: np.ndarray
    via: np.ndarray
    goal: int | None
    is_cut: bool

    @property
    def region(self) -> np.ndarray:
        return self.hops >= 0

    @property
    def explored(self) -> int:
        return int((self.hops > 0).sum()) + (self.goal is not None)


class Web:
    """`sure` steps can be a witness. `doubtful` ones only may be taken, so they can spoil an absence."""

    def __init__(self, snapshot: Snapshot, kind: Kind) -> None:
        steps, edges = _all_steps(snapshot), snapshot.edges
        relation = edges.relation[steps.row]
        is_doubtful = (steps.implied == Implied.BY_OVERLOAD) | into_doubles(snapshot, steps, reverse=False)
        is_doubtful |= edges.evidence[steps.row] == Evidence.USAGE
        counts = relation != Relation.IMPORTS if kind == "uses" else np.ones(len(relation), dtype=bool)
        if kind == "calls":
            is_named = (relation == Relation.REFERENCES) & functions(snapshot)[steps.far]
            is_handed_on = is_named & (traits(snapshot)[steps.far] & (Trait.PROPERTY | Trait.SETTER) == 0)
            counts, is_doubtful = (relation == Relation.CALLS) | is_named, is_doubtful | is_handed_on
            for step in np.flatnonzero(relation == Relation.STATED).tolist():
                counts[step] = steps.implied[step] == Implied.NO
                is_doubtful[step] = snapshot.relation_of(int(steps.row[step])).lower() not in ("call", "calls")
        self.by_file = kind in ("files", "imports")
        if self.by_file:
            # An import of an interface does not make a file depend on the files that implement it.
            is_written = steps.implied != Implied.BY_OVERRIDE
            steps = Steps(snapshot.file_of[steps.near], snapshot.file_of[steps.far], steps.row, steps.implied)
            counts = (steps.near != steps.far) & ((relation == Relation.IMPORTS) | (kind == "files")) & is_written
        counts &= ~is_undeclared(snapshot, steps.row)
        self.kind, self.size = kind, len(snapshot.nodes)
        self.sure, self.doubtful = steps.where(counts & ~is_doubtful), steps.where(counts & is_doubtful)
        self.outgoing, self.incoming = Adjacency(self.sure.near, self.size), Adjacency(self.sure.far, self.size)
        # A function that imports a module does not depend on all that the module does.
        self._is_end = (snapshot.file_of == np.arange(self.size)) & (not self.by_file)

    def mask(self, nodes: Sequence[int]) -> np.ndarray:
        chosen = np.zeros(self.size, dtype=bool)
        chosen[list(nodes)] = True
        return chosen

    def walk(
        self,
        starts: np.ndarray,
        goals: np.ndarray | None = None,
        *,
        reverse: bool = False,
        barred: np.ndarray | None = None,
        budget: int | None = None,
        max_hops: int | None = None,
    ) -> Walk:
        """Breadth first along sure steps, until one lands on a goal or `budget` nodes have been reached."""
        adjacency, far = (self.incoming, self.sure.near) if reverse else (self.outgoing, self.sure.far)
        hops, via = np.where(starts, 0, -1), np.full(self.size, -1)
        frontier: np.ndarray = np.flatnonzero(starts)
        depth, left = 0, self.size if budget is None else budget
        while len(frontier) and depth != max_hops:
            steps, depth = np.sort(adjacency.of_all(frontier)), depth + 1
            steps = steps if barred is None else steps[~barred[far[steps]]]
            if goals is not None and len(arrived := steps[goals[far[steps]]]):
                return Walk(hops, via, int(arrived[0]), False)
            steps = steps[hops[far[steps]] < 0]
            found, first = np.unique(far[steps], return_index=True)
            hops[found[:left]], via[found[:left]] = depth, steps[first[:left]]
            if len(found) > left:
                return Walk(hops, via, None, True)
            frontier, left = found if reverse else found[~self._is_end[found]], left - len(found)
        return Walk(hops, via, None, False)

    def hop(self, step: int) -> Hop:
        sure = self.sure
        return Hop(int(sure.near[step]), int(sure.far[step]), int(sure.row[step]), int(sure.implied[step]), False)

    def path(self, walk: Walk, step: int, *, reverse: bool = False) -> list[Hop]:
        """The way that ends in a step, from the user to what it uses, whichever way the walk went."""
        path = []
        while step >= 0:
            path.append(self.hop(step))
            step = int(walk.via[path[-1].far if reverse else path[-1].near])
        return path if reverse else path[::-1]


def web_of(snapshot: Snapshot, kind: Kind) -> Web:
    webs = _webs(snapshot)
    if kind not in webs:
        webs[kind] = Web(snapshot, kind)
    return webs[kind]


@per_snapshot
def traits(snapshot: Snapshot) -> np.ndarray:
    return np.array([node.traits for node in snapshot.nodes], dtype=np.int64)


@per_snapshot
def functions(snapshot: Snapshot) -> np.ndarray:
    return np.array([node.kind == "function" for node in snapshot.nodes], dtype=bool)


@per_snapshot
def _webs(snapshot: Snapshot) -> dict[Kind, Web]:
    return {}


@per_snapshot
def _all_steps(snapshot: Snapshot) -> Steps:
    """Written steps before implied ones, and calls before imports, so that the plainest witness is found first."""
    steps = steps_from(snapshot, range(len(snapshot.nodes)), reverse=False, overloads=True)
    steps = steps.where(~within_class(snapshot, steps))
    is_import = snapshot.edges.relation[steps.row] == Relation.IMPORTS
    return steps.where(np.lexsort((steps.row, is_import, steps.implied)))
