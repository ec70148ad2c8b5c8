"""The traits in scope at a place. A method call needs its trait's import, though it never names the trait."""

from typing import NamedTuple

from m1nd_lab.editing.moving.rust.names import Found, Names, outwards
from m1nd_lab.languages.rust.crates import STANDARD_CRATES
from m1nd_lab.languages.rust.outline import Item, Scope, Touch
from m1nd_lab.languages.rust.standard import methods_of_standard


class Trait(NamedTuple):
    """`methods` is None for something of another crate that may be a trait."""

    name: str
    found: Found
    methods: frozenset[str] | None

    def may_give(self, touch: Touch) -> bool:
        return touch.kind != "field" and (self.methods is None or touch.name in self.methods)


def traits_in(names: Names, scope: Scope) -> list[Trait]:
    traits = []
    holders = [*outwards(scope), *(reached for _, reached in names.reached_by_globs(scope) if reached)]
    declared = [item.name for holder in holders for item in holder.items if item.kind == "trait"]
    imported = [leaf.name for holder in holders for use in holder.uses for leaf in use.leaves if leaf.name]
    for name in dict.fromkeys(declared + imported):
        for found in (found for around in outwards(scope) for found in names.member(around, name, "type")):
            methods = _methods(names, found)
            if methods is None or methods:
                traits.append(Trait(name, found, methods))
    return traits


def _methods(names: Names, found: Found) -> frozenset[str] | None:
    target = found.target
    if isinstance(target, Item):
        return frozenset(member.name for member in target.members if target.kind == "trait")
    name, leaf = target[-1], found.trail[-1]
    if not name[:1].isupper() or name.isupper() or target[-2:] in (("io", "Error"), ("fmt", "Error")):
        return frozenset()
    if target[0] in STANDARD_CRATES:
        return methods_of_standard(name)
    for mention in names.crate.module_of(leaf.use.scope).outline.mentions:
        first, *rest = mention.path
        is_type = not rest or rest[0] == "new" or rest[0][0].isupper()
        if first == leaf.name and mention.role == "code" and mention.namespace != "macro" and is_type:
            return frozenset()
    return None
