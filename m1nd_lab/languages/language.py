"""What a language tells the rest of the engine: its extractor, its import rules and its standard library."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, Protocol

from m1nd_lab.languages.facts import Facts


class Layout(Protocol):
    """The project's files, as import rules may see them. Each question is recorded, to be asked again on change."""

    def has(self, path: str) -> bool:
        """Whether a file exists, or, for a path that ends with a slash, a folder with source files below it."""

    def named(self, stem: str, near: str) -> Sequence[str]:
        """The source files and folders (ending with a slash) with this name, in the root that holds `near`."""

    def root_of(self, path: str) -> tuple[str, str]:
        """The prefix that the root's paths start with, and the name of its folder."""


@dataclass(frozen=True)
class FoundModule:
    """A module of the project: its file, and the folder of its submodules. Either may be absent."""

    file: str | None
    folder: str | None = None


ModuleAnswer = FoundModule | Literal["outside", "unknown"]


class Shape(Enum):
    """How a type from outside the project holds values."""

    SEQUENCE = auto()
    MAPPING = auto()
    TUPLE = auto()
    RESOURCE = auto()  # Gives its first argument to the block that holds it.
    UNION = auto()
    WRAPPER = auto()  # Means its first argument.
    CLASS = auto()  # The class of its first argument.
    ANYTHING = auto()
    MARKER = auto()  # A base class that adds no members.
    ENUMERATION = auto()  # A base class whose data members are its own instances.


class Gives(Enum):
    """What a function or method from outside the project returns, given its first argument or its receiver."""

    SAME = auto()
    CLASS = auto()
    INSTANCE = auto()
    ELEMENT = auto()
    ELEMENTS = auto()
    NUMBERED = auto()
    ZIPPED = auto()
    VALUE = auto()
    VALUES = auto()
    PAIRS = auto()


@dataclass(frozen=True)
class Library:
    """The standard library, as far as types flow through it. Names are dotted, as they are imported."""

    builtin: Callable[[str], str | None]  # The dotted name of what needs no import.
    canonical: Callable[[str], str]  # One spelling for a name that has several.
    is_type: Callable[[str], bool]  # Whether calling this gives an instance of it.
    has_member: Callable[[str, str], bool | None]  # Whether a type has a member; None if unknown.
    is_exported: Callable[[str], bool]  # Whether a wildcard import takes this name by default.
    overridable: Callable[[str], bool]
    shapes: Mapping[str, Shape]
    functions: Mapping[str, Gives | str]  # A string names the type that is returned.
    methods: Mapping[tuple[Shape | str, str], Gives | str]
    sequence: str
    tuple: str
    class_member: str | None = None  # The member that gives an object's class.
    call_method: str | None = None
    index_method: str | None = None
    read_method: str | None = None  # A member whose type has this is computed when read.
    enter_methods: Sequence[str] = ()
    iterate_methods: Sequence[str] = ()
    next_methods: Sequence[str] = ()


@dataclass(frozen=True)
class Language:
    name: str
    extensions: tuple[str, ...]
    extract: Callable[[str], Facts]
    find_module: Callable[[str, str, Layout], ModuleAnswer]  # The module as written, and the importing file.
    find_submodule: Callable[[str, str, Layout], FoundModule | None]  # A module's folder, and a name.
    library: Library
    clean_cell: Callable[[str], str] | None = None  # Makes a notebook cell parseable, keeping its lines.
