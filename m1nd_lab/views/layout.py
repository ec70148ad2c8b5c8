"""Placing a folded slice in columns, with every arrow running from a user on the left to what it uses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from posixpath import basename

from m1nd_lab.graph.slice import SliceEdge, SliceNode, distinctions
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.text.diagrams import surest_edges
from m1nd_lab.views.folding import Folded, Group
from m1nd_lab.wording import counted, one_line

BOX_HEIGHT = 38
_ROW_GAP, _COLUMN_GAP, _MARGIN, _PADDING, _BEND_HEIGHT = 8, 40, 16, 22, 4
_TITLE_ADVANCE, _CAPTION_ADVANCE = 7.25, 5.9  # Pixels per character, in the sizes of slice.css.
_LONGEST_TITLE, _LONGEST_CAPTION = 19, 25
_ROOMY_COLUMNS = 4  # With no more columns than this, labels may be longer.
_LOOSE_PER_ROW = 4
_HEAD_LENGTH = 7


@dataclass
class Box:
    key: str
    title: str
    caption: str
    tooltip: str
    role: str
    kind: str
    line: int | None = None
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = BOX_HEIGHT
    least_width: float = 40


@dataclass(frozen=True)
class Arrow:
    edge: SliceEdge
    path: str
    head: str


@dataclass(frozen=True)
class Picture:
    boxes: list[Box]
    arrows: list[Arrow]
    width: float
    height: float


def lay_out(folded: Folded) -> Picture:
    marks = distinctions(folded.nodes, [node.label for node in folded.nodes])
    boxes = [*map(node_box, folded.nodes, marks), *map(_group_box, folded.groups)]
    return arrange(boxes, folded.edges)


def arrange(boxes: list[Box], links: Iterable[SliceEdge], *, is_tall: bool = False) -> Picture:
    """Place boxes in columns, so that arrows run from left to right. Tall boxes need room for steep arrows."""
    number = {box.key: position for position, box in enumerate(boxes)}
    edges = {(number[e.source], number[e.target]): e for e in surest_edges(links) if e.source != e.target}
    forward = _without_cycles(list(edges))
    bends: dict[tuple[int, int], list[Box]] = {}
    components = list(_components(boxes, forward, bends))
    linked = {end for pair in forward for end in pair}
    loose = [box for position, box in enumerate(boxes) if position not in linked]
    components += [[loose[column::_LOOSE_PER_ROW] for column in range(min(len(loose), _LOOSE_PER_ROW))]] * bool(loose)

    top, right = float(_MARGIN), 0.0
    for columns in components:
        width, height = _place(columns, top, is_tall=is_tall)
        if is_tall:
            _align(columns, [(boxes[a], boxes[b]) for a, b in forward], top + height)
        top, right = top + height + 2 * _ROW_GAP, max(right, width)
    arrows = [
        _arrow(edge, [boxes[a], *bends[a, b], boxes[b]])
        if (a, b) in bends
        else _arrow(edge, [boxes[b], *bends[b, a], boxes[a]], backwards=True)
        for (a, b), edge in sorted(edges.items())
    ]
    return Picture(boxes, arrows, round(right + _MARGIN), round(top - 2 * _ROW_GAP + _MARGIN))


def node_box(node: SliceNode, distinction: str) -> Box:
    owner, _, name = node.label.rpartition(".")
    if is_stated(node.node_id):
        name, caption = node.label, node.kind
    elif node.kind == "file":
        name, caption = node.label, node.file_path.rpartition("/")[0]
    else:
        caption = owner if owner and node.role != "possible" else f"{basename(node.file_path)}:{node.line}"
    tooltip = one_line(f"{node.kind} {node.label} in {node.file_path}" + f":{node.line}" * bool(node.line))
    # A stated type is any word, and must not pass for one that the view treats specially.
    kind = "stated" if is_stated(node.node_id) else node.kind
    return Box(node.node_id, one_line(name), one_line(distinction or caption), tooltip, node.role, kind, node.line)


def _group_box(group: Group) -> Box:
    tooltip = one_line(f"{counted(len(group.members), 'node')} in {group.place or 'several folders'}; click to open")
    return Box(group.key, f"+{len(group.members):,}", one_line(group.place), tooltip, group.members[0].role, "group")


def _without_cycles(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The pairs, with each that would close a cycle with earlier ones turned round."""
    successors: dict[int, set[int]] = defaultdict(set)
    for source, target in pairs:
        reached, pending = {target}, [target]
        while pending:
            new = successors[pending.pop()] - reached
            reached |= new
            pending += new
        first, second = (target, source) if source in reached else (source, target)
        successors[first].add(second)
    return sorted((source, target) for source, targets in successors.items() for target in targets)


