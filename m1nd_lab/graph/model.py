"""What the graph is made of: nodes, edges, open sites, and each file's share of them."""

import hashlib
from enum import IntEnum
from typing import Literal

import numpy as np
from msgspec import Struct

Certainty = Literal["exact", "inferred", "observed"]
Kind = Literal["function", "class", "struct", "enum", "interface", "type", "module"]
TYPE_KINDS = ("class", "struct", "enum", "interface", "type")


class Relation(IntEnum):
    CONTAINS = 0
    IMPORTS = 1
    CALLS = 2
    REFERENCES = 3
    INHERITS = 4
    OVERRIDES = 5
    MEMBER_OF = 6  # From a member that is written outside its type's body, to the type.
    STATED = 7  # An edge of a JSON graph or a contract, which names its own relation.

    @property
    def label(self) -> str:
        return self.name.lower()


class Evidence(IntEnum):
    """What tied a name to its target. Up to `HIERARCHY` that is exact, and up to `CONTRACT` inferred."""

    SYNTAX = 0
    SCOPE = 1
    IMPORT = 2
    HIERARCHY = 3
    SELF = 4
    SUPER = 5
    TYPE = 6
    VALUE = 7
    USAGE = 8
    CONTRACT = 9  # Two repositories agree on a route, a tool or a setting. Only `Snapshot.with_contracts` makes these.
    RUN = 10  # A recording saw the call. Only `Snapshot.with_calls` makes such edges.
    WRAPPED_RUN = 11  # The same, with wrappers between the two.

    @property
    def label(self) -> str:
        return self.name.lower()

    @property
    def certainty(self) -> Certainty:
        return "exact" if self <= Evidence.HIERARCHY else "inferred" if self < Evidence.RUN else "observed"


class Trait(IntEnum):
    """The bits of `Node.traits`. Not an IntFlag, whose operators are too slow for the resolver."""

    MEMBER = 1
    CONSTRUCTOR = 2
    PROPERTY = 4
    SETTER = 8
    STATIC = 16
    IMPLICIT = 32  # The language calls it without its name being written, as for an operator.
    DECORATED = 64
    ABSTRACT = 128  # A method without a body, or a type that exists only for the compiler.
    FINAL = 256  # A namesake in a subtype hides it, and does not override it.
    VARIANT = 512  # The build configuration leaves it out.
    PARTIAL = 1024  # One of the parts that a type may be written in.
    MACRO = 2048
    OVERRIDING = 4096  # It is declared to override something.
    CONSTANT = 8192  # A method that can be called on a constant object.


class Doubt(IntEnum):
    """Why a site is open."""

    UNKNOWN = 0
    AMBIGUOUS = 1  # It has several possible targets.
    PARTIAL = 2  # It has an edge, but the receiver may also be of an unknown type.
    OUTSIDE_BASE = 3  # The name may be inherited from outside the project, or be defined by a subclass.
    OUTSIDE_TYPE = 4  # A call on a type from outside, or a method that may implement it. Named `type.method`.


class Node(Struct, array_like=True, frozen=True, gc=False):
    id: str
    kind: str
    name: str
    qualname: str
    file_path: str
    line: int
    line_start: int
    line_end: int
    language: str
    parent: int = -1  # Position among the nodes of its file.
    traits: int = 0
    signature: str = ""
    doc: str = ""
    complexity: int | None = None
    arity: tuple[int, int] | None = None  # The fewest and most arguments; -1 for no limit.


# Rows name their source by position in the file and other nodes by key, so they outlive edits elsewhere.
EDGE = np.dtype(
    [("source", "<i4"), ("target", "<u8"), ("receiver", "<u8"), ("line", "<i4"), ("relation", "u1"), ("evidence", "u1")]
)
OPEN_SITE = np.dtype(
    [("source", "<i4"), ("name", "<u8"), ("line", "<i4"), ("arguments", "<i2"), ("relation", "u1"), ("doubt", "u1")]
)


ASSIGNED = -2  # In place of a number of arguments: the site assigns to the name.


class Links(Struct, array_like=True, frozen=True, gc=False):
    """The edges that start in one file, and the sites there that no edge explains."""

    edges: bytes = b""
    open_sites: bytes = b""
    open_names: tuple[str, ...] = ()
    external_calls: int = 0


class FileGraph(Struct, array_like=True, frozen=True, gc=False):
    """One file's share of the graph. Its first node is the file itself."""

    nodes: tuple[Node, ...]
    keys: bytes  # `key_of` each node's id.
    name_keys: bytes  # `key_of` each node's name.
    digest: str
    line_count: int
    parsed: bool
    cells: tuple[tuple[int, int], ...] = ()
    problem: str | None = None
    links: Links = Links()
    statement: str = ""  # Stands for the stated nodes that follow its own, if there are any.

    @property
    def path(self) -> str:
        return self.nodes[0].file_path

    @property
    def language(self) -> str:
        return self.nodes[0].language


def syntax_error_in(problem: str | None) -> str:
    """A file's `problem` if that is a syntax error, or else nothing."""
    return problem if problem and problem.startswith("syntax error") else ""


def key_of(text: str) -> int:
    """A 64-bit stand-in for a string that is the same in every process."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), "little")


def file_id(path: str) -> str:
    return f"file::{path}"


def symbol_id(path: str, kind: str, qualname: str, suffix: str = "") -> str:
    return f"file::{path}::{'fn' if kind == 'function' else kind}::{qualname}{suffix and '#'}{suffix}"
