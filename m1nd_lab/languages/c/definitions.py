"""Functions, types and namespaces of C and C++."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from tree_sitter import Node

from m1nd_lab.graph.model import Kind, Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.c.declarations import Declarations
from m1nd_lab.languages.c.declarators import (
    Declarator,
    keywords_of,
    name_in,
    path_of,
    spelling,
    tag_name,
    take_apart,
    template_arguments,
    with_templates,
)
from m1nd_lab.languages.c.expressions import NAMES
from m1nd_lab.languages.c.library import ARROW
from m1nd_lab.languages.c.repairs import CONSTRAINED
from m1nd_lab.languages.comments import comment_before, first_paragraph
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.trees import child_of, field_parts, line_of, parts_of, text_of

_MOST_QUALIFIERS = 8
_KINDS: dict[str, Kind] = {
    "class_specifier": "class",
    "struct_specifier": "struct",
    "union_specifier": "struct",
    "enum_specifier": "enum",
}
_TEMPLATED = (*_KINDS, "template_declaration", "function_definition", "alias_declaration")
_INITIALIZERS = re.compile(r"(\)(?: noexcept)?) ?:(?!:).*")


class Definitions(Declarations):
    def signature_of(self, node: Node) -> str:
        """Without template parameters, which were edited for the parser, and without a constructor's initializers."""
        while node.type == "template_declaration":
            node = next((part for part in node.named_children if part.type in _TEMPLATED), node.children[0])
        signature = super().signature_of(node)
        return _INITIALIZERS.sub(r"\1", signature) if child_of(node, "field_initializer_list") else signature

    def _on_function_definition(self, node: Node) -> int:
        declarator = take_apart(node.child_by_field_name("declarator"))
        if child_of(node, "default_method_clause", "delete_method_clause"):
            return UNKNOWN
        is_nested = self.frame.function is not None and not self.frame.holds_members
        if declarator.name is None or declarator.function is None or is_nested or self.in_macro:
            with self.closure(node):
                self.visit_type(node.child_by_field_name("type"))
                self.declare_parameters(declarator.function)
                return self.visit_field(node, "body")
        *qualifiers, last = path_of(declarator.name)
        is_method = bool(qualifiers) and spelling(last).lstrip("~") == spelling(qualifiers[-1])
        with self._qualified_by(declarator.name, is_member=is_method or bool(keywords_of(declarator.function))):
            self._function(node, last, declarator, declarator.function)
        return UNKNOWN

    def _function(self, node: Node, last: Node, declarator: Declarator, function: Node) -> None:
        name, parameters = spelling(last), field_parts(function, "parameters")
        holder = self._type_name if self.frame.holds_members else ""
        prototype = self._prototypes.get((holder, name, len(parameters)))
        keywords = {word for part in (node, function, *(prototype or ())) for word in keywords_of(part)}
        binding = f.NEW if name == holder else f.DEREFERENCE if name == "operator*" and not parameters else name
        body = node.child_by_field_name("body") or child_of(node, "try_statement")
        traits = self._traits(name, keywords) | Trait.ABSTRACT * (body is None)
        is_private = not holder and (self.is_hidden or "static" in keywords)
        # A specialisation is called through its template.
        bound = None if template_arguments(last) is not None else "" if binding == name else binding
        with self.defining(
            "function", name, with_templates(node), binding=bound, traits=traits, is_private=is_private
        ) as definition:
            definition.line = line_of(last)
            is_constant = "const" in keywords_of(function)
            definition.traits |= Trait.CONSTANT * is_constant
            self.constness.enter_function(holder, is_constant=is_constant)
            self._declare_templates()
            self.declare_parameters(function)
            if CONSTRAINED in (self.scope.generics or ()) and self.frame.function:
                self._doubt_parameters(self.frame.function.parameters)
            if prototype and not definition.doc:
                definition.doc = first_paragraph(comment_before(with_templates(prototype[0])))
            if prototype and self.frame.function:
                defaults = sum(p.type.startswith("optional") for p in field_parts(prototype[1], "parameters"))
                self.frame.function.required = min(self.frame.function.required, len(parameters) - defaults)
            result = self._result(node, last, declarator)
            self.returns(self.add(f.Operated(result, f.DEREFERENCE)) if name == ARROW else result)
            self.visit_all(part for part in parts_of(node) if part.type in ("declaration", "field_initializer_list"))
            self.visit(body)

    def _doubt_parameters(self, parameters: list[int]) -> None:
        """A template that applies only to some types is not known to fit, so its namesakes stay possible."""
        generics = {self.instance(self.lookup(name)) for name in self.scope.generics or ()}
        parameters[:] = [UNKNOWN if parameter in generics else parameter for parameter in parameters]

    def _traits(self, name: str, keywords: set[str]) -> int:
        is_implicit = name.startswith("~") or not name.isidentifier()
        if not self.frame.holds_members:
            return Trait.IMPLICIT * is_implicit
        scope, is_constructor = self.scope, name == self._type_name
        is_overriding = not keywords.isdisjoint(("override", "final"))
        # A method may be virtual through a base, or through a declaration in another file.
        holder = self.facts.definitions[scope.definition] if scope.definition >= 0 else None
        may_be_virtual = "virtual" in keywords or is_overriding or holder is None or bool(holder.bases)
        return (
            Trait.CONSTRUCTOR * is_constructor
            | Trait.STATIC * ("static" in keywords)
            | Trait.IMPLICIT * is_implicit
            | Trait.OVERRIDING * is_overriding
            | Trait.FINAL * (is_constructor or "static" in keywords or not may_be_virtual)
        )

    def _result(self, node: Node, name: Node, declarator: Declarator) -> int:
        if trailing := child_of(declarator.function, "trailing_return_type"):
            return self.visit(child_of(trailing, "type_descriptor"))
        written = (name if name.type == "operator_cast" else node).child_by_field_name("type")
        if written is not None and written.type == "placeholder_type_specifier":
            return UNKNOWN
        return self.layered(self.visit_type(written), declarator.layers[:-1]) or self.builtin("void")

    def _on_field_initializer_list(self, node: Node) -> int:
        """A base is told from a field by its capital and its place, where the type's body is in another file."""
        for position, initializer in enumerate(parts_of(node)):
            parts = parts_of(initializer)
            if len(parts) < 2:
                continue
            name, arguments = spelling(path_of(parts[0])[-1]), parts_of(parts[1])
            may_be_base = not position and name[:1].isupper() and not self._is_known_field(name)
            if may_be_base or parts[0].type != "field_identifier" or name in self._type_names:
                self.call_named(parts[0], arguments)
            else:
                self.visit_all(arguments)
        return UNKNOWN

    def _is_known_field(self, name: str) -> bool:
        """Where a type's body is in sight, its bases are among the names of types."""
        scope = self.facts.scopes[self.frame.type_scope or f.MODULE_SCOPE]
        return scope.definition != f.FILE or self.local(name) is not None

    @contextmanager
    def _qualified_by(self, name: Node, *, is_member: bool = False) -> Iterator[None]:
        """Walk what is defined as `a::b::name`. The file may not say whether `b` is a type or a namespace."""
        qualifiers = path_of(name)[:-1]
        with ExitStack() as stack:
            prefix, outer = "", self.add(f.Namespace("")) if name.children and name.children[0].type == "::" else None
            around = [part for part in (self.scope.namespace or "").split(".") if part]
            for part in qualifiers[-_MOST_QUALIFIERS:]:
                word, is_last = spelling(part), part is qualifiers[-1]
                outer = self.lookup(word) if outer is None else self.member(outer, word)
                if (is_last and is_member) or template_arguments(part) is not None:
                    self._type_names.add(word)
                is_type = word in self._type_names or (word[:1].isupper() and word not in self.namespace_names)
                around = [*around[: around.index(word)], word] if word in around else [*around, word]
                if is_last and (is_type or word not in self.namespace_names):
                    scope = stack.enter_context(self.extension(prefix + word))
                    scope.extends = self.instance(outer)
                    self.open_members()
                else:
                    frame = stack.enter_context(self.block())
                    frame.scope = frame.lookup = self.new_scope(frame.lookup)
                    self.wildcard(outer)
                if is_last and not is_type:
                    self.scope.namespace = ".".join(around)
                prefix += f"{word}." * is_type
                self._declare_templates(int(template_arguments(part) is not None))
            yield

    def _on_struct_specifier(self, node: Node, alias: Node | None = None) -> int:
        written, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if body is None:
            if written is None or written.type != "type_identifier":
                return self.visit_type(written)
            is_alone = node.next_sibling is not None and node.next_sibling.type == ";"
            tag = self.lookup(tag_name(text_of(written)))
            return UNKNOWN if is_alone else self.instance(self.use_type(tag, written))
        name = written or alias
        if name is None or self.in_macro:
            return self._nameless_type(node, body)
        with self._qualified_by(name, is_member=template_arguments(path_of(name)[-1]) is None):
            return self._type(node, path_of(name)[-1], body)

    _on_class_specifier = _on_union_specifier = _on_enum_specifier = _on_struct_specifier

    def _type(self, node: Node, last: Node, body: Node) -> int:
        name = spelling(last)
        self._type_names.add(name)
        # A specialisation is an alternative to its template. Alone, it would be taken for the template.
        is_bound = template_arguments(last) is None or self.is_bound(name, self.frame.scope)
        with self.defining(_KINDS[node.type], name_in(last), with_templates(node), binding=None) as definition:
            own = self.defined
            self._declare_templates()
            self.visit_all(template_arguments(last) or ())
            for base in parts_of(child_of(node, "base_class_clause") or name_in(last)):
                if base.type in NAMES:
                    type_ = self.use(self.named(base), name_in(path_of(base)[-1]), Relation.INHERITS)
                    definition.bases += (self.instance(type_),)
                    self._type_names.add(spelling(path_of(base)[-1]))
            self.open_members()
            constants = self._enumerators(body, self.instance(own)) if node.type == "enum_specifier" else []
            if node.type != "enum_specifier":
                self.constness.enter_type(name, body)
                self.visit(body)
            for method in () if definition.bases else _plain_methods(body):
                self.bind(f.final_name(method), UNKNOWN)
        # In C, a tag that is declared within a struct belongs to the file.
        scope = f.MODULE_SCOPE if not self.is_cpp and self.frame.function is None else None
        is_tag = node.child_by_field_name("name") is not None
        for binding in [tag_name(name)] * is_tag + [name] * (self.grammar == "cpp" or not is_tag) if is_bound else ():
            self.bind(binding, own, is_private=self.is_hidden, scope=scope)
        for constant in () if child_of(node, "class", "struct") else constants:
            self._introduce(constant, self.instance(own), is_private=True)
        return self.instance(own)

    def _enumerators(self, body: Node, value: int) -> list[str]:
        names = []
        for enumerator in parts_of(body):
            self.visit_field(enumerator, "value")
            if name := enumerator.child_by_field_name("name"):
                names.append(text_of(name))
                self._introduce(names[-1], value, is_private=True)
        return names

    def _nameless_type(self, node: Node, body: Node) -> int:
        if node.type == "enum_specifier":
            self._enumerators(body, self.builtin("int"))
            return self.builtin("int")
        with self.contents(is_lexical=True) as value:
            self.frame.holds_members = True
            self.visit(body)
        return value

    def _on_type_definition(self, node: Node) -> int:
        written = node.child_by_field_name("type")
        declarators = [take_apart(declarator) for declarator in node.children_by_field_name("declarator")]
        tag = written.child_by_field_name("name") if written and written.type in _KINDS else None
        declared = None
        if written and written.type in _KINDS and written.child_by_field_name("body"):
            alias = next((d.name for d in declarators if not d.layers), None)
            declared = self._on_struct_specifier(written, alias)
            declarators = [d for d in declarators if tag or d.name != alias]
        for name, layers, _ in declarators:
            if name is not None and tag is not None and name.text == tag.text and not layers:
                if not self.is_bound(text_of(name), self.frame.scope):
                    self.bind(text_of(name), self.lookup(tag_name(text_of(name))))
            elif name is not None:
                self._alias(node, name, layers, declared)
        return UNKNOWN

    def _on_alias_declaration(self, node: Node) -> int:
        self._alias(node, node.child_by_field_name("name") or node, (), None)
        return UNKNOWN

    def _alias(self, node: Node, name: Node, layers: Sequence[Node], declared: int | None) -> None:
        if self.in_macro:
            self.declare(text_of(name), UNKNOWN)
            return
        with self.defining(
            "type", name, with_templates(node), is_private=self.is_hidden or self.grammar == "c"
        ) as definition:
            self._declare_templates()
            value = self.visit_type(node.child_by_field_name("type")) if declared is None else declared
            definition.returns = self.layered(value, layers)

    def _on_friend_declaration(self, node: Node) -> int:
        """A friend that is defined in a class belongs to the namespace around it."""
        if function := child_of(node, "function_definition"):
            namespaces = (frame.scope for frame in reversed(self.frames))
            with self.block() as frame:
                frame.scope = next(scope for scope in namespaces if self.facts.scopes[scope].namespace is not None)
                self.visit(function)
        return UNKNOWN

    def _on_using_declaration(self, node: Node) -> int:
        if (written := child_of(node, *NAMES)) is None:
            return UNKNOWN
        names = [spelling(part) for part in path_of(written)]
        if child_of(node, "namespace"):
            self._use_namespace(names)
        elif len(names) == 1 or names[-1] != names[-2]:
            self._introduce(names[-1], self.use(self.named(written), name_in(path_of(written)[-1])), is_private=True)
        return UNKNOWN

    def _use_namespace(self, names: list[str]) -> None:
        """It is looked for by its full names, since a search from this scope would lead back to the directive."""
        self.namespace_names.update(names)
        scopes = [self.facts.scopes[frame.scope] for frame in self.frames]
        around = next(scope.namespace for scope in reversed(scopes) if scope.namespace is not None).split(".")
        options = [self.qualified([*around[:depth], *names]) for depth in range(len(around) + bool(around[0]))]
        for used in [wildcard for scope in scopes for wildcard in scope.wildcards][:2] if names[0] != "std" else ():
            for name in names:
                used = self.member(used, name)
            options.append(used)
        self.wildcard(self.either(options[::-1]))

    def _on_namespace_alias_definition(self, node: Node) -> int:
        name, *rest = parts_of(node)
        if rest:
            self._introduce(text_of(name), self.named(rest[-1]), is_private=True)
        return UNKNOWN

    def _on_namespace_definition(self, node: Node) -> int:
        name, was_hidden = node.child_by_field_name("name"), self.is_hidden
        names = [] if name is None or child_of(node, "inline") else [text_of(part) for part in path_of(name)]
        self.namespace_names.update(names)
        self.is_hidden = was_hidden or name is None
        with self.namespace(".".join(names)) if names else ExitStack():
            if name is not None and not names:
                self.bind(text_of(name), self.add(f.Namespace(self.scope.namespace or "")), is_private=True)
            self.visit_field(node, "body")
        self.is_hidden = was_hidden
        return UNKNOWN


def _plain_methods(body: Node) -> list[str]:
    """The names that a type declares methods by, none of which is virtual."""
    is_virtual: dict[str, bool] = {}
    for member in body.named_children:
        declarator = take_apart(member.child_by_field_name("declarator"))
        if declarator.name and declarator.function:
            name = spelling(declarator.name)
            is_virtual[name] = is_virtual.get(name, False) or "virtual" in keywords_of(member)
    return [name for name in is_virtual if not is_virtual[name]]
