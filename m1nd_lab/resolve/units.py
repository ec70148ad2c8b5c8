"""A file as the resolver sees it, and which of its inputs an edit changed."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import astuple

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.language import Language
from m1nd_lab.resolve.memo import input_key

ITSELF = ""  # In place of a name: the definition that owns a scope, or a module's wildcards and exports.


@dataclass
class Unit:
    path: str
    language: Language
    facts: f.Facts
    keys: Sequence[int]  # Of the file's node, then of each definition's.

    def key(self, definition: int) -> int:
        return self.keys[definition + 1]

    @cached_property
    def labels(self) -> dict[int, str]:
        """A name for each scope that other files can reach, which stays the same when code moves."""
        named = {d.scope: f"{d.kind} {d.qualname} {d.suffix}" for d in self.facts.definitions}
        return named | {f.MODULE_SCOPE: ""}


def changed_inputs(before: Unit | None, after: Unit | None) -> set[int]:
    """The keys of everything that other files might now read differently."""
    old, new = _surface(before), _surface(after)
    return {input_key(*name) for name in old.keys() | new.keys() if old.get(name) != new.get(name)}


def _surface(unit: Unit | None) -> dict[tuple[str, str, str], Hashable]:
    if unit is None:
        return {}
    facts, prints = unit.facts, _fingerprints(unit)
    exports = None if facts.exports is None else tuple(facts.exports)
    surface: dict[tuple[str, str, str], Hashable] = {(unit.path, "", ITSELF): (tuple(facts.wildcards), exports)}
    for definition in facts.definitions:
        meaning = definition.traits, tuple(prints[base] for base in definition.bases), prints[definition.returns]
        surface[unit.path, unit.labels.get(definition.scope, ""), ITSELF] = meaning
    for position, label in unit.labels.items():
        scope = facts.scopes[position]
        for name in scope.bindings.keys() | scope.fields.keys():
            held = scope.bindings.get(name), scope.fields.get(name)
            surface[unit.path, label, name] = tuple(None if value is None else prints[value] for value in held)
    return surface


def _fingerprints(unit: Unit) -> list[int]:
    """A hash of each expression that does not depend on positions in the table."""
    expressions = unit.facts.expressions
    prints = [0] * len(expressions)

    def fill(loop_variables: int) -> None:
        for position, expression in enumerate(expressions):
            if isinstance(expression, f.Carried) and expression.after > position:
                prints[position] = hash((prints[expression.before], loop_variables, loops[position]))
            else:
                prints[position] = hash((type(expression).__name__, *_parts(unit, expression, prints)))

    # Only loop variables refer forwards, so a first pass leaves that out, and the second adds it for the whole file.
    forward = {p: e.after for p, e in enumerate(expressions) if isinstance(e, f.Carried) and e.after > p}
    loops = {position: number for number, position in enumerate(forward)}
    fill(0)
    if forward:
        fill(hash(tuple(prints[after] for after in forward.values())))
    return prints


def _parts(unit: Unit, expression: f.Expression, prints: list[int]) -> tuple[Hashable, ...]:
    def owner(definition: int) -> str | None:
        return unit.labels.get(unit.facts.definitions[definition].scope)

    match expression:
        case f.Name(scope, name):
            return unit.labels.get(scope), name
        case f.Defined(definition) | f.Super(definition):
            return (owner(definition),)
        case f.Receiver(definition, is_class):
            return owner(definition), is_class
        case f.Part(of, index):
            return prints[of], index
    return tuple(
        prints[part] if isinstance(part, int) else tuple(prints[p] for p in part) if isinstance(part, tuple) else part
        for part in astuple(expression)
    )
