"""What can be done to a value: taking a member, applying an operator, going from a type to its instances and back."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from m1nd_lab.graph.model import Evidence, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.library import Shape
from m1nd_lab.resolve import foreign
from m1nd_lab.resolve.calls import NO_ARGUMENTS, Calls
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import (
    ANYTHING,
    UNKNOWN_VALUE,
    Foreign,
    ForeignMember,
    Generic,
    Instance,
    Module,
    Outside,
    Package,
    Parent,
    Space,
    Symbol,
    Type,
    Value,
    Values,
    by_usage,
    each,
    plain,
    seen_from,
    substituted,
    symbols_in,
    union,
    with_items,
)

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver

_MOST_DEREFERENCES = 4
_SELF, _TYPE, _PROPERTY = Evidence.SELF, Evidence.TYPE, int(Trait.PROPERTY)


class Operations:
    """By the rules of one language. It remembers nothing, so that each question records its own inputs."""

    def __init__(self, resolver: "Resolver", unit: Unit) -> None:
        self.resolver = resolver
        self.library = unit.library
        self.standard = foreign.standard(unit.library)
        self.calls = Calls(self)
        self._family = unit.family
        self._hierarchy = resolver.hierarchy
        self._members = resolver.members

    def members(self, of: Values, name: str) -> Values:
        """The members of this name, with a property standing for itself and not for what it returns."""
        if len(of) == 1:
            return self._member(of[0], name) or ANYTHING
        # A function or a type that shares its name with a module does not stand in the module's way.
        holders = [value for value in of if isinstance(value, Module | Space | Package)]
        if holders and all(isinstance(value, Module | Space | Package | Symbol) for value in of):
            return self.find_members(of, name) or ANYTHING
        return union(self._member(value, name) or ANYTHING for value in of) or ANYTHING

    def find_members(self, of: Values, name: str) -> Values:
        """As `members`, but nothing where there is none."""
        return union(self._member(value, name) for value in of if value != UNKNOWN_VALUE)

    def read(self, member: Value) -> Values:
        """What naming a member gives."""
        if type(member) is Symbol:
            return self.calls.result(member, NO_ARGUMENTS) if self.is_property(member) else (member,)
        if type(member) is ForeignMember and (typed := self.standard.member(member.owner, member.name)):
            first = typed[0][0]
            return (member,) if type(first) is Foreign and first.type == f.FUNCTION else substituted(*typed)
        if type(member) is Outside and (constant := self.standard.functions.get(member.name)):
            return (member,) if type(constant[0]) is Foreign and constant[0].type == f.FUNCTION else constant
        return (member,)

    def is_property(self, value: Value) -> bool:
        return type(value) is Symbol and bool(self.resolver.definition(value).traits & _PROPERTY)

    def names_type(self, name: str) -> bool:
        return self.library.is_type(name) or self.standard.has_type(name)

    def is_known(self, member: ForeignMember) -> bool:
        return bool(self.standard.has_member(member.owner.type, member.name))

    def concrete(self, values: Values) -> Values:
        """With each type parameter's bound in its place."""
        return each(values, lambda value: self.resolver.bound(value) if type(value) is Generic else (value,))

    def member_type(self, of: Values, name: str) -> Values:
        """A value of a type that is a member of another, as an iterator's `Item` is."""

        def typed(owner: Value) -> Values:
            if type(owner) is Generic:
                return (replace(owner, name=f"{owner.name}.{name}"),) if "." not in owner.name else ANYTHING
            members = each(self.find_members((owner,), name) or ANYTHING, self.read)
            return each(members, lambda v: self._instance(v) if isinstance(v, Type | Symbol | ForeignMember) else (v,))

        found = [value for value in each(of, typed) if value != UNKNOWN_VALUE]
        return tuple(found) or ANYTHING

    def defines(self, value: Value, operator: str) -> bool:
        return type(value) is Instance and bool(symbols_in(self.implementation(value, operator)))

    def implementation(self, of: Instance, operator: str) -> Values:
        """The methods that give an operator its meaning."""
        for name in (*self.library.operators.get(operator, ()), operator):
            found = self._instance_member(of, name)
            if any(type(m) is not ForeignMember or self.standard.member(m.owner, m.name) for m in found):
                return tuple(member for member in found if member != UNKNOWN_VALUE)
        return ()

    def operated(self, values: Values, operator: str) -> Values:
        if operator == f.GUARD:
            proved = union(v.items[0] for v in values if type(v) is Foreign and v.type == f.GUARD and v.items)
            return () if UNKNOWN_VALUE in proved else proved
        return each(self.concrete(values), lambda value: self._operated(value, operator)) or ANYTHING

    def part(self, of: Value, position: int) -> Values:
        if type(of) is Foreign and of.type == f.TUPLE and len(of.items) > 1:
            return foreign.item(of, position)
        if isinstance(of, Instance | Foreign):
            numbered = self._member(of, str(position))
            if any(type(m) is not ForeignMember or self.is_known(m) for m in numbered):
                return each(numbered, self.read)
        return self._operated(of, f.INDEX) if type(of) is Foreign else ANYTHING

    def applied(self, generic: Value, items: Sequence[Values]) -> Values:
        if type(generic) is Symbol:
            bindings = dict(generic.bindings) | dict(zip(self._hierarchy.generics(generic), items, strict=False))
            return (replace(generic, bindings=tuple(bindings.items())),)
        if isinstance(generic, Outside | ForeignMember):
            return (replace(generic, items=tuple(items)),)
        return (generic,)

    def instances(self, types: Values) -> Values:
        """A value that only shares its name with a type is passed over."""
        if len(types) == 1:
            return self._instance(types[0])
        proper = [value for value in types if not isinstance(value, Module | Space | Package | Instance | Foreign)]
        proper = [value for value in proper if type(value) is not Symbol or self.is_type(value)]
        return union(map(self._instance, proper or types))

    def is_type(self, symbol: Symbol) -> bool:
        return self.resolver.definition(symbol).kind != "function"

    def class_of(self, value: Value) -> Values:
        if type(value) is not Instance:
            return (Type((value,)),) if isinstance(value, Foreign | Generic) else ANYTHING
        symbol = Symbol(value.path, value.definition, _SELF if value.is_self else _TYPE, is_self=value.is_self)
        return self.applied(symbol, value.items) if value.items else (symbol,)

    def narrowed(self, values: Values, types: Values) -> Values:
        """Keep what is known to pass the check, since it says more than the checked type does."""
        if not types:
            return values
        names = {type_.type for type_ in types if type(type_) is Foreign}
        classes = {plain(type_) for type_ in types if type(type_) is Instance}

        def passes(value: Value) -> bool:
            lineage = self._hierarchy.ancestors(value) if type(value) is Instance else [value]
            return any(
                kind.type in names if type(kind) is Foreign else type(kind) is Instance and plain(kind) in classes
                for kind in lineage
            )

        passing = tuple(value for value in values if passes(value))
        return passing if passing and UNKNOWN_VALUE not in values else types

    def _member(self, of: Value, name: str, dereferences: int = _MOST_DEREFERENCES) -> Values:
        found = self._direct_member(of, name)
        is_lacking = self.library.dereferences and dereferences and isinstance(of, Instance | Foreign)
        if is_lacking and all(type(member) is ForeignMember and not self.is_known(member) for member in found):
            targets = self._operated(of, f.DEREFERENCE)
            if targets != (of,):
                return each(targets, lambda target: self._member(target, name, dereferences - 1))
        return found

    def _direct_member(self, of: Value, name: str) -> Values:
        resolver, library = self.resolver, self.library
        if type(of) is Instance:
            return self.class_of(of) if name == library.class_member else self._instance_member(of, name)
        if type(of) is Symbol:
            return self._class_member(of, name)
        if type(of) is Module:
            return resolver.names.module_member(of, name)
        if type(of) is Outside:
            is_extensible = library.has_extensions and self.names_type(of.name)
            if is_extensible and (added := self._added_member(Foreign(of.name, of.items), name)):
                return added
            return (Outside(library.canonical(f"{of.name}.{name.removesuffix('()')}"), of.items),)
        if type(of) is Foreign:
            return (library.has_extensions and self._added_member(of, name)) or (ForeignMember(of, name),)
        if type(of) is Parent:
            return self._bound(self._members.find(of.of, name, fields=False, skip_own=True), of.of, Evidence.SUPER)
        if type(of) is Package:
            return resolver.namespaces.member(of, name)
        if type(of) is Space:
            return substituted(resolver.names.space_member(of, name), dict(of.bindings))
        if type(of) is Generic:
            found = self.find_members(resolver.bound(of), name)
            if not found and library.root_type and self.standard.has_member(library.root_type, name):
                return (ForeignMember(Foreign(library.root_type), name),)
            return tuple(member for member in found if type(member) is not ForeignMember) or found
        if type(of) is Type:
            return each(self.concrete(of.instances), lambda value: self._static_member(value, name)) or ANYTHING
        if type(of) is ForeignMember and library.stays_outside:
            return (ForeignMember(foreign.SOMETHING_OUTSIDE, name),)
        return ANYTHING

    def _instance_member(self, of: Instance, name: str) -> Values:
        members = self._members.find(of, name, fields=True)
        if of.is_self and self.library.has_mixins and all(type(m) is ForeignMember and m.assumed for m in members):
            members = self._members.hosted(of, name) or members
        found = self._bound(members, of, _SELF if of.is_self else _TYPE)
        return by_usage(found) if of.is_by_usage else found

    def _added_member(self, of: Foreign, name: str) -> Values:
        rivals = (ForeignMember(of, name),) if self.standard.has_member(of.type, name) else ()
        if rivals and not (self.library.has_labels and name.endswith("()")):
            return ()
        for type_name in self.standard.lineage(of.type):
            if added := self._members.added(self._family, replace(of, type=type_name), name):
                return (*(replace(m, evidence=_TYPE) if type(m) is Symbol else m for m in added), *rivals)
        return ()

    def _static_member(self, instance: Value, name: str) -> Values:
        if type(instance) is Foreign:
            return self._direct_member(Outside(instance.type, instance.items), name)
        return self.find_members(self.class_of(instance), name) if type(instance) is Instance else ()

    def _class_member(self, of: Symbol, name: str) -> Values:
        definition, library = self.resolver.definition(of), self.library
        if definition.kind == "function":
            return self.calls.function_member(of, name)
        if definition.kind == "module" and not definition.traits & Trait.PARTIAL:
            return self.resolver.names.space_member(Space(of.path, definition.scope), name)
        if definition.returns:
            return self._direct_member(Type(self._instance(of)), name)
        receiver = self._constructed(of)
        if name == library.instance_member:
            return (receiver,)
        if not library.separate_statics:
            return self._bound(self._members.find(of, name, fields=False), receiver, of.evidence)
        found = self._members.find(of, f.static_name(name), fields=True)
        if all(type(member) is ForeignMember for member in found):
            if name == library.construct_member:
                return (of,)
            shared = self._members.find(of, name, fields=False)
            found = found if any(not self.is_type(symbol) for symbol in symbols_in(shared)) else shared or found
        return self._bound(found, receiver, of.evidence)

    def _bound(self, members: Values, receiver: Instance, evidence: Evidence) -> Values:
        bound: list[Value] = []
        if len(members) > 1 and receiver.items and self.library.has_extensions:
            members = (
                tuple(member for member in members if self.resolver.extensions.applies_to(member, receiver)) or members
            )
        for member in seen_from(members, receiver):
            if type(member) is Symbol and not member.is_self:
                member = replace(member, evidence=max(evidence, member.evidence), receiver=member.receiver or receiver)
            elif type(member) is ForeignMember and member.assumed and not receiver.is_self:
                member = ForeignMember(member.owner, member.name)
            bound.append(member)
        return substituted(tuple(bound), self._hierarchy.bindings(receiver)) if receiver.items else tuple(bound)

    def _operated(self, of: Value, operator: str, dereferences: int = _MOST_DEREFERENCES) -> Values:
        if type(of) is Foreign:
            if of.type == f.TUPLE and operator in (f.EACH, f.INDEX):
                return union(of.items) or ANYTHING
            if typed := self.standard.member(of, operator):
                return substituted(*typed)
            if self.library.stays_outside and not of.items and operator != f.DEREFERENCE:
                return (foreign.SOMETHING_OUTSIDE,)
        elif type(of) is Instance and (methods := self.implementation(of, operator)):
            if not symbols_in(methods):
                return each(methods, self._foreign_result)
            results = each(symbols_in(methods), lambda method: self.calls.result(method, NO_ARGUMENTS))
            return each(results, self._produced) if operator == f.EACH else results
        elif type(of) is Instance and operator == f.EACH and self.defines(of, f.NEXT):
            return self._produced(of)
        elif type(of) is Space and (declared := self._direct_member(of, operator)):
            return declared
        may_point = self.library.dereferences and dereferences and operator != f.DEREFERENCE
        if may_point and (targets := self._operated(of, f.DEREFERENCE)) != (of,):
            return each(self.concrete(targets), lambda target: self._operated(target, operator, dereferences - 1))
        return (of,) if operator in (f.AWAIT, f.DEREFERENCE) else ANYTHING

    def _foreign_result(self, member: Value) -> Values:
        values = self.read(member)
        return (
            self.calls.result(member, NO_ARGUMENTS) if values == (member,) and type(member) is ForeignMember else values
        )

    def _produced(self, iterator: Value) -> Values:
        return self._operated(iterator, f.NEXT if type(iterator) is Instance else f.EACH)

    def _instance(self, type_: Value) -> Values:
        if type(type_) is Symbol:
            definition = self.resolver.definition(type_)
            if definition.kind == "function":
                return ANYTHING
            if definition.returns:
                return substituted(self.resolver.returns(type_), dict(type_.bindings))
            return (self._constructed(type_),)
        if type(type_) is Outside:
            if type_.items and self.library.shapes.get(type_.name) is Shape.CLASS:
                return each(self.concrete(type_.items[0]), self.class_of)
            return self.standard.instance(type_.name, type_.items)
        if type(type_) is ForeignMember and self.library.stays_outside:
            return (foreign.SOMETHING_OUTSIDE,)
        return type_.instances if type(type_) is Type else ANYTHING

    def _constructed(self, class_: Symbol) -> Instance:
        instance = Instance(class_.path, class_.definition, class_.is_self)
        if class_.bindings:
            bindings, generics = dict(class_.bindings), self._hierarchy.generics(class_)
            if any(generic in bindings for generic in generics):
                return with_items(instance, [bindings.get(generic, (generic,)) for generic in generics])
        return instance
