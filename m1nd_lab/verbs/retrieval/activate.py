from typing import Annotated, ClassVar, Self

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.centrality import pagerank
from m1nd_lab.analysis.holes import survey
from m1nd_lab.analysis.neighbourhood import edges_among
from m1nd_lab.analysis.spreading import Learned, along_edges
from m1nd_lab.analysis.tagging import TagsById
from m1nd_lab.graph.roles import file_roles
from m1nd_lab.graph.slice import Slice
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.retrieval.activation import FAINTEST, WEIGHTS, Activation, Dimension, activation, seeds_of
from m1nd_lab.retrieval.ordering import strongest
from m1nd_lab.retrieval.ranking import Matches
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Drawing, Listing, Row
from m1nd_lab.verbs.arguments import ONE_OR_MORE
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.retrieval.absences import (
    GhostEdge,
    StructuralHole,
    ghost_listing,
    ghosts_of,
    hole_row,
    holes_in,
    past_of,
)
from m1nd_lab.verbs.retrieval.seek import Query, bias_for, exact_search, matched, model_gaps, require_words
from m1nd_lab.verbs.retrieval.sought import bias_note
from m1nd_lab.verbs.rows import (
    EdgeRow,
    LanguageCoverage,
    NodeRow,
    coverage_gaps,
    coverage_rows,
    edge_row,
    node_fields,
)
from m1nd_lab.wording import counted, label_of, quoted

_MOST_EXTRAS = 10
_MOST_DRAWN = 40
_WITHOUT_DATA: dict[Dimension, str] = {
    "structural": "no edge touches a seed",
    "temporal": "the seeds' files have too little git history",
    "causal": "no resolved call touches a seed",
}


class Seed(NodeRow, frozen=True):
    relevance: float


class Dimensions(Record, frozen=True):
    """Null for one that was not asked for, or has no data."""

    structural: float | None = None
    semantic: float | None = None
    temporal: float | None = None
    causal: float | None = None


class Provenance(Record, frozen=True):
    """Where a node is, and the strongest of the shortest ways to it from a seed. That is null if no edge led to it."""

    file_path: str
    line_start: int
    line_end: int
    seed: str | None
    via: str | None
    hops: int | None


class Activated(NodeRow, frozen=True):
    """`learned`, `primed` and `heat` are the parts of `activation` owed to feedback, `warmup` and runtime heat."""

    activation: float
    dimensions: Dimensions
    learned: float
    primed: float
    pagerank: float
    tags: list[str]
    provenance: Provenance
    heat: float = 0.0


class Neighbourhood(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"activated": 1}

    seeds: list[Seed] = []
    activated: list[Activated] = []
    total_activated: int = 0
    dimension_weights: Dimensions = Dimensions()
    edges: list[EdgeRow] = []
    ghost_edges: list[GhostEdge] | None = None
    structural_holes: list[StructuralHole] | None = None
    coverage: list[LanguageCoverage] = []

    def blocks(self) -> list[Block]:
        drawn = {
            row.node_id: row.drawn("focus" if "seed" in row.tags else "neighbour", row.provenance.hops or 0)
            for row in self.activated[:_MOST_DRAWN]
        }
        edges = tuple(edge.drawn() for edge in self.edges if edge.source in drawn and edge.target in drawn)
        linked = {end for edge in edges for end in (edge.source, edge.target)}
        picture = Slice(tuple(node for node in drawn.values() if node.node_id in linked), edges)
        return [
            *([Drawing(picture)] if edges else []),
            Listing([_row(row) for row in self.activated]),
            ghost_listing(self.ghost_edges),
            Listing([hole_row(hole) for hole in self.structural_holes or ()], "Unlike their peers"),
        ]

    def page(self, start: int, stop: int) -> Self:
        page = super().page(start, stop)
        shown = {row.node_id for row in page.activated}
        return replace(page, edges=[edge for edge in self.edges if edge.source in shown and edge.target in shown])


