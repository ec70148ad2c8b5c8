"""The lowered form of a file."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

Kind = Literal[
    "name",
    "import",  # `text` is the module.
    "constant",
    "function",  # `text` is its position in `Module.functions`.
    "attribute",  # (object), with its name in `text`.
    "item",  # (object, key)
    "call",  # (callee, *arguments)
    "keyword",  # (value), with its name in `text`: an argument, or an entry of a record.
    "spread",  # (value)
    "text",  # Made of all its parts, as by `+` or a template.
    "list",
    "record",
    "and",
    "or",
    "not",
    "among",  # (value, collection): whether the one is in the other, or equal to it.
    "opaque",  # Its parts are evaluated, and its value holds none of them.
    "await",
    "assign",  # (target, value)
    "update",  # (target, value), as by `+=`.
    "return",
    "yield",
    "raise",
    "jump",  # Break or continue.
    "block",  # Its value is that of its last part, or a part of that if `text` is "slice".
    "branch",  # (test, then, otherwise)
    "loop",
    "with",  # (manager, body)
    "try",  # (body, finally, *handlers)
]


class Op(Struct, array_like=True, frozen=True, gc=False):
    kind: Kind
    line: int = 0
    text: str = ""
    parts: tuple["Op", ...] = ()

    def walk(self) -> Iterator["Op"]:
        """Itself and all its parts, but not the bodies of functions."""
        pending = [self]
        while pending:
            yield (op := pending.pop())
            pending += reversed(op.parts)


NOTHING = Op("opaque")


class Function(Struct, array_like=True):
    """The name of a parameter that gathers the remaining arguments starts with `*` or `**`."""

    name: str
    line: int
    parent: int
    owner: str = ""  # The class of a method.
    receiver: str = ""  # What a method calls its object. It is not among the parameters.
    is_async: bool = False
    parameters: list[str] = []
    variables: set[str] = set()
    types: dict[str, Op] = {}
    decorators: list[Op] = []
    body: Op = NOTHING


class Module(Struct, array_like=True):
    """The first function is the file's own code."""

    functions: list[Function]
    bases: dict[str, list[Op]]
