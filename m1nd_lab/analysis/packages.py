"""Files grouped into units, and the links between those."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from m1nd_lab.analysis.dependencies import WEIGHTS, Dependency
from m1nd_lab.source.spelling import shared_folder

_MAIN_SHARE = 0.8  # Of the files, for one folder to count as the project.


@dataclass(frozen=True)
class Link:
    """All the lines by which one unit depends on another, firmest first."""

    source: str
    target: str
    lines: Sequence[Dependency]

    @cached_property
    def weight(self) -> float:
        return round(sum(WEIGHTS[line.binding] for line in self.lines), 2)

    @property
    def firm(self) -> int:
        return sum(line.binding == "firm" for line in self.lines)


def main_root(paths: Collection[str]) -> str:
    """The deepest folder to which each step down keeps most of the files."""
    root = shared_folder(paths)
    while paths:
        name, count = Counter(_child(path, root) for path in paths).most_common(1)[0]
        if not name.endswith("/") or count < max(2, _MAIN_SHARE * len(paths)):
            break
        paths = [path for path in paths if path.startswith(root + name)]
        root = shared_folder(paths)
    return root


def units_under(root: str, paths: Iterable[str]) -> dict[str, list[str]]:
    """The files of each folder and file that lies directly in a root, by its path."""
    units = defaultdict(list)
    for path in paths:
        if path.startswith(root):
            units[root + _child(path, root).rstrip("/")].append(path)
    return dict(units)


def links_between(unit_of: Mapping[str, str], dependencies: Iterable[Dependency]) -> list[Link]:
    """Heaviest first. `unit_of` may group paths in any way, and files that it lacks are left out."""
    found: dict[tuple[str, str], dict[tuple[str, int], Dependency]] = defaultdict(dict)
    for line in dependencies:
        source, target = unit_of.get(line.source), unit_of.get(line.target)
        if source is not None and target is not None and source != target:
            found[source, target].setdefault((line.source, line.line), line)
    links = [
        Link(*pair, sorted(lines.values(), key=lambda line: (-WEIGHTS[line.binding], line.source, line.line)))
        for pair, lines in found.items()
    ]
    return sorted(links, key=lambda link: (-link.weight, link.source, link.target))


def weights_within(unit_of: Mapping[str, str], dependencies: Iterable[Dependency]) -> dict[str, float]:
    """For each unit, the weight of the lines between its own files."""
    inner = {(d.source, d.line): d.binding for d in dependencies if unit_of[d.source] == unit_of.get(d.target)}
    weights: dict[str, float] = defaultdict(float)
    for (path, _), binding in inner.items():
        weights[unit_of[path]] += WEIGHTS[binding]
    return dict(weights)


def _child(path: str, root: str) -> str:
    return "".join(path.removeprefix(root).partition("/")[:2])
