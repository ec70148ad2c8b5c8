"""Clean the text of an error, and find the parser that understands it.

Every parser takes one pass over the lines. Their patterns are anchored or bounded, and none nests a repetition.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from m1nd_lab.analysis.tracebacks import compiled, node, python
from m1nd_lab.analysis.tracebacks.model import Failure, Report, type_and_message

LONGEST_TRACEBACK = 1_000_000
LONGEST_LINE = 2000

_PARSERS: Mapping[str, Callable[[Sequence[str]], list[Report]]] = {
    "python": python.parse,
    "java": compiled.parse_java,
    "go": compiled.parse_go,
    "rust": compiled.parse_rust,
    "javascript": node.parse,
}
_COLOUR = re.compile(r"\x1b(?:\[[0-9;:?]{0,40}+[A-Za-z]|\]8;[^\x07\x1b]{0,500}+(?:\x07|\x1b\\))")
# What Docker Compose and CI logs put before each line.
_LOG_PREFIX = re.compile(r"(?:[a-z][\w.-]{0,60}+ {1,40}+\|(?: |$))?(?:\d{4}-\d\d-\d\dT[\d:.]{8,20}+Z(?: |$))?")
_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")


@dataclass(frozen=True)
class Traceback:
    """`top` is the error of the first report, or what the text says if it has no frames."""

    language: str | None
    reports: Sequence[Report]
    top: Failure


def read_traceback(text: str, language: str | None = None) -> Traceback:
    """With no `language`, the parser that finds the most frames wins."""
    lines = _lines(text)
    names = ["javascript" if language == "typescript" else language] if language else list(_PARSERS)
    parsed = {name: [report for report in _PARSERS[name](lines) if _size([report])] for name in names}
    best = max(parsed, key=lambda name: _size(parsed[name]))
    reports = parsed[best]
    if not reports:
        return Traceback(language, [], _bare_error(lines))
    paths = (frame.path for report in reports for failure in report.failures for frame in failure.frames)
    if best == "javascript" and any(path.partition("?")[0].endswith(_TYPESCRIPT) for path in paths):
        best = "typescript"
    return Traceback(language or best, reports, reports[0].top)


def _lines(text: str) -> list[str]:
    if "\n" not in text.strip() and "\\n" in text:  # Copied from inside a JSON string.
        escapes = {"n": "\n", "r": "", "t": "\t", "u001b": "\x1b"}
        text = re.sub(r'\\(u001b|[nrt"\\/])', lambda found: escapes.get(found[1], found[1]), text)
    lines = (line[:LONGEST_LINE].rstrip() for line in re.split(r"\r\n?|\n", _COLOUR.sub("", text)))
    return [_LOG_PREFIX.sub("", line, count=1) for line in lines]


def _size(reports: Sequence[Report]) -> int:
    return sum(len(failure.frames) for report in reports for failure in report.failures)


def _bare_error(lines: Sequence[str]) -> Failure:
    for line in reversed(lines):
        if (error := type_and_message(line)) and error[0].lower().endswith(("error", "exception", "panic")):
            return Failure(*error)
    return Failure(None, next((line.strip() for line in reversed(lines) if line.strip()), None))
