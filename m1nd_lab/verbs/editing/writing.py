"""What every verb that changes source does: plan once, ask the owner, write, and take the result into the graph."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from m1nd_lab.editing.plans import Plan, writable_place
from m1nd_lab.editing.previews import PREVIEW_SECONDS, Preview
from m1nd_lab.editing.writer import Writer, require_writable
from m1nd_lab.investigation.authority import REQUEST_MINUTES, Need
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.roots import Place
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Listing, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval
from m1nd_lab.verbs.editing.effects import Effects, Foreseen, proposal
from m1nd_lab.verbs.places import line_of_syntax_error, view_around
from m1nd_lab.verbs.reading.access import fingerprint, need_to_read
from m1nd_lab.wording import clipped, quoted

_RULES_OF_ACCESS = ("/.gitignore", "/.mcp.json", "/.cursor/mcp.json", "/.vscode/mcp.json")

Planner = Callable[[Context, Mapping[str, Any]], Plan]
_Answer = TypeVar("_Answer", bound=Answer)


@dataclass(frozen=True)
class Written:
    """`batch_id` is None if there was nothing to write."""

    batch_id: str | None
    reingested: bool
    gaps: list[str]


def approval_of(planner: Planner) -> Approval:
    """For a verb that writes `planned(context, planner)`. A plan that is refused never reaches the owner."""

    def need(context: Context, _arguments: Mapping[str, Any]) -> Need | None:
        # Checked first, since a plan for files that have changed may fail, and the cause is the change.
        touched = context.approved.touches if context.approved else {}
        now = {path: fingerprint(context.roots.resolve(path)) for path in touched}
        if now != touched:
            return Need("scoped", "", now)
        plan = planned(context, planner)
        is_private = any(context.roots.locate(path).is_private() for path in plan.unchanged)
        if not plan.edits and not is_private:  # "No change" would confirm a guess at a secret.
            return None
        touches = {edit.path: edit.base_hash for edit in plan.edits}
        touches |= {path: fingerprint(context.roots.resolve(path)) for path in plan.unchanged}

        def on_request() -> Answer:
            if preview_id := context.given.get("preview_id"):
                context.engine.previews.keep_for(preview_id, 60 * REQUEST_MINUTES)
            return proposal(plan, Foreseen(context, plan))

        is_grantable = not any(_opens_more(context, path) for path in touches)
        return Need("scoped" if is_grantable else "sovereign", plan.title, touches, on_request)

    return Approval("every call", need)


def _opens_more(context: Context, path: str) -> bool:
    """Whether a grant to write this file would also let its holder read secrets, or grant itself more."""
    # A diff shows the old lines.
    return f"/{path}".casefold().endswith(_RULES_OF_ACCESS) or is_closed(context, context.roots.locate(path))


def is_closed(context: Context, place: Place) -> bool:
    """Whether the caller would need approval to view a file."""
    to_read = None if context.caller.is_owner else need_to_read(context, place)
    return to_read is not None and not context.engine.authority.allows(context.caller, "view", to_read)


def planned(context: Context, planner: Planner) -> Plan:
    """Made once per call, so that what is written is what was authorised."""
    return context.once(planner, lambda: planner(context, context.arguments))


def write(context: Context, plan: Plan, *, reingest: bool = True) -> Written:
    if not plan.edits:
        return Written(None, False, [])
    batch_id = Writer.new_id()
    write_files(context, plan, batch_id)
    return take_in(context, plan, batch_id, reingest=reingest)


def write_files(context: Context, plan: Plan, batch_id: str) -> None:
    def report(done: int) -> None:
        context.progress("Writing", done, len(plan.edits))

    context.engine.writer.write(batch_id, context.caller, plan, report)
    if preview_id := context.given.get("preview_id"):
        with suppress(Refusal):  # The files are written, and their new hashes keep the preview from a second use.
            context.engine.previews.mark_written(preview_id, batch_id)


def take_in(context: Context, plan: Plan, batch_id: str, *, reingest: bool) -> Written:
    engine = context.engine
    behind = "The files did change, and the graph is behind them until the next ingest"
    if engine.indexer.current.restored_from or (engine.indexer.is_pinned and not reingest):
        return Written(batch_id, False, [f"{behind}."])
    try:
        engine.indexer.take_in([context.roots.locate(edit.path) for edit in plan.edits], context.progress)
    except (Exception, KeyboardInterrupt) as error:  # The write stands, and the caller must hear of it.
        return Written(batch_id, False, [f"{behind}: {clipped(str(error) or repr(error), 200)}"])
    return Written(batch_id, True, [])


def previewed(context: Context) -> Preview:
    """The preview that a commit names, if it is confirmed and can still be written."""
    preview_id = context.arguments["preview_id"]
    preview = context.engine.previews.find(preview_id, context.caller)
    if preview is None:
        hint = "Preview the change again, and commit that id."
        step = call("help", tool_name=context.verb.after)
        raise Refusal("invalid_params", f"You have no preview {quoted(preview_id)}.", hint, step)
    commit = "transplant_commit" if preview.made_by["tool"] == "transplant_preview" else "edit_commit"
    if commit != context.verb.name:
        reason = f"{preview_id} is a preview of {preview.made_by['tool']}, which {context.verb.name} does not write."
        step = call(commit, preview_id=preview_id, confirm=context.arguments["confirm"])
        raise Refusal("invalid_params", reason, f"Send it to {commit}.", step)
    if preview.batch_id:
        reason = f"{preview_id} was written already, as {preview.batch_id}."
        raise Refusal("preview_used", reason, "Preview any further change anew.", call("journal", limit=10))
    if preview.expires < time.time():
        reason = f"{preview_id} has expired; a preview lasts {PREVIEW_SECONDS // 60} minutes."
        raise Refusal("preview_expired", reason, "Preview the change again.", _anew(preview))
    for edit in preview.plan.edits:
        writable_place(context.roots, edit.path)
        try:
            require_writable(edit)
        except Refusal as refusal:
            if refusal.code != "source_modified" or preview.made_by["tool"] == "edit_preview":
                raise  # A whole file's text must be made anew, or it would undo the other change.
            raise Refusal(
                refusal.code, refusal.reason, "Preview it again.", _anew(preview), **refusal.details
            ) from None
    if not context.arguments["confirm"]:
        hint = "Send the same id with confirm=true. The preview stays valid."
        step = context.retry(confirm=True)
        raise Refusal("confirmation_required", "Nothing was written, since confirm is not true.", hint, step)
    return preview


def after_writing(answer: _Answer, effects: Effects, path: str | None) -> _Answer:
    """Lead to what the change broke, or else to what it may have."""
    for fault in effects.syntax_errors:
        step = view_around(fault.file_path, line_of_syntax_error(fault.problem))
        return answer.then(step, "Read the syntax error", "blocked")
    for use in (*effects.broken_references, *effects.callers):
        step = view_around(use.file_path, use.line)
        is_broken = use in effects.broken_references
        hint = "Read the broken reference" if is_broken else "Check this caller"
        return answer.then(step, hint, "blocked" if effects.is_broken else "proving")
    if path is None:
        return answer.then(call("health"), "Check the graph")
    return answer.then(result_call(effects, path), "Read the result", "proving")


def result_call(effects: Effects, path: str | None) -> Call:
    """Shows a file that was written, from its first changed symbol on."""
    lines = (row.line for row in effects.changed_symbols if row.file_path == path and row.change != "removed")
    line = min(lines, default=1)
    return (
        call("view", file_path=path, offset=line - 1, limit=40) if line > 1 else call("view", file_path=path, limit=120)
    )


def batch_block(batch_id: str | None) -> Listing:
    undo = "Undo", call("undo", batch_id=batch_id)
    return Listing([Row(f"batch {batch_id}", button=undo, shown_note="keeps the old text")] if batch_id else [])


def _anew(preview: Preview) -> Call:
    is_short = len(str(preview.made_by)) < 1000
    return preview.made_by if is_short else call("help", tool_name=preview.made_by["tool"])
