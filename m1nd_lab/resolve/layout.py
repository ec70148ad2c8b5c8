"""The project's paths, as import rules see them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from posixpath import basename, splitext
from typing import NamedTuple, TypeVar, cast

from m1nd_lab.languages.language import folder_of
from m1nd_lab.languages.registry import is_settings, resolves_calls
from m1nd_lab.resolve.memo import Memo, input_key
from m1nd_lab.source.roots import Roots

_Answer = TypeVar("_Answer")
_PATH = input_key("path", "")


class RootFacts(NamedTuple):
    folder_name: str
    is_linked: bool


def root_facts(roots: Roots) -> dict[str, RootFacts]:
    return {root.prefix: RootFacts(root.path.name, root.is_linked) for root in roots.loaded}


class Paths:
    """Every file, every folder that holds source files, and each root by its prefix."""

    def __init__(self, files: Collection[str], roots: Mapping[str, RootFacts]) -> None:
        self.roots = roots
        self.linked = sorted(prefix for prefix, root in roots.items() if root.is_linked)
        self.files = frozenset(files)
        self.entries = set(files)
        self.by_stem: dict[str, list[str]] = defaultdict(list)
        self.by_folder: dict[str, list[str]] = defaultdict(list)
        for path in sorted(filter(is_settings, files)):
            self.by_stem[basename(path)].append(path)
        for path in sorted(filter(resolves_calls, files)):
            self.by_stem[_stem(path)].append(path)
            self.by_folder[folder_of(path)].append(path)
            while (path := folder_of(path)) and path not in self.entries:
                self.entries.add(path)
                self.by_stem[_stem(path)].append(path)

    def prefix_of(self, path: str) -> str:
        first = path[: path.find("/") + 1]
        return first if first in self.roots else ""

    def changed_inputs(self, before: "Paths") -> set[int]:
        entries = self.entries ^ before.entries
        return {
            *(input_key("path", entry) for entry in entries),
            *(input_key("stem", _stem(entry)) for entry in entries),
            *(input_key("stem", basename(entry)) for entry in entries),
            *(input_key("folder", folder_of(entry)) for entry in entries),
            *(input_key("root", prefix) for prefix, _ in self.roots.items() ^ before.roots.items()),
            *([input_key("linked", "")] if self.linked != before.linked else ()),
        }


class RecordedLayout:
    """A `Layout` that notes each question as an input of the answer being computed."""

    def __init__(self, paths: Paths, memo: Memo, settings: Callable[[str], str | None]) -> None:
        self._settings = settings
        self._paths = paths
        self._memo = memo

    def has(self, path: str) -> bool:
        self._memo.read_after(_PATH, path)
        return path in self._paths.entries

    def named(self, stem: str, near: str) -> Sequence[str]:
        self._memo.read("stem", stem)
        prefix = self.root_of(near)[0]
        found = self._paths.by_stem.get(stem, ())
        return [path for path in found if path != prefix and self._paths.prefix_of(path) == prefix]

    def files_in(self, folder: str) -> Sequence[str]:
        self._memo.read("folder", folder)
        return self._paths.by_folder.get(folder, ())

    def settings(self, path: str) -> str | None:
        self._memo.read("settings", path)
        return self._settings(path)

    def root_of(self, path: str) -> tuple[str, str]:
        self._memo.read("root", path[: path.find("/") + 1])
        prefix = self._paths.prefix_of(path)
        return prefix, self._paths.roots[prefix].folder_name

    def siblings(self, path: str) -> Sequence[str]:
        self._memo.read("linked", "")
        linked = self._paths.linked
        own = self.root_of(path)[0] if linked else None
        return [prefix for prefix in linked if prefix != own] if own in linked else ()

    def are_apart(self, one: str, other: str) -> bool:
        """Whether two files lie in different roots. Unrecorded: no file changes its root and keeps its path."""
        return len(self._paths.roots) > 1 and self._paths.prefix_of(one) != self._paths.prefix_of(other)

    def remembered(self, question: Callable[..., _Answer], *arguments: Hashable) -> _Answer:
        return self._memo.ask(cast(_Answer, None), self._answer, question, arguments)

    def _answer(self, question: Callable[..., _Answer], arguments: tuple[Hashable, ...]) -> _Answer:
        return question(*arguments, self)


def _stem(entry: str) -> str:
    return basename(entry[:-1]) if entry.endswith("/") else splitext(basename(entry))[0]
