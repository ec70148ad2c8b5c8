"""Where a type is named, and which types it names."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from m1nd_lab.graph.model import TYPE_KINDS, Relation, Trait
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.snapshot import Snapshot

# The ways to use a type, the most telling first.
_USES = (Relation.INHERITS, Relation.CALLS, Relation.REFERENCES, Relation.STATED, Relation.IMPORTS)


class TypeUse(NamedTuple):
    node: int
    hops: int
    via: int  # The type that is one hop nearer.
    rows: list[int]  # The edge of each site, the most telling first.
    onward: int | None  # The type from which the trace goes on.


@dataclass(frozen=True)
class TypeTrace:
    uses: list[TypeUse]  # Nearest first; then product code before tests; then the most telling.
    goes_further: bool


def trace_type(snapshot: Snapshot, target: int, max_hops: int, *, users: bool) -> TypeTrace:
    """Find a type's users or, failing `users`, the types that it names.

    The trace goes on only where one type is built from another: where its bases, body or constructor name it.
    """
    edges, roles = snapshot.edges, role_ranks(snapshot)
    listed, followed, frontier = {target}, {target}, [target]
    uses: list[TypeUse] = []
    for hops in range(1, max_hops + 2):
        level = []
        for via in frontier:
            for node, rows in _sites(snapshot, via, users=users).items():
                built = next(_built_types(snapshot, rows), None)
                level.append(TypeUse(node, hops, via, rows, built if users or built is None else node))
        level.sort(key=lambda use: (roles[use.node], _USES.index(edges.relation[use.rows[0]]), use.node))
        if hops > max_hops:
            return TypeTrace(uses, goes_further=any(use.node not in listed for use in level))
        frontier = list(dict.fromkeys(u.onward for u in level if u.onward is not None and u.onward not in followed))
        followed.update(frontier)
        for use in level:
            if use.node not in listed:
                listed.add(use.node)
                uses.append(use)
    return TypeTrace(uses, goes_further=False)


def _sites(snapshot: Snapshot, type_: int, *, users: bool) -> dict[int, list[int]]:
    """The edge rows of the uses, by the node at their other end."""
    edges = snapshot.edges
    rows = snapshot.incoming.of(type_) if users else snapshot.outgoing.of_all(snapshot.extent(type_))
    columns = ((edges.source if users else edges.target), edges.relation, edges.line)
    sites = [
        (_USES.index(relation), line, row, node)
        for row, node, relation, line in zip(rows.tolist(), *(column[rows].tolist() for column in columns), strict=True)
        if relation in _USES and (users or snapshot.nodes[node].kind in TYPE_KINDS)
    ]
    by_node = defaultdict(list)
    for *_, row, node in sorted(sites):
        by_node[node].append(row)
    return by_node


def _built_types(snapshot: Snapshot, rows: list[int]) -> Iterator[int]:
    """The types in whose bases, body or constructor these sites are written."""
    for source in snapshot.edges.source[rows].tolist():
        if snapshot.nodes[source].kind in TYPE_KINDS:
            yield source
        elif snapshot.nodes[source].traits & Trait.CONSTRUCTOR and (owner := snapshot.owner(source)) is not None:
            yield owner
