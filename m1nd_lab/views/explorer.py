"""A large graph as a page that stands alone, drawn by pyvis.

Places are worked out here, since a simulation of thousands of nodes would stall the browser.
"""

import colorsys
import json
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import cos, pi, sin, sqrt
from pathlib import Path

import jinja2

from m1nd_lab.analysis.large_slices import large_slice
from m1nd_lab.graph.slice import Slice
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.refusal import Refusal
from m1nd_lab.text.diagrams import surest_edges
from m1nd_lab.views.assets import FOLDER, styles
from m1nd_lab.views.exports import write
from m1nd_lab.wording import counted, one_line

_MOST_NODES = 5000
_MOST_PACKAGES, _LARGEST_SHARE = 40, 0.3
_PITCH, _GAP = 28, 110  # Between nodes, and between packages.
_GOLDEN_ANGLE = pi * (3 - sqrt(5))
_OPTIONS = {
    "physics": {"enabled": False},
    "layout": {"improvedLayout": False},
    "interaction": {"hideEdgesOnDrag": True, "hideEdgesOnZoom": True, "dragNodes": False},
    "nodes": {"borderWidth": 0, "borderWidthSelected": 3},
    "edges": {"smooth": False, "chosen": False, "arrows": {"to": {"enabled": True, "scaleFactor": 0.5}}},
}


def save_graph(path: str | os.PathLike[str], index: Index, scope: str | None, level: str) -> Path:
    if level not in ("files", "symbols"):
        raise Refusal("invalid_params", f"There is no level {level!r}.", 'Use "files" or "symbols".')
    place = index.roots.locate(scope or ".")
    prefix = f"{place.path}/" if scope and place.path else None
    graph, left_out = large_slice(index.snapshot, prefix, _MOST_NODES, of_files=level == "files")
    if not graph.nodes:
        hint = "Give a folder that holds code, or the other level."
        raise Refusal("no_slice", f"The graph has no {level} to draw in {scope or 'the project'}.", hint)
    title = f"The {level} of {place.path if prefix else Path(place.absolute).name}"
    return write(path, {".html": lambda: explorer_page(graph, title, left_out)})


def explorer_page(graph: Slice, title: str, left_out: int = 0) -> str:
    from pyvis.network import Network

    nodes = graph.nodes[:_MOST_NODES]
    left_out += len(graph.nodes) - len(nodes)
    numbers = {node.node_id: number for number, node in enumerate(nodes)}
    edges = [edge for edge in surest_edges(graph.edges) if edge.source in numbers and edge.target in numbers]
    users = Counter(numbers[edge.target] for edge in edges)
    # What the result is about comes first, so that it is in the middle of its package and always has its label.
    most = max(users.values(), default=0)
    users.update({number: most + 1 - users[number] for number, node in enumerate(nodes) if node.role == "focus"})
    members = defaultdict(list)
    for number, package in enumerate(_packages([node.file_path for node in nodes])):
        members[package].append(number)
    packages = sorted(members, key=lambda package: (-len(members[package]), package))
    centres = _packed([_PITCH * sqrt(len(members[package])) + _GAP / 2 for package in packages])

    network, busiest = Network(directed=True), max(users.values(), default=1)
    for index, (package, (x, y)) in enumerate(zip(packages, centres, strict=True)):
        # A sunflower's spiral, with the most used nodes in the middle.
        for turn, number in enumerate(sorted(members[package], key=lambda number: -users[number])):
            node, radius, angle = nodes[number], _PITCH * sqrt(turn + 0.5), turn * _GOLDEN_ANGLE
            network.add_node(
                number,
                one_line(node.label) or "?",
                color=_colour(index),
                size=round(8 + 12 * sqrt(users[number] / busiest)) + (node.role == "focus"),
                x=round(x + radius * cos(angle)),
                y=round(y + radius * sin(angle)),
                package=package,
                kind=node.kind,
                place=node.file_path + f":{node.line}" * (node.kind != "file" and node.line > 0),
            )
    # `add_edge` searches the list of nodes twice for each edge.
    network.edges = [
        {"from": numbers[edge.source], "to": numbers[edge.target]}
        | ({"dashes": True} if edge.certainty == "possible" else {})
        for edge in edges
    ]
    network.set_options(json.dumps(_OPTIONS))
    # pyvis's own page links Bootstrap and puts names into HTML. Ours takes only its copy of vis-network.
    loader = jinja2.FileSystemLoader([FOLDER / "explorer", network.template_dir])
    network.templateEnv, network.path = jinja2.Environment(loader=loader, autoescape=True), "explorer.html"
    network.templateEnv.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    summary = f"{counted(len(nodes), 'node')} and {counted(len(edges), 'edge')}"
    summary += f"; {counted(left_out, 'more node is', 'more nodes are')} left out." if left_out else "."
    network.templateEnv.globals.update(title=title, summary=summary, theme=styles("theme"))
    return str(network.generate_html())


def _packages(paths: Sequence[str]) -> list[str]:
    """Each path's folder, cut to a depth at which no package holds too large a share, as far as colours allow."""
    folders = [tuple(path.split("/")[:-1]) for path in paths]
    cuts, whole = [folder[:1] for folder in folders], set[tuple[str, ...]]()
    while True:
        large = (cut for cut, size in Counter(cuts).most_common() if size > _LARGEST_SHARE * len(cuts))
        if (largest := next((cut for cut in large if cut not in whole), None)) is None:
            return ["/".join(cut) or "(top folder)" for cut in cuts]
        whole.add(largest)
        finer = [own[: len(cut) + 1] if cut == largest else cut for own, cut in zip(folders, cuts, strict=True)]
        cuts = finer if len(set(finer)) <= _MOST_PACKAGES else cuts


def _packed(radii: Sequence[float]) -> list[tuple[float, float]]:
    """Discs that do not overlap, each at the first free place on a spiral that is wider than high."""
    discs: list[tuple[float, float, float]] = []
    for radius in radii:
        step, x, y = 0, 0.0, 0.0
        while any((x - a) ** 2 + (y - b) ** 2 < (radius + other) ** 2 for a, b, other in discs):
            step += 1
            distance = sqrt(step) * radius / 3
            x, y = 1.3 * distance * cos(step * _GOLDEN_ANGLE), distance * sin(step * _GOLDEN_ANGLE)
        discs.append((x, y, radius))
    return [(x, y) for x, y, _ in discs]


def _colour(index: int) -> str:
    """Hues far apart for neighbours in the list, at a lightness that shows on white and on black."""
    parts = colorsys.hls_to_rgb((0.58 + index * 0.382) % 1, (0.52, 0.44, 0.62)[index % 3], 0.62)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)
