"""Taking in a colleague's trail."""

import os
from pathlib import Path

from m1nd_lab.indexing.update import Progress
from m1nd_lab.investigation.callers import OWNER
from m1nd_lab.investigation.trail_claims import nodes_that_are, standings_of
from m1nd_lab.investigation.trail_files import read_trail
from m1nd_lab.refusal import call
from m1nd_lab.text.blocks import Block, Picture
from m1nd_lab.verbs.engine import Engine
from m1nd_lab.verbs.memory.trail_rows import Timeline, contents_of, timeline_rows
from m1nd_lab.views.reports.exporting import owners_context
from m1nd_lab.wording import counted, quoted


class TrailImported(Timeline, frozen=True, kw_only=True):
    trail_id: str
    label: str
    changed_nodes: list[str]
    missing_nodes: list[str]

    def blocks(self) -> list[Block]:
        return [Picture("trail", self)]


def import_trail(engine: Engine, path: str, progress: Progress) -> TrailImported:
    file, context = Path(os.path.expanduser(path)), owners_context(engine, progress)
    trail = read_trail(file)
    standings = standings_of(trail, context.anchors)
    changed, missing = nodes_that_are("changed", standings), nodes_that_are("missing", standings)
    drift = [f"{counted(len(changed), 'node')} changed"] * bool(changed) + [f"{len(missing):,} gone"] * bool(missing)
    verdict = f" In this clone: {', '.join(drift)}." if drift else " Its code is the same here." * bool(standings)
    with engine.store.transaction():
        trail = engine.trails.add(trail)
        summary = f"Imported {quoted(trail.label)} as {trail.trail_id}: {contents_of(trail)}.{verdict}"
        engine.journal.append(OWNER, "import_trail", {"path": file.name}, summary)
    steps, claims = timeline_rows(context, trail, standings)
    is_lost = 2 * len(missing) > len(trail.node_ids)
    return TrailImported(
        summary=summary,
        trail_id=trail.trail_id,
        label=trail.label,
        changed_nodes=changed,
        missing_nodes=missing,
        steps=steps,
        claims=claims,
        what_is_missing=["Most of its code is not here. It may be from another repository or branch."] * is_lost,
    ).then(call("trail_resume", trail_id=trail.trail_id, force=is_lost or None), "Pick it up")
