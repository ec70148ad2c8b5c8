"""The scopes that add members or bases to a type outside its body."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from m1nd_lab.resolve.catalog import BASES, extension_key
from m1nd_lab.resolve.namespaces import home_rank
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import (
    Bindings,
    Foreign,
    Generic,
    Instance,
    Symbol,
    Value,
    Values,
    identity,
    plain,
    substituted,
)

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver

Extension = tuple[Unit, int, Bindings]  # A scope, and what the extended type binds its type parameters to.


class Extensions:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._ask = resolver.memo.ask
        self._hierarchy = resolver.hierarchy

    def of_type(self, of: Instance, name: str) -> list[Extension]:
        """The scopes outside a type's body that add this name to it."""
        resolver = self._resolver
        unit, definition = resolver.read_definition(of)
        if not unit.library.has_extensions:
            return []
        found: list[Extension] = []
        for other, scope in resolver.publishers(unit.family, extension_key(unit.family, definition.name, name)):
            for extended in (
                self._hierarchy.receiver(other, scope) if (other, scope) != (unit, definition.scope) else ()
            ):
                if type(extended) is Instance and plain(extended) == plain(of):
                    pattern = extended.items or tuple((generic,) for generic in own_generics(other, scope))
                    items = [(generic,) for generic in self._hierarchy.generics(of)] if pattern else []
                    found.append((other, scope, _matched(pattern, items)))
        return sorted(found, key=lambda extension: home_rank(extension[0].path, definition.name))

    def of_foreign(self, family: str, of: Foreign, name: str) -> Iterator[Extension]:
        """The scopes that add this name to a type from outside the project."""
        for unit, scope in self._resolver.publishers(family, extension_key(family, of.type.rpartition(".")[2], name)):
            for extended in self._hierarchy.receiver(unit, scope):
                if type(extended) is Foreign and extended.type == of.type and not _differ(extended, of):
                    yield unit, scope, _matched(extended.items, of.items)

    def added_bases(self, family: str, of: Foreign) -> list[Instance]:
        """The bases that the project gives to a type from outside it."""
        fallback: list[Instance] = []
        return self._ask(fallback, self._find_added_bases, family, of)

    def applies_to(self, member: Value, receiver: Instance) -> bool:
        """False for a member that is added to the receiver's type with other type arguments only."""
        if type(member) is not Symbol:
            return True
        extended = self._hierarchy.receiver(self._resolver.unit(member.path), self._resolver.definition(member).holder)
        return not any(type(e) is Instance and plain(e) == plain(receiver) and _differ(e, receiver) for e in extended)

    def _find_added_bases(self, family: str, of: Foreign) -> list[Instance]:
        return [
            base
            for unit, scope, bindings in self.of_foreign(family, of, BASES)
            for base in substituted(
                tuple(self._hierarchy.written_bases(unit, unit.facts.scopes[scope].bases)), bindings
            )
            if type(base) is Instance
        ]


def own_generics(unit: Unit, scope: int) -> list[Generic]:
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
