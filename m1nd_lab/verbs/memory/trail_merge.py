import time
from collections.abc import Sequence
from typing import Annotated, ClassVar

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.investigation.trail_claims import caught_up, standings_of
from m1nd_lab.investigation.trail_merging import Conflict, Connection, attributed, connections, joined
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.blocks import Block, Listing, Picture, Prose, Row
from m1nd_lab.verbs.arguments import ONE_OR_MORE
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.memory.trail_rows import (
    Label,
    Timeline,
    TrailId,
    conflicts_of,
    contents_of,
    dropped_steps,
    find_trail,
    gist,
    resume_call,
    signed_read,
    timeline_rows,
)
from m1nd_lab.wording import clipped, counted, label_of, quoted

_MOST_CONNECTIONS = 30


class TrailsMerged(Timeline, frozen=True, kw_only=True):
    paged: ClassVar = {"conflicts": 16, "connections_discovered": 8, **Timeline.paged}

    merged_trail_id: str
    label: str
    source_trails: list[str]
    nodes_merged: int
    hypotheses_merged: int
    conflicts: list[Conflict]
    connections_discovered: list[Connection]

    def blocks(self) -> list[Block]:
        return [
            Picture("trail_conflicts", self.conflicts),
            Prose("\n".join(map(_line, self.conflicts)), in_views=False),
            Picture("trail", self),
            Listing([_row(found) for found in self.connections_discovered], "Where they meet"),
        ]


@verb(
    example={"trail_ids": ["trail_1", "trail_2"]},
    after="trail_save",
    stages=("handoff", "review"),
    cues="merge combine join investigations trails disagree conflict",
    writes="store",
)
def trail_merge(
    context: Context,
    trail_ids: Annotated[list[TrailId], ONE_OR_MORE, Field(max_length=20)],
    *,
    label: Label | None = None,
) -> TrailsMerged:
    """Combine investigations, and see where they disagree.

    Two hypotheses conflict when a node supports one and contradicts the other. Both are kept. A verdict on the board
    settles it, or that only one cites the code as it is now; confidence never does. The sources stay as they are.

    Args:
        trail_ids: From 2 to 20 trails.
        label: Of the new trail. By default, the sources' labels.
    """
    engine, caller, notes = context.engine, context.caller, context.engine.board.notes()
    names = list(dict.fromkeys(name.strip() for name in trail_ids))
    if len(names) < 2:
        reason = f"A merge needs two different trails, and trail_ids names {len(names)}."
        raise Refusal("invalid_params", reason, "trail_list gives the ids.", call("trail_list"))
    sources = [attributed(caught_up(find_trail(context, name), notes)) for name in names]
    blank = replace(
        sources[0],
        label=" ".join((label or "").split()) or clipped(" + ".join(dict.fromkeys(t.label for t in sources)), 200),
        author=caller.author,
        client=caller.client,
        created=timestamp(time.time()),
        generation=min(trail.generation for trail in sources),
        source_trails=names,
        continues=None,
    )
    trail = joined(blank, sorted(sources, key=lambda source: source.created))
    standings = standings_of(trail, context.anchors)
    (conflicts, conflict_count), met = conflicts_of(trail, standings), connections(sources, context.snapshot)
    trail = engine.trails.add(replace(trail, summary=gist(trail)))
    steps, claims = timeline_rows(context, trail, standings)
    stale = len({anchor.node_id for anchor, standing in standings.items() if standing != "fresh"})
    answer = TrailsMerged(
        summary=f"Merged into {trail.trail_id} {quoted(trail.label)}: {contents_of(trail)}. "
        f"{_disputes(conflicts, conflict_count)}; {counted(len(met), 'connection') if met else 'no connection'}.",
        merged_trail_id=trail.trail_id,
        label=trail.label,
        source_trails=names,
        nodes_merged=len(trail.node_ids),
        hypotheses_merged=len(trail.hypotheses),
        conflicts=conflicts,
        connections_discovered=met[:_MOST_CONNECTIONS],
        steps=steps,
        claims=claims,
        what_is_missing=dropped_steps(trail)
        + [f"{counted(stale, 'node')} changed or went since; trail_resume names them."] * bool(stale),
    ).capped((len(conflicts), conflict_count, "conflicts"), (min(len(met), _MOST_CONNECTIONS), len(met), "connections"))
    contested = (node_id for found in conflicts if found.resolution == "unresolved" for node_id in found.node_ids)
    node = next((node for node in map(context.snapshot.position, contested) if node is not None), None)
    if node is None:
        return answer.then(resume_call(context, trail.trail_id), "Go on with the merged trail", "triaging")
    return answer.then(signed_read(context, node), "Read the contested code", "proving")


def _disputes(conflicts: Sequence[Conflict], total: int) -> str:
    unresolved = sum(conflict.resolution == "unresolved" for conflict in conflicts)
    if not total:
        return "No conflict"
    return f"{counted(total, 'conflict')}, {'at least ' * (total > len(conflicts))}{unresolved:,} unresolved"


def _line(conflict: Conflict) -> str:
    sides = [
        f"{side.trail_id} {quoted(statement, 120)}{' wins' * side.wins}"
        for side, statement in ((conflict.side_a, conflict.hypothesis_a), (conflict.side_b, conflict.hypothesis_b))
    ]
    nodes = clipped(", ".join(map(label_of, conflict.node_ids)), 120)
    return f"{conflict.resolution} over {nodes}: {' against '.join(sides)}. {conflict.reason}"


def _row(found: Connection) -> Row:
    first, trails = found.node_ids[0], " and ".join(found.trail_ids)
    note = f"in {trails}" if found.type == "shared_node" else f"supports claims in {trails}"
    if found.type == "bridge_edge":
        note = f"in {found.trail_ids[0]}, {found.relation} {label_of(found.node_ids[1])} in {found.trail_ids[1]}"
    return Row(found.label, found.file_path, found.line, first, note, tags=[found.type.replace("_", " ")])
