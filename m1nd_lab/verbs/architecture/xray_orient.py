"""How far the code is from the manifest."""

from collections import Counter
from collections.abc import Sequence
from typing import ClassVar, Literal

from m1nd_lab.analysis.manifest import TOP, Conformance, Rule
from m1nd_lab.analysis.ordering import cycle_breakers, depths
from m1nd_lab.analysis.packages import links_between
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Prose, Row
from m1nd_lab.text.maps import ArchitectureMap, MapBox, MapLink, MapRow
from m1nd_lab.verbs.architecture.layered import map_link
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.manifests import (
    MANIFEST_FILE,
    Erosion,
    ManifestFields,
    Source,
    conformance_of,
    erosion_of,
    in_words,
    manifest_of,
    need_for_manifest,
    unchecked_files,
    unmatched_names,
)
from m1nd_lab.wording import counted, one_line

_MOST_MODULES = 100
_MOST_DEPENDENCIES = 500
_MOST_EROSIONS = 200


class Module(Record, frozen=True):
    """`layer` is its place in `layer_order`, from 0 at the lowest. `files` counts those in scope, and may be 0."""

    name: str
    files: int
    layer: int | None
    violations: int


class Dependency(Record, frozen=True):
    """`files` of `from_module` name something in `to_module`. `rule` is the one that this breaks, if any."""

    from_module: str
    to_module: str
    files: int
    rule: Rule | None


class Existence(Record, frozen=True):
    require: str
    state: Literal["BEDROCK", "BLUEPRINT"]
    node_id: str | None


class OrientCounts(Record, frozen=True):
    """`erosion_candidates` is null if there is no rule to break."""

    modules: int
    dependencies: int
    erosion_candidates: int | None
    bedrock: int
    blueprint: int


class Oriented(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"erosion_candidates": 3, "modules": 1, "existence": 1, "dependency_matrix": 3, "links": 0.001}

    manifest_source: Source
    ratified: bool
    modules: list[Module]
    dependency_matrix: list[Dependency]
    erosion_candidates: list[Erosion]
    existence: list[Existence]
    counts: OrientCounts
    links: list[MapLink]

    def ranks(self, name: str) -> Sequence[float]:
        return [rank + 1e6 * (name == "links") for rank in super().ranks(name)]

    def blocks(self) -> list[Block]:
        absent = [Row(row.require) for row in self.existence if row.state == "BLUEPRINT"]
        return [
            self._map().picture(),
            Listing([row.row() for row in self.erosion_candidates], "Against the manifest"),
            Listing(absent, "Required, and absent"),
            Prose(self._structure(), in_views=False),
        ]

    def _map(self) -> ArchitectureMap:
        """The manifest's layers, highest first. The other modules follow, each above those that it uses."""
        layered = [module for module in self.modules if module.layer is not None]
        rows = [MapRow(f"layer {module.layer}", [_box(module)]) for module in layered]
        others = {module.name: module for module in self.modules if module.layer is None}
        if layered:
            return ArchitectureMap([*rows, MapRow("no layer", [*map(_box, others.values())], apart=True)], self.links)
        among = [link for link in self.links if {link.source, link.target} <= others.keys() and not link.is_violation]
        weights = {(link.source, link.target): link.weight for link in among}
        depth = depths(others, weights.keys() - cycle_breakers(weights))
        for level in sorted(set(depth.values())):
            rows.append(MapRow(f"depth {level}", [_box(others[name]) for name in others if depth[name] == level]))
        return ArchitectureMap(rows, self.links)

    def _structure(self) -> str:
        sizes = {
            m.name: f" ({m.files}{'' if m.layer is None else f', layer {m.layer}'})" for m in self.modules if m.files
        }
        uses: dict[str, list[str]] = {name: [] for name in sizes}
        for row in self.dependency_matrix:
            uses.setdefault(row.from_module, []).append(f"{row.to_module} {row.files}{'!' * bool(row.rule)}")
        lines = [f"{name}{sizes.get(name, '')}{' → ' * bool(to)}{', '.join(to)}" for name, to in uses.items()]
        return (
            "\n".join(["Module (files) → what it uses, from how many files:", *map(one_line, lines)]) if lines else ""
        )


def _box(module: Module) -> MapBox:
    note = counted(module.files, "file") if module.files else "out of scope"
    name = "(top files)" if module.name == TOP else module.name
    state = counted(module.violations, "violation") if module.violations else ""
    return MapBox(module.name, name, (), note, state, "bad" if state else "plain", member_count=module.files)


