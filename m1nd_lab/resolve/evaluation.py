"""Type inference over one file's expressions."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from m1nd_lab.graph.model import Evidence, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.language import Gives, Shape
from m1nd_lab.resolve import foreign
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import (
    ANYTHING,
    UNKNOWN_VALUE,
    Foreign,
    ForeignMember,
    Instance,
    Module,
    Outside,
    Parent,
    Symbol,
    Type,
    Value,
    Values,
    holding,
    seen_from,
    union,
    with_evidence,
)

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver


class Evaluation:
    """Evaluates expressions for one question. Its memory is its own, so that the question records every input."""

    def __init__(self, resolver: "Resolver", unit: Unit) -> None:
        self._resolver = resolver
        self._unit = unit
        self._library = unit.language.library
        self._known: dict[int, Values] = {f.UNKNOWN: ANYTHING}

    def value(self, position: int) -> Values:
        known = self._known.get(position)
        if known is None:
            known = self._known[position] = self._evaluate(position, self._unit.facts.expressions[position])
        return known

    def members(self, of: Values, name: str) -> Values:
        """The members of this name, with a property standing for itself and not for what it returns."""
        return _each(of, lambda value: self._member(value, name)) if of else ANYTHING

    def is_property(self, value: Value) -> bool:
        return isinstance(value, Symbol) and bool(self._resolver.definition(value).traits & Trait.PROPERTY)

    def as_attribute(self, values: Values) -> Values:
        """What reading a class's data member gives: the member, unless its type computes the result."""
        read = self._library.read_method

        def attribute(value: Value) -> Values:
            computes = read and isinstance(value, Instance) and _symbols(self._member(value, read))
            return ANYTHING if computes else (value,)

        return _each(values, attribute)

    def _evaluate(self, position: int, expression: f.Expression) -> Values:
        resolver, path = self._resolver, self._unit.path
        match expression:
            case f.Member(of, name):
                return _each(self.members(self.value(of), name), self._read)
            case f.Name(scope, name):
                return resolver.name(path, scope, name)
            case f.Call(callee, arguments):
                return _each(self.value(callee), lambda value: self._call(value, arguments)) or ANYTHING
            case f.Receiver(owner, is_class):
                return (Symbol(path, owner, Evidence.SELF, is_self=True) if is_class else Instance(path, owner, True),)
            case f.Import(module, name):
                return resolver.imported(path, module, name)
            case f.Defined(definition):
                return (resolver.symbol(self._unit, definition),)
            case f.Builtin(type_name, items):
                return (holding(type_name, *(with_evidence(self.value(item), Evidence.VALUE) for item in items)),)
            case f.Either(options):
                return union(self.value(option) for option in options)
            case f.Nothing():
                return ()
            case f.InstanceOf(type_):
                return self._instances(type_)
            case f.Subscript(of, arguments):
                return _each(self.value(of), lambda value: self._subscript(value, arguments))
            case f.Part(of, index):
                return _each(self.value(of), lambda value: self._subscript(value, (), index))
            case f.Element(of):
                return self._elements(self.value(of))
            case f.Entered(of):
                return _each(self.value(of), self._entered)
            case f.Super(owner):
                return (Parent(Instance(path, owner, True)),)
            case f.Carried(before, after):
                first = self._known[position] = self.value(before)
                return union((first, self.value(after)))
            case f.Narrowed(of, type_):
                return self._narrowed(self.value(of), self._instances(type_))
        return ANYTHING

    def _member(self, of: Value, name: str) -> Values:
        resolver = self._resolver
        if isinstance(of, Instance):
            if name == self._library.class_member:
                return self._class_of(of)
            return self._bound(
                resolver.member(of, name, fields=True), of, Evidence.SELF if of.is_self else Evidence.TYPE
            )
        if isinstance(of, Module):
            return resolver.module_member(of, name)
        if isinstance(of, Outside):
            return (Outside(self._library.canonical(f"{of.name}.{name}")),)
        if isinstance(of, Foreign):
            return (ForeignMember(of, name),)
        if isinstance(of, Parent):
            return self._bound(resolver.member(of.of, name, fields=False, skip_own=True), of.of, Evidence.SUPER)
        if isinstance(of, Symbol) and resolver.definition(of).kind != "function":
            receiver = Instance(of.path, of.definition, of.is_self)
            return self._bound(resolver.member(of, name, fields=False), receiver, of.evidence)
        return ANYTHING

    def _bound(self, members: Values, receiver: Instance, evidence: Evidence) -> Values:
        def bind(member: Value) -> Value:
            if isinstance(member, Symbol) and not member.is_self:
                return Symbol(
                    member.path, member.definition, max(evidence, member.evidence), member.receiver or receiver
                )
            if isinstance(member, ForeignMember) and member.assumed and not receiver.is_self:
                return ForeignMember(member.owner, member.name)
            return member

        return tuple(bind(member) for member in seen_from(members, receiver))

    def _read(self, member: Value) -> Values:
        return self._call(member, ()) if self.is_property(member) else (member,)

    def _call(self, callee: Value, arguments: Sequence[int]) -> Values:
        library = self._library
        if isinstance(callee, Symbol):
            if self._resolver.definition(callee).kind != "function":
                return (Instance(callee.path, callee.definition, callee.is_self),)
            returned = self._resolver.returns(callee)
            return seen_from(returned, callee.receiver) if callee.receiver else returned
        if isinstance(callee, Instance) and library.call_method:
            return self._call_method(callee, [library.call_method])
        if isinstance(callee, Outside):
            gives = library.functions.get(callee.name)
            if isinstance(gives, Gives) and arguments:
                return self._given(gives, self.value(arguments[0]), arguments)
            if isinstance(gives, str):
                return (Foreign(gives),)
            return (Foreign(callee.name),) if library.is_type(callee.name) else ANYTHING
        if isinstance(callee, ForeignMember):
            owner = callee.owner
            gives = library.methods.get((library.shapes.get(owner.type, owner.type), callee.name))
            if isinstance(gives, Gives):
                defaults = [self.value(default) for default in arguments[1:2] if gives is Gives.VALUE]
                return union((self._given(gives, (owner,), ()), *defaults))
            return (Foreign(gives),) if gives else ANYTHING
        return ANYTHING

    def _given(self, gives: Gives, subject: Values, arguments: Sequence[int]) -> Values:
        """What a library function returns for its first argument, or a method for its receiver."""
        library = self._library

        def sequence_of(*parts: Values) -> Values:
            return (holding(library.sequence, parts[0] if len(parts) == 1 else (holding(library.tuple, *parts),)),)

        match gives:
            case Gives.SAME:
                return with_evidence(subject, Evidence.VALUE)
            case Gives.CLASS:
                return _each(subject, self._class_of) if len(arguments) == 1 else ANYTHING
            case Gives.INSTANCE:
                return _each(subject, self._instance)
            case Gives.ELEMENT:
                return union((self._elements(subject), *(self.value(default) for default in arguments[1:2])))
            case Gives.ELEMENTS:
                return sequence_of(self._elements(subject))
            case Gives.NUMBERED:
                return sequence_of(ANYTHING, self._elements(subject))
            case Gives.ZIPPED:
                parts = [self._elements(self.value(argument)) for argument in arguments]
                return sequence_of(*parts) if len(parts) > 1 else sequence_of(ANYTHING)
        values = _each(subject, lambda mapping: self._subscript(mapping, ()))
        if gives is Gives.PAIRS:
            return sequence_of(self._elements(subject), values)
        return sequence_of(values) if gives is Gives.VALUES else values

    def _call_method(self, receiver: Instance, names: Sequence[str]) -> Values:
        """The result of the first of these methods that the receiver's class defines."""
        for name in names:
            methods = _symbols(self._member(receiver, name))
            if methods:
                return _each(methods, lambda method: self._call(method, ()))
        return ANYTHING

    def _subscript(self, of: Value, arguments: Sequence[int], position: int | None = None) -> Values:
        library = self._library
        if isinstance(of, Foreign):
            return foreign.indexed(of, library, position)
        if isinstance(of, Instance) and library.index_method and position is None:
            return self._call_method(of, [library.index_method])
        if isinstance(of, Outside) and arguments:
            types = [self._instances(argument) for argument in arguments]
            if library.shapes.get(of.name) is Shape.CLASS:
                return (Type(_each(types[0], self._class_of)),)
            return foreign.applied(of.name, types, library)
        is_generic = isinstance(of, Type) or (isinstance(of, Symbol) and self._resolver.definition(of).bases)
        return (of,) if is_generic and arguments else ANYTHING

    def _elements(self, of: Values) -> Values:
        def element(value: Value) -> Values:
            if isinstance(value, Foreign):
                return foreign.elements(value, self._library)
            if isinstance(value, Instance):
                return _each(self._call_method(value, self._library.iterate_methods), produced)
            return ANYTHING

        def produced(iterator: Value) -> Values:
            if isinstance(iterator, Instance):
                return self._call_method(iterator, self._library.next_methods)
            return element(iterator)

        return _each(of, element)

    def _entered(self, resource: Value) -> Values:
        if isinstance(resource, Instance):
            return self._call_method(resource, self._library.enter_methods)
        if isinstance(resource, Foreign):
            if self._library.shapes.get(resource.type) is Shape.RESOURCE:
                return foreign.item(resource, 0)
            if resource.type in self._library.functions.values():
                return (resource,)
        return ANYTHING

    def _instances(self, type_: int) -> Values:
        return _each(self.value(type_), self._instance)

    def _instance(self, type_: Value) -> Values:
        if isinstance(type_, Symbol) and self._resolver.definition(type_).kind != "function":
            return (Instance(type_.path, type_.definition, type_.is_self),)
        if isinstance(type_, Outside):
            return (foreign.instance(type_.name, self._library),)
        return type_.instances if isinstance(type_, Type) else ANYTHING

    def _class_of(self, value: Value) -> Values:
        if not isinstance(value, Instance):
            return ANYTHING
        evidence = Evidence.SELF if value.is_self else Evidence.TYPE
        return (Symbol(value.path, value.definition, evidence, is_self=value.is_self),)

    def _narrowed(self, values: Values, types: Values) -> Values:
        """Keep what is known to pass the check, since it says more than the checked type does."""
        names = {type_.type for type_ in types if isinstance(type_, Foreign)}

        def passes(value: Value) -> bool:
            lineage = self._resolver.ancestors(value) if isinstance(value, Instance) else [value]
            return any(kind.type in names if isinstance(kind, Foreign) else kind in types for kind in lineage)

        passing = tuple(value for value in values if value != UNKNOWN_VALUE and passes(value))
        return passing if passing and UNKNOWN_VALUE not in values else types


def _each(values: Values, step: Callable[[Value], Values]) -> Values:
    return step(values[0]) if len(values) == 1 else union(step(value) for value in values)


def _symbols(values: Values) -> Values:
    return tuple(value for value in values if isinstance(value, Symbol))
