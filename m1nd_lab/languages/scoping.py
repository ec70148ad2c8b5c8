"""Scopes, local variables and definitions, for languages whose names are declared in blocks.

A name of a module, namespace or type is *bound*: the resolver looks it up, wherever in its scope it is written. A local
is *declared*: from there to the end of its block, its name is replaced by what it holds.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import ClassVar

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.builder import FactsBuilder
from m1nd_lab.languages.facts import UNKNOWN

_MOST_OVERLOADS = 100


@dataclass(slots=True)
class Local:
    value: int | None  # None until its declaration is reached.
    is_mutable: bool = False  # Whether an assignment may change its type.
    later: list[int] = field(default_factory=list)
    slot: int = UNKNOWN  # Stands for it in the table until all that it may hold is known.
    unchecked: int | None = None  # Where a check has narrowed it: what it holds again once it is assigned to.
    narrows: "Local | None" = None  # The variable that was checked, if that is a local.


@dataclass(slots=True)
class Function:
    """The function or closure being walked."""

    expected: int = UNKNOWN  # The function type that its context asks for.
    result: int = UNKNOWN  # As declared.
    returned: list[int] = field(default_factory=list)
    parameters: list[int] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    required: int = 0
    is_variadic: bool = False


@dataclass(slots=True)
class Frame:
    scope: int  # Where names are bound.
    lookup: int  # Where the search for a name that is no local starts.
    this: int = UNKNOWN
    type_scope: int | None = None  # Of the nearest type or extension.
    function: Function | None = None
    holds_members: bool = False
    prefix: str = ""  # Goes before the qualified names of what is defined here.
    locals: dict[str, Local] = field(default_factory=dict)


class Scoping(FactsBuilder):
    implicit_receiver: ClassVar[bool] = False  # A type's members can be named without an object.

    def __init__(self) -> None:
        super().__init__()
        self.frame = Frame(f.MODULE_SCOPE, f.MODULE_SCOPE)
        self.frames = [self.frame]
        self.is_variant = False
        self._bound: dict[int, dict[str, list[int]]] = defaultdict(dict)
        self._variants: dict[int, dict[str, list[int]]] = defaultdict(dict)
        self._fields: dict[int, dict[str, list[int]]] = defaultdict(dict)

    @property
    def scope(self) -> f.Scope:
        return self.facts.scopes[self.frame.scope]

    @contextmanager
    def block(self) -> Iterator[Frame]:
        """Locals that are declared inside end with it. Change the frame to enter a scope, a function or a type."""
        outer = self.frame
        frame = self.frame = Frame(outer.scope, outer.lookup, outer.this, outer.type_scope, outer.function)
        self.frames.append(frame)
        try:
            yield frame
        finally:
            self.frames.pop()
            self.frame = outer
            for local in frame.locals.values():
                self._fill_slot(local)

    @contextmanager
    def namespace(self, name: str) -> Iterator[None]:
        """Walk a namespace's body. Each part of a dotted name is searched on the way out."""
        with self.block() as frame:
            for part in name.split("."):
                around = self.scope.namespace
                frame.scope = frame.lookup = self.new_scope(frame.lookup)
                self.scope.namespace = f"{around}.{part}" if around else part
            yield

    @contextmanager
    def contents(self, *, is_lexical: bool = False) -> Iterator[int]:
        """Walk the members of a nameless object or type, and yield its value."""
        with self.block() as frame:
            frame.scope = self.new_scope(frame.lookup)
            frame.lookup = frame.scope if is_lexical else frame.lookup
            yield self.add(f.Contents(frame.scope))

    @contextmanager
    def extension(self, name: str) -> Iterator[f.Scope]:
        """Walk members that are added to the type of this name. Set the scope's `extends`, then `open_members`."""
        with self.block() as frame:
            frame.scope, frame.prefix = self.new_scope(frame.lookup), f"{name}."
            self.scope.extended = name.rpartition(".")[2]
            yield self.scope

    @contextmanager
    def variant(self, is_left_out: bool) -> Iterator[None]:
        """Walk code that the build configuration may leave out. Its names count only where nothing else binds them."""
        before, self.is_variant = self.is_variant, self.is_variant or is_left_out
        try:
            yield
        finally:
            self.is_variant = before

    def open_members(self) -> None:
        """End a type's header, in which its own members cannot be named, and start its body."""
        frame = self.frame
        frame.holds_members, frame.type_scope, frame.this = True, frame.scope, self.add(f.Receiver(frame.scope))
        if self.implicit_receiver:
            frame.lookup, self.scope.receiver = frame.scope, frame.this

    def with_receiver(self, value: int) -> None:
        """From here to the end of the block, `this` is this value, and its members can be named alone."""
        frame = self.frame
        frame.this, frame.lookup = value, self.new_scope(frame.lookup)
        self.facts.scopes[frame.lookup].receiver = value

    def super_(self) -> int:
        return UNKNOWN if self.frame.type_scope is None else self.add(f.Super(self.frame.type_scope))

    def bind(self, name: str, value: int, *, is_private: bool = False, scope: int | None = None) -> None:
        """Several bindings of one name are alternatives, or overloads."""
        position = self.frame.scope if scope is None else scope
        (self._variants if self.is_variant else self._bound)[position].setdefault(name, []).append(value)
        if is_private and name not in self.facts.scopes[position].private:
            self.facts.scopes[position].private += (name,)

    def is_bound(self, name: str, scope: int) -> bool:
        return name in self._bound[scope]

    def bound_values(self, name: str, scope: int) -> list[int]:
        return self._bound[scope].get(name, [])

    def bind_import(self, name: str, value: int) -> None:
        """Bind a name that other files cannot take from this scope."""
        imports = self.scope.imports = self.scope.imports or {}
        if not (self.is_variant and name in imports):
            imports[name] = self.either((imports[name], value)) if name in imports else value

    def wildcard(self, value: int) -> None:
        self.scope.wildcards += (value,)

    def assign_field(self, name: str, value: int) -> None:
        """Note what is assigned to a member of `this`. A declared type says more, and wins."""
        if self.frame.type_scope is not None:
            self._fields[self.frame.type_scope].setdefault(name, []).append(value)

    def type_parameter(self, name: str, bound: int = UNKNOWN) -> None:
        """Declare a type parameter of the definition or extension being walked. Call it again to give its bound."""
        self.scope.generics = (self.scope.generics or {}) | {name: bound}
        self.declare(name, self.add(f.TypeParameter(self.frame.scope, name)))

    def declare(self, name: str, value: int, *, is_mutable: bool = False, frame: Frame | None = None) -> None:
        locals_ = (frame or self.frame).locals
        local = locals_.get(name)
        if local is not None and local.value is None:
            local.value, local.is_mutable = value, is_mutable
            return
        if local is not None:
            self._fill_slot(local)
        locals_[name] = Local(value, is_mutable)

    def announce(self, name: str) -> None:
        """Let a local be named before its declaration, as a closure may."""
        self.frame.locals.setdefault(name, Local(None))

    def assign(self, name: str, value: int) -> bool:
        """Note an assignment, and say whether the name is a local."""
        local = self.local(name)
        if local is not None and local.unchecked is not None:
            for checked in (frame.locals[name] for frame in self.frames if name in frame.locals):
                if checked.unchecked is not None and checked.narrows is local.narrows:
                    checked.value = local.unchecked
            local = local.narrows
        if local is not None and (local.is_mutable or local.value is None):
            local.later.append(value)
        return local is not None

    def narrow(self, name: str, instance: int) -> None:
        """To the end of the block, or until it is assigned to, a name holds a value of this type."""
        outer, before = self.local(name), self.lookup(name)
        value = self.add(f.Narrowed(before, self.add(f.TypeOf(instance))))
        if outer is not None and outer.unchecked is not None:
            before = outer.unchecked
            outer = outer.narrows
        self.frame.locals[name] = Local(value, unchecked=before, narrows=outer)

    def local(self, name: str) -> Local | None:
        for frame in reversed(self.frames):
            if name in frame.locals:
                return frame.locals[name]
            if frame.holds_members and frame.lookup == frame.scope and name in self._bound[frame.scope]:
                break
        return None

    def lookup(self, name: str) -> int:
        local = self.local(name)
        if local is None:
            return self.add(f.Name(self.frame.lookup, name))
        if local.value is not None and not local.is_mutable:
            return local.value
        if not local.slot:
            local.slot = len(self.facts.expressions)
            self.facts.expressions.append(f.Carried(UNKNOWN, UNKNOWN))
        return local.slot

    def builtin(self, type_name: str, *items: int) -> int:
        return self.add(f.Builtin(type_name, items))

    def member(self, of: int, name: str) -> int:
        return self.add(f.Member(of, name))

    def first_known(self, *values: int) -> int:
        return self.add(f.Used(self.add(f.Preferred(values, True))))

    def qualified(self, names: Sequence[str]) -> int:
        """What a fully qualified name stands for."""
        value = self.add(f.Namespace(""))
        for name in names:
            value = self.member(value, name)
        return value

    def instance(self, type_: int, arguments: Sequence[int] = ()) -> int:
        """A value of a type, given values of its type arguments."""
        return self.add(f.InstanceOf(self.add(f.Applied(type_, tuple(arguments))) if arguments else type_))

    def finish(self) -> f.Facts:
        for local in self.frames[0].locals.values():
            self._fill_slot(local)
        for position, scope in enumerate(self.facts.scopes):
            bound = self._variants.get(position, {}) | self._bound.get(position, {})
            scope.bindings = {name: self.either(values, _MOST_OVERLOADS) for name, values in bound.items()}
            if fields := self._fields.get(position):
                scope.fields = {
                    name: self.either(values) for name, values in fields.items() if not self._is_typed(scope, name)
                }
        return super().finish()

    def _is_typed(self, scope: f.Scope, name: str) -> bool:
        return type(self.facts.expressions[scope.bindings.get(name, UNKNOWN)]) in (f.InstanceOf, f.Defined)

    def _fill_slot(self, local: Local) -> None:
        local = local.narrows or local  # It may have taken that one's place in the frame.
        if local.slot:
            first = local.value or UNKNOWN
            later = self.either(local.later) if local.later and local.is_mutable else first
            self.facts.expressions[local.slot] = f.Carried(first, later)
