"""Parsing with the grammar that fits, around what the grammars cannot read."""

import re

from tree_sitter import Node

from m1nd_lab.languages.trees import parse

# Valid TypeScript that the grammar refuses, each with a spelling that it takes and that keeps the lines.
_RESPELLINGS = (
    (re.compile(rb"(?<=[<,\s])(?:in out|in|out) (?=[A-Z_$]\w*\s*(?:[=,>]|extends\b))"), b""),
    (re.compile(rb"\bexport type \*"), b"export *"),
    (re.compile(rb"([\w>\])])((?:[ \t]*(?://[^\n]*|/\*(?:[^*]|\*(?!/))*\*/)?\n)+[ \t]*<[A-Z][\w ]*[>,\n])"), rb"\1;\2"),
    (
        re.compile(
            rb"([\w>\])])((?:[ \t]*(?://[^\n]*|/\*(?:[^*]|\*(?!/))*\*/)?\n)+[ \t]*<(?:\n|[A-Z]\w* (?:extends|=) ))"
        ),
        rb"\1;\2",
    ),
)


def parse_javascript(content: str) -> Node:
    return _first_whole(content.encode(errors="replace"), "javascript", "tsx")


def parse_typescript(content: str) -> Node:
    """Extraction knows no file name, and `<T>x` is a cast in one grammar and JSX in the other."""
    source = content.encode(errors="replace")
    grammars = ("tsx", "typescript") if b"/>" in source or b"</" in source else ("typescript",)
    root = _first_whole(source, *grammars)
    for pattern, spelling in _RESPELLINGS:
        if root.has_error and (respelled := pattern.sub(spelling, source)) != source:
            attempt = _first_whole(respelled, *grammars)
            if _damage(attempt) < _damage(root):
                root, source = attempt, respelled
    return root


def parse_plain_script(source: bytes, *, is_typed: bool) -> Node:
    """Without respellings, so that each node is where the file has it."""
    return _first_whole(source, "typescript" if is_typed else "javascript", "tsx")


def _first_whole(source: bytes, *grammars: str) -> Node:
    roots = []
    for grammar in grammars:
        roots.append(parse(grammar, source))
        if not roots[-1].has_error:
            return roots[-1]
    return min(roots, key=_damage)


def _damage(root: Node) -> int:
    """Roughly how many bytes could not be read."""
    total, pending = 0, [root]
    while pending:
        node = pending.pop()
        total += (node.end_byte - node.start_byte + 1) * (node.is_error or node.is_missing)
        pending += [child for child in node.children if child.has_error or child.is_missing]
    return total
