"""Where the boxes of an architecture map go, which links get an arrow, and the way that each arrow takes."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import ceil, log1p

import numpy as np
from numpy.typing import NDArray

from m1nd_lab.text.maps import ArchitectureMap, MapBox, MapLink, MapRow

WIDTH = 1000  # Places are in thousandths of the card's width, and heights in pixels.
BOX_HEIGHT = 38
_LEFT, _RIGHT = 118, 988
_GAP, _MARGIN = 24, 16  # Between boxes, and above and below each line of them.
_NARROWEST, _WIDEST, _PER_LETTER, _PADDING = 92, 230, 8.0, 22
_MOST_GROWTH = 1.3
_LINES_IN_A_ROW = 2
_MOST_ARROWS, _MOST_VIOLATIONS, _MOST_OF_ONE_BOX = 24, 4, 24
_LANES = np.arange(_LEFT - 8, WIDTH - 2, 4.0)
_TURNS = np.abs(_LANES[:, None] - _LANES) + 150 * (_LANES[:, None] != _LANES)
_HEAVY = 20  # The least weight of an arrow of full thickness.
_CROWDING = 220  # The toll that an arrow adds to its lane.


@dataclass(frozen=True)
class Placed:
    """`folded` holds the boxes that it stands for, if it is the last of a full row."""

    box: MapBox
    row: int
    line: int
    width: float
    x: float = 0
    folded: Sequence[MapBox] = ()

    @property
    def y(self) -> int:
        return self.line * (BOX_HEIGHT + 2 * _MARGIN) + _MARGIN

    @property
    def middle(self) -> float:
        return self.x + self.width / 2


@dataclass(frozen=True)
class Arrow:
    link: MapLink
    path: str
    head: str
    thickness: float


def line_top(line: int) -> int:
    return line * (BOX_HEIGHT + 2 * _MARGIN)


def traffic(links: Sequence[MapLink]) -> Mapping[str, float]:
    """The weight of all links at each box."""
    weights: dict[str, float] = defaultdict(float)
    for link in links:
        weights[link.source] += link.weight
        weights[link.target] += link.weight
    return weights


def place(chart: ArchitectureMap, wanted: Collection[str] = ()) -> list[Placed]:
    """A full row keeps its busiest boxes, and those that are `wanted`. Linked boxes end up near each other."""
    weights = traffic(chart.links)
    lines: list[list[Placed]] = []
    for number, row in enumerate(chart.rows):
        lines += _wrapped(row, number, len(lines), weights, wanted)
    lines = [_spread(_widened(line)) for line in lines]
    pulls: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for link in overview_links(chart, [box for line in lines for box in line]):
        pulls[link.source].append((link.target, log1p(link.weight)))
        pulls[link.target].append((link.source, log1p(link.weight)))
    for number in [*range(len(lines)), *reversed(range(len(lines)))] * 2:
        middles = {placed.box.key: placed.middle for line in lines for placed in line}
        goals = {
            placed.box.key: sum(middles[other] * pull for other, pull in pulls[placed.box.key]) / total
            for placed in lines[number]
            if (total := sum(pull for _, pull in pulls[placed.box.key]))
        }
        order = sorted(
            lines[number], key=lambda placed: (bool(placed.folded), goals.get(placed.box.key, placed.middle))
        )
        lines[number] = _spread(order)
    return [placed for line in lines for placed in line]


def overview_links(chart: ArchitectureMap, boxes: Sequence[Placed]) -> list[MapLink]:
    """The few links that show the shape: the heaviest from and to each box, and the heaviest violations."""
    rows = {placed.box.key: placed.row for placed in boxes}
    links = sorted(
        (link for link in chart.links if {link.source, link.target} <= rows.keys()), key=lambda link: -link.weight
    )
    against = [link for link in links if link.is_violation]
    against = (
        against if len(against) <= 2 * _MOST_VIOLATIONS and len(links) <= _MOST_ARROWS else against[:_MOST_VIOLATIONS]
    )
    plain = [link for link in links if not link.is_violation]
    if len(plain) > _MOST_ARROWS // 2:
        plain = [link for link in plain if not chart.rows[rows[link.target]].apart] or plain
        # A long arrow must be heavier to earn its place.
        plain.sort(key=lambda link: -link.weight / (abs(rows[link.target] - rows[link.source]) or 2) ** 1.5)
        leaving = {link.source: link for link in reversed(plain)}
        arriving = {link.target: link for link in reversed(plain)}
        plain = [link for link in plain if leaving[link.source] is link or arriving[link.target] is link]
    return [*plain[:_MOST_ARROWS], *against]


def links_at(chart: ArchitectureMap, boxes: Sequence[Placed], key: str) -> list[MapLink]:
    drawn = {placed.box.key for placed in boxes}
    links = [link for link in chart.links if key in (link.source, link.target) and {link.source, link.target} <= drawn]
    return sorted(links, key=lambda link: (not link.is_violation, -link.weight))[:_MOST_OF_ONE_BOX]


def route(links: Sequence[MapLink], boxes: Sequence[Placed]) -> list[Arrow]:
    """Arrows pass between the boxes of the lines that they cross, and meet a box side by side."""
    by_key = {placed.box.key: placed for placed in boxes}
    tolls = {line: _tolls(list(group)) for line, group in groupby(boxes, lambda placed: placed.line)}
    ends = [(by_key[link.source], by_key[link.target]) for link in links]
    ways = [_way(source, target, tolls) for source, target in ends]
    ports: dict[tuple[str, float], list[tuple[float, int, int]]] = defaultdict(list)
    for number, (way, (source, target)) in enumerate(zip(ways, ends, strict=True)):
        ports[source.box.key, way[0][1]].append((way[1][0], number, 0))
        ports[target.box.key, way[-1][1]].append((way[-2][0], number, -1))
    for (key, y), users in ports.items():
        step = min(16, (by_key[key].width - 16) / len(users))
        for slot, (_, number, end) in enumerate(sorted(users)):
            ways[number][end] = by_key[key].middle + step * (slot - (len(users) - 1) / 2), y
    heaviest = log1p(max([_HEAVY, *(link.weight for link in links)]))
    return [
        _arrow(link, way, 1 + 2.2 * (log1p(link.weight) / heaviest) ** 2) for link, way in zip(links, ways, strict=True)
    ]


def _wrapped(
    row: MapRow, number: int, first: int, weights: Mapping[str, float], wanted: Collection[str]
) -> list[list[Placed]]:
    room = _RIGHT - _LEFT + _GAP
    boxes = sorted(row.boxes, key=lambda box: (box.key not in wanted, -weights.get(box.key, 0)))
    most = 1 if row.apart and not any(weights.get(box.key) for box in boxes) else _LINES_IN_A_ROW
    count = min(most, ceil(sum(_width(box) + _GAP for box in boxes) / room))
    lines: list[list[Placed]] = [[] for _ in range(max(1, count))]

    def used(line: Sequence[Placed]) -> float:
        return sum(placed.width + _GAP for placed in line)

    for position, box in enumerate(boxes):
        if min(map(used, lines)) + _width(box) + _GAP > room and len(lines) < most:
            lines.append([])
        line = min(lines, key=used)
        if used(line) + _width(box) + _GAP > room:
            rest, line = boxes[position:], lines[-1]
            while used(line) + _NARROWEST + _GAP > room:
                rest.insert(0, line.pop().box)
            more = MapBox(f"\0{number}", f"{len(rest):,} more")
            line.append(Placed(more, number, 0, _NARROWEST, folded=rest))
            break
        line.append(Placed(box, number, 0, _width(box)))
    return [[replace(placed, line=first + offset) for placed in line] for offset, line in enumerate(lines)]


def _width(box: MapBox) -> float:
    """Room for its words, and more for many members."""
    second = 0.82 * (len(box.note) + len(box.state) + 2 * bool(box.state))
    words = _PER_LETTER * max(len(box.name), second) + _PADDING + 22 * bool(box.opens)
    return min(_WIDEST, max(_NARROWEST, words, 62 + 26 * log1p(box.member_count or len(box.members))))


def _widened(line: Sequence[Placed]) -> list[Placed]:
    """Boxes take some of the free room, so that their names still fit a narrow card."""
    room = _RIGHT - _LEFT - _GAP * (len(line) - 1)
    growth = max(1, min(_MOST_GROWTH, room / sum(placed.width for placed in line)))
    return [replace(placed, width=placed.width * growth) for placed in line]


def _spread(line: Sequence[Placed]) -> list[Placed]:
    free = _RIGHT - _LEFT - sum(placed.width for placed in line)
    gap = max(_GAP, free / (len(line) + 1))
    x, spread = _LEFT + (free - gap * (len(line) - 1)) / 2, []
    for placed in line:
        spread.append(replace(placed, x=x))
        x += placed.width + gap
    return spread


def _way(source: Placed, target: Placed, tolls: dict[int, NDArray[np.float64]]) -> list[tuple[float, float]]:
    if source.line == target.line:
        return [(source.middle, source.y + BOX_HEIGHT), (target.middle, target.y + BOX_HEIGHT)]
    step = 1 if target.line > source.line else -1
    near, far = (0, BOX_HEIGHT)[::step]
    way: list[tuple[float, float]] = [(source.middle, source.y + far)]
    crossed = range(source.line + step, target.line, step)
    for line, lane in zip(crossed, _cheapest([tolls[line] for line in crossed], source, target), strict=True):
        tolls[line] += _CROWDING / (1 + np.abs(np.arange(len(_LANES)) - lane)) ** 2
        top = line_top(line) + _MARGIN
        way += [(float(_LANES[lane]), top + near), (float(_LANES[lane]), top + far)]
    return [*way, (target.middle, target.y + near)]


def _tolls(line: Sequence[Placed]) -> NDArray[np.float64]:
    """What it costs to cross a line of boxes in each lane."""
    clear = np.min([np.abs(_LANES - placed.middle) - placed.width / 2 for placed in line], axis=0)
    return np.where(clear < 6, 1e5, 2.0 * np.clip(22 - clear, 0, None))


def _cheapest(tolls: Sequence[NDArray[np.float64]], source: Placed, target: Placed) -> list[int]:
    """A lane through each line, with few and short turns. Turns are cheapest next to the two boxes."""
    if not tolls:
        return []
    costs, choices = np.abs(_LANES - source.middle) * 0.9 + tolls[0], []
    for toll in tolls[1:]:
        options = costs + _TURNS
        choices.append(options.argmin(axis=1))
        costs = options.min(axis=1) + toll
    lanes = [int(np.argmin(costs + np.abs(_LANES - target.middle)))]
    for choice in reversed(choices):
        lanes.append(int(choice[lanes[-1]]))
    return lanes[::-1]


def _arrow(link: MapLink, way: Sequence[tuple[float, float]], thickness: float) -> Arrow:
    (x, y), (tip_x, tip_y) = way[0], way[-1]
    base = tip_y - 6 if tip_y > y else tip_y + 6
    path = f"M{x:.0f} {y:.0f}"
    for next_x, next_y in [*way[1:-1], (tip_x, base)]:
        bend = tip_y + 17 if way[0][1] == tip_y else (y + next_y) / 2
        path += f"C{x:.0f} {bend:.0f} {next_x:.0f} {bend:.0f} {next_x:.0f} {next_y:.0f}"
        x, y = next_x, next_y
    return Arrow(link, path, f"M{tip_x:.0f} {tip_y:.0f}L{tip_x - 4:.0f} {base:.0f}h8z", round(thickness, 1))
