"""A language's rules of lookup and its standard library, as data for the resolver.

`types` and `functions` are written in a small notation:

    types={"List Deque<T>: Iterable": {"get first": "() -> T", "map": "((T) -> U) -> List<U>", INDEX: "T"}}
    functions={"max min": "(Each<T>) -> T; (T, T) -> T"}

Names that stand together share what follows. A parent takes the same type arguments, in order. One capital letter is a
variable, `?` is unknown, `|` joins alternatives, and `;` parts overloads, which are chosen by their number of
parameters. `Self` is the receiver, `Given` the first explicit type argument, `Each<T>` anything that iterates over `T`,
and `TypeOf<T>` the class of `T`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto


class Shape(Enum):
    """A type from outside the project that is more than a name with members."""

    TUPLE = auto()
    UNION = auto()
    WRAPPER = auto()  # Means its first argument.
    CLASS = auto()  # The class of its first argument.
    ANYTHING = auto()
    MARKER = auto()  # A base class that adds no members.
    ENUMERATION = auto()  # A base class whose data members are its own instances.
    FUNCTION = auto()  # Its arguments are the parameters, and then the result.


class Overloading(Enum):
    NONE = auto()
    NEAREST = auto()  # The nearest type that has the name hides the overloads of its bases.
    INHERITED = auto()


def without_packages(name: str) -> str:
    """`java.util.Map.Entry` as `Map.Entry`, and `std.mem.swap` as `mem.swap`."""
    parts = name.split(".")
    capital = next((position for position, part in enumerate(parts) if part[:1].isupper()), max(0, len(parts) - 2))
    return ".".join(parts[capital:])


def each(value: Shape, names: str) -> dict[str, Shape]:
    return dict.fromkeys(names.split(), value)


@dataclass(frozen=True, eq=False)
class Library:
    # What a name that the project does not define is called outside it; None if it may be anything.
    builtin: Callable[[str], str | None] = lambda name: name
    canonical: Callable[[str], str] = without_packages  # One spelling for a dotted name that has several.
    is_type: Callable[[str], bool] = lambda name: False  # Whether calling this gives an instance of it.
    has_member: Callable[[str, str], bool | None] = lambda type_name, member: None  # Beyond `types`; None if unknown.
    # Whether the platform has this function itself, so that a stand-in for other platforms is not what is meant.
    is_standard: Callable[[str], bool] = lambda name: False
    is_exported: Callable[[str], bool] = lambda name: True  # Whether a wildcard import takes this name by default.

    shapes: Mapping[str, Shape] = field(default_factory=dict)
    types: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    functions: Mapping[str, str] = field(default_factory=dict)
    operators: Mapping[str, Sequence[str]] = field(default_factory=dict)  # The methods that implement each.
    root_type: str | None = None  # What every type inherits from.
    stays_outside: bool = False  # Code outside the project cannot return a type of the project.

    overloading: Overloading = Overloading.NONE
    # The types that nothing can inherit from, each with what it converts to, best first.
    conversions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    value_types: Sequence[str] = ()  # Those that cannot be null.
    converts_implicitly: bool = False  # A type of the project may define conversions to and from itself.
    has_labels: bool = False  # Argument labels are part of a function's name; see `UNLABELLED`.
    generics_fit_exactly: bool = False  # An overload that takes any type beats one that needs a conversion.
    finds_by_arguments: bool = False  # A function that is not in sight is looked for beside its arguments' types.
    promotions: Sequence[str] = ()  # Widest first.

    imports_namespaces: bool = False  # A wildcard also takes the namespaces within a namespace.
    has_extensions: bool = False  # Members can be added to a type outside its body.
    # Whether no standard type has this member. If given, types are also inferred from `Facts.usage`.
    is_telling: Callable[[str], bool] | None = None
    has_mixins: bool = False  # Methods are also found through `PREPENDED`, `CLASS_MIXINS` and `HOSTS`.
    is_structural: bool = False  # A type implements every interface whose methods it has.
    dereferences: bool = False  # A member that a value lacks is looked for in what it points to.
    calls_without_parentheses: bool = False  # Naming a function that has no parameters calls it.
    separate_statics: bool = False  # A class and its instances have members of their own; see `static_name`.
    class_member: str | None = None  # The member that gives an object's class.
    instance_member: str | None = None  # The member of a class that stands for its instances.
    construct_member: str | None = None  # The member of a class that constructs it.
    calling_members: Sequence[str] = ()  # The members of a function that call it.
    whole_names: Sequence[str] = ()  # Imports that give the module itself if it has no such export.
