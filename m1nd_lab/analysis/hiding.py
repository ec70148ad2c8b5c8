"""What could hide a path that the graph does not have."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.code_text import code_lines
from m1nd_lab.analysis.naming import meant, naming
from m1nd_lab.analysis.possible import of_twins, outside_calls, through_mixins
from m1nd_lab.analysis.steps import Implied, is_into_double
from m1nd_lab.analysis.testing import LineAt
from m1nd_lab.analysis.unwritten import overrides_common_member
from m1nd_lab.analysis.webs import Web, functions, traits
from m1nd_lab.graph.model import Doubt, Evidence, Relation, Trait
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot

# Calls without a name leave no site in the graph, so they are looked for in the text.
_REFLECTION = re.compile(
    r"(?<![\w.])(getattr|eval|exec|globals|locals|__import__|call_user_func\w*|dlsym)\(|\bimport_module\(|\bmethodcaller\("
    r"|\.(MethodByName|getMethod|getDeclaredMethod|GetMethod|forName|public_send|__send__|const_get)\b|->\$\w+\("
    r"|->\{.*\}\(|(?<![\w.])(this|globalThis|window)\[|\bvars\(.*\)\[|\b__subclasses__\("
)
_RUBY_REFLECTION = re.compile(rf"{_REFLECTION.pattern}|(?<!def )\bsend[( ]\s*[^\s:]")
_FIXED_LOOKUP = re.compile(r"getattr\([^,]*,\s*[,)]")  # Its name was a plain string.
_COMPUTED_CALL = re.compile(r"[\])]\(")
_COMPUTED_IMPORT = re.compile(r"\b(?:import_module|__import__)\(|(?<![\w.])(?:require|import)\(\s*[^\s)]")
_LOOKS_UP = "looks code up at run time"

HAS_AN_OBJECT = "has an object that may run {} unnamed"


class Hider(NamedTuple):
    """A site that may take a step which the graph does not have, towards `target` if that is known."""

    node: int
    line: int
    target: int | None
    reason: str


class Sites(NamedTuple):
    """Of the sites that a search met, how many are known to lead elsewhere, and those that are not."""

    known: int
    unknown: list[Hider]
    wording: str

    @property
    def share(self) -> float:
        return self.known / (self.known + len(self.unknown)) if self.unknown else 1.0


def calls_in(snapshot: Snapshot, region: np.ndarray) -> Sites:
    """For a search onwards. Calls of functions from outside are counted by file only, and left out."""
    edges, outside, unresolved = snapshot.edges, snapshot.outside_type_sites, snapshot.unresolved_calls
    known = int((region[edges.source] & (edges.relation == Relation.CALLS)).sum())
    known += int((region[outside["source"]] & (outside["relation"] == Relation.CALLS)).sum())
    left = unresolved[region[unresolved["source"]]][["source", "line"]].tolist()
    return Sites(known, [Hider(node, line, None, "is unresolved") for node, line in left], "calls on the way resolved")


def calls_around(snapshot: Snapshot, region: np.ndarray, line_at: LineAt) -> Sites:
    """For a search for callers: the calls in a region's files and in those that use them.

    An unresolved call that names a member cannot mean anything with another name, so it counts as known.
    """
    edges, unresolved, file_of = snapshot.edges, snapshot.unresolved_calls, snapshot.file_of
    own = np.isin(file_of, file_of[region])
    around = own | np.isin(file_of, file_of[edges.source[own[edges.target]]])
    files = around[np.unique(file_of)]
    left = unresolved[around[unresolved["source"]]]
    of_values = [
        Hider(node, line, None, "calls a value")
        for node, name, line in left[left["doubt"] == Doubt.UNKNOWN][["source", "name", "line"]].tolist()
        if _is_bare_call(line_at(snapshot.nodes[node].file_path, line), snapshot.open_names.get(name, ""))
    ]
    known = int((around[edges.source] & (edges.relation == Relation.CALLS)).sum()) + len(left) - len(of_values)
    known += int(snapshot.external_calls[files].sum())
    unnamed = _lines_matching(snapshot, around, line_at, _REFLECTION, _COMPUTED_CALL)
    unknown = [Hider(node, line, None, "finds its target at run time") for node, line, _ in unnamed] + of_values
    return Sites(known, unknown, "calls around it resolved or ruled out by name")


def imports_in(snapshot: Snapshot, region: np.ndarray, line_at: LineAt) -> Sites:
    """The lines that import a file of the project, against those that compute what to import."""
    edges = snapshot.edges
    rows = region[edges.source] & (edges.relation == Relation.IMPORTS)
    known = len(set(zip(edges.source[rows].tolist(), edges.line[rows].tolist(), strict=True)))
    computed = _lines_matching(snapshot, region, line_at, _COMPUTED_IMPORT)
    return Sites(
        known, [Hider(node, line, None, "computes what to import") for node, line, _ in computed], "imports resolved"
    )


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
        if _reflection_in(snapshot.nodes[node].language).search(text):
            found.append(Hider(node, line, None, _LOOKS_UP))
        elif value is not None and _COMPUTED_CALL.search(text):
            found.append(Hider(node, line, value, reason))
    if value is not None:
        calls = snapshot.unresolved_calls
        calls = calls[own[calls["source"]] & (calls["doubt"] == Doubt.UNKNOWN)]
        found += [Hider(node, line, value, reason) for node, line in calls[["source", "line"]].tolist()]
    return once(found)


def ways_in(snapshot: Snapshot, web: Web, region: np.ndarray, ignored: np.ndarray) -> list[Hider]:
    """The sites outside a region that may use it, and its nodes that can be run without being named."""
    found = sorted(_guesses(snapshot, web, ~_whole(snapshot, web, region | ignored), region), key=lambda h: h[:2])
    unnamed = _run_unnamed(snapshot) | _decorated(snapshot)
    for node in np.flatnonzero(_whole(snapshot, web, region) & unnamed).tolist():
        found.append(Hider(node, snapshot.nodes[node].line, node, "a framework or the language may run {} unnamed"))
    return once(found)


def lookups_beside(snapshot: Snapshot, region: np.ndarray, line_at: LineAt) -> list[Hider]:
    """Reflection that may well pick a node of a region: in its file, or in a base of its class."""
    symbols = [node for node in np.flatnonzero(region).tolist() if not region[snapshot.file_of[node]]]
    owners = {owner for node in symbols if (owner := snapshot.owner(node)) is not None}
    bases = [base for owner in owners for base in snapshot.related(owner, Relation.INHERITS)]
    beside = np.isin(snapshot.file_of, snapshot.file_of[symbols])
    beside[[member for base in bases for member in snapshot.contents(base)]] = True
    return [
        Hider(node, line, None, _LOOKS_UP)
        for node, line, text in _lines_matching(snapshot, beside, line_at, _REFLECTION)
        if beside[node] and not region[node] and not _FIXED_LOOKUP.search(text)
    ]


def distances_to(snapshot: Snapshot, web: Web, goals: np.ndarray, barred: np.ndarray) -> np.ndarray:
    """Hops to a goal if every guess is allowed, or -1."""
    sites, (owners, members) = _open_sites(snapshot, web), _unnamed_members(snapshot)
    near = np.concatenate([web.sure.near, web.doubtful.near, owners])
    far = np.concatenate([web.sure.far, web.doubtful.far, members])
    distance, frontier, hops = np.where(goals, 0, -1), goals, 0
    while frontier.any():
        named = naming(snapshot, sites, np.flatnonzero(_whole(snapshot, web, frontier)))
        users = np.concatenate([near[frontier[far]], named["source"]])
        if not web.by_file:
            dispatching = [call[0] for call in outside_calls(snapshot, np.flatnonzero(frontier))]
            users = np.concatenate([users, np.array(dispatching, dtype=np.int64)])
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
    targets, sites = np.flatnonzero(used), _open_sites(snapshot, web)
    sites = naming(snapshot, sites[users[sites["source"]]], targets)
    for (source, line), target in zip(
        sites[["source", "line"]].tolist(), meant(snapshot, sites, targets).tolist(), strict=True
    ):
        yield Hider(source, line, target, "is unresolved, and may mean {}")
    if not web.by_file:  # A file does not depend on the files that implement what it calls.
        yield from _of_namesakes(snapshot, users, targets)
    # An object that is made or named here has methods that run without a site, such as operators.
    owners, members = _unnamed_members(snapshot)
    for owner, member in zip(owners[used[members]].tolist(), members[used[members]].tolist(), strict=True):
        rows = snapshot.incoming.of_all([owner, *snapshot.related(owner, Relation.INHERITS, reverse=True)])
        rows = rows[users[edges.source[rows]] & np.isin(edges.relation[rows], (Relation.CALLS, Relation.REFERENCES))]
        for row in rows.tolist():
            yield Hider(int(edges.source[row]), int(edges.line[row]), member, HAS_AN_OBJECT)


def _of_namesakes(snapshot: Snapshot, users: np.ndarray, targets: np.ndarray) -> Iterator[Hider]:
    """Sites that are resolved to something else, in whose place a target may run."""
    for source, line, method, _ in outside_calls(snapshot, targets, users):
        yield Hider(source, line, method, "calls a type from outside, and may dispatch to {}")
    used = np.setdiff1d(snapshot.edges.target[users[snapshot.edges.source]], targets)
    for target in targets[np.isin(snapshot.name_keys[targets], snapshot.name_keys[used])].tolist():
        for find, how in ((through_mixins, "in a subclass"), (of_twins, "in another build")):
            uses = (use for use in find(snapshot, target) if users[use.source])
            yield from (Hider(use.source, use.line, target, f"may mean {{}} {how}") for use in uses)


def _reflection_in(language: str) -> re.Pattern[str]:
    return _RUBY_REFLECTION if language == "ruby" else _REFLECTION


def _is_bare_call(text: str, name: str) -> bool:
    return not re.search(rf"(?:\.|->|::)\s*{re.escape(name)}\b", text) and name in text


def _lines_matching(
    snapshot: Snapshot, nodes: np.ndarray, line_at: LineAt, *patterns: re.Pattern[str]
) -> Iterator[tuple[int, int, str]]:
    """The node, line and code of each match in the files that these nodes lie in."""
    for file in np.unique(snapshot.file_of[nodes]).tolist():
        path, language = snapshot.nodes[file].file_path, snapshot.nodes[file].language
        own = [_reflection_in(language) if pattern is _REFLECTION else pattern for pattern in patterns]
        numbers = range(1, snapshot.files[path].line_count + 1) if snapshot.level(path) == "calls" else ()
        lines = [(number, line_at(path, number)) for number in numbers]
        whole = "\n".join(text for _, text in lines)
        for number, text in code_lines(lines, language) if any(pattern.search(whole) for pattern in own) else ():
            if any(pattern.search(text) for pattern in own):
                yield snapshot.innermost(path, number), number, text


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
        own = (line for line in range(node.line_start, node.line_end + 1) if line not in taken)
        for line, text in code_lines(((line, line_at(node.file_path, line)) for line in own), node.language):
            yield position, line, text


def once(hiders: list[Hider]) -> list[Hider]:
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
    unnamed |= np.array([overrides_common_member(node) for node in snapshot.nodes], dtype=bool)
    return unnamed


@per_snapshot
def _unnamed_members(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    pairs = ((snapshot.owner(node), node) for node in np.flatnonzero(_run_unnamed(snapshot)).tolist())
    owners, members = np.array([pair for pair in pairs if pair[0] is not None], dtype=np.int64).reshape(-1, 2).T
    return owners, members
