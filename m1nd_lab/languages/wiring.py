"""Scan rules that read alike in every language: addresses and settings that are fixed inside logic."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from m1nd_lab.languages.rules import Hit, Rulebook, arguments, hit, literal, short, written

_ADDRESS = re.compile(r"(jdbc:)?[a-z][a-z0-9+]*://[\w\[]|jdbc:\w+:|[\w.-]+:\d{2,5}$|host=\w")
_SET_UP = ("main", "init", "__init__", "constructor", "new", "default", "from_env")
_FEWEST_LINES_OF_LOGIC = 12  # A shorter function is most often the one place where a setting is read.


def fixed_address(book: Rulebook, call: Node, callee: str) -> Iterator[Hit]:
    """For a call that connects somewhere."""
    function = book.function_of(call)
    address = next((text for text in map(literal, arguments(call)[:3]) if text and _ADDRESS.match(text)), None)
    if function and address and written(function, "name") != "main":
        # Without a password that it may hold.
        shown = short(re.sub(r"(?<=//)[^/]*@|[?; ].*", "", address))
        yield hit("fixed_address", call, f"{callee} always connects to {shown}; no caller can give another address")


def setting_in_logic(book: Rulebook, read: Node, variable: str | None) -> Iterator[Hit]:
    """For a read of an environment variable."""
    function = book.function_of(read)
    if not variable or function is None or function.type == "constructor_declaration":
        return
    is_logic = function.end_point[0] - function.start_point[0] >= _FEWEST_LINES_OF_LOGIC
    if is_logic and written(function, "name") not in (*_SET_UP, "") and not _is_fallback(read, function):
        message = f"reads {short(variable)} from the environment in the middle of its logic; no caller can pass it"
        yield hit("setting_in_logic", read, message)


def _is_fallback(read: Node, function: Node) -> bool:
    """Whether the read only stands in for something else that was not given."""
    node = read
    while (outer := node.parent) and outer != function:
        if written(outer, "operator") in ("or", "||", "??", "??=", "||=") and outer.children[0] != node:
            return True
        is_test = outer.child_by_field_name("condition") == node
        if not is_test and re.search(r'is None|== (null|nil|"")|^not ', written(outer, "condition")):
            return True
        node = outer
    return False
