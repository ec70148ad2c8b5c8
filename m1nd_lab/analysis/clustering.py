"""A repository's files in a dozen or two groups: by folder first, and by dependency where folders say too little."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.roles import file_roles
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.source.file_sets import children
from m1nd_lab.source.roles import role_of
from m1nd_lab.source.spelling import shared_folder

TESTS, DOCS, EXAMPLES, PROJECT = "Tests", "Documentation", "Examples", "Project files"
MOST_CODE_GROUPS = 20

# Shares of all lines of product code.
_OPENED, _MAIN = 0.2, 0.6
_MAIN_FOLDER, _INNER_FOLDER, _FILE = 1 / 150, 1 / 40, 1 / 30
_FEWEST_LINES_OF_A_FILE = 150
_WRAPPED = 0.8  # A folder with this share of its code in one subfolder is only a wrapper.
_CLEAR_TIE = 0.5
_DOCS = re.compile(r"(^|/)(docs?|docs_src|documentation)/|\.(md|rst|adoc)$", re.IGNORECASE)
_TEST_AFFIX = re.compile(r"^test_|[._-](test|spec)$|Tests?$")


@dataclass
class Group:
    """`home` is the folder or file that it is named for. The rest of an opened folder is `is_rest`."""

    home: str
    paths: list[str]
    is_rest: bool = False
    support: str | None = None  # What it is, if it is no product code.
    joined: list[str] = field(default_factory=list)  # Paths that came by dependency, not by their folder.


@per_snapshot
def file_ties(snapshot: Snapshot) -> Mapping[str, Counter[str]]:
    """For each file, how many sites in it use each other file."""
    edges, size = snapshot.edges, len(snapshot.nodes)
    source, target = snapshot.file_of[edges.source].astype(np.int64), snapshot.file_of[edges.target]
    kept = (source != target) & (edges.relation != Relation.CONTAINS)
    pairs, counts = np.unique(source[kept] * size + target[kept], return_counts=True)
    ties: dict[str, Counter[str]] = defaultdict(Counter)
    for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
        ties[snapshot.nodes[pair // size].file_path][snapshot.nodes[pair % size].file_path] = count
    return dict(ties)


def product_lines(snapshot: Snapshot) -> dict[str, int]:
    roles = file_roles(snapshot)
    return {path: part.line_count for path, part in snapshot.files.items() if part.parsed and roles[path] == "product"}


def support_of(path: str) -> str:
    """What a file that is no product code is there for."""
    role = role_of(path)
    if role in ("test", "fixture"):
        return TESTS
    return DOCS if _DOCS.search(path) else EXAMPLES if role == "example" else PROJECT


def groups_of(snapshot: Snapshot, paths: Sequence[str]) -> list[Group]:
    """Every path is in exactly one group. Code comes first, largest first."""
    return _Clustering(snapshot, paths).groups()


class _Clustering:
    def __init__(self, snapshot: Snapshot, paths: Sequence[str]) -> None:
        self._lines = product_lines(snapshot)
        self._uses = file_ties(snapshot)
        self._total = self._size(paths)
        self._top = shared_folder(paths)
        self._code = [Group(self._top, list(paths))]
        self._support: dict[str, Group] = {}
        self._ties: dict[str, Counter[str]] = defaultdict(Counter)  # Within product code, in both directions.
        for source in self._lines:
            for target, count in self._uses.get(source, {}).items():
                if target in self._lines:
                    self._ties[source][target] += count
                    self._ties[target][source] += count

    def groups(self) -> list[Group]:
        pending = list(self._code)
        while pending:
            group = max(pending, key=lambda group: (self._size(group.paths), group.home))
            pending.remove(group)
            pending += self._open(group)
        code = sorted(self._code, key=lambda group: (-self._size(group.paths), group.home))
        return [*code, *(self._support[name] for name in (TESTS, DOCS, EXAMPLES, PROJECT) if name in self._support)]

    def _size(self, paths: Iterable[str]) -> int:
        return sum(self._lines.get(path, 0) for path in paths)

    def _open(self, group: Group) -> list[Group]:
        """Replace a large folder by its parts. Returns the folders among them."""
        size, is_top = self._size(group.paths), group.home == self._top
        if size <= _OPENED * self._total and not is_top:
            return []
        joined = set(group.joined)
        loose, folders = children(group.home, (path for path in group.paths if path not in joined))
        parts = [Group(home, paths) for home, paths in folders.items()] + [Group(path, [path]) for path in loose]
        parts.sort(key=lambda part: (-self._size(part.paths), part.home))
        room = MOST_CODE_GROUPS - len(self._code)
        is_flat = size >= _MAIN * self._total and self._size(loose) > _OPENED * self._total
        standing = [part for part in parts if self._stands(part, size, is_flat)]
        is_wrapper = parts[0].home in folders and self._size(parts[0].paths) >= _WRAPPED * size
        if not (is_top or is_wrapper or 2 <= len(standing) <= room):
            return []
        standing = standing[: max(1, room)]
        homes = {part.home for part in standing}
        small = [part for part in parts if part.home not in homes] + [Group(path, [path]) for path in group.joined]
        self._code.remove(group)
        self._code += standing
        self._place(group.home, small, standing)
        return [part for part in standing if part.home in folders]

    def _stands(self, part: Group, parent_size: int, is_flat: bool) -> bool:
        size = self._size(part.paths)
        if not part.home.endswith("/"):
            return is_flat and size >= max(_FEWEST_LINES_OF_A_FILE, _FILE * self._total)
        return size > (_MAIN_FOLDER if parent_size >= _MAIN * self._total else _INNER_FOLDER) * self._total

    def _place(self, folder: str, small: list[Group], standing: list[Group]) -> None:
        """Small parts join the neighbour that they are clearly tied to. What is left is the rest of the folder."""
        rest = Group(folder, [], is_rest=True)
        owners = {path: part for part in standing for path in part.paths}
        is_wrapper = len(standing) == 1 and standing[0].home.endswith("/")
        for part in (part for part in small if self._size(part.paths)):
            tied = None if is_wrapper else self._most_tied(part.paths, owners, _CLEAR_TIE)
            stays_outside = tied and tied.home.endswith("/") and not part.home.endswith("/")
            _add(tied if tied and not stays_outside else rest, part.paths)
        if standing and self._size(rest.paths) < _MAIN_FOLDER * self._total:
            tied = self._most_tied(rest.paths, owners, 0)
            if home := tied or (None if folder == self._top else standing[0]):
                _add(home, rest.paths)
            else:
                self._add_support(PROJECT, rest.paths)
            rest.paths = []
        code = {path: part for part in (*standing, rest) for path in part.paths if path in self._lines}
        by_stem = {path.rpartition(".")[0]: part for path, part in code.items()}
        has_loose_code = any("/" not in path[len(folder) :] for path in code)
        for part in (part for part in small if not self._size(part.paths)):
            support = Counter(map(support_of, part.paths)).most_common(1)[0][0]
            if support == TESTS and has_loose_code and not part.home.endswith("/"):  # It lies beside what it tests.
                tested = folder + _TEST_AFFIX.sub("", part.home[len(folder) :].rpartition(".")[0])
                used = (code[path] for path, _ in self._uses.get(part.home, Counter()).most_common() if path in code)
                if home := by_stem.get(tested) or next(used, None):
                    _add(home, part.paths)
                    continue
            if support == PROJECT and folder != self._top and rest.paths:
                _add(rest, part.paths)
            else:
                self._add_support(support, part.paths)
        self._code += [rest] * bool(rest.paths)

    def _most_tied(self, paths: list[str], owners: Mapping[str, Group], least_share: float) -> Group | None:
        """The group that has more than a share of all the ties that leave these files."""
        own, ties, total = set(paths), Counter[str](), 0
        for other, count in (tie for path in paths for tie in self._ties.get(path, {}).items() if tie[0] not in own):
            total += count
            if other in owners:
                ties[owners[other].home] += count
        for home, count in ties.most_common(1):
            if count > least_share * total:
                return next(group for group in owners.values() if group.home == home)
        return None

    def _add_support(self, support: str, paths: list[str]) -> None:
        if paths:
            self._support.setdefault(support, Group("", [], support=support)).paths += paths


def _add(group: Group, paths: list[str]) -> None:
    group.paths += paths
    group.joined += [path for path in paths if not path.startswith(group.home)]
