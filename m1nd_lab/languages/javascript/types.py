"""TypeScript's types, as facts. Visiting a type gives a value of that type."""

from tree_sitter import Node

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.javascript.expressions import Expressions, key_of
from m1nd_lab.languages.trees import child_of, field_parts, parts_of, text_of


class Types(Expressions):
    def type_parameters(self, node: Node) -> None:
        written = [(text_of(p.child_by_field_name("name") or p), p) for p in field_parts(node, "type_parameters")]
        for name, _ in written:
            self.type_parameter(name)
        for name, parameter in written:
            self.type_parameter(name, self.visit_field(parameter, "constraint"))

    def nameless_type_parameters(self, node: Node) -> None:
        """Those of a function that has no definition stand for their bounds."""
        for parameter in field_parts(node, "type_parameters"):
            bound = self.visit_field(parameter, "constraint")
            self.declare(text_of(parameter.child_by_field_name("name") or parameter), self.add(f.TypeOf(bound)))

    def _on_type_identifier(self, node: Node) -> int:
        return self.instance(self._named_type(node))

    _on_nested_type_identifier = _on_type_identifier

    def _on_generic_type(self, node: Node) -> int:
        name, written = node.children[0], field_parts(node, "type_arguments")
        arguments = self.visit_all(written)
        if name.text in (b"ReturnType", b"InstanceType") and arguments:
            return self.add(f.Call(arguments[0]))
        if name.text == b"Awaited" and arguments:
            return self.add(f.Operated(arguments[0], f.AWAIT))
        return self.instance(self._named_type(name), arguments)

    def _named_type(self, node: Node) -> int:
        """A type is not hidden by a local variable of its name."""
        name, holder = node.child_by_field_name("name") or node, node.child_by_field_name("module")
        if holder is not None:
            return self.use_type(self.member(self.visit(holder), text_of(name)), name)
        type_ = self.lookup(text_of(name))
        if type(self.facts.expressions[type_]) not in (f.Name, f.TypeParameter, f.TypeOf, f.Defined, f.Carried):
            type_ = self.add(f.Name(self.frame.lookup, text_of(name)))
        return self.use_type(type_, name)

    def _on_nested_identifier(self, node: Node) -> int:
        parts = parts_of(node)
        return self.member(self.visit(parts[0]), text_of(parts[-1]))

    def _on_predefined_type(self, node: Node) -> int:
        name = text_of(node)
        if name in ("void", "never", "undefined"):
            return self.add(f.Nothing())
        return self.builtin(name) if name in ("string", "number", "boolean") else UNKNOWN

    def _on_literal_type(self, node: Node) -> int:
        return self.visit_last(node)

    _on_type_query = _on_literal_type

    def _on_union_type(self, node: Node) -> int:
        options, pending = [], [node]
        while pending:
            part = pending.pop()
            if part.type == node.type:
                pending += parts_of(part)[::-1]
            else:
                options.append(self.visit(part))
        return self.either(options)

    _on_intersection_type = _on_union_type

    def _on_conditional_type(self, node: Node) -> int:
        self.visit_field(node, "left")
        self.visit_field(node, "right")
        return self.either([self.visit_field(node, "consequence"), self.visit_field(node, "alternative")])

    def _on_array_type(self, node: Node) -> int:
        return self.builtin(f.ARRAY, self.visit_last(node))

    def _on_tuple_type(self, node: Node) -> int:
        return self.builtin(f.TUPLE, *(self.visit(part.child_by_field_name("type") or part) for part in parts_of(node)))

    def _on_lookup_type(self, node: Node) -> int:
        parts = parts_of(node)
        holder, key = self.visit(parts[0]), child_of(parts[-1], "string")
        return self.member(holder, key_of(key) or "") if key else self.add(f.Operated(holder, f.INDEX))

    def _on_as_expression(self, node: Node) -> int:
        parts = parts_of(node)
        declared = self.visit(parts[1]) if len(parts) > 1 else UNKNOWN
        value = self.visit_expecting(parts[0], declared)
        return declared if len(parts) > 1 and node.type == "as_expression" else value

    _on_satisfies_expression = _on_as_expression

    def _on_type_assertion(self, node: Node) -> int:
        parts = parts_of(node)
        declared = self.visit(parts[0].named_child(0))
        self.visit_expecting(parts[-1], declared)
        return declared

    def _on_type_predicate_annotation(self, node: Node) -> int:
        types = self.visit_all(part.child_by_field_name("type") for part in parts_of(node))
        return self.builtin(f.GUARD, *types)

    _on_asserts_annotation = _on_type_predicate_annotation

    def _on_index_signature(self, node: Node) -> int:
        self.bind(f.INDEX, self.visit_field(node, "type"))
        return UNKNOWN
