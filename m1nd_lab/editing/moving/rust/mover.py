"""Plans the move of a Rust function. Nothing is compiled, so the receipt says what was not checked."""

import re
from collections.abc import Iterator, Mapping

from m1nd_lab.editing.moving import refusals
from m1nd_lab.editing.moving.move import Move, Moved, Unresolved
from m1nd_lab.editing.moving.rust.access import Access
from m1nd_lab.editing.moving.rust.changes import Changes, Import, cfg
from m1nd_lab.editing.moving.rust.names import Names
from m1nd_lab.editing.moving.rust.needs import Needs
from m1nd_lab.editing.moving.rust.references import References
from m1nd_lab.editing.moving.rust.referrers import Referrers
from m1nd_lab.editing.moving.rust.site import Site
from m1nd_lab.editing.moving.rust.unused import usage_of, without_unused
from m1nd_lab.languages.rust.outline import Item, Outline
from m1nd_lab.languages.rust.outlining import outline_of

_ROUNDS_OF_TIDYING = 3  # An import that goes may have been the last user of another.
_PLACE_MACROS = ("module_path", "file")


def move_rust(move: Move) -> Moved:
    site = Site(move)
    changes = Changes(site.crate)
    access = Access(site.references, changes, site.source, site.moved)
    referrers, needs = Referrers(site, changes, access), Needs(site, changes, access)
    _carry_attributes(site, changes)
    referrers.redirect()
    imports = needs.carry()
    texts, after = _tidied(site, changes.texts(site.moved, site.dest.scope, site.position))
    return Moved(
        texts=texts,
        source_module=site.source.name,
        dest_module=site.dest.name,
        deps_travelled=list(dict.fromkeys(_label(item) for item in site.moved if item not in site.functions)),
        deps_shared=[access.shared[name] for name in sorted(access.shared)],
        imports_carried=sorted({str(new) for new in imports if not _is_listed(new, site, access)}),
        referencing_files=sorted({file for file, _ in referrers.rewritten} - {move.source, move.dest}),
        refs_rewritten=len(referrers.rewritten),
        refs_unresolved=sorted(set(_unresolved(site, after)), key=lambda one: (one.file_path, one.line, one.kind)),
        source_back_imported=referrers.is_back_imported,
        moved_visibility_bumped=referrers.new_visibility is not None and site.functions[0].visibility != "pub",
        rustfmt="not run",
        gaps=list(_gaps(site, referrers, needs)),
    )


def _is_listed(new: Import, site: Site, access: Access) -> bool:
    """What comes from the source is among the shared dependencies."""
    return new.path[:-1] == site.source.path and not access.shared.keys().isdisjoint((new.name, f"{new.name}!"))


def _label(item: Item) -> str:
    return f"{item.name}!" if item.kind == "macro" else item.name


def _carry_attributes(site: Site, changes: Changes) -> None:
    """What the source's module gave its items, and the destination's does not: conditions, and allowed lints."""
    source, dest = site.source, site.dest
    conditions = tuple(one for one in source.conditions if one not in dest.conditions)
    levels = dest.lint_levels
    allowed = [lint for lint, level in source.lint_levels.items() if level == "allow" and levels.get(lint) != "allow"]
    for item in site.moved:
        is_unsafe = re.search(r"\bunsafe\s*(\{|fn|extern)", source.outline.text[item.head : item.end])
        if is_unsafe and levels.get("unsafe_code") == "forbid":
            reason = f"{item.name} has unsafe code, which {dest.name} forbids."
            raise refusals.unsafe(reason, "Choose another module.", source.file, source.outline.line_at(item.head))
        lints = [lint for lint in allowed if dest.denies(lint) and levels.get(lint) != "forbid"]
        lints = [lint for lint in lints if lint != "unsafe_code" or is_unsafe]
        for attribute in (*cfg(conditions), *([f"allow({', '.join(lints)})"] if lints else [])):
            if attribute not in item.attributes:
                changes.add_attribute(item, attribute)


def _tidied(site: Site, changed: Mapping[str, str]) -> tuple[dict[str, str], References]:
    before, texts = usage_of(site.references), dict(changed)
    outlines: dict[str, Outline] = {}

    def outline_at(file: str) -> Outline | None:
        return outlines.get(file) or site.outline_at(file)

    for left in reversed(range(_ROUNDS_OF_TIDYING + 1)):
        outlines |= {file: outline_of(texts[file]) for file in changed}
        after = References(Names(site.crate.reread(outline_at)))
        if not left or not (changed := without_unused(before, after)):
            break
        texts |= changed
    for file, outline in outlines.items():
        if outline.error_line:
            raise refusals.unparsed(file, site.crate.files[file].outline.error_line or outline.error_line)
    return texts, after


def _unresolved(site: Site, after: References) -> Iterator[Unresolved]:
    name = site.functions[0].name
    in_string = re.compile(rf"^{re.escape(name)}$|::{re.escape(name)}\b")
    old_path = re.compile(rf"//.*\b{site.source.path[-1]}::{re.escape(name)}\b")
    source = after.crate.files[site.source.file]
    is_offered = any(function.visibility for function in site.functions)
    for file, module in after.crate.files.items():
        outline = module.outline
        places = [(one.start, "string") for one in outline.strings if in_string.search(one.name)]
        places += [(found.start(), "comment") for found in old_path.finditer(outline.text)]
        understood = {one.written for one in after.in_file[file] if len(one.steps) == len(one.path)}
        is_named = name in outline.text
        if is_named:
            understood |= {one.written for one in after.all if one.template and len(one.steps) == len(one.path)}
        for mention in outline.mentions if is_named else ():
            if mention.role == "token" and mention.path[-1] == name and mention not in understood:
                places.append((mention.start, "macro"))
        for leaf in (leaf for scope in outline.scopes for use in scope.uses for leaf in use.leaves if not leaf.name):
            is_seen = is_offered or after.crate.module_of(leaf.use.scope).path[: len(source.path)] == source.path
            is_of_source = any(to.target is source.declaration for to in after.names.imported(leaf, "type"))
            if is_seen and is_of_source and (file != source.file or leaf.use.visibility):
                places.append((leaf.use.head, "wildcard import"))
        for position, kind in places:
            line = outline.line_at(position)
            yield Unresolved(file, line, kind, outline.text.split("\n")[line - 1].strip()[:160])


def _gaps(site: Site, referrers: Referrers, needs: Needs) -> Iterator[str]:
    name = site.functions[0].name
    yield "Names that macros put together cannot be seen. Run cargo check --tests."
    if referrers.keeps_old_path:
        yield f"{site.source.name}::{name} is public, so a `pub use` keeps that path."
    elif referrers.new_visibility and site.functions[0].visibility == "pub":
        yield f"{name} is now pub(crate), since `pub` in {site.dest.name} would add it to the public API."
    for macro in _PLACE_MACROS:
        if any(one.path == (macro,) and getattr(one.written, "namespace", "") == "macro" for one in needs.used):
            yield f"{macro}!() in the moved code now gives the destination."
