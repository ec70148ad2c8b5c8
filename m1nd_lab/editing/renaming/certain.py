"""The places that certainly mean a symbol.

An edge tells the line of a use, and syntax tells the tokens there. Where that leaves a choice, the resolver decides:
the right tokens are those whose renaming keeps the edges of their line.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import combinations, islice

from m1nd_lab.editing.renaming.comparing import Line, differences, open_lines, reshaped_files
from m1nd_lab.editing.renaming.family import are_akin, namesakes_of
from m1nd_lab.editing.renaming.sources import Source
from m1nd_lab.graph.model import TYPE_KINDS, Doubt, Evidence, Relation, Trait
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.indexing.update import Progress
from m1nd_lab.indexing.versions import Version
from m1nd_lab.languages.occurrences import Occurrence, Role
from m1nd_lab.source.decoding import is_notebook

Chosen = dict[str, set[Occurrence]]
_Choice = tuple[Occurrence, ...]

NAMING = (Role.BARE, Role.MEMBER, Role.SHORTHAND, Role.DECLARED, Role.PROTOTYPE)
_WRITTEN = (Relation.IMPORTS, Relation.CALLS, Relation.REFERENCES, Relation.INHERITS)
_PASSING_ON = re.compile(r"\s*(?:export (?:default \w+;?$|\{)|module\.exports\b|(?:const|let|var) \{.*\} = require\()")
_END_OF_PATTERN = re.compile(r"[^{};]*\}\s*[=):]")
_MOST_CHOICES = 8
_MOST_TRIALS = 12


class Uses:
    """What the graph and the syntax say about each place that spells a family's name."""

    def __init__(self, snapshot: Snapshot, family: list[int], symbol: int, sources: Mapping[str, Source]) -> None:
        self.snapshot, self.family, self.sources = snapshot, family, sources
        self.symbol = found = snapshot.nodes[symbol]
        self.is_member = bool(found.traits & Trait.MEMBER) and found.kind == "function"
        self.others = [node for node in namesakes_of(snapshot, found.name, found.language) if node not in family]
        self.own_lines = edge_lines(snapshot, family)
        self.other_lines = edge_lines(snapshot, self.others)
        self.definitions = {node: self._name_of(node) for node in (*self.others, *family)}
        self.defined = {(snapshot.nodes[n].file_path, place): n for n, place in self.definitions.items() if place}
        has_overloads = len(family) > 1 and found.language not in ("python", "ruby", "javascript")
        self.ambiguous = open_lines(snapshot, found.name, Doubt.AMBIGUOUS) if has_overloads else Counter[Line]()

    def is_code(self, source: Source) -> bool:
        return are_akin(source.language, self.symbol.language) and not is_notebook(source.path)

    def by_syntax(self) -> Chosen:
        """The definitions, and the places that make no edge but can mean nothing else."""
        chosen: Chosen = defaultdict(set)
        for (path, place), node in self.defined.items():
            if node in self.family:
                chosen[path].add(place)
        for path, source in self.sources.items():
            if self.is_code(source):
                chosen[path].update(self._declarations(source))
                chosen[path] |= set(self._of_one_meaning(source, chosen[path]))
        return chosen

    def _name_of(self, node: int) -> Occurrence | None:
        found = self.snapshot.nodes[node]
        source = self.sources.get(found.file_path)
        places = [place for place in source.found if place.role in (*NAMING, Role.KEY, Role.LOCAL)] if source else []
        on_line = [place for place in places if place.line == found.line]
        declared = [place for place in on_line if place.role is Role.DECLARED]
        in_file = self.snapshot.files[found.file_path].nodes[: node - int(self.snapshot.file_of[node])]
        earlier = sum((other.name, other.line) == (found.name, found.line) for other in in_file[1:])
        later = [p for p in places if found.line < p.line <= found.line_end and p.role is Role.DECLARED]
        is_call = [place for place in on_line if place.is_called and found.kind == "function"]
        return next(iter(declared[earlier:] or is_call or on_line or later), None)

    def _declarations(self, source: Source) -> Iterator[Occurrence]:
        """Prototypes, overload signatures, `@name.setter`, and constructors that are no node."""
        snapshot, path = self.snapshot, source.path
        owners = {snapshot.owner(node) for node in self.family} if self.is_member else set()
        types = {node for node in self.family if snapshot.nodes[node].kind in TYPE_KINDS}
        homes = {snapshot.parent(node) for node in self.family}
        for place in source.found:
            if (path, place) in self.defined:
                continue
            holder = snapshot.innermost(path, place.line)
            line, end = source.line_around(place).strip(), place.offset + len(source.name)
            is_special = f"~{source.name}" in line or f"{source.name}::{source.name}" in line
            if is_special and place.role in NAMING and {holder, snapshot.owner(holder)} & types:
                yield place
            elif place.role is Role.PROTOTYPE:
                is_free = snapshot.nodes[holder].kind not in TYPE_KINDS or not place.is_called
                if holder in owners | types or (is_free and not self.is_member and self._is_only_free_symbol(path)):
                    yield place
            elif place.role is Role.DECLARED and source.language in ("typescript", "python", "csharp", "swift", "cpp"):
                is_signature = self.symbol.kind == "function" and source.text.startswith(("(", "<"), end)
                if (is_signature and (holder in homes or holder in self.family)) or (
                    holder in types and place.is_called
                ):
                    yield place
            elif place.role is Role.BARE and holder in self.family and line.startswith(f"@{source.name}."):
                yield place

    def _is_only_free_symbol(self, path: str) -> bool:
        if "static " in self.symbol.signature and path != self.symbol.file_path:
            return False
        others = (self.snapshot.nodes[node] for node in self.others)
        return all(o.traits & Trait.MEMBER or ("static " in o.signature and o.file_path != path) for o in others)

    def _of_one_meaning(self, source: Source, declared: set[Occurrence]) -> Iterator[Occurrence]:
        """Where a file binds the name to the symbol and to nothing else, the name alone always means it."""
        snapshot, path = self.snapshot, source.path
        if self.is_member or (parent := self.symbol.parent) < 0:
            return
        if parent > 0 and snapshot.files[self.symbol.file_path].nodes[parent].kind != "module":
            return
        defines = any(snapshot.nodes[node].file_path == path for node in self.family)
        lines = [(path, place.line) for place in source.found]
        bare = [place for place in source.found if place.role is Role.BARE]
        is_bound = defines or any((path, place.line) in self.own_lines for place in bare)
        if is_bound or any((path, place.line) in self.own_lines for place in source.found if place.is_imported):
            yield from (place for place in source.found if place.role is Role.EXPORT)
        has_rival = any(line in self.other_lines for line in lines) or any(
            place.role is Role.LOCAL
            or (place.role is Role.DECLARED and place not in declared)
            or (place.is_imported and place.role in NAMING and (path, place.line) not in self.own_lines)
            for place in source.found
        )
        is_type = self.symbol.kind in TYPE_KINDS
        # A bare function name may also be a variable that is bound in a way that is not recognised here.
        if is_bound and not has_rival:
            yield from (
                place
                for place in bare
                if (is_type and source.name[0].isupper()) or _PASSING_ON.match(source.line_around(place))
            )


