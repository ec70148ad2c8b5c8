from collections.abc import Iterator, Sequence
from typing import ClassVar

from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.trail_claims import caught_up
from m1nd_lab.investigation.trails import Trail
from m1nd_lab.refusal import call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Picture, Prose
from m1nd_lab.verbs.arguments import Name
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.memory.trail_rows import Status, Tags, TrailRow, resume_call, trail_row
from m1nd_lab.wording import clipped, counted, quoted

_MOST_LISTED = 500


class Trails(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"trails": 1}

    trails: list[TrailRow]
    total_count: int

    def blocks(self) -> list[Block]:
        return [Picture("trail_cards", self.trails), Prose("\n".join(map(_line, self.trails)), in_views=False)]


@verb(
    example={},
    stages=("orient", "handoff"),
    cues="saved investigations trails earlier previous unfinished",
    needs_graph=False,
)
def trail_list(
    context: Context,
    *,
    filter_agent_id: Name | None = None,
    filter_status: Status | None = None,
    filter_tags: Tags | None = None,
) -> Trails:
    """Which investigations are saved?

    Lists everyone's trails, newest first, each checked against the code as it is now.

    Args:
        filter_agent_id: Only those that this agent saved. The person is `owner`.
        filter_status: `active` is resumed in this session, `merged` is part of a merged trail, and `archived` is
            carried on by a later one. `stale` lists every trail with a node that has changed or gone.
        filter_tags: Only those with any of these tags.
    """
    every, tags = context.engine.trails.outlines(), {tag.casefold() for tag in filter_tags or ()}
    wanted = [
        trail
        for trail in every
        if filter_agent_id in (None, trail.author, trail.client)
        and (not tags or not tags.isdisjoint(map(str.casefold, trail.tags)))
    ]
    rows = [
        row
        for row in _rows(context, wanted, every)
        if filter_status in (None, row.status) or (filter_status == "stale" and row.stale)
    ]
    stale = sum(bool(row.stale) for row in rows)
    found = counted(len(every), "trail") if len(rows) == len(every) else f"{len(rows):,} of {len(every):,} trails"
    answer = Trails(
        summary=f"{found}{f', {stale:,} stale' * bool(stale)}.",
        trails=rows[:_MOST_LISTED],
        total_count=len(rows),
        what_is_missing=["No graph is loaded, so staleness is unknown."] * any(row.stale is None for row in rows),
    ).capped((min(len(rows), _MOST_LISTED), len(rows), "trails"))
    if rows:
        return answer.then(resume_call(context, rows[0].trail_id), "Resume the newest")
    if every:
        summary = f"No trail matches the filters; {len(every):,} saved in all."
        return Trails(summary=summary, trails=[], total_count=0).then(call("trail_list"), "Drop the filters")
    empty = Trails(summary="No trail is saved yet; trail_save keeps an investigation.", trails=[], total_count=0)
    return empty.then(call("help", tool_name="trail_save"), "See how to save one")


def _rows(context: Context, trails: Sequence[Trail], every: Sequence[Trail]) -> Iterator[TrailRow]:
    statuses: dict[str | None, Status] = {trail.continues: "archived" for trail in every}
    statuses |= {source: "merged" for trail in every for source in trail.source_trails}
    statuses |= dict.fromkeys(context.engine.trails.resumed().values(), "active")
    notes = context.engine.board.notes()
    for trail in (caught_up(saved, notes) for saved in trails):
        changes = (context.anchors.standing(anchor) != "fresh" for anchor in trail.anchors)
        stale = any(changes) if context.snapshot.files else None
        yield trail_row(trail, statuses.get(trail.trail_id, "stale" if stale else "saved"), stale)


def _line(row: TrailRow) -> str:
    facts = [row.status, "stale" * (bool(row.stale) and row.status != "stale"), signed(row), row.created[:10]]
    facts += [counted(row.step_count, "step"), counted(row.open_question_count, "open question")]
    tags = f" [{', '.join(row.tags)}]" * bool(row.tags)
    line = f"{row.trail_id} {quoted(row.label, 80)}{tags} {', '.join(filter(None, facts))}: {clipped(row.summary, 120)}"
    return " ".join(line.split())
