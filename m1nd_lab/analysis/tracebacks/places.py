"""Where each frame is in today's code. The line alone is not trusted, since the code may have moved."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from m1nd_lab.analysis.tracebacks.files import GENERATED, LIBRARY, Candidate, Files, Lines
from m1nd_lab.analysis.tracebacks.model import TOP_LEVEL, Frame
from m1nd_lab.graph.model import TYPE_KINDS
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.source.notebooks import cell_and_line

Match = Literal["confirmed", "moved", "changed", "overload", "unchecked"]

_MOST_NAMESAKES = 50
_LINES_TO_A_DEFINITION = 200


class Place(NamedTuple):
    """`line` is null if the function was found and the line was not."""

    node: int
    line: int | None
    match: Match
    by_text: bool = False  # The quoted code was found.
    renamed_from: str | None = None


def place_frames(
    snapshot: Snapshot,
    frames: Sequence[Frame],
    language: str,
    lines: Lines,
    roots: Mapping[str, str],
    former_paths: Callable[[], Mapping[str, str]],
) -> dict[Frame, Place | str]:
    """For each frame, its place or why it has none. git is asked for renames only if today's paths leave one over."""
    finder = _Finder(snapshot, lines)
    placed = _placed(Files(snapshot, lines, roots, {}), finder, frames, language)
    settled = () if language == "java" else (LIBRARY, GENERATED)  # A Java package that has moved looks like a library.
    left = {frame for frame, place in placed.items() if isinstance(place, str) and place not in settled}
    if left and (former := former_paths()):
        again = _placed(Files(snapshot, lines, roots, former), finder, frames, language)
        placed |= {frame: again[frame] for frame in left if isinstance(again[frame], Place)}
    return placed


def _placed(files: Files, finder: "_Finder", frames: Sequence[Frame], language: str) -> dict[Frame, Place | str]:
    placed: dict[Frame, Place | str] = {}
    chosen: dict[Frame, tuple[Candidate, Place]] = {}
    for frame in frames:
        candidates = None if frame.in_cell else files.candidates(frame, language)
        if candidates is None:
            placed[frame] = finder.in_notebook(frame)
        elif isinstance(found := candidates if isinstance(candidates, str) else finder.best(frame, candidates), str):
            placed[frame] = found
        else:
            chosen[frame] = found
    # Frames that are beyond doubt tell where the project lay on that machine.
    anchors = {
        file.bases
        for file, place in chosen.values()
        if file.bases[0] and (file.is_sure or (place.match != "unchecked" and file.shared > 1))
    }
    likely = {file.bases for file, place in chosen.values() if place.match == "confirmed"}
    for frame, (file, place) in chosen.items():
        if file.is_sure or file.bases in anchors or (place.by_text and (frame.name or place.match == "confirmed")):
            is_ours = True
        elif anchors or (frame.code and file.bases not in likely):
            is_ours = False
        else:
            is_whole = not file.bases[0] or (not file.bases[1] and (file.shared > 1 or place.match == "moved"))
            is_ours = is_whole or file.bases in likely
        place = place._replace(renamed_from=file.renamed_from)
        placed[frame] = place if is_ours else f"nothing but the end of its path ties it to {file.path}"
    return placed


