"""The paths and members that Rust code mentions, apart from its local variables."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from tree_sitter import Node

from m1nd_lab.languages.rust.outline import (
    EVERY_FIELD,
    Conditions,
    Mention,
    Namespace,
    Outline,
    Role,
    Segment,
    Touch,
    TouchKind,
)
from m1nd_lab.languages.rust.standard import PRIMITIVE
from m1nd_lab.languages.trees import parse, parts_of

_SCOPED = ("scoped_identifier", "scoped_type_identifier")
_NAMES = ("identifier", "type_identifier", "self", "super", "crate", "metavariable", "primitive_type")
_SKIPPED = ("lifetime", "label", "visibility_modifier", "line_comment", "block_comment", "token_tree_pattern")
_BOUNDS = ("trait_bounds", "dynamic_type", "abstract_type", "bounded_type")
_DECLARING = ("let", "mut", "for", "fn", "ref")
_CAPTURE = re.compile(r"\{\{|\{([^\W\d]\w*)[:}]|([^\W\d]\w*)\$")
_PATH = re.compile(r"[^\W\d]\w*(::\w+)*")
_LITERAL = re.compile(r"""'(\\u\{\w+\}|\\?.)'|"(\\.|[^"\\])*"|\b\d\w*""")
_AS_CODE = (("fn f(){f(", ")}"), ("fn f(){[", "]}"), ("fn f(){", "}"))
_DEEPEST_REPARSING = 8


