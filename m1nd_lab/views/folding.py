"""Keeping a slice readable: a few dozen labelled nodes, and the rest folded into their files or packages."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import takewhile

from m1nd_lab.graph.slice import Slice, SliceEdge, SliceNode

MOST_LABELLED = 40
_MOST_GROUPS = 3
_MOST_ARROWS_OF_A_GROUP = 2
# How many nodes a fan keeps at each distance from the focus. Further ones are all folded.
_FAN = {"dependent": (7, 8), "dependency": (8,), "possible": (4,)}
_SMALL = 14  # A slice of no more nodes is not folded.


@dataclass(frozen=True)
class Group:
    key: str
    place: str
    members: Sequence[SliceNode]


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
        for place, own in _by_place(members, 1 if role == "possible" else _MOST_GROUPS).items():
            if len(own) == 1:
                kept[own[0].node_id] = own[0]
            else:
                groups.append(Group(f"{role} {distance} {place}", place, own))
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
    parts = zip(*(node.file_path.split("/") for node in nodes), strict=False)
    return "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, parts))


def _edges(graph: Slice, groups: list[Group]) -> list[SliceEdge]:
    """Edges with their folded ends moved to the groups. A group keeps its commonest arrows towards the focus."""
    group_of = {member.node_id: group.key for group in groups for member in group.members}
    distance = {node.node_id: node.distance for node in graph.nodes}
    lane_of = {group.key: group.key.split(" ")[:2] for group in groups}
    edges, bundles = [], defaultdict[str, Counter[SliceEdge]](Counter)
    for edge in graph.edges:
        source, target = group_of.get(edge.source, edge.source), group_of.get(edge.target, edge.target)
        outer = source if distance[edge.source] >= distance[edge.target] else target
        if outer not in lane_of:
            edges.append(SliceEdge(source, target, edge.relation, edge.certainty))
        elif lane_of.get(source) != lane_of.get(target):
            bundles[outer][
                SliceEdge(source, target, "uses", "possible" if edge.certainty == "possible" else "exact")
            ] += 1
    return edges + [edge for bundle in bundles.values() for edge, _ in bundle.most_common(_MOST_ARROWS_OF_A_GROUP)]
