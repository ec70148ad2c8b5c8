"""Tracebacks as CPython, pytest and IPython print them."""

import re
from collections.abc import Sequence

from m1nd_lab.analysis.tracebacks.model import TOP_LEVEL, Failure, Frame, Part, Report, type_and_message

_PLAIN = re.compile(r'File "([^"]+)", line (\d{1,9})(?:,? in (.+))?$')
_IPYTHON = re.compile(r"File (.+?):(\d{1,9})(?:, in ([^(]+).*)?$")
_CELL = re.compile(r"((?:Cell|Input) In ?\[\d*\])(?:, line (\d{1,9}))?(?:, in ([^(]+).*)?$")
_OLD_IPYTHON = re.compile(r"(\S+\.py|<ipython-input-[\w-]+>) in ([\w<>.]+)(?:\(.*| line: .*)?$")
_PYTEST = re.compile(r"(\S.*?):(\d{1,9}):(?: in (\S+)| ([\w.]+))?$")
_ARROW = re.compile(r"-*> {1,9}(\d{1,9})(?: (.*))?$")
_DEFINITION = re.compile(r"    (?:async )?def (\w+)")
_CELL_FILE = re.compile(r"<ipython-input-|[/\\]ipykernel_\d+[/\\]\d+\.py$")
_GUTTER = re.compile(r" *+(?:\| ?|\+ (?=Exception Group))")
_MEMBER = re.compile(r" *+(\+-)?\+-{4,}+ (?:\d+|\.\.\.) -")
_LINKS: dict[str, Part] = {
    "The above exception was the direct cause of the following exception:": "origin",
    "During handling of the above exception, another exception occurred:": "handled",
}


def parse(lines: Sequence[str]) -> list[Report]:
    reader = _Reader()
    for line in lines:
        reader.read(line)
    reader.close()
    return reader.reports


def _frame(path: str, line: str | None, function: str | None, code: str = "") -> Frame:
    function = (function or "").strip()
    function = TOP_LEVEL if function.startswith("<cell") else function
    *owners, name = function.split(".")
    return Frame(
        path, int(line) if line else None, function, name if name.isidentifier() else "",
        owners[-1] if owners and owners[-1].isidentifier() else "", None, code.strip(),
        path.startswith(("Cell In", "Input In")) or bool(_CELL_FILE.search(path)),
    )  # fmt: skip


