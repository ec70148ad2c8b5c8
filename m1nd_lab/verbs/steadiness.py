"""Keeping an answer to one version of the code, although files are saved while it is worked out."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from m1nd_lab.text.answer import Answer
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import clipped

_REPEATS = 2


def run_steadily(context: Context, arguments: Mapping[str, Any]) -> Answer:
    """Run a verb. If it read source that is newer than its graph, run it again, or else say so in the answer."""
    verb = context.verb
    # What was authorised for one graph is not run on another.
    for _ in range(_REPEATS if verb.writes == "none" and not verb.approval else 0):
        try:
            answer = verb.run(context, **arguments)
        except Exception:  # Such as a line that the graph names and the file no longer has.
            if not _overtaken(context):
                raise
        else:
            if not _overtaken(context):
                return answer
        context.start_over()
    answer = verb.run(context, **arguments)
    # Verbs that store something tie it to the source as it is on disk.
    if verb.writes in ("none", "session") and (paths := _overtaken(context)):
        gap = f"{clipped(', '.join(paths), 200)} changed during this call, so quoted lines may be off. Ask again."
        return replace(answer, what_is_missing=[gap, *answer.what_is_missing])
    return answer


def _overtaken(context: Context) -> list[str]:
    follows_disk = context.verb.refreshes and not context.engine.indexer.is_pinned
    return sorted(context.unlike_the_graph) if follows_disk else []
