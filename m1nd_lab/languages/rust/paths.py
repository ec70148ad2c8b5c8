"""Rust's paths and types. Visiting a type gives a value of that type, and a reference is what it refers to.

Types and modules, values, and macros have a namespace each, so they are bound as `name`, `name()` and `name!`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from tree_sitter import Node

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.rust.crates import CRATE, IN_PROGRAM, SUPER
from m1nd_lab.languages.rust.library import PLAIN_TRAITS, PRIMITIVES
from m1nd_lab.languages.trees import field_parts, parts_of, text_of
from m1nd_lab.languages.walker import Walker

SCOPED = ("scoped_identifier", "scoped_type_identifier")
_GENERIC = ("generic_type", "generic_type_with_turbofish", "generic_function")
_NOT_TYPES = ("lifetime", "lifetime_parameter", "removed_trait_bound", "use_bounds", "attribute_item")


@dataclass(frozen=True)
class Module:
    scope: int
    macros: int  # The scope around it, which holds the macros that its text can see.
    folders: tuple[str, ...] = ()  # Those that the inline modules around it add to a child's path.


def name_of(node: Node) -> str:
    return text_of(node).removeprefix("r#")


def value_name(name: str) -> str:
    """A capitalised value is a constant or a constructor, which shares its binding with the type."""
    return name if name[:1].isupper() else f.method_name(name)


def macro_name(name: str) -> str:
    return f"{name}!"


def last_name(path: Node) -> Node:
    """Where the own name of a path or a type is written."""
    while inner := path.child_by_field_name("trait" if path.type == "dynamic_type" else "type") or (
        path.type == "generic_function" and path.child_by_field_name("function")
    ):
        path = inner
    return path.child_by_field_name("name") or path


def type_parts(nodes: Sequence[Node]) -> list[Node]:
    return [node for node in nodes if node.type not in _NOT_TYPES]


class Paths(Walker):
    grammar = "rust"

    def __init__(self) -> None:
        super().__init__()
        self.module = Module(f.MODULE_SCOPE, f.MODULE_SCOPE)
        self.placeholder = UNKNOWN  # What `_` stands for in the type being visited.
        self._relatives: dict[str, int] = {}

    def path(self, node: Node, binding: str | None = None) -> int:
        """What a path names, with its last name looked up as `binding`. The types before that name count as used."""
        steps: list[Node] = []
        start: Node | None = node
        while start is not None and start.type in SCOPED + _GENERIC:
            steps.append(start)
            start = start.child_by_field_name("path") if start.type in SCOPED else start.children[0]
        names = [step for step in steps if step.type in SCOPED]
        if names and (known := self.local(f"{text_of(start or node)}::{name_of(last_name(names[-1]))}")):
            value = known.value or UNKNOWN  # An associated type, of which the code around says more.
            steps = steps[: steps.index(names[-1])]
        elif start is None and names:
            value = self.external(name_of(last_name(names[-1])))
            steps = steps[: steps.index(names[-1])]
        elif start is not None and start.type == "bracketed_type":
            value = self._bracketed(start, is_for_a_value=bool(binding))
        else:
            value = self._start(start or node, bool(names), binding)
        for step in reversed(steps):
            if step.type in _GENERIC:
                value = self.applied(value, step)
                continue
            name, is_last = last_name(step), step is names[0]
            value = self.member(value, (is_last and binding) or name_of(name))
            if not is_last and name_of(name)[:1].isupper():
                self.use_type(value, name)
        return value

    def _start(self, node: Node, is_prefix: bool, binding: str | None) -> int:
        name = name_of(node)
        if not is_prefix:
            return self.lookup("Self" if name == "Self" else binding or name)
        if name[:1].isupper():
            return self.lookup(name) if self.local(name) else self.use_type(self.lookup(name), node)
        return self.anchor(name) or self.module_named(name, self.frame.lookup)

    def anchor(self, name: str) -> int:
        """The module that a path's first name stands for whatever is in scope, if it does."""
        if name == "self":
            return self.add(f.Contents(self.module.scope))
        if name == SUPER:
            return self.add(f.Name(self.module.scope, SUPER))
        if name in (CRATE, "$crate"):
            return self.relative(CRATE)
        return UNKNOWN

    def relative(self, which: str) -> int:
        """The file's crate or parent. No path tells whether lib.rs or main.rs declares it, so both are tried."""
        if which not in self._relatives:
            scope = self.new_scope(f.MODULE_SCOPE)
            self.facts.scopes[scope].wildcards = self.add(f.Import(IN_PROGRAM + which)), self.add(f.Import(which))
            self._relatives[which] = self.add(f.Contents(scope))
        return self._relatives[which]

    def module_named(self, name: str, scope: int) -> int:
        """A module that is in scope, or else a crate."""
        if name == "std":
            return self.external(name)
        if name not in PRIMITIVES:
            self.fall_back(name, self.external(name))
        return self.add(f.Name(scope, name))

    def external(self, name: str) -> int:
        return self.member(self.relative(CRATE), name) if name[:1].isupper() else self.add(f.Import(name))

    def fall_back(self, name: str, value: int) -> None:
        """Say what a name means where no scope of the file has it."""
        outermost = self.facts.scopes[f.MODULE_SCOPE]
        outermost.imports = outermost.imports or {}
        outermost.imports[name] = value

    def applied(self, generic: int, node: Node) -> int:
        arguments = self.visit_all(type_parts(field_parts(node, "type_arguments")))
        return self.add(f.Applied(generic, tuple(arguments))) if arguments else generic

    def _bracketed(self, node: Node, *, is_for_a_value: bool) -> int:
        """`<T as Trait>::f` is written where `T::f` would mean something else, so it is the trait's function."""
        inner = next(iter(parts_of(node)), None)
        if inner is None or inner.type != "qualified_type":
            return self.add(f.TypeOf(self.visit(inner)))
        own, trait = self.visit_field(inner, "type"), self.visit_field(inner, "alias")
        return self.add(f.TypeOf(trait if is_for_a_value else own))

    def bounds(self, nodes: Sequence[Node]) -> int:
        """A value that meets these bounds. Traits that any type may have say nothing beside others."""
        values = [(self.visit(node), name_of(last_name(node))) for node in type_parts(nodes)]
        telling = [value for value, name in values if name not in PLAIN_TRAITS and value]
        return self.either(telling or [value for value, _ in values[:1]])

    def type_parameters(self, node: Node) -> None:
        written: dict[str, list[Node]] = {}
        for parameter in type_parts(field_parts(node, "type_parameters")):
            name = text_of(parameter.child_by_field_name("name") or parameter)
            self.type_parameter(name)
            written[name] = field_parts(parameter, "bounds")
        own = set(written)
        for clause in (child for child in node.named_children if child.type == "where_clause"):
            for predicate in parts_of(clause):
                left = text_of(predicate.child_by_field_name("left") or predicate)
                written.setdefault(left, []).extend(field_parts(predicate, "bounds"))
        for name, bounds in written.items():
            self._constrain(name, self.bounds(bounds), is_own=name in own)
        for parameter in field_parts(node, "type_parameters"):
            self.visit_field(parameter, "default_type")

    def _constrain(self, name: str, bound: int, *, is_own: bool) -> None:
        if not bound:
            return
        if is_own:
            self.type_parameter(name, bound)
        # With a function's type in the parameter's place, a closure that is passed settles that type's variables.
        expression = self.facts.expressions[bound]
        is_function = type(expression) is f.Builtin and expression.type == f.FUNCTION
        if (is_function and is_own and self.frame.function) or ("::" in name and not self.local(name)):
            self.declare(name, self.add(f.TypeOf(bound)))

    def _on_type_identifier(self, node: Node) -> int:
        name = last_name(node)
        if name.text == b"_":
            return self.placeholder
        type_ = self.path(node)
        expression = self.facts.expressions[type_]
        if type(expression) is f.TypeOf:
            return expression.value
        if type(expression) is f.Member and type(owner := self.facts.expressions[expression.of]) is f.TypeParameter:
            return self.instance(self.add(f.TypeParameter(owner.scope, f"{owner.name}.{expression.name}")))
        if type(expression) is not f.TypeParameter:
            named = expression.of if type(expression) is f.Applied else type_
            self.use_type(named, name)
        return self.instance(type_)

    _on_scoped_type_identifier = _on_generic_type = _on_type_identifier

    def _on_primitive_type(self, node: Node) -> int:
        return self.builtin(text_of(node))

    def _on_reference_type(self, node: Node) -> int:
        return self.visit_field(node, "type")

    _on_type_binding = _on_higher_ranked_trait_bound = _on_reference_type

    def _on_pointer_type(self, node: Node) -> int:
        return self.builtin("pointer", self.visit_field(node, "type"))

    def _on_array_type(self, node: Node) -> int:
        self.visit_field(node, "length")
        return self.builtin(f.ARRAY, self.visit_field(node, "element"))

    def _on_tuple_type(self, node: Node) -> int:
        items = self.visit_all(type_parts(parts_of(node)))
        return items[0] if len(items) == 1 and node.children[-2].type != "," else self.builtin(f.TUPLE, *items)

    _on_unit_type = _on_tuple_expression = _on_unit_expression = _on_tuple_type

    def _on_function_type(self, node: Node) -> int:
        written = field_parts(node, "parameters")
        parameters = self.visit_all(p.child_by_field_name("type") if p.type == "parameter" else p for p in written)
        return self.builtin(f.FUNCTION, self.visit_field(node, "return_type"), *parameters)

    def _on_bounded_type(self, node: Node) -> int:
        pending, traits = [node], []
        while pending:
            part = pending.pop()
            if part.type in ("bounded_type", "dynamic_type", "abstract_type"):
                pending += reversed([inner for inner in parts_of(part) if inner.type != "type_parameters"])
            else:
                traits.append(part)
        return self.bounds(traits)

    _on_dynamic_type = _on_abstract_type = _on_bounded_type
