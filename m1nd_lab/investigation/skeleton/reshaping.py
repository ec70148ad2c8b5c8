"""The operations on a candidate map. Each raises ValueError with the reason if it cannot be done."""

from collections.abc import Mapping, Set
from functools import reduce
from typing import Annotated, Any

import msgspec
from msgspec import Meta, field
from msgspec.structs import replace

from m1nd_lab.investigation.skeleton.membership import check_pattern, files_of, free_id, members_without
from m1nd_lab.investigation.skeleton.records import (
    MOST_BLOCKS,
    MOST_RECEIPTS,
    CandidateMeta,
    Curator,
    Label,
    Member,
    MemberRole,
    Pattern,
    Purpose,
    ReceiptContract,
    Sockets,
    Strict,
    SystemBlock,
)
from m1nd_lab.source.file_sets import FileSet


class _Op(Strict, frozen=True, tag_field="op"):
    pass


class _Rename(_Op, frozen=True, tag="rename"):
    block_id: str
    name: Label | None = None
    purpose: Purpose | None = None


class _Merge(_Op, frozen=True, tag="merge"):
    into: str
    block_ids: list[str]


class _Groups(Strict, frozen=True):
    paths: Annotated[list[list[Pattern]], Meta(min_length=2)]


class _Split(_Op, frozen=True, tag="split"):
    block_id: str
    by: _Groups


class _Move(_Op, frozen=True, tag="move_member"):
    path: Pattern
    to: str
    source: str = field(name="from")


class _Seam(_Op, frozen=True, tag="resolve_seam"):
    path: Pattern
    resolution: str


class _Assign(_Op, frozen=True, tag="assign_unmapped"):
    path: Pattern
    block_id: str


