"""The places that are left, unless they certainly mean something else."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, get_args

from m1nd_lab.analysis.possible import outside_methods
from m1nd_lab.editing.renaming.certain import NAMING, Chosen, Uses
from m1nd_lab.editing.renaming.comparing import Line, open_lines
from m1nd_lab.editing.renaming.sources import Source
from m1nd_lab.graph.model import Doubt, Relation, Trait
from m1nd_lab.graph.roles import FILE_ROLES, file_roles
from m1nd_lab.languages.name_rules import NAME_RULES
from m1nd_lab.languages.occurrences import Occurrence, Role
from m1nd_lab.source.decoding import is_notebook
from m1nd_lab.store.record import Record

# In the order of their rank.
SiteKind = Literal["unresolved", "code", "notebook", "namesake", "string", "template", "comment", "document"]
CODE_KINDS = ("unresolved", "code", "notebook", "namesake")
_DOCUMENTS = (".md", ".markdown", ".rst", ".txt", ".adoc", ".po", ".pot")
_SHOWN_CHARACTERS = 120


class PossibleSite(Record, frozen=True):
    """`column` counts from 1. A `template` is any other file: markup, settings, or code in another language."""

    site_id: str
    file_path: str
    line: int
    column: int
    kind: SiteKind
    text: str


def possible_sites(uses: Uses, chosen: Chosen, independent: set[Line]) -> list[PossibleSite]:
    """Code first, and product code before the rest. `independent` lines reach the symbol under a name of their own."""
    sorter, roles = _Sorter(uses, independent), file_roles(uses.snapshot)
    sites = [
        PossibleSite(source.site_ids[place], path, place.line, place.column + 1, kind, _excerpt(source, place))
        for path, source in uses.sources.items()
        for place, kind in sorter.left_in(source, chosen.get(path, set()))
    ]
    return sorted(sites, key=lambda s: (get_args(SiteKind).index(s.kind), FILE_ROLES.index(roles[s.file_path])))


class _Sorter:
    def __init__(self, uses: Uses, independent: set[Line]) -> None:
        snapshot, symbol = uses.snapshot, uses.symbol
        self._uses, self._independent, self._rules = uses, independent, NAME_RULES[symbol.language]
        self._open = open_lines(snapshot, symbol.name, *Doubt)
        traits = [snapshot.nodes[node].traits for node in uses.family]
        self._is_data = any(own & (Trait.PROPERTY | Trait.SETTER) for own in traits)
        # Such as a pytest fixture, which a parameter asks for by name.
        self._is_injected = symbol.language == "python" and not self._is_data and "fixture" in self._head()
        implemented = {name for node in uses.family for name in outside_methods(snapshot, node)}
        sites = snapshot.outside_type_sites
        calls = sites[sites["relation"] == Relation.CALLS][["source", "name", "line"]].tolist()
        self._elsewhere = uses.other_lines + Counter(
            (snapshot.nodes[source].file_path, line)
            for source, key, line in calls
            if (name := snapshot.open_names[key]).endswith(f".{symbol.name}") and name not in implemented
        )

    def left_in(self, source: Source, chosen: set[Occurrence]) -> Iterator[tuple[Occurrence, SiteKind]]:
        in_code: dict[int, list[Occurrence]] = defaultdict(list)
        for place in source.found:
            if place in chosen or place.role is Role.PATH:
                continue
            if place.role in (Role.COMMENT, Role.STRING):
                yield place, "comment" if place.role is Role.COMMENT else "string"
            elif is_notebook(source.path):
                yield place, "notebook"
            elif not self._uses.is_code(source):
                if place.role is not Role.LOCAL:
                    yield place, _kind_of_text(source)
            elif (node := self._uses.defined.get((source.path, place))) is not None:
                if self._may_stand_in(node):
                    yield place, "namesake"
            elif self._may_mean_it(source, place):
                in_code[place.line].append(place)
        for number, places in in_code.items():
            line = source.path, number
            if self._open[line]:
                yield from ((place, "unresolved") for place in places)
            elif self._elsewhere[line] + (line in self._independent) < len(places):
                yield from ((place, "code") for place in places)

    def _head(self) -> str:
        symbol = self._uses.symbol
        return "\n".join(self._uses.sources[symbol.file_path].text.split("\n")[symbol.line_start - 1 : symbol.line - 1])

    def _may_stand_in(self, node: int) -> bool:
        """Whether the objects of another type may be passed where the symbol's are, with nothing to declare it."""
        uses, other = self._uses, self._uses.snapshot.nodes[node]
        if not uses.is_member:
            return (
                other.language in ("c", "cpp") and not other.traits & Trait.MEMBER and "static " not in other.signature
            )
        if self._rules.is_duck_typed:
            return bool(other.traits & Trait.MEMBER) or other.parent > 0
        if not other.traits & Trait.MEMBER:
            return False
        if other.language == "cpp":  # Templates take any type.
            return True
        is_required = any(uses.snapshot.nodes[one].traits & Trait.ABSTRACT for one in (node, *uses.family))
        is_unplaced = bool(other.traits & Trait.OVERRIDING) and not uses.snapshot.related(node, Relation.OVERRIDES)
        return is_unplaced or (
            is_required and (other.language in ("go", "rust", "swift") or uses.snapshot.owner(node) is None)
        )

    def _may_mean_it(self, source: Source, place: Occurrence) -> bool:
        uses, rules, role = self._uses, self._rules, place.role
        if role is Role.LOCAL:
            return self._is_injected
        if role is Role.KEY:
            return source.language != "python" or self._is_data
        if uses.is_member and rules.needs_receiver and role in (Role.BARE, Role.EXPORT):
            return role is Role.BARE and self._may_be_unqualified(source, place)
        fields = {"java": NAMING, "rust": (Role.MEMBER, Role.DECLARED)}.get(source.language, ())
        if uses.symbol.kind == "function" and role in fields and not place.is_called:
            return place.is_imported or source.text[: place.offset].rstrip().endswith(("::", "fn"))
        return True

    def _may_be_unqualified(self, source: Source, place: Occurrence) -> bool:
        """A class body names its members alone, and so do patterns, macros and PHP's trait rules."""
        snapshot = self._uses.snapshot
        holder = snapshot.nodes[snapshot.innermost(source.path, place.line)]
        if source.language == "python":
            return holder.kind == "class" or place.line <= holder.line or self._open[source.path, place.line] > 0
        return source.language != "go" and not place.is_imported and not (place.is_called and source.language != "rust")


def _kind_of_text(source: Source) -> SiteKind:
    name = source.path.rpartition("/")[2].lower()
    if source.text.startswith("#!") and source.language == "text" and not name.endswith(_DOCUMENTS):
        return "code"  # A script, which the graph does not parse without an extension.
    return "document" if name.endswith(_DOCUMENTS) or "." not in name else "template"


def _excerpt(source: Source, place: Occurrence) -> str:
    line, column = source.line_around(place), min(place.column, 500)
    if len(line.strip()) <= _SHOWN_CHARACTERS:
        return line.strip()
    start = max(0, column - _SHOWN_CHARACTERS // 2)
    return "…" * bool(line[:start].strip()) + line[start : start + _SHOWN_CHARACTERS].strip() + "…"
