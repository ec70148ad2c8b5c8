"""One hop along dependencies: the written edges, and those that dispatch and construction imply."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np

from m1nd_lab.graph.model import Certainty, Evidence, Relation, Trait
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Indices, Snapshot, per_snapshot
from m1nd_lab.graph.stated import CONTAINS

# Calls resolved this way go to whatever the receiver's real class defines.
_DISPATCHED = (Evidence.SELF.value, Evidence.TYPE.value, Evidence.VALUE.value, Evidence.USAGE.value)
_USES = (Relation.CALLS.value, Relation.REFERENCES.value)
# Here namesakes are signatures or redefinitions of the one constructor.
_WITHOUT_OVERLOADS = ("python", "javascript", "typescript", "ruby", "php")
_CONSTRUCTOR_KIND = Trait.CONSTRUCTOR | Trait.STATIC | Trait.IMPLICIT  # A static constructor rivals no other.


class Implied(IntEnum):
    NO = 0
    BY_OVERRIDE = 1  # The site names a method, and this end overrides it.
    BY_CONSTRUCTION = 2  # The site names a class, and this end is its constructor.
    BY_CONTAINMENT = 3  # A stated `contains` edge, walked from the part to the whole.
    BY_OVERLOAD = 4  # The site names a class, and this end is one of several constructors that it may run.


@dataclass(frozen=True)
class Steps:
    """Parallel arrays: from `near` to `far`, along the edge in `row`."""

    near: Indices
    far: Indices
    row: Indices
    implied: Indices

    def where(self, chosen: np.ndarray) -> "Steps":
        return Steps(self.near[chosen], self.far[chosen], self.row[chosen], self.implied[chosen])


@dataclass(frozen=True)
class Site:
    """Where a step is written, and how far it can be trusted."""

    relation: str
    certainty: Certainty | Literal["possible"]
    file_path: str
    line: int
    through: str | None  # What the site names, if the step only follows from that.
    by_usage: bool = False  # The object's class was told only from the members that are used on it.


def site_of(snapshot: Snapshot, row: int, implied: int = Implied.NO) -> Site:
    edges = snapshot.edges
    if implied == Implied.BY_CONTAINMENT:
        return Site("part_of", "exact", snapshot.path_of(row), int(edges.line[row]), None)
    evidence = Evidence(edges.evidence[row])
    return Site(
        snapshot.relation_of(row),
        "possible" if implied == Implied.BY_OVERLOAD else "inferred" if implied else evidence.certainty,
        snapshot.path_of(row),
        int(edges.line[row]),
        snapshot.nodes[edges.target[row]].qualname if implied else None,
        evidence is Evidence.USAGE,
    )


def steps_from(
    snapshot: Snapshot, frontier: Sequence[int], *, reverse: bool, containment: bool = False, overloads: bool = False
) -> Steps:
    """The steps to what these nodes depend on or, in `reverse`, to what depends on them.

    `overloads` adds the steps between a construction and each constructor that it only may run.
    """
    edges = snapshot.edges
    rows = (snapshot.incoming if reverse else snapshot.outgoing).of_all(frontier)
    if not containment:
        rows = rows[edges.relation[rows] != Relation.CONTAINS]
    near, far = (edges.target, edges.source) if reverse else (edges.source, edges.target)
    written = np.stack([near[rows], far[rows], rows, np.zeros_like(rows)], axis=1)
    implied = _implied_dependents(snapshot, frontier) if reverse else _implied_dependencies(snapshot, rows)
    implied = (step for step in implied if overloads or step[3] != Implied.BY_OVERLOAD)
    others = [*implied, *_from_parts(snapshot, frontier, reverse=reverse)]
    return Steps(*np.concatenate([written, np.array(others, dtype=np.int64).reshape(-1, 4)]).T)


def is_undeclared(snapshot: Snapshot, rows: Indices) -> np.ndarray:
    """Which edges only say that a type happens to meet an interface, as in Go. The type does not need the interface."""
    relation, evidence = snapshot.edges.relation[rows], snapshot.edges.evidence[rows]
    return np.isin(relation, (Relation.INHERITS, Relation.OVERRIDES)) & (evidence == Evidence.TYPE)


def within_class(snapshot: Snapshot, steps: Steps) -> np.ndarray:
    """Which steps are a class's body naming its own member. That does not tie the member to the class's users."""
    return _owning_class(snapshot)[snapshot.edges.target[steps.row]] == snapshot.edges.source[steps.row]


def into_doubles(snapshot: Snapshot, steps: Steps, *, reverse: bool) -> np.ndarray:
    """Which steps are product code dispatching to an override outside it. The product itself never takes those."""
    outside, overrides = outside_product(snapshot), steps.near if reverse else steps.far
    is_dispatched = (steps.implied == Implied.BY_OVERRIDE) | (snapshot.edges.evidence[steps.row] >= Evidence.RUN)
    found: np.ndarray = is_dispatched & outside[overrides]
    return found & ~outside[snapshot.edges.source[steps.row]]


def is_into_double(snapshot: Snapshot, override: int, row: int, implied: int) -> bool:
    """`into_doubles` for one step."""
    outside = outside_product(snapshot)
    is_dispatched = implied == Implied.BY_OVERRIDE or snapshot.edges.evidence[row] >= Evidence.RUN
    return bool(is_dispatched and outside[override] and not outside[snapshot.edges.source[row]])


@per_snapshot
def _owning_class(snapshot: Snapshot) -> np.ndarray:
    parents = np.array([node.parent if node.traits & Trait.MEMBER else -1 for node in snapshot.nodes], dtype=np.int32)
    return np.where(parents < 0, -1, snapshot.file_of + parents)


def dispatched_uses(snapshot: Snapshot, method: int) -> Iterator[tuple[int, int]]:
    """The edge rows that use a method on some object, each with that object's class or -1."""
    edges, rows = snapshot.edges, snapshot.incoming.of(method)
    columns = (column[rows].tolist() for column in (edges.relation, edges.evidence, edges.receiver))
    for row, relation, evidence, receiver in zip(rows.tolist(), *columns, strict=True):
        if relation in _USES and evidence in _DISPATCHED:
            yield row, receiver


