from collections.abc import Sequence
from typing import Annotated, ClassVar

import numpy as np
from msgspec.structs import asdict
from pydantic import Field

from m1nd_lab.analysis.neighbourhood import edges_among
from m1nd_lab.analysis.resonance import LARGEST_CLUSTER, Cluster, clusters, degrees, distant_pairs, walks
from m1nd_lab.graph.lookup import sure_reference
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.slice import Slice, SliceEdge
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.retrieval.activation import seeds_of
from m1nd_lab.retrieval.ordering import strongest
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Drawing, Listing, Row
from m1nd_lab.verbs.arguments import NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.retrieval.activate import Seed, seed_rows
from m1nd_lab.verbs.retrieval.seek import Query, exact_search, matched, model_gaps, require_words
from m1nd_lab.verbs.rows import (
    EdgeRow,
    LanguageCoverage,
    NodeRow,
    coverage_gaps,
    coverage_rows,
    edge_row,
    node_fields,
)
from m1nd_lab.wording import counted, quoted

_FAINTEST = 1e-4
_MOST_PAIRS = 5
_MOST_NAMED = 6
_MOST_DRAWN = 12


class Harmonic(NodeRow, frozen=True):
    """`amplitude` is the share of its time that the walk spends here."""

    amplitude: float


class HarmonicGroup(Record, frozen=True):
    """`cohesion` is the share of the members' edge weight that stays inside. `labels` names the next few of them."""

    start: NodeRow
    size: int
    files: int
    labels: list[str]
    cohesion: float
    conductance: float


class Member(NodeRow, frozen=True):
    """`group` is a position in `harmonic_groups`."""

    group: int


class InternalEdge(EdgeRow, frozen=True):
    group: int


class SympatheticPair(Record, frozen=True):
    """`mutual_reach` is the geometric mean of the time that a walk from each spends at the other."""

    source: NodeRow
    target: NodeRow
    mutual_reach: float
    shared_neighbours: int


class Resonance(Answer, frozen=True, kw_only=True):
    """The groups' members and edges are lists of their own, so that a reply can end inside a large group."""

    paged: ClassVar = {
        "harmonics": 1,
        "harmonic_groups": 0.5,
        "sympathetic_pairs": 0.3,
        "members": 1,
        "internal_edges": 0.5,
    }

    seeds: list[Seed] = []
    harmonics: list[Harmonic] = []
    harmonic_groups: list[HarmonicGroup] = []
    members: list[Member] = []
    internal_edges: list[InternalEdge] = []
    sympathetic_pairs: list[SympatheticPair] = []
    coverage: list[LanguageCoverage] = []

    def blocks(self) -> list[Block]:
        harmonics = [
            _row(row, f"amplitude {row.amplitude:.3f}", f"{row.amplitude:.1%} of the walk") for row in self.harmonics
        ]
        pairs = [
            _row(pair.source, f"with {pair.target.label} in {pair.target.file_path}, reach {pair.mutual_reach:.3f}")
            for pair in self.sympathetic_pairs
        ]
        members = [row for row in self.members if row.group == 0]
        edges = [edge.drawn() for edge in self.internal_edges if edge.group == 0]
        return [
            *(Drawing(_slice(group.start, members, edges)) for group in self.harmonic_groups[:1] if members),
            Listing([_row(group.start, _group_note(group)) for group in self.harmonic_groups], "Clusters"),
            Listing(harmonics, "Most visited", shown_title="Where a random walk from there spends its time"),
            Listing(pairs, "Apart, but reaching each other"),
        ]


