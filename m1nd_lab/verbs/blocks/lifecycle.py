"""Ratifying, archiving and deleting blocks."""

import time
from typing import Annotated, Literal

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.investigation.skeleton.keeping import revised, with_changed
from m1nd_lab.investigation.skeleton.records import BlockStore, Ratification, SystemBlock
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.git import head_of
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.block_maps import renaming
from m1nd_lab.text.blocks import Block
from m1nd_lab.verbs.arguments import Name, Seq
from m1nd_lab.verbs.blocks.access import (
    SNAPSHOT,
    BlockId,
    BlockIds,
    Change,
    approval_of,
    blocks_named,
    commit,
    names_of,
    stored,
)
from m1nd_lab.verbs.blocks.charting import chart_of, rows_of
from m1nd_lab.verbs.blocks.overview import Mapped, gaps_of, led_on, standing
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.session.ingest import project_root
from m1nd_lab.wording import counted


class Ratified(Mapped, frozen=True, kw_only=True):
    ratified_block_ids: list[str]
    skeleton_state: str
    ratified_at: str | None


class Archived(Answer, frozen=True, kw_only=True):
    changed_block_ids: list[str]
    mode: str
    store_version: int

    def blocks(self) -> list[Block]:
        return []


class Deleted(Answer, frozen=True, kw_only=True):
    deleted_block_id: str
    receipts_removed: int
    store_version: int

    def blocks(self) -> list[Block]:
        return []


def _chosen(store: BlockStore, block_ids: list[str] | None) -> list[SystemBlock]:
    return blocks_named(store, block_ids) if block_ids else store.live


def _ratifying(context: Context) -> Change:
    store, arguments = stored(context), context.arguments
    blocks, version = _chosen(store, arguments["block_ids"]), store.store_version
    if not blocks:
        raise Refusal("invalid_params", "The map has no live block.", "Restore one, or propose a map.", SNAPSHOT)
    if archived := [block.block_id for block in blocks if not block.is_live]:
        step = call("system_blocks_archive", expected_store_version=version, block_ids=archived, mode="restore")
        raise Refusal("invalid_params", f"{archived[0]} is archived.", "Restore it first.", step)
    if unnamed := [block for block in blocks if block.is_provisional]:
        reason = f"These names are still provisional: {names_of(unnamed)}."
        step = renaming(version, [(block.block_id, block.name) for block in unnamed])
        raise Refusal("provisional_name", reason, "Rename each with candidate_edit. The same name will do.", step)
    record = Ratification(
        arguments["ratifier"], timestamp(time.time()), arguments["ratified_via"],
        (head_of(project_root(context).path) or (None, None))[1],
        None if context.caller.is_owner else signed(context.caller),
    )  # fmt: skip
    changed = [replace(block, state="ratified", membership_source="ratified") for block in blocks]
    after = revised(replace(store, skeleton=replace(store.skeleton, ratification=record)), with_changed(store, changed))
    return Change(store, after, f"Ratifying {counted(len(blocks), 'block')} ({names_of(blocks)})", "sovereign")


@verb(
    example={"expected_store_version": 2, "ratifier": "owner", "block_ids": ["tests"]},
    after="candidate_edit",
    cues="ratify approve sign system blocks skeleton",
    writes="store",
    approval=approval_of(_ratifying),
)
def system_blocks_ratify(
    context: Context,
    expected_store_version: Seq,
    ratifier: Annotated[Name, Field(pattern=r"^[^\x00-\x1f]*[^\x00-\x20][^\x00-\x1f]*$", max_length=64)],
    *,
    block_ids: BlockIds | None = None,
    ratified_via: Name | None = None,
) -> Ratified:
    """Approve the map of blocks, as the owner.

    No grant covers it. A ratified block can no longer be edited, and the map is ratified once all live blocks are.

    Args:
        expected_store_version: The version that you read.
        ratifier: The name to record.
        block_ids: The blocks to ratify. By default all that are not archived.
        ratified_via: Where it was decided. It is recorded, and confers no authority.
    """
    store = commit(context, _ratifying).after
    blocks, record = _chosen(store, block_ids), store.skeleton.ratification
    answer = Ratified(
        summary=f"Ratified {blocks[0].name if len(blocks) == 1 else counted(len(blocks), 'block')}. {standing(store)}",
        store_version=store.store_version,
        block_count=len(store.blocks),
        overview=rows_of(context, blocks),
        charts=[chart_of(context, store.blocks, store.store_version)],
        ratified_block_ids=[block.block_id for block in blocks],
        skeleton_state=store.skeleton.state,
        ratified_at=record.ratified_at if record else None,
        what_is_missing=gaps_of(context, store),
    )
    return led_on(answer, store)


