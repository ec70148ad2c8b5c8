"""Following taints through the statements of one function, in order."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from m1nd_lab.analysis.flows.program import Hop, Program, Routine, argument_of, spelling
from m1nd_lab.analysis.flows.sinks import AMBIENT_INPUT, KINDS, SQL_TEXT
from m1nd_lab.analysis.flows.taints import (
    ANY_KEY,
    Check,
    Outcome,
    Taint,
    Value,
    Variables,
    flattened,
    joined,
    merged,
    part_of,
    reordered,
    under,
)
from m1nd_lab.languages.flows.model import Op

EVERY_KIND = frozenset(KINDS["custom"])
_TESTS_OF_ARGUMENT = ("includes", "has", "fullmatch", "test")
_TESTS_OF_RECEIVER = re.compile(r"is(digit|decimal|numeric|alnum|alpha|identifier)")


def key_of(op: Op) -> str:
    return op.text if op.kind == "constant" and not op.text.startswith("-") else ANY_KEY


class Walk(ABC):
    def __init__(self, program: Program, routine: Routine, variables: Variables, outcome: Outcome) -> None:
        self.program, self.routine, self.outcome = program, routine, outcome
        self.variables = variables
        self.reads_ambient = False  # Whether input that is no argument counts.
        self._is_reached = True
        self._exits: list[Variables] = []
        self._jumps: list[Variables] = []
        self._interrupted: list[Variables] = []  # For each open `try`, all that its variables have held.

    @abstractmethod
    def call(self, op: Op) -> Value: ...

    @abstractmethod
    def closure(self, op: Op) -> None:
        """An inner function may run, with the variables that it captures."""

    @abstractmethod
    def is_boundary(self, callee: Op) -> bool: ...

    def run(self) -> Variables:
        """The variables as the function leaves them."""
        self.value(self.routine.function.body)
        return merged(self._state(), *self._exits) or {}

    def hop(self, op: Op, how: str) -> Hop:
        return Hop(self.routine, op.line, how)

    def value(self, op: Op) -> Value:
        if origin := self._ambient(op):
            return (Taint((self.hop(op, f"reads {origin}"),)),)
        match op.kind:
            case "name":
                return self.variables.get(op.text, ())
            case "attribute":
                holder = self.value(op.parts[0])
                return () if op.text == "length" else part_of(holder, op.text)
            case "item":
                holder = self.value(op.parts[0])
                self.value(op.parts[1])
                return part_of(holder, key_of(op.parts[1]))
            case "call":
                return self.call(op)
            case "function":
                self.closure(op)
            case "list" | "record":
                return self._collection(op)
            case "text":
                return self._text(op)
            case "or" | "await" | "keyword" | "spread":
                return joined(*map(self.value, op.parts))
            case "block" if op.text == "slice":
                return reordered(self._sequence(op.parts))
            case "block" | "with" | "and":
                return self._sequence(op.parts)
            case "assign" | "update":
                return self._assign(op)
            case "branch":
                return self._branch(*op.parts)
            case "loop":
                return self._loop(op)
            case "try":
                self._try(*op.parts)
            case "return" | "yield" | "raise" | "jump":
                self._leave(op)
            case _:
                self._sequence(op.parts)
        return ()

    def store(self, target: Op, value: Value, *, replaces: bool) -> None:
        keys: list[str] = []
        while target.kind in ("attribute", "item"):
            keys.insert(0, target.text if target.kind == "attribute" else key_of(target.parts[1]))
            target = target.parts[0]
        if target.kind == "name":
            kept = self.variables.get(target.text, ())
            if replaces and ANY_KEY not in keys:
                kept = tuple(taint for taint in kept if list(taint.keys[: len(keys)]) != keys)
            self.variables[target.text] = joined(kept, under(value, *keys))
            for held in self._interrupted:
                held[target.text] = joined(held.get(target.text, ()), self.variables[target.text])

    def as_text(self, op: Op, value: Value) -> Value:
        """A value that is made into one text with the constants of an expression."""
        return flattened(taint._replace(in_sql=taint.in_sql or self._holds_sql(op)) for taint in value)

    def _holds_sql(self, op: Op) -> bool:
        variables = filter(None, (self.program.variable(self.routine, part) for part in op.walk()))
        ops = [op, *(value for variable in variables for _, value in self.program.values(variable))]
        return any(part.kind == "constant" and SQL_TEXT.search(part.text) for op in ops for part in op.walk())

    def _text(self, op: Op) -> Value:
        values = [self.value(part) for part in op.parts]
        if any(values) and self.routine.is_python and self._is_list(op):
            return joined(values[0], under(part_of(values[-1], ANY_KEY), ANY_KEY))
        return self.as_text(op, joined(*values))

    def _is_list(self, op: Op) -> bool:
        if op.kind == "text":
            return op.text == "+" and any(map(self._is_list, op.parts))
        variable = self.program.variable(self.routine, op)
        return op.kind == "list" or any(
            v.kind == "list" for _, v in (self.program.values(variable) if variable else ())
        )

    def _collection(self, op: Op) -> Value:
        found: list[Taint] = []
        for index, part in enumerate(op.parts):
            value = self.value(part)
            if part.kind == "spread":
                found += value if op.kind == "record" or not index else under(part_of(value, ANY_KEY), ANY_KEY)
            else:
                found += under(value, part.text if part.kind == "keyword" else str(index))
        return joined(found)

    def _sequence(self, ops: Sequence[Op]) -> Value:
        value: Value = ()
        for op in ops:
            value = self.value(op) if self._is_reached else ()
        return value

    def _assign(self, op: Op) -> Value:
        target, value = op.parts[0], self.value(op.parts[1])
        if op.kind == "update":
            value = under(part_of(value, ANY_KEY), ANY_KEY) if self._is_list(target) else self.as_text(op, value)
        if value and not target.text.startswith("%"):
            name = spelling(target.parts[0] if target.kind == "item" else target)
            value = tuple(taint.via(self.hop(op, f"into {name}")) for taint in value)
        self.store(target, value, replaces=op.kind == "assign")
        return value

    def _leave(self, op: Op) -> None:
        value = joined(*map(self.value, op.parts))
        if op.kind in ("return", "yield"):
            returned = (taint.via(self.hop(op, "returned")) for taint in value)
            self.outcome.returned = joined(self.outcome.returned, returned)
        if op.kind in ("return", "jump"):
            (self._exits if op.kind == "return" else self._jumps).append(dict(self.variables))
        self._is_reached = op.kind == "yield"

    def _state(self) -> Variables | None:
        return self.variables if self._is_reached else None

    def _resume(self, state: Variables | None) -> None:
        self.variables, self._is_reached = dict(state or {}), state is not None

    def _branch(self, test: Op, then: Op, otherwise: Op) -> Value:
        self.value(test)
        before, ends, values = self.variables, [], []
        for arm, holds in ((then, True), (otherwise, False)):
            self._resume(before)
            self._assume(test, holds)
            values.append(self.value(arm))
            ends.append(self._state())
        self._resume(merged(*ends))
        return joined(*values)

    def _assume(self, test: Op, holds: bool) -> None:
        """A value that is known to be in a clean set, or to have passed a test of its form, is checked."""
        subject, name = None, "a test of its value"
        if test.kind == "not" or test.kind == ("and" if holds else "or"):
            for part in test.parts:
                self._assume(part, holds != (test.kind == "not"))
        elif holds and test.kind == "among" and len(test.parts) == 2:
            subject = None if self._is_tainted(test.parts[1]) else test.parts[0]
        elif holds and test.kind == "call":
            callee = test.parts[0]
            if self.is_boundary(callee) and test.parts[1:]:
                subject, name = test.parts[1], spelling(callee)
            elif callee.kind == "attribute" and _TESTS_OF_RECEIVER.fullmatch(callee.text):
                subject = callee.parts[0]
            elif callee.kind == "attribute" and callee.text in _TESTS_OF_ARGUMENT and not self._is_tainted(callee):
                is_plain = self.program.origin(self.routine, callee) == "re.fullmatch"  # Its pattern comes first.
                subject = argument_of(test, int(is_plain), "string")
        if subject and subject.kind == "name" and subject.text in self.variables:
            check = Check(self.hop(test, f"checked by {name}"), name, EVERY_KIND)
            self.variables[subject.text] = tuple(passed(taint, check) for taint in self.variables[subject.text])

    def _is_tainted(self, op: Op) -> bool:
        return any((part.kind == "name" and self.variables.get(part.text)) or self._ambient(part) for part in op.walk())

    def _ambient(self, op: Op) -> str | None:
        """The origin of an expression, if that is input which no argument brings."""
        if not self.reads_ambient or op.kind not in ("name", "attribute", "call") or op.text in self.variables:
            return None
        origin = self.program.origin(self.routine, op)
        return origin if AMBIENT_INPUT.fullmatch(origin) else None

    def _loop(self, op: Op) -> Value:
        outer, self._jumps = self._jumps, []
        value: Value = ()
        for _ in range(1 if op.text == "once" else 2):  # The second round sees what the first one stored.
            before = dict(self.variables)
            value = self._sequence(op.parts)
            self._resume(merged(before, self._state(), *self._jumps))
            if self.variables == before:
                break
        self._jumps = outer
        return value

    def _try(self, body: Op, final: Op, *handlers: Op) -> None:
        self._interrupted.append(dict(self.variables))
        self.value(body)
        ends, anywhere = [self._state()], merged(self._interrupted[-1], self.variables)
        for handler in handlers:
            self._resume(anywhere)
            self.value(handler)
            ends.append(self._state())
        after = merged(*ends)
        abrupt = merged(self._interrupted.pop(), anywhere, after)
        if abrupt != after:  # What an exception or a return brings to `finally` goes no further.
            self._resume(abrupt)
            self.value(final)
        self._resume(after)
        if after is not None:
            self.value(final)


def passed(taint: Taint, check: Check) -> Taint:
    return taint.via(check.at)._replace(checks=(*taint.checks, check))
