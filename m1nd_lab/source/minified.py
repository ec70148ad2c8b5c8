"""Telling what a minifier wrote from source that only has some long lines."""

import re

MINIFIED = "not parsed: minified"

_LONG_LINE = 400  # The Closure Compiler wraps its output at about 500 characters.
_FEWEST_CHARACTERS = 2000
_CHARACTERS_PER_MARK = 100  # Minified code has a call or a statement in about every twenty, and data has none.
_FEWEST_MARKS = 10
_SURELY_PACKED = 50_000  # A minifier keeps the short lines inside template strings.
_BULK_DATA = 200_000
# The closing quote is optional, so that one left open cannot make the search quadratic.
_STRINGS = (rf"{quote}(?:[^{quote}\\]++|\\.)*+{quote}?" for quote in "\"'`")
_REGEX = r"/(?<=[(,=:!&|?;\[{]/)(?![/*])(?:[^/\\\[]++|\\.|\[(?:[^\]\\]++|\\.)*+\]?)*+/?"  # It may hold a lone quote.
_LITERAL = re.compile("|".join([*_STRINGS, _REGEX]))


def is_minified_script(content: str) -> bool:
    """Whether most of the code, or a great deal, is on long lines. An embedded image, table or map is not code."""
    long_lines, ordinary = _split(content)
    if len(content) - ordinary < _FEWEST_CHARACTERS:
        return False
    packed = data = 0
    for line in long_lines:
        code = _LITERAL.sub("", line)
        if sum(map(code.count, ";(")) >= max(_FEWEST_MARKS, len(code) / _CHARACTERS_PER_MARK):
            packed += len(code)
        else:
            data += len(code)
    # A module that is nothing but one huge literal takes long to parse, and defines nothing to call.
    return packed > min(ordinary, _SURELY_PACKED) or data >= max(1000 * ordinary, _BULK_DATA)


def is_minified_text(content: str) -> bool:
    """A style sheet, or a script under another name. Both marks are needed: JSON has braces, and tables semicolons."""
    long_lines, ordinary = _split(content)
    packed = sum(len(line) for line in long_lines if min(map(line.count, ";{")) * 2 * _CHARACTERS_PER_MARK >= len(line))
    return packed >= max(ordinary, _FEWEST_CHARACTERS) and not content.lstrip().startswith(('{"', "[{", '["'))


def _split(content: str) -> tuple[list[str], int]:
    """The long lines, and the number of characters on the others."""
    long_lines = [line for line in content.split("\n") if len(line) > _LONG_LINE]
    return long_lines, len(content) - sum(map(len, long_lines))
