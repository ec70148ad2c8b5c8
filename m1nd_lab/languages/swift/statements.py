"""Swift's statements, and the locals that their conditions and cases declare."""

from collections.abc import Sequence
from itertools import takewhile

from tree_sitter import Node

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, method_name
from m1nd_lab.languages.idioms import name_of
from m1nd_lab.languages.swift.expressions import Expressions
from m1nd_lab.languages.swift.types import separated, tokens_of
from m1nd_lab.languages.trees import child_of, parts_of


class Statements(Expressions):
    branches = "if_statement guard_statement for_statement while_statement repeat_while_statement catch_block "
    branches += "ternary_expression"
    ignored = "availability_condition value_argument_label statement_label directive diagnostic key_path_expression "
    ignored += "operator_declaration precedence_group_declaration macro_declaration"

    def _on_statements(self, node: Node) -> int:
        parts = parts_of(node)
        with self.block():
            for part in parts:
                if part.type == "function_declaration" and (name := part.child_by_field_name("name")):
                    self.announce(method_name(name_of(name)))
            if len(parts) == 1:
                return self.visit_expecting(parts[0], self.expected(node))
            self.visit_all(parts)
        return UNKNOWN

    def _conditions(self, tokens: Sequence[Node]) -> None:
        for run in separated(tokens):
            equals = next((position for position, token in enumerate(run) if token.type == "="), None)
            if equals is not None:
                self.match(run[:equals], self.either(self.visit_all(t for t in run[equals + 1 :] if t.is_named)))
            elif run[0].type == "value_binding_pattern" and len(run) > 1:
                self.match(run, self.visit(run[1]))
            else:
                self.visit_all(run)

    def _on_if_statement(self, node: Node) -> int:
        tokens, expected = tokens_of(node)[1:], self.expected(node)
        conditions = list(takewhile(lambda token: token.type != "{", tokens))
        body = list(takewhile(lambda token: token.type != "else", tokens[len(conditions) :]))
        with self.block():
            self._conditions(conditions)
            values = [self.visit_expecting(part, expected) for part in body if part.is_named]
        rest = tokens[len(conditions) + len(body) + 1 :]
        return self.either([*values, *(self.visit_expecting(part, expected) for part in rest if part.is_named)])

    _on_while_statement = _on_if_statement

    def _on_guard_statement(self, node: Node) -> int:
        self.visit(child_of(node, "statements"))
        self._conditions(list(takewhile(lambda token: token.type != "else", tokens_of(node)[1:])))
        return UNKNOWN

    def _on_for_statement(self, node: Node) -> int:
        element = self.add(f.Element(self.visit_field(node, "collection")))
        pattern = [part for part in node.children if part.type in ("pattern", "type_annotation")]
        with self.block():
            self.match(pattern, element, is_binding=True)
            self.visit_all((child_of(node, "where_clause"), child_of(node, "statements")))
        return UNKNOWN

    def _on_switch_statement(self, node: Node) -> int:
        subject, results = self.visit_field(node, "expr"), []
        for entry in node.children:
            if entry.type != "switch_entry":
                continue
            self.count_branch()
            with self.block():
                for part in parts_of(entry):
                    if part.type == "switch_pattern":
                        self.match(tokens_of(part), subject)
                    elif part.type == "statements":
                        results.append(self.visit_expecting(part, self.expected(node)))
                    else:
                        self.visit(part)
        return self.either(results)

    def _on_catch_block(self, node: Node) -> int:
        with self.block():
            self.declare("error", self.builtin("Error"))
            return self.search(node)

    def _on_control_transfer_statement(self, node: Node) -> int:
        if node.children[0].type == "return":
            self.returned(node.child_by_field_name("result"))
        elif node.children[0].type not in ("break", "continue"):
            self.search(node)
        return self.add(f.Nothing())

    def _on_macro_invocation(self, node: Node) -> int:
        return self.visit(child_of(node, "call_suffix"))

    def _on_attribute(self, node: Node) -> int:
        """The compiler's own attributes start in lower case, and their arguments are no expressions."""
        return self.search(node) if (node.text or b"")[1:2].isupper() else UNKNOWN
