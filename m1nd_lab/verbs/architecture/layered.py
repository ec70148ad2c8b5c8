"""The layering of a scope and its rows, for every verb that speaks of layers."""

import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from posixpath import splitext

from m1nd_lab.analysis.dependencies import Dependency, dependencies_of
from m1nd_lab.analysis.layering import Layering, layering_of
from m1nd_lab.analysis.packages import Link, links_between, main_root, units_under, weights_within
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.roles import file_roles
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.refusal import Call
from m1nd_lab.source.spelling import shared_folder
from m1nd_lab.store.record import Record
from m1nd_lab.text.maps import ImportLine, MapBox, MapLink
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import counted

MOST_LAYERS, FEWEST_NODES = 8, 2
MOST_LINKS = 600
_MOST_MEMBERS = 12
_MOST_LINES, _MOST_VIOLATING_LINES = 10, 25
_CLEAR_LEAD = 1.5


class Unit(Record, frozen=True):
    """A package or a file. `files` are its largest, and `node_count` counts its files, types and functions."""

    path: str
    is_package: bool
    file_count: int
    line_count: int
    node_count: int
    files: list[str]

    def box(self, root: str, opens: Call) -> MapBox:
        name, has_inside = self.path.removeprefix(root) + "/" * self.is_package, self.file_count > 1
        note = counted(self.file_count, "file") if self.is_package else counted(self.line_count, "line")
        return MapBox(
            self.path, name, self.files, note, opens=opens if has_inside else None, member_count=self.file_count
        )


@dataclass(frozen=True)
class Layered:
    """`files` and `units` are by a unit's path. `gaps` say what the layering does not cover."""

    top: str  # The folder that holds all of the project's code.
    root: str
    files: Mapping[str, Sequence[str]]
    units: Mapping[str, Unit]
    inner_weights: Mapping[str, float]  # Of the lines between the files of one package.
    layering: Layering
    gaps: list[str]
    scope: str | None  # As it was given.

    def short(self, unit: str) -> str:
        return unit.removeprefix(self.root)

    def stem(self, unit: str) -> str:
        return self.short(unit) if self.units[unit].is_package else splitext(self.short(unit))[0]

    def is_close_call(self, link: Link) -> bool:
        """Whether the opposite link could about as well be the violation."""
        back = self.layering.link_between.get((link.target, link.source))
        return back is not None and back.weight < _CLEAR_LEAD * link.weight

    def layer_name(self, level: int) -> str:
        layers = self.layering.layers
        if level == len(layers):
            return "utilities"
        if len(layers) > 1 and level in (0, len(layers) - 1):
            return "foundation" if level else "entry points"
        return self.stem(layers[level][0])

    def explanation(self, link: Link) -> str:
        """Why a link is the one that breaks its cycle."""
        source, target = self.short(link.source), self.short(link.target)
        back = self.layering.link_between.get((link.target, link.source))
        forward = counted(len(link.lines), "line") + weakness(link.firm, len(link.lines))
        if back:
            is_mostly_weak = 2 * back.firm <= len(back.lines)
            against = f"{len(back.lines):,}{weakness(back.firm, len(back.lines)) * is_mostly_weak} the other way"
            return f"{source} uses {target} on {forward}, against {against}" + ", a close call" * self.is_close_call(
                link
            )
        way = ", ".join(map(self.short, self.layering.way(link.target, link.source)[1:-1]))
        return f"{source} uses {target} on {forward}, and {target} leads back through {way}"

    def map_links(self, links: Iterable[Link]) -> list[MapLink]:
        against = {(link.source, link.target) for link in self.layering.violations}
        return [
            map_link(link, self.explanation(link) if (link.source, link.target) in against else "") for link in links
        ]


