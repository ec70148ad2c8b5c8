import os
from collections.abc import Callable, Mapping, Sequence, Sized
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from m1nd_lab.analysis.comparison import Comparison, Link, Side
from m1nd_lab.analysis.steps import site_of, steps_from
from m1nd_lab.graph import saved as form
from m1nd_lab.graph.lookup import matching_nodes, nearest_nodes, sure_id
from m1nd_lab.graph.model import Node
from m1nd_lab.graph.saving import from_saved
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.retrieval.words import count_words, stems_of
from m1nd_lab.source.roots import spelled
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Facts, Listing, Row
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef, PathRef
from m1nd_lab.verbs.compared import (
    MOST_ROWS,
    ChangedNode,
    CouplingChange,
    before_and_after,
    caps,
    changed_listing,
    changed_rows,
    coupling_rows,
    coupling_table,
    ranked,
    tally,
)
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.history.past import overview
from m1nd_lab.verbs.reading.access import fingerprint
from m1nd_lab.verbs.rows import EdgeRow
from m1nd_lab.wording import counted, label_of, quoted

CURRENT = "current"
# Every question about two snapshots has such words, so they select nothing.
_ASKING = "change changed new add added remove removed differ different difference happen happened since between code"


class ChangedEdge(EdgeRow, frozen=True):
    """`was` and `now` count its sites, or give the strength of a stated edge. The place is that of its first site."""

    file_path: str
    line: int
    was: float
    now: float


class Differential(Answer, frozen=True, kw_only=True):
    """`totals` has the true length of each list. `hidden` counts the differences that the filter left out."""

    paged: ClassVar = {
        "new_nodes": 2, "removed_nodes": 2, "changed_nodes": 2, "new_edges": 1, "removed_edges": 1,
        "weight_changes": 0.4, "coupling_deltas": 0.5,
    }  # fmt: skip

    snapshot_a: str
    snapshot_b: str
    new_nodes: list[ChangedNode]
    removed_nodes: list[ChangedNode]
    changed_nodes: list[ChangedNode]
    new_edges: list[ChangedEdge]
    removed_edges: list[ChangedEdge]
    weight_changes: list[ChangedEdge]
    coupling_deltas: list[CouplingChange]
    totals: dict[str, int]
    filter_applied: str | None
    hidden: int

    def blocks(self) -> list[Block]:
        totals = self.totals
        return [
            *([Facts({"filter": self.filter_applied})] if self.filter_applied else []),
            before_and_after(self.snapshot_a, self.snapshot_b, self.removed_nodes, self.changed_nodes, self.new_nodes),
            changed_listing(self.removed_nodes, "Removed nodes", totals["removed_nodes"], says_how=False),
            changed_listing(self.changed_nodes, "Changed nodes", totals["changed_nodes"]),
            changed_listing(self.new_nodes, "New nodes", totals["new_nodes"], says_how=False),
            _edge_listing(self.removed_edges, "Removed edges", totals["removed_edges"]),
            _edge_listing(self.new_edges, "New edges", totals["new_edges"]),
            _edge_listing(self.weight_changes, "Weight changes", totals["weight_changes"]),
            coupling_table(self.coupling_deltas, totals["coupling_deltas"]),
        ]


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    files = [
        context.roots.resolve(arguments[name]) for name in ("snapshot_a", "snapshot_b") if arguments[name] != CURRENT
    ]
    touches = {spelled(context.roots, file): fingerprint(file) for file in files if not _is_open(context, file)}
    return Need("scoped", f"Reading the snapshot {' and '.join(touches)}", touches) if touches else None


def _is_open(context: Context, file: Path) -> bool:
    place = context.roots.find(file)
    if any(file.is_relative_to(folder) for folder in context.roots.state_folders()):
        return file.parent == context.engine.folder
    return place is not None and not place.is_private()


