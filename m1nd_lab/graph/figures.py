"""What class diagrams and sequence diagrams hold beyond a slice, as plain data."""

from typing import Literal

from m1nd_lab.store.record import Record


class Member(Record, frozen=True):
    node_id: str
    label: str
    modifier: Literal["abstract", "static"] | None = None


class Members(Record, frozen=True):
    """The members that a type's box shows."""

    node_id: str
    shown: list[Member]
    left_out: int

    def lines(self) -> list[str]:
        return [member.label for member in self.shown] + [f"… {self.left_out} more"] * bool(self.left_out)


class Step(Record, frozen=True):
    """A row of a sequence. `alt`, `opt` and `loop` open a frame, `else` divides it and `end` closes it.

    `source` and `target` are the ids of lifelines, which are types or files. A call without a target is unresolved.
    """

    kind: Literal["call", "note", "alt", "opt", "loop", "else", "end"]
    label: str
    source: str
    depth: int  # 1 in the first function, 2 in what that calls.
    target: str | None = None
    node_id: str | None = None  # What is called.
    line: int | None = None  # Of the call, in the caller's file.
    doubtful: bool = False
