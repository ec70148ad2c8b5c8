"""What an expression may evaluate to."""

from collections.abc import Iterable
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from m1nd_lab.graph.model import Evidence

_MOST_VALUES = 12
_DEEPEST_NESTING = 3


class _Value(Struct, frozen=True, gc=False):
    pass


class Unknown(_Value, frozen=True):
    pass


class Instance(_Value, frozen=True):
    """An object of a class of the project. `is_self` marks the receiver of the method being read."""

    path: str
    definition: int
    is_self: bool = False


class Symbol(_Value, frozen=True):
    """A function or class of the project, with what led to it. `receiver` is what a method was taken from."""

    path: str
    definition: int
    evidence: Evidence = Evidence.SCOPE
    receiver: Instance | None = None
    is_self: bool = False


class Parent(_Value, frozen=True):
    """The receiver, seen as its base classes."""

    of: Instance


class Module(_Value, frozen=True):
    file: str | None
    folder: str | None
    language: str


class Outside(_Value, frozen=True):
    """Something imported from outside the project, by its dotted name."""

    name: str


class Foreign(_Value, frozen=True):
    """An object of a type from outside the project, with what it holds."""

    type: str
    items: tuple["Values", ...] = ()
    depth: int = 0


class ForeignMember(_Value, frozen=True):
    """A member of a foreign object. If `assumed`, a subclass in the project may be the one to define it."""

    owner: Foreign
    name: str
    assumed: bool = False


class Type(_Value, frozen=True):
    """A composed type, such as a union or a list of something, known by its instances."""

    instances: "Values"


Value = Unknown | Instance | Symbol | Parent | Module | Outside | Foreign | ForeignMember | Type
# The alternatives. With `Unknown` among them there may be more; none at all means null.
Values = tuple[Value, ...]

UNKNOWN_VALUE = Unknown()
ANYTHING: Values = (UNKNOWN_VALUE,)


def union(alternatives: Iterable[Values]) -> Values:
    values = tuple(dict.fromkeys(chain.from_iterable(alternatives)))
    return values if len(values) <= _MOST_VALUES else ANYTHING


def holding(type_name: str, *items: Values) -> Foreign:
    """A foreign container. Deep nesting is forgotten, because comparing such values takes exponential time."""
    depth = 1 + max((value.depth for item in items for value in item if isinstance(value, Foreign)), default=0)
    return Foreign(type_name, items, depth) if items and depth <= _DEEPEST_NESTING else Foreign(type_name)


def with_evidence(values: Values, evidence: Evidence) -> Values:
    """Record a step on the way to these values. The weakest step is the one that counts."""
    return tuple(
        replace(value, evidence=evidence) if isinstance(value, Symbol) and value.evidence < evidence else value
        for value in values
    )


def seen_from(values: Values, receiver: Instance) -> Values:
    """Put a method's actual receiver in place of its `self`."""
    return tuple(_seen_from(value, receiver) for value in values)


def _seen_from(value: Value, receiver: Instance) -> Value:
    if isinstance(value, Instance) and value.is_self:
        return receiver
    if isinstance(value, Symbol) and value.is_self:
        return Symbol(receiver.path, receiver.definition, Evidence.VALUE, is_self=receiver.is_self)
    if isinstance(value, Symbol) and value.receiver and value.receiver.is_self:
        return replace(value, receiver=receiver)
    if isinstance(value, Foreign) and value.items:
        return replace(value, items=tuple(seen_from(item, receiver) for item in value.items))
    return value
