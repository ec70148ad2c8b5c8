"""What one file says, in terms that every language shares.

Expressions form a table, and refer to each other by position. Local variables are already replaced by
what they hold at that point, so what is left for the resolver is scopes, imports and types.
"""

from msgspec import Struct

UNKNOWN = 0  # The position of `Opaque` in every table.
MODULE_SCOPE = 0
FILE = -1  # Stands for the file where a definition is expected.


class _Expression(Struct, array_like=True, frozen=True, gc=False, tag_field="form"):
    pass


class Opaque(_Expression, frozen=True, tag=0):
    """A value of which the file says nothing."""


class Nothing(_Expression, frozen=True, tag=1):
    """The null value."""


class Name(_Expression, frozen=True, tag=2):
    """A name to look up from `scope` outwards."""

    scope: int
    name: str


class Defined(_Expression, frozen=True, tag=3):
    definition: int


class Import(_Expression, frozen=True, tag=4):
    """A module, spelled as its language does, or one name from it."""

    module: str
    name: str | None = None


class Member(_Expression, frozen=True, tag=5):
    of: int
    name: str


class Call(_Expression, frozen=True, tag=6):
    callee: int
    arguments: tuple[int, ...] = ()


class Subscript(_Expression, frozen=True, tag=7):
    """An item of a container, or a generic type with its arguments."""

    of: int
    arguments: tuple[int, ...]


class Element(_Expression, frozen=True, tag=8):
    """What iterating gives."""

    of: int


class Part(_Expression, frozen=True, tag=9):
    """One position of a value that is taken apart."""

    of: int
    index: int


class Entered(_Expression, frozen=True, tag=10):
    """What a resource gives to the block that holds it."""

    of: int


class InstanceOf(_Expression, frozen=True, tag=11):
    """A value of a declared type."""

    type: int


class Either(_Expression, frozen=True, tag=12):
    options: tuple[int, ...]


class Builtin(_Expression, frozen=True, tag=13):
    """A value of one of the language's own types, with what it holds."""

    type: str
    items: tuple[int, ...] = ()


class Receiver(_Expression, frozen=True, tag=14):
    """The object that a method was called on, or its class."""

    owner: int
    is_class: bool = False


class Super(_Expression, frozen=True, tag=15):
    owner: int


class Carried(_Expression, frozen=True, tag=16):
    """A variable in a loop: `before` on the first round, and `after` on later ones. `after` may refer back here."""

    before: int
    after: int


class Narrowed(_Expression, frozen=True, tag=17):
    """A value that a check has shown to be of a type."""

    of: int
    type: int


Expression = (
    Opaque | Nothing | Name | Defined | Import | Member | Call | Subscript | Element | Part | Entered | InstanceOf
    | Either | Builtin | Receiver | Super | Carried | Narrowed
)  # fmt: skip


class Definition(Struct, array_like=True, gc=False):
    """A symbol that becomes a node. Definitions are in source order, so each follows its parent."""

    kind: str
    name: str
    qualname: str
    parent: int
    line: int
    line_start: int
    line_end: int
    suffix: str = ""  # Tells apart definitions that would share an id.
    traits: int = 0
    signature: str = ""
    doc: str = ""
    complexity: int = 1
    arity: tuple[int, int] | None = None
    scope: int = MODULE_SCOPE  # The scope of its body.
    bases: tuple[int, ...] = ()
    returns: int = UNKNOWN


class Scope(Struct, array_like=True, gc=False):
    """`parent` is where lookup goes on, which need not be the enclosing definition."""

    parent: int
    bindings: dict[str, int] = {}
    fields: dict[str, int] = {}  # Of a type: what its instances hold.


class Site(Struct, array_like=True, frozen=True, gc=False):
    """A place where a name is used. `arguments` is -1 where their number is unknown."""

    relation: int
    owner: int
    expression: int
    name: str
    line: int
    arguments: int = -1


class Facts(Struct, array_like=True, gc=False):
    definitions: list[Definition] = []
    scopes: list[Scope] = []
    expressions: list[Expression] = []
    sites: list[Site] = []
    wildcards: list[str] = []  # Modules whose names are all imported; later ones win.
    exports: list[str] | None = None  # What a wildcard import takes from this file, if the file says.
    complexity: int = 1  # Of the code outside any definition.
    doc: str = ""
    problem: str | None = None


def setter_name(name: str) -> str:
    """The name under which a property's setter is bound, and an assignment to a member looks for it."""
    return f"{name}="
