"""Following taints across calls, to sinks. Each function is walked once for each variable that comes in tainted."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from m1nd_lab.analysis.flows import sinks
from m1nd_lab.analysis.flows.program import Hop, Program, Routine, Target, argument_of, parameter_for, spelling
from m1nd_lab.analysis.flows.sinks import Sink, SinkKind
from m1nd_lab.analysis.flows.tainting import EVERY_KIND, Walk, key_of, passed
from m1nd_lab.analysis.flows.taints import (
    ANY_KEY,
    Arrival,
    Check,
    Outcome,
    Taint,
    Value,
    Variables,
    flattened,
    joined,
    part_of,
    reordered,
    under,
)
from m1nd_lab.languages.flows.model import Op

MOST_WALKS = 4000
_AMBIENT_DEPTH = 2  # How many calls down a function is searched for input that it was not given.
_THROUGH_LIBRARY, _SQL_BY_TEXT = 0.5, 0.8
_ADDERS = ("append", "add", "push", "unshift", "insert", "set", "setdefault", "extend", "update", "write")
_GETTERS = ("get", "pop", "shift", "at", "getlist")
_FINDERS = ("find", "findLast")
_VIEWS = ("copy", "values", "filter")
_REORDERING = ("slice", "splice", "flat", "reverse", "sort", "toReversed", "toSorted")
_TEXT_METHODS = ("format", "format_map", "join", "joinpath", "replace", "replaceAll", "concat")
_QUESTIONS = re.compile(
    r"(starts|ends)[wW]ith|includes|has|test|count|index(Of)?|exists"
    r"|is(al(num|pha)|ascii|decimal|digit|identifier|lower|numeric|printable|space|title|upper|disjoint|su(b|per)set)"
)
_RUNS_A_SCRIPT = re.compile(
    r"((\S*/)?(sudo|env|nohup|docker|kubectl) (\S+ )*?)?(\S*/)?((ba|z|da)?sh|cmd|powershell|pwsh)(\.exe)? (\S+ )*?"
    r"(-[a-z]*c|/[cC]|-Command)( |$)"
)
_OFF = ("false", "none", "null", "0")


class Trace:
    def __init__(
        self,
        program: Program,
        kinds: Collection[SinkKind],
        boundaries: Sequence[str],
        max_depth: int,
        tick: Callable[[int], None],
    ) -> None:
        self.program, self.kinds, self.max_depth = program, kinds, max_depth
        self.boundaries = [pattern.casefold() for pattern in boundaries]
        self.checks: dict[Check, None] = {}  # All that the walked functions call, on whatever value.
        self.stops: dict[Hop, None] = {}
        self.walked: set[Routine] = set()
        self.too_deep: set[Routine] = set()
        self.is_exhausted = False
        self._tick = tick
        self._outcomes: dict[tuple[Routine, str, tuple[str, ...], bool], Outcome] = {}

    def arrivals(self, entry: Routine, *, reads_ambient: bool) -> list[Arrival]:
        names = [name.lstrip("*") for name in entry.function.parameters]
        variables: Variables = {
            name: (Taint((Hop(entry, entry.function.line, f"takes {'an argument' if name[0] == '%' else name}"),)),)
            for name in names
        }
        outcome = Outcome(0)
        self._walk(entry, variables, outcome, reads_ambient)
        return list(outcome.arrivals.values())

    def outcome(self, routine: Routine, name: str, taint: Taint, depth: int) -> Outcome:
        """Without a name, what becomes of the input that the function reads by itself."""
        key = routine, name, taint.keys, taint.in_sql
        known = self._outcomes.get(key)
        if known and not (known.is_cut and depth < known.depth):
            return known
        if depth > self.max_depth:
            return Outcome(depth, is_cut=True)
        if len(self._outcomes) >= MOST_WALKS:
            self.is_exhausted = True
            return Outcome(depth)
        self._tick(len(self._outcomes))
        outcome = self._outcomes[key] = Outcome(depth)  # A recursive call sees what is known so far.
        seed = Taint(keys=taint.keys, in_sql=taint.in_sql)
        self._walk(routine, {name: (seed,)} if name else {}, outcome, reads_ambient=not name)
        return outcome

    def _walk(self, routine: Routine, variables: Variables, outcome: Outcome, reads_ambient: bool) -> None:
        self.walked.add(routine)
        walk = _CallWalk(self, routine, variables, outcome)
        walk.reads_ambient = reads_ambient
        try:
            left = walk.run()
        except RecursionError:
            self.program.left_out.add(routine.path)
            return
        own = routine.function.variables
        for name, value in left.items():
            if stored := tuple(taint for taint in value if taint.hops and (taint.keys or name not in own)):
                outcome.stored[name] = stored


class _CallWalk(Walk):
    def __init__(self, trace: Trace, routine: Routine, variables: Variables, outcome: Outcome) -> None:
        super().__init__(trace.program, routine, variables, outcome)
        self._trace = trace

    def is_boundary(self, callee: Op) -> bool:
        if not self._trace.boundaries:
            return False
        names = f"{spelling(callee)} {self.program.origin(self.routine, callee)}".casefold()
        return any(pattern in names for pattern in self._trace.boundaries)

    def closure(self, op: Op) -> None:
        for target in self.program.targets(self.routine, op):
            self._enter(op, target, [])

    def call(self, op: Op) -> Value:
        callee, origin = op.parts[0], self.program.origin(self.routine, op.parts[0])
        receiver = self.value(callee.parts[0] if callee.kind == "attribute" else callee)
        receiver = receiver if callee.kind == "attribute" else ()
        if holder := self._own_object(callee):
            receiver = self.value(holder)
        values = [self.value(part) for part in op.parts[1:]]
        given = joined(*values)
        if kinds := EVERY_KIND if self.is_boundary(callee) else sinks.kinds_cleared_by(origin):
            check = Check(self.hop(op, f"through {spelling(callee)}"), spelling(callee), kinds)
            self._trace.checks[check] = None
            return tuple(passed(taint, check) for taint in flattened(given or receiver))
        is_inner = callee.kind != "attribute" and self.routine.scope_of(callee.text) not in (
            None,
            self.routine.siblings[0],
        )
        if not (given or receiver or is_inner or self.reads_ambient):
            return ()
        targets = self.program.targets(self.routine, callee)
        if (given or receiver) and (not targets or ".cursor()." in origin):
            origin = self.program.deep_origin(self.routine, callee)
            if self._meets_sink(op, origin, receiver, values):
                return ()
        if targets:
            return joined(
                *(self._enter(op, target, list(self._bound(op, target, receiver, values))) for target in targets)
            )
        return self._outside(op, origin, receiver, values) if given or receiver else ()

    def _own_object(self, callee: Op) -> Op | None:
        """The object on which a call through `super` runs."""
        if spelling(callee).partition(".")[0] in ("super", "super()"):
            return Op("name", callee.line, self.routine.function.receiver)
        return None

    def _bound(
        self, op: Op, target: Target, receiver: Value, values: list[Value]
    ) -> Iterator[tuple[str, Value, Op | None]]:
        """Each variable of the callee, with its value and the expression that gave it."""
        function, callee = target.routine.function, op.parts[0]
        arguments = list(zip(op.parts[1:], values, strict=True))
        if function.receiver and not target.constructs:
            holder = self._own_object(callee) or (callee.parts[0] if callee.kind == "attribute" else None)
            is_unbound = self.routine.is_python and holder and holder.text == function.owner and not function.decorators
            if is_unbound and arguments:
                holder, receiver = arguments.pop(0)
            yield function.receiver, receiver, holder
        for position, (argument, value) in enumerate(arguments):
            if argument.kind == "spread":
                named = {other.text for other, _ in arguments if other.kind == "keyword"}
                for index, name in enumerate(function.parameters[position:]):
                    if name.startswith("*"):
                        yield name.lstrip("*"), value, None
                    elif name not in named:
                        yield name, joined(part_of(value, name), part_of(value, str(index))), None
            elif found := parameter_for(function, position, argument.text if argument.kind == "keyword" else ""):
                yield (found[0], value, argument) if found[1] is None else (found[0], under(value, found[1]), None)

    def _enter(self, op: Op, target: Target, bound: list[tuple[str, Value, Op | None]]) -> Value:
        routine, function = target.routine, target.routine.function
        captured = [
            name
            for name in (self.variables if routine.siblings is self.routine.siblings else ())
            if name in routine.names and routine.scope_of(name) is self.routine.scope_of(name)
        ]
        bound = [*bound, *((name, self.variables[name], None) for name in captured)]
        seeds = [(name, taint) for name, value, _ in bound for taint in value]
        holders = {name: holder for name, _, holder in bound if holder}
        result: list[Taint] = []
        for name, taint in [*seeds, *[("", Taint())] * (self.reads_ambient and self.outcome.depth < _AMBIENT_DEPTH)]:
            outcome = self._trace.outcome(routine, name, taint, self.outcome.depth + 1)
            self.outcome.is_cut |= outcome.is_cut and bool(name)
            if outcome.is_cut and name and outcome.depth > self._trace.max_depth:
                self._trace.too_deep.add(routine)
            label = function.owner if target.constructs else function.name or "a callback"
            how = f"to {label}" + f" as {name}" * (name[:1] not in "%") if name else f"calls {label}"
            start = taint.via(self.hop(op, how), target.confidence)
            for arrival in list(outcome.arrivals.values()):
                self.outcome.arrive(arrival._replace(taint=start.then(arrival.taint)))
            result += map((start if name else Taint(confidence=target.confidence)).then, outcome.returned)
            for variable, stored in outcome.stored.items():
                value = tuple(map(start.then, stored))
                if target.constructs and variable == function.receiver:
                    result += value
                elif variable in holders:
                    self.store(holders[variable], value, replaces=False)
                elif variable not in function.variables and routine.scope_of(variable) is self.routine.scope_of(
                    variable
                ):
                    self.store(Op("name", op.line, variable), value, replaces=False)
        return joined(result)

    def _meets_sink(self, op: Op, origin: str, receiver: Value, values: list[Value]) -> bool:
        sink, confidence = sinks.sink_of(origin, self.routine.is_python), 1.0
        if sink is None and op.parts[0].text in sinks.SQL_METHODS and values and any(t.in_sql for t in values[0]):
            sink, confidence, origin = sinks.SQL_BY_TEXT, _SQL_BY_TEXT, "?"
        if sink is None or sink.kind not in self._trace.kinds:
            return False
        loader = argument_of(op, 1, "Loader") if origin.startswith("yaml.") else None
        if loader and re.search("(Safe|Base)Loader", self.program.origin(self.routine, loader)):
            return False
        name = spelling(op.parts[0]) if "()" in origin or "?" in origin else origin
        at = self.hop(op, f"reaches {name}")
        for taint in self._exposed(op, sink, receiver, values):
            self.outcome.arrive(Arrival(at, sink.kind, name, taint.via(at, confidence)))
        return True

    def _exposed(self, op: Op, sink: Sink, receiver: Value, values: list[Value]) -> Value:
        """The taints in the arguments that a sink trusts."""
        if sink.positions is None:
            return joined(*values)
        exposed = list(receiver) if -1 in sink.positions else []
        for position, (argument, value) in enumerate(zip(op.parts[1:], values, strict=True)):
            if argument.text in sink.keywords if argument.kind == "keyword" else position in sink.positions:
                exposed += part_of(value, "0") if argument.kind == "spread" else value
        if sink.takes_list and self._uses_shell(op):
            return joined(exposed, *(() if self.routine.is_python else values[1:2]))
        if sink.kind == "deserialisation":
            return joined(exposed)
        return joined(taint for taint in exposed if taint.keys in ((), ("0",), ("text",), ("sql",)))

    def _uses_shell(self, op: Op) -> bool:
        ops = [part for argument in op.parts[1:] for part in argument.walk()]
        options = (part.parts[0] for part in ops if part.kind == "keyword" and part.text == "shell")
        variable = self.program.variable(self.routine, op.parts[1]) if op.parts[1:] else None
        commands = [ops, *(list(value.walk()) for _, value in (self.program.values(variable) if variable else ()))]
        lines = (" ".join(part.text for part in command if part.kind == "constant") for command in commands)
        return any(map(_RUNS_A_SCRIPT.match, lines)) or any(option.text.lower() not in _OFF for option in options)

    def _outside(self, op: Op, origin: str, receiver: Value, values: list[Value]) -> Value:
        """The result of a call whose body is not in the project, or is not known."""
        callee, given = op.parts[0], joined(*values)
        method, whole = callee.text if callee.kind == "attribute" else "", tuple(t for t in receiver if not t.keys)
        if sinks.MEASURES.fullmatch(origin) or _QUESTIONS.fullmatch(method):
            return ()
        if sinks.COPIERS.fullmatch(origin):
            arguments = zip(op.parts[1:], values, strict=True)
            return joined(*(under(value, part.text) if part.kind == "keyword" else value for part, value in arguments))
        if origin == "Object.assign" and values:
            self.store(op.parts[1], joined(*values[1:]), replaces=False)
        if sinks.CARRIERS.fullmatch(origin) or method in _TEXT_METHODS:
            return self.as_text(op, joined(receiver, given))
        if origin == "compile":
            return joined(*values[:1])
        if origin == "getattr" and len(values) > 1:
            return part_of(values[0], key_of(op.parts[2]))
        if method in _REORDERING and receiver:
            if method in ("reverse", "sort", "splice"):
                self.store(callee.parts[0], reordered(receiver), replaces=False)
            return reordered(receiver)
        if method in _FINDERS:
            self._called_back(op, receiver)
            return part_of(receiver, ANY_KEY)
        if method in _GETTERS:
            return joined(part_of(receiver, key_of(op.parts[1]) if values else ANY_KEY), *values[1:])
        if method in _ADDERS and values:
            added = part_of(values[-1], ANY_KEY) if method in ("extend", "update") else values[-1]
            hop = self.hop(op, f"into {spelling(callee.parts[0])}")
            self.store(callee.parts[0], under(tuple(taint.via(hop) for taint in added), ANY_KEY), replaces=False)
            return joined(part_of(receiver, ANY_KEY), added) if method == "setdefault" else ()
        if (mapped := self._called_back(op, receiver)) is not None:
            return receiver if method in _VIEWS else under(mapped, ANY_KEY) if method == "map" else mapped
        if method in _VIEWS or method == "items":
            return under(under(part_of(receiver, ANY_KEY), "1"), ANY_KEY) if method == "items" else receiver
        if whole or not given:
            return whole
        if origin.startswith(("?", ".")) or self.program.imported(self.routine, callee):
            self._trace.stops[self.hop(op, spelling(callee))] = None
            return ()
        return tuple(taint.via(self.hop(op, f"through {origin}"), _THROUGH_LIBRARY) for taint in flattened(given))

    def _called_back(self, op: Op, receiver: Value) -> Value | None:
        """A function that is given to a method of a tainted value gets its elements, as in `map` and `then`."""
        callbacks = [t for part in op.parts[1:2] if receiver for t in self.program.targets(self.routine, part)]
        element = receiver if op.parts[0].text == "then" else part_of(receiver, ANY_KEY)
        results = [
            self._enter(
                op, target, [(name.lstrip("*"), element, None) for name in target.routine.function.parameters[:1]]
            )
            for target in callbacks
        ]
        return joined(*results) if results else None
