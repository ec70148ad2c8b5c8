"""From a snapshot to its saved form, and back."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cache

import numpy as np

from m1nd_lab.graph import saved as form
from m1nd_lab.graph.model import (
    ASSIGNED,
    EDGE,
    OPEN_SITE,
    Doubt,
    Evidence,
    FileGraph,
    Links,
    Node,
    Relation,
    Trait,
    file_id,
    key_of,
)
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import StatedEdge, StatedGraph, StatedNode, is_stated

_UNKNOWN = -1  # The engine's number of arguments where there is no limit, or no count.


def to_saved(snapshot: Snapshot, roots: Mapping[str, str], saved_at: str) -> form.SavedSnapshot:
    code = [node for node in snapshot.nodes if not is_stated(node.id)]
    numbers = {key_of(node.id): number for number, node in enumerate(code)}
    return form.SavedSnapshot(
        form.FORMAT,
        form.VERSION,
        saved_at,
        dict(roots),
        [_saved_file(part, numbers, snapshot.open_names) for part in snapshot.files.values()],
        [form.SavedGraph(g.path, g.digest, g.namespace, [*g.nodes], [*g.edges]) for g in snapshot.stated.values()],
        dict(snapshot.skipped),
        sorted(snapshot.definitions_only),
    )


def from_saved(saved: form.SavedSnapshot, generation: int) -> Snapshot:
    """Raises `UnreadableSnapshot` unless the records make one consistent graph."""
    ids = [node.id for file in saved.files for node in file.nodes]
    stated_ids = [node[0] for graph in saved.graphs for node in graph.nodes]
    paths, graph_paths = {file.path for file in saved.files}, {graph.path for graph in saved.graphs}
    _require(len({*ids, *stated_ids}) == len(ids) + len(stated_ids), "two nodes share an id")
    _require(not any(map(is_stated, ids)) and all(map(is_stated, stated_ids)), "an id is of the wrong form")
    _require(graph_paths <= paths and len(graph_paths) == len(saved.graphs), "a graph lacks a file of its own")
    for path in paths:
        is_plain = not {"", ".", ".."} & set(path.split("/")[path in graph_paths :]) and "\0" not in path
        _require(is_plain, f"the path {path!r} leaves its root")
    keys = {node_id: key_of(node_id) for node_id in ids}
    by_number = list(keys.values())
    graphs = [
        StatedGraph(
            g.path, g.sha256, g.namespace, tuple(map(StatedNode._make, g.nodes)), tuple(map(StatedEdge._make, g.edges))
        )
        for g in saved.graphs
    ]
    files = {file.path: _part(file, keys, by_number) for file in saved.files}
    return Snapshot(files, saved.skipped, generation, graphs, saved.definitions_only)


def _saved_file(part: FileGraph, numbers: Mapping[int, int], names: Mapping[int, str]) -> form.SavedFile:
    relations, evidences, doubts = _words(Relation), _words(Evidence), _words(Doubt)
    edge_rows = np.frombuffer(part.links.edges, dtype=EDGE)
    site_rows = np.frombuffer(part.links.open_sites, dtype=OPEN_SITE)
    edges = [
        form.SavedEdge(source, numbers[target], relations[relation], line, evidences[evidence], numbers.get(receiver))
        for source, target, receiver, line, relation, evidence in edge_rows.tolist()
    ]
    sites = [
        form.SavedSite(
            source, names[name], relations[relation], line, doubts[doubt], _known(arguments), arguments == ASSIGNED
        )
        for source, name, line, arguments, relation, doubt in site_rows.tolist()
    ]
    nodes = [
        form.SavedNode(
            n.id, n.kind, n.name, n.qualname, n.line, n.line_start, n.line_end, _known(n.parent),
            _trait_words(n.traits), n.signature, n.doc, n.complexity, n.arity and (n.arity[0], _known(n.arity[1])),
        )
        for n in part.nodes
        if not is_stated(n.id)
    ]  # fmt: skip
    return form.SavedFile(
        part.path, part.language, part.digest, part.line_count, part.parsed, nodes, edges, sites,
        part.links.external_calls, list(part.cells), part.problem,
    )  # fmt: skip


def _part(file: form.SavedFile, keys: Mapping[str, int], by_number: Sequence[int]) -> FileGraph:
    nodes = tuple(
        Node(
            n.id, n.kind, n.name, n.qualname, file.path, n.line, n.line_start, n.line_end, file.language,
            _or_unknown(n.parent), sum({_number(Trait, word) for word in n.traits}), n.signature, n.doc, n.complexity,
            n.arity and (n.arity[0], _or_unknown(n.arity[1])),
        )
        for n in file.nodes
    )  # fmt: skip
    is_tree = bool(nodes) and (nodes[0].id, nodes[0].parent) == (file_id(file.path), _UNKNOWN)
    is_tree = is_tree and all(0 <= node.parent < number for number, node in enumerate(nodes[1:], 1))
    _require(is_tree, f"the nodes of {file.path} do not nest")
    return FileGraph(
        nodes=nodes,
        keys=np.array([keys[node.id] for node in nodes], dtype="<u8").tobytes(),
        name_keys=np.array([key_of(node.name) for node in nodes], dtype="<u8").tobytes(),
        digest=file.sha256,
        line_count=file.lines,
        parsed=file.parsed,
        cells=tuple(file.cells),
        problem=file.problem,
        links=_links(file, by_number),
    )


def _links(file: form.SavedFile, keys: Sequence[int]) -> Links:
    holds_ends = all(e.source < len(file.nodes) and max(e.target, e.receiver or 0) < len(keys) for e in file.edges)
    holds_ends = holds_ends and all(site.source < len(file.nodes) for site in file.open_sites)
    _require(holds_ends, f"an edge of {file.path} has no node at its end")
    edges = [
        (
            e.source, keys[e.target], 0 if e.receiver is None else keys[e.receiver], e.line,
            _number(Relation, e.relation), _number(Evidence, e.resolved_by),
        )
        for e in file.edges
    ]  # fmt: skip
    names = {site.name: key_of(site.name) for site in file.open_sites}
    sites = [
        (
            s.source, names[s.name], s.line, ASSIGNED if s.assigns else _or_unknown(s.arguments),
            _number(Relation, s.relation), _number(Doubt, s.doubt),
        )
        for s in file.open_sites
    ]  # fmt: skip
    return Links(
        np.array(edges, dtype=EDGE).tobytes(),
        np.array(sites, dtype=OPEN_SITE).tobytes(),
        (*names,),
        file.external_calls,
    )


@cache
def _words(vocabulary: type[IntEnum]) -> dict[int, str]:
    return {member.value: member.name.lower() for member in vocabulary}


@cache
def _trait_words(traits: int) -> list[str]:
    return [word for bit, word in _words(Trait).items() if traits & bit]


@cache
def _number(vocabulary: type[IntEnum], word: str) -> int:
    if word.upper() not in vocabulary.__members__:
        raise form.NewerSnapshot(f"this m1nd Lab knows no {vocabulary.__name__.lower()} {word[:40]!r}")
    return vocabulary[word.upper()].value


def _known(number: int) -> int | None:
    return None if number < 0 else number


def _or_unknown(number: int | None) -> int:
    return _UNKNOWN if number is None else number


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise form.UnreadableSnapshot(f"it is damaged: {problem}")
