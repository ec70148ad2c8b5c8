"""Choosing a report's subject and form, and writing the file."""

import os
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from m1nd_lab.indexing.update import Progress
from m1nd_lab.investigation.callers import OWNER
from m1nd_lab.investigation.missions.records import Mission
from m1nd_lab.investigation.trail_claims import caught_up
from m1nd_lab.investigation.trail_files import trail_file
from m1nd_lab.investigation.trails import Trail
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.verbs.catalog import VERBS
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.engine import Engine
from m1nd_lab.verbs.memory.trail_rows import find_trail
from m1nd_lab.views.exports import unwritable, written
from m1nd_lab.views.reports.as_html import as_html
from m1nd_lab.views.reports.as_markdown import as_markdown
from m1nd_lab.views.reports.as_notebook import as_notebook
from m1nd_lab.views.reports.compiling import compiled, shared_steps, sharing_for
from m1nd_lab.views.reports.contents import Report
from m1nd_lab.views.reports.subjects import mission_subject, trail_subject, whole_investigation
from m1nd_lab.wording import clipped, quoted

_FORMS: dict[str, Callable[[Report], str]] = {".html": as_html, ".md": as_markdown, ".ipynb": as_notebook}
_TRAIL_ENDING = ".json"
_MOST_OFFERED = 10


def owners_context(engine: Engine, progress: Progress) -> Context:
    """The graph and the files as a trail's reader sees them."""
    return Context(engine, OWNER, VERBS["trail_resume"], progress)


def checked_target(path: str, trail: object, mission: object) -> Path:
    file = Path(os.path.abspath(os.path.expanduser(path)))
    ending = file.suffix.lower()
    if trail is not None and mission is not None:
        raise Refusal("invalid_params", "A report is of a trail or of a mission, not both.", "Leave one out.")
    if ending not in (*_FORMS, _TRAIL_ENDING):
        hint = f"End it in {', '.join(_FORMS)} or, for a trail, {_TRAIL_ENDING}."
        raise Refusal("invalid_params", f"{quoted(file.name, 100)} has no ending that a report can have.", hint)
    if ending == _TRAIL_ENDING and trail is None:
        hint = "Name the trail: trail_save makes one, and trail_list gives the ids."
        raise Refusal("invalid_params", "A .json file holds one trail, and none was given.", hint, call("trail_list"))
    if not os.path.isdir(file.parent):
        raise unwritable(file, f"there is no folder {file.parent}")
    if os.path.exists(file) and not (os.path.isfile(file) and os.access(file, os.W_OK)):
        raise unwritable(file, "it is read-only" if os.path.isfile(file) else "it is not a file")
    return file


def export(engine: Engine, path: str, trail: object, mission: object, progress: Progress) -> Path:
    file, context = checked_target(path, trail, mission), owners_context(engine, progress)
    if trail is not None:
        saved = find_trail(context, _id_of(trail, "trail", ("trail_id", "merged_trail_id")))
        if file.suffix.lower() == _TRAIL_ENDING:
            return written(file, _portable(context, saved))
        subject = trail_subject(context, saved)
    elif mission is not None:
        subject = mission_subject(context, _find_mission(engine, _id_of(mission, "mission", ("mission_id",))))
    else:
        subject = whole_investigation(context)
    return written(file, _FORMS[file.suffix.lower()](compiled(context, subject)).encode(errors="replace"))


def _portable(context: Context, trail: Trail) -> bytes:
    """With the verdicts that its claims have got since it was saved."""
    engine, sharing = context.engine, sharing_for(context, trail.steps)
    board = engine.board.notes()
    today = {(note.note_id, note.created, note.text): note for note in board}
    notes = [today.get((note.note_id, note.created, note.text), note) for note in trail.notes]
    steps = shared_steps(trail.steps, engine.journal, sharing)
    return trail_file(replace(caught_up(trail, board), notes=notes, steps=steps), sharing)


def _id_of(given: object, argument: str, fields: tuple[str, ...]) -> str:
    holders = given, getattr(given, argument, None)
    for value in (given, *(getattr(holder, name, None) for holder in holders for name in fields)):
        if isinstance(value, str):
            return value.encode(errors="replace").decode().strip()
    reason = f"{argument} cannot be {clipped(repr(given), 60)}."
    raise Refusal("invalid_params", reason, f"Pass a {argument}'s id, or a result that has one.")


def _find_mission(engine: Engine, mission_id: str) -> Mission:
    if mission := engine.missions.find(mission_id):
        return mission
    latest = [mission.mission_id for mission in engine.missions.all()[-_MOST_OFFERED:]]
    hint = "These are the latest." if latest else "None has been started. Leave it out to report on everything."
    raise Refusal("unknown_mission", f"There is no mission {quoted(mission_id)}.", hint, candidates=latest)