@verb(
    example={"snapshot_a": CURRENT, "snapshot_b": CURRENT},
    stages=("review",),
    cues="compare snapshots saved graphs difference before after added removed edges",
    approval=Approval("a snapshot that is ignored, or outside the project and its state", _need),
)
def differential(
    context: Context,
    snapshot_a: PathRef,
    snapshot_b: PathRef,
    *,
    question: Annotated[str, Field(max_length=2000)] | None = None,
    focus_nodes: Annotated[list[NodeRef], ONE_OR_MORE, Field(max_length=100)] | None = None,
) -> Differential:
    """What differs between two snapshots of the graph?

    Code that only shifts lines is no change. An edge's weight is its number of sites. A snapshot holds no source, so
    an edit shows only through a signature, docstring, complexity or edge. Each list keeps 500 rows.

    Args:
        snapshot_a: The earlier one: the `snapshot_path` that `persist` gave, or `current`.
        snapshot_b: The later one, likewise.
        question: Keep the differences whose names, paths or docstrings share a word with this.
        focus_nodes: Keep those at these nodes, in them, or one edge away. They may be in either snapshot.
    """
    old, name_a = _opened(context, snapshot_a, "snapshot_a")
    new, name_b = _opened(context, snapshot_b, "snapshot_b")
    found = Comparison(Side(old), Side(new))
    core, near = _neighbourhood(context, (old, new), focus_nodes or ())
    is_relevant, words = _relevance(question or "")
    filters = [f"within one edge of {', '.join(focus_nodes)}"] if focus_nodes else []
    filters += [f"mentions {' or '.join(words)}"] if words else []

    def keeps(*nodes: Node, focus: set[str]) -> bool:
        return (not focus_nodes or any(node.id in focus for node in nodes)) and any(map(is_relevant, nodes))

    changes = ranked(found, (change for change in found.changes if keeps(found.node(change), focus=near)))
    links = [link for link in found.links if keeps(*found.ends(link), focus=core)]
    pairs = {(source.file_path, target.file_path) for source, target in map(found.ends, links)}
    couplings = [pair for pair in found.couplings if pair[:2] in pairs]
    hidden = len(found.changes) + len(found.links) - len(changes) - len(links)
    added, removed = ([change for change in changes if change.how == how] for how in ("added", "removed"))
    altered = [change for change in changes if min(change.before, change.after) >= 0]
    came, went = [link for link in links if link.before_row < 0], [link for link in links if link.after_row < 0]
    reweighed = [link for link in links if min(link.before_row, link.after_row) >= 0]
    lists: list[Sized] = [added, removed, altered, came, went, reweighed, couplings]
    totals = dict(zip(Differential.paged, map(len, lists), strict=True))
    told = tally(
        (len(added), "node", "added"), (len(removed), "node", "removed"), (len(altered), "node", "changed"),
        (len(came), "edge", "added"), (len(went), "edge", "removed"), (len(reweighed), "weight", "changed"),
    )  # fmt: skip
    if hidden:
        summary = f"{told or 'Nothing passes the filter'}; the filter hid {counted(hidden, 'difference')}."
    else:
        summary = f"{told}." if told else f"The two graphs are identical{' in structure' * bool(found.edited)}."
    gaps = _gaps(found) + ["The question names nothing to select by, so it hid nothing."] * bool(question and not words)
    answer = Differential(
        summary=summary,
        snapshot_a=name_a,
        snapshot_b=name_b,
        new_nodes=changed_rows(found, added),
        removed_nodes=changed_rows(found, removed),
        changed_nodes=changed_rows(found, altered),
        new_edges=_edge_rows(found, came),
        removed_edges=_edge_rows(found, went),
        weight_changes=_edge_rows(found, reweighed),
        coupling_deltas=coupling_rows(couplings),
        totals=totals,
        filter_applied=", and ".join(filters) or None,
        hidden=hidden,
        what_is_missing=gaps,
    ).capped(*caps(totals))
    touched = [*map(found.node, altered), *(found.ends(link)[0] for link in links), *map(found.node, added)]
    if node := next((node for node in touched if context.snapshot.position(node.id) is not None), None):
        step = call("impact", node_id=sure_id(context.snapshot, node.id))
        return answer.then(step, f"See what depends on {node.qualname} now", "triaging")
    if hidden:
        return answer.then(context.retry(question=None, focus_nodes=None), "Compare without the filter", "triaging")
    if snapshot_a == snapshot_b == CURRENT:
        return answer.then(call("persist", action="status"), "Find a saved snapshot to compare with", "blocked")
    return answer.then(*overview(), "triaging")


def _opened(context: Context, given: str, argument: str) -> tuple[Snapshot, str]:
    if given == CURRENT:
        return context.snapshot, CURRENT
    file = context.roots.resolve(given)
    try:
        saved = form.read(file)
        return from_saved(saved, generation=0), f"{file.name}, saved {saved.saved_at}"
    except form.UnreadableSnapshot as error:
        code, cause = "newer_snapshot" if isinstance(error, form.NewerSnapshot) else "unreadable", str(error)
        if not os.path.lexists(file):
            code, cause = "path_not_found", "there is no such file"
        hint = f'Pass "{CURRENT}" or the snapshot_path that persist returns. To compare with a commit, use diverge.'
        reason = f"{argument} {quoted(given, 200)} cannot be compared: {cause}."
        raise Refusal(code, reason, hint, call("persist", action="save")) from None