def layered(
    context: Context,
    scope: str | None = None,
    *,
    most_layers: int = MOST_LAYERS,
    fewest_nodes: int = FEWEST_NODES,
    kinds: Collection[str] = (),
    with_tests: bool = False,
) -> Layered:
    """`scope` is as the caller gave it. Without one, the main source root is found."""
    snapshot, prefix = context.snapshot, context.scope(scope)
    roles = file_roles(snapshot)
    code = [path for path in snapshot.paths_under(prefix) if snapshot.files[path].parsed]
    wanted = ("product", "test") if with_tests else ("product",)
    code = [path for path in code if roles[path] in wanted] or code  # A scope may hold only tests, or examples.
    counts = {path: sum(not kinds or node.kind in kinds for node in snapshot.files[path].nodes) for path in code}
    paths = [path for path in code if counts[path] and snapshot.level(path) == "calls"]
    root = shared_folder(paths) if with_tests or (scope and scope.strip()) else main_root(paths)
    files = units_under(root, paths)
    units = {path: _unit(snapshot, path, inside, counts) for path, inside in files.items()}
    unit_of = {path: unit for unit, inside in files.items() for path in inside}
    lines = dependencies_in(context, unit_of)
    links = links_between(unit_of, lines)
    layering = layering_of({path: unit.node_count for path, unit in units.items()}, links, most_layers, fewest_nodes)
    gaps = _gaps(snapshot, root, code, paths)
    if any(link.lines[0].relation != "imports" for link in links):
        gaps.append("Where no import is needed, uses of types and functions count, but not of constants or variables.")
    top = shared_folder(path for path, part in snapshot.files.items() if part.parsed)
    return Layered(top, root, files, units, weights_within(unit_of, lines), layering, gaps, scope)


def dependencies_in(context: Context, paths: Collection[str]) -> list[Dependency]:
    """Every line by which these files depend on others of the project."""
    found: list[Dependency] = []
    for done, path in enumerate(paths, 1):
        found += dependencies_of(context.snapshot, path, lambda path: context.lines(path, 1, sys.maxsize))
        if done % 500 == 0 or done == len(paths) > 500:
            context.progress("Reading imports", done, len(paths))
    return found


def map_link(link: Link, violation: str = "") -> MapLink:
    """A link as a map holds it. `violation` is the reason, if it is one."""
    shown = link.lines[: _MOST_VIOLATING_LINES if violation else _MOST_LINES]
    lines = [ImportLine(line.source, line.line, line.text, line.binding) for line in shown]
    return MapLink(link.source, link.target, link.weight, len(link.lines), link.firm, lines, bool(violation), violation)


def weakness(firm: int, count: int) -> str:
    return "" if firm == count else f" ({firm or 'none'} at load)"


def _unit(snapshot: Snapshot, path: str, files: Sequence[str], counts: Mapping[str, int]) -> Unit:
    lines = {file: snapshot.files[file].line_count for file in files}
    largest = sorted(files, key=lambda file: -lines[file])[:_MOST_MEMBERS]
    return Unit(path, path not in lines, len(files), sum(lines.values()), sum(counts[file] for file in files), largest)


def _gaps(snapshot: Snapshot, root: str, code: Sequence[str], paths: Sequence[str]) -> list[str]:
    gaps = []
    if outside := [path for path in paths if not path.startswith(root)]:
        top = shared_folder(paths)
        gaps.append(f'Left out: {counted(len(outside), "source file")} outside {root}; scope="{top or "."}" has them.')
    if unlinked := [path for path in code if snapshot.level(path) != "calls" and path.startswith(root)]:
        languages = ", ".join(sorted({snapshot.files[path].language for path in unlinked}))
        gaps.append(f"Left out: {counted(len(unlinked), 'file')} of {languages}, whose imports are not resolved.")
    sites = snapshot.open_sites
    inside = set(paths)
    places = {
        (path, line)
        for node, line in sites[sites["relation"] == Relation.IMPORTS][["source", "line"]].tolist()
        if (path := snapshot.nodes[node].file_path) in inside and path.startswith(root)
    }
    if places:
        gaps.append("Unresolved: {}, as at {}:{}.".format(counted(len(places), "import line"), *min(places)))
    if broken := [path for path in paths if path.startswith(root) and snapshot.files[path].problem]:
        gaps.append(f"Read only in part: {counted(len(broken), 'file')}, such as {broken[0]}.")
    return gaps