class Draft:
    """Blocks that are being reshaped. Nothing is stored."""

    def __init__(self, blocks: list[SystemBlock], files: FileSet, curator: Curator) -> None:
        self._before = {block.block_id: block for block in blocks}
        self._blocks = dict(self._before)
        self._files = files
        self._curator = curator

    def apply(self, op: Mapping[str, Any]) -> None:
        match msgspec.convert(op, _Rename | _Merge | _Split | _Move | _Seam | _Assign):
            case _Rename(block_id, name, purpose):
                self._rename(self._open(block_id), name, purpose)
            case _Merge(into, block_ids):
                self._merge(
                    self._open(into), [self._open(other) for other in dict.fromkeys(block_ids) if other != into]
                )
            case _Split(block_id, by):
                self._split(self._open(block_id), by.paths)
            case _Move(path, to, source):
                self._move(path, self._open(source), self._open(to))
            case _Seam(path, resolution):
                self._resolve(self._matching(path), resolution)
            case _Assign(path, block_id):
                self._assign(path, self._open(block_id))

    def blocks(self) -> list[SystemBlock]:
        """Those whose members have changed get a new `boundary_version`."""
        return [
            replace(block, boundary_version=old.boundary_version + 1)
            if (old := self._before.get(block.block_id)) and old.membership != block.membership
            else block
            for block in self._blocks.values()
        ]

    def _open(self, block_id: str) -> SystemBlock:
        if (block := self._blocks.get(block_id)) is None:
            raise ValueError(f"there is no block {block_id!r:.200} (the ids: {', '.join(self._blocks)})")
        if block.is_ratified or not block.is_live:
            raise ValueError(f"{block_id} is {block.state}, and only candidates are edited")
        return block

    def _matching(self, pattern: str) -> set[str]:
        check_pattern(pattern)
        if not (paths := self._files.matching(pattern)):
            raise ValueError(f"{pattern!r:.200} matches no file")
        return set(paths)

    def _holders(self, paths: Set[str]) -> list[SystemBlock]:
        return [block for block in self._blocks.values() if block.is_live and files_of(block, self._files) & paths]

    def _take(self, block_id: str, paths: Set[str]) -> None:
        block = self._blocks[block_id]
        self._blocks[block_id] = replace(block, membership=members_without(block, paths, self._files))

    def _give(self, block_id: str, paths: Set[str], role: MemberRole) -> None:
        self._take(block_id, paths)
        block, given = self._blocks[block_id], [Member(path, role) for path in self._files.patterns_for(paths)]
        self._blocks[block_id] = replace(block, membership=[*block.membership, *given])

    def _rename(self, block: SystemBlock, name: str | None, purpose: str | None) -> None:
        if name is None and purpose is None:
            raise ValueError("it has neither a name nor a purpose")
        if name is not None:
            name = name.strip()
            if twin := next((b for b in self._blocks.values() if b.name == name and b is not block), None):
                raise ValueError(f"{twin.block_id} already has the name {name!r:.200}")
            meta = block.candidate_meta or CandidateMeta(self._curator, needs_owner_naming=False)
            block = replace(
                block, name=name, candidate_meta=replace(meta, named_by=self._curator, needs_owner_naming=False)
            )
        self._blocks[block.block_id] = block if purpose is None else replace(block, purpose=purpose)

    def _merge(self, into: SystemBlock, others: list[SystemBlock]) -> None:
        if not others:
            raise ValueError("block_ids names no other block")
        parts, members = (into, *others), dict[str, Member]()
        for member in (member for part in parts for member in part.membership):
            first = members.get(member.path, member)
            members[member.path] = replace(first, optional=first.optional and member.optional)
        self._blocks[into.block_id] = replace(
            into,
            membership=list(members.values()),
            sockets=reduce(Sockets.joined, (part.sockets for part in parts)),
            receipt_contract=reduce(ReceiptContract.joined, (part.receipt_contract for part in parts)),
            # Those of the others can never be fresh here, so they are the first to go.
            receipts=[receipt for part in (*others, into) for receipt in part.receipts][-MOST_RECEIPTS:],
            unmapped_residue=list(dict.fromkeys(path for part in parts for path in part.unmapped_residue)),
        )
        for other in others:
            del self._blocks[other.block_id]

    def _split(self, block: SystemBlock, groups: list[list[str]]) -> None:
        """The first part keeps the block's id, name and receipts. Every part needs the proof that the block did."""
        if len(self._blocks) + len(groups) - 1 > MOST_BLOCKS:
            raise ValueError(f"a map holds at most {MOST_BLOCKS} blocks")
        own, seen, parts = files_of(block, self._files), set[str](), []
        for number, patterns in enumerate(groups):
            part = {path for pattern in patterns for path in self._matching(pattern)} & own
            if not part:
                raise ValueError(f"group {number} matches no file of {block.block_id}")
            if part & seen:
                raise ValueError(f"{min(part & seen)} is in two groups")
            seen |= part
            parts.append(part)
        if left := own - seen:
            raise ValueError(f"the groups leave out {len(left):,} of the block's files, such as {min(left)}")
        self._take(block.block_id, own - parts[0])
        for number, part in enumerate(parts[1:], 2):
            name = f"{block.name[:100]} {number}"
            block_id = free_id(name, [*self._blocks, *self._before])
            members = [m for m in members_without(block, own - part, self._files) if self._files.matching(m.path)]
            meta = CandidateMeta("heuristic", needs_owner_naming=True)
            self._blocks[block_id] = SystemBlock(
                block_id, name, kind=block.kind, membership=members, receipt_contract=block.receipt_contract,
                candidate_meta=meta,
            )  # fmt: skip

    def _move(self, pattern: str, source: SystemBlock, target: SystemBlock) -> None:
        paths = self._matching(pattern) & files_of(source, self._files)
        if not paths:
            holders = ", ".join(block.block_id for block in self._holders(self._matching(pattern))) or "no block"
            raise ValueError(f"{pattern!r:.200} is in {holders}, not in {source.block_id}")
        if source is target:
            raise ValueError("from and to are the same block")
        role = next(
            member.role for member in source.membership if not paths.isdisjoint(self._files.matching(member.path))
        )
        self._take(source.block_id, paths)
        self._give(target.block_id, paths, role)

    def _resolve(self, paths: set[str], resolution: str) -> None:
        held = {block.block_id: files_of(block, self._files) & paths for block in self._holders(paths)}
        seams = {path for path in paths if sum(path in own for own in held.values()) > 1}
        if not seams:
            raise ValueError(f"{min(paths)} is no seam: it is in {', '.join(held) or 'no block'} alone")
        held = {self._open(block_id).block_id: own & seams for block_id, own in held.items() if own & seams}
        if resolution not in (choices := ["both", *(f"primary:{block_id}" for block_id in held)]):
            raise ValueError(f"the resolution is one of {', '.join(choices)}")
        for block_id, own in held.items():
            if resolution == "both":
                self._give(block_id, own, "shared")
            elif resolution == f"primary:{block_id}":
                self._give(block_id, seams, "primary")
            else:
                self._take(block_id, own)

    def _assign(self, pattern: str, block: SystemBlock) -> None:
        paths = self._matching(pattern)
        holders = self._holders(paths)
        if not (free := paths.difference(*(files_of(holder, self._files) for holder in holders))):
            raise ValueError(f"{pattern!r:.200} is already in {holders[0].block_id}: use move_member")
        self._give(block.block_id, free, "primary")