class _Finder:
    def __init__(self, snapshot: Snapshot, lines: Lines) -> None:
        self._snapshot, self._lines = snapshot, lines
        self._texts: dict[str, dict[str, list[int]]] = {}

    def best(self, frame: Frame, files: Sequence[Candidate]) -> tuple[Candidate, Place] | str:
        found = [(file, self._in_file(frame, file)) for file in files[:_MOST_NAMESAKES]]
        fits = [(file, place) for file, place in found if isinstance(place, Place)]
        if len(files) == 1:
            return fits[0] if fits else str(found[0][1])
        confirmed = [fit for fit in fits if fit[1].match == "confirmed"]
        fits = confirmed or [fit for fit in fits if fit[1].match != "unchecked"]
        if len(fits) == 1 and len(files) <= _MOST_NAMESAKES:
            return fits[0]
        return f"it may be any of {len(files)} files, such as {files[0].path} and {files[1].path}"

    def in_notebook(self, frame: Frame) -> Place | str:
        """A cell's number in a traceback counts executions, so only its text can find it."""
        found = [
            Place(node, line, "confirmed", True)
            for path, line in self._cell_lines.get((frame.line or 0, frame.code), ())
            if (node := self._holder(frame, path, line)) is not None
        ]
        if len(found) == 1:
            return found[0]
        return f"a notebook cell, and {'several' if found else 'no'} saved cells of the project have this line"

    @cached_property
    def _cell_lines(self) -> Mapping[tuple[int, str], Sequence[tuple[str, int]]]:
        found = defaultdict(list)
        for path, part in self._snapshot.files.items():
            for number, text in enumerate(self._lines(path) if part.cells else (), 1):
                if text.strip():
                    found[cell_and_line(part.cells, number)[1], text.strip()].append((path, number))
        return found

    def _in_file(self, frame: Frame, file: Candidate) -> Place | str:
        snapshot, path = self._snapshot, file.path
        line = frame.line if frame.line and not file.is_source and frame.line <= len(self._lines(path)) else None
        holder = self._holder(frame, path, line) if line else None
        quoted = self._lines_with(path, frame.code) if frame.code else []
        if line and line in quoted and holder is not None:
            return Place(holder, line, "confirmed", True)
        elsewhere = [(node, n) for n in quoted[:_MOST_NAMESAKES] if (node := self._holder(frame, path, n)) is not None]
        if len({node for node, _ in elsewhere}) == 1:
            return Place(elsewhere[0][0], elsewhere[0][1] if len(elsewhere) == 1 else None, "moved", True)
        if line and holder is not None and not frame.code:
            text = self._lines(path)[line - 1].strip()
            if not text or (text.startswith(("//", "/*", "# ")) and "*/" not in text[:-2]):
                return Place(holder, None, "changed" if frame.name else "unchecked")
            return Place(holder, line, "confirmed" if frame.name else "unchecked")
        named = self._named(frame, path)
        if holder is not None and (frame.name or frame.function == TOP_LEVEL):
            return Place(holder, None, "changed")
        if len(named) == 1:
            return Place(named[0], None, "changed" if frame.code else "moved")
        if len({snapshot.nodes[node].qualname for node in named}) == 1:
            nearest = min(named, key=lambda node: abs(snapshot.nodes[node].line - (frame.line or 0)))
            return Place(nearest, None, "overload")
        if named:
            return f"{path} has {len(named)} functions named {frame.name}, and the line is in none"
        if line and line in quoted:  # The function was renamed.
            return Place(snapshot.innermost(path, line), line, "changed", True)
        if frame.name:
            return f"{path} does not define {frame.name}, so it is another version or another file"
        return f"its line cannot be found in {path}"

    def _lines_with(self, path: str, code: str) -> list[int]:
        if path not in self._texts:
            self._texts[path] = defaultdict(list)
            for number, text in enumerate(self._lines(path), 1):
                self._texts[path][text.strip()].append(number)
        return self._texts[path].get(code, [])

    def _named(self, frame: Frame, path: str) -> list[int]:
        nodes = self._snapshot.nodes
        named = [node for node in self._snapshot.in_file(path)[1:] if nodes[node].name == frame.name]
        owned = [node for node in named if frame.owner in re.split(r"\.|::", nodes[node].qualname)[-2:-1]]
        return owned or named

    def _holder(self, frame: Frame, path: str, line: int) -> int | None:
        """The node around a line, if it can be the frame's function."""
        snapshot = self._snapshot
        innermost = snapshot.innermost(path, line)
        if frame.function == TOP_LEVEL:
            return snapshot.in_file(path)[0]
        if not frame.name or not snapshot.files[path].parsed:
            return innermost
        inner = snapshot.nodes[innermost]
        if inner.kind in TYPE_KINDS and frame.name == frame.owner == inner.name:
            return innermost  # A field's initialiser, which runs as part of a constructor.
        named = self._named(frame, path)
        around = [node for node in named if snapshot.nodes[node].line_start <= line <= snapshot.nodes[node].line_end]
        if around:
            return around[-1]
        if frame.name == "constructor" and frame.owner in inner.qualname.split("."):
            return innermost
        if named:
            return None
        # Not every local function is a node.
        name, first = re.escape(frame.name), max(inner.line_start, line - _LINES_TO_A_DEFINITION)
        defines = re.compile(rf"\b(?:def|function\*?|fn|class) {name}\b|(?<![\w$]){name}(?: ?[:=]|\([^()]*\) ?\{{)")
        return innermost if any(defines.search(text[:300]) for text in self._lines(path)[first - 1 : line]) else None
