"""Choosing among overloads by the number, names and types of the arguments.

An overload is chosen only if it is at least as good as every other whatever the unknown types are.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from m1nd_lab.graph.model import Evidence, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.library import Library, Overloading
from m1nd_lab.resolve.costs import Cost, cost_of_fit, is_certain, needs_conversion
from m1nd_lab.resolve.values import (
    ANYTHING,
    UNKNOWN_VALUE,
    Foreign,
    ForeignMember,
    Instance,
    Outside,
    Symbol,
    Value,
    Values,
    plain,
    substituted,
)

if TYPE_CHECKING:
    from m1nd_lab.resolve.operations import Operations

_VARIADIC = 100  # Added to the cost of each argument of a variadic function.


class Arguments(NamedTuple):
    """A call, and how to evaluate its arguments, which is done only where they matter."""

    call: f.Call
    value: Callable[[int], Values]


class _Fit(NamedTuple):
    symbol: Symbol
    expected: Sequence[Values]
    costs: Sequence[Cost]
    slack: tuple[bool, int]  # Breaks ties: whether it is variadic, and how many defaults and names it needs.


def slots(definition: f.Definition, call: f.Call) -> list[int | None]:
    """The parameter that each argument goes to."""
    count, is_variadic = len(definition.parameters), bool(definition.arity and definition.arity[1] < 0)
    found: list[int | None] = []
    for position in range(len(call.arguments)):
        if call.names and call.names[position]:
            found.append(_named_slot(definition, call.names[position:], found[-1] if found else None))
        else:
            slot = max(position, found[-1] + 1 if found and found[-1] is not None else 0)
            found.append(slot if slot < count else count - 1 if is_variadic and count else None)
    return found


def _named_slot(definition: f.Definition, names: Sequence[str], previous: int | None) -> int | None:
    """The parameter for the first of these names. Labels may repeat, and come in the order of the parameters."""
    declared, name, start = definition.parameter_names, names[0], 0 if previous is None else previous + 1
    if name == f.TRAILING:
        slot = (declared.index(names[1]) if names[1:] and names[1] in declared else len(declared)) - 1
        return slot if slot >= start else None
    if name in declared[start:]:
        return declared.index(name, start)
    if name == f.UNLABELLED:
        return previous if definition.arity and definition.arity[1] < 0 else None
    return declared.index(name) if name in declared else None


def choose(operations: "Operations", values: Values, arguments: Arguments) -> Values:
    """The overload that a call means, or all that it may mean."""
    resolver, call = operations.resolver, arguments.call
    functions = [value for value in values if type(value) is Symbol and not operations.is_type(value)]
    others = tuple(value for value in values if value not in functions)
    if functions and operations.library.has_labels:
        functions = [symbol for symbol in functions if _takes_labels(resolver.definition(symbol), call)]
        values = (*functions, *others) or ANYTHING
        # Labels do not tell it from a standard member of its name, so the types must.
        if set(call.names) <= {f.UNLABELLED, f.TRAILING} and any(_is_standard(operations, o) for o in others):
            fitting = [costs_of(operations, symbol, arguments) for symbol in functions]
            if not any(costs is not None and all(map(is_certain, costs)) for costs in fitting):
                return values
    library = operations.library
    if library.finds_by_arguments and functions and _means_the_standard_one(operations, functions, arguments):
        return (Outside(resolver.definition(functions[0]).name),)
    # Where every parameter is declared with the function, even a lone one must take so many arguments.
    is_strict = library.overloading is Overloading.INHERITED and not (library.converts_implicitly or library.has_labels)
    if not functions or (len(functions) == 1 and not others):
        is_miscounted = functions and is_strict and not takes_count(resolver.definition(functions[0]), call)
        return ANYTHING if is_miscounted else values
    counted = [symbol for symbol in functions if takes_count(resolver.definition(symbol), call)]
    fits = [fit for symbol in counted if (fit := _fit(operations, symbol, arguments))]
    if not fits:
        # Default arguments may be declared apart from the definition, and a conversion may be unknown to us.
        longer = [symbol for symbol in functions if len(resolver.definition(symbol).parameters) > len(call.arguments)]
        return others or tuple(counted or (() if is_strict else longer)) or ANYTHING
    fits = _without_overridden(operations, fits)
    best = [fit for fit in fits if all(_is_as_good(fit, other) for other in fits)]
    if best:
        least = min(fit.slack for fit in best)
        return _for_receiver(operations, [fit.symbol for fit in best if fit.slack == least], call)
    beaten = [fit for fit in fits if any(_is_as_good(other, fit) and not _is_as_good(fit, other) for other in fits)]
    return tuple(fit.symbol for fit in fits if fit not in beaten) or ANYTHING


def _means_the_standard_one(operations: "Operations", functions: list[Symbol], arguments: Arguments) -> bool:
    """Whether these overload a function of the platform for the project's types, and none takes the arguments."""
    definition = operations.resolver.definition(functions[0])
    is_standard = operations.library.is_standard(definition.name) or definition.name in operations.standard.functions
    if not is_standard or definition.traits & (Trait.MEMBER | Trait.MACRO):
        return False
    parameters = (parameter for function in functions for parameter in operations.resolver.parameters(function))
    if not any(type(value) is Instance for parameter in parameters for value in parameter):
        return False
    fitting = (costs_of(operations, function, arguments) for function in functions)
    return not any(costs is not None and not any(map(needs_conversion, costs)) for costs in fitting)


