"""What Scala's names mean: terms, types, imports and patterns.

Terms and types have names of their own, so every term is bound as a method is, and a type by its plain name.
"""

from collections.abc import Sequence

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, extension_name, method_name
from m1nd_lab.languages.idioms import name_of
from m1nd_lab.languages.scala.library import matched_part
from m1nd_lab.languages.trees import child_of, field_parts, parts_of
from m1nd_lab.languages.walker import DEEPEST_NESTING, Walker

NAMES = ("identifier", "operator_identifier", "type_identifier")
CONVERSION = extension_name("<conversion>")  # The name that every implicit conversion is also bound by.
COMPANION = "<companion>"  # The member of a type whose extensions need no import.
_MOST_SHIELDED = 200


class Names(Walker):
    implicit_receiver = True

    def __init__(self) -> None:
        super().__init__()
        self.scope.namespace = ""
        self.self_types: dict[int, int] = {}  # For the `this` of a trait, what else it is declared to be.
        self.siblings: dict[str, list[Node]] = {}  # The definitions in the body being walked, by name.

    def term(self, name: str, holder: int | None = None, types: Sequence[int] = ()) -> int:
        """A name after a holder, or alone. Java's fields and classes, and packages, go by their plain names."""
        binding = method_name(name)
        if holder is None:
            if self.local(binding):
                return self.add(f.Preferred((self.lookup(binding),), False, tuple(types)))
            spellings = (self.add(f.Name(self.frame.lookup, spelling)) for spelling in (binding, name))
            return self.add(f.Preferred(tuple(spellings), True, tuple(types)))
        holders = [holder, *filter(None, [self.self_types.get(holder)])]
        options = [self.member(of, spelling) for of in holders for spelling in (binding, name)]
        options.append(self.add(f.Extended(holder, self.lookup(extension_name(binding)))))
        options.append(
            self.add(f.Extended(holder, self.member(self.member(holder, COMPANION), extension_name(binding))))
        )
        conversions = self.add(f.Extended(holder, self.lookup(CONVERSION)))
        converted = self.member(self.add(f.Call(conversions, is_spread=True)), binding)
        options.append(self.add(f.Preferred((converted,), True, tuple(types))))
        return self.add(f.Preferred(tuple(options), False, tuple(types)))

    def named(self, name: Node, holder: int | None = None, types: Sequence[int] = ()) -> int:
        """The value of a term that has no arguments."""
        binding = method_name(name_of(name))
        if holder is None and self.local(binding):
            value = self.lookup(binding)
            if type(self.facts.expressions[value]) is not f.Name:
                return value
        return self.add(f.Used(self.use(self.term(name_of(name), holder, types), name)))

    def implied(self, holder: int, names: Sequence[str], at: Node, *arguments: int) -> int:
        """Call a method whose name is not written, if the project has one."""
        meanings = [self.member(holder, method_name(name)) for name in names]
        return self.implied_call(meanings, names[0], at, *arguments)

    def _on_identifier(self, node: Node) -> int:
        return {b"this": self.frame.this, b"super": self.super_()}.get(node.text or b"") or self.named(node)

    _on_operator_identifier = _on_identifier

    def _on_stable_identifier(self, node: Node) -> int:
        parts = parts_of(node)
        return self.named(parts[-1], self.visit(parts[0]))

    def _on_import_declaration(self, node: Node) -> int:
        path: list[Node] = []
        for part in [*node.children[1:], None]:
            if part is not None and part.type in NAMES:
                path.append(part)
            elif path and (part is None or part.type == ","):
                self._import(node, path[:-1], path[-1:])
                path = []
            elif part is not None and part.is_named and not part.is_extra:
                self._import(node, path, parts_of(part) if part.type == "namespace_selectors" else [part])
                path = []
        return UNKNOWN

    _on_export_declaration = _on_import_declaration

    def _import(self, node: Node, path: list[Node], selectors: list[Node]) -> None:
        """Each import opens a scope, since its own path may start with what an earlier one brought."""
        if not path:
            return
        holder = self.qualified([]) if path[0].text == b"_root_" else self.visit(path[0])
        for name in path[1:]:
            holder = self.add(f.Used(self.term(name_of(name), holder)))
        self.frame.lookup = self.new_scope(self.frame.lookup)
        scope, imports, hidden = self.facts.scopes[self.frame.lookup], dict[str, int](), list[str]()
        for selector in selectors:
            name = selector.child_by_field_name("name") or selector
            alias = name_of(selector.child_by_field_name("alias") or name)
            if selector.type == "namespace_wildcard" and alias != "given":
                scope.wildcards = (self.use(holder, path[-1], Relation.IMPORTS),)
                hidden += list(self.siblings)[:_MOST_SHIELDED]
            elif name.type in NAMES:
                hidden += [name_of(name)] if name != selector else []
                for binding, spelling in zip(_spellings(alias), _spellings(name_of(name)), strict=True):
                    imported = self.add(f.Preferred((self.member(holder, spelling),), True))
                    imports[binding] = self.use(imported, name, Relation.IMPORTS)
                    if node.type == "export_declaration":
                        self.bind(binding, imported)
        # A wildcard takes no name that is renamed, or that the body around it defines.
        passed = [spelling for name in hidden for spelling in _spellings(name)[:2]] if scope.wildcards else []
        scope.imports = {name: self.add(f.Name(scope.parent, name)) for name in passed} | imports

    def _on_type_identifier(self, node: Node) -> int:
        return self.instance(self.named_type(node))

    _on_stable_type_identifier = _on_generic_type = _on_projected_type = _on_type_identifier

    def named_type(self, node: Node, *, is_used: bool = True) -> int:
        parts = parts_of(node)
        if node.type == "generic_type" and parts[0].type != node.type:
            generic = self.named_type(parts[0], is_used=is_used)
            return self.add(f.Applied(generic, tuple(self.visit_all(parts_of(parts[-1])))))
        if node.type not in (*NAMES, "stable_type_identifier", "projected_type"):
            return self.search(node)
        name = parts[-1] if parts else node
        if parts:
            type_ = self.add(f.Preferred((self.member(self.visit(parts[0]), name_of(name)),)))
        else:
            type_ = self.lookup(name_of(name))
        return self.use_type(type_, name) if is_used else type_

    def _on_function_type(self, node: Node) -> int:
        parameters = self.visit_all(field_parts(node, "parameter_types"))
        return self.builtin(f.FUNCTION, self.visit_field(node, "return_type"), *parameters)

    def _on_tuple_type(self, node: Node) -> int:
        items = self.visit_all(parts_of(node))
        return items[0] if len(items) == 1 else self.builtin(f.TUPLE, *items)

    _on_tuple_expression = _on_tuple_type

    def _on_compound_type(self, node: Node) -> int:
        return self.either(self.visit_all(part for part in parts_of(node) if part.type != "refinement"))

    def _on_infix_type(self, node: Node) -> int:
        operator = node.child_by_field_name("operator") or node
        sides = [self.visit_field(node, "left"), self.visit_field(node, "right")]
        if operator.text in (b"|", b"&"):
            return self.either(sides)
        return self.instance(self.use_type(self.lookup(name_of(operator)), operator), sides)

    def _on_singleton_type(self, node: Node) -> int:
        return self.visit_all(parts_of(node) or [None])[0]

    _on_annotated_type = _on_lazy_parameter_type = _on_repeated_parameter_type = _on_singleton_type

    def match(self, pattern: Node | None, value: int, depth: int = 0) -> dict[str, int]:
        """Visit a pattern that a value is matched against, and return the variables that it gives."""
        if pattern is None or depth > DEEPEST_NESTING // 4:
            return {}
        parts, name = parts_of(pattern), name_of(pattern) if pattern.type == "identifier" else ""
        inner: list[tuple[Node | None, int]] = []
        if name and not (name[0].isupper() or (pattern.text or b"").startswith(b"`")):
            return {name: value}
        if pattern.type == "typed_pattern":
            inner = [(parts[0], self.visit_field(pattern, "type"))]
        elif pattern.type == "capture_pattern":
            extractor = parts[-1].child_by_field_name("type") if parts[-1].type == "case_class_pattern" else None
            made = self.instance(self.named_type(extractor, is_used=False)) if extractor else value
            inner = [(parts[0], made), (parts[-1], value)]
        elif pattern.type == "tuple_pattern":
            inner = [(part, self.add(f.Part(value, at)) if len(parts) > 1 else value) for at, part in enumerate(parts)]
        elif pattern.type == "case_class_pattern":
            inner = self._extracted(parts[0], parts[1:], value)
        elif pattern.type == "infix_pattern" and len(parts) == 3:
            inner = self._extracted(parts[1], parts[::2], value)
        elif pattern.type in ("alternative_pattern", "repeat_pattern"):
            inner = [(part, UNKNOWN) for part in parts]
        else:
            self.visit(pattern)
        return {name: held for part, of in inner for name, held in self.match(part, of, depth + 1).items()}

    def _extracted(self, extractor: Node, parts: list[Node], subject: int) -> list[tuple[Node | None, int]]:
        """What a case class, an object's `unapply` or a standard pattern gives to each part."""
        path = parts_of(extractor)
        name, holder = (path[-1], self.visit(path[0])) if path else (extractor, None)
        type_ = self.member(holder, name_of(name)) if holder is not None else self.lookup(name_of(name))
        term = self.term(name_of(name), holder)
        self.use(self.add(f.Preferred((type_, term), True)), name)
        result = self.add(f.Element(self.implied(self.add(f.Used(term)), ("unapply", "unapplySeq"), name, subject)))
        made = self.add(f.Narrowed(subject, type_))
        return [
            (
                part,
                self.first_known(
                    self.add(f.Part(result, position)) if len(parts) > 1 else result,
                    self.add(f.Part(made, position)),
                    self.add(f.Operated(subject, matched_part(name_of(name), position))),
                ),
            )
            for position, part in enumerate(parts)
        ]

    def declare_terms(self, variables: dict[str, int]) -> None:
        for name, value in variables.items():
            self.declare(method_name(name), value)

    def _on_annotation(self, node: Node) -> int:
        self.visit_field(node, "name")
        return self.visit(child_of(node, "arguments"))


def type_name(type_: Node) -> Node:
    """The last name of a named type."""
    while type_.type in ("generic_type", "annotated_type"):
        type_ = type_.children[0]
    return type_.children[-1] if type_.children else type_


def _spellings(name: str) -> tuple[str, ...]:
    return name, method_name(name), extension_name(method_name(name))
