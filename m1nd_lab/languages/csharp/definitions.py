"""C#'s namespaces, types and members."""

import re
from contextlib import ExitStack

from tree_sitter import Node

from m1nd_lab.graph.model import Kind, Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.csharp.expressions import modifiers_of
from m1nd_lab.languages.csharp.statements import Statements
from m1nd_lab.languages.csharp.types import NAMES, method_name, name_of, split_name, steps_of, type_name
from m1nd_lab.languages.directives import parse_decided
from m1nd_lab.languages.facts import UNKNOWN, extension_name
from m1nd_lab.languages.trees import child_of, field_parts, line_of, parts_of, text_of

_KINDS: dict[str, Kind] = {"struct": "struct", "enum": "enum", "interface": "interface"}
_GLOBAL_USINGS = "<usings>"
_ARROW = "arrow_expression_clause"
_DEEPEST_NAMESPACE = 30
_DEFINED = re.compile(r"^[ \t\ufeff]*#[ \t]*define[ \t]+(\w+)", re.MULTILINE)
_OTHER_DIRECTIVES = re.compile(
    r"^[ \t\ufeff]*#[ \t]*(?:define|undef|region|endregion|pragma|nullable|warning|error|line)\b.*", re.MULTILINE
)
_CURRENT_PLATFORM = re.compile(r"NET|NETCOREAPP|NET(?:COREAPP)?\d_\d_OR_GREATER|NET\d\d_\d_OR_GREATER|DEBUG|TRACE")
_PLATFORM_CHECK = re.compile(r"#[ \t]*if\b.{0,200}\b(?:NET(?:\d|STANDARD|CORE|FX|FRAMEWORK|\b)|PORTABLE|SILVERLIGHT)")
_DELEGATE = re.compile(r"(?:\w+\.)*(?:delegate|Action|Predicate|\w*(?:Handler|Callback|Delegate|Func))\b")
_PLAIN_ATTRIBUTES = re.compile(r"\[(?:return:|(?:Obsolete|MethodImpl|Pure|SuppressMessage|Conditional|Debugger))")


