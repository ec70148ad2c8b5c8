"""How many arguments a call is written with, read from its text since no edge keeps that."""

import re
from collections.abc import Sequence

from m1nd_lab.analysis.code_text import code_lines

_MOST_LINES = 60
_BEFORE_A_STRING = re.compile(r"""(?:^|(?<=[(,]))\s*(?=["'`])""")


def argument_counts(lines: Sequence[str], line: int, names: Sequence[str], language: str) -> list[int]:
    """One number for each call of one of these names that opens its bracket on a line."""
    # Strings are dropped with the comments, so each gets a stand-in first.
    marked = (_BEFORE_A_STRING.sub("_", text) for text in lines[line - 1 : line - 1 + _MOST_LINES])
    code = [text for _, text in code_lines(enumerate(marked), language)]
    opening = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})\s*(?:(?:::)?<[^()]*>)?\(")
    counts = (_count(" ".join(code)[found.end() :]) for found in opening.finditer("".join(code[:1])))
    return [count for count in counts if count is not None]


def takes(arity: tuple[int, int] | None, count: int) -> bool:
    fewest, most = arity or (0, -1)
    return fewest <= count and (most < 0 or count <= most)


def _count(text: str) -> int | None:
    depth, count, is_begun = 0, 0, False
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return count + is_begun
        if character == "," and not depth:
            count, is_begun = count + 1, False
        elif not character.isspace():
            is_begun = True
    return None
