"""The rows of a comparison, and its before-and-after view."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Literal

from m1nd_lab.analysis.comparison import HOW_ORDER, Changed, Comparison, Coupling, How
from m1nd_lab.graph.model import Node
from m1nd_lab.source.roles import ROLE_ORDER, role_of
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Listing, Picture, Row, Table
from m1nd_lab.verbs.rows import NodeRow, node_fields
from m1nd_lab.wording import clipped, counted, place_of

MOST_ROWS = 500
Direction = Literal["new", "gone", "stronger", "weaker"]


class ChangedNode(NodeRow, frozen=True):
    """`before` and `after` are its heading on each side. The place of a removed node is where it was."""

    change: How
    before: str | None
    after: str | None
    moved_from: str | None = None
    moved_to: str | None = None


class CouplingChange(Record, frozen=True):
    """`was` and `now` count the distinct edges from the first file to the second."""

    pair: list[str]
    was: int
    now: int
    direction: Direction


def ranked(comparison: Comparison, changes: Iterable[Changed]) -> list[Changed]:
    """Product code first, and in it what is likeliest to break a caller."""

    def order(change: Changed) -> tuple[int, bool, int, str, int]:
        node = comparison.node(change)
        role = ROLE_ORDER.index(role_of(node.file_path))
        return role, node.language == "text", HOW_ORDER.index(change.how), node.file_path, node.line

    return sorted(changes, key=order)


def changed_rows(comparison: Comparison, changes: Sequence[Changed]) -> list[ChangedNode]:
    old, new = comparison.before.snapshot.nodes, comparison.after.snapshot.nodes
    came_from = {now: old[was].file_path for was, now in comparison.moves.items()}
    went_to = {was: new[now].file_path for was, now in comparison.moves.items()}
    return [
        ChangedNode(
            *node_fields(comparison.node(change)), change.how,
            _heading(old[change.before]) if change.before >= 0 else None,
            _heading(new[change.after]) if change.after >= 0 else None,
            came_from.get(change.after), went_to.get(change.before) if change.after < 0 else None,
        )
        for change in changes[:MOST_ROWS]
    ]  # fmt: skip


def changed_row(before: Node | None, after: Node, how: How) -> ChangedNode:
    return ChangedNode(*node_fields(after), how, _heading(before) if before else None, _heading(after))


def removed_row(node: Node) -> ChangedNode:
    return ChangedNode(*node_fields(node), "removed", _heading(node), None)


def coupling_rows(couplings: Sequence[Coupling]) -> list[CouplingChange]:
    return [
        CouplingChange(
            [source, target],
            was,
            now,
            "new" if not was else "gone" if not now else "stronger" if now > was else "weaker",
        )
        for source, target, was, now in couplings[:MOST_ROWS]
    ]


def caps(totals: Mapping[str, int]) -> list[tuple[int, int, str]]:
    """What `Answer.capped` takes, for lists that keep `MOST_ROWS` each."""
    return [(min(total, MOST_ROWS), total, name.replace("_", " ")) for name, total in totals.items()]


def tally(*counts: tuple[int, str, str]) -> str:
    """Such as `2 nodes added, 1 edge removed`, without the counts that are zero."""
    return ", ".join(f"{counted(number, noun)} {state}".strip() for number, noun, state in counts if number)


def before_and_after(before: str, after: str, *lists: Sequence[ChangedNode]) -> Picture:
    rows = [
        {
            "node_id": None if row.change == "removed" else row.node_id,
            "label": row.label,
            "place": place_of(row.file_path, row.line if row.kind != "file" else None),
            "path": row.file_path,
            "change": row.change,
            "before": row.before,
            "after": row.after,
            "note": _move(row),
        }
        for row in chain(*lists)
    ]
    return Picture("before_after", {"before": before, "after": after, "rows": rows})


def changed_listing(
    rows: Sequence[ChangedNode], title: str, total: int, *, says_how: bool = True, folded: bool = True
) -> Listing:
    listed = [
        Row(
            row.label, row.file_path, None if row.kind == "file" else row.line,
            None if row.change == "removed" else row.node_id, _note(row, says_how),
            shown_note="edited" if says_how and row.change == "body" else None,
        )
        for row in rows
    ]  # fmt: skip
    return Listing(listed, f"{title} ({total:,})", folded)


def coupling_table(rows: Sequence[CouplingChange], total: int) -> Table:
    cells = [(row.pair[0], row.pair[1], row.was, row.now) for row in rows]
    return Table(("file", "depends on", "edges before", "after"), cells, f"Coupling ({total:,})", folded=True)


def _heading(node: Node) -> str:
    return node.file_path if node.parent < 0 else clipped(" ".join(node.signature.split()) or node.qualname, 240)


def _move(row: ChangedNode) -> str:
    return f"moved from {row.moved_from}" if row.moved_from else f"moved to {row.moved_to}" if row.moved_to else ""


def _note(row: ChangedNode, says_how: bool) -> str:
    if row.change == "signature" and row.before != row.after:
        return f"signature: {row.before} => {row.after}"
    return _move(row) or ("edited" if row.kind == "file" and row.change == "body" else row.change) * says_how
