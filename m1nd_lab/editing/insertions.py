"""Where one line goes in a file: at its head, or above each of some symbols."""

import re
from collections.abc import Iterable, Sequence

from m1nd_lab.graph.model import Node
from m1nd_lab.languages.literals import text_lines

_HEAD_LINES = 3
_MUST_BE_FIRST = re.compile(r"#!(?!\[)|<\?(php|xml)\b|@charset\b|<!doctype\b|#\s*(syntax|escape)=", re.IGNORECASE)
_TAG = re.compile(r"<\?xml|<!doctype", re.IGNORECASE)
_LEAVES_PHP = re.compile(r"(<\?php)[ \t]+(.*\?>(?!.*<\?).*|.*/\*(?!.*\*/).*)", re.IGNORECASE)  # For HTML, or a comment.
_ENCODING = re.compile(r"[ \t\f]*#.*?coding[:=][ \t]*[-\w.]+")
_ATTRIBUTE = re.compile(r"#\[.*\]\s*(//.*)?|@[\w.]+(\(.*\))?|template\s*<.*>")
_COMMENT = re.compile(r"#|//|/?\*|--|;")
_LONGEST_ATTRIBUTE = 30  # Lines.


def with_header(text: str, header: str, *, is_php: bool = False) -> str:
    """The text with this line at its head, below whatever only works as the first lines."""
    lines = text.split("\n")
    place = _head_of(lines)
    if is_php and not header.startswith("<") and not any(line.lower().startswith("<?php") for line in lines[:place]):
        header = f"<?php {header} ?>"  # A template would print a bare comment.
    elif is_php and lines[place - 1] == f"<?php {header} ?>":
        return text
    if header.strip() in (line.strip() for line in (*lines[:_HEAD_LINES], *lines[place : place + 1])):
        return text
    if place and (parts := _LEAVES_PHP.fullmatch(lines[place - 1])) and not header.startswith("<"):
        lines[place - 1 : place] = parts.groups()
    return "\n".join([*lines[:place], header, *lines[place:]])


def with_annotations(text: str, annotation: str, symbols: Iterable[Node]) -> str:
    """The text with this line above each symbol and its decorators, indented like it."""
    lines, wanted = text.split("\n"), annotation.strip()
    places = set()
    for symbol in symbols:
        top = first = _above_attributes(lines, symbol.line_start - 1)
        while first and (_COMMENT.match(above := lines[first - 1].strip()) or above == wanted):
            first -= 1
        if wanted not in (line.strip() for line in lines[first : symbol.line]):
            places.add(top)
    for place in sorted(places, reverse=True):
        line = lines[place]
        lines.insert(place, line[: len(line) - len(line.lstrip(" \t"))] + wanted)
    return "\n".join(lines)


def has_own_line(symbol: Node, nodes: Sequence[Node]) -> bool:
    """A line above `class A { f() {} }` would annotate the class, and not `f`. `nodes` are those of its file."""
    return symbol.parent == 0 or nodes[symbol.parent].line < symbol.line_start


def outside_text(text: str, symbols: Sequence[Node]) -> list[Node]:
    """The symbols above which a new line is code, and no part of a string, a template or JSX content."""
    if not symbols:
        return []
    lines, is_text = text.split("\n"), text_lines(symbols[0].language, text)
    return [symbol for symbol in symbols if not is_text(_above_attributes(lines, symbol.line_start - 1))]


def _head_of(lines: Sequence[str]) -> int:
    if lines[0] == "---" and "---" in lines[1:] and re.match(r"[\w-]+:", lines[1]):  # Front matter.
        return lines.index("---", 1) + 1
    place = 0
    while place < len(lines) and _MUST_BE_FIRST.match(lines[place]):
        if _TAG.match(lines[place]):
            place = next((number for number in range(place, len(lines)) if ">" in lines[number]), place)
        place += 1
        if _LEAVES_PHP.fullmatch(lines[place - 1]):
            break
    return max([place, *(number + 1 for number, line in enumerate(lines[:2]) if _ENCODING.match(line))])


def _above_attributes(lines: Sequence[str], top: int) -> int:
    """Some grammars leave a symbol's attributes out of its node."""
    while top:
        above = lines[top - 1].strip()
        if _ATTRIBUTE.fullmatch(above):
            top -= 1
            continue
        earlier = range(top - 2, max(-1, top - _LONGEST_ATTRIBUTE), -1) if re.fullmatch(r"\)+\]", above) else ()
        if (opening := next((n for n in earlier if lines[n].lstrip().startswith("#[")), None)) is None:
            break
        top = opening
    return top
