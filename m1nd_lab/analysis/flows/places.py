"""Naming the state that outlives a call: a global, a captured variable, or a field of an object that runs share."""

import re
from collections.abc import Mapping

from m1nd_lab.analysis.flows.program import Program, Routine, Variable, chain_of
from m1nd_lab.languages.flows.model import Op

# A file, a variable or class in it, and the fields that lead on from there.
Place = tuple[str, ...]
Bindings = Mapping[Variable, Place]
ELEMENT = "[]"
_LONGEST_PLACE = 6
_LONGEST_ALIAS_CHAIN = 6
_PRIVATE_OR_SAFE = re.compile(
    r"(threading\.(local|Event)|contextvars\.\w+|(asgiref|werkzeug)\.local\.\w+|(queue|asyncio)\.(\w*Queue|Event)"
    r"|async_hooks\.AsyncLocalStorage)\(\)"
)


def name_of(place: Place) -> str:
    return ".".join([place[1].rpartition(" ")[2], *place[2:]]).replace(f".{ELEMENT}", ELEMENT)


def root_of(variable: Variable) -> Place:
    scope = variable.scope
    return scope.path, f"{scope.function.line} {variable.name}" if scope.parent else variable.name


class Places:
    """The places that expressions mean in one function. With `keeps_locals`, its own variables are places too."""

    def __init__(self, program: Program, routine: Routine, bindings: Bindings, *, keeps_locals: bool = False) -> None:
        self._program, self._routine, self._bindings, self._keeps_locals = program, routine, bindings, keeps_locals

    def of(self, op: Op) -> Place | None:
        return self._place(self._routine, op, 0)

    def is_alias(self, op: Op) -> bool:
        """Whether this name is the function's own, so that to assign to it changes nothing shared."""
        return op.kind == "name" and self._routine.scope_of(op.text) is self._routine

    def is_copy(self, op: Op) -> bool:
        """Whether this name holds what a place once held. To read it is not to read the place again."""
        variable = self._program.variable(self._routine, op) if op.kind == "name" else None
        if variable is None or variable.scope.parent is None:
            return False
        return variable.scope is self._routine or self.of(op) != root_of(variable)

    def _place(self, routine: Routine, op: Op, depth: int) -> Place | None:
        program = self._program
        if op.kind == "call" and op.parts[0].kind == "attribute" and op.parts[0].text in ("get", "setdefault"):
            op = Op("item", op.line, "", op.parts[0].parts)
        if op.kind not in ("name", "attribute", "item") or depth > _LONGEST_ALIAS_CHAIN:
            return None
        if _PRIVATE_OR_SAFE.fullmatch(program.origin(routine, op)):
            return None
        if op.kind != "item" and program.is_import(routine, op) and not self._is_rebound(routine, op):
            found = program.imported(routine, op)
            start = found and self._place(found[0].scope, Op("name", text=found[0].name), depth + 1)
            return (*start, *found[1]) if found and start else None
        if op.kind != "name":
            holder = self._place(routine, op.parts[0], depth)
            return (*holder, op.text or ELEMENT) if holder and len(holder) < _LONGEST_PLACE else None
        variable = program.variable(routine, op)
        return self._variable_place(variable, depth) if variable else None

    def _is_rebound(self, routine: Routine, op: Op) -> bool:
        variable = self._program.variable(routine, chain_of(op)[0])
        return bool(variable and any(holder is not variable.scope for holder, _ in self._program.values(variable)))

    def _variable_place(self, variable: Variable, depth: int) -> Place | None:
        scope, values = variable.scope, self._program.values(variable)
        if variable in self._bindings:
            return None if values else self._bindings[variable]
        if any(value.kind == "function" for _, value in values):
            return None
        if scope.parent is None:
            return root_of(variable)
        if len(values) == 1 and (aliased := self._place(*values[0], depth + 1)):
            return aliased
        if scope is self._routine and not self._keeps_locals:
            return None
        if variable.name == scope.function.receiver and scope.function.owner:
            return object_of(scope)
        return root_of(variable)


def object_of(method: Routine) -> Place:
    """Stands for one object of a method's class."""
    return method.path, f"object {method.function.owner}"


def is_global(place: Place) -> bool:
    return " " not in place[1]
