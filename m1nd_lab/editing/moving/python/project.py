"""The project's Python files, before or after a move, and what a name in one of them stands for."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from m1nd_lab.analysis.python_globals import written_module
from m1nd_lab.editing.moving.move import Move
from m1nd_lab.editing.moving.python.modules import Module
from m1nd_lab.editing.moving.python.scopes import Site
from m1nd_lab.languages.language import FoundModule
from m1nd_lab.languages.python.imports import find_module, find_submodule
from m1nd_lab.resolve.layout import Paths, RecordedLayout, root_facts
from m1nd_lab.resolve.memo import Memo

_LONGEST_CHAIN = 20  # Of modules that pass a name on.


class Import(NamedTuple):
    """One imported name. `module` is as written, with its dots, and `name` is None for `import module`."""

    module: str
    name: str | None = None
    alias: str | None = None

    @property
    def item(self) -> str:
        return (self.name or self.module) + (f" as {self.alias}" if self.alias else "")

    def __str__(self) -> str:
        return f"from {self.module} import {self.item}" if self.name else f"import {self.item}"


class Defined(NamedTuple):
    path: str
    name: str


Meaning = FoundModule | Defined | str  # A string is a dotted name outside the project.


def import_at(site: Site) -> Import | None:
    if not isinstance(site.node, ast.alias):
        return None
    if isinstance(site.statement, ast.ImportFrom):
        return Import(written_module(site.statement), site.node.name, site.node.asname)
    return Import(site.node.name, None, site.node.asname)


def file_of(meaning: Meaning | None) -> str | None:
    return meaning.file if isinstance(meaning, FoundModule) else None


class Project:
    def __init__(self, move: Move, before: "Project | None" = None, changed: Mapping[str, Module] = {}) -> None:
        self.move = move
        self._before = before
        self._modules: dict[str, Module | None] = dict(changed)
        if before:
            self._layout: RecordedLayout = before._layout
            self._found: dict[tuple[str, str], Meaning] = before._found
        else:
            paths = Paths(move.snapshot.files, root_facts(move.roots))
            self._layout, self._found = RecordedLayout(paths, Memo(), lambda path: None), {}

    def with_modules(self, changed: Mapping[str, Module]) -> "Project":
        return Project(self.move, self, changed)

    def module(self, path: str) -> Module | None:
        """None if it does not parse."""
        if path not in self._modules:
            try:
                self._modules[path] = self._before.module(path) if self._before else Module(path, self.move.text(path))
            except SyntaxError:
                self._modules[path] = None
        return self._modules[path]

    def find(self, written: str, importer: str) -> Meaning:
        if (written, importer) not in self._found:
            found = find_module(written, importer, self._layout)
            self._found[written, importer] = found if isinstance(found, FoundModule) else written
        return self._found[written, importer]

    def submodule(self, package: Meaning, name: str) -> FoundModule | None:
        folder = package.folder if isinstance(package, FoundModule) else None
        return None if folder is None else find_submodule(folder, name, self._layout)

    def own_submodule(self, module: Module, name: str) -> FoundModule | None:
        """Importing a module binds its name in its package's `__init__.py`, though nothing there says so."""
        return self.submodule(self.find(".", module.path), name) if module.is_package else None

    def imported(self, found: Import, importer: str, depth: int = 0) -> Meaning:
        if found.name is None:
            return self.find(found.module if found.alias else found.module.partition(".")[0], importer)
        origin = self.find(found.module, importer)
        own = self.submodule(origin, found.name) if file_of(origin) == importer else None
        return own or self.member(origin, found.name, depth)

    def member(self, owner: Meaning, name: str, depth: int = 0) -> Meaning:
        if not isinstance(owner, FoundModule):
            return f"{owner}.{name}"
        module = self.module(owner.file) if owner.file else None
        bound = self.meaning(module, name, depth + 1) if module and depth < _LONGEST_CHAIN else None
        return bound or self.submodule(owner, name) or Defined(owner.file or owner.folder or "", name)

    def meaning(self, module: Module, name: str, depth: int = 0) -> Meaning | None:
        """What a global name stands for, followed through imports. None if the module does not bind it."""
        if sites := module.top_names.module.bindings.get(name):
            return self._meaning_of(sites, module.path, depth)
        star = self.star_with(module, name, depth)
        return self.imported(Import(star.module, name), module.path, depth) if star else None

    def meanings(self, module: Module, use: Site) -> Iterator[tuple[ast.AST, Meaning]]:
        """What each of `a`, `a.b` and `a.b.c` stands for, as long as the one before it is a module."""
        holder = use.scope.holder(use.name)
        own = holder.bindings.get(use.name)
        meaning = self._meaning_of(own, module.path, 0) if holder.parent and own else self.meaning(module, use.name)
        if meaning is None and not own:
            meaning = self.own_submodule(module, use.name)
        if meaning is not None:
            yield use.node, meaning
            for attribute in use.attributes:
                if not isinstance(meaning, FoundModule):
                    return
                meaning = self.member(meaning, attribute.attr)
                yield attribute, meaning

    def star_with(self, module: Module, name: str, depth: int = 0) -> Import | None:
        """The last wildcard import that is known to give a module this name."""
        for star in reversed(stars_of(module)):
            path = file_of(self.find(star.module, module.path))
            if path and depth < _LONGEST_CHAIN and self.exports(path, name, depth + 1):
                return star
        return None

    def exports(self, path: str, name: str, depth: int = 0) -> bool:
        module = self.module(path)
        if module is None:
            return False
        is_computed = bool(module.listed is not None and re.search(r"\.__all__", module.text))
        if module.listed is not None and (name in module.listed or not is_computed):
            return name in module.listed
        is_bound = name in module.top_names.module.bindings
        return not name.startswith("_") and (is_bound or self.star_with(module, name, depth) is not None)

    def _meaning_of(self, sites: Sequence[Site], path: str, depth: int) -> Meaning:
        imports = [import_at(site) for site in sites]
        meanings = {self.imported(found, path, depth) if found else None for found in imports}
        return (meanings.pop() if len(meanings) == 1 else None) or Defined(path, sites[0].name)


def stars_of(module: Module) -> list[Import]:
    return [star for site in module.top_names.module.bindings.get("*", []) if (star := import_at(site))]


def top_package(move: Move, path: str) -> Path | None:
    """The outermost package around a file. A folder inside it may do without `__init__.py`."""
    root, top = move.roots.owner_of(path).path, None
    for folder in move.roots.absolute(path).parents:
        if (folder / "__init__.py").is_file():
            top = folder
        elif top or not folder.is_relative_to(root):
            break
    return top
