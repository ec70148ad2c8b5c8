"""An answer as HTML. The live widget, its static twin and a saved page all come through here."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from markupsafe import Markup

from m1nd_lab.graph.slice import Slice
from m1nd_lab.refusal import Call, Refusal, as_python
from m1nd_lab.source.notebooks import cell_and_line
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import (
    Block,
    Cell,
    Code,
    Diagram,
    Drawing,
    Facts,
    Listing,
    Picture,
    Prose,
    Row,
    Series,
    Status,
    Table,
)
from m1nd_lab.text.compact import cell_text
from m1nd_lab.views.assets import encoded_svg, render, styles
from m1nd_lab.views.folding import fold
from m1nd_lab.views.highlighting import highlighted
from m1nd_lab.views.layout import lay_out
from m1nd_lab.views.people import with_plain_time
from m1nd_lab.wording import place_of

FIRST_ROWS = 8
_MOST_DECIMALS = 4
_ROWS_PER_STEP = {Listing: 1, Table: 2, Code: 15}  # Table rows and lines of code are smaller than rows of a listing.


@dataclass
class BlockState:
    """How the person has adjusted one block."""

    shown: int = FIRST_ROWS
    filter: str = ""
    sort: tuple[int, bool] | None = None  # A column, and whether descending.
    opened: set[str] = field(default_factory=set)
    added: Slice = field(default_factory=Slice)


class Page:
    """Renders one answer. If live, the parts that change on their own go to `slots`, to be sent separately."""

    def __init__(
        self, answer: Answer, name: str = "", *, live: bool = False, states: dict[int, BlockState] | None = None
    ) -> None:
        self.live = live
        self.slots: dict[str, Markup] = {}
        self.rows = FIRST_ROWS
        self.draws_diagrams = True  # False where JupyterLab draws the Mermaid itself, just below.
        self._answer = answer
        self._name = name
        self._states = {} if states is None else states

    def card(self, verb: str, *, byline: str = "", can_go_back: bool = False, below: str = "") -> Markup:
        answer = self._answer
        step = answer.next_call and as_python(answer.next_call)
        return render("card.html", "card", self, verb, answer, self.blocks(), step, byline, can_go_back, below)

    def blocks(self) -> list[Markup]:
        return [self._block(number, block) for number, block in enumerate(self._answer.blocks())]

    def slot(self, name: str | int, content: Markup) -> Markup:
        if not self.live:
            return content
        self.slots[f"{self._name}.{name}"] = content
        return render("card.html", "slot", f"{self._name}.{name}")

    def paged(self, number: int, body: Markup, hidden: int, title: str = "") -> Markup:
        """A section that shows more on a click. `hidden` counts what it does not show yet."""
        return section(number, self.slot(number, render("blocks.html", "paged", self, body, hidden, False)), title)

    def place(self, path: str, line: int | None) -> str:
        cells = self._answer.notebook_cells.get(path)
        if cells and line:
            return "{}, cell {}, line {}".format(path, *cell_and_line(cells, line))
        return place_of(path, line)

    def python(self, step: Call) -> str:
        return as_python(step)

    def code(self, code: Code, limit: int = 50) -> Markup:
        lines = highlighted(code, self._answer.notebook_cells.get(code.path, ()), limit)
        return render("blocks.html", "code", code.path, lines)

    def picture(self, number: int, picture: Picture, state: BlockState) -> Markup:
        return Markup(import_module(f"m1nd_lab.views.pictures.{picture.name}").draw(self, number, picture.data, state))

    def _block(self, number: int, block: Block) -> Markup:
        state = self._states.get(number) or BlockState(self.rows)
        if isinstance(block, Diagram) and block.picture:
            return render("blocks.html", "diagram", self, block, self.picture(number, block.picture, state))
        if isinstance(block, Drawing | Diagram):
            graph = block.slice.merged(state.added)
            drawing = self._drawing(number, graph, state) if graph.nodes else None
            has_observed = any(edge.certainty == "observed" for edge in graph.edges)
            figure = render("slice.html", "figure", self, number, drawing, has_observed) if drawing else ""
            return (
                render("blocks.html", "diagram", self, block, figure) if isinstance(block, Diagram) else Markup(figure)
            )
        if isinstance(block, Picture):
            return self.picture(number, block, state)
        if not isinstance(block, Code) and not block.in_views:
            return Markup()
        if isinstance(block, Facts):
            return render("blocks.html", "facts", {k: _shown(v) for k, v in block.values.items() if v is not None})
        if isinstance(block, Prose):
            return render("blocks.html", "prose", block.text)
        limit = state.shown * _ROWS_PER_STEP[type(block)]
        if isinstance(block, Code):
            size = matching = 0
            body = Markup()
            for run in (block, *block.later):
                if size < limit:
                    body += self.code(run, limit - size)
                size = matching = size + len(run.lines)
        elif isinstance(block, Listing):
            rows = [row for row in block.rows if passes(state.filter, _words_of(row))] if state.filter else block.rows
            size, matching, body = len(block.rows), len(rows), render("blocks.html", "rows", self, rows[:limit])
        else:
            lines = _arranged(block, state)
            size, matching, body = len(block.rows), len(lines), self._table(block, lines[:limit], state)
        if not size and not (isinstance(block, Code) and block.title):
            return Markup()
        content = self.slot(number, render("blocks.html", "paged", self, body, matching - limit, not matching and size))
        can_filter = self.live and size > 3 * FIRST_ROWS and not isinstance(block, Code)
        title = (isinstance(block, Listing) and block.shown_title) or block.title
        return section(number, content, title, folded=block.folded, can_filter=can_filter)

    def _table(self, table: Table, lines: Sequence[tuple[str | None, Any]], state: BlockState) -> Markup:
        columns = list(zip(*table.rows, strict=True)) or [()] * len(table.columns)
        numbers = [[cell for cell in column if isinstance(cell, int | float)] for column in columns]
        decimals = list(map(_decimals, columns))
        barred = table.columns.index(table.bars) if table.bars else None
        longest = max(numbers[barred], default=0) if barred is not None else 0

        def share(row: Sequence[Cell]) -> float:
            value = None if barred is None else row[barred]
            return max(0, value / longest) if isinstance(value, int | float) and longest > 0 else 0

        cells = [(node_id, list(map(_shown, row, decimals)), share(row)) for node_id, row in lines]
        return render("blocks.html", "table", self, table.columns, list(map(bool, numbers)), cells, state.sort, barred)

    def _drawing(self, number: int, graph: Slice, state: BlockState) -> Markup:
        picture = lay_out(fold(graph, state.opened))
        if self.live:
            return self.slot(number, render("slice.html", "drawing", picture, None))
        # An untrusted notebook strips inline SVG, but keeps an image.
        return render("slice.html", "image", encoded_svg(slice_svg(graph)), picture, self._answer.summary)


def section(number: int, content: Markup, title: str = "", *, folded: bool = False, can_filter: bool = False) -> Markup:
    return render("blocks.html", "section", number, title, folded, can_filter, content)


def slice_svg(graph: Slice) -> str:
    """A slice as an SVG file that carries its own styles."""
    return str(render("slice.html", "drawing", lay_out(fold(graph)), styles("theme", "slice")))


def refusal_card(refusal: Refusal, verb: str, *, live: bool, byline: str = "", can_go_back: bool = False) -> Markup:
    step = refusal.next_call and as_python(refusal.next_call)
    return render("card.html", "refusal", live, verb, refusal, step, byline, can_go_back)


def _decimals(column: Sequence[Cell]) -> int:
    """The places that line a column's fractions up, or 0 if some are too small for that."""
    fractions = [cell_text(cell) for cell in column if isinstance(cell, float)]
    places = max((len(text.partition(".")[2]) for text in fractions), default=0)
    return places if places <= _MOST_DECIMALS and "e" not in "".join(fractions) else 0


