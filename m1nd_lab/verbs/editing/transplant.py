"""Moving a function to another file: at once, or in two steps."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar

import msgspec
from pydantic import Field

from m1nd_lab.editing.moving import refusals
from m1nd_lab.editing.plans import FileDiff, Plan
from m1nd_lab.editing.previews import PREVIEW_SECONDS
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Prose, Row
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.editing.apply import Description, PreviewId
from m1nd_lab.verbs.editing.effects import Effects, Foreseen, diff_blocks
from m1nd_lab.verbs.editing.move_receipt import (
    Receipt,
    receipt_blocks,
    receipt_of,
    receipt_summary,
    unsearched_by,
)
from m1nd_lab.verbs.editing.move_request import planned_move
from m1nd_lab.verbs.editing.writing import after_writing, approval_of, batch_block, planned, previewed, write
from m1nd_lab.wording import clipped

Symbol = Annotated[str, Field(min_length=1, max_length=500)]

_EXAMPLE = {"symbol": "{movable}", "source_file": "{its_file}", "dest_file": "{other_file}"}
_OUTSIDE = "Code outside the project that imports it was not seen."
_TESTS_SHOWN = 5


class _Written(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"files": 1}

    batch_id: str | None
    reingested: bool
    effects: Effects
    files: list[FileDiff]

    def around(self, receipt: Receipt) -> list[Block]:
        changed = Prose.of_lines([f"Changed: {clipped(', '.join(receipt.files_changed), 600)}"], in_views=False)
        return [
            batch_block(self.batch_id),
            *_blocks(receipt, self.effects, [*diff_blocks(self.files, in_text=False), changed]),
        ]


_Answer = TypeVar("_Answer", bound=_Written)


if TYPE_CHECKING:
    _WithReceipt = _Written
else:  # A struct cannot have two bases with fields.
    _FIELDS = [(field.name, field.type) for field in msgspec.structs.fields(Receipt)]
    _WithReceipt = msgspec.defstruct("_WithReceipt", _FIELDS, bases=(_Written,), frozen=True, kw_only=True)


class Transplanted(_WithReceipt, frozen=True, kw_only=True):
    """The fields of a receipt, at the top level."""

    def blocks(self) -> list[Block]:
        return self.around(msgspec.convert(self, Receipt, from_attributes=True))


class TransplantCommitted(_Written, frozen=True, kw_only=True):
    preview_id: str
    receipt: Receipt

    def blocks(self) -> list[Block]:
        return self.around(self.receipt)


class TransplantPreviewed(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"files": 1}

    preview_id: str
    ttl_ms: int
    files: list[FileDiff]
    candidate: Receipt
    effects: Effects

    def blocks(self) -> list[Block]:
        return _blocks(self.candidate, self.effects, diff_blocks(self.files, in_text=True))


def _checked(context: Context) -> Foreseen:
    """The plan as the graph would take it in. It goes no further if it breaks what the receipt does not name."""
    move = planned_move(context, context.arguments)
    foreseen = context.once(Foreseen, lambda: Foreseen(context, move.plan))
    for fault in foreseen.effects.syntax_errors:
        reason = f"The move would leave {fault.file_path} with a {fault.problem}."
        raise refusals.unsafe(reason, "Move it with apply_batch.", fault.file_path, 1)
    reported = {row.file_path for row in move.moved.refs_unresolved}
    broken = (use for use in foreseen.review.broken_references if use.certainty == "certain")
    for use in (use for use in broken if use.file_path not in reported):
        reason = f"The move would break a reference in {use.file_path} that it cannot rewrite: {clipped(use.text, 80)}"
        raise refusals.unsafe(reason, "Import the function by name there first.", use.file_path, use.line)
    return foreseen


def rehearse(context: Context, asked: Mapping[str, Any]) -> None:
    """For a verb that offers a move: raise what `transplant_preview` would refuse it with."""
    trial = Context(context.engine, context.caller, context.verb, context.progress)
    trial.given = trial.arguments = asked
    _checked(trial)


def _move_plan(context: Context, _arguments: Mapping[str, Any]) -> Plan:
    _checked(context)
    return planned_move(context, context.arguments).plan


def _previewed_plan(context: Context, _arguments: Mapping[str, Any]) -> Plan:
    """Since the preview, a file outside it may have come to refer to the function, or a zone to be protected."""
    preview = previewed(context)
    today = planned_move(context, preview.made_by["arguments"]).plan.edits
    if differing := sorted({edit.path for edit in {*today} ^ {*preview.plan.edits}}):
        reason = f"Since the preview, what the move must do to {differing[0]} has changed, so nothing was written."
        raise Refusal("source_modified", reason, "Preview it again.", preview.made_by, file_path=differing[0])
    return preview.plan


@verb(
    example=_EXAMPLE,
    after="transplant_preview",
    stages=("edit",),
    cues="move function another file module relocate refactor fix imports",
    writes="source",
    approval=approval_of(_move_plan),
)
def transplant(
    context: Context,
    symbol: Symbol,
    source_file: PathRef,
    dest_file: PathRef,
    *,
    allow_protected: Description | None = None,
) -> Transplanted:
    """Move a top-level function to another file, and fix what refers to it.

    For Python and Rust. Its comments, imports and private helpers go with it. What could not be rewritten, such as a
    name in a string, is in `refs_unresolved`. The owner can take it back with `lab.undo(batch_id)`.

    Args:
        symbol: The function's name.
        source_file: The file that defines it.
        dest_file: A file of the same package or crate. It must exist.
        allow_protected: Your reason for changing a file that `ci/protected-zones.json` lists.
    """
    move, foreseen = planned_move(context, context.arguments), _checked(context)
    receipt, gaps = receipt_of(context, move, foreseen)
    return _written(context, move.plan, foreseen, receipt, gaps, Transplanted, **msgspec.structs.asdict(receipt))


@verb(
    example=_EXAMPLE,
    stages=("edit", "plan"),
    cues="preview dry run move function another file module diff",
    writes="session",
)
def transplant_preview(
    context: Context,
    symbol: Symbol,
    source_file: PathRef,
    dest_file: PathRef,
    *,
    allow_protected: Description | None = None,
) -> TransplantPreviewed:
    """What would moving this function change?

    Gives each file's diff and the receipt to be. It writes nothing, and `transplant_commit` takes its id once, within
    five minutes.

    Args:
        symbol: The function's name.
        source_file: The file that defines it.
        dest_file: A file of the same package or crate. It must exist.
        allow_protected: Your reason for changing a file that `ci/protected-zones.json` lists.
    """
    move, foreseen = planned_move(context, context.arguments), _checked(context)
    receipt, gaps = receipt_of(context, move, foreseen)
    answer = TransplantPreviewed(
        summary=receipt_summary("Would move", receipt),
        preview_id=context.engine.previews.add(context.caller, move.plan, context.retry()),
        ttl_ms=1000 * PREVIEW_SECONDS,
        files=foreseen.files,
        candidate=receipt,
        effects=foreseen.effects,
        what_is_missing=[*gaps, *foreseen.gaps],
    )
    step = call("transplant_commit", preview_id=answer.preview_id, confirm=True)
    is_doubtful = receipt.refs_unresolved or foreseen.effects.broken_references
    if is_doubtful or move.moved.gaps or unsearched_by(move).may_hold_uses:
        return answer.then(step, "Write it if nothing listed above stands in the way, then run the tests", "proving")
    return answer.then(step, "Write it", "ready_to_edit")


@verb(
    example={"preview_id": "pre_0123456789ab", "confirm": True},
    after="transplant_preview",
    stages=("edit",),
    cues="commit confirm write previewed move",
    writes="source",
    approval=approval_of(_previewed_plan),
)
def transplant_commit(context: Context, preview_id: PreviewId, *, confirm: bool = False) -> TransplantCommitted:
    """Write a previewed move.

    Nothing is written if any of its files has changed since the preview.

    Args:
        preview_id: The id that `transplant_preview` gave.
        confirm: Must be true.
    """
    plan = planned(context, _previewed_plan)
    foreseen = Foreseen(context, plan)
    receipt, gaps = receipt_of(context, planned_move(context, previewed(context).made_by["arguments"]), foreseen)
    further = {"preview_id": preview_id, "receipt": receipt}
    return _written(context, plan, foreseen, receipt, gaps, TransplantCommitted, **further)


def _written(
    context: Context,
    plan: Plan,
    foreseen: Foreseen,
    receipt: Receipt,
    gaps: list[str],
    answer_type: type[_Answer],
    /,
    **further: Any,
) -> _Answer:
    written = write(context, plan)
    try:
        context.engine.skeletons.move_boundaries(receipt.files_changed)
    except Refusal as refusal:  # A refusal would say that nothing changed.
        gaps = [f"The blocks that it touched keep their boundary_version. {refusal}", *gaps]
    answer = answer_type(
        summary=receipt_summary("Moved", receipt),
        batch_id=written.batch_id,
        reingested=written.reingested,
        effects=foreseen.effects,
        files=foreseen.files,
        what_is_missing=[*written.gaps, *gaps, *foreseen.gaps, _OUTSIDE],
        **further,
    )
    if foreseen.effects.is_broken:
        return after_writing(answer, foreseen.effects, None)
    for row in receipt.refs_unresolved:
        step = call("view", file_path=row.file_path, offset=max(0, row.line - 6), limit=15)
        return answer.then(step, "Check what was not rewritten", "proving")
    after, dest = foreseen.after.snapshot, receipt.files_changed[1]
    nodes = [after.nodes[node] for node in after.in_file(dest)]
    node = next((node for node in nodes if node.qualname == receipt.moved_symbol), nodes[0])
    step = call("view", file_path=dest, offset=node.line_start - 1, limit=min(60, node.line_end - node.line_start + 1))
    return answer.then(step, "Read it in its new place", "proving")


def _blocks(receipt: Receipt, effects: Effects, diff: list[Block]) -> list[Block]:
    """Callers are left out, since a move changes nothing for them but an import."""

    def listing(name: str, title: str, rows: list[Row]) -> Listing:
        return Listing(rows, f"{title} ({effects.totals[name] or 0:,})")

    broken = listing(
        "broken_references", "Broken references", [u.row(shows_code=True) for u in effects.broken_references]
    )
    tests = listing("tests", "Test files to run", [tests.row() for tests in effects.tests[:_TESTS_SHOWN]])
    return [*receipt_blocks(receipt), broken, *diff, tests]
