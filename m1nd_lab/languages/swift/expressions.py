"""Swift's expressions: chains of members and calls, operators and closures."""

from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, method_name
from m1nd_lab.languages.idioms import name_of
from m1nd_lab.languages.swift.library import CLASS_OF
from m1nd_lab.languages.swift.types import Types, separated, tokens_of, type_after
from m1nd_lab.languages.trees import child_of, line_of, parts_of, text_of

_CHAINS = frozenset({"navigation_expression", "call_expression", "postfix_expression", "constructor_expression"})
_TRUTHS = frozenset(f"{name}_expression" for name in ("comparison", "equality", "conjunction", "disjunction"))
_ARITHMETIC = frozenset({"additive_expression", "multiplicative_expression", "bitwise_operation"})
_BINARY = _TRUTHS | _ARITHMETIC | {"nil_coalescing_expression", "range_expression", "infix_expression"}
_UNARY = frozenset({"try_expression", "await_expression", "prefix_expression", "open_start_range_expression"})
_SHORT_CIRCUITS = ("conjunction_expression", "disjunction_expression", "nil_coalescing_expression")
# Their closure is given one item, which several parameters take apart.
_OVER_ITEMS = frozenset({"map", "compactMap", "flatMap", "forEach", "filter", "first", "contains", "allSatisfy"})
_MOST_SHORTHANDS = 10


def value_name(function: str) -> str:
    """The name under which a function is bound for those who pass it on, since a property may bear its own."""
    return f"&{function}"


