"""Which files go with an edit, and which of their lines."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from m1nd_lab.analysis.impact import Reached
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.roles import file_roles, in_tests
from m1nd_lab.graph.snapshot import Snapshot

Tie = Literal["caller", "callee", "test"]

_AROUND_A_SITE = 4
_OF_A_DEFINITION = 12


class Neighbour(NamedTuple):
    """`lines` are where a user names what is edited, or what is one hop nearer. A callee has none."""

    reached: Reached
    lines: Sequence[int]


@dataclass(frozen=True)
class Connected:
    path: str
    tie: Tie
    weight: float
    hops: int
    neighbours: Sequence[Neighbour]


def connected_files(snapshot: Snapshot, own: str, neighbours: Sequence[Neighbour]) -> list[Connected]:
    """The best direct caller, callee and test come first, so that a few slots show every side. Documents come last."""
    by_path: dict[str, list[Neighbour]] = defaultdict(list)
    for neighbour in neighbours:
        by_path[snapshot.nodes[neighbour.reached.node].file_path].append(neighbour)
    roles, files = file_roles(snapshot), []
    for path, found in by_path.items():
        # A file that only imports a name shows less than one that uses it.
        found.sort(key=lambda n: (n.reached.hops, snapshot.edges.relation[n.reached.row] == Relation.IMPORTS))
        tie: Tie = "callee" if not found[0].lines else "test" if in_tests(snapshot)[found[0].reached.node] else "caller"
        weight = max(neighbour.reached.strength for neighbour in found)
        files.append(Connected(path, tie, weight, found[0].reached.hops, found))

    def is_document(file: Connected) -> bool:
        return not snapshot.files[file.path].parsed

    files.sort(key=lambda f: (f.hops, roles[f.path] != "product", -f.weight, f.path == own, -len(f.neighbours), f.path))
    leaders = {file.tie: file.path for file in reversed(files) if file.hops == 1 and not is_document(file)}
    slots = {leaders[tie]: slot for slot, tie in enumerate(get_args(Tie)) if tie in leaders}
    return sorted(files, key=lambda file: (is_document(file), slots.get(file.path, len(get_args(Tie)))))


def excerpt_lines(snapshot: Snapshot, file: Connected, most: int, *, is_tight: bool) -> tuple[list[int], bool]:
    """The lines to show, and whether some had no room. Every site comes before any line around one."""
    rank: dict[int, tuple[int, int]] = {}
    around, body = (1, 3) if is_tight else (_AROUND_A_SITE, _OF_A_DEFINITION)
    for order, (reached, sites) in enumerate(file.neighbours):
        node = snapshot.nodes[reached.node]
        wanted = [(node.line, 1 if sites else 0)] * (node.parent >= 0)
        if not sites and node.parent >= 0:
            wanted += [(line, 1 + abs(line - node.line)) for line in range(node.line_start, node.line + body + 1)]
        reach = 0 if snapshot.edges.relation[reached.row] == Relation.IMPORTS else around
        wanted += [(site + step, abs(step) + bool(step)) for site in sites for step in range(-reach, reach + 1)]
        for line, distance in wanted:
            if max(1, node.line_start) <= line <= node.line_end:
                rank[line] = min(rank.get(line, (distance, order)), (distance, order))
    return sorted(sorted(rank, key=lambda line: (rank[line], line))[:most]), len(rank) > most
