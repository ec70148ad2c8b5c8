"""Reading a map that somebody wrote."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from m1nd_lab.investigation.skeleton.keeping import settled
from m1nd_lab.investigation.skeleton.membership import check_pattern, check_relative
from m1nd_lab.investigation.skeleton.receipts import check_evidence
from m1nd_lab.investigation.skeleton.records import MOST_MEMBERS, SEED_SCHEMA, BlockStore, Seed, SystemBlock

_APPROVED = ("ratified", "drifted")
_HIGHEST_VERSION = 2**52  # Half of what a `Version` holds. A map that outgrew that could not be read again.


def store_from(text: str, *, by_owner: bool) -> BlockStore:
    """Raises ValueError with what is wrong. Only the owner's seed can bring ratified blocks and fresh receipts."""
    try:
        data: Any = msgspec.json.decode(text.removeprefix("\ufeff"))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if isinstance(data, dict) and data.get("schema") != SEED_SCHEMA:
        raise ValueError(f"its schema is {data.get('schema')!r:.60}, not {SEED_SCHEMA}")
    seed = msgspec.convert(data, Seed)
    _check(seed)
    blocks = [_as_owners(block) if by_owner else _as_candidate(block) for block in seed.blocks]
    skeleton = seed.skeleton if by_owner else replace(seed.skeleton, ratification=None)
    return settled(BlockStore(**asdict(replace(seed, blocks=blocks, skeleton=skeleton))))


def _check(seed: Seed) -> None:
    check_relative(seed.repo.root)
    if sum(len(block.membership) for block in seed.blocks) > MOST_MEMBERS:
        raise ValueError(f"it has more than {MOST_MEMBERS:,} members: name folders, not files")
    if max([seed.skeleton.version, *(block.boundary_version for block in seed.blocks)]) > _HIGHEST_VERSION:
        raise ValueError("one of its versions has no room to grow")
    for block_id, count in Counter(block.block_id for block in seed.blocks).most_common(1):
        if count > 1:
            raise ValueError(f"{count} blocks have the id {block_id!r:.200}")
    for block in seed.blocks:
        try:
            for pattern in (*(member.path for member in block.membership), *block.unmapped_residue):
                check_pattern(pattern)
            for receipt in block.receipts:
                check_evidence(receipt, datetime.now(UTC))
        except ValueError as error:
            raise ValueError(f"in the block {block.block_id}, {error}") from None


def _as_owners(block: SystemBlock) -> SystemBlock:
    """A block's state says whether it is ratified, and its `membership_source` follows."""
    if (block.state if block.is_live else block.state_before_archive) in _APPROVED:
        return replace(block, membership_source="ratified")
    return replace(block, membership_source="manual") if block.is_ratified and block.state == "candidate" else block


def _as_candidate(block: SystemBlock) -> SystemBlock:
    meta = block.candidate_meta
    return replace(
        block,
        state="candidate" if block.is_live else "archived",
        state_before_archive=None,
        membership_source="manual" if block.is_ratified else block.membership_source,
        receipts=[replace(receipt, content_hash=None) for receipt in block.receipts],
        candidate_meta=replace(meta, named_by="runner") if meta and meta.named_by == "owner" else meta,
    )
