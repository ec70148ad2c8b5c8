"""Swift's types and patterns. Visiting a type gives a value of that type."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.idioms import name_of
from m1nd_lab.languages.swift.library import payload_name
from m1nd_lab.languages.trees import child_of, parts_of
from m1nd_lab.languages.walker import Walker


def tokens_of(node: Node) -> list[Node]:
    """The children, named or not, without comments."""
    return [child for child in node.children if not child.is_extra or child.is_error]


def type_after(node: Node | None, token: str) -> Node | None:
    """The type that follows a token, past its attributes and modifiers."""
    tokens = tokens_of(node) if node else []
    start = next((position for position, part in enumerate(tokens) if part.type == token), len(tokens))
    return next((part for part in tokens[start + 1 :] if part.is_named and "modifiers" not in part.type), None)


def separated(tokens: Sequence[Node]) -> Iterator[list[Node]]:
    """The runs of tokens between commas that are in no parentheses."""
    run: list[Node] = []
    depth = 0
    for token in tokens:
        depth += (token.type == "(") - (token.type == ")")
        if token.type != "," or depth:
            run.append(token)
        elif run:
            yield run
            run = []
    if run:
        yield run


class Types(Walker):
    """A pattern is visited expecting the value that it takes apart."""

    def __init__(self) -> None:
        super().__init__()
        self._is_binding = False  # Whether a name in a pattern declares a variable.

    def named_type(self, node: Node, *, is_used: bool = True) -> int:
        """A named type itself."""
        type_: int | None = None
        parts = parts_of(node)
        for position, part in enumerate(parts):
            name = name_of(part)
            if part.type == "type_arguments":
                type_ = self.add(f.Applied(type_ or UNKNOWN, tuple(self.visit_all(parts_of(part)))))
            elif type_ is None and name == "Self":
                type_ = self.own_type()
            elif type_ is not None and name in ("Type", "Protocol"):
                type_ = self.add(f.TypeOf(type_))
            else:
                type_ = self.lookup(name) if type_ is None else self.member(type_, name)
                is_last = all(rest.type == "type_arguments" for rest in parts[position + 1 : position + 3])
                if is_used or not is_last:
                    self.use_type(type_, part)
        return type_ or UNKNOWN

    def own_type(self) -> int:
        scope = self.frame.type_scope
        return UNKNOWN if scope is None else self.add(f.Receiver(scope, is_class=True))

    def _on_user_type(self, node: Node) -> int:
        return self.frame.this if node.text == b"Self" else self.instance(self.named_type(node))

    def _on_array_type(self, node: Node) -> int:
        return self.builtin(f.ARRAY, self.visit_last(node))

    def _on_dictionary_type(self, node: Node) -> int:
        return self.builtin("Dictionary", *self.visit_all(parts_of(node)))

    def _on_metatype(self, node: Node) -> int:
        return self.add(f.TypeOf(self.visit_last(node)))

    def _on_type_annotation(self, node: Node) -> int:
        return self.visit(type_after(node, ":"))

    def _on_protocol_composition_type(self, node: Node) -> int:
        return self.either(self.visit_all(parts_of(node)))

    def _on_tuple_type(self, node: Node) -> int:
        return self.tuple_of(self._tuple_items(node))

    def _tuple_items(self, node: Node) -> list[tuple[Node | None, int]]:
        return [(child_of(item, "simple_identifier"), self.visit(item)) for item in parts_of(node)]

    def _on_tuple_type_item(self, node: Node) -> int:
        return self.visit(next(reversed(parts_of(node)), None))

    def tuple_of(self, items: list[tuple[Node | None, int]]) -> int:
        """A tuple is a nameless object, with its positions and its labels as members."""
        if len(items) < 2:
            return items[0][1] if items else self.builtin("Void")
        if not any(name for name, _ in items):
            return self.builtin(f.TUPLE, *(value for _, value in items))
        with self.contents() as contents:
            for position, (name, value) in enumerate(items):
                self.bind(str(position), value)
                if name:
                    self.bind(name_of(name), value)
        return contents

    def _on_function_type(self, node: Node) -> int:
        written = node.child_by_field_name("params")
        parameters = self.visit_all(parts_of(written) if written and written.type == "tuple_type" else [written])
        return self.builtin(f.FUNCTION, self.visit(type_after(node, "->")), *parameters)

    def match(self, tokens: Sequence[Node], value: int, *, is_binding: bool = False) -> None:
        """Visit a pattern, which the grammar often leaves as a run of tokens."""
        outer = self._is_binding
        self._is_binding = is_binding or any(token.type == "value_binding_pattern" for token in tokens)
        tokens = [token for token in tokens if token.type not in ("case", "value_binding_pattern", "?")]
        if len(tokens) > 1 and (tokens[-1].type == "type_annotation" or tokens[-2].type in ("as", "is")):
            value, tokens = self.visit(tokens[-1]), [token for token in tokens[:-1] if token.is_named]
        if len(tokens) != 1:
            self._take_apart(tokens, value)
        elif tokens[0].type == "simple_identifier" and self._is_binding:
            self.declare(name_of(tokens[0]), value)
        else:
            self.visit_expecting(tokens[0], value)
        self._is_binding = outer

    def _take_apart(self, tokens: Sequence[Node], value: int) -> None:
        opening = next((position for position, token in enumerate(tokens) if token.type == "("), len(tokens))
        head, items = tokens[:opening], [run[-1] for run in separated(tokens[opening + 1 : -1])]
        if head and head[0].type == "user_type":
            named = self.visit(head[0])
            value = self.add(f.Narrowed(value, self.add(f.TypeOf(named))))
        case = name_of(head[-1]) if head else ""
        construction = self.add(f.Call(self.member(value, payload_name(case)), (UNKNOWN,) * len(items)))
        for position, item in enumerate(items):
            held = f.Argument(construction, position) if case else f.Part(value, position)
            self.visit_expecting(item, value if case == "some" else self.add(held))

    def _on_pattern(self, node: Node) -> int:
        self.match(tokens_of(node), self.expected(node), is_binding=self._is_binding)
        return UNKNOWN
