"""Scala's expressions."""

from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, method_name
from m1nd_lab.languages.idioms import name_of
from m1nd_lab.languages.scala.names import NAMES, Names
from m1nd_lab.languages.scala.operators import is_assignment, placeholder_closures, precedence, unrolled
from m1nd_lab.languages.trees import child_of, field_parts, line_of, parts_of, text_of

_GROUPS = ("block", "indented_block", "parenthesized_expression", "colon_argument")
_TESTS = frozenset({"==", "!=", "&&", "||", "eq", "ne"})
_PASS_TWO = frozenset({"foldLeft", "foldRight", "scanLeft", "reduce", "reduceLeft", "reduceRight", "sortWith"})
_GIVE_THEIR_TYPE = ("asInstanceOf", "implicitly", "summon")


class Expressions(Names):
    constants: ClassVar = {
        "string interpolated_string": "String",
        "character_literal": "char",
        "boolean_literal": "boolean",
        "unit": "void",
    }
    nulls = "null_literal"
    wrappers = "parenthesized_expression interpolated_string_expression"
    branches = "if_expression while_expression do_while_expression for_expression case_clause guard"
    closures = "lambda_expression case_block indented_cases"

    def __init__(self) -> None:
        super().__init__()
        self.package = self.frame  # The innermost package's.
        self._placeholders: dict[int, int] = {}
        self._entered: set[int] = set()
        self._implied_closures: set[int] = set()

    def walk(self, root: Node) -> f.Facts:
        self._placeholders = placeholder_closures(root)
        self._implied_closures = set(self._placeholders.values())
        return super().walk(root)

    def visit(self, node: Node | None) -> int:
        if node is None or node.id not in self._implied_closures:
            return super().visit(node)
        with self.closure(node) as function:
            self._entered.add(node.id)
            function.returned.append(super().visit(node))
        return self.function_value(function)

    def stand_in(self, argument: Node) -> int | None:
        while argument.type in _GROUPS and not child_of(argument, "=>") and (parts := parts_of(argument)):
            argument = parts[0]
        is_closure = argument.id in self._implied_closures or argument.type == "colon_argument"
        return self.builtin(f.FUNCTION) if is_closure else super().stand_in(argument)

    def _on_wildcard(self, node: Node) -> int:
        return self.parameter(None) if self._placeholders.get(node.id) in self._entered else UNKNOWN

    def _on_field_expression(self, node: Node) -> int:
        return self._selected(node, ())

    def _on_generic_function(self, node: Node) -> int:
        function, types = node.children[0], self.visit_all(field_parts(node, "type_arguments"))
        return types[0] if function.text == b"super" and types else self._selected(function, types)

    def _on_postfix_expression(self, node: Node) -> int:
        operand, name = node.children[0], node.children[-1]
        value = self.visit(operand)
        return value if name.text == b"_" else self._spread(value) if name.text == b"*" else self.named(name, value)

    def _selected(self, node: Node, types: Sequence[int]) -> int:
        name, holder = self._target(node)
        if name is None:
            return holder or UNKNOWN
        if name.text == b"this" and holder is not None:
            return self._outer_this(name_of(node.children[0]))
        return types[0] if types and name_of(name) in _GIVE_THEIR_TYPE else self.named(name, holder, types)

    def _target(self, node: Node) -> tuple[Node | None, int | None]:
        """A name and its holder, if it has one. What is not a name is its own holder."""
        if node.type in NAMES:
            return node, None
        if node.type == "field_expression":
            return node.children[-1], self.visit(node.children[0])
        return None, self.visit(node)

    def _outer_this(self, class_name: str) -> int:
        for frame in reversed(self.frames):
            owner = self.facts.scopes[frame.scope].definition
            if frame.holds_members and owner != f.FILE and self.facts.definitions[owner].name == class_name:
                return frame.this
        return UNKNOWN

    def _on_call_expression(self, node: Node) -> int:
        function, written, types = node.children[0], node.children[-1], list[int]()
        if function.type == "generic_function":
            function, types = function.children[0], self.visit_all(field_parts(function, "type_arguments"))
        name, holder = self._target(function)
        if name is None:
            return self.call_with(holder or UNKNOWN, None, written)
        if name.text == b"this":
            is_delegating = self.owner != f.FILE and self.facts.definitions[self.owner].binding == f.NEW
            callee = self.member(self.frame.this, f.NEW) if is_delegating else self.frame.this
            return self.call_with(callee, name, written)
        if name.text == b"match":
            return self._cases(written, holder or UNKNOWN, self.expected(node))
        result = self.call_with(self.term(name_of(name), holder, types), name, written)
        if name.text in (b"Map", b"HashMap", b"LinkedHashMap", b"TreeMap") and len(types) == 2:
            return self.builtin("Map", *types)
        return self.first_known(result, holder) if holder and name.text == b"copy" else result

    def call_with(self, callee: int, name: Node | None, written: Node | None) -> int:
        """A call whose arguments are a list in parentheses, or one expression."""
        arguments = [written] if written else []
        if written and written.type in ("arguments", "tuple_expression", "unit"):
            arguments = parts_of(written)
        names = [name_of(part.children[0]) if _is_named(part) else "" for part in arguments]
        arguments = [part.children[-1] if label else part for part, label in zip(arguments, names, strict=True)]
        return self.call(callee, name, arguments, names=names)

    def _on_infix_expression(self, node: Node) -> int:
        chain = unrolled(node)
        return self._chain(chain) if len(chain) > 1 else self.search(node)

    def _chain(self, chain: list[Node]) -> int:
        """Split at the weakest operators. One that ends in a colon is a method of its right operand."""
        if len(chain) == 1:
            return self.visit(chain[0])
        levels = {position: precedence(chain[position]) for position in range(1, len(chain), 2)}
        weakest = min(levels.values())
        splits = [position for position, level in levels.items() if level == weakest]
        operands = [chain[start + 1 : end] for start, end in zip([-1, *splits], [*splits, len(chain)], strict=True)]
        operators = [chain[position] for position in splits]
        if text_of(operators[0]).endswith(":"):
            operands, operators = operands[::-1], operators[::-1]
        value = self._chain(operands[0])
        for operator, operand in zip(operators, operands[1:], strict=True):
            value = self._operation(value, operator, operand)
        return value

    def _operation(self, left: int, operator: Node, operand: list[Node]) -> int:
        name = name_of(operator)
        if name in _TESTS or name in ("->", "with"):
            right = self._chain(operand)
            if name in ("&&", "||"):
                self.count_branch()
            if name not in _TESTS:
                return left if name == "with" else self.builtin(f.TUPLE, left, right)
            return self.first_known(self.implied(left, [name], operator, right), self.builtin("boolean"))
        callee = self.term(name, left)
        if is_assignment(name):
            callee = self.add(f.Preferred(tuple(self.member(left, method_name(n)) for n in (name, name[:-1]))))
        if len(operand) == 1:
            return self.call_with(callee, operator, operand[0])
        call = self.add(f.Call(callee, (self._chain(operand),)))
        self.site(Relation.CALLS, callee, name, line_of(operator), 1, call)
        return call

    def _on_prefix_expression(self, node: Node) -> int:
        operand = self.visit(node.children[-1])
        return self.first_known(self.implied(operand, [f"unary_{node.children[0].type}"], node), operand)

    def _on_assignment_expression(self, node: Node) -> int:
        target, value = node.children[0], node.children[-1]
        if target.type == "field_expression":
            name = target.children[-1]
            self.implied(self.visit(target.children[0]), [f"{name_of(name)}_="], name, self.visit(value))
        elif target.type == "call_expression":
            holder = self.visit(target.children[0])
            self.implied(holder, ["update"], target, *self.visit_all([*field_parts(target, "arguments"), value]))
        elif target.type == "identifier":
            self.visit_expecting(value, self.add(f.Used(self.term(name_of(target)))))
        else:
            self.visit_all([target, value])
        return self.builtin("void")

    def _on_ascription_expression(self, node: Node) -> int:
        written = node.children[-1]
        declared = self.visit(written)
        value = self.visit_expecting(node.children[0], declared)
        if written.type == "repeated_parameter_type":
            return self._spread(value)
        return value if written.type == "annotation" else declared

    def _spread(self, sequence: int) -> int:
        return self.builtin(f.ARRAY, self.add(f.Element(sequence)))

    def _on_lambda_expression(self, node: Node) -> int:
        """Also an argument after a colon, which may or may not have parameters."""
        parts = parts_of(node)
        if not parts or not child_of(node, "=>", "?=>"):
            return self.visit_last(node)
        with self.closure(node) as function:
            for binding in parts_of(parts[0]) if parts[0].type == "bindings" else parts[:1]:
                name = name_of(binding.child_by_field_name("name") or binding)
                self.parameter(method_name(name), binding.child_by_field_name("type"), label=name)
            for statement in parts[1:]:
                self.returned(statement)
        return self.function_value(function)

    _on_colon_argument = _on_lambda_expression

    def _on_case_block(self, node: Node) -> int:
        """With no subject it is a closure, which matches several parameters as a tuple."""
        with self.closure(node) as function:
            subject = self.parameter(None)
            if _callee_name(node) in _PASS_TWO:
                subject = self.builtin(f.TUPLE, subject, self.parameter(None))
            function.returned.append(self._cases(node, subject, UNKNOWN))
        return self.function_value(function)

    _on_indented_cases = _on_case_block

    def _on_match_expression(self, node: Node) -> int:
        return self._cases(node.children[-1], self.visit_field(node, "value"), self.expected(node))

    def _cases(self, node: Node, subject: int, expected: int) -> int:
        values = []
        for clause in parts_of(node):
            if clause.type != "case_clause":
                self.visit(clause)
                continue
            self.count_branch()
            with self.block():
                self.declare_terms(self.match(clause.child_by_field_name("pattern"), subject))
                values.append(self.statements(parts_of(clause)[1:], expected))
        return self.either(values)

    def statements(self, parts: Sequence[Node], expected: int = UNKNOWN) -> int:
        """Walk a body, whose definitions may be named before they are reached, and return its last value."""
        around, self.siblings = self.siblings, {}
        for part in parts:
            if part.type.endswith(("_definition", "_declaration")) and (name := part.child_by_field_name("name")):
                self.siblings.setdefault(name_of(name), []).append(part)
        frame, value = self.frame, self.builtin("void")
        if self.siblings and not self.is_in_template:
            frame.scope = frame.lookup = self.new_scope(frame.lookup)
            for binding in map(method_name, self.siblings):
                self.declare(binding, self.add(f.Name(frame.scope, binding)))
        for part in parts:
            gives = part is parts[-1] or part.type == "lambda_expression"
            given = self.visit_expecting(part, expected if gives else UNKNOWN)
            value = value if parts[0].type == "lambda_expression" and part is not parts[0] else given
        self.siblings = around
        return value

    @property
    def is_in_template(self) -> bool:
        """Whether what is defined here is a member of a type or of a package."""
        return self.frame.holds_members or self.frame is self.package

    def _on_block(self, node: Node) -> int:
        with self.block():
            return self.statements(parts_of(node), self.expected(node))

    _on_indented_block = _on_block

    def _on_for_expression(self, node: Node) -> int:
        sources, body = [], node.child_by_field_name("body")
        with self.block():
            for enumerator in parts_of(child_of(node, "enumerators") or node):
                parts = parts_of(enumerator)
                if enumerator.type == "enumerator" and len(parts) > 1:
                    value = self.visit(parts[1])
                    if child_of(enumerator, "<-"):
                        sources.append((enumerator, value))
                        value = self._generated(value)
                    self.declare_terms(self.match(parts[0], value))
                    parts = parts[2:]
                self.visit_all(parts)
            result = self.builtin(f.FUNCTION, self.visit(body), UNKNOWN)
        names = ["flatMap"] * (len(sources) - 1) + ["map"] if child_of(node, "yield") else ["foreach"] * len(sources)
        for (enumerator, source), name in reversed(list(zip(sources, names, strict=False))):
            result = self.builtin(f.FUNCTION, self.implied(source, [name], enumerator, result), UNKNOWN)
        return self.add(f.Call(result))

    def _generated(self, source: int) -> int:
        """A generator's variable is what `map` or `foreach` would pass to a closure."""
        calls = [self.add(f.Call(self.term(name, source), (self.builtin(f.FUNCTION),))) for name in ("map", "foreach")]
        passed = [self.add(f.Used(self.add(f.Parameter(self.add(f.Argument(call, 0)), 0)))) for call in calls]
        return self.first_known(self.add(f.Element(source)), *passed)

    def _on_if_expression(self, node: Node) -> int:
        self.visit_field(node, "condition")
        branches = (node.child_by_field_name(name) for name in ("consequence", "alternative"))
        return self.either([self.visit_expecting(branch, self.expected(node)) for branch in branches])

    def _on_try_expression(self, node: Node) -> int:
        return self.visit_all(parts_of(node) or [None])[0]

    def _on_throw_expression(self, node: Node) -> int:
        self.visit_last(node)
        return self.add(f.Nothing())

    _on_return_expression = _on_throw_expression

    def _on_integer_literal(self, node: Node) -> int:
        return self.builtin("long" if text_of(node)[-1:] in "lL" else "int")

    def _on_floating_point_literal(self, node: Node) -> int:
        return self.builtin("float" if text_of(node)[-1:] in "fF" else "double")


def _callee_name(argument: Node) -> str:
    """The last name before an argument, and before any other lists of its call."""
    callee = argument.prev_named_sibling
    while callee is not None and callee.type in ("call_expression", "generic_function"):
        callee = callee.children[0]
    return text_of(callee.children[-1] if callee.children else callee) if callee else ""


def _is_named(argument: Node) -> bool:
    return argument.type == "assignment_expression" and argument.children[0].type == "identifier"
