"""JavaScript's expressions and patterns, as facts."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.graph.model import ASSIGNED, Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.trees import child_of, field_parts, line_of, parts_of, text_of
from m1nd_lab.languages.walker import Walker

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")

_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_GUARD_CALL = re.compile(rb"(?:is|has)[A-Z]\w*\([a-zA-Z_$][\w$]*\)")
_MAY_NARROW = re.compile(rb"instanceof|" + _GUARD_CALL.pattern)
_EXITS = ("return_statement", "throw_statement", "continue_statement", "break_statement")


class Expressions(Walker):
    grammar = "javascript"
    constants: ClassVar = {
        "string template_string": "string",
        "number": "number",
        "true false": "boolean",
        "regex": "RegExp",
    }
    nulls = "null undefined"
    wrappers = "parenthesized_expression sequence_expression non_null_expression type_annotation parenthesized_type "
    wrappers += "readonly_type optional_type constraint"
    blocks = "for_statement"
    branches = "if_statement for_statement for_in_statement while_statement do_statement catch_clause switch_case "
    branches += "ternary_expression"
    closures = " ".join((*FUNCTIONS, "object"))
    ignored = "jsx_closing_element"

    def destructure(self, pattern: Node | None, value: int, take: Callable[[str, int], object]) -> None:
        """Give each name in a pattern its part of a value."""
        if pattern is None:
            return
        parts = parts_of(pattern)
        if pattern.type in _NAMES:
            take(text_of(pattern), value)
        elif pattern.type.endswith("assignment_pattern"):
            default = self.visit_field(pattern, "right")
            self.destructure(parts[0], self.either((value, default)), take)
        elif pattern.type == "object_pattern":
            for part in parts:
                key = key_of(part.child_by_field_name("key") or part.child_by_field_name("left") or part)
                is_member = key and value and part.type != "rest_pattern"
                held = self.member(value, key) if key and is_member else UNKNOWN
                self.destructure(part.child_by_field_name("value") or part, held, take)
        elif pattern.type == "array_pattern":
            position = 0
            for part in pattern.children:
                position += part.type == ","
                if part.is_named and not part.is_extra:
                    self.destructure(
                        part, value if part.type == "rest_pattern" else self.add(f.Part(value, position)), take
                    )
        elif pattern.type == "rest_pattern" and parts:
            self.destructure(parts[0], value, take)
        elif pattern.type == "member_expression" and (name := pattern.child_by_field_name("property")):
            self._assign_member(self.visit_field(pattern, "object"), name, value)
        else:
            self.visit(pattern)

    def callee(self, node: Node | None) -> tuple[int, Node | None]:
        """What is called, and where its name is written."""
        while node is not None and node.type in ("non_null_expression", "instantiation_expression"):
            node = node.named_child(0)
        if node is not None and node.type == "identifier":
            return self.lookup(text_of(node)), node
        if node is not None and node.type == "super":
            return self.member(self.super_(), f.NEW), node
        if node is not None and node.type == "member_expression" and (name := node.child_by_field_name("property")):
            return self.member(self.visit_field(node, "object"), text_of(name)), name
        return self.visit(node), None

    def assign_to(self, target: Node, value: int) -> None:
        self.destructure(target, value, self._assign_name)

    def visit_updated(self, target: Node) -> int:
        """Visit what is both read and written, as by `+=`."""
        held, name = self.visit(target), target.child_by_field_name("property")
        if name is not None and type(member := self.facts.expressions[held]) is f.Member:
            self._use_setter(member.of, name)
        return held

    def _use_setter(self, holder: int, name: Node) -> None:
        setter = self.member(holder, f.setter_name(text_of(name)))
        self.site(Relation.REFERENCES, setter, text_of(name), line_of(name), ASSIGNED)

    def _assign_member(self, holder: int, name: Node, value: int) -> None:
        self._use_setter(holder, name)
        receiver = self.facts.expressions[holder]
        if type(receiver) is f.Receiver and receiver.scope == self.frame.type_scope and self.assigns_fields():
            self.assign_field(f.static_name(text_of(name)) if receiver.is_class else text_of(name), value)

    def assigns_fields(self) -> bool:
        """Whether an assignment may be all that declares a field."""
        return True

    def _assign_name(self, name: str, value: int) -> None:
        if not self.assign(name, value) and self.is_untyped_global(name):
            self.bind(name, value, scope=f.MODULE_SCOPE)

    def is_untyped_global(self, name: str) -> bool:
        return self.is_bound(name, f.MODULE_SCOPE)

    def _on_identifier(self, node: Node) -> int:
        return self.use_name(node)

    _on_shorthand_property_identifier = _on_identifier

    def _on_this(self, node: Node) -> int:
        return self.frame.this

    _on_this_type = _on_this

    def _on_super(self, node: Node) -> int:
        return self.super_()

    def _on_member_expression(self, node: Node) -> int:
        value, name = self.callee(node)
        return self.use(value, name) if name else value

    def _on_subscript_expression(self, node: Node) -> int:
        holder, index = self.visit_field(node, "object"), node.child_by_field_name("index")
        self.visit(index)
        if index is not None and index.type == "string" and (key := key_of(index)):
            return self.member(holder, key)
        is_position = index is not None and text_of(index).isdigit() and len(text_of(index)) < 3
        return self.add(f.Part(holder, int(text_of(index))) if index and is_position else f.Operated(holder, f.INDEX))

    def _on_call_expression(self, node: Node) -> int:
        callee, name = self.callee(node.child_by_field_name("function"))
        member = self.facts.expressions[callee]
        if type(member) is not f.Member or member.name != "bind":
            return self._call(node, callee, name)
        if any(first.type in ("this", "null", "undefined") for first in field_parts(node, "arguments")[:1]):
            self.visit_field(node, "arguments")
            return member.of
        # It may be a method of that name. Only a function has `call`, which stands for the function itself.
        return self.first_known(self._call(node, callee, name), self.member(member.of, "call"))

    def _on_new_expression(self, node: Node) -> int:
        class_, name = self.callee(node.child_by_field_name("constructor"))
        call = self._call(node, class_, name)
        applied = self.facts.expressions[call]
        return self.instance(applied.callee) if type(applied) is f.Call else call

    def _call(self, node: Node, callee: int, name: Node | None) -> int:
        if types := self.visit_all(field_parts(node, "type_arguments")):
            callee = self.add(f.Applied(callee, tuple(types)))
        arguments = field_parts(node, "arguments")
        return self.call(callee, name, arguments, is_spread=any(part.type == "spread_element" for part in arguments))

    def _on_decorator(self, node: Node) -> int:
        inner = node.named_child(0)
        if inner is None or inner.type == "call_expression":
            return self.visit(inner)
        return self.call(*self.callee(inner), (), is_spread=True)

    def _on_jsx_opening_element(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        if name is not None and (name.type != "identifier" or not text_of(name)[:1].islower()):
            self.call(*self.callee(name), (), is_spread=True)
        self.visit_all(node.children_by_field_name("attribute"))
        return UNKNOWN

    _on_jsx_self_closing_element = _on_jsx_opening_element

    def _on_update_expression(self, node: Node) -> int:
        for target in parts_of(node):
            self.visit_updated(target)
        return UNKNOWN

    def _on_await_expression(self, node: Node) -> int:
        return self.add(f.Operated(self.visit_last(node), f.AWAIT))

    def _on_spread_element(self, node: Node) -> int:
        return self.add(f.Element(self.visit_last(node)))

    def _on_array(self, node: Node) -> int:
        return self.builtin(f.ARRAY, self.either(self.visit_all(parts_of(node))))

    def _on_binary_expression(self, node: Node) -> int:
        value = UNKNOWN
        with self.block():
            previous = None
            for operator, operand in self.operands(node):
                if operator == "&&":
                    self._narrow(previous, holds=True)
                held = self.visit_expecting(operand, self.expected(node))
                if operator in ("||", "??"):
                    value = self.either((value, held))
                elif operator == "+":
                    value = next((v for v in (value, held) if v == self.builtin("string")), UNKNOWN)
                else:
                    value = held if operator in ("", "&&") else UNKNOWN
                previous = operand if operator in ("", "&&") else None
        return value

    def _on_ternary_expression(self, node: Node) -> int:
        return self.either(self._branches_of(node))

    def _on_if_statement(self, node: Node) -> int:
        self._branches_of(node)
        body = node.child_by_field_name("consequence")
        last = next(reversed(parts_of(body)), None) if body and body.type == "statement_block" else body
        if last is not None and last.type in _EXITS and len(self.frames) > 1:
            self._narrow(node.child_by_field_name("condition"), holds=False)
        return UNKNOWN

    def _branches_of(self, node: Node) -> list[int]:
        values, expected = [], self.expected(node)
        with ExitStack() as otherwise:
            while True:  # A chain of `else if` can be very long.
                condition = node.child_by_field_name("condition")
                self.visit(condition)
                with self.block():
                    self._narrow(condition, holds=True)
                    values.append(self.visit_expecting(node.child_by_field_name("consequence"), expected))
                otherwise.enter_context(self.block())
                self._narrow(condition, holds=False)
                rest = node.child_by_field_name("alternative")
                following = child_of(rest, "if_statement") if node.type == "if_statement" else None
                if following is None:
                    return [*values, self.visit_expecting(rest, expected)]
                node = following
                self.count_branch()

    def _narrow(self, condition: Node | None, *, holds: bool) -> None:
        """Apply what `instanceof` and type guards prove when a condition holds, or fails."""
        pending = [(condition, holds)] if condition and _MAY_NARROW.search(condition.text or b"") else []
        while pending:
            test, is_true = pending.pop()
            parts, operator = parts_of(test), test.child_by_field_name("operator")
            written = operator.type if operator else ""
            if test.type == "parenthesized_expression" or written in ("!", "&&" if is_true else "||"):
                pending += [(part, is_true != (written == "!")) for part in parts]
            elif written == "instanceof" and is_true and [part.type for part in parts] == ["identifier"] * 2:
                self.narrow(text_of(parts[0]), self.instance(self.lookup(text_of(parts[1]))))
            elif test.type == "call_expression" and is_true and _GUARD_CALL.fullmatch(test.text or b""):
                verdict = self.add(f.Call(self.lookup(text_of(parts[0])), is_spread=True))
                self.narrow(text_of(parts[-1])[1:-1], self.add(f.Operated(verdict, f.GUARD)))

    def _on_return_statement(self, node: Node) -> int:
        return self.returned(next(iter(parts_of(node)), None))

    def _on_catch_clause(self, node: Node) -> int:
        with self.block():
            self.destructure(node.child_by_field_name("parameter"), UNKNOWN, self.declare)
            return self.visit_field(node, "body")

    def _on_for_in_statement(self, node: Node) -> int:
        iterated = self.visit_field(node, "right")
        value = self.add(f.Element(iterated)) if child_of(node, "of") else self.builtin("string")
        with self.block():
            take = self.declare if node.child_by_field_name("kind") else self._assign_name
            self.destructure(node.child_by_field_name("left"), value, take)
            return self.visit_field(node, "body")


def key_of(node: Node | None) -> str | None:
    """The name of a property, unless it is computed."""
    if node is None or node.type == "computed_property_name":
        return None
    return text_of(node)[1:-1] if node.type == "string" else text_of(node)


def names_in(pattern: Node | None) -> Iterator[str]:
    pending = [pattern] if pattern else []
    while pending:
        node = pending.pop()
        if node.type in _NAMES:
            yield text_of(node)
        elif node.type.endswith("pattern"):
            inner = node.child_by_field_name("value") or node.child_by_field_name("left")
            pending += [inner] if inner else parts_of(node)
