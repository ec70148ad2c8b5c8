"""Finding a member of a type: in its body, its extensions, its mixins and its ancestors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from m1nd_lab.graph.model import Evidence, Trait
from m1nd_lab.languages.facts import CLASS_MIXINS, HOSTS, NEW, PREPENDED, READ, method_name, static_name
from m1nd_lab.languages.library import Overloading, Shape
from m1nd_lab.resolve.evaluation import Evaluation
from m1nd_lab.resolve.foreign import standard
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import (
    ANYTHING,
    Foreign,
    ForeignMember,
    Instance,
    Space,
    Symbol,
    Values,
    each,
    plain,
    substituted,
    symbols_in,
    union,
    with_evidence,
)
from m1nd_lab.source.roles import ROLE_ORDER, role_of

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver


class Members:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._ask = resolver.memo.ask
        self._hierarchy = resolver.hierarchy
        self._extensions = resolver.extensions

    def find(self, of: Instance | Symbol, name: str, *, fields: bool, skip_own: bool = False) -> Values:
        """A type's member, not yet bound to a receiver. With `fields`, what its instances hold counts too."""
        return self._ask(ANYTHING, self._member, of.path, of.definition, name, fields, skip_own)

    def added(self, family: str, of: Foreign, name: str) -> Values:
        """What the project adds to a type from outside it, itself or with a base."""
        return union(
            substituted(self._declared(unit, scope, name, fields=True), bindings)
            for unit, scope, bindings in self._extensions.of_foreign(family, of, name)
        ) or union(
            (member,)
            for base in self._extensions.added_bases(family, of)
            for member in symbols_in(substituted(self.find(base, name, fields=False), self._hierarchy.bindings(base)))
            if not self._resolver.definition(member).traits & Trait.ABSTRACT  # The type has that one of its own.
        )

    def hosted(self, mixin: Instance, name: str) -> Values:
        """A member that a mixin lacks, from the types that mix it in. Product code does not count on a test's."""
        hosts, rank, found = [plain(mixin)], ROLE_ORDER.index(role_of(mixin.path)), list[Values]()
        for host in hosts:
            members = () if host is hosts[0] else self.find(host, name, fields=True)
            found.append(tuple(member for member in members if type(member) is not ForeignMember))
            for further in () if found[-1] else map(plain, self._mixins(host, HOSTS)):
                if further not in hosts and ROLE_ORDER.index(role_of(further.path)) <= rank:
                    hosts.append(further)
        return union(found)

    def _member(self, path: str, definition: int, name: str, fields: bool, skip_own: bool) -> Values:
        owner, library = Instance(path, definition), self._resolver.unit(path).library
        gathers = library.overloading is Overloading.INHERITED and (name != NEW or library.has_labels)
        # A type's own members are found without its bases, which may well be among them.
        found = () if skip_own else self._own_member(owner, name, fields)
        if found and not (gathers and self._are_functions(found)):
            return self._enumerated(owner, found) if standard(library).has_enumerations else found
        bases = self._hierarchy.bases(owner)
        if len(bases) == 1 and type(base := bases[0]) is Instance and not (found or skip_own):
            return substituted(self.find(base, name, fields=fields), self._hierarchy.bindings(base))
        doubt: Values = ()
        outside: Foreign | None = None
        for ancestor in self._hierarchy.ancestors(owner)[1:]:
            inherited: Values = ()
            if type(ancestor) is Instance:
                inherited = substituted(self._own_member(ancestor, name, fields), self._hierarchy.bindings(ancestor))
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
                    added = (self.added(family, replace(ancestor, type=kind), name) for kind in lineage)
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
        for mixin in self._mixins(plain(owner), how):
            if found := symbols_in(self.find(mixin, name, fields=False)):
                return found
        return ()

    def _mixins(self, owner: Instance, how: str) -> Sequence[Instance]:
        fallback: Sequence[Instance] = ()
        return self._ask(fallback, self._find_mixins, owner, how)

    def _find_mixins(self, owner: Instance, how: str) -> Sequence[Instance]:
        """The last to be mixed in comes first."""
        unit, definition = self._resolver.read_definition(owner)
        scopes = [(unit, definition.scope), *(extension[:2] for extension in self._extensions.of_type(owner, how))]
        mixins = [mixin for other, scope in scopes for mixin in self._declared(other, scope, how, fields=False)]
        return [mixin for mixin in reversed(mixins) if type(mixin) is Instance]

    def _written_member(self, owner: Instance, name: str, fields: bool) -> Values:
        unit = self._resolver.unit(owner.path)
        overloading = unit.library.overloading
        found = self._declared(unit, unit.facts.definitions[owner.definition].scope, name, fields)
        if not unit.library.has_extensions or (found and not self._are_functions(found)):
            return found
        extensions = self._extensions.of_type(owner, name)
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
        shapes = (unit.library.shapes.get(a.type) for a in self._hierarchy.ancestors(owner) if type(a) is Foreign)
        return (owner,) if Shape.ENUMERATION in shapes else members

    def _are_functions(self, values: Values) -> bool:
        """Whether these can be overloaded, as a property cannot."""
        definitions = (self._resolver.definition(v) if type(v) is Symbol else None for v in values)
        return all(d and d.kind == "function" and not d.traits & Trait.PROPERTY for d in definitions)

    def _all_have(self, values: Values, trait: Trait) -> bool:
        return all(type(v) is Symbol and self._resolver.definition(v).traits & trait for v in values)