@verb(
    example={"query": "{name}"},
    stages=("find", "orient"),
    cues="neighbourhood neighborhood surrounds topic area related spreading activation",
)
def activate(
    context: Context,
    query: Query,
    *,
    top_k: Annotated[int, Field(ge=1, le=500)] = 20,
    dimensions: Annotated[list[Dimension], Field(min_length=1), ONE_OR_MORE] | None = None,
    xlr: bool = True,
    include_ghost_edges: bool = True,
    include_structural_holes: bool = False,
) -> Neighbourhood:
    """What code surrounds this topic?

    Starts at the best matches and spreads for three hops, so it also finds code that shares no word with the query.
    Feedback from `learn`, priming from `warmup` and runtime heat count, and each shows as a part of the score.

    Args:
        query: The topic: a name, a phrase or a question.
        top_k: The most nodes to return.
        dimensions: The evidence to use, all by default: every edge (`structural`), the text (`semantic`), git history
            (`temporal`), and chains of calls (`causal`).
        xlr: Discount hubs, which nearly any query would reach.
        include_ghost_edges: List the files that change with the seeds' files and have no edge to them, and follow the
            pairs that `ghost_edges` stored.
        include_structural_holes: List what a result's peers have and it lacks, as `missing` does.
    """
    require_words(context, query, "query", "Name a topic.")
    snapshot, asked = context.snapshot, dimensions or list(WEIGHTS)
    matches, bias = matched(context, query), bias_for(context, query)
    feedback, gaps = bias.without_priming(), model_gaps(context, matches)
    seeds = seeds_of(feedback.applied(matches.relevance))
    if not seeds:
        summary = f"Nothing to start from for {quoted(query)}: {why_no_seed(matches)}."
        return Neighbourhood(summary=summary, what_is_missing=gaps).then(*exact_search(query))
    uses_history = include_ghost_edges or "temporal" in asked
    past = past_of(context, with_stored=include_ghost_edges) if uses_history else None
    reweighted = learned_edges(context)
    found = untaught = activation(snapshot, matches, seeds, reweighted, past, asked, discount_hubs=xlr)
    if bias.weights or reweighted:
        untaught = activation(snapshot, matches, seeds_of(matches.relevance), {}, past, asked, discount_hubs=xlr)
    taught, primed, final = (part.applied(found.total) for part in (feedback, bias.without_heat(), bias))
    kept, total = (strongest(final, FAINTEST, top_k), int((final >= FAINTEST).sum())) if found.levels else ([], 0)
    parts = final, taught - untaught.total, primed - taught, final - primed
    tags = context.engine.tags.all()
    rows = [_activated(snapshot, tags, found, node, *(part[node] for part in parts)) for node in kept]

    absent = [name for name in WEIGHTS if name in asked and name not in found.levels]
    gaps += [
        *(f"No {name} evidence: {_WITHOUT_DATA[name]}." for name in absent),
        *(context.history.gaps if uses_history else ()),
    ]
    ghosts, lacks = ghosts_of(past, seeds, kept) if include_ghost_edges else None, None
    if include_structural_holes:
        lacks = holes_in(snapshot, survey(snapshot, kept, context.line).holes, final)
        gaps += ["No structural hole among these results; `missing` compares more nodes."] * (not lacks)
    files = counted(len({row.file_path for row in rows}), "file")
    answer = Neighbourhood(
        summary=f"{counted(len(rows), 'node')} in {files} around {quoted(query)}; the strongest is {rows[0].label}."
        if rows
        else f"Nothing is activated for {quoted(query)}: there is no {' or '.join(asked)} evidence.",
        seeds=seed_rows(snapshot, seeds),
        activated=rows,
        total_activated=total,
        dimension_weights=Dimensions(**{name: round(weight, 3) for name, weight in found.weights.items()}),
        edges=[edge_row(snapshot, row) for row in edges_among(snapshot, kept[:_MOST_DRAWN])],
        ghost_edges=ghosts and ghosts[:_MOST_EXTRAS],
        structural_holes=lacks and lacks[:_MOST_EXTRAS],
        coverage=coverage_rows(snapshot, seeds),
        what_is_missing=gaps + coverage_gaps(snapshot, seeds),
    ).capped(
        (len(rows), total, "activated nodes"),
        (_MOST_EXTRAS, len(ghosts or ()), "ghost edges"),
        (_MOST_EXTRAS, len(lacks or ()), "structural holes"),
    )
    if not rows:
        return answer.then(context.retry(dimensions=None), "Use every dimension", "blocked")
    return answer.then(context.read_call(kept[0]), "Read the strongest node", "triaging")


def why_no_seed(matches: Matches) -> str:
    return "feedback rules out every match" if seeds_of(matches.relevance) else "no node matches well enough"


def seed_rows(snapshot: Snapshot, seeds: dict[int, float]) -> list[Seed]:
    return [Seed(*node_fields(snapshot.nodes[node]), round(relevance, 4)) for node, relevance in seeds.items()]


def learned_edges(context: Context) -> Learned:
    weights = context.engine.feedback.edge_weights()
    positions = {node_id: context.snapshot.position(node_id) for node_id in set[str]().union(*weights)}
    return {
        (one, other): weight
        for pair, weight in weights.items()
        if (one := positions[pair[0]]) is not None and (other := positions[pair[1]]) is not None
    }


def _activated(
    snapshot: Snapshot,
    tags: TagsById,
    found: Activation,
    position: int,
    score: float,
    learned: float,
    primed: float,
    heat: float,
) -> Activated:
    node, way = snapshot.nodes[position], [position]
    while (nearer := along_edges(snapshot).source_of(way[-1], found.wave)) is not None:
        way.append(nearer)
    hops, role = int(found.wave.hops[position]), file_roles(snapshot)[node.file_path]
    ids = [snapshot.nodes[step].id for step in way]
    origin = (None, None, None) if hops < 0 else (ids[-1], ids[1] if hops else None, hops)
    return Activated(
        *node_fields(node),
        round(float(score), 4),
        Dimensions(**{name: round(float(level[position]), 3) for name, level in found.levels.items()}),
        round(float(learned), 3) + 0.0,  # Adding zero drops the sign of -0.0.
        round(float(primed), 3),
        float(f"{pagerank(snapshot)[position]:.3g}"),
        [node.kind, *[role] * (role != "product"), *["seed"] * (hops == 0), *tags.get(node.id, ())],
        Provenance(node.file_path, node.line_start, node.line_end, *origin),
        round(float(heat), 3) + 0.0,
    )


def _row(row: Activated) -> Row:
    origin = row.provenance
    if origin.via:
        reason = f"via {label_of(origin.via)}" + f", {origin.hops} hops" * (origin.hops != 1)
    else:
        reason = "seed" if origin.seed else "matches the text" if row.dimensions.semantic else ""
        reason = reason or "changes with an active file" * bool(row.dimensions.temporal)
    note = "; ".join(filter(None, (reason, bias_note(row.learned, row.primed, row.heat))))
    line = None if row.kind == "file" else row.line
    tags = [tag for tag in row.tags if tag != "seed"]
    return Row(row.label, row.file_path, line, row.node_id, note, tags=tags, score=row.activation)