class Expressions(Types):
    constants: ClassVar = {
        "line_string_literal multi_line_string_literal raw_string_literal": "String",
        "integer_literal hex_literal oct_literal bin_literal": "Int",
        "real_literal": "Double",
        "boolean_literal": "Bool",
    }
    nulls = "nil"
    wrappers = "optional_type opaque_type existential_type directly_assignable_expression"
    closures = "lambda_literal"

    def __init__(self) -> None:
        super().__init__()
        self._suffixes: dict[int, list[Node]] = {}
        self._over_items: set[int] = set()

    def _on_simple_identifier(self, node: Node) -> int:
        name, function = text_of(node), self.frame.function
        if name == "Self":
            return self.own_type()
        if function and name[:1] == "$" and name[1:].isdecimal() and len(name) < 4:
            for _ in range(len(function.parameters), min(int(name[1:]) + 1, _MOST_SHORTHANDS)):
                self.parameter(None)
            return function.parameters[min(int(name[1:]), _MOST_SHORTHANDS - 1)]
        return self.use(self.lookup(name_of(node)), node) if "`" in name else self.use_name(node)

    def _on_self_expression(self, node: Node) -> int:
        function = self.facts.definitions[self.owner] if self.owner != f.FILE else None
        return self.own_type() if function and function.traits & Trait.STATIC else self.frame.this

    def _on_super_expression(self, node: Node) -> int:
        return self.super_()

    def _on_call_expression(self, node: Node) -> int:
        return self._chain(node, [], self.expected(node))

    _on_navigation_expression = _on_postfix_expression = _on_constructor_expression = _on_call_expression

    def _chain(self, node: Node, after: list[Node], expected: int) -> int:
        """Visit an expression with further suffixes."""
        start, suffixes = _unchained(node)
        suffixes += after
        if not suffixes:
            return self.visit_expecting(start, expected)
        if _is_implicit_member(start):
            return self._follow(self.add(f.TypeOf(expected)), [start, *suffixes], expected)
        if start.type in _BINARY or start.type in _UNARY or start.type == "ternary_expression":
            # The grammar reads `a + b.c()` as `(a + b).c()`, so the suffixes go to the last operand.
            self._suffixes[start.id] = suffixes
            return self.visit_expecting(start, expected)
        if not _is_call(suffixes[0]):
            return self._follow(self._holder(start), suffixes)
        calls = _same_call(suffixes, 0)
        return self._follow(self._first_call(start, calls), suffixes[len(calls) :])

    def _holder(self, node: Node) -> int:
        if node.type == "user_type":
            return self.named_type(node)
        return self.add(f.TypeOf(self.visit(node))) if node.type.endswith("_type") else self.visit(node)

    def _first_call(self, callee: Node, calls: list[Node]) -> int:
        name = name_of(callee) if callee.type == "simple_identifier" else ""
        if callee.type == "user_type":
            written = [part for part in callee.children if part.type == "type_identifier"]
            return self.invoke(self.named_type(callee, is_used=False), written[-1] if written else None, calls)
        if callee.type in ("array_literal", "dictionary_literal", "array_type", "dictionary_type"):
            self.invoke(UNKNOWN, None, calls)
            if callee.type.endswith("_type"):
                return self.visit(callee)
            items = [self.instance(type_) for type_ in self.visit_all(parts_of(callee))]
            return self.builtin(f.ARRAY if len(items) == 1 else "Dictionary", *items)
        if name == "type" and [label for label, _ in _arguments(calls)] == ["of"]:
            return self.add(f.TypeOf(self.either(self.visit_all(value for _, value in _arguments(calls)))))
        if name in ("", "defer") or name[0] == "$":
            return self.invoke(UNKNOWN if name == "defer" else self.visit(callee), None, calls)
        is_variable = self.local(name) is not None and self.local(method_name(name)) is None
        function = self.own_type() if name == "Self" else self.lookup(name if is_variable else method_name(name))
        return self.invoke(function, callee, calls)

    def _follow(self, value: int, suffixes: list[Node], expected: int = UNKNOWN) -> int:
        position = 0
        while position < len(suffixes):
            suffix, calls = suffixes[position], []
            if suffix.type in ("navigation_suffix", "prefix_expression"):
                name, calls = suffix.children[-1], _same_call(suffixes, position + 1)
                if calls:
                    is_implicit = suffix.type == "prefix_expression" and name.text == b"init"
                    callee = self.member(expected, CLASS_OF) if is_implicit else self._method(value, name)
                    value = self.invoke(callee, name, calls)
                elif name.type == "integer_literal" and text_of(name).isdecimal():
                    value = self.add(f.Part(value, int(text_of(name)[:3])))
                elif name.text != b"self":
                    value = self.use(self.member(value, name_of(name)), name)
            elif _is_call(suffix):
                value = self.invoke(value, None, [suffix])
            elif suffix.type == "call_suffix":
                value = self._subscripted(value, suffix)
            position += 1 + len(calls)
        return value

    def _method(self, holder: int, name: Node) -> int:
        if name.text != b"init":
            return self.member(holder, method_name(name_of(name)))
        delegates = holder in (self.frame.this, self.super_())
        return self.member(holder, f.NEW) if delegates else holder

    def _subscripted(self, holder: int, suffix: Node) -> int:
        arguments = [value for _, value in _arguments([suffix])]
        self.visit_all(arguments)
        if any("range" in argument.type for argument in arguments):
            return holder
        self.site(Relation.REFERENCES, self.member(holder, f.INDEX), "subscript", line_of(suffix))
        return self.add(f.Operated(holder, f.INDEX))

    def invoke(self, callee: int, name: Node | None, suffixes: Sequence[Node]) -> int:
        arguments = _arguments(suffixes)
        if not arguments and any(parts_of(child_of(s, "value_arguments") or s) for s in suffixes[:1]):
            return self.use(callee, name) if name else callee  # As in `run(with:)`.
        if name is not None and text_of(name) in _OVER_ITEMS:
            self._over_items.update(value.id for _, value in arguments)
        for _, value in arguments:
            self._pass_function(value)
        return self.call(callee, name, [value for _, value in arguments], names=[label for label, _ in arguments])

    def _pass_function(self, node: Node) -> None:
        """Note a use of the function that an argument names, if it does name one."""
        start, suffixes = _unchained(node)
        if start.type == "simple_identifier" and not suffixes and self.local(name_of(start)) is None:
            local = method_name(name_of(start))
            self.use(self.lookup(local if self.local(local) else value_name(name_of(start))), start)
        elif len(suffixes) == 1 and suffixes[0].type == "navigation_suffix":
            name = suffixes[0].children[-1]
            if start.type == "self_expression" or start.text == b"Self":
                self.use(self.member(self.frame.this, value_name(name_of(name))), name)
            elif start.type == "simple_identifier" and text_of(start)[:1].isupper():
                self.use(self.member(self.lookup(name_of(start)), value_name(name_of(name))), name)

    def _on_selector_expression(self, node: Node) -> int:
        for part in parts_of(node):
            self._pass_function(part)
            self.visit(part)
        return self.builtin("Selector")

    def stand_in(self, argument: Node) -> int | None:
        first = argument.named_child(0) if argument.type == "array_literal" and argument.named_child_count else None
        return UNKNOWN if _is_implicit_member(_unchained(first or argument)[0]) else super().stand_in(argument)

    def _last_operand(self, node: Node, expected: int) -> int:
        return self._chain(tokens_of(node)[-1], self._suffixes.pop(node.id, []), expected)

    def _on_prefix_expression(self, node: Node) -> int:
        expected = self.expected(node)
        if _is_implicit_member(node):
            return self._follow(self.add(f.TypeOf(expected)), [node])
        value = self._last_operand(node, expected)
        return self.builtin("Bool") if node.children[0].type == "bang" else value

    _on_try_expression = _on_await_expression = _on_open_start_range_expression = _on_prefix_expression

    def _on_additive_expression(self, node: Node) -> int:
        nested = [node]
        while nested[-1].children[0].type == node.type:
            nested.append(nested[-1].children[0])
        left = right = self.visit_expecting(nested[-1].children[0], self.expected(node) * (node.type not in _TRUTHS))
        for inner in reversed(nested):
            right = self._last_operand(inner, left * (node.type != "comparison_expression"))
            if node.type in _SHORT_CIRCUITS:
                self.count_branch()
        if node.type in _TRUTHS:
            return self.builtin("Bool")
        if node.type == "range_expression":
            return self.builtin("Range", left)
        if node.type == "nil_coalescing_expression":
            return left or right
        return left if node.type in _ARITHMETIC else UNKNOWN

    _on_multiplicative_expression = _on_bitwise_operation = _on_infix_expression = _on_additive_expression
    _on_comparison_expression = _on_equality_expression = _on_range_expression = _on_additive_expression
    _on_conjunction_expression = _on_disjunction_expression = _on_nil_coalescing_expression = _on_additive_expression

    def _on_ternary_expression(self, node: Node) -> int:
        self.visit_field(node, "condition")
        expected = self.expected(node)
        first = self.visit_expecting(node.child_by_field_name("if_true"), expected)
        return self.either([first, self._last_operand(node, expected or first)])

    def _on_as_expression(self, node: Node) -> int:
        declared = self.visit(type_after(node, "as_operator"))
        self.visit_expecting(node.children[0], declared)
        return declared

    def _on_check_expression(self, node: Node) -> int:
        self.search(node)
        return self.builtin("Bool")

    def _on_assignment(self, node: Node) -> int:
        self.visit_expecting(node.children[-1], self.visit(node.children[0]))
        return UNKNOWN

    def _on_tuple_expression(self, node: Node) -> int:
        runs, whole = list(separated(tokens_of(node)[1:-1])), self.expected(node)
        items = []
        for position, run in enumerate(runs):
            expected = self.add(f.Part(whole, position)) if whole and len(runs) > 1 else whole
            items.append((run[0] if len(run) > 2 else None, self.visit_expecting(run[-1], expected)))
        return self.tuple_of(items)

    def _on_array_literal(self, node: Node) -> int:
        element = self.expected(node) and self.add(f.Element(self.expected(node)))
        return self.builtin(f.ARRAY, self.either([self.visit_expecting(part, element) for part in parts_of(node)]))

    def _on_dictionary_literal(self, node: Node) -> int:
        entry, parts = self.add(f.Element(self.expected(node))), parts_of(node)
        values = [self.visit_expecting(part, self.add(f.Part(entry, n % 2))) for n, part in enumerate(parts)]
        return self.builtin("Dictionary", self.either(values[::2]), self.either(values[1::2]))

    def _on_lambda_literal(self, node: Node) -> int:
        header = child_of(node, "lambda_function_type")
        listed, captures = child_of(header, "lambda_function_type_parameters"), child_of(node, "capture_list")
        written = parts_of(listed) if listed else []
        with self.closure(node) as function:
            for item in parts_of(captures) if captures else ():
                if (name := item.child_by_field_name("name")) and (value := item.child_by_field_name("value")):
                    self.declare(name_of(name), self.visit(value))
            if node.id in self._over_items and (len(written) > 1 or (not written and b"$1" in (node.text or b""))):
                item_ = self.add(f.Parameter(function.expected, 0))
                parts = (self.add(f.Part(item_, position)) for position in range(max(2, len(written))))
                function.expected = self.builtin(f.FUNCTION, UNKNOWN, *parts)
            for parameter in written:
                self.parameter(
                    name_of(child_of(parameter, "simple_identifier") or parameter), type_after(parameter, ":")
                )
            self.returns(self.visit(type_after(header, "->")))
            self.function_body(node)
        return self.function_value(function)

    def function_body(self, node: Node | None) -> None:
        """A body of one expression returns it."""
        statements = child_of(node, "statements")
        parts = parts_of(statements) if statements else []
        is_result = len(parts) == 1 and parts[0].type != "control_transfer_statement"
        (self.returned if is_result else self.visit)(statements)
        self.visit_all(part for part in (node.children if node else ()) if part.is_error)


