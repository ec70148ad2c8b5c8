"""Swift's imports, types, extensions and members."""

import re
from itertools import pairwise, takewhile

from tree_sitter import Node

from m1nd_lab.graph.model import Kind, Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.directives import parse_decided
from m1nd_lab.languages.facts import UNKNOWN, method_name
from m1nd_lab.languages.idioms import modifiers_of, name_of
from m1nd_lab.languages.scoping import Function
from m1nd_lab.languages.swift.dialect import in_older_syntax
from m1nd_lab.languages.swift.expressions import value_name
from m1nd_lab.languages.swift.library import GENERICS, RAW_TYPES, canonical, payload_name
from m1nd_lab.languages.swift.modules import OWN_MODULE
from m1nd_lab.languages.swift.statements import Statements
from m1nd_lab.languages.swift.types import separated, tokens_of, type_after
from m1nd_lab.languages.trees import child_of, field_parts, line_of, parts_of, text_of

_KINDS: dict[str, Kind] = {"struct": "struct", "enum": "enum", "protocol": "interface"}
# The code is read as a current compiler builds it for an iPhone.
_HOLDS = re.compile(
    r"DEBUG|os\(iOS\)|arch\(arm64\)|(?:swift|compiler)\(\s*>.*|has\w+\(.*|_runtime\(_ObjC\)"
    r"|canImport\((?!Glibc|Musl|WinSDK|ucrt|CRT|Android|Bionic|WASI|AppKit|Cocoa|WatchKit|Foundation\w).*"
)
_CALLED_FROM_OUTSIDE = re.compile(r"@(?!discardableResult|inlin|usableFromInline|available|MainActor|\w*Builder|_)")
_CLOSURE_ALIAS = re.compile(r"(?:Handler|Callback|Closure|Block|Completion)\b")
_STANDARD_TYPE = re.compile(r"(?:UI|NS|CG|CA)[A-Z][a-z]")
_GIVEN = {"didset_clause": "oldValue"}
_SPECIAL: dict[str, tuple[str, int]] = {
    "init": (f.NEW, Trait.CONSTRUCTOR | Trait.FINAL),
    "deinit": ("deinit", Trait.IMPLICIT | Trait.FINAL),
    "subscript": (f.INDEX, Trait.IMPLICIT),
}