def _for_receiver(operations: "Operations", equals: list[Symbol], call: f.Call) -> Values:
    """Of methods that fit equally well, those that are constant just if their receiver is.

    An abstract method may have a body elsewhere, which runs only where it is called through its type's name.
    """
    if len(equals) == 1:
        return tuple(equals)

    def has(symbol: Symbol, trait: Trait) -> bool:
        return bool(operations.resolver.definition(symbol).traits & trait)

    equals = [symbol for symbol in equals if has(symbol, Trait.CONSTANT) is call.on_constant] or equals
    if len({(operations.resolver.hierarchy.owner(s), operations.resolver.definition(s).takes) for s in equals}) == 1:
        equals = [s for s in equals if has(s, Trait.ABSTRACT) == (s.evidence > Evidence.IMPORT)] or equals
    return tuple(equals)


def costs_of(operations: "Operations", function: Symbol, arguments: Arguments) -> Sequence[Cost] | None:
    """How well each argument fits a function, if the function can take them."""
    is_counted = takes_count(operations.resolver.definition(function), arguments.call)
    fit = _fit(operations, function, arguments) if is_counted else None
    return fit.costs if fit else None


def _is_standard(operations: "Operations", value: Value) -> bool:
    return type(value) is ForeignMember and operations.is_known(value)


def _takes_labels(definition: f.Definition, call: f.Call) -> bool:
    return takes_count(definition, call) and None not in slots(definition, call)


def takes_count(definition: f.Definition, call: f.Call) -> bool:
    if definition.arity is None or call.is_spread:
        return True
    fewest, most = definition.arity
    return fewest <= len(call.arguments) and (most < 0 or len(call.arguments) <= most)


def _fit(operations: "Operations", symbol: Symbol, arguments: Arguments) -> _Fit | None:
    definition, call = operations.resolver.definition(symbol), arguments.call
    parameters = [substituted(p, dict(symbol.bindings)) for p in operations.resolver.parameters(symbol)]
    is_variadic = bool(definition.arity and definition.arity[1] < 0)
    expected, costs, unnamed = [], [], 0
    for position, (slot, argument) in enumerate(zip(slots(definition, call), call.arguments, strict=True)):
        is_named = bool(call.names and call.names[position])
        if slot is None and is_named:
            return None
        wanted, given = ANYTHING if slot is None else parameters[slot], arguments.value(argument)
        cost = cost_of_fit(operations, given, wanted)
        if is_variadic and slot == len(parameters) - 1 == len(call.arguments) - 1 and _is_array(given):
            whole = cost_of_fit(operations, given, (Foreign(f.ARRAY, (wanted,)),))
            cost = (whole[0] - _VARIADIC, whole[1] - _VARIADIC) if whole else cost
        if cost is None:
            return None
        unnamed += not is_named and slot is not None and any(definition.parameter_names[slot : slot + 1])
        expected.append(wanted)
        costs.append((cost[0] + _VARIADIC, cost[1] + _VARIADIC) if is_variadic else cost)
    return _Fit(symbol, expected, costs, (is_variadic, len(parameters) - len(expected) + unnamed))


def _without_overridden(operations: "Operations", fits: list[_Fit]) -> list[_Fit]:
    """Members come nearest first, so a later one of another type with the same parameters is overridden."""
    owners = [operations.resolver.hierarchy.owner(fit.symbol) for fit in fits] if len(fits) > 1 else [None]
    return [
        fit
        for position, fit in enumerate(fits)
        if not any(
            owners[nearer] != owners[position] and same_parameters(operations, fits[nearer].symbol, fit.symbol)
            for nearer in range(position)
        )
    ]


def same_parameters(operations: "Operations", first: Symbol, second: Symbol) -> bool:
    """Whether two functions take the same types, type arguments aside."""

    def erased(symbol: Symbol) -> list[object]:
        parameters = operations.resolver.parameters(symbol)
        return [_erased(operations, substituted(parameter, dict(symbol.bindings))) for parameter in parameters]

    one, other = operations.resolver.definition(first), operations.resolver.definition(second)
    return same_shape(operations.library, one, other) and erased(first) == erased(second)


def same_shape(library: Library, first: f.Definition, second: f.Definition) -> bool:
    if library.has_labels:
        return first.parameter_names == second.parameter_names
    return len(first.parameters) == len(second.parameters)


def _erased(operations: "Operations", values: Values) -> object:
    def name(value: Value) -> object:
        if type(value) is Foreign:
            if value.type == f.ARRAY and value.items:
                return f.ARRAY, _erased(operations, value.items[0])
            return UNKNOWN_VALUE if value.type == operations.library.root_type else value.type
        return plain(value) if type(value) is Instance else value

    return frozenset(map(name, operations.concrete(values)))


def _is_as_good(fit: _Fit, other: _Fit) -> bool:
    if fit.slack[0] != other.slack[0] and not fit.costs:
        return other.slack[0]
    return all(
        cost[1] <= rival[0] or (wanted == rival_wanted != ANYTHING and cost[0] <= rival[0])
        for cost, rival, wanted, rival_wanted in zip(fit.costs, other.costs, fit.expected, other.expected, strict=True)
    )


def _is_array(values: Values) -> bool:
    return len(values) == 1 and type(values[0]) is Foreign and values[0].type == f.ARRAY
