"""Sites that may use a symbol although no edge says so."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.naming import naming
from m1nd_lab.analysis.steps import Implied, constructed_by, dispatched_uses, is_overloaded, member_named, steps_from
from m1nd_lab.analysis.testing import LineAt
from m1nd_lab.analysis.written_arguments import takes
from m1nd_lab.graph.model import ASSIGNED, Doubt, Evidence, Node, Relation, Trait
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.source.spelling import shared_parts

_MOST_LINES_READ = 300
_ONE_LINKER = {"c", "cpp"}  # A function in either may stand in for one in the other.
_REASONS = {
    Doubt.UNKNOWN: "target unknown",
    Doubt.AMBIGUOUS: "one of several targets",
    Doubt.PARTIAL: "receiver may be of another type",
    Doubt.OUTSIDE_BASE: "receiver may be a subclass",
}


class PossibleUse(NamedTuple):
    source: int
    line: int
    target: int
    relation: str
    reason: str
    points: int  # Of evidence; they order the sites and are no probability.


def possible_uses(snapshot: Snapshot, node: int, line_at: LineAt) -> list[PossibleUse]:
    """Open sites with the node's name (for a file, its top-level names), likeliest first."""
    targets = snapshot.children(node) if snapshot.nodes[node].kind == "file" else [node]
    inside = set(snapshot.extent(node))
    uses = {
        (use.source, use.line): use
        for target in targets
        for find in (_through_outside_types, through_mixins, _past_a_guess, _by_name, of_twins, constructions)
        for use in find(snapshot, target)
        if use.source not in inside or snapshot.nodes[node].kind == "function"
    }
    ranked = sorted(uses.values(), key=_order)
    read = [_with_receiver_name(snapshot, use, line_at) for use in ranked[:_MOST_LINES_READ]]
    return sorted(read, key=_order) + ranked[_MOST_LINES_READ:]


def is_variant(snapshot: Snapshot, node: int) -> bool:
    """Whether the build configuration leaves out a node, or what it is written in."""
    parent = snapshot.parent(node)
    return bool(snapshot.nodes[node].traits & Trait.VARIANT) or (parent is not None and is_variant(snapshot, parent))


def outside_methods(snapshot: Snapshot, method: int) -> list[str]:
    """The methods of types from outside that a method may implement, each as `type.method`."""
    sites = snapshot.outside_type_sites
    own = sites[(sites["source"] == method) & (sites["relation"] == Relation.OVERRIDES)]
    return [snapshot.open_names[name] for name in own["name"].tolist()]


def outside_calls(
    snapshot: Snapshot, methods: np.ndarray, callers: np.ndarray | None = None
) -> Iterator[tuple[int, int, int, str]]:
    """The calls on a type from outside that may run one of these methods: caller, line, method and outside name."""
    sites = snapshot.outside_type_sites
    own = sites[(sites["relation"] == Relation.OVERRIDES) & np.isin(sites["source"], methods)]
    calls = sites[(sites["relation"] == Relation.CALLS) & np.isin(sites["name"], own["name"])]
    calls = calls if callers is None else calls[callers[calls["source"]]]
    by_name = defaultdict(list)
    for method, name in own[np.isin(own["name"], calls["name"])][["source", "name"]].tolist():
        by_name[name].append(method)
    for source, name, line, arguments in calls[["source", "name", "line", "arguments"]].tolist():
        if (method := next((m for m in by_name[name] if _accepts(snapshot.nodes[m], arguments)), None)) is not None:
            yield source, line, method, snapshot.open_names[name]


def open_calls_named_like(snapshot: Snapshot, nodes: Sequence[int]) -> int:
    """How many unresolved calls bear one of these nodes' names. Constructors are not called by name."""
    named = [node for node in nodes if not snapshot.nodes[node].traits & Trait.CONSTRUCTOR]
    return len(naming(snapshot, snapshot.unresolved_calls, named))


