"""Java's syntax, as facts. Visiting a type gives a value of that type."""

import re
from contextlib import nullcontext
from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.graph.model import Kind, Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, method_name
from m1nd_lab.languages.idioms import COMPARISONS
from m1nd_lab.languages.trees import child_of, field_parts, parts_of, text_of
from m1nd_lab.languages.walker import Walker

_KINDS: dict[str, Kind] = {
    "class_declaration": "class",
    "record_declaration": "class",
    "enum_declaration": "enum",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
}
_PLAIN_ANNOTATIONS = frozenset({"@Override", "@Deprecated", "@Nullable", "@NonNull", "@Nonnull", "@SafeVarargs"})
_NEGATION = re.compile(r"!\s*\(|\bfalse\b")


class Java(Walker):
    grammar = "java"
    implicit_receiver = True
    constants: ClassVar = {
        "string_literal": "String",
        "character_literal": "char",
        "true false boolean_type": "boolean",
    }
    nulls = "null_literal"
    wrappers = "parenthesized_expression annotated_type wildcard update_expression"
    blocks = "block constructor_body for_statement switch_block switch_rule try_with_resources_statement catch_clause "
    blocks += "expression_statement assert_statement"  # They end the variables of their patterns.
    branches = "if_statement for_statement enhanced_for_statement while_statement do_statement catch_clause "
    branches += "ternary_expression switch_label"
    closures = "lambda_expression"
    ignored = "break_statement continue_statement module_declaration"

    def __init__(self) -> None:
        super().__init__()
        self.scope.namespace = ""

    def _on_package_declaration(self, node: Node) -> int:
        self.scope.namespace = ".".join(map(text_of, _path(child_of(node, "identifier", "scoped_identifier"))))
        return UNKNOWN

    def _on_import_declaration(self, node: Node) -> int:
        if not (path := _path(child_of(node, "identifier", "scoped_identifier"))):
            return UNKNOWN
        *package, name = map(text_of, path)
        if child_of(node, "asterisk"):
            self.wildcard(self.use(self.qualified([*package, name]), path[-1], Relation.IMPORTS))
            return UNKNOWN
        for binding in (name, method_name(name)) if child_of(node, "static") else (name,):
            self.bind_import(binding, self.use(self.qualified([*package, binding]), path[-1], Relation.IMPORTS))
        return UNKNOWN

    def _on_class_declaration(self, node: Node) -> int:
        with self.defining(_KINDS[node.type], node.child_by_field_name("name") or "?", node) as definition:
            self._header(node)
            for clause in node.named_children:
                if clause.type in ("superclass", "super_interfaces", "extends_interfaces"):
                    for base in parts_of(child_of(clause, "type_list") or clause):
                        definition.bases += (self.visit_as(Relation.INHERITS, base, _type_name(base)),)
            self.open_members()
            own = self.instance(self.defined)
            if node.type == "enum_declaration":
                definition.bases += (self.builtin("Enum"),)
                self.bind(method_name("values"), self.builtin(f.FUNCTION, self.builtin(f.ARRAY, own)))
                self.bind(method_name("valueOf"), self.builtin(f.FUNCTION, own))
            components = {name: self.visit(type_) for name, type_, _ in _parameters(node)}
            self.visit_field(node, "body")
            for name, value in components.items():
                self.bind(name, value)
                if not self.is_bound(method_name(name), definition.scope):
                    self.bind(method_name(name), self.builtin(f.FUNCTION, value))
        return UNKNOWN

    _on_record_declaration = _on_enum_declaration = _on_class_declaration
    _on_interface_declaration = _on_annotation_type_declaration = _on_class_declaration

    def _on_enum_constant(self, node: Node) -> int:
        name, enum = node.child_by_field_name("name") or node, self.defined
        self.bind(text_of(name), self.instance(enum))
        self.call(enum, None, field_parts(node, "arguments"))
        if body := node.child_by_field_name("body"):
            self._nameless_class(name, body, self.instance(enum), enum, text_of(name))
        return UNKNOWN

    def _nameless_class(self, at: Node, body: Node, base: int, base_type: int, name: str) -> None:
        with self.defining("class", name, at.parent or at, binding=None) as definition:
            definition.bases = (base,)
            self.use(base_type, at, Relation.INHERITS)
            self.open_members()
            self.visit(body)
            own = self.defined
        self.use(own, at)

    def _on_method_declaration(self, node: Node) -> int:
        name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        modifiers = {text_of(word) for word in (child_of(node, "modifiers") or name).children}
        is_constructor = "constructor" in node.type
        traits = (
            Trait.CONSTRUCTOR * is_constructor
            | Trait.STATIC * ("static" in modifiers)
            | Trait.FINAL * (is_constructor or not modifiers.isdisjoint(("static", "private")))
            | Trait.ABSTRACT * (body is None)
            | Trait.OVERRIDING * ("@Override" in modifiers)
            | Trait.DECORATED * any(word.startswith("@") and word not in _PLAIN_ANNOTATIONS for word in modifiers)
        )
        binding = f.NEW if is_constructor else method_name(text_of(name))
        with self.defining("function", name, node, binding=binding, traits=traits):
            self._header(node)
            self._declare_parameters(node)
            self.returns(self.visit_field(node, "type") or self.builtin("void"))
            self.visit(child_of(node, "throws"))
            self.visit(body)
        return UNKNOWN

    _on_constructor_declaration = _on_compact_constructor_declaration = _on_method_declaration
    _on_annotation_type_element_declaration = _on_method_declaration

    def _header(self, node: Node) -> None:
        self.visit(child_of(node, "modifiers"))
        written = [(child_of(p, "type_identifier"), p) for p in field_parts(node, "type_parameters")]
        for name, _ in written:
            self.type_parameter(text_of(name) if name else "")
        for name, parameter in written:
            if name and (bounds := child_of(parameter, "type_bound")):
                self.type_parameter(text_of(name), self.either(self.visit_all(parts_of(bounds))))

    def _declare_parameters(self, node: Node) -> None:
        for name, type_, parameter in _parameters(node):
            is_inferred = type_ is not None and type_.text == b"var"
            value = self.parameter(
                name, None if is_inferred else type_, is_variadic=parameter.type == "spread_parameter"
            )
            if child_of(parameter, "dimensions") and self.frame.function:
                self.declare(name, self.builtin(f.ARRAY, value))
                self.frame.function.parameters[-1] = self.lookup(name)

    def _on_local_variable_declaration(self, node: Node) -> int:
        self.visit(child_of(node, "modifiers"))
        declared = self._declared(node)
        for declarator in node.children_by_field_name("declarator") or [node]:
            name = declarator.child_by_field_name("name")
            held = self.builtin(f.ARRAY, declared) if child_of(declarator, "dimensions") else declared
            with nullcontext() if self.frame.holds_members else self.block():
                value = self.visit_expecting(declarator.child_by_field_name("value"), held)
            if name is not None:
                (self.bind if self.frame.holds_members else self.declare)(text_of(name), held or value)
        return UNKNOWN

    _on_field_declaration = _on_constant_declaration = _on_resource = _on_local_variable_declaration

    def _declared(self, node: Node) -> int:
        type_ = node.child_by_field_name("type")
        return UNKNOWN if type_ is None or type_.text == b"var" else self.visit(type_)

    def _on_enhanced_for_statement(self, node: Node) -> int:
        element = self.add(f.Element(self.visit_field(node, "value")))
        with self.block():
            self.declare(text_of(node.child_by_field_name("name") or node), self._declared(node) or element)
            return self.visit_field(node, "body")

    def _on_catch_formal_parameter(self, node: Node) -> int:
        caught = self.either(self.visit_all(parts_of(child_of(node, "catch_type") or node)))
        self.declare(text_of(node.child_by_field_name("name") or node), caught)
        return UNKNOWN

    def _on_if_statement(self, node: Node) -> int:
        """A pattern's variable outlives its branch only if the check is negated. A chain of `else if` can be long."""
        while True:
            condition = node.child_by_field_name("condition")
            with nullcontext() if condition and _NEGATION.search(text_of(condition)) else self.block():
                self.visit(condition)
                self.visit(node.child_by_field_name("consequence") or node.child_by_field_name("body"))
            alternative = node.child_by_field_name("alternative")
            if alternative is None or alternative.type != "if_statement":
                return self.visit(alternative)
            self.count_branch()
            node = alternative

    _on_while_statement = _on_if_statement

    def _on_instanceof_expression(self, node: Node) -> int:
        self.visit_field(node, "left")
        self.visit_field(node, "pattern")
        value = self.visit_field(node, "right")
        if name := node.child_by_field_name("name"):
            self.declare(text_of(name), value)
        return self.builtin("boolean")

    def _on_type_pattern(self, node: Node) -> int:
        parts = parts_of(node)
        if len(parts) > 1:
            self.declare(text_of(parts[-1]), self.visit(parts[-2]))
        return UNKNOWN

    _on_record_pattern_component = _on_type_pattern

    def _on_return_statement(self, node: Node) -> int:
        with self.block():
            return self.returned(next(iter(parts_of(node)), None))

    def _on_labeled_statement(self, node: Node) -> int:
        return self.visit(parts_of(node)[-1])

    def _on_type_identifier(self, node: Node) -> int:
        return self.instance(self._type(node))

    _on_scoped_type_identifier = _on_generic_type = _on_type_identifier

    def _type(self, node: Node, *, is_used: bool = True) -> int:
        """A named type itself."""
        parts = parts_of(node)
        if node.type == "generic_type":
            generic, arguments = self._type(parts[0], is_used=is_used), self.visit_all(parts_of(parts[-1]))
            return self.add(f.Applied(generic, tuple(arguments))) if arguments else generic
        name = parts[-1] if parts else node
        type_ = self.member(self._type(parts[0]), text_of(name)) if len(parts) > 1 else self.lookup(text_of(name))
        return self.use_type(type_, name) if is_used else type_

    def _on_integral_type(self, node: Node) -> int:
        return self.builtin(text_of(node))

    _on_floating_point_type = _on_integral_type

    def _on_array_type(self, node: Node) -> int:
        value = self.visit(node.child_by_field_name("element") or node.child_by_field_name("type"))
        for dimensions in node.children_by_field_name("dimensions"):
            self.search(dimensions)
            for _ in range(text_of(dimensions).count("[") if dimensions.type == "dimensions" else 1):
                value = self.builtin(f.ARRAY, value)
        self.visit_field(node, "value")
        return value

    _on_array_creation_expression = _on_array_type

    def _on_annotation(self, node: Node) -> int:
        if path := _path(node.child_by_field_name("name")):
            names = [text_of(part) for part in path]
            self.use_type(self.qualified(names) if len(path) > 1 else self.lookup(names[0]), path[-1])
        return self.visit_field(node, "arguments")

    _on_marker_annotation = _on_annotation

    def _on_element_value_pair(self, node: Node) -> int:
        return self.visit_field(node, "value")

    def _on_identifier(self, node: Node) -> int:
        return self.use_name(node)

    def _on_this(self, node: Node) -> int:
        return self.frame.this

    def _on_super(self, node: Node) -> int:
        return self.super_()

    def _on_field_access(self, node: Node) -> int:
        holder, name = self.visit_field(node, "object"), node.child_by_field_name("field") or node
        if name.type == "this":
            return self.instance(holder)
        member = self.member(holder, text_of(name))
        return self.use(member, name) if text_of(name)[:1].isupper() else member

    def _on_method_invocation(self, node: Node) -> int:
        name, holder = node.child_by_field_name("name") or node, node.child_by_field_name("object")
        binding = method_name(text_of(name))
        callee = self.member(self.visit(holder), binding) if holder else self.lookup(binding)
        if types := self.visit_all(field_parts(node, "type_arguments")):
            callee = self.add(f.Applied(callee, tuple(types)))
        return self.call(callee, name, field_parts(node, "arguments"))

    def _on_explicit_constructor_invocation(self, node: Node) -> int:
        keyword = node.child_by_field_name("constructor") or node
        return self.call(self.member(self.visit(keyword), f.NEW), keyword, field_parts(node, "arguments"))

    def _on_object_creation_expression(self, node: Node) -> int:
        written = node.child_by_field_name("type")
        if written is None:
            return self.search(node)
        if node.children[0].is_named:
            self.visit(node.children[0])
        type_, name = self._type(written, is_used=False), _type_name(written) or written
        body = child_of(node, "class_body")
        self.call(type_, name, field_parts(node, "arguments"))
        if body is not None:
            self._nameless_class(name, body, self.instance(type_), type_, f"<{text_of(name)}>")
        return self.instance(type_)

    def _on_method_reference(self, node: Node) -> int:
        holder, name = self.visit(node.children[0]), node.children[-1]
        if name.type != "identifier":
            return self.builtin(f.FUNCTION, self.instance(holder))
        return self.use(self.member(holder, method_name(text_of(name))), name)

    def _on_lambda_expression(self, node: Node) -> int:
        written, body = node.child_by_field_name("parameters") or node, node.child_by_field_name("body")
        with self.closure(node) as function:
            if written.type == "formal_parameters":
                self._declare_parameters(node)
            else:
                for name in [written] if written.type == "identifier" else parts_of(written):
                    self.parameter(text_of(name))
            (self.visit if body and body.type == "block" else self.returned)(body)
        return self.function_value(function)

    def _on_cast_expression(self, node: Node) -> int:
        declared = self.visit_field(node, "type")
        self.visit_expecting(node.child_by_field_name("value"), declared)
        return declared

    def _on_class_literal(self, node: Node) -> int:
        return self.builtin("Class", self.visit(node.named_child(0)))

    _on_assignment_expression = Walker.visit_assignment
    _on_ternary_expression = Walker.visit_conditional

    def _on_array_access(self, node: Node) -> int:
        array = self.visit_field(node, "array")
        self.visit_field(node, "index")
        return self.add(f.Operated(array, f.INDEX))

    def _on_binary_expression(self, node: Node) -> int:
        steps = [(operator, self.visit(operand)) for operator, operand in self.operands(node)]
        if steps[-1][0] in COMPARISONS:
            return self.builtin("boolean")
        return self.add(f.Widest(tuple(dict.fromkeys([self.builtin("int"), *(value for _, value in steps)]))))

    def _on_unary_expression(self, node: Node) -> int:
        value = self.visit_field(node, "operand")
        return self.builtin("boolean") if node.children[0].type == "!" else value

    def _on_decimal_integer_literal(self, node: Node) -> int:
        return self.builtin("long" if text_of(node)[-1:] in "lL" else "int")

    _on_hex_integer_literal = _on_octal_integer_literal = _on_binary_integer_literal = _on_decimal_integer_literal

    def _on_decimal_floating_point_literal(self, node: Node) -> int:
        return self.builtin("float" if text_of(node)[-1:] in "fF" else "double")


def _path(node: Node | None) -> list[Node]:
    """The parts of a dotted name."""
    names = []
    while node is not None:
        names.append(node.child_by_field_name("name") or node)
        node = node.child_by_field_name("scope")
    return names[::-1]


def _type_name(type_: Node) -> Node | None:
    if type_.type == "generic_type":
        type_ = type_.children[0]
    return type_ if type_.type == "type_identifier" else next(reversed(parts_of(type_)), None)


def _parameters(node: Node) -> list[tuple[str, Node | None, Node]]:
    """Each parameter's name, its type, and the parameter itself."""
    found = []
    for parameter in field_parts(node, "parameters"):
        name = (child_of(parameter, "variable_declarator") or parameter).child_by_field_name("name")
        if name is not None:
            written = (part for part in parts_of(parameter) if part.type != "modifiers")
            found.append((text_of(name), parameter.child_by_field_name("type") or next(written, None), parameter))
    return found
