"""IPython's syntax made into Python, line for line."""

import re

_PYTHON_CELL_MAGICS = frozenset({"time", "timeit", "capture", "prun", "debug", "px", "memit"})
_CELL_MAGIC = re.compile(r"(?:\s*#.*\n)*\s*%%(\w+)")
_RUNS_PYTHON = re.compile(r"^(\s*(?:[\w, ]+=\s*)?)%(?:time|timeit|prun|memit)\s+(?:-\w+\s+(?:\d+\s+)?)*")
_ASSIGNED_ESCAPE = re.compile(r"^(\s*[\w.][\w., ]*=\s*)(?:!|%[A-Za-z]).*")
_ESCAPE = re.compile(r"^(\s*)(?:!(?!=)|%%?[A-Za-z]|\?|[\w.*]+\?\??\s*$|(?:pip|conda) install\b).*")
_SIGNS = re.compile(
    r"""#[^\n]*|\\.|("{3}|'{3})(?:\\.|[^\\])*?(?:\1|\Z)|(["'])(?:\\.|[^\\\n])*?(?:\2|$)|[][(){}\n]""", re.S | re.M
)


def without_magics(cell: str) -> str:
    magic = _CELL_MAGIC.match(cell)
    if magic and magic[1] not in _PYTHON_CELL_MAGICS:
        return "\n" * cell.count("\n")
    lines, start, code_end, continued = [], 0, -1, False
    for line in cell.split("\n"):
        if start <= code_end:
            lines.append(line)
        else:
            clean = "" if continued else _RUNS_PYTHON.sub(r"\1", line)
            lines.append(_ESCAPE.sub(r"\1pass", _ASSIGNED_ESCAPE.sub(r"\1...", clean)))
            is_escape = continued or lines[-1] != clean
            continued = is_escape and line.endswith("\\")
            code_end = code_end if is_escape else _end_of_statement(cell, start)
        start += len(line) + 1
    return "\n".join(lines)


def _end_of_statement(cell: str, start: int) -> int:
    """No line within its brackets or strings is a magic, whatever it starts with."""
    depth = 0
    for sign in _SIGNS.finditer(cell, start):
        depth += (sign[0] in "([{") - (sign[0] in ")]}")
        if sign[0] == "\n" and depth <= 0:
            return sign.start()
    return len(cell)
