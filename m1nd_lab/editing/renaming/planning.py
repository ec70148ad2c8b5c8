"""From a symbol and a new name to a checked plan."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from m1nd_lab.editing.plans import FileEdit, Plan, edit_of, plan_of, writable_place
from m1nd_lab.editing.renaming.certain import Chosen, Uses, certain_places
from m1nd_lab.editing.renaming.clashes import Clashes, clash
from m1nd_lab.editing.renaming.comparing import Difference, differences, reshaped_files
from m1nd_lab.editing.renaming.family import family_of
from m1nd_lab.editing.renaming.hazards import Unrenamable, doubts_about, require_free, require_valid
from m1nd_lab.editing.renaming.possible import PossibleSite, possible_sites
from m1nd_lab.editing.renaming.sources import sources_with
from m1nd_lab.editing.writer import require_writable
from m1nd_lab.graph.model import TYPE_KINDS
from m1nd_lab.indexing.update import Progress
from m1nd_lab.indexing.versions import Version
from m1nd_lab.languages.language import folder_of

MOST_OCCURRENCES = 100_000


@dataclass(frozen=True)
class Renaming:
    """`differences` are the edges that would not be the same under the new name. `moved` maps old paths to new."""

    plan: Plan
    uses: Uses
    rewritten: int
    included: int
    possible: list[PossibleSite]
    differences: list[Difference]
    doubts: list[str]
    moved: dict[str, str]


class UnknownSites(Exception):
    def __init__(self, site_ids: list[str]) -> None:
        super().__init__(site_ids)
        self.site_ids = site_ids


def plan_renaming(version: Version, node: int, new_name: str, included: Sequence[str], progress: Progress) -> Renaming:
    """Raises `Unrenamable` and `UnknownSites`."""
    symbol = version.snapshot.nodes[node]
    require_valid(symbol, new_name)
    uses, asked = _uses_of(version, node, included)
    clashes = Clashes(version, uses, new_name)
    clashes.refuse_definitions()
    chosen, independent = certain_places(version, uses, new_name, progress)
    certain = sum(map(len, chosen.values()))
    for path, places in asked.items():
        chosen.setdefault(path, set()).update(places)
    clashes.refuse_bindings(chosen)
    edits = [
        edit_of(writable_place(version.roots, path), source.renamed(chosen[path], new_name), source.data)
        for path, source in uses.sources.items()
        if chosen.get(path)
    ]
    if not edits:
        raise Unrenamable("nothing_to_change", f"No code spells {symbol.name}.", "Edit it with edit_preview.")
    for edit in edits:
        require_writable(edit)
    found = _checked(version, edits, new_name, progress)
    clashes.refuse_captures(found, chosen)
    moved = dict(_moves(version, uses, new_name))
    edits = [part for edit in edits for part in _with_move(version, edit, moved.get(edit.path))]
    plan, total = plan_of(f"Renaming {symbol.qualname} to {new_name}", edits), sum(map(len, chosen.values()))
    possible, doubts = possible_sites(uses, chosen, independent), list(doubts_about(version, uses, new_name))
    return Renaming(plan, uses, total, total - certain, possible, found, doubts, moved)


def _uses_of(version: Version, node: int, included: Sequence[str]) -> tuple[Uses, Chosen]:
    """An included definition brings its own family and uses with it."""
    snapshot = version.snapshot
    family = family_of(snapshot, [node])
    require_free(snapshot, family)
    sources = sources_with(version, snapshot.nodes[node].name, snapshot.files)
    if sum(len(source.found) for source in sources.values()) > MOST_OCCURRENCES:
        reason = f"The name is written more than {MOST_OCCURRENCES:,} times."
        raise Unrenamable("limit_reached", reason, "Ingest a smaller root.")
    wanted = set(included)
    asked = {
        path: {place for place, site_id in source.site_ids.items() if site_id in wanted}
        for path, source in (sources.items() if wanted else ())
    }
    if unknown := wanted - {sources[path].site_ids[place] for path, places in asked.items() for place in places}:
        raise UnknownSites(sorted(unknown))
    uses = Uses(snapshot, family, node, sources)
    if joined := [other for (path, place), other in uses.defined.items() if place in asked.get(path, ())]:
        uses = Uses(snapshot, family_of(snapshot, [node, *joined]), node, sources)
    for member in (snapshot.nodes[member] for member in uses.family if uses.definitions[member] is None):
        reason = f"{member.qualname} is not defined by a name in plain code, at {member.file_path}:{member.line}."
        raise Unrenamable("not_renamable", reason, "Edit it with edit_preview.", (member.file_path, member.line))
    return uses, asked


def _checked(version: Version, edits: list[FileEdit], new_name: str, progress: Progress) -> list[Difference]:
    """Lay the very bytes that would be written on the graph."""
    before, after = version.snapshot, version.with_files({edit.path: edit.new for edit in edits}, progress).snapshot
    for edit in edits:
        problem = after.files[edit.path].problem if edit.path in after.files else "it is unreadable"
        if problem and not before.files[edit.path].problem:
            reason = f"With {new_name!r}, {edit.path} would not parse: {problem}."
            raise Unrenamable("invalid_name", reason, "Choose another name, or include fewer sites.")
    for path in reshaped_files(before, after):
        raise clash(f"With {new_name}, definitions would merge or split", path, 1)
    return differences(before, after)


def _moves(version: Version, uses: Uses, new_name: str) -> Iterator[tuple[str, str]]:
    """Java keeps a type in the file of its name."""
    for symbol in (version.snapshot.nodes[node] for node in uses.family):
        folder = folder_of(symbol.file_path)
        if symbol.kind in TYPE_KINDS and symbol.parent == 0 and symbol.file_path == f"{folder}{symbol.name}.java":
            yield symbol.file_path, f"{folder}{new_name}.java"


def _with_move(version: Version, edit: FileEdit, new_path: str | None) -> list[FileEdit]:
    if new_path is None:
        return [edit]
    place = writable_place(version.roots, new_path)
    if place.absolute.exists():
        raise Unrenamable("name_clash", f"Its file would be {new_path}, which exists.", "Choose another name.")
    mode = stat.S_IMODE(os.stat(edit.file).st_mode)
    arrival = FileEdit(place.path, str(place.absolute), None, edit.new, mode)
    return [FileEdit(edit.path, edit.file, edit.old, None, mode), arrival]
