"""PHP's control flow, which decides what each variable holds."""

from tree_sitter import Node

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.idioms import left_sides
from m1nd_lab.languages.php.expressions import Expressions
from m1nd_lab.languages.trees import child_of, field_parts, parts_of
from m1nd_lab.languages.variables import Path


class Php(Expressions):
    grammar = "php"
    nulls = "null boolean integer float string"
    wrappers = "parenthesized_expression clone_expression error_suppression_expression"
    branches = "if_statement for_statement foreach_statement while_statement do_statement conditional_expression"
    closures = "anonymous_function arrow_function"
    ignored = "text declare_directive goto_statement named_label_statement"

    def _on_if_statement(self, node: Node) -> int:
        paths: list[Path] = []
        with self.path() as rest:
            for clause in (node, *node.children_by_field_name("alternative")):
                if clause.type == "else_if_clause":
                    self.count_branch()
                condition = clause.child_by_field_name("condition")
                self.visit(condition)
                with self.path(paths) as taken:
                    self.assume(condition, True)
                    self.visit_all(child for child in clause.named_children if child.type == "comment")
                    self.visit_field(clause, "body")
                taken.follow(rest)
                self.assume(condition, False)
        self.join(paths if child_of(node, "else_clause") else [*paths, rest])
        return UNKNOWN

    def _on_conditional_expression(self, node: Node) -> int:
        condition, paths, values = node.child_by_field_name("condition"), list[Path](), []
        tested = self.visit(condition)
        for field, outcome in (("body", True), ("alternative", False)):
            with self.path(paths):
                self.assume(condition, outcome)
                values.append(self.visit(branch) if (branch := node.child_by_field_name(field)) else tested)
        self.join(paths)
        return self.either(values)

    def _on_binary_expression(self, node: Node) -> int:
        steps = list(self.operands(node))
        lefts = left_sides(node, len(steps) - 1)
        values, operator, previous = [self.visit(steps[0][1])], "", steps[0][1]
        for operator, operand in steps[1:]:
            if operator in ("&&", "and", "||", "or", "??"):
                with self.optional():
                    self.assume(previous if operator != "??" else None, operator in ("&&", "and"))
                    values.append(self.visit(operand))
            else:
                values = [self.use_class(operand) if operator == "instanceof" else self.visit(operand)]
            previous = lefts.pop()
        return self.either(values) if operator == "??" else self.add(f.Nothing())

    def _on_match_expression(self, node: Node) -> int:
        self.visit_field(node, "condition")
        paths, values = list[Path](), []
        for arm in field_parts(node, "body"):
            conditions = field_parts(arm, "conditional_expressions")
            with self.path(paths):
                self._enter_case(conditions)
                values.append(self.visit_field(arm, "return_expression"))
        self.join(paths)
        return self.either(values)

    def _on_switch_statement(self, node: Node) -> int:
        self.visit_field(node, "condition")
        paths, falls_through = [Path()], False
        with self.loop():
            for case in field_parts(node, "body"):
                value = case.child_by_field_name("value")
                with self.path(paths) as path:
                    self._enter_case([value] if value else [], is_only_way=not falls_through)
                    self.visit_all(child for child in case.named_children if child != value)
                falls_through = not path.has_left
            self.join(paths)
        return UNKNOWN

    def _enter_case(self, conditions: list[Node], *, is_only_way: bool = True) -> None:
        self.visit_all(conditions)
        if conditions:
            self.count_branch()
        if len(conditions) == 1 and is_only_way:
            self.assume(conditions[0], True)

    def _on_while_statement(self, node: Node) -> int:
        condition = node.child_by_field_name("condition")
        with self.loop():
            for part in node.named_children:
                self.visit(part)
                if part == condition:
                    self.assume(condition, True)
        return UNKNOWN

    _on_for_statement = _on_do_statement = _on_while_statement

    def _on_foreach_statement(self, node: Node) -> int:
        parts = parts_of(node)
        if len(parts) < 2:
            return self.search(node)
        iterated = self.visit(parts[0])
        *keys, target = (parts_of(parts[1]) if parts[1].type == "pair" else None) or [parts[1]]
        with self.loop():
            for key in keys:
                self.assign_to(key, UNKNOWN)
            self.assign_to(target, self.add(f.Element(iterated)))
            self.visit_all(child for child in node.named_children if child.start_byte >= parts[1].end_byte)
        return UNKNOWN

    def _on_try_statement(self, node: Node) -> int:
        paths: list[Path] = []
        with self.path(paths) as attempt:
            self.visit_field(node, "body")
        for clause in (child for child in node.named_children if child.type == "catch_clause"):
            self.count_branch()
            with self.path(paths):
                self.recover_from(attempt)
                self.assign_to(clause.child_by_field_name("name"), self.visit_field(clause, "type"))
                self.visit_field(clause, "body")
        self.join(paths)
        return self.visit(child_of(node, "finally_clause"))

    def _on_return_statement(self, node: Node) -> int:
        self.returned(next(iter(parts_of(node)), None))
        self.leave()
        return UNKNOWN

    def _on_throw_expression(self, node: Node) -> int:
        self.search(node)
        self.leave()
        return self.add(f.Nothing())

    _on_exit_statement = _on_throw_expression

    def _on_break_statement(self, node: Node) -> int:
        self.leave(is_jump=True)
        return UNKNOWN

    _on_continue_statement = _on_break_statement

    def _on_yield_expression(self, node: Node) -> int:
        entry = child_of(node, "array_element_initializer")
        value = self.builtin(f.ARRAY, self.visit_last(entry)) if entry else self.visit_last(node)
        if self.frame.function:
            self.frame.function.returned.append(value)
        return UNKNOWN

    def _on_static_variable_declaration(self, node: Node) -> int:
        return self.assign_to(node.child_by_field_name("name"), self.visit_field(node, "value"))

    def _on_global_declaration(self, node: Node) -> int:
        for variable in parts_of(node):
            self.assign_to(variable, self.visit(variable))
        return UNKNOWN
