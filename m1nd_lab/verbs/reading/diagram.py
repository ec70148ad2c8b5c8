from collections.abc import Sequence
from typing import Annotated, Literal, Self

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.centrality import most_central, pagerank
from m1nd_lab.analysis.neighbourhood import around, edges_among, strongest
from m1nd_lab.graph.slice import Slice
from m1nd_lab.graph.snapshot import in_scope
from m1nd_lab.refusal import call
from m1nd_lab.retrieval.ranking import MIN_SCORE
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Diagram
from m1nd_lab.text.diagrams import to_dot, to_mermaid
from m1nd_lab.text.wording import counted
from m1nd_lab.verbs.arguments import NodeRef, NodeTypes, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.retrieval.seek import ranked
from m1nd_lab.verbs.rows import EdgeRow, NodeRow, coverage_gaps, edge_row, node_fields

_EDGES_PER_NODE = 1.5  # More makes a tangle.


class DrawnNode(NodeRow, frozen=True):
    distance: int
    pagerank: float


class Drawn(Answer, frozen=True, kw_only=True):
    source: str
    format: str
    node_count: int
    edge_count: int
    center_node: str | None
    nodes_left_out: int
    nodes: list[DrawnNode]
    edges: list[EdgeRow]

    def blocks(self) -> list[Block]:
        return [Diagram(self.source, self.format, _slice(self.nodes, self.edges, self.center_node))]

    def rows(self) -> list[DrawnNode]:
        return self.nodes

    def row_fields(self) -> tuple[str, ...]:
        return ("source",)

    def row_count(self) -> int:
        return self.source.count("\n") + 2

    def page(self, start: int, stop: int) -> Self:
        """A cut reply holds lines of the source alone. The last row is the place of `nodes` and `edges`."""
        return replace(self, source="\n".join(self.source.split("\n")[start:stop]), nodes=[], edges=[])


@verb(
    example={"center": "{node}", "max_nodes": 12},
    stages=("orient", "handoff"),
    cues="draw picture visualise visualize mermaid dot chart map overview architecture neighbours",
)
def diagram(
    context: Context,
    center: NodeRef | None = None,
    *,
    scope: PathRef | None = None,
    kind: Literal["graph"] = "graph",
    format: Literal["mermaid", "dot"] = "mermaid",
    max_nodes: Annotated[int, Field(ge=1, le=200)] = 30,
    depth: Annotated[int, Field(ge=1, le=6)] = 2,
    node_types: NodeTypes | None = None,
    show_relations: bool = True,
    show_pagerank: bool = False,
    direction: Literal["TD", "LR"] = "TD",
) -> Drawn:
    """Draw a slice of the graph.

    Goes breadth-first from the centre and keeps the strongest edges. An arrow points from a node to what it uses.

    Args:
        center: A node, or a description of one. Without it, the most central nodes are drawn.
        scope: A path prefix to stay within.
        kind: The kind of diagram.
        format: The language of the diagram's source.
        max_nodes: The most nodes to draw.
        depth: The most hops from the centre.
        node_types: The kinds to draw: file, function, class, struct, enum, interface, type (an alias), module, or a
            JSON graph's own.
        show_relations: Label each arrow.
        show_pagerank: Add each node's PageRank to its label.
        direction: Top down, or left to right.
    """
    snapshot, prefix, kinds = context.snapshot, context.scope(scope), tuple(context.kinds(node_types))

    def wanted(node: int) -> bool:
        return in_scope(snapshot.nodes[node].file_path, prefix) and (not kinds or snapshot.nodes[node].kind in kinds)

    centre = _centre(context, center, prefix) if center else None
    if centre is None:
        distances = dict.fromkeys(most_central(snapshot, max_nodes, prefix, kinds), 0)
        left_out = sum(map(wanted, range(len(snapshot.nodes)))) - len(distances)
    else:
        distances, left_out = around(snapshot, centre, depth, max_nodes, wanted)
    ranks = pagerank(snapshot)
    nodes = [
        DrawnNode(*node_fields(snapshot.nodes[n]), hops, round(float(ranks[n]), 8)) for n, hops in distances.items()
    ]
    rows = edges_among(snapshot, distances)
    edges = [
        edge_row(snapshot, row) for row in strongest(snapshot, rows, distances, int(_EDGES_PER_NODE * max_nodes) + 4)
    ]
    centre_id = None if centre is None else snapshot.nodes[centre].id
    graph = _slice(nodes, edges, centre_id, with_pagerank=show_pagerank)
    answer = Drawn(
        summary=_summary(nodes, len(edges), left_out, has_centre=centre is not None),
        source=(to_mermaid if format == "mermaid" else to_dot)(graph, direction, relations=show_relations),
        format=format,
        node_count=len(nodes),
        edge_count=len(edges),
        center_node=centre_id,
        nodes_left_out=left_out,
        nodes=nodes,
        edges=edges,
        what_is_missing=coverage_gaps(snapshot, [] if centre is None else [centre]),
    ).capped((len(nodes), len(nodes) + left_out, "nodes"), (len(edges), len(rows), "edges"))
    if not nodes:
        return answer.then(context.retry(scope=None, node_types=None), "Draw without filters", "blocked")
    step = call("impact", node_id=context.shortest_reference(next(iter(distances))))
    return answer.then(step, f"See what depends on {nodes[0].label}", "triaging")


def _centre(context: Context, center: str, prefix: str | None) -> int:
    """Words that name no node are taken as a query, provided that some file has every one of them."""
    if not context.nodes_named(center) and all(word.isalnum() for word in center.split()):
        ranking = ranked(context, center, list(context.snapshot.paths_under(prefix)))
        if ranking.hits and ranking.hits[0].score >= MIN_SCORE and not ranking.missing_words:
            return ranking.hits[0].node
    return context.node(center, "center")


def _slice(
    nodes: Sequence[DrawnNode], edges: Sequence[EdgeRow], centre: str | None, *, with_pagerank: bool = False
) -> Slice:
    drawn = (
        node.drawn(
            "focus" if node.node_id == centre else "neighbour", node.distance, f"{node.pagerank:.2g}" * with_pagerank
        )
        for node in nodes
    )
    return Slice(tuple(drawn), tuple(edge.drawn() for edge in edges))


def _summary(nodes: Sequence[DrawnNode], edges: int, left_out: int, *, has_centre: bool) -> str:
    if not nodes:
        return "No node passes the filters, so there is nothing to draw."
    if has_centre and len(nodes) == 1 and not left_out:
        return f"{nodes[0].label} has no neighbours here, so it is drawn alone."
    subject = f"Around {nodes[0].label}" if has_centre else "The most central"
    return f"{subject}: {counted(len(nodes), 'node')} and {counted(edges, 'edge')}" + (
        f", with {left_out:,} more left out." if left_out else "."
    )
