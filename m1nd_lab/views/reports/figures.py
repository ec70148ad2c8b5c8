"""A report's drawings: those that calls gave, and how the cited code connects."""

import dataclasses
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from m1nd_lab.analysis.neighbourhood import edges_among
from m1nd_lab.graph.slice import Slice
from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.sharing import Sharing
from m1nd_lab.investigation.trails import Step
from m1nd_lab.text.answer import Answer
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.reading.drawn import Drawn
from m1nd_lab.verbs.rows import NodeRow, edge_row, node_fields
from m1nd_lab.views.reports.contents import Figure, Source
from m1nd_lab.views.reports.evidence import answers_of, writes_source

_MOST_FIGURES = 3
_MOST_DRAWN = 12  # A page is narrower than a screen, and cannot be zoomed.
_CALLS_SEARCHED = 200


def figures_of(
    context: Context, steps: Sequence[Step], cited: Sequence[Source], sharing: Sharing, *, only_cited: bool
) -> list[Figure]:
    """How the cited code connects, then the latest drawings of calls: first, or only, those that show cited code."""
    wanted, drawn = {source.anchor.node_id for source in cited}, list[Figure]()
    reading = [step for step in steps if not writes_source(step)]
    for step, answer in answers_of(context, reading[::-1][:_CALLS_SEARCHED]):
        figure = _figure_of(step, answer, wanted, sharing)
        if _adds_to(drawn, figure) and not (only_cited and wanted.isdisjoint(_shown(figure))):
            drawn.append(figure)
    best = sorted(drawn, key=lambda figure: wanted.isdisjoint(_shown(figure)))[:_MOST_FIGURES]
    drawn = [_shared(figure, sharing) for figure in reversed(drawn) if figure in best]
    graph = _readable(_connected(context, cited), wanted, sharing)
    connected = Figure("How this code is connected.", "From the graph as it is now.", graph)
    return [connected] * _adds_to(drawn, connected) + drawn


def _figure_of(step: Step, answer: Answer, wanted: set[str], sharing: Sharing) -> Figure:
    """A diagram of classes or of a sequence stays whole, unless that would show something of an ignored file."""
    caption, whole = f"From {step.verb}, as {signed(step)} saw it then.", answer.slice() or Slice()
    if isinstance(answer, Drawn) and (answer.members or answer.steps) and not _draws_private(answer, sharing):
        return Figure(step.summary, caption, answer)
    graph = _readable(whole, wanted, sharing)
    caption += f" Shows {len(graph.nodes)} of its {len(whole.nodes):,} nodes." * (len(graph.nodes) < len(whole.nodes))
    return Figure(step.summary, caption, graph)


def _draws_private(diagram: Drawn, sharing: Sharing) -> bool:
    return any(sharing.is_private(node.file_path) for node in (*diagram.nodes, *diagram.lifelines))


def _adds_to(figures: Sequence[Figure], figure: Figure) -> bool:
    """Whether it shows anything, and no other figure of its kind shows all of that."""
    shown = _shown(figure)
    return bool(shown) and not any(other.kind == figure.kind and shown <= _shown(other) for other in figures)


def _shown(figure: Figure) -> set[str]:
    drawing = figure.drawing
    if isinstance(drawing, Slice):
        return {node.node_id for node in drawing.nodes}
    members = (member for own in drawing.members for member in own.shown)
    return {part.node_id for part in (*drawing.nodes, *drawing.lifelines)} | {member.node_id for member in members}


def _shared(figure: Figure, sharing: Sharing) -> Figure:
    """The frames of a sequence quote source, which may hold a credential."""
    if isinstance(figure.drawing, Slice):
        return figure
    return dataclasses.replace(figure, drawing=msgspec.convert(sharing.data(figure.drawing.to_dict()), Drawn))


def _connected(context: Context, cited: Sequence[Source]) -> Slice:
    snapshot = context.snapshot
    found = (snapshot.position(source.anchor.node_id) for source in cited)
    nodes = list(dict.fromkeys(node for node in found if node is not None))
    rows = (edge_row(snapshot, row) for row in (edges_among(snapshot, nodes) if nodes else ()))
    edges = (row.drawn() for row in rows if row.relation != "contains")
    return Slice(tuple(NodeRow(*node_fields(snapshot.nodes[node])).drawn("dependent") for node in nodes), tuple(edges))


def _readable(graph: Slice, wanted: set[str], sharing: Sharing) -> Slice:
    """The nodes that matter most. Around a focus it grows along edges, so that no part floats by itself."""
    shared = [node for node in graph.nodes if not sharing.is_private(node.file_path)]
    ranked = [node.node_id for node in sorted(shared, key=lambda node: node.node_id not in wanted)]
    focus = [node.node_id for node in shared if node.role == "focus"]
    kept = set((focus or ranked)[:_MOST_DRAWN])
    pairs = [(edge.source, edge.target) for edge in graph.edges]
    while len(kept) < _MOST_DRAWN:
        beside = {end for pair in pairs if not kept.isdisjoint(pair) for end in pair} - kept
        if not (nearest := next((node_id for node_id in ranked if node_id in beside), None)):
            break
        kept.add(nearest)
    edges = [edge for edge in graph.edges if {edge.source, edge.target} <= kept and edge.source != edge.target]
    linked, text = {end for edge in edges for end in (edge.source, edge.target)}, sharing.name
    return Slice(
        tuple(
            replace(
                n, node_id=text(n.node_id), label=text(n.label), file_path=text(n.file_path), note=sharing.text(n.note)
            )
            for n in graph.nodes
            if n.node_id in linked
        ),
        tuple(replace(edge, source=text(edge.source), target=text(edge.target)) for edge in edges),
    )
