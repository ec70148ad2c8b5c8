"""Namespaces that many files add to, and which of several definitions a file means."""

from collections import defaultdict
from posixpath import basename, commonprefix
from typing import TYPE_CHECKING, NamedTuple, cast

from m1nd_lab.graph.model import Evidence, Trait
from m1nd_lab.languages.facts import MODULE_SCOPE
from m1nd_lab.languages.language import Platform
from m1nd_lab.languages.library import Overloading
from m1nd_lab.resolve.catalog import existence_key, input_of, namespace_key
from m1nd_lab.resolve.overloads import Arguments, takes_count
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import (
    ANYTHING,
    Foreign,
    Instance,
    Module,
    Outside,
    Package,
    Symbol,
    Value,
    Values,
    symbols_in,
    union,
    with_evidence,
)
from m1nd_lab.source.roles import ROLE_ORDER, role_of

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver

_TEST_ROLES = ("test", "fixture")


class _Candidate(NamedTuple):
    unit: Unit
    value: Value
    traits: int
    is_private: bool

    @property
    def is_built(self) -> bool:
        return self.unit.platform is not Platform.OTHER and not self.traits & Trait.VARIANT


class Namespaces:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._ask = resolver.memo.ask

    def member(self, package: Package, name: str) -> Values:
        found = self.definitions(package, name) or self.inner(package, name)
        if found or package.file:
            return found or ANYTHING
        library = self._resolver.unit(package.viewer).library
        return (Outside(library.canonical(_joined(package, name.removesuffix("()")))),)

    def definitions(self, package: Package, name: str) -> Values:
        return self._ask(ANYTHING, self._definitions, package.name, package.viewer, name)

    def inner(self, package: Package, name: str) -> Values:
        """The namespace of this name within another, if some file declares it."""
        inner = Package(_joined(package, name), package.viewer)
        family = self._resolver.unit(package.viewer).family
        key = existence_key(family, inner.name)
        self._resolver.memo.read_key(input_of(key))
        return (inner,) if self._resolver.catalog(family).has(key) else ()

    def beside_arguments(self, viewer: Unit, name: str, arguments: Arguments) -> Values:
        """The functions of this name in the namespaces of the arguments' types, or of what the arguments hold."""
        resolver, found = self._resolver, []
        given = [value for argument in arguments.call.arguments for value in arguments.value(argument)]
        given += [held for value in given if type(value) is Foreign for item in value.items for held in item]
        for value in given:
            if type(value) is Instance:
                unit, definition = resolver.read_definition(value)
                scope = resolver.read_scope(unit, definition.holder)
                while scope.namespace is None and scope.parent >= 0:
                    scope = resolver.read_scope(unit, scope.parent)
                found.append(self.definitions(Package(unit.namespace(scope), viewer.path), name))
        functions = [s for s in symbols_in(union(found)) if resolver.definition(s).kind == "function"]
        return tuple(s for s in functions if takes_count(resolver.definition(s), arguments.call))

    def _definitions(self, namespace: str, viewer_path: str, name: str) -> Values:
        resolver = self._resolver
        viewer = resolver.unit(viewer_path)
        resolver.read_scope(viewer, MODULE_SCOPE)
        groups: dict[str, list[_Candidate]] = defaultdict(list)
        for unit, position in resolver.publishers(viewer.family, namespace_key(viewer.family, namespace, name)):
            scope = resolver.read_scope(unit, position, name)
            if self._sees(viewer, unit, is_private=name in scope.private, is_global=not namespace):
                for value in resolver.evaluate(unit, scope.bindings[name]) or ANYTHING:
                    definition = resolver.definition(value) if type(value) is Symbol else None
                    overloads = definition and viewer.library.overloading is not Overloading.NONE
                    group = f"{definition.kind == 'function'} {definition.takes}" if definition and overloads else ""
                    traits = definition.traits if definition else 0
                    groups[group].append(_Candidate(unit, value, traits, name in scope.private))
        chosen = [candidate for rivals in groups.values() for candidate in self._chosen(viewer, rivals)]
        are_stand_ins = chosen and viewer.platform is not Platform.OTHER and not any(c.is_built for c in chosen)
        if are_stand_ins and not namespace and viewer.library.is_standard(name):
            return (Outside(name),)
        return union(
            with_evidence((meant.value,), Evidence.SCOPE if meant.unit is viewer else Evidence.IMPORT)
            for meant in (self._unhidden(viewer, chosen) if len(groups) > 1 else chosen)
        )

    def _unhidden(self, viewer: Unit, candidates: list[_Candidate]) -> list[_Candidate]:
        """A file's private variable hides other files' functions, and another platform's function is no overload."""
        if any(c.is_private and c.unit is viewer and isinstance(c.value, Instance | Foreign) for c in candidates):
            return [candidate for candidate in candidates if candidate.unit is viewer]

        def arity(candidate: _Candidate) -> tuple[int, int] | None:
            return self._resolver.definition(candidate.value).arity if type(candidate.value) is Symbol else None

        built = {arity(c) for c in candidates if c.is_built} if viewer.platform is not Platform.OTHER else set()
        return [c for c in candidates if c.is_built or arity(c) is None or arity(c) not in built]

    def _sees(self, viewer: Unit, unit: Unit, *, is_private: bool, is_global: bool) -> bool:
        """Nothing but its name ties a global to its user, so product code is not taken to mean a test's."""
        if unit is viewer:
            return True
        if self._resolver.layout.are_apart(viewer.path, unit.path):
            return not is_private and self._sees_sibling(viewer, unit, is_global=is_global)
        is_apart = is_global and role_of(unit.path) in _TEST_ROLES and role_of(viewer.path) not in _TEST_ROLES
        return not (is_private or is_apart) or unit.path in self._included(viewer)

    def _sees_sibling(self, viewer: Unit, unit: Unit, *, is_global: bool) -> bool:
        """A global of another repository counts only for a file that includes something of that repository."""
        layout = self._resolver.layout
        root = layout.root_of(unit.path)[0]
        if root not in layout.siblings(viewer.path) or role_of(unit.path.removeprefix(root)) != "product":
            return False
        return not is_global or any(not layout.are_apart(path, unit.path) for path in self._included(viewer))

    def _chosen(self, viewer: Unit, rivals: list[_Candidate]) -> list[_Candidate]:
        if len(rivals) == 1:
            return rivals
        if all(rival.traits & Trait.PARTIAL for rival in rivals):
            written = self._resolver.definition(cast(Symbol, rivals[0].value)).name
            return [min(rivals, key=lambda rival: home_rank(rival.unit.path, written))]
        included = self._included(viewer)
        rivals = [r for r in rivals if not self._resolver.layout.are_apart(r.unit.path, viewer.path)] or rivals

        def rank(rival: _Candidate) -> tuple[int, ...]:
            path = rival.unit.path
            platform = Platform.OTHER if rival.traits & Trait.VARIANT else rival.unit.platform
            nearness = commonprefix([path, viewer.path]).count("/")
            is_foreign_test = role_of(path) in _TEST_ROLES and role_of(viewer.path) not in _TEST_ROLES
            if viewer.platform is Platform.OTHER:
                return rival.unit is viewer, path in included, not is_foreign_test, nearness, platform
            is_built = platform is not Platform.OTHER
            return is_built, rival.unit is viewer, path in included, not is_foreign_test, nearness, platform

        ranks = list(map(rank, rivals))
        best = max(ranks)
        return [rival for rival, own in zip(rivals, ranks, strict=True) if own == best]

    def _included(self, viewer: Unit) -> frozenset[str]:
        return self._ask(frozenset[str](), self._closure, viewer.path)

    def _closure(self, path: str) -> frozenset[str]:
        resolver, found, seen = self._resolver, [path], {path}
        for unit in map(resolver.unit, found):
            resolver.read_scope(unit, MODULE_SCOPE)
            for include in unit.facts.includes:
                module = resolver.names.module(unit.path, include)[0]
                if type(module) is Module and module.file and module.file not in seen:
                    seen.add(module.file)
                    found.append(module.file)
        return frozenset(seen)


def home_rank(path: str, name: str) -> tuple[int, bool, int, str]:
    """Orders the parts of a type. The first stands for the whole: product code, in a file that is named after it."""
    stem = basename(path).rpartition(".")[0]
    return ROLE_ORDER.index(role_of(path)), stem.replace("_", "").lower() != name.lower(), path.count("/"), path


def _joined(package: Package, name: str) -> str:
    return f"{package.name}.{name}" if package.name else name
