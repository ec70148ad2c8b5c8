"""The verbs that treat walks as wholes: comparing, listing and closing them."""

from statistics import fmean
from typing import Annotated, ClassVar, Self, get_args

from msgspec.structs import asdict, replace

from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.perspectives import Mode, Perspective, Stop
from m1nd_lab.refusal import call
from m1nd_lab.retrieval.activation import Dimension
from m1nd_lab.retrieval.routing import DIMENSION_OF
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row, Table
from m1nd_lab.verbs.arguments import ONE_OR_MORE
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import DECLARED, verb
from m1nd_lab.verbs.perspectives.finding import AN_ID, Id, own_walk, step, visible_walk
from m1nd_lab.wording import clipped, counted, quoted

_SHOWN_STOPS = 8


class DimensionDelta(Record, frozen=True):
    """The mean score of each walk's present routes in a dimension, or null if it has none. `delta` is b less a."""

    dimension: Dimension
    score_a: float | None
    score_b: float | None
    delta: float | None


class ComparedStop(Stop, frozen=True, kw_only=True):
    visited_by: str


class WalksCompared(Answer, frozen=True, kw_only=True):
    """The three lists hold node ids, in the order of the first visit. `stops` says what and where each is."""

    paged: ClassVar = {"shared_nodes": 1, "unique_to_a": 1, "unique_to_b": 1}

    perspective_id_a: str
    perspective_id_b: str
    shared_nodes: list[str]
    unique_to_a: list[str]
    unique_to_b: list[str]
    stops: dict[str, Stop]
    dimension_deltas: list[DimensionDelta]
    generation_mismatch_warning: str | None

    def page(self, start: int, stop: int) -> Self:
        page = super().page(start, stop)
        return replace(page, stops={row.node_id: self.stops[row.node_id] for row in page.rows()})

    def rows(self) -> list[ComparedStop]:
        sides = {"both": self.shared_nodes, "a": self.unique_to_a, "b": self.unique_to_b}
        return [ComparedStop(**asdict(self.stops[node]), visited_by=side) for side in sides for node in sides[side]]

    def blocks(self) -> list[Block]:
        groups = {
            "Both": self.shared_nodes,
            f"Only a ({self.perspective_id_a})": self.unique_to_a,
            f"Only b ({self.perspective_id_b})": self.unique_to_b,
        }
        known = [row for row in self.dimension_deltas if (row.score_a, row.score_b) != (None, None)]
        scores = [(row.dimension, row.score_a, row.score_b, row.delta) for row in known]
        return [
            *(Listing([_stop_row(self.stops[node]) for node in nodes], title) for title, nodes in groups.items()),
            Table(("mean route score", "a", "b", "delta"), scores),
        ]


class OpenWalk(Record, frozen=True):
    """`stale` means that the graph has changed since its routes were ranked. `trail` names its last stops."""

    perspective_id: str
    author: str
    client: str
    query: str
    branch_name: str | None
    mode: Mode
    focus_node: str | None
    focus: Stop | None
    trail: list[str]
    route_count: int
    nav_event_count: int
    stale: bool
    created_at: str
    updated_at: str


class WalksListed(Answer, frozen=True, kw_only=True):
    """`of_agents` is filled for the person alone."""

    paged: ClassVar = {"perspectives": 3, "of_agents": 1}

    perspectives: list[OpenWalk]
    of_agents: list[OpenWalk]

    def blocks(self) -> list[Block]:
        return [
            Listing([_walk_row(walk, "") for walk in self.perspectives]),
            Listing([_walk_row(walk, f" by {signed(walk)}") for walk in self.of_agents], "The agents' walks"),
        ]


class WalkClosed(Answer, frozen=True, kw_only=True):
    """`locks_released` is empty: a lock belongs to its agent and to no walk, so it outlasts this one."""

    perspective_id: str
    closed: bool
    locks_released: list[str]

    def blocks(self) -> list[Block]:
        return []


