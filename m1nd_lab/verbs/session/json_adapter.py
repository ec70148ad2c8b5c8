"""`ingest` for a graph that is written as JSON."""

import os
from dataclasses import replace
from pathlib import Path

import msgspec

from m1nd_lab.graph.json_graph import MalformedGraph, Reading, ReservedId, read_json_graph
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import StatedGraph, is_stated
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.indexing.stated_files import StatedFiles
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.decoding import Text, Unreadable
from m1nd_lab.source.listing import tally
from m1nd_lab.source.roots import spelled
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.reading.access import fingerprint
from m1nd_lab.verbs.rows import coverage_rows
from m1nd_lab.verbs.session.ingested import Ingested, SkippedEntry
from m1nd_lab.wording import counted

_MOST_SKIPPED = 5000
_FORMAT = 'It takes {"nodes": [{"id", "label", "type", "tags"}], "edges": [{"source", "target", "relation", "weight"}]}'


def need_for_graph(context: Context, file: Path) -> Need | None:
    index = context.engine.indexer.current
    path = spelled(index.roots, file)
    if _is_ignored(index, file):
        # All agents share one graph, so this is more than one agent's grant can cover.
        effect = f"Showing every agent the nodes and edges of the ignored file {path}"
        return Need("sovereign", effect, {path: fingerprint(file)})
    if index.roots.find(file) or (path in index.snapshot.stated and path not in index.closed):
        return None
    return Need("scoped", f"Loading {file} as a graph for every agent", {path: fingerprint(file)})


def _is_ignored(index: Index, file: Path) -> bool:
    return bool(index.roots.find(file)) and os.path.isfile(file) and index.roots.locate(str(file)).is_private()


def ingest_graph(context: Context, file: Path, mode: str, namespace: str | None) -> Ingested:
    path, namespace = spelled(context.engine.indexer.current.roots, file), (namespace or "").strip() or None
    if mode == "refresh" and path in context.engine.indexer.current.stated.graphs and not os.path.lexists(file):
        snapshot = context.engine.indexer.state(lambda index: index.stated.without(path), context.progress).snapshot
        answer = _ingested(f"{file.name} is gone, and now so is its graph.", file, path, snapshot)
        return answer.then(call("health"), "See what is loaded")
    text, readings = _text_of(context, file), []
    is_ignored = _is_ignored(context.engine.indexer.current, file)

    def change(index: Index) -> StatedFiles | None:
        earlier = index.stated.graphs.get(path)
        if mode == "refresh" and earlier is None:
            reason = f"{path} is not loaded as a graph, so there is nothing to refresh."
            raise Refusal("invalid_params", reason, "Add it with mode='merge'.", context.retry(mode="merge"))
        space = namespace or (earlier.namespace if earlier and mode != "replace" else None)
        kept = earlier if mode == "merge" else None
        readings.append(_read(context, index, path, text, space, kept))
        graph = readings[0].graph
        if not (graph.nodes or graph.edges):
            return None
        graph = _merged(kept, graph) if kept else graph
        return index.stated.with_closed_graph(graph) if is_ignored else index.stated.with_graph(graph)

    snapshot = context.engine.indexer.state(change, context.progress).snapshot
    (reading,) = readings
    graph, repeated, loose = reading.graph, reading.repeated_nodes, reading.loose_edges
    summary = f"{file.name}: {counted(len(graph.nodes), 'node')} and {counted(len(graph.edges), 'edge')}."
    if not (graph.nodes or graph.edges):
        summary = f"{file.name} gives no node or edge. The graph is as it was."
    elif is_ignored:
        summary += " Every agent now sees these; the ignored file itself stays closed to them."
    elif os.path.isabs(path):
        summary += " Every agent can now read the file, and what is written there later."
    if repeated or loose:
        summary += f" Skipped: {counted(len(repeated), 'node')} and {counted(len(loose), 'edge')}."
    ignored = f"These fields mean nothing to the format, and were ignored ({tally(reading.ignored_fields)}). {_FORMAT}."
    answer = msgspec.structs.replace(
        _ingested(summary, file, path, snapshot),
        files_scanned=1,
        files_parsed=1,
        nodes_created=len(graph.nodes),
        edges_created=len(graph.edges),
        duplicate_nodes=[SkippedEntry(*entry) for entry in repeated[:_MOST_SKIPPED]],
        skipped_edges=[SkippedEntry(*entry) for entry in loose[:_MOST_SKIPPED]],
        what_is_missing=[ignored] if reading.ignored_fields else [],
    ).capped(
        (min(len(repeated), _MOST_SKIPPED), len(repeated), "skipped nodes"),
        (min(len(loose), _MOST_SKIPPED), len(loose), "skipped edges"),
    )
    if graph.edges or graph.nodes:
        centre = graph.edges[0].source if graph.edges else graph.nodes[0].id
        return answer.then(call("diagram", center=centre), "Draw a part of it", "triaging")
    if repeated:
        return answer.then(context.retry(namespace=f"{namespace or file.stem}-2"), "Give it ids of its own", "blocked")
    return answer.then(call("help", tool_name="ingest"), "See how to load a graph", "blocked")


