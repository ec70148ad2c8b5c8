"""Ruby's control flow. Every statement has a value, and the last one's is the result."""

from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.idioms import AND, OR, left_sides, operator_of, proven_by
from m1nd_lab.languages.ruby.assignments import Assignments
from m1nd_lab.languages.ruby.constants import CONSTANTS
from m1nd_lab.languages.ruby.library import STRING
from m1nd_lab.languages.ruby.usage import methods_used
from m1nd_lab.languages.trees import child_of, field_parts, parts_of, text_of
from m1nd_lab.languages.variables import Path

_TYPE_CHECKS = (b"is_a?", b"kind_of?", b"instance_of?")


class Ruby(Assignments):
    grammar = "ruby"
    constants: ClassVar = {
        "string chained_string heredoc_beginning subshell character": STRING,
        "simple_symbol delimited_symbol": "Symbol",
        "integer": "Integer",
        "float": "Float",
        "regex": "Regexp",
        "range": "Range",
        "string_array symbol_array": f.ARRAY,
    }
    nulls = "nil true false"
    wrappers = "pattern in"
    branches = "if unless elsif if_modifier unless_modifier conditional while until while_modifier until_modifier for "
    branches += "rescue_modifier"
    ignored = "undef uninterpreted"

    def finish(self) -> f.Facts:
        facts = super().finish()
        facts.usage = methods_used(facts)
        return facts

    def _on_if(self, node: Node) -> int:
        condition, paths, values = node.child_by_field_name("condition"), list[Path](), []
        taken = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        if taken and taken.type == "assignment" and (left := taken.children[0]).type == "identifier":
            self.hold(text_of(left), self.held(text_of(left)) or UNKNOWN)
        self.visit(condition)
        holds = not node.type.startswith("unless")
        for branch, outcome in ((taken, holds), (node.child_by_field_name("alternative"), not holds)):
            with self.path(paths):
                self._assume(condition, outcome)
                values.append(self.visit(branch) if branch else self.add(f.Nothing()))
        self.join(paths)
        return self.either(values)

    _on_unless = _on_elsif = _on_if_modifier = _on_unless_modifier = _on_conditional = _on_if

    def _assume(self, condition: Node | None, outcome: bool) -> None:
        """Narrow the variables that a condition checks, given how it came out."""
        for node in proven_by(condition, outcome):
            parts, method = parts_of(node), node.child_by_field_name("method")
            if operator_of(node) == "===":
                self._narrow(parts[-1], parts[:1])
            elif method is not None and method.text in _TYPE_CHECKS:
                self._narrow(node.child_by_field_name("receiver"), field_parts(node, "arguments"))

    def _narrow(self, subject: Node | None, classes: Sequence[Node]) -> None:
        name = text_of(subject) if subject and subject.type in ("identifier", "instance_variable") else ""
        is_variable = name.startswith("@") or self.held(name) is not None
        # A constant in capitals is a value, such as a pattern, and no class.
        if is_variable and classes and all(c.type in CONSTANTS and not text_of(c)[-2:].isupper() for c in classes):
            types = [self.constant(class_, self.place.constants, is_used=False) for class_ in classes]
            self.hold_narrowed(name, self.visit(subject), self.either(types))

    def _on_binary(self, node: Node) -> int:
        steps = list(self.operands(node))
        lefts = left_sides(node, len(steps) - 1)
        first = previous = steps[0][1]
        value = self.visit(first)
        for operator, operand in steps[1:]:
            if operator in AND + OR:
                paths: list[Path] = []
                for goes_on in (True, False):
                    with self.path(paths):
                        self._assume(previous, goes_on == (operator in AND))
                        if goes_on:
                            right = self.visit(operand)
                            value = right if operator in AND else self.either([value, right])
                self.join(paths)
            else:
                right = self.visit(operand)
                if operator == "<<" and first:
                    self.store(first, f.ARRAY, right)
                value = value if type(self.facts.expressions[value]) is f.Builtin and operator in "+<<%" else UNKNOWN
            previous = lefts.pop()
        return value

    def _on_case(self, node: Node) -> int:
        subject, paths, values = node.child_by_field_name("value"), list[Path](), []
        matched = self.visit(subject)
        for clause in (part for part in parts_of(node) if part != subject):
            with self.path(paths):
                if clause.type != "else":
                    self._enter_clause(clause, subject, matched)
                values.append(self.visit(clause if clause.type == "else" else clause.child_by_field_name("body")))
        self.join(paths if child_of(node, "else") else [*paths, Path()])
        return self.either(values)

    _on_case_match = _on_case

    def _enter_clause(self, clause: Node, subject: Node | None, matched: int) -> None:
        self.count_branch()
        patterns = clause.children_by_field_name("pattern")
        if clause.type == "in_clause":
            for pattern in patterns:
                self._match(pattern, matched)
            self.visit_field(clause, "guard")
        else:
            self.visit_all(patterns)
            patterns = [part for pattern in patterns for part in parts_of(pattern)]
        if subject is None and len(patterns) == 1:
            self._assume(patterns[0], True)
        self._narrow(subject, patterns)

    def _on_match_pattern(self, node: Node) -> int:
        self._match(node.child_by_field_name("pattern") or node.children[-1], self.visit_field(node, "value"))
        return UNKNOWN

    _on_test_pattern = _on_match_pattern

    def _match(self, pattern: Node, matched: int) -> None:
        pending = [(pattern, matched)]
        while pending:
            node, value = pending.pop()
            parts = parts_of(node)
            if node.type == "identifier" or (node.type == "keyword_pattern" and len(parts) == 1):
                self.hold(text_of(node).rstrip(":"), value)
            elif node.type == "as_pattern" and parts[0].type in CONSTANTS:
                pending.append((parts[-1], self.instance(self.visit(parts[0]))))
            elif node.type.endswith(("_pattern", "_parameter")) and "reference" not in node.type:
                pending += [(part, UNKNOWN) for part in parts if part.type != "hash_key_symbol"]
            else:
                self.visit(node)

    def _on_while(self, node: Node) -> int:
        with self.loop():
            self.search(node)
        return UNKNOWN

    _on_until = _on_while_modifier = _on_until_modifier = _on_while

    def _on_for(self, node: Node) -> int:
        element = self.add(f.Element(self.visit_field(node, "value")))
        with self.loop():
            self.assign_to(node.child_by_field_name("pattern"), element)
            self.visit_field(node, "body")
        return UNKNOWN

    def _on_then(self, node: Node) -> int:
        return self._statements(node.named_children)

    _on_else = _on_do = _on_block_body = _on_parenthesized_statements = _on_then

    def _statements(self, statements: Sequence[Node]) -> int:
        """The text of a heredoc follows its statement, and is no value."""
        value = self.add(f.Nothing())
        for statement in statements:
            result = self.visit(statement)
            value = value if statement.type in ("comment", "heredoc_body") else result
        return value

    def _on_body_statement(self, node: Node) -> int:
        statements = [child for child in node.named_children if child.type not in ("rescue", "ensure")]
        paths: list[Path] = []
        with self.path(paths) as attempt:
            values = [self._statements(statements)]
        for clause in (child for child in node.named_children if child.type == "rescue"):
            self.count_branch()
            with self.path(paths):
                self.recover_from(attempt)
                caught = self.either(self.visit_all(field_parts(clause, "exceptions")))
                self.assign_to(clause.child_by_field_name("variable"), self.instance(caught))
                values.append(self.visit_field(clause, "body"))
        self.join(paths)
        self.visit(child_of(node, "ensure"))
        return self.either(values)

    _on_begin = _on_body_statement

    def _on_rescue_modifier(self, node: Node) -> int:
        value = self.visit_field(node, "body")
        with self.optional():
            return self.either([value, self.visit_field(node, "handler")])

    def _on_return(self, node: Node) -> int:
        self.returned(child_of(node, "argument_list"))
        self.leave()
        return self.add(f.Nothing())

    def _on_next(self, node: Node) -> int:
        self.search(node)
        self.leave(is_jump=True)
        return self.add(f.Nothing())

    _on_break = _on_redo = _on_retry = _on_next
