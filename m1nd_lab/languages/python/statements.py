"""Python's statements, as facts: imports, assignments and the flow of control."""

import re

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages.facts import ENTER, MODULE_SCOPE, UNKNOWN, Element, Facts, Import, InstanceOf, Member, Operated
from m1nd_lab.languages.python.definitions import Definitions, docstring_of
from m1nd_lab.languages.python.flow import Flow, FlowBuilder
from m1nd_lab.languages.python.parsing import Parsed, parse_python
from m1nd_lab.languages.python.platform import decided, is_main_guard
from m1nd_lab.languages.trees import line_of, parts_of, text_of

_CHANGES_EXPORTS = re.compile(rb"__all__\.\w+\(")
_LITERAL_NAMES = re.compile(r"[\[(](?:\s|,|#[^\n]*\n|'\w+'|\"\w+\")*+[\])]")


def extract(content: str) -> Facts:
    parsed, first = parse_python(content), FlowBuilder(bound_late=())
    facts = _walk(parsed, first)
    return _walk(parsed, FlowBuilder(first.bound_late)) if first.bound_late else facts


def _walk(parsed: Parsed, builder: FlowBuilder) -> Facts:
    root, source, problem = parsed
    walker, facts = _Statements(builder, source), builder.facts
    facts.doc, facts.problem = docstring_of(root), problem
    for statement in root.named_children:
        try:
            walker.visit(statement)
        except RecursionError:
            facts.problem = f"nested too deeply at line {line_of(statement)}"
    if _CHANGES_EXPORTS.search(source):
        facts.exports = None  # Computed, so every public name may be in it.
    return builder.finish()


