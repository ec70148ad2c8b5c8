"""What the verbs of the map share: the files, the stored map, and the one way to change it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as with_fields
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from pydantic import Field

from m1nd_lab.investigation.authority import Floor, Need
from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.skeleton.keeping import Baselines
from m1nd_lab.investigation.skeleton.membership import hash_of
from m1nd_lab.investigation.skeleton.records import MOST_BLOCKS, BlockStore, Lease, SystemBlock
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.file_sets import FileSet
from m1nd_lab.source.listing import list_files
from m1nd_lab.source.roots import Roots
from m1nd_lab.verbs.arguments import ONE_OR_MORE
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval
from m1nd_lab.verbs.session.ingest import project_root
from m1nd_lab.wording import clipped, quoted

BlockId = Annotated[str, Field(max_length=200)]
BlockIds = Annotated[list[BlockId], Field(min_length=1, max_length=MOST_BLOCKS), ONE_OR_MORE]

SNAPSHOT: Call = call("system_blocks_snapshot")


@dataclass(frozen=True)
class Change:
    """A write, worked out but not stored. `effect` is what the owner is asked to approve."""

    before: BlockStore | None
    after: BlockStore
    effect: str
    floor: Floor = "scoped"
    baselines: Baselines | None = None
    rests_on: Mapping[str, str] = field(default_factory=dict)  # What else must stay as it is, with its hash.


Planner = Callable[[Context], Change]


def approval_of(plan: Planner) -> Approval:
    """A call that would be refused never reaches the owner, and an approval holds only for the map as it was."""

    def need(context: Context, _arguments: Mapping[str, Any]) -> Need | None:
        change = context.once(plan, lambda: plan(context))
        touches = {"the map of blocks": hash_of([msgspec.json.encode(change.before).decode()]), **change.rests_on}
        return None if change.after is change.before else Need(change.floor, change.effect, touches)

    return Approval("every change of the map", need)


def commit(context: Context, plan: Planner) -> Change:
    change, skeletons = context.once(plan, lambda: plan(context)), context.engine.skeletons
    if change.after is not change.before and not skeletons.swap(change.before, change.after, change.baselines):
        raise conflict(skeletons.current(), "The map changed during this call")
    return change


def repository_files(context: Context) -> FileSet:
    """Unlike the graph, these include dotfiles and binary files, and no other root."""
    root = with_fields(project_root(context), include_dotfiles=True)
    return context.once(FileSet, lambda: FileSet(list_files(Roots(context.roots.state, (root,))).files))


def stored(context: Context) -> BlockStore:
    """The map, at the version that the call quotes if it takes one."""
    store = context.engine.skeletons.current()
    if store is None:
        hint = "Propose one with skeleton_candidate, or load one with system_blocks_seed_import."
        raise Refusal("no_store", "There is no map of blocks yet.", hint, call("skeleton_candidate"))
    expected = context.arguments.get("expected_store_version", store.store_version)
    if expected != store.store_version:
        cause = "A map exists and no version was quoted" if expected is None else f"Version {expected} was quoted"
        raise conflict(store, cause)
    return store


def conflict(store: BlockStore | None, cause: str) -> Refusal:
    version = store and store.store_version
    hint = "Read the map again, then retry with its store_version as expected_store_version."
    return Refusal("conflict", f"{cause}: it is at version {version}.", hint, SNAPSHOT, store_version=version)


def blocks_named(store: BlockStore, block_ids: Sequence[str]) -> list[SystemBlock]:
    by_id = {block.block_id: block for block in store.blocks}
    for unknown in (block_id for block_id in block_ids if block_id not in by_id):
        hint = "Use one of these ids." if by_id else "The map is empty."
        raise Refusal("unknown_block", f"There is no block {quoted(unknown)}.", hint, SNAPSHOT, candidates=list(by_id))
    return [by_id[block_id] for block_id in dict.fromkeys(block_ids)]


def names_of(blocks: Sequence[SystemBlock]) -> str:
    return clipped(", ".join(block.name for block in blocks), 400)


def curation(lease: Lease) -> str:
    return f"{signed(lease)} curates the map until {datetime.fromtimestamp(lease.until, UTC):%d %b, %H:%M} UTC."
