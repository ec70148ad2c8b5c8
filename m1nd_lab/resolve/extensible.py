"""Functions that are called as if they were methods of their first argument.

Unlike those in `preference`, they are ordinary functions too, so the receiver is ranked together with the other
arguments. And every namespace in sight is tried until one fits, where a name means only its nearest binding.
"""

from typing import TYPE_CHECKING, cast

from msgspec.structs import replace

from m1nd_lab.graph.model import Evidence
from m1nd_lab.languages import facts as f
from m1nd_lab.resolve.costs import is_certain
from m1nd_lab.resolve.overloads import Arguments, choose, costs_of
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import (
    ANYTHING,
    Foreign,
    ForeignMember,
    Generic,
    Instance,
    Outside,
    Symbol,
    Value,
    Values,
    each,
    symbols_in,
    with_evidence,
)

if TYPE_CHECKING:
    from m1nd_lab.resolve.operations import Operations


def extension_call(
    operations: "Operations", unit: Unit, callee: f.Extensible, methods: Values, written: Arguments
) -> tuple[Values, Arguments] | None:
    """The function that a call means, and its arguments; None if it means one of the object's own `methods`."""
    if any(_takes(operations, method, written) for method in methods):
        return None
    name, call = cast(f.Name, unit.facts.expressions[callee.function]), written.call
    names = ("", *call.names) if call.names else ()
    arguments = Arguments(replace(call, arguments=(callee.of, *call.arguments), names=names), written.value)
    types = [written.value(type_) or ANYTHING for type_ in callee.types]
    is_doubtful = False
    for functions in operations.resolver.names.in_sight(unit, name.scope, name.name):
        candidates = symbols_in(each(functions, lambda function: operations.applied(function, types)))
        fitting = {c: costs[0] for c in candidates if (costs := costs_of(operations, c, arguments))}
        is_typed = all(isinstance(value, Instance | Foreign | Generic) for value in written.value(callee.of))
        if is_typed and (certain := tuple(function for function, cost in fitting.items() if is_certain(cost))):
            return with_evidence(choose(operations, certain, arguments), Evidence.TYPE), arguments
        is_doubtful = is_doubtful or bool(fitting)
    return (ANYTHING, written) if is_doubtful and not symbols_in(methods) else None


def _takes(operations: "Operations", method: Value, arguments: Arguments) -> bool:
    if type(method) is Symbol:
        return costs_of(operations, method, arguments) is not None
    if type(method) is Outside:
        return method.name in operations.standard.functions
    return type(method) is ForeignMember and operations.is_known(method)
