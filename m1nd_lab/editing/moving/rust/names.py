"""What a path means in a crate: through modules, imports and globs, and for macros by the order of the text."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from m1nd_lab.editing.moving.rust.crate import Crate, Module, Path, anchored
from m1nd_lab.languages.rust.outline import NAMESPACES, Conditions, Item, Leaf, Namespace, Scope, Use

ANCHORS = ("self", "super", "crate", "$crate")


class Found(NamedTuple):
    """`target` is a path where the item is in another crate, or made by a macro. `trail` is the imports on the way."""

    target: Item | Path
    trail: tuple[Leaf, ...] = ()

    @property
    def holders(self) -> list[Item | Use]:
        """All that must be visible to whoever names it so: the globs, and then the import or the item."""
        holders: list[Item | Use] = []
        for leaf in self.trail:
            holders.append(leaf.use)
            if leaf.name is not None:
                return holders
        return [*holders, self.target] if isinstance(self.target, Item) and self.target.kind != "variant" else holders

    @property
    def conditions(self) -> Conditions:
        return tuple(condition for holder in self.holders for condition in holder.conditions)


class Names:
    def __init__(self, crate: Crate) -> None:
        self.crate = crate
        self._bound: dict[tuple[Scope, str], list[Item | Leaf]] = defaultdict(list)
        self._globs: dict[Scope, list[Leaf]] = defaultdict(list)
        self.macros: dict[str, list[Item]] = defaultdict(list)
        self._enums: dict[Item, Item] = {}
        self._known: dict[tuple[Scope, str, Namespace], list[Found]] = {}
        self._open: set[object] = set()
        self._cycles = 0
        for scope in crate.scopes():
            for item in (item for item in scope.items if item.kind != "impl"):
                self._bound[scope, item.name].append(item)
                if item.kind == "macro":
                    self.macros[item.name].append(item)
                elif item.kind == "enum":
                    self._enums |= dict.fromkeys(item.members, item)
            for leaf in (leaf for use in scope.uses for leaf in use.leaves):
                (self._globs[scope] if leaf.name is None else self._bound[scope, leaf.name]).append(leaf)

    def bound(self, scope: Scope, name: str) -> list[Item | Leaf]:
        """What the scope itself declares or imports by this name."""
        return self._bound.get((scope, name), [])

    def lookup(self, scope: Scope, name: str, namespace: Namespace) -> list[Found]:
        """Several are found where `cfg` chooses among them."""
        return next((found for around in outwards(scope) if (found := self.member(around, name, namespace))), [])

    def member(self, scope: Scope, name: str, namespace: Namespace) -> list[Found]:
        key, cycles = (scope, name, namespace), self._cycles
        if key in self._known:
            return self._known[key]
        found = []
        for binding in self.bound(scope, name):
            if isinstance(binding, Leaf):
                found += [Found(to.target, (binding, *to.trail)) for to in self.imported(binding, namespace)]
            elif namespace in binding.namespaces:
                found.append(Found(binding))
        if any(not to.trail and not to.conditions for to in found):  # So an import of this name is of another kind.
            found = [to for to in found if not to.trail]
        if not found or name == "_":
            found += self._through_globs(scope, name, namespace)
        if cycles == self._cycles or not self._open:
            self._known[key] = found
        return found

    def _through_globs(self, scope: Scope, name: str, namespace: Namespace) -> list[Found]:
        found, viewer = [], self.crate.module_of(scope)
        for glob in self._globs.get(scope, ()):
            if (glob, name, namespace) in self._open:
                self._cycles += 1
                continue
            self._open.add((glob, name, namespace))
            for source in self.imported(glob, "type"):
                for to in self._inside(source.target, name, namespace) if isinstance(source.target, Item) else ():
                    if all(self.crate.sees(viewer, holder) for holder in to.holders):
                        found.append(Found(to.target, (glob, *to.trail)))
            self._open.remove((glob, name, namespace))
        return found

    def _inside(self, container: Item, name: str, namespace: Namespace) -> list[Found]:
        if container.kind == "enum":
            return [Found(variant) for variant in container.members if variant.name == name]
        modules = self.crate.modules_of.get(container, ())
        return [found for module in modules for found in self.member(module.scope, name, namespace)]

    def imported(self, leaf: Leaf, namespace: Namespace) -> list[Found]:
        if leaf in self._open:
            self._cycles += 1
            return []
        self._open.add(leaf)
        scope, path = leaf.use.scope, self.written(leaf)
        steps = self.steps(scope, path, namespace)
        found = steps[-1] if len(steps) == len(path) else []
        if not found and len(path) == 1 and (macro := self.macro_at(scope, leaf.use.head, path[0])):
            found = [Found(macro)] if namespace == "macro" else []
        elif not found and all(len(self.steps(scope, path, other)) < len(path) for other in NAMESPACES):
            found = [Found(self._beyond(path, steps))]
        self._open.remove(leaf)
        return found

    def _beyond(self, path: Path, steps: list[list[Found]]) -> Path:
        """The whole of a path that leads out of what can be read."""
        if not steps:
            return path[1:] if path[0] == "" else path
        last = steps[-1][0].target
        return (self.path_of(last) if isinstance(last, Item) else last) + path[len(steps) :]

    def written(self, leaf: Leaf) -> Path:
        """Before the 2018 edition, imports start at the root."""
        path = leaf.path
        if not self.crate.is_2015 or path[0] in ANCHORS:
            return path
        path = path[1:] if path[0] == "" else path
        return ("", *path) if not path or path[0] in self.crate.other_crates else ("crate", *path)

    def steps(self, scope: Scope, path: Path, namespace: Namespace) -> list[list[Found]]:
        """What each part of a path means, as far as modules and enums lead."""
        steps: list[list[Found]] = []
        module: Module | None = self.crate.module_of(scope)
        for at, name in enumerate(path):
            wanted = namespace if at == len(path) - 1 else "type"
            if name in ANCHORS or (name == "" and self.crate.is_2015):
                module = module if name == "self" else module and module.parent if name == "super" else self.crate.root
                found = [Found(module.declaration)] if module else []
            elif at == 0:
                found = self.lookup(scope, name, wanted)
            else:
                containers = dict.fromkeys(to.target for to in steps[-1] if isinstance(to.target, Item))
                found = [to for container in containers for to in self._inside(container, name, wanted)]
            if not found:
                break
            steps.append(found)
        return steps

    def path_of(self, item: Item) -> Path:
        if item is self.crate.root.declaration:
            return ("crate",)
        if item.kind == "crate" and item.scope is self.crate.root.scope:
            return (item.name,)
        owner = self._enums.get(item)
        return (*(self.path_of(owner) if owner else self.crate.module_of(item.scope).path), item.name)

    def spelling(self, found: Found, name: str) -> Path:
        """A path that means the same everywhere, and stays near to how the code spells it."""
        if not found.trail:
            return self.path_of(found.target) if isinstance(found.target, Item) else found.target
        first, rest = found.trail[0], Found(found.target, found.trail[1:])
        if first.name is not None:
            return self.absolute(first)
        is_offered = name != "_" and all(holder.visibility for holder in rest.holders)
        return (*self.absolute(first), name) if is_offered else self.spelling(rest, name)

    def absolute(self, leaf: Leaf) -> Path:
        scope, path = leaf.use.scope, self.written(leaf)
        if path[0] in ANCHORS:
            return anchored(self.crate.module_of(scope).path, path)
        if len(path) == 1 and self.macro_at(scope, leaf.use.head, path[0]):
            return (*self.crate.module_of(scope).path, leaf.name or path[0])
        self._open.add(leaf)
        self._known, known = {}, self._known  # What is known was worked out with this import in view.
        found = self.lookup(scope, path[0], "type")
        self._known = known
        start = self.spelling(found[0], path[0]) if found else path[:1] if path[0] else ()
        self._open.discard(leaf)
        return start + path[1:]

    def reached_by_globs(self, scope: Scope) -> Iterator[tuple[tuple[Leaf, ...], Scope | None]]:
        """Each scope whose names come here by globs, with those globs. None stands for one that cannot be read."""
        pending: list[tuple[tuple[Leaf, ...], Scope]] = [((), around) for around in outwards(scope)]
        seen = {around for _, around in pending}
        for trail, importer in pending:
            for glob in self._globs.get(importer, ()):
                if trail and not self.crate.sees(self.crate.module_of(trail[-1].use.scope), glob.use):
                    continue
                for source, _ in self.imported(glob, "type"):
                    if not isinstance(source, Item):
                        yield (*trail, glob), None
                        continue
                    for module in self.crate.modules_of.get(source, ()):
                        if module.scope not in seen:
                            seen.add(module.scope)
                            pending.append(((*trail, glob), module.scope))
                            yield pending[-1]

    def macro_at(self, scope: Scope, position: int, name: str) -> Item | None:
        """The last `macro_rules!` of this name above a place, in its own module or one that lends it."""
        if name not in self.macros:
            return None
        around: set[Scope] = set()
        module: Module | None = self.crate.module_of(scope)
        here = (*self.crate.module_of(scope).order, position)
        around.update(outwards(scope))
        while module:
            around.add(module.scope)
            module = module.parent
        seen = [macro for macro in self.macros[name] if self._order(macro) < here and self._extent(macro) in around]
        return max(seen, key=self._order, default=None)

    def _order(self, macro: Item) -> tuple[int, ...]:
        return (*self.crate.module_of(macro.scope).order, macro.head)

    def _extent(self, macro: Item) -> Scope:
        module = self.crate.module_of(macro.scope)
        while module.parent and "macro_use" in module.attributes:
            module = module.parent
        return module.scope if macro.scope.is_module else macro.scope

    def exposed(self) -> set[Scope]:
        """The modules whose `pub` items other crates can name."""
        pending = [self.crate.root.scope] if self.crate.is_library else []
        for scope in pending:
            leaves = (leaf for use in scope.uses if use.visibility == "pub" for leaf in use.leaves)
            targets = [to.target for leaf in leaves for to in self.imported(leaf, "type")]
            for target in (*targets, *(item for item in scope.items if item.visibility == "pub")):
                modules = self.crate.modules_of.get(target, ()) if isinstance(target, Item) else ()
                pending += [module.scope for module in modules if module.scope not in pending]
        return set(pending)


def outwards(scope: Scope) -> Iterator[Scope]:
    """A scope and the blocks around it, up to its module."""
    yield scope
    while not scope.is_module and scope.parent is not None:
        scope = scope.parent
        yield scope