@verb(
    example={},
    stages=("orient", "review"),
    cues="manifest conformance erosion forbidden dependency rules intended modules",
    approval=Approval("a git-ignored manifest_path", need_for_manifest),
)
def xray_orient(
    context: Context,
    *,
    scope: PathRef | None = None,
    manifest: ManifestFields | None = None,
    manifest_path: PathRef | None = None,
) -> Oriented:
    """How far is the code from the manifest?

    Lists the modules, what each one uses, and every file that depends on a forbidden module or a higher layer, with
    the line that does it. The rules are `manifest`, else `manifest_path`, else `xray.manifest.json` in the root.

    Args:
        scope: Judge only the files under this path prefix.
        manifest: `forbid` (pairs of from and to), `layer_order` (lowest first) and `require_exists` (parts of node
            ids). A module is a folder or a file.
        manifest_path: A JSON file with the same fields.
    """
    rules, source = manifest_of(context, manifest, manifest_path)
    snapshot, conformance = context.snapshot, conformance_of(context, rules)
    paths = set(snapshot.paths_under(context.scope(scope))) & conformance.module_by_file.keys()
    breaches = conformance.breaches(paths)
    matrix, links = _dependencies(context, conformance, sorted(paths))
    sizes, levels = Counter(conformance.module_by_file[path] for path in paths), conformance.levels
    faults = Counter(breach.from_module for breach in breaches)
    names = {*sizes, *(row.to_module for row in matrix)}
    modules = [Module(name, sizes[name], levels.get(name), faults[name]) for name in names]
    modules.sort(key=lambda module: (-levels.get(module.name, -1), -module.violations, -module.files, module.name))
    existence = [
        Existence(name, "BLUEPRINT", None) if node is None else Existence(name, "BEDROCK", snapshot.nodes[node].id)
        for name, node in ((name, conformance.holder_of(name)) for name in rules.require_exists)
    ]
    absent = [row.require for row in existence if row.state == "BLUEPRINT"]
    eroded = len(breaches) if rules.names else None
    counts = OrientCounts(len(modules), len(matrix), eroded, len(existence) - len(absent), len(absent))
    gaps = [*unmatched_names(conformance), *unchecked_files(conformance, sorted(paths))]
    gaps += [f"Rules: pass manifest, or write {MANIFEST_FILE} in the root."] * (source == "none")
    absent_names = counted(len(conformance.absent), "name in it fits", "names in it fit")
    answer = Oriented(
        summary=_summary(counts, matrix, source) + f" But {absent_names} no code." * bool(conformance.absent),
        manifest_source=source,
        ratified=rules.ratified,
        modules=modules[:_MOST_MODULES],
        dependency_matrix=matrix[:_MOST_DEPENDENCIES],
        erosion_candidates=[erosion_of(snapshot, breach) for breach in breaches[:_MOST_EROSIONS]],
        existence=existence,
        counts=counts,
        links=links[:_MOST_DEPENDENCIES],
        what_is_missing=gaps,
    ).capped(
        (_MOST_EROSIONS, len(breaches), "violations"),
        (_MOST_MODULES, len(modules), "modules"),
        (_MOST_DEPENDENCIES, len(matrix), "dependencies"),
    )
    for first in answer.erosion_candidates:
        step = call("view", file_path=first.file_path, offset=max(0, first.line - 6), limit=20)
        return answer.then(step, "Read the first violation", "proving")
    if not paths:
        return answer.then(call("glob", pattern="**/*", top_k=50), "See which files there are", "blocked")
    if absent:
        return answer.then(call("seek", query=absent[0]), "Look for what is absent under another name", "triaging")
    if not rules.names:
        return answer.then(call("help", tool_name="xray_orient"), "See how to state rules", "triaging")
    return answer.then({**context.retry(), "tool": "xray_paint"}, "See how much of it tests reach", "proving")


def _dependencies(
    context: Context, conformance: Conformance, paths: list[str]
) -> tuple[list[Dependency], list[MapLink]]:
    """The matrix and the same as links of the map, each with the violations first."""
    lines = []
    for done, path in enumerate(paths):
        context.progress("Reading imports", done, len(paths))
        lines += [line for own in conformance.uses(path).values() for line in own]
    matrix, links = [], []
    for link in links_between(conformance.module_by_file, lines):
        rule = conformance.rule_against(link.source, link.target)
        matrix.append(Dependency(link.source, link.target, len({line.source for line in link.lines}), rule))
        links.append(map_link(link, f"For {link.source}, {link.target} is {in_words(rule)}." if rule else ""))
    matrix.sort(key=lambda row: (row.rule is None, -row.files, row.from_module, row.to_module))
    return matrix, sorted(links, key=lambda link: not link.is_violation)


def _summary(counts: OrientCounts, matrix: list[Dependency], source: Source) -> str:
    if not counts.modules:
        return "No code is in scope, so nothing was checked."
    structure = f"{counted(counts.modules, 'module')}, {counted(counts.dependencies, 'dependency', 'dependencies')}"
    required = counts.bedrock + counts.blueprint
    present = f"; {counts.bedrock} of {required} required nodes exist" * bool(required)
    if counts.erosion_candidates is None:
        why = "There is no manifest" if source == "none" else "The manifest has no rule about dependencies"
        return f"{structure}{present}. {why}, so {'none' if required else 'nothing'} was checked."
    if not counts.erosion_candidates:
        return f"No violation of the manifest in {structure}{present}."
    worst, violations = matrix[0], counted(counts.erosion_candidates, "violation")
    share = "all" if worst.files == counts.erosion_candidates else f"{worst.files:,}"
    where = f"{f', {share}' * (counts.erosion_candidates > 1)} from {worst.from_module} to {worst.to_module}"
    return f"{violations} of the manifest{where}; {structure}{present}."
