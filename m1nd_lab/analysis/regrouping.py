"""Groups of definitions that belong together more than today's files say."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from posixpath import splitext
from typing import Any

from m1nd_lab.analysis.centrality import dependency_pairs
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot, in_scope
from m1nd_lab.languages.language import folder_of

_SPLIT_MARGIN = 2  # A new module's inner ties must outweigh those that it cuts by this factor.
_FEWEST_SAVED = 1.5  # A move between existing files must bring in more than a single use.
_FEWEST_LINES = 10  # Small types, such as errors, are kept in one file on purpose.
_SHORT_RING = 3  # In files.
# Their files see each other without imports, so a cycle between files means nothing.
_PACKAGE_LANGUAGES = frozenset({"go", "java", "kotlin", "scala", "csharp", "swift"})


@dataclass(frozen=True)
class Proposal:
    moving: list[int]
    joined: list[int]  # The group's members that are in the destination already.
    destination: str | None  # None for a new file.
    gain: float  # In the modularity of its folder.
    weight: float  # The gain, times the weight of the folder's ties.

    @property
    def members(self) -> list[int]:
        return self.moving + self.joined


@dataclass(frozen=True)
class Regrouping:
    proposals: list[Proposal]  # Best first.
    units: int
    communities: int
    modularity: float | None
    present_modularity: float | None


class Units:
    """Top-level definitions, each with its members, and how they use each other. Uses by tests do not count."""

    def __init__(self, snapshot: Snapshot, scope: str | None) -> None:
        self.snapshot = snapshot
        outside = outside_product(snapshot).tolist()
        is_in_scope = [in_scope(node.file_path, scope) for node in snapshot.nodes]
        has_product = any(wanted and not out for wanted, out in zip(is_in_scope, outside, strict=True))
        counts = [not out or (wanted and not has_product) for wanted, out in zip(is_in_scope, outside, strict=True)]
        unit_of = {node: self._unit_of(node) for node, counted in enumerate(counts) if counted}
        # How many different members of one unit use how many of another.
        self.uses: Counter[tuple[int, int]] = Counter(
            (unit_of[user], unit_of[used])
            for user, used in zip(*(ends.tolist() for ends in dependency_pairs(snapshot)), strict=True)
            if user in unit_of and used in unit_of and unit_of[user] != unit_of[used]
        )
        self.movable = {
            unit
            for unit in set(unit_of.values())
            if is_in_scope[unit] and snapshot.nodes[unit].parent >= 0 and snapshot.level(self.path(unit)) == "calls"
        }
        # A file's imports only repeat what its definitions use, and an interface is meant to stand apart.
        self.ties = {
            (user, used): count
            for (user, used), count in self.uses.items()
            if min(self._parent(user), self._parent(used)) >= 0 and snapshot.nodes[used].kind != "interface"
        }

    def path(self, unit: int) -> str:
        return self.snapshot.nodes[unit].file_path

    def lines(self, units: Iterable[int]) -> int:
        return sum(node.line_end - node.line_start + 1 for node in map(self.snapshot.nodes.__getitem__, units))

    def module_name(self, unit: int) -> str:
        """A name for a module around a definition. Its very name would be hidden wherever both are imported."""
        name = self.snapshot.nodes[unit].name
        stem = re.sub(r"\W+", "_", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name)).lower().strip("_") or "part"
        return f"{stem}_group"

    @cached_property
    def users(self) -> Mapping[int, list[int]]:
        users = defaultdict(list)
        for user, used in self.uses:
            users[used].append(user)
        return users

    def cycle_after(self, moving: Collection[int], destination: str) -> list[str] | None:
        """The shortest ring of files through a dependency that the move adds. It starts and ends with one file."""
        import networkx as nx

        if self.snapshot.nodes[next(iter(moving))].language in _PACKAGE_LANGUAGES:
            return None
        before = nx.DiGraph([*{(self.path(user), self.path(used)) for user, used in self.uses}])
        moved, after = dict.fromkeys(moving, destination), nx.DiGraph()
        for user, used in self.uses:
            # The imports of a file that loses code follow that code, so only its definitions' uses are sure to stay.
            if self._parent(user) >= 0 or used in moved or self.path(used) != destination:
                after.add_edge(moved.get(user) or self.path(user), moved.get(used) or self.path(used))
        sources = {self.path(unit) for unit in moving}
        is_new = not self.snapshot.files[destination].nodes[1:] if destination in self.snapshot.files else True
        rings = [
            [user, *nx.shortest_path(after, used, user)]
            for user, used in after.edges
            if user != used and not before.has_edge(user, used) and nx.has_path(after, used, user)
        ]
        # A ring through a new file that avoids the source was there before, through the source.
        rings = [ring for ring in rings if not (is_new and sources.isdisjoint(ring))]
        # Among files that all reach each other already, one more long way round is no news.
        tangles = [files | {destination} if is_new else files for files in nx.strongly_connected_components(before)]
        rings = [ring for ring in rings if len(ring) <= _SHORT_RING + 1 or not any(map(set(ring).issubset, tangles))]
        return min(rings, key=lambda ring: (len(ring), ring[0] != destination, ring), default=None)

    def _parent(self, unit: int) -> int:
        return self.snapshot.nodes[unit].parent

    def _unit_of(self, node: int) -> int:
        snapshot = self.snapshot
        if snapshot.nodes[node].kind == "module":
            return int(snapshot.file_of[node])
        for _ in range(100):  # Owners come from edges, which odd code can make circular.
            holder = snapshot.owner(node)
            holder = snapshot.parent(node) if holder is None else holder
            if holder is None or snapshot.nodes[holder].kind in ("file", "module"):
                break
            node = holder
        return node


def regrouped(
    units: Units,
    cochange: Mapping[tuple[str, str], float],
    smallest: int,
    progress: Callable[[str, int, int], None],
) -> Regrouping:
    """Each folder is judged alone: over a whole project, communities grow far larger than any module."""
    import networkx as nx

    folders: dict[tuple[str, str], Any] = defaultdict(nx.Graph)
    for (user, used), count in sorted(units.ties.items()):
        one, other = sorted((units.path(user), units.path(used)))
        if user in units.movable and used in units.movable and folder_of(one) == folder_of(other):
            graph = folders[folder_of(one), units.snapshot.nodes[user].language]
            weight = math.log2(1 + count) * (1 + cochange.get((one, other), 0))
            graph.add_edge(user, used, weight=weight + graph.get_edge_data(user, used, {"weight": 0})["weight"])
    proposals: list[Proposal] = []
    communities, total, best, present = 0, 0.0, 0.0, 0.0
    for done, graph in enumerate(folders.values()):
        progress("Grouping", done, len(folders))
        folder = _Folder(units, graph)
        groups = sorted(sorted(group) for group in nx.community.louvain_communities(graph, seed=0))
        proposals += (found for found in folder.proposals(groups) if len(found.members) >= smallest)
        communities, total = communities + len(groups), total + folder.weight
        best += folder.weight * sum(map(folder.modularity, groups))
        present += folder.weight * sum(map(folder.modularity, folder.files.values()))
    proposals.sort(key=lambda found: (-round(found.weight, 6), found.moving))
    scores = (round(score / total, 3) + 0.0 if total else None for score in (best, present))
    return Regrouping(proposals, len(units.movable), communities, *scores)


class _Folder:
    def __init__(self, units: Units, graph: Any) -> None:
        self._units, self._graph = units, graph
        self.weight: float = graph.size("weight")
        self.files = self._by_file(sorted(graph))

    def modularity(self, group: Collection[int]) -> float:
        """A group's term of the sum."""
        degree: float = sum(weight for _, weight in self._graph.degree(group, "weight"))
        return self._between(group, group) / (2 * self.weight) - (degree / (2 * self.weight)) ** 2

    def proposals(self, groups: list[list[int]]) -> Iterator[Proposal]:
        """A file stays with the group that has most of its lines. The other groups' parts of it may leave."""
        import networkx as nx

        by_files = [self._by_file(group) for group in groups]
        keepers: dict[str, tuple[int, int]] = {}
        for number, by_file in enumerate(by_files):
            for path, part in by_file.items():
                keepers[path] = max(keepers.get(path, (0, 0)), (self._units.lines(part), -number))
        for number, by_file in enumerate(by_files):
            homes = [path for path in by_file if keepers[path][1] == -number]
            loose = (self._graph.subgraph(part) for path, part in by_file.items() if path not in homes)
            strays = sorted(sorted(part) for graph in loose for part in nx.connected_components(graph))
            while strays and (found := self._gathering(strays, homes) or self._split(strays)):
                yield found
                strays = [part for part in strays if part[0] not in found.moving]

    def _gathering(self, strays: list[list[int]], homes: list[str]) -> Proposal | None:
        options = []
        for home in homes:
            there = self.files[home]
            drawn = (part for part in strays if self._serves(part, there) or self._was_begun(part, home))
            if moving := [unit for part in drawn for unit in part]:
                options.append(self._proposal(moving, [unit for unit in there if self._between([unit], moving)], home))
        return max(filter(None, options), key=lambda found: found.gain, default=None)

    def _split(self, strays: list[list[int]]) -> Proposal | None:
        for core in sorted((part for part in strays if len(part) > 1), key=len, reverse=True):
            if self._between(core, core) / 2 >= _SPLIT_MARGIN * self._between(core, self._left_by(core)):
                helpers = (part for part in strays if part is not core and self._serves(part, core))
                if found := self._proposal([*core, *(unit for part in helpers for unit in part)], [], None):
                    return found
        return None

    def _serves(self, part: list[int], home: list[int]) -> bool:
        """Whether only the home uses a part, which is tied far closer to it than to the rest of its own file."""
        units, path = self._units, self._units.path(home[0])
        users = {user for unit in part for user in units.users.get(unit, ())}.difference(part)
        if units.lines(part) < _FEWEST_LINES and all(units.snapshot.nodes[unit].kind != "function" for unit in part):
            return False
        # The home's file imports the part, and that is no further user.
        if users.isdisjoint(home) or not users <= {*home, units.snapshot.in_file(path)[0]}:
            return False
        return self._between(part, home) >= max(_FEWEST_SAVED, _SPLIT_MARGIN * self._between(part, self._left_by(part)))

    def _was_begun(self, part: list[int], home: str) -> bool:
        """Whether a file is the new one of an earlier proposal, of which this part has yet to move."""
        there = self.files[home]
        named = splitext(home)[0].rpartition("/")[2] in map(self._units.module_name, part + there)
        return named and self._between(part, there) > self._between(part, self._left_by(part))

    def _proposal(self, moving: list[int], joined: list[int], destination: str | None) -> Proposal | None:
        there = self.files[destination] if destination else []
        gain = self.modularity(there + moving) - self.modularity(there)
        for path, part in self._by_file(moving).items():
            gain += self.modularity(self._left_by(part)) - self.modularity(self.files[path])
        return Proposal(moving, joined, destination, gain, gain * self.weight) if gain > 1e-9 else None

    def _left_by(self, part: list[int]) -> list[int]:
        return sorted(set(self.files[self._units.path(part[0])]).difference(part))

    def _between(self, some: Collection[int], others: Collection[int]) -> float:
        wanted = set(others)
        return float(sum(tie["weight"] for unit in some for end, tie in self._graph[unit].items() if end in wanted))

    def _by_file(self, units: Iterable[int]) -> dict[str, list[int]]:
        files = defaultdict(list)
        for unit in units:
            files[self._units.path(unit)].append(unit)
        return dict(files)
