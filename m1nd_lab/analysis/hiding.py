"""What could hide a path that the graph does not have."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.steps import Implied, is_into_double
from m1nd_lab.analysis.webs import Web, functions, traits
from m1nd_lab.graph.model import Doubt, Evidence, Relation, Trait
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot

LineAt = Callable[[str, int], str]

# Calls without a name leave no site in the graph, so they are looked for in the text.
_REFLECTION = re.compile(
    r"(?<![\w.])(getattr|eval|exec|globals|__import__|call_user_func\w*|dlsym)\(|\bimport_module\(|\bmethodcaller\("
    r"|\.(MethodByName|getMethod|getDeclaredMethod|GetMethod|forName|public_send|__send__|const_get)\b|->\$\w+\("
)
_COMPUTED_CALL = re.compile(r"[\])]\(")
_NO_CODE = re.compile(r""""[^"]*"|'[^']*'|(#|//).*|^\s*/?\*.*""")
_LONGEST_LINE = 400

HAS_AN_OBJECT = "has an object that may run {} unnamed"


class Hider(NamedTuple):
    """A site that may take a step which the graph does not have, towards `target` if that is known."""

    node: int
    line: int
    target: int | None
    reason: str


def resolved_share(snapshot: Snapshot, region: np.ndarray) -> float:
    """Of the call sites in these nodes. Calls of functions from outside are counted by file only, and left out."""
    edges, outside = snapshot.edges, snapshot.outside_type_sites
    known = int((region[edges.source] & (edges.relation == Relation.CALLS)).sum())
    known += int((region[outside["source"]] & (outside["relation"] == Relation.CALLS)).sum())
    unknown = int(region[snapshot.unresolved_calls["source"]].sum())
    return known / (known + unknown) if unknown else 1.0


def ways_out(
    snapshot: Snapshot, web: Web, region: np.ndarray, goals: np.ndarray, barred: np.ndarray, line_at: LineAt
) -> list[Hider]:
    """The sites in a searched region that may lead to a goal without passing a barred node, likeliest first."""
    distance = distances_to(snapshot, web, goals, barred | region)
    leads, own = distance >= 0, _whole(snapshot, web, region)
    found = sorted(_guesses(snapshot, web, own, leads), key=lambda hider: (distance[hider.target], hider[:2]))
    loose = np.flatnonzero(leads & _handed_on(snapshot))
    outside = outside_product(snapshot)
    # Product code that calls a value does not depend on the tests that pass one in.
    loose = loose if outside[region | goals].any() else loose[~outside[loose]]
    # Nor does a file depend on the files whose callbacks it is given.
    value = int(loose[np.argmin(distance[loose])]) if len(loose) and not web.by_file else None
    reason = "may call a value, and {} is passed around or decorated"
    for node, line, text in _code_lines(snapshot, own, line_at):
        if _REFLECTION.search(text):
            found.append(Hider(node, line, None, "looks code up at run time"))
        elif value is not None and _COMPUTED_CALL.search(text):
            found.append(Hider(node, line, value, reason))
    if value is not None:
        calls = snapshot.unresolved_calls
        calls = calls[own[calls["source"]] & (calls["doubt"] == Doubt.UNKNOWN)]
        found += [Hider(node, line, value, reason) for node, line in calls[["source", "line"]].tolist()]
    return _once(found)


def ways_in(snapshot: Snapshot, web: Web, region: np.ndarray, ignored: np.ndarray) -> list[Hider]:
    """The sites outside a region that may use it, and its nodes that can be run without being named."""
    found = sorted(_guesses(snapshot, web, ~_whole(snapshot, web, region | ignored), region), key=lambda h: h[:2])
    unnamed = _run_unnamed(snapshot) | _decorated(snapshot)
    for node in np.flatnonzero(_whole(snapshot, web, region) & unnamed).tolist():
        found.append(Hider(node, snapshot.nodes[node].line, node, "a framework or the language may run {} unnamed"))
    return _once(found)


def distances_to(snapshot: Snapshot, web: Web, goals: np.ndarray, barred: np.ndarray) -> np.ndarray:
    """Hops to a goal if every guess is allowed, or -1."""
    sites, (owners, members) = _open_sites(snapshot, web), _unnamed_members(snapshot)
    near = np.concatenate([web.sure.near, web.doubtful.near, owners])
    far = np.concatenate([web.sure.far, web.doubtful.far, members])
    distance, frontier, hops = np.where(goals, 0, -1), goals, 0
    while frontier.any():
        names = snapshot.name_keys[_whole(snapshot, web, frontier)]
        users = np.concatenate([near[frontier[far]], sites["source"][np.isin(sites["name"], names)]])
        frontier, hops = np.zeros_like(goals), hops + 1
        frontier[snapshot.file_of[users] if web.by_file else users] = True
        frontier &= (distance < 0) & ~barred
        distance[frontier] = hops
    return distance[snapshot.file_of] if web.by_file else distance


