"""What a Rust file declares and mentions, and where. Positions count characters, so that the text can be edited."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Namespace = Literal["type", "value", "macro"]
NAMESPACES: tuple[Namespace, ...] = ("type", "value", "macro")
# The predicates of every `cfg` around a place. One that a macro imposes cannot be read, and ends with `!`.
Conditions = tuple[str, ...]
Role = Literal["code", "bound", "token", "string", "shorthand"]
TouchKind = Literal["field", "associated", "either"]
EVERY_FIELD = ".."


class Segment(NamedTuple):
    name: str
    start: int
    end: int


@dataclass(eq=False)
class Scope:
    """A file, an inline module, or a block that declares something."""

    parent: "Scope | None"
    is_module: bool
    start: int
    end: int
    first_part: int  # Past the inner attributes and the comments about the whole.
    attributes: list[str] = field(default_factory=list)
    items: list["Item"] = field(default_factory=list)
    uses: list["Use"] = field(default_factory=list)
    macro_tokens: set[str] = field(default_factory=set)  # Words given to macros that may declare items here.


@dataclass(eq=False)
class Item:
    """`start` takes in attached comments and attributes. `head` is where the visibility is, or would be."""

    kind: str
    name: str
    scope: Scope
    start: int
    head: int
    end: int
    signature_end: int
    visibility: str
    attributes: list[str]
    conditions: Conditions
    namespaces: tuple[Namespace, ...] = ()
    members: list["Item"] = field(default_factory=list)
    body: Scope | None = None
    trait: str | None = None  # Of an `impl`, whose name is that of its type.
    in_macro: bool = False

    def holds(self, position: int) -> bool:
        return self.start <= position < self.end


@dataclass(eq=False)
class Use:
    scope: Scope
    start: int
    head: int
    end: int
    visibility: str
    attributes: list[str]
    conditions: Conditions
    tree: "Branch"
    in_macro: bool
    leaves: list["Leaf"] = field(default_factory=list)


@dataclass(eq=False)
class Leaf:
    """One name that a `use` brings in. A glob has none. A path that starts with `::` has an empty first part."""

    use: Use
    path: tuple[str, ...]
    name: str | None


@dataclass(eq=False)
class Branch:
    """A part of a `use` tree: a leaf, or a prefix and the branches in its braces."""

    start: int
    end: int
    prefix: str = ""
    branches: list["Branch"] = field(default_factory=list)
    leaf: Leaf | None = None


class Mention(NamedTuple):
    """A path that is not a local variable or a type parameter. Among a macro's tokens its namespace is a guess."""

    segments: tuple[Segment, ...]
    namespace: Namespace
    scope: Scope
    conditions: Conditions
    role: Role = "code"
    is_shadowed: bool = False  # A local variable bears its last name.
    in_macro: bool = False  # Where a macro may bind names in a way of its own, as `matches!` does.

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(segment.name for segment in self.segments)

    @property
    def start(self) -> int:
        return self.segments[0].start


class Touch(NamedTuple):
    """A field, a method or an associated item, of a type that the syntax does not tell."""

    name: str
    start: int
    kind: TouchKind
    scope: Scope
    conditions: Conditions


@dataclass(eq=False)
class Outline:
    text: str
    scope: Scope
    error_line: int | None
    scopes: list[Scope] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    touches: list[Touch] = field(default_factory=list)
    strings: list[Segment] = field(default_factory=list)

    def line_at(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1
