"""The answer of `diagram`. It holds enough to be written in either language, and to be drawn without them."""

from typing import Self

from msgspec.structs import replace

from m1nd_lab.graph.figures import Members, Step
from m1nd_lab.graph.slice import Slice
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Diagram, Picture
from m1nd_lab.text.class_diagrams import classes_to_dot, classes_to_mermaid
from m1nd_lab.text.diagrams import to_dot, to_mermaid
from m1nd_lab.text.sequence_diagrams import sequence_to_dot, sequence_to_mermaid
from m1nd_lab.verbs.rows import EdgeRow, NodeRow


class DrawnNode(NodeRow, frozen=True):
    distance: int
    pagerank: float


class Style(Record, frozen=True):
    direction: str = "TD"
    show_relations: bool = True
    show_pagerank: bool = False


class Drawn(Answer, frozen=True, kw_only=True):
    source: str
    format: str
    kind: str = "graph"
    style: Style = Style()
    node_count: int
    edge_count: int
    center_node: str | None
    nodes_left_out: int
    nodes: list[DrawnNode]
    edges: list[EdgeRow]
    members: list[Members] = []  # Of a class diagram, in the order of `nodes`.
    lifelines: list[NodeRow] = []
    steps: list[Step] = []

    def blocks(self) -> list[Block]:
        graph, picture = self._graph(), None
        if self.nodes and self.kind == "class":
            picture = Picture("classes", (graph, self.members))
        elif self.nodes and self.kind == "sequence":
            picture = Picture("sequence", self._sequence())
        return [Diagram(self.source, self.format, graph, picture)]

    def diagram_in(self, format: str) -> str:
        is_mermaid, style = format == "mermaid", self.style
        if self.kind == "sequence":
            return (sequence_to_mermaid if is_mermaid else sequence_to_dot)(*self._sequence())
        if self.kind == "class":
            write = classes_to_mermaid if is_mermaid else classes_to_dot
            return write(self._graph(), self.members, style.direction, relations=style.show_relations)
        return (to_mermaid if is_mermaid else to_dot)(self._graph(), style.direction, relations=style.show_relations)

    def rows(self) -> list[DrawnNode]:
        return self.nodes

    def row_fields(self) -> tuple[str, ...]:
        return ("source",)

    def row_count(self) -> int:
        return self.source.count("\n") + 2

    def page(self, start: int, stop: int) -> Self:
        """A cut reply holds lines of the source alone. The last row is the place of the lists."""
        source = "\n".join(self.source.split("\n")[start:stop])
        return replace(self, source=source, nodes=[], edges=[], members=[], lifelines=[], steps=[])

    def _graph(self) -> Slice:
        drawn = (
            node.drawn(
                "focus" if node.node_id == self.center_node else "neighbour",
                node.distance,
                f"{node.pagerank:.2g}" * self.style.show_pagerank,
            )
            for node in self.nodes
        )
        return Slice(tuple(drawn), tuple(edge.drawn() for edge in self.edges))

    def _sequence(self) -> tuple[str, Slice, list[Step]]:
        title = self.nodes[0].label if self.nodes else ""
        return title, Slice(tuple(lifeline.drawn() for lifeline in self.lifelines)), self.steps