def edge_lines(snapshot: Snapshot, targets: Collection[int]) -> Counter[Line]:
    """How many uses of these nodes each line has. An import of several overloads is one use."""
    edges, rows = snapshot.edges, snapshot.incoming.of_all(list(targets))
    counts: Counter[tuple[Line, int]] = Counter()
    for row in rows.tolist():
        if edges.relation[row] in _WRITTEN and edges.evidence[row] != Evidence.USAGE:
            line, is_import = (snapshot.path_of(row), int(edges.line[row])), edges.relation[row] == Relation.IMPORTS
            counts[line, is_import] = 1 if is_import else counts[line, is_import] + 1
    total: Counter[Line] = Counter()
    for (line, _), count in counts.items():
        total[line] += count
    return total


def laid_on(version: Version, sources: Mapping[str, Source], chosen: Chosen, name: str, progress: Progress) -> Version:
    """A version with these places renamed. It may be an earlier trial, whose other changes are taken back."""
    contents = {}
    for path in {*(path for path, places in chosen.items() if places), *version.contents}:
        # With a mark, no declaration of another encoding in the file applies.
        data = sources[path].renamed(chosen.get(path, ()), name).encode("utf-8-sig", errors="replace")
        if version.contents.get(path) != data:
            contents[path] = data
    return version.with_files(contents, progress)


