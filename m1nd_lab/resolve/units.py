"""A file as the resolver sees it, and which of its inputs an edit changed."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import astuple

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.language import Language, Platform
from m1nd_lab.languages.library import Library
from m1nd_lab.resolve.catalog import (
    BASES,
    extension_key,
    input_of,
    member_key,
    namespace_key,
    namespace_keys,
    requirement_key,
)
from m1nd_lab.resolve.memo import input_key
from m1nd_lab.source.roles import role_of

ITSELF = ""  # In place of a name: all that a scope and its definition say, but for its bindings.

_NO_LIBRARY = Library()


@dataclass
class Unit:
    path: str
    language: Language
    facts: f.Facts
    keys: Sequence[int]  # Of the file's node, then of each definition's.
    places: bytes  # `PLACE` rows.

    def __post_init__(self) -> None:
        self.library = self.language.library or _NO_LIBRARY
        self.is_product = role_of(self.path) == "product"
        self.infers_from_usage = self.is_product and self.library.is_telling is not None
        self.family = self.language.family

    def namespace(self, scope: f.Scope) -> str:
        return self.language.place_namespace(self.path, scope.namespace or "")

    @cached_property
    def platform(self) -> Platform:
        return self.language.platform_of(self.path) if self.facts.is_built else Platform.OTHER

    @cached_property
    def labels(self) -> list[str]:
        """A name for each scope, which stays the same when code moves."""
        labels, nameless = [""], Counter[int]()
        for scope in self.facts.scopes[1:]:
            if scope.definition == f.FILE:
                nameless[scope.parent] += 1
                labels.append(f"{labels[max(0, scope.parent)]}/{scope.parent < 0} {nameless[scope.parent]}")
            else:
                definition = self.facts.definitions[scope.definition]
                labels.append(f"{definition.kind} {definition.qualname} {definition.suffix}")
        return labels

    @cached_property
    def input_prefixes(self) -> list[int]:
        return [input_key(self.path, label, "") for label in self.labels]

    @cached_property
    def published(self) -> dict[int, list[int]]:
        """The scopes that other files find through the catalog, by key."""
        published: dict[int, list[int]] = defaultdict(list)
        for position, scope in enumerate(self.facts.scopes):
            keys = []
            if scope.namespace is not None:
                keys += [namespace_key(self.family, self.namespace(scope), name) for name in scope.bindings]
            if scope.extended:
                names = {ITSELF, *scope.bindings, *(scope.fields or ()), *([BASES] if scope.bases else [])}
                keys += [extension_key(self.family, scope.extended, name) for name in sorted(names)]
            if self.library.is_structural and scope.definition != f.FILE:
                is_interface = self.facts.definitions[scope.definition].kind == "interface"
                keys += [requirement_key(self.family, name) for name in scope.bindings if is_interface]
            if self.infers_from_usage and scope.fields is not None:
                keys += [member_key(self.family, name) for name in {**scope.bindings, **scope.fields}]
            for key in keys:
                published[key].append(position)
        return dict(published)

    @cached_property
    def namespaces(self) -> set[int]:
        """The keys of the namespaces that exist because of this file."""
        declared = {self.namespace(scope) for scope in self.facts.scopes if scope.namespace}
        return {key for namespace in declared for key in namespace_keys(self.family, namespace)}


def changed_inputs(before: Unit | None, after: Unit | None) -> set[int]:
    """The keys of everything that other files might now read differently."""
    old, new = _surface(before), _surface(after)
    changed = (name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
    return {input_of(name) if isinstance(name, int) else input_key(*name) for name in changed}


def _surface(unit: Unit | None) -> dict[int | tuple[str, str, str], Hashable]:
    if unit is None:
        return {}
    facts, labels, prints = unit.facts, unit.labels, _fingerprints(unit)

    def printed(positions: Sequence[int]) -> Hashable:
        return tuple([prints[position] for position in positions])

    surface: dict[int | tuple[str, str, str], Hashable] = {
        key: (facts.is_built, *(labels[scope] for scope in scopes)) for key, scopes in unit.published.items()
    }
    for label, scope in zip(labels, facts.scopes, strict=True):
        generics = scope.generics or {}
        meaning: list[Hashable] = [labels[scope.parent] if scope.parent >= 0 else None, scope.namespace, *generics]
        meaning += map(printed, ((scope.receiver, scope.extends), scope.wildcards, scope.bases, [*generics.values()]))
        if scope.definition != f.FILE:
            d = facts.definitions[scope.definition]
            meaning += d.traits, d.arity, d.takes, d.parameter_names, d.binding, labels[d.holder]
            meaning += map(printed, (d.bases, (d.returns,), d.parameters))
            if d.kind == "interface" or scope.extended:
                meaning.append(tuple(scope.bindings))
        elif not label:
            exports = None if facts.exports is None else tuple(facts.exports)
            meaning += exports, tuple(facts.includes), labels[facts.exported], facts.is_built, unit.language.name
        elif scope.extended:
            meaning.append(tuple(scope.bindings))
        surface[unit.path, label, ITSELF] = tuple(meaning)
        tables = scope.bindings, scope.fields or {}, scope.imports or {}
        for name in {name for table in tables for name in table}:
            held = [prints[table[name]] if name in table else None for table in tables]
            surface[unit.path, label, name] = (*held, name in scope.private)
    return surface


def _fingerprints(unit: Unit) -> list[int]:
    """A hash of each expression that does not depend on positions in the table."""
    expressions, usage = unit.facts.expressions, unit.facts.usage
    prints = [0] * len(expressions)
    # Only variables refer forwards, so a first pass leaves that out, and the second adds it for the whole file.
    forward = {p: e for p, e in enumerate(expressions) if type(e) is f.Carried and max(e.before, e.after) >= p}
    numbers = {position: number for number, position in enumerate(forward)}

    def fill(variables: int) -> None:
        for position, expression in enumerate(expressions):
            if position in forward:
                prints[position] = hash((variables, numbers[position]))
            else:
                prints[position] = hash((type(expression).__name__, *_parts(unit, expression, prints)))
            if position in usage:
                prints[position] = hash((prints[position], usage[position]))

    fill(0)
    if forward:
        fill(hash(tuple((prints[variable.before], prints[variable.after]) for variable in forward.values())))
    return prints


def _parts(unit: Unit, expression: f.Expression, prints: list[int]) -> tuple[Hashable, ...]:
    parts = astuple(expression)
    if isinstance(expression, _ON_A_SCOPE):
        return unit.labels[parts[0]], *parts[1:]
    if type(expression) is f.Defined:
        return (unit.labels[unit.facts.definitions[expression.definition].scope],)
    if isinstance(expression, _WITH_A_POSITION):
        return prints[parts[0]], parts[1]

    def printed(part: Hashable) -> Hashable:
        return prints[part] if type(part) is int else tuple(map(printed, part)) if type(part) is tuple else part

    return tuple(map(printed, parts))


_ON_A_SCOPE = f.Name, f.Receiver, f.Super, f.TypeParameter, f.Contents, f.Untyped
_WITH_A_POSITION = f.Part, f.Argument, f.Parameter
