"""What one file says, in terms that every language shares.

Expressions form a table, and refer to each other by position. Local variables are already replaced by
what they hold at that point, so what is left for the resolver is scopes, imports and types.
"""

from msgspec import Struct

# Numbers with a fixed meaning.
UNKNOWN = 0  # The position of `Opaque` in every table.
MODULE_SCOPE = 0  # The position of a file's outermost scope.
FILE = -1  # Stands for the file where a definition is expected.
AS_TYPE = -3  # In place of a number of arguments: the site names a type.

LONGEST_SIGNATURE, LONGEST_DOC = 200, 300  # Of a definition, in characters.

# The `Builtin` types that every language shares.
FUNCTION = "function"  # It holds the result, and then the parameters.
TUPLE = "tuple"  # It holds each of its items.
ARRAY = "array"  # It holds one value, which stands for every item.
GUARD = "<guard>"  # A truth value that holds the type it proves. As an operator it gives that type, or nothing.

# Operators. Each is looked for as a member of this name, and as the methods that the library's `operators` list.
CALL, INDEX, EACH, NEXT, NEW, READ = "<call>", "<index>", "<each>", "<next>", "<new>", "<read>"
ENTER, TRY, AWAIT, DEREFERENCE = "<enter>", "<try>", "<await>", "<dereference>"
CONVERT = "<convert>"  # The functions that convert to or from a type without being named.

# Bindings that no source can spell. The functions at the end of this file derive others from a written name.
WHOLE = "="  # The export that stands for its whole module.
OBJECT = "<object>"  # The member of a type that its name means as a value: its one instance, or its companion.

# Members that link a type and its mixins, where the library `has_mixins`.
PREPENDED = "<prepended>"  # The mixins whose methods hide the type's own.
CLASS_MIXINS = "<class mixins>"  # The mixins whose methods are methods of its class.
HOSTS = "<hosts>"  # Of a mixin: the types that mix it in, whose members its methods may use.

# In place of an argument's name.
UNLABELLED = "_"  # It has none, where the library `has_labels`.
TRAILING = "<trailing>"  # It is a closure after the call.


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
    names: tuple[str, ...] = ()  # If any argument is named: each one's name, or "".
    is_spread: bool = False  # There may be more arguments, or fewer.
    on_constant: bool | None = None  # Whether the receiver is constant, where that is known and chooses an overload.


class Subscript(_Expression, frozen=True, tag=7):
    """An item of a container or, where the syntax cannot tell, a generic with its types."""

    of: int
    arguments: tuple[int, ...]


class Element(_Expression, frozen=True, tag=8):
    """What iterating gives."""

    of: int


class Part(_Expression, frozen=True, tag=9):
    """One position of a value that is taken apart."""

    of: int
    index: int


class Operated(_Expression, frozen=True, tag=10):
    """What an operator gives. `AWAIT` and `DEREFERENCE` give the value itself unless its type defines them."""

    of: int
    operator: str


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
    """The object that the methods of a scope are called on, or its class."""

    scope: int
    is_class: bool = False


class Super(_Expression, frozen=True, tag=15):
    scope: int


class Carried(_Expression, frozen=True, tag=16):
    """A variable that holds `before` at first, and `after` later on. Both may refer forwards, and back here."""

    before: int
    after: int


class Narrowed(_Expression, frozen=True, tag=17):
    """A value that a check has shown to be of a type."""

    of: int
    type: int


class Applied(_Expression, frozen=True, tag=18):
    """A generic type or function with its type arguments, each given as a value of that type."""

    of: int
    arguments: tuple[int, ...]


class TypeParameter(_Expression, frozen=True, tag=19):
    """One of a scope's `generics` or, as `T.Item`, a type that is a member of one."""

    scope: int
    name: str


class TypeOf(_Expression, frozen=True, tag=20):
    """The type of a value: the inverse of `InstanceOf`."""

    value: int


class Contents(_Expression, frozen=True, tag=21):
    """A scope as a value, whose members are its bindings: an object literal, an inline module, a nameless type."""

    scope: int


class Namespace(_Expression, frozen=True, tag=22):
    """A namespace that any file may add to, by its dotted name. The root's is empty."""

    name: str


class Argument(_Expression, frozen=True, tag=23):
    """What the callee of a `Call` expects at one position."""

    call: int
    position: int


class Parameter(_Expression, frozen=True, tag=24):
    """What a function value is given at one position."""

    function: int
    position: int


class Widest(_Expression, frozen=True, tag=25):
    """The result of arithmetic: the operand that comes first in the library's `promotions`."""

    operands: tuple[int, ...]


class Untyped(_Expression, frozen=True, tag=26):
    """A value of which the file says nothing, but which is one and the same wherever this expression stands."""

    scope: int
    name: str


