"""Files as tiles within their folders: area for lines, colour for risk. A click on a folder zooms in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from m1nd_lab.source.spelling import shared_folder
from m1nd_lab.verbs.reading.panoramic import ModuleRisk
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page, section
from m1nd_lab.views.pictures.still import as_image
from m1nd_lab.wording import counted, one_line

_WIDTH, _HEIGHT = 940, 400  # Tiles are laid out for a usual card, and stretch with the real one.
_HEIGHT_WITH_KEY = 436
_HEADING, _PADDING = 20, 3
_SMALLEST_OPEN = 44  # A smaller folder is one tile, in the colour of its riskiest file.


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Tile:
    """`box` is in percent. `target` is a file's node or a folder's path. An open folder has no `risk`."""

    box: Box
    label: str
    facts: Sequence[str]
    tooltip: str
    target: str
    is_folder: bool
    risk: float | None
    is_critical: bool = False


def draw(page: Page, number: int, files: Sequence[ModuleRisk], state: BlockState) -> Markup:
    zoom = min(state.opened, default="")
    shown = [file for file in files if file.file_path.startswith(zoom)] or files
    top, folder = _shared_folder(files), _shared_folder(shown)
    caption = f"{counted(len(shown), 'listed file')}{f' in {one_line(folder)}' * bool(folder)}"
    chart = render("treemap.html", "chart", _tiles(shown, folder, Box(0, 0, _WIDTH, _HEIGHT)), caption, page.live)
    if page.live:
        content = page.slot(number, render("treemap.html", "zoomed", _trail(files, top, folder), chart))
    else:
        content = as_image(chart, "treemap", _HEIGHT_WITH_KEY, "Files by size and risk")
    return section(number, content)


def _trail(files: Sequence[ModuleRisk], top: str, folder: str) -> list[tuple[str, str]]:
    """Names and paths from the top down. A folder that holds only the next one would zoom nowhere, and joins it."""
    trail = [(top.rstrip("/") or "All", top)]
    while (above := trail[-1][1]) != folder:
        child = above + folder.removeprefix(above).partition("/")[0] + "/"
        inner = _shared_folder([file for file in files if file.file_path.startswith(child)])
        trail.append((inner.removeprefix(above).rstrip("/"), inner))
    return trail


def _shared_folder(files: Sequence[ModuleRisk]) -> str:
    return shared_folder(file.file_path for file in files)


def _tiles(files: Sequence[ModuleRisk], folder: str, box: Box) -> Iterator[Tile]:
    children: dict[str, list[ModuleRisk]] = defaultdict(list)
    for file in files:
        children["".join(file.file_path.removeprefix(folder).partition("/")[:2])].append(file)
    sizes = {name: sum(max(1, file.line_count) for file in inside) for name, inside in children.items()}
    names = sorted(children, key=lambda name: (-sizes[name], name))
    for name, place in zip(names, squarified([sizes[name] for name in names], box), strict=True):
        inside, share = children[name], _in_percent(place)
        worst = max(inside, key=lambda file: file.combined_risk)
        risk = worst.combined_risk
        if not name.endswith("/"):
            facts = [counted(worst.blast_backward, "dependent"), counted(worst.line_count, "line")]
            tooltip = f"{one_line(worst.file_path)}: risk {risk:.2f}, {', '.join(facts)}"
            yield Tile(share, one_line(name), facts, tooltip, worst.node_id, False, risk, worst.is_critical)
            continue
        inner, is_open = (
            _shared_folder(inside),
            min(place.width, place.height) >= _SMALLEST_OPEN,
        )
        tooltip = f"{one_line(inner)}: {counted(len(inside), 'listed file')}, risk up to {risk:.2f}"
        yield Tile(share, one_line(inner.removeprefix(folder)), (), tooltip, inner, True, None if is_open else risk)
        if is_open:
            width, height = place.width - 2 * _PADDING, place.height - _HEADING - _PADDING
            yield from _tiles(inside, inner, Box(place.x + _PADDING, place.y + _HEADING, width, height))


def _in_percent(box: Box) -> Box:
    return Box(*(round(100 * side / whole, 2) for side, whole in zip(box, (_WIDTH, _HEIGHT) * 2, strict=True)))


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
