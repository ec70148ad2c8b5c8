"""The tags that a node carries, and the proof state that `xray_paint` keeps among them."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, get_args

import numpy as np

from m1nd_lab.analysis.webs import traits, web_of
from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.graph.roles import file_roles, in_tests
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import is_stated

State = Literal["bedrock", "unproven", "overgrowth", "erosion-candidate"]
TagsById = Mapping[str, Sequence[str]]

STATES: tuple[State, ...] = get_args(State)
STATE_TAG = "xray:state:"
_USED_UNSEEN = Trait.DECORATED | Trait.OVERRIDING | Trait.VARIANT | Trait.PROPERTY | Trait.SETTER
_STARTS_A_PROGRAM = re.compile(r"[Mm]ain|init|__\w+__|(__\w+__|main|index|lib|mod|doc|package-info)\.\w+")
_NAMES_A_BASE = re.compile(r"\(\s*(?!object\b)\w|\bextends\b|\bimplements\b|\s[:<]\s")


def tags_of(snapshot: Snapshot, stored: TagsById, position: int) -> set[str]:
    """In lower case: those that were put on it, and its language and role or what its JSON graph says."""
    node = snapshot.nodes[position]
    own = node.doc.split(", ") if is_stated(node.id) else [node.language, file_roles(snapshot)[node.file_path]]
    return {tag.casefold() for tag in (*own, *stored.get(node.id, ()))}


def state_rank(tags: Collection[str]) -> int:
    """Lower is sounder. A node that was never painted stands with the unproven."""
    return next((rank for rank, state in enumerate(STATES) if STATE_TAG + state in tags), STATES.index("unproven"))


def proof_states(snapshot: Snapshot, eroding: Collection[int], cited: Collection[int]) -> list[State | None]:
    """For each node. None for tests, and where the graph holds no uses to judge by."""
    web, tests = web_of(snapshot, "uses"), in_tests(snapshot)
    proven = _with_holders(snapshot, web.walk(tests).region & ~tests | web.mask(list(cited)))
    used, broken = _with_holders(snapshot, _used(snapshot)), web.mask(list(eroding))
    judged = {path for path in snapshot.files if snapshot.level(path) == "calls"}

    def state(node: int) -> State | None:
        if broken[node]:
            return "erosion-candidate"
        if tests[node] or snapshot.nodes[node].file_path not in judged:
            return None
        if proven[node]:
            return "bedrock"
        return "unproven" if used[node] or _is_entry_point(snapshot, node) else "overgrowth"

    return [state(node) for node in range(len(snapshot.nodes))]


def _used(snapshot: Snapshot) -> np.ndarray:
    """What other code names, or may name at a site that is unresolved."""
    web, edges = web_of(snapshot, "uses"), snapshot.edges
    used: np.ndarray = np.isin(snapshot.name_keys, snapshot.open_sites["name"])
    for steps in (web.sure, web.doubtful):
        used[steps.far[steps.near != steps.far]] = True
    used[edges.target[(edges.relation != Relation.CONTAINS) & (edges.source != edges.target)]] = True
    # A method with a namesake in another type may be reached through a mixin, or by duck typing.
    members = np.flatnonzero(traits(snapshot) & Trait.MEMBER)
    _, names, counts = np.unique(snapshot.name_keys[members], return_inverse=True, return_counts=True)
    used[members[counts[names] > 1]] = True
    used[edges.source[edges.relation == Relation.OVERRIDES]] = True
    outside = snapshot.outside_type_sites
    used[outside["source"][outside["relation"] == Relation.OVERRIDES]] = True
    used |= traits(snapshot) & _USED_UNSEEN != 0
    return used


def _with_holders(snapshot: Snapshot, chosen: np.ndarray) -> np.ndarray:
    """Add the classes and files that these nodes lie in."""
    found = chosen.copy()
    for node in np.flatnonzero(chosen).tolist():
        holder = snapshot.parent(node)
        while holder is not None and not found[holder]:
            found[holder], holder = True, snapshot.parent(holder)
    return found


def _is_entry_point(snapshot: Snapshot, position: int) -> bool:
    """Whether something outside the graph may run it: the language, a framework or a shell."""
    node = snapshot.nodes[position]
    if node.traits & (Trait.CONSTRUCTOR | Trait.IMPLICIT) or _STARTS_A_PROGRAM.fullmatch(node.name):
        return True
    if node.parent < 0:
        runs = (snapshot.edges.relation[snapshot.outgoing.of(position)] == Relation.CALLS).any()
        inner = snapshot.files[node.file_path].nodes[1:]
        return bool(runs) or not inner or any(symbol.name.lower() in ("main", "init") for symbol in inner)
    owner = snapshot.owner(position)
    return owner is not None and any(
        _NAMES_A_BASE.search(snapshot.nodes[type_].signature) and not snapshot.related(type_, Relation.INHERITS)
        for type_ in (owner, *snapshot.related(owner, Relation.INHERITS))
    )
