"""Finding text and patterns in files. RE2 matches in linear time, so no pattern can hang the kernel."""

import re
import warnings
from collections.abc import Iterator

import re2

MAX_PATTERN_CHARACTERS = 10_000


class PatternError(ValueError):
    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = position


class Matcher:
    def __init__(self, query: str, *, regex: bool, case_sensitive: bool, multiline: bool) -> None:
        options = re2.Options()
        options.log_errors, options.never_capture = False, True
        options.literal, options.case_sensitive = not regex, case_sensitive
        options.never_nl = regex and not multiline
        pattern = query.replace("\r\n", "\n").encode()
        try:
            self._pattern = re2.compile(b"(?m)" + pattern if regex else pattern, options)
        except re2.error as error:
            raise _explain(query, error) from None

    def lines(self, content: str) -> Iterator[tuple[int, int]]:
        """The first and last line of each match, counted from 1. A line yields one match at most."""
        data = content.encode(errors="replace")
        position, line = 0, 1
        while position < len(data) and (match := self._pattern.search(data, position)):
            start, end = match.span()
            if start == len(data) and data.endswith(b"\n"):
                return
            first = line + data.count(b"\n", position, start)
            last_byte = max(start, end - 1)
            line = first + data.count(b"\n", start, last_byte) + 1
            yield first, line - 1
            position = data.find(b"\n", last_byte) + 1 or len(data)

    def spans(self, line: str) -> list[tuple[int, int]]:
        """Where the matches are in one line, in characters."""
        data = line.encode(errors="replace")
        return [
            (len(data[:start].decode(errors="ignore")), len(data[:end].decode(errors="ignore")))
            for _, (start, end) in zip(range(10), (m.span() for m in self._pattern.finditer(data)), strict=False)
            if end > start
        ]


def _explain(query: str, error: Exception) -> PatternError:
    """RE2 gives no position. Python's parser does, and what it accepts is a feature that RE2 lacks."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(query)
    except re.error as invalid:
        return PatternError(f"{invalid.msg} at position {invalid.pos}", invalid.pos)
    except (RecursionError, OverflowError):
        pass
    if unsupported := re.search(r"\(\?<?[=!]|\\[1-9]|\(\?P=", query):
        position = unsupported.start()
        return PatternError(f"look-arounds and back-references are not supported, at position {position}", position)
    message = error.args[0]
    return PatternError(message.decode(errors="replace") if isinstance(message, bytes) else str(message))
