"""The destination with the function in it, and with the imports that it needs there."""

import ast
import builtins
import re
from itertools import pairwise

from m1nd_lab.analysis.python_globals import written_module
from m1nd_lab.editing.moving.move import SharedDependency
from m1nd_lab.editing.moving.python import imports
from m1nd_lab.editing.moving.python.cargo import Cargo, is_always_bound, kind_of, names_in_block
from m1nd_lab.editing.moving.python.modules import Edit, Module, is_string, last_line
from m1nd_lab.editing.moving.python.outsiders import imports_from
from m1nd_lab.editing.moving.python.project import (
    Defined,
    Import,
    Project,
    file_of,
    import_at,
    stars_of,
)
from m1nd_lab.editing.moving.python.scopes import Definition, Site, is_for_scripts, last_name
from m1nd_lab.editing.moving.python.spelling import Spelling
from m1nd_lab.editing.moving.refusals import name_taken, unsafe

_LAZY_ANNOTATIONS = Import("__future__", "annotations")


class Arrival:
    """With `spares_cycles`, what only annotations need is imported under `TYPE_CHECKING`."""

    def __init__(
        self, project: Project, spelling: Spelling, source: Module, cargo: Cargo, *, spares_cycles: bool
    ) -> None:
        self.carried: list[str] = []
        self.shared: list[SharedDependency] = []
        self._project, self._move, self._spelling = project, project.move, spelling
        self._source, self._cargo = source, cargo
        self._spares_cycles = spares_cycles
        self._edits: list[Edit] = []  # To the source's text, within what moves.
        self._wanted: list[tuple[Import, bool]] = []  # Each with whether it is only for typing.

    def into(self, dest: Module, original: Module) -> Module:
        """`dest` is the `original` without its imports of the function."""
        cargo = self._cargo
        for name in cargo.names:
            self._require_free(dest, original, name)
        blocks = [block for block in cargo.blocks if self._lacks_block(dest, original, block)]
        in_blocks = {name for block in cargo.blocks for name in names_in_block(block)}
        for name, uses in cargo.needs.items():
            if name not in in_blocks and (own := [use for use in uses if use.top in (*cargo.tops, *blocks)]):
                dest = self._provide(dest, original, name, own)
        self._respell_inner_imports(dest)
        if self._needs_lazy_annotations() and not dest.names.has_lazy_annotations:
            self._wanted.insert(0, (_LAZY_ANNOTATIONS, False))
        for new, is_for_typing in sorted(self._wanted, key=lambda wanted: wanted[1]):
            add = imports.with_typing_import if is_for_typing else imports.with_import
            dest = add(dest, new, self._spelling.package, comment=self._comment_on(new), like=self._source)
            self.carried += [str(new)] * all(new.name != shared.name for shared in self.shared)
        for block in blocks:
            dest = imports.with_statements(dest, imports.row_after_imports(dest), self._text_of(block))
            self.carried += [str(import_at(site)) for site in self._source.names.imports if site.top is block]
        return self._without_own_imports(self._with_cargo(dest))

    def _provide(self, dest: Module, original: Module, name: str, uses: list[Site]) -> Module:
        source, project = self._source, self._project
        meaning, sites = project.meaning(source, name), source.bindings(name)
        if meaning is None and not hasattr(builtins, name) and project.own_submodule(source, name):
            reason = f"{self._move.symbol} uses the module {name}, which {source.path} does not import by name."
            raise unsafe(reason, f"Add `from . import {name}` there first.", source.path, uses[0].line)
        if meaning is None and (hasattr(builtins, name) or not stars_of(source)):
            if hasattr(builtins, name) and project.meaning(dest, name) is not None:
                raise self._taken(original, name)
            return dest
        if self._is_localised(dest, name, uses):
            return dest
        is_typed_only = bool(sites) and all(site.timing == "typing" for site in sites)
        is_for_typing = is_typed_only or (self._spares_cycles and all(use.timing == "typing" for use in uses))
        wanted, present = self._imports_for(dest, name, uses), dest.bindings(name)
        if project.meaning(dest, name) is None:
            self._require_free(dest, original, name)
        elif self._has_equal_constant(dest, name):
            return dest
        elif project.meaning(dest, name) != (meaning or project.imported(wanted[0], dest.path)):
            raise self._taken(original, name)
        elif not is_for_typing and present and all(site.timing == "typing" for site in present):
            dest = imports.without_import(dest, present[0])
        else:
            wanted = [new for new in wanted if not new.name and not new.alias and new not in map(import_at, present)]
        self._wanted += [(new, is_for_typing) for new in wanted]
        is_own = meaning == Defined(source.path, name) or not all(map(imports.is_plain_import, sites))
        if is_own:
            visibility = "private" if name.startswith("_") else "public"
            self.shared.append(SharedDependency(name, visibility, visibility))
        return dest

    def _imports_for(self, dest: Module, name: str, uses: list[Site]) -> list[Import]:
        source = self._source
        sites, stars = source.bindings(name), stars_of(source)
        found = [new for site in sites if imports.is_plain_import(site) and (new := import_at(site))]
        if found and len(found) == len(sites):
            kept = imports.gone_through(found, uses) or (found[-1:] if found[-1].name else found)
            plain = (new._replace(alias=None) if new.alias == (new.name or new.module) else new for new in kept)
            return [new._replace(module=self._respelled(new, dest)) for new in dict.fromkeys(plain)]
        if not sites and (star := self._project.star_with(source, name) or (stars[0] if len(stars) == 1 else None)):
            return [Import(self._respelled(star, dest), name)]
        is_typed_only = all(site.timing == "typing" for site in sites)
        if not is_typed_only and not is_always_bound(
            source.tree.body, name, [s for s in sites if s.timing == "import"]
        ):
            reason = f"{self._move.symbol} needs {name}, which {source.path}:{sites[0].line} does not always define."
            raise unsafe(reason, "Give it a value in every case first.", source.path, sites[0].line)
        is_relative = self._spelling.prefers_relative(source)
        return [Import(self._spelling.as_usual(self._spelling.source, dest, is_relative=is_relative), name)]

    def _comment_on(self, new: Import) -> str:
        """An import that needed `# type: ignore` in the source needs it here."""
        sites = self._source.bindings(new.alias or new.name or new.module.partition(".")[0])
        lines = [self._source.lines[site.line - 1] for site in sites if imports.is_plain_import(site)]
        found = re.search(r"\s+# *(type|pyright): *ignore.*", lines[0]) if lines else None
        return found[0] if found else ""

    def _respelled(self, found: Import, dest: Module) -> str:
        dotted = self._spelling.absolute(found.module, self._source)
        if not found.name or dotted.partition(".")[0] != self._spelling.package:
            return found.module
        return self._spelling.as_usual(dotted, dest, is_relative=found.module.startswith("."))

    def _is_localised(self, dest: Module, name: str, uses: list[Site]) -> bool:
        """What the source imported from the destination is now called by its own name."""
        meaning, edits = self._project.meaning(self._source, name), []
        for use in uses:
            found = list(self._project.meanings(self._source, use))
            after = [a for (_, m), a in zip(found, use.attributes, strict=False) if file_of(m) == dest.path]
            if after and self._project.meaning(dest, after[0].attr) is not None:
                node, own = after[0], after[0].attr
                if not isinstance(node.ctx, ast.Load) or not dest.is_reachable(own, [use]):
                    return False
                edits.append(self._source.replacing(node, own))
            elif isinstance(meaning, Defined) and meaning.path == dest.path and meaning.name != name:
                if not isinstance(use.node, ast.Name) or not dest.is_reachable(meaning.name, [use]):
                    return False
                edits.append(self._source.replacing(use.node, meaning.name))
            else:
                return False
        self._edits += edits
        return True

    def _has_equal_constant(self, dest: Module, name: str) -> bool:
        """Two modules often each have their own `T = TypeVar("T")`."""
        one, other = ([site.statement for site in module.bindings(name)] for module in (self._source, dest))
        if len(one) != 1 or len(other) != 1 or not isinstance(one[0], ast.Assign):
            return False
        value = one[0].value
        is_plain = isinstance(value, ast.Constant) or last_name(getattr(value, "func", value)) in (
            "TypeVar",
            "ParamSpec",
        )
        return is_plain and ast.dump(one[0]) == ast.dump(other[0])

    def _lacks_block(self, dest: Module, original: Module, block: ast.stmt) -> bool:
        if any(type(top) is type(block) and ast.dump(top) == ast.dump(block) for top in dest.tree.body):
            return False
        names, meaning = names_in_block(block), self._project.meaning
        needed = [name for name in names if any(use.top is not block for use in self._cargo.needs.get(name, []))]
        if all(meaning(dest, name) == meaning(self._source, name) for name in needed):
            return False
        for name in names:
            self._require_free(dest, original, name)
        return True

    def _require_free(self, dest: Module, original: Module, name: str) -> None:
        meaning = self._project.meaning(dest, name)
        is_itself = name in self._cargo.names and meaning == Defined(self._source.path, name)
        if dest.bindings(name) or (meaning is not None and not is_itself):
            raise self._taken(original, name)
        if meaning is None and original.uses(name) and not original.bindings(name):
            kind = "a built-in that is used" if hasattr(builtins, name) else "a name that is used"
            raise name_taken(self._move, name, kind, dest.path, original.uses(name)[0].line)
        inner = self._project.own_submodule(dest, name)
        if inner and inner != self._project.meaning(self._source, name):
            raise name_taken(self._move, name, "a module", inner.file or dest.path, 1)

    def _taken(self, original: Module, name: str) -> Exception:
        site = (original.bindings(name) or original.bindings("*"))[0]
        return name_taken(self._move, name, kind_of(site), original.path, site.line)

    def _respell_inner_imports(self, dest: Module) -> None:
        source, moving = self._source, {*self._cargo.tops, *self._cargo.blocks}
        for statement in {site.statement for site in source.names.imports if site.top in moving}:
            if isinstance(statement, ast.ImportFrom) and statement.level:
                written = written_module(statement)
                spelled = self._spelling.relative(self._spelling.absolute(written, source), dest)
                code = source.code(statement)
                self._edits.append(source.replacing(statement, code.replace(written, spelled, 1)))

    def _needs_lazy_annotations(self) -> bool:
        return self._source.names.has_lazy_annotations and any(
            not isinstance(node, ast.Constant) and not (isinstance(node, ast.Name) and hasattr(builtins, node.id))
            for node in self._cargo.annotations
        )

    def _text_of(self, top: ast.stmt) -> str:
        rows = self._source.rows(top)
        start, text = self._source.row_starts[rows.start], self._source.text_in(rows)
        for edit in sorted({edit for edit in self._edits if start <= edit.start < start + len(text)}, reverse=True):
            text = text[: edit.start - start] + edit.text + text[edit.stop - start :]
        return text

    def _joined(self, tops: list[ast.stmt]) -> str:
        """Statements that were neighbours keep the space between them."""
        source, text = self._source, self._text_of(tops[0])
        for one, other in pairwise(tops):
            between = source.text_in(range(source.rows(one).stop, source.rows(other).start))
            usual = "\n\n" if isinstance(one, Definition) or isinstance(other, Definition) else ""
            text += (usual if between.strip() else between) + self._text_of(other)
        return text

    def _with_cargo(self, dest: Module) -> Module:
        constants = self._constants(dest)
        rest = [top for top in self._cargo.tops if top not in constants]
        dest = dest.with_block(self._row_for(dest, rest), self._joined(rest), 2, 2)
        if not constants:
            return dest
        row = imports.row_after_imports(dest)
        for top in (top for top in dest.tree.body if top.lineno > row):
            if not isinstance(top, ast.Assign | ast.AnnAssign) and not is_string(top):
                break
            if any(use.name in self._cargo.names for use in dest.names.uses_within([top])):
                break
            row = last_line(top)
        return imports.with_statements(dest, row, self._joined(constants))

    def _constants(self, dest: Module) -> list[ast.stmt]:
        """The assignments that can stand at the top of the destination, as they rest only on its first imports."""
        row, source = imports.row_after_imports(dest), self._source
        late = {name for name, sites in dest.names.module.bindings.items() if sites[-1].line > row}
        found = []
        for top in self._cargo.tops:
            is_edited = any(source.start(top) <= edit.start < source.stop(top) for edit in self._edits)
            if isinstance(top, Definition) or is_edited or any(u.name in late for u in source.names.uses_within([top])):
                late |= {name for name in self._cargo.names if any(site.top is top for site in source.bindings(name))}
            else:
                found.append(top)
        return found

    def _row_for(self, dest: Module, tops: list[ast.stmt]) -> int:
        """Above its first user, or else at the end; and always below what it needs as it is defined."""
        body, arriving = dest.tree.body, Module(dest.path, self._joined(tops))
        users = [body.index(use.top) for use in dest.uses(self._move.symbol)]
        end = len(body)
        while end and (is_for_scripts(body[end - 1]) or _is_closing(dest, body[end - 1])):
            end -= 1
        early = [name for name, uses in arriving.names.global_uses.items() if any(u.timing == "import" for u in uses)]
        needed = [body.index(site.top) + 1 for name in early for site in dest.bindings(name) if not site.scope.parent]
        first = sum(top.lineno <= imports.row_after_imports(dest) for top in body)
        index = max(min([*users, end]), first, *needed)
        while 0 < index < len(body) and _is_same_definition(body[index - 1], body[index]):
            index += 1 if needed and max(needed) >= index else -1
        return dest.rows(body[index]).start if index < len(body) else len(dest.lines)

    def _without_own_imports(self, dest: Module) -> Module:
        """A function that imported from the destination in its body has no more need to."""
        while True:
            tops = {site.top for name in self._cargo.names for site in dest.bindings(name)}
            sites = (
                site
                for site, name in imports_from(self._project, dest, dest.path)
                if site.top in tops and site.name == name and dest.bindings(name)
                if len(site.scope.bindings.get(name, [])) == 1 and site.scope.parent is dest.names.module
            )
            if (site := next(sites, None)) is None:
                return dest
            dest = imports.without_import(dest, site)


def _is_closing(dest: Module, top: ast.stmt) -> bool:
    """Statements such as `del helper` and a last `__all__` stay at the end."""
    is_listing = any(site.top is top for site in dest.bindings("__all__"))
    return isinstance(top, ast.Delete) or (is_listing and any(isinstance(t, Definition) for t in dest.tree.body))


def _is_same_definition(one: ast.stmt, other: ast.stmt) -> bool:
    return isinstance(one, Definition) and isinstance(other, Definition) and one.name == other.name
