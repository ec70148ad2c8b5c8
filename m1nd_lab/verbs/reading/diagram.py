from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Literal

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.call_sequence import busiest, lifeline_of, sequence_from
from m1nd_lab.analysis.centrality import most_central, pagerank
from m1nd_lab.analysis.class_model import links_among, members_of, related_types, types_of
from m1nd_lab.analysis.neighbourhood import around, edges_among, strongest
from m1nd_lab.graph.model import TYPE_KINDS, Relation
from m1nd_lab.graph.snapshot import Snapshot, in_scope
from m1nd_lab.indexing.derived import Derivation
from m1nd_lab.languages.control import Control, control_of
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.retrieval.ranking import MIN_SCORE
from m1nd_lab.verbs.arguments import NodeRef, NodeTypes, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.reading.drawn import Drawn, DrawnNode, Style
from m1nd_lab.verbs.retrieval.seek import ranked
from m1nd_lab.verbs.rows import EdgeRow, NodeRow, coverage_gaps, edge_row, node_fields
from m1nd_lab.wording import counted

_EDGES_PER_NODE = 1.5  # More makes a tangle.
_MEMBERS_AT_CENTRE, _MEMBERS_ELSEWHERE = 12, 3
_CENTRE_KINDS = {"graph": (), "class": TYPE_KINDS, "sequence": ("function",)}
_CONTROL = Derivation("Reading branches", control_of, Control)
_Wanted = Callable[[int], bool]


@verb(
    example={"center": "{node}", "max_nodes": 12},
    stages=("orient", "handoff"),
    cues="draw picture visualise visualize mermaid dot chart map overview neighbours uml sequence",
)
def diagram(
    context: Context,
    center: NodeRef | None = None,
    *,
    scope: PathRef | None = None,
    kind: Literal["graph", "class", "sequence"] = "graph",
    format: Literal["mermaid", "dot"] = "mermaid",
    max_nodes: Annotated[int, Field(ge=1, le=200)] = 30,
    depth: Annotated[int, Field(ge=1, le=6)] = 2,
    node_types: NodeTypes | None = None,
    show_relations: bool = True,
    show_pagerank: bool = False,
    direction: Literal["TD", "LR"] = "TD",
) -> Drawn:
    """Draw a slice of the graph, a class diagram or a sequence of calls.

    A graph goes breadth-first from the centre and keeps the strongest edges. An arrow points to what is used.
    In a sequence, frames hold branches and loops, a dashed call has a doubtful target, and … marks calls not drawn.

    Args:
        center: A node, or a description of one. Without it, the most central nodes are drawn.
        scope: A path prefix to stay within.
        kind: `class` draws types with their methods, bases and uses. `sequence` draws a function's calls in order.
        format: The language of the diagram's source.
        max_nodes: The most nodes to draw, or calls in a sequence.
        depth: The most hops from the centre.
        node_types: The kinds to draw: file, function, class, struct, enum, interface, type (an alias), module, or a
            JSON graph's own.
        show_relations: Label each arrow.
        show_pagerank: Add each node's PageRank to its label.
        direction: Top down, or left to right.
    """
    snapshot, prefix, kinds = context.snapshot, context.scope(scope), tuple(context.kinds(node_types))

    def wanted(node: int) -> bool:
        return in_scope(snapshot.nodes[node].file_path, prefix) and (not kinds or snapshot.nodes[node].kind in kinds)

    centre = _centre(context, center, prefix, _CENTRE_KINDS[kind]) if center else None
    draw = {"graph": _graph, "class": _classes, "sequence": _sequence}[kind]
    answer = replace(draw(context, centre, depth, max_nodes, wanted), kind=kind, format=format)
    answer = replace(answer, style=Style(direction, show_relations, show_pagerank))
    gaps = coverage_gaps(snapshot, [] if centre is None else [centre]) + answer.what_is_missing
    answer = replace(answer, source=answer.diagram_in(format), what_is_missing=gaps)
    if not answer.nodes:
        is_filtered = centre is None and (scope or node_types)
        step = context.retry(scope=None, node_types=None, kind=kind if is_filtered else None)
        return answer.then(step, "Draw without filters" if is_filtered else "Draw the graph", "blocked")
    first = snapshot.position(answer.nodes[0].node_id) or 0
    if kind == "sequence":
        return answer.then(context.read_call(first), f"Read {answer.nodes[0].label}", "triaging")
    step = call("impact", node_id=context.shortest_reference(first))
    return answer.then(step, f"See what depends on {answer.nodes[0].label}", "triaging")


def _graph(context: Context, centre: int | None, depth: int, limit: int, wanted: _Wanted) -> Drawn:
    snapshot = context.snapshot
    if centre is None:
        distances, left_out = _most_central(snapshot, limit, wanted)
    else:
        distances, left_out = around(snapshot, centre, depth, limit, wanted)
    rows = edges_among(snapshot, distances)
    edges = [edge_row(snapshot, row) for row in strongest(snapshot, rows, distances, int(_EDGES_PER_NODE * limit) + 4)]
    answer = _drawn(snapshot, centre, distances, edges, left_out, "node")
    return answer.capped((len(distances), len(distances) + left_out, "nodes"), (len(edges), len(rows), "edges"))


