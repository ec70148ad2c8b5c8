"""Names that have several possible meanings in an order of preference, such as a member and then an extension."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from m1nd_lab.languages import facts as f
from m1nd_lab.resolve.calls import NO_ARGUMENTS
from m1nd_lab.resolve.costs import certain_cost
from m1nd_lab.resolve.overloads import Arguments, costs_of, takes_count
from m1nd_lab.resolve.units import Unit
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
    each,
    plain,
    symbols_in,
    union,
)

if TYPE_CHECKING:
    from m1nd_lab.resolve.evaluation import Evaluation


class Preference:
    def __init__(self, evaluation: "Evaluation", unit: Unit) -> None:
        self._value = evaluation.value
        self._operations = evaluation.operations
        self._resolver = evaluation.operations.resolver
        self._unit = unit

    def named(self, preferred: f.Preferred, arguments: Arguments | None = None) -> Values:
        """What the name means where it is called with these arguments, or is not called."""
        by_count: Values = ()
        outside: Values = ()
        for option in preferred.options:
            for found in filter(None, self._meanings(option, preferred.is_implicit, arguments)):
                if preferred.types:
                    items = [self._value(type_) or ANYTHING for type_ in preferred.types]
                    found = union(self._operations.applied(value, items) for value in found)
                if all(map(self._is_guess, found)):
                    outside = outside or (() if preferred.is_implicit and type(found[0]) is ForeignMember else found)
                elif arguments is None:
                    return self._run_by_naming(found) or found
                elif fitting := self._fitting(found, arguments):
                    return fitting
                else:
                    # A conversion may be unknown to us, so a function that takes so many is the last resort.
                    by_count = by_count or tuple(s for s in self._functions(found) if self._counts(s, arguments))
        return by_count or outside

    def is_run(self, value: Value, arguments: Arguments | None) -> bool:
        """Whether this is a function that runs by being named, so that any arguments go to its result."""
        return self._needs_no_arguments(value) and (arguments is None or bool(arguments.call.arguments))

    def used(self, named: Values, arguments: Arguments | None = None, *, keeps_types: bool = False) -> Values:
        """What naming these gives."""

        def given(value: Value) -> Values:
            if self.is_run(value, arguments):
                return self._operations.calls.result(value, NO_ARGUMENTS)
            if arguments is None and type(value) is ForeignMember and self._unit.library.calls_without_parentheses:
                read = self._operations.read(value)
                return self._operations.calls.result(value, NO_ARGUMENTS) if read == (value,) else read
            return (not keeps_types and self._object_of(value)) or self._operations.read(value)

        return each(named, given) or ANYTHING

    def extending(self, extended: f.Extended) -> Iterator[Values]:
        """The functions that are known to accept a value, in groups, with the most specific first."""
        functions = symbols_in(next(self._meanings(extended.functions, is_implicit=False)))
        if not functions:
            return
        given = each(self._value(extended.of), lambda value: self._object_of(value) or (value,))
        groups: dict[int, list[Value]] = defaultdict(list)
        for function in functions if given != ANYTHING else ():
            unit, definition = self._resolver.read_definition(function)
            wanted = self._resolver.evaluate(unit, unit.facts.scopes[definition.scope].extends)
            if (cost := certain_cost(self._operations, given, wanted)) is not None:
                bindings = self._operations.calls.matched(wanted, given) | dict(function.bindings)
                groups[cost].append(replace(function, bindings=tuple(bindings.items())))
        yield from (tuple(groups[cost]) for cost in sorted(groups))

    def _meanings(self, position: int, is_implicit: bool, arguments: Arguments | None = None) -> Iterator[Values]:
        option, operations = self._unit.facts.expressions[position], self._operations
        if type(option) is f.Name:
            yield self._resolver.names.lookup(self._unit, option.scope, option.name)
        elif type(option) is f.Preferred:
            yield self.named(option, arguments)
        elif type(option) is f.Extended:
            yield from self.extending(option)
        elif type(option) is f.Member:
            holders = self._value(option.of)
            yield operations.find_members(each(holders, self._object_of), option.name)
            is_open = not is_implicit and (not holders or UNKNOWN_VALUE in holders)
            yield union((operations.find_members(holders, option.name), ANYTHING if is_open else ()))
        elif type(option) is f.Parameter:
            function = operations.calls.as_function((self._value(option.function) or ANYTHING)[0])
            yield () if function and len(function.items) <= option.position + 1 else self._value(position)
        else:
            values = self._value(position)
            yield () if is_implicit and values == ANYTHING else values

    def _is_guess(self, value: Value) -> bool:
        """Whatever the project lacks is taken to be outside it, which says nothing against a later meaning."""
        return type(value) is Outside or (type(value) is ForeignMember and not self._operations.is_known(value))

    def _object_of(self, value: Value) -> Values:
        if type(value) is not Symbol or not self._operations.is_type(value):
            return ()
        unit, definition = self._resolver.read_definition(value)
        binding = self._resolver.read_scope(unit, definition.scope, f.OBJECT).bindings.get(f.OBJECT)
        return () if binding is None else self._resolver.evaluate(unit, binding)

    def _needs_no_arguments(self, value: Value) -> bool:
        if not self._unit.library.calls_without_parentheses or type(value) is not Symbol:
            return False
        return self._resolver.definition(value).arity == (0, 0)

    def _run_by_naming(self, values: Values) -> Values:
        return self._operations.calls.callees(tuple(filter(self._needs_no_arguments, values)), NO_ARGUMENTS)

    def _functions(self, values: Values) -> list[Symbol]:
        operations = self._operations
        return [s for s in symbols_in(values) if not (operations.is_type(s) or operations.is_property(s))]

    def _counts(self, function: Symbol, arguments: Arguments) -> bool:
        return takes_count(self._resolver.definition(function), arguments.call)

    def _fitting(self, found: Values, arguments: Arguments) -> Values:
        """All that was found if some of it can be called so. An object stands for its call methods."""
        operations = self._operations
        found = each(found, lambda value: self._call_methods(value) or (value,))
        functions = self._functions(found)
        others = tuple(value for value in found if value not in functions and self._is_callable(value))
        if any(costs_of(operations, function, arguments) is not None for function in functions):
            functions = [function for function in functions if not self.is_run(function, arguments)]
            rivals = [made for other in symbols_in(others) for made in operations.calls.constructors(other, arguments)]
            if not rivals:
                return (*functions, *others)
            chosen = operations.calls.callees((*functions, *rivals), arguments)
            return each(chosen, lambda value: symbols_in(others) if value in rivals else (value,))
        return others or self._run_by_naming(found)

    def _call_methods(self, value: Value) -> Values:
        """A class's own name constructs it, even if its companion can be called."""
        objects = self._object_of(value)
        if len(objects) == 1 and type(objects[0]) is Instance and type(value) is Symbol and plain(value) == objects[0]:
            return symbols_in(self._operations.implementation(objects[0], f.CALL)) or objects
        return ()

    def _is_callable(self, value: Value) -> bool:
        operations = self._operations
        if type(value) is Symbol and operations.is_property(value):
            return any(type(held) is Symbol or self._is_callable(held) for held in operations.read(value))
        if type(value) is Instance:
            return bool(operations.implementation(value, f.CALL) or operations.calls.as_function(value))
        return type(value) is not Foreign or operations.calls.as_function(value) is not None