class _Statements(Definitions):
    def _on_import_statement(self, node: Node) -> int:
        for imported, alias in _imported_names(node):
            module = _dotted(imported)
            self.builder.site(Relation.IMPORTS, self._add(Import(module)), module, line_of(imported))
            top = module.partition(".")[0]
            self.builder.bind(alias or top, self._add(Import(module if alias else top)), symbol=True)
        return UNKNOWN

    def _on_import_from_statement(self, node: Node) -> int:
        source = node.child_by_field_name("module_name")
        if source is None:
            return UNKNOWN
        module = _dotted(source)
        self.builder.site(Relation.IMPORTS, self._add(Import(module)), module, line_of(source))
        if any(child.type == "wildcard_import" for child in node.named_children):
            self.builder.facts.scopes[MODULE_SCOPE].wildcards += (self._add(Import(module)),)
        for imported, alias in _imported_names(node):
            name = _dotted(imported)
            value = self._add(Import(module, name))
            self.builder.site(Relation.IMPORTS, value, name, line_of(imported))
            self.builder.bind(alias or name, value, symbol=True)
        return UNKNOWN

    def _on_future_import_statement(self, node: Node) -> int:
        return UNKNOWN

    _on_comment = _on_pass_statement = _on_future_import_statement

    def _on_assignment(self, node: Node) -> int:
        target, right, declared = node.children[0], node.child_by_field_name("right"), node.child_by_field_name("type")
        if declared is None:
            value = self.visit(right)
            self.assign(target, value)
        elif text_of(declared).endswith("TypeAlias"):
            value = self.annotation(right)
            self.assign(target, value)
        else:
            value = self.visit(right)
            self._declare(target, declared, value)
        if target.text == b"__all__" and right is not None and self.builder.frame.kind == "module":
            self.builder.facts.exports = _literal_names(right)
        return value

    def _declare(self, target: Node, declared: Node, value: int) -> None:
        """A declared type holds for every later assignment, unless it says nothing of the value."""
        type_ = self._add(InstanceOf(self.annotation(declared)))
        if text_of(declared).rpartition(".")[2] in ("Final", "ClassVar"):
            self.assign(target, value)
        elif target.type == "attribute":
            self.assign_member(target, type_, declared=True)
        else:
            if target.type == "identifier":
                self.builder.frame.declared[text_of(target)] = type_
            self.assign(target, type_)

    def _on_augmented_assignment(self, node: Node) -> int:
        target, right = node.children[0], node.child_by_field_name("right")
        facts, name = self.builder.facts, target.child_by_field_name("attribute")
        if name is None:
            self.visit(target)
        elif isinstance(member := facts.expressions[self.use(target, Relation.REFERENCES)], Member):
            self.use_setter(member.of, name)
        self.visit(right)
        if target.text == b"__all__" and right is not None and facts.exports is not None:
            added = _literal_names(right)
            facts.exports = None if added is None else facts.exports + added
        return UNKNOWN

    def _on_type_alias_statement(self, node: Node) -> int:
        name = text_of(node.child_by_field_name("left") or node).partition("[")[0]
        self.builder.bind(name, self.annotation(node.child_by_field_name("right")))
        return UNKNOWN

    def _on_global_statement(self, node: Node) -> int:
        frames = self.builder.frames
        for name in map(text_of, parts_of(node)):
            enclosing = [frame for frame in frames[1:-1] if frame.kind == "function"]
            owners = [frame for frame in enclosing if name in frame.assigned] or enclosing
            if len(frames) > 1:
                frames[-1].outer[name] = owners[-1] if owners and node.type == "nonlocal_statement" else frames[0]
        return UNKNOWN

    _on_nonlocal_statement = _on_global_statement

    def _on_return_statement(self, node: Node) -> int:
        self.builder.frame.returns += [self.visit(part) for part in parts_of(node)]
        self.builder.leave()
        return UNKNOWN

    def _on_raise_statement(self, node: Node) -> int:
        for part in parts_of(node):
            self.visit(part)
        self.builder.leave()
        return UNKNOWN

    def _on_break_statement(self, node: Node) -> int:
        self.builder.jump()
        return UNKNOWN

    _on_continue_statement = _on_break_statement

    def _on_assert_statement(self, node: Node) -> int:
        for part in parts_of(node):
            self.visit(part)
        self.narrow(node.named_child(0), holds=True)
        return UNKNOWN

    def _on_if_statement(self, node: Node) -> int:
        builder = self.builder
        ends: list[Flow] = []
        other_platforms: list[Flow] = []
        settled = False  # The build configuration has chosen an earlier branch.
        for branch in (node, *node.children_by_field_name("alternative")):
            condition = branch.child_by_field_name("condition")
            if condition is not None:
                builder.count_branch()
                self.visit(condition)
            verdict = True if condition is None else decided(condition)
            before = builder.fork()
            self.narrow(condition, holds=True)
            is_passed_over, was_variant = settled or verdict is False, builder.is_variant
            builder.is_variant = was_variant or is_passed_over
            self.visit(branch.child_by_field_name("consequence") or branch.child_by_field_name("body"))
            builder.is_variant = was_variant
            (other_platforms if is_passed_over or is_main_guard(condition) else ends).append(builder.fork())
            settled = settled or verdict is True
            builder.resume(before)
            self.narrow(condition, holds=False)
        if not settled:
            ends.append(builder.fork())
        builder.resume(*(ends if any(end is not None for end in ends) else other_platforms))
        for flow in other_platforms:
            builder.frame.variables = (flow or {}) | builder.frame.variables
        return UNKNOWN

    def _on_for_statement(self, node: Node) -> int:
        self.builder.count_branch()
        iterated = self.visit(node.child_by_field_name("right"))
        with self.builder.loop():
            if target := node.child_by_field_name("left"):
                self.assign(target, self._add(Element(iterated)) if iterated else UNKNOWN)
            self.visit(condition := node.child_by_field_name("condition"))
            self.narrow(condition, holds=True)
            self.visit(node.child_by_field_name("body"))
        if otherwise := node.child_by_field_name("alternative"):
            broke_out = self.builder.fork()
            self.visit(otherwise)
            self.builder.resume(broke_out, self.builder.fork())
        return UNKNOWN

    _on_while_statement = _on_for_statement

    def _on_try_statement(self, node: Node) -> int:
        builder, clauses = self.builder, parts_of(node)
        before = builder.fork()
        self.visit(node.child_by_field_name("body"))
        after, interrupted = builder.fork(), dict(builder.frame.variables)
        ends: list[Flow] = []
        for clause in clauses:
            if clause.type in ("except_clause", "except_group_clause"):
                builder.count_branch()
                builder.resume(before, None if before is None else interrupted)
                self._handler(clause)
                ends.append(builder.fork())
        builder.resume(after)
        for clause in clauses:
            if clause.type == "else_clause":
                self.visit(clause)
        builder.resume(builder.fork(), *ends)
        for clause in clauses:
            if clause.type == "finally_clause":
                self.visit(clause)
        return UNKNOWN

    def _handler(self, clause: Node) -> None:
        for part in parts_of(clause):
            alias = part.child_by_field_name("alias") if part.type == "as_pattern" else None
            if alias is None:
                self.visit(part)
                continue
            caught = part.children[0]
            types = [self.visit(type_) for type_ in (parts_of(caught) if caught.type == "tuple" else [caught])]
            self.assign(alias, self._add(InstanceOf(self.builder.either(types))))

    def _on_with_statement(self, node: Node) -> int:
        before = self.builder.fork()
        for part in parts_of(node):
            self.visit(part)
        if before is not None:
            self.builder.frame.reachable = True  # A context manager may swallow what its block raised.
        return UNKNOWN

    def _on_as_pattern(self, node: Node) -> int:
        resource = self.visit(node.children[0])
        if alias := node.child_by_field_name("alias"):
            self.assign(alias, self._add(Operated(resource, ENTER)) if resource else UNKNOWN)
        return UNKNOWN

    def _on_match_statement(self, node: Node) -> int:
        builder, subjects = self.builder, node.children_by_field_name("subject")
        for subject in subjects:
            self.visit(subject)
        before = builder.fork()
        ends = [before]
        for case in parts_of(node.child_by_field_name("body") or node):
            builder.count_branch()
            builder.resume(before)
            for part in parts_of(case):
                if part.type != "case_pattern":
                    self.visit(part)
                elif (type_ := self._pattern(part)) and len(subjects) == 1 and subjects[0].type == "identifier":
                    builder.narrow(text_of(subjects[0]), type_)
            ends.append(builder.fork())
        builder.resume(*ends)
        return UNKNOWN

    def _pattern(self, node: Node) -> int:
        """Bind what a pattern captures, and return the class that it tests for."""
        kind, parts = node.type, parts_of(node)
        if kind == "identifier" or (kind == "dotted_name" and len(parts) == 1):
            self.builder.bind(text_of(node), UNKNOWN)
            return UNKNOWN
        if kind == "dotted_name":
            self._named_value(parts)
            return UNKNOWN
        if kind == "as_pattern" and len(parts) == 2:
            type_ = self._pattern(parts[0])
            self.builder.bind(text_of(parts[1]), self._add(InstanceOf(type_)))
            return type_
        types = [self._pattern(part) for part in parts[kind in ("class_pattern", "keyword_pattern") :]]
        if kind == "class_pattern":
            return self._named_value(parts_of(parts[0]))
        return self.builder.either(types) if kind in ("case_pattern", "union_pattern") else UNKNOWN

    def _named_value(self, names: list[Node]) -> int:
        value = self.visit(names[0]) if names else UNKNOWN
        for name in names[1:]:
            value = self._add(Member(value, text_of(name)))
            self.builder.site(Relation.REFERENCES, value, text_of(name), line_of(name))
        return value


def _imported_names(statement: Node) -> list[tuple[Node, str | None]]:
    return [
        (
            item.child_by_field_name("name") or item,
            text_of(alias) if (alias := item.child_by_field_name("alias")) else None,
        )
        for item in statement.children_by_field_name("name")
    ]


def _dotted(node: Node) -> str:
    return re.sub(r"[\s\\]", "", text_of(node))


def _literal_names(node: Node) -> list[str] | None:
    text = text_of(node)
    return re.findall(r"\w+", re.sub(r"#.*", "", text)) if _LITERAL_NAMES.fullmatch(text) else None
