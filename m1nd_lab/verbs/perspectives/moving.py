"""The verbs that answer with a page of routes."""

from itertools import count
from typing import Annotated

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.investigation.perspectives import Mode, Outlook, Perspective, now
from m1nd_lab.refusal import Refusal
from m1nd_lab.retrieval.ranking import MIN_SCORE, rank
from m1nd_lab.verbs.arguments import Name, NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.perspectives.finding import (
    A_ROUTE,
    AN_ID,
    PAGE_SIZE,
    Id,
    Number,
    at_version,
    changed,
    chosen_route,
    current_walk,
    opened,
    own_walk,
    step,
    target_of,
    visible_walk,
)
from m1nd_lab.verbs.perspectives.lenses import GivenLens, checked_lens
from m1nd_lab.verbs.perspectives.outlooks import ground_for, stop_at, surveyed, up_to_date
from m1nd_lab.verbs.perspectives.pages import RoutePage, route_page
from m1nd_lab.verbs.retrieval.seek import Query, bias_for, recency, require_words

_LARGEST_PAGE = 10


class Started(RoutePage, frozen=True, kw_only=True):
    anchor_node: str | None
    focus_node: str | None


class Routes(RoutePage, frozen=True, kw_only=True):
    page_size: int
    page_size_clamped: bool


class Followed(RoutePage, frozen=True, kw_only=True):
    previous_focus: str
    new_focus: str


class Restored(RoutePage, frozen=True, kw_only=True):
    restored_focus: str
    restored_mode: Mode


class Branched(RoutePage, frozen=True, kw_only=True):
    """The page is that of the branch."""

    branch_perspective_id: str
    branch_name: str
    branched_from: str
    branched_from_focus: str | None


@verb(
    example={"query": "{name}"},
    stages=("find", "orient"),
    cues="walk navigate explore step by step routes perspective tour",
    writes="session",
)
def perspective_start(
    context: Context, query: Query, *, anchor_node: NodeRef | None = None, lens: GivenLens | None = None
) -> Started:
    """Where can I go from this question?

    Opens a walk at the anchor, or else at the best `seek` hit, and ranks the routes from there. Each route gives its
    evidence: calls, other edges, shared words, shared neighbours, commits, or what the focus's peers have. You may keep
    five walks open.

    Args:
        query: What you want to find out. Routes that fit it rank higher at every step.
        anchor_node: Where to start. Routes near it rank higher at every step.
        lens: `top_k` routes (8) of these `route_families` (structural, semantic, temporal, causal, ghost, hole,
            resonant) and `dimensions`, to these `node_types`, `namespaces` (folders, or a JSON graph's) and `tags`
            (of `xray_retag`, a language, a role such as test, or a JSON node's). Switches: `xlr` (discount hubs),
            `include_ghost_edges`, `include_structural_holes`. `ranking_weights` shares 1 among local_activation,
            path_coherence, novelty, anchor_relevance and continuity.
    """
    require_words(context, query, "query", "Say what you want to find out.")
    snapshot, checked = context.snapshot, checked_lens(context, lens or GivenLens())
    anchor = focus = None if anchor_node is None else context.node(anchor_node, "anchor_node")
    ground = ground_for(context, query)
    if anchor is None:
        hits = rank(ground.matches, recency(context), bias_for(context, query)).hits
        focus = hits[0].node if hits and hits[0].score >= MIN_SCORE else None
    trail, caller, moment = [] if focus is None else [stop_at(snapshot, focus)], context.caller, now()
    draft = Perspective(
        perspective_id="",
        author=caller.author,
        client=caller.client,
        principal=caller.principal,
        query=query,
        lens=checked,
        anchor_node=None if anchor is None else snapshot.nodes[anchor].id,
        trail=trail,
        visited={stop.node_id: stop for stop in trail},
        outlook=Outlook(snapshot.generation),
        created_at=moment,
        updated_at=moment,
    )
    walk = opened(context, surveyed(context, draft, ground))
    opening = "Started at" if trail else "Started with"
    return route_page(context, walk, Started, opening, anchor_node=walk.anchor_node, focus_node=walk.focus_id)


