"""What a traceback says, in any language."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

# `wrapper` has a cause or members, `handled` was being handled when another was raised, and `origin` is neither.
Part = Literal["origin", "wrapper", "handled", "suppressed"]
TOP_LEVEL = "<module>"

_OVERFLOW = re.compile(r"RecursionError|stack ?overflow|Maximum call stack size|too much recursion", re.IGNORECASE)


class Frame(NamedTuple):
    """`function` is as printed. `name` is the part of it that the source spells, and is empty if there is none."""

    path: str
    line: int | None
    function: str = ""
    name: str = ""
    owner: str = ""  # The type that defines the function.
    package: str | None = None  # In Go and Java, where it says more than the path.
    code: str = ""  # The line's text, if it is quoted.
    in_cell: bool = False


@dataclass
class Failure:
    """One exception or panic, with its innermost frame first."""

    error_type: str | None = None
    message: str | None = None
    frames: list[Frame] = field(default_factory=list)
    part: Part = "origin"

    def loop(self) -> list[Frame]:
        """One turn of the recursion that filled the stack, if that is what failed."""
        if not self.frames or not _OVERFLOW.search(f"{self.error_type} {self.message}"):
            return []
        frame, times = Counter(self.frames).most_common(1)[0]
        first = self.frames.index(frame)
        return self.frames[first : self.frames.index(frame, first + 1)] if times > 1 else []


@dataclass
class Report:
    """Failures that belong together. `top` is the one that reached the user."""

    top: Failure
    failures: list[Failure]


def type_and_message(text: str) -> tuple[str, str | None] | None:
    """Read `Name: message` or a bare `Name`."""
    name, _, message = text.strip().partition(":")
    words = name.replace("<locals>.", "").replace("$", "_").split(".")
    return (name, message.strip() or None) if all(word.isidentifier() for word in words) else None
