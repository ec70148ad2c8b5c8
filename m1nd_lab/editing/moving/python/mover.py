"""Moving a top-level Python function within one package tree."""

import ast
import builtins
from collections.abc import Mapping, Sequence

from m1nd_lab.editing.moving import refusals
from m1nd_lab.editing.moving.move import Move, Moved
from m1nd_lab.editing.moving.python import imports
from m1nd_lab.editing.moving.python.arrival import Arrival
from m1nd_lab.editing.moving.python.cargo import Cargo, cargo_of, names_in_block, require_same_meaning
from m1nd_lab.editing.moving.python.loading import new_failure
from m1nd_lab.editing.moving.python.mentions import unresolved
from m1nd_lab.editing.moving.python.modules import Module
from m1nd_lab.editing.moving.python.outsiders import Taken, files_naming, has_star_from, taken_from
from m1nd_lab.editing.moving.python.project import Defined, Import, Project, stars_of
from m1nd_lab.editing.moving.python.referrers import Referrers
from m1nd_lab.editing.moving.python.scopes import Function, compiles, last_name
from m1nd_lab.editing.moving.python.spelling import Spelling
from m1nd_lab.editing.moving.python.surroundings import preparations_left, script_set_off
from m1nd_lab.indexing.heap import collector_paused
from m1nd_lab.refusal import Refusal
from m1nd_lab.source.roles import role_of

_PLAIN_DECORATORS = ("overload", "cache", "lru_cache", "contextmanager", "asynccontextmanager", "wraps", "deprecated")


@collector_paused()
def move_function(move: Move) -> Moved:
    try:
        planner = _Planner(move)
        try:
            return planner.plan(spares_cycles=False)
        except Refusal as refusal:
            if refusal.code != "import_cycle":
                raise
            return planner.plan(spares_cycles=True)
    except (SyntaxError, RecursionError):
        reason = f"The code around {move.symbol} is laid out in a way that cannot be rewritten safely."
        raise refusals.unsafe(reason, "Move it with apply_batch.", move.source, 1) from None