def _neighbourhood(context: Context, sides: Sequence[Snapshot], focus: Sequence[str]) -> tuple[set[str], set[str]]:
    """The ids of the nodes in focus with their contents, and of those with their neighbours on either side."""
    core: set[str] = set()
    near: set[str] = set()
    for reference in focus:
        live = [context.snapshot.nodes[node].id for node in context.nodes_named(reference)]
        # A line or an absolute path means what it does in the live graph.
        meant = [
            [node for node in map(side.position, live) if node is not None] or matching_nodes(side, reference)
            for side in sides
        ]
        ids = sorted({side.nodes[node].id for side, nodes in zip(sides, meant, strict=True) for node in nodes})
        if not ids or max(map(len, meant)) > 1:
            nearest = (side.nodes[node].id for side in reversed(sides) for node in nearest_nodes(side, reference))
            candidates = (ids or list(dict.fromkeys(nearest)))[:10]
            mended = [item for given in focus for item in (candidates[:1] if given == reference else [given])]
            raise Refusal(
                "ambiguous_node" if ids else "unknown_node",
                f"focus_nodes {quoted(reference)} matches {counted(len(ids), 'node')} of the two snapshots.",
                "Pass one of these ids." if candidates else "Pass an id, a path or a name, or leave the focus out.",
                context.retry(focus_nodes=mended or None),
                candidates=candidates,
            )
        for side, nodes in zip(sides, meant, strict=True):
            inside = [inner for node in nodes for inner in side.extent(node)]
            core |= {side.nodes[node].id for node in inside}
            for reverse in (False, True) if inside else ():
                near |= {side.nodes[node].id for node in steps_from(side, inside, reverse=reverse).far.tolist()}
    return core, near | core


def _relevance(question: str) -> tuple[Callable[[Node], bool], list[str]]:
    asked, idle = list(count_words(question)), set(stems_of(_ASKING.split()))
    words = {stem: word for word, stem in zip(asked, stems_of(asked), strict=True) if stem not in idle}
    known: dict[str, bool] = {}

    def is_relevant(node: Node) -> bool:
        if words and node.id not in known:
            own = count_words(f"{node.qualname} {node.file_path} {node.doc}")
            known[node.id] = not words.keys().isdisjoint(stems_of(list(own)))
        return known.get(node.id, True)

    return is_relevant, list(words.values())


def _gaps(found: Comparison) -> list[str]:
    old, new, gaps = found.before.snapshot, found.after.snapshot, []
    edited = [path for path in found.edited if path in old.files and path in new.files and new.files[path].parsed]
    if edited:
        gaps.append(
            f"Snapshots hold no source, so edits that keep the structure do not show. The bytes of "
            f"{counted(len(edited), 'code file')} differ: {', '.join(edited[:3])}{', …' if len(edited) > 3 else '.'}"
        )
    if old.files and new.files and old.files.keys().isdisjoint(new.files):
        gaps.append("The two share no path, so they may be of different projects or roots.")
    languages = {side.files[path].language for side in (old, new) for path in found.edited if path in side.files}
    if shallow := sorted(languages & (old.definitions_only | new.definitions_only)):
        gaps.append(f"Of {', '.join(shallow)} only definitions are indexed, so no edges are compared there.")
    return gaps


def _edge_rows(found: Comparison, links: Sequence[Link]) -> list[ChangedEdge]:
    rows = []
    for link in links[:MOST_ROWS]:
        side, row = (found.after, link.after_row) if link.after_row >= 0 else (found.before, link.before_row)
        site, (source, target) = site_of(side.snapshot, row), found.ends(link)
        weights = round(link.was, 4), round(link.now, 4)
        rows.append(
            ChangedEdge(source.id, target.id, site.relation, site.certainty, site.file_path, site.line, *weights)
        )
    return rows


def _edge_listing(edges: Sequence[ChangedEdge], title: str, total: int) -> Listing:
    rows = [
        Row(
            label_of(edge.source), edge.file_path, edge.line, edge.source if edge.now else None,
            f"{edge.relation} {label_of(edge.target)}"
            + f", {edge.was:g} => {edge.now:g}" * bool(edge.was and edge.now),
        )
        for edge in edges
    ]  # fmt: skip
    return Listing(rows, f"{title} ({total:,})", folded=True)
