from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.analysis import connection
from m1nd_lab.analysis.centrality import same_community
from m1nd_lab.analysis.possible import PossibleUse, possible_uses
from m1nd_lab.graph.slice import Slice
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.refusal import call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Drawing, Listing
from m1nd_lab.verbs.arguments import NodeRef
from m1nd_lab.verbs.change.unseen import users_of_variables, variable_gaps
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.routes import Route, route_of, step_row
from m1nd_lab.verbs.rows import LanguageCoverage, NodeRow, coverage_gaps, coverage_rows, node_fields
from m1nd_lab.wording import counted, place_of

_MOST_HOPS = 30


class Why(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"paths": 1}

    source: str
    target: str
    found: bool
    direction: connection.Direction | None
    paths: list[Route]
    nodes: list[NodeRow]
    same_community: bool
    reason: str | None
    coverage: list[LanguageCoverage]

    def blocks(self) -> list[Block]:
        edges = dict.fromkeys(step.drawn() for route in self.paths for step in route.steps)
        ends = {node_id for route in self.paths for node_id in (route.nodes[0], route.nodes[-1])}
        on_paths = {node_id for route in self.paths for node_id in route.nodes}
        nodes = (n.drawn("focus" if n.node_id in ends else "neighbour") for n in self.nodes if n.node_id in on_paths)
        known = {node.node_id: node for node in self.nodes}
        listings = [
            Listing(
                [step_row(step, known) for step in route.steps], "Another path" if number else "Path", folded=number > 0
            )
            for number, route in enumerate(self.paths)
        ]
        return [Drawing(Slice(tuple(nodes), tuple(edges))), *listings] if self.paths else []


@verb(
    example={"source": "{caller}", "target": "{node}"},
    stages=("ground", "diagnose", "review"),
    cues="why path between related relationship reach chain link route connection",
)
def why(
    context: Context, source: NodeRef, target: NodeRef, *, max_hops: Annotated[int, Field(ge=1, le=_MOST_HOPS)] = 6
) -> Why:
    """How are these two nodes connected?

    Gives up to three shortest paths, with the source line of each hop. It tries `source` depending on `target`, then
    the opposite, then a path that ignores direction. A class or file stands for its contents. A path through a
    test double is a last resort. Calls that a recording saw count, and are marked as observed.

    Args:
        source: The node to start from.
        target: The node to reach.
        max_hops: The longest path to accept.
    """
    snapshot = context.engine.observations.of(context.anchors).graph or context.snapshot
    start, end = context.node(source, "source"), context.node(target, "target")
    found = connection.connect(snapshot, start, end, max_hops)
    first, second = snapshot.nodes[start], snapshot.nodes[end]
    on_paths = [node for path in found.paths for hop in path for node in (hop.near, hop.far)]
    reason = None
    if not found.paths:
        reason = (
            f"the shortest path has {found.distance} hops, beyond the hop limit" if found.distance else "disconnected"
        )
    gaps = coverage_gaps(snapshot, [start, end])
    if found.direction != "forward" and (open_calls := connection.hiding_calls(snapshot, start, end, max_hops)):
        gaps.append(f"{counted(open_calls, 'unresolved call')} could hide a dependency path.")
    if found.direction != "forward":
        gaps += variable_gaps(context, users_of_variables(context, [end], [first.file_path]))
    direct = _possible_call(context, snapshot, start, end) if found.direction != "forward" else None
    hops, limit = counted(found.distance or 0, "hop"), counted(max_hops, "hop")
    depends = "depends"
    if found.paths and connection.is_doubtful(found.paths[0]):
        depends = "may depend"
        gaps.append("The path passes one of several constructors, and the construction may run another.")
    if found.is_last_resort:
        is_double = any(connection.enters_double(snapshot, hop) for hop in found.paths[0])
        depends, hops = "may depend", f"{hops} through {'a test double' if is_double else 'code outside the product'}"
        better = f"has {found.better_distance} hops, beyond the limit" if found.better_distance else "was not found"
        gaps.append(f"This path is a last resort: one without such a detour {better}.")
    routes = [route_of(context, path, first.id, snapshot) for path in found.paths]
    if seen := sum(step.certainty == "observed" for route in routes[:1] for step in route.steps):
        hops += f" ({seen} observed)"
        gaps += ["Each observed call ran, but not necessarily as part of this chain."] * (routes[0].hops > 1)
    other_way = "no such path runs the other way"
    if found.direction == "reverse" and connection.has_forward_detour(snapshot, start, end):
        other_way = "the other way, a path is beyond the hop limit or needs code outside the product"
    summaries = {
        "forward": f"{first.qualname} {depends} on {second.qualname}, in {hops}.",
        "reverse": f"{second.qualname} {depends} on {first.qualname}, in {hops}; {other_way}.",
        "undirected": f"No dependency path within {limit}; ignoring direction, they are {hops} apart.",
        None: f"No path from {first.qualname} to {second.qualname}: {reason}.",
    }
    summary = f"Both name {first.qualname}." if start == end else summaries[found.direction]
    if direct:
        place = place_of(snapshot.nodes[direct.source].file_path, direct.line)
        summary += f" But {place} possibly {direct.relation} {snapshot.nodes[direct.target].qualname}."
    answer = Why(
        summary=summary,
        source=first.id,
        target=second.id,
        found=bool(found.paths),
        direction=found.direction,
        paths=routes,
        nodes=[NodeRow(*node_fields(snapshot.nodes[node])) for node in dict.fromkeys([*on_paths, start, end])],
        same_community=same_community(context.snapshot, start, end),
        reason=reason,
        coverage=coverage_rows(context.snapshot, [start, end]),
        what_is_missing=gaps,
    )
    if direct:
        return answer.then(context.read_call(direct.source, direct.line), "Read the possible use", "triaging")
    if found.better_distance and found.better_distance <= _MOST_HOPS:
        return answer.then(context.retry(max_hops=found.better_distance), "Allow more hops", "triaging")
    if on_paths:
        row = found.paths[0][0].row
        user, is_weak = int(snapshot.edges.source[row]), found.direction == "undirected" or found.is_last_resort
        is_own_line = snapshot.path_of(row) == snapshot.nodes[user].file_path
        step = context.read_call(user, int(snapshot.edges.line[row]) if is_own_line else None)
        return answer.then(step, "Read the first hop", "triaging" if is_weak else "proving")
    if found.distance and found.distance <= _MOST_HOPS:
        return answer.then(context.retry(max_hops=found.distance), "Allow more hops", "blocked")
    step = call("impact", node_id=context.shortest_reference(end))
    return answer.then(step, f"See what may use {second.qualname}", "triaging" if found.paths else "blocked")


def _possible_call(context: Context, snapshot: Snapshot, start: int, end: int) -> PossibleUse | None:
    """The likeliest site in `start` whose target is unknown and may be `end`."""
    inside = set(snapshot.extent(start)).difference(snapshot.extent(end))
    return next((use for use in possible_uses(snapshot, end, context.line) if use.source in inside), None)
