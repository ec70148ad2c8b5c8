"""What every verb returns: its own fields, inside one envelope."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

from msgspec.structs import replace

from m1nd_lab.graph.slice import Slice
from m1nd_lab.refusal import Call
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Block, Code, Diagram, Drawing, Listing, Table

ProofState = Literal["blocked", "triaging", "proving", "ready_to_edit"]
LATER = 1e9  # Added to a row's rank, it leaves the row for the cursor unless the caller has asked for a size.


class Answer(Record, frozen=True, kw_only=True):
    """A subclass adds its fields, names the lists that may be cut in `paged`, and presents itself in `blocks`."""

    # Each list field with its share of a cut reply. The first holds the main rows.
    paged: ClassVar[Mapping[str, float]] = {}

    summary: str
    proof_state: ProofState | None = None
    next_call: Call | None = None
    next_suggested_tool: str | None = None
    next_suggested_target: str | None = None
    next_step_hint: str | None = None
    what_is_missing: list[str] = []
    truncated: bool = False
    inline_summary: str | None = None
    cursor: str | None = None
    note_waiting: str | None = None
    continue_call: Call | None = None
    notebook_cells: dict[str, list[tuple[int, int]]] = {}
    seq: int | None = None
    elapsed_ms: float | None = None

    def blocks(self) -> list[Block]:
        raise NotImplementedError

    def then(self, step: Call, hint: str, state: ProofState | None = None) -> Self:
        """Set the one best next step."""
        target = next((value for value in step["arguments"].values() if isinstance(value, str)), None)
        return replace(
            self,
            next_call=step,
            next_suggested_tool=step["tool"],
            next_suggested_target=target,
            next_step_hint=hint,
            proof_state=state or self.proof_state,
        )

    def capped(self, *counts: tuple[int, int, str]) -> Self:
        """Say so if the verb kept fewer rows than it found. Each count is (kept, found, what they are)."""
        cuts = [f"{kept:,} of {found:,} {noun}" for kept, found, noun in counts if kept < found]
        return replace(self, truncated=True, inline_summary=f"Holds {', '.join(cuts)}.") if cuts else self

    def rows(self) -> Sequence[Any]:
        return next((getattr(self, name) for name in self.paged), ())

    def slice(self) -> Slice | None:
        return next((block.slice for block in self.blocks() if isinstance(block, Drawing | Diagram)), None)

    def diagram_in(self, format: str) -> str | None:
        """The answer's own diagram as `mermaid` or `dot` source, if it is more than its slice."""
        return None

    def shown_seq(self) -> int | None:
        """An earlier call whose view belongs under this one's."""
        return None

    def row_fields(self) -> tuple[str, ...]:
        """The fields that hold this page's rows."""
        return tuple(name for name in self.paged if getattr(self, name))

    def row_count(self) -> int:
        return sum(len(getattr(self, name)) for name in self.paged)

    def ranks(self, name: str) -> Sequence[float]:
        """The order in which a list's rows get into a cut reply, against those of the other lists."""
        return [position / self.paged[name] for position in range(len(getattr(self, name)))]

    def later_rows(self) -> int:
        return sum(rank >= LATER for name in self.paged for rank in self.ranks(name))

    def page(self, start: int, stop: int) -> Self:
        """The same answer with only the rows from `start` up to `stop`, by rank."""
        order = sorted(
            (rank, number, position)
            for number, name in enumerate(self.paged)
            for position, rank in enumerate(self.ranks(name))
        )
        kept = sorted((number, position) for _, number, position in order[start:stop])
        lists = {
            name: [getattr(self, name)[position] for owner, position in kept if owner == number]
            for number, name in enumerate(self.paged)
        }
        return replace(self, **lists)


def source_shown(blocks: Sequence[Block]) -> Iterator[Code]:
    """The source that both text and views print."""
    for block in blocks:
        if isinstance(block, Code) and block.lines:
            yield block
        elif isinstance(block, Listing):
            yield from (row.code for row in block.rows if row.code and row.code.lines and row.code_in_text)


def mentions(blocks: Sequence[Block]) -> Iterator[tuple[str | None, str | None]]:
    """The path and node id of everything that the blocks show, in order."""
    for block in blocks:
        if isinstance(block, Code):
            yield block.path, None
        elif isinstance(block, Listing) and block.in_text:
            yield from ((row.path, row.node_id) for row in block.rows)
        elif isinstance(block, Table):
            yield from ((None, node_id) for node_id in block.node_ids)
        elif isinstance(block, Drawing | Diagram):
            yield from ((node.file_path, node.node_id) for node in block.slice.nodes)
