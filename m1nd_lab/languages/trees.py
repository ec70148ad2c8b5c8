"""Parsing with tree-sitter, and the few questions that every extractor asks of a tree."""

import time
from collections.abc import Iterator
from functools import cache
from typing import Any, cast

from tree_sitter import Language, Node, Parser, Query, Range

_PATIENCE_SECONDS = 10  # Of this thread's own time, so that a busy machine changes nothing.
_PATIENT_BYTES = 1024**2  # A longer file gets more in proportion.
_CHUNK_BYTES = 4096


def parse(grammar: str, source: bytes) -> Node:
    """Raises `TimeoutError`, since a few kilobytes can keep a grammar's error recovery busy for minutes."""
    return _parsed(Parser(_grammar(grammar)), source)


def parse_fragment(grammar: str, source: bytes, row: int) -> Node:
    """Parse a piece of a file, so that its nodes have the lines that they have there."""
    place = Range((row, 1), (row + source.count(b"\n") + 1, 0), 1, len(source) + 1)
    return _parsed(Parser(_grammar(grammar), included_ranges=[place]), b" " + source)


def compile_query(grammar: str, source: str) -> Query:
    return Query(_grammar(grammar), source)


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def last_line_of(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column or row == node.start_point[0] else row


def parts_of(node: Node) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra or child.is_error]


def child_of(node: Node | None, *types: str) -> Node | None:
    """The first child of one of these types."""
    return next((child for child in node.children if child.type in types), None) if node else None


def field_parts(node: Node, field: str) -> list[Node]:
    """The parts of the child in a field, such as the items of an argument list."""
    child = node.child_by_field_name(field)
    return parts_of(child) if child else []


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def holds(outer: Node | None, inner: Node) -> bool:
    return outer is not None and outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def first_error_line(root: Node) -> int | None:
    node = root
    while node.has_error and not node.is_error:
        inner = next((child for child in node.children if child.has_error), None)
        if inner is None:
            break
        node = inner
    return line_of(node) if root.has_error else None


@cache
def _grammar(name: str) -> Language:
    from tree_sitter_language_pack import get_language

    return get_language(cast(Any, name))


def _parsed(parser: Parser, source: bytes) -> Node:
    seconds = _PATIENCE_SECONDS * max(1, len(source) / _PATIENT_BYTES)
    deadline = time.thread_time() + seconds

    def check_time(offset: int, has_error: bool) -> bool:
        if time.thread_time() > deadline:
            raise TimeoutError(f"the grammar took over {seconds:.0f} seconds")
        return False

    # Only a parse in chunks can be stopped, but its tree is slow to give text. One without errors is reused whole.
    tried = parser.parse(lambda start, _: source[start : start + _CHUNK_BYTES], progress_callback=check_time)
    return (parser.parse(source) if tried.root_node.has_error else parser.parse(source, tried)).root_node
