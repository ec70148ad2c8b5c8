"""Importing the modules on paper, to find the import cycles that would fail."""

import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from m1nd_lab.editing.moving.python.modules import Module
from m1nd_lab.editing.moving.python.project import Project, file_of, import_at
from m1nd_lab.editing.moving.python.scopes import Site, is_for_scripts
from m1nd_lab.languages.language import FoundModule


class Step(NamedTuple):
    """`load` imports the file `other`, and `need` reads `name` from it. `bind` and `star` give the module names."""

    action: str
    line: int
    other: str = ""
    name: str = ""


class Failure(NamedTuple):
    """`path` needs `name` from `other` too early. `loading` are the files being imported, from `other` on."""

    path: str
    line: int
    other: str
    name: str
    loading: tuple[str, ...]


def new_failure(before: Project, after: Project, changed: Iterable[str]) -> Failure | None:
    """The first thing that breaks only after the change, whichever module a program imports first."""
    later = _Loader(after)
    concerned = later.around(changed)
    earlier = _Loader(before)
    for entry in concerned:
        if failures := later.failures(entry, concerned):
            known = {(failure.path, failure.name) for failure in earlier.failures(entry, concerned)}
            if new := [failure for failure in failures if (failure.path, failure.name) not in known]:
                return new[0]
    return None


class _Loader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._steps: dict[str, list[Step]] = {}
        self._runs: dict[str, tuple[dict[str, set[str]], list[Failure]]] = {}

    def around(self, changed: Iterable[str]) -> dict[str, None]:
        """The changed files, and those that both import one of them and are imported by one, at any distance."""
        reached, importers = list(changed), defaultdict(list)
        found, seen = list(reached), set(reached)
        for path in reached:
            for other in [*self._packages(path), *(step.other for step in self.steps(path) if step.action == "load")]:
                importers[other].append(path)
                if other not in seen:
                    seen.add(other)
                    reached.append(other)
        for path in found:
            found += [other for other in dict.fromkeys(importers.pop(path, ())) if other not in found]
        return dict.fromkeys(found)

    def failures(self, entry: str, concerned: dict[str, None]) -> list[Failure]:
        if entry not in self._runs:
            bound: dict[str, set[str]] = {}
            failures: list[Failure] = []
            if packages := self._packages(entry):
                failures = list(self.failures(packages[-1], concerned))
                bound = dict(self._runs[packages[-1]][0])
            failures += self._load(entry, bound, (), concerned)
            self._runs[entry] = bound, failures
        return self._runs[entry][1]

    def steps(self, path: str) -> list[Step]:
        if path not in self._steps:
            module = self._project.module(path)
            self._steps[path] = list(self._steps_of(module)) if module else []
        return self._steps[path]

    def _load(
        self, path: str, bound: dict[str, set[str]], loading: tuple[str, ...], concerned: dict[str, None]
    ) -> list[Failure]:
        failures: list[Failure] = []
        if path in bound or path not in concerned:
            return failures
        own = bound[path] = set()
        loading = (*loading, path)
        for step in self.steps(path):
            if step.action == "load":
                for other in (*self._packages(step.other), step.other):
                    failures += self._load(other, bound, loading, concerned)
            elif step.action == "bind":
                own.add(step.name)
            elif step.action == "star":
                offered = bound[step.other] if step.other in loading else self._names(step.other, set())
                own |= {name for name in offered if self._project.exports(step.other, name)}
            elif step.other in loading and step.name not in bound[step.other]:
                failures.append(Failure(path, step.line, step.other, step.name, loading[loading.index(step.other) :]))
        return failures

    def _names(self, path: str, seen: set[str]) -> set[str]:
        seen.add(path)
        stars = (step.other for step in self.steps(path) if step.action == "star" and step.other not in seen)
        own = {step.name for step in self.steps(path) if step.action == "bind"}
        return own.union(*(self._names(other, seen) for other in stars))

    def _packages(self, path: str) -> list[str]:
        folders = [path[: end + 1] for end, character in enumerate(path) if character == "/"]
        files = (f"{folder}__init__.py" for folder in ["", *folders])
        return [file for file in files if file != path and file in self._project.move.snapshot.files]

    def _steps_of(self, module: Module) -> Iterator[Step]:
        names, uses = module.top_names, set(module.top_names.uses)
        for site in names.sites:
            if site.timing != "import" or is_for_scripts(site.top):
                continue
            if site in uses:
                yield from self._needs(module, site)
                continue
            yield from self._import_steps(module, site)
            if site.scope is names.module:
                yield Step("bind", site.line, name=site.name)

    def _needs(self, module: Module, use: Site) -> Iterator[Step]:
        is_global = use.scope.holder(use.name).parent is None and use.name in module.top_names.module.bindings
        if is_global and not hasattr(builtins, use.name):
            yield Step("need", use.line, module.path, use.name)
        meanings = list(self._project.meanings(module, use)) if use.attributes else []
        for (_, owner), (_, member), attribute in zip(meanings, meanings[1:], use.attributes, strict=False):
            if (path := file_of(owner)) and not isinstance(member, FoundModule) and attribute.attr[:2] != "__":
                yield Step("need", use.line, path, attribute.attr)

    def _import_steps(self, module: Module, site: Site) -> Iterator[Step]:
        if (found := import_at(site)) is None:
            return
        origin = self._project.find(found.module, module.path)
        if path := file_of(origin):
            yield Step("load", site.line, path)
        inner = self._project.submodule(origin, found.name) if found.name else None
        if inner and inner.file:
            yield Step("load", site.line, inner.file)
        elif path and found.name and not inner:
            yield Step("star" if found.name == "*" else "need", site.line, path, found.name)
