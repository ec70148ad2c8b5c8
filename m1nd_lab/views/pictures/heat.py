"""Where the time goes: a bar for each of the hottest functions, with its calls and failures."""

from collections.abc import Sequence
from dataclasses import dataclass
from posixpath import basename

from markupsafe import Markup

from m1nd_lab.verbs.risk.heated import MOST_BARS, HotNode, duration
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page, section
from m1nd_lab.views.pictures.still import as_image

_ROW_HEIGHT, _FRAME_HEIGHT = 26, 42  # As in heat.css.


@dataclass(frozen=True)
class Bar:
    node: HotNode
    place: str
    percent: float
    value: str
    mean: str


def draw(page: Page, number: int, nodes: Sequence[HotNode], state: BlockState) -> Markup:
    shown, is_timed = nodes[:MOST_BARS], nodes[0].own_duration_us is not None
    sizes = [(node.own_duration_us or 0) if is_timed else node.heat for node in shown]
    bars = [
        Bar(
            node, f"{basename(node.file_path)}:{node.line}", round(100 * size / (max(sizes) or 1), 1),
            duration(size) if is_timed else f"{size:.1f}", duration(node.avg_duration_us),
        )
        for node, size in zip(shown, sizes, strict=True)
    ]  # fmt: skip
    measure = "own time" if is_timed else "heat"
    chart = render("heat.html", "chart", bars, measure, page.live)
    height = _FRAME_HEIGHT + _ROW_HEIGHT * len(bars)
    content = chart if page.live else as_image(chart, "heat", height, f"The functions with the most {measure}")
    return section(number, content)
