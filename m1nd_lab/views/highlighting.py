"""Source lines as coloured markup."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from posixpath import basename, splitext
from typing import Any, NamedTuple

from markupsafe import Markup
from pygments import token
from pygments.lexers import get_lexer_for_filename
from pygments.util import ClassNotFound

from m1nd_lab.source.line_changes import changed_regions
from m1nd_lab.source.notebooks import Cells, cell_and_line
from m1nd_lab.text.blocks import Code
from m1nd_lab.wording import clipped, one_line

_LONGEST_LINE = 1000
_STYLES = (
    (token.Comment, "comment"),
    (token.String, "string"),
    (token.Number, "number"),
    (token.Keyword, "keyword"),
    (token.Operator.Word, "keyword"),
    (token.Name.Function, "def"),
    (token.Name.Class, "def"),
    (token.Name.Tag, "def"),
    (token.Name.Decorator, "meta"),
    (token.Name.Builtin, "builtin"),
)


class Line(NamedTuple):
    number: int
    label: int  # What the gutter shows: in a notebook, the line within its cell.
    markup: Markup
    marked: bool
    starts_cell: int | None


def highlighted(code: Code, cells: Cells, limit: int, *, is_whole: bool = False) -> list[Line]:
    """The first `limit` lines. Unless they must be whole, they lose their shared indentation and very long ends."""
    lines = [line if is_whole else clipped(line, _LONGEST_LINE) for line in code.lines[:limit]]
    margin = 0 if is_whole else min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    runs: list[list[tuple[int, int, str]]] = [[] for _ in lines]
    lexer = _lexer(splitext(code.path)[1] or basename(code.path))
    opening = _open_quotes(lines) if lexer.name == "Python" and code.first_line > 1 else ""
    row, column = -1, 0
    for _, kind, text in lexer.get_tokens_unprocessed(
        "\n".join([opening, *(line[:_LONGEST_LINE] for line in lines), ""])
    ):
        for position, piece in enumerate(text.split("\n")):
            row, column = (row + 1, 0) if position else (row, column)
            if piece and 0 <= row < len(lines) and (style := _style(kind)):
                runs[row].append((column, column + len(piece), style))
            column += len(piece)
    result = []
    for number, (line, styled) in enumerate(zip(lines, runs, strict=True), code.first_line):
        cell, label = cell_and_line(cells, number) if cells else (None, number)
        markup = _paint(line, margin, styled, code.marked.get(number, ()))
        result.append(Line(number, label, markup, number in code.marked, cell if label == 1 else None))
    return result


def differing_words(before: str, after: str) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """The spans that went from one line, and those that came in the other."""
    old, new = (re.findall(r"\w+|\W", text) for text in (before, after))
    old_at, new_at = ([0, *accumulate(map(len, words))] for words in (old, new))
    regions = changed_regions(old, new)
    return (
        [(old_at[gone.start], old_at[gone.stop]) for gone, _ in regions],
        [(new_at[come.start], new_at[come.stop]) for _, come in regions],
    )


def _open_quotes(lines: list[str]) -> str:
    """The quotes that an excerpt starts inside, judged by whether its first triple quote looks like an end."""
    texts = [line.strip() for line in lines if line.strip()]
    for position, text in enumerate(texts):
        if quotes := re.search(r"\"{3}|'{3}", text):
            before = text[: quotes.start()] or "".join(texts[:position][-1:])
            after = text[quotes.end() :] or "".join(texts[position + 1 : position + 2])
            opens: object = re.search(r"(^|[:=(,\s])[rfb]*$", before) if before else after[:1].isupper()
            if not quotes.start() and before.endswith(":"):  # So does a docstring's last line, such as `:internal:`.
                opens = re.search(r"^class |[)\]]|->", before) and not before.startswith(":")
            return "" if opens or text[quotes.end() :].strip(",)") else quotes[0]
    return ""


def _paint(line: str, margin: int, runs: list[tuple[int, int, str]], spans: Sequence[Sequence[int]]) -> Markup:
    cuts = sorted({margin, len(line), *(edge for run in (*runs, *spans) for edge in run[:2] if int(edge) > margin)})
    pieces = []
    for start, stop in pairwise(map(int, cuts)):
        piece = Markup.escape(one_line(line[start:stop]))
        if style := next((style for first, last, style in runs if first <= start < last), None):
            piece = Markup('<span class="m1-{}">{}</span>').format(style, piece)
        pieces.append(Markup("<mark>{}</mark>").format(piece) if any(a <= start < b for a, b in spans) else piece)
    return Markup("").join(pieces)


@lru_cache(maxsize=256)
def _style(kind: Any) -> str | None:
    return next((style for family, style in _STYLES if kind in family), None)


@lru_cache(maxsize=64)
def _lexer(ending: str) -> Any:
    try:
        return get_lexer_for_filename("file.py" if ending == ".ipynb" else f"file{ending}" if "." in ending else ending)
    except ClassNotFound:
        return get_lexer_for_filename("file.txt")
