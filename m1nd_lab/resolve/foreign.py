"""The types and functions of a standard library, read from its notation."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product

from m1nd_lab.languages.facts import FUNCTION, TUPLE
from m1nd_lab.languages.library import Library, Shape
from m1nd_lab.resolve.values import ANYTHING, Foreign, Generic, Value, Values, holding, union

SELF, GIVEN = Generic("", 0, "Self"), Generic("", 0, "Given")
EACH_OF, TYPE_OF = "Each", "TypeOf"
SOMETHING_OUTSIDE = Foreign("?")

_HEAD = re.compile(r"([^<:]+)(?:<(.*)>)?(?:: (.*))?")
_TOKEN = re.compile(r"->|[\w.$]+|\S")
_SAYS_NOTHING = (Shape.ANYTHING, Shape.MARKER, Shape.CLASS, Shape.WRAPPER)


class Standard:
    """One library's tables."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._parents: dict[str, list[str]] = {}
        self._members: dict[tuple[str, str], tuple[list[Generic], Values]] = {}
        self.functions = {name: _parse(text) for names, text in library.functions.items() for name in names.split()}
        for head, members in library.types.items():
            parts = _HEAD.fullmatch(head)
            assert parts, head
            variables = [Generic("", 0, name) for name in re.findall(r"\w+", parts[2] or "")]
            typed = {name: (variables, _parse(text)) for names, text in members.items() for name in names.split()}
            for type_name in parts[1].split():
                self._parents.setdefault(type_name, []).extend((parts[3] or "").split())
                self._members.update({(type_name, name): member for name, member in typed.items()})
        self.has_enumerations = Shape.ENUMERATION in library.shapes.values()
        self.lineage = cache(self._lineage)

    def _lineage(self, type_name: str) -> tuple[str, ...]:
        """A type and what it is known to inherit from, nearest first."""
        found = [type_name]
        for known in found:
            found += [parent for parent in self._parents.get(known, ()) if parent not in found]
        return tuple(found)

    def member(self, owner: Foreign, name: str) -> tuple[Values, dict[Generic, Values]] | None:
        """A member's type, and what the owner binds its variables to."""
        lineage = (*self.lineage(owner.type), self._library.root_type or "")
        for spelling, type_name in product((name, name.removesuffix("()")), lineage):
            if found := self._members.get((type_name, spelling)):
                return found[1], {SELF: (owner,)} | {v: item(owner, position) for position, v in enumerate(found[0])}
        return None

    def has_type(self, type_name: str) -> bool:
        return type_name in self._parents

    def has_member(self, type_name: str, name: str) -> bool | None:
        name = name.removesuffix("()")
        known = self._library.has_member(type_name, name)
        if known is None and any((ancestor, name) in self._members for ancestor in self.lineage(type_name)):
            return True
        return known

    def instance(self, type_name: str, items: tuple[Values, ...] = ()) -> Values:
        """An object that is declared to be of this type. A class-of type is left to the caller."""
        shape = self._library.shapes.get(type_name)
        if shape is Shape.UNION and items:
            return union(items)
        if shape is Shape.WRAPPER and items:
            return items[0]
        if shape is Shape.FUNCTION:
            return (holding(FUNCTION, *items[-1:], *items[:-1]),)
        if shape is Shape.ANYTHING or (shape in _SAYS_NOTHING and not items):
            return ANYTHING
        return (holding(TUPLE if shape is Shape.TUPLE else type_name, *items),)


@cache
def standard(library: Library) -> Standard:
    return Standard(library)


def item(container: Foreign, position: int) -> Values:
    """What a container holds. One that was empty where it was made may hold anything by now."""
    return (container.items[position] if position < len(container.items) else ()) or ANYTHING


def variables_in(values: Values) -> Iterator[Generic]:
    for value in values:
        if type(value) is Generic:
            yield value
        for inner in getattr(value, "items", ()):
            yield from variables_in(inner)


def _parse(text: str) -> Values:
    tokens = ["", *reversed(_TOKEN.findall(text))]

    def listed(closing: str) -> list[Values]:
        items = []
        while tokens[-1] != closing:
            items.append(alternatives())
            if tokens[-1] in (",", ";"):
                tokens.pop()
        tokens.pop()
        return items

    def alternatives() -> Values:
        options = [single()]
        while tokens[-1] == "|":
            tokens.pop()
            options.append(single())
        return tuple(options)

    def single() -> Value:
        token = tokens.pop()
        if token == "(":
            parameters = listed(")")
            assert tokens.pop() == "->", text
            return Foreign(FUNCTION, (alternatives(), *parameters))
        if token == "?":
            return ANYTHING[0]
        if token in (SELF.name, GIVEN.name) or (len(token) == 1 and token.isupper()):
            return Generic("", 0, token)
        return Foreign(token, tuple(listed(">")) if tokens[-1] == "<" and tokens.pop() else ())

    return tuple(value for option in listed("") for value in option)