class Mentions:
    def __init__(self, outline: Outline, source: bytes) -> None:
        self.outline, self.source, self.scope = outline, source, outline.scope
        self.conditions: Conditions = ()
        self.shift = 0  # From a position in the tree being read to one in the file.
        self.reparsing = 0
        self.locals: set[tuple[Namespace, str]] = {("type", "Self"), ("value", "Self")}

    def start(self, node: Node) -> int:
        return node.start_byte + self.shift

    def end(self, node: Node) -> int:
        return node.end_byte + self.shift

    def text(self, node: Node | None) -> str:
        return self.outline.text[self.start(node) : self.end(node)] if node else ""

    def segment(self, node: Node) -> Segment:
        return Segment(self.text(node), self.start(node), self.end(node))

    @contextmanager
    def inner_locals(self) -> Iterator[None]:
        outer, self.locals = self.locals, set(self.locals)
        yield
        self.locals = outer

    def visit(self, node: Node | None) -> None:
        if node is not None and node.type not in _SKIPPED:
            getattr(self, f"_on_{node.type}", self.visit_parts)(node)

    def visit_parts(self, node: Node) -> None:
        for part in node.named_children:
            self.visit(part)

    def visit_fields(self, node: Node, *fields: str) -> None:
        for name in fields:
            self.visit(node.child_by_field_name(name))

    def mention(
        self,
        segments: Sequence[Segment],
        namespace: Namespace,
        role: Role = "code",
    ) -> None:
        first = segments[0].name
        for before, segment in pairwise(segments):
            if before.name[:1].isupper() or before.name.startswith("$") or PRIMITIVE.fullmatch(before.name):
                self.touch_at(segment.name, segment.start, "associated")
        is_local = (namespace if len(segments) == 1 else "type", first) in self.locals
        is_variable = first.startswith("$") and first != "$crate"
        if not (is_local or is_variable or (len(segments) == 1 and first in ("self", "_"))):
            is_shadowed = ("value", segments[-1].name) in self.locals
            self.outline.mentions.append(
                Mention(tuple(segments), namespace, self.scope, self.conditions, role, is_shadowed, self.reparsing > 0)
            )

    def touch_at(self, name: str, start: int, kind: TouchKind) -> None:
        self.outline.touches.append(Touch(name, start, kind, self.scope, self.conditions))

    def touch(self, node: Node | None, kind: TouchKind) -> None:
        if node is not None:
            self.touch_at(self.text(node), self.start(node), kind)

    def path(self, node: Node, namespace: Namespace) -> None:
        segments: list[Segment] = []
        base: Node | None = node
        while base is not None and base.type in _SCOPED:
            segments.insert(0, self.segment(base.child_by_field_name("name") or base))
            base = base.child_by_field_name("path")
        if base is None or base.type in _NAMES:
            first = self.segment(base) if base else Segment("", self.start(node), self.start(node))
            self.mention([first, *segments], namespace, "bound" if _is_bound(node) else "code")
        else:  # Such as `Vec::<T>::new` and `<T as Trait>::f`.
            for name, start, _ in segments:
                self.touch_at(name, start, "associated")
            self.visit(base)

    def _on_identifier(self, node: Node) -> None:
        self.path(node, "value")

    def _on_type_identifier(self, node: Node) -> None:
        self.path(node, "type")

    _on_scoped_identifier, _on_scoped_type_identifier = _on_identifier, _on_type_identifier

    def _on_generic_type(self, node: Node) -> None:
        self.path(node.child_by_field_name("type") or node.children[0], "type")
        self.visit_fields(node, "type_arguments")

    def _on_type_binding(self, node: Node) -> None:
        self.visit_fields(node, "type_arguments", "type")

    def _on_array_expression(self, node: Node) -> None:
        # Generated tables are most of some crates, and hold nothing but literals.
        if node.named_child_count < 20 or re.search(r"\w", _LITERAL.sub("", self.text(node))):
            self.visit_parts(node)

    def _on_field_expression(self, node: Node) -> None:
        self.visit_fields(node, "value")
        parent = node.parent
        is_called = parent is not None and parent.child_by_field_name("function") == node
        self.touch(node.child_by_field_name("field"), "associated" if is_called else "field")

    def _on_field_initializer(self, node: Node) -> None:
        self.touch(node.child_by_field_name("field"), "field")
        self.visit_parts(node)

    def _on_shorthand_field_initializer(self, node: Node) -> None:
        self.touch(node.named_children[-1], "field")
        self.mention([self.segment(node.named_children[-1])], "value", "shorthand")

    def _on_base_field_initializer(self, node: Node) -> None:
        self.touch_at(EVERY_FIELD, self.start(node), "field")
        self.visit_parts(node)

    def _on_string_literal(self, node: Node) -> None:
        written = self.text(node)
        opening, closing = written.find('"') + 1, written.rfind('"')
        start = self.start(node) + opening
        self.outline.strings.append(Segment(written[opening:closing], start, start + closing - opening))

    _on_raw_string_literal = _on_string_literal

    def bind(self, pattern: Node | None) -> None:
        """By convention a name with a capital is a constant or a variant, and any other is a new variable."""
        if pattern is None:
            return
        if pattern.type in ("identifier", "shorthand_field_identifier") and not self.text(pattern)[0].isupper():
            self.locals.add(("value", self.text(pattern)))
        elif pattern.type.endswith("_pattern") or pattern.type == "closure_parameters":
            if pattern.type == "field_pattern":
                self.touch(pattern.child_by_field_name("name"), "field")
            apart = pattern.child_by_field_name("type"), pattern.child_by_field_name("condition")
            for part in parts_of(pattern):
                (self.visit if part in apart else self.bind)(part)
        else:
            self.visit(pattern)

    def _on_let_declaration(self, node: Node) -> None:
        self.visit_fields(node, "type", "value", "alternative")
        self.bind(node.child_by_field_name("pattern"))

    _on_let_condition = _on_parameter = _on_let_declaration

    def _on_match_pattern(self, node: Node) -> None:
        self.bind(node)

    _on_closure_parameters = _on_match_pattern

    def _on_closure_expression(self, node: Node) -> None:
        with self.inner_locals():
            self.visit_parts(node)

    _on_while_expression = _on_match_arm = _on_function_type = _on_closure_expression

    def _on_if_expression(self, node: Node) -> None:
        with self.inner_locals():
            self.visit_fields(node, "condition", "consequence")
        self.visit_fields(node, "alternative")

    def _on_for_expression(self, node: Node) -> None:
        with self.inner_locals():
            self._on_let_declaration(node)
            self.visit_fields(node, "body")

    def _on_type_parameters(self, node: Node) -> None:
        for part in parts_of(node):
            name = part.child_by_field_name("name") or part.child_by_field_name("left") or part
            self.locals |= {("type", self.text(name)), ("value", self.text(name))}
        self.visit_parts(node)

    def _on_attribute(self, node: Node) -> None:
        name, *rest = parts_of(node)
        self.path(name, "macro")
        if self.text(name) == "derive":
            for segments, _, _ in self._paths_among(_tokens(node)[1:]):
                self.mention(segments, "macro")
        elif self.text(name) not in ("cfg", "doc", "allow", "deprecated", "path", "should_panic"):
            for token in (token for part in rest for token in _tokens(part)):
                if token.type == "string_literal" and _PATH.fullmatch(written := self.text(token)[1:-1]):
                    self._on_string_literal(token)  # As in `#[serde(default = "port")]`.
                    at = self.start(token) + 1
                    words = re.finditer(r"\w+", written)
                    self.mention(
                        [Segment(word[0], at + word.start(), at + word.end()) for word in words], "value", "string"
                    )
        if rest and rest[0].type == "macro_invocation":
            self.visit(rest[0])

    def _on_macro_invocation(self, node: Node) -> None:
        name, arguments = node.child_by_field_name("macro") or node.children[0], node.named_children[-1]
        self.path(name, "macro")
        if self.text(name) in ("write", "writeln"):
            self.touch_at("write_fmt", self.start(node), "associated")
        if self.text(name) in ("cfg", "stringify"):
            return
        for string in (part for part in arguments.children if part.type.endswith("string_literal")):
            self._captures(string)
        with self.inner_locals():
            for before, after in _AS_CODE:
                with self.reparsed(arguments, before, after) as root:
                    if root is not None:
                        self._visit_arguments(root, before)
                        return
            self.visit_tokens(arguments)

    def _visit_arguments(self, root: Node, before: str) -> None:
        node = root.descendant_for_byte_range(len(before) - 1, len(before))
        if node is None or node.parent is None:
            return
        if node.parent.type != "arguments":
            self.visit(node.parent)
            return
        for part in parts_of(node.parent):
            is_named = part.type == "assignment_expression" and part.children[0].type == "identifier"
            self.visit(part.child_by_field_name("right") if is_named else part)

    @contextmanager
    def reparsed(self, tokens: Node, before: str = "", after: str = "") -> Iterator[Node | None]:
        """What stands between the brackets, as a tree of its own. None if it is not Rust."""
        start, end = self.start(tokens) + 1, self.end(tokens) - 1
        source = before.encode() + self.source[start:end] + b"\n" + after.encode()
        root = parse("rust", source) if self.reparsing < _DEEPEST_REPARSING else None
        if root is None or root.has_error:
            yield None
            return
        outer, self.shift = self.shift, start - len(before)
        self.reparsing += 1
        yield root
        self.reparsing -= 1
        self.shift = outer

    def _captures(self, string: Node) -> None:
        for found in _CAPTURE.finditer(self.text(string)):
            if group := found.lastindex:
                start = self.start(string) + found.start(group)
                self.mention([Segment(found[group], start, start + len(found[group]))], "value", "string")

    def visit_tokens(self, tree: Node) -> None:
        tokens = _tokens(tree)
        for token in tokens:
            if token.type.endswith("string_literal"):
                self._on_string_literal(token)
                self._captures(token)
        for before, token in pairwise(tokens):
            if self.text(before) == "." and token.type in ("integer_literal", "float_literal"):
                self.touch(token, "field")
        for segments, before_it, after in self._paths_among(tokens):
            name, start, _ = segments[-1]
            if before_it in _DECLARING and len(segments) == 1 and not name[0].isupper():
                self.locals.add(("value", name))
            elif before_it in (".", "::") or (after == ":" and len(segments) == 1):
                self.touch_at(name, start, "either")
            elif before_it != "'":
                is_type = name[0].isupper() and not name.isupper() and after != "("
                self.mention(segments, "macro" if after == "!" else "type" if is_type else "value", "token")
                if after in (",", "}"):  # It may be a field, written short.
                    self.touch_at(name, start, "field")
                if name in ("write", "writeln"):
                    self.touch_at("write_fmt", start, "associated")

    def _paths_among(self, tokens: Sequence[Node]) -> Iterator[tuple[list[Segment], str, str]]:
        """Each path, with the tokens before and after it."""
        texts, at = [*map(self.text, tokens), "", ""], 0
        while at < len(tokens):
            first = at
            if tokens[at].type in _NAMES or texts[at] == "default":
                while texts[at + 1] == "::" and texts[at + 2].isidentifier():
                    at += 2
                segments, before = [self.segment(token) for token in tokens[first : at + 1 : 2]], texts[first - 1]
                if before == "$":
                    segments[0] = Segment(f"${texts[first]}", segments[0].start - 1, segments[0].end)
                elif before == "::" and texts[first - 2] not in (">", ">>"):
                    segments, before = [Segment("", segments[0].start - 2, segments[0].start - 2), *segments], ""
                yield segments, before, texts[at + 1]
            at += 1


def _tokens(tree: Node) -> list[Node]:
    tokens, pending = [], [tree]
    while pending:
        node = pending.pop()
        if node.type in ("token_tree", "token_repetition", "attribute"):
            pending += reversed(node.children)
        elif not node.is_extra:
            tokens.append(node)
    return tokens


def _is_bound(path: Node) -> bool:
    """Whether only a trait can stand here."""
    node = path.parent if path.parent is not None and path.parent.type == "generic_type" else path
    parent = node.parent
    if parent is None:
        return False
    is_named = parent.child_by_field_name("trait") == node or parent.child_by_field_name("alias") == node
    return parent.type in _BOUNDS or is_named
