"""The rows that a recording and spans both give."""

from collections.abc import Sequence

from m1nd_lab.graph.model import Node
from m1nd_lab.investigation.runtime.heat import Usage
from m1nd_lab.text.blocks import Block, Listing, Picture, Row
from m1nd_lab.verbs.rows import NodeRow, node_fields
from m1nd_lab.wording import counted

MOST_BARS = 10


class HotNode(NodeRow, frozen=True):
    """`own_duration_us` is the time of all its calls, less that in the project's other functions. Spans lack it."""

    heat: float
    invocation_count: int
    error_count: int
    avg_duration_us: float
    max_duration_us: float
    own_duration_us: float | None = None

    def row(self) -> Row:
        parts = [counted(self.invocation_count, "call") + f", {self.error_count:,} failed" * bool(self.error_count)]
        if self.own_duration_us is None:
            parts += [f"mean {duration(self.avg_duration_us)}", f"heat {self.heat:.1f}"]
            parts[2:2] = [f"max {duration(self.max_duration_us)}"] * (self.max_duration_us > self.avg_duration_us)
        else:
            parts += [f"own time {duration(self.own_duration_us)}"]
        return Row(self.label, self.file_path, self.line, self.node_id, ", ".join(parts))


def hot_node(node: Node, heat: float, usage: Usage, *, knows_own_time: bool) -> HotNode:
    return HotNode(
        *node_fields(node), round(heat, 4), usage.calls, usage.errors, round(usage.mean_us, 1),
        round(usage.longest_us, 1), round(usage.own_us, 1) if knows_own_time else None,
    )  # fmt: skip


def heat_blocks(rows: Sequence[HotNode], title: str) -> list[Block]:
    listed = [row.row() for row in rows]
    listing = Listing(listed, title, folded=True, shown_title=f"All {len(rows):,}", in_views=len(rows) > MOST_BARS)
    return [Picture("heat", rows), listing] if rows else []


def duration(microseconds: float) -> str:
    for unit, size in (("s", 1e6), ("ms", 1e3)):
        if microseconds >= size:
            return f"{microseconds / size:,.{0 if microseconds >= 100 * size else 1}f} {unit}"
    return f"{microseconds:.0f} µs"
