"""Variables, fields and containers."""

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, method_name, setter_name, static_name
from m1nd_lab.languages.ruby.calls import Calls
from m1nd_lab.languages.ruby.constants import CONSTANTS, last_name
from m1nd_lab.languages.ruby.library import HASH
from m1nd_lab.languages.trees import line_of, parts_of, text_of

_FIELDS = ("instance_variable", "class_variable")
_LITERAL_KEYS = ("simple_symbol", "string")
_DEEPEST_PATTERN = 8


class Assignments(Calls):
    def _on_instance_variable(self, node: Node) -> int:
        return self.held(text_of(node)) or self.member(self._field_holder(node), text_of(node))

    _on_class_variable = _on_instance_variable

    def _field_holder(self, field: Node) -> int:
        body = self.place.body
        return self.add(f.Receiver(body.scope, True)) if body and field.type == "class_variable" else self.place.this

    def _field_name(self, field: Node) -> str:
        return static_name(text_of(field)) if self.place.is_class or field.type == "class_variable" else text_of(field)

    def _on_assignment(self, node: Node) -> int:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and right and left.type in CONSTANTS and self.made_class(left, right, node):
            return UNKNOWN
        if left and left.type == "identifier" and self.held(text_of(left)) is None:
            self.hold(text_of(left), self.add(f.Nothing()))
        return self.assign_to(left, self.visit(right))

    def _on_operator_assignment(self, node: Node) -> int:
        left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
        if left is None or operator is None:
            return self.search(node)
        if left.type == "identifier" and self.held(text_of(left)) is None:
            self.hold(text_of(left), self.add(f.Nothing()))
        if operator.type != "||=":
            held = self._visit_updated(left)
            self.visit_field(node, "right")
            return held
        self.count_branch()
        with self.optional():
            value = self.visit_field(node, "right")
        if left.type == "call":
            self._visit_updated(left)
            return value
        before = self.held(text_of(left)) if left.type == "identifier" else None
        return self.assign_to(left, value if before is None else self.either([before, value]))

    def _visit_updated(self, target: Node) -> int:
        """Visit what is both read and written, as by `+=`."""
        held, method = self.visit(target), target.child_by_field_name("method")
        read = self.facts.expressions[held]
        if method and type(read) is f.Call and type(getter := self.facts.expressions[read.callee]) is f.Member:
            self._call_setter(getter.of, method)
        return held

    def _call_setter(self, holder: int, method: Node) -> None:
        name = setter_name(text_of(method))
        self.site(Relation.CALLS, self.member(holder, method_name(name)), name, line_of(method), 1)

    def assign_to(self, target: Node | None, value: int, depth: int = 0) -> int:
        if target is None or depth > _DEEPEST_PATTERN:
            return value
        parts = parts_of(target)
        if target.type == "identifier":
            self.hold(text_of(target), value)
        elif target.type in _FIELDS:
            self._assign_field(target, value)
        elif target.type in CONSTANTS:
            self.define_constant(self.home_of(target), text_of(last_name(target)), value)
        elif target.type == "call" and (method := target.child_by_field_name("method")):
            self._call_setter(self.visit_field(target, "receiver"), method)
        elif target.type == "element_reference" and parts:
            self.visit_all(parts)
            self.store(parts[0], HASH, UNKNOWN, UNKNOWN if parts[-1].type in _LITERAL_KEYS else value)
        elif target.type in ("left_assignment_list", "destructured_left_assignment"):
            for position, part in enumerate(parts):
                value = UNKNOWN if part.type == "rest_assignment" else value
                self.assign_to(part, value and self.add(f.Part(value, position)), depth + 1)
        elif target.type in ("rest_assignment", "exception_variable") and parts:
            self.assign_to(parts[0], value, depth + 1)
        return value

    def _assign_field(self, field: Node, value: int) -> None:
        body, expression = self.place.body, self.facts.expressions[value]
        if body is None or self.held(text_of(field)) is not None:
            self.hold(text_of(field), value)
        if body is not None:
            own_field = self.member(self._field_holder(field), text_of(field))
            self.assign_field(self._field_name(field), self.without_cycle(value, own_field))
            if type(expression) is f.Builtin:
                body.containers[self._field_name(field)] = expression.type

    def store(self, container: Node, type_: str, *items: int) -> None:
        """Only what began as a literal is known to be an array or a hash: any object may take items."""
        body = self.place.body
        if container.type == "identifier" and self.began_as(text_of(container), type_):
            self.add_item(text_of(container), self.builtin(type_, *items))
        elif container.type in _FIELDS and body and body.containers.get(self._field_name(container)) == type_:
            self.assign_field(self._field_name(container), self.builtin(type_, *items))

    def _on_element_reference(self, node: Node) -> int:
        container, *_ = self.visit_all(parts := parts_of(node)) or [UNKNOWN]
        if len(parts) != 2 or parts[1].type == "range":
            return UNKNOWN
        return self.add(f.Operated(container, f.INDEX))

    def _on_array(self, node: Node) -> int:
        return self.builtin(f.ARRAY, self.either(self.visit_all(parts_of(node))))

    def _on_right_assignment_list(self, node: Node) -> int:
        parts = parts_of(node)
        values = self.visit_all(parts)
        if any(part.type == "splat_argument" for part in parts):
            return self.builtin(f.ARRAY)
        return values[0] if len(values) == 1 else self.builtin(f.TUPLE, *values)

    _on_argument_list = _on_right_assignment_list

    def _on_hash(self, node: Node) -> int:
        """A hash may be a record, in which one value says nothing of another, unless all are made there."""
        pairs = parts_of(node)
        values = self.visit_all(pairs)
        is_uniform = all(_is_made(pair.child_by_field_name("value")) for pair in pairs)
        return self.builtin(HASH, UNKNOWN, self.either(values) if is_uniform else UNKNOWN)


def _is_made(value: Node | None) -> bool:
    method = value.child_by_field_name("method") if value else None
    return method is not None and method.text == b"new"
