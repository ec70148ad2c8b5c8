"""Replacing one file: at once, or in two steps."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, TypeVar

from msgspec import convert
from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.editing.plans import FileDiff, Plan, edit_of, plan_of, text_of, writable_place
from m1nd_lab.editing.previews import PREVIEW_SECONDS
from m1nd_lab.editing.renaming.rechecking import Grounds, outdated_because
from m1nd_lab.editing.writer import KEPT_BATCHES, is_as_planned, modified, require_writable
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer, ProofState
from m1nd_lab.text.blocks import Block
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.editing.effects import Effects, Foreseen, SyntaxFault, diff_blocks, summary_of
from m1nd_lab.verbs.editing.writing import after_writing, approval_of, batch_block, planned, previewed, write
from m1nd_lab.verbs.reading.access import need_to_read
from m1nd_lab.wording import clipped, quoted

Description = Annotated[str, Field(max_length=2000)]
PreviewId = Annotated[str, Field(max_length=40)]

_EXAMPLE = {"file_path": "NOTES.md", "new_content": "# Notes\n"}


class Applied(Answer, frozen=True, kw_only=True):
    """`bytes_written` and the line counts are 0, and `batch_id` is null, if the content was there already."""

    paged: ClassVar = {"files": 1}

    batch_id: str | None
    bytes_written: int
    lines_added: int
    lines_removed: int
    reingested: bool
    updated_node_ids: list[str]
    proactive_insights: Effects
    files: list[FileDiff]

    def blocks(self) -> list[Block]:
        return [batch_block(self.batch_id), *diff_blocks(self.files, in_text=False), *self.proactive_insights.blocks()]


_Applied = TypeVar("_Applied", bound=Applied)


class Committed(Applied, frozen=True, kw_only=True):
    preview_id: str


class FileState(Record, frozen=True):
    content_hash: str | None
    file_exists: bool


class PreviewDiff(Record, frozen=True):
    unified_diff: str
    lines_added: int
    lines_removed: int


class Validation(Record, frozen=True):
    """`ready_to_commit` means that it changes something, and adds no syntax error."""

    candidate_is_empty: bool
    candidate_equals_source: bool
    ready_to_commit: bool
    syntax_errors: list[SyntaxFault]


class EditPreviewed(Answer, frozen=True, kw_only=True):
    preview_id: str
    ttl_ms: int
    file_path: str
    snapshot: FileState
    diff: PreviewDiff
    validation: Validation
    effects: Effects

    def blocks(self) -> list[Block]:
        diff = self.diff
        file = FileDiff(
            self.file_path, self.snapshot.content_hash, diff.lines_added, diff.lines_removed, diff.unified_diff
        )
        return self.effects.around(diff_blocks([file], in_text=True))


def _replacement(context: Context, arguments: Mapping[str, Any]) -> Plan:
    place = writable_place(context.roots, arguments["file_path"])
    edit = edit_of(place, arguments["new_content"])
    if edit.old != edit.new:
        require_writable(edit)
    return plan_of(f"{'Creating' if edit.old is None else 'Editing'} {place.path}", [edit], arguments["description"])


def _previewed_plan(context: Context, _arguments: Mapping[str, Any]) -> Plan:
    preview = previewed(context)
    if preview.made_by["tool"] == "rename" and preview.details:
        version, grounds = context.engine.indexer.work_tree(context.progress), convert(preview.details, Grounds)
        if cause := outdated_because(version, preview.plan, grounds, context.progress):
            reason = f"Since the preview, {cause}, so nothing was written."
            raise Refusal("source_modified", reason, "Preview it again.", preview.made_by)
    return preview.plan


def _need_to_preview(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    return need_to_read(context, writable_place(context.roots, arguments["file_path"]))


@verb(
    example=_EXAMPLE,
    after="edit_preview",
    stages=("edit",),
    cues="write save replace overwrite create file content",
    writes="source",
    approval=approval_of(_replacement),
)
def apply(
    context: Context,
    file_path: PathRef,
    new_content: str,
    *,
    description: Description | None = None,
    reingest: bool = True,
) -> Applied:
    """Replace one file's content.

    The file keeps its permissions, encoding and line ends. The owner can take it back with `lab.undo(batch_id)`.

    Args:
        file_path: The file. It is created if it does not exist.
        new_content: Its whole new text.
        description: Why, for the person who approves it.
        reingest: Whether a pinned graph takes the file in. Any other graph always does.
    """
    return _applied(context, planned(context, _replacement), Applied, reingest=reingest)


@verb(
    example=_EXAMPLE,
    stages=("edit", "plan"),
    cues="preview diff dry run try replacement before writing",
    writes="session",
    approval=Approval("a git-ignored file", _need_to_preview),
)
def edit_preview(
    context: Context, file_path: PathRef, new_content: str, *, description: Description | None = None
) -> EditPreviewed:
    """What would this replacement do?

    Gives the diff, the callers that it affects and the tests to run. It writes nothing, and `edit_commit` takes its id
    once, within five minutes.

    Args:
        file_path: The file. It need not exist.
        new_content: Its whole new text.
        description: Why, for the person who approves it.
    """
    place = writable_place(context.roots, file_path)
    edit = edit_of(place, new_content)
    plan = planned(context, _replacement)
    foreseen = Foreseen(context, plan)
    file = foreseen.files[0] if plan.edits else FileDiff(place.path, edit.base_hash, 0, 0, "")
    faults, is_empty = foreseen.effects.syntax_errors, not text_of(edit.new).strip()
    answer = EditPreviewed(
        summary=summary_of("Would change", foreseen) if plan.edits else f"{place.path} has this content already.",
        preview_id=context.engine.previews.add(context.caller, plan, context.retry()),
        ttl_ms=1000 * PREVIEW_SECONDS,
        file_path=place.path,
        snapshot=FileState(file.base_hash, edit.old is not None),
        diff=PreviewDiff(file.diff, file.lines_added, file.lines_removed),
        validation=Validation(is_empty, not plan.edits, bool(plan.edits) and not faults, faults),
        effects=foreseen.effects,
        what_is_missing=foreseen.gaps + ["The new content is empty."] * (is_empty and bool(plan.edits)),
    )
    if not answer.validation.ready_to_commit:
        step = call("view", file_path=place.path) if edit.old is not None else call("help", tool_name="edit_preview")
        return answer.then(step, "Read the file as it is", "blocked")
    is_doubtful = foreseen.effects.broken_references or foreseen.doubtful_syntax or foreseen.unparsed
    state: ProofState = "proving" if is_doubtful else "ready_to_edit"
    return answer.then(call("edit_commit", preview_id=answer.preview_id, confirm=True), "Write it", state)


@verb(
    example={"preview_id": "pre_0123456789ab", "confirm": True},
    after="edit_preview",
    stages=("edit",),
    cues="commit confirm write previewed",
    writes="source",
    approval=approval_of(_previewed_plan),
)
def edit_commit(context: Context, preview_id: PreviewId, *, confirm: bool = False, reingest: bool = True) -> Committed:
    """Write a previewed edit.

    Takes a preview of `edit_preview` or `rename`. Nothing is written if any of its files has changed since, or if the
    renamed symbol has a new user.

    Args:
        preview_id: The preview's id.
        confirm: Must be true.
        reingest: Whether a pinned graph takes the files in. Any other graph always does.
    """
    return _applied(context, planned(context, _previewed_plan), Committed, reingest=reingest, preview_id=preview_id)


@verb(example={"batch_id": "bat_0123456789ab"}, after="apply", writes="source", reach="widgets")
def undo(context: Context, batch_id: Annotated[str, Field(max_length=40)]) -> Applied:
    """Put back the files of a batch as they were.

    Args:
        batch_id: The batch.
    """
    batch = context.engine.writer.find(batch_id)
    if batch is None:
        hint = f"Take batch_id from the result of a write. The last {KEPT_BATCHES} can be undone."
        raise Refusal("invalid_params", f"There is no batch {quoted(batch_id)}.", hint, call("journal"))
    plan = batch.reversed()
    if changed := [edit for edit in plan.edits if not is_as_planned(edit)]:
        writer = context.engine.writer
        if (undoing := writer.undoing_of(batch)) and not writer.undoing_of(undoing):
            reason, hint = f"{batch_id} is already undone, by {undoing.batch_id}.", "Undo that batch to have it back."
            raise Refusal("nothing_to_change", reason, hint, call("journal", limit=10))
        reason = (
            f"{clipped(', '.join(edit.path for edit in changed), 300)} changed after {batch_id}; nothing was undone."
        )
        raise Refusal("source_modified", reason, "Undo the later batches first.", modified(changed[0]).next_call)
    answer = _applied(context, plan, Applied, reingest=True)
    batch.remove_empty_folders()
    return replace(answer, summary=answer.summary.replace("Wrote", f"Undid {batch_id} in", 1))


def _applied(context: Context, plan: Plan, answer_type: type[_Applied], *, reingest: bool, **further: Any) -> _Applied:
    foreseen = Foreseen(context, plan)
    written = write(context, plan, reingest=reingest)
    path = next((edit.path for edit in plan.edits if edit.new is not None), next(iter(plan.unchanged), None))
    answer = answer_type(
        summary=summary_of("Wrote", foreseen) if plan.edits else f"Nothing to write: {path} has this content already.",
        batch_id=written.batch_id,
        bytes_written=sum(len(edit.new or b"") for edit in plan.edits),
        lines_added=sum(file.lines_added for file in foreseen.files),
        lines_removed=sum(file.lines_removed for file in foreseen.files),
        reingested=written.reingested,
        updated_node_ids=[row.node_id for row in foreseen.review.changed_symbols],
        proactive_insights=foreseen.effects,
        files=foreseen.files,
        what_is_missing=[*written.gaps, *foreseen.gaps],
        **further,
    )
    return after_writing(answer, foreseen.effects, path)
