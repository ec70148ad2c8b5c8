"""The types of the project: their type parameters, their bases, and the order of their ancestors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from msgspec.structs import replace

from m1nd_lab.graph.model import Trait
from m1nd_lab.languages.facts import FILE
from m1nd_lab.resolve.catalog import BASES
from m1nd_lab.resolve.evaluation import Evaluation
from m1nd_lab.resolve.extensions import own_generics
from m1nd_lab.resolve.foreign import variables_in
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import (
    ANYTHING,
    UNKNOWN_VALUE,
    Bindings,
    Foreign,
    Generic,
    Instance,
    Outside,
    Space,
    Symbol,
    Unknown,
    Values,
    holding,
    identity,
    plain,
    substituted,
    with_items,
)

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver

Ancestor = Instance | Foreign | Space | Unknown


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

    def written_bases(self, unit: Unit, bases: Sequence[int]) -> list[Ancestor]:
        evaluation = Evaluation(self._resolver, unit)
        return [self._as_ancestor(unit, evaluation.value(base)) for base in bases]

    def _extended(self, path: str, scope: int) -> Values:
        unit = self._resolver.unit(path)
        values = self._resolver.evaluate(unit, self._resolver.read_scope(unit, scope).extends)
        return tuple(replace(value, is_self=True) if type(value) is Instance else value for value in values)

    def _generics(self, of: Instance) -> Sequence[Generic]:
        """A type that declares none takes those that its bases mention, as in Python."""
        unit, definition = self._resolver.read_definition(of)
        if own := own_generics(unit, definition.scope):
            return own
        mentioned = variables_in(tuple(self.written_bases(unit, definition.bases)))
        return list(dict.fromkeys(generic for generic in mentioned if generic.path and not generic.scope))

    def _bases(self, of: Instance) -> Sequence[Ancestor]:
        unit, definition = self._resolver.read_definition(of)
        bases = self.written_bases(unit, definition.bases)
        for other, scope, bindings in self._resolver.extensions.of_type(of, BASES):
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