def _ingested(summary: str, file: Path, path: str, snapshot: Snapshot) -> Ingested:
    """An answer for a file that added nothing."""
    return Ingested(
        summary=summary,
        root=str(file),
        path_prefix=path,
        files_scanned=0,
        files_parsed=0,
        nodes_created=0,
        edges_created=0,
        node_count=len(snapshot.nodes),
        edge_count=len(snapshot.edges.source),
        unresolved_count=len(snapshot.unresolved_calls),
        coverage=coverage_rows(snapshot),
    )


def _text_of(context: Context, file: Path) -> Text:
    if context.engine.indexer.current.roots.find(file):
        context.engine.indexer.current.roots.locate(str(file))  # Refuses the lab's own state.
    step = call("help", tool_name="ingest")
    if not os.path.lexists(file):
        raise Refusal("path_not_found", f"There is no file {file}.", "Check the spelling.", step)
    if os.path.isdir(file):
        reason = f"{file} is a folder, and a JSON graph is one file."
        raise Refusal("not_a_file", reason, "Name the file, or read the folder as code.", context.retry(adapter=None))
    try:
        return context.engine.reader.read(file)
    except Unreadable as error:
        raise Refusal("unreadable", f"{file} cannot be read: {error}.", "Choose a JSON file.", step) from None


def _read(
    context: Context, index: Index, path: str, text: Text, namespace: str | None, kept: StatedGraph | None
) -> Reading:
    snapshot = index.snapshot

    def home_of(node_id: str) -> str | None:
        node = snapshot.position(node_id)
        home = None if node is None else snapshot.nodes[node].file_path
        return None if home == path and is_stated(node_id) else home

    try:
        return read_json_graph(path, text, namespace, home_of, {node.id for node in kept.nodes} if kept else set())
    except MalformedGraph as error:
        step, hint = call("help", tool_name="ingest"), f"Mend the file. {_FORMAT}."
        if isinstance(error, ReservedId):
            step, hint = context.retry(namespace="graph"), "Give its ids a namespace."
        elif path in snapshot.files and path not in index.closed:
            step = call("view", file_path=path, offset=max(0, error.line - 4), limit=8)
        details = {"position": error.position, "line": error.line, "column": error.column}
        raise Refusal("invalid_params", f"{path} is no JSON graph: {error}.", hint, step, **details) from None


def _merged(earlier: StatedGraph, graph: StatedGraph) -> StatedGraph:
    """What the file states now, and what it stated before and has not restated."""
    ids, links = {node.id for node in graph.nodes}, {(e.source, e.target, e.relation) for e in graph.edges}
    gone = earlier.without_lines
    return replace(
        graph,
        nodes=(*graph.nodes, *(node for node in gone.nodes if node.id not in ids)),
        edges=(*graph.edges, *(e for e in gone.edges if (e.source, e.target, e.relation) not in links)),
    )