@verb(example={"perspective_id_a": "p_1a2b3c", "perspective_id_b": "p_4d5e6f"}, after="perspective_start")
def perspective_compare(
    context: Context,
    perspective_id_a: Id,
    perspective_id_b: Id,
    *,
    dimensions: Annotated[list[Dimension], ONE_OR_MORE] | None = None,
) -> WalksCompared:
    """How do two walks differ?

    Compares the nodes that they visited, and the mean score of the routes that each has now. The person may compare
    anyone's walks.

    Args:
        perspective_id_a: One walk.
        perspective_id_b: The other.
        dimensions: The kinds of route whose scores to compare; all by default.
    """
    one, other = (visible_walk(context, perspective_id) for perspective_id in (perspective_id_a, perspective_id_b))
    shared = [node for node in one.visited if node in other.visited]
    only_a = [node for node in one.visited if node not in other.visited]
    only_b = [node for node in other.visited if node not in one.visited]
    older, warning = min(one, other, key=lambda walk: walk.outlook.generation), None
    if one.outlook.generation != other.outlook.generation:
        warning = f"{older.perspective_id} was ranked on an older graph, so the scores may not compare."
    overlap = f"share {counted(len(shared), 'visited node')}" if shared else "have no visited node in common"
    answer = WalksCompared(
        summary=f"The walks {overlap}; {len(only_a)} only in {perspective_id_a}, "
        f"{len(only_b)} only in {perspective_id_b}.",
        perspective_id_a=perspective_id_a,
        perspective_id_b=perspective_id_b,
        shared_nodes=shared,
        unique_to_a=only_a,
        unique_to_b=only_b,
        stops=one.visited | other.visited | (other if older is one else one).visited,
        dimension_deltas=[_delta(one, other, name) for name in dict.fromkeys(dimensions or get_args(Dimension))],
        generation_mismatch_warning=warning,
        what_is_missing=[warning] if warning else [],
    )
    return answer.then(step(context, "perspective_routes", older), f"Go on in {older.perspective_id}", "triaging")


@verb(example={}, cues="open walks perspectives", needs_graph=False)
def perspective_list(context: Context) -> WalksListed:
    """Which walks do I have open?

    The one that moved last comes first. The person also sees those of the agents.
    """
    walks, caller = context.engine.perspectives, context.caller
    own = walks.of(caller)
    others = [walk for walk in walks.all() if walk.is_visible_to(caller) and not walk.belongs_to(caller)]
    summary = f"You have {counted(len(own), 'open walk') if own else 'no open walk'}"
    answer = WalksListed(
        summary=summary + f"; agents have {len(others)}" * bool(others) + ".",
        perspectives=[open_walk(context, walk) for walk in own],
        of_agents=[open_walk(context, walk) for walk in others],
    )
    if own or others:
        return answer.then(step(context, "perspective_routes", (own or others)[0]), "See its routes")
    if not context.snapshot.files:
        return answer.then(context.example(DECLARED["ingest"]), "Load a project to walk in", "blocked")
    example = context.example(DECLARED["perspective_start"])["arguments"]
    return answer.then(step(context, "perspective_start", **example), "Start one", "blocked")


@verb(example=AN_ID, after="perspective_start", writes="session", needs_graph=False)
def perspective_close(context: Context, perspective_id: Id) -> WalkClosed:
    """How do I discard a walk?

    Closes it for good. Its branches stay open.

    Args:
        perspective_id: The walk.
    """
    walk = own_walk(context, perspective_id)
    context.engine.perspectives.close(perspective_id)
    return WalkClosed(
        summary=f"Closed {perspective_id}, which visited {counted(len(walk.visited), 'node')}.",
        perspective_id=perspective_id,
        closed=True,
        locks_released=[],
    ).then(step(context, "perspective_list"), "See what is still open")


def open_walk(context: Context, walk: Perspective) -> OpenWalk:
    return OpenWalk(
        walk.perspective_id,
        walk.author,
        walk.client,
        clipped(walk.query, 200),
        walk.branch_name,
        walk.outlook.mode,
        walk.focus_id,
        walk.focus,
        [stop.label for stop in walk.trail[-_SHOWN_STOPS:]],
        len(walk.outlook.routes),
        walk.nav_event_count,
        walk.outlook.generation < context.snapshot.generation,
        walk.created_at,
        walk.updated_at,
    )


def _delta(one: Perspective, other: Perspective, dimension: Dimension) -> DimensionDelta:
    def mean(walk: Perspective) -> float | None:
        scores = [route.score for route in walk.outlook.routes if DIMENSION_OF[route.family] == dimension]
        return round(fmean(scores), 3) if scores else None

    first, second = mean(one), mean(other)
    delta = None if first is None or second is None else round(second - first, 3)
    return DimensionDelta(dimension, first, second, delta)


def _stop_row(stop: Stop) -> Row:
    return Row(stop.label, stop.file_path, stop.line, stop.node_id, "deleted" * stop.is_deleted)


def _walk_row(walk: OpenWalk, by: str) -> Row:
    name = f" {quoted(walk.branch_name)}" if walk.branch_name else ""
    note = f"{walk.perspective_id}{name}{by}, for {quoted(walk.query)}, {counted(walk.nav_event_count, 'move')}"
    button = "Routes", call("perspective_routes", perspective_id=walk.perspective_id)
    shown = f"{quoted(walk.query)}{by}" + f", branch{name}" * bool(name) + f", {counted(walk.nav_event_count, 'move')}"
    focus, tags = walk.focus, [walk.perspective_id, *["stale"] * walk.stale]
    note += ", stale" * walk.stale
    if focus is None:
        return Row("no focus", note=note, tags=tags, button=button, shown_note=shown)
    return Row(
        focus.label, focus.file_path, focus.line, focus.node_id, note, tags=tags, button=button, shown_note=shown
    )
