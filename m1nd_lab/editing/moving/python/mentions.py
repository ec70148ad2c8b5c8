"""The places that may mean the function, and that no rule can rewrite."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from m1nd_lab.editing.moving.move import Unresolved
from m1nd_lab.editing.moving.python.modules import Module
from m1nd_lab.editing.moving.python.outsiders import Taken, stem_of, taken_by
from m1nd_lab.editing.moving.python.project import Project
from m1nd_lab.editing.moving.python.scopes import Definition
from m1nd_lab.editing.moving.python.spelling import Spelling
from m1nd_lab.source.decoding import Unreadable, decode, is_notebook

_LONGEST_CODE = 120


def unresolved(
    before: Project,
    spelling: Spelling,
    changed: Mapping[str, Module],
    taken: Sequence[Taken],
    affected: Collection[str],
) -> list[Unresolved]:
    """`affected` are the names of the source for which a patch no longer reaches the function."""
    move, found = before.move, dict[tuple[str, int], Unresolved]()

    def add(path: str, lines: Sequence[str], line: int, kind: str) -> None:
        found.setdefault((path, line), Unresolved(path, line, kind, lines[line - 1].strip()[:_LONGEST_CODE]))

    for path in dict.fromkeys(each.path for each in taken):
        module = changed.get(path) or before.module(path)
        for each in taken_by(before, module, move.source, spelling.source) if module else ():
            if module and each.name == "*" and before.exports(move.source, move.symbol):
                add(path, module.lines, each.line, "wildcard import")
            elif module and each.how in ("string", "assignment") and each.name in affected:
                add(path, module.lines, each.line, each.how)
    for path, line in _examples(before, changed):
        add(path, changed[path].lines, line, "doctest")
    for path, lines, line, kind in _in_text(before, spelling, changed):
        add(path, lines, line, kind)
    return sorted(found.values(), key=lambda row: (row.kind == "text", row.file_path, row.line))


def _examples(before: Project, changed: Mapping[str, Module]) -> Iterator[tuple[str, int]]:
    """A doctest runs among the globals of its module, and those are others now."""
    move, after = before.move, before.with_modules(changed)
    original = before.module(move.source)
    for path in (move.source, move.dest):
        module = changed[path]
        holders: list[ast.AST] = [
            top for top in module.tree.body if isinstance(top, Definition) and top.name == move.symbol
        ]
        for node in (node for holder in holders or [module.tree] for node in ast.walk(holder)):
            if not (
                original and isinstance(node, ast.Constant) and isinstance(node.value, str) and ">>>" in node.value
            ):
                continue
            own: set[str] = set()
            for row in range(node.lineno - 1, node.end_lineno or 0):
                code = re.match(r"\s*(?:>>>|\.\.\.) (.*)", module.lines[row])
                words = set(re.findall(r"(?<![\w.'\"])[^\W\d]\w*", code[1])) if code else set()
                if code and re.match(r"\s*(from|import) ", code[1]):
                    own |= words
                own |= set(re.findall(r"(\w+) *=(?!=)", code[1])) if code else set()
                if any(before.meaning(original, word) and not after.meaning(module, word) for word in words - own):
                    yield path, row + 1


def _in_text(
    before: Project, spelling: Spelling, changed: Mapping[str, Module]
) -> Iterator[tuple[str, Sequence[str], int, str]]:
    move = before.move
    symbol, dotted = re.escape(move.symbol), re.escape(spelling.source)
    word = re.compile(rf"\b{symbol}\b")
    named = re.compile(rf"\b{dotted}[.:]{symbol}\b|\bfrom +{dotted} +import\b.*\b{symbol}\b")
    by_string = re.compile(rf"(?:import_module\(|__import__\(|importorskip\(|modules\[)\s*[\"']{dotted}[\"']")
    still_offered = before.with_modules(changed).meaning(changed[move.source], move.symbol) is not None
    for path in move.paths():
        text = changed[path].text if path in changed else move.text(path)
        if move.symbol not in text:
            continue
        lines, pattern, kind = text.split("\n"), named, "text"
        names_source = stem_of(move.source) in text
        if is_notebook(path):
            lines, pattern, kind = _code_cells(move.bytes_read[path]) if names_source else [], word, "notebook"
        elif path == f"{move.source}i":
            pattern, kind = re.compile(rf"def {symbol}\b"), "stub"
        elif path.endswith((".py", ".pyi")) and names_source and before.module(path) is None:
            pattern, kind = word, "file that does not parse"
        elif path.endswith(".py") and not still_offered and by_string.search(text) and f".{move.symbol}" in text:
            pattern = re.compile(f"{named.pattern}|{by_string.pattern}")
        elif path == move.source and not still_offered:
            pattern = re.compile(rf"{named.pattern}|[\"']{symbol}[\"']")
        for number, line in enumerate(lines, 1):
            if found := pattern.search(line):
                is_quoted = line[found.end() :].startswith(("'", '"')) or found[0].endswith(("'", '"'))
                plain = "doctest" if line.lstrip().startswith(">>> ") else "string" if is_quoted else "text"
                yield path, lines, number, kind if kind != "text" else plain


def _code_cells(data: bytes | None) -> list[str]:
    try:
        return decode(data or b"", notebook=True).lines()
    except Unreadable:
        return []