def constructions(snapshot: Snapshot, constructor: int) -> Iterator[PossibleUse]:
    """The constructions that may run one of a class's several constructors, those of the class itself first."""
    if not is_overloaded(snapshot, constructor):
        return
    edges, own, owner = snapshot.edges, snapshot.incoming.of(constructor), snapshot.owner(constructor)
    explained = set(zip(edges.source[own].tolist(), edges.line[own].tolist(), strict=True))
    steps, roles = steps_from(snapshot, [constructor], reverse=True, overloads=True), role_ranks(snapshot)
    for row in steps.row[steps.implied == Implied.BY_OVERLOAD].tolist():
        source, line = int(edges.source[row]), int(edges.line[row])
        if (source, line) not in explained and source != constructor:
            points = 12 + 4 * int(edges.target[row] == owner) + 3 * int(roles[source] <= roles[constructor])
            yield PossibleUse(source, line, constructor, "calls", "may run another constructor", points)


def _order(use: PossibleUse) -> tuple[int, int, int]:
    return -use.points, use.source, use.line


def _by_name(snapshot: Snapshot, target: int) -> Iterator[PossibleUse]:
    symbol, edges, sites = snapshot.nodes[target], snapshot.edges, snapshot.open_sites
    named = constructed_by(snapshot, target) if symbol.traits & Trait.CONSTRUCTOR else []
    sites = naming(snapshot, sites, [target, *named])
    if not len(sites):
        return
    rows = snapshot.incoming.of_all([target, *snapshot.related(target, Relation.OVERRIDES)])
    explained = set(zip(edges.source[rows].tolist(), edges.line[rows].tolist(), strict=True))
    home = snapshot.in_file(symbol.file_path)
    neighbours = {home[0], *snapshot.file_of[edges.source[snapshot.incoming.of_all(home)]].tolist()}
    roles, is_property = role_ranks(snapshot), bool(symbol.traits & (Trait.PROPERTY | Trait.SETTER))
    for source, _, line, arguments, relation, doubt in sites.tolist():
        if (source, line) in explained or (arguments == ASSIGNED) != bool(symbol.traits & Trait.SETTER):
            continue
        is_call = relation == Relation.CALLS
        points = (
            6 * (doubt == Doubt.AMBIGUOUS)
            + 5 * (is_call != is_property and _accepts(symbol, arguments))
            + 3 * (roles[source] <= roles[target])
            + 1 * (snapshot.file_of[source] in neighbours)
            - 2 * (doubt >= Doubt.PARTIAL)
        )
        yield PossibleUse(source, line, target, Relation(relation).label, _REASONS[doubt], int(points))


def through_mixins(snapshot: Snapshot, method: int) -> Iterator[PossibleUse]:
    """Uses of a namesake in a class that some subclass combines with this method's own."""
    symbol, owner, edges = snapshot.nodes[method], snapshot.owner(method), snapshot.edges
    if owner is None or not symbol.traits & Trait.MEMBER or symbol.traits & Trait.CONSTRUCTOR:
        return
    heirs = snapshot.related(owner, Relation.INHERITS, reverse=True)
    lineage = {owner, *snapshot.related(owner, Relation.INHERITS)}
    partners = {base for heir in heirs for base in snapshot.related(heir, Relation.INHERITS)} - lineage - set(heirs)
    for partner in sorted(partners | lineage - {owner}):
        namesake = member_named(snapshot, partner, symbol.name)
        for row, receiver in dispatched_uses(snapshot, namesake) if namesake else ():
            if receiver in partners:
                reason = f"a subclass combines {snapshot.nodes[receiver].name} with {snapshot.nodes[owner].name}"
                relation = Relation(edges.relation[row]).label
                yield PossibleUse(int(edges.source[row]), int(edges.line[row]), method, relation, reason, 16)


