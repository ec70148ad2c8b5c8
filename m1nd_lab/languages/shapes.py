"""A file's syntax tree as a row of codes, without its names, literals, comments and layout. It needs no table."""

import re
from functools import lru_cache
from zlib import crc32

import numpy as np
from msgspec import Struct
from tree_sitter import Node

from m1nd_lab.languages.c.decorations import undecorated
from m1nd_lab.languages.c.preprocessor import without_directives
from m1nd_lab.languages.javascript.grammars import parse_javascript, parse_typescript
from m1nd_lab.languages.kotlin.repairs import parse_leniently
from m1nd_lab.languages.outlines.tables import OUTLINES
from m1nd_lab.languages.python.parsing import parse_python
from m1nd_lab.languages.trees import parse, parts_of

# A code below `FIRST_INNER` is a leaf. Keywords, operators and inner nodes are coded by a hash of their type.
NAME, CALLED, SEEN_NAME, LITERAL, PARAMETER = range(5)
_FIRST_KEYWORD = 8
FIRST_INNER = _BLOCK_END = 20_000
CODES = 50_000

_INNER, _PLAIN, _BLOCK, _STATEMENT, _KEYWORD, _IGNORED, _WORD, _LITERAL, _PARAMETERS = range(9)
_PUNCTUATION = frozenset({"(", ")", "{", "}", "[", "]", ",", ";", ":", ".", ""})
_ROLES = (
    (_IGNORED, re.compile(r".*comment|haddock|line_continuation|type|type_annotation")),
    (
        _LITERAL,
        re.compile(
            r"(.*_)?(string|str|char|character|rune|regex|integer|boolean|number|null)(_literal|_lit)?|heredoc_body"
            r"|stringliteral\w*|true|false|none|nil"
        ),
    ),
    (_WORD, re.compile(r"(simple_|property_|field_|type_)?identifier")),
    (_PARAMETERS, re.compile(r"(formal_|method_|function_value_)?parameters|(formal_)?parameter_list")),
    # Their unnamed children are only punctuation, and not to visit those saves a third of the time.
    (
        _PLAIN,
        re.compile(r"attribute|call|argument_list|arguments|list|tuple|dictionary|pair|subscript|keyword_argument"),
    ),
    (_BLOCK, re.compile(r"block|statement_block|compound_statement|statements|then|do")),
    (_STATEMENT, re.compile(r"expression_statement")),
)


class Shape(Struct, array_like=True, frozen=True, gc=False):
    """Arrays with an item for each node of the tree, in source order."""

    codes: bytes  # 16 bits each.
    words: bytes  # 32 bits each: a hash of the name or the literal, or zero.
    lines: bytes  # 32 bits each.
    called: list[str]  # The names that stand directly before a parenthesis.


def shape_of(language: str, content: str) -> Shape:
    root = tree_of(language, content)
    # The root starts at the first token, so the text before it is made up.
    source = b"\n" * root.start_point[0] + b" " * (root.start_byte - root.start_point[0]) + (root.text or b"")
    items: list[int] = []  # For each node: its code, its word and the byte where it starts.
    roles: dict[int, tuple[int, int]] = {}
    words: dict[bytes, tuple[int, int]] = {}
    called, has_docstrings = set(), language == "python"
    entered, named_at = [(iter([root]), _INNER)], -4
    while entered:
        siblings, parent = entered[-1]
        for node in siblings:
            known = roles.get(node.kind_id)
            if known is None:
                known = roles[node.kind_id] = _role(node.type, is_named=node.is_named)
            role, code = known
            if role <= _STATEMENT:
                if children := node.children if role == _INNER else node.named_children:
                    if role != _STATEMENT:
                        items += code, 0, node.start_byte
                    entered.append((iter(children), role))
                    break
                if node.child_count:
                    items += code, 0, node.start_byte
                    continue
                role = _WORD
            if role == _WORD:
                start, end = node.byte_range
                if text := source[start:end]:
                    code, word = words.get(text) or words.setdefault(text, (_leaf_code(text), crc32(text)))
                    if code == NAME and source[end : end + 1] == b"(":
                        named_at = len(items)
                        code = CALLED
                        called.add(text)
                    items += code, word, start
            elif role == _KEYWORD:
                items += code, 0, node.start_byte
            elif role == _LITERAL and not (has_docstrings and parent >= _BLOCK):
                start, end = node.byte_range
                items += LITERAL, crc32(source[start:end]), start
            elif role == _PARAMETERS:
                if named_at == len(items) - 3:  # The name of a definition is no call.
                    items[named_at] = NAME
                for part in parts_of(node):
                    items += PARAMETER, crc32(source[part.start_byte : part.end_byte]), part.start_byte
        else:
            if entered.pop()[1] == _BLOCK:
                items += _BLOCK_END, 0, items[-1]
    return _packed(items, source, called)


def word_of(name: str) -> int:
    return crc32(name.encode())


def _packed(items: list[int], source: bytes, called: set[bytes]) -> Shape:
    codes, words, starts = np.array(items, dtype="<u4").reshape(-1, 3).T
    lines = np.searchsorted(np.flatnonzero(np.frombuffer(source, dtype=np.uint8) == ord("\n")), starts) + 1
    names = sorted(name.decode(errors="replace") for name in called)
    return Shape(codes.astype("<u2").tobytes(), words.tobytes(), lines.astype("<u4").tobytes(), names)


def tree_of(language: str, content: str) -> Node:
    if language == "python":
        return parse_python(content).root
    if language in ("javascript", "typescript"):
        return parse_javascript(content) if language == "javascript" else parse_typescript(content)
    if language in ("c", "cpp"):
        content = undecorated(without_directives(content, is_cpp=language == "cpp")).text
    source = content.encode(errors="replace") + b"\n"
    if language == "kotlin":
        return parse_leniently(source)
    return parse(OUTLINES[language].grammar if language in OUTLINES else language, source)


@lru_cache(maxsize=10_000)
def _role(node_type: str, *, is_named: bool) -> tuple[int, int]:
    if not is_named:
        role = _IGNORED if node_type.strip() in _PUNCTUATION else _KEYWORD
        return role, _keyword_code(node_type.encode())
    role = next((role for role, types in _ROLES if types.fullmatch(node_type.lower())), _INNER)
    return role, FIRST_INNER + 1 + word_of(node_type) % (CODES - FIRST_INNER - 1)


@lru_cache(maxsize=10_000)
def _leaf_code(text: bytes) -> int:
    """Grammars have hundreds of types of leaves, and the text tells what each is."""
    if re.match(rb"[-.]?\d|[\"'`]", text):
        return LITERAL
    return NAME if re.search(rb"[\w\x80-\xff]", text) else _keyword_code(text)


def _keyword_code(text: bytes) -> int:
    return _FIRST_KEYWORD + crc32(text) % (FIRST_INNER - _FIRST_KEYWORD)
