"""Parsing with tree-sitter, and the few questions that every extractor asks of a tree."""

from functools import cache
from typing import Any, cast

from tree_sitter import Language, Node, Parser, Query, Range


def parse(grammar: str, source: bytes) -> Node:
    return Parser(_grammar(grammar)).parse(source).root_node


def parse_fragment(grammar: str, source: bytes, row: int) -> Node:
    """Parse a piece of a file, so that its nodes have the lines that they have there."""
    place = Range((row, 1), (row + source.count(b"\n") + 1, 0), 1, len(source) + 1)
    return Parser(_grammar(grammar), included_ranges=[place]).parse(b" " + source).root_node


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
