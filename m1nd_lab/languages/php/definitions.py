"""Classes, functions and their members."""

import re

from tree_sitter import Node

from m1nd_lab.graph.model import Kind, Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, static_name
from m1nd_lab.languages.php.names import NAMES, Class, Names, callable_name, last_name
from m1nd_lab.languages.php.phpdoc import Tag, tags_in
from m1nd_lab.languages.trees import child_of, field_parts, parts_of, text_of

_KINDS: dict[str, Kind] = {"interface_declaration": "interface", "enum_declaration": "enum"}
_LEADING_ATTRIBUTES = re.compile(r"^(?:#\[.*?\] ?)+(?=[a-z]+ )")
_STATIC_MODIFIER = re.compile(r"^static (?!\w+\()")


class Definitions(Names):
    def _on_class_declaration(self, node: Node) -> int:
        name, outer, tags = node.child_by_field_name("name"), self.class_, _tags_of(node)
        inherited = [
            base
            for clause in (child_of(node, "base_clause"), child_of(node, "class_interface_clause"))
            for base in (parts_of(clause) if clause else ())
        ]
        members = field_parts(node, "body")
        traits = [n for use in members if use.type == "use_declaration" for n in parts_of(use) if n.type in NAMES]
        nameless = f"<{text_of(last_name(inherited[0])) if inherited else 'class'}>"
        with self.defining(_KINDS.get(node.type, "class"), name or nameless, node, binding=None) as definition:
            own = self.defined
            if name:
                self.bind(text_of(name), own, scope=self.namespace_scope)
            self._header(node, tags)
            parent = self.class_named(text_of(inherited[0])) if inherited and child_of(node, "base_clause") else UNKNOWN
            self.class_ = Class(UNKNOWN if node.type == "trait_declaration" else own, parent, bool(traits))
            definition.bases = tuple(self._base(base, tags) for base in (*traits, *inherited))
            self.open_members()
            for trait in traits:
                with self.extension(self.class_path(text_of(trait))[-1]) as mixin:
                    mixin.extends = self.instance(self.class_named(text_of(trait)))
                    self.bind(f.HOSTS, self.instance(own))
            if node.type == "enum_declaration":
                self._enumeration(self.instance(own))
            # Properties first, since their types decide what assignments to them mean.
            self.visit_all(sorted(members, key=lambda member: member.type != "property_declaration"))
            self._documented_members(tags)
        self.class_ = outer
        return own

    _on_interface_declaration = _on_trait_declaration = _on_enum_declaration = _on_class_declaration
    _on_anonymous_class = _on_class_declaration

    def _base(self, written: Node, tags: list[Tag]) -> int:
        type_ = self.use(self.class_named(text_of(written)), last_name(written), Relation.INHERITS)
        for tag in reversed(tags):
            if tag.name.endswith(("extends", "implements", "use")) and tag.text.startswith(f"{text_of(written)}<"):
                return self.reader(tag.text).type()
        return self.instance(type_)

    def _header(self, node: Node, tags: list[Tag]) -> None:
        self.visit_field(node, "attributes")
        for tag in tags:
            if tag.name in ("template", "template-covariant", "template-contravariant"):
                reader = self.reader(tag.text)
                self.type_parameter(reader.take(), reader.type() if reader.skip("of", "as") else UNKNOWN)

    def _enumeration(self, case: int) -> None:
        for name, result in {"from": case, "tryFrom": case, "cases": self.builtin(f.ARRAY, case)}.items():
            self.bind(callable_name(name), self.builtin(f.FUNCTION, result))

    def _documented_members(self, tags: list[Tag]) -> None:
        """What a class says that its `__get` and `__call` provide."""
        for tag in tags:
            if tag.name in ("property", "property-read", "method"):
                reader = self.reader(_STATIC_MODIFIER.sub("", tag.text))
                value, name = reader.type(), reader.take()
                if tag.name == "method":
                    value, name = self.builtin(f.FUNCTION, value), callable_name(name)
                if not self.is_bound(name, self.frame.scope):
                    self.bind(name, value)

    def _on_use_declaration(self, node: Node) -> int:
        for clause in parts_of(child_of(node, "use_list") or node):
            if clause.type in ("use_instead_of_clause", "use_as_clause") and len(parts := parts_of(clause)) > 1:
                *trait, method = parts_of(parts[0]) or parts[:1]
                holder = self.instance(self.class_named(text_of(trait[0]))) if trait else self.super_()
                alias = method if clause.type == "use_instead_of_clause" else parts[-1]
                name = callable_name(text_of(alias))
                if alias.type == "name" and not self._defines_method(node.parent or node, name):
                    self.bind(name, self.member(holder, callable_name(text_of(method))))
        return UNKNOWN

    def _defines_method(self, body: Node, binding: str) -> bool:
        names = (member.child_by_field_name("name") for member in body.named_children)
        return any(name and callable_name(text_of(name)) == binding for name in names)

    def _on_enum_case(self, node: Node) -> int:
        self.search(node)
        self.bind(static_name(text_of(node.child_by_field_name("name") or node)), self.instance(self.class_.itself))
        return UNKNOWN

    def _on_const_element(self, node: Node) -> int:
        if parts := parts_of(node):
            self.bind(static_name(text_of(parts[0])), self.visit(parts[-1]))
        return UNKNOWN

    def _on_property_declaration(self, node: Node) -> int:
        self.visit_field(node, "attributes")
        declared = self.declared(node.child_by_field_name("type"), self._documented(_tags_of(node), "var"))
        for element in node.named_children:
            if element.type == "property_element":
                name = text_of(element.child_by_field_name("name") or element)
                default = element.child_by_field_name("default_value")
                self._property(name, declared)
                if default and default.named_child_count:
                    self.assign_property(name, self.visit(default))
        with self.own_variables(), self.block():
            return self.visit(child_of(node, "property_hook_list"))

    def _property(self, name: str, declared: int) -> None:
        self.class_.properties[name] = bool(declared)
        if declared:
            self.bind(name, declared, scope=self.frame.type_scope)

    def assign_property(self, name: str, value: int) -> None:
        """An unknown value must not hide the type that a base class declares."""
        is_typed = self.class_.properties.get(name)
        if not is_typed and (value or is_typed is not None):
            self.assign_field(name, self.without_cycle(value, self.member(self.frame.this, name)))

    def _documented(self, tags: list[Tag], name: str) -> int:
        return next((self.reader(tag.text).type() for tag in reversed(tags) if tag.name == name), UNKNOWN)

    def _on_method_declaration(self, node: Node) -> int:
        name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        binding, is_method = callable_name(text_of(name)), node.type == "method_declaration"
        modifiers = {text_of(child).lower() for child in node.children if child.type.endswith("_modifier")}
        traits = (
            Trait.CONSTRUCTOR * (binding == f.NEW)
            | Trait.IMPLICIT * (is_method and binding.startswith("__"))
            | Trait.STATIC * ("static" in modifiers)
            | Trait.FINAL * (binding == f.NEW or "private" in modifiers)
            | Trait.ABSTRACT * (body is None)
            | Trait.DECORATED * (node.child_by_field_name("attributes") is not None)
        )
        with self.defining("function", name, node, binding=binding if is_method else None, traits=traits):
            if not is_method:
                self.bind(binding, self.defined, scope=self.namespace_scope)
            with self.own_variables():
                self._signature(node, _tags_of(node))
                self.visit(body)
        return UNKNOWN

    _on_function_definition = _on_method_declaration

    def _on_anonymous_function(self, node: Node) -> int:
        with self.closure(node) as function, self.path():
            self._signature(node, [])
            (self.returned if node.type == "arrow_function" else self.visit)(node.child_by_field_name("body"))
        return self.function_value(function)

    _on_arrow_function = _on_anonymous_function

    def _signature(self, node: Node, tags: list[Tag]) -> None:
        self._header(node, tags)
        documented = {}
        for reader in (self.reader(tag.text) for tag in tags if tag.name == "param"):
            value = reader.type()
            documented[reader.variable()] = value
        for parameter in field_parts(node, "parameters"):
            name = text_of(parameter.child_by_field_name("name") or parameter).lstrip("&")
            is_promoted = parameter.type == "property_promotion_parameter"
            said = documented.get(name) or (self._documented(_tags_of(parameter), "var") if is_promoted else UNKNOWN)
            declared = self.declared(parameter.child_by_field_name("type"), said)
            self._parameter(parameter, name, declared)
            if is_promoted:
                self._property(name, declared)
        self.returns(self.declared(node.child_by_field_name("return_type"), self._documented(tags, "return")))

    def _parameter(self, node: Node, name: str, declared: int) -> None:
        default, is_variadic = node.child_by_field_name("default_value"), node.type == "variadic_parameter"
        self.visit_all([node.child_by_field_name("attributes"), default])
        value = self.parameter(None, is_optional=default is not None, is_variadic=is_variadic, label=name[1:])
        if declared and self.frame.function:
            self.frame.function.parameters[-1] = declared
            value = self.builtin(f.ARRAY, declared) if is_variadic else declared
        self.hold(name, value)

    def _on_attribute(self, node: Node) -> int:
        self.use_class(child_of(node, *NAMES))
        return self.visit_field(node, "parameters")

    def signature_of(self, node: Node) -> str:
        return _LEADING_ATTRIBUTES.sub("", super().signature_of(node))


def _tags_of(node: Node) -> list[Tag]:
    above = node.prev_named_sibling
    while above is not None and above.type == "comment":
        if (text := text_of(above)).startswith("/*"):
            return tags_in(text)
        above = above.prev_named_sibling
    return []
