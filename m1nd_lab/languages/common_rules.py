"""Scan rules that read alike in several languages."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from m1nd_lab.languages.rules import Hit, Rulebook, arguments, hit, literal, short, written
from m1nd_lab.languages.trees import field_parts, text_of

_ADDRESS = re.compile(r"(jdbc:)?[a-z][a-z0-9+]*://[\w\[]|jdbc:\w+:|[\w.-]+:\d{2,5}$|host=\w")
_SET_UP = ("main", "init", "__init__", "constructor", "new", "default", "from_env")
_FEWEST_LINES_OF_LOGIC = 12  # A shorter function is most often the one place where a setting is read.


def return_in_finally(book: Rulebook, clause: Node) -> Iterator[Hit]:
    for statement in book.inside(clause, "return_statement"):
        yield hit("return_in_finally", statement, "a return in finally discards any exception on its way out")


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
    code = [part for part in field_parts(function, "body") if not text_of(part).startswith(('"', "'"))]
    is_logic = code and function.end_point[0] - code[0].start_point[0] + 1 >= _FEWEST_LINES_OF_LOGIC
    if is_logic and written(function, "name") not in (*_SET_UP, "") and not _is_incidental(read, function):
        yield hit("setting_in_logic", read, f"reads {short(variable)} from the environment inside its logic")


def _is_incidental(read: Node, function: Node) -> bool:
    """Whether the read only flips a switch, stands in for what was not given, or happens as an argument decides."""
    parameters = set(re.findall(r"\w+", written(function, "parameters"))) - {"self", "cls", "None", "True", "False"}
    node = read
    while (outer := node.parent) and outer != function:
        if written(outer, "operator") in ("or", "||", "??", "??=", "||=") and outer.children[0] != node:
            return True
        if node in (outer.child_by_field_name("condition"), outer.child_by_field_name("initializer")):
            return True
        test = written(outer, "value" if "switch" in outer.type or "match" in outer.type else "condition")
        if parameters.intersection(re.findall(r"\w+", test)):
            return True
        if re.search(r'is None|== (null|nil|"")|^not ', test):
            return True
        node = outer
    return False
