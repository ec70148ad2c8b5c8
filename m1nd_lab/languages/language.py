"""What a language tells the rest of the engine: its extractor, its import rules and its standard library."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, Protocol, TypeVar

from m1nd_lab.languages.facts import Facts
from m1nd_lab.languages.library import Library
from m1nd_lab.source.roles import role_of

_Answer = TypeVar("_Answer")


class Layout(Protocol):
    """The project's files, as import rules may see them. Each question is recorded, to be asked again on change."""

    def has(self, path: str) -> bool:
        """Whether a file exists, or, for a path that ends with a slash, a folder with source files below it."""

    def named(self, stem: str, near: str) -> Sequence[str]:
        """What bears this name in the root that holds `near`.

        Source files are named without their extension, and settings files with it. Folders end with a slash.
        """

    def files_in(self, folder: str) -> Sequence[str]:
        """The source files directly in a folder."""

    def settings(self, path: str) -> str | None:
        """The text of a file that some language's `settings_files` matches."""

    def root_of(self, path: str) -> tuple[str, str]:
        """The prefix that the root's paths start with, and the name of its folder."""

    def siblings(self, path: str) -> Sequence[str]:
        """The prefixes of the other roots that this file's imports may lead into."""

    def remembered(self, question: Callable[..., _Answer], *arguments: Hashable) -> _Answer:
        """`question(*arguments, layout)`, worked out once for all the files that ask it."""


@dataclass(frozen=True)
class FoundModule:
    """A module of the project: its file, and the folder of its submodules. Either may be absent.

    With a `namespace`, the members are that namespace's, and `file` only stands for it in import edges.
    """

    file: str | None
    folder: str | None = None
    namespace: str | None = None


ModuleAnswer = FoundModule | Literal["outside", "unknown"]


class Platform(IntEnum):
    """Which platform a file's path says that it is for. Of two files that define a name, the higher wins."""

    OTHER = 0
    ANY = 1
    THIS = 2


@dataclass(frozen=True)
class Language:
    name: str
    extensions: tuple[str, ...]
    extract: Callable[[str], Facts]
    library: Library | None = None  # None for a language that gives definitions only.
    # The module as written, and the importing file.
    find_module: Callable[[str, str, Layout], ModuleAnswer] = lambda module, importer, layout: "unknown"
    # A module's folder, and a name.
    find_submodule: Callable[[str, str, Layout], FoundModule | None] = lambda folder, name, layout: None
    family: str = ""  # Languages of one family share their namespaces. By default each has its own.
    # A file's path and a namespace that it declares, to that namespace's name in the project.
    place_namespace: Callable[[str, str], str] = lambda path, namespace: namespace
    platform_of: Callable[[str], Platform] = lambda path: Platform.ANY
    # False for a path whose facts add to no namespace or type, so that other files can be linked before it is parsed.
    may_publish: Callable[[str], bool] = lambda path: True
    settings_files: str | None = None  # A pattern for the paths of files that `find_module` reads.
    clean_cell: Callable[[str], str] | None = None  # Makes a notebook cell parseable, keeping its lines.

    def __post_init__(self) -> None:
        object.__setattr__(self, "family", self.family or self.name)

    @property
    def resolves_calls(self) -> bool:
        return self.library is not None


def folder_of(path: str) -> str:
    """The folder that holds a file or a folder, with its final slash."""
    return path[: path.rstrip("/").rfind("/") + 1]


def any_file_beside(path: str) -> str:
    """Stands for every file of a folder, so that they share a remembered answer."""
    return f"{folder_of(path)}*"


def offered_by_siblings(stem: str, importer: str, layout: Layout) -> list[str]:
    """What bears a name in the product code of the linked roots."""
    return [
        path
        for root in layout.siblings(importer)
        for path in layout.named(stem, root)
        if role_of(path.removeprefix(root)) == "product"
    ]


def folders_above(path: str, layout: Layout) -> list[str]:
    """From the file's own folder up to its root."""
    root, folders = layout.root_of(path)[0], [folder_of(path)]
    while folders[-1] != root:
        folders.append(folder_of(folders[-1]))
    return folders
