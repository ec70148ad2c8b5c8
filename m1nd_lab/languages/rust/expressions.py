"""Statements and expressions."""

from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.idioms import COMPARISONS
from m1nd_lab.languages.rust.items import Items
from m1nd_lab.languages.rust.library import MAPS, NUMBERS, SEQUENCES, SLICED
from m1nd_lab.languages.rust.paths import SCOPED, last_name, name_of, type_parts, value_name
from m1nd_lab.languages.trees import child_of, field_parts, parts_of, text_of

_ITEM_ENDINGS = ("_item", "use_declaration", "crate_declaration", "macro_definition", "macro_invocation")
_ADDING = frozenset({"push", "push_back", "push_front", "insert"})
_MOST_BRANCHES = 3  # All have one type, so a few are enough to tell it.


class Expressions(Items):
    constants: ClassVar = {
        "string_literal raw_string_literal": "str",
        "char_literal": "char",
        "boolean_literal": "bool",
    }
    nulls = "continue_expression never_type"
    wrappers = "parenthesized_expression else_clause unsafe_block const_block"
    branches = "if_expression while_expression for_expression loop_expression match_arm"
    closures = "closure_expression"
    ignored = "attribute_item inner_attribute_item lifetime label visibility_modifier token_tree"

    def __init__(self) -> None:
        super().__init__()
        self._literal_closures: set[int] = set()
        self._breaks: list[int] = []  # What the innermost loop ends with.

    def _on_block(self, node: Node) -> int:
        parts = parts_of(node)
        if parts:
            self.expect(parts[-1], self.expected(node))
        with self.block() as frame:
            if not any(part.type.endswith(_ITEM_ENDINGS) for part in parts):
                return self.statements(node)
            frame.scope = frame.lookup = self.new_scope(frame.lookup)
            with self.holding_items():
                return self.statements(node)

    def _on_expression_statement(self, node: Node) -> int:
        value = self.visit_last(node)
        return self.add(f.Nothing()) if node.children[-1].type == ";" else value

    def _on_let_declaration(self, node: Node) -> int:
        type_, written = node.child_by_field_name("type"), node.child_by_field_name("value")
        if type_ is not None and _has_placeholder(type_):
            value = self._completed(type_, self.visit(written))
        else:
            declared = self.visit(type_)
            value = self.visit_expecting(written, declared)
            value = declared or value
        if alternative := node.child_by_field_name("alternative"):
            self.count_branch()
            self.visit(alternative)
        self.match(node.child_by_field_name("pattern"), value)
        return UNKNOWN

    def _completed(self, type_: Node, value: int) -> int:
        """A type such as `Vec<_>`, whose items are those of a value."""
        outer, name = self.placeholder, name_of(last_name(type_))
        arguments = [text_of(argument) for argument in field_parts(type_, "type_arguments")]
        element = self.add(f.Element(value))
        if name in MAPS and arguments == ["_", "_"]:
            return self.builtin(name, self.add(f.Part(element, 0)), self.add(f.Part(element, 1)))
        if name == "Result" and arguments[:1] == ["Vec<_>"]:
            return self.builtin(name, self.builtin("Vec", self.add(f.Element(element))))
        is_sequence = type_.type == "array_type" or (name in SEQUENCES and arguments == ["_"])
        self.placeholder = element if is_sequence else UNKNOWN
        declared, self.placeholder = self.visit(type_), outer
        return declared or value

    def _on_let_condition(self, node: Node) -> int:
        self.match(node.child_by_field_name("pattern"), self.visit_field(node, "value"))
        return UNKNOWN

    def _on_assignment_expression(self, node: Node) -> int:
        left = node.child_by_field_name("left")
        value = self.visit_field(node, "right")
        if left is None or left.type != "identifier":
            self.visit(left)
        elif (local := self.local(value_name(name_of(left)))) and local.value in (UNKNOWN, self.add(f.Nothing())):
            local.value = value
        return UNKNOWN

    def _on_if_expression(self, node: Node) -> int:
        values, expected = [], self.expected(node)
        while True:  # A chain of `else if` can be very long.
            with self.block():
                self.visit_field(node, "condition")
                values.append(self.visit_expecting(node.child_by_field_name("consequence"), expected))
            other = next(iter(field_parts(node, "alternative")), None)
            if other is None or other.type != "if_expression":
                return self._one_of([*values, self.visit_expecting(other, expected)])
            self.count_branch()
            node = other

    def _on_match_expression(self, node: Node) -> int:
        subject, values = self.visit_field(node, "value"), []
        for arm in field_parts(node, "body"):
            pattern = arm.child_by_field_name("pattern")
            if pattern is None or not pattern.child_count:
                self.visit(arm)
                continue
            self.count_branch()
            with self.block():
                self.match(pattern.children[0], subject)
                self.visit_field(pattern, "condition")
                values.append(self.visit_expecting(arm.child_by_field_name("value"), self.expected(node)))
        return self._one_of(values)

    def _one_of(self, values: Sequence[int]) -> int:
        nothing = self.add(f.Nothing())
        telling = [value for value in dict.fromkeys(values) if value not in (UNKNOWN, nothing)]
        return self.either(telling[:_MOST_BRANCHES] or values[:1])

    def _on_for_expression(self, node: Node) -> int:
        element = self.add(f.Element(self.visit_field(node, "value")))
        with self.block():
            self.match(node.child_by_field_name("pattern"), element)
            self.visit_field(node, "body")
        return UNKNOWN

    def _on_loop_expression(self, node: Node) -> int:
        outer, self._breaks = self._breaks, []
        self.visit_block(node)
        value, self._breaks = self._one_of(self._breaks), outer
        return value

    _on_while_expression = _on_loop_expression

    def _on_break_expression(self, node: Node) -> int:
        value = self.visit_last(node)
        if not child_of(node, "label"):
            self._breaks.append(value)
        return self.add(f.Nothing())

    def _on_return_expression(self, node: Node) -> int:
        function = self.frame.function
        for part in parts_of(node):
            self.visit_expecting(part, function.result if function else UNKNOWN)
        return self.add(f.Nothing())

    def _on_closure_expression(self, node: Node) -> int:
        with self.closure(node) as function:
            for parameter in (node.child_by_field_name("parameters") or node.children[0]).children:
                if parameter.type == "parameter":
                    self.typed_parameter(parameter)
                elif parameter.type == "_" or (parameter.is_named and not parameter.is_extra):
                    self.match(parameter, self.parameter(None))
            self.returns(self.visit_field(node, "return_type"))
            self.returned(node.child_by_field_name("body"))
        value = self.function_value(function)
        self._literal_closures.add(value)
        return value

    def _on_async_block(self, node: Node) -> int:
        return self.builtin("Future", self.visit_last(node))

    def _on_await_expression(self, node: Node) -> int:
        return self.add(f.Operated(self.visit_last(node), f.AWAIT))

    def _on_try_expression(self, node: Node) -> int:
        return self.add(f.Operated(self.visit_last(node), f.TRY))

    def _on_identifier(self, node: Node) -> int:
        name = last_name(node)
        if node.text in (b"None", b"Option::None"):
            return self.add(f.Nothing())
        binding = value_name(name_of(name))
        value = self.path(node, binding)
        return value if node is name and self.local(binding) else self.use(value, name)

    _on_self = _on_scoped_identifier = _on_identifier

    def _on_generic_function(self, node: Node) -> int:
        return self.applied(self.visit(node.children[0]), node)

    def _on_integer_literal(self, node: Node) -> int:
        text = text_of(node)
        suffix = next((name for name in NUMBERS if text.endswith(name)), None) if text[:2] != "0x" else None
        return self.builtin(suffix) if suffix else UNKNOWN

    _on_float_literal = _on_integer_literal

    def _on_field_expression(self, node: Node) -> int:
        value, name = self.visit_field(node, "value"), name_of(node.child_by_field_name("field") or node)
        return self.add(f.Part(value, int(name))) if name.isdecimal() and len(name) < 4 else self.member(value, name)

    def _on_call_expression(self, node: Node) -> int:
        """A chain of methods can be very long, so it is unrolled."""
        chain = [node]
        while (receiver := _receiver(chain[-1])) is not None and receiver.type == "call_expression":
            chain.append(receiver)
        value = self._function_call(chain.pop()) if receiver is None else self.visit(receiver)
        for call in reversed(chain):
            value = self._method_call(call, value)
        return value

    def _method_call(self, node: Node, receiver: int) -> int:
        function = node.children[0]
        access = function.children[0] if function.type == "generic_function" else function
        name, arguments = access.child_by_field_name("field") or access, _arguments(node)
        method, types = name_of(name), type_parts(field_parts(function, "type_arguments"))
        callee = self.member(receiver, value_name(method))
        if method == "collect" and types:
            self.call(callee, name, arguments)
            return self._completed(types[0], receiver)
        result = self.call(self.applied(callee, function), name, arguments)
        if method in _ADDING:
            self._fill(_receiver(node), result)
        # These are mostly derived, so there is no definition to say what they give.
        return receiver if method in ("clone", "to_owned") and not arguments else result

    def _fill(self, container: Node | None, call: int) -> None:
        """A collection that starts out empty holds what is first put in it."""
        local = self.local(value_name(name_of(container))) if container and container.type == "identifier" else None
        empty, added = self.facts.expressions[(local and local.value) or UNKNOWN], self.facts.expressions[call]
        if local is None or type(empty) is not f.Builtin or type(added) is not f.Call:
            return
        if not any(empty.items) and (empty.type in SEQUENCES or empty.type in MAPS):
            local.value = self.builtin(empty.type, *added.arguments[-2 if empty.type in MAPS else -1 :])

    def _function_call(self, node: Node) -> int:
        function, arguments = node.children[0], _arguments(node)
        path = function.children[0] if function.type == "generic_function" else function
        if path.type not in ("identifier", *SCOPED):
            return self.call(self.visit(function), None, arguments)
        name = last_name(path)
        named = self.path(path, value_name(name_of(name)))
        if name.text == b"Self":
            named = self.add(f.Receiver(self.frame.type_scope, is_class=True)) if self.frame.type_scope else UNKNOWN
        member, holder = self.facts.expressions[named], path.child_by_field_name("path")
        if type(member) is f.Member and name.text in (b"from", b"try_from") and path.text != b"NonNull::from":
            # A conversion that none of the written ones fits is derived, or is the library's.
            named = self.either((named, self.member(self.builtin("From"), member.name)))
        site = None if named in self._literal_closures else name
        result = self.call(self.applied(named, function), site, arguments)
        if holder is None or type(member) is not f.Member:
            return result
        owner, method = text_of(holder), name_of(name)
        if method in ("new", "with_capacity", "default") and (owner in SEQUENCES or owner in MAPS):
            return result if self.is_declared(owner) else self.builtin(owner)
        if method == "from" and owner not in ("From", "NonNull"):
            return self.instance(member.of)
        if method == "default" and not arguments:
            return self.expected(node) if owner.endswith("Default") else self.instance(member.of)
        return result

    def _on_struct_expression(self, node: Node) -> int:
        path = node.child_by_field_name("name") or node.children[0]
        name = last_name(path)
        type_ = self.path(path)
        if name.text == b"Self" and self.frame.type_scope:
            self.use(self.add(f.Receiver(self.frame.type_scope, is_class=True)), name, Relation.CALLS)
        else:
            self.use(type_, name, Relation.CALLS)
        value = self.instance(type_)
        for initializer in field_parts(node, "body"):
            field, written = initializer.child_by_field_name("field"), initializer.child_by_field_name("value")
            if field is not None and written is not None and written.type in self._closures:
                self.expect(written, self.member(value, name_of(field)))
            self.visit(written or initializer)
        return value

    def _on_array_expression(self, node: Node) -> int:
        values = self.visit_all(type_parts(parts_of(node)))
        return self.builtin(f.ARRAY, self._one_of(values[:1] if child_of(node, ";") else values))

    def _on_index_expression(self, node: Node) -> int:
        parts = parts_of(node)
        container = self.visit_all(parts)[0]
        return self.add(f.Operated(container, SLICED if parts[-1].type == "range_expression" else f.INDEX))

    def _on_range_expression(self, node: Node) -> int:
        return self.builtin("Iterator", self._one_of(self.visit_all(parts_of(node))))

    def _on_type_cast_expression(self, node: Node) -> int:
        value, type_ = self.visit_field(node, "value"), node.child_by_field_name("type")
        return self._completed(type_, value) if type_ else UNKNOWN

    def _on_reference_expression(self, node: Node) -> int:
        return self.visit_expecting(node.child_by_field_name("value"), self.expected(node))

    def _on_unary_expression(self, node: Node) -> int:
        """References are not told from what they refer to, and `*self` nearly always undoes one."""
        value = self.visit_last(node)
        is_self = node.children[-1].type == "self" and value == self.frame.this
        return self.add(f.Operated(value, f.DEREFERENCE)) if node.children[0].type == "*" and not is_self else value

    def _on_binary_expression(self, node: Node) -> int:
        steps = [(operator, self.visit(operand)) for operator, operand in self.operands(node)]
        if steps[-1][0] in COMPARISONS:
            return self.builtin("bool")
        value = steps[0][1]
        for operator, operand in steps[1:]:
            value = self.add(f.Operated(value, operator)) if value else operand if operator in "+-" else UNKNOWN
        return value


def _receiver(call: Node) -> Node | None:
    function = call.children[0]
    access = function.children[0] if function.type == "generic_function" else function
    return access.children[0] if access.type == "field_expression" else None


def _arguments(call: Node) -> list[Node]:
    return type_parts(field_parts(call, "arguments"))


def _has_placeholder(type_: Node) -> bool:
    return type_.text == b"_" or any(mark in (type_.text or b"") for mark in (b"<_", b" _>", b"[_"))
