"""The architecture map: rows of boxes with their main arrows, the matrix of all links, and what a click has opened."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log1p
from typing import NamedTuple

from markupsafe import Markup

from m1nd_lab.analysis.ordering import cycles_in
from m1nd_lab.text.maps import ArchitectureMap, MapBox, MapLink, MapRow
from m1nd_lab.views.assets import render
from m1nd_lab.views.map_layout import Placed, line_top, links_at, overview_links, place, route, traffic
from m1nd_lab.views.page import BlockState, Page, section
from m1nd_lab.views.pictures.still import as_image
from m1nd_lab.wording import counted, one_line

_KEY_HEIGHT = 30
_MOST_IN_MATRIX = 28


class Band(NamedTuple):
    row: MapRow
    top: int
    height: int


class Cell(NamedTuple):
    link: MapLink | None
    depth: float  # From 0 to 1, by weight.
    is_mutual: bool


@dataclass(frozen=True)
class Words:
    """How the templates name things, and spell what a click opens."""

    boxes: Mapping[str, MapBox]

    def name(self, key: str) -> str:
        return one_line(self.boxes[key].name)

    def amount(self, link: MapLink) -> str:
        return counted(link.count, "line") + f", {link.firm or 'none'} at load" * (link.firm < link.count)

    def tooltip(self, link: MapLink) -> str:
        return f"{self.name(link.source)} uses {self.name(link.target)}: {self.amount(link)}"

    @staticmethod
    def opening(kind: str, *keys: str) -> str:
        return json.dumps([kind, *keys])


def draw(page: Page, number: int, chart: ArchitectureMap, state: BlockState) -> Markup:
    words = Words({box.key: box for row in chart.rows for box in row.boxes})
    if not words.boxes:
        return Markup()
    known = [link for link in chart.links if {link.source, link.target} <= words.boxes.keys()]
    chart = ArchitectureMap([row for row in chart.rows if row.boxes], known, chart.trail, chart.with_matrix)
    kind, *keys = _opened(state)
    link = next((link for link in known if [link.source, link.target] == keys), None)
    boxes = place(chart)
    if not set(keys) <= {placed.box.key for placed in boxes}:
        boxes = place(chart, keys)
    focus = keys[0] if kind == "box" else ""
    links = links_at(chart, boxes, focus) if focus in words.boxes else overview_links(chart, boxes)
    links += [link] if link and link not in links and {*keys} <= {placed.box.key for placed in boxes} else []
    near = {key for other in known if focus in (other.source, other.target) for key in (other.source, other.target)}
    bands, arrows = _bands(chart, boxes), route(links, boxes)
    height = bands[-1].top + bands[-1].height
    lit = {*keys, *near} if focus in words.boxes else None
    figure = render("architecture.html", "figure", words, bands, boxes, arrows, height, chart, keys, lit, page.live)
    matrix = _matrix(chart, words, keys, page.live) if chart.with_matrix and known else Markup()
    if page.live:
        panel = (
            render("architecture.html", "link_panel", words, link) if link else _box_panel(chart, words, boxes, focus)
        )
        figure = render("architecture.html", "trail", chart.trail) + figure + panel * (kind != "cell")
        figure = page.slot(number, figure)
        matrix = matrix and page.slot(f"{number}-matrix", matrix + panel * (kind == "cell"))
    else:
        figure = as_image(figure, "architecture", height + _KEY_HEIGHT, "The architecture map")
    # Two sections, since a line's source opens below the section that was clicked.
    return Markup().join(section(number, part) for part in (figure, matrix) if part)


def _opened(state: BlockState) -> list[str]:
    """What was clicked: `box` and its key, or `arrow` or `cell` and two keys."""
    try:
        kind, first, *rest = json.loads(min(state.opened, default=""))
    except (TypeError, ValueError):
        return [""]
    return [str(part) for part in (kind, first, *rest)]


def _bands(chart: ArchitectureMap, boxes: Sequence[Placed]) -> list[Band]:
    bands = []
    for number, row in enumerate(chart.rows):
        lines = [placed.line for placed in boxes if placed.row == number]
        bands.append(Band(row, line_top(min(lines)), line_top(max(lines) + 1) - line_top(min(lines))))
    return bands


def _box_panel(chart: ArchitectureMap, words: Words, boxes: Sequence[Placed], key: str) -> Markup:
    if folded := next((placed.folded for placed in boxes if placed.box.key == key), ()):
        return render("architecture.html", "folded_panel", words, sorted(folded, key=lambda box: box.name))
    if key not in words.boxes:
        return Markup()
    links = sorted(chart.links, key=lambda link: -link.weight)
    uses = [(link, link.target) for link in links if link.source == key]
    users = [(link, link.source) for link in links if link.target == key]
    return render("architecture.html", "box_panel", words, words.boxes[key], uses, users)


def _matrix(chart: ArchitectureMap, words: Words, opened: Sequence[str], live: bool) -> Markup:
    weights, links = traffic(chart.links), {(link.source, link.target): link for link in chart.links}
    busiest = set(sorted(weights, key=lambda key: -weights[key])[:_MOST_IN_MATRIX])
    groups = [keys for row in chart.rows if (keys := [box.key for box in row.boxes if box.key in busiest])]
    keys, heaviest = [key for group in groups for key in group], log1p(max(link.weight for link in chart.links)) or 1

    def cell(source: str, target: str) -> Cell:
        link = links.get((source, target))
        return Cell(link, round(log1p(link.weight) / heaviest, 2) if link else 0, (target, source) in links)

    rows = [(source, [cell(source, target) for target in keys]) for source in keys]
    cycles = {key: number for number, group in enumerate(cycles_in(links), 1) for key in group}
    firsts, has_weak = {group[0] for group in groups}, not all(link.firm for link in chart.links)
    return render("architecture.html", "matrix", words, rows, firsts, cycles, has_weak, len(weights), opened, live)
