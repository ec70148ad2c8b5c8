"""Keeping a slice readable: a few dozen labelled nodes, and the rest folded into their files or packages."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from m1nd_lab.graph.slice import Slice, SliceEdge, SliceNode
from m1nd_lab.source.spelling import shared_parts

MOST_LABELLED = 40
_MOST_GROUPS = 3
_MOST_ARROWS_OF_A_GROUP = 2
# How many nodes a fan keeps at each distance from the focus. Further ones are all folded.
_FAN = {"dependent": (7, 8), "dependency": (8,), "possible": (4,)}
_SMALL = 14  # A slice of no more nodes is not folded.


@dataclass(frozen=True)
class Group:
    lane: tuple[str, int]  # A role and a distance.
    place: str
    members: Sequence[SliceNode]

    @property
    def key(self) -> str:
        return f"{self.lane[0]} {self.lane[1]} {self.place}"


@dataclass(frozen=True)
class Folded:
    nodes: Sequence[SliceNode]
    groups: Sequence[Group]
    edges: Sequence[SliceEdge]  # Between node ids and group keys.


def fold(graph: Slice, opened: Collection[str] = ()) -> Folded:
    """Keep the most important nodes that hang together, and those that were `opened`."""
    neighbours: dict[str, set[str]] = defaultdict(set)
    for edge in graph.edges:
        neighbours[edge.source].add(edge.target)
        neighbours[edge.target].add(edge.source)
    fans = _FAN if any(node.role == "dependent" for node in graph.nodes) else _FAN | {"dependency": _FAN["dependent"]}
    kept: dict[str, SliceNode] = {}
    lanes: dict[tuple[str, int], list[SliceNode]] = defaultdict(list)
    taken: Counter[tuple[str, int]] = Counter()
    for node in graph.nodes:
        fan = fans.get(node.role)
        lane = node.role, min(node.distance, len(fan) + 1) if fan else 0
        room = MOST_LABELLED if fan is None else fan[node.distance - 1] if node.distance <= len(fan) else 0
        fits = taken[lane] < room and (fan is None or not neighbours[node.node_id].isdisjoint(kept))
        if fits or node.node_id in opened or len(graph.nodes) <= _SMALL:
            kept[node.node_id] = node
            taken[lane] += node.node_id not in opened
        else:
            lanes[lane].append(node)

    groups = []
    for (role, distance), members in lanes.items():
        for place, own in _by_place(
            members, 1 if role == "possible" or fans.get(role) == _FAN["dependency"] else _MOST_GROUPS
        ).items():
            if len(own) == 1:
                kept[own[0].node_id] = own[0]
            else:
                groups.append(Group((role, distance), place, own))
    return Folded(list(kept.values()), groups, _edges(graph, groups))


def _by_place(nodes: list[SliceNode], most: int) -> dict[str, list[SliceNode]]:
    """Group by file, or by the deepest folders that give few enough groups."""
    paths = [node.file_path.split("/") for node in nodes]
    for depth in range(max(map(len, paths)), 0, -1):
        groups: dict[str, list[SliceNode]] = defaultdict(list)
        for node, parts in zip(nodes, paths, strict=True):
            groups["/".join(parts[:depth])].append(node)
        if len(groups) <= most:
            return {_shared_place(own): own for own in groups.values()}
    largest = sorted(groups.values(), key=len, reverse=True)
    rest = [node for own in largest[most - 1 :] for node in own]
    return {_shared_place(own): own for own in largest[: most - 1]} | {"": rest}


def _shared_place(nodes: list[SliceNode]) -> str:
    return "/".join(shared_parts(node.file_path.split("/") for node in nodes))


def _edges(graph: Slice, groups: list[Group]) -> list[SliceEdge]:
    """Edges with their folded ends moved to the groups. A group keeps its commonest arrows towards the focus."""
    group_of = {member.node_id: group for group in groups for member in group.members}
    distance = {node.node_id: node.distance for node in graph.nodes}
    role = {node.node_id: node.role for node in graph.nodes}
    ends = {edge: sorted((edge.target, edge.source), key=distance.__getitem__) for edge in graph.edges}
    nearer = {outer: inner for inner, outer in ends.values() if distance[inner] < distance[outer]}
    edges, bundles = [], defaultdict[str, Counter[SliceEdge]](Counter)
    last_resort = defaultdict[str, Counter[SliceEdge]](Counter)  # On a cycle, a group may hang from the other side.
    for edge, (inner, outer) in ends.items():
        group = group_of.get(outer)
        # The last lane holds several distances, and its groups hang from what lies before it.
        while group and inner in nearer and inner in group_of and group_of[inner].lane == group.lane:
            inner = nearer[inner]
        pair = [group_of[end].key if end in group_of else end for end in (inner, outer)]
        source, target = pair if outer == edge.target else pair[::-1]
        if group is None:
            edges.append(SliceEdge(source, target, edge.relation, edge.certainty))
        elif source != target:
            is_reason = _runs_outwards(role[inner], role[outer], from_outer=outer == edge.source)
            certainty = edge.certainty if edge.certainty in ("possible", "observed") else "inferred"
            (bundles if is_reason else last_resort)[group.key][SliceEdge(source, target, "uses", certainty)] += 1
    edges += [edge for bundle in bundles.values() for edge, _ in bundle.most_common(_MOST_ARROWS_OF_A_GROUP)]
    return edges + [bundle.most_common(1)[0][0] for key, bundle in last_resort.items() if key not in bundles]


def _runs_outwards(inner: str, outer: str, *, from_outer: bool) -> bool:
    """Whether an edge is the reason for its outer node's role. Others would pull a group across the focus."""
    if outer == "dependency":
        return not from_outer and inner != "dependent"
    return from_outer or outer not in _FAN