def _archiving(context: Context) -> Change:
    store, is_archiving = stored(context), context.arguments["mode"] == "archive"
    changed = [
        replace(block, state="archived", state_before_archive=block.state)
        if is_archiving
        else replace(block, state=block.state_before_archive or "candidate", state_before_archive=None)
        for block in blocks_named(store, context.arguments["block_ids"])
        if block.is_live == is_archiving
    ]
    after = revised(store, with_changed(store, changed)) if changed else store
    return Change(store, after, f"{'Archiving' if is_archiving else 'Restoring'} the blocks {names_of(changed)}")


@verb(
    example={"expected_store_version": 1, "block_ids": ["tests"], "mode": "archive"},
    after="skeleton_candidate",
    cues="archive retire restore system blocks",
    writes="store",
    needs_graph=False,
    approval=approval_of(_archiving),
)
def system_blocks_archive(
    context: Context, expected_store_version: Seq, block_ids: BlockIds, mode: Literal["archive", "restore"]
) -> Archived:
    """Retire blocks, or bring them back.

    An archived block holds no files and keeps its receipts. It is restored to the state that it had.

    Args:
        expected_store_version: The version that you read.
        block_ids: The blocks.
        mode: Which way.
    """
    change = commit(context, _archiving)
    changed = [block for block in change.after.blocks if change.before and block not in change.before.blocks]
    done = f"{mode.capitalize()}d {names_of(changed)}." if changed else f"None of them was left to {mode}."
    return Archived(
        summary=f"{done} {standing(change.after)}",
        changed_block_ids=[block.block_id for block in changed],
        mode=mode,
        store_version=change.after.store_version,
    ).then(SNAPSHOT, "See the map")


def _deleting(context: Context) -> Change:
    store = stored(context)
    (block,) = blocks_named(store, [context.arguments["block_id"]])
    loss = f"the block {block.name} and its {counted(len(block.receipts), 'receipt')}"
    if not context.arguments["force"]:
        ids = [block.block_id]
        step = call("system_blocks_archive", expected_store_version=store.store_version, block_ids=ids, mode="archive")
        hint = "Archive it instead, which can be undone, or pass force=true."
        raise Refusal("invalid_params", f"This would remove {loss} for good.", hint, step)
    after = revised(store, [other for other in store.blocks if other is not block])
    return Change(store, after, f"Deleting {loss} for good", "sovereign")


@verb(
    example={"expected_store_version": 1, "block_id": "tests", "force": True},
    after="skeleton_candidate",
    cues="delete system block permanently",
    writes="store",
    needs_graph=False,
    approval=approval_of(_deleting),
)
def system_blocks_delete(
    context: Context, expected_store_version: Seq, block_id: BlockId, *, force: bool = False
) -> Deleted:
    """Remove a block and its receipts from the map for good.

    No grant covers it. The block's files are not touched.

    Args:
        expected_store_version: The version that you read.
        block_id: The block.
        force: Must be true.
    """
    change = commit(context, _deleting)
    (block,) = blocks_named(change.before or change.after, [block_id])
    return Deleted(
        summary=f"Deleted {block.name} and its {counted(len(block.receipts), 'receipt')}. {standing(change.after)}",
        deleted_block_id=block_id,
        receipts_removed=len(block.receipts),
        store_version=change.after.store_version,
    ).then(SNAPSHOT, "See the map")
