"""Scala's packages, classes, traits, objects, methods and values."""

from collections.abc import Sequence

from tree_sitter import Node

from m1nd_lab.graph.model import Kind, Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, extension_name, method_name
from m1nd_lab.languages.idioms import modifiers_of, name_of
from m1nd_lab.languages.scala.expressions import Expressions
from m1nd_lab.languages.scala.names import COMPANION, CONVERSION, type_name
from m1nd_lab.languages.scala.operators import unrolled
from m1nd_lab.languages.trees import child_of, parts_of, text_of

_KINDS: dict[str, Kind] = {"trait_definition": "interface", "enum_definition": "enum"}
_PLAIN_ANNOTATIONS = ("@inline", "@tailrec", "@annotation.", "@deprecated", "@throws", "@nowarn", "@targetName")
_IMPLIED = frozenset({"apply", "unapply", "unapplySeq", "update", "map", "flatMap", "withFilter", "foreach"})


class Scala(Expressions):
    grammar = "scala"
    ignored = "self_type modifiers"

    def _on_compilation_unit(self, node: Node) -> int:
        return self.statements(parts_of(node))

    def _on_package_clause(self, node: Node) -> int:
        """Of `package a.b`, only `b` is opened. With no body, it is for the rest of the file."""
        name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        path = ".".join(map(name_of, parts_of(name) or [name]))
        if body is None:
            self._open_package(path)
            return UNKNOWN
        around = self.package
        with self.block():
            bases = self.visit_all(_bases(node.child_by_field_name("extend")))
            self._open_package(path)
            self.scope.wildcards = tuple(bases)
            self.statements(parts_of(body))
        self.package = around
        return UNKNOWN

    _on_package_object = _on_package_clause

    def _open_package(self, path: str) -> None:
        around, frame = self.scope.namespace, self.frame
        frame.scope = frame.lookup = self.new_scope(frame.lookup)
        self.scope.namespace, self.package = f"{around}.{path}" if around else path, frame

    def _on_class_definition(self, node: Node) -> int:
        name, outer = node.child_by_field_name("name") or node.children[0], self.frame.scope
        with self.defining(_KINDS.get(node.type, "class"), name, node) as definition:
            self._header(node)
            self._bind_companion(definition)
            clause = node.child_by_field_name("extend")
            if node.type == "full_enum_case" and clause is None:
                enum = self.add(f.Defined(definition.parent))
                definition.bases = (self.instance(self.use(enum, name, Relation.INHERITS)),)
            extended = self._template(node, definition, _bases(clause), child_of(clause, "arguments"))
            if node.type == "enum_definition":
                self.bind(method_name("values"), self.builtin(f.ARRAY, self.instance(self.defined)))
                self.bind(method_name("valueOf"), self.builtin(f.FUNCTION, self.instance(self.defined)))
            if "implicit" in _modifiers(node):
                self._lend_methods(self.owner, extended, outer)
        return UNKNOWN

    _on_trait_definition = _on_enum_definition = _on_full_enum_case = _on_class_definition

    def _bind_companion(self, type_: f.Definition) -> None:
        if any(sibling.type == "object_definition" for sibling in self.siblings.get(type_.name, ())):
            self.bind(COMPANION, self.add(f.Name(type_.holder, method_name(type_.name))))

    def _lend_methods(self, class_: int, extended: int, outer: int) -> None:
        """The methods of an implicit class extend what it wraps."""
        for position, method in enumerate(self.facts.definitions[class_ + 1 :], class_ + 1):
            if method.parent == class_ and method.kind == "function" and method.binding != f.NEW:
                self.facts.scopes[method.scope].extends = extended
                self.bind(extension_name(method.binding), self.add(f.Defined(position)), scope=outer)

    def _on_object_definition(self, node: Node) -> int:
        name, outer = node.child_by_field_name("name") or node.children[0], self.frame.scope
        companion = next((part for part in self.siblings.get(name_of(name), ()) if part.type != node.type), None)
        with self.defining("class", name, node, binding=method_name(name_of(name))) as definition:
            self.bind(f.OBJECT, self.instance(self.defined))
            if companion is None and self.facts.scopes[outer].namespace is not None:  # As Java names it.
                self.bind(name_of(name), self.defined, scope=outer)
            clause = node.child_by_field_name("extend")
            self._template(node, definition, _bases(clause), child_of(clause, "arguments"))
            if companion is not None:
                definition.suffix = "object"
                self._add_generated(companion, self.add(f.Name(outer, name_of(name))))
        return UNKNOWN

    def _add_generated(self, companion: Node, type_: int) -> None:
        """What the compiler adds to the object of a case class or an enum."""
        if child_of(companion, "case"):
            self.bind(method_name("apply"), type_)
        if companion.type == "enum_definition":
            groups = [part for part in parts_of(companion.children[-1]) if part.type == "enum_case_definitions"]
            cases = [name_of(case.child_by_field_name("name") or case) for group in groups for case in parts_of(group)]
            for name in ("values", "valueOf", *cases):
                for spelling in (name, method_name(name)):
                    self.bind(spelling, self.add(f.Preferred((self.member(type_, spelling),), True)))

    def _on_simple_enum_case(self, node: Node) -> int:
        self.bind(method_name(name_of(node.child_by_field_name("name") or node)), self.instance(self.defined))
        return self.visit(child_of(node.child_by_field_name("extend"), "arguments"))

    def _on_instance_expression(self, node: Node) -> int:
        return self._made(node, node, _bases(node), child_of(node, "template_body"))

    def _on_infix_expression(self, node: Node) -> int:
        """The grammar reads `new A(x) with B { ... }` as an operation on `B { ... }`."""
        chain = unrolled(node)
        if len(chain) == 1 or chain[0].type != "instance_expression" or chain[1].text != b"with":
            return super()._on_infix_expression(node)
        last = chain[-1]
        body = last.children[-1] if last.type == "call_expression" else None
        mixins = [*chain[2:-1:2], last.children[0] if body else last]
        return self._made(node, chain[0], [*_bases(chain[0]), *mixins], body)

    def _made(self, node: Node, new: Node, bases: list[Node], body: Node | None) -> int:
        arguments = child_of(new, "arguments")
        if body is None and len(bases) == 1:
            type_ = self.named_type(bases[0], is_used=False)
            made = self.call_with(type_, type_name(bases[0]), arguments)
            return self.instance(type_) if bases[0].type == "generic_type" else made
        name = f"<{text_of(type_name(bases[0])) if bases else 'new'}>"
        with self.defining("class", name, node, binding=None) as definition:
            self._template(node, definition, bases, arguments, body)
            own = self.defined
        return self.instance(self.use(own, new.children[0]))

    def _template(
        self,
        node: Node,
        definition: f.Definition,
        bases: Sequence[Node],
        arguments: Node | None,
        body: Node | None = None,
    ) -> int:
        """Walk a type's parameters, bases and body, and return its first parameter. Later bases come first."""
        body = body or node.child_by_field_name("body")
        types = [self.named_type(base, is_used=False) if _is_named_type(base) else UNKNOWN for base in bases]
        for base, type_ in zip(bases, types, strict=True):
            value = self.instance(self.use(type_, type_name(base), Relation.INHERITS)) if type_ else self.visit(base)
            definition.bases = (value, *definition.bases)
        parameters = self._primary_constructor(node, definition)
        if arguments and types:
            with self.block():
                self.declare_terms(parameters)
                self.call_with(types[0], type_name(bases[0]), arguments)
        self_type = child_of(body, "self_type")
        alias, *written = (parts_of(self_type) if self_type else []) or [node]
        if required := self.visit(next(iter(written), None)):
            self.facts.scopes[self.new_scope(self.frame.lookup)].receiver = required
            self.scope.parent = len(self.facts.scopes) - 1
        self.open_members()
        self.self_types[self.frame.this] = required
        if self_type:
            self.declare(method_name(name_of(alias)), self.frame.this)
        self.statements(parts_of(body) if body else [])
        return next(iter(parameters.values()), UNKNOWN)

    def _primary_constructor(self, node: Node, owner: f.Definition) -> dict[str, int]:
        lists = [part for part in node.children if part.type == "class_parameters"]
        if not any(map(parts_of, lists)):
            return {}
        with self.defining("function", owner.name, lists[0], binding=f.NEW, traits=Trait.CONSTRUCTOR | Trait.FINAL):
            self._parameters(lists)
            written = {name_of(p.child_by_field_name("name") or p): p for listed in lists for p in parts_of(listed)}
            values = {name: self.lookup(method_name(name)) for name in written}
        is_case = node.type == "full_enum_case" or bool(child_of(node, "case"))
        for position, (name, value) in enumerate(values.items()):
            is_member = is_case or child_of(written[name], "val", "var")
            (self.bind if is_member else self.declare)(method_name(name), value)
            if is_case:
                self.bind(str(position), value)
        if is_case:
            self.bind(method_name("copy"), self.qualified(["scala", "copy"]))
        return values

    def _on_function_definition(self, node: Node, extension: Node | None = None) -> int:
        name, body = node.child_by_field_name("name") or node.children[0], node.child_by_field_name("body")
        modifiers, is_constructor = _modifiers(node), name.text == b"this"
        annotations = [text_of(part) for part in node.children if part.type == "annotation"]
        traits = (
            Trait.CONSTRUCTOR * is_constructor
            | Trait.FINAL * (is_constructor or "private" in modifiers)
            | Trait.ABSTRACT * (body is None)
            | Trait.OVERRIDING * ("override" in modifiers)
            | Trait.IMPLICIT * ("implicit" in modifiers or name_of(name) in _IMPLIED)
            | Trait.DECORATED * any(not annotation.startswith(_PLAIN_ANNOTATIONS) for annotation in annotations)
        )
        binding = f.NEW if is_constructor else method_name(name_of(name))
        binding = extension_name(binding) if extension else binding
        written = self.facts.definitions[self.owner].name if is_constructor and self.owner != f.FILE else name
        with self.defining("function", written, node, binding=binding, traits=traits) as definition:
            receiver = self._receiver(extension) if extension else ""
            self._header(node)
            later = self._parameters([part for part in node.children if part.type == "parameters"])
            is_procedure = not child_of(node, "=")
            self.returns(self.visit_field(node, "return_type") or (self.builtin("void") if is_procedure else UNKNOWN))
            self.returned(body)
            own = self.defined
        if "implicit" in modifiers and definition.arity == (1, 1):
            self.facts.scopes[definition.scope].extends = definition.parameters[0]
            self.bind(CONVERSION, own)
        for parameters in reversed(later):
            definition.returns = self.builtin(f.FUNCTION, definition.returns, *parameters)
        definition.takes = ",".join(filter(None, (receiver, definition.takes)))
        return UNKNOWN

    _on_function_declaration = _on_function_definition

    def _on_extension_definition(self, node: Node) -> int:
        for part in node.children_by_field_name("body"):
            if part.type in ("function_definition", "function_declaration"):
                self._on_function_definition(part, node)
        return UNKNOWN

    def _receiver(self, extension: Node) -> str:
        """Give a method its extension's parameters, and return the extended type as it is written."""
        self._header(extension)
        written = ""
        for listed in (part for part in extension.children if part.type == "parameters"):
            for parameter in parts_of(listed):
                value = self._variable(parameter)
                if not (written or _is_implicit(listed)) and (type_ := parameter.child_by_field_name("type")):
                    self.scope.extends, written = value, "".join(text_of(type_).split())
        return written

    def _parameters(self, lists: Sequence[Node]) -> list[list[int]]:
        """The first list is the function's own. Return those that calls give to its result, one after another."""
        later = []
        for listed in lists:
            if listed == lists[0] and not _is_implicit(listed):
                for parameter in parts_of(listed):
                    name, type_ = name_of(parameter.child_by_field_name("name") or parameter), _type_of(parameter)
                    default = parameter.child_by_field_name("default_value")
                    is_variadic = type_ is not None and type_.type == "repeated_parameter_type"
                    type_ = type_.children[0] if type_ and is_variadic else type_
                    value = self.parameter(
                        method_name(name), type_, is_optional=bool(default), is_variadic=is_variadic, label=name
                    )
                    self.visit_expecting(default, value)
            else:
                values = [self._variable(parameter) for parameter in parts_of(listed)]
                later += [] if _is_implicit(listed) else [values]
        return later

    def _variable(self, parameter: Node) -> int:
        name = parameter.child_by_field_name("name")
        value = self.visit(_type_of(parameter) if name else parameter)
        self.visit_field(parameter, "default_value")
        self.declare(method_name(name_of(name or parameter)), value)
        return value

    def _header(self, node: Node) -> None:
        self.visit_all(part for part in node.children if part.type == "annotation")
        written = child_of(node, "type_parameters")
        parts = [
            inner
            for part in (parts_of(written) if written else ())
            for inner in (parts_of(part) if part.type.endswith("variant_type_parameter") else [part])
        ]
        for part in parts:
            if part.type == "identifier":
                self.type_parameter(name_of(part))
        name = ""
        for part in parts:
            if part.type == "identifier":
                name = name_of(part)
            elif part.type == "upper_bound" and name:
                self.type_parameter(name, self.visit_field(part, "type"))
            elif part.type.endswith("_bound"):
                self.search(part)

    def _on_type_definition(self, node: Node) -> int:
        with self.defining("type", node.child_by_field_name("name") or "?", node) as definition:
            self._header(node)
            self._bind_companion(definition)
            bound = self.visit_field(child_of(node, "upper_bound") or node, "type")
            is_opaque = child_of(node, "opaque_modifier") is not None
            definition.returns = UNKNOWN if is_opaque else bound
        return UNKNOWN

    def _on_val_definition(self, node: Node) -> int:
        self.visit_all(part for part in node.children if part.type == "annotation")
        declared = self.visit_field(node, "type")
        value = self.visit_expecting(node.child_by_field_name("value"), declared)
        pattern, names = node.child_by_field_name("pattern"), node.children_by_field_name("name")
        if pattern is not None and pattern.type in ("identifier", "operator_identifier", "identifiers"):
            names, pattern = parts_of(pattern) or [pattern], None
        variables = {name_of(name): declared or value for name in names if name.is_named}
        for name, held in (variables | self.match(pattern, declared or value)).items():
            (self.bind if self.is_in_template else self.declare)(method_name(name), held)
        return UNKNOWN

    _on_var_definition = _on_val_declaration = _on_var_declaration = _on_val_definition

    def _on_given_definition(self, node: Node) -> int:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        bases = [part for part in node.children_by_field_name("return_type") if part.is_named]
        written = name or f"given_{text_of(type_name(bases[0])) if bases else ''}"
        binding = method_name(written if isinstance(written, str) else name_of(written))
        is_object = body is not None and body.type.endswith("template_body")
        kind: Kind = "class" if is_object else "function"
        with self.defining(kind, written, node, binding=binding, traits=Trait.IMPLICIT) as definition:
            self._header(node)
            for listed in (part for part in node.children if part.type == "parameters"):
                for parameter in parts_of(listed):
                    self._variable(parameter)
            if is_object:
                self.bind(f.OBJECT, self.instance(self.defined))
                self._template(node, definition, bases, None)
            else:
                self.returns(self.either(self.visit_all(bases)))
                self.returned(body)
        return UNKNOWN


def _bases(clause: Node | None) -> list[Node]:
    parts = [part for part in parts_of(clause) if part.type not in ("arguments", "template_body")] if clause else []
    return [base for part in parts for base in (parts_of(part) if part.type == "compound_type" else [part])]


def _is_named_type(node: Node) -> bool:
    return node.type.endswith("identifier") or node.type in ("generic_type", "projected_type")


def _modifiers(node: Node) -> set[str]:
    return {word.replace("[this]", "") for word in modifiers_of(node)}


def _is_implicit(parameters: Node) -> bool:
    return child_of(parameters, "implicit", "using") is not None


def _type_of(parameter: Node) -> Node | None:
    return parameter.child_by_field_name("type")
