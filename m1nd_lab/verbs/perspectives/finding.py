"""From arguments to a walk and a route, with the refusals that the whole family shares."""

from collections.abc import Callable
from typing import Annotated, Any

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.perspectives import MOST_BRANCHES, MOST_PERSPECTIVES, Perspective, TooMany
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.retrieval.routing import Route
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.perspectives.outlooks import up_to_date
from m1nd_lab.wording import quoted

Id = Annotated[str, Field(max_length=200)]
Number = Annotated[int, Field(gt=-(2**63), lt=2**63)]

PAGE_SIZE = 6
STALE = "stale_route_set"
AN_ID = {"perspective_id": "p_1a2b3c"}
A_VERSION = AN_ID | {"route_set_version": 1}
A_ROUTE = A_VERSION | {"route_index": 1}


def step(context: Context, tool: str, walk: Perspective | None = None, **arguments: Any) -> Call:
    return call(tool, perspective_id=walk and walk.perspective_id, **arguments, agent_id=context.caller.signature)


def route_step(context: Context, tool: str, walk: Perspective, route: Route) -> Call:
    return step(context, tool, walk, route_set_version=walk.version, route_id=route.route_id)


def visible_walk(context: Context, perspective_id: str) -> Perspective:
    walk = context.engine.perspectives.get(perspective_id)
    if walk is None or not walk.is_visible_to(context.caller):
        raise _unknown(context, perspective_id)
    return walk


def own_walk(context: Context, perspective_id: str) -> Perspective:
    walk = visible_walk(context, perspective_id)
    if not walk.belongs_to(context.caller):
        reason = f"{perspective_id} is the walk of {signed(walk)}, who alone can move or close it."
        raise Refusal("not_your_perspective", reason, "Branch from it.", step(context, "perspective_branch", walk))
    return walk


def changed(context: Context, perspective_id: str, change: Callable[[Perspective], Perspective]) -> Perspective:
    walk = context.engine.perspectives.update(perspective_id, change)
    if walk is None:
        raise _unknown(context, perspective_id)
    return walk


def current_walk(context: Context, perspective_id: str, version: int | None = None) -> Perspective:
    """A walk that the caller may read, with its routes in today's graph."""
    visible_walk(context, perspective_id)
    return changed(context, perspective_id, lambda walk: at_version(context, walk, version))


def at_version(context: Context, walk: Perspective, version: int | None) -> Perspective:
    current = walk.version_at(context.snapshot.generation)
    if version is not None and version != current:
        raise Refusal(
            STALE,
            f"route_set_version is {current}, not {version}; it changes when the focus or the graph does.",
            f"The walk is at {walk.focus_label or 'no focus'}. List its routes again.",
            step(context, "perspective_routes", walk),
            route_set_version=current,
        )
    return up_to_date(context, walk)


def opened(context: Context, walk: Perspective) -> Perspective:
    try:
        return context.engine.perspectives.add(walk, context.caller)
    except TooMany as full:
        limit = f"{MOST_BRANCHES} branches" if walk.branched_from else f"{MOST_PERSPECTIVES} perspectives"
        raise Refusal(
            "perspective_limit",
            f"You have {limit} open, which is the limit.",
            f"Close one. {full.idlest.perspective_id}, at {full.idlest.focus_label or 'no focus'}, has rested longest.",
            step(context, "perspective_close", full.idlest),
        ) from None


def page_of(context: Context, walk: Perspective) -> list[Route]:
    """The routes of the page that the caller saw last, numbered from 1."""
    page, size = walk.pages.get(context.caller.author, (1, PAGE_SIZE))
    routes = walk.outlook.routes[(page - 1) * size : page * size]
    return [replace(route, route_index=index) for index, route in enumerate(routes, 1)]


def chosen_route(context: Context, walk: Perspective, route_id: str | None, route_index: int | None) -> Route:
    page = page_of(context, walk)
    if (route_id is None) == (route_index is None):
        reason = f"Give one of route_id and route_index{', not both' * (route_id is not None)}."
    else:
        for route in (*page, *walk.outlook.routes):
            if route.route_id == route_id or (route.route_index and route.route_index == route_index):
                return route
        wanted = f"route {quoted(route_id)}" if route_id is not None else f"route {route_index} on this page"
        reason = f"There is no {wanted} from {walk.focus_label or 'a walk without a focus'}."
    raise Refusal(
        "invalid_params",
        reason,
        "These are the routes of this page." if page else walk.outlook.diagnostic or "",
        step(context, "perspective_routes", walk),
        candidates=[f"{route.route_index} {route.route_id} {route.target_label}" for route in page],
    )


def target_of(context: Context, walk: Perspective, route: Route) -> int:
    node = context.snapshot.position(route.target_node)
    if node is None:  # Another call has seen a newer graph than this one.
        again = step(context, "perspective_routes", walk)
        raise Refusal(STALE, "The graph changed during the call.", "List the routes again.", again)
    return node


def _unknown(context: Context, perspective_id: str) -> Refusal:
    return Refusal(
        "unknown_perspective",
        f"You have no open perspective {quoted(perspective_id)}.",
        "A perspective belongs to the agent_id that started it, and ends with the session.",
        step(context, "perspective_list"),
    )
