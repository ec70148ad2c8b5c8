"""Kotlin's expressions and statements."""

from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.idioms import name_of
from m1nd_lab.languages.kotlin.library import RECEIVER, RECEIVING
from m1nd_lab.languages.kotlin.names import Names, type_in
from m1nd_lab.languages.trees import child_of, line_of, parts_of, text_of

# For each, whether its lambda gets the subject as `this`, and whether the result is the subject.
_SCOPE_FUNCTIONS = {
    **dict.fromkeys(("let", "use"), (False, False)),
    **dict.fromkeys(("also", "takeIf", "takeUnless"), (False, True)),
    **dict.fromkeys(("run", "with"), (True, False)),
    "apply": (True, True),
}
_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem"}
_LITERALS = ("integer_literal", "real_literal", "long_literal", "string_literal")


class Expressions(Names):
    constants: ClassVar = {
        "string_literal": "String",
        "character_literal": "char",
        "boolean_literal comparison_expression equality_expression check_expression": "boolean",
        "integer_literal hex_literal bin_literal": "int",
        "long_literal": "long",
    }
    nulls = "null_literal"
    wrappers = "parenthesized_expression statements spread_expression"
    blocks = "do_while_statement anonymous_initializer finally_block"
    branches = "if_expression for_statement while_statement do_while_statement catch_block when_condition "
    branches += "conjunction_expression disjunction_expression elvis_expression"
    closures = "lambda_literal anonymous_function"

    def __init__(self) -> None:
        super().__init__()
        self._labels: dict[int, str] = {}  # For each lambda, the function that it is passed to.
        self._its: list[int] = []  # Each value of `it` that has been named.

    def _on_simple_identifier(self, node: Node, *, is_holder: bool = False) -> int:
        name = name_of(node)
        if self.local(name) is None:
            return self.add(f.Used(self.use(self.meaning(name, is_called=False), node), is_holder))
        if name == "it":
            self._its.append(self.lookup(name))
        return self.lookup(name)

    _on_interpolated_identifier = _on_simple_identifier

    def _holder(self, node: Node) -> int:
        """What stands before a dot, where a class means its nested types as well as its companion."""
        if node.type in ("simple_identifier", "type_identifier"):
            return self._on_simple_identifier(node, is_holder=True)
        value = self.visit(node)
        used = self.facts.expressions[value]
        return self.add(f.Used(used.of, True)) if type(used) is f.Used else value

    def _on_this_expression(self, node: Node) -> int:
        return self._this(child_of(node, "type_identifier"))

    def _this(self, label: Node | None = None) -> int:
        options = [value for name, value in reversed(self.receivers) if label is None or name == name_of(label)]
        if options and type(self.facts.expressions[options[0]]) is not f.Operated:
            return options[0]
        return self.first_known(*options)

    def _on_super_expression(self, node: Node) -> int:
        return self.visit(type_in(node)) or self.super_()

    def _on_navigation_expression(self, node: Node, *, is_assigned: bool = False) -> int:
        """Also what is assigned to, which has its suffixes side by side."""
        if not (parts := parts_of(node)):
            return UNKNOWN
        value = self._holder(parts[0])
        for suffix in parts[1:]:
            name, assigned = child_of(suffix, "simple_identifier"), [UNKNOWN] * (is_assigned and suffix is parts[-1])
            verb = "set" if assigned else "get"
            if suffix.type == "indexing_suffix":
                item = self.operator(verb, value, suffix, *self.visit_all(parts_of(suffix)), *assigned)
                value = self.first_known(item, self.add(f.Operated(value, f.INDEX)))
            elif suffix.type != "navigation_suffix" or name is None:
                value = self.search(suffix)
            elif child_of(suffix, "::"):
                value = self.use(self.meaning(name_of(name), value, is_called=True), name)
            else:
                held = self.add(f.Used(self.use(self.meaning(name_of(name), value, is_called=False), name)))
                got = self.accessor(verb, value, name, *assigned)
                value = self.first_known(held, got) if got and not assigned else held
        return value

    _on_indexing_expression = _on_navigation_expression

    def _on_directly_assignable_expression(self, node: Node) -> int:
        return self._on_navigation_expression(node, is_assigned=True)

    def _on_callable_reference(self, node: Node) -> int:
        written, name = child_of(node, "type_identifier"), child_of(node, "simple_identifier")
        holder = self._holder(written) if written else None
        if name is None:
            return self.builtin("KClass")
        return self.use(self.meaning(name_of(name), holder, is_called=True), name)

    def _on_call_expression(self, node: Node) -> int:
        target, suffixes = node.children[0], [node.children[-1]]
        if target.type == "call_expression" and not child_of(suffixes[0], "value_arguments"):
            target, suffixes = target.children[0], [target.children[-1], *suffixes]
        name, holder = (target if target.type == "simple_identifier" else None), None
        if target.type == "navigation_expression" and (name := child_of(target.children[-1], "simple_identifier")):
            holder = self._holder(target.children[0])
        if name is None:
            return self.call_with(self.visit(target), None, suffixes)
        written = child_of(suffixes[0], "type_arguments")
        types = self.visit_all(parts_of(written)) if written else []
        callee = self.meaning(name_of(name), holder, is_called=True, types=types)
        arguments, labels, _ = _arguments(suffixes)
        if arguments and labels[-1] == f.TRAILING:
            self._labels[arguments[-1].id] = name_of(name)
            is_with = name_of(name) == "with"
            if name_of(name) in _SCOPE_FUNCTIONS and len(arguments) == 1 + is_with and not (is_with and holder):
                return self._scoped(callee, name, holder, arguments)
        result = self.call_with(callee, name, suffixes)
        if name_of(name).endswith(("mapOf", "MapOf", "emptyMap")) and len(types) == 2:
            return self.builtin("Map", *types)
        if holder is not None and name_of(name) in ("copy", "apply", "also", "invoke"):
            implied = self.add(f.Call(holder)) if name_of(name) == "invoke" else holder
            return self.first_known(result, implied)
        return result

    def call_with(self, callee: int, name: Node | None, holders: Sequence[Node]) -> int:
        """A call whose arguments are in these nodes."""
        arguments, labels, is_spread = _arguments(holders)
        return self.call(callee, name, arguments, names=labels, is_spread=is_spread)

    def _scoped(self, callee: int, name: Node, holder: int | None, arguments: Sequence[Node]) -> int:
        """A scope function extends every type, so no type of the library can stand for what it does."""
        is_receiver, gives_subject = _SCOPE_FUNCTIONS[name_of(name)]
        values = self.visit_all(arguments[:-1])
        subject = values[0] if values else self._this() if holder is None else holder
        wanted = self.builtin(f.FUNCTION, UNKNOWN, subject)
        if is_receiver:
            wanted = self.builtin(RECEIVING, subject, UNKNOWN, self.builtin(f.FUNCTION, UNKNOWN))
        function = self.visit_expecting(arguments[-1], wanted)
        standard = self.add(f.Preferred((callee, self.qualified(["kotlin", name_of(name)]))))
        call = self.add(f.Call(callee, (*values, function)))
        self.site(Relation.CALLS, standard, name_of(name), line_of(name), len(arguments), call)
        return subject if gives_subject else self.add(f.Call(function))

    def _on_infix_expression(self, node: Node) -> int:
        parts = parts_of(node)
        if len(parts) != 3:
            return self.search(node)
        left = self.visit(parts[0])
        result = self.call(self.meaning(name_of(parts[1]), left, is_called=True), parts[1], parts[2:])
        call = self.facts.expressions[result]
        return (
            self.builtin("Pair", left, *call.arguments) if parts[1].text == b"to" and type(call) is f.Call else result
        )

    def _on_lambda_literal(self, node: Node) -> int:
        expected, written = self.expected(node), child_of(node, "lambda_parameters")
        receiver = self.add(f.Operated(expected, RECEIVER)) if expected else UNKNOWN
        with self.closure(node) as function, self.receiving(self._labels.get(node.id, ""), receiver):
            self.with_receiver(receiver)
            self.frame.scope = self.frame.lookup
            for parameter in parts_of(written) if written else ():
                self.declare_variables(parameter, self.parameter(None, type_in(parameter)), is_typed=True)
            it, named = self.add(f.Parameter(expected, 0)), len(self._its)
            if written is None and (expected or not self.local("it")):
                if self.local("it"):
                    it = self.add(f.Used(self.add(f.Preferred((it, self.lookup("it"))))))
                self.declare("it", it)
            self.returned(child_of(node, "statements"))
            if written is None and it in self._its[named:]:
                function.parameters.append(it)
        return self.function_value(function)

    def declare_variables(self, node: Node, value: int, *, is_typed: bool = False) -> None:
        """Declare one variable, or several that take a value apart."""
        if node.type == "multi_variable_declaration":
            for position, part in enumerate(parts_of(node)):
                if part.type == "variable_declaration":
                    self.declare_variables(part, self.add(f.Part(value, position)))
        elif name := child_of(node, "simple_identifier"):
            self.declare(name_of(name), value if is_typed else self.visit(type_in(node)) or value)

    def _on_for_statement(self, node: Node) -> int:
        element = self.add(f.Element(self.visit(after(node, "in"))))
        with self.block():
            if variables := child_of(node, "variable_declaration", "multi_variable_declaration"):
                self.declare_variables(variables, element)
            self.visit(child_of(node, "control_structure_body"))
        return UNKNOWN

    def _on_control_structure_body(self, node: Node) -> int:
        with self.block():
            return self.visit_last(node)

    def _on_while_statement(self, node: Node) -> int:
        condition = after(node, "(")
        self.visit(condition)
        self._where(_checks(condition, True), child_of(node, "control_structure_body"))
        return UNKNOWN

    def _on_if_expression(self, node: Node) -> int:
        values, chain = [], node
        with self.block():
            while True:
                condition, alternative = (
                    chain.child_by_field_name("condition"),
                    chain.child_by_field_name("alternative"),
                )
                self.visit(condition)
                values.append(self._where(_checks(condition, True), chain.child_by_field_name("consequence"), node))
                inner = alternative.child(0) if alternative else None
                if inner is None or inner.type != "if_expression":
                    values.append(self._where(_checks(condition, False), alternative, node))
                    break
                self.count_branch()
                chain = inner
        if _leaves(node.child_by_field_name("consequence")):
            self._narrow(_checks(node.child_by_field_name("condition"), False))
        return self.either(values)

    def _on_when_expression(self, node: Node) -> int:
        subject, values = None, []
        with self.block():
            if (written := child_of(node, "when_subject")) and (parts := parts_of(written)):
                subject, value = parts[-1], self.visit(parts[-1])
                if variable := child_of(written, "variable_declaration"):
                    self.declare_variables(variable, value)
                    subject = child_of(variable, "simple_identifier")
            for entry in (part for part in node.children if part.type == "when_entry"):
                conditions = [part for part in entry.children if part.type == "when_condition"]
                self.visit_all(conditions)
                test = conditions[0].child(0) if len(conditions) == 1 else None
                checks = _checks(test, True)
                if subject and test and child_of(test, "is") and (type_ := type_in(test)):
                    checks = [(subject, type_)]
                values.append(self._where(checks, child_of(entry, "control_structure_body"), node))
        return self.either(values)

    def _on_conjunction_expression(self, node: Node) -> int:
        left = node.children[0]
        self.visit(left)
        self._where(_checks(left, node.type == "conjunction_expression"), node.children[-1])
        return self.builtin("boolean")

    _on_disjunction_expression = _on_conjunction_expression

    def _where(self, checks: Sequence[tuple[Node, Node]], body: Node | None, whole: Node | None = None) -> int:
        """Visit code that runs only if these subjects are of these types."""
        own = [self._checked(type_) for subject, type_ in checks if subject.text == b"this"]
        with self.block(), self.receiving("", *own):
            self._narrow(checks)
            return self.visit_expecting(body, self.expected(whole) if whole else UNKNOWN)

    def _narrow(self, checks: Sequence[tuple[Node, Node]]) -> None:
        for subject, type_ in checks:
            if subject.type == "simple_identifier":
                self.narrow(name_of(subject), self._checked(type_))

    def _checked(self, type_: Node) -> int:
        """A type that has been visited, and so has its sites already."""
        count = len(self.facts.sites)
        value = self.visit(type_)
        del self.facts.sites[count:]
        return value

    def _on_as_expression(self, node: Node) -> int:
        self.visit(node.children[0])
        if child_of(node, "as") and (type_ := type_in(node)):
            self._narrow([(node.children[0], type_)])
        return self.visit(type_in(node))

    def _on_try_expression(self, node: Node) -> int:
        with self.block():
            values = [self.visit(child_of(node, "statements"))]
        values += [self.visit(part) for part in node.children if part.type == "catch_block"]
        self.visit(child_of(node, "finally_block"))
        return self.either(values)

    def _on_catch_block(self, node: Node) -> int:
        with self.block():
            self.declare_variables(node, UNKNOWN)
            return self.visit(child_of(node, "statements"))

    def _on_jump_expression(self, node: Node) -> int:
        self.search(node)
        return self.add(f.Nothing())

    def _on_assignment(self, node: Node) -> int:
        self.assign(name_of(node.children[0]), self.visit_expecting(node.children[-1], self.visit(node.children[0])))
        return self.builtin("void")

    def _on_elvis_expression(self, node: Node) -> int:
        return self.either(self.visit_all(parts_of(node)))

    def _on_postfix_expression(self, node: Node) -> int:
        return self.visit(node.children[0])

    def _on_prefix_expression(self, node: Node) -> int:
        value = self.visit_last(node)
        return self.builtin("boolean") if node.children[0].type == "!" else value

    def _on_range_expression(self, node: Node) -> int:
        return self.builtin("Iterable", self.visit_all(parts_of(node))[0])

    def _on_additive_expression(self, node: Node) -> int:
        steps, left = [], node
        while left.type == node.type and left.child_count >= 3:
            steps.append(left)
            left = left.children[0]
        value = self.search(left) if left.type == node.type else self.visit(left)
        for step in reversed(steps):
            right = self.visit(step.children[-1])
            name = next((_OPERATORS[part.type] for part in step.children if part.type in _OPERATORS), "")
            widest = self.add(f.Widest((value, self.builtin("int"), right)))
            if left.type in _LITERALS:
                value = value if left.type == "string_literal" else widest
                continue
            value = self.first_known(self.operator(name, value, step.children[1], right), widest)
        return value

    _on_multiplicative_expression = _on_additive_expression

    def _on_real_literal(self, node: Node) -> int:
        return self.builtin("float" if text_of(node)[-1:] in "fF" else "double")