def _components(
    boxes: list[Box], pairs: list[tuple[int, int]], bends: dict[tuple[int, int], list[Box]]
) -> Iterator[list[list[Box]]]:
    """Each connected part as ordered columns. An arrow that skips a column gets a bend there, noted in `bends`."""
    from fast_sugiyama import from_edges

    def layers(edges: list[tuple[int, int]]) -> list[list[list[int]]]:
        parts = []
        for positions, *_ in from_edges(edges, dummy_vertices=False) if edges else ():
            by_depth: dict[float, list[int]] = defaultdict(list)
            for item, (_, y) in sorted(positions, key=lambda placed: placed[1][0]):
                by_depth[y].append(int(item))
            parts.append([by_depth[y] for y in sorted(by_depth, reverse=True)])
        return sorted(parts, key=lambda part: min(min(layer) for layer in part))

    depth = {item: level for part in layers(pairs) for level, layer in enumerate(part) for item in layer}
    items, chained = list(boxes), list[tuple[int, int]]()
    for source, target in pairs:
        between = range(len(items), len(items) + depth[target] - depth[source] - 1)
        bends[source, target] = [Box("", "", "", "", "", "bend", height=_BEND_HEIGHT) for _ in between]
        items += bends[source, target]
        chained += pairwise([source, *between, target])
    for part in layers(chained):
        yield [[items[item] for item in layer] for layer in part]


def _place(columns: list[list[Box]], top: float, *, is_tall: bool) -> tuple[float, float]:
    heights = [sum(box.height + _ROW_GAP for box in column) - _ROW_GAP for column in columns]
    stretch, x = 1.5 if is_tall or len(columns) <= _ROOMY_COLUMNS else 1, float(_MARGIN)
    for column, height in zip(columns, heights, strict=True):
        for box in column:
            box.title = _shortened(box.title, int(_LONGEST_TITLE * stretch))
            box.caption = _shortened(box.caption, int(_LONGEST_CAPTION * stretch))
        width = _PADDING + max(
            max(len(b.title) * _TITLE_ADVANCE, len(b.caption) * _CAPTION_ADVANCE, b.least_width) for b in column
        )
        y = top + (max(heights) - height) / 2
        for box in column:
            box.x, box.y, box.width = x, y, round(width)
            y += box.height + _ROW_GAP
        x += round(width) + _COLUMN_GAP * stretch
    return x - _COLUMN_GAP * stretch, max(heights)


def _align(columns: list[list[Box]], pairs: list[tuple[Box, Box]], bottom: float) -> None:
    """From right to left, slide each box towards what it points to, as far as the rest of its column allows."""
    top = min(column[0].y for column in columns)
    for column in reversed(columns):
        floor, below = top, sum(box.height + _ROW_GAP for box in column) - _ROW_GAP
        for box in column:
            aims = [target.y + target.height / 2 for source, target in pairs if source is box]
            wanted = sum(aims) / len(aims) - box.height / 2 if aims else box.y
            box.y = round(max(floor, min(wanted, bottom - below)))
            floor, below = box.y + box.height + _ROW_GAP, below - box.height - _ROW_GAP


def _shortened(text: str, length: int) -> str:
    """Cut the middle, since names that differ often differ at the end."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-((length - 1) // 2) :]}"


def _arrow(edge: SliceEdge, stops: list[Box], *, backwards: bool = False) -> Arrow:
    """A path through boxes that stand left to right. One that runs backwards keeps clear of its opposite."""
    # In a class diagram, a use must not end in the head that marks a base.
    shift = 9 if backwards else -13 if edge.relation == "uses" else 0
    points = [(x, box.y + box.height / 2 + shift) for box in stops for x in (box.x, box.x + box.width)][1:-1]
    points = points[::-1] if backwards else points
    (tip_x, tip_y), back = points[-1], _HEAD_LENGTH if backwards else -_HEAD_LENGTH
    points[-1] = tip_x + back, tip_y
    curves = (
        f"C{(a + c) / 2:.0f} {b:.0f} {(a + c) / 2:.0f} {d:.0f} {c:.0f} {d:.0f}" for (a, b), (c, d) in pairwise(points)
    )
    path = f"M{points[0][0]:.0f} {points[0][1]:.0f}{''.join(curves)}"
    return Arrow(edge, path, f"M{tip_x:.0f} {tip_y:.0f}l{back} -3.5v7z")
