"""What each file is for: what its path tells, corrected by what the graph knows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

import numpy as np

from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.source.roles import ROLE_ORDER, Role, role_of

FileRole = Role | Literal["built"]
FILE_ROLES: tuple[FileRole, ...] = (*ROLE_ORDER, "built")

_OUTPUT_FOLDER = re.compile(r"(?:.*?/)??(?:dist|build)/")
_SERVES_TESTS = re.compile(r"(^|[/_.-])(run|all)?_?(tests?|specs?)([/_.-]|$)", re.IGNORECASE)
_NAMES_OF_A_MODULE = 3  # Fewer may be shared by chance.
_TESTS_BY_COMPILER = ("go", "rust")  # `mod tests;` is an import, but only of a test build.


@per_snapshot
def file_roles(snapshot: Snapshot) -> Mapping[str, FileRole]:
    roles: dict[str, FileRole] = {path: role_of(path) for path in snapshot.files}
    for path in _built_copies(snapshot):
        roles[path] = "built"
    for path in _shipped(snapshot, roles):
        roles[path] = "product"
    return roles


@per_snapshot
def role_ranks(snapshot: Snapshot) -> np.ndarray:
    """For each node, the place of its file's role in `FILE_ROLES`."""
    return snapshot.for_nodes([FILE_ROLES.index(role) for role in file_roles(snapshot).values()], np.int8)


@per_snapshot
def outside_product(snapshot: Snapshot) -> np.ndarray:
    """For each node, whether it is no product code. Rust keeps its tests in a module of the product's file."""
    outside: np.ndarray = role_ranks(snapshot) > 0
    for node in (*snapshot.named("tests"), *snapshot.named("test")):
        if (snapshot.nodes[node].kind, snapshot.nodes[node].language) == ("module", "rust"):
            outside[snapshot.contents(node)] = True
    return outside


@per_snapshot
def in_tests(snapshot: Snapshot) -> np.ndarray:
    """For each node, whether it is a test or a test's helper."""
    ranks = role_ranks(snapshot)
    found: np.ndarray = outside_product(snapshot) & np.isin(ranks, (0, FILE_ROLES.index("test")))
    return found


def _shipped(snapshot: Snapshot, roles: Mapping[str, FileRole]) -> set[str]:
    """The files that look like tests, but that product code imports. A test runner is no such code."""
    edges, nodes = snapshot.edges, snapshot.nodes
    suspects = [snapshot.in_file(path)[0] for path, role in roles.items() if role == "test"]
    rows = (edges.relation == Relation.IMPORTS) & np.isin(snapshot.file_of[edges.target], suspects)
    imported: dict[str, set[str]] = defaultdict(set)
    for source, target in zip(edges.source[rows].tolist(), edges.target[rows].tolist(), strict=True):
        if nodes[target].language not in _TESTS_BY_COMPILER:
            imported[nodes[source].file_path].add(nodes[target].file_path)
    shipped: set[str] = set()
    pending = [path for path in imported if roles[path] == "product" and not _SERVES_TESTS.search(path)]
    while pending:
        for path in imported[pending.pop()] - shipped:
            folder, _, name = path.rpartition("/")
            if role_of(f"{folder}/_") != "test":
                shipped.add(path)
                pending.append(path)
            elif role_of(name) != "test":  # It may be a suite's entry point, so what it imports stays tests.
                shipped.add(path)
    return shipped


def _built_copies(snapshot: Snapshot) -> Iterator[str]:
    """The files of each `dist` or `build` folder that mostly repeats other code. Some such folders are source."""
    folders: dict[str, list[str]] = defaultdict(list)
    for path in snapshot.files:
        folder = _OUTPUT_FOLDER.match(path)
        folders[folder[0] if folder else ""].append(path)
    sources = folders.pop("", [])
    defined = {path: _names(snapshot, path) for path in sources if folders}
    by_stem: dict[str, set[str]] = defaultdict(set)
    for path, names in defined.items():
        by_stem[_stem(path)] |= names
    everywhere = set[str]().union(*by_stem.values())
    modules: dict[str, list[set[str]]] = defaultdict(list)  # By one of their names, so that few are compared.
    for names in defined.values():
        if len(names) >= _NAMES_OF_A_MODULE:
            modules[max(names, key=len)].append(names)

    def is_copy(path: str, names: set[str]) -> bool:
        if names & by_stem[_stem(path)] or len(names & everywhere) >= max(2, len(names) / 2):
            return True
        # A bundle also holds its dependencies, which may be most of it.
        held = sum(module <= names for name in names for module in modules.get(name, ()))
        return held >= 2 and len(names) >= 2 * _NAMES_OF_A_MODULE

    for paths in folders.values():
        repeats = [is_copy(path, names) for path in paths if (names := _names(snapshot, path))]
        if repeats and 2 * sum(repeats) >= len(repeats):
            yield from paths


def _names(snapshot: Snapshot, path: str) -> set[str]:
    return {node.name for node in snapshot.files[path].nodes[1:] if not node.traits & Trait.MEMBER}


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]