class CSharp(Statements):
    grammar = "csharp"
    implicit_receiver = True

    def __init__(self) -> None:
        super().__init__()
        self.scope.namespace = ""
        self.wildcard(self.qualified([_GLOBAL_USINGS]))
        self._left_out: set[int] = set()
        self._names_a_platform = False

    @classmethod
    def extract(cls, content: str) -> f.Facts:
        walker, defined = cls(), set(_DEFINED.findall(content))
        root, walker._left_out = parse_decided(
            cls.grammar,
            _OTHER_DIRECTIVES.sub("", content),
            lambda symbol: symbol in defined or bool(_CURRENT_PLATFORM.fullmatch(symbol)),
        )
        walker._names_a_platform = bool(walker._left_out and _PLATFORM_CHECK.search(content))
        return walker.walk(root)

    @property
    def _is_stand_in(self) -> bool:
        """What only another platform builds often stands in for a standard name, and must not take its place."""
        return self.is_variant and self._names_a_platform

    def signature_of(self, node: Node) -> str:
        parts = [part for part in node.children if part.type != "attribute_list" and not part.is_extra] or [node]
        body = child_of(node, "block", _ARROW, "accessor_list") or node.child_by_field_name("body")
        start, end = parts[0].start_byte - node.start_byte, (body or node.children[-1]).start_byte - node.start_byte
        return " ".join((node.text or b"")[start:end][:1000].decode(errors="replace").split())[: f.LONGEST_SIGNATURE]

    def _on_compilation_unit(self, node: Node) -> int:
        with ExitStack() as stack:
            for part in parts_of(node):
                if part.type == "file_scoped_namespace_declaration" and len(self.frames) == 1:
                    stack.enter_context(self.namespace(_dotted(part)))
                    self._members(parts_of(part)[1:])
                else:
                    self._members([part])
        return UNKNOWN

    def _on_namespace_declaration(self, node: Node) -> int:
        with self.namespace(_dotted(node)):
            self._members(field_parts(node, "body"))
        return UNKNOWN

    def _members(self, nodes: list[Node]) -> None:
        for node in nodes:
            name = node.child_by_field_name("name") or node
            with self.variant(line_of(name) in self._left_out):
                self.visit(node)

    def _on_using_directive(self, node: Node) -> int:
        if not child_of(node, "global"):
            self._using(node)
            return UNKNOWN
        # Of several files' global usings, a file sees the nearest, which are its own project's.
        with self.contents() as usings:
            self._using(node)
        self.bind(_GLOBAL_USINGS, usings)
        return UNKNOWN

    def _using(self, node: Node) -> None:
        alias, target = node.child_by_field_name("name"), (parts_of(node) or [node])[-1]
        steps = [split_name(step) for step in steps_of(target) if step.text != b"global"]
        if target.type not in NAMES or not steps:
            value = self.add(f.TypeOf(self.type_value(target))) if alias else UNKNOWN
        else:
            path = [type_name(name_of(name), len(types)) if types else name_of(name) for name, types in steps]
            value = self.use(self.qualified(path), steps[-1][0], Relation.IMPORTS)
            value = self.applied(value, self.type_values(steps[-1][1]))
            # Inside a namespace, the name may be relative to it or to any around it.
            around = (self.scope.namespace or "").split(".")
            for depth in range(len(around), 0, -1) if around[0] and not alias else ():
                self.wildcard(self.qualified([*around[:depth], *path]))
        if alias is None:
            self.wildcard(value)
        for binding in (name_of(alias), type_name(name_of(alias), 0)) if alias else ():
            (self.bind_import if self.scope.namespace is not None else self.bind)(binding, value)

    def _on_class_declaration(self, node: Node) -> int:
        name, keyword = node.child_by_field_name("name") or node.children[0], child_of(node, *_KINDS)
        kind, is_partial = _KINDS[keyword.type] if keyword else "class", "partial" in modifiers_of(node)
        arity, outer = len(_type_parameters(node)), self.frame
        binding = type_name(name_of(name), arity)
        is_private = "file" in modifiers_of(node) or self._is_stand_in
        with self.defining(
            kind, name, node, binding=binding, traits=Trait.PARTIAL * is_partial, is_private=is_private
        ) as definition:
            if not arity:
                self.bind(name_of(name), self.defined, scope=outer.scope, is_private=is_private)
            self._header(node)
            definition.bases = (self.builtin("Enum"),) if kind == "enum" else self._bases(node)
            if is_partial:
                self.scope.extends = self.instance(self.add(f.Name(outer.lookup, binding)))
                self.scope.extended, self.scope.bases = definition.name, definition.bases
            self.open_members()
            self._body(node)
            if kind in ("struct", "enum") and not is_partial and not self.is_bound("Value", definition.scope):
                # A nullable value is taken for the value itself.
                self.bind("Value", self.instance(self.defined))
        return UNKNOWN

    _on_record_declaration = _on_struct_declaration = _on_class_declaration
    _on_interface_declaration = _on_enum_declaration = _on_class_declaration

    def _bases(self, node: Node) -> tuple[int, ...]:
        bases, listed = [], child_of(node, "base_list")
        for part in parts_of(listed) if listed else ():
            base = part.child_by_field_name("type") or part
            if base.type in NAMES:
                self.as_type(base)
                bases.append(self.visit_as(Relation.INHERITS, base, split_name(base)[0]))
        return tuple(bases)

    def _body(self, node: Node) -> None:
        members, outer = field_parts(node, "body"), self.named_as_their_types
        self.named_as_their_types = {
            text_of(name)
            for member in members
            if (name := member.child_by_field_name("name")) and (type_ := member.child_by_field_name("type"))
            if text_of(type_).rstrip("?") == text_of(name)
        }
        primary = child_of(node, "parameter_list")
        with self.closure(node) as constructor:
            self.declare_parameters(primary)
            listed = child_of(node, "base_list")
            if arguments := child_of(child_of(listed, "primary_constructor_base_type") or listed, "argument_list"):
                self.invoke(self.member(self.super_(), f.NEW), None, arguments)
        self._members(members)
        for position, (parameter, value) in enumerate(zip(constructor.names, constructor.parameters, strict=True)):
            self.bind(str(position), value)
            if not self.is_bound(parameter, self.frame.scope):
                self.bind(parameter, value)
        if primary:
            self.bind(f.NEW, self.defined)
        self.named_as_their_types = outer

    def _on_enum_member_declaration(self, node: Node) -> int:
        self.bind(name_of(node.child_by_field_name("name") or node), self.instance(self.defined))
        return self.visit_field(node, "value")

    def _on_delegate_declaration(self, node: Node) -> int:
        name, arity = node.child_by_field_name("name") or node.children[0], len(_type_parameters(node))
        with self.defining("type", name, node, binding=type_name(name_of(name), arity)) as definition:
            self._header(node)
            with self.closure(node) as function:
                self.declare_parameters(node.child_by_field_name("parameters"))
                self.returns(self.type_value(node.child_by_field_name("type")))
            definition.returns = self.function_value(function)
        return UNKNOWN

    def _header(self, node: Node) -> None:
        self.visit_all(child for child in node.children if child.type == "attribute_list")
        for name in _type_parameters(node):
            self.type_parameter(type_name(name, 0))
            self.declare(name, self.lookup(type_name(name, 0)))
        for clause in node.children:
            if clause.type == "type_parameter_constraints_clause" and (parts := parts_of(clause)):
                bounds = [self.type_value(type_) for part in parts[1:] if (type_ := part.child_by_field_name("type"))]
                self.type_parameter(type_name(name_of(parts[0]), 0), self.either(bounds))

    def _on_field_declaration(self, node: Node) -> int:
        self.visit_all(child for child in node.children if child.type == "attribute_list")
        declaration = child_of(node, "variable_declaration") or node
        written = declaration.child_by_field_name("type")
        declared = self.type_value(written)
        for declarator in declaration.children:
            if declarator.type == "variable_declarator":
                self.visit_expecting(declarator.children[-1] if child_of(declarator, "=") else None, declared)
                name = name_of(declarator.children[0])
                self.bind(name, declared)
                if child_of(node, "event") or _is_delegate(written):
                    self.bind(method_name(name), declared)
        return UNKNOWN

    _on_event_field_declaration = _on_field_declaration

    def _on_property_declaration(self, node: Node) -> int:
        is_indexer, written = node.type == "indexer_declaration", node.child_by_field_name("type")
        name = node.child_by_field_name("name") or child_of(node, "this") or node.children[0]
        accessors, value = field_parts(node, "accessors"), node.child_by_field_name("value")
        traits = self._traits(node) | (Trait.IMPLICIT if is_indexer else Trait.PROPERTY)
        with self.defining("function", name, node, binding=None, traits=traits) as definition:
            self._header(node)
            self._publish(node, definition, [f.INDEX if is_indexer else name_of(name)])
            self.declare_parameters(node.child_by_field_name("parameters"))
            self.returns(declared := self.type_value(written))
            if _is_delegate(written):
                self.bind(method_name(name_of(name)), declared, scope=definition.holder)
            self.visit_expecting(value, declared)
            for accessor in accessors:
                with self.block():
                    if not child_of(accessor, "get"):
                        self.declare("value", declared)
                    self.search(accessor)
        return UNKNOWN

    _on_indexer_declaration = _on_event_declaration = _on_property_declaration

    def _on_arrow_expression_clause(self, node: Node) -> int:
        return self.returned(node.children[-1])

    def _on_method_declaration(self, node: Node) -> int:
        name, bindings, traits = self._method_identity(node)
        with self.defining("function", name, node, binding=None, traits=self._traits(node) | traits) as definition:
            self._header(node)
            self._publish(node, definition, bindings)
            self.declare_parameters(node.child_by_field_name("parameters"))
            result = node.child_by_field_name("returns") or node.child_by_field_name("type")
            declared = self.type_value(result) or self.builtin("Void")
            is_async = "async" in modifiers_of(node)
            self.returns(self.add(f.Operated(declared, f.AWAIT)) if is_async else declared)
            initializer = child_of(node, "constructor_initializer")
            if keyword := child_of(initializer, "this", "base"):
                self.invoke(self.member(self.visit(keyword), f.NEW), keyword, child_of(initializer, "argument_list"))
            self.visit_field(node, "body")
            self.returns(declared)
        return UNKNOWN

    _on_constructor_declaration = _on_destructor_declaration = _on_local_function_statement = _on_method_declaration
    _on_operator_declaration = _on_conversion_operator_declaration = _on_method_declaration

    def _method_identity(self, node: Node) -> tuple[Node | str, list[str], int]:
        """A method's name, the names that it is bound by, and its traits."""
        name = node.child_by_field_name("name")
        if name is None:
            operator = node.child_by_field_name("operator") or node.child_by_field_name("type")
            bindings = [f.CONVERT] if child_of(node, "implicit") else []
            return f"operator {text_of(operator) if operator else ''}", bindings, Trait.IMPLICIT
        if node.type == "destructor_declaration":
            return f"~{name_of(name)}", [], Trait.IMPLICIT | Trait.FINAL
        if node.type == "constructor_declaration":
            is_static = "static" in modifiers_of(node)
            return name, [] if is_static else [f.NEW], Trait.CONSTRUCTOR | Trait.FINAL | Trait.IMPLICIT * is_static
        generics, parameters = _type_parameters(node), node.child_by_field_name("parameters") or name
        bindings = [method_name(name_of(name), len(generics))]
        # A call can leave out the type arguments only if the parameters tell them all.
        if set(generics) <= set(re.findall(r"\w+", text_of(parameters))):
            bindings += [method_name(name_of(name)), name_of(name)]
        return name, list(dict.fromkeys(bindings)), 0

    def _traits(self, node: Node) -> int:
        modifiers = modifiers_of(node)
        is_in_interface = self.owner != f.FILE and self.facts.definitions[self.owner].kind == "interface"
        is_seen = is_in_interface or modifiers & {"public", "protected", "internal"}
        is_explicit = child_of(node, "explicit_interface_specifier") is not None
        attributes = (text_of(child) for child in node.children if child.type == "attribute_list")
        has_body = child_of(node, "block", _ARROW) is not None
        return int(
            Trait.STATIC * ("static" in modifiers)
            | Trait.FINAL
            * bool(not (is_seen or is_explicit) or (modifiers & {"static", "new"} and not is_in_interface))
            | Trait.ABSTRACT * ("abstract" in modifiers or (is_in_interface and not has_body))
            | Trait.OVERRIDING * ("override" in modifiers or is_explicit)
            | Trait.DECORATED * any(not _PLAIN_ATTRIBUTES.match(attribute) for attribute in attributes)
        )

    def _publish(self, node: Node, definition: f.Definition, bindings: list[str]) -> None:
        """Bind the member being walked. One that names the interface that it implements is reached only through it."""
        definition.binding = bindings[0] if bindings else ""
        if interface := child_of(node, "explicit_interface_specifier"):
            definition.bases = (self.type_value(interface.named_child(0)),)
            definition.suffix = "".join(text_of(interface).split()).rstrip(".")
            return
        is_declaration = (
            "partial" in modifiers_of(node) and node.children[-1].type == ";" and not child_of(node, _ARROW)
        )
        definition.traits |= Trait.VARIANT * is_declaration
        is_top_level = self.facts.scopes[definition.holder].namespace is not None
        with self.variant(is_declaration):
            for binding in bindings:
                self.bind(binding, self.defined, scope=definition.holder, is_private=is_top_level)
        first = child_of(node.child_by_field_name("parameters"), "parameter")
        if first is not None and "this" in modifiers_of(first):
            namespace = self.facts.scopes[definition.holder].parent
            for binding in bindings[:2] if namespace >= 0 else ():
                for scope in (namespace, definition.holder) if binding.endswith("()") else ():
                    self.bind(extension_name(binding), self.defined, scope=scope, is_private=self._is_stand_in)


def _dotted(namespace: Node) -> str:
    return ".".join(map(name_of, steps_of(namespace.child_by_field_name("name"))[:_DEEPEST_NAMESPACE])) or "?"


def _type_parameters(node: Node) -> list[str]:
    listed = child_of(node, "type_parameter_list")
    return [name_of(part.child_by_field_name("name") or part) for part in parts_of(listed)] if listed else []


def _is_delegate(type_: Node | None) -> bool:
    """Whether a member of this type is likely to be called. Any other must not hide a method of its name."""
    return type_ is not None and bool(_DELEGATE.match(text_of(type_)))
