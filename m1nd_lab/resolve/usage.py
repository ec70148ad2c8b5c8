"""The type of an object of which nothing is declared, from the members that are used on it.

One name proves nothing. Several that no standard type has, and that a single class of the project has together, do.
"""

from typing import TYPE_CHECKING

from m1nd_lab.resolve.catalog import input_of, member_key
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import ANYTHING, Instance, Values, by_usage, plain

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver

FEWEST_TELLING_MEMBERS = 2
_MOST_FILES_WITH_THE_RAREST = 12


class Usage:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver

    def type_with(self, unit: Unit, members: tuple[str, ...]) -> Values:
        telling = tuple(filter(unit.library.is_telling, members))
        if len(telling) < FEWEST_TELLING_MEMBERS:
            return ANYTHING
        return self._resolver.memo.ask(ANYTHING, self._only_class_with, unit.family, members, telling)

    def _only_class_with(self, family: str, members: tuple[str, ...], telling: tuple[str, ...]) -> Values:
        resolver = self._resolver
        keys = [member_key(family, name) for name in telling]
        for key in keys:
            resolver.memo.read_key(input_of(key))
        count, rarest = min((resolver.catalog(family).count(key), key) for key in keys)
        if count > _MOST_FILES_WITH_THE_RAREST:
            return ANYTHING
        places = resolver.publishers(family, rarest)
        owners = (owner for place in places for owner in resolver.hierarchy.receiver(*place))
        declaring = dict.fromkeys(plain(owner) for owner in owners if type(owner) is Instance)
        fitting = [class_ for class_ in declaring if all(self._has(class_, name) for name in members)]
        topmost = [class_ for class_ in fitting if not any(base in fitting for base in self._lineage(class_)[1:])]
        return by_usage(tuple(topmost)) if len(topmost) == 1 else ANYTHING

    def _has(self, class_: Instance, name: str) -> bool:
        if name.startswith("__") and name.endswith("__"):
            return True
        for ancestor in self._lineage(class_):
            unit = self._resolver.unit(ancestor.path)
            scope = self._resolver.read_scope(unit, unit.facts.definitions[ancestor.definition].scope, name)
            if (
                name in scope.bindings
                or name in (scope.fields or ())
                or self._resolver.extensions.of_type(ancestor, name)
            ):
                return True
        return False

    def _lineage(self, class_: Instance) -> list[Instance]:
        return [
            plain(ancestor) for ancestor in self._resolver.hierarchy.ancestors(class_) if type(ancestor) is Instance
        ]
