"""Makes every name in the moved code mean in the destination what it meant in the source."""

import re
from collections import defaultdict
from posixpath import relpath

from m1nd_lab.editing.moving import refusals
from m1nd_lab.editing.moving.move import SharedDependency
from m1nd_lab.editing.moving.rust.access import IN_CRATE, Access
from m1nd_lab.editing.moving.rust.changes import ALLOW_UNUSED, Changes, Import, cfg
from m1nd_lab.editing.moving.rust.crate import Path, anchored
from m1nd_lab.editing.moving.rust.hazards import check_declarations, check_generated
from m1nd_lab.editing.moving.rust.names import ANCHORS, Found
from m1nd_lab.editing.moving.rust.references import Reference, covering, shared_conditions
from m1nd_lab.editing.moving.rust.site import Site
from m1nd_lab.editing.moving.rust.traits import traits_in
from m1nd_lab.languages.language import folder_of
from m1nd_lab.languages.rust.outline import Conditions, Item, Leaf, Mention
from m1nd_lab.languages.rust.standard import PRELUDE, PRIMITIVE
from m1nd_lab.refusal import Refusal

_INCLUDING = ("include", "include_str", "include_bytes")


class Needs:
    def __init__(self, site: Site, changes: Changes, access: Access) -> None:
        self.site, self.changes, self.access = site, changes, access
        self.names, self.crate, self.source, self.dest = site.names, site.crate, site.source, site.dest
        self.used = [one for one in site.references.in_file[self.source.file] if one.lies_in(site.moved, self.source)]
        touches = site.references.touches[self.source.file]
        self.touches = [touch for touch in touches if any(item.holds(touch.start) for item in site.moved)]
        self._wanted: dict[tuple[Path, str | None], list[Conditions]] = defaultdict(list)
        self._doubtful: set[tuple[Path, str | None]] = set()
        self._has_unknown_names = False

    def carry(self) -> list[Import]:
        """Returns the imports that the destination gains."""
        check_declarations(self.site)
        check_generated(self.site, self.used, self.touches)
        for reference in self.used:
            if isinstance(reference.written, Leaf):
                self._inner_import(reference, reference.written)
            elif reference.written.namespace == "macro" and len(reference.path) == 1:
                self._macro(reference, reference.written)
            else:
                self._mention(reference, reference.written)
        traits = self._traits()
        self._foreign_globs()
        self.access.open_members(self.used, traits, self.touches, self.dest)
        imports = [self._import(path, name, each) for (path, name), each in self._wanted.items()]
        for new in imports:
            self.changes.add_import(self.dest.scope, new)
        return imports

    def _import(self, path: Path, name: str | None, each: list[Conditions]) -> Import:
        conditions = covering(each)
        attributes = cfg(tuple(one for one in conditions if one not in self.dest.conditions))
        return Import(self._unshadowed(path), name, attributes + (ALLOW_UNUSED,) * ((path, name) in self._doubtful))

    def _want(self, path: Path, name: str | None, conditions: Conditions) -> None:
        self._wanted[path, name].append(self.source.conditions + conditions)

    def _unshadowed(self, path: Path) -> Path:
        found = self.names.lookup(self.dest.scope, path[0], "type") if path[0] != "crate" else []
        is_other = any(self.names.spelling(Found(to.target), "") != path[:1] for to in found)
        return ("", *path) if is_other else path

    def _is_inner(self, found: list[Found]) -> bool:
        """Whether the moved code itself declares or imports it."""
        return bool(found) and all(
            (to.holders and not to.holders[0].scope.is_module) or (to.target in self.site.moved and not to.trail)
            for to in found
        )

    def _inner_import(self, reference: Reference, leaf: Leaf) -> None:
        if reference.macro or (
            reference.path[0] not in ANCHORS and reference.steps and self._is_inner(reference.steps[0])
        ):
            return
        path = self._reached(reference, self.names.absolute(leaf))
        if (path := self._unshadowed(path)) != leaf.path and (reference.steps or path[0] == ""):
            self.changes.respell(leaf, path)

    def _reached(self, reference: Reference, path: Path) -> Path:
        if any(target in self.site.moved for target in reference.targets):
            return (*self.dest.path, next(one.name for one in reference.targets if one in self.site.moved))
        return self.access.open(path, self.dest)

    def _mention(self, reference: Reference, mention: Mention) -> None:
        first, rest = reference.path[0], reference.path[1:]
        if first in ANCHORS or (first == "" and self.crate.is_2015 and len(reference.steps) > 1):
            whole = anchored(self.source.path, reference.path if first else rest)
            path = self._reached(reference, whole)
            is_tidier = self._is_in_dest(path) and not self._is_fixed(reference)
            if first in ("self", "super") or path != whole or is_tidier:
                self._qualify(reference, mention, path)
        elif not reference.steps:
            self._unbound(reference, mention)
        elif not self._is_inner(reference.steps[0]):
            self._bound(reference, mention, reference.steps[0])

    def _bound(self, reference: Reference, mention: Mention, found: list[Found]) -> None:
        """Import the first name of a path. Where that cannot be done, spell the path in full."""
        first, rest = reference.path[0], reference.path[1:]
        paths = {self._reached(reference, self.names.spelling(to, first) + rest) for to in found}
        staying = [to for to in found if to.target not in self.site.moved]
        starts = [(self.access.open(self.names.spelling(to, first), self.dest), to) for to in staying]
        is_direct = paths == {start + rest for start, _ in starts}
        if is_direct and self._is_there(first, mention, found):
            return
        if is_direct and not any(map(self._is_in_dest, paths)) and self._is_free(first, found, starts):
            for start, to in starts:
                self._want(start, first, reference.conditions + to.conditions)
        elif len(paths) == 1:
            self._qualify(reference, mention, paths.pop())
        else:
            raise self._collision(reference, first)

    def _is_in_dest(self, path: Path) -> bool:
        """Whether a path goes through the destination to one of its own items."""
        size = len(self.dest.path)
        if path[:size] != self.dest.path or len(path) == size:
            return False
        own = (*self.dest.scope.items, *self.site.moved)
        return any(item.name == path[size] and item.namespaces for item in own)

    def _is_there(self, name: str, mention: Mention, found: list[Found]) -> bool:
        there = self.names.lookup(self.dest.scope, name, mention.namespace if len(mention.path) == 1 else "type")
        there = there or self.names.lookup(self.dest.scope, name, "type")
        holding = {*self.source.conditions, *self.dest.conditions, *mention.conditions}
        return all(
            any(other.target == to.target and {*other.conditions} <= {*holding, *to.conditions} for other in there)
            for to in found
        ) and all(any(other.target == to.target for to in found) for other in there)

    def _is_free(self, name: str, found: list[Found], starts: list[tuple[Path, Found]]) -> bool:
        paths = {start for start, _ in starts}
        is_wanted = any(name == other and path not in paths for path, other in self._wanted)
        is_bound = self.names.bound(self.dest.scope, name) or any(item.name == name for item in self.site.moved)
        return not (is_wanted or is_bound or self.site.taken(name, [to.target for to in found]))

    def _is_fixed(self, reference: Reference) -> bool:
        """Whether it is written in a macro that stays behind."""
        template = reference.template
        is_here = template is not None and self.crate.module_of(template.scope).file == self.source.file
        return template is not None and not (is_here and any(item.holds(template.head) for item in self.site.moved))

    def _qualify(self, reference: Reference, mention: Mention, path: Path) -> None:
        if reference.template and self._is_fixed(reference) and mention.path[0] in ANCHORS:
            is_to_function = any(target in self.site.functions for target in reference.targets)
            if anchored(self.dest.path, mention.path) == path or (is_to_function and "crate" in mention.path[0]):
                return  # A path to the function is rewritten with the other referrers.
            reason = f"{reference.template.name}! spells {'::'.join(mention.path)}, which {self.dest.name} cannot use."
            hint = "First give that macro a path from $crate that the whole crate can see."
            raise refusals.unsafe(reason, hint, self.source.file, reference.line)
        is_capture = mention.role == "string" and self.source.outline.text[mention.start - 1] != '"'
        if self._is_fixed(reference) or is_capture:
            raise self._collision(reference, mention.path[0])
        if self._is_in_dest(path):
            path = path[len(self.dest.path) :]
            inner = self.names.lookup(mention.scope, path[0], mention.namespace if len(path) == 1 else "type")
            is_hidden = mention.is_shadowed or any(to.holders and not to.holders[0].scope.is_module for to in inner)
            path = ("self", *path) if is_hidden else path
        else:
            path = self._unshadowed(path)
        if path != mention.path:
            field = f"{mention.path[0]}: " if mention.role == "shorthand" else ""
            self.changes.replace(self.source.scope, mention.start, mention.segments[-1].end, field + "::".join(path))

    def _collision(self, reference: Reference, name: str) -> Refusal:
        taken = self.site.taken(name, []) or ("another item", self.source.file, reference.line)
        return refusals.name_taken(self.site.move, name, *taken)

    def _unbound(self, reference: Reference, mention: Mention) -> None:
        """A name of the prelude, of another crate, from a foreign glob, or declared by a macro."""
        name = mention.path[0]
        if not name or PRIMITIVE.fullmatch(name):
            return
        if name in PRELUDE or (name in self.crate.other_crates and len(mention.path) > 1):
            is_bare = any("no_std" in attribute for attribute in self.crate.root.attributes)
            path = ("core" if is_bare else "std", *PRELUDE[name]) if name in PRELUDE else (name,)
            there = self.names.lookup(self.dest.scope, name, mention.namespace if len(mention.path) == 1 else "type")
            meanings = [self.names.spelling(Found(to.target), name) for to in there]
            if any(one != path and (one[0] == "crate" or one[1:] != path[1:] or len(path) == 1) for one in meanings):
                self._qualify(reference, mention, path + mention.path[1:])
            return
        is_certain = mention.role not in ("token", "string") and mention.namespace != "macro"
        is_certain &= reference.template is None and not mention.in_macro
        if not is_certain and not name[0].isupper():
            return
        reached = [((), self.source.scope), *self.names.reached_by_globs(self.source.scope)]
        maker = next((scope for _, scope in reached if scope and name in scope.macro_tokens), None)
        module = self.crate.module_of(maker) if maker else self.source
        is_offered = re.search(rf"\bpub(\(crate\))?\s+(\w+\s+){{0,2}}{name}\b", module.outline.text)
        if maker and (is_offered or self.dest.path[: len(module.path)] == module.path):
            if module is not self.dest and not self.names.bound(self.dest.scope, name):
                self._want((*module.path, name), name, reference.conditions)
        elif any(scope is None for _, scope in reached):
            self._has_unknown_names = True
        elif maker or (is_certain and (self.crate.manifest or len(mention.path) == 1 or name[0].isupper())):
            reason = f"{self.site.move.symbol} uses {name}, which no item or import declares; a macro may make it."
            raise refusals.unsafe(reason, "Import it by name in the source first.", self.source.file, reference.line)

    def _macro(self, reference: Reference, mention: Mention) -> None:
        name, macro = reference.path[0], reference.macro
        if name in _INCLUDING and reference.template is None:
            self._included_file(mention)
        if macro in self.site.moved or (macro and not macro.scope.is_module):
            return
        there = self.names.macro_at(self.dest.scope, self.site.position, name)
        if there is not None and there is not macro:
            module = self.crate.module_of(there.scope)
            raise refusals.name_taken(
                self.site.move, f"{name}!", "a macro", module.file, module.outline.line_at(there.head)
            )
        if macro is None and reference.steps:
            self._mention(reference, mention)
        elif (
            macro and not there and macro not in (to.target for to in self.names.lookup(self.dest.scope, name, "macro"))
        ):
            self._want(self._lend(macro, reference), name, reference.conditions)

    def _lend(self, macro: Item, reference: Reference) -> Path:
        """Give a path to a macro that the destination does not follow in the text."""
        if self.names.bound(self.dest.scope, macro.name):
            raise self._collision(reference, macro.name)
        if any(attribute.startswith("macro_export") for attribute in macro.attributes):
            return ("crate", macro.name)
        module = self.crate.module_of(macro.scope)
        namesakes = [one for one in self.names.bound(macro.scope, macro.name) if one is not macro]
        is_lent = any(isinstance(one, Leaf) and self.crate.sees(self.dest, one.use) for one in namesakes)
        if not is_lent:
            if namesakes or macro.in_macro or self.crate.is_2015:
                reason = f"{self.site.move.symbol} calls {macro.name}!, which is not in scope in {self.dest.name}."
                hint = "First move the macro to a #[macro_use] module that is declared before both."
                raise refusals.unsafe(reason, hint, module.file, module.outline.line_at(macro.head))
            indent = "    " * (module.scope.parent is not None)
            lines = [*(f"#[{one}]" for one in cfg(macro.conditions)), f"{IN_CRATE} use {macro.name};"]
            self.changes.replace(macro.scope, macro.end, macro.end, "".join(f"\n{indent}{line}" for line in lines))
            self.access.shared[f"{macro.name}!"] = SharedDependency(f"{macro.name}!", "private", IN_CRATE)
        return (*self.access.open(module.path, self.dest), macro.name)

    def _included_file(self, mention: Mention) -> None:
        old, new, outline = folder_of(self.source.file), folder_of(self.dest.file), self.source.outline
        opening = re.match(r'\s*!\s*\(\s*(concat!\s*\(\s*)?r?#*"', outline.text[mention.segments[-1].end :])
        for written, start, end in outline.strings if opening and old != new else ():
            if opening and start == mention.segments[-1].end + opening.end() and not written.startswith("/"):
                path = relpath(f"/{old}{written}", f"/{new}") + "/" * written.endswith("/")
                self.changes.replace(self.source.scope, start, end, path)

    def _traits(self) -> list[Item]:
        """Returns those of this crate whose methods may be called."""
        present, own = traits_in(self.names, self.dest.scope), []
        for trait in traits_in(self.names, self.source.scope):
            calls = [touch.conditions + trait.found.conditions for touch in self.touches if trait.may_give(touch)]
            if calls and isinstance(trait.found.target, Item):
                own.append(trait.found.target)
            holding = {*self.dest.conditions, *shared_conditions(calls)}
            same = (other for other in present if other.found.target == trait.found.target)
            if not calls or any({*other.found.conditions} <= holding for other in same):
                continue
            path = self.access.open(self.names.spelling(trait.found, trait.name), self.dest)
            is_named = (path, trait.name) in self._wanted
            is_free = trait.name != "_" and self._is_free(trait.name, [trait.found], [(path, trait.found)])
            name = trait.name if is_named or is_free else "_"
            if not is_named and (trait.methods is None or self.dest.denies("unused", "unused_imports")):
                self._doubtful.add((path, name))
            for conditions in calls:
                self._want(path, name, conditions)
        return own

    def _foreign_globs(self) -> None:
        """What a glob brings from another crate is not known, so it comes along if anything may need it."""
        present = {
            self.names.absolute(trail[-1]) for trail, to in self.names.reached_by_globs(self.dest.scope) if not to
        }
        has_calls = any(touch.kind != "field" for touch in self.touches)
        for trail, reached in self.names.reached_by_globs(self.source.scope):
            path = self.names.absolute(trail[-1])
            if (
                reached is None
                and path not in present
                and (self._has_unknown_names or (has_calls and path[-1].islower()))
            ):
                key = self.access.open(path, self.dest), None
                self._want(*key, trail[-1].use.conditions)
                self._doubtful.add(key)
