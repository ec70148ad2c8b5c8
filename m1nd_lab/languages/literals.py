"""Where a line of a file begins in text, and not in code."""

import re
from collections.abc import Callable

from m1nd_lab.languages.shapes import tree_of

_TEXT = re.compile(r"string|heredoc|nowdoc|comment|^template_literal|^text|^jsx_(?!expression)")


def text_lines(language: str, content: str) -> Callable[[int], bool]:
    """Tells whether a line, counted from 0, starts within a string, a template, a comment or JSX content."""
    root = tree_of(language, content)

    def starts_in_text(row: int) -> bool:
        around = root.descendant_for_point_range((row, 0), (row, 1))
        while around and around.start_point[0] >= row:
            around = around.parent
        return around is not None and bool(_TEXT.search(around.type))

    return starts_in_text