class _Reader:
    def __init__(self) -> None:
        self.reports: list[Report] = []
        self._failure = Failure()
        self._style = ""  # Of the last frame.
        self._indent = 0  # Of the last frame.
        self._wants_code = False
        self._innermost_first = False
        self._link: Part | None = None  # What the previous failure is to this one.
        self._gutter = 0  # How deep in exception groups this failure is printed.
        self._last: dict[int, Failure] = {}  # The latest failure at each such depth.
        self._is_member = False
        self._in_pytest_error = False
        self._defined = self._marked = ""  # The function and the line of a long pytest entry, whose place comes last.

    def read(self, line: str) -> None:
        if _MEMBER.match(line):
            self.close()
            if "+-+" in line and (group := self._last.get(line.index("+") + 2)):
                group.part = "wrapper"
            self._is_member, self._style, self._indent = True, "plain", 1
            return
        gutter = _GUTTER.match(line)
        depth = len(gutter[0].rstrip()) + 1 if gutter else 0
        line = line[gutter.end() :] if gutter else line
        text = line.strip()
        if not text:
            return
        if text in _LINKS:
            self.close()
            self._link, self._style, self._indent = _LINKS[text], "plain", 1
        elif "Traceback (most recent call last)" in text or text.endswith("(most recent call first):"):
            if not line.startswith("E "):
                self.close()
                self._innermost_first = text.endswith("first):")
        elif text.startswith("___") and text.endswith("___"):
            self.close()
        elif text.startswith("_ _ _"):
            self._defined = self._marked = ""
        elif self._read_frame(line, text) or self._read_detail(line, text):
            self._gutter = depth

    def close(self) -> None:
        failure, self._failure = self._failure, Failure()
        self._style = self._defined = self._marked = ""
        self._wants_code = self._in_pytest_error = False
        if not failure.frames and not failure.error_type:
            return
        if not self._innermost_first:
            failure.frames.reverse()
        if self.reports and (self._link or self._is_member):
            report = self.reports[-1]
            earlier = self._last.get(self._gutter) if self._gutter > 4 else report.top
            if self._link == "origin":
                failure.part = "wrapper"
            elif self._link and earlier:
                earlier.part = "handled"
                # So was whatever led to it.
                for cause in reversed(report.failures[:-1] if self._gutter <= 4 else ()):
                    if cause.part == "handled":
                        break
                    cause.part = "handled"
            report.failures.append(failure)
            report.top = failure if self._link and self._gutter <= 4 else report.top
        else:
            self.reports.append(Report(failure, [failure]))
        self._last[self._gutter] = failure
        self._link, self._is_member, self._innermost_first = None, False, False

    def _read_frame(self, line: str, text: str) -> bool:
        if line.startswith("E ") and (found := _PLAIN.match(text[1:].lstrip())) and not found[3]:
            frame, style = _frame(*found.groups()), "quoted"  # A syntax error, inside pytest's report of it.
        elif found := _PLAIN.match(text):
            frame, style = _frame(*found.groups()), "plain"
        elif found := _CELL.match(text):
            frame, style = _frame(found[1], found[2], found[3] or TOP_LEVEL), "ipython"
        elif found := _IPYTHON.match(text):
            frame, style = _frame(*found.groups()), "ipython"
        elif found := _OLD_IPYTHON.match(line):
            frame, style = _frame(found[1], None, found[2]), "ipython"
        elif (found := _PYTEST.match(line)) and found[3] and not line.startswith(("E ", "> ")):
            frame, style = _frame(found[1], found[2], found[3]), "short"
        elif found and self._marked and not line.startswith(("E ", "> ")):
            # The marked line is in the function only if it is indented below the `def`.
            function = self._defined if self._marked.startswith(" " * 4) else ""
            frame, style = _frame(found[1], found[2], function, self._marked), "long"
            self._failure.error_type = self._failure.error_type or found[4]
        else:
            return False
        if self._failure.error_type and style in ("plain", "ipython", "short"):
            self.close()
        self._failure.frames.append(frame)
        self._style, self._indent = style, len(line) - len(line.lstrip())
        self._wants_code = style in ("plain", "ipython", "short")
        self._defined = self._marked = ""
        return True

    def _read_detail(self, line: str, text: str) -> bool:
        """Take a quoted line of code, or the error itself."""
        failure, indent = self._failure, len(line) - len(line.lstrip())
        if self._style == "ipython" and (arrow := _ARROW.match(line)):
            if self._wants_code:
                failure.frames[-1] = failure.frames[-1]._replace(line=int(arrow[1]), code=(arrow[2] or "").strip())
            self._wants_code = False
        elif self._wants_code and self._style != "ipython" and indent > self._indent:
            if not text.startswith("[Previous line"):
                failure.frames[-1] = failure.frames[-1]._replace(code=text)
            self._wants_code = False
        elif line.startswith(">   "):
            self._marked, self._wants_code = line[4:], False
        elif line.startswith("E   "):
            self._read_pytest_error(line[1:].strip())
        elif definition := _DEFINITION.match(line):
            self._defined = self._defined or definition[1]
        elif not failure.error_type and self._is_outdented(indent) and (error := type_and_message(text)):
            failure.error_type, failure.message = error
            self._wants_code = False
            return True
        return False

    def _is_outdented(self, indent: int) -> bool:
        return indent < self._indent if self._style == "plain" else self._style == "ipython" and not indent

    def _read_pytest_error(self, text: str) -> None:
        failure, self._wants_code = self._failure, False
        if self._in_pytest_error:
            return
        error = ("AssertionError", text) if text.startswith("assert ") else type_and_message(text)
        if error and (self._style != "quoted" or error[0].endswith("Error")) and (failure.frames or self._marked):
            failure.error_type, failure.message = error
            self._in_pytest_error = True
