"""Go's syntax, as facts. Visiting a type gives a value of that type, and a pointer is what it points to."""

from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.graph.model import Kind, Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.go.packages import is_built, package_name
from m1nd_lab.languages.trees import child_of, field_parts, line_of, parts_of, text_of
from m1nd_lab.languages.walker import Walker

_KINDS: dict[str, Kind] = {"struct_type": "struct", "interface_type": "interface"}


class Go(Walker):
    grammar = "go"
    constants: ClassVar = {"interpreted_string_literal raw_string_literal": "string", "int_literal": "int"}
    nulls = "nil"
    wrappers = "parenthesized_expression parenthesized_type pointer_type type_elem type_constraint literal_element"
    blocks = "block if_statement for_statement expression_switch_statement expression_case default_case "
    blocks += "communication_case"
    branches = "if_statement for_statement expression_case type_case communication_case"

    def __init__(self) -> None:
        super().__init__()
        self._constant = UNKNOWN  # A constant with neither type nor value repeats the one above it.

    @classmethod
    def extract(cls, content: str) -> f.Facts:
        facts = super().extract(content)
        facts.is_built = is_built(content)
        return facts

    def _on_package_clause(self, node: Node) -> int:
        self.scope.namespace = text_of(parts_of(node)[-1])
        return UNKNOWN

    def _on_import_spec(self, node: Node) -> int:
        path, alias = text_of(node.child_by_field_name("path") or node).strip('"`'), node.child_by_field_name("name")
        package = self.add(f.Import(path))
        self.site(Relation.IMPORTS, package, path, line_of(node))
        if alias is not None and alias.type == "dot":
            self.wildcard(package)
        else:
            self.bind_import(text_of(alias) if alias else package_name(path), package)
        return UNKNOWN

    def _on_function_declaration(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node
        is_implicit = name.text == b"init"
        with self.defining(
            "function", name, node, binding=None if is_implicit else "", traits=Trait.IMPLICIT * is_implicit
        ):
            self._type_parameters(node)
            self._function(node)
        return UNKNOWN

    def _on_method_declaration(self, node: Node) -> int:
        receiver = next(iter(field_parts(node, "receiver")), node)
        written = receiver.child_by_field_name("type") or receiver
        while written.type in ("pointer_type", "parenthesized_type") and written.named_child_count:
            written = parts_of(written)[-1]
        type_name = text_of(written.child_by_field_name("type") or written)
        with self.extension(type_name) as scope:
            type_ = self.lookup(type_name)
            for argument in field_parts(written, "type_arguments"):
                self.type_parameter(text_of(argument))
            scope.extends = self.instance(type_)
            self.open_members()
            with self.defining("function", node.child_by_field_name("name") or node, node, traits=Trait.FINAL):
                if own := receiver.child_by_field_name("name"):
                    self.declare(text_of(own), self.frame.this)
                self._function(node)
        return UNKNOWN

    def _on_method_elem(self, node: Node) -> int:
        with self.defining("function", node.child_by_field_name("name") or node, node, traits=Trait.ABSTRACT):
            self._function(node)
        return UNKNOWN

    def _on_func_literal(self, node: Node) -> int:
        with self.closure(node) as function:
            self._function(node)
        return self.function_value(function)

    _on_function_type = _on_func_literal

    def _function(self, node: Node) -> None:
        """The names are declared last, since a parameter may be named like the package of a later one's type."""
        named: list[tuple[Node | None, int]] = []
        for declaration in field_parts(node, "parameters"):
            type_, is_variadic = declaration.child_by_field_name("type"), declaration.type.startswith("variadic")
            for name in _names_or_none(declaration):
                named.append((name, self.parameter(None, type_, is_variadic=is_variadic)))
        result = node.child_by_field_name("result")
        results: list[tuple[Node | None, int]] = []
        for declaration in parts_of(result) if result and result.type == "parameter_list" else ():
            value = self.visit_field(declaration, "type")
            results += [(name, value) for name in _names_or_none(declaration)]
        values = [value for _, value in results] or [self.visit(result)]
        self.returns(values[0] if len(values) == 1 else self.builtin(f.TUPLE, *values))
        for name, value in named + results:
            if name is not None:
                self.declare(text_of(name), value)
        self.visit_field(node, "body")

    def _type_parameters(self, node: Node) -> None:
        written = [(name, d) for d in field_parts(node, "type_parameters") for name in d.children_by_field_name("name")]
        for name, _ in written:
            self.type_parameter(text_of(name))
        for name, declaration in written:
            self.type_parameter(text_of(name), self.visit_field(declaration, "type"))

    def _on_type_spec(self, node: Node) -> int:
        name, type_ = node.child_by_field_name("name") or node, node.child_by_field_name("type") or node
        with self.defining(_KINDS.get(type_.type, "type"), name, node) as definition:
            definition.signature = f"type {definition.signature}"
            self._type_parameters(node)
            if type_.type in _KINDS:
                self.open_members()
                definition.bases = self._members(type_)
            elif type_ is not node and node.type == "type_alias":
                definition.returns = self.visit(type_)
            elif type_ is not node:
                definition.bases = (self.visit(type_),)
        return UNKNOWN

    _on_type_alias = _on_type_spec

    def _on_struct_type(self, node: Node) -> int:
        with self.contents() as value:
            for embedded in self._members(node):
                self.wildcard(embedded)
        return value if node.named_child_count else UNKNOWN

    _on_interface_type = _on_struct_type

    def _members(self, node: Node) -> tuple[int, ...]:
        """Bind the fields or methods of a type, and return what it embeds."""
        embedded = []
        for member in parts_of(child_of(node, "field_declaration_list") or node):
            names = member.children_by_field_name("name")
            type_ = member.child_by_field_name("type") or member.named_child(0)
            if member.type == "method_elem" or type_ is None:
                self.visit(member)
            elif names:
                value = self.visit(type_)
                for name in names:
                    self.bind(text_of(name), value)
            else:
                name = _type_name(type_)
                relation = Relation.INHERITS if self.frame.holds_members else Relation.REFERENCES
                embedded.append(self.visit_as(relation, type_, name))
                if member.type == "field_declaration":
                    self.bind(text_of(name), embedded[-1])
        return tuple(embedded)

    def _on_type_identifier(self, node: Node) -> int:
        return self.instance(self._type(node))

    _on_qualified_type = _on_generic_type = _on_type_identifier

    def _type(self, node: Node) -> int:
        """A named type itself."""
        if node.type == "generic_type":
            generic = self._type(node.children[0])
            return self.add(f.Applied(generic, tuple(self.visit_all(field_parts(node, "type_arguments")))))
        name, package = _type_name(node), node.child_by_field_name("package")
        holder = package and self.add(f.Name(f.MODULE_SCOPE, text_of(package)))
        return self.use_type(self.member(holder, text_of(name)) if holder else self.lookup(text_of(name)), name)

    def _on_slice_type(self, node: Node) -> int:
        return self.builtin(f.ARRAY, self.visit_field(node, "element"))

    _on_array_type = _on_implicit_length_array_type = _on_slice_type

    def _on_map_type(self, node: Node) -> int:
        return self.builtin("map", self.visit_field(node, "key"), self.visit_field(node, "value"))

    def _on_channel_type(self, node: Node) -> int:
        return self.builtin("chan", self.visit_field(node, "value"))

    def _on_var_spec(self, node: Node) -> int:
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        declared, written = self.visit_field(node, "type"), field_parts(node, "value")
        for name, value in zip(names, self._values(written, len(names)), strict=True):
            if node.type == "const_spec":
                value = self._constant = declared or (value if written else self._constant)
            (self.declare if self.frame.function else self.bind)(text_of(name), declared or value)
        return UNKNOWN

    _on_const_spec = _on_var_spec

    def _on_short_var_declaration(self, node: Node) -> int:
        names, right = field_parts(node, "left"), node.child_by_field_name("right")
        if node.type == "range_clause":
            ranged = self.visit(right)
            values = [self.add(f.Element(ranged)), self.add(f.Operated(ranged, f.INDEX))]
        else:
            values = self._values(parts_of(right) if right and right.type == "expression_list" else [right], len(names))
        for name, value in zip(names, values, strict=False):
            if not child_of(node, ":="):
                self.visit(name)
            elif text_of(name) not in self.frame.locals:
                self.declare(text_of(name), value)
        return UNKNOWN

    _on_range_clause = _on_receive_statement = _on_short_var_declaration

    def _values(self, written: list[Node] | list[Node | None], count: int) -> list[int]:
        values = self.visit_all(written)
        if count > 1 and len(written) == 1 and written[0] and written[0].type == "call_expression":
            return [self.add(f.Part(values[0], position)) for position in range(count)]
        return (values + [UNKNOWN] * count)[:count]

    def _on_type_switch_statement(self, node: Node) -> int:
        with self.block():
            self.visit_field(node, "initializer")
            subject, aliases = self.visit_field(node, "value"), field_parts(node, "alias")
            for case in node.named_children:
                if case.type in ("type_case", "default_case"):
                    self._type_case(case, subject, aliases)
        return UNKNOWN

    def _type_case(self, case: Node, subject: int, aliases: list[Node]) -> None:
        written = [type_ for type_ in case.children_by_field_name("type") if type_.is_named]
        types = self.visit_all(written)
        if types:
            self.count_branch()
        with self.block():
            for alias in aliases:
                self.declare(text_of(alias), types[0] if len(types) == 1 else subject)
            self.visit_all(part for part in parts_of(case) if part not in written)

    def _on_identifier(self, node: Node) -> int:
        return self.use_name(node)

    def _on_selector_expression(self, node: Node) -> int:
        name = node.child_by_field_name("field") or node
        return self.use(self.member(self.visit_field(node, "operand"), text_of(name)), name)

    def _on_call_expression(self, node: Node) -> int:
        function, arguments = node.child_by_field_name("function") or node.children[0], field_parts(node, "arguments")
        if function.text in (b"make", b"new") and arguments and self.local(text_of(function)) is None:
            return self.visit_all(arguments)[0]
        types = self.visit_all(field_parts(node, "type_arguments"))
        if function.type == "index_expression" and not types:  # It may be an instantiation, which reads the same.
            return self._generic_call(function, arguments)
        callee, name = self._callee(function)
        callee = self.add(f.Applied(callee, tuple(types))) if types else callee
        return self.call(
            callee, name, arguments, is_spread=bool(arguments) and arguments[-1].type == "variadic_argument"
        )

    def _generic_call(self, function: Node, arguments: list[Node]) -> int:
        generic, name = self._callee(function.children[0])
        return self.call(self.add(f.Subscript(generic, (self.visit_field(function, "index"),))), name, arguments)

    def _callee(self, function: Node) -> tuple[int, Node | None]:
        if function.type in ("identifier", "type_identifier"):
            return self.lookup(text_of(function)), function
        if name := function.child_by_field_name("field") or (
            function.type == "qualified_type" and _type_name(function)
        ):
            holder = function.children[0]
            value = self.lookup(text_of(holder)) if holder.type == "package_identifier" else self.visit(holder)
            return self.member(value, text_of(name)), name
        return self.visit(function), None

    def _on_composite_literal(self, node: Node) -> int:
        type_ = node.child_by_field_name("type") or node.children[0]
        value = self.visit_as(Relation.CALLS, type_, _type_name(type_))
        self.visit_field(node, "body")
        return value

    def _on_keyed_element(self, node: Node) -> int:
        parts = parts_of(node)
        is_field_name = parts[0].named_child_count == 1 and parts[0].named_children[0].type == "identifier"
        self.visit_all(parts[is_field_name:])
        return UNKNOWN

    def _on_type_assertion_expression(self, node: Node) -> int:
        self.visit_field(node, "operand")
        return self.visit_field(node, "type")

    def _on_type_conversion_expression(self, node: Node) -> int:
        type_ = node.child_by_field_name("type")
        if type_ is None or type_.type != "generic_type":
            return self._on_type_assertion_expression(node)
        generic, name = self._callee(type_.children[0])  # The grammar reads `f[T](x)` as a conversion.
        callee = self.add(f.Applied(generic, tuple(self.visit_all(field_parts(type_, "type_arguments")))))
        return self.call(callee, name, node.children_by_field_name("operand"))

    def _on_unary_expression(self, node: Node) -> int:
        value = self.visit_field(node, "operand")
        return self.add(f.Element(value)) if node.children[0].type == "<-" else value

    def _on_binary_expression(self, node: Node) -> int:
        values = [self.visit(operand) for _, operand in self.operands(node)]
        return next((value for value in values if type(self.facts.expressions[value]) is not f.Builtin), values[0])

    def _on_index_expression(self, node: Node) -> int:
        return self.add(f.Subscript(self.visit_field(node, "operand"), (self.visit_field(node, "index"),)))

    def _on_slice_expression(self, node: Node) -> int:
        return self.visit_all(parts_of(node))[0]


def _names_or_none(declaration: Node) -> list[Node | None]:
    return [*declaration.children_by_field_name("name")] or [None]


def _type_name(type_: Node) -> Node:
    if type_.type == "generic_type":
        type_ = type_.children[0]
    return type_.child_by_field_name("name") or type_
