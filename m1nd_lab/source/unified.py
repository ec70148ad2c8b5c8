"""Reading a unified diff, and laying its hunks on a file's lines in either direction."""

import heapq
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_GIT_HEADING = re.compile(r'diff --git ("?)(?:[abciow]/)?(.{1,4096})\1 \1(?:[abciow]/)?\2\1')

_GIT_QUOTED = re.compile(r'"(?:[^\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})*"')


class MalformedDiff(Exception):
    """The message says where, and what is wrong."""


class Span(NamedTuple):
    start: int  # How many lines come before it.
    lines: list[str]


@dataclass
class FileDiff:
    """`paths` and each hunk hold the old side and then the new. A path is None where the file is absent."""

    paths: list[str | None]
    hunks: list[tuple[Span, Span]] = field(default_factory=list)
    is_binary: bool = False
    is_copy: bool = False

    def applied(self, lines: Sequence[str], side: int) -> list[str] | None:
        """The other side's lines, given those of `side`. None if a hunk is not there."""
        result: list[str] = []
        done = shift = 0
        for hunk in self.hunks:
            (start, wanted), put = hunk[side], hunk[1 - side].lines
            at = _nearest_fit(lines, wanted, done, start + shift)
            if at is None:
                return None
            result += [*lines[done:at], *put]
            done, shift = at + len(wanted), at - start
        return [*result, *lines[done:]]


def _nearest_fit(lines: Sequence[str], wanted: list[str], first: int, expected: int) -> int | None:
    stop = len(lines) - len(wanted) + 1
    upwards, downwards = range(min(expected, stop) - 1, first - 1, -1), range(max(expected, first), stop)
    for at in heapq.merge(upwards, downwards, key=lambda at: abs(at - expected)):
        if not wanted or (lines[at] == wanted[0] and lines[at : at + len(wanted)] == wanted):
            return at
    return None


def parse_diff(text: str) -> list[FileDiff]:
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    files: list[FileDiff] = []
    number, is_open = 0, False  # Open: a `diff --git` line still waits for its `---`.
    while number < len(lines):
        line, number = lines[number], number + 1
        if line.startswith("diff --git "):
            named = _GIT_HEADING.fullmatch(line)
            path = _unquoted(named[1] + named[2] + named[1]) if named else None
            files.append(FileDiff([path, path]))
            is_open = True
        elif line.startswith("--- ") and "".join(lines[number : number + 1]).startswith("+++ "):
            files += [] if is_open else [FileDiff([])]
            files[-1].paths = _paths(line[4:], lines[number][4:], renames=is_open)
            number, is_open = number + 1, False
        elif line.startswith("@@"):
            if not files or is_open:
                raise MalformedDiff(f"the hunk at line {number} follows no `---` and `+++` lines")
            number = _read_hunk(lines, number, files[-1])
        elif is_open and (moved := re.match(r"(rename|copy) (from|to) (.+)", line)):
            files[-1].paths[moved[2] == "to"], files[-1].is_copy = _unquoted(moved[3]), moved[1] == "copy"
        elif is_open and line.startswith(("new file mode", "deleted file mode")):
            files[-1].paths[line.startswith("deleted")] = None
        elif is_open and line.startswith(("Binary files", "GIT binary patch")):
            files[-1].is_binary = True
    if not files:
        raise MalformedDiff("it has no `---` and `+++` lines that name a file")
    if not all(any(file.paths) for file in files):
        raise MalformedDiff("one of its parts names no file")
    return files


def _read_hunk(lines: list[str], number: int, file: FileDiff) -> int:
    heading, first = _HUNK.match(lines[number - 1]), number
    if heading is None:
        raise MalformedDiff(f"line {number} is not of the form `@@ -1,2 +1,3 @@`")
    sizes = [int(heading[group] or 1) for group in (2, 4)]
    old, new = (Span(max(0, int(heading[group]) - bool(size)), []) for group, size in zip((1, 3), sizes, strict=True))
    while len(old.lines) < sizes[0] or len(new.lines) < sizes[1]:
        if number == len(lines) or lines[number][:1] not in ("", " ", "-", "+", "\\"):
            raise MalformedDiff(f"the hunk at line {first} has fewer lines than its heading says")
        mark, line, number = lines[number][:1] or " ", lines[number][1:], number + 1
        old.lines.extend([line] * (mark in " -"))
        new.lines.extend([line] * (mark in " +"))
    following = "".join(lines[number : number + 1])
    goes_on = following.startswith(("+", "-")) and not following.startswith("--- ") and following.rstrip() != "--"
    if [len(old.lines), len(new.lines)] != sizes or goes_on:
        raise MalformedDiff(f"the hunk at line {first} has more lines than its heading says")
    file.hunks.append((old, new))
    return number


def _paths(old: str, new: str, *, renames: bool) -> list[str | None]:
    names = [_unquoted(name.partition("\t")[0]) for name in (old, new)]
    real = [name for name in names if name != "/dev/null"]
    has_prefixes = all(re.match(r"[abciow]/", name) for name in real) and names[0] != names[1]
    paths = [None if name == "/dev/null" else name[2 * has_prefixes :].removeprefix("./") for name in names]
    # Outside git's form, two names are a backup and its file.
    return [paths[1], paths[1]] if all(paths) and not renames else paths


def _unquoted(name: str) -> str:
    if not (len(name) > 1 and name[0] == name[-1] == '"'):
        return name
    if _GIT_QUOTED.fullmatch(name):
        with suppress(UnicodeError):
            return name[1:-1].encode().decode("unicode_escape").encode("latin-1").decode()
    raise MalformedDiff(f"the name {name[:100]} is badly quoted")