class Extensible(_Expression, frozen=True, tag=27):
    """A callee: `method` of the value `of` or, if that does not fit, a function that takes `of` as its first argument.

    `function` is a `Name`, which every namespace in sight may bind. `types` are the explicit type arguments.
    """

    method: int
    of: int
    function: int
    types: tuple[int, ...] = ()


class Preferred(_Expression, frozen=True, tag=28):
    """The first option that exists and, where it is called, takes the arguments. There may be none."""

    options: tuple[int, ...]
    is_implicit: bool = False  # An unknown holder or value is passed over, unless it is itself a `Preferred`.
    types: tuple[int, ...] = ()  # Explicit type arguments.


class Extended(_Expression, frozen=True, tag=29):
    """Those of some functions whose own scope `extends` a type that a value has."""

    of: int
    functions: int


class Used(_Expression, frozen=True, tag=30):
    """What naming a `Preferred` gives: a property's result and, unless it `keeps_types`, a type's `OBJECT`."""

    of: int
    keeps_types: bool = False


Expression = (
    Opaque | Nothing | Name | Defined | Import | Member | Call | Subscript | Element | Part | Operated | InstanceOf
    | Either | Builtin | Receiver | Super | Carried | Narrowed | Applied | TypeParameter | TypeOf | Contents
    | Namespace | Argument | Parameter | Widest | Untyped | Extensible | Preferred | Extended | Used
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
    arity: tuple[int, int] | None = None  # The fewest and most arguments; -1 for no limit.
    scope: int = MODULE_SCOPE  # The scope of its body.
    holder: int = MODULE_SCOPE  # The scope that it is bound in.
    binding: str = ""  # The name that it is bound by, if that is not `name`.
    bases: tuple[int, ...] = ()
    returns: int = UNKNOWN  # A function's result. A type that has one is an alias for that value's type.
    parameters: tuple[int, ...] = ()  # Without the receiver. A variadic one stands for one of its items.
    parameter_names: tuple[str, ...] = ()
    takes: str = ""  # The parameters' types as written, which tell overloads apart.


class Scope(Struct, omit_defaults=True, gc=False):
    """A name is looked for in `bindings`, `imports`, `receiver`, `namespace` and `wildcards`, and then in `parent`."""

    parent: int
    definition: int = FILE  # The one whose body this is.
    bindings: dict[str, int] = {}
    fields: dict[str, int] | None = None  # Of a type: what is assigned to its instances' members.
    imports: dict[str, int] | None = None  # Seen from inside the scope only.
    receiver: int = UNKNOWN  # A value whose members can be named without it.
    namespace: str | None = None  # Its bindings join this namespace, and it sees those of other files.
    private: tuple[str, ...] = ()  # Bindings that only this file, and those that include it, can see.
    wildcards: tuple[int, ...] = ()  # Values whose members are all imported; later ones win.
    generics: dict[str, int] | None = None  # Each type parameter, with a value of its bound.
    extends: int = UNKNOWN  # A value of the type that this scope adds members to.
    extended: str = ""  # That type's own name, by which the scope is found.
    bases: tuple[int, ...] = ()  # What it adds to that type's bases.


class Site(Struct, array_like=True, frozen=True, gc=False):
    """A place where a name is used. `arguments` is -1 where their number is unknown."""

    relation: int
    owner: int
    expression: int
    name: str
    line: int
    arguments: int = -1
    call: int = UNKNOWN  # The `Call`, whose arguments choose among overloads.


class Facts(Struct, array_like=True, gc=False):
    definitions: list[Definition] = []
    scopes: list[Scope] = []
    expressions: list[Expression] = []
    sites: list[Site] = []
    exported: int = MODULE_SCOPE  # The scope that importers see.
    exports: list[str] | None = None  # What a wildcard import takes from this file, if the file says.
    includes: list[str] = []  # Files whose text becomes part of this one, spelled as modules.
    usage: dict[int, tuple[str, ...]] = {}  # The members that are used on an expression, if they may tell its type.
    is_built: bool = True  # False if the file says that it is for another platform.
    complexity: int = 1  # Of the code outside any definition.
    doc: str = ""
    problem: str | None = None


# A scope has one table of bindings, so what a language keeps apart under one name is spelled apart.


def setter_name(name: str) -> str:
    """The name under which a property's setter is bound, and an assignment to a member looks for it."""
    return f"{name}="


def method_name(name: str) -> str:
    """The name under which a method is bound where a field may bear the same one."""
    return f"{name}()"


def final_name(name: str) -> str:
    """The name that a type binds to say that a method which is defined outside its body cannot be overridden."""
    return f"final {name}"


def static_name(name: str) -> str:
    """The name under which a class's own member is bound where the library has `separate_statics`."""
    return f"::{name}"


def extension_name(binding: str) -> str:
    """The name under which a function is bound that is called as a member; see `Extended` and `Extensible`."""
    return f".{binding}"