def member_named(snapshot: Snapshot, owner: int, name: str) -> int | None:
    return next((child for child in snapshot.members(owner) if snapshot.nodes[child].name == name), None)


def constructed_by(snapshot: Snapshot, constructor: int) -> list[int]:
    """The classes whose construction starts in this constructor."""
    owner, name = snapshot.owner(constructor), snapshot.nodes[constructor].name
    if owner is None:
        return []
    heirs = snapshot.related(owner, Relation.INHERITS, reverse=True)
    namesake_owners = {snapshot.owner(namesake) for namesake in snapshot.named(name)}
    replaced = {
        descendant
        for heir in heirs
        if heir in namesake_owners
        for descendant in (heir, *snapshot.related(heir, Relation.INHERITS, reverse=True))
    }
    return [owner, *(heir for heir in heirs if heir not in replaced)]


def is_overloaded(snapshot: Snapshot, constructor: int) -> bool:
    """Whether its class has another constructor. An edge keeps no arguments, so it cannot tell which one runs."""
    symbol, owner = snapshot.nodes[constructor], snapshot.owner(constructor)
    if owner is None or not symbol.traits & Trait.CONSTRUCTOR or symbol.language in _WITHOUT_OVERLOADS:
        return False
    kind = symbol.traits & _CONSTRUCTOR_KIND
    rivals = sum(snapshot.nodes[member].traits & _CONSTRUCTOR_KIND == kind for member in snapshot.members(owner)) - 1
    # A record's or a primary constructor is written in the type's heading, and is no node.
    whole = snapshot.nodes[owner]
    in_heading = re.search(rf"\b{re.escape(whole.name)}\s*(<.*>)?\s*\(", whole.signature) and symbol.name == whole.name
    return rivals > 0 or bool(in_heading and kind == Trait.CONSTRUCTOR)


def _how_constructed(snapshot: Snapshot, constructor: int) -> Implied:
    return Implied.BY_OVERLOAD if is_overloaded(snapshot, constructor) else Implied.BY_CONSTRUCTION


