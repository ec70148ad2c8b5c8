"""The verbs that look along the routes, and move nothing."""

from collections.abc import Mapping
from typing import ClassVar, Literal

from msgspec.structs import replace

from m1nd_lab.investigation.perspectives import Excerpt
from m1nd_lab.refusal import Refusal
from m1nd_lab.retrieval.affinity import Candidate, affinities
from m1nd_lab.retrieval.leads import Family
from m1nd_lab.retrieval.routing import Part, Provenance, Route, ScoreParts
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Block, Code, Listing, Prose, Row, Table
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.perspectives.finding import (
    A_ROUTE,
    A_VERSION,
    Id,
    Number,
    chosen_route,
    current_walk,
    page_of,
    route_step,
    target_of,
)
from m1nd_lab.verbs.perspectives.outlooks import excerpt_of, ground_for
from m1nd_lab.verbs.perspectives.pages import OfAWalk, onward, route_row, unvisited, way_out
from m1nd_lab.wording import counted, place_of

FAMILY_EXPLANATIONS: Mapping[Family, str] = {
    "causal": "A resolved call joins the two.",
    "structural": "The code joins the two, other than by a call.",
    "semantic": "The text matches, which need not mean that the code is related.",
    "temporal": "The files change together in git.",
    "ghost": "The files change together in git, and no edge explains it.",
    "hole": "Most of the focus's peers have something that it lacks, perhaps on purpose.",
    "resonant": "No edge joins the two, but they have neighbours in common.",
}
_MOST_CANDIDATES, _INSPECTED_CANDIDATES = 8, 3
PART_NAMES = {
    "local_activation": "evidence",
    "path_coherence": "fits the query",
    "novelty": "unvisited",
    "anchor_relevance": "near the anchor",
    "continuity": "same way",
}
_MOST_ALTERNATIVES = 3
_PREVIEWED_STOPS = 6


class OfARoute(OfAWalk, frozen=True, kw_only=True):
    route_id: str
    route_set_version: int
    target_node: str


class RouteInspected(OfARoute, frozen=True, kw_only=True):
    """`score` is the sum of `score_breakdown` times `score_weights`."""

    family: Family
    reason: str
    path_preview: list[str]
    family_explanation: str
    score: float
    score_breakdown: ScoreParts
    score_weights: dict[Part, float]
    provenance: Provenance
    affinity_candidates: list[Candidate]

    def blocks(self) -> list[Block]:
        said = [" > ".join(self.path_preview), self.family_explanation, *(f"Also {a}" for a in self.provenance.also)]
        parts = [(part, self.score_breakdown[part], weight) for part, weight in self.score_weights.items()]
        shown = [(PART_NAMES[part], value, weight, round((value or 0) * weight, 2)) for part, value, weight in parts]
        return [
            Prose("\n".join(said)),
            Table(("part", "value", "weight"), parts, in_views=False),
            Table(("part of the score", "value", "weight", "adds"), shown, in_text=False, bars="adds"),
            Listing(list(map(_candidate_row, self.affinity_candidates)), "Perhaps related to it, with no edge"),
        ]


class Peeked(OfARoute, frozen=True, kw_only=True):
    content: Excerpt | None

    def blocks(self) -> list[Block]:
        return [code_of(self.content)] if self.content else []


class Suggestion(Record, frozen=True):
    action: Literal["follow", "back", "close"]
    reason: str
    route: Route | None = None
    alternatives: list[Route] = []


class Suggested(OfAWalk, frozen=True, kw_only=True):
    route_set_version: int
    suggestion: Suggestion
    diagnostic: str | None

    def blocks(self) -> list[Block]:
        return [Prose(self.diagnostic or ""), Listing(list(map(route_row, self.suggestion.alternatives)), "Or else")]


class Affine(OfARoute, frozen=True, kw_only=True):
    paged: ClassVar = {"candidates": 1}

    candidates: list[Candidate]
    notice: str

    def blocks(self) -> list[Block]:
        return [Listing(list(map(_candidate_row, self.candidates))), Prose(self.notice * bool(self.candidates))]


def code_of(excerpt: Excerpt) -> Code:
    return Code(excerpt.file_path, excerpt.line_start, excerpt.text.split("\n"), dict.fromkeys(excerpt.marked, ()))


@verb(example=A_ROUTE, after="perspective_start")
def perspective_inspect(
    context: Context,
    perspective_id: Id,
    route_set_version: Number,
    *,
    route_id: Id | None = None,
    route_index: Number | None = None,
) -> RouteInspected:
    """Why is this route offered?

    Gives all the evidence for it, and the parts of its score: the strength of that evidence (`local_activation`), the
    target's fit to the query (`path_coherence`), whether it is unvisited (`novelty`), its closeness to the anchor, and
    whether it goes the way of the last move (`continuity`).

    Args:
        perspective_id: The walk.
        route_set_version: The version of the routes that you chose from.
        route_id: The route, by its id.
        route_index: The route, by its number on the page that you saw last.
    """
    walk = current_walk(context, perspective_id, route_set_version)
    route = chosen_route(context, walk, route_id, route_index)
    related = affinities(ground_for(context, walk.query), target_of(context, walk, route), _INSPECTED_CANDIDATES)
    place, shares = route.provenance, route.score_breakdown.shares(walk.lens.weights)
    answer = RouteInspected(
        summary=f"{route.target_label} ({place_of(place.file_path, place.line)}) scores {route.score:.2f}: "
        f"{route.reason}.",
        perspective_id=perspective_id,
        route_id=route.route_id,
        route_set_version=walk.version,
        target_node=route.target_node,
        family=route.family,
        reason=route.reason,
        path_preview=[*(stop.label for stop in walk.trail[-_PREVIEWED_STOPS:]), route.target_label],
        family_explanation=FAMILY_EXPLANATIONS[route.family],
        score=route.score,
        score_breakdown=route.score_breakdown,
        score_weights={part: round(share, 4) for part, share in shares.items()},
        provenance=place,
        affinity_candidates=related.candidates,
    )
    if not route.peek_available:
        return answer.then(*onward(context, walk, route))
    return answer.then(route_step(context, "perspective_peek", walk, route), "Read its source", "proving")


