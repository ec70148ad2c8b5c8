"""The parts that an answer is presented in. Compact text and every view are drawn from these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from m1nd_lab.graph.slice import Slice
from m1nd_lab.refusal import Call

Cell = str | int | float | None


@dataclass(frozen=True)
class Code:
    """Lines of a file. `marked` maps a line's number to the spans in it that matter, if any.

    `later` holds further runs of the same file, which a view folds together with this one.
    """

    path: str
    first_line: int
    lines: Sequence[str]
    marked: Mapping[int, Sequence[Sequence[int]]] = field(default_factory=dict)
    title: str = ""
    later: Sequence["Code"] = ()
    folded: bool = False


@dataclass(frozen=True)
class Row:
    """One finding. Text prints its place, title, note and quote; the rest is for views."""

    title: str
    path: str | None = None
    line: int | None = None
    node_id: str | None = None
    note: str = ""
    quote: str = ""
    tags: Sequence[str] = ()
    score: float | None = None
    code: Code | None = None
    code_in_text: bool = False
    button: tuple[str, Call] | None = None  # A label, and the call that a click makes.
    words: str = ""  # What someone wrote. Both text and views print all of it.
    example: Call | None = None  # Text prints it as JSON, and views as Python.


@dataclass(frozen=True)
class Listing:
    """Rows in rank order. A view starts with a `folded` listing closed."""

    rows: Sequence[Row]
    title: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Table:
    """If `node_ids` is given, each row is about that node. Text leaves out a table that only sums up its rows."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    node_ids: Sequence[str] = ()
    folded: bool = False
    in_text: bool = True


@dataclass(frozen=True)
class Facts:
    values: Mapping[str, Cell]


@dataclass(frozen=True)
class Prose:
    """Plain text, with its line breaks kept. Views leave out what a picture says better."""

    text: str
    in_views: bool = True


@dataclass(frozen=True)
class Drawing:
    """The answer's slice, drawn. Text leaves it out, since the rows say the same."""

    slice: Slice


@dataclass(frozen=True)
class Diagram:
    """Where no Mermaid runs, views draw the `picture`, or else the slice."""

    source: str
    format: str
    slice: Slice
    picture: "Picture | None" = None


@dataclass(frozen=True)
class Picture:
    """A chart or a map, drawn from plain data by the module of this name in `views/pictures`. Text leaves it out."""

    name: str
    data: object


Block = Picture | Code | Listing | Table | Facts | Prose | Drawing | Diagram
