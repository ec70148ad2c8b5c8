"""From patterns to the files that they match, and back."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Set

from m1nd_lab.source.globs import compile_glob, escaped, is_glob

_PLAIN_FOLDERS = re.compile(r"(?:[^*?\[{/]*/)*")


class FileSet:
    """All the files of a repository, by their paths from its root."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = sorted(set(paths))
        self._known = set(self.paths)
        self._matched: dict[str, list[str]] = {}

    def under(self, folder: str) -> list[str]:
        """`folder` is empty, or ends with a slash."""
        if not folder:
            return self.paths
        return self.paths[bisect_left(self.paths, folder) : bisect_left(self.paths, f"{folder[:-1]}0")]

    def matching(self, pattern: str) -> list[str]:
        """The files of a path, a folder or a glob. Raises ValueError for a malformed glob."""
        if pattern not in self._matched:
            self._matched[pattern] = self._match(pattern.removeprefix("./"))
        return self._matched[pattern]

    def patterns_for(self, paths: Set[str], folder: str = "") -> Iterator[str]:
        """Few patterns that match these files and no other. They name whole folders, so that new files join."""
        if paths and folder and len(paths) == len(self.under(folder)):
            yield f"{escaped(folder)}**"
            return
        loose, folders = children(folder, sorted(paths))
        if len(loose) > 1 and len(loose) == len(children(folder, self.under(folder))[0]):
            yield f"{escaped(folder)}*"
        else:
            yield from map(escaped, loose)
        for inner, inside in folders.items():
            yield from self.patterns_for(set(inside), inner)

    def _match(self, pattern: str) -> list[str]:
        if pattern in self._known:
            return [pattern]
        if (inside := self.under(f"{pattern.rstrip('/')}/")) or not is_glob(pattern):
            return inside
        folder = "".join(_PLAIN_FOLDERS.findall(pattern)[:1])
        return self.under(folder) if pattern == f"{folder}**" else [*filter(compile_glob(pattern), self.under(folder))]


def children(folder: str, paths: Iterable[str]) -> tuple[list[str], dict[str, list[str]]]:
    """Of the paths below a folder: those directly in it, and the others by subfolder."""
    loose: list[str] = []
    folders: dict[str, list[str]] = {}
    for path in paths:
        end = path.find("/", len(folder)) + 1
        (folders.setdefault(path[:end], []) if end else loose).append(path)
    return loose, folders
