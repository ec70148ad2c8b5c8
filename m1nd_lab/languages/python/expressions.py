"""Python expressions and assignment targets, as facts."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from tree_sitter import Node

from m1nd_lab.graph.model import ASSIGNED, Relation
from m1nd_lab.languages.facts import (
    MODULE_SCOPE,
    TUPLE,
    UNKNOWN,
    Builtin,
    Call,
    Carried,
    Element,
    InstanceOf,
    Member,
    Nothing,
    Part,
    Receiver,
    Site,
    Subscript,
    Super,
    TypeParameter,
    setter_name,
)
from m1nd_lab.languages.idioms import operator_of
from m1nd_lab.languages.python.flow import FlowBuilder, Frame
from m1nd_lab.languages.python.library import BOOL, BYTES, DICT, ITERATOR, LIST, NUMBER, SET, STR
from m1nd_lab.languages.trees import line_of, parse, parts_of, text_of

Visit = Callable[[Any, Node], int]

_CALLS, _REFERENCES = int(Relation.CALLS), int(Relation.REFERENCES)
_CONSTANTS = {"integer": NUMBER, "float": "builtins.float", "true": BOOL, "false": BOOL}
_SEQUENCES = {"list": LIST, "set": SET, "list_comprehension": LIST, "set_comprehension": SET}
_UNPACKING = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})
_SPLATS = frozenset({"list_splat", "dictionary_splat", "list_splat_pattern", "dictionary_splat_pattern"})
_TAKING_TYPES = ("TypeVar", "cast")
_MOST_TUPLE_PARTS = 8


class Expressions:
    """Visits expressions. Each visit records the sites inside and returns the expression's position."""

    visitors: ClassVar[dict[str, Visit]] = {}

    def __init_subclass__(cls) -> None:
        """A method named `_on_x` visits nodes of type `x`; any other node is searched for what it holds."""
        cls.visitors = {name.removeprefix("_on_"): getattr(cls, name) for name in dir(cls) if name.startswith("_on_")}

    def __init__(self, builder: FlowBuilder, source: bytes) -> None:
        self.builder = builder
        self._source = source
        self._add = builder.add
        self._text = builder.add(Builtin(STR))
        self._line_shift = 0  # Where the quoted annotation being visited stands in the file.

    def visit(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        visitor = self.visitors.get(node.type)
        if visitor is not None:
            return visitor(self, node)
        for child in node.named_children:
            self.visit(child)
        return UNKNOWN

    def annotation(self, node: Node | None) -> int:
        """Visit a type, where quotes mean a forward reference and `|` a union."""
        if node is None:
            return UNKNOWN
        kind, parts = node.type, parts_of(node)
        if kind in ("type", "parenthesized_expression", "expression_statement") and parts:
            return self.annotation(parts[0])
        if kind in ("union_type", "binary_operator"):
            return self.builder.either([self.annotation(part) for part in parts])
        if kind == "string":
            return self._quoted_annotation(node, parts)
        if kind in ("generic_type", "subscript") and len(parts) > 1:
            name, arguments = text_of(parts[0]), parts_of(parts[1]) if kind == "generic_type" else parts[1:]
            generic = self.visit(parts[0])
            types = 0 if name.endswith("Literal") else 1 if name.endswith("Annotated") else len(arguments)
            for other in arguments[types:]:
                self.visit(other)
            written = [argument for argument in arguments[:types] if text_of(argument) != "..."]
            return self._add(Subscript(generic, tuple(self.annotation(argument) for argument in written)))
        if kind == "list":
            for part in parts:
                self.annotation(part)
            return UNKNOWN
        if text_of(node).rpartition(".")[2] == "Self" and (owner := self._enclosing_class()):
            return self._add(Receiver(owner.scope, is_class=True))
        return self.visit(node)

    def type_parameter(self, scope: int, name: str, bound: Node | None) -> int:
        declaring = self.builder.facts.scopes[scope]
        value = self._add(InstanceOf(self.annotation(bound))) if bound else UNKNOWN
        declaring.generics = (declaring.generics or {}) | {name: value}
        return self._add(TypeParameter(scope, name))

    def assign(self, target: Node, value: int) -> None:
        kind = target.type
        if kind == "identifier":
            self.builder.bind(text_of(target), value)
        elif kind in _UNPACKING:
            parts = parts_of(target)
            by_position = not any(part.type in _SPLATS for part in parts)
            for index, part in enumerate(parts):
                self.assign(part, self._add(Part(value, index)) if by_position and value else UNKNOWN)
        elif kind in ("as_pattern_target", "parenthesized_expression") or kind in _SPLATS:
            for part in parts_of(target):
                self.assign(part, self._add(Builtin(LIST)) if kind in _SPLATS else value)
        elif kind == "attribute":
            self.assign_member(target, value)
        else:
            self.visit(target)

    def assign_member(self, target: Node, value: int, *, declared: bool = False) -> None:
        holder, name = self.visit(target.child(0)), target.child_by_field_name("attribute")
        if name is None:
            return
        field = text_of(name)
        self.builder.forget_checks(text_of(target))
        self.use_setter(holder, name)
        while isinstance(receiver := self.builder.facts.expressions[holder], Carried):
            holder = receiver.before
        if isinstance(receiver, Receiver):
            for frame in self.builder.frames:
                if frame.kind == "type" and frame.scope == receiver.scope:
                    if declared:
                        frame.declared_fields[field] = value
                    elif not self._derives_from(value, field):
                        frame.fields[field].append(value)

    def use_setter(self, holder: int, name: Node) -> None:
        self._site(_REFERENCES, self._add(Member(holder, setter_name(text_of(name)))), text_of(name), name, ASSIGNED)

    def narrow(self, condition: Node | None, *, holds: bool) -> None:
        """Apply what `isinstance` checks prove when the condition holds, or fails."""
        if condition is None or b"isinstance" not in (condition.text or b""):
            return
        kind, parts = condition.type, parts_of(condition)
        if kind in ("not_operator", "parenthesized_expression") and parts:
            self.narrow(parts[0], holds=holds != (kind == "not_operator"))
        elif kind == "boolean_operator" and operator_of(condition) == ("and" if holds else "or"):
            for part in parts:
                self.narrow(part, holds=holds)
        elif kind == "call" and holds and text_of(parts[0]) == "isinstance":
            arguments = parts_of(parts[-1])
            if len(arguments) == 2 and all(map(str.isidentifier, text_of(arguments[0]).split("."))):
                sites = self.builder.facts.sites
                recorded = len(sites)
                types = parts_of(arguments[1]) if arguments[1].type == "tuple" else arguments[1:]
                checked, type_ = arguments[0], self.builder.either([self.annotation(t) for t in types])
                if checked.type == "identifier":
                    self.builder.narrow(text_of(checked), type_)
                else:
                    self.builder.narrow_attribute(text_of(checked), self.visit(checked), type_)
                del sites[recorded:]  # The condition has been visited already.

    def use(self, node: Node, relation: int, arguments: int = -1) -> int:
        """Visit an expression that is called or inherited from, and record that at its last name."""
        if node.type == "identifier":
            name = text_of(node)
            value = self.builder.lookup(name)
        elif node.type == "attribute" and (member := node.child_by_field_name("attribute")):
            name = text_of(member)
            value, node = self._add(Member(self.visit(node.child(0)), name)), member
        elif node.type == "subscript" and relation != _CALLS and (parts := parts_of(node)):
            generic = self.use(parts[0], relation)
            return self._add(Subscript(generic, tuple(self.annotation(part) for part in parts[1:])))
        else:
            name, value = "", self.visit(node)
        self._site(relation, value, name, node, arguments)
        return value

    def _site(self, relation: int, value: int, name: str, node: Node, arguments: int = -1) -> None:
        builder, line = self.builder, node.start_point[0] + 1 + self._line_shift
        builder.facts.sites.append(Site(relation, builder.owner, value, name, line, arguments))

    def _on_identifier(self, node: Node) -> int:
        name, frame = text_of(node), self.builder.frame
        value = self.builder.lookup(name)
        if name not in frame.variables or name in frame.symbols:
            self._site(_REFERENCES, value, name, node)
        return value

    def _on_attribute(self, node: Node) -> int:
        value = self.use(node, _REFERENCES) if node.child_by_field_name("attribute") else UNKNOWN
        frame = self.builder.frame
        return frame.variables.get(text_of(node), value) if frame.checked_attributes else value

    def _on_call(self, node: Node) -> int:
        function, argument_list = node.child(0), node.child_by_field_name("arguments")
        if function is None or argument_list is None:
            return UNKNOWN
        written = parts_of(argument_list) if argument_list.type == "argument_list" else [argument_list]
        kinds = [argument.type for argument in written]
        if function.type == "list_splat" and (inner := parts_of(function)):  # The grammar reads `*f()` as `(*f)()`.
            function = inner[0]
        callee = self.use(function, _CALLS, len(written) if _SPLATS.isdisjoint(kinds) else -1)
        name = self.builder.facts.sites[-1].name
        if name in _TAKING_TYPES and written and (special := self._typing_call(name, function, written)) is not None:
            return special
        values = [self.visit(argument) for argument in written]
        if name == "super" and function.type == "identifier":
            return self._super(written)
        return self._add(Call(callee, tuple(values[: len(kinds) - kinds.count("keyword_argument")])))

    def _typing_call(self, name: str, function: Node, arguments: list[Node]) -> int | None:
        """`cast` and `TypeVar` take types."""
        if name == "TypeVar":
            bound = None
            for argument in arguments[1:]:
                if argument.type != "keyword_argument":
                    self.annotation(argument)
                elif text_of(argument).startswith("bound"):
                    bound = argument.child_by_field_name("value")
                else:
                    self.annotation(argument.child_by_field_name("value"))
            return self.type_parameter(MODULE_SCOPE, text_of(arguments[0]).strip("'\""), bound)
        if name == "cast" and len(arguments) == 2 and text_of(function) in ("cast", "t.cast", "typing.cast"):
            callee, type_ = self.builder.facts.sites[-1].expression, self.annotation(arguments[0])
            return self._add(Call(callee, (type_, self.visit(arguments[1]))))
        return None

    def _super(self, arguments: list[Node]) -> int:
        frame = self._enclosing_class()
        if frame is None:
            return UNKNOWN
        own_name = self.builder.facts.definitions[frame.owner].name
        return self._add(Super(frame.scope)) if not arguments or text_of(arguments[0]) == own_name else UNKNOWN

    def _on_keyword_argument(self, node: Node) -> int:
        return self.visit(node.child_by_field_name("value"))

    def _on_subscript(self, node: Node) -> int:
        parts = parts_of(node)
        if text_of(parts[0]).rpartition(".")[2] in ("Union", "Optional"):
            return self.annotation(node)
        container, *keys = [self.visit(part) for part in parts]
        if len(parts) == 2 and parts[1].type == "slice":
            return container
        if len(parts) == 2 and parts[1].type == "integer" and (index := text_of(parts[1])).isdigit() and len(index) < 3:
            return self._add(Part(container, int(index))) if container else UNKNOWN
        return self._add(Subscript(container, tuple(keys))) if container else UNKNOWN

    def _on_string(self, node: Node) -> int:
        start = node.start_byte
        if self._source[start : start + 1] in (b'"', b"'"):
            return self._text
        prefix = (node.text or b"")[:2].lower()
        if b"f" in prefix or b"t" in prefix:
            for child in node.named_children:
                if child.type == "interpolation":
                    self.visit(child)
        return self._add(Builtin(BYTES if prefix in (b'b"', b"b'", b"br", b"rb") else STR))

    def _on_concatenated_string(self, node: Node) -> int:
        return [UNKNOWN, *(self.visit(part) for part in parts_of(node))][-1]

    def _on_integer(self, node: Node) -> int:
        return self._add(Builtin(_CONSTANTS[node.type]))

    _on_float = _on_true = _on_false = _on_integer

    def _on_none(self, node: Node) -> int:
        return self._add(Nothing())

    def _on_list(self, node: Node) -> int:
        return self._add(Builtin(_SEQUENCES[node.type], (self.builder.either(map(self.visit, parts_of(node))),)))

    _on_set = _on_list

    def _on_tuple(self, node: Node) -> int:
        parts = parts_of(node)
        values = tuple(self.visit(part) for part in parts)
        if len(values) > _MOST_TUPLE_PARTS or any(part.type in _SPLATS for part in parts):
            values = (self.builder.either(values),)
        return self._add(Builtin(TUPLE, values))

    _on_expression_list = _on_tuple

    def _on_dictionary(self, node: Node) -> int:
        pairs = [self._pair(part) for part in parts_of(node)]
        return self._add(Builtin(DICT, tuple(self.builder.either(side) for side in zip(*pairs, strict=True))))

    def _pair(self, node: Node) -> tuple[int, int]:
        if node.type != "pair":
            self.visit(node)
            return UNKNOWN, UNKNOWN
        return self.visit(node.child_by_field_name("key")), self.visit(node.child_by_field_name("value"))

    def _on_generator_expression(self, node: Node) -> int:
        body, *clauses = parts_of(node)
        loops = [(clause, clause.child_by_field_name("left")) for clause in clauses]
        with self.builder.shadowing([name for _, target in loops if target for name in bound_names(target)]):
            outside = self.builder.fork()
            for clause, target in loops:
                self.builder.count_branch()
                if target:
                    iterated = [self.visit(right) for right in clause.children_by_field_name("right")]
                    self.assign(target, self._add(Element(iterated[0])) if iterated and iterated[0] else UNKNOWN)
                else:
                    self.visit(clause)
                    self.narrow(clause.named_child(0), holds=True)
            items = self._pair(body) if node.type == "dictionary_comprehension" else (self.visit(body),)
            self.builder.resume(outside, self.builder.fork())
        return self._add(Builtin(DICT if len(items) == 2 else _SEQUENCES.get(node.type, ITERATOR), items))

    _on_list_comprehension = _on_set_comprehension = _on_dictionary_comprehension = _on_generator_expression

    def _on_lambda(self, node: Node) -> int:
        names: list[str] = []
        parameters = node.child_by_field_name("parameters")
        for parameter in parts_of(parameters) if parameters else ():
            self.visit(parameter.child_by_field_name("value"))
            names += bound_names(parameter.child_by_field_name("name") or parameter)
        builder = self.builder
        if builder.frame.kind == "function":
            with builder.shadowing(names):
                builder.frame.variables.update(dict.fromkeys(names, UNKNOWN))
                self.visit(node.child_by_field_name("body"))
            return UNKNOWN
        # It runs later, and does not see a class's members.
        with builder.body("function", builder.owner, builder.inner_scope()):
            for name in names:
                builder.bind(name, UNKNOWN)
            self.visit(node.child_by_field_name("body"))
        return UNKNOWN

    def _on_parenthesized_expression(self, node: Node) -> int:
        return [UNKNOWN, *(self.visit(part) for part in parts_of(node))][-1]

    _on_await = _on_expression_statement = _on_parenthesized_expression

    def _on_named_expression(self, node: Node) -> int:
        value = self.visit(node.child_by_field_name("value"))
        self.assign(node.children[0], value)
        return value

    def _on_conditional_expression(self, node: Node) -> int:
        parts = parts_of(node)
        if len(parts) != 3:
            return UNKNOWN
        self.builder.count_branch()
        self.visit(parts[1])
        return self.builder.either(
            (self._visit_if(parts[1], parts[0], holds=True), self._visit_if(parts[1], parts[2], holds=False))
        )

    def _on_boolean_operator(self, node: Node) -> int:
        first, steps = _left_spine(node)
        value = self.visit(first)
        for step in steps:
            self.builder.count_branch()
            is_and = operator_of(step) == "and"
            right = self._visit_if(step.children[0], step.child_by_field_name("right"), holds=is_and)
            value = right if is_and else self.builder.either((value, right))
        return value

    def _on_binary_operator(self, node: Node) -> int:
        first, steps = _left_spine(node)
        value = self.visit(first)
        for step in steps:
            self.visit(step.child_by_field_name("right"))
        left = self.builder.facts.expressions[value]
        return (
            self._add(Builtin(left.type)) if isinstance(left, Builtin) and left.type in (STR, BYTES, LIST) else UNKNOWN
        )

    def _on_yield(self, node: Node) -> int:
        value = self._on_parenthesized_expression(node)
        delegates = any(child.type == "from" for child in node.children)
        self.builder.frame.yields.append(self._add(Element(value)) if delegates else value)
        return UNKNOWN

    def _visit_if(self, condition: Node, node: Node | None, *, holds: bool) -> int:
        if b"isinstance" not in (condition.text or b""):
            return self.visit(node)
        before = self.builder.fork()
        self.narrow(condition, holds=holds)
        value = self.visit(node)
        self.builder.resume(before, self.builder.fork())
        return value

    def _quoted_annotation(self, node: Node, parts: list[Node]) -> int:
        content = b"".join(part.text or b"" for part in parts if part.type == "string_content")
        source = b"(" + content + b")"
        tree = parse("python", source)
        if tree.has_error or tree.named_child_count != 1:
            return UNKNOWN
        shift = line_of(node) - 1
        self._line_shift += shift
        outer, self._source = self._source, source
        try:
            return self.annotation(tree.named_children[0])
        finally:
            self._line_shift -= shift
            self._source = outer

    def _enclosing_class(self) -> Frame | None:
        return next((frame for frame in reversed(self.builder.frames) if frame.kind == "type"), None)

    def _derives_from(self, value: int, member: str) -> bool:
        """Whether a value is computed from the member itself, as in `self.x = self.x.copy()`. It adds no type."""
        expressions = self.builder.facts.expressions
        while isinstance(expression := expressions[value], Member | Call):
            if isinstance(expression, Member) and expression.name == member:
                return isinstance(expressions[expression.of], Receiver)
            value = expression.of if isinstance(expression, Member) else expression.callee
        return False


def bound_names(target: Node) -> Iterator[str]:
    if target.type == "identifier":
        yield text_of(target)
    elif target.type in _UNPACKING or target.type in _SPLATS or target.type == "parenthesized_expression":
        for part in target.named_children:
            yield from bound_names(part)


def _left_spine(node: Node) -> tuple[Node, list[Node]]:
    """Unroll `a + b + c + ...`, which can be longer than Python's stack is deep."""
    steps, kind = [], node.type
    while node.type == kind and node.child_count:
        steps.append(node)
        node = node.children[0]
    return node, steps[::-1]
