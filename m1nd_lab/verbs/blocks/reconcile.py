from typing import Annotated, ClassVar

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.investigation.skeleton.keeping import revised, with_changed
from m1nd_lab.investigation.skeleton.membership import check_relative, files_of, missing_members, owners_of
from m1nd_lab.investigation.skeleton.records import SystemBlock
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.file_sets import FileSet
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row, Status
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef, Seq
from m1nd_lab.verbs.blocks.access import SNAPSHOT, Change, approval_of, commit, repository_files, stored
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.wording import counted, first_of

_KEPT_PATHS, _SHOWN_PATHS = 100, 4


class Movement(Record, frozen=True):
    """`missing` are required members that match no file. Each list is cut, and `totals` has its true length."""

    block_id: str
    state: str
    boundary_version: int
    added: list[str]
    removed: list[str]
    missing: list[str]
    totals: dict[str, int]

    def row(self) -> Row:
        lists = [f"{name} {first_of(self[name], _SHOWN_PATHS, total)}" for name, total in self.totals.items() if total]
        status = Status(self.state, "warn" if self.state == "drifted" else "plain")
        note = f"{'; '.join(lists)} (boundary {self.boundary_version})"
        return Row(self.block_id, note=note, status=status)


class Reconciled(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"changes": 2, "unmapped": 1}

    store_version: int
    file_count: int
    changes: list[Movement]
    baselined_block_ids: list[str]
    unmapped: list[str]
    unmapped_total: int

    def blocks(self) -> list[Block]:
        rows = [Row("", path) for path in self.unmapped]
        unmapped = Listing(rows, f"In no block ({self.unmapped_total:,})", folded=bool(self.changes))
        return [Listing([change.row() for change in self.changes]), unmapped]


def _files(context: Context) -> FileSet:
    if (given := context.arguments["file_list"]) is None:
        return repository_files(context)
    try:
        for path in given:
            check_relative(path)
    except ValueError as error:
        hint = "Mend it, or leave the list out to use the repository's files."
        raise Refusal("invalid_params", f"file_list: {error}.", hint, context.retry(file_list=None)) from None
    return FileSet(path.removeprefix("./") for path in given)


def _reconciling(context: Context) -> Change:
    store, files, was = stored(context), _files(context), context.once(_files, context.engine.skeletons.baselines)
    now = {block.block_id: sorted(files_of(block, files)) for block in store.live}

    def today(block: SystemBlock) -> SystemBlock:
        has_moved = was.get(block.block_id, now[block.block_id]) != now[block.block_id]
        if block.state in ("ratified", "drifted") and block.kind == "scanned":
            block = replace(block, state="drifted" if missing_members(block, files) else "ratified")
        return replace(block, boundary_version=block.boundary_version + has_moved)

    blocks, baselines = with_changed(store, map(today, store.live)), {**was, **now}
    after = store if (blocks, baselines) == (store.blocks, was) else revised(store, blocks)
    source = (
        "the repository's files"
        if context.arguments["file_list"] is None
        else f"a list of {counted(len(files.paths), 'file')}"
    )
    return Change(store, after, f"Reconciling the map with {source}", baselines=baselines)


@verb(
    example={"expected_store_version": 1},
    after="skeleton_candidate",
    stages=("review",),
    cues="reconcile system blocks membership unmapped files boundary",
    writes="store",
    approval=approval_of(_reconciling),
)
def system_blocks_reconcile(
    context: Context,
    expected_store_version: Seq,
    *,
    file_list: Annotated[list[PathRef], Field(min_length=1, max_length=200_000), ONE_OR_MORE] | None = None,
) -> Reconciled:
    """Does the map of blocks still match the files?

    The first run notes each block's files. After that, a block that gains or loses a file gets a new
    `boundary_version`, and its receipts go stale. A ratified block is `drifted` while a required member is missing.

    Args:
        expected_store_version: The version that you read.
        file_list: All of the repository's files, from its root. By default those on disk that are not ignored.
    """
    change = commit(context, _reconciling)
    store, files, was = change.after, _files(context), context.once(_files, context.engine.skeletons.baselines)
    changes = []
    for block in store.live:
        now = files_of(block, files)
        old = set(was.get(block.block_id, now))
        lists = {"added": sorted(now - old), "removed": sorted(old - now), "missing": missing_members(block, files)}
        if any(totals := [len(paths) for paths in lists.values()]):
            added, removed, missing = (paths[:_KEPT_PATHS] for paths in lists.values())
            counts = dict(zip(lists, totals, strict=True))
            changes.append(
                Movement(block.block_id, block.state, block.boundary_version, added, removed, missing, counts)
            )
    owners, first = owners_of(store.live, files), [block.block_id for block in store.live if block.block_id not in was]
    unmapped = [path for path in files.paths if path not in owners]
    moved = sum(bool(each.added or each.removed) for each in changes)
    lacking = sum(bool(each.missing) for each in changes)
    parts = [f"{counted(moved, 'block')} gained or lost files"] * bool(moved)
    parts += [f"set the baseline of {counted(len(first), 'block')}"] * bool(first)
    parts = (parts or ["nothing moved"]) + [f"{counted(lacking, 'block')} with missing members"] * bool(lacking)
    told = f"{', '.join(parts)}; {len(unmapped):,} of {counted(len(files.paths), 'file')} in no block"
    answer = Reconciled(
        summary=f"{told[0].upper()}{told[1:]}. The store is at version {store.store_version}.",
        store_version=store.store_version,
        file_count=len(files.paths),
        changes=changes,
        baselined_block_ids=first,
        unmapped=unmapped[:_KEPT_PATHS],
        unmapped_total=len(unmapped),
    ).capped((_KEPT_PATHS, len(unmapped), "unmapped files"))
    if any(block.receipts for block in store.live):
        return answer.then(call("receipt_recompute"), "See which receipts still hold", "proving")
    return answer.then(SNAPSHOT, "See the map", "proving")
