from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.analysis.neighbourhood import edges_among
from m1nd_lab.graph.slice import Slice
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code, Drawing, Facts, Listing, Row
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef, Seq
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import DECLARED, verb
from m1nd_lab.verbs.rows import EdgeRow, NodeRow, edge_row, node_fields
from m1nd_lab.wording import clipped

_EXCERPT_LINES = 12


class ShownNode(NodeRow, frozen=True):
    excerpt: str


class Shown(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"nodes": 1, "edges": 1}

    message: str
    delivered: bool
    shown: int | None
    nodes: list[ShownNode]
    edges: list[EdgeRow]

    def blocks(self) -> list[Block]:
        rows = [
            Row(n.label, n.file_path, n.line, n.node_id, code=Code(n.file_path, n.line, n.excerpt.split("\n")))
            for n in self.nodes
        ]
        present = {node.node_id for node in self.nodes}
        edges = tuple(edge.drawn() for edge in self.edges if {edge.source, edge.target} <= present)
        drawing = Drawing(Slice(tuple(node.drawn() for node in self.nodes), edges))
        console = "open when this was sent" if self.delivered else "closed; this waits there"
        delivery = Facts({"console": console}, in_views=False)
        if self.shown is not None:
            return [Listing([Row(f"call {self.shown}", note="The console shows its result.")], in_text=False), delivery]
        return [drawing, Listing(rows), delivery] if edges else [Listing(rows), delivery]

    def shown_seq(self) -> int | None:
        return self.shown


@verb(
    example={"message": "Look at this.", "node_ids": ["{node}"]},
    stages=("handoff", "review"),
    cues="tell present share person user point report finding",
    writes="session",
    needs_graph=False,
)
def show(
    context: Context,
    message: Annotated[str, Field(min_length=1, max_length=2000)],
    *,
    node_ids: Annotated[list[NodeRef], Field(max_length=40), ONE_OR_MORE] | None = None,
    seq: Seq | None = None,
) -> Shown:
    """Put this in front of the person.

    It appears in the console with its full view, and leaves the person's own selection alone.

    Args:
        message: What they should notice.
        node_ids: The nodes to show. Give these or `seq`.
        seq: The sequence number of an earlier call, to show its result.
    """
    engine, snapshot = context.engine, context.snapshot
    if bool(node_ids) == (seq is not None):
        example = context.example(DECLARED["show"])["arguments"]["node_ids"]
        step = context.retry(seq=None, node_ids=node_ids or example)
        raise Refusal("invalid_params", "show takes one of node_ids and seq.", "Give exactly one.", step)
    if seq is not None:
        if engine.journal.result(seq) is None:
            reason = f"Call {seq} has no stored result."
            raise Refusal("invalid_params", reason, "The journal lists the calls.", call("journal", limit=10))
        engine.journal.cite(seq)
    positions = context.nodes(node_ids, "node_ids")
    nodes = []
    for node in (snapshot.nodes[position] for position in positions):
        lines = context.lines(node.file_path, node.line, min(node.line_end, node.line + _EXCERPT_LINES - 1))
        nodes.append(ShownNode(*node_fields(node), "\n".join(clipped(line, 200) for line in lines)))
    delivered = bool(engine.attention.consoles)
    return Shown(
        summary=" ".join(message.split()),
        message=message,
        delivered=delivered,
        shown=seq,
        nodes=nodes,
        edges=[edge_row(snapshot, row) for row in edges_among(snapshot, positions)],
    ).then(call("attention"), "See what the person selects")
