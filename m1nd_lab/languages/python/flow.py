"""What Python's variables hold at each point, through branches and loops."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from m1nd_lab.languages.builder import FactsBuilder
from m1nd_lab.languages.facts import (
    FILE,
    MODULE_SCOPE,
    UNKNOWN,
    Carried,
    Defined,
    Facts,
    Name,
    Narrowed,
    Untyped,
)
from m1nd_lab.languages.usage import usage_in

# What each variable holds at one point of the code, and each attribute that a check has narrowed, as in `self.inner`.
# None where the code cannot be reached.
Variables = dict[str, int]
Flow = Variables | None


@dataclass
class _Loop:
    before: Variables
    carried: dict[str, int] = field(default_factory=dict)
    jumps: list[Flow] = field(default_factory=list)


@dataclass
class Frame:
    """The scope being walked."""

    kind: Literal["module", "type", "function"]
    scope: int
    owner: int
    variables: Variables = field(default_factory=dict)
    reachable: bool = True
    assigned: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    symbols: set[str] = field(default_factory=set)  # Names bound by a definition or an import.
    declared: dict[str, int] = field(default_factory=dict)
    taken_as_global: set[str] = field(default_factory=set)
    outer: dict[str, "Frame"] = field(default_factory=dict)  # Names that belong to an enclosing frame.
    assigned_from_within: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    fields: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    declared_fields: dict[str, int] = field(default_factory=dict)
    returns: list[int] = field(default_factory=list)
    yields: list[int] = field(default_factory=list)
    loops: list[_Loop] = field(default_factory=list)
    checked_attributes: set[str] = field(default_factory=set)


class FlowBuilder(FactsBuilder):
    """A name that a function has not bound yet is taken to be the module's, so that all its uses share an expression.

    If the function binds it after all, it is added to `bound_late`. Walk the file again, knowing those names.
    """

    def __init__(self, bound_late: Collection[str]) -> None:
        super().__init__()
        self.bound_late: set[str] = set()
        self._bound_late = bound_late
        self.frame = Frame("module", MODULE_SCOPE, FILE)
        self.frames = [self.frame]
        self.is_variant = False  # In a branch that the build configuration does not take.

    def inner_scope(self, definition: int = FILE) -> int:
        """A new scope, whose lookups pass over enclosing classes."""
        return self.new_scope(next(frame for frame in reversed(self.frames) if frame.kind != "type").scope, definition)

    @contextmanager
    def body(self, kind: Literal["type", "function"], owner: int, scope: int) -> Iterator[Frame]:
        frame = self.frame = Frame(kind, scope, owner)
        self.frames.append(frame)
        try:
            with self.credited_to(owner):
                yield frame
        finally:
            self.frames.pop()
            self.frame = self.frames[-1]
            self._close(frame)

    def bind(self, name: str, value: int, *, symbol: bool = False) -> None:
        frame = self.frame
        if not value and frame.kind == "function":
            value = self.add(Untyped(frame.scope, f"{name} {len(frame.assigned[name])}"))
        frame.variables[name] = value = frame.declared.get(name, value)
        if frame.checked_attributes:
            self.forget_checks(name)
        if symbol:
            frame.symbols.add(name)
        if name in frame.outer:
            frame.outer[name].assigned_from_within[name].append(value)
        else:
            frame.assigned[name].append(value)

    def bind_definition(self, name: str, definition: int) -> None:
        self.frame.declared.pop(name, None)
        self.bind(name, self.add(Defined(definition)), symbol=True)

    def lookup(self, name: str) -> int:
        frame = self.frame
        value = frame.variables.get(name)
        if value is None:
            scope = self.facts.scopes[frame.scope].parent if frame.kind == "type" else frame.scope
            if scope and not self.facts.scopes[scope].parent and name not in self._bound_late:
                frame.taken_as_global.add(name)
                scope = MODULE_SCOPE
            return self.add(Name(scope, name))
        if frame.loops:
            for loop in frame.loops:
                if loop.before.get(name) == frame.variables[name] and name not in frame.symbols:
                    value = self._carried(loop, name, value)
        return value

    def narrow(self, name: str, type_: int) -> None:
        self.frame.variables[name] = self.add(Narrowed(self.lookup(name), type_))

    def narrow_attribute(self, written: str, value: int, type_: int) -> None:
        self.frame.checked_attributes.add(written)
        self.frame.variables[written] = self.add(Narrowed(value, type_))

    def forget_checks(self, assigned: str) -> None:
        """An assignment ends what was known of its target, and of the attributes that are reached through it."""
        for written in self.frame.checked_attributes:
            if f"{written}.".startswith(f"{assigned}."):
                self.frame.variables.pop(written, None)

    @contextmanager
    def shadowing(self, names: Iterable[str]) -> Iterator[None]:
        """Walk code whose bindings of these names do not outlast it."""
        frame = self.frame
        saved = {name: (frame.variables.get(name), len(frame.assigned[name])) for name in names}
        declared = {name: frame.declared.pop(name) for name in saved if name in frame.declared}
        try:
            yield
        finally:
            frame.declared.update(declared)
            for name, (value, count) in saved.items():
                del frame.assigned[name][count:]
                if value is None:
                    frame.variables.pop(name, None)
                else:
                    frame.variables[name] = value

    def fork(self) -> Flow:
        return dict(self.frame.variables) if self.frame.reachable else None

    def resume(self, *flows: Flow) -> None:
        """Go on from where these flows meet."""
        live = [flow for flow in flows if flow is not None]
        self.frame.reachable = bool(live)
        if not live:
            return
        merged = dict(live[0])
        for flow in live[1:]:
            for name, value in flow.items():
                known = merged.setdefault(name, value)
                if known != value:
                    merged[name] = self.either((self._widened(known), self._widened(value)))
        for written in self.frame.checked_attributes:
            if len({flow.get(written) for flow in live}) > 1:
                del merged[written]
        self.frame.variables = merged

    def leave(self) -> None:
        """Note a return or a throw."""
        self.frame.reachable = False

    def jump(self) -> None:
        """Note a break or a continue."""
        if self.frame.loops:
            self.frame.loops[-1].jumps.append(self.fork())
        self.leave()

    @contextmanager
    def loop(self) -> Iterator[None]:
        frame, before = self.frame, self.fork()
        loop = _Loop(dict(frame.variables))
        frame.loops.append(loop)
        try:
            yield
        finally:
            frame.loops.pop()
        self.resume(before, self.fork(), *loop.jumps)
        for name, position in loop.carried.items():
            first = self.facts.expressions[position]
            if isinstance(first, Carried) and (after := frame.variables.get(name)) not in (None, loop.before[name]):
                self.facts.expressions[position] = Carried(first.before, after or UNKNOWN)

    def finish(self) -> Facts:
        self._close(self.frames[0])
        self.facts.usage = usage_in(self.facts)
        return super().finish()

    def _carried(self, loop: _Loop, name: str, value: int) -> int:
        """A slot for a variable that the loop may assign further down. `loop` fills it in."""
        if name not in loop.carried:
            loop.carried[name] = len(self.facts.expressions)
            self.facts.expressions.append(Carried(value, value))
        return loop.carried[name]

    def _widened(self, value: int) -> int:
        while isinstance(expression := self.facts.expressions[value], Narrowed):
            value = expression.of
        return value

    def _close(self, frame: Frame) -> None:
        """A closure may see any value that a function's variable had. Modules and types are seen as they end."""
        scope = self.facts.scopes[frame.scope]
        for name in dict.fromkeys([*frame.assigned, *frame.assigned_from_within]):
            values = frame.assigned[name]
            if values and frame.kind != "function" and name in frame.variables:
                values = [frame.variables[name]]
            if values := values + frame.assigned_from_within[name]:
                scope.bindings[name] = frame.declared.get(name) or self.either(values)
        if frame.kind == "function":
            self.bound_late |= frame.taken_as_global & scope.bindings.keys()
        if frame.kind == "type":
            self.frame.taken_as_global |= frame.taken_as_global
            scope.fields = {name: self.either(values) for name, values in frame.fields.items()} | frame.declared_fields
