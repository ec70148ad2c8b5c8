"""How well a value fits a declared type: a range of costs, which is wide where a type is unknown."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from m1nd_lab.languages import facts as f
from m1nd_lab.resolve.values import (
    ANYTHING,
    UNKNOWN_VALUE,
    Foreign,
    Generic,
    Instance,
    Symbol,
    Value,
    Values,
    plain,
    symbols_in,
    union,
)

if TYPE_CHECKING:
    from m1nd_lab.resolve.operations import Operations

Cost = tuple[int, int]  # The least and the most that it may be.

_EXACT: Cost = (0, 0)
_AS_ROOT: Cost = (50, 50)
_CONVERTED: Cost = (60, 999)
_PERHAPS: Cost = (1, 999)
_UNKNOWN: Cost = (0, 999)
_BY_OPERATOR = range(30, 50)


def cost_of_fit(operations: "Operations", given: Values, wanted: Values) -> Cost | None:
    """None if the value cannot fit."""
    if given == wanted != ANYTHING:
        return _EXACT
    root, conversions = operations.library.root_type, operations.library.conversions
    if len(wanted) == 1 and type(wanted[0]) is Generic:
        bound = operations.concrete(wanted)
        if bound == ANYTHING:
            return (1, 1) if operations.library.generics_fit_exactly else _AS_ROOT
        wanted = bound[:1]
    if len(wanted) == 1 and type(wanted[0]) is Foreign and wanted[0].type == root:
        order = conversions.get(given[0].type, ()) if len(given) == 1 and type(given[0]) is Foreign else ()
        return (order.index(root) + 1,) * 2 if root in order else _AS_ROOT
    if root and len(given) == 1 and type(given[0]) is Generic and operations.concrete(given) == ANYTHING:
        given = (Foreign(root),) if given[0].path and not operations.library.converts_implicitly else ANYTHING
    if not given:  # Null, which no value type takes.
        is_value_type = all(type(w) is Foreign and w.type in operations.library.value_types for w in wanted)
        return None if is_value_type else _PERHAPS
    costs = []
    for value in operations.concrete(given):
        options = [cost for option in wanted if (cost := _single_cost(operations, value, option))]
        if not options and f.CONVERT in operations.library.operators:
            options = [cost for option in wanted for cost in _conversion_costs(operations, value, option)]
        if not options:
            return None
        costs.append(min(options))
    return max(cost[0] for cost in costs), max(cost[1] for cost in costs)


def certain_cost(operations: "Operations", given: Values, wanted: Values) -> int | None:
    """How far a value's type is from a declared one, if it is known to fit."""
    cost = cost_of_fit(operations, given, wanted)
    return cost[0] if cost and is_certain(cost) else None


def is_certain(cost: Cost) -> bool:
    """Whether the argument is known to fit as it is."""
    return cost[1] < _UNKNOWN[1] and cost[0] not in _BY_OPERATOR


def needs_conversion(cost: Cost) -> bool:
    """Whether the argument fits only if some conversion exists that is unknown to us."""
    return cost == _CONVERTED


def _conversion_costs(operations: "Operations", given: Value, wanted: Value) -> Iterator[Cost]:
    """What going through each conversion that either type defines would cost."""
    resolver = operations.resolver
    for owner in (given, wanted):
        for function in symbols_in(operations.implementation(owner, f.CONVERT) if type(owner) is Instance else ()):
            source, result = (union(resolver.parameters(function)) or ANYTHING)[0], resolver.returns(function)[0]
            steps = _single_cost(operations, given, source), _single_cost(operations, result, wanted)
            if steps[0] and steps[1] and is_certain(steps[0]) and is_certain(steps[1]):
                yield (min(_BY_OPERATOR[0] + steps[0][0] + steps[1][0], _BY_OPERATOR[-1]),) * 2


def _single_cost(operations: "Operations", given: Value, wanted: Value) -> Cost | None:
    library = operations.library
    if type(given) is Symbol and not operations.is_type(given):
        given = Foreign(f.FUNCTION)
    if not isinstance(given, Instance | Foreign) or not isinstance(wanted, Instance | Foreign):
        return _UNKNOWN
    mismatch = _CONVERTED if library.converts_implicitly and Instance in (type(given), type(wanted)) else None
    is_final = isinstance(wanted, Instance) or wanted.type in library.conversions or wanted.type == f.ARRAY
    if type(given) is Instance:
        lineage = operations.resolver.hierarchy.ancestors(given)
        for distance, ancestor in enumerate(lineage):
            if type(ancestor) is Instance and type(wanted) is Instance and plain(ancestor) == plain(wanted):
                return distance, distance
            if type(ancestor) is Foreign and type(wanted) is Foreign and wanted.type in _lineage(operations, ancestor):
                return (distance + _lineage(operations, ancestor).index(wanted.type),) * 2
        is_open = UNKNOWN_VALUE in lineage or (not is_final and any(type(a) is Foreign for a in lineage))
        return (len(lineage), _PERHAPS[1]) if is_open else mismatch
    assert type(given) is Foreign
    if given.type == f.FUNCTION:
        if isinstance(wanted, Instance):
            return (1, 1) if operations.resolver.definition(wanted).kind in ("interface", "type") else mismatch
        return None if is_final else _function_cost(operations, given, wanted)
    if type(wanted) is not Foreign:
        return mismatch
    if given.type == wanted.type == f.ARRAY and given.items and wanted.items:
        held = given.items[0]
        is_by_value = any(
            type(item) is Foreign and item.type in library.value_types for item in (*held, *wanted.items[0])
        )
        cost = cost_of_fit(operations, held, wanted.items[0])
        return None if is_by_value and cost not in (_EXACT, _UNKNOWN) else cost
    known = (*_lineage(operations, given), *library.conversions.get(given.type, ()))
    if wanted.type in known:
        return (known.index(wanted.type),) * 2
    if given.type == "?":
        return _UNKNOWN
    if given.type in library.conversions and wanted.type in (f.ARRAY, *library.value_types):
        return None  # Neither can define a conversion.
    is_closed = is_final or given.type in (f.ARRAY, library.root_type) or given.type in library.conversions
    return (_CONVERTED if library.converts_implicitly else None) if is_closed else (len(known), _PERHAPS[1])


def _function_cost(operations: "Operations", given: Foreign, wanted: Foreign) -> Cost | None:
    """A closure fits a function type with as many parameters."""
    declared = operations.calls.as_function(wanted)
    if declared is None or not given.items:
        return _PERHAPS
    return (1, 1) if len(declared.items) == len(given.items) else _CONVERTED


def _lineage(operations: "Operations", of: Foreign) -> tuple[str, ...]:
    return operations.standard.lineage(of.type)
