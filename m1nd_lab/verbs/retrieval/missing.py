import math
from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.analysis.holes import innermost, survey
from m1nd_lab.analysis.peers import FEWEST_PEERS
from m1nd_lab.retrieval.activation import FAINTEST, WEIGHTS, activation, seeds_of
from m1nd_lab.retrieval.ordering import strongest
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing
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
from m1nd_lab.verbs.retrieval.activate import learned_edges, why_no_seed
from m1nd_lab.verbs.retrieval.seek import Query, bias_for, exact_search, matched, model_gaps, require_words
from m1nd_lab.verbs.rows import LanguageCoverage, coverage_gaps, coverage_rows
from m1nd_lab.wording import counted, quoted

_MOST_EXAMINED = 300
_MOST_HOLES = 50
_MOST_GHOSTS = 10


class Missing(Answer, frozen=True, kw_only=True):
    """`nodes_compared` counts the examined nodes that have enough peers."""

    paged: ClassVar = {"structural_holes": 1}

    structural_holes: list[StructuralHole] = []
    ghost_edges: list[GhostEdge] | None = None
    nodes_examined: int = 0
    nodes_compared: int = 0
    below_min_activation: int = 0
    coverage: list[LanguageCoverage] = []

    def blocks(self) -> list[Block]:
        return [Listing([hole_row(hole) for hole in self.structural_holes]), ghost_listing(self.ghost_edges)]


@verb(
    example={"query": "{name}"},
    stages=("find", "review"),
    cues="missing lacks forgot absent omitted gap hole inconsistent peers siblings unguarded",
)
def missing(
    context: Context, query: Query, *, min_sibling_activation: Annotated[float, Field(ge=0, le=1)] = 0.3
) -> Missing:
    """What do the peers have that this code lacks?

    Compares the code around a topic with its peers, and lists the exceptions to what at least three, and 75%, of them
    do: make a call, close what they open, carry a decorator or have a test. An exception may be deliberate.

    Args:
        query: The topic: a name, a phrase or a question.
        min_sibling_activation: How close to the topic the peers must be on average; 1 is the closest node.
    """
    require_words(context, query, "query", "Name a topic.")
    snapshot = context.snapshot
    matches, bias = matched(context, query), bias_for(context, query)
    seeds, gaps = seeds_of(bias.without_priming().applied(matches.relevance)), model_gaps(context, matches)
    if not seeds:
        summary = f"Nothing to compare for {quoted(query)}: {why_no_seed(matches)}."
        return Missing(summary=summary, what_is_missing=gaps).then(*exact_search(query))
    past = past_of(context)
    active = activation(snapshot, matches, seeds, learned_edges(context), past, WEIGHTS, discount_hubs=True)
    levels = bias.applied(active.total)
    order = strongest(levels, FAINTEST)
    examined = order[:_MOST_EXAMINED]
    found = survey(snapshot, examined, context.line)
    holes = innermost(snapshot, found.holes)
    every = list(zip(holes, holes_in(snapshot, holes, levels), strict=True))
    near = [(hole, row) for hole, row in every if row.sibling_avg_activation >= min_sibling_activation]
    ghosts, hidden = ghosts_of(past, seeds, examined), len(every) - len(near)

    nothing = f"No hole around {quoted(query)}"
    if near:
        summary = f"{counted(len(near), 'hole')} around {quoted(query)}; the best supported is in {near[0][1].label}."
        gaps.append("A hole is a difference from peers, which may be deliberate.")
        gaps += [f"{counted(hidden, 'more hole')} fell below min_sibling_activation."] * bool(hidden)
    elif hidden:
        summary = f"{nothing} reaches min_sibling_activation {min_sibling_activation:g}; {hidden} fell below it."
    elif not found.compared:
        summary = f"{nothing}: too few peers to compare, as no node there has {FEWEST_PEERS}."
    else:
        cause = "all keep to their peers' habits" if found.habits else "those peers share no habit"
        summary = f"{nothing}: {found.compared} of {counted(len(examined), 'node')} have peers, and {cause}."
    answer = Missing(
        summary=summary,
        structural_holes=[row for _, row in near[:_MOST_HOLES]],
        ghost_edges=ghosts and ghosts[:_MOST_GHOSTS],
        nodes_examined=len(examined),
        nodes_compared=found.compared,
        below_min_activation=hidden,
        coverage=coverage_rows(snapshot, seeds),
        what_is_missing=[
            *gaps,
            "Calls into libraries are not compared.",
            *context.history.gaps,
            *coverage_gaps(snapshot, seeds),
        ],
    ).capped(
        (_MOST_HOLES, len(near), "holes"),
        (len(examined), len(order), "activated nodes, to compare"),
        (_MOST_GHOSTS, len(ghosts or ()), "ghost edges"),
    )
    if near:
        return answer.then(context.read_call(near[0][0].node), "See whether it is deliberate", "triaging")
    if hidden:
        lower = math.floor(100 * max(row.sibling_avg_activation for _, row in every)) / 100
        return answer.then(context.retry(min_sibling_activation=lower), "Accept peers further off", "triaging")
    step = context.read_call(next(iter(seeds)))
    return answer.then(step, "Read the best match", "triaging" if found.compared else "blocked")