def certain_places(version: Version, uses: Uses, new_name: str, progress: Progress) -> tuple[Chosen, set[Line]]:
    """The places to rewrite, and the lines whose edges need none of their places rewritten."""
    fixed, new_name = uses.by_syntax(), _unused_like(new_name, uses)
    choices = {
        line: found
        for line, count in (uses.own_lines + uses.ambiguous).items()
        if line[0] in uses.sources and (found := _choices(uses, line, count, fixed[line[0]]))
    }
    turns, trial, wrong = dict.fromkeys(choices, 0), version, set[Line]()

    def chosen() -> Chosen:
        places = {path: set(own) for path, own in fixed.items()}
        for line, turn in turns.items():
            places[line[0]].update(choices[line][turn])
        return places

    for path, place in _needed_unpackings(version, uses, chosen(), new_name, progress):
        fixed[path].add(place)
    tried = set[tuple[int, ...]]()
    while (state := tuple(turns.values())) not in tried and len(tried) < _MOST_TRIALS:
        tried.add(state)
        trial = laid_on(trial, uses.sources, chosen(), new_name, progress)
        if reshaped_files(uses.snapshot, trial.snapshot):
            return chosen(), set()
        still_ambiguous = open_lines(trial.snapshot, new_name, Doubt.AMBIGUOUS)
        wrong = {(found.path, found.line) for found in differences(uses.snapshot, trial.snapshot)} & choices.keys()
        wrong |= {line for line in uses.ambiguous if line in choices and still_ambiguous[line] < uses.ambiguous[line]}
        for line in wrong:
            turns[line] = (turns[line] + 1) % len(choices[line])
    for line in wrong:
        # With no choice that keeps the edges, the plain reading stands, and the last check reports the line.
        is_plain = line in uses.own_lines and len(choices[line]) == 2
        turns[line] = 0 if is_plain else choices[line].index(())
    return chosen(), {line for line, turn in turns.items() if not choices[line][turn] and line not in wrong}


def _needed_unpackings(
    version: Version, uses: Uses, chosen: Chosen, name: str, progress: Progress
) -> Iterator[tuple[str, Occurrence]]:
    """`const {name} = …` makes no edge of its own. It means the symbol if its file loses edges without it."""

    def lost(further: Mapping[str, Occurrence]) -> Counter[str]:
        places = chosen | {path: chosen[path] | {place} for path, place in further.items()}
        trial = laid_on(version, uses.sources, places, name, progress).snapshot
        found = [] if reshaped_files(uses.snapshot, trial) else differences(uses.snapshot, trial)
        return Counter(difference.path for difference in found)

    waiting = {
        path: [place for place in source.found if place not in chosen[path] and _is_unpacked(source, place)]
        for path, source in uses.sources.items()
        if source.language in ("javascript", "typescript") and path in chosen
    }
    without = lost({}) if any(waiting.values()) else Counter[str]()
    for _ in range(_MOST_TRIALS):
        turn = {path: places.pop() for path, places in waiting.items() if places and without[path]}
        if not turn:
            return
        with_it = lost(turn)
        for path in (path for path in turn if with_it[path] < without[path]):
            chosen[path].add(turn[path])
            without[path] = with_it[path]
            yield path, turn[path]


def _is_unpacked(source: Source, place: Occurrence) -> bool:
    before = source.text[max(0, place.offset - 200) : place.offset].rstrip()
    is_listed = place.role in (Role.BARE, Role.KEY) and not place.is_called and before.endswith(("{", ","))
    return is_listed and bool(_END_OF_PATTERN.match(source.text, place.offset))


def _unused_like(name: str, uses: Uses) -> str:
    """A name for the trials. One that a line has already could make up for an edge that the line has lost."""
    stem = name.rstrip("?!")
    while any(name in source.text for source in uses.sources.values() if uses.is_code(source)):
        name = f"{stem}0{name[len(stem) :]}"
        stem += "0"
    return name


def _choices(uses: Uses, line: Line, count: int, fixed: set[Occurrence]) -> list[_Choice]:
    """The sets of places that a line's uses may be, likeliest first."""
    source = uses.sources[line[0]]
    if is_notebook(source.path):
        return []
    places = [p for p in source.found if p.line == line[1] and p not in fixed and (line[0], p) not in uses.defined]
    code = [place for place in places if place.role in NAMING]
    code.sort(key=lambda p: (p.role is Role.DECLARED, (p.role is Role.MEMBER) != uses.is_member, not p.is_called))
    rest = [place for place in places if place.role not in (*NAMING, Role.PATH)]
    if not code and not rest:
        return []
    count = max(0, count - sum(place.line == line[1] and place.role is Role.BARE for place in fixed))
    if any(place.is_imported for place in code):
        count = len(code)  # It may be imported under several names.
    likely = islice(
        combinations(code, min(count, max(1, len(code) - uses.other_lines[line]), len(code))), _MOST_CHOICES
    )
    all_but_one = islice(combinations(code, max(0, len(code) - 1)), _MOST_CHOICES)
    everything = [*code, *rest][:_MOST_CHOICES]
    others = (found for size in range(1, len(everything) + 1) for found in combinations(everything, size))
    return list(dict.fromkeys([*likely, (), tuple(code), *all_but_one, *islice(others, _MOST_CHOICES)]))
