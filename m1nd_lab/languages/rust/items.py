"""Functions, types, traits and their implementations."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from m1nd_lab.graph.model import Kind, Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.rust.library import ASSOCIATED_TYPES, IMPLICIT_TRAITS, PLAIN_TRAITS, POINTERS, words
from m1nd_lab.languages.rust.modules import attribute_name, follows_inner_doc, with_attributes
from m1nd_lab.languages.rust.paths import last_name, name_of, type_parts, value_name
from m1nd_lab.languages.rust.patterns import Patterns, payload_name
from m1nd_lab.languages.trees import child_of, field_parts, parts_of, text_of

_PLAIN_ATTRIBUTES = words(
    "cfg cfg_attr inline cold doc allow warn deny forbid expect must_use deprecated track_caller target_feature skip"
)
_NAMELESS_TYPES = {"array_type": f.ARRAY, "tuple_type": f.TUPLE, "unit_type": f.TUPLE, "function_type": f.FUNCTION}


class _Field(NamedTuple):
    name: str
    value: int
    is_pinned: bool


class Items(Patterns):
    def __init__(self) -> None:
        super().__init__()
        self.wrapping_macro = ""  # The macro whose argument the items are.
        self._method_traits = 0
        self._traits: dict[str, int] = {}  # The scope of each trait in the file.
        self._blankets: list[tuple[int, int, str]] = []

    @contextmanager
    def _item(self, kind: Kind, node: Node, *bindings: str, traits: int = 0) -> Iterator[f.Definition]:
        name = node.child_by_field_name("name") or node.children[0]
        with self.defining(kind, name, node, binding=None, traits=traits) as definition:
            value = self.defined
            if definition.doc and follows_inner_doc(node):
                definition.doc = ""
            self.type_parameters(node)
            yield definition
        for binding in dict.fromkeys(bindings):
            self.publish(node, binding, value)

    def _on_function_item(self, node: Node) -> int:
        body, written = node.child_by_field_name("body"), field_parts(node, "parameters")
        receiver = next((parameter for parameter in written[:2] if _is_receiver(parameter)), None)
        traits = Trait.DECORATED * any(attribute_name(text) not in _PLAIN_ATTRIBUTES for text in self.attributes)
        if self.frame.holds_members:
            traits |= self._method_traits | Trait.STATIC * (receiver is None) | Trait.ABSTRACT * (body is None)
        binding = value_name(_own_name(node))
        is_hidden = traits & Trait.OVERRIDING and self._is_out_of_reach(node, receiver)
        with self._item("function", node, *([] if is_hidden else [binding]), traits=traits) as definition:
            definition.binding = binding
            if receiver is not None:
                declared = receiver.child_by_field_name("type")
                self.declare(value_name("self"), self.visit(declared) if declared else self.frame.this)
            for parameter in written:
                if parameter.type == "parameter" and parameter != receiver:
                    self.typed_parameter(parameter)
            result = self.visit_field(node, "return_type") if child_of(node, "->") else self.builtin(f.TUPLE)
            is_async = child_of(child_of(node, "function_modifiers"), "async") is not None
            self.returns(result)
            self.visit_expecting(body, result)
            self.returns(self.builtin("Future", result) if is_async else result)
            if self.frame.function:
                self.frame.function.returned.clear()
        return UNKNOWN

    _on_function_signature_item = _on_function_item

    def _is_out_of_reach(self, method: Node, receiver: Node | None) -> bool:
        """Whether a call on the type that names this method of a trait means another method."""
        extended = self.scope.extended
        if extended in POINTERS and receiver is not None and "Pin<" in text_of(receiver):
            return not self.is_declared(extended)  # It needs a pointer to the pointer.
        # A method that only calls its own name shows that the type has one of its own, even a type from outside.
        body, name = field_parts(method, "body"), _own_name(method)
        ways = (f"self.{name}(", f"Self::{name}(", f"{extended}::{name}(")
        block = method.parent and method.parent.parent
        trait = block and block.child_by_field_name("trait")
        is_overloaded = trait is None or trait.type == "generic_type" or name_of(last_name(trait)) in IMPLICIT_TRAITS
        return len(body) == 1 and text_of(body[0]).startswith(ways) and not is_overloaded

    def typed_parameter(self, node: Node) -> None:
        self.match(node.child_by_field_name("pattern"), self.parameter(None, node.child_by_field_name("type")))

    def _on_struct_item(self, node: Node) -> int:
        name, body = _own_name(node), node.child_by_field_name("body")
        is_constructor = body is None or body.type == "ordered_field_declaration_list"
        is_projected = self.has_attribute("pin_project") or self.wrapping_macro == "pin_project"
        with self._item("struct", node, name, value_name(name) if is_constructor else name):
            self._open_type()
            fields = self._bind_fields(name, body)
            for field, value, _ in fields:
                self.bind(field, value)
            if is_projected:
                self._projection(fields)
        return UNKNOWN

    def _projection(self, fields: Sequence[_Field]) -> None:
        """The method that `pin_project` adds gives the same fields, with the marked ones pinned."""
        with self.contents() as projection:
            for name, value, is_pinned in fields:
                self.bind(name, self.builtin("Pin", value) if is_pinned else value)
        self.bind(value_name("project"), self.builtin(f.FUNCTION, projection))

    _on_union_item = _on_struct_item

    def _on_enum_item(self, node: Node) -> int:
        with self._item("enum", node, _own_name(node)):
            self._open_type()
            for variant in field_parts(node, "body"):
                if variant.type == "enum_variant":
                    name, body = _own_name(variant), variant.child_by_field_name("body")
                    self.bind(name, self.defined if body else self.instance(self.defined))
                    self._bind_fields(name, body)
                    self.visit_field(variant, "value")
        return UNKNOWN

    def _open_type(self) -> None:
        self.open_members()
        self.declare("Self", self.add(f.TypeOf(self.frame.this)))

    def _bind_fields(self, variant: str, body: Node | None) -> list[_Field]:
        """Bind the fields as patterns find them. Of two with one name, the one that is built counts."""
        fields: dict[str, _Field] = {}
        for position, type_ in enumerate(body.children_by_field_name("type") if body else ()):
            fields[str(position)] = _Field(str(position), self.visit(type_), is_pinned=False)
        for node, attributes in with_attributes(body) if body else ():
            if node.type == "field_declaration":
                field = _Field(_own_name(node), self.visit_field(node, "type"), "pin]" in attributes)
                if field.name not in fields or self.is_built(attributes):
                    fields[field.name] = field
        for field in fields.values():
            self.bind(payload_name(variant, field.name), field.value)
        return list(fields.values())

    def _on_type_item(self, node: Node) -> int:
        name = _own_name(node)
        if self.frame.holds_members:
            known = self.frame.locals.get(f"Self::{name}")
            self.bind(name, (known and known.value) or UNKNOWN)
            return UNKNOWN
        with self._item("type", node, name) as definition:
            definition.returns = self.visit_field(node, "type")
        return UNKNOWN

    def _on_associated_type(self, node: Node) -> int:
        self.bind(_own_name(node), self.add(f.TypeOf(self.bounds(field_parts(node, "bounds")))))
        return UNKNOWN

    def _on_const_item(self, node: Node) -> int:
        value = self.visit_field(node, "type")
        with self.block():
            self.visit_expecting(node.child_by_field_name("value"), value)
        is_per_thread = self.wrapping_macro.endswith("thread_local")
        self.publish(node, value_name(_own_name(node)), self.builtin("LocalKey", value) if is_per_thread else value)
        return UNKNOWN

    _on_static_item = _on_const_item

    def _on_foreign_mod_item(self, node: Node) -> int:
        return self.statements(node.child_by_field_name("body") or node.children[0])

    def _on_trait_item(self, node: Node) -> int:
        with self._item("interface", node, _own_name(node)) as definition:
            self._traits[definition.name] = definition.scope
            self.declare("Self", self.add(f.TypeOf(self.add(f.Receiver(definition.scope)))))
            bases = type_parts(field_parts(node, "bounds"))
            definition.bases = tuple(self.visit_as(Relation.INHERITS, base, last_name(base)) for base in bases)
            self.open_members()
            self._members(node, 0)
        return UNKNOWN

    def _on_impl_item(self, node: Node) -> int:
        type_, trait = node.child_by_field_name("type") or node.children[0], node.child_by_field_name("trait")
        trait_name = name_of(last_name(trait)) if trait else ""
        with self.extension(_extended_name(type_)) as scope:
            self.type_parameters(node)
            scope.extends = self.visit(type_)
            self.declare("Self", self.add(f.TypeOf(scope.extends)))
            associated = self._associated_types(node)
            base = self.visit(trait)
            if scope.extended in (scope.generics or ()):
                self._blanket(node, scope, trait_name)
            elif base and not child_of(node, "!"):
                held = associated.get(ASSOCIATED_TYPES.get(trait_name, ""))
                is_standard = held is not None and trait is not None and trait_name not in self._traits
                scope.bases = (self._holding(base, held) if is_standard and held else base,)
            self.open_members()
            traits = Trait.OVERRIDING | Trait.IMPLICIT * (trait_name in IMPLICIT_TRAITS) if trait else Trait.FINAL
            self._members(node, traits)
        return UNKNOWN

    def _associated_types(self, node: Node) -> dict[str, int]:
        found = {}
        for item in field_parts(node, "body"):
            if item.type == "type_item":
                with self.block():
                    found[_own_name(item)] = value = self.visit_field(item, "type")
                self.declare(f"Self::{_own_name(item)}", self.add(f.TypeOf(value)))
        return found

    def _holding(self, trait: int, associated: int) -> int:
        """The library takes an associated type, as in `Iterator<Item = T>`, for a type argument."""
        written = self.facts.expressions[trait]
        is_bare = type(written) is f.InstanceOf and type(self.facts.expressions[written.type]) is not f.Applied
        return self.instance(written.type, (associated,)) if type(written) is f.InstanceOf and is_bare else trait

    def _blanket(self, node: Node, scope: f.Scope, trait_name: str) -> None:
        """`impl<T: Read> ReadExt for T` adds the methods of `ReadExt` to whatever is `Read`."""
        parameter, scope.extended = scope.extended, ""
        clauses = field_parts(node, "type_parameters") + parts_of(child_of(node, "where_clause") or node.children[0])
        written = [
            name_of(last_name(bound))
            for clause in clauses
            if text_of(clause.children[0] if clause.child_count else clause) == parameter
            for bound in type_parts(field_parts(clause, "bounds"))
        ]
        names = [name for name in written if name not in PLAIN_TRAITS] or written
        if names and trait_name not in names:
            position = self.new_scope(self.frame.lookup)
            added = self.facts.scopes[position]
            added.extends, added.extended = (scope.generics or {})[parameter], names[0]
            self._blankets.append((position, self.frame.scope, trait_name))

    def _members(self, node: Node, traits: int) -> None:
        outer, self._method_traits = self._method_traits, traits
        if body := node.child_by_field_name("body"):
            self.statements(body)
        self._method_traits = outer

    def finish(self) -> f.Facts:
        facts = super().finish()
        for position, implementation, trait_name in self._blankets:
            provided = facts.scopes[self._traits[trait_name]].bindings if trait_name in self._traits else {}
            facts.scopes[position].bindings = provided | facts.scopes[implementation].bindings
        return facts


def _own_name(item: Node) -> str:
    return name_of(item.child_by_field_name("name") or item.children[0])


def _is_receiver(parameter: Node) -> bool:
    pattern = parameter.child_by_field_name("pattern")
    return parameter.type == "self_parameter" or (pattern is not None and pattern.type == "self")


def _extended_name(type_: Node) -> str:
    while type_.type in ("reference_type", "bounded_type") and (parts := type_parts(parts_of(type_))):
        type_ = parts[-1 if type_.type == "reference_type" else 0]
    if type_.type == "pointer_type":
        return "pointer"
    return _NAMELESS_TYPES.get(type_.type) or name_of(last_name(type_))