class Swift(Statements):
    grammar = "swift"
    implicit_receiver = True

    def __init__(self) -> None:
        super().__init__()
        self.scope.namespace = OWN_MODULE
        self.wildcard(self.add(f.Import(OWN_MODULE)))
        self._left_out: set[int] = set()
        self._private_extensions: set[int] = set()
        self._functions: list[tuple[str, int, int, bool]] = []

    @classmethod
    def extract(cls, content: str) -> f.Facts:
        walker = cls()
        root, walker._left_out = parse_decided(cls.grammar, content, _holds)
        if root.has_error and (older := in_older_syntax(content)) != content:
            root, walker._left_out = parse_decided(cls.grammar, older, _holds)
        return walker.walk(root)

    def finish(self) -> f.Facts:
        for name, function, scope, is_private in self._functions:
            if not self.is_bound(name, scope):
                self.bind(value_name(name), function, scope=scope, is_private=is_private)
        facts = super().finish()
        module = facts.scopes[f.MODULE_SCOPE]
        facts.scopes.append(f.Scope(f.MODULE_SCOPE, bindings=module.bindings, namespace="", private=module.private))
        return facts

    def _members(self, nodes: list[Node]) -> None:
        for node in nodes:
            with self.variant(line_of(node) in self._left_out):
                self.visit(node)

    def _on_source_file(self, node: Node) -> int:
        self._members(parts_of(node))
        return UNKNOWN

    def _on_import_declaration(self, node: Node) -> int:
        if path := parts_of(child_of(node, "identifier") or node):
            module = self.use(self.add(f.Import(text_of(path[0]))), path[0], Relation.IMPORTS)
            self.wildcard(module)
        return UNKNOWN

    def _is_private(self, node: Node) -> bool:
        """Whether only this file sees a name."""
        is_local = self.frame is not self.frames[0] and self.frame.scope == f.MODULE_SCOPE
        # Another platform's stand-in for a standard type must not take its place.
        name = node.child_by_field_name("name") or node.children[0]
        is_stand_in = self.is_variant and name.type == "type_identifier" and bool(_STANDARD_TYPE.match(text_of(name)))
        return is_local or is_stand_in or self.frame.scope in self._private_extensions or _is_marked_private(node)

    def _on_class_declaration(self, node: Node) -> int:
        keyword, name = node.child_by_field_name("declaration_kind") or node, node.child_by_field_name("name")
        if name is None:
            return self.search(node)
        if keyword.type == "extension":
            return self._extension(node, name)
        kind, is_private = _KINDS.get(keyword.type, "class"), self._is_private(node)
        with self.defining(kind, name, node, binding=name_of(name), is_private=is_private) as definition:
            self.bind(method_name(name_of(name)), self.defined, scope=definition.holder, is_private=is_private)
            self._header(node)
            bases = _bases(node)
            if kind == "enum" and bases and text_of(bases[0]) in RAW_TYPES:
                self.bind("rawValue", self.builtin(text_of(bases.pop(0))))
            if any(base.text == b"CaseIterable" for base in bases):
                self.bind("allCases", self.builtin(f.ARRAY, self.instance(self.defined)))
            definition.bases = tuple(self.visit_as(Relation.INHERITS, base, _last_name(base)) for base in bases)
            for generic in self.scope.generics or ():
                self.bind(generic, self.lookup(generic))  # For its extensions.
            self.open_members()
            self._members(field_parts(node, "body"))
            if kind == "struct" and not self.is_bound(f.NEW, definition.scope):
                self.bind(f.NEW, self.defined)  # The memberwise initialiser.
        return UNKNOWN

    _on_protocol_declaration = _on_class_declaration

    def _extension(self, node: Node, written: Node) -> int:
        names = [name_of(part) for part in written.children if part.type == "type_identifier"]
        name = ".".join(names) or ("Array" if written.type == "array_type" else "Dictionary")
        with self.extension(name) as scope:
            scope.extended = canonical(name).rpartition(".")[2]
            if _is_marked_private(node):
                self._private_extensions.add(self.frame.scope)
            for generic in GENERICS.get(name, ()):
                self.type_parameter(generic)
            self._constraints(node)
            if scope.generics and names and not child_of(written, "type_arguments"):
                items = [self.instance(self.lookup(generic)) for generic in scope.generics]
                scope.extends = self.instance(self.named_type(written), items)
            else:
                scope.extends = self.visit(written)
            if name == "Optional":
                scope.extends = self.builtin(name)
            scope.bases = tuple(self.visit_all(_bases(node)))
            self.open_members()
            self._members(field_parts(node, "body"))
        return UNKNOWN

    def _header(self, node: Node) -> None:
        self.visit(child_of(node, "modifiers"))
        listed = child_of(node, "type_parameters")
        written = [(name, part) for part in (listed.children if listed else ()) if (name := _last_name(part))]
        for name, _ in written:
            self.type_parameter(name_of(name))
        for name, parameter in written:
            self.type_parameter(name_of(name), self.visit(type_after(parameter, ":")))
        self._constraints(node)

    def _constraints(self, node: Node) -> None:
        for clause in parts_of(child_of(node, "type_constraints") or node):
            constraint = clause.named_child(0) if clause.type == "type_constraint" else None
            if constraint is None or not (parts := parts_of(constraint)):
                continue
            name, bound = text_of(parts[0]), self.visit(parts[-1])
            if name in (self.scope.generics or ()):
                self.type_parameter(name, bound)
            elif name == "Self":
                self.wildcard(bound)
            elif name.isidentifier():
                self.declare(name, self.add(f.TypeOf(bound)))

    def _on_typealias_declaration(self, node: Node) -> int:
        name, is_private = child_of(node, "type_identifier") or node, self._is_private(node)
        with self.defining("type", name, node, is_private=is_private) as definition:
            self.bind(method_name(name_of(name)), self.defined, scope=definition.holder, is_private=is_private)
            self._header(node)
            aliased = type_after(node, "=")
            is_composed = aliased is not None and aliased.type == "protocol_composition_type"
            definition.returns = self._composed(aliased) if aliased and is_composed else self.visit(aliased)
        return UNKNOWN

    def _composed(self, node: Node) -> int:
        """A type that has the members of several, and can be inherited from."""
        with self.contents() as composed:
            for part in self.visit_all(parts_of(node)):
                self.wildcard(part)
        return composed

    def _on_associatedtype_declaration(self, node: Node) -> int:
        name = child_of(node, "type_identifier") or node
        self.bind(name_of(name), self.add(f.TypeOf(self.visit(type_after(node, ":")))))
        return UNKNOWN

    def _on_enum_entry(self, node: Node) -> int:
        for name, following in pairwise([*tokens_of(node), node]):
            if name.type != "simple_identifier":
                continue
            if following.type != "enum_type_parameters":
                self.bind(name_of(name), self.instance(self.defined))
                continue
            items = [list(takewhile(lambda t: t.type != "=", run)) for run in separated(tokens_of(following)[1:-1])]
            held = self.visit_all(run[-1] for run in items if run)
            self.bind(payload_name(name_of(name)), self.builtin(f.FUNCTION, UNKNOWN, *held))
            self.bind(method_name(name_of(name)), self.defined)
        return UNKNOWN

    def _on_property_declaration(self, node: Node) -> int:
        tokens = tokens_of(node)
        start = next((position for position, token in enumerate(tokens) if token.type == "pattern"), len(tokens))
        for run in separated(tokens[start:]):
            parts = {part.type: part for part in run}
            name = child_of(run[0], "simple_identifier")
            if name and (body := parts.get("computed_property") or parts.get("protocol_property_requirements")):
                self._computed(node, name, parts.get("type_annotation"), body)
                continue
            self.visit(child_of(node, "modifiers"))
            declared = self.visit(parts.get("type_annotation"))
            initial = next((after for token, after in pairwise(run) if token.type == "="), None)
            value = self.visit_expecting(initial, declared)
            value = declared or value
            if name and (self.frame.holds_members or self.frame is self.frames[0]):
                self.bind(name_of(name), value, is_private=self._is_private(node))
                if _is_closure(parts.get("type_annotation")) or (initial and initial.type == "lambda_literal"):
                    self.bind(method_name(name_of(name)), value, is_private=self._is_private(node))
            else:
                self.match(run[:1], value, is_binding=True)
            self._accessors(parts.get("willset_didset_block"), value)
        return UNKNOWN

    _on_protocol_property_declaration = _on_property_declaration

    def _computed(self, node: Node, name: Node, annotation: Node | None, body: Node) -> None:
        traits, is_private = self._traits(node) | Trait.PROPERTY, self._is_private(node)
        with self.defining("function", name, node, binding=name_of(name), traits=traits, is_private=is_private) as made:
            self.visit(child_of(node, "modifiers"))
            self.returns(declared := self.visit(annotation))
            if _is_closure(annotation):
                self.bind(method_name(name_of(name)), declared, scope=made.holder, is_private=is_private)
            self.function_body(body)
            self._accessors(body, declared)

    def _accessors(self, body: Node | None, value: int) -> None:
        for accessor in parts_of(body) if body else ():
            if accessor.type == "computed_getter":
                self.function_body(accessor)
            elif accessor.type != "statements":
                with self.block():
                    given = child_of(accessor, "simple_identifier")
                    self.declare(name_of(given) if given else _GIVEN.get(accessor.type, "newValue"), value)
                    self.visit(child_of(accessor, "statements"))

    def _on_function_declaration(self, node: Node) -> int:
        name = child_of(node, "init", "deinit", "subscript") or node.child_by_field_name("name") or node.children[0]
        binding, traits = _SPECIAL.get(name.type, (method_name(name_of(name)), 0))
        if name.type not in _SPECIAL and name.type != "simple_identifier":
            traits = Trait.IMPLICIT
        outer, is_private = self.frame, self._is_private(node)
        is_local = binding in outer.locals
        traits |= self._traits(node)
        with self.defining(
            "function", name, node, binding=None if is_local else binding, traits=traits, is_private=is_private
        ):
            if is_local:
                self.declare(binding, self.defined, frame=outer)
            elif name.type == "simple_identifier":
                self._functions.append((name_of(name), self.defined, outer.scope, is_private))
            self._header(node)
            self._parameters(node)
            self.returns(declared := self.visit(type_after(node, "->")) or self.builtin("Void"))
            accessors = child_of(node, "computed_property")
            self.function_body(accessors or child_of(node, "function_body"))
            self._accessors(accessors, declared)
        return UNKNOWN

    _on_protocol_function_declaration = _on_subscript_declaration = _on_function_declaration
    _on_init_declaration = _on_deinit_declaration = _on_function_declaration

    def _parameters(self, node: Node) -> None:
        tokens, function = tokens_of(node), self.frame.function or Function()
        for position, parameter in enumerate(tokens):
            names = [name_of(part) for part in parameter.children if part.type == "simple_identifier"]
            if parameter.type != "parameter" or not names:
                continue
            after = tokens[position + 1 : position + 3]
            default = after[1] if len(after) == 2 and after[0].type == "=" else None
            value = self.parameter(
                names[-1],
                type_after(parameter, ":"),
                is_optional=default is not None,
                is_variadic=child_of(parameter, "...") is not None,
                label=names[0],
            )
            function.written[-1] = f"{names[0]}:{function.written[-1]}"
            self.visit_expecting(default, value)

    def _traits(self, node: Node) -> int:
        modifiers = modifiers_of(node)
        is_required = self.owner != f.FILE and self.facts.definitions[self.owner].kind == "interface"
        return int(
            Trait.STATIC * bool(modifiers & {"static", "class"} or child_of(node, "class"))
            | Trait.FINAL * ("private" in modifiers)
            | Trait.ABSTRACT * is_required
            | Trait.OVERRIDING * ("override" in modifiers)
            | Trait.DECORATED * any(map(_CALLED_FROM_OUTSIDE.match, modifiers))
        )


def _holds(condition: str) -> bool:
    return bool(_HOLDS.fullmatch(condition))


def _is_marked_private(node: Node) -> bool:
    return not modifiers_of(node).isdisjoint(("private", "fileprivate"))


def _bases(node: Node) -> list[Node]:
    return [part.children[-1] for part in node.children if part.type == "inheritance_specifier" and part.children]


def _last_name(node: Node) -> Node | None:
    return next((part for part in reversed(node.children) if part.type == "type_identifier"), None)


def _is_closure(annotation: Node | None) -> bool:
    """Whether a property of this type is likely to be called. Any other must not hide a method of its name."""
    text = text_of(annotation).lstrip(": ") if annotation else "["
    return not text.startswith("[") and ("->" in text or bool(_CLOSURE_ALIAS.search(text)))
