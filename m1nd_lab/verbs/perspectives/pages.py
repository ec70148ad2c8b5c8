"""The page of routes that every move answers with, and the best move from it."""

from typing import Any, ClassVar, NamedTuple, TypeVar

from msgspec import field

from m1nd_lab.investigation.perspectives import Mode, Perspective, Stop
from m1nd_lab.refusal import Call
from m1nd_lab.retrieval.routing import Route
from m1nd_lab.text.answer import Answer, ProofState
from m1nd_lab.text.blocks import Block, Listing, Picture, Prose, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.perspectives.finding import PAGE_SIZE, page_of, route_step, step
from m1nd_lab.verbs.perspectives.lenses import lens_summary
from m1nd_lab.verbs.retrieval.seek import seek_call
from m1nd_lab.wording import clipped, counted, place_of

_SHOWN_STOPS = 20
_FEWEST_TO_VARY = 4


class OfAWalk(Answer, frozen=True, kw_only=True):
    """An answer that a notebook shows in the navigator."""

    perspective_id: str


class RoutePage(OfAWalk, frozen=True, kw_only=True):
    """`trail` holds the last stops up to the focus. `total_candidates` counts the routes before the lens's `top_k`."""

    paged: ClassVar = {"routes": 1}

    mode: Mode
    focus: str | None
    trail: list[Stop]
    routes: list[Route]
    total_routes: int
    total_candidates: int
    page_: int = field(name="page")  # `Answer.page` cuts a reply.
    total_pages: int
    route_set_version: int
    suggested: str | None
    lens_summary: str
    family_diversity_warning: str | None
    diagnostic: str | None

    def blocks(self) -> list[Block]:
        return [Picture("walk", self.trail), Prose(self.diagnostic or ""), Listing(list(map(route_row, self.routes)))]


_Page = TypeVar("_Page", bound=RoutePage)


class Move(NamedTuple):
    step: Call
    hint: str
    state: ProofState


def route_row(route: Route) -> Row:
    number = f"#{route.route_index}" if route.route_index else route.route_id
    note = f"{number} {route.family}: {route.reason}" + " (visited)" * route.visited
    place = route.provenance
    return Row(route.target_label, place.file_path, place.line, route.target_node, note, score=route.score)


def unvisited(routes: list[Route]) -> list[Route]:
    return [route for route in routes if not route.visited]


def way_out(context: Context, walk: Perspective) -> Move:
    """What to do where no new route is left."""
    if walk.focus is None:
        return Move(seek_call(context, clipped(walk.query, 500)), "See what seek makes of the query", "blocked")
    if not walk.belongs_to(context.caller):
        return Move(step(context, "perspective_branch", walk), "Branch from it", "blocked")
    if walk.taken:
        return Move(step(context, "perspective_back", walk), f"Go back to {walk.trail[-2].label}", "blocked")
    return Move(step(context, "perspective_close", walk), "Close the walk", "blocked")


def onward(context: Context, walk: Perspective, route: Route) -> Move:
    """Following a route, or the nearest thing to it in someone else's walk."""
    if walk.belongs_to(context.caller):
        return Move(route_step(context, "perspective_follow", walk, route), f"Go to {route.target_label}", "proving")
    return Move(step(context, "perspective_branch", walk), "Branch, to go there yourself", "proving")


def route_page(context: Context, walk: Perspective, kind: type[_Page], opening: str, **own: Any) -> _Page:
    outlook, focus, routes = walk.outlook, walk.focus, page_of(context, walk)
    page, size = walk.pages.get(context.caller.author, (1, PAGE_SIZE))
    total, families = len(outlook.routes), {route.family for route in outlook.routes}
    pages, best = max(1, -(-total // size)), next(iter(unvisited(routes) or unvisited(outlook.routes)), None)
    count = counted(total, "route") + f" of {outlook.found:,} found" * (outlook.found > total)
    where = f"{focus.label} ({place_of(focus.file_path, focus.line)})" if focus else "no focus"
    where = focus.file_path if focus and focus.kind == "file" else where
    is_uniform = len(families) == 1 and total >= _FEWEST_TO_VARY
    answer = kind(
        summary=f"{opening} {where}: {count}{f', page {page} of {pages}' * (pages > 1)}. "
        f"Walk {walk.perspective_id}, version {walk.version}.",
        perspective_id=walk.perspective_id,
        mode=outlook.mode,
        focus=walk.focus_id,
        trail=walk.trail[-_SHOWN_STOPS:],
        routes=routes,
        total_routes=total,
        total_candidates=outlook.found,
        page_=page,
        total_pages=pages,
        route_set_version=walk.version,
        suggested=best.route_id if best else None,
        lens_summary=lens_summary(walk.lens),
        family_diversity_warning=f"Every route is {min(families)}." if is_uniform else None,
        diagnostic=outlook.diagnostic,
        what_is_missing=outlook.gaps + history_gaps(context, walk) * (not walk.nav_event_count),
        **own,
    )
    if best is None:
        return answer.then(*way_out(context, walk))
    inspect = route_step(context, "perspective_inspect", walk, best)
    return answer.then(inspect, f"See why {best.target_label} is offered", "triaging")


def history_gaps(context: Context, walk: Perspective) -> list[str]:
    return list(context.history.gaps) if walk.focus and {"temporal", "ghost"} & {*walk.lens.families} else []
