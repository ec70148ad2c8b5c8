"""Completes the strings of a file with the constants and clients that it takes from other files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from posixpath import basename, dirname, splitext

from m1nd_lab.analysis.contracts.model import targets_of
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.languages.endpoints import BASE, IMPORTING, MAKER, Argument, Endpoints, Invocation, as_argument
from m1nd_lab.languages.strings import HOLE, MARKED
from m1nd_lab.source.roots import Roots

_DEEPEST = 6


class Constants:
    def __init__(self, snapshot: Snapshot, roots: Roots, files: Mapping[str, Endpoints]) -> None:
        self._snapshot = snapshot
        self._roots = roots
        self._files = files
        self._homes = cache(self._imported_files)
        self._known: dict[tuple[str, str], str | None] = {}
        self._offering: dict[str, list[str]] = defaultdict(list)
        for path in (path for path in files if snapshot.files[path].language not in IMPORTING):
            for name in files[path].constants:
                self._offering[name].append(path)

    def completed(self, path: str) -> list[Invocation]:
        return [
            call._replace(
                arguments=[self._argument(path, argument) for argument in call.arguments],
                options={name: self._argument(path, argument) for name, argument in call.options.items()},
                base=self._base(path, call.base),
            )
            for call in self._files[path].invocations
        ]

    def _argument(self, path: str, argument: Argument) -> Argument:
        return as_argument(self._filled(path, argument.pending), argument.value) if argument.pending else argument

    def _base(self, path: str, base: str | None) -> str | None:
        if base and (client := MARKED.fullmatch(base)) and client[1].endswith(BASE):
            return self._value(path, client[1], _DEEPEST)
        return base and self._filled(path, base)

    def _filled(self, path: str, text: str, depth: int = _DEEPEST) -> str:
        return MARKED.sub(lambda name: HOLE if (found := self._value(path, name[1], depth)) is None else found, text)

    def _value(self, path: str, name: str, depth: int) -> str | None:
        if not depth or path not in self._files:
            return None
        if (path, name) not in self._known:
            self._known[path, name] = None  # Constants may be defined by each other.
            self._known[path, name] = self._looked_up(path, name, depth - 1)
        return self._known[path, name]

    def _looked_up(self, path: str, name: str, depth: int) -> str | None:
        constants = self._files[path].constants
        if name in constants:
            return self._filled(path, constants[name], depth)
        found = {self._value(*place, depth) for place in self._places(path, name)} - {None}
        return found.pop() if len(found) == 1 else None

    def _places(self, path: str, name: str) -> Iterator[tuple[str, str]]:
        """The files that may define a name, each with what it is called there."""
        file, (head, dot, rest) = self._files[path], name.partition(".")
        if self._snapshot.files[path].language not in IMPORTING:
            yield from self._in_reach(path, name)
        elif alias := next((alias for alias in file.imports if f"{name}.".startswith(f"{alias}.")), None):
            imported, member = file.imports[alias], name[len(alias) :]
            for home in self._homes(path, range(imported.line, imported.last_line + 1)):
                yield home, (imported.name or "default") + member
                if member and (not imported.name or is_module(home, imported.name)):
                    yield home, member[1:]
        elif dot and (maker := file.constants.get(f"{head}.{MAKER}")):
            yield path, f"{maker}.{rest}"
        elif dot and rest.isupper():  # As of `get_settings().API_PREFIX`.
            yield from ((path, other) for other in file.constants if other.endswith(f".{rest}"))

    def _imported_files(self, path: str, lines: range) -> list[str]:
        targets = targets_of(self._snapshot, path, lines, Relation.IMPORTS)
        return sorted({self._snapshot.nodes[node].file_path for node in targets})

    def _in_reach(self, path: str, name: str) -> Iterator[tuple[str, str]]:
        """A class's constant anywhere in the repository, or a package's."""
        package, _, last = name.rpartition(".")
        homes = [(home, name) for home in self._offering.get(name, ()) if package or dirname(home) == dirname(path)]
        homes += [(home, last) for home in self._offering.get(last, ()) if package and is_module(home, package)]
        return (place for place in homes if self._roots.owner_of(place[0]) == self._roots.owner_of(path))


def is_module(path: str, name: str) -> bool:
    """Whether a file, or its folder, has that name."""
    return name in (splitext(basename(path))[0], basename(dirname(path)))
