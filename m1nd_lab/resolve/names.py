"""What a name stands for: through scopes, imports and wildcards."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from m1nd_lab.graph.model import Evidence, Trait
from m1nd_lab.languages.facts import MODULE_SCOPE, WHOLE
from m1nd_lab.languages.language import FoundModule
from m1nd_lab.languages.registry import LANGUAGES
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import (
    ANYTHING,
    ForeignMember,
    Instance,
    Module,
    Outside,
    Package,
    Space,
    Symbol,
    Value,
    Values,
    union,
    with_evidence,
)

if TYPE_CHECKING:
    from m1nd_lab.resolve.resolver import Resolver

_Visited = set[tuple[str, int]]


class Names:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._ask = resolver.memo.ask

    def lookup(self, unit: Unit, scope: int, name: str) -> Values:
        """What a name means where it is written. Scopes that cannot hold it are passed without a question each."""
        while scope:
            inner = unit.facts.scopes[scope]
            if name in inner.bindings or inner.receiver or inner.wildcards or inner.imports:
                break
            if inner.namespace is not None:
                break
            self._resolver.read_scope(unit, scope)
            self._resolver.read_scope(unit, scope, name)
            scope = inner.parent
        return self._ask(ANYTHING, self._name, unit.path, scope, name)

    def in_sight(self, unit: Unit, scope: int, name: str) -> tuple[Values, ...]:
        """All that a name stands for in the namespaces around a scope and in what they import, nearest first."""
        while scope and unit.facts.scopes[scope].namespace is None:
            scope = self._resolver.read_scope(unit, scope).parent
        return self._ask((), self._in_sight, unit.path, scope, name)

    def module(self, importer: str, module: str) -> Values:
        return self._ask(ANYTHING, self._module, importer, module)

    def imported(self, importer: Unit, module: str, name: str | None) -> Values:
        found = self.module(importer.path, module)
        source = found[0]
        if name is None:
            return found
        if type(source) is not Module:
            is_whole = name in importer.library.whole_names
            return found if is_whole else self._resolver.operations(importer).members(found, name)
        if name in importer.library.whole_names:
            return self._ask(ANYTHING, self._whole, source, name)
        # A package that imports from itself means its submodule, not the binding being made.
        return (source.file == importer.path and self._submodule(source, name)) or self.module_member(source, name)

    def module_member(self, module: Module, name: str) -> Values:
        return self._ask(ANYTHING, self._module_member, module, name)

    def space_member(self, space: Space, name: str) -> Values:
        return self._ask(ANYTHING, self._space_member, space.path, space.scope, name)

    def _name(self, path: str, position: int, name: str) -> Values:
        resolver = self._resolver
        unit = resolver.unit(path)
        resolver.read_scope(unit, position)
        scope = resolver.read_scope(unit, position, name)
        # The bindings of a type or a namespace may be only a part of what the name stands for.
        is_part = scope.namespace is not None or (scope.receiver and (scope.extends or self._is_type(unit, position)))
        if name in scope.bindings and not is_part:
            return resolver.evaluate(unit, scope.bindings[name])
        if scope.imports and name in scope.imports:
            return resolver.evaluate(unit, scope.imports[name])
        found = self._implicit_member(unit, position, name) if scope.receiver else ()
        package = None if scope.namespace is None else Package(unit.namespace(scope), path)
        if package and not found:
            found = resolver.namespaces.definitions(package, name)
        if name in scope.bindings and not found:
            return resolver.evaluate(unit, scope.bindings[name])
        found = found or self._from_wildcards(unit, position, name, {(path, position)})
        if package and not found:
            found = resolver.namespaces.inner(package, name)
        if found or position != MODULE_SCOPE:
            return found or self.lookup(unit, scope.parent, name)
        if package and package.name and (found := resolver.namespaces.inner(Package("", path), name)):
            return found
        builtin = unit.library.builtin(name.removesuffix("()"))
        return (Outside(builtin),) if builtin else ANYTHING

    def _in_sight(self, path: str, position: int, name: str) -> tuple[Values, ...]:
        unit = self._resolver.unit(path)
        scope = self._resolver.read_scope(unit, position)
        own = self._resolver.namespaces.definitions(Package(unit.namespace(scope), path), name)
        imported = union(self._from_each_wildcard(unit, position, name, {(path, position)}))
        outer = self.in_sight(unit, scope.parent, name) if position else ()
        return tuple(found for found in (own, imported, *outer) if found)

    def _from_each_wildcard(self, unit: Unit, scope: int, name: str, visited: _Visited) -> Iterator[Values]:
        for number in range(len(self._resolver.read_scope(unit, scope).wildcards)):
            for source in self._ask(ANYTHING, self._wildcard, unit.path, scope, number):
                if type(source) is not Space:
                    yield self._taken_from(unit, source, name, visited)
                elif (source.path, source.scope) not in visited:
                    visited.add((source.path, source.scope))
                    yield from self._from_each_wildcard(self._resolver.unit(source.path), source.scope, name, visited)

    def _is_type(self, unit: Unit, scope: int) -> bool:
        definition = unit.facts.scopes[scope].definition
        return definition >= 0 and unit.facts.definitions[definition].kind != "function"

    def _implicit_member(self, unit: Unit, scope: int, name: str) -> Values:
        """A member that is named without its object. One that a foreign base only might have is not taken."""
        operations = self._resolver.operations(unit)
        found = operations.find_members(self._ask(ANYTHING, self._receiver_in, unit.path, scope), name)
        if all(type(value) is ForeignMember and not operations.is_known(value) for value in found):
            return ()
        return tuple(map(self._without_dispatch, found))

    def _receiver_in(self, path: str, scope: int) -> Values:
        """A closure's receiver takes a call to work out, and every name inside it needs that."""
        unit = self._resolver.unit(path)
        return self._resolver.evaluate(unit, self._resolver.read_scope(unit, scope).receiver)

    def _without_dispatch(self, member: Value) -> Value:
        if type(member) is not Symbol or member.evidence is not Evidence.SELF:
            return member
        definition = self._resolver.definition(member)
        is_fixed = definition.kind != "function" or definition.traits & Trait.STATIC
        return replace(member, evidence=Evidence.SCOPE, receiver=None) if is_fixed else member

    def _module(self, importer: str, module: str) -> Values:
        language = self._resolver.unit(importer).language
        found = language.find_module(module, importer, self._resolver.layout)
        if not isinstance(found, FoundModule):
            return (Outside(module),) if found == "outside" else ANYTHING
        if found.namespace is not None:
            return (Package(found.namespace, importer, found.file),)
        return (Module(found.file, found.folder, language.name),)

    def _whole(self, module: Module, name: str) -> Values:
        if module.file is None:
            return (module,)
        unit, scope = self._exports(module.file)
        if found := name != WHOLE and self._own(unit, scope, name):
            return found
        whole = self._own(unit, scope, WHOLE)
        # A function that is the module may have further exports assigned to it.
        return (*whole, module) if all(type(value) is Symbol for value in whole) else whole

    def _module_member(self, module: Module, name: str) -> Values:
        found: Values = ()
        if module.file is not None:
            unit, scope = self._exports(module.file)
            if name in self._resolver.read_scope(unit, scope, name).bindings:
                return self._own(unit, scope, name)
            found = self._from_wildcards(unit, scope, name, {(unit.path, scope)})
        return found or self._submodule(module, name) or ANYTHING

    def _space_member(self, path: str, scope: int, name: str) -> Values:
        unit = self._resolver.unit(path)
        return self._own(unit, scope, name) or self._from_wildcards(unit, scope, name, {(path, scope)})

    def _exports(self, path: str) -> tuple[Unit, int]:
        unit = self._resolver.unit(path)
        self._resolver.read_scope(unit, MODULE_SCOPE)
        return unit, unit.facts.exported

    def _own(self, unit: Unit, scope: int, name: str) -> Values:
        binding = self._resolver.read_scope(unit, scope, name).bindings.get(name)
        return () if binding is None else with_evidence(self._resolver.evaluate(unit, binding), Evidence.IMPORT)

    def _submodule(self, module: Module, name: str) -> Values:
        if module.folder is None:
            return ()
        found = LANGUAGES[module.language].find_submodule(module.folder, name, self._resolver.layout)
        return (Module(found.file, found.folder, module.language),) if found else ()

    def _from_wildcards(self, unit: Unit, scope: int, name: str, visited: _Visited) -> Values:
        """Follows the wildcards itself, since they often form cycles, on which a question would give up."""
        for number in reversed(range(len(self._resolver.read_scope(unit, scope).wildcards))):
            for source in self._ask(ANYTHING, self._wildcard, unit.path, scope, number):
                if found := self._taken_from(unit, source, name, visited):
                    return found
        return ()

    def _wildcard(self, path: str, scope: int, number: int) -> Values:
        unit = self._resolver.unit(path)
        return self._resolver.evaluate(unit, self._resolver.read_scope(unit, scope).wildcards[number])

    def _taken_from(self, importer: Unit, source: Value, name: str, visited: _Visited) -> Values:
        resolver = self._resolver
        if type(source) is Package:
            found = resolver.namespaces.definitions(source, name)
            return found or (resolver.namespaces.inner(source, name) if importer.library.imports_namespaces else ())
        if isinstance(source, Symbol | Instance):
            members = resolver.operations(importer).find_members((source,), name)
            return () if all(type(member) is ForeignMember for member in members) else members
        if type(source) is Space:
            unit, scope = resolver.unit(source.path), source.scope
        elif type(source) is Module and source.file:
            unit, scope = self._exports(source.file)
        else:
            return ()
        exports = unit.facts.exports
        if (unit.path, scope) in visited or not (
            unit.library.is_exported(name) if exports is None else name in exports
        ):
            return ()
        visited.add((unit.path, scope))
        if name in resolver.read_scope(unit, scope, name).bindings:
            return resolver.operations(unit).members((source,), name)
        found = self._from_wildcards(unit, scope, name, visited)
        return found or (self._submodule(source, name) if exports and type(source) is Module else ())