@verb(example=AN_ID, after="perspective_start", writes="session")
def perspective_routes(
    context: Context,
    perspective_id: Id,
    *,
    page: Annotated[int, Field(ge=1, lt=2**63)] = 1,
    page_size: Number = PAGE_SIZE,
    route_set_version: Number | None = None,
) -> Routes:
    """Which routes lead on from the focus?

    From now on, your `route_index` counts within this page.

    Args:
        perspective_id: The walk.
        page: The page. One past the end gives the last.
        page_size: Routes on a page; it is brought within 1 to 10.
        route_set_version: The version that you know. An old one is not refused.
    """
    visible_walk(context, perspective_id)
    size = min(max(page_size, 1), _LARGEST_PAGE)

    def turned(walk: Perspective) -> Perspective:
        walk = up_to_date(context, walk)
        last = max(1, -(-len(walk.outlook.routes) // size))
        return replace(walk, pages=walk.pages | {context.caller.author: (min(page, last), size)})

    walk = changed(context, perspective_id, turned)
    opening = "At" if route_set_version in (None, walk.version) else f"Version {route_set_version} is old. At"
    return route_page(context, walk, Routes, opening, page_size=size, page_size_clamped=size != page_size)


@verb(example=A_ROUTE, after="perspective_start", writes="session")
def perspective_follow(
    context: Context,
    perspective_id: Id,
    route_set_version: Number,
    *,
    route_id: Id | None = None,
    route_index: Number | None = None,
) -> Followed:
    """What lies along this route?

    Moves the focus to the route's target, and ranks the routes from there. `perspective_back` undoes it.

    Args:
        perspective_id: The walk.
        route_set_version: The version of the routes that you chose from.
        route_id: The route, by its id.
        route_index: The route, by its number on the page that you saw last.
    """
    own_walk(context, perspective_id)

    def followed(walk: Perspective) -> Perspective:
        walk = at_version(context, walk, route_set_version)
        route = chosen_route(context, walk, route_id, route_index)
        stop = stop_at(context.snapshot, target_of(context, walk, route))
        return surveyed(context, walk.moved([*walk.trail, stop], [*walk.taken, route]))

    walk = changed(context, perspective_id, followed)
    before, after = walk.trail[-2:]
    return route_page(context, walk, Followed, "Moved to", previous_focus=before.node_id, new_focus=after.node_id)


@verb(example=AN_ID, after="perspective_follow", writes="session")
def perspective_back(context: Context, perspective_id: Id) -> Restored:
    """Where was I before the last move?

    Returns there. The node that you leave stays visited, so other routes now rank above it.

    Args:
        perspective_id: The walk.
    """
    own_walk(context, perspective_id)

    def returned(walk: Perspective) -> Perspective:
        if not walk.taken:
            reason, routes = f"{perspective_id} is at its start.", step(context, "perspective_routes", walk)
            raise Refusal("at_start", reason, "There is no move to undo; choose a route.", routes)
        return surveyed(context, walk.moved(walk.trail[:-1], walk.taken[:-1]))

    walk = changed(context, perspective_id, returned)
    focus_id, mode = walk.trail[-1].node_id, walk.outlook.mode
    return route_page(context, walk, Restored, "Back at", restored_focus=focus_id, restored_mode=mode)


@verb(example=AN_ID, after="perspective_start", writes="session")
def perspective_branch(context: Context, perspective_id: Id, *, branch_name: Name | None = None) -> Branched:
    """Can I try another way, and keep this position?

    Copies the walk with its history, and the two then move apart. The person may branch from any agent's walk. You may
    keep ten branches open.

    Args:
        perspective_id: The walk.
        branch_name: What to call the branch.
    """
    origin, moment = current_walk(context, perspective_id), now()
    names = {walk.branch_name for walk in context.engine.perspectives.of(context.caller)}
    name = branch_name or next(f"branch {number}" for number in count(1) if f"branch {number}" not in names)
    fork = replace(origin, branch_name=name, branched_from=perspective_id, pages={}, nav_event_count=0)
    walk = opened(context, replace(fork, created_at=moment, updated_at=moment))
    return route_page(
        context,
        walk,
        Branched,
        f"Branched from {perspective_id} at",
        branch_perspective_id=walk.perspective_id,
        branch_name=name,
        branched_from=perspective_id,
        branched_from_focus=walk.focus_id,
    )
