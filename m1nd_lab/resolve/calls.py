"""What a call gives and what it expects, with type arguments inferred from what it is passed."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from m1nd_lab.graph.model import Evidence, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.library import Overloading
from m1nd_lab.resolve import foreign
from m1nd_lab.resolve.overloads import Arguments, choose, slots
from m1nd_lab.resolve.values import (
    ANYTHING,
    UNKNOWN_VALUE,
    Foreign,
    ForeignMember,
    Generic,
    Instance,
    Module,
    Outside,
    Space,
    Symbol,
    Value,
    Values,
    by_usage,
    each,
    holding,
    owner_and_member,
    plain,
    seen_from,
    substituted,
    symbols_in,
    union,
    with_evidence,
)

if TYPE_CHECKING:
    from m1nd_lab.resolve.operations import Operations

NO_ARGUMENTS = Arguments(f.Call(f.UNKNOWN), lambda expression: ANYTHING)

_Bindings = dict[Generic, Values]


class _Signature(NamedTuple):
    """`expected` has what the callee declares for each argument. `bindings` are settled before the call."""

    expected: Sequence[Values]
    result: Values
    bindings: _Bindings
    is_free: Callable[[Generic], bool]


class Calls:
    def __init__(self, operations: "Operations") -> None:
        self._operations = operations
        self._resolver = operations.resolver
        self._library = operations.library

    def callees(self, values: Values, arguments: Arguments) -> Values:
        """What runs when one of these values is called: an object's call method, and the overload that fits."""
        if len(values) > 1 or (values and type(values[0]) in (Instance, Generic, Space, Module)):
            values = each(self._operations.concrete(values), self._callable)
            # A type that exists only for the compiler may share its name with a function.
            values = tuple(value for value in values if not self._is_abstract_type(value)) or values
        if self._library.overloading is Overloading.NONE or not symbols_in(values):
            return values
        return choose(self._operations, values, arguments)

    def result(self, callee: Value, arguments: Arguments) -> Values:
        found = self._result(callee, arguments)
        return by_usage(found) if type(callee) is Symbol and callee.evidence is Evidence.USAGE else found

    def _result(self, callee: Value, arguments: Arguments) -> Values:
        if type(callee) is Symbol:
            definition = self._resolver.definition(callee)
            if definition.kind != "function":
                return self._operations.instances((self._with_inferred_types(callee, arguments),))
            result = self._resolver.returns(callee)
            if result == ANYTHING:
                return result
            if not any(foreign.variables_in(result)) and not any(type(value) is Space for value in result):
                return seen_from(result, callee.receiver) if callee.receiver else result
        signature = self._signature(callee, arguments)
        if signature is None:
            return self._unspecified_result(callee)
        result = substituted(signature.result, self._inferred(signature, arguments))
        return with_evidence(each(result, self._as_written), Evidence.VALUE)

    def expected(self, callee: Value, arguments: Arguments, position: int) -> Values:
        """What a callee declares for one argument, given the others."""
        if type(callee) is Symbol and self._operations.is_type(callee):
            constructors = self.constructors(callee, arguments)
            return each(constructors, lambda found: self.expected(found, arguments, position)) or ANYTHING
        signature = self._signature(callee, arguments)
        if signature is None or position >= len(signature.expected):
            return ANYTHING
        return substituted(signature.expected[position], self._inferred(signature, arguments))

    def parameter(self, function: Value, position: int) -> Values:
        """What a function of this type is given. What is no function gives nothing."""
        typed = self.as_function(function)
        if typed is None:
            return ANYTHING if function == UNKNOWN_VALUE else ()
        return foreign.item(typed, position + 1)

    def matched(self, pattern: Values, actual: Values) -> _Bindings:
        """What the variables of a declared type are in a value of it."""
        found: _Bindings = {}
        self._unify(pattern, actual, lambda generic: True, found)
        return found

    def function_member(self, function: Symbol, name: str) -> Values:
        """The members of a function that call it, and those that were assigned to it."""
        if name in self._library.calling_members:
            return (function,)
        if not self._library.separate_statics:
            return ()
        return self._resolver.members.find(function, f.static_name(name), fields=True)

    def _callable(self, value: Value) -> Values:
        if type(value) is Instance:
            methods = self._operations.implementation(value, f.CALL)
            return methods if symbols_in(methods) or any(type(m) is Foreign for m in methods) else (value,)
        if type(value) is Space:
            return self._operations.find_members((value,), f.CALL) or (value,)
        return (value,)

    def _is_abstract_type(self, value: Value) -> bool:
        if isinstance(value, Module | Space):
            return True
        return type(value) is Symbol and self._resolver.definition(value).kind in ("interface", "type", "module")

    def constructors(self, class_: Symbol, arguments: Arguments) -> Values:
        found = each(
            self._operations.instances((class_,)),
            lambda made: self._operations.implementation(made, f.NEW) if type(made) is Instance else (),
        )
        return symbols_in(self.callees(found, arguments))

    def _with_inferred_types(self, class_: Symbol, arguments: Arguments) -> Symbol:
        if class_.bindings or not arguments.call.arguments:
            return class_
        generics = self._resolver.hierarchy.generics(class_)
        for constructor in self.constructors(class_, arguments)[:1] if generics else ():
            if signature := self._signature(constructor, arguments):
                inferred = self._inferred(signature._replace(is_free=generics.__contains__), arguments)
                return replace(class_, bindings=tuple((g, inferred[g]) for g in generics if g in inferred))
        return class_

    def _signature(self, callee: Value, arguments: Arguments) -> _Signature | None:
        standard = self._operations.standard
        if type(callee) is Symbol:
            return self._declared_signature(callee, arguments)
        if type(callee) is Outside:
            options, bindings = standard.functions.get(callee.name, ()), _Bindings()
        elif type(callee) is ForeignMember:
            options, bindings = standard.member(callee.owner, callee.name) or ((), {})
        else:
            function = self.as_function(callee)
            if function is None:
                return None
            return _Signature(function.items[1:], foreign.item(function, 0), {}, lambda generic: False)
        functions = [option for option in options if type(option) is Foreign and option.type == f.FUNCTION]
        if not functions:
            return None
        count = len(arguments.call.arguments)
        function = next((option for option in functions if len(option.items) == count + 1), functions[0])
        if callee.items:
            bindings[foreign.GIVEN] = callee.items[0]
        return _Signature(function.items[1:], function.items[0], bindings, lambda generic: not generic.path)

    def _declared_signature(self, function: Symbol, arguments: Arguments) -> _Signature:
        definition = self._resolver.definition(function)
        parameters, result = self._resolver.parameters(function), self._resolver.returns(function)
        if function.receiver:
            result = seen_from(result, function.receiver)
            parameters = tuple(seen_from(parameter, function.receiver) for parameter in parameters)
        expected = [ANYTHING if slot is None else parameters[slot] for slot in slots(definition, arguments.call)]

        # `Stack::of(item)` leaves the type's arguments to be inferred, along with the function's own.
        is_bare = function.receiver and not function.receiver.items and definition.traits & Trait.STATIC
        is_on_bare_type = is_bare and self._resolver.unit(function.path).facts.scopes[definition.holder].extends
        scopes = (definition.scope, definition.holder) if is_on_bare_type else (definition.scope,)
        bindings = {g: value for g, value in function.bindings if g.path != function.path or g.scope not in scopes[1:]}

        def is_free(generic: Generic) -> bool:
            """Python declares its type variables in a module, and any function may use them."""
            return generic.scope == f.MODULE_SCOPE or (generic.path == function.path and generic.scope in scopes)

        return _Signature(expected, result, bindings, is_free)

    def _inferred(self, signature: _Signature, arguments: Arguments) -> _Bindings:
        def is_open(generic: Generic) -> bool:
            return generic not in signature.bindings and signature.is_free(generic)

        found: _Bindings = {}
        for pattern, argument in zip(signature.expected, arguments.call.arguments, strict=False):
            if argument and any(map(is_open, foreign.variables_in(pattern))):
                self._unify(pattern, arguments.value(argument), is_open, found)
        variables = list(foreign.variables_in(union((signature.result, *signature.expected))))
        found = {variable: ANYTHING for variable in variables if not variable.path} | found | signature.bindings
        for variable in variables:
            if (split := owner_and_member(variable)) and split[0] in found:
                member = self._operations.member_type(found[split[0]], split[1])
                found[variable] = (variable,) if member == ANYTHING else member
        return found

    def _unify(self, pattern: Values, actual: Values, is_open: Callable[[Generic], bool], found: _Bindings) -> None:
        """Bind the variables of a declared type so that it matches a value. A bare variable is the last resort."""
        if actual == ANYTHING:
            return
        is_matched = False
        for wanted in pattern:
            for items in (self._items_as(wanted, value) for value in actual) if getattr(wanted, "items", ()) else ():
                is_matched = is_matched or bool(items)
                for inner, item in zip(getattr(wanted, "items", ()), items, strict=False):
                    self._unify(inner, item, is_open, found)
        for wanted in () if is_matched else pattern:
            if type(wanted) is Generic and is_open(wanted):
                found[wanted] = union((found.get(wanted, ()), actual))

    def _items_as(self, wanted: Value, value: Value) -> Sequence[Values]:
        """The type arguments that a value has when it is seen as another type."""
        operations, hierarchy = self._operations, self._resolver.hierarchy
        if type(wanted) is Instance:
            if type(value) is not Instance:
                return self._items_by_signature(wanted, value)
            lineage = hierarchy.ancestors(hierarchy.with_own_generics(value))
            return next((a.items for a in lineage if type(a) is Instance and plain(a) == plain(wanted)), ())
        if type(wanted) is not Foreign:
            return ()
        if wanted.type == foreign.EACH_OF:
            return [operations.operated((value,), f.EACH)]
        if wanted.type == foreign.TYPE_OF:
            return [operations.instances((value,))]
        if wanted.type == f.FUNCTION or self.as_function(wanted):
            function = self.as_function(value)
            if function is None or wanted.type == f.FUNCTION:
                return function.items[:1] if function else ()
            return self._items_by_signature(wanted, value)
        for ancestor in hierarchy.ancestors(value) if type(value) is Instance else [value]:
            if type(ancestor) is Foreign and wanted.type in operations.standard.lineage(ancestor.type):
                return ancestor.items
        return ()

    def _items_by_signature(self, wanted: Instance | Foreign, value: Value) -> Sequence[Values]:
        """A function that is passed as a one-method type settles the type argument that is that method's result."""
        declared, given = self.as_function(wanted), self.as_function(value)
        if declared is None or given is None:
            return ()
        return [foreign.item(given, 0) if item == foreign.item(declared, 0) else ANYTHING for item in wanted.items]

    def as_function(self, value: Value) -> Foreign | None:
        """A value's type as a function: its result, and then its parameters."""
        operations, resolver = self._operations, self._resolver
        if type(value) is Foreign:
            if value.type == f.FUNCTION:
                return value
            typed = operations.standard.member(value, f.CALL)
            return self.as_function(substituted(*typed)[0]) if typed else None
        if type(value) is Symbol:
            if operations.is_type(value):
                return holding(f.FUNCTION, operations.instances((value,)))
            items = (resolver.returns(value), *resolver.parameters(value))
            return holding(f.FUNCTION, *(substituted(item, dict(value.bindings)) for item in items))
        if type(value) is not Instance:
            return None
        for ancestor in resolver.hierarchy.ancestors(value):
            if type(ancestor) is Foreign and (function := self.as_function(ancestor)):
                return function
            if type(ancestor) is Instance and (name := self._only_abstract_method(ancestor)):
                methods = operations.find_members((value,), name)
                return self.as_function(methods[0]) if methods and type(methods[0]) is not Instance else None
        return None

    def _only_abstract_method(self, of: Instance) -> str | None:
        unit, definition = self._resolver.read_definition(of)
        if definition.kind != "interface":
            return None
        bindings = unit.facts.scopes[definition.scope].bindings
        if f.CALL in bindings:
            return f.CALL
        abstract = [
            name
            for name in bindings
            for member in symbols_in(self._resolver.members.find(of, name, fields=False)[:1])
            if self._resolver.definition(member).traits & Trait.ABSTRACT and not self._operations.is_type(member)
        ]
        return abstract[0] if len(abstract) == 1 else None

    def _unspecified_result(self, callee: Value) -> Values:
        if type(callee) is Outside and self._library.is_type(callee.name):
            return self._operations.standard.instance(callee.name, callee.items)
        is_outside = self._library.stays_outside and isinstance(callee, Outside | ForeignMember)
        return (foreign.SOMETHING_OUTSIDE,) if is_outside else ANYTHING

    def _as_written(self, value: Value) -> Values:
        if type(value) is Foreign and value.type == foreign.TYPE_OF:
            return each(foreign.item(value, 0), self._operations.class_of)
        return (value,)
