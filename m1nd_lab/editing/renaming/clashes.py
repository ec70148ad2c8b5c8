"""Whether the new name is taken in any scope that a rename touches."""

import re
from collections.abc import Iterator, Sequence

from m1nd_lab.editing.renaming.certain import Chosen, Uses
from m1nd_lab.editing.renaming.comparing import Difference
from m1nd_lab.editing.renaming.family import kin_of, namesakes_of, share_a_scope
from m1nd_lab.editing.renaming.hazards import Unrenamable
from m1nd_lab.editing.renaming.sources import Source, sources_with
from m1nd_lab.graph.model import Node
from m1nd_lab.indexing.versions import Version
from m1nd_lab.languages.language import folder_of
from m1nd_lab.languages.name_rules import NAME_RULES
from m1nd_lab.languages.occurrences import Occurrence, Role

_IN_SLOTS = re.compile(r"""\b__slots__\s*=[^)\]}=]*["']\Z""")
_LONGEST_SLOTS = 2000  # Characters.


def clash(reason: str, path: str, line: int) -> Unrenamable:
    return Unrenamable("name_clash", f"{reason}, at {path}:{line}.", "Choose another name.", (path, line))


class Clashes:
    def __init__(self, version: Version, uses: Uses, new_name: str) -> None:
        self._version, self._uses, self._name = version, uses, new_name
        self._kin = kin_of(uses.snapshot, uses.family if uses.is_member else ())

    def refuse_definitions(self) -> None:
        snapshot, uses = self._uses.snapshot, self._uses
        for node in namesakes_of(snapshot, self._name, uses.symbol.language):
            if snapshot.owner(node) in self._kin or any(share_a_scope(snapshot, own, node) for own in uses.family):
                taken = snapshot.nodes[node]
                raise clash(f"{taken.qualname} exists already", taken.file_path, taken.line)

    def refuse_bindings(self, chosen: Chosen) -> None:
        """Variables, fields, parameters and imports are no nodes, so the syntax is asked."""
        snapshot, uses = self._uses.snapshot, self._uses
        paths = {path for path, places in chosen.items() if places}
        if uses.symbol.language == "go":
            home = folder_of(uses.symbol.file_path)
            self._refuse_hiding(paths, home)
            paths |= {path for path in snapshot.files if folder_of(path) == home}
        if uses.symbol.language == "python" and not uses.is_member:
            self._refuse_submodules(chosen)
        paths |= {snapshot.nodes[node].file_path for node in self._kin}
        for path, source in sources_with(self._version, self._name, sorted(paths)).items():
            for place, reason in self._taken(source, chosen.get(path, set())) if uses.is_code(source) else ():
                raise clash(reason, path, place.line)

    def refuse_captures(self, found: Sequence[Difference], chosen: Chosen) -> None:
        """A use of the new name that now leads elsewhere, or a renamed use that leads to another symbol."""
        snapshot, uses = self._uses.snapshot, self._uses
        spelled = sources_with(self._version, self._name, sorted({difference.path for difference in found}))
        for path, line, target, _, is_lost in found:
            had_name = path in spelled and any(place.line == line for place in spelled[path].found)
            is_rival = snapshot.nodes[target].name == self._name
            if had_name and (is_rival if is_lost else target in uses.family):
                raise clash(f"{self._name} means something else, which the renamed symbol would hide", path, line)
            if is_rival and not is_lost and any(place.line == line for place in chosen.get(path, ())):
                raise clash(f"The renamed use would mean {snapshot.nodes[target].qualname}", path, line)

    def _refuse_submodules(self, chosen: Chosen) -> None:
        """Importing a module binds its name in its package, over whatever had that name."""
        snapshot, uses = self._uses.snapshot, self._uses
        home = uses.symbol.file_path
        stars = snapshot.incoming.of(snapshot.in_file(home)[0]).tolist()
        binders = {path for path, places in chosen.items() if any(p.role is not Role.MEMBER for p in places)}
        binders |= {path for path in map(snapshot.path_of, stars) if b"import *" in (self._version.data(path) or b"")}
        for path in sorted(binders) if uses.symbol.parent == 0 else ():
            if path.rpartition("/")[2] in ("__init__.py", "__init__.pyi"):
                starts = tuple(f"{folder_of(path)}{self._name}{end}" for end in (".py", "/"))
                for module in (file for file in snapshot.files if file.startswith(starts) and ".py" in file):
                    raise clash(f"{self._name} is a module of the package that holds the name", module, 1)

    def _refuse_hiding(self, paths: set[str], home: str) -> None:
        outside = sorted(path for path in paths if folder_of(path) != home and path.endswith(".go"))
        if outside and not self._name[0].isupper() and self._uses.symbol.name[0].isupper():
            reason = f"{self._name!r} would not be exported, and {outside[0]} is in another package."
            raise Unrenamable("invalid_name", reason, "Start the name with a capital.")

    def _taken(self, source: Source, renamed: set[Occurrence]) -> Iterator[tuple[Occurrence, str]]:
        snapshot, uses, rules = self._uses.snapshot, self._uses, NAME_RULES[source.language]
        alone = [place for place in renamed if place.role in (Role.BARE, Role.SHORTHAND)]
        is_bound = bool(alone) or any(place.role is not Role.MEMBER or place.is_imported for place in renamed)
        is_bound |= source.language == "go" and folder_of(source.path) == folder_of(uses.symbol.file_path)
        is_nested = uses.symbol.parent > 0 and not uses.is_member
        for place in source.found:
            holder = snapshot.innermost(source.path, place.line)
            if place.role is Role.LOCAL:
                hidden = [use for use in alone if place.reach[0] <= use.line <= place.reach[1]]
                if any(not (use.is_called and rules.calls_apart) for use in hidden):
                    yield place, f"A local variable or parameter {self._name} would hide it"
            elif uses.is_member:
                is_field = place.role is Role.DECLARED and holder in self._kin
                is_field |= place.role is Role.STRING and holder in self._kin and _is_slot(source, place)
                is_field |= place.is_on_self and snapshot.owner(holder) in self._kin
                if is_field and (place.is_called or not rules.methods_apart):
                    yield place, f"Its type has a member {self._name} already"
            elif is_bound and not is_nested:
                is_global = place.role in (Role.DECLARED, Role.PROTOTYPE) and snapshot.nodes[holder].parent < 0
                is_last = not source.text[place.offset + len(self._name) :].lstrip().startswith((".", "::", "as "))
                if is_global or (
                    place.is_imported and place.role in (Role.BARE, Role.MEMBER, Role.DECLARED) and is_last
                ):
                    yield place, f"{self._name} is declared or imported already"
                elif place.role is Role.PATH and source.language in ("python", "go") and self._binds(source, place):
                    yield place, f"{self._name} is imported already"
                elif place.role is Role.BARE and place.is_called and rules.needs_receiver:
                    yield place, f"{self._name} means something else, which the renamed symbol would hide"
                elif place.role is Role.BARE and _is_global(source, place, snapshot.nodes[holder]):
                    yield place, f"{self._name} is a global name already"

    def _binds(self, source: Source, place: Occurrence) -> bool:
        """Whether the name of an imported module is the one that the file knows it by."""
        line = source.line_around(place).strip()
        if source.language == "go":
            return line.removeprefix("import ").startswith('"') and line.endswith(f'{self._name}"')
        return line.startswith("import ") and " as " not in line and f".{self._name}" not in line


def _is_slot(source: Source, place: Occurrence) -> bool:
    return bool(_IN_SLOTS.search(source.text, max(0, place.offset - _LONGEST_SLOTS), place.offset))


def _is_global(source: Source, place: Occurrence, holder: Node) -> bool:
    """A loop, a `with` or a pattern binds a name at the top level with nothing that looks like a declaration."""
    if source.language not in ("python", "javascript", "typescript") or place.is_imported:
        return False
    is_local = any(other.reach[0] <= place.line <= other.reach[1] for other in source.found)
    return (holder.parent < 0 and not is_local) or source.line_around(place).lstrip().startswith("global ")
