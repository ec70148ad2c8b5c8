"""Leads whatever named the function to its new place, and keeps its public paths."""

from collections import defaultdict

from m1nd_lab.editing.moving import refusals
from m1nd_lab.editing.moving.rust.access import IN_CRATE, Access
from m1nd_lab.editing.moving.rust.changes import Changes, Import, cfg
from m1nd_lab.editing.moving.rust.references import Reference, shared_conditions
from m1nd_lab.editing.moving.rust.site import Site
from m1nd_lab.languages.rust.outline import NAMESPACES, Conditions, Leaf, Mention, Scope


class Referrers:
    def __init__(self, site: Site, changes: Changes, access: Access) -> None:
        self.site, self.changes, self.access = site, changes, access
        self.crate, self.source, self.dest, self.functions = site.crate, site.source, site.dest, site.functions
        self.name = self.functions[0].name
        self.path = (*self.dest.path, self.name)
        every = dict.fromkeys(one for function in self.functions for one in site.references.to.get(function, ()))
        self.outside = [one for one in every if not one.lies_in(site.moved, self.source)]
        exposed = site.names.exposed()
        is_pub = any(function.visibility == "pub" for function in self.functions)
        self.keeps_old_path = is_pub and self.source.scope in exposed
        self._would_be_published = is_pub and not self.keeps_old_path and self.dest.scope in exposed
        self.rewritten: dict[tuple[str, int], None] = {}
        self.is_back_imported = self.keeps_old_path
        self.new_visibility: str | None = None
        self._bare: dict[Scope, list[Conditions]] = defaultdict(list)

    def redirect(self) -> None:
        self._check_conditions()
        for reference in self.outside:
            self._redirect(reference)
        own = shared_conditions([function.conditions for function in self.functions])
        if self.keeps_old_path:
            self.changes.add_import(self.source.scope, Import(self.path, self.name, cfg(own), "pub"))
            self.access.open(self.dest.path, self.source)
        else:
            self._import_where_bare(own)
        self._set_visibility()

    def _check_conditions(self) -> None:
        for condition in self.dest.conditions:
            if condition in self.source.conditions or all(condition in one.conditions for one in self.functions):
                continue
            lost = next(
                (one for one in self.outside if condition not in one.module.file_conditions + one.conditions), None
            )
            if lost or self.keeps_old_path:
                where = (lost.module.file, lost.line) if lost else (self.source.file, self._line)
                reason = (
                    f"{self.dest.name} is built only under {_shown(condition)}, and {self.name} is needed without it."
                )
                raise refusals.unsafe(reason, "Choose a module that is built whenever the source is.", *where)
        for condition in self.source.conditions:
            if condition.endswith("!") and condition not in self.dest.conditions:
                reason = f"{self.source.name} is built only under {condition}, and {self.dest.name} is not."
                raise refusals.unsafe(reason, "Choose a module under the same macro.", self.source.file, self._line)

    @property
    def _line(self) -> int:
        return self.source.outline.line_at(self.functions[0].head)

    def _redirect(self, reference: Reference) -> None:
        written, step = reference.written, reference.steps[-1]
        ours = [to for to in step if to.target in self.functions]
        if isinstance(written, Leaf) and written.name == self.name and reference.scope is self.dest.scope:
            self._check_alone(reference)
            self.changes.drop(written)
            self.rewritten[self.dest.file, id(written)] = None
        elif all(any(leaf.name for leaf in to.trail) for to in ours):
            return  # The import that it comes through is rewritten.
        elif isinstance(written, Leaf):
            self._check_alone(reference)
            self.access.open(self.dest.path, reference.module)
            self.changes.respell(written, self.path)
            self.rewritten[reference.module.file, id(written)] = None
            self.is_back_imported |= reference.scope is self.source.scope
        elif len(reference.path) > 1:
            self._check_alone(reference)
            self._respell(reference, written)
        else:
            self._bare[ours[0].trail[0].use.scope if ours[0].trail else self.source.scope].append(reference.conditions)

    def _check_alone(self, reference: Reference) -> None:
        other = next((to for to in reference.steps[-1] if to.target not in self.functions), None)
        if other is not None:
            reason = (
                f"{'::'.join(reference.path)} also names something that stays, of another kind or under another cfg."
            )
            raise refusals.unsafe(reason, "Rename one of the two first.", reference.module.file, reference.line)

    def _respell(self, reference: Reference, mention: Mention) -> None:
        if reference.template and self.keeps_old_path:
            return  # Other crates may call the macro, and the new path may be closed to them.
        self.access.open(self.dest.path, reference.module)
        is_home = mention.scope is self.dest.scope and not mention.is_shadowed and not reference.template
        path = (self.name,) if is_home else ("$crate", *self.path[1:]) if mention.path[0] == "$crate" else self.path
        self.changes.replace(mention.scope, mention.start, mention.segments[-1].end, "::".join(path))
        self.rewritten[self.crate.module_of(mention.scope).file, mention.start] = None

    def _import_where_bare(self, own: Conditions) -> None:
        self._bare.pop(self.dest.scope, None)
        if self.source.scope in self._bare:
            self.is_back_imported = True
            for scope in list(self._bare):  # An inner module's `use super::*` brings the new import too.
                is_inner = self.crate.module_of(scope).parent is self.source
                if is_inner and any(leaf.path == ("super",) for use in scope.uses for leaf in use.leaves):
                    self._bare[self.source.scope] += self._bare.pop(scope)
        for scope, each in self._bare.items():
            module = self.crate.module_of(scope)
            found = (to for namespace in NAMESPACES for to in self.site.names.member(scope, self.name, namespace))
            is_inside = scope is not self.source.scope
            if is_inside and any(to.trail and to.trail[0].name for to in found if to.target in self.functions):
                continue
            conditions = tuple(one for one in own + shared_conditions(each) if one not in module.conditions)
            self.access.open(self.dest.path, module)
            self.changes.add_import(scope, Import(self.path, self.name, cfg(conditions)))
            if is_inside:
                self.rewritten[module.file, scope.start] = None

    def _set_visibility(self) -> None:
        passed_on = [one.written.use.visibility for one in self.outside if isinstance(one.written, Leaf)]
        is_seen_apart = any(one.module.path[: len(self.dest.path)] != self.dest.path for one in self.outside)
        for function in self.functions:
            if function.visibility == "pub":
                is_right = not self._would_be_published or "pub" in passed_on
            elif function.visibility in ("", "pub(self)"):
                is_right = not is_seen_apart and not any(passed_on)
            elif self.crate.audience(function) == self.dest.path and not any(passed_on):
                self.changes.set_visibility(function, "")  # As `pub(super)` becomes in the parent.
                continue
            else:
                is_same = self.source.parent is self.dest.parent and self.crate.audience(function) != self.source.path
                is_right = function.visibility == IN_CRATE or is_same
            if not is_right:
                self.new_visibility = IN_CRATE
                self.changes.set_visibility(function, IN_CRATE)


def _shown(condition: str) -> str:
    return condition if condition.endswith("!") else f"cfg({condition})"
