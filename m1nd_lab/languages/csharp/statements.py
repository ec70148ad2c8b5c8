"""What declares C#'s locals: statements, patterns and queries."""

from tree_sitter import Node

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.csharp.expressions import Expressions
from m1nd_lab.languages.csharp.types import name_of
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.trees import child_of, parts_of


class Statements(Expressions):
    """A pattern or a declaration expression is visited expecting the value that it takes apart."""

    blocks = "block for_statement while_statement do_statement using_statement fixed_statement catch_clause switch_body"
    branches = "if_statement for_statement foreach_statement while_statement do_statement catch_clause "
    branches += "conditional_expression switch_section"
    ignored = "goto_statement extern_alias_directive"

    def _on_variable_declaration(self, node: Node) -> int:
        declared = self.type_value(node.child_by_field_name("type"))
        for declarator in node.children:
            if declarator.type == "variable_declarator":
                initial = declarator.children[-1] if child_of(declarator, "=") else None
                value = self.visit_expecting(initial, declared)
                self._designate(declarator.children[0], declared or value)
        return UNKNOWN

    def _on_declaration_expression(self, node: Node) -> int:
        value = self.type_value(node.child_by_field_name("type")) or self.expected(node)
        self._designate(node.children[-1], value)
        return value

    _on_declaration_pattern = _on_var_pattern = _on_declaration_expression

    def _designate(self, node: Node | None, value: int) -> None:
        pending = [(node, value)] if node else []
        for inner, held in pending:
            if inner.type == "identifier":
                self.declare(name_of(inner), held)
            elif inner.type in ("parenthesized_variable_designation", "tuple_pattern"):
                pending += [(part, self.add(f.Part(held, n))) for n, part in enumerate(parts_of(inner))]

    def _on_catch_declaration(self, node: Node) -> int:
        self._designate(node.child_by_field_name("name"), self.type_value(node.child_by_field_name("type")))
        return UNKNOWN

    def _on_foreach_statement(self, node: Node) -> int:
        with self.block():
            element, left = self.add(f.Element(self.visit_field(node, "right"))), node.child_by_field_name("left")
            if type_ := node.child_by_field_name("type"):
                self._designate(left, self.type_value(type_) or element)
            else:
                self.visit_expecting(left, element)
            return self.visit_field(node, "body")

    def _on_switch_section(self, node: Node) -> int:
        """A pattern's variable ends with its section, and a declared one lasts through the switch."""
        declarations = (child_of(p, "variable_declaration") for p in node.children if p.type.startswith("local_decl"))
        names = [name_of(part.children[0]) for found in declarations if found for part in parts_of(found)[1:]]
        with self.block() as section:
            self.search(node)
            lasting = {name: section.locals.pop(name) for name in names if name in section.locals}
        self.frame.locals |= lasting
        return UNKNOWN

    def _on_return_statement(self, node: Node) -> int:
        return self.returned(node.children[1] if node.child_count > 2 else None)

    def _on_yield_statement(self, node: Node) -> int:
        result = self.frame.function.result if self.frame.function else UNKNOWN
        self.visit_expecting(next(iter(parts_of(node)), None), self.add(f.Element(result)))
        return UNKNOWN

    def _on_labeled_statement(self, node: Node) -> int:
        return self.visit(node.children[-1])

    def _on_is_expression(self, node: Node) -> int:
        self._on_as_expression(node)
        return self.builtin("Boolean")

    def _on_is_pattern_expression(self, node: Node) -> int:
        self.visit_expecting(node.children[-1], self.visit(node.children[0]))
        return self.builtin("Boolean")

    def _on_and_pattern(self, node: Node) -> int:
        for part in parts_of(node):
            self.visit_expecting(part, self.expected(node))
        return UNKNOWN

    _on_or_pattern = _on_negated_pattern = _on_parenthesized_pattern = _on_and_pattern

    def _on_recursive_pattern(self, node: Node) -> int:
        value = self.type_value(node.child_by_field_name("type")) or self.expected(node)
        for clause in node.children:
            for position, part in enumerate(parts_of(clause) if clause.type.endswith("pattern_clause") else []):
                name = part.children[0] if part.child_count > 1 else None
                if clause.type == "positional_pattern_clause":
                    held = self.add(f.Part(value, position))
                else:
                    held = self.use(self.member(value, name_of(name)), name) if name and not name.children else UNKNOWN
                self.visit_expecting(part.children[-1] if part.children else None, held)
        self._designate(node.child_by_field_name("name"), value)
        return UNKNOWN

    def _on_switch_expression(self, node: Node) -> int:
        subject, results = self.visit(node.children[0]), []
        for arm in node.children:
            if arm.type == "switch_expression_arm":
                self.count_branch()
                with self.block():
                    self.visit_expecting(arm.children[0], subject)
                    self.visit(child_of(arm, "when_clause"))
                    results.append(self.visit_expecting(arm.children[-1], self.expected(node)))
        return self.either(results)

    def _on_query_expression(self, node: Node) -> int:
        item = UNKNOWN
        with self.block():
            for clause in parts_of(node):
                if clause.type == "identifier":
                    self._designate(clause, item)
                else:
                    item = self._query_clause(clause)
        return self.builtin("IEnumerable", item)

    def _query_clause(self, clause: Node) -> int:
        """Declare a clause's variable, and return the item that it gives."""
        name, type_ = clause.child_by_field_name("name"), clause.child_by_field_name("type")
        parts = [part for part in parts_of(clause) if part not in (name, type_) and part.type != "join_into_clause"]
        item = self.visit(parts[0] if parts else None)
        if clause.type in ("from_clause", "join_clause"):
            item = self.type_value(type_) or self.add(f.Element(item))
        self._designate(name, item)
        rest = self.visit_all(parts[1:])
        if into := child_of(clause, "join_into_clause"):
            self._designate(into.children[-1], self.builtin("IEnumerable", item))
        return self.builtin("IGrouping", *rest[:1], item) if clause.type == "group_clause" else item
