"""From what a caller names as a baseline to a commit, and from a commit to its graph."""

import difflib
import re
import time
from datetime import UTC, datetime
from pathlib import Path

from m1nd_lab.analysis.comparison import Comparison, Side
from m1nd_lab.indexing.versions import Version
from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source import commits
from m1nd_lab.source.commits import Revision
from m1nd_lab.source.git import head_of
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import counted, quoted

LAST_SESSION = "last_session"
FORMS = f"Give an ISO date such as 2025-01-31, a git ref such as HEAD~5 or v1.2, or {LAST_SESSION}."


def repository(context: Context) -> Path:
    """The first root's folder, if git has a commit there."""
    folder = context.roots.loaded[0].path if context.roots.loaded else None
    state = head_of(folder) if folder else None
    if folder and state and state[1]:
        return folder
    reason = "The project has no commit yet." if state else "The project is in no git repository that git will read."
    hint = "Without commits, save a snapshot now and compare with it later through differential."
    raise Refusal("no_history", reason, hint, call("persist", action="status"))


def named_revision(context: Context, name: str, argument: str, hint: str) -> Revision:
    folder = repository(context)
    if found := commits.revision_named(folder, name.strip()):
        return found
    close = difflib.get_close_matches(name[:200], [*commits.ref_names(folder), "HEAD"], 3)
    hint += " This clone is shallow; `git fetch --unshallow` brings older commits." * context.history.is_shallow
    step = context.retry(**{argument: close[0] if close else "HEAD"})
    raise Refusal("invalid_params", f"{argument} {quoted(name)} names no commit.", hint, step, candidates=close)


def baseline_revision(context: Context, given: str, argument: str) -> Revision | None:
    """The commit that a date, a ref or `last_session` stands for. None if there was no earlier session."""
    folder, given = repository(context), given.strip()
    if given == LAST_SESSION:
        ended = end_of_last_session(context)
        if ended is None:
            return None
        moment, found = ended, commits.checked_out_at(folder, ended)
    elif (day := moment_of(given)) is not None:
        moment, found = day, None
    else:
        return named_revision(context, given, argument, FORMS)
    if found := found or commits.revision_at(folder, moment):
        return found
    oldest = commits.oldest_revision(folder)
    reason = f"{argument} {quoted(given)} lies before the oldest commit"
    reason += " of this shallow clone" * context.history.is_shallow
    reason += f", made {timestamp(oldest.time)}." if oldest else "."
    raise Refusal("invalid_params", reason, FORMS, context.retry(**{argument: oldest.id if oldest else "HEAD"}))


def version_at(context: Context, work_tree: Version, revision: Revision) -> Version:
    try:
        return work_tree.at_commit(revision.id, context.progress)
    except commits.MissingObjects:
        reason = f"git cannot read all the files of {revision.id[:10]}."
        hint = "A partial clone must fetch them first. Otherwise check the repository with `git fsck`."
        raise Refusal("unreadable", reason, hint, call("health")) from None


def compare(before: Version, after: Version) -> Comparison:
    return Comparison(Side(before.snapshot, before.lines), Side(after.snapshot, after.lines))


def blind_spots(found: Comparison) -> list[str]:
    """What the comparison cannot know of the files that differ."""
    gaps, shallow = [], set()
    for path in found.edited:
        for side, when in ((found.after.snapshot, "is"), (found.before.snapshot, "was")):
            part = side.files.get(path)
            if part and side.level(path) == "definitions":
                shallow.add(part.language)
            if part and part.problem and part.language != "text":
                gaps.append(f"{path} {when} not read in full, so its symbols may be wrong: {part.problem}.")
                break
    gaps[3:] = [f"The same holds for {counted(len(gaps) - 3, 'more file')}."] if gaps[3:] else []
    return gaps + [f"Of {', '.join(sorted(shallow))} only definitions are indexed, and no uses."] * bool(shallow)


def moment_of(text: str) -> int | None:
    """The last second before a date or time. One without a zone is in UTC."""
    try:
        moment = datetime.fromisoformat(text) if re.match(r"\d{4}-\d\d-\d\d", text) else None
    except ValueError:
        return None
    return None if moment is None else int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()) - 1


def start_of_session(context: Context) -> float:
    return time.time() - (time.monotonic() - context.engine.started)


def end_of_last_session(context: Context) -> int | None:
    """When the last call was made before this engine started."""
    ended = context.engine.store.query("SELECT max(time) FROM events WHERE time < ?", start_of_session(context))[0][0]
    return None if ended is None else int(ended)
