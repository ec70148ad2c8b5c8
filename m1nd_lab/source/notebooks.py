"""The code in a notebook file, and the way back from a line to its cell."""

import json
from bisect import bisect_right
from collections.abc import Sequence

# For each code cell: its number among all cells, and its first line. Both count from 1.
Cells = Sequence[tuple[int, int]]

_CELL_TYPES = ("code", "markdown", "raw", "heading")


def code_of(content: str) -> tuple[list[tuple[int, str]], str, str | None]:
    """Return the numbered code cells, the kernel's language and any doubt. Raises ValueError if it is no notebook."""
    if not content.strip():
        return [], "python", None
    try:
        notebook = json.loads(content)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    try:
        if "worksheets" in notebook:  # Format 3.
            cells = [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]]
        else:
            cells = notebook["cells"]
        sources = [
            (number, "".join(cell.get("source") or cell.get("input") or ""))
            for number, cell in enumerate(cells, 1)
            if cell["cell_type"] == "code"
        ]
        metadata = notebook.get("metadata") or {}
        language = (metadata.get("kernelspec") or {}).get("language")
        language = language or (metadata.get("language_info") or {}).get("name") or "python"
        doubts = (
            f"cell {number} has the unknown type {str(cell['cell_type'])[:40]!r}, and is not read"
            for number, cell in enumerate(cells, 1)
            if cell["cell_type"] not in _CELL_TYPES
        )
        return sources, "python" if "python" in language.lower() else language.lower(), next(doubts, None)
    except (KeyError, TypeError, AttributeError):
        raise ValueError("it has no well-formed list of cells") from None


def cell_and_line(cells: Cells, line: int) -> tuple[int, int]:
    """Turn a line counted through all code cells into a cell number and a line in that cell."""
    number, first_line = cells[max(0, bisect_right(cells, line, key=lambda cell: cell[1]) - 1)]
    return number, line - first_line + 1
