"""Reshaping a candidate, and telling others that one is at it."""

import time
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.investigation.skeleton.keeping import revised
from m1nd_lab.investigation.skeleton.proposing import measured
from m1nd_lab.investigation.skeleton.records import MOST_BLOCKS, BlockStore, Curator, Lease
from m1nd_lab.investigation.skeleton.reshaping import Draft
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef, Seq
from m1nd_lab.verbs.blocks.access import (
    SNAPSHOT,
    BlockId,
    BlockIds,
    Change,
    approval_of,
    commit,
    curation,
    repository_files,
    stored,
)
from m1nd_lab.verbs.blocks.charting import chart_of, rows_of
from m1nd_lab.verbs.blocks.overview import Mapped, gaps_of, led_on, standing
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, Fields, verb
from m1nd_lab.wording import clipped, counted

_LEASE_SECONDS = 900


class SplitBy(Fields):
    paths: Annotated[list[Annotated[list[PathRef], Field(max_length=1000), ONE_OR_MORE]], Field(max_length=MOST_BLOCKS)]


class Op(Fields):
    model_config = ConfigDict(serialize_by_alias=True)

    op: Literal["rename", "merge", "split", "move_member", "resolve_seam", "assign_unmapped"]
    block_id: BlockId | None = None
    name: str | None = None
    purpose: str | None = None
    into: BlockId | None = None
    block_ids: BlockIds | None = None
    by: SplitBy | None = None
    path: PathRef | None = None
    from_: Annotated[BlockId | None, Field(alias="from")] = None
    to: BlockId | None = None
    resolution: str | None = None


class Reshaped(Mapped, frozen=True, kw_only=True):
    ops_applied: int
    store: BlockStore


class Leased(Answer, frozen=True, kw_only=True):
    state: Literal["acquired", "refreshed", "released", "already_free"]
    curating_by: str | None
    curating_until: str | None

    def blocks(self) -> list[Block]:
        return []


def _reshaping(context: Context) -> Change:
    store, files, ops = stored(context), repository_files(context), context.arguments["ops"]
    if store.skeleton.state != "candidate":
        step = call("skeleton_candidate", expected_store_version=store.store_version)
        raise Refusal("skeleton_not_candidate", "The map is ratified.", "Propose a revision beside it.", step)
    draft = Draft(store.blocks, files, (context.arguments["by"] or "owner") if context.caller.is_owner else "runner")
    for index, op in enumerate(ops):
        try:
            draft.apply(op.model_dump(exclude_none=True))
        except ValueError as error:
            cause = (
                "a name is one line of 1 to 120 characters" if "`$.name`" in str(error) else clipped(str(error), 800)
            )
            reason = f"ops[{index}] ({op.op}) fails: {cause}."
            raise Refusal(
                "invalid_params", reason, "No op was applied. Mend this one.", SNAPSHOT, op_index=index
            ) from None
    kinds = ", ".join(f"{count} × {name}" for name, count in Counter(op.op for op in ops).items())
    blocks = measured(draft.blocks(), context.snapshot, files)
    after = store if blocks == store.blocks else revised(store, blocks)
    return Change(store, after, f"Editing the candidate map ({kinds})")


@verb(
    example={"expected_store_version": 1, "ops": [{"op": "rename", "block_id": "tests", "name": "Test suite"}]},
    after="skeleton_candidate",
    cues="reshape merge split candidate blocks skeleton seam unmapped",
    writes="store",
    approval=approval_of(_reshaping),
)
def candidate_edit(
    context: Context,
    expected_store_version: Seq,
    ops: Annotated[list[Op], Field(min_length=1, max_length=MOST_BLOCKS), ONE_OR_MORE],
    *,
    by: Curator | None = None,
) -> Reshaped:
    """Rename, merge or split the blocks of a candidate map.

    The ops run in order, and all or none is applied. A `path` may be a file, a folder or a glob.

    Args:
        expected_store_version: The version that you read.
        ops: Objects keyed by `op`. rename {block_id, name, purpose}; merge {into, block_ids}; split {block_id, by:
            {paths: lists of globs that share no file and leave none out}}; move_member {path, from, to};
            resolve_seam {path, resolution: "both" or "primary:<block_id>"}; assign_unmapped {path, block_id}.
        by: Who is recorded as having named a block. An agent is always `runner`.
    """
    change = commit(context, _reshaping)
    store, was = change.after, change.before.blocks if change.before else []
    answer = Reshaped(
        summary=f"Applied {counted(len(ops), 'edit')}. {standing(store)}",
        store_version=store.store_version,
        block_count=len(store.blocks),
        overview=rows_of(context, [block for block in store.blocks if block not in was]),
        charts=[chart_of(context, store.blocks, store.store_version)],
        ops_applied=len(ops),
        store=store,
        what_is_missing=gaps_of(context, store),
    )
    return led_on(answer, store)


def _next_lease(context: Context, held: Lease | None) -> Lease | None:
    caller, action = context.caller, context.arguments["action"]
    is_others = held and (held.author, held.client) != (caller.author, caller.client)
    if held and is_others and not (caller.is_owner and action == "release"):
        holder, until = signed(held), timestamp(held.until)
        hint = "Wait, or agree with them. The lease blocks no edit."
        raise Refusal("lease_held", curation(held), hint, SNAPSHOT, curating_by=holder, curating_until=until)
    if action == "refresh" and not held:
        raise Refusal(
            "invalid_params", "You hold no lease to refresh.", "Acquire one.", context.retry(action="acquire")
        )
    until_then = time.time() + (context.arguments["ttl_secs"] or _LEASE_SECONDS)
    return None if action == "release" else Lease(caller.author, caller.client, until_then)


def _need_to_lease(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    stored(context)
    lease = _next_lease(context, context.engine.skeletons.lease())
    return Need("scoped", f"Marking the map as curated by {signed(lease)}") if lease else None


@verb(
    example={"action": "acquire"},
    after="skeleton_candidate",
    cues="lease curating candidate blocks skeleton",
    writes="store",
    needs_graph=False,
    approval=Approval("acquire and refresh", _need_to_lease),
)
def candidate_lease(
    context: Context,
    action: Literal["acquire", "refresh", "release"],
    *,
    ttl_secs: Annotated[int, Field(ge=1, le=86_400)] | None = None,
) -> Leased:
    """Tell others that you are curating the map of blocks.

    It is advice only: no edit waits for it, and the map's version stays. The owner can release anyone's lease.

    Args:
        action: Take the lease, extend yours, or give it up.
        ttl_secs: How long it lasts from now. By default 900.
    """
    stored(context)
    was_held = context.engine.skeletons.lease()
    lease = context.engine.skeletons.change_lease(lambda held: _next_lease(context, held))
    if lease is None:
        state: Literal["released", "already_free"] = "released" if was_held else "already_free"
        answer = Leased(summary="Nobody curates the map now.", state=state, curating_by=None, curating_until=None)
    else:
        answer = Leased(
            summary=curation(lease),
            state="acquired" if action == "acquire" else "refreshed",
            curating_by=lease.author,
            curating_until=timestamp(lease.until),
        )
    return answer.then(SNAPSHOT, "See the map")