def after(node: Node, token: str) -> Node | None:
    """The part that follows a token."""
    found = child_of(node, token)
    return next((part for part in parts_of(node) if part.start_byte >= found.end_byte), None) if found else None


def _arguments(holders: Sequence[Node]) -> tuple[list[Node], list[str], bool]:
    """The arguments, their names, and whether one is spread."""
    arguments, labels = [], []
    for holder in holders:
        written = child_of(holder, "value_arguments")
        for argument in parts_of(written) if written else ():
            parts = parts_of(argument) or [argument]
            arguments.append(parts[-1])
            labels.append(name_of(parts[0]) if child_of(argument, "=") else "")
        if trailing := child_of(child_of(holder, "annotated_lambda"), "lambda_literal"):
            arguments.append(trailing)
            labels.append(f.TRAILING)
    return arguments, labels, any(argument.type == "spread_expression" for argument in arguments)


def _checks(condition: Node | None, outcome: bool) -> list[tuple[Node, Node]]:
    """The subjects whose types follow from a condition's outcome, each with its type."""
    found: list[tuple[Node, Node]] = []
    pending = [(condition, outcome)] if condition else []
    while pending:
        node, holds = pending.pop()
        if node.type in ("parenthesized_expression", "conjunction_expression" if holds else "disjunction_expression"):
            pending += [(part, holds) for part in parts_of(node)]
        elif node.type == "prefix_expression" and node.children[0].type == "!":
            pending.append((node.children[-1], not holds))
        elif node.type == "check_expression" and child_of(node, "is" if holds else "!is") and (type_ := type_in(node)):
            found.append((node.children[0], type_))
    return found


def _leaves(body: Node | None) -> bool:
    while body is not None and body.type in ("control_structure_body", "statements"):
        body = next(reversed(parts_of(body)), None)
    return body is not None and body.type == "jump_expression"
