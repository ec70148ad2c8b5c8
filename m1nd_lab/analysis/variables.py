"""Who may use a file's variables and constants. The graph has no nodes for them, so this goes by the text."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from m1nd_lab.analysis.code_text import code_lines
from m1nd_lab.graph.snapshot import Snapshot

_MOST_NAMES = 500
_WORD = re.compile(r"\w+")
_MACRO = re.compile(r"\s*#\s*define\s+(\w+)")
_NAMES = r"(\w+(?:\s*,\s*\w+)*)"
_ASSIGNED = re.compile(rf"\s*(?:[\w.<>\[\]?()]+[\s*&]+)*?\$?{_NAMES}(?:\[\w*\])*\s*(?::[^=]+)?=(?![=>])")
_GO_DECLARED, _GO_GROUP = re.compile(rf"(?:const|var)\s+{_NAMES}"), re.compile(r"(?:const|var)\s*\(")
_GO_GROUPED = re.compile(rf"\s*{_NAMES}")
_NO_DECLARATION = re.compile(r"\s*(?:if|elif|while|for|with|assert|return|import|from|using|(?:export )?type)\s")


class Mention(NamedTuple):
    node: int
    line: int
    name: str


def variable_mentions(
    snapshot: Snapshot, declaring: Iterable[str], users: Iterable[str], content: Callable[[str], str]
) -> Iterator[Mention]:
    """The first line of code in each of `users` that spells a top-level variable of a file in its language."""
    files = {path for path in declaring if snapshot.files[path].parsed}
    names = {name for path in files for name in _top_level_names(snapshot, path, content(path))}
    if not names:
        return
    languages = {snapshot.files[path].language for path in files}
    for path in dict.fromkeys(users):
        if path not in files and snapshot.files[path].language in languages:
            text = content(path)
            lines = () if names.isdisjoint(_WORD.findall(text)) else enumerate(text.split("\n"), 1)
            for line, code in code_lines(lines, snapshot.files[path].language):
                if name := next((word for word in _WORD.findall(code) if word in names), None):
                    yield Mention(snapshot.innermost(path, line), line, name)
                    break


def spelling(names: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(names)[:_MOST_NAMES])})\b")


def declared(lines: Iterable[tuple[int, str]], language: str) -> dict[str, int]:
    """The variables that a node's own lines declare or assign, each with its first line."""
    found: dict[str, int] = {}
    depth, is_group = 0, False
    for number, text in code_lines(lines, language):
        if language == "go":
            is_group = is_group if depth else bool(_GO_GROUP.match(text))
            match = _GO_GROUPED.match(text) if is_group and depth == 1 else None if depth else _GO_DECLARED.match(text)
        else:
            match = None if depth or _NO_DECLARATION.match(text) else _MACRO.match(text) or _ASSIGNED.match(text)
        for name in re.findall(r"\w+", match[1]) if match else ():
            if name != "_" and not name.startswith("__"):
                found.setdefault(name, number)
        # A brace may open the body of a type, where more is declared, and not a value.
        counted = "([{" if depth or match else "(["
        depth = max(0, depth + sum(map(text.count, counted)) - sum(map(text.count, ")]}"[: len(counted)])))
    return found


def _top_level_names(snapshot: Snapshot, path: str, text: str) -> list[str]:
    part = snapshot.files[path]
    inside = {line for node in part.nodes if node.parent == 0 for line in range(node.line_start, node.line_end + 1)}
    own = ((number, line) for number, line in enumerate(text.split("\n"), 1) if number not in inside)
    return [name for name in declared(own, part.language) if len(name) > 2]
