"""Types as boxes of members, with subtypes to the left of their bases."""

from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.graph.figures import Members
from m1nd_lab.graph.slice import Slice, distinctions
from m1nd_lab.views.assets import render
from m1nd_lab.views.layout import BOX_HEIGHT, arrange, node_box
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.views.pictures.sheet import sheet
from m1nd_lab.wording import clipped, one_line

_LINE, _ADVANCE, _LONGEST = 15, 6.7, 26  # Pixels, pixels per character, characters.
_LEGEND = "A hollow head points to a base, on a dashed line to an interface. A dotted arrow points to what is used."
Classes = tuple[Slice, Sequence[Members]]


def draw(page: Page, number: int, data: Classes, state: BlockState) -> Markup:
    return sheet(page, number, svg, data, _LEGEND)


def svg(data: Classes, styles: str) -> tuple[Markup, float]:
    graph, members = data
    marks = distinctions(graph.nodes, [node.label for node in graph.nodes])
    boxes, lines = list(map(node_box, graph.nodes, marks)), []
    for node, box, own in zip(graph.nodes, boxes, members, strict=True):
        texts = [one_line(clipped(line, _LONGEST)) for line in own.lines()]
        lines.append(list(zip(texts, [*own.shown, None], strict=False)))
        box.caption = f"«{node.kind}» " * (node.kind != "class") + box.caption
        box.height = BOX_HEIGHT + (_LINE * len(texts) + 8) * bool(texts)
        box.least_width = max(box.least_width, _ADVANCE * max(map(len, texts), default=0))
    # Earlier edges keep their direction where there is a cycle.
    picture = arrange(boxes, sorted(graph.edges, key=lambda edge: edge.relation == "uses"), is_tall=True)
    return render("uml.html", "classes", picture, lines, BOX_HEIGHT, _LINE, styles), picture.width
