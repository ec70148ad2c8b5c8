"""What an expression may evaluate to."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from m1nd_lab.graph.model import Evidence

_MOST_VALUES = 12
_MOST_OVERLOADS = 100
_DEEPEST_NESTING = 4


class _Value(Struct, frozen=True, gc=False, cache_hash=True):
    pass


class Unknown(_Value, frozen=True):
    pass


class Generic(_Value, frozen=True):
    """An object whose type is a type parameter. A variable of the library's notation has no path."""

    path: str
    scope: int
    name: str


class Instance(_Value, frozen=True):
    """An object of a type of the project, with its type arguments. `is_self` marks the current method's receiver."""

    path: str
    definition: int
    is_self: bool = False
    items: tuple["Values", ...] = ()
    depth: int = 0
    is_by_usage: bool = False  # Its type was told from the members that are used on it, or on what gave it.


class Symbol(_Value, frozen=True):
    """A function or type of the project, with what led to it. `receiver` is what a method was taken from."""

    path: str
    definition: int
    evidence: Evidence = Evidence.SCOPE
    receiver: Instance | None = None
    is_self: bool = False
    bindings: tuple[tuple[Generic, "Values"], ...] = ()


class Space(_Value, frozen=True):
    """A scope whose bindings are its members."""

    path: str
    scope: int
    bindings: tuple[tuple[Generic, "Values"], ...] = ()


class Parent(_Value, frozen=True):
    """The receiver, seen as its base classes."""

    of: Instance


class Module(_Value, frozen=True):
    file: str | None
    folder: str | None
    language: str


class Package(_Value, frozen=True):
    """A namespace, as the file `viewer` sees it. `file` stands for it in import edges."""

    name: str
    viewer: str
    file: str | None = None


class Outside(_Value, frozen=True):
    """Something from outside the project, by its dotted name, with its type arguments."""

    name: str
    items: tuple["Values", ...] = ()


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
    items: tuple["Values", ...] = ()


class Type(_Value, frozen=True):
    """A composed type, such as a union or a list of something, known by its instances."""

    instances: "Values"


Value = (
    Unknown | Generic | Instance | Symbol | Space | Parent | Module | Package | Outside | Foreign | ForeignMember | Type
)
# The alternatives. With `Unknown` among them there may be more; none at all means null, or not found.
Values = tuple[Value, ...]
Bindings = Mapping[Generic, Values]

UNKNOWN_VALUE = Unknown()
ANYTHING: Values = (UNKNOWN_VALUE,)


def union(alternatives: Iterable[Values]) -> Values:
    values = tuple(dict.fromkeys(chain.from_iterable(alternatives)))
    if len(values) <= _MOST_VALUES:
        return values
    are_overloads = len(values) <= _MOST_OVERLOADS and all(type(value) is Symbol for value in values[:-1])
    return values if are_overloads else ANYTHING


def each(values: Values, step: Callable[[Value], Values]) -> Values:
    return step(values[0]) if len(values) == 1 else union(map(step, values))


def symbols_in(values: Values) -> tuple[Symbol, ...]:
    return tuple([value for value in values if type(value) is Symbol])


def plain(of: Instance | Symbol) -> Instance:
    """A type's identity: an instance with nothing else known of it."""
    return Instance(of.path, of.definition)


def identity(value: Value) -> Hashable:
    """What is the same in a type whatever its type arguments are."""
    return plain(value) if type(value) is Instance else value.type if type(value) is Foreign else value


def owner_and_member(generic: Generic) -> tuple[Generic, str] | None:
    """`T.Item` as `T` and `Item`."""
    owner, _, member = generic.name.rpartition(".")
    return (replace(generic, name=owner), member) if owner else None


def holding(type_name: str, *items: Values) -> Foreign:
    return Foreign(type_name, *_limited(items))


def with_items(instance: Instance, items: Iterable[Values]) -> Instance:
    return Instance(instance.path, instance.definition, instance.is_self, *_limited(tuple(items)))


def with_evidence(values: Values, evidence: Evidence) -> Values:
    """Record a step on the way to these values. The weakest step is the one that counts."""
    for value in values:
        if type(value) is Symbol and value.evidence < evidence:
            break
    else:
        return values
    return tuple(
        [replace(v, evidence=evidence) if type(v) is Symbol and v.evidence < evidence else v for v in values],
    )


def by_usage(values: Values) -> Values:
    marked = [replace(value, is_by_usage=True) if type(value) is Instance else value for value in values]
    return with_evidence(tuple(marked), Evidence.USAGE)


def seen_from(values: Values, receiver: Instance) -> Values:
    """Put a method's actual receiver in place of its `self`."""
    return tuple([_seen_from(value, receiver) for value in values])


def substituted(values: Values, bindings: Bindings) -> Values:
    """Put type arguments in place of type parameters."""
    return each(values, lambda value: _substituted(value, bindings)) if bindings and values else values


def _seen_from(value: Value, receiver: Instance) -> Value:
    if type(value) is Symbol:
        if value.is_self:
            return Symbol(receiver.path, receiver.definition, Evidence.VALUE, is_self=receiver.is_self)
        return replace(value, receiver=receiver) if value.receiver and value.receiver.is_self else value
    if type(value) is Instance and value.is_self:
        return receiver
    if type(value) is Instance and value.items:
        return with_items(value, [seen_from(item, receiver) for item in value.items])
    if type(value) is Foreign and value.items:
        return holding(value.type, *[seen_from(item, receiver) for item in value.items])
    return value


def _substituted(value: Value, bindings: Bindings) -> Values:
    if type(value) is Generic:
        return bindings.get(value, (value,))
    if type(value) is Foreign and value.items:
        return (holding(value.type, *[substituted(item, bindings) for item in value.items]),)
    if type(value) is Instance and value.items:
        return (with_items(value, [substituted(item, bindings) for item in value.items]),)
    if type(value) is Symbol or type(value) is Space:
        # What these hold is worked out when it is asked for, so they keep the bindings until then.
        merged = {**bindings, **{generic: substituted(bound, bindings) for generic, bound in value.bindings}}
        return (replace(value, bindings=tuple((generic, _shallow(bound)) for generic, bound in merged.items())),)
    if type(value) is ForeignMember and value.owner.items:
        return (replace(value, owner=_substituted(value.owner, bindings)[0]),)
    return (Type(substituted(value.instances, bindings)),) if type(value) is Type else (value,)


def _shallow(values: Values) -> Values:
    return tuple([replace(v, bindings=()) if isinstance(v, Symbol | Space) and v.bindings else v for v in values])


def _limited(items: tuple[Values, ...]) -> tuple[tuple[Values, ...], int]:
    """Items and their depth. Deep nesting is forgotten, because comparing such values takes exponential time."""
    depth = 0
    for item in items:
        for value in item:
            if (type(value) is Foreign or type(value) is Instance) and value.depth > depth:
                depth = value.depth
    if depth < _DEEPEST_NESTING:
        return items, depth + 1 if items else 0
    return _pruned(items, _DEEPEST_NESTING - 1), _DEEPEST_NESTING


def _pruned(items: tuple[Values, ...], depth: int) -> tuple[Values, ...]:
    def cut(value: Value) -> Value:
        if not isinstance(value, Foreign | Instance) or value.depth <= depth:
            return value
        return replace(value, items=_pruned(value.items, depth - 1) if depth else (), depth=depth)

    return tuple(tuple(map(cut, item)) for item in items)
