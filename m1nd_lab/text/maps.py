"""The architecture map as plain data: rows of boxes, and the links between them. Any verb may fill one."""

from collections.abc import Sequence
from dataclasses import dataclass

from m1nd_lab.refusal import Call
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Picture, Tone


class ImportLine(Record, frozen=True):
    """`binding` is `firm`, `deferred` (inside a function) or `types` (only a type checker reads it)."""

    file_path: str
    line: int
    text: str
    binding: str = "firm"


class MapLink(Record, frozen=True):
    """`source` and `target` are keys of boxes. `lines` holds the first of `count` lines, of which `firm` are firm."""

    source: str
    target: str
    weight: float
    count: int
    firm: int
    lines: list[ImportLine] = []
    is_violation: bool = False
    reason: str = ""


@dataclass(frozen=True)
class MapBox:
    """`members` are paths of files. `opens` is the call that shows the inside, and `button` any other."""

    key: str
    name: str
    members: Sequence[str] = ()
    note: str = ""
    state: str = ""
    tone: Tone = "plain"
    opens: Call | None = None
    button: tuple[str, Call] | None = None
    member_count: int | None = None  # If `members` holds only some.
    rename: Call | None = None  # The box gets a field, whose text becomes the `name` of the call's first op.


@dataclass(frozen=True)
class MapRow:
    """Links into a row that is set `apart` are drawn only on request, since nearly every box has some."""

    name: str
    boxes: Sequence[MapBox]
    note: str = ""
    apart: bool = False
    opens: Call | None = None


@dataclass(frozen=True)
class ArchitectureMap:
    """Rows run from the top down. `trail` names the way to this map, each step with the call that returns there."""

    rows: Sequence[MapRow]
    links: Sequence[MapLink]
    trail: Sequence[tuple[str, Call | None]] = ()
    with_matrix: bool = True

    def picture(self) -> Picture:
        return Picture("architecture", self)
