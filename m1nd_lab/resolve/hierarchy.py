"""The types of the project: their bases, the scopes that extend them, and the order in which members are found."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, cast

from msgspec.structs import replace

from m1nd_lab.graph.model import Evidence, Trait
from m1nd_lab.languages.facts import CLASS_MIXINS, FILE, HOSTS, NEW, PREPENDED, READ, method_name, static_name
from m1nd_lab.languages.library import Overloading, Shape
from m1nd_lab.resolve.catalog import BASES, extension_key
from m1nd_lab.resolve.evaluation import Evaluation
from m1nd_lab.resolve.foreign import standard, variables_in
from m1nd_lab.resolve.namespaces import home_rank
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import (
    ANYTHING,
    UNKNOWN_VALUE,
    Bindings,
    Foreign,
    ForeignMember,
    Generic,
    Instance,
    Outside,
    Space,
    Symbol,
    Unknown,
    Value,
    Values,
    each,
    holding,
    plain,
    substituted,
    symbols_in,
    union,
    with_evidence,
    with_items,
)
from m1nd_lab.source.roles import ROLE_ORDER, role_of

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver

Ancestor = Instance | Foreign | Space | Unknown
Extension = tuple[Unit, int, Bindings]  # A scope, and what the extended type binds its type parameters to.


class Hierarchy:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._ask = resolver.memo.ask

    def receiver(self, unit: Unit, scope: int) -> Values:
        """The object that a scope's methods are called on."""
        found = self._resolver.read_scope(unit, scope)
        if found.extends:
            return self._ask(ANYTHING, self._extended, unit.path, scope)
        return (Space(unit.path, scope) if found.definition == FILE else Instance(unit.path, found.definition, True),)

    def owner(self, member: Symbol) -> Instance | None:
        definition = self._resolver.definition(member)
        if not definition.traits & Trait.MEMBER:
            return None
        owners = self.receiver(self._resolver.unit(member.path), definition.holder)
        return plain(owners[0]) if len(owners) == 1 and type(owners[0]) is Instance else None

    def generics(self, of: Instance | Symbol) -> Sequence[Generic]:
        return self._ask((), self._generics, plain(of))

    def bindings(self, instance: Instance) -> Bindings:
        return dict(zip(self.generics(instance), instance.items, strict=False)) if instance.items else {}

    def with_own_generics(self, instance: Instance) -> Instance:
        """Inside a generic type, its receiver's type arguments are the type's own parameters."""
        return instance if instance.items else with_items(instance, [(g,) for g in self.generics(instance)])

    def bases(self, of: Instance) -> Sequence[Ancestor]:
        fallback: Sequence[Ancestor] = (UNKNOWN_VALUE,)
        return self._ask(fallback, self._bases, plain(of))

    def ancestors(self, of: Instance) -> Sequence[Ancestor]:
        """A type and its bases with their type arguments, in the order in which members are looked for."""
        own = plain(of)
        fallback: Sequence[Ancestor] = (own, UNKNOWN_VALUE)
        found = self._ask(fallback, self._ancestors, own)
        if not of.items:
            return found
        bindings = self.bindings(of)
        return [replace(of, is_self=False), *(cast(Ancestor, substituted((a,), bindings)[0]) for a in found[1:])]

    def member(self, of: Instance | Symbol, name: str, *, fields: bool, skip_own: bool = False) -> Values:
        """A type's member, not yet bound to a receiver. With `fields`, what its instances hold counts too."""
        return self._ask(ANYTHING, self._member, of.path, of.definition, name, fields, skip_own)

    def hosted_member(self, mixin: Instance, name: str) -> Values:
        """A member that a mixin lacks, from the types that mix it in. Product code does not count on a test's."""
        hosts, rank, found = [plain(mixin)], ROLE_ORDER.index(role_of(mixin.path)), list[Values]()
        for host in hosts:
            members = () if host is hosts[0] else self.member(host, name, fields=True)
            found.append(tuple(member for member in members if type(member) is not ForeignMember))
            for further in () if found[-1] else map(plain, self._ask((), self._mixins, host, HOSTS)):
                if further not in hosts and ROLE_ORDER.index(role_of(further.path)) <= rank:
                    hosts.append(further)
        return union(found)

    def added_member(self, family: str, of: Foreign, name: str) -> Values:
        """What the project adds to a type from outside it, itself or with a base."""
        return union(
            substituted(self._declared(unit, scope, name, fields=True), bindings)
            for unit, scope, bindings in self._foreign_extensions(family, of, name)
        ) or union(
            (member,)
            for base in self._added_bases(family, of)
            for member in symbols_in(substituted(self.member(base, name, fields=False), self.bindings(base)))
            if not self._resolver.definition(member).traits & Trait.ABSTRACT  # The type has that one of its own.
        )

    def applies_to(self, member: Value, receiver: Instance) -> bool:
        """False for a member that is added to the receiver's type with other type arguments only."""
        if type(member) is not Symbol:
            return True
        extended = self.receiver(self._resolver.unit(member.path), self._resolver.definition(member).holder)
        return not any(type(e) is Instance and plain(e) == plain(receiver) and _differ(e, receiver) for e in extended)

    def extensions(self, of: Instance, name: str) -> list[Extension]:
        """The scopes outside a type's body that add this name to it."""
        resolver = self._resolver
        unit, definition = resolver.read_definition(of)
        if not unit.library.has_extensions:
            return []
        found: list[Extension] = []
        for other, scope in resolver.publishers(extension_key(unit.family, definition.name, name)):
            for extended in self.receiver(other, scope) if (other, scope) != (unit, definition.scope) else ():
                if type(extended) is Instance and plain(extended) == plain(of):
                    pattern = extended.items or tuple((generic,) for generic in _own_generics(other, scope))
                    items = [(generic,) for generic in self.generics(of)] if pattern else []
                    found.append((other, scope, _matched(pattern, items)))
        return sorted(found, key=lambda extension: home_rank(extension[0].path, definition.name))

    def written_bases(self, unit: Unit, bases: Sequence[int]) -> list[Ancestor]:
        evaluation = Evaluation(self._resolver, unit)
        return [self._as_ancestor(unit, evaluation.value(base)) for base in bases]

    def _extended(self, path: str, scope: int) -> Values:
        unit = self._resolver.unit(path)
        values = self._resolver.evaluate(unit, self._resolver.read_scope(unit, scope).extends)
        return tuple(replace(value, is_self=True) if type(value) is Instance else value for value in values)

    def _added_bases(self, family: str, of: Foreign) -> list[Instance]:
        fallback: list[Instance] = []
        return self._ask(fallback, self._find_added_bases, family, of)

    def _find_added_bases(self, family: str, of: Foreign) -> list[Instance]:
        return [
            base
            for unit, scope, bindings in self._foreign_extensions(family, of, BASES)
            for base in substituted(tuple(self.written_bases(unit, unit.facts.scopes[scope].bases)), bindings)
            if type(base) is Instance
        ]

    def _foreign_extensions(self, family: str, of: Foreign, name: str) -> Iterator[Extension]:
        for unit, scope in self._resolver.publishers(extension_key(family, of.type.rpartition(".")[2], name)):
            for extended in self.receiver(unit, scope):
                if type(extended) is Foreign and extended.type == of.type and not _differ(extended, of):
                    yield unit, scope, _matched(extended.items, of.items)

    def _generics(self, of: Instance) -> Sequence[Generic]:
        """A type that declares none takes those that its bases mention, as in Python."""
        unit, definition = self._resolver.read_definition(of)
        if own := _own_generics(unit, definition.scope):
            return own
        mentioned = variables_in(tuple(self.written_bases(unit, definition.bases)))
        return list(dict.fromkeys(generic for generic in mentioned if generic.path and not generic.scope))

    def _bases(self, of: Instance) -> Sequence[Ancestor]:
        unit, definition = self._resolver.read_definition(of)
        bases = self.written_bases(unit, definition.bases)
        for other, scope, bindings in self.extensions(of, BASES):
            added = self.written_bases(other, other.facts.scopes[scope].bases)
            bases += [cast(Ancestor, substituted((base,), bindings)[0]) for base in added]
        return bases

    def _as_ancestor(self, unit: Unit, base: Values) -> Ancestor:
        """A base is written as a type, or as a value of it."""
        if len(base) == 1 and type(base[0]) is Outside:
            return holding(base[0].name, *base[0].items)
        if not all(isinstance(value, Instance | Foreign | Space) for value in base):
            base = self._resolver.operations(unit).instances(base)
        found = base[0] if len(base) == 1 else UNKNOWN_VALUE
        if type(found) is Instance:
            return replace(found, is_self=False)
        return found if isinstance(found, Foreign | Space) else UNKNOWN_VALUE

    def _ancestors(self, own: Instance) -> Sequence[Ancestor]:
        bases = self.bases(own)
        lines = [list[Ancestor](self.ancestors(base) if type(base) is Instance else [base]) for base in bases]
        return (own, *_linearise([*lines, list(bases)] if len(lines) > 1 else lines))

    def _member(self, path: str, definition: int, name: str, fields: bool, skip_own: bool) -> Values:
        owner, library = Instance(path, definition), self._resolver.unit(path).library
        gathers = library.overloading is Overloading.INHERITED and (name != NEW or library.has_labels)
        # A type's own members are found without its bases, which may well be among them.
        found = () if skip_own else self._own_member(owner, name, fields)
        if found and not (gathers and self._are_functions(found)):
            return self._enumerated(owner, found) if standard(library).has_enumerations else found
        bases = self.bases(owner)
        if len(bases) == 1 and type(base := bases[0]) is Instance and not (found or skip_own):
            return substituted(self.member(base, name, fields=fields), self.bindings(base))
        doubt: Values = ()
        outside: Foreign | None = None
        for ancestor in self.ancestors(owner)[1:]:
            inherited: Values = ()
            if type(ancestor) is Instance:
                inherited = substituted(self._own_member(ancestor, name, fields), self.bindings(ancestor))
            elif type(ancestor) is Space:
                inherited = substituted(self._resolver.names.space_member(ancestor, name), dict(ancestor.bindings))
            elif type(ancestor) is not Foreign:
                doubt = ANYTHING
            elif library.shapes.get(ancestor.type) is not Shape.MARKER:
                has_member = standard(library).has_member(ancestor.type, name)
                if has_member and not gathers:
                    return (ForeignMember(ancestor, name), *doubt)
                if has_member is not False and (outside is None or (has_member and not found)):
                    outside = ancestor
                if library.has_extensions:
                    family, lineage = self._resolver.unit(path).family, standard(library).lineage(ancestor.type)
                    added = (self.added_member(family, replace(ancestor, type=kind), name) for kind in lineage)
                    inherited = next(filter(None, added), ())
            if skip_own and gathers:  # A call of `super` needs a body.
                inherited = tuple(member for member in inherited if not self._all_have((member,), Trait.ABSTRACT))
            if inherited and not (gathers and self._are_functions(inherited)):
                return found or union((inherited, doubt))
            found += inherited
        if found:
            return union((found, (ForeignMember(outside, name),) if outside else ()))
        if outside and not doubt:
            is_known = standard(library).has_member(outside.type, name)
            return (ForeignMember(outside, name, assumed=not (skip_own or is_known)),)
        if library.root_type and standard(library).has_member(library.root_type, name):
            return (ForeignMember(Foreign(library.root_type), name),)
        return ()

    def _own_member(self, owner: Instance, name: str, fields: bool) -> Values:
        if not (self._resolver.unit(owner.path).library.has_mixins and name.endswith(method_name(""))):
            return self._written_member(owner, name, fields)
        if (method := name.removeprefix(static_name(""))) != name:
            return self._written_member(owner, name, fields) or self._mixed_in(owner, CLASS_MIXINS, method)
        return self._mixed_in(owner, PREPENDED, name) or self._written_member(owner, name, fields)

    def _mixed_in(self, owner: Instance, how: str, name: str) -> Values:
        for mixin in self._ask((), self._mixins, plain(owner), how):
            if found := symbols_in(self.member(mixin, name, fields=False)):
                return found
        return ()

    def _mixins(self, owner: Instance, how: str) -> Sequence[Instance]:
        """The last to be mixed in comes first."""
        unit, definition = self._resolver.read_definition(owner)
        scopes = [(unit, definition.scope), *(extension[:2] for extension in self.extensions(owner, how))]
        mixins = [mixin for other, scope in scopes for mixin in self._declared(other, scope, how, fields=False)]
        return [mixin for mixin in reversed(mixins) if type(mixin) is Instance]

    def _written_member(self, owner: Instance, name: str, fields: bool) -> Values:
        unit = self._resolver.unit(owner.path)
        overloading = unit.library.overloading
        found = self._declared(unit, unit.facts.definitions[owner.definition].scope, name, fields)
        if not unit.library.has_extensions or (found and not self._are_functions(found)):
            return found
        extensions = self.extensions(owner, name)
        if overloading is Overloading.NEAREST:  # A type's own methods hide those that it has for a trait.
            extensions = [e for e in extensions if not e[0].facts.scopes[e[1]].bases] or extensions
        added = [(e[0], substituted(self._declared(*e[:2], name, fields), e[2])) for e in extensions]
        built = [values for other, values in added if other.platform and not self._all_have(values, Trait.VARIANT)]
        parts = [values for values in (found, *(built or [values for _, values in added])) if values]
        if found and unit.library.has_labels:  # A requirement stands for its default implementations.
            required = {self._resolver.definition(symbol).takes for symbol in symbols_in(found)}
            defaults = [s for s in symbols_in(union(parts[1:])) if self._resolver.definition(s).takes in required]
            return tuple(value for value in union(parts) if value not in defaults)
        if parts and (overloading is Overloading.NONE or not self._are_functions(parts[0])):
            return parts[0]
        return union(parts)

    def _declared(self, unit: Unit, position: int, name: str, fields: bool) -> Values:
        """What one scope says of a member."""
        scope = self._resolver.read_scope(unit, position, name)
        binding, field = scope.bindings.get(name), scope.fields.get(name) if scope.fields else None
        if binding is None and (field is None or not fields):
            return ()
        evaluation = Evaluation(self._resolver, unit)
        declared = () if binding is None else evaluation.value(binding)
        if any(s.path == unit.path and self._resolver.definition(s).holder == position for s in symbols_in(declared)):
            return declared
        if len(declared) == 1 and type(nested := declared[0]) is Symbol:
            definition = self._resolver.definition(nested)
            if definition.traits & Trait.PARTIAL and definition.name == name:  # Its chief part may be anywhere.
                return declared
        if READ in unit.library.operators:
            operations = self._resolver.operations(unit)
            declared = each(declared, lambda value: ANYTHING if operations.defines(value, READ) else (value,))
        return with_evidence(union((declared, () if field is None else evaluation.value(field))), Evidence.VALUE)

    def _enumerated(self, owner: Instance, members: Values) -> Values:
        """The data members of an enumeration are its instances."""
        unit, definition = self._resolver.read_definition(owner)
        if not definition.bases or any(symbol.evidence is Evidence.SCOPE for symbol in symbols_in(members)):
            return members
        shapes = (unit.library.shapes.get(a.type) for a in self.ancestors(owner) if type(a) is Foreign)
        return (owner,) if Shape.ENUMERATION in shapes else members

    def _are_functions(self, values: Values) -> bool:
        """Whether these can be overloaded, as a property cannot."""
        definitions = (self._resolver.definition(v) if type(v) is Symbol else None for v in values)
        return all(d and d.kind == "function" and not d.traits & Trait.PROPERTY for d in definitions)

    def _all_have(self, values: Values, trait: Trait) -> bool:
        return all(type(v) is Symbol and self._resolver.definition(v).traits & trait for v in values)


