"""Working out what a walk sees from its focus, in the graph of this call."""

import hashlib
import re

from msgspec.structs import replace

from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import NO_LINE
from m1nd_lab.investigation.perspectives import Excerpt, Mode, Outlook, Perspective, Stop
from m1nd_lab.retrieval.leads import Ground
from m1nd_lab.retrieval.routing import Bearing, Routing, find_routes
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.perspectives.lenses import lens_summary
from m1nd_lab.verbs.retrieval.absences import past_of
from m1nd_lab.verbs.retrieval.seek import matched
from m1nd_lab.verbs.rows import coverage_gaps, node_fields
from m1nd_lab.wording import clipped, counted, quoted

_MOST_LINES = 40
_LONGEST_LINE = 300


def ground_for(context: Context, query: str) -> Ground:
    return Ground(matched(context, query), past_of(context, with_stored=False), context.line, context.engine.tags.all())


def stop_at(snapshot: Snapshot, node: int) -> Stop:
    return Stop(*node_fields(snapshot.nodes[node]))


def up_to_date(context: Context, walk: Perspective) -> Perspective:
    return walk if walk.outlook.generation >= context.snapshot.generation else surveyed(context, walk)


def surveyed(context: Context, walk: Perspective, ground: Ground | None = None) -> Perspective:
    """The walk with its stops where they are now, and the routes from its focus."""
    snapshot = context.snapshot
    visited = {node_id: _as_it_is(snapshot, stop) for node_id, stop in walk.visited.items()}
    walk = replace(walk, visited=visited, trail=[visited[stop.node_id] for stop in walk.trail], pages={})
    if walk.focus and (focus := snapshot.position(walk.focus.node_id)) is not None:
        walk = replace(walk, bodies=walk.bodies | {walk.focus.node_id: _body(context, focus)})
    return replace(walk, version=walk.version_at(snapshot.generation), outlook=_outlook(context, walk, ground))


def excerpt_of(context: Context, position: int, site: int | None = None) -> Excerpt | None:
    """A node's first lines, or those around a site further down. None if it has none. Raises `Unreadable`."""
    node = context.snapshot.nodes[position]
    if node.line == NO_LINE:
        return None
    text, first = context.text(node.file_path), node.line_start
    marked = [site] if site and node.line_start <= site <= node.line_end else []
    if marked and marked[0] >= first + _MOST_LINES - 3:
        first = max(first, min(marked[0] - _MOST_LINES // 2, node.line_end - _MOST_LINES + 1))
    lines = text.lines()[first - 1 : min(node.line_end, first + _MOST_LINES - 1)]
    if not any(lines):
        return None
    return Excerpt(
        node.file_path,
        first,
        first + len(lines) - 1,
        "\n".join(clipped(line, _LONGEST_LINE) for line in lines),
        marked,
        truncated=node.line_end - node.line_start >= _MOST_LINES,
        changed_since_ingest=text.digest != context.snapshot.files[node.file_path].digest,
    )


def _as_it_is(snapshot: Snapshot, stop: Stop) -> Stop:
    node = snapshot.position(stop.node_id)
    return replace(stop, is_deleted=True) if node is None else stop_at(snapshot, node)


def _body(context: Context, position: int) -> str:
    """Empty for what has no lines of its own."""
    node = context.snapshot.nodes[position]
    has_lines = node.parent >= 0 and node.line != NO_LINE
    source = "\n".join(context.lines(node.file_path, node.line_start, node.line_end)) if has_lines else ""
    nameless = re.sub(rf"(?<!\w){re.escape(node.name)}(?!\w)", "", source)
    return nameless and hashlib.sha256(nameless.encode(errors="replace")).hexdigest()


def _renamed(context: Context, walk: Perspective, focus: Stop) -> list[int]:
    """The nodes in a deleted focus's file whose source is the same but for the name."""
    snapshot, body = context.snapshot, walk.bodies.get(focus.node_id)
    if not (focus.is_deleted and body and focus.file_path in snapshot.files):
        return []
    return [node for node in snapshot.in_file(focus.file_path) if _body(context, node) == body]


def _outlook(context: Context, walk: Perspective, ground: Ground | None) -> Outlook:
    snapshot, focus = context.snapshot, walk.focus
    if focus is None:
        return Outlook(snapshot.generation, diagnostic=f"Nothing matched {quoted(walk.query)}, so there is no focus.")
    last = walk.taken[-1] if walk.taken else None
    twins = _renamed(context, walk, focus)
    bearing = Bearing(focus.node_id, focus.label, focus.file_path, walk.anchor_node, walk.visited, last, twins)
    routing = find_routes(ground or ground_for(context, walk.query), bearing, walk.lens)
    node, source = snapshot.position(focus.node_id), None
    gaps = [] if node is None else coverage_gaps(snapshot, [node])
    try:
        source = None if node is None else excerpt_of(context, node)
    except Unreadable as error:
        gaps.append(f"{focus.file_path} cannot be shown: {error}.")
    is_anchored = walk.anchor_node is not None and not walk.visited[walk.anchor_node].is_deleted
    if walk.anchor_node and not is_anchored and walk.anchor_node != focus.node_id:
        gaps.append("The anchor is no longer in the graph, so it does not count in the scores.")
    mode: Mode = "anchored" if is_anchored else "local"
    diagnostic = _diagnostic(walk, focus, routing)
    return Outlook(snapshot.generation, mode, routing.routes, routing.found, diagnostic, source, gaps)


def _diagnostic(walk: Perspective, focus: Stop, routing: Routing) -> str | None:
    if focus.is_deleted:
        return f"{focus.label} is no longer in the graph." + " These routes lead to what is left." * bool(
            routing.routes
        )
    if routing.hidden is None:
        return None
    if routing.hidden:
        return f"The lens is too tight: it hides {counted(routing.hidden, 'route')} ({lens_summary(walk.lens)})."
    cause = "every route leads to a visited node" if routing.routes else "no edge, word or commit leads on"
    return f"Dead end: {cause}. " + ("Use perspective_back." if walk.taken else "The walk is at its start.")