@verb(
    example={"node_id": "{node}"},
    stages=("orient",),
    cues="cluster clusters community cohesive cohesion tight reinforce",
)
def resonate(
    context: Context,
    *,
    query: Query | None = None,
    node_id: NodeRef | None = None,
    top_k: Annotated[int, Field(ge=1, le=500)] = 20,
) -> Resonance:
    """Which tight clusters lie around a topic or a node?

    Walks the edges at random from the start, and cuts where the fewest lead out. It also pairs nodes of different
    files that share no edge and still reach each other. Feedback and priming play no part.

    Args:
        query: A topic, whose best matches are the start.
        node_id: One node to start from instead.
        top_k: The most nodes to return in `harmonics`.
    """
    snapshot, gaps = context.snapshot, []
    if node_id is not None and query is None:
        node = snapshot.whole(context.node(node_id, "node_id"))
        seeds, subject = {node: 1.0}, snapshot.nodes[node].qualname
    elif query is not None and node_id is None:
        require_words(context, query, "query", "Name a topic.")
        matches, subject = matched(context, query), quoted(query)
        # A document may match best, but no walk can leave it.
        seeds = seeds_of(matches.relevance * (degrees(snapshot) > 0)) or seeds_of(matches.relevance)
        gaps = model_gaps(context, matches)
        if not seeds:
            return Resonance(summary=f"Nothing to start from: no node matches {subject}.", what_is_missing=gaps).then(
                *exact_search(query)
            )
    else:
        step = context.example(context.verb) if query is None else context.retry(query=None)
        raise Refusal("invalid_params", "resonate takes one of query and node_id.", "Pass exactly one.", step)
    gaps += coverage_gaps(snapshot, seeds)
    starts = [node for node in seeds if degrees(snapshot)[node]]
    if not starts:
        return Resonance(
            summary=f"Nothing resonates with {subject}: no edge touches the start.",
            seeds=seed_rows(snapshot, seeds),
            coverage=coverage_rows(snapshot, seeds),
            what_is_missing=gaps,
        ).then(context.read_call(next(iter(seeds))), "Read it", "blocked")

    ranks, shares = walks(snapshot, starts), np.array([seeds[node] for node in starts])
    amplitudes = ranks @ (shares / shares.sum())
    order, groups = strongest(amplitudes, _FAINTEST), clusters(snapshot, starts, ranks)
    # A test reaches whatever it tests, which is no news.
    outside = outside_product(snapshot)
    pairs = distant_pairs(snapshot, [node for node in order if outside[starts[0]] or not outside[node]])
    if any(len(group.members) == LARGEST_CLUSTER for group in groups):
        gaps.append(f"A cluster is cut off at {LARGEST_CLUSTER} nodes, so it may be part of a larger one.")
    answer = Resonance(
        summary=f"{counted(len(groups), 'cluster')} around {subject}; {'the first' if groups[1:] else 'it'} has "
        f"{len(groups[0].members)} nodes, and keeps {groups[0].cohesion:.0%} of its edge weight inside."
        if groups
        else f"No cluster was found around {subject} that is tighter than its surroundings.",
        seeds=seed_rows(snapshot, seeds),
        harmonics=[Harmonic(*node_fields(snapshot.nodes[n]), round(float(amplitudes[n]), 5)) for n in order[:top_k]],
        harmonic_groups=[_group(snapshot, group) for group in groups],
        members=[
            Member(*node_fields(snapshot.nodes[node]), number)
            for number, group in enumerate(groups)
            for node in group.members
        ],
        internal_edges=[
            InternalEdge(**asdict(edge_row(snapshot, row)), group=number)
            for number, group in enumerate(groups)
            for row in edges_among(snapshot, group.members)
        ],
        sympathetic_pairs=[
            SympatheticPair(_node(snapshot, one), _node(snapshot, other), round(reach, 5), shared)
            for one, other, reach, shared in pairs[:_MOST_PAIRS]
        ],
        coverage=coverage_rows(snapshot, seeds),
        what_is_missing=gaps,
    ).capped((top_k, len(order), "visited nodes"), (_MOST_PAIRS, len(pairs), "pairs"))
    if groups:
        return answer.then(context.read_call(groups[0].start), "Read the first cluster's start", "triaging")
    return answer.then(call("diagram", center=sure_reference(snapshot, starts[0])), "See its edges", "triaging")


def _node(snapshot: Snapshot, node: int) -> NodeRow:
    return NodeRow(*node_fields(snapshot.nodes[node]))


def _group(snapshot: Snapshot, cluster: Cluster) -> HarmonicGroup:
    size, files = len(cluster.members), len(set(snapshot.file_of[cluster.members].tolist()))
    labels = [snapshot.nodes[node].qualname for node in cluster.members[1 : 1 + _MOST_NAMED]]
    cohesion, conductance = round(cluster.cohesion, 3), round(cluster.conductance, 3)
    return HarmonicGroup(_node(snapshot, cluster.start), size, files, labels, cohesion, conductance)


def _slice(start: NodeRow, members: Sequence[NodeRow], edges: Sequence[SliceEdge]) -> Slice:
    """The first members that hang together with the start. A whole cluster is a tangle."""
    drawn = {start.node_id: start.drawn("focus")}
    while len(drawn) < _MOST_DRAWN:
        near = {end for e in edges if e.source in drawn or e.target in drawn for end in (e.source, e.target)}
        member = next((row for row in members if row.node_id in near and row.node_id not in drawn), None)
        if member is None:
            break
        drawn[member.node_id] = member.drawn("neighbour", 1)
    return Slice(tuple(drawn.values()), tuple(e for e in edges if e.source in drawn and e.target in drawn))


def _group_note(group: HarmonicGroup) -> str:
    unnamed = group.size - 1 - len(group.labels)
    names = ", ".join(group.labels) + f" and {unnamed} more" * bool(unnamed)
    return f"cohesion {group.cohesion:.2f} over {counted(group.files, 'file')}, with {names}"


def _row(node: NodeRow, note: str, shown_note: str | None = None) -> Row:
    line = None if node.kind == "file" else node.line
    return Row(node.label, node.file_path, line, node.node_id, note, tags=[node.kind], shown_note=shown_note)
