"""Stacks as V8 prints them, and the forms of Vitest, Firefox and Safari."""

import re
from collections.abc import Sequence

from m1nd_lab.analysis.tracebacks.model import Failure, Frame, Report

_PLACE = re.compile(r"(.+?):(\d{1,9}):\d{1,9}$")
_HEADING = re.compile(r"(\[cause\]: |cause: |Caused by: )?(?:Uncaught )?\[?([\w$.]++)(?: \[\w++\])?(?:: (.*)|:?)$")
_BROWSER = re.compile(r"([\w$.<>/*]*+)@(\w++://.+)")


def parse(lines: Sequence[str]) -> list[Report]:
    reports: list[Report] = []
    current: Failure | None = None
    heading, is_cause, is_sure = Failure(), False, False
    group: tuple[int, Failure] | None = None  # An open list of an AggregateError's members, with its indentation.
    for line in lines:
        text, indent = line.strip(), len(line) - len(line.lstrip())
        if frame := _frame(text):
            if current is None:
                current = heading
                if reports and (is_cause or group):
                    (reports[-1].failures[-1] if is_cause or not group else group[1]).part = "wrapper"
                    reports[-1].failures.append(current)
                else:
                    reports.append(Report(current, [current]))
                heading, is_cause, is_sure = Failure(), False, False
            current.frames.append(frame)
        elif text == "[errors]: [" and reports:
            group = group or (indent, reports[-1].failures[-1])
        elif group and text.startswith("]") and indent <= group[0]:
            group = None
        elif text.startswith("● "):  # Jest names the test, and prints no type for a failed expectation.
            current, heading, is_cause, is_sure = None, Failure(None, text[2:]), False, False
        elif found := _HEADING.match(text):
            names_an_error = found[2].endswith(("Error", "Exception"))
            if names_an_error or (found[3] and not is_sure and (found[1] or not indent)):
                current, heading = None, Failure(found[2], found[3])
                is_cause, is_sure = bool(found[1]), names_an_error
    return reports


def _frame(text: str) -> Frame | None:
    if text.startswith("at "):
        text = text[3:].removesuffix(" {").removesuffix(",").removeprefix("async ")
        function, _, place = text[:-1].partition(" (") if text.endswith(")") else ("", "", text)
    elif text.startswith("❯ "):
        function, _, place = text[2:].rpartition(" ")
    elif browser := _BROWSER.match(text):
        function, place = browser.groups()
    else:
        return None
    found = _PLACE.match(place)
    if not found:
        return None
    name = function.partition(" [as ")[0].rpartition(" ")[2].rpartition(".")[2]
    # The type before the dot is the receiver's, which need not be the one that defines the method.
    owner, name = (name, "constructor") if function.startswith("new ") else ("", name)
    is_spelled = name.lstrip("#").replace("$", "_").isidentifier() and name not in ("eval", "exports", "default")
    path = "<eval>" if place.startswith("eval at ") else found[1]
    return Frame(path, int(found[2]), function, name if is_spelled else "", owner)