@verb(example=A_ROUTE, after="perspective_start")
def perspective_peek(
    context: Context,
    perspective_id: Id,
    route_set_version: Number,
    *,
    route_id: Id | None = None,
    route_index: Number | None = None,
) -> Peeked:
    """What is the code at the end of this route?

    Shows up to 40 lines without moving. In a long caller, they are those around the call.

    Args:
        perspective_id: The walk.
        route_set_version: The version of the routes that you chose from.
        route_id: The route, by its id.
        route_index: The route, by its number on the page that you saw last.
    """
    walk = current_walk(context, perspective_id, route_set_version)
    route = chosen_route(context, walk, route_id, route_index)
    target, place, move = target_of(context, walk, route), route.provenance, onward(context, walk, route)
    try:
        content = excerpt_of(context, target, place.site_line if place.site_path == place.file_path else None)
    except Unreadable as error:
        code = "outside_root" if place.file_path in context.index.closed else "unreadable"
        reason = f"{place.file_path} cannot be shown: {error}."
        raise Refusal(code, reason, "The route can still be followed.", move.step) from None
    summary, node = f"{route.target_label} has no source to show.", context.snapshot.nodes[target]
    if content:
        summary = f"{route.target_label}, {content.file_path}:{content.line_start}-{content.line_end}."
    has_changed = bool(content and content.changed_since_ingest)
    answer = Peeked(
        summary=summary,
        perspective_id=perspective_id,
        route_id=route.route_id,
        route_set_version=walk.version,
        target_node=route.target_node,
        content=content,
        what_is_missing=["The file changed since it was indexed, so these may be the wrong lines."] * has_changed,
    )
    if content and content.truncated:
        answer = replace(answer, truncated=True, inline_summary=f"It spans lines {node.line_start}-{node.line_end}.")
    return answer.then(*move)


@verb(example=A_VERSION, after="perspective_start")
def perspective_suggest(context: Context, perspective_id: Id, route_set_version: Number) -> Suggested:
    """Which move is best now?

    The best route to a node that this walk has not visited. Without one, going back, or closing at the start.

    Args:
        perspective_id: The walk.
        route_set_version: The version of the routes that you know.
    """
    walk = current_walk(context, perspective_id, route_set_version)
    numbered = {route.route_id: route for route in page_of(context, walk)}
    routes = [numbered.get(route.route_id, route) for route in unvisited(walk.outlook.routes)]
    if routes:
        best, move = routes[0], onward(context, walk, routes[0])
        suggestion = Suggestion("follow", best.reason, best, routes[1 : 1 + _MOST_ALTERNATIVES])
        advice = f"Go to {best.target_label} ({place_of(best.provenance.file_path, best.provenance.line)})"
    else:
        move = way_out(context, walk)
        suggestion = Suggestion("back" if walk.taken else "close", "no unvisited route is left here")
        advice = f"Go back to {walk.trail[-2].label}" if walk.taken else "Close the walk"
    return Suggested(
        summary=f"{advice}: {suggestion.reason}.",
        perspective_id=perspective_id,
        route_set_version=walk.version,
        suggestion=suggestion,
        diagnostic=walk.outlook.diagnostic,
    ).then(*move)


@verb(example=A_ROUTE, after="perspective_start")
def perspective_affinity(
    context: Context,
    perspective_id: Id,
    route_set_version: Number,
    *,
    route_id: Id | None = None,
    route_index: Number | None = None,
) -> Affine:
    """What is this route's target probably related to, with no edge to show it?

    Up to eight guesses. `confidence` is the geometric mean of shared neighbours, co-change and shared words, as far as
    each has data. It ranks the guesses, and is no probability.

    Args:
        perspective_id: The walk.
        route_set_version: The version of the routes that you chose from.
        route_id: The route, by its id.
        route_index: The route, by its number on the page that you saw last.
    """
    walk = current_walk(context, perspective_id, route_set_version)
    route = chosen_route(context, walk, route_id, route_index)
    found, silent = affinities(ground_for(context, walk.query), target_of(context, walk, route), _MOST_CANDIDATES)
    answer = Affine(
        summary=f"{counted(len(found), 'node')} may be related to {route.target_label}, with no edge to it."
        if found
        else f"Nothing without an edge to {route.target_label} is enough like it.",
        perspective_id=perspective_id,
        route_id=route.route_id,
        route_set_version=walk.version,
        target_node=route.target_node,
        candidates=found,
        notice="These are guesses; read the code before you rely on one.",
        what_is_missing=[f"No data for {', '.join(silent).replace('_', '-')}."] * bool(silent),
    )
    if found and (best := context.snapshot.position(found[0].candidate_node)) is not None:
        return answer.then(context.read_call(best), f"Read {found[0].label}", "triaging")
    return answer.then(*onward(context, walk, route))


def _candidate_row(candidate: Candidate) -> Row:
    place = candidate.file_path, candidate.line, candidate.candidate_node
    return Row(candidate.label, *place, candidate.reason, score=candidate.confidence)