def _classes(context: Context, centre: int | None, depth: int, limit: int, wanted: _Wanted) -> Drawn:
    snapshot, nodes = context.snapshot, context.snapshot.nodes
    if centre is None:
        distances, left_out = _most_central(snapshot, limit, lambda n: nodes[n].kind in TYPE_KINDS and wanted(n))
    elif types := types_of(snapshot, centre):
        distances, left_out = related_types(snapshot, types, depth, limit, wanted)
        centre = types[0] if len(types) == 1 else centre
    else:
        summary = f"{nodes[centre].qualname} defines and uses no type of the project, so there is nothing to draw."
        return replace(_drawn(snapshot, centre, {}, [], 0, "type"), summary=summary)
    links, found = links_among(snapshot, distances)
    edges = [EdgeRow(nodes[source].id, nodes[target].id, *how) for source, target, *how in links]
    members = [
        members_of(snapshot, node, _MEMBERS_ELSEWHERE if hops or centre is None else _MEMBERS_AT_CENTRE)
        for node, hops in distances.items()
    ]
    gaps = ["Fields, and types from outside the project, are not drawn."] * bool(distances)
    answer = replace(
        _drawn(snapshot, centre, distances, edges, left_out, "type"), members=members, what_is_missing=gaps
    )
    return answer.capped((len(distances), len(distances) + left_out, "types"), (len(edges), found, "edges"))


def _sequence(context: Context, centre: int | None, depth: int, limit: int, wanted: _Wanted) -> Drawn:
    snapshot, nodes = context.snapshot, context.snapshot.nodes
    start = _first_function(context, centre, wanted)
    if start is None:
        return _drawn(snapshot, None, {}, [], 0, "function")
    found = sequence_from(snapshot, start, depth, limit, wanted, lambda p: context.derived(_CONTROL, [p]).get(p))
    calls = sum(step.kind == "call" for step in found.steps)
    ids = [nodes[lifeline_of(snapshot, start)].id, *(step.target for step in found.steps if step.target)]
    lifelines = [NodeRow(*node_fields(nodes[snapshot.position(key) or 0])) for key in dict.fromkeys(ids)]
    edges = list(dict.fromkeys(edge_row(snapshot, row) for row in found.rows))
    summary = f"From {nodes[start].qualname}: {counted(calls, 'call')} in source order"
    summary += f", with {found.left_out:,} more left out." if found.left_out else "."
    gaps = [f"Not drawn: {counted(found.unresolved, 'call')} with an unknown target."] * bool(found.unresolved)
    gaps += [f"The order of calls in {path} could not be read, so they are not drawn." for path in found.unread]
    if calls and nodes[start].language in ("c", "cpp"):
        gaps.append("The compiler chooses the order of the calls within one expression.")
    if not calls:
        cause = "could not be read" if found.unread else "makes no call into the project that the graph knows here"
        summary = f"{nodes[start].qualname} {cause}."
    return replace(
        _drawn(snapshot, start, found.depths, edges, found.left_out, "function"),
        summary=summary,
        lifelines=lifelines,
        steps=found.steps,
        what_is_missing=gaps,
    ).capped((calls, calls + found.left_out, "calls"))


def _first_function(context: Context, centre: int | None, wanted: _Wanted) -> int | None:
    snapshot, nodes = context.snapshot, context.snapshot.nodes
    if centre is None:
        return busiest(snapshot, [n for n, node in enumerate(nodes) if node.kind == "function" and wanted(n)])
    if nodes[centre].kind == "function":
        return centre
    offered = busiest(snapshot, [n for n in snapshot.extent(centre) if nodes[n].kind == "function"])
    is_script = Relation.CALLS in snapshot.edges.relation[snapshot.outgoing.of(centre)]
    if nodes[centre].kind == "file" and (offered is None or is_script):
        return centre
    reason = f"A sequence starts at a function, and {nodes[centre].qualname} is none."
    if offered is None:
        raise Refusal("invalid_params", reason, "Draw its graph.", context.retry(kind=None))
    step = context.retry(center=context.shortest_reference(offered))
    raise Refusal("invalid_params", reason, f"Of its functions, {nodes[offered].name} calls the most.", step)


def _centre(context: Context, center: str, prefix: str | None, preferred: Collection[str]) -> int:
    """Words that name no node are taken as a query, provided that some file has every one of them."""
    if not context.nodes_named(center) and all(word.isalnum() for word in center.split()):
        ranking = ranked(context, center, list(context.snapshot.paths_under(prefix)))
        if ranking.hits and ranking.hits[0].score >= MIN_SCORE and not ranking.missing_words:
            return ranking.hits[0].node
    return context.node(center, "center", preferred)


def _most_central(snapshot: Snapshot, limit: int, wanted: _Wanted) -> tuple[dict[int, int], int]:
    found = list(filter(wanted, most_central(snapshot, len(snapshot.nodes))))
    return dict.fromkeys(found[:limit], 0), len(found[limit:])


def _drawn(
    snapshot: Snapshot, centre: int | None, distances: Mapping[int, int], edges: list[EdgeRow], left_out: int, noun: str
) -> Drawn:
    """The source is written later, from these fields."""
    ranks, name = pagerank(snapshot), None if centre is None else snapshot.nodes[centre].qualname
    nodes = [
        DrawnNode(*node_fields(snapshot.nodes[n]), hops, round(float(ranks[n]), 8)) for n, hops in distances.items()
    ]
    if not nodes:
        summary = f"No {noun} passes the filters, so there is nothing to draw."
    elif name and len(nodes) == 1 and not left_out:
        summary = f"{nodes[0].label} has no neighbours here, so it is drawn alone."
    else:
        summary = f"{f'Around {name}' if name else 'The most central'}: {counted(len(nodes), noun)}"
        summary += f" and {counted(len(edges), 'edge')}" + (f", with {left_out:,} more left out." if left_out else ".")
    return Drawn(
        summary=summary,
        source="",
        format="mermaid",
        node_count=len(nodes),
        edge_count=len(edges),
        center_node=None if centre is None else snapshot.nodes[centre].id,
        nodes_left_out=left_out,
        nodes=nodes,
        edges=edges,
    )
