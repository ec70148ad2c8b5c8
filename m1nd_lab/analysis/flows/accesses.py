"""The reads and writes of shared state that a function makes, itself or by calls, each with the locks then held."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from m1nd_lab.analysis.flows.places import Bindings, Place, Places, root_of
from m1nd_lab.analysis.flows.program import (
    Hop,
    Program,
    Routine,
    Target,
    Variable,
    by_parameter,
    spelling,
)
from m1nd_lab.languages.flows.model import NOTHING, Op

Locks = frozenset[Place]
_Use = Literal["tested", "kept", "passing"]
_LOCK_TYPES = re.compile(r"\b(R?Lock|(Bounded)?Semaphore|Condition|Mutex|AsyncLock)\(\)$|async-lock|p-limit|p-queue")
_LIMITERS = re.compile(r"Semaphore\(\)$|p-limit|p-queue")
_COLLECTIONS = re.compile(
    r"\?.*|(dict|list|set|bytearray|Map|Set|Array|WeakMap|(collections|weakref|typing)\.\w+)\(\).*"
)
_MUTATORS = (
    *("append", "appendleft", "extend", "insert", "remove", "pop", "popleft", "popitem", "clear", "add", "discard"),
    *("update", "sort", "push", "shift", "unshift", "splice", "set", "delete"),
)
_NEAR = 2  # A write further down than this many calls seldom rests on what the caller read.
_RUNS_EXCLUSIVELY = ("runExclusive", "acquire", "withLock")


class Reading(NamedTuple):
    """A read on which a later write may rest."""

    at: Hop
    use: _Use
    locks: Locks  # Those that are held ever since.
    pause: Hop | None = None  # An await since then.
    key: Op | None = None  # If it read one entry of a collection.

    def concerns(self, keys: Iterable[Op]) -> bool:
        return self.key is None or _shape(self.key) in map(_shape, keys)


def _shape(op: Op) -> list[tuple[str, str]]:
    return [(part.kind, part.text) for part in op.walk()]


class Access(NamedTuple):
    place: Place
    kind: Literal["read", "change", "replace", "flag"]  # A change is in a collection; a flag is set to a constant.
    locks: Locks
    hops: tuple[Hop, ...]
    confidence: float = 1.0
    rests_on: Reading | None = None
    pause: Hop | None = None  # An await between the start of the function and here.


@dataclass
class Effects:
    depth: int
    accesses: dict[object, Access] = field(default_factory=dict)
    returned: dict[Place, Reading] = field(default_factory=dict)
    lends: Locks = frozenset()  # Held where it yields or ends, and so by its caller.
    is_cut: bool = False

    def add(self, access: Access) -> None:
        basis = access.rests_on and (access.rests_on.use, access.rests_on.locks, bool(access.rests_on.pause))
        site = None if access.kind == "read" else (access.hops[-1], basis, bool(access.pause))
        key = access.place, access.locks, site
        if key not in self.accesses or len(access.hops) < len(self.accesses[key].hops):
            self.accesses[key] = access


class Simulation:
    def __init__(
        self,
        program: Program,
        is_lock: Callable[[str], bool],
        is_read_only: Callable[[str], bool],
        limits: tuple[int, int],
    ) -> None:
        self.program, self.is_lock, self.is_read_only = program, is_lock, is_read_only
        self.max_depth, self.max_steps = limits
        self.steps = 0
        self.valves: dict[Place, Hop] = {}
        self._effects: dict[object, Effects] = {}

    @property
    def is_exhausted(self) -> bool:
        return self.steps >= self.max_steps

    def effects(self, routine: Routine, bindings: Bindings, depth: int = 0) -> Effects:
        key = routine, frozenset(bindings.items())
        known = self._effects.get(key)
        if known and not (known.is_cut and depth < known.depth):
            return known
        if depth > self.max_depth or self.is_exhausted:
            return Effects(depth, is_cut=depth > self.max_depth)
        effects = self._effects[key] = Effects(depth)
        try:
            _Walk(self, routine, bindings, effects).run()
        except RecursionError:
            self.program.left_out.add(routine.path)
        return effects


class _Walk:
    def __init__(self, simulation: Simulation, routine: Routine, bindings: Bindings, effects: Effects) -> None:
        self._simulation, self._program, self._routine = simulation, simulation.program, routine
        self._bindings, self._effects = bindings, effects
        self._places = Places(self._program, routine, bindings)
        self._locks: Locks = frozenset()
        self._readings: dict[Place, Reading] = {}
        self._pause: Hop | None = None
        self._is_reached = True

    def run(self) -> None:
        for decorator in self._routine.function.decorators:
            if self._simulation.is_lock(name := spelling(decorator)):
                self._take([("", name)], decorator)
        outer = self._locks
        self._visit(self._routine.function.body, "passing")
        self._effects.lends |= self._locks - outer

    def _hop(self, op: Op, how: str) -> Hop:
        return Hop(self._routine, op.line, how)

    def _visit(self, op: Op, use: _Use) -> None:
        match op.kind:
            case "name" | "attribute" | "item":
                self._inside(op, use)
                if op.kind == "item":
                    self._read(op.parts[0], use, None if op.parts[1] == NOTHING else op.parts[1])
                elif not self._places.is_copy(op):
                    self._read(op, use)
            case "among":
                self._each(op.parts[:-1], use)
                if op.text == "in":
                    self._inside(op.parts[-1], "passing")
                    self._read(op.parts[-1], use, op.parts[0])
                else:
                    self._each(op.parts[-1:], use)
            case "call":
                self._call(op, use, is_awaited=False)
            case "await":
                for part in op.parts:
                    self._call(part, use, is_awaited=True) if part.kind == "call" else self._visit(part, use)
                self._suspend(self._hop(op, "awaits"))
            case "assign" | "update":
                self._assign(op)
            case "branch":
                self._visit(op.parts[0], "tested")
                self._either(op.parts[1:], use)
            case "try":
                self._either([op.parts[0], *op.parts[2:]], "passing")
                is_reached, self._is_reached = self._is_reached, True
                self._visit(op.parts[1], "passing")
                self._is_reached = is_reached
            case "loop":
                self._either([Op("block", parts=op.parts), Op("block")], "passing")
            case "with":
                self._with(*op.parts)
            case "return" | "raise" | "jump":
                before = dict(self._readings)
                self._each(op.parts, "kept" if op.kind == "return" else "passing")
                self._effects.returned |= {p: r for p, r in self._readings.items() if before.get(p) is not r}
                self._is_reached = False
            case _:
                self._effects.lends |= self._locks if op.kind == "yield" else frozenset()
                self._each(op.parts, use)

    def _each(self, ops: Iterable[Op], use: _Use) -> None:
        for op in ops:
            if self._is_reached:
                self._visit(op, use)

    def _inside(self, op: Op, use: _Use) -> None:
        """What must be read to get at a place."""
        is_whole = op.kind not in ("item", "attribute") or op.text in ("length", "size")
        self._each(op.parts[:1], use if is_whole else "passing")
        self._each(op.parts[1:], use)

    def _either(self, arms: Iterable[Op], use: _Use) -> None:
        readings, locks, ends = self._readings, self._locks, []
        for arm in arms:
            self._readings, self._locks, self._is_reached = dict(readings), locks, True
            self._visit(arm, use)
            if self._is_reached:
                ends.append((self._readings, self._locks))
        self._is_reached = bool(ends)
        self._locks = frozenset.intersection(*(held for _, held in ends)) if ends else locks
        every = [item for found, _ in ends for item in found.items()]
        self._readings = dict(sorted(every, key=lambda item: bool(item[1].pause)))

    def _suspend(self, pause: Hop) -> None:
        self._pause = self._pause or pause
        self._readings = {place: read._replace(pause=read.pause or pause) for place, read in self._readings.items()}

    def _read(self, op: Op, use: _Use, key: Op | None = None) -> None:
        if place := self._places.of(op):
            at = self._hop(op, "reads it")
            self._record(Access(place, "read", self._locks, (at,)))
            # Only a new test makes up for an old one.
            if use == "tested" or (use == "kept" and not self._is_tested(place)):
                self._readings[place] = Reading(at, use, self._locks, key=key)

    def _is_tested(self, place: Place) -> bool:
        return place in self._readings and self._readings[place].use == "tested"

    def _record(self, access: Access) -> None:
        self._simulation.steps += 1
        self._effects.add(access)

    def _assign(self, op: Op) -> None:
        target, value = op.parts
        holder = target.parts[0] if target.kind == "item" else target
        place = None if self._places.is_alias(target) else self._places.of(holder)
        self._inside(target, "passing")
        own = Reading(self._hop(op, "reads it"), "kept", self._locks)
        earlier = self._readings.get(place or ())
        if place and op.kind == "update" and not self._is_tested(place):
            self._readings[place] = own
        self._visit(value, "kept")
        if place is None:
            return
        basis = self._readings.pop(place, None)
        if basis and target.kind == "item" and not basis.concerns(target.parts[1:]):
            basis = None
        uses_variable = any(part.kind == "name" for part in value.walk())
        if basis and basis.use == "kept" and op.kind == "assign" and not uses_variable:
            basis = None
        elif basis and (op.kind == "update" or self._mentions(value, place)) and (basis is earlier or basis.pause):
            basis = basis._replace(use="kept")
        kind: Literal["change", "replace", "flag"] = "flag" if value.kind == "constant" else "replace"
        self._write(op, place, "change" if target.kind == "item" else kind, basis)

    def _mentions(self, value: Op, place: Place) -> bool:
        return any(self._places.of(part) == place for part in value.walk())

    def _write(self, op: Op, place: Place, kind: Literal["change", "replace", "flag"], basis: Reading | None) -> None:
        if not self._simulation.is_read_only(self._routine.function.name):
            self._record(Access(place, kind, self._locks, (self._hop(op, "writes it"),), 1.0, basis, self._pause))

    def _lock_named(self, op: Op, *, by_use: bool) -> list[Place]:
        """`by_use`: it is entered or acquired, which is enough for a shared object of an unknown type."""
        origin, place = self._program.deep_origin(self._routine, op), self._places.of(op)
        if self._simulation.is_lock(name := spelling(op)):
            return [place or ("", name)]
        if _LIMITERS.search(origin) and not self._admits_one(op, is_default="Semaphore" in origin):
            return []
        return [place] if place and (_LOCK_TYPES.search(origin) or (by_use and origin.startswith("?"))) else []

    def _admits_one(self, limiter: Op, *, is_default: bool) -> bool:
        """Whether a semaphore or a queue of jobs is made for one holder at a time."""
        imported = self._program.imported(self._routine, limiter)
        variable = imported[0] if imported else self._program.variable(self._routine, limiter)
        given = self._program.values(variable) if variable else []
        aliases = filter(None, (self._program.variable(*entry) for entry in given))
        values = (
            value for _, value in (*given, *(entry for alias in aliases for entry in self._program.values(alias)))
        )
        made = (value for value in values if value.kind == "call")
        limits = [[op.text for part in call.parts[1:] for op in part.walk() if not op.parts] for call in made]
        return bool(limits) and all(limit == ["1"] or (is_default and not limit) for limit in limits)

    def _take(self, locks: Iterable[Place], op: Op) -> None:
        for lock in locks:
            self._simulation.valves.setdefault(lock, self._hop(op, "takes it"))
            self._locks |= {lock}

    def _keep_only(self, locks: Locks) -> None:
        self._locks = locks
        self._readings = {place: read._replace(locks=read.locks & locks) for place, read in self._readings.items()}

    def _with(self, manager: Op, body: Op) -> None:
        before = self._locks
        self._visit(manager, "passing")
        while manager.kind in ("await", "assign"):
            manager = manager.parts[-1]
        self._take(self._lock_named(manager, by_use=True), manager)
        if manager.kind == "call" and manager.parts[0].kind == "attribute":  # As in `lock.write_locked()`.
            self._take(self._lock_named(manager.parts[0].parts[0], by_use=False), manager)
        self._visit(body, "passing")
        self._keep_only(self._locks & before)

    def _call(self, op: Op, use: _Use, *, is_awaited: bool) -> None:
        callee, arguments = op.parts[0], op.parts[1:]
        holder = callee.parts[0] if callee.kind == "attribute" else None
        targets = self._program.targets(self._routine, callee)
        self._simulation.steps += 1
        if holder:
            self._visit(holder, "passing" if holder.kind in ("name", "attribute") else use)
            key = arguments[0] if arguments and callee.text in ("get", "has", "includes") else None
            self._read(holder, "passing" if targets or callee.text in _MUTATORS else use, key)
        self._each(arguments, use)
        if self._uses_lock(op, holder):
            return
        if self._simulation.is_read_only(spelling(callee)):
            return
        for target in targets:
            self._enter(op, target, use, is_awaited=is_awaited)
        place = self._places.of(holder) if holder and not targets and callee.text in _MUTATORS else None
        if holder and place and _COLLECTIONS.fullmatch(self._program.deep_origin(self._routine, holder)):
            basis = self._readings.pop(place, None)
            is_blind = basis and basis.use == "kept" and callee.text not in ("set", "clear", "update")
            is_elsewhere = basis and arguments and not basis.concerns(arguments)
            self._write(op, place, "change", None if is_blind or is_elsewhere else basis)

    def _uses_lock(self, op: Op, holder: Op | None) -> bool:
        callee, before = op.parts[0], self._locks
        if holder and callee.text == "release":
            self._keep_only(before - set(self._lock_named(holder, by_use=True)))
            return self._locks != before
        variable = self._program.variable(self._routine, callee) if before and not holder else None
        for _, value in self._program.values(variable) if variable else ():  # `release = await mutex.acquire()`
            for part in value.walk():
                if part.kind == "attribute" and part.text == "acquire":
                    self._keep_only(before - set(self._lock_named(part.parts[0], by_use=True)))
        callbacks = [part for part in op.parts[1:] if part.kind == "function"]
        is_taken = callee.text in _RUNS_EXCLUSIVELY
        locks = self._lock_named(holder, by_use=is_taken) if holder and (is_taken or callbacks) else []
        if callbacks and not locks and (is_taken or self._simulation.is_lock(spelling(callee))):
            locks = [("", spelling(callee))]
        self._take(locks, op)
        if locks and callbacks:
            for target in self._program.targets(self._routine, callbacks[0]):
                self._enter(op, target, "passing", is_awaited=True)
            self._keep_only(before)
        return bool(locks)

    def _enter(self, op: Op, target: Target, use: _Use, *, is_awaited: bool) -> None:
        routine = target.routine
        effects = self._simulation.effects(routine, self._bound(op, target), self._effects.depth + 1)
        self._effects.is_cut |= effects.is_cut
        at = self._hop(op, f"calls {routine.function.name or 'a callback'}")
        waits = is_awaited or not routine.function.is_async
        # Each call of this function has its own variables, though its inner functions see them.
        own = {root_of(Variable(self._routine, name)) for name in self._routine.function.variables}
        written = set()
        for access in list(effects.accesses.values()):
            if access.place[:2] in own:
                continue
            basis = access.rests_on and access.rests_on._replace(locks=access.rests_on.locks | self._locks)
            earlier = self._readings.get(access.place) if waits and access.kind != "read" else None
            earlier = earlier if earlier and earlier.concerns(op.parts[1:]) and len(access.hops) <= _NEAR else None
            if earlier and not (basis and basis.use == "tested") and (earlier.use == "tested" or op.parts[1:]):
                if earlier.use == "tested" or not basis:
                    basis = earlier._replace(pause=earlier.pause or access.pause)
                written.add(access.place)
            locks, confidence = access.locks | self._locks, access.confidence * target.confidence
            self._effects.add(
                Access(
                    access.place, access.kind, locks, (at, *access.hops), confidence, basis, self._pause or access.pause
                )
            )
        self._readings = {place: read for place, read in self._readings.items() if place not in written}
        for place, read in effects.returned.items() if waits and use != "passing" else ():
            # An async function's answer is used without a further pause, unless it paused itself.
            self._readings[place] = Reading(read.at, use, self._locks, read.pause)
        self._take(effects.lends, op)

    def _bound(self, op: Op, target: Target) -> Bindings:
        routine, callee, given = target.routine, op.parts[0], {}
        if routine.function.receiver and not target.constructs and callee.kind == "attribute":
            is_super = spelling(callee).startswith("super")
            given[routine.function.receiver] = (
                Op("name", text=self._routine.function.receiver) if is_super else callee.parts[0]
            )
        given |= by_parameter(routine.function, op.parts[1:])
        bound = {Variable(routine, name): place for name, op in given.items() if (place := self._places.of(op))}
        return {
            v: place for v, place in self._bindings.items() if routine.scope_of(v.name) is v.scope is not routine
        } | bound
