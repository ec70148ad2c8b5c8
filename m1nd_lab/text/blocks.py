"""The parts that an answer is presented in. Compact text and every view are drawn from these."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from m1nd_lab.graph.slice import Slice
from m1nd_lab.refusal import Call
from m1nd_lab.wording import one_line

Cell = str | int | float | None
Tone = Literal["good", "warn", "bad", "plain"]

_GRAVITY: Mapping[str, Tone] = {"critical": "bad", "high": "bad", "medium": "warn", "warning": "warn", "low": "good"}


class Status(str):
    """A judgement in a word or two, which views colour. Without a `tone`, its first word is a severity or a risk."""

    tone: Tone

    def __new__(cls, words: str, tone: Tone | None = None) -> Self:
        status = super().__new__(cls, words)
        status.tone = tone or _GRAVITY.get(words.partition(" ")[0], "plain")
        return status


class Series(str):
    """Counts in a table's cell. Text prints them, and views draw them as columns."""

    counts: Sequence[int]

    def __new__(cls, counts: Sequence[int]) -> Self:
        series = super().__new__(cls, " ".join(map(str, counts)))
        series.counts = counts
        return series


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
    """One finding. Text prints its place, title, status, note and quote; the rest is for views."""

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
    status: Status | None = None
    shown_note: str | None = None  # What views say in place of a note that is written for agents.

    @property
    def title_beside_path(self) -> str:
        """Nothing, for a file that is named after its path."""
        return "" if self.path and f"/{self.path}".endswith(f"/{self.title}") else self.title


@dataclass(frozen=True)
class Listing:
    """Rows in rank order. A view starts with a `folded` listing closed."""

    rows: Sequence[Row]
    title: str = ""
    folded: bool = False
    shown_title: str = ""  # What views say in place of the title.
    in_text: bool = True
    in_views: bool = True


@dataclass(frozen=True)
class Table:
    """If `node_ids` is given, each row is about that node. Text leaves out a table that only sums up its rows.

    Views draw a bar beside each number of the column that `bars` names.
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    node_ids: Sequence[str] = ()
    folded: bool = False
    in_text: bool = True
    in_views: bool = True
    bars: str | None = None


@dataclass(frozen=True)
class Facts:
    values: Mapping[str, Cell]
    in_views: bool = True


@dataclass(frozen=True)
class Prose:
    """Plain text, with its line breaks kept. Views leave out what a picture says better."""

    text: str
    in_views: bool = True

    @classmethod
    def of_lines(cls, lines: Iterable[str], *, in_views: bool = True) -> "Prose":
        """A line break within one, as a file's name may have, starts no further line."""
        return cls("\n".join(map(one_line, lines)), in_views)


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
