"""Removes the imports that a move leaves without a user, by comparing the crate before and after."""

from collections import defaultdict
from typing import NamedTuple

from m1nd_lab.editing.moving.rust.changes import ALLOW_UNUSED, Changes, cfg
from m1nd_lab.editing.moving.rust.crate import Crate, Path
from m1nd_lab.editing.moving.rust.references import References, shared_conditions
from m1nd_lab.editing.moving.rust.traits import Trait, traits_in
from m1nd_lab.languages.rust.outline import Conditions, Leaf, Scope
from m1nd_lab.languages.rust.standard import PRELUDE, PRIMITIVE

_Key = tuple[str, Path, Path, str | None]


class _User(NamedTuple):
    conditions: Conditions
    is_certain: bool


Usage = dict[_Key, list[_User]]


def usage_of(references: References) -> Usage:
    """Who uses each import. A call of a method that bears the name of a trait's counts, though not for certain."""
    names, crate = references.names, references.crate
    usage: Usage = defaultdict(list)
    traits: dict[Scope, list[Trait]] = {}
    globs = {scope: list(names.reached_by_globs(scope)) for scope in crate.scopes()}

    def count(trail: tuple[Leaf, ...], user: _User) -> None:
        for leaf in trail:
            usage[_key(crate, leaf)].append(user)

    for one in references.all:
        conditions, first = one.module.file_conditions + one.conditions, one.path[0]
        for found in (found for step in one.steps for found in step):
            count(found.trail, _User(conditions, True))
        if not (
            one.steps or one.macro or first in PRELUDE or first in crate.other_crates or PRIMITIVE.fullmatch(first)
        ):
            for trail, reached in globs[one.scope]:
                if reached is None or first in reached.macro_tokens:
                    count(trail, _User(conditions, False))
    for file, touches in references.touches.items():
        for touch in touches:
            if touch.scope not in traits:
                traits[touch.scope] = traits_in(names, touch.scope)
            user = _User(crate.files[file].file_conditions + touch.conditions, False)
            trails = [trait.found.trail for trait in traits[touch.scope] if trait.may_give(touch)]
            for trail in trails + [trail for trail, reached in globs[touch.scope] if reached is None]:
                count(trail, user)
    return usage


def without_unused(before: Usage, references: References) -> dict[str, str]:
    """An import that only code under some `cfg` still uses is put under it too."""
    crate, after, changes = references.crate, usage_of(references), Changes(references.crate)
    for use in (use for scope in crate.scopes() for use in scope.uses if use.visibility != "pub"):
        module = crate.module_of(use.scope)
        for leaf in use.leaves:
            old, new = before.get(_key(crate, leaf), []), after.get(_key(crate, leaf), [])
            if not old or old == new or ALLOW_UNUSED in use.attributes:
                continue
            if not new:
                changes.drop(leaf)
                continue
            held = {*module.conditions, *use.conditions, *shared_conditions([user.conditions for user in old])}
            added = cfg(tuple(one for one in shared_conditions([user.conditions for user in new]) if one not in held))
            is_doubtful = not any(user.is_certain and {*user.conditions} <= held for user in new) and not added
            if is_doubtful and len(new) < len(old) and module.denies("unused", "unused_imports"):
                added = (ALLOW_UNUSED,)
            if added:
                changes.respell(leaf, leaf.path, added)
    return changes.texts()


def _key(crate: Crate, leaf: Leaf) -> _Key:
    module = crate.module_of(leaf.use.scope)
    return module.file, module.path, leaf.path, leaf.name
