"""The system's blocks as an answer holds them, and the calls that the owner makes on them."""

from collections.abc import Sequence

from m1nd_lab.refusal import Call, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.maps import MapLink


class BlockRow(Record, frozen=True):
    """`members` holds the first few of its `member_count` patterns."""

    block_id: str
    name: str
    purpose: str
    state: str
    is_provisional: bool
    is_editable: bool
    file_count: int
    members: list[str]
    member_count: int
    graph_cohesion: float | None
    largest_files: list[str] = []
    sockets: str = ""


class Tier(Record, frozen=True):
    """One row of the drawing. Arrows into one that is set `apart` are drawn only on request."""

    name: str
    block_ids: list[str]
    apart: bool = False


class Chart(Record, frozen=True):
    """All that the view draws. Its buttons quote `store_version`, so one on an outdated view changes nothing."""

    store_version: int
    rows: list[BlockRow]
    tiers: list[Tier]
    links: list[MapLink]


def renaming(version: int, names: Sequence[tuple[str, str]]) -> Call:
    """`names` pairs ids with names. Giving a block its generated name again is how that name is kept."""
    ops = [{"op": "rename", "block_id": block_id, "name": name} for block_id, name in names]
    return call("candidate_edit", expected_store_version=version, ops=ops)
