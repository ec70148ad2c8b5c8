"""The holes and ghost edges that `activate` and `missing` both report."""

from collections.abc import Collection, Sequence

import numpy as np

from m1nd_lab.analysis.holes import Hole, Lack
from m1nd_lab.analysis.peers import Bond
from m1nd_lab.graph.model import file_id
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.retrieval.temporal import Past, Tie, has_past
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Listing, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.history.ghost_edges import stored_ghost_edges
from m1nd_lab.verbs.retrieval.seek import recency
from m1nd_lab.verbs.rows import NodeRow, node_fields
from m1nd_lab.wording import label_of

_MOST_PEERS = 10


class GhostEdge(Record, frozen=True):
    """Files that change together and share no edge. `confidence` is the share of the source's commits."""

    source: str
    target: str
    commits: int
    confidence: float


class StructuralHole(NodeRow, frozen=True):
    """`support` of `peers` have the `absent_link`: a node id for a call, `@name` for a decorator, null for a test.

    `sibling_avg_activation` is their mean activation, as a share of the strongest node's.
    """

    reason: str
    absent_link: str | None
    peers_with_it: list[str]
    support: int
    peers: int
    sibling_avg_activation: float
    lacks: Lack = "call"
    peers_by: Bond = "base"


def holes_in(snapshot: Snapshot, holes: Sequence[Hole], activations: np.ndarray) -> list[StructuralHole]:
    return [_described(snapshot, hole, activations) for hole in holes]


def past_of(context: Context, *, with_stored: bool = True) -> Past | None:
    """None if there is too little history to tell anything."""
    if not has_past(context.history):
        return None
    stored = []
    for edge in stored_ghost_edges(context.engine.store) if with_stored else ():
        one, other = edge.paths
        stored += [
            Tie(one, other, edge.support, edge.confidence_forward),
            Tie(other, one, edge.support, edge.confidence_backward),
        ]
    return Past(context.snapshot, context.history, recency(context), stored)


def ghosts_of(past: Past | None, seeds: Collection[int], others: Collection[int]) -> list[GhostEdge] | None:
    if past is None:
        return None
    ties = past.ghosts(seeds, others)
    return [GhostEdge(file_id(tie.path), file_id(tie.partner), tie.commits, round(tie.confidence, 3)) for tie in ties]


def hole_row(hole: StructuralHole) -> Row:
    note = f"{hole.reason} (compare {label_of(hole.peers_with_it[0])})"
    return Row(hole.label, hole.file_path, hole.line, hole.node_id, note, tags=[hole.lacks])


def ghost_listing(ghosts: Sequence[GhostEdge] | None) -> Listing:
    rows = []
    for ghost in ghosts or ():
        note = f"in {ghost.confidence:.0%} of the commits of {ghost.source.removeprefix('file::')} ({ghost.commits})"
        rows.append(Row("", ghost.target.removeprefix("file::"), None, ghost.target, note))
    return Listing(rows, "Changed together, with no static link")


def _described(snapshot: Snapshot, hole: Hole, activations: np.ndarray) -> StructuralHole:
    link, habit = None, "are used by a test; no test was found to reach this one"
    if hole.absent.kind == "call":
        called = snapshot.nodes[hole.absent.target]
        link, habit = called.id, f"call {called.qualname}; no such call was resolved here"
    elif hole.absent.kind == "decorator":
        link, habit = f"@{hole.absent.name}", f"have @{hole.absent.name}; this one does not"
    return StructuralHole(
        *node_fields(snapshot.nodes[hole.node]),
        f"{len(hole.having)} of {len(hole.group.peers)} other {hole.group.title} {habit}",
        link,
        [snapshot.nodes[peer].id for peer in hole.having[:_MOST_PEERS]],
        len(hole.having),
        len(hole.group.peers),
        round(float(activations[hole.having].mean() / activations.max()), 3),
        hole.absent.kind,
        hole.group.bond,
    )
