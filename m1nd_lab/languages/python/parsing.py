"""Python's tree. The grammar rejects some valid code, so Python's own parser has the last word on what is an error."""

import ast
import io
import tokenize
import warnings
from typing import NamedTuple

from tree_sitter import Node

from m1nd_lab.languages.trees import first_error_line, parse

MOST_CHECKED_BYTES = 1_000_000  # Python's tree takes some hundred times the memory of its source.
_FILE_NAME = "<m1nd-syntax-check>"


class Parsed(NamedTuple):
    root: Node
    source: bytes
    problem: str | None


def parse_python(content: str) -> Parsed:
    source = content.encode(errors="replace")
    root = parse("python", source)
    line = first_error_line(root)
    if line is None:
        return Parsed(root, source, None)
    try:
        module = _checked(source.decode()) if len(source) <= MOST_CHECKED_BYTES else None
    except (SyntaxError, ValueError):
        return Parsed(root, source, f"syntax error at line {line}")
    if module is None:
        return Parsed(root, source, f"not understood at line {line}, and too large or deep to check")
    respelled = _with_continuations_indented(_without_bare_stars(source, module))
    second = parse("python", respelled)
    if second.has_error:
        return Parsed(root, source, f"valid, but not understood at line {first_error_line(second)}")
    return Parsed(second, respelled, None)


def _checked(text: str) -> ast.Module | None:
    """Nothing is run. None if the parser meets one of its limits."""
    # A filter for this name alone, since `catch_warnings` would swap the filters of every thread.
    warnings.filterwarnings("ignore", module=_FILE_NAME)
    try:
        return ast.parse(text, _FILE_NAME)
    except (RecursionError, MemoryError):
        return None


def _without_bare_stars(source: bytes, module: ast.Module) -> bytes:
    """Outside brackets the grammar unpacks only a name. A `+` takes the same operands, and keeps every position."""
    lines = [bytearray(line) for line in source.splitlines(keepends=True)]
    for node in ast.walk(module):
        if isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Load):
            for item in node.elts:
                if isinstance(item, ast.Starred) and not isinstance(item.value, ast.Name):
                    lines[item.lineno - 1][item.col_offset] = ord("+")
    return b"".join(lines)


def _with_continuations_indented(source: bytes) -> bytes:
    """The grammar ends a block at a line that is indented less, even inside brackets."""
    lines = io.StringIO(source.decode(), newline="").readlines()
    indent, is_after_break = None, False
    try:
        for token in tokenize.generate_tokens(iter(list(lines)).__next__):
            if token.type == tokenize.NEWLINE:
                indent = None
            elif indent is None and token.type not in (tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT):
                indent = token.line[: token.start[1]]
            elif indent and is_after_break and token.start[1] < len(indent):
                lines[token.start[0] - 1] = indent + lines[token.start[0] - 1]
            is_after_break = token.type == tokenize.NL
    except (SyntaxError, tokenize.TokenError):
        return source
    return "".join(lines).encode()
