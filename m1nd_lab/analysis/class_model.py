"""Choosing the types, members and relations of a class diagram."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, zip_longest

import numpy as np

from m1nd_lab.analysis.centrality import pagerank
from m1nd_lab.graph.figures import Member, Members
from m1nd_lab.graph.model import TYPE_KINDS, Evidence, Relation, Trait
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.snapshot import Snapshot

_USES = (Relation.CALLS, Relation.REFERENCES, Relation.STATED)
_SHARE_OF_USES = 6  # Of the boxes, one in so many goes to used types, and as many to users.
Link = tuple[int, int, str, str]  # Source, target, relation and certainty.


def type_around(snapshot: Snapshot, node: int) -> int | None:
    """A type itself, or the one that a member belongs to."""
    at: int | None = node
    while at is not None and snapshot.nodes[at].kind not in TYPE_KINDS:
        at = snapshot.parent(at) if (owner := snapshot.owner(at)) is None else owner
    return None if at is None else snapshot.whole(at)


def types_of(snapshot: Snapshot, node: int) -> list[int]:
    """The types that a centre means: its own, else those that it defines, else those that it uses."""
    if (own := type_around(snapshot, node)) is not None:
        return [own]
    defined = [inner for inner in snapshot.contents(node) if snapshot.nodes[inner].kind in TYPE_KINDS]
    return sorted(defined, key=lambda inner: -pagerank(snapshot)[inner]) or list(_uses(snapshot, node, reverse=False))


def related_types(
    snapshot: Snapshot, centres: Sequence[int], depth: int, limit: int, wanted: Callable[[int], bool]
) -> tuple[dict[int, int], int]:
    """The centres, their bases, and then in turn subtypes, used types and users. Also how many did not fit."""
    roles = role_ranks(snapshot)
    bases, heirs = (_lineage(snapshot, centres, depth, wanted, reverse=reverse) for reverse in (False, True))
    used, users = (
        [
            other
            for other in dict.fromkeys(chain.from_iterable(_uses(snapshot, c, reverse=reverse) for c in centres))
            if wanted(other) and other not in bases and other not in heirs and other not in centres
        ]
        for reverse in (False, True)
    )
    hops = dict.fromkeys(used + users, 1) | heirs | bases | dict.fromkeys(centres, 0)
    share, role = limit // _SHARE_OF_USES + 1, max(roles[centre] for centre in centres)
    turns = zip_longest(heirs, used[:share], users[:share])
    others = [node for node in chain.from_iterable(turns) if node is not None]
    # Tests and examples are drawn only where the product has nothing to show.
    others = [node for node in others if roles[node] <= role] or others
    kept = list(dict.fromkeys([*centres, *bases, *others]))[:limit]
    return {node: hops[node] for node in kept}, len(hops) - len(kept)


def links_among(snapshot: Snapshot, hops: Mapping[int, int]) -> tuple[list[Link], int]:
    """All inheritance, and the heaviest uses that touch a centre. Also how many links there are in all."""
    edges, nodes = snapshot.edges, snapshot.nodes
    links: list[Link] = []
    for node in hops:
        for base, row in _bases(snapshot, [node], reverse=False).items():
            if base in hops and base != node:
                is_promise = nodes[base].kind == "interface" != nodes[node].kind
                certainty = Evidence(edges.evidence[row]).certainty
                links.append((node, base, "implements" if is_promise else "inherits", certainty))
    uses = []
    for node in hops:
        family = {*snapshot.related(node, Relation.INHERITS)}
        found = _uses(snapshot, node, reverse=False).items()
        uses += [(rank, node, other, how) for rank, (other, how) in enumerate(found) if other in hops.keys() - family]
    linked = {end for link in links for end in link[:2]}
    central = sorted(use for use in uses if not hops[use[1]] or not hops[use[2]])
    # A box that nothing else ties to the rest keeps its use, whatever the limit.
    for number, (_, source, target, how) in enumerate(central):
        if number < len(hops) or not {source, target} <= linked:
            links.append((source, target, "uses", how))
            linked |= {source, target}
    return links, sum(link[2] != "uses" for link in links) + len(uses)


def members_of(snapshot: Snapshot, type_: int, limit: int) -> Members:
    """The most used methods and properties, public ones first, in source order. Overloads count as one."""
    nodes, by_name = snapshot.nodes, dict[str, list[int]]()
    for member in snapshot.members(type_):
        if nodes[member].kind == "function":
            by_name.setdefault(nodes[member].name, []).append(member)

    def rank(name: str) -> tuple[bool, int]:
        is_private = name.startswith(("_", "#")) or "private " in nodes[by_name[name][0]].signature
        return is_private, -int(snapshot.incoming.sizes[by_name[name]].sum())

    shown = []
    for first in sorted(by_name[name][0] for name in sorted(by_name, key=rank)[: limit + (len(by_name) == limit + 1)]):
        node = nodes[first]
        is_abstract, is_static = node.traits & Trait.ABSTRACT, node.traits & Trait.STATIC
        label = node.name + "()" * (not node.traits & (Trait.PROPERTY | Trait.SETTER))
        shown.append(Member(node.id, label, "abstract" if is_abstract else "static" if is_static else None))
    return Members(nodes[type_].id, shown, len(by_name) - len(shown))


def _bases(snapshot: Snapshot, types: Sequence[int], *, reverse: bool) -> dict[int, int]:
    """The direct bases, or subtypes, each with the row of its edge."""
    edges = snapshot.edges
    rows = (snapshot.incoming if reverse else snapshot.outgoing).of_all(types)
    rows = rows[edges.relation[rows] == Relation.INHERITS]
    ends = zip((edges.source if reverse else edges.target)[rows].tolist(), rows.tolist(), strict=True)
    return {end: row for end, row in ends if snapshot.nodes[end].kind in TYPE_KINDS}


def _lineage(
    snapshot: Snapshot, centres: Sequence[int], depth: int, wanted: Callable[[int], bool], *, reverse: bool
) -> dict[int, int]:
    found, frontier = dict[int, int](), list(centres)
    for hops in range(1, depth + 1):
        frontier = [n for n in _bases(snapshot, frontier, reverse=reverse) if n not in found and wanted(n)]
        frontier.sort(key=lambda node: (role_ranks(snapshot)[node], -pagerank(snapshot)[node], node))
        found |= dict.fromkeys(frontier, hops)
    return found


def _uses(snapshot: Snapshot, node: int, *, reverse: bool) -> dict[int, str]:
    """The other types that a node's code uses, or that use it, with the best certainty. The most sites come first."""
    edges, roles = snapshot.edges, role_ranks(snapshot)
    inside = [n for n in snapshot.extent(node) if type_around(snapshot, n) in (node, None)]
    rows = (snapshot.incoming if reverse else snapshot.outgoing).of_all(inside)
    rows = rows[np.isin(edges.relation[rows], _USES)]
    sites, best = Counter[int](), dict[int, int]()
    ends = (edges.source if reverse else edges.target)[rows].tolist()
    for end, evidence in zip(ends, edges.evidence[rows].tolist(), strict=True):
        if (other := type_around(snapshot, end)) is not None and other != node:
            sites[other] += 1
            best[other] = min(evidence, best.get(other, evidence))
    return {n: Evidence(best[n]).certainty for n in sorted(sites, key=lambda n: (roles[n], -sites[n], n))}
