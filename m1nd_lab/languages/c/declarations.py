"""Variables, prototypes and template parameters of C and C++."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.c.declarators import (
    Declarator,
    keywords_of,
    path_of,
    spelling,
    take_apart,
)
from m1nd_lab.languages.c.expressions import NAMES, Expressions
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.trees import child_of, field_parts, parts_of, text_of


class Declarations(Expressions):
    def __init__(self) -> None:
        super().__init__()
        self.scope.namespace = ""
        self.is_hidden = False  # In a namespace without a name.
        self.in_macro = False  # What a macro's body declares exists only where the macro is used.
        self.namespace_names: set[str] = set()
        self._type_names: set[str] = set()
        self._templates: list[Node] = []  # The parameter lists that the next declaration takes.
        self._prototypes: dict[tuple[str, str, int], tuple[Node, Node]] = {}  # By type, name and parameter count.

    @property
    def _type_name(self) -> str:
        """The name of the type whose members are being walked."""
        if self.frame.type_scope is None:
            return ""
        scope = self.facts.scopes[self.frame.type_scope]
        return scope.extended or (self.facts.definitions[scope.definition].name if scope.definition >= 0 else "")

    def _introduce(self, name: str, value: int, *, is_private: bool = False) -> None:
        if self.frame.holds_members or self.frame.function is None:
            self.bind(name, value, is_private=(is_private or self.is_hidden) and not self.frame.holds_members)
        elif not (self.is_variant and name in self.frame.locals):
            self.declare(name, value)

    def _on_template_declaration(self, node: Node) -> int:
        parameters = node.child_by_field_name("parameters") or node
        self._templates.append(parameters)
        self.visit_all(part for part in parts_of(node) if part != parameters and part.type != "requires_clause")
        self._templates = []
        return UNKNOWN

    def _declare_templates(self, count: int | None = None) -> None:
        taken = self._templates[:count]
        self._templates = self._templates[len(taken) :]
        for position, parameter in enumerate(part for written in taken for part in parts_of(written)):
            inner = parts_of(parameter)[-1] if parameter.type.startswith("template_template") else parameter
            is_type = "type_parameter" in inner.type
            name = (
                child_of(inner, "type_identifier")
                if is_type
                else take_apart(inner.child_by_field_name("declarator")).name
            )
            self.type_parameter(text_of(name) if name else str(position))

    def _on_declaration(self, node: Node) -> int:
        written, keywords = node.child_by_field_name("type"), keywords_of(node)
        declarators = [take_apart(declarator) for declarator in node.children_by_field_name("declarator")]
        if not declarators and written and not written.child_by_field_name("body"):
            return UNKNOWN
        if written and not declarators and not written.child_by_field_name("name"):
            return self._nameless_members(written)
        if declarators and all(map(self._is_prototype, declarators)):
            return self._prototype(node, declarators[0])
        with self._template_block():
            declared = UNKNOWN if all(map(self._arguments, declarators)) and declarators else self.visit_type(written)
            initial = node.child_by_field_name("default_value") or node.child_by_field_name("value")
            variables = [(d.name, self._variable(d, written, declared, initial)) for d in declarators]
        if self.is_cpp and self.frame.function and not self.frame.holds_members:
            self.constness.declare(node)
        for (name, value), declarator in zip(variables, declarators, strict=True):
            if name is not None and not self._is_prototype(declarator):
                self._name_variable(name, value, is_private="static" in keywords or "extern" in keywords)
        return UNKNOWN

    _on_field_declaration = _on_declaration

    def _nameless_members(self, written: Node) -> int:
        """The members of a union or struct that has no name belong to what is around it."""
        return self.visit(written) if written.type == "enum_specifier" else self.visit_field(written, "body")

    @contextmanager
    def _template_block(self) -> Iterator[None]:
        """Keeps the parameters of a template that is no definition from being taken for other names."""
        if not self._templates:
            yield
            return
        with self.block() as frame:
            frame.scope = self.new_scope(frame.lookup)
            self._declare_templates()
            yield

    def _is_prototype(self, declarator: Declarator) -> bool:
        return declarator.function is not None and self._arguments(declarator) is None

    def _arguments(self, declarator: Declarator) -> Node | None:
        """What a variable is constructed from."""
        if declarator.function is None:
            is_direct = declarator.value is not None and not child_of(declarator.value.parent, "=")
            return declarator.value if is_direct and not declarator.layers else None
        written = declarator.function.child_by_field_name("parameters")
        if not self.is_cpp or written is None or self.frame.function is None or self.frame.holds_members:
            return None
        types = [parameter.child_by_field_name("type") for parameter in parts_of(written)]
        return written if types and all(type_ and type_.type in NAMES for type_ in types) else None

    def _variable(self, declarator: Declarator, written: Node | None, declared: int, initial: Node | None) -> int:
        is_inferred = written is not None and written.type == "placeholder_type_specifier"
        if arguments := self._arguments(declarator):
            if is_inferred:
                return self.either(self.visit_all(parts_of(arguments)))
            if declarator.function and len(declarator.layers) > 1:
                self.visit_all(parts_of(arguments))
                return self.layered(declared or self.visit_type(written), declarator.layers[:-1])
            return self.construct(written, parts_of(arguments))
        held = UNKNOWN if is_inferred else self.layered(declared, declarator.layers)
        value = self.visit_expecting(declarator.value or initial, held)
        return value if is_inferred else held

    def _name_variable(self, name: Node, value: int, *, is_private: bool = False) -> None:
        if name.type == "structured_binding_declarator":
            for position, part in enumerate(parts_of(name)):
                self._introduce(text_of(part), self.add(f.Part(value, position)))
        elif name.type != "qualified_identifier":
            # A pointer that stands in for a function on another platform must not hide that function.
            held = self.facts.expressions[value]
            may_be_function = not self.is_cpp or (type(held) is f.Builtin and held.type == f.FUNCTION)
            value = UNKNOWN if self.is_variant and may_be_function else value
            self._introduce(text_of(name), value, is_private=is_private)

    def _on_for_range_loop(self, node: Node) -> int:
        written, declarator = node.child_by_field_name("type"), take_apart(node.child_by_field_name("declarator"))
        with self.block():
            self.visit_field(node, "initializer")
            self.constness.declare(node)
            element = self.add(f.Element(self.visit_field(node, "right")))
            is_inferred = written is None or written.type == "placeholder_type_specifier"
            if declarator.name is not None:
                self._name_variable(declarator.name, element if is_inferred else self.declared_type(node))
            return self.visit_field(node, "body")

    def _on_catch_clause(self, node: Node) -> int:
        with self.block():
            for parameter in field_parts(node, "parameters"):
                self._on_declaration(parameter)
            return self.visit_field(node, "body")

    def _prototype(self, node: Node, declarator: Declarator) -> int:
        """A prototype is no node, but says what its definition does not repeat."""
        if declarator.name is None or declarator.function is None:
            return UNKNOWN
        if node.child_by_field_name("default_value"):
            return self._visitors["function_definition"](self, node)
        holder = self._type_name if self.frame.holds_members else ""
        count = len(field_parts(declarator.function, "parameters"))
        self._prototypes[holder, spelling(path_of(declarator.name)[-1]), count] = node, declarator.function
        with self._template_block():
            self.layered(self.visit_type(node.child_by_field_name("type")), declarator.layers)
        return UNKNOWN
