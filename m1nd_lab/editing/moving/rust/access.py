"""Widens to `pub(crate)` whatever the move would put out of someone's sight."""

from collections.abc import Iterable, Sequence

from m1nd_lab.editing.moving import refusals
from m1nd_lab.editing.moving.move import SharedDependency
from m1nd_lab.editing.moving.rust.changes import Changes
from m1nd_lab.editing.moving.rust.crate import Module, Path
from m1nd_lab.editing.moving.rust.references import Reference, References
from m1nd_lab.languages.rust.outline import EVERY_FIELD, NAMESPACES, Item, Mention, Touch

IN_CRATE = "pub(crate)"
_TYPES = ("struct", "union", "enum", "type alias", "trait")


class Access:
    def __init__(self, references: References, changes: Changes, source: Module, moved: Sequence[Item]) -> None:
        self.references, self.names, self.crate = references, references.names, references.crate
        self.changes, self.source, self.moved = changes, source, moved
        self.shared: dict[str, SharedDependency] = {}
        self.widened: list[Item] = []

    def share(self, item: Item, viewer: Module, owner: Item | None = None) -> None:
        """List what stays in the source, and anything that has to be widened."""
        if item in self.moved or item is self.crate.root.declaration:
            return
        is_seen = item.kind == "variant" or self.crate.sees(viewer, item)
        if is_seen and (owner or item.scope is not self.source.scope or item.kind == "variant"):
            return
        module = self.crate.module_of(item.scope)
        place = () if module is self.source else module.path
        name = "::".join((*place, *([owner.name] if owner else []), item.name))
        before = item.visibility or "private"
        if not is_seen or name not in self.shared:
            self.shared[name] = SharedDependency(name, before, before if is_seen else IN_CRATE)
        if not is_seen and item not in self.widened:
            self.widened.append(item)
            self.changes.set_visibility(item, IN_CRATE)

    def open(self, path: Path, viewer: Module) -> Path:
        """Make a path usable from a module. Where it passes a private import, another path is returned."""
        if path[0] != "crate":
            return path
        each = [self.names.steps(self.crate.root.scope, path, namespace) for namespace in NAMESPACES]
        longest = [steps for steps in each if len(steps) == max(map(len, each))]
        for at in range(1, len(longest[0])):
            step = [to for steps in longest for to in steps[at]]
            hidden = [to for to in step if to.trail and not all(self.crate.sees(viewer, one) for one in to.holders)]
            if hidden:
                ways = {self.names.spelling(to._replace(trail=()), path[at]) for to in step}
                if len(ways) > 1:
                    module, use = self.crate.module_of(hidden[0].trail[0].use.scope), hidden[0].trail[0].use
                    reason = (
                        f"{'::'.join(path[: at + 1])} is an import that cfg chooses, and {viewer.name} cannot see it."
                    )
                    raise refusals.unsafe(
                        reason, f"Make it {IN_CRATE} first.", module.file, module.outline.line_at(use.head)
                    )
                return self.open(ways.pop() + path[at + 1 :], viewer)
            for to in step:
                if isinstance(to.target, Item) and not to.trail:
                    self.share(to.target, viewer)
        return path

    def open_members(
        self, used: Iterable[Reference], traits: Iterable[Item], touches: Sequence[Touch], viewer: Module
    ) -> None:
        """Types are not inferred: a member counts if its name is touched and a value of its type can be reached.

        Values come from the signatures of what the code names, and then from those of the members that it touches.
        """
        fields = {touch.name for touch in touches if touch.kind != "associated"}
        associated = {touch.name for touch in touches if touch.kind != "field"}
        impls: dict[str, list[Item]] = {}
        for item in (item for scope in self.crate.scopes() for item in scope.items if item.kind == "impl"):
            impls.setdefault(item.name, []).append(item)
        pending = dict.fromkeys(traits)
        for reference in used:
            pending |= dict.fromkeys(reference.targets)
            is_value = isinstance(reference.written, Mention) and reference.written.namespace == "value"
            for built, _ in reference.steps[-1] if is_value and len(reference.steps) == len(reference.path) else ():
                if isinstance(built, Item) and built.kind == "struct":  # Its constructor needs all its fields.
                    pending |= dict.fromkeys(self._open_each(built, built.members, viewer))
        reached = list(pending)
        for item in reached:
            if item in self.moved or item.kind in ("module", "macro"):
                continue
            following = self._in_signature(item)
            if item.kind in _TYPES and item.scope.is_module and item in item.scope.items:
                if not self.crate.sees(viewer, item):
                    self.share(item, viewer)
                touched = [one for one in item.members if one.name in fields or EVERY_FIELD in fields]
                following += self._open_each(item, touched, viewer) if item.kind in ("struct", "union") else []
                following += item.members if item.kind == "trait" else []
                for impl in impls.get(item.name, ()):
                    members = [one for one in impl.members if one.name in associated]
                    if impl.trait:
                        following += members + [one for one in impl.members if one.kind == "type alias"]
                    elif members and item in self._in_signature(impl):
                        following += self._open_each(item, members, viewer)
            reached += [one for one in dict.fromkeys(following) if one not in pending]
            pending |= dict.fromkeys(following)

    def _open_each(self, owner: Item, members: list[Item], viewer: Module) -> list[Item]:
        usable = [member for member in members if self.crate.sees(self.source, member)]
        for member in usable:
            self.share(member, viewer, owner)
        return usable

    def _in_signature(self, item: Item) -> list[Item]:
        is_tuple = item.kind == "struct" and item.members and item.members[0].name == "0"
        end = item.members[0].start if is_tuple else item.signature_end
        near = self.references.in_file[self.crate.module_of(item.scope).file]
        named = (target for one in near if item.head <= one.site < end for target in one.targets)
        return [target for target in named if target.kind in _TYPES]
