"""A report's evidence: the cited code as it is today, and the drawings that calls gave."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from m1nd_lab.analysis.neighbourhood import edges_among
from m1nd_lab.documents.secrets import without_secrets
from m1nd_lab.graph.model import TYPE_KINDS
from m1nd_lab.graph.slice import Slice
from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.sharing import Sharing
from m1nd_lab.investigation.trails import Step, is_in
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Code
from m1nd_lab.verbs.catalog import VERBS
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.rows import NodeRow, edge_row, node_fields
from m1nd_lab.verbs.stored import stored_answer
from m1nd_lab.views.reports.contents import Exhibit, Figure, Source
from m1nd_lab.wording import counted, place_of

MOST_EXHIBITS = 60
_MOST_LINES = 36
_AROUND_CITED = 4
_MOST_FIGURES = 3
_MOST_DRAWN = 12  # A page is narrower than a screen, and cannot be zoomed.
_CALLS_SEARCHED = 200


def exhibits_of(context: Context, sources: Sequence[Source], sharing: Sharing) -> tuple[list[Exhibit], int]:
    """The first exhibits, and how many there are. A node that fits in one is shown once, whichever lines are cited."""
    groups: dict[object, list[Source]] = {}
    for source in (source for source in sources if source.anchor.file_path):
        node = context.anchors.source(source.anchor.file_path)[0].get(source.anchor.node_id)
        fits = node is not None and node.line_end - node.line_start < _MOST_LINES
        groups.setdefault(source.anchor.node_id if fits else source.key, []).append(source)
    kept = enumerate(list(groups.values())[:MOST_EXHIBITS], 1)
    return [Exhibit(number, group, *_excerpt(context, group, sharing)) for number, group in kept], len(groups)


def _excerpt(context: Context, sources: Sequence[Source], sharing: Sharing) -> tuple[str, Code | None, str]:
    anchor, standings = sources[0].anchor, {source.standing for source in sources}
    path = anchor.file_path
    if sharing.is_private(path):
        return path, None, "The file is ignored or excluded, so its source is not shown."
    nodes, lines = context.anchors.source(path)
    node = nodes.get(anchor.node_id)
    if node is None:
        return path, None, "It is no longer in the code." if "missing" in standings else "Its source is not indexed."
    first, end = node.line_start, min(node.line_end, len(lines))
    spans = [source.lines for source in sources if source.lines and first <= source.lines[0] <= end]
    is_long = end - first >= _MOST_LINES
    if spans and is_long:
        first, end = max(first, spans[0][0] - _AROUND_CITED), min(end, spans[0][1] + _AROUND_CITED)
    last = min(end, first + _MOST_LINES - 1)
    if is_long and not spans and node.kind in TYPE_KINDS:  # Its head says what it is, and half a method says nothing.
        last = min([last, *(inner.line_start - 1 for inner in nodes.values() if inner.line_start > node.line + 2)])
    # From the file's start, since an excerpt may begin in the middle of a key.
    shown = without_secrets("\n".join(lines[:last]), is_code=True).split("\n")[first - 1 :]
    marked = [line for line in range(first, last + 1) if any(start <= line <= stop for start, stop in spans)]
    when = "as it is now" if any(source.is_in_doubt for source in sources) else "after the edit"
    remarks = [
        f"This is the code {when}, not as it was cited." * ("changed" in standings),
        f"{counted(end - last, 'more line follows', 'more lines follow')}." * (end > last),
    ]
    code = Code(path, first, shown, dict.fromkeys(marked if len(marked) < len(shown) else (), ()))
    return place_of(path, marked[0] if marked and is_long else node.line), code, " ".join(filter(None, remarks))


def figures_of(
    context: Context, steps: Sequence[Step], cited: Sequence[Source], sharing: Sharing, *, only_cited: bool
) -> list[Figure]:
    """How the cited code connects, then the latest drawings of calls: first, or only, those that show cited code."""
    wanted, drawn = {source.anchor.node_id for source in cited}, list[Figure]()
    reading = [step for step in steps if not writes_source(step)]
    for step, answer in answers_of(context, reading[::-1][:_CALLS_SEARCHED]):
        whole = answer.slice() or Slice()
        graph = _readable(whole, wanted, sharing)
        if only_cited and wanted.isdisjoint(_ids(graph)):
            continue
        if graph.edges and not any(_ids(graph) <= _ids(figure.slice) for figure in drawn):
            part = f" Shows {len(graph.nodes)} of its {len(whole.nodes):,} nodes." * (
                len(graph.nodes) < len(whole.nodes)
            )
            drawn.append(Figure(step.summary, f"From {step.verb}, as {signed(step)} saw it then.{part}", graph))
    best = sorted(drawn, key=lambda figure: wanted.isdisjoint(_ids(figure.slice)))[:_MOST_FIGURES]
    drawn = [figure for figure in reversed(drawn) if figure in best]
    connected = _readable(_connected(context, cited), wanted, sharing)
    is_new = connected.edges and not any(_ids(connected) <= _ids(figure.slice) for figure in drawn)
    return [Figure("How this code is connected.", "From the graph as it is now.", connected)] * bool(is_new) + drawn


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


def _ids(graph: Slice) -> set[str]:
    return {node.node_id for node in graph.nodes}


def writes_source(step: Step) -> bool:
    return step.verb in VERBS and VERBS[step.verb].writes == "source"


def answers_of(context: Context, steps: Sequence[Step]) -> Iterator[tuple[Step, Answer]]:
    journal = context.engine.journal
    for step in (step for step in steps if step.outcome == "ok" and is_in(journal, step)):
        if isinstance(answer := stored_answer(journal, step.seq), Answer):
            yield step, answer