def _shown(value: Cell, decimals: int = 0) -> str:
    if isinstance(value, Status):
        return render("blocks.html", "status", value)
    if isinstance(value, Series):
        return render("blocks.html", "series", value, max(value.counts, default=0) or 1)
    if decimals and isinstance(value, int | float):
        return f"{value:,.{decimals}f}"
    return f"{value:,}" if isinstance(value, int) else with_plain_time(cell_text(value))


def _words_of(row: Row) -> list[Any]:
    return [row.title, row.path, row.status, row.note, row.shown_note, row.quote, *row.tags]


def passes(wanted: str, cells: Any) -> bool:
    text = " ".join(str(cell) for cell in cells if cell is not None).casefold()
    return all(word in text for word in wanted.casefold().split())


def _arranged(table: Table, state: BlockState) -> list[tuple[str | None, Any]]:
    node_ids: Sequence[str | None] = table.node_ids or [None] * len(table.rows)
    lines: list[tuple[str | None, Any]] = list(zip(node_ids, table.rows, strict=True))
    lines = [line for line in lines if not state.filter or passes(state.filter, line[1])]
    if state.sort is None:
        return lines
    column, descending = state.sort
    # A word among numbers, such as "unknown", goes last, as an empty cell does.
    has_numbers = any(isinstance(row[column], int | float) for row in table.rows)
    sortable = int | float if has_numbers else str
    known = [line for line in lines if isinstance(line[1][column], sortable)]
    rest = [line for line in lines if not isinstance(line[1][column], sortable)]
    return sorted(known, key=lambda line: line[1][column], reverse=descending) + rest