def _past_a_guess(snapshot: Snapshot, method: int) -> Iterator[PossibleUse]:
    """Uses of a method that this one overrides, on an object whose usage suggested a class of another branch."""
    owner, edges = snapshot.owner(method), snapshot.edges
    if owner is None or not (bases := snapshot.related(method, Relation.OVERRIDES)):
        return
    lineage = {-1, owner, *snapshot.related(owner, Relation.INHERITS)}
    for row, receiver in (use for base in bases for use in dispatched_uses(snapshot, base)):
        if edges.evidence[row] == Evidence.USAGE and receiver not in lineage:
            reason = f"receiver is only guessed to be a {snapshot.nodes[receiver].name}"
            relation = Relation(edges.relation[row]).label
            yield PossibleUse(int(edges.source[row]), int(edges.line[row]), method, relation, reason, 9)


def _through_outside_types(snapshot: Snapshot, method: int) -> Iterator[PossibleUse]:
    """Calls on a type from outside, where the object may be one of this method's own type."""
    roles = role_ranks(snapshot)
    for source, line, _, name in outside_calls(snapshot, np.array([method])):
        points = 3 + 3 * int(roles[source] <= roles[method])
        yield PossibleUse(source, line, method, "calls", f"calls {name}, which it may implement", points)


def of_twins(snapshot: Snapshot, variant: int) -> Iterator[PossibleUse]:
    """Uses of what is built in a variant's place. Under another configuration they would be its own."""
    if not is_variant(snapshot, variant):
        return
    edges = snapshot.edges
    own = snapshot.incoming.of(variant)
    explained = set(zip(edges.source[own].tolist(), edges.line[own].tolist(), strict=True))
    for twin in _built_twins(snapshot, variant):
        built, inside = snapshot.nodes[twin], snapshot.contents(twin)
        steps = steps_from(snapshot, [twin], reverse=True)
        for source, row in zip(steps.far.tolist(), steps.row.tolist(), strict=True):
            line, relation = int(edges.line[row]), Relation(edges.relation[row])
            if source not in inside and (source, line) not in explained and relation != Relation.MEMBER_OF:
                reason = f"uses its twin for Linux, at {built.file_path}:{built.line}"
                yield PossibleUse(source, line, variant, relation.label, reason, 20 - (relation == Relation.IMPORTS))


def _built_twins(snapshot: Snapshot, variant: int) -> list[int]:
    """The built namesakes that lie nearest to it: in its file, else its folder, else the closest other."""
    symbol = snapshot.nodes[variant]
    nearness = {
        node: len(shared_parts([other.file_path.split("/"), symbol.file_path.split("/")]))
        for node in snapshot.named(symbol.name)
        for other in (snapshot.nodes[node],)
        if _owner_name(snapshot, node) == _owner_name(snapshot, variant) and other.parent >= 0
        if other.language == symbol.language or {other.language, symbol.language} == _ONE_LINKER
        if not is_variant(snapshot, node)
    }
    nearest = max(nearness.values(), default=0)
    return [node for node, shared in nearness.items() if shared == nearest]


def _owner_name(snapshot: Snapshot, node: int) -> str | None:
    owner = snapshot.owner(node)
    return None if owner is None or snapshot.nodes[owner].kind == "module" else snapshot.nodes[owner].name


def _accepts(symbol: Node, arguments: int) -> bool:
    return arguments < 0 or takes(symbol.arity, arguments)


def _with_receiver_name(snapshot: Snapshot, use: PossibleUse, line_at: LineAt) -> PossibleUse:
    """People name a variable after its class, so `queryset.f()` more likely means `QuerySet.f`."""
    symbol, owner = snapshot.nodes[use.target], snapshot.owner(use.target)
    if owner is None or not symbol.traits & Trait.MEMBER:
        return use
    line = line_at(snapshot.nodes[use.source].file_path, use.line)[:500]
    receiver = re.search(rf"(\w{{3,}})(?:\(\))?(?:\??\.|->){re.escape(symbol.name)}\b", line)
    if receiver is None:
        return use
    written, class_name = (name.replace("_", "").lower() for name in (receiver[1], snapshot.nodes[owner].name))
    return use._replace(points=use.points + 2 * (class_name in written or written in class_name))