class _Planner:
    def __init__(self, move: Move) -> None:
        self._move = move
        self._spelling = Spelling(move)
        self._project = Project(move)
        self._source, self._dest = self._parsed(move.source), self._parsed(move.dest)
        widest = cargo_of(move, self._source)
        names = [*widest.names, *widest.needs, *(name for block in widest.blocks for name in names_in_block(block))]
        names = [name for name in names if self._source.bindings(name)]
        self._taken = taken_from(self._project, move.source, self._spelling.source, [*names, "__all__"])
        self._wanted = {taken.name for taken in self._taken}
        self._cargo = cargo_of(move, self._source, self._wanted)
        require_same_meaning(move, self._source, self._cargo)
        _require_no_outside_writes(move, self._cargo, self._taken)

    def plan(self, *, spares_cycles: bool) -> Moved:
        move, project, cargo, spelling = self._move, self._project, self._cargo, self._spelling
        referrers = Referrers(project, spelling)
        arrival = Arrival(project, spelling, self._source, cargo, spares_cycles=spares_cycles)
        dest = referrers.in_dest(arrival.into(referrers.in_dest(self._dest), self._dest))
        if move.symbol in (self._source.listed or ()):
            dest = imports.with_export(dest, move.symbol)
        source, is_back_imported = self._left_behind(referrers)
        changed = {move.source: source, move.dest: dest}
        after = project.with_modules(changed)
        for path in dict.fromkeys(taken.path for taken in self._taken if taken.path not in changed):
            module = self._parsed(path)
            if (rewritten := referrers.beside_wildcard(referrers.redirected(module), after)) is not module:
                changed[path] = rewritten
        for path in dict.fromkeys([move.dest, *files_naming(project, move.source, [move.symbol])]):
            current = changed.get(path) or (project.module(path) if ">>> from" in move.text(path) else None)
            if current and (rewritten := referrers.in_doctests(current)) is not current:
                changed[path] = rewritten
        self._check(changed)
        return Moved(
            texts={path: module.text for path, module in changed.items()},
            source_module=spelling.source,
            dest_module=spelling.dest,
            deps_travelled=cargo.names[1:],
            deps_shared=arrival.shared,
            imports_carried=arrival.carried,
            referencing_files=sorted(changed.keys() - {move.source, move.dest}),
            refs_rewritten=referrers.count,
            refs_unresolved=unresolved(project, spelling, changed, self._taken, {move.symbol, *cargo.needs}),
            source_back_imported=is_back_imported,
            gaps=self._gaps(dest, is_back_imported, has_importers=is_back_imported or len(changed) > 2),
        )

    def _parsed(self, path: str) -> Module:
        try:
            return self._project.module(path) or Module(path, self._move.text(path))
        except SyntaxError as error:
            raise refusals.unparsed(path, error.lineno or 1) from None

    def _left_behind(self, referrers: Referrers) -> tuple[Module, bool]:
        """The source without the function, and whether it imports it back."""
        symbol, cargo, source = self._move.symbol, self._cargo, self._source
        source = referrers.redirected(source.without_rows(*map(source.rows, cargo.tops)))
        # What a package offers is its interface, and so is an `__all__` that others build on.
        is_listed = symbol in (source.listed or ())
        is_offered = source.is_package and self._project.exports(source.path, symbol)
        is_needed = bool(source.uses(symbol)) or is_offered or (is_listed and "__all__" in self._wanted)
        if is_listed and not is_needed:
            unlisted = imports.without_export(source, symbol)
            source, is_needed = unlisted or source, unlisted is None
        if not source.is_package:
            source = self._without_unused_imports(source)
        if is_needed:
            is_relative = self._spelling.prefers_relative(self._source) or self._spelling.prefers_relative(self._dest)
            written = self._spelling.as_usual(self._spelling.dest, self._source, is_relative=is_relative)
            source = imports.with_import(source, Import(written, symbol), self._spelling.package)
        return source, is_needed

    def _without_unused_imports(self, source: Module) -> Module:
        kept = {*self._wanted, *(source.listed or ())}
        for block in self._cargo.blocks:
            names = names_in_block(block)
            top = source.bindings(names[0])[0].top
            if not any(name in kept or any(use.top is not top for use in source.uses(name)) for name in names):
                source = source.without_rows(source.rows(top))
        guards = [
            use.name
            for use in self._source.names.uses
            if isinstance(use.statement, ast.If) and use.top is use.statement
        ]
        for name in (*self._cargo.needs, *guards):
            if name not in kept:
                source = imports.without_unused(source, name, self._cargo.needs.get(name, ()))
        return source

    def _check(self, changed: Mapping[str, Module]) -> None:
        """Refuse a plan after which a name is missing or means something else, or a module fails to import."""
        move, before = self._move, self._project
        after = before.with_modules(changed)
        if any(not compiles(new.tree) and compiles(self._parsed(path).tree) for path, new in changed.items()):
            raise SyntaxError
        starred = [
            module
            for path in files_naming(before, move.dest, [move.symbol])
            if "*" in move.text(path) and (module := before.module(path)) and has_star_from(before, module, move.dest)
        ]
        for old in (*starred, *map(self._parsed, changed)):
            new = changed.get(old.path, old)
            for name in {*new.names.global_uses, *(new.listed or ()), move.symbol}:
                was, now = before.meaning(old, name), after.meaning(new, name)
                uses = new.uses(name)
                line = uses[0].line if uses else 1
                is_other = was not in (None, Defined(move.source, move.symbol))
                if name == move.symbol and is_other and old in starred and after.exports(move.dest, name):
                    raise refusals.name_taken(move, name, "a wildcard import", old.path, line)
                is_lost = now is None and was is not None and bool(uses)
                is_hidden = was is None and now is not None and bool(old.uses(name)) and hasattr(builtins, name)
                if is_lost or is_hidden:
                    reason = f"After the move, {name} would no longer mean the same in {old.path}."
                    raise refusals.unsafe(reason, "Import it there by name first.", old.path, line)
        if failure := new_failure(before, after, changed):
            users = [self._spelling.dotted(path) for path in (*failure.loading, failure.other)]
            if failure.path == failure.other:
                reason = f"{failure.path} would use {failure.name} before it is defined."
                raise refusals.unsafe(reason, "Put its definitions in order first.", failure.path, 1)
            why = f"{users[-2]} needs {failure.name} from {users[0]}, which is not yet loaded that far"
            raise refusals.import_cycle(users, why, move.source, self._source.bindings(move.symbol)[0].line)

    def _gaps(self, dest: Module, is_back_imported: bool, *, has_importers: bool) -> list[str]:
        functions = [top for top in self._cargo.tops if isinstance(top, Function)]
        decorators = [getattr(node, "func", node) for function in functions for node in function.decorator_list]
        others = [self._source.code(node) for node in decorators if last_name(node) not in _PLAIN_DECORATORS]
        gaps = [*preparations_left(self._source, self._cargo), *(script_set_off(self._dest) if has_importers else ())]
        if others and not is_back_imported:
            gaps.append(f"If @{others[0]} registers it, that now happens only once {self._spelling.dest} is imported.")
        if dest.names.has_lazy_annotations and not self._dest.names.has_lazy_annotations:
            gaps.append(f"The annotations of {dest.path} are no longer evaluated, as in the source.")
        is_lazier = self._dest.names.has_lazy_annotations and not self._source.names.has_lazy_annotations
        if is_lazier and self._cargo.annotations:
            gaps.append(f"Its annotations become strings, as {dest.path} has `from __future__ import annotations`.")
        if any(isinstance(self._project.find(star.module, dest.path), str) for star in stars_of(dest)):
            gaps.append(f"The names that {dest.path} has by wildcard from outside the project were not compared.")
        return gaps


def _require_no_outside_writes(move: Move, cargo: Cargo, taken: Sequence[Taken]) -> None:
    """A test that does this is only reported, as a patch is."""
    for each in taken:
        is_read = each.name in cargo.needs or each.name == move.symbol
        if each.how == "assignment" and is_read and role_of(each.path) == "product":
            reason = (
                f"{each.path}:{each.line} sets {each.name} in {move.source}, where {move.symbol} would no longer be."
            )
            raise refusals.unsafe(reason, "Keep that state in an object first.", each.path, each.line)
