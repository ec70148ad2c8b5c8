"""A small part of the graph as plain data: what gets drawn and exported."""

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
    certainty: str = "exact"  # Or inferred or possible.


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
