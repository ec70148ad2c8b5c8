"""The values of one file's expressions."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, cast

from m1nd_lab.graph.model import Evidence, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.resolve.extensible import extension_call
from m1nd_lab.resolve.overloads import Arguments
from m1nd_lab.resolve.preference import Preference
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import (
    ANYTHING,
    Foreign,
    ForeignMember,
    Generic,
    Instance,
    Outside,
    Package,
    Parent,
    Space,
    Symbol,
    Type,
    Value,
    Values,
    each,
    holding,
    union,
    with_evidence,
)

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver


class Evaluation:
    """Evaluates expressions for one question. Its memory is its own, so that the question records every input."""

    __slots__ = ("_expressions", "_known", "_resolver", "_unit", "_usage", "operations")

    def __init__(self, resolver: "Resolver", unit: Unit) -> None:
        self.operations = resolver.operations(unit)
        self._resolver = resolver
        self._unit = unit
        self._expressions = unit.facts.expressions
        self._usage = unit.facts.usage if unit.infers_from_usage else {}
        self._known: dict[int, Values] = {f.UNKNOWN: ANYTHING}

    def value(self, position: int) -> Values:
        known = self._known.get(position)
        if known is None:
            expression = self._expressions[position]
            known = self._RULES[type(expression)](self, expression, position)
            if position in self._usage and (not known or known == ANYTHING):
                known = self._resolver.usage.type_with(self._unit, self._usage[position])
            self._known[position] = known
        return known

    def arguments(self, call: int) -> Arguments:
        return Arguments(cast(f.Call, self._expressions[call]) if call else _ANY_CALL, self.value)

    def dispatch(self, values: Values, arguments: Arguments) -> tuple[Values, Arguments]:
        """What a call of these values runs, and the arguments that it is given."""
        callee = self._expressions[arguments.call.callee]
        if self._unit.library.finds_by_arguments and type(callee) is f.Name and values == (Outside(callee.name),):
            values = self._resolver.namespaces.beside_arguments(self._unit, callee.name, arguments) or values
        extended = type(callee) is f.Extensible and extension_call(
            self.operations, self._unit, callee, values, arguments
        )
        return extended or (self.operations.calls.callees(values, arguments), arguments)

    @property
    def preference(self) -> Preference:
        return Preference(self, self._unit)

    def _called(self, arguments: Arguments) -> Values:
        callee = self._expressions[arguments.call.callee]
        if type(callee) is not f.Preferred:
            return self.value(arguments.call.callee)
        return self.preference.used(self.preference.named(callee, arguments), arguments, keeps_types=True)

    def in_reach(self, values: Values) -> Values:
        """Without the members that another file's extension keeps to itself."""
        if not values or not self._unit.library.has_extensions:
            return values
        return tuple(value for value in values if type(value) is not Symbol or not self._is_hidden(value)) or ANYTHING

    def _is_hidden(self, symbol: Symbol) -> bool:
        unit, definition = self._resolver.unit(symbol.path), self._resolver.definition(symbol)
        if unit.path == self._unit.path or not unit.facts.scopes[definition.holder].extended:
            return False
        name = definition.binding or definition.name
        return name in self._resolver.read_scope(unit, definition.holder, name).private

    def _name(self, name: f.Name, _: int) -> Values:
        found = self.in_reach(self._resolver.names.lookup(self._unit, name.scope, name.name))
        first = found[0] if found else None
        # A property that is named in its own class's body, with no object, is not read.
        if type(first) is ForeignMember or (type(first) is Symbol and (first.receiver or self._is_global(first))):
            return each(found, self.operations.read)
        return found

    def _is_global(self, symbol: Symbol) -> bool:
        """Whether it needs no object of the project, like a member that is added to a foreign type."""
        traits = self._resolver.definition(symbol).traits
        return symbol.evidence is Evidence.TYPE or traits & (Trait.MEMBER | Trait.STATIC) != Trait.MEMBER

    def _member(self, member: f.Member, _: int) -> Values:
        holders = self.value(member.of)
        if holders == ANYTHING:
            return holders
        return each(self.in_reach(self.operations.members(holders, member.name)), self.operations.read)

    def _call(self, call: f.Call, _: int) -> Values:
        written = Arguments(call, self.value)
        callees = self._called(written)
        if callees == ANYTHING and type(self._expressions[call.callee]) is not f.Extensible:
            return callees
        callees, arguments = self.dispatch(callees, written)
        return each(callees, lambda callee: self.operations.calls.result(callee, arguments)) or ANYTHING

    def _argument(self, argument: f.Argument, _: int) -> Values:
        calls, written = self.operations.calls, self.arguments(argument.call)
        callees, arguments = self.dispatch(self._called(written), written)
        position = argument.position + len(arguments.call.arguments) - len(written.call.arguments)
        return each(callees, lambda callee: calls.expected(callee, arguments, position)) or ANYTHING

    def _parameter(self, parameter: f.Parameter, _: int) -> Values:
        functions = self.operations.concrete(self.value(parameter.function))
        given = each(functions, lambda function: self.operations.calls.parameter(function, parameter.position))
        return given or ANYTHING

    def _receiver(self, receiver: f.Receiver, _: int) -> Values:
        values = self._resolver.hierarchy.receiver(self._unit, receiver.scope)
        return each(values, self.operations.class_of) if receiver.is_class else values

    def _super(self, parent: f.Super, _: int) -> Values:
        receivers = self._resolver.hierarchy.receiver(self._unit, parent.scope)
        return tuple(Parent(value) for value in receivers if type(value) is Instance) or ANYTHING

    def _defined(self, defined: f.Defined, _: int) -> Values:
        symbol = Symbol(self._unit.path, defined.definition)
        self._resolver.read_definition(symbol)
        return (symbol,)

    def _builtin(self, builtin: f.Builtin, _: int) -> Values:
        return (holding(builtin.type, *[with_evidence(self.value(item), Evidence.VALUE) for item in builtin.items]),)

    def _subscript(self, subscript: f.Subscript, _: int) -> Values:
        operations = self.operations

        def item(of: Value) -> Values:
            is_generic = isinstance(of, Outside | Symbol | Type) and subscript.arguments
            if not is_generic:
                return operations.operated((of,), f.INDEX)
            if type(of) is Outside and not (of.name in operations.library.shapes or operations.names_type(of.name)):
                return ANYTHING
            if type(of) is Symbol and not self._resolver.hierarchy.generics(of):
                return (of,) if self._resolver.definition(of).bases else ANYTHING
            return operations.applied(of, [operations.instances(self.value(type_)) for type_ in subscript.arguments])

        return each(self.value(subscript.of), item)

    def _applied(self, applied: f.Applied, _: int) -> Values:
        items = [self.value(argument) or ANYTHING for argument in applied.arguments]
        return each(self.value(applied.of), lambda generic: self.operations.applied(generic, items))

    def _part(self, part: f.Part, _: int) -> Values:
        return each(self.operations.concrete(self.value(part.of)), lambda of: self.operations.part(of, part.index))

    def _carried(self, variable: f.Carried, position: int) -> Values:
        self._known[position] = ANYTHING
        first = self._known[position] = self.value(variable.before)
        return union((first, self.value(variable.after)))

    def _narrowed(self, narrowed: f.Narrowed, _: int) -> Values:
        return self.operations.narrowed(self.value(narrowed.of), self.operations.instances(self.value(narrowed.type)))

    def _widest(self, widest: f.Widest, _: int) -> Values:
        """Whatever is joined to the widest type, as to a string, becomes that type."""
        order = self._unit.library.promotions
        operands = [value for operand in widest.operands for value in self.value(operand)]
        ranks = [order.index(v.type) if type(v) is Foreign and v.type in order else None for v in operands]
        known = [rank for rank in ranks if rank is not None]
        return (Foreign(order[min(known)]),) if known and (0 in known or len(known) == len(ranks)) else ANYTHING

    _RULES: ClassVar[dict[type, Callable[["Evaluation", Any, int], Values]]] = {
        f.Name: _name,
        f.Member: _member,
        f.Call: _call,
        f.Argument: _argument,
        f.Parameter: _parameter,
        f.Receiver: _receiver,
        f.Super: _super,
        f.Defined: _defined,
        f.Builtin: _builtin,
        f.Subscript: _subscript,
        f.Applied: _applied,
        f.Part: _part,
        f.Carried: _carried,
        f.Narrowed: _narrowed,
        f.Widest: _widest,
        f.Untyped: lambda self, e, _: ANYTHING,
        f.Extensible: lambda self, e, _: self.value(e.method),
        f.Preferred: lambda self, e, _: self.preference.named(e),
        f.Extended: lambda self, e, _: next(self.preference.extending(e), ()),
        f.Used: lambda self, e, _: self.preference.used(self.value(e.of), keeps_types=e.keeps_types),
        f.Nothing: lambda self, e, _: (),
        f.Import: lambda self, e, _: self._resolver.names.imported(self._unit, e.module, e.name),
        f.Either: lambda self, e, _: union(map(self.value, e.options)),
        f.InstanceOf: lambda self, e, _: self.operations.instances(self.value(e.type)),
        f.TypeOf: lambda self, e, _: (Type(self.value(e.value)),),
        f.Element: lambda self, e, _: self.operations.operated(self.value(e.of), f.EACH),
        f.Operated: lambda self, e, _: self.operations.operated(self.value(e.of), e.operator),
        f.TypeParameter: lambda self, e, _: (Type((Generic(self._unit.path, e.scope, e.name),)),),
        f.Contents: lambda self, e, _: (Space(self._unit.path, e.scope),),
        f.Namespace: lambda self, e, _: (Package(e.name, self._unit.path),),
    }


_ANY_CALL = f.Call(f.UNKNOWN, is_spread=True)
