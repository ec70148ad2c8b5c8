"""Code that cannot be made to compile elsewhere, because what it needs is declared where no edit can reach."""

import re
from collections.abc import Sequence

from m1nd_lab.editing.moving import refusals
from m1nd_lab.editing.moving.rust.references import Reference
from m1nd_lab.editing.moving.rust.site import Site
from m1nd_lab.languages.rust.outline import Touch

_DECLARED = re.compile(r"(\bpub\b[^;{}]*?|\$\w+\s+)?\b(?:fn|const)\s+(\$?\w+)\s*[(<:]")
_TRAIT = re.compile(r"\btrait\b|\bimpl\b[^{]*\bfor\b")


def check_declarations(site: Site) -> None:
    source = site.source
    for scope in source.outline.scopes:
        if scope.parent is None or not any(item.holds(scope.start) for item in site.moved):
            continue
        for item in scope.items:
            is_for_outer_type = item.kind == "impl" and not item.trait and not site.names.bound(scope, item.name)
            if item.kind == "module" or is_for_outer_type:
                what = f"members of {item.name}" if is_for_outer_type else "a module"
                reason = f"{site.move.symbol} declares {what}, which would then belong to {site.dest.name}."
                hint = "Take that out of the function first."
                raise refusals.unsafe(reason, hint, source.file, source.outline.line_at(item.head))


def check_generated(site: Site, used: Sequence[Reference], touches: Sequence[Touch]) -> None:
    """Functions and methods that a `macro_rules!` of the crate declares can be neither resolved nor widened."""
    unbound = {one.path[0] for one in used if not one.steps and not one.macro}
    touched = {touch.name for touch in touches if touch.kind != "field"}
    for call in site.references.all:
        home = call.module.path
        if not call.macro or site.source.path[: len(home)] != home:
            continue
        if any(item.holds(call.site) for item in call.scope.items if item.kind != "impl") or not call.scope.is_module:
            continue
        template = site.crate.module_of(call.macro.scope).outline.text[call.macro.head : call.macro.end]
        is_out_of_sight = site.dest.path[: len(home)] != home and not _TRAIT.search(template)
        for visibility, name in _DECLARED.findall(template):
            names = call.scope.macro_tokens if name.startswith("$") else {name}
            lost = names & (unbound | touched if is_out_of_sight and not visibility else unbound)
            if lost := {one for one in lost if re.search(rf"\b{one}\s*(\(|::<)", _moved_text(site)) or one.isupper()}:
                reason = f"{site.move.symbol} uses {min(lost)}, which {call.macro.name}! declares."
                hint = "Declare it outside the macro, or move the function with apply_batch."
                raise refusals.unsafe(reason, hint, call.module.file, call.line)


def _moved_text(site: Site) -> str:
    return "".join(site.source.outline.text[item.head : item.end] for item in site.moved)