def _unchained(node: Node) -> tuple[Node, list[Node]]:
    """What a chain starts with, and its suffixes."""
    suffixes = []
    while node.type in _CHAINS and node.child_count > 1:
        suffixes.append(node.children[-1])
        node = node.children[0]
    return node, [suffix for suffix in reversed(suffixes) if suffix.type.endswith("_suffix") and suffix.children]


def _is_implicit_member(node: Node) -> bool:
    return node.type == "prefix_expression" and node.children[0].type == "."


def _is_call(suffix: Node) -> bool:
    first = suffix.children[0]
    return suffix.type != "navigation_suffix" and not (first.children and first.children[0].type == "[")


def _same_call(suffixes: list[Node], start: int) -> list[Node]:
    """The suffixes of the call that starts here. The grammar may give its trailing closure one of its own."""
    if start >= len(suffixes) or not _is_call(suffixes[start]):
        return []
    has_trailing = start + 1 < len(suffixes) and suffixes[start + 1].children[0].type == "lambda_literal"
    return suffixes[start : start + 1 + has_trailing]


def _arguments(suffixes: Sequence[Node]) -> list[tuple[str, Node]]:
    """Each argument, with its label."""
    found, trailing = [], f.TRAILING
    for part in (part for suffix in suffixes for part in parts_of(suffix)):
        if part.type == "lambda_literal":
            found.append((trailing, part))
        elif part.type == "simple_identifier":
            trailing = name_of(part)
        else:
            for argument in parts_of(part):
                label, values = argument.child_by_field_name("name"), argument.children_by_field_name("value")
                found += [(name_of(label) if label else f.UNLABELLED, value) for value in values[:1]]
    return found
