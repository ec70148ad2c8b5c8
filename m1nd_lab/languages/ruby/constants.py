"""Where code stands: what `self` is there, where its definitions go, and how its constants are found.

Each class or module is also a namespace, named by its path, that holds its constants. That is how the parts of a
reopened class find each other without a look at its ancestors.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import MODULE_SCOPE, UNKNOWN
from m1nd_lab.languages.trees import text_of
from m1nd_lab.languages.variables import Variables

CONSTANTS = ("constant", "scope_resolution")


@dataclass
class Body:
    """One opening of a class or a module."""

    scope: int
    included: list[int] = field(default_factory=list)
    has_module_functions: bool = False  # What is defined from here on is also a method of the module itself.
    containers: dict[str, str] = field(default_factory=dict)  # The types of the literals that its fields were given.


@dataclass(frozen=True)
class Place:
    nesting: tuple[str, ...] = ()  # The paths of the classes and modules around, outermost first.
    lexical: int = MODULE_SCOPE  # The scope that finds their constants.
    constants: int = MODULE_SCOPE  # One that also finds those that the innermost inherits.
    calls: int = MODULE_SCOPE  # The scope that finds methods that are called without a receiver.
    this: int = UNKNOWN
    body: Body | None = None  # Of the class that `self` is, or is an instance of.
    is_class: bool = False  # `self` is that class.
    is_singleton: bool = False  # What is defined here belongs to the class, and not to its instances.
    method: str = ""  # The binding of the method around.


class Constants(Variables):
    def __init__(self) -> None:
        super().__init__()
        self.scope.namespace = ""
        self.place = Place()
        self._opened: set[str] = set()

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        outer, self.place = self.place, place
        try:
            yield
        finally:
            self.place = outer

    def as_self(self, body: Body, *, is_class: bool, then: int = MODULE_SCOPE) -> Place:
        """This place, with a class or one of its instances as `self`."""
        this = self.add(f.Receiver(body.scope, is_class))
        calls = self.new_scope(then)
        self.facts.scopes[calls].receiver = this
        return replace(self.place, this=this, calls=calls, body=body, is_class=is_class, is_singleton=False)

    def inside(self, path: str, body: Body) -> Place:
        place, nesting = self.as_self(body, is_class=True), (*self.place.nesting, path)
        self._opened.add(path)
        constants = place.calls
        for around in nesting:
            constants = self._namespace_scope(around, constants)
        lexical = self._namespace_scope(path, place.lexical)
        return replace(place, nesting=nesting, lexical=lexical, constants=constants, method="")

    def _namespace_scope(self, path: str, parent: int) -> int:
        scope = self.new_scope(parent)
        self.facts.scopes[scope].namespace = path
        return scope

    def home_of(self, written: Node) -> str:
        """The path of the class or module in which a constant that is being defined belongs."""
        *owners, _ = "".join(text_of(written).split()).split("::")
        nesting = ("", *self.place.nesting)
        if owners and not owners[0]:
            return ".".join(owners[1:])
        known = (around for around in reversed(nesting) if owners and joined(around, owners[0]) in self._opened)
        return joined(next(known, nesting[-1]), *owners)

    def define_constant(self, home: str, name: str, value: int) -> int:
        """Return what the name stands for across the project, which for a reopened class is its chief part."""
        self.bind(name, value, scope=self._namespace_scope(home, MODULE_SCOPE) if home else MODULE_SCOPE)
        whole = self._constant_at(joined(home, name))
        if home:
            members = self.new_scope(MODULE_SCOPE)
            self.extend_with(members, home)
            self.bind(name, whole, scope=members)
        return whole

    def extend_with(self, position: int, path: str) -> None:
        scope = self.facts.scopes[position]
        scope.extends, scope.extended = self.instance(self._constant_at(path)), path.rpartition(".")[2]

    def _constant_at(self, path: str) -> int:
        home, _, name = path.rpartition(".")
        return self.member(self.add(f.Namespace(home)), name)

    def constant(self, node: Node, scope: int, *, is_used: bool = True) -> int:
        """What a constant, or a path of them, stands for when its first name is looked up from a scope."""
        names = []
        start: Node | None = node
        while start is not None and start.type == "scope_resolution":
            names.append(start.child_by_field_name("name") or start)
            start = start.child_by_field_name("scope")
        if start is None:
            value = self.add(f.Namespace(""))
        else:
            value = self.add(f.Name(scope, text_of(start))) if start.type == "constant" else self.visit(start)
        for name in reversed(names):
            value = self.member(value, text_of(name))
        return self.use(value, last_name(node)) if is_used else value

    def ancestor_named(self, written: Node) -> int:
        """A module is found without the ancestors of the class around, which it is about to join."""
        first, *rest = text_of(written).split("::")
        if rest and self.place.nesting and first == self.place.nesting[-1].rpartition(".")[2]:
            return self._constant_at(joined(self.place.nesting[-1], *rest))
        return self.constant(written, self.place.lexical, is_used=False)

    def _on_constant(self, node: Node) -> int:
        return self.constant(node, self.place.constants)

    _on_scope_resolution = _on_constant

    def _on_self(self, node: Node) -> int:
        return self.place.this


def joined(*names: str) -> str:
    return ".".join(filter(None, names))


def last_name(constant: Node) -> Node:
    return constant.child_by_field_name("name") or constant
