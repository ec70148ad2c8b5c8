"""Functions, classes, object literals and variables of JavaScript and TypeScript, as facts."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.comments import comment_before
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.javascript.expressions import FUNCTIONS, key_of, names_in
from m1nd_lab.languages.javascript.jsdoc import TYPE_TAG, documented_value
from m1nd_lab.languages.javascript.types import Types
from m1nd_lab.languages.trees import child_of, field_parts, parts_of, text_of

_HOISTED = ("function_declaration", "generator_function_declaration", "class_declaration")
_HOLDS_STATEMENTS = re.compile(r"statement_block|\w+_(?:statement|clause)|switch_\w+")
_COMPONENT_WRAPPERS = re.compile(rb"(React\.)?(memo|forwardRef|useCallback)")
_FUNCTION_WRAPPERS = re.compile(
    rb"(_\.)?(with[A-Z]\w*|asyncHandler|catchAsync|debounce|throttle|memoize|once|observer)"
)


class Definitions(Types):
    def __init__(self, content: str) -> None:
        super().__init__()
        self._with_prototypes = set(re.findall(r"([\w$]+)\.prototype\b", content)) if ".prototype" in content else set()
        self._has_documented_types = bool(tags := TYPE_TAG.findall(content))
        for tag, type_, name in tags:
            if tag == "typedef" and name and type_.lstrip().startswith("import("):
                self.bind_import(name, self.add(f.TypeOf(documented_value(self, type_))))
        self._uses_react = "react" in content
        self._typed_globals: set[str] = set()
        self._declares_types = False

    def assigns_fields(self) -> bool:
        return not self._declares_types

    def is_untyped_global(self, name: str) -> bool:
        return name not in self._typed_globals and super().is_untyped_global(name)

    def introduce(self, name: str, value: int, *, is_mutable: bool = False, is_hoisted: bool = False) -> None:
        """Bind a name of a module or namespace, or declare a local."""
        function = self.frame.function
        frame = next(frame for frame in self.frames if frame.function is function) if is_hoisted else self.frame
        if frame is self.frames[0] or (function is None and frame.scope == frame.lookup != f.MODULE_SCOPE):
            self.bind(name, value, scope=frame.scope)
        elif is_hoisted and name in frame.locals and frame.locals[name].value is not None:
            self.assign(name, value)
        else:
            self.declare(name, value, is_mutable=is_mutable, frame=frame)

    def named_value(self, name: Node | str, value: Node, extent: Node, expected: int = UNKNOWN, traits: int = 0) -> int:
        """Visit a value that is being given a name. A function or a class becomes a definition of that name."""
        inner = self._unwrapped(value)
        if inner.type in FUNCTIONS:
            position = len(self.facts.definitions)
            function = self.function(name, inner, extent, expected=expected, traits=traits)
            with self.credited_to(position):
                self._visit_wrappers(value, inner)
            return function
        if inner.type == "class":
            return self._class(name, inner, extent)
        written = name if isinstance(name, str) else text_of(name)
        before, self.frame.prefix = self.frame.prefix, f"{self.frame.prefix}{written}." * (inner.type == "object")
        held = self.visit_expecting(value, expected)
        self.frame.prefix = before
        return held

    def function(self, name: Node | str, node: Node, extent: Node, *, expected: int = UNKNOWN, traits: int = 0) -> int:
        """Define a function without binding it, and return its value."""
        written, body = name if isinstance(name, str) else text_of(name), node.child_by_field_name("body")
        is_constructor = (
            node.type != "arrow_function"
            and not self.frame.holds_members
            and written[:1].isupper()
            and (written in self._with_prototypes or bool(body and re.search(rb"\bthis\.\w+ *=[^=]", body.text or b"")))
        )
        this = self.frame.this if node.type == "arrow_function" or self.frame.scope != self.frame.lookup else UNKNOWN
        with self.defining(
            "class" if is_constructor else "function", name, extent, binding=None, traits=traits
        ) as made:
            if body is not None and extent is not node:
                header = (extent.text or b"")[: body.start_byte - extent.start_byte].decode(errors="replace")
                made.signature = " ".join(header[:400].split())[: f.LONGEST_SIGNATURE]
            value, self.frame.this = self.defined, this
            if own := node.type in FUNCTIONS and node.child_by_field_name("name"):
                self.declare(text_of(own), value)
            if is_constructor:
                self.open_members()
                with self.closure(node):
                    self._parameters_and_body(node, extent)
                return value
            if traits & Trait.STATIC and self.frame.type_scope is not None:
                self.frame.this = self.add(f.Receiver(self.frame.type_scope, is_class=True))
            if self.frame.function:
                self.frame.function.expected = expected
            self.type_parameters(node)
            self._parameters_and_body(node, extent)
        return value

    def _unwrapped(self, value: Node) -> Node:
        """The function inside parentheses, or inside a call that by convention gives back one like it."""
        inner = value
        while inner.type == "parenthesized_expression" or self._is_wrapping(inner):
            parts = parts_of(inner) if inner.type == "parenthesized_expression" else field_parts(inner, "arguments")
            if not parts:
                break
            inner = parts[0]
        return inner if inner.type in (*FUNCTIONS, "class") or value.type == "parenthesized_expression" else value

    def _is_wrapping(self, node: Node) -> bool:
        callee = node.children[0].text or b"" if node.type == "call_expression" else b""
        if self._uses_react and _COMPONENT_WRAPPERS.fullmatch(callee):
            return True
        return self.frame.function is None and bool(_FUNCTION_WRAPPERS.fullmatch(callee))

    def _visit_wrappers(self, value: Node, inner: Node) -> None:
        """Record the calls around a function, which has been visited already."""
        node = inner
        while node != value and (parent := node.parent) is not None:
            if parent.type == "call_expression":
                self.call(*self.callee(parent.children[0]), parts_of(node)[1:], is_spread=True)
            node = parent

    def _on_arrow_function(self, node: Node) -> int:
        if name := node.child_by_field_name("name"):
            return self.use(self.function(name, node, node, expected=self.expected(node)), name)
        return self._closure(node, self.frame.this if node.type == "arrow_function" else UNKNOWN)

    _on_function_expression = _on_generator_function = _on_arrow_function
    _on_function_type = _on_constructor_type = _on_arrow_function

    def _closure(self, node: Node, this: int) -> int:
        with self.closure(node) as function:
            self.frame.this = this
            self.nameless_type_parameters(node)
            self._parameters_and_body(node, node)
        return self.function_value(function)

    def _parameters_and_body(self, node: Node, extent: Node) -> None:
        documented = self.documented_types(extent)
        for parameter in node.children_by_field_name("parameter") or field_parts(node, "parameters"):
            self._parameter(parameter, documented)
        declared = self.visit(node.child_by_field_name("return_type") or node.child_by_field_name("type"))
        self.returns(declared or documented.get("", UNKNOWN))
        body, function = node.child_by_field_name("body"), self.frame.function
        for name in _hoisted_variables(body):
            self.announce(name)
        (self.visit if body is None or body.type == "statement_block" else self.returned)(body)
        if function and not function.result and child_of(node, "*"):
            self.returns(self.builtin("Generator"))
        elif function and not function.result and child_of(node, "async"):
            self.returns(self.builtin("Promise", self.add(f.Operated(self.either(function.returned), f.AWAIT))))

    def _parameter(self, node: Node, documented: dict[str, int]) -> None:
        pattern, type_ = node.child_by_field_name("pattern") or node, node.child_by_field_name("type")
        self.visit_all(node.children_by_field_name("decorator"))
        if pattern.type == "this":
            self.frame.this = self.visit(type_) or self.frame.this
            return
        default = node.child_by_field_name("value")
        is_optional = node.type in ("optional_parameter", "assignment_pattern") or default is not None
        is_rest = pattern.type == "rest_pattern"
        value = self.parameter(None, None if is_rest else type_, is_optional=is_optional, is_variadic=is_rest)
        value = (self.visit(type_) if is_rest else UNKNOWN) or documented.get(text_of(pattern)) or value
        initial = self.visit_expecting(default, value)
        value = self.either((value, initial)) if initial and type_ is None else value
        self.destructure(pattern, value, partial(self.declare, is_mutable=type_ is None))
        if child_of(node, "accessibility_modifier", "readonly") and self.frame.type_scope is not None:
            self.bind(text_of(pattern), value, scope=self.frame.type_scope)

    def documented_types(self, node: Node) -> dict[str, int]:
        """The types that JSDoc gives to parameters, and under "" to the result or the variable."""
        tags = TYPE_TAG.findall(comment_before(node)) if self._has_documented_types else ()
        return {
            name * (tag == "param"): documented_value(self, type_)
            for tag, type_, name in tags
            if tag != "typedef" and (name or tag != "param")
        }

    def _on_function_declaration(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node
        if not _is_overload_of_the_next(node):
            self.introduce(text_of(name), self.function(name, node, node))
        return UNKNOWN

    _on_generator_function_declaration = _on_function_signature = _on_function_declaration

    def _on_statement_block(self, node: Node) -> int:
        holders = node.named_children if node.type == "switch_body" else [node]
        with self.block():
            for statement in (statement for holder in holders for statement in holder.named_children):
                if statement.type in _HOISTED:
                    self.announce(text_of(statement.child_by_field_name("name") or statement))
                elif statement.type == "lexical_declaration":
                    for name in declared_names(statement):
                        self.announce(name)
            return self.search(node)

    _on_switch_body = _on_statement_block

    def _on_lexical_declaration(self, node: Node) -> int:
        keyword = node.children[0].type
        for declarator in parts_of(node):
            pattern, written = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
            type_ = declarator.child_by_field_name("type")
            declared = self.visit(type_) or self.documented_types(node).get("", UNKNOWN)
            is_function = written is not None and self._unwrapped(written).type in FUNCTIONS
            if pattern is not None and pattern.type == "identifier" and written is not None:
                value = self.named_value(
                    pattern, written, node if node.named_child_count == 1 else declarator, declared
                )
            else:
                value = self.visit(written) if written else self.add(f.Nothing())
            if type_ is not None and self.frame is self.frames[0]:
                self._typed_globals.update(names_in(pattern))
            take = partial(self.introduce, is_mutable=keyword != "const" and not type_, is_hoisted=keyword == "var")
            self.destructure(pattern, value if is_function or not (type_ or declared) else declared, take)
        return UNKNOWN

    _on_variable_declaration = _on_lexical_declaration

    def _on_class_declaration(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node
        self.introduce(text_of(name), self._class(name, node, node))
        return UNKNOWN

    _on_abstract_class_declaration = _on_interface_declaration = _on_class_declaration

    def _on_class(self, node: Node) -> int:
        return self._class(node.child_by_field_name("name") or "<class>", node, node)

    def _class(self, name: Node | str, node: Node, extent: Node) -> int:
        is_interface = node.type == "interface_declaration"
        with self.defining("interface" if is_interface else "class", name, extent, binding=None) as definition:
            value = self.defined
            if node.type == "class" and (own := node.child_by_field_name("name")):
                self.declare(text_of(own), value)
            self.visit_all(node.children_by_field_name("decorator"))
            self.type_parameters(node)
            heritage = child_of(node, "class_heritage")
            for clause in parts_of(heritage) if heritage else filter(None, [child_of(node, "extends_type_clause")]):
                definition.bases += self._bases(clause)
            self.open_members()
            self.search(node.child_by_field_name("body") or node.children[0])
        return value

    def _bases(self, clause: Node) -> tuple[int, ...]:
        if clause.type in ("implements_clause", "extends_type_clause"):
            return tuple(self.visit_as(Relation.INHERITS, base, _last_name(base)) for base in parts_of(clause))
        base, name = self.callee(clause.child_by_field_name("value") if clause.type == "extends_clause" else clause)
        if name is not None:
            self.use(base, name, Relation.INHERITS)
        types = field_parts(clause, "type_arguments")
        return (self.add(f.Applied(base, tuple(self.visit_all(types)))) if types else base,)

    def _on_method_definition(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        self._declares_types = self._declares_types or child_of(node, "accessibility_modifier") is not None
        if name is None:
            self.bind(f.CALL if node.type == "call_signature" else f.NEW, self._closure(node, UNKNOWN))
        elif not _is_overload_of_the_next(node):
            self._method(name, node, node)
        return UNKNOWN

    _on_method_signature = _on_abstract_method_signature = _on_method_definition
    _on_call_signature = _on_construct_signature = _on_method_definition

    def _method(self, name: Node, function: Node, extent: Node, expected: int = UNKNOWN) -> int:
        key = key_of(name)
        is_constructor = key == "constructor" and self.frame.holds_members
        traits = (
            Trait.CONSTRUCTOR * is_constructor
            | Trait.STATIC * bool(child_of(extent, "static"))
            | Trait.PROPERTY * bool(child_of(extent, "get"))
            | Trait.SETTER * bool(child_of(extent, "set"))
            | Trait.IMPLICIT * (key is None)
            | Trait.ABSTRACT * (function.child_by_field_name("body") is None)
        )
        position = len(self.facts.definitions)
        value = self.function(name, function, extent, expected=expected, traits=traits)
        definition = self.facts.definitions[position]
        if name.type == "string" and key:
            definition.name, definition.qualname = key, definition.qualname.removesuffix(definition.name) + key
        binding = f.NEW if is_constructor else f.EACH if text_of(name).endswith("terator]") else definition.name
        if traits & Trait.SETTER:
            binding, definition.suffix = f.setter_name(binding), "setter"
        definition.binding = f.static_name(binding) if traits & Trait.STATIC else binding
        self.bind(definition.binding, value)
        return value

    def _on_field_definition(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node.child_by_field_name("property") or node
        type_, written = node.child_by_field_name("type"), node.child_by_field_name("value")
        self._declares_types = self._declares_types or type_ is not None
        self.visit_all(node.children_by_field_name("decorator"))
        signature = type_.named_child(0) if type_ and node.type == "property_signature" else None
        if written is not None and self._unwrapped(written).type in FUNCTIONS:
            self._method(name, self._unwrapped(written), node, self.visit(type_))
        elif signature is not None and signature.type == "function_type" and self.frame.holds_members:
            self._method(name, signature, node)
        elif key := key_of(name):
            declared = self.visit(type_) or self.documented_types(node).get("", UNKNOWN)
            value = self.visit_expecting(written, declared) if written else self.add(f.Nothing())
            self.bind(f.static_name(key) if child_of(node, "static") else key, declared if type_ or declared else value)
        return UNKNOWN

    _on_public_field_definition = _on_property_signature = _on_field_definition

    def _on_object_type(self, node: Node) -> int:
        with self.contents() as value:
            self.search(node)
        return value

    def _on_object(self, node: Node) -> int:
        """Its functions become definitions, but for the callbacks of an argument in some function's body."""
        expected, prefix = self.expected(node), self.frame.prefix
        is_passing = self.frame.function is not None and type(self.facts.expressions[expected]) is f.Argument
        with self.contents() as value:
            self.frame.prefix, outer_this = prefix, self.frame.this
            for part in parts_of(node):
                name, held = part.child_by_field_name("key") or part.child_by_field_name("name"), part
                if part.type == "pair":
                    held = part.child_by_field_name("value") or part.children[0]
                key = key_of(name or part) or ""
                wanted = self.member(expected, key) if expected and key else UNKNOWN
                self.frame.this = (
                    value if held.type != "arrow_function" and held.child_by_field_name("body") else outer_this
                )
                if part.type == "spread_element":
                    self.wildcard(self.visit_last(part))
                elif name is None or not held.child_by_field_name("body") or held.type == "class":
                    self.visit(name if not key else None)
                    self.bind(key, self.named_value(key, held, part, wanted))
                elif not key or (is_passing and part.type == "pair"):
                    self.expect(held, wanted)
                    self.bind(key, self._closure(held, self.frame.this))
                else:
                    method = self._method(name, held, part, wanted)
                    if self.frame.function is not None:  # Whatever calls it, the function around it has handed it on.
                        self.use(method, name)
        return value

    def _on_type_alias_declaration(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node
        with self.defining("type", name, node, binding=None) as definition:
            self.type_parameters(node)
            definition.returns = self.visit_field(node, "value") or self.either((UNKNOWN, self.add(f.Nothing())))
            value = self.defined
        self.introduce(text_of(name), value)
        return UNKNOWN

    def _on_enum_declaration(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node
        with self.defining("enum", name, node, binding=None):
            value = self.defined
            self.visit_all(member.child_by_field_name("value") for member in field_parts(node, "body"))
        self.introduce(text_of(name), value)
        return UNKNOWN

    def _on_internal_module(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node
        with self.defining("module", name, node, binding=None):
            value, self.frame.lookup, self.frame.function = self.defined, self.frame.scope, None
            self.search(node.child_by_field_name("body") or name)
        self.introduce(text_of(name), value)
        return UNKNOWN

    _on_module = _on_internal_module


def declared_names(statement: Node) -> list[str]:
    if statement.type == "ambient_declaration" and statement.named_child_count:
        statement = statement.named_children[0]
    if statement.type in ("lexical_declaration", "variable_declaration"):
        return [name for part in parts_of(statement) for name in names_in(part.child_by_field_name("name"))]
    return [text_of(name) for name in statement.children_by_field_name("name")]


def _hoisted_variables(body: Node | None) -> Iterator[str]:
    """The names that `var` declares anywhere in a function's own body."""
    pending = [body] if body is not None and b"var" in (body.text or b"") else []
    while pending:
        node = pending.pop()
        if node.type == "variable_declaration":
            yield from declared_names(node)
        elif _HOLDS_STATEMENTS.fullmatch(node.type):
            yield from names_in(node.child_by_field_name("left")) if child_of(node, "var") else ()
            pending += node.named_children


def _last_name(type_: Node) -> Node:
    while inner := type_.child_by_field_name("name"):
        type_ = inner
    return type_


def _is_overload_of_the_next(node: Node) -> bool:
    """A signature that another of its name follows gets no node: the implementation does."""
    if node.child_by_field_name("body") or child_of(node, "get", "set"):
        return False
    statement = node
    while statement.parent is not None and statement.parent.type in ("export_statement", "ambient_declaration"):
        statement = statement.parent
    following = statement.next_named_sibling
    while following is not None and following.type in ("comment", "decorator"):
        following = following.next_named_sibling
    while following is not None and following.type in ("export_statement", "ambient_declaration"):
        following = following.child_by_field_name("declaration") or following.named_child(0)
    return following is not None and declared_names(following) == declared_names(node)
