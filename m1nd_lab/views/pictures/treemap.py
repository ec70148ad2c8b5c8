"""Files as tiles within their folders: area for lines, colour for risk. A click on a folder zooms in."""

import base64
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

from m1nd_lab.text.wording import counted
from m1nd_lab.verbs.reading.panoramic import ModuleRisk
from m1nd_lab.views.assets import render, styles

if TYPE_CHECKING:
    from m1nd_lab.views.page import BlockState, Page

_HEADING, _PADDING, _LETTER = 17, 2, 7
_SMALLEST_OPEN = 44  # A smaller folder is one tile, in the colour of its riskiest file.


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Tile:
    """`target` is a file's node or a folder's path. A folder whose contents are drawn has no `risk`."""

    box: Box
    label: str
    note: str
    tooltip: str
    target: str
    is_folder: bool
    risk: float | None
    is_critical: bool = False


def draw(page: "Page", number: int, files: Sequence[ModuleRisk], state: "BlockState") -> Markup:
    zoom = min(state.opened, default="")
    shown = [file for file in files if file.file_path.startswith(zoom)] or files
    top, folder = _shared_folder(files), _shared_folder(shown)
    tiles = list(_tiles(shown, folder, Box(0, 0, 700, 360)))
    caption = f"{counted(len(shown), 'listed file')}{f' in {folder}' * bool(folder)}"
    if not page.live:
        # An untrusted notebook strips inline SVG, but keeps an image.
        drawn = render("treemap.html", "chart", tiles, caption, styles("theme", "treemap"))
        return render("treemap.html", "image", base64.b64encode(drawn.encode()).decode())
    parts = folder.removeprefix(top).split("/")[:-1]
    trail = [("All", top)] + [(name, top + "/".join(parts[: depth + 1]) + "/") for depth, name in enumerate(parts)]
    content = page.slot(number, render("treemap.html", "zoomed", trail, tiles, caption))
    return render("treemap.html", "figure", number, content)


def _shared_folder(files: Sequence[ModuleRisk]) -> str:
    columns = zip(*(file.file_path.split("/")[:-1] for file in files), strict=False)
    return "".join(f"{names[0]}/" for names in takewhile(lambda names: len(set(names)) == 1, columns))


def _tiles(files: Sequence[ModuleRisk], folder: str, box: Box) -> Iterator[Tile]:
    children: dict[str, list[ModuleRisk]] = defaultdict(list)
    for file in files:
        children["".join(file.file_path.removeprefix(folder).partition("/")[:2])].append(file)
    sizes = {name: sum(max(1, file.line_count) for file in inside) for name, inside in children.items()}
    names = sorted(children, key=lambda name: (-sizes[name], name))
    for name, place in zip(names, squarified([sizes[name] for name in names], box), strict=True):
        inside, rounded = children[name], Box(*(round(side, 1) for side in place))
        worst = max(inside, key=lambda file: file.combined_risk)
        risk = worst.combined_risk
        if not name.endswith("/"):
            note = _fitted(f"{risk:.2f}{' critical' * worst.is_critical}", place, 32)
            tooltip = f"{worst.file_path}\nrisk {risk:.2f}, {counted(worst.line_count, 'line')}, "
            tooltip += counted(worst.blast_backward, "dependent file")
            yield Tile(rounded, _fitted(name, place), note, tooltip, worst.node_id, False, risk, worst.is_critical)
            continue
        inner, is_open = _shared_folder(inside), min(place.width, place.height) >= _SMALLEST_OPEN
        label = _fitted(inner.removeprefix(folder), place)
        tooltip = f"{inner}\n{counted(len(inside), 'listed file')}, risk up to {risk:.2f}"
        yield Tile(rounded, label, "", tooltip, inner, True, None if is_open else risk)
        if is_open:
            width, height = place.width - 2 * _PADDING, place.height - _HEADING - _PADDING
            yield from _tiles(inside, inner, Box(place.x + _PADDING, place.y + _HEADING, width, height))


def _fitted(text: str, box: Box, height: int = 16) -> str:
    room = int((box.width - 6) / _LETTER)
    if box.height < height or room < 4:
        return ""
    return text if len(text) <= room else text[: room - 1] + "…"


def squarified(sizes: Sequence[int], box: Box) -> Iterator[Box]:
    """Fill a box with near squares, for sizes in falling order (Bruls, Huizing and van Wijk)."""
    x, y, width, height = box
    scale = width * height / sum(sizes)
    areas = [size * scale for size in sizes]
    while areas:
        side, count = min(width, height), 1
        while count < len(areas) and _worst_ratio(areas[: count + 1], side) <= _worst_ratio(areas[:count], side):
            count += 1
        strip, areas = areas[:count], areas[count:]
        depth, along, is_wide = sum(strip) / side, 0.0, width >= height
        for area in strip:
            yield Box(x, y + along, depth, area / depth) if is_wide else Box(x + along, y, area / depth, depth)
            along += area / depth
        x, y, width, height = (
            (x + depth, y, width - depth, height) if is_wide else (x, y + depth, width, height - depth)
        )


def _worst_ratio(strip: Sequence[float], side: float) -> float:
    square = (sum(strip) / side) ** 2
    return max(strip[0] / square, square / strip[-1])
