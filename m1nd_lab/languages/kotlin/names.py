"""What Kotlin's names mean: types, imports, and members and extensions of written and implicit receivers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, extension_name, method_name
from m1nd_lab.languages.idioms import name_of
from m1nd_lab.languages.java.jvm import PRIMITIVES
from m1nd_lab.languages.kotlin.library import RECEIVING
from m1nd_lab.languages.trees import child_of, parts_of, text_of
from m1nd_lab.languages.walker import Walker

_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "not_nullable_type")
_ARRAYS = {f"{name}Array": primitive for name, primitive in PRIMITIVES.items()}
_MOST_RECEIVERS = 12


class Names(Walker):
    implicit_receiver = True

    def __init__(self) -> None:
        super().__init__()
        self.scope.namespace = ""
        self.private_properties: set[str] = set()
        self.receivers: list[tuple[str, int]] = []  # Each with its label, the innermost last.

    @contextmanager
    def receiving(self, label: str, *values: int) -> Iterator[None]:
        count = len(self.receivers)
        self.receivers += [(label, value) for value in values if value]
        try:
            yield
        finally:
            del self.receivers[count:]

    def meaning(self, name: str, holder: int | None = None, *, is_called: bool, types: Sequence[int] = ()) -> int:
        """A name after a holder, or alone. What is called may be a function, a class or a value."""
        spellings = (method_name(name), name) if is_called else (name,)
        if holder is not None:
            options = self._offered(holder, *spellings)
            if is_called:
                held = self.add(f.Used(self.meaning(name, holder, is_called=False)))
                options.append(self.add(f.Extended(held, self.lookup(extension_name(method_name("invoke"))))))
            return self.add(f.Preferred(tuple(options), False, tuple(types)))
        options = [self.add(f.Preferred((self.lookup(spelling),))) for spelling in spellings if self.local(spelling)]
        options += [
            option for _, of in self.receivers[: -_MOST_RECEIVERS - 1 : -1] for option in self._offered(of, *spellings)
        ]
        options += [self.add(f.Name(self.frame.lookup, spelling)) for spelling in spellings]
        return self.add(f.Preferred(tuple(options), True, tuple(types)))

    def operator(self, name: str, holder: int, at: Node, *arguments: int) -> int:
        return self.implied_call(self._offered(holder, method_name(name)), name, at, *arguments)

    def accessor(self, verb: str, holder: int, name: Node, *arguments: int) -> int:
        """Java's getters and setters are used as properties. Only a private property can stand beside its namesakes."""
        written = name_of(name)
        if written in self.private_properties or not written[:1].islower():
            return UNKNOWN
        if written.startswith("is") and written[2:3].isupper():
            method = written if verb == "get" else verb + written[2:]
        else:
            method = verb + written[0].upper() + written[1:]
        return self.implied_call([self.member(holder, method_name(method))], method, name, *arguments)

    def _offered(self, holder: int, *spellings: str) -> list[int]:
        extensions = self.add(f.Extended(holder, self.lookup(extension_name(spellings[0]))))
        return [*(self.member(holder, spelling) for spelling in spellings), extensions]

    def _on_package_header(self, node: Node) -> int:
        self.scope.namespace = ".".join(map(name_of, parts_of(child_of(node, "identifier") or node)))
        return UNKNOWN

    def _on_import_header(self, node: Node) -> int:
        if not (path := parts_of(child_of(node, "identifier") or node)):
            return UNKNOWN
        *package, name = map(name_of, path)
        if child_of(node, "wildcard_import"):
            self.wildcard(self.use(self.qualified([*package, name]), path[-1], Relation.IMPORTS))
            return UNKNOWN
        alias = name_of(child_of(child_of(node, "import_alias"), "type_identifier") or path[-1])
        holder = self.qualified(package)
        for binding, spelling in zip(_spellings(alias), _spellings(name), strict=True):
            imported = self.add(f.Preferred((self.member(holder, spelling),), True))
            self.bind_import(binding, self.use(imported, path[-1], Relation.IMPORTS))
        return UNKNOWN

    def _on_user_type(self, node: Node) -> int:
        if primitive := _ARRAYS.get(text_of(node)):
            return self.builtin(f.ARRAY, self.builtin(primitive))
        return self.instance(self.named_type(node))

    def named_type(self, node: Node) -> int:
        type_ = UNKNOWN
        for position, part in enumerate(parts_of(node)):
            if part.type == "type_arguments":
                type_ = self.add(f.Applied(type_, tuple(self.visit_all(parts_of(part)))))
            else:
                type_ = self.use_type(
                    self.member(type_, name_of(part)) if position else self.lookup(name_of(part)), part
                )
        return type_

    def _on_nullable_type(self, node: Node) -> int:
        return self.visit(type_in(node))

    _on_not_nullable_type = _on_parenthesized_type = _on_type_projection = _on_nullable_type
    _on_receiver_type = _on_parameter = _on_nullable_type

    def _on_function_type(self, node: Node) -> int:
        receiver, result = node.child_by_field_name("receiver"), self.visit(node.children[-1])
        written = child_of(node, "function_type_parameters")
        parameters = [part for part in parts_of(written) if part.type != "type_modifiers"] if written else []
        function = self.builtin(f.FUNCTION, result, *self.visit_all(parameters))
        return self.builtin(RECEIVING, self.visit(receiver), result, function) if receiver else function


def type_in(node: Node | None) -> Node | None:
    return child_of(node, *_TYPES)


def type_name(type_: Node | None) -> Node | None:
    """The last name of a named type."""
    while type_ is not None and type_.type != "user_type":
        type_ = None if type_.type == "function_type" else type_in(type_)
    return next((part for part in reversed(type_.children) if part.type == "type_identifier"), None) if type_ else None


def _spellings(name: str) -> tuple[str, ...]:
    return name, method_name(name), extension_name(name), extension_name(method_name(name))
