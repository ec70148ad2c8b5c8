"""A small part of the graph as plain data: what gets drawn and exported."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct


class SliceNode(Struct, frozen=True):
    node_id: str
    label: str
    kind: str
    file_path: str
    line: int
    role: str = "neighbour"  # Or focus, dependent, dependency or possible.
    distance: int = 0  # Hops from the focus.
    note: str = ""


class SliceEdge(Struct, frozen=True):
    """`source` depends on `target`. A possible edge is a shared name, and no evidence."""

    source: str
    target: str
    relation: str
    certainty: str = "exact"  # Or inferred, observed or possible.


class Slice(Struct, frozen=True):
    """Nodes, most important first, and the edges among them."""

    nodes: tuple[SliceNode, ...] = ()
    edges: tuple[SliceEdge, ...] = ()

    def merged(self, other: "Slice") -> "Slice":
        known = {node.node_id for node in self.nodes}
        drawn = {(edge.source, edge.target) for edge in self.edges}
        return Slice(
            (*self.nodes, *(node for node in other.nodes if node.node_id not in known)),
            (*self.edges, *(edge for edge in other.edges if (edge.source, edge.target) not in drawn)),
        )


def distinctions(nodes: Sequence[SliceNode], labels: Sequence[str]) -> list[str]:
    """For each node, the least that tells it from the others with its label. Empty if there are none."""
    found, counts = [""] * len(nodes), Counter(labels)
    for label in (label for label, count in counts.items() if count > 1):
        twins = [number for number, own in enumerate(labels) if own == label]
        ways = zip(*(_marks(nodes[number]) for number in twins), strict=True)
        marks = next(way for way in ways if len(set(way)) == len(twins) or way[0] == nodes[twins[0]].node_id)
        for number, mark in zip(twins, marks, strict=True):
            found[number] = mark
    return found


def _marks(node: SliceNode) -> tuple[str, ...]:
    _, is_overload, parameters = node.node_id.partition("#(")
    name = node.file_path.rpartition("/")[2]
    places = (f"{path}:{node.line}" for path in (name, node.file_path))
    return f"({parameters}" if is_overload else f"{name}:{node.line}", *places, node.node_id
