"""What the graph would be without some nodes. They are masked, and the snapshot stays as it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from m1nd_lab.analysis.impact import Reached, spread
from m1nd_lab.analysis.steps import Implied, is_undeclared, steps_from
from m1nd_lab.analysis.webs import web_of
from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot

Effect = Literal["breaks", "changes"]


class Broken(NamedTuple):
    """A surviving site that loses its target. It `changes` if it still has one, such as `heir`, an inherited method."""

    user: int
    target: int
    row: int
    implied: int
    effect: Effect
    heir: int | None


@dataclass(frozen=True)
class Removal:
    removed: list[int]
    dependents: list[Reached]
    orphaned: list[int]
    weakened: list[int]
    reached_before: int  # Symbols, as is the next.
    reached_after: int

    @property
    def affected(self) -> int:
        return len({found.node for found in self.dependents} | set(self.orphaned))


def remove(snapshot: Snapshot, nodes: Sequence[int]) -> Removal:
    web, (entries, before) = web_of(snapshot, "uses"), _reach(snapshot)
    removed = list(dict.fromkeys(inner for node in nodes for inner in snapshot.extent(node)))
    gone, is_symbol = web.mask(removed), snapshot.file_of != np.arange(web.size)
    after = _reached(snapshot, entries & ~gone, gone)
    lost_a_user = web.mask(web.sure.far[gone[web.sure.near]].tolist())
    return Removal(
        removed,
        spread(snapshot, removed, reverse=True, max_hops=web.size).reached,
        np.flatnonzero(before & ~after & ~gone & is_symbol).tolist(),
        np.flatnonzero(lost_a_user & after & is_symbol).tolist(),
        int((before & is_symbol).sum()),
        int((after & is_symbol).sum()),
    )


def broken_references(snapshot: Snapshot, removed: Sequence[int]) -> list[Broken]:
    """Those that break first, and product code before tests."""
    gone, edges, roles = set(removed), snapshot.edges, role_ranks(snapshot)
    steps = steps_from(snapshot, removed, reverse=True)
    steps = steps.where(~is_undeclared(snapshot, steps.row))
    found: dict[tuple[int, int, int], Broken] = {}
    for target, user, row, implied in zip(*(column.tolist() for column in vars(steps).values()), strict=True):
        # A site that names a removed class is listed for that, and not again for its constructor.
        if user in gone or (implied in (Implied.BY_OVERRIDE, Implied.BY_CONSTRUCTION) and edges.target[row] in gone):
            continue
        heir, owner = _inherited(snapshot, target, gone), snapshot.owner(target)
        # A caller of a base method loses one of the overrides, and a subclass's override becomes a plain method.
        survives = heir is not None or (implied == Implied.BY_OVERRIDE and owner in gone)
        survives |= edges.relation[row] == Relation.OVERRIDES and not snapshot.nodes[user].traits & Trait.OVERRIDING
        broken = Broken(user, target, row, implied, "changes" if survives else "breaks", heir)
        # One import names both a file and what it takes from there.
        found.setdefault(
            (user, int(edges.line[row]), -1 if edges.relation[row] == Relation.IMPORTS else target), broken
        )
    return sorted(
        found.values(), key=lambda b: (b.effect != "breaks", roles[b.user], snapshot.file_of[b.user], edges.line[b.row])
    )


def _inherited(snapshot: Snapshot, method: int, gone: set[int]) -> int | None:
    """The method that a surviving class would inherit in place of this one. Constructors differ in their arguments."""
    if snapshot.owner(method) in gone or snapshot.nodes[method].traits & Trait.CONSTRUCTOR:
        return None
    bases = (base for base in snapshot.related(method, Relation.OVERRIDES) if base not in gone)
    return next((base for base in bases if not snapshot.nodes[base].traits & Trait.ABSTRACT), None)


def _reached(snapshot: Snapshot, entries: np.ndarray, gone: np.ndarray) -> np.ndarray:
    """Doubtful steps count, so that nothing is called an orphan while the graph knows a way to it."""
    web = web_of(snapshot, "uses")
    reached = web.walk(entries, barred=gone).region
    while len(more := web.doubtful.far[reached[web.doubtful.near] & ~(reached | gone)[web.doubtful.far]]):
        reached = web.walk(reached | web.mask(more.tolist()), barred=gone).region
    return reached


@per_snapshot
def _reach(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """The entry points and what they reach. Files, tests, commands and public calls are what nothing else uses."""
    web = web_of(snapshot, "uses")
    used = web.mask([far for s in (web.sure, web.doubtful) for far in s.far[s.near != s.far].tolist()])
    entries = ~used | (snapshot.file_of == np.arange(web.size))
    return entries, _reached(snapshot, entries, web.mask(()))
