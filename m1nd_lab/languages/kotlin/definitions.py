"""Kotlin's classes, objects, functions and properties."""

import re

from tree_sitter import Node

from m1nd_lab.graph.model import Kind, Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, extension_name, method_name
from m1nd_lab.languages.idioms import modifiers_of, name_of
from m1nd_lab.languages.kotlin.expressions import Expressions, after
from m1nd_lab.languages.kotlin.library import DELEGATED
from m1nd_lab.languages.kotlin.names import type_in, type_name
from m1nd_lab.languages.kotlin.repairs import parse_leniently
from m1nd_lab.languages.trees import child_of, last_line_of, parts_of, text_of

_PLAIN_ANNOTATIONS = ("@Deprecated", "@Suppress", "@Jvm", "@Throws", "@OptIn", "@PublishedApi", "@Synchronized")
_PRIVATE_PROPERTY = re.compile(r"\bprivate (?:lateinit )?va[lr] (\w+)")
_ACCESSORS = ("getter", "setter")


class Kotlin(Expressions):
    grammar = "kotlin"
    ignored = "getter setter label"  # Accessors are walked with their property.

    @classmethod
    def extract(cls, content: str) -> f.Facts:
        walker = cls()
        walker.private_properties = set(_PRIVATE_PROPERTY.findall(content))
        return walker.walk(parse_leniently(content.encode(errors="replace")))

    def _on_class_declaration(self, node: Node) -> int:
        name, modifiers, outer = child_of(node, "type_identifier"), modifiers_of(node), self.frame.scope
        kind: Kind = "interface" if child_of(node, "interface") else "enum" if child_of(node, "enum") else "class"
        is_companion = node.type == "companion_object"
        with self.defining(
            kind, name or ("Companion" if is_companion else "?"), node, is_private=self._is_private(modifiers)
        ) as definition:
            own = self.instance(self.defined)
            if node.type != "class_declaration":
                self.bind(f.OBJECT, own)
                self.bind("INSTANCE", own)
            if is_companion:
                self.bind(f.OBJECT, own, scope=outer)
            if "data" in modifiers:
                self.bind(method_name("copy"), self.qualified(["kotlin", "copy"]))
            if kind == "enum":
                definition.bases = (self.builtin("Enum"),)
                self.bind("entries", self.builtin("List", own))
                self.bind(method_name("values"), self.builtin(f.FUNCTION, self.builtin(f.ARRAY, own)))
                self.bind(method_name("valueOf"), self.builtin(f.FUNCTION, own))
            self._class(node, definition)
        return UNKNOWN

    _on_object_declaration = _on_companion_object = _on_class_declaration

    def _on_object_literal(self, node: Node) -> int:
        base = child_of(node, "delegation_specifier")
        name = type_name(child_of(base, "constructor_invocation", "explicit_delegation") or base)
        with self.defining("class", f"<{text_of(name) if name else 'object'}>", node, binding=None) as definition:
            self._class(node, definition)
            own = self.defined
        return self.instance(self.use(own, node.children[0]))

    def _class(self, node: Node, definition: f.Definition) -> None:
        self._header(node)
        clauses = [part for part in node.children if part.type == "delegation_specifier"]
        clauses = [child_of(clause, "constructor_invocation", "explicit_delegation") or clause for clause in clauses]
        bases = [type_in(clause) or clause for clause in clauses]
        values = [self.visit_as(Relation.INHERITS, base, type_name(base)) for base in bases]
        definition.bases = (*values, *definition.bases)
        self.open_members()
        # The class itself stands for its companion.
        with self.receiving(definition.name, self.defined):
            parameters = self._primary_constructor(node, definition)
            with self.block():
                for name, value in parameters.items():
                    self.declare(name, value)
                for clause, base, value in zip(clauses, bases, values, strict=True):
                    self.visit(after(clause, "by"))
                    made = self.facts.expressions[value]
                    if clause.type == "constructor_invocation":
                        self.call_with(made.type if type(made) is f.InstanceOf else UNKNOWN, type_name(base), [clause])
            with self.receiving(definition.name, self.frame.this):
                self._members(child_of(node, "class_body", "enum_class_body"), parameters)

    def _members(self, body: Node | None, parameters: dict[str, int]) -> None:
        """Only what initialises an object sees its constructor's parameters."""
        for member in parts_of(body) if body else ():
            if member.type == "property_declaration":
                self._on_property_declaration(member, parameters)
            elif member.type == "anonymous_initializer":
                self._initial(member, parameters, UNKNOWN)
            else:
                self.visit(member)

    def _initial(self, node: Node | None, parameters: dict[str, int], expected: int) -> int:
        with self.block():
            for name, value in parameters.items():
                self.declare(name, value)
            return self.visit_expecting(node, expected)

    def _primary_constructor(self, node: Node, owner: f.Definition) -> dict[str, int]:
        written = child_of(node, "primary_constructor")
        if written is None or not child_of(written, "class_parameter"):
            return {}
        with self.defining("function", owner.name, written, binding=f.NEW, traits=Trait.CONSTRUCTOR | Trait.FINAL):
            self.visit(child_of(written, "modifiers"))
            parameters = self._parameters(written)
        for position, (name, (parameter, value)) in enumerate(parameters.items()):
            if child_of(parameter, "binding_pattern_kind"):
                self.bind(name, value)
            if "data" in modifiers_of(node):
                self.bind(str(position), value)
        return {name: value for name, (_, value) in parameters.items()}

    def _on_secondary_constructor(self, node: Node) -> int:
        name = self.facts.definitions[self.owner].name if self.owner != f.FILE else "constructor"
        with self.defining("function", name, node, binding=f.NEW, traits=Trait.CONSTRUCTOR | Trait.FINAL):
            self._header(node)
            self._parameters(child_of(node, "function_value_parameters"))
            if delegation := child_of(node, "constructor_delegation_call"):
                keyword = delegation.children[0]
                holder = self.super_() if keyword.type == "super" else self.frame.this
                self.call_with(self.member(holder, f.NEW), keyword, [delegation])
            self.visit(child_of(node, "statements"))
        return UNKNOWN

    def _on_enum_entry(self, node: Node) -> int:
        name, enum = child_of(node, "simple_identifier") or node, self.defined
        self.bind(name_of(name), self.instance(enum))
        self.call_with(enum, None, [node])
        if child_of(node, "class_body"):
            with self.defining("class", name, node, binding=None) as definition:
                definition.bases = (self.instance(self.use(enum, name, Relation.INHERITS)),)
                self._class(node, definition)
                own = self.defined
            self.use(own, name)
        return UNKNOWN

    def _on_type_alias(self, node: Node) -> int:
        name, is_private = child_of(node, "type_identifier") or "?", self._is_private(modifiers_of(node))
        with self.defining("type", name, node, is_private=is_private) as definition:
            self._header(node)
            definition.returns = self.visit(type_in(node))
        return UNKNOWN

    def _on_function_declaration(self, node: Node) -> int:
        name, body = child_of(node, "simple_identifier") or node.children[0], child_of(node, "function_body")
        self._function(node, name, method_name(name_of(name)), [body] if body else [], Trait.ABSTRACT * (body is None))
        return UNKNOWN

    def _function(self, node: Node, name: Node, binding: str, bodies: list[Node], traits: int) -> None:
        """A function, or a property whose accessors are its bodies."""
        modifiers, receiver, outer = modifiers_of(node), node.child_by_field_name("receiver"), self.frame
        traits |= (
            Trait.FINAL * ("private" in modifiers)
            | Trait.OVERRIDING * ("override" in modifiers)
            | Trait.IMPLICIT * ("operator" in modifiers)
            | Trait.DECORATED
            * any(word[0] == "@" and not word.startswith(_PLAIN_ANNOTATIONS) for word in modifiers if word)
        )
        binding = extension_name(binding) if receiver else binding
        if outer.function is not None and not outer.holds_members:
            self.declare(binding, self._overloads(binding))
        prefix, extended = outer.prefix, type_name(receiver)
        outer.prefix = f"{text_of(extended)}." if extended else prefix
        is_private = self._is_private(modifiers)
        with self.defining("function", name, node, binding=binding, traits=traits, is_private=is_private) as definition:
            outer.prefix = prefix
            self._header(node)
            this = self.scope.extends = self.visit(receiver)
            if this:
                self.with_receiver(this)
            with self.receiving(name_of(name), this):
                self._parameters(child_of(node, "function_value_parameters"))
                declared = self.visit(type_in(child_of(node, "variable_declaration") or node))
                self.returns(declared)
                for body in bodies:
                    self._body(body, declared)
                    definition.line_end = max(definition.line_end, last_line_of(body))
            if "@JvmStatic" in modifiers and definition.qualname.endswith(f"Companion.{definition.name}"):
                companion = self.facts.definitions[definition.parent]
                self.bind(binding, self.defined, scope=companion.holder)
        if "actual" in modifiers and definition.arity:  # Its defaults are written where it is expected.
            definition.arity = 0, definition.arity[1]
        if receiver:
            definition.takes = ",".join(filter(None, ("".join(text_of(receiver).split()), definition.takes)))

    def _overloads(self, binding: str) -> int:
        """A local function, together with those of its name that are in reach."""
        coming = self.add(f.Defined(len(self.facts.definitions)))
        return self.either([coming, self.lookup(binding)]) if binding in self.frame.locals else coming

    def _body(self, body: Node, declared: int) -> None:
        with self.block():
            if body.type in _ACCESSORS:
                self.declare("field", declared)
                if parameter := child_of(body, "parameter_with_optional_type"):
                    self.declare_variables(parameter, declared)
            inner = child_of(body, "function_body") or body
            if body.type == "property_delegate":
                self.returns(declared or self.add(f.Operated(self.visit(after(body, "by")), DELEGATED)))
                self.visit(after(body, "by") if declared else None)
            elif body.type != "setter" and (value := after(inner, "=")):
                self.returned(value)
            else:
                self.search(inner)

    def _on_anonymous_function(self, node: Node) -> int:
        with self.closure(node) as function:
            self._parameters(child_of(node, "function_value_parameters"))
            self.returns(self.visit(after(node, ":")))
            if body := child_of(node, "function_body"):
                self._body(body, function.result)
        return self.function_value(function)

    def _on_property_declaration(self, node: Node, parameters: dict[str, int] | None = None) -> int:
        variable = child_of(node, "variable_declaration", "multi_variable_declaration") or node
        name, delegate = child_of(variable, "simple_identifier"), child_of(node, "property_delegate")
        accessors, parameters = _accessors(node), parameters or {}
        is_local = not self.frame.holds_members and len(self.frames) > 1
        is_extension = node.child_by_field_name("receiver") is not None
        declared = UNKNOWN if accessors or is_extension else self.visit(type_in(variable))
        value = self._initial(after(node, "="), parameters, declared)
        if name and (accessors or is_extension):
            self._function(node, name, name_of(name), [delegate] if delegate else accessors, Trait.PROPERTY)
            return UNKNOWN
        self.visit(child_of(node, "modifiers"))
        if delegate:
            value = self.add(f.Operated(self._initial(after(delegate, "by"), parameters, UNKNOWN), DELEGATED))
        if is_local or name is None:
            self.declare_variables(variable, declared or value, is_typed=True)
        else:
            self.bind(name_of(name), declared or value, is_private=self._is_private(modifiers_of(node)))
        return UNKNOWN

    def _header(self, node: Node) -> None:
        self.visit(child_of(node, "modifiers"))
        lists = [part for part in node.children if part.type in ("type_parameters", "type_constraints")]
        written = [
            (name, part) for parts in lists for part in parts.children if (name := child_of(part, "type_identifier"))
        ]
        bounds: dict[str, list[int]] = {name_of(name): [] for name, _ in written}
        for parameter in bounds:
            self.type_parameter(parameter)
        for name, part in written:
            if bound := type_in(part):
                bounds[name_of(name)].append(self.visit(bound))
                self.type_parameter(name_of(name), self.either(bounds[name_of(name)]))

    def _parameters(self, written: Node | None) -> dict[str, tuple[Node, int]]:
        """Declare parameters. Their modifiers and defaults may stand beside them, and not inside."""
        found, is_variadic, value = {}, False, UNKNOWN
        for part in parts_of(written) if written else ():
            if part.type in ("parameter", "class_parameter") and (name := child_of(part, "simple_identifier")):
                following = part.next_sibling
                is_optional = bool(child_of(part, "=") or (following and following.type == "="))
                is_variadic = is_variadic or "vararg" in modifiers_of(part)
                value = self.parameter(name_of(name), type_in(part), is_optional=is_optional, is_variadic=is_variadic)
                found[name_of(name)], is_variadic = (part, value), False
                self.visit(child_of(part, "modifiers"))
                self.visit_expecting(after(part, "="), value)
            elif part.type != "modifiers":
                is_variadic = part.type == "parameter_modifiers" and "vararg" in map(text_of, part.children)
                self.visit_expecting(part, value)
        return found

    def _is_private(self, modifiers: set[str]) -> bool:
        """Whether only this file sees it."""
        return "private" in modifiers and self.frame.scope == f.MODULE_SCOPE


def _accessors(node: Node) -> list[Node]:
    """Those of a property that have a body. On lines of their own, they follow its node."""
    found, following = [part for part in node.children if part.type in _ACCESSORS], node.next_named_sibling
    while following is not None and (following.type in _ACCESSORS or following.is_extra):
        found.append(following)
        following = following.next_named_sibling
    return [accessor for accessor in found if accessor.type in _ACCESSORS and child_of(accessor, "function_body")]