def identity(ancestor: Value) -> Hashable:
    """What is the same in a type whatever its type arguments are."""
    return plain(ancestor) if type(ancestor) is Instance else ancestor.type if type(ancestor) is Foreign else ancestor


def _own_generics(unit: Unit, scope: int) -> list[Generic]:
    return [Generic(unit.path, scope, name) for name in unit.facts.scopes[scope].generics or ()]


def _matched(pattern: Sequence[Values], items: Sequence[Values]) -> Bindings:
    pairs = zip(pattern, items, strict=False)
    return {wanted[0]: item for wanted, item in pairs if len(wanted) == 1 and type(wanted[0]) is Generic}


def _differ(first: Value, second: Value) -> bool:
    """Whether two types are known not to be the same, as `List<A>` and `List<B>` are."""
    if not isinstance(first, Instance | Foreign) or not isinstance(second, Instance | Foreign):
        return False
    pairs = zip(first.items, second.items, strict=False)
    return identity(first) != identity(second) or any(len(a) == len(b) == 1 and _differ(*a, *b) for a, b in pairs)


def _linearise(lines: list[list[Ancestor]]) -> list[Ancestor]:
    """C3 linearisation, which falls back on the written order where the bases contradict each other."""
    if len(lines) == 1:
        return lines[0]
    first_seen = {identity(ancestor): ancestor for line in reversed(lines) for ancestor in reversed(line)}
    rest = [list(dict.fromkeys(map(identity, line))) for line in lines]
    order: list[Ancestor] = []
    while rest := [line for line in rest if line]:
        head = next((line[0] for line in rest if not any(line[0] in other[1:] for other in rest)), rest[0][0])
        order.append(first_seen[head])
        rest = [[ancestor for ancestor in line if ancestor != head] for line in rest]
    return order