def _guesses(snapshot: Snapshot, web: Web, users: np.ndarray, used: np.ndarray) -> Iterator[Hider]:
    steps, edges, used = web.doubtful, snapshot.edges, _whole(snapshot, web, used)
    steps = steps.where(users[steps.near] & used[steps.far])
    for near, far, row, implied in zip(*(column.tolist() for column in vars(steps).values()), strict=True):
        reason = "names {}, and may call it or pass it on"
        if implied == Implied.BY_OVERLOAD:
            reason = "may run {}, one of several constructors"
        elif implied == Implied.BY_OVERRIDE:
            reason = "may dispatch to {}" + ", a test double" * is_into_double(snapshot, far, row, implied)
        elif edges.evidence[row] == Evidence.USAGE:
            reason = "may mean {}, going by how the object is used"
        yield Hider(near, int(edges.line[row]), far, reason)
    targets = np.flatnonzero(used)[::-1]
    by_name = dict(zip(snapshot.name_keys[targets].tolist(), targets.tolist(), strict=True))
    sites = _open_sites(snapshot, web)
    sites = sites[users[sites["source"]] & np.isin(sites["name"], snapshot.name_keys[targets])]
    for source, name, line in sites[["source", "name", "line"]].tolist():
        yield Hider(source, line, by_name[name], "is unresolved, and may mean {}")
    # An object that is made or named here has methods that run without a site, such as operators.
    owners, members = _unnamed_members(snapshot)
    for owner, member in zip(owners[used[members]].tolist(), members[used[members]].tolist(), strict=True):
        rows = snapshot.incoming.of_all([owner, *snapshot.related(owner, Relation.INHERITS, reverse=True)])
        rows = rows[users[edges.source[rows]] & np.isin(edges.relation[rows], (Relation.CALLS, Relation.REFERENCES))]
        for row in rows.tolist():
            yield Hider(int(edges.source[row]), int(edges.line[row]), member, HAS_AN_OBJECT)


def _open_sites(snapshot: Snapshot, web: Web) -> np.ndarray:
    sites = snapshot.open_sites
    if web.kind != "calls":
        return sites
    return sites[np.isin(sites["relation"], (Relation.CALLS, Relation.REFERENCES))]


def _whole(snapshot: Snapshot, web: Web, nodes: np.ndarray) -> np.ndarray:
    return nodes[snapshot.file_of] if web.by_file else nodes


def _code_lines(snapshot: Snapshot, region: np.ndarray, line_at: LineAt) -> Iterator[tuple[int, int, str]]:
    """Each node's own lines, without strings and comments."""
    for position in np.flatnonzero(region).tolist():
        node = snapshot.nodes[position]
        if snapshot.level(node.file_path) != "calls":
            continue
        inner = (snapshot.nodes[child] for child in snapshot.children(position))
        taken = {line for child in inner for line in range(child.line_start, child.line_end + 1)}
        for line in range(node.line_start, node.line_end + 1):
            if line not in taken:
                yield position, line, _NO_CODE.sub("", line_at(node.file_path, line)[:_LONGEST_LINE])


def _once(hiders: list[Hider]) -> list[Hider]:
    first: dict[tuple[int, int], Hider] = {}
    for hider in hiders:
        first.setdefault((hider.node, hider.line), hider)
    return list(first.values())


@per_snapshot
def _decorated(snapshot: Snapshot) -> np.ndarray:
    plain = Trait.PROPERTY | Trait.SETTER | Trait.STATIC | Trait.OVERRIDING
    return traits(snapshot) & (Trait.DECORATED | plain) == Trait.DECORATED


@per_snapshot
def _handed_on(snapshot: Snapshot) -> np.ndarray:
    """The functions and classes that may be held in a variable."""
    edges, bits = snapshot.edges, traits(snapshot)
    named = np.zeros(len(bits), dtype=bool)
    named[edges.target[edges.relation == Relation.REFERENCES]] = True
    for constructor in np.flatnonzero(bits & Trait.CONSTRUCTOR).tolist():
        named[constructor] |= named[snapshot.owner(constructor) or constructor]
    return functions(snapshot) & ((named & (bits & (Trait.PROPERTY | Trait.SETTER) == 0)) | _decorated(snapshot))


@per_snapshot
def _run_unnamed(snapshot: Snapshot) -> np.ndarray:
    """Operators and the like, and methods that code from outside may call."""
    unnamed, sites = (
        traits(snapshot) & (Trait.IMPLICIT | Trait.CONSTRUCTOR) == Trait.IMPLICIT,
        snapshot.outside_type_sites,
    )
    unnamed[sites["source"][sites["relation"] == Relation.OVERRIDES]] = True
    return unnamed


@per_snapshot
def _unnamed_members(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    pairs = ((snapshot.owner(node), node) for node in np.flatnonzero(_run_unnamed(snapshot)).tolist())
    owners, members = np.array([pair for pair in pairs if pair[0] is not None], dtype=np.int64).reshape(-1, 2).T
    return owners, members
