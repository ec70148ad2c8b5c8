"""Variables that need no declaration, and hold whatever was last assigned on the paths that lead to a use."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.walker import Walker


@dataclass(slots=True)
class Path:
    """What one stretch of code does to the variables."""

    values: dict[str, int] = field(default_factory=dict)
    narrowed: set[str] = field(default_factory=set)  # Those that were only checked, and not assigned.
    has_left: bool = False
    carried: dict[str, tuple[int, int]] | None = None  # Of a loop: the slot and first value of each variable read.
    jumps: list["Path"] = field(default_factory=list)  # Of a loop: the paths that end in its `break` or `continue`.

    def follow(self, earlier: "Path") -> None:
        """Take in what happened on the way to this path."""
        self.narrowed -= earlier.values.keys() - earlier.narrowed
        self.narrowed |= earlier.narrowed - self.values.keys()
        self.values = earlier.values | self.values


class Variables(Walker):
    def __init__(self) -> None:
        super().__init__()
        self._paths = [Path()]

    def held(self, name: str) -> int | None:
        """What a variable holds here, if there is one."""
        innermost_loop = None
        for path in reversed(self._paths):
            if name in path.values:
                value = path.values[name]
                break
            if path.carried is not None:
                if name in path.carried:
                    value = path.carried[name][0]
                    break
                innermost_loop = path.carried if innermost_loop is None else innermost_loop
        else:
            return None
        if innermost_loop is not None:
            innermost_loop[name] = len(self.facts.expressions), value
            self.facts.expressions.append(f.Carried(value, value))
            return innermost_loop[name][0]
        return value

    def hold(self, name: str, value: int) -> None:
        self._paths[-1].values[name] = value
        self._paths[-1].narrowed.discard(name)

    def hold_narrowed(self, name: str, value: int, type_: int) -> None:
        """On this path, a check has shown that a variable's value is of a type."""
        path = self._paths[-1]
        if name not in path.values:
            path.narrowed.add(name)
        path.values[name] = self.add(f.Narrowed(value, type_))

    def leave(self, *, is_jump: bool = False) -> None:
        """End this path. What a jump has assigned lives on in the loop around it."""
        jump = Path()
        for path in reversed(self._paths) if is_jump else ():
            jump.values = {name: v for name, v in path.values.items() if name not in path.narrowed} | jump.values
            if path.carried is not None:
                path.jumps.append(jump)
                break
        self._paths[-1].has_left = True

    @contextmanager
    def path(self, among: list[Path] | None = None) -> Iterator[Path]:
        """Walk code whose assignments count only once it is joined with its alternatives."""
        path = Path()
        self._paths.append(path)
        try:
            yield path
        finally:
            self._paths.pop()
            if among is not None:
                among.append(path)

    @contextmanager
    def optional(self) -> Iterator[None]:
        """Walk code that may not run."""
        with self.path() as path:
            yield
        self.join([path, Path()])

    @contextmanager
    def loop(self, *, is_closure: bool = False) -> Iterator[set[str]]:
        """Walk code that runs any number of times. Add to the set those variables that are its alone."""
        own: set[str] = set()
        with self.path() as path:
            carried = path.carried = {}
            yield own
        ends = [Path({name: v for name, v in end.values.items() if name not in own}) for end in (path, *path.jumps)]
        for name in path.narrowed:
            ends[0].values.pop(name, None)
        for name, (slot, first) in carried.items():
            later = [end.values[name] for end in ends if name in end.values]
            self.facts.expressions[slot] = f.Carried(first, self.either(later) if later else first)
        for end in ends if is_closure else ():
            end.values = {name: value for name, value in end.values.items() if self.held(name) is not None}
        self.join([*ends, Path()])

    @contextmanager
    def own_variables(self) -> Iterator[None]:
        """Walk a body that sees no variable from outside."""
        outer, self._paths = self._paths, [Path()]
        try:
            yield
        finally:
            self._paths = outer

    def recover_from(self, attempt: Path) -> None:
        """Start a handler, which may follow any part of the attempt."""
        self.join([Path({n: v for n, v in attempt.values.items() if n not in attempt.narrowed}), Path()])

    def join(self, paths: Sequence[Path]) -> None:
        """Go on after exactly one of these paths."""
        here, arriving = self._paths[-1], [path for path in paths if not path.has_left]
        if not arriving:
            here.has_left, arriving = bool(paths), list(paths)
        changes: dict[str, list[Path]] = {}
        for path in arriving:
            for name in path.values:
                changes.setdefault(name, []).append(path)
        for name, changing in changes.items():
            assigned = [path.values[name] for path in changing if name not in path.narrowed]
            if len(changing) == len(arriving):
                is_narrowed = not assigned and (name not in here.values or name in here.narrowed)
                self.hold(name, self.either(path.values[name] for path in changing))
                if is_narrowed:
                    here.narrowed.add(name)
            elif assigned:
                before = self.held(name)
                self.hold(name, self.either(assigned if before is None else [before, *assigned]))

    def without_cycle(self, value: int, own_field: int) -> int:
        """What is assigned to a field, unless it is taken from that field, whose other values would then be lost."""
        source = value
        while source != own_field and isinstance(step := self.facts.expressions[source], f.Call | f.Member):
            source = step.callee if isinstance(step, f.Call) else step.of
        if source != own_field:
            return value
        return self.add(f.Nothing()) if value == own_field else UNKNOWN

    def began_as(self, name: str, container: str) -> bool:
        """Whether a variable was first given a literal of this type."""
        expression = self.facts.expressions[self.held(name) or UNKNOWN]
        while isinstance(expression, f.Carried | f.Either):
            first = expression.before if isinstance(expression, f.Carried) else expression.options[0]
            expression = self.facts.expressions[first]
        return type(expression) is f.Builtin and expression.type == container

    def add_item(self, name: str, filled: int) -> None:
        """Note that a variable's container also holds what this one does."""
        self.hold(name, self.either([self.held(name) or UNKNOWN, filled]))