def _from_parts(snapshot: Snapshot, frontier: Sequence[int], *, reverse: bool) -> Iterator[tuple[int, int, int, int]]:
    """In a stated graph, a part also depends on the whole that contains it."""
    if not snapshot.stated_edges:
        return
    edges, rows = snapshot.edges, (snapshot.outgoing if reverse else snapshot.incoming).of_all(frontier)
    near, far = (edges.source, edges.target) if reverse else (edges.target, edges.source)
    for row in rows[rows >= snapshot.first_stated_row].tolist():
        if snapshot.relation_of(row).lower() == CONTAINS:
            yield int(near[row]), int(far[row]), row, Implied.BY_CONTAINMENT


def _implied_dependents(snapshot: Snapshot, frontier: Iterable[int]) -> Iterator[tuple[int, int, int, int]]:
    edges = snapshot.edges
    for node in frontier:
        traits = snapshot.nodes[node].traits
        if traits & Trait.CONSTRUCTOR:
            rows = snapshot.incoming.of_all(constructed_by(snapshot, node))
            rows = rows[edges.relation[rows] == Relation.CALLS]
            how = _how_constructed(snapshot, node)
            for row, source in zip(rows.tolist(), edges.source[rows].tolist(), strict=True):
                yield node, source, row, how
        elif traits & Trait.MEMBER and (bases := snapshot.related(node, Relation.OVERRIDES)):
            owner = snapshot.owner(node) or 0
            lineage = {-1, owner, *snapshot.related(owner, Relation.INHERITS)}
            for base in bases:
                for row, receiver in dispatched_uses(snapshot, base):
                    if receiver in lineage:
                        yield node, int(edges.source[row]), row, Implied.BY_OVERRIDE


def _implied_dependencies(snapshot: Snapshot, rows: Indices) -> Iterator[tuple[int, int, int, int]]:
    edges = snapshot.edges
    rows = rows[np.isin(edges.relation[rows], _USES)]
    columns = (edges.source, edges.target, edges.receiver, edges.relation, edges.evidence)
    implied: dict[tuple[int, int, int, bool], list[tuple[int, int]]] = {}
    for row, source, *use, evidence in zip(rows.tolist(), *(column[rows].tolist() for column in columns), strict=True):
        key = use[0], use[1], use[2], evidence in _DISPATCHED
        if key not in implied:
            implied[key] = _implied_targets(snapshot, *key)
        for target, reason in implied[key]:
            yield source, target, row, reason


def _implied_targets(
    snapshot: Snapshot, target: int, receiver: int, relation: int, dispatched: bool
) -> list[tuple[int, int]]:
    if snapshot.nodes[target].kind != "function":
        constructors = _constructors(snapshot, target) if relation == Relation.CALLS else []
        return [(constructor, _how_constructed(snapshot, constructor)) for constructor in constructors]
    return [
        (override, Implied.BY_OVERRIDE)
        for override in (snapshot.related(target, Relation.OVERRIDES, reverse=True) if dispatched else ())
        if receiver < 0 or receiver in snapshot.related(snapshot.owner(override) or 0, Relation.INHERITS)
    ]


def _constructors(snapshot: Snapshot, class_: int) -> list[int]:
    """The class's own constructors, and those that it inherits and no nearer class replaces."""
    found = [
        child
        for owner in (class_, *snapshot.related(class_, Relation.INHERITS))
        for child in snapshot.members(owner)
        if snapshot.nodes[child].traits & Trait.CONSTRUCTOR
    ]
    replaced = {base for constructor in found for base in snapshot.related(constructor, Relation.OVERRIDES)}
    nearest = {snapshot.nodes[node].name: node for node in reversed(found) if node not in replaced}
    if snapshot.nodes[class_].language in _WITHOUT_OVERLOADS:
        return list(nearest.values())
    owners = {(name, snapshot.owner(node)) for name, node in nearest.items()}
    return [node for node in found if (snapshot.nodes[node].name, snapshot.owner(node)) in owners]
