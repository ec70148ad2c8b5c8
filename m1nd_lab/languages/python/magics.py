"""IPython's syntax made into Python, line for line."""

import re

_PYTHON_CELL_MAGICS = frozenset({"time", "timeit", "capture", "prun", "debug", "px", "memit"})
_CELL_MAGIC = re.compile(r"(?:\s*#.*\n)*\s*%%(\w+)")
_RUNS_PYTHON = re.compile(r"^(\s*(?:[\w, ]+=\s*)?)%(?:time|timeit|prun|memit)\s+(?:-\w+\s+(?:\d+\s+)?)*")
_ASSIGNED_ESCAPE = re.compile(r"^(\s*[\w.][\w., ]*=\s*)(?:!|%[A-Za-z]).*")
_ESCAPE = re.compile(r"^(\s*)(?:!(?!=)|%%?[A-Za-z]|\?|[\w.*]+\?\??\s*$|(?:pip|conda) install\b).*")


def without_magics(cell: str) -> str:
    magic = _CELL_MAGIC.match(cell)
    if magic and magic[1] not in _PYTHON_CELL_MAGICS:
        return "\n" * cell.count("\n")
    lines, continued = [], False
    for line in cell.split("\n"):
        clean = "" if continued else _RUNS_PYTHON.sub(r"\1", line)
        escaped = _ESCAPE.sub(r"\1pass", _ASSIGNED_ESCAPE.sub(r"\1...", clean))
        continued = (continued or escaped != clean) and line.endswith("\\")
        lines.append(escaped)
    return "\n".join(lines)
