"""Pointing a file's references at the function's new module."""

import ast
import re

from m1nd_lab.editing.moving.python.imports import may_go, with_import, without_import, without_unused
from m1nd_lab.editing.moving.python.modules import Edit, Module
from m1nd_lab.editing.moving.python.outsiders import attributes_of, has_star_from, imports_from, taken_from
from m1nd_lab.editing.moving.python.project import Defined, Import, Project, file_of, import_at
from m1nd_lab.editing.moving.python.scopes import Site
from m1nd_lab.editing.moving.python.spelling import Spelling
from m1nd_lab.editing.moving.refusals import name_taken, unsafe


class Referrers:
    """`count` is the number of references rewritten so far."""

    def __init__(self, project: Project, spelling: Spelling) -> None:
        self.count = 0
        self._project = project
        self._move = project.move
        self._spelling = spelling

    def redirected(self, module: Module) -> Module:
        """For any file but the destination."""
        while site := self._first_import(module):
            module = self._redirect_import(module, site)
        is_added = False
        while found := attributes_of(self._project, module, self._move.source, self._move.symbol):
            use, attribute = found[0]
            if spelled := self._dest_function(module, use):
                module, is_added = self._respelled(module, use, attribute, spelled), False
            elif is_added:
                raise self._unwritable(module, use.line)
            else:
                module, is_added = self._with_dest(module, use), True
        return module

    def in_dest(self, dest: Module) -> Module:
        """The destination no longer imports the function, by any route."""
        symbol, function = self._move.symbol, Defined(self._move.source, self._move.symbol)

        def is_function(site: Site) -> bool:
            found = import_at(site)
            return bool(found and found.name and self._project.imported(found, dest.path) == function)

        while found := attributes_of(self._project, dest, self._move.source, symbol):
            use, attribute = found[0]
            self._require_reachable(dest, [use])
            dest = self._respelled(dest, use, attribute, symbol)
        while site := next(filter(is_function, dest.names.imports), None):
            holder, number = site.scope.holder(site.name), dest.names.imports.index(site)
            if rivals := [other for other in holder.bindings[site.name] if not is_function(other)]:
                raise name_taken(self._move, site.name, "another binding", dest.path, rivals[0].line)
            if site.name != symbol:
                if holder.parent is None and self._is_passed_on(dest, site.name):
                    reason = f"{dest.path} offers {symbol} to others as {site.name}."
                    raise unsafe(reason, "Let them use its own name first.", dest.path, site.line)
                uses = [
                    use for use in dest.names.uses if use.name == site.name and use.scope.holder(use.name) is holder
                ]
                self._require_reachable(dest, uses)
                dest = dest.edited(
                    *(dest.replacing(use.node, symbol) for use in uses if isinstance(use.node, ast.Name))
                )
            dest = without_import(dest, dest.names.imports[number])
            self.count += 1
        return dest

    def beside_wildcard(self, module: Module, after: Project) -> Module:
        """A file that had the function through `import *` and still needs it gets it by name."""
        symbol, project = self._move.symbol, self._project
        if not has_star_from(project, module, self._move.source) or after.meaning(module, symbol) is not None:
            return module
        if project.meaning(module, symbol) != Defined(self._move.source, symbol):
            return module
        if not (module.uses(symbol) or module.is_package or self._is_passed_on(module, symbol)):
            return module
        site = next(site for site, name in imports_from(project, module, self._move.source) if name == "*")
        self.count += 1
        return self._add(module, Import(self._dest_for(module, site), symbol), site)

    def in_doctests(self, module: Module) -> Module:
        """An example that imports the function alone. One that imports more is only reported."""
        source, symbol = re.escape(self._spelling.source), re.escape(self._move.symbol)
        found = list(
            re.finditer(rf"^[ \t]*>>> from ({source}) import {symbol}( as \w+)? *$", module.text, re.MULTILINE)
        )
        self.count += len(found)
        return module.edited(*(Edit(*match.span(1), self._spelling.dest) for match in found))

    def _is_passed_on(self, module: Module, name: str) -> bool:
        taken = taken_from(self._project, module.path, self._spelling.dotted(module.path), [name])
        return bool(taken) or name in (module.listed or ())

    def _first_import(self, module: Module) -> Site | None:
        found = imports_from(self._project, module, self._move.source)
        return next((site for site, name in found if name == self._move.symbol), None)

    def _redirect_import(self, module: Module, site: Site) -> Module:
        assert isinstance(site.node, ast.alias) and isinstance(site.statement, ast.ImportFrom)
        is_whole = len(site.statement.names) == 1 and module.is_alone(site.statement)
        comment = re.search(r"\s*#.*", module.after(site.node))
        is_own = comment and (is_whole or module.is_alone(site.node) or "noqa" in comment[0].lower())
        new = Import(self._dest_for(module, site), self._move.symbol, site.node.asname)
        module = self._add(module, new, site, comment[0] if comment and is_own else "")
        self.count += 1
        old = self._first_import(module)
        assert old is not None
        return without_import(module, old)

    def _dest_for(self, module: Module, site: Site) -> str:
        """The destination, spelled as the import at `site` spells the source."""
        found = import_at(site)
        assert found is not None
        written = found.module
        if found.name and file_of(self._project.find(written, module.path)) != self._move.source:
            written += "." * (not written.endswith(".")) + found.name
        spelled = self._spelling.dest_like(written, module)
        return spelled if file_of(self._project.find(spelled, module.path)) == self._move.dest else self._spelling.dest

    def _add(self, module: Module, new: Import, near: Site, comment: str = "") -> Module:
        return with_import(module, new, self._spelling.package, near.statement, comment)

    def _dest_function(self, module: Module, use: Site) -> str | None:
        """How the function can be written here, by an import in the same block as that of the source."""
        symbol, origin = self._move.symbol, self._origin(module, use)
        block = module.block_of(origin.statement)
        for site in module.names.imports:
            found = import_at(site)
            if not found or site.statement not in block or (use.timing == "import" and site.line > use.line):
                continue
            holder = use.scope.holder(site.name)
            rivals = [import_at(other) for other in holder.bindings.get(site.name, [])]
            if holder is not site.scope.holder(site.name) or not all(rivals):
                continue
            is_dest = file_of(self._project.find(found.module, module.path)) == self._move.dest
            if is_dest and found.name == symbol:
                return site.name
            if is_dest and not found.name and not found.alias and self._is_attribute(found.module, module):
                return f"{found.module}.{symbol}"
            if file_of(self._project.imported(found, module.path)) == self._move.dest:
                return f"{site.name}.{symbol}"
        return None

    def _with_dest(self, module: Module, use: Site) -> Module:
        site, symbol = self._origin(module, use), self._move.symbol
        found, dest = import_at(site), self._dest_for(module, site)
        stem = dest.rpartition(".")[2]
        package = dest.removesuffix(stem)
        package = package[:-1] if package.strip(".") else package
        taken = {other.name for other in module.names.sites}
        is_plain = found and not found.name and not found.alias and site.name == dest.partition(".")[0]
        is_offered = self._is_attribute(self._spelling.dest, module)
        if is_offered and (is_plain or (stem and not package and stem not in taken)):
            return self._add(module, Import(dest), site)
        if is_offered and stem and package and stem not in taken:
            return self._add(module, Import(package, stem), site)
        alias = symbol
        while alias in taken:
            alias = f"{self._spelling.dest.rpartition('.')[2]}_{alias}"
        return self._add(module, Import(dest, symbol, None if alias == symbol else alias), site)

    def _is_attribute(self, dotted: str, module: Module) -> bool:
        """A package may give the name of its module to something else, as `from .run import run` does."""
        package, _, stem = dotted.rpartition(".")
        owner = self._project.find(package, module.path) if package else None
        return owner is None or isinstance(owner, str) or file_of(self._project.member(owner, stem)) == self._move.dest

    def _origin(self, module: Module, use: Site) -> Site:
        """The import by which a use reaches the source."""
        bindings = use.scope.holder(use.name).bindings
        sites = [site for site in bindings.get(use.name) or bindings.get("*", []) if import_at(site)]
        if not sites:
            raise self._unwritable(module, use.line)
        return next((site for site in sites if site.line <= use.line), sites[0])

    def _respelled(self, module: Module, use: Site, attribute: ast.Attribute, spelled: str) -> Module:
        if not re.fullmatch(rf"\(*{use.name}\b.*\b{attribute.attr}", module.code(attribute), re.DOTALL):
            raise self._unwritable(module, use.line)
        self.count += 1
        holder, edited = use.scope.holder(use.name), module.edited(module.replacing(attribute, spelled))
        if holder.parent is None:
            return edited if edited.is_package else self._without_source(edited, use.name)
        others = [other for other in module.names.uses if other.name == use.name and other is not use]
        if any(other.scope.holder(use.name) is holder for other in others):
            return edited
        return without_import(edited, edited.names.imports[module.names.imports.index(self._origin(module, use))])

    def _without_source(self, module: Module, name: str) -> Module:
        """Drop the import by which the source was reached, once nothing uses it."""
        if not module.uses(name):
            return module if self._is_passed_on(module, name) else without_unused(module, name)
        for site in (site for site in module.bindings(name) if may_go(module, site)):
            found = import_at(site)
            if found and found == Import(self._spelling.source) and len(module.bindings(name)) > 1:
                paths, own = [use.dotted for use in module.uses(name)], f"{found.module}."
                if not any(path.startswith(own) or own.startswith(path) for path in paths):
                    return without_import(module, site)
        return module

    def _require_reachable(self, dest: Module, uses: list[Site]) -> None:
        symbol = self._move.symbol
        for use in uses:
            if not dest.is_reachable(symbol, [use]):
                line = use.scope.holder(symbol).bindings[symbol][0].line
                raise name_taken(self._move, symbol, "a local name", dest.path, line)

    def _unwritable(self, module: Module, line: int) -> Exception:
        reason = f"The reference to {self._move.symbol} near {module.path}:{line} cannot be rewritten safely."
        return unsafe(reason, "Import the function by name there first.", module.path, line)
