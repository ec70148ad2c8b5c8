"""One parsed file, and changes to its text that leave the rest as it was typed."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from m1nd_lab.editing.moving.python.scopes import Definition, Names, Site, parse

Placed = ast.stmt | ast.expr | ast.alias
_NARROW = 79
_HEADER = re.compile(r"^#!|coding[:=]|copyright|licen[sc]e|^# *(mypy|ruff|flake8|pyright|pylint):", re.IGNORECASE)


class Edit(NamedTuple):
    start: int
    stop: int
    text: str = ""


def is_string(statement: ast.stmt) -> bool:
    value = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)


def last_line(node: Placed) -> int:
    return node.end_lineno or node.lineno


class Module:
    """Raises `SyntaxError`. It never changes: an edit gives another. Rows count from 0, and lines from 1."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text if text.endswith("\n") or not text else f"{text}\n"
        self.tree = parse(self.text)
        self.lines = self.text.split("\n")[:-1]
        self.row_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.is_package = path.rpartition("/")[2] in ("__init__.py", "__init__.pyi")

    @cached_property
    def names(self) -> Names:
        return Names(self.tree)

    @cached_property
    def top_names(self) -> Names:
        """Much quicker than `names`, since it leaves out the bodies of functions."""
        return Names(self.tree, bodies=False)

    def bindings(self, name: str) -> list[Site]:
        return self.names.module.bindings.get(name, [])

    def uses(self, name: str) -> list[Site]:
        return self.names.global_uses.get(name, [])

    @cached_property
    def listed(self) -> dict[str, ast.Constant] | None:
        """The strings in `__all__`, or None if there is none."""
        sites = [*self.top_names.module.bindings.get("__all__", []), *self.top_names.global_uses.get("__all__", [])]
        changes = [site.statement for site in sites if not isinstance(site.statement, ast.For | ast.If)]
        nodes = (node for change in changes for node in ast.walk(change) if isinstance(node, ast.Constant))
        return {node.value: node for node in nodes if isinstance(node.value, str)} if sites else None

    def is_reachable(self, name: str, sites: Iterable[Site]) -> bool:
        """Whether `name` would mean the global one at each of these places."""
        return all(site.scope.holder(name).parent is None for site in sites)

    def start(self, node: Placed) -> int:
        return self._offset(node.lineno, node.col_offset)

    def stop(self, node: Placed) -> int:
        return self._offset(last_line(node), node.end_col_offset or 0)

    def code(self, node: Placed) -> str:
        return self.text[self.start(node) : self.stop(node)]

    def replacing(self, node: Placed, text: str) -> Edit:
        return Edit(self.start(node), self.stop(node), text)

    def before(self, node: Placed) -> str:
        return self.text[self.row_starts[node.lineno - 1] : self.start(node)]

    def after(self, node: Placed) -> str:
        return self.text[self.stop(node) : self.row_starts[last_line(node)] - 1]

    def is_alone(self, node: Placed) -> bool:
        """Whether its lines hold nothing else but a comma and a comment."""
        above = self.lines[node.lineno - 2] if node.lineno > 1 else ""
        is_continued = above.endswith("\\") and "#" not in above
        return not (is_continued or self.before(node).strip()) and self.after(node).lstrip(" \t,")[:1] in ("", "#")

    def block_of(self, statement: ast.stmt) -> list[ast.stmt]:
        if statement in self.tree.body:
            return self.tree.body
        return next(block for block in _blocks(self.tree) if statement in block)

    def rows(self, statement: ast.stmt) -> range:
        """A statement with its decorators, the comments that touch it, and the string that documents a constant."""
        block = self.block_of(statement)
        index = block.index(statement)
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ()))) - 1
        while getattr(statement, "decorator_list", None) and not self.lines[first].lstrip().startswith("@"):
            first -= 1
        top, floor = first, last_line(block[index - 1]) if index else 0
        while top > floor and self.lines[top - 1].startswith(self.lines[first][: statement.col_offset] + "#"):
            top -= 1
        is_header = floor == 0 and block is self.tree.body and any(map(_HEADER.search, self.lines[top:first]))
        stop, following = last_line(statement), block[index + 1 : index + 2]
        if isinstance(statement, ast.Assign | ast.AnnAssign) and following and is_string(following[0]):
            stop = last_line(following[0])
        for row in range(stop, len(self.lines) if isinstance(statement, Definition) else 0):
            if re.match(r"[ \t]+#", self.lines[row]):
                stop = row + 1
            elif self.lines[row].strip():
                break
        return range(first if is_header else top, stop)

    def text_in(self, rows: range) -> str:
        return self.text[self.row_starts[rows.start] : self.row_starts[rows.stop]]

    def edited(self, *edits: Edit) -> "Module":
        text = self.text
        for edit in sorted(set(edits), reverse=True):
            text = text[: edit.start] + edit.text + text[edit.stop :]
        return Module(self.path, text) if edits else self

    def without_rows(self, *parts: range) -> "Module":
        """Of the blank lines above and below what goes, the longer run stays."""
        lines = list(self.lines)
        for rows in sorted(parts, key=lambda rows: -rows.start):
            top, bottom = _widened(lines, rows.start, rows.stop)
            above, below = lines[top : rows.start], lines[rows.stop : bottom]
            if top == 0 or bottom == len(lines):
                above = below = []
            elif not above and lines[top - 1].rstrip().endswith((":", '"""')) and lines[bottom][:1] in " \t":
                below = []
            lines[top:bottom] = above if len(above) >= len(below) else below
        return Module(self.path, "".join(f"{line}\n" for line in lines))

    def with_block(self, row: int, text: str, above: int, below: int) -> "Module":
        """Insert lines before a row, with this many blank lines above them and at least that many below."""
        top, bottom = _widened(self.lines, row, row)
        below = max(below, bottom - top) * (bottom < len(self.lines))
        spaced = "\n" * above * (top > 0) + text + "\n" * below
        return self.edited(Edit(self.row_starts[top], self.row_starts[bottom], spaced))

    def without_item(self, items: Sequence[Placed], item: Placed) -> "Module":
        """Take one out of a list of imported names or of strings."""
        if self.is_alone(item):
            return self.edited(Edit(self.row_starts[item.lineno - 1], self.row_starts[last_line(item)]))
        index = items.index(item)
        if index + 1 < len(items) and (items[index + 1].lineno == item.lineno or "#" not in self.after(item)):
            is_joined = items[index + 1].lineno == item.lineno or not index or items[index - 1].lineno < item.lineno
            if is_joined:
                return self.edited(Edit(self.start(item), self.start(items[index + 1])))
        if index:
            gap = self.text[self.stop(items[index - 1]) : self.start(item)]
            if "#" not in gap:
                return self.edited(Edit(self.stop(items[index - 1]), self.stop(item)))
        comma = re.match(r"[ \t]*,?", self.after(item))
        blanks = len(self.before(item)) - len(self.before(item).rstrip())
        return self.edited(Edit(self.start(item) - blanks, self.stop(item) + (comma.end() if comma else 0)))

    def with_item(self, items: Sequence[Placed], index: int, text: str) -> "Module":
        """Put one into a list that is not empty, on a line of its own if its neighbour has one."""
        neighbour = items[min(index, len(items) - 1)]
        own_lines = self.lines[items[0].lineno - 1 : items[-1].lineno]
        is_column = self.is_alone(neighbour)
        line, start, stop = f"{self.before(neighbour)}{text},\n", self.start(neighbour), self.stop(neighbour)
        is_full = len(self.lines[neighbour.lineno - 1]) + len(text) + 2 > max(_NARROW, *map(len, own_lines))
        if not is_column and index == len(items) and is_full and len(own_lines) > 1 and "\\" not in own_lines[0]:
            indent = own_lines[-1].removesuffix(own_lines[-1].lstrip())
            return self.edited(Edit(stop, stop, f",\n{indent}{text}"))
        if not is_column:
            return self.edited(Edit(start, start, f"{text}, ") if index < len(items) else Edit(stop, stop, f", {text}"))
        row = self.row_starts[neighbour.lineno - (index < len(items))]
        comma = [Edit(stop, stop, ",")] * (index == len(items) and not self.after(neighbour).lstrip().startswith(","))
        return self.edited(Edit(row, row, line), *comma)

    def _offset(self, line: int, column: int) -> int:
        """The parser counts columns in bytes."""
        text = self.lines[line - 1]
        characters = column if text.isascii() else len(text.encode()[:column].decode(errors="ignore"))
        return self.row_starts[line - 1] + characters


def _widened(lines: Sequence[str], top: int, bottom: int) -> tuple[int, int]:
    while top and not lines[top - 1].strip():
        top -= 1
    while bottom < len(lines) and not lines[bottom].strip():
        bottom += 1
    return top, bottom


def _blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for name in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(node, name, [])
        yield block
        for inner in block:
            yield from _blocks(inner)
