"""A slice as Mermaid or DOT. Labels are escaped, so the source always parses."""

import re
from collections.abc import Iterable, Iterator

from m1nd_lab.graph.slice import Slice, SliceEdge, distinctions
from m1nd_lab.wording import clipped, one_line

_LONGEST_LABEL = 80
# Everything but plain words, since Mermaid reads labels as Markdown and HTML, and `direction LR` anywhere.
_MERMAID_MARKUP = re.compile(r"[^\w ./]|(?<![^\W_])_|_(?![^\W_])|\.(?= )|^ |(?<=direction) ")
_MERMAID_SHAPES = {"file": ("[/", "/]"), "function": ("(", ")"), "module": ("[[", "]]")}
_CERTAINTIES = ("observed", "exact", "inferred", "possible")  # The surest first.
_DOT_SHAPES = {"file": "note", "function": "box, style=rounded", "module": "tab"}


def to_mermaid(graph: Slice, direction: str = "LR", *, relations: bool = True) -> str:
    names = names_of(graph)
    lines = [f"flowchart {direction}"]
    for node, label in zip(graph.nodes, labels_of(graph), strict=True):
        opening, closing = _MERMAID_SHAPES.get(node.kind, ("[", "]"))
        lines.append(f'  {names[node.node_id]}{opening}"{for_mermaid(label)}"{closing}')
    for edge, label in mermaid_arrows(graph.edges):
        arrow = {"possible": "-.->", "observed": "==>"}.get(edge.certainty, "-->")
        if relations and label:
            arrow += f"|{label}|" if label.isidentifier() else f'|"{label}"|'
        lines.append(f"  {names[edge.source]} {arrow} {names[edge.target]}")
    lines += [f"  style {names[node.node_id]} stroke-width:3px" for node in graph.nodes if node.role == "focus"]
    return "\n".join(lines)


def to_dot(graph: Slice, direction: str = "LR", *, relations: bool = True) -> str:
    names = names_of(graph)
    lines = dot_opening(direction)
    for node, label in zip(graph.nodes, map(for_dot, labels_of(graph)), strict=True):
        emphasis = ", penwidth=3" * (node.role == "focus")
        lines.append(f'  {names[node.node_id]} [label="{label}", shape={_DOT_SHAPES.get(node.kind, "box")}{emphasis}];')
    for edge in graph.edges:
        attributes = [f'label="{for_dot(short(edge.relation))}"'] * relations
        attributes += ["style=dashed"] * (edge.certainty == "possible") + ["style=bold"] * (
            edge.certainty == "observed"
        )
        lines.append(f"  {names[edge.source]} -> {names[edge.target]} [{', '.join(attributes)}];")
    return "\n".join([*lines, "}"])


def surest_edges(edges: Iterable[SliceEdge]) -> list[SliceEdge]:
    """At most one from each node to each other."""
    return [own[0] for own in _by_ends(edges).values()]


def mermaid_arrows(edges: Iterable[SliceEdge]) -> Iterator[tuple[SliceEdge, str]]:
    """An arrow for each way between two nodes, with its escaped label.

    Mermaid may set two labels on top of each other, so the first arrow's also speaks for the arrow back.
    """
    ways = _by_ends(edges)
    labels = {
        ends: ", ".join(dict.fromkeys(for_mermaid(short(edge.relation)) or "?" for edge in own))
        for ends, own in ways.items()
    }
    for ends, own in ways.items():
        label, back = labels.pop(ends, ""), labels.pop(ends[::-1], "")
        yield own[0], label + ("<br>(both ways)" if back == label else f"<br>({back} back)") * bool(back)


def names_of(graph: Slice) -> dict[str, str]:
    """What the source of a diagram calls each node, by its id."""
    return {node.node_id: f"n{number}" for number, node in enumerate(graph.nodes)}


def dot_opening(direction: str) -> list[str]:
    return ["digraph {", f"  rankdir={'TB' if direction == 'TD' else direction};"]


def short(text: str) -> str:
    return one_line(clipped(text, _LONGEST_LABEL))


def for_mermaid(text: str, markup: re.Pattern[str] = _MERMAID_MARKUP) -> str:
    return markup.sub(lambda match: f"#{ord(match[0])};", text)


def for_dot(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def _by_ends(edges: Iterable[SliceEdge]) -> dict[tuple[str, str], list[SliceEdge]]:
    """The edges from each node to each other, the surest first. A possible one counts only where none is surer."""
    found: dict[tuple[str, str], list[SliceEdge]] = {}
    for edge in edges:
        found.setdefault((edge.source, edge.target), []).append(edge)
    for own in found.values():
        own.sort(key=lambda edge: _CERTAINTIES.index(edge.certainty))
    return {ends: [edge for edge in own if edge.certainty != "possible"] or own for ends, own in found.items()}


def labels_of(graph: Slice) -> list[str]:
    labels = [clipped(node.label, _LONGEST_LABEL) for node in graph.nodes]
    parts = zip(labels, distinctions(graph.nodes, labels), (node.note for node in graph.nodes), strict=True)
    return [one_line(" ".join(filter(None, own)).rstrip()) or "?" for own in parts]
