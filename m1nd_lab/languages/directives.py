"""Deciding `#if` before parsing, for grammars that cannot read it in the middle of a declaration or an expression."""

import re
from collections.abc import Callable
from itertools import accumulate

from tree_sitter import Node

from m1nd_lab.languages.conditions import truth_of
from m1nd_lab.languages.trees import parse

_DIRECTIVE = re.compile(r"[ \t\ufeff]*#[ \t]*(if|elif|elseif|else|endif)\b(.*?)(?://|/\*|$)")
_SYMBOL = re.compile(r"\w+(?:\([^()]*\))?")
_LONGEST_CONDITION = 1000

_Span = tuple[int, int]


def parse_decided(grammar: str, content: str, holds: Callable[[str], bool]) -> tuple[Node, set[int]]:
    """Parse one branch of each `#if`, on its own lines. `holds` is asked about `DEBUG`, or `os(Linux)`.

    Where no branch holds, the first is read all the same, unless that breaks the syntax. Its lines are returned.
    """
    lines = content.split("\n")
    dropped, spared = _undecided(lines, holds) if "endif" in content else ([], [])
    root = _parse_without(grammar, lines, dropped)
    if spared and root.has_error and not (strict := _parse_without(grammar, lines, dropped + spared)).has_error:
        return strict, set()
    return root, {row + 1 for row, depth in enumerate(_depths(spared, len(lines))) if depth}


def _undecided(lines: list[str], holds: Callable[[str], bool]) -> tuple[list[_Span], list[_Span]]:
    """The rows to drop, and those that are left out with nothing in their place."""
    dropped: list[_Span] = []
    spared: list[_Span] = []
    groups: list[list[tuple[int, str]]] = []
    for row, line in enumerate(lines):
        if not (directive := _DIRECTIVE.match(line)):
            continue
        dropped.append((row, row + 1))
        if directive[1] == "if":
            groups.append([])
        if groups and directive[1] != "endif":
            groups[-1].append((row, "true" if directive[1] == "else" else directive[2].strip()))
        elif groups:
            rows, conditions = zip(*groups.pop(), strict=True)
            branches = list(zip(rows, (*rows[1:], row), strict=True))
            chosen = next((n for n, condition in enumerate(conditions) if _is_true(condition, holds)), None)
            if chosen is not None:
                del branches[chosen]
            elif conditions[0] != "false":
                spared.append(branches.pop(0))
            dropped += branches
    return dropped, spared


def _is_true(condition: str, holds: Callable[[str], bool]) -> bool:
    text = _SYMBOL.sub(lambda s: "1" if s[0] == "true" or holds(s[0]) else "0", condition[:_LONGEST_CONDITION])
    return bool(truth_of(text))


def _depths(spans: list[_Span], count: int) -> list[int]:
    steps = [0] * (count + 1)
    for start, end in spans:
        steps[start] += 1
        steps[end] -= 1
    return list(accumulate(steps[:count]))


def _parse_without(grammar: str, lines: list[str], spans: list[_Span]) -> Node:
    """An empty comment, unlike an empty line, leaves a definition joined to its documentation."""
    kept = ["//" if depth else line for line, depth in zip(lines, _depths(spans, len(lines)), strict=True)]
    return parse(grammar, "\n".join([*kept, ""]).encode(errors="replace"))
