"""The walk that finds definitions by a table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from m1nd_lab.graph.model import TYPE_KINDS, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.comments import comment_before, first_paragraph
from m1nd_lab.languages.outlines.rules import Found, Rule, find
from m1nd_lab.languages.trees import last_line_of, line_of, parse, text_of
from m1nd_lab.languages.walker import DEEPEST_NESTING, Walker

_MARKERS = re.compile(
    r"^[ \t]*(?:\(\*+|\{-\s?\|?|<#|![!>]?|-- \||--|['|] |@(?:doc|notice|dev|title) |\.SYNOPSIS)|(?:\*\)|-\}|#>)\s*\Z",
    re.MULTILINE,
)
_KEYWORDS = re.compile(rb"[a-z \t]{0,80}")
_PUNCTUATION = re.compile(r"[()\n]| \{")
_BODY = "body block/{ block compound_statement do_block { message_body fields_definition block_start"


@dataclass(frozen=True)
class Outline:
    """One language's table. Its strings hold several items, parted by spaces."""

    grammar: str
    extensions: str
    rules: Mapping[str, Rule]  # By node types.
    preludes: str = ""  # The types of what may stand between a definition and its comment, as a type signature does.
    skipped: str = ""  # The types of nodes that are not searched.

    @cached_property
    def rule_by_type(self) -> dict[str, Rule]:
        return {node_type: rule for types, rule in self.rules.items() for node_type in types.split()}

    def extract(self, content: str) -> f.Facts:
        source = content.encode(errors="replace") + b"\n"  # Some grammars need the last line to end.
        return Outliner(self, source).walk(parse(self.grammar, source))


class Outliner(Walker):
    def __init__(self, outline: Outline, source: bytes) -> None:
        super().__init__()
        self._outline, self._source = outline, source
        self._around: list[tuple[int, int]] = []  # Each definition that is still open, and the byte where it ends.
        self._last_clause: dict[int, tuple[str, int]] = {}  # By their parent.

    def visit(self, node: Node | None) -> int:
        rules, skipped, pending = self._outline.rule_by_type, self._outline.skipped.split(), [node] if node else []
        while pending:
            inner = pending.pop()
            if (rule := rules.get(inner.type)) and (found := rule(inner)) and found.name:
                self._define(inner, found)
            if inner.type not in skipped:
                pending += inner.named_children[::-1]
        return f.UNKNOWN

    def _define(self, node: Node, found: Found) -> None:
        while self._around and self._around[-1][1] <= node.start_byte:
            self._around.pop()
        if len(self._around) >= DEEPEST_NESTING:
            self.facts.problem = f"nested too deeply at line {line_of(node)}"
            return
        self.owner = self._around[-1][0] if self._around else f.FILE
        last = _last_before_next(node) if found.is_open_ended else found.body or node
        clause_of, position = self._last_clause.get(self.owner, ("", 0))
        if not found.clause_of or found.clause_of != clause_of:
            position = self._new_definition(node, found)
        self.facts.definitions[position].line_end = max(_last_line(last), line_of(found.at))
        self._last_clause[self.owner] = found.clause_of, position
        self._around.append((position, last.end_byte))

    def _new_definition(self, node: Node, found: Found) -> int:
        first, name = node, " ".join(found.name.split())
        if node.parent and node.parent.byte_range == node.byte_range:
            first = node.parent
        while (above := first.prev_named_sibling) and above.type in self._outline.preludes.split():
            first = above
        shares_line = bool(self.facts.definitions) and self.facts.definitions[-1].line == line_of(node)
        position = self.define(found.kind, name, line_of(found.at), line_of(node), line_of(node))
        definition = self.facts.definitions[position]
        if found.owner:
            definition.qualname = f"{definition.qualname.removesuffix(name)}{found.owner}.{name}"
        is_member = found.owner or (self.owner != f.FILE and self.facts.definitions[self.owner].kind in TYPE_KINDS)
        definition.traits = Trait.MEMBER * bool(is_member)
        definition.scope = self.new_scope(f.MODULE_SCOPE, position)
        definition.signature = found.signature[: f.LONGEST_SIGNATURE] or self._signature(node, found)
        comment = "" if shares_line else _haddock_before(first) or comment_before(first)
        definition.doc = first_paragraph(found.doc or _MARKERS.sub("", comment))
        return position

    def _signature(self, node: Node, found: Found) -> str:
        """The name's line up to the body, and further lines while a bracket is open."""
        line_start = found.at.start_byte - found.at.start_point[1]
        is_after_keywords = _KEYWORDS.fullmatch(self._source, line_start, max(line_start, node.start_byte))
        start = line_start if is_after_keywords else node.start_byte
        body = found.body or find(node, _BODY)
        end = body.start_byte if body and body.start_byte > found.at.start_byte else node.end_byte
        if self._source.count(b"(", start, end) > self._source.count(b")", start, end):
            end = node.end_byte
        text, depth = self._source[start : min(end, start + 10 * f.LONGEST_SIGNATURE)].decode(errors="replace"), 0
        for mark in _PUNCTUATION.finditer(text):
            depth += {"(": 1, ")": -1}.get(mark[0], 0)
            if depth <= 0 and mark[0] not in "()":
                text = text[: mark.start()]
                break
        return " ".join(text.split()).replace("( ", "(").replace(" )", ")").rstrip(" ;={")[: f.LONGEST_SIGNATURE]


def _last_before_next(node: Node) -> Node:
    last = node
    while (sibling := last.next_named_sibling) and sibling.type != node.type:
        last = sibling
    return last


def _last_line(node: Node) -> int:
    """Some grammars count the empty lines and comments that follow a definition as part of it."""
    while last := next(
        (c for c in reversed(node.children) if not c.is_extra and c.type.strip() and c.start_byte < c.end_byte), None
    ):
        node = last
    return last_line_of(node)


def _haddock_before(node: Node) -> str:
    above = node.prev_named_sibling or (node.parent.prev_named_sibling if node.parent else None)
    return text_of(above) if above and above.type == "haddock" and text_of(above)[2:].lstrip()[:1] == "|" else ""
