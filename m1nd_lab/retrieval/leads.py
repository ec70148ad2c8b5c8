"""Where one could go from a node, by each kind of evidence. A reason says what the target is to that node."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from m1nd_lab.analysis.cochange import Companion, at_least, couplings
from m1nd_lab.analysis.holes import survey
from m1nd_lab.analysis.impact import IMPLIED_WEIGHT, edge_weights
from m1nd_lab.analysis.links import links, neighbours
from m1nd_lab.analysis.steps import Implied, Site, into_doubles, site_of, steps_from
from m1nd_lab.analysis.tagging import TagsById
from m1nd_lab.analysis.testing import LineAt
from m1nd_lab.graph.lookup import nearest_nodes
from m1nd_lab.graph.model import TYPE_KINDS
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.retrieval.activation import seeds_of
from m1nd_lab.retrieval.likeness import company_phrase, in_company, in_words, shared_company, shared_words
from m1nd_lab.retrieval.ordering import strongest
from m1nd_lab.retrieval.ranking import Matches
from m1nd_lab.retrieval.temporal import Past

Family = Literal["structural", "semantic", "temporal", "causal", "ghost", "hole", "resonant"]

_MOST_ALIKE = 12
_LEAST_COSINE = 0.3
_LEAST_SHARED = 2
_LEAST_CO_CHANGE = 0.2
_INDIRECT = 0.8  # Likeness and history only suggest a tie, where an edge shows one.
_MEMBER, _OWNER, _FILE = 0.8, 0.6, 0.3
_IMPORT_OF_A_SYMBOL = 0.5  # The file's own use of the symbol is the better lead.
_DOUBLE = 0.4
_INCOMING = 0.9  # What the focus uses explains more of it than any one of its users does.
# For a relation: what the target is to the focus when the focus is the edge's source, and when it is its target.
_PHRASES = {
    "calls": ("called by the focus", "calls the focus"),
    "constructs": ("constructed by the focus", "constructs the focus"),
    "references": ("named by the focus", "names the focus"),
    "imports": ("imported by the focus", "imports the focus"),
    "inherits": ("a base of the focus", "a subtype of the focus"),
    "overrides": ("overridden by the focus", "overrides the focus"),
}


class Lead(NamedTuple):
    """`way` is finer than `family`: a caller and a callee lie in different ways. `site` is where the evidence is."""

    target: int
    family: Family
    way: str
    strength: float
    reason: str
    certainty: str
    site: tuple[str, int] | None = None


@dataclass(frozen=True)
class Ground:
    """All the evidence that leads are drawn from."""

    matches: Matches
    past: Past | None
    line_at: LineAt
    tags: TagsById

    @property
    def snapshot(self) -> Snapshot:
        return self.matches.tables.snapshot

    def companions(self, node: int) -> list[Companion]:
        """The files that changed with a node's file more than once."""
        path = self.snapshot.nodes[node].file_path
        found = couplings(self.snapshot, self.past.history).companions(path) if self.past else []
        return [other for other in found if other.support >= _LEAST_SHARED]


def along_edges(ground: Ground, focus: int) -> Iterator[Lead]:
    snapshot = ground.snapshot
    # What a function's closures do, it does.
    body = list(snapshot.contents(focus)) if snapshot.nodes[focus].kind == "function" else [focus]
    for reverse in (False, True):
        steps = steps_from(snapshot, [focus] if reverse else body, reverse=reverse, overloads=True)
        weights = edge_weights(snapshot, steps.row) * np.where(steps.implied == Implied.NO, 1, IMPLIED_WEIGHT)
        weights *= np.where(into_doubles(snapshot, steps, reverse=reverse), _DOUBLE, 1)
        weights *= _INCOMING if reverse else 1
        order = np.lexsort((snapshot.edges.line[steps.row], -weights, steps.far))
        best = order[np.unique(steps.far[order], return_index=True)[1]]
        columns = (column[best].tolist() for column in (steps.far, steps.row, steps.implied, weights))
        for target, row, implied, weight in zip(*columns, strict=True):
            site = site_of(snapshot, row, implied)
            # Members have their own leads, and a construction already leads to the class.
            if site.relation == "member_of" or (implied == Implied.BY_CONSTRUCTION and not reverse):
                continue
            if site.relation == "imports" and snapshot.nodes[focus].parent >= 0:
                weight *= _IMPORT_OF_A_SYMBOL
            family: Family = "causal" if site.relation.lower() == "calls" else "structural"
            way, place = f"{site.relation} {'in' if reverse else 'out'}", (site.file_path, site.line)
            if site.relation == "calls" and snapshot.nodes[focus if reverse else target].kind in TYPE_KINDS:
                site = replace(site, relation="constructs")
            yield Lead(target, family, way, weight, _edge_reason(site, reverse=reverse), site.certainty, place)


def by_containment(ground: Ground, focus: int) -> Iterator[Lead]:
    snapshot = ground.snapshot
    is_file, members = snapshot.nodes[focus].parent < 0, snapshot.members(focus)
    uses = np.log1p(snapshot.incoming.sizes[members])
    for member, share in zip(members, (uses / uses.max(initial=1)).tolist(), strict=True):
        reason = "defined in the focus" if is_file or snapshot.owner(member) is None else "a member of the focus"
        yield Lead(member, "structural", "inward", _MEMBER + (1 - _MEMBER) * share, reason, "exact")
    if (owner := snapshot.owner(focus)) is not None:
        yield Lead(owner, "structural", "outward", _OWNER, "has the focus as a member", "exact")
    elif (parent := snapshot.parent(focus)) is not None:
        strength = _FILE if snapshot.nodes[parent].parent < 0 else _OWNER
        yield Lead(parent, "structural", "outward", strength, "defines the focus", "exact")


def by_words(ground: Ground, focus: int) -> Iterator[Lead]:
    tables = ground.matches.tables
    cosines = in_words(tables).to(focus)
    for target in _most_alike(ground, focus, cosines):
        if len(words := shared_words(tables, focus, target)) >= _LEAST_SHARED:
            reason = f"shares the words {', '.join(words)} (cosine {cosines[target]:.2f})"
            yield Lead(target, "semantic", "words", _INDIRECT * float(cosines[target]), reason, "statistical")


def by_query(ground: Ground, focus: int) -> Iterator[Lead]:
    """The other good matches, since the best one may not be what was meant."""
    for target, relevance in seeds_of(ground.matches.relevance).items():
        if target != ground.snapshot.file_of[focus]:
            reason = f"also matches the query ({relevance:.2f})"
            yield Lead(target, "semantic", "query", _INDIRECT * relevance, reason, "statistical")


def by_history(ground: Ground, focus: int) -> Iterator[Lead]:
    companions = [other for other in ground.companions(focus) if other.share >= _LEAST_CO_CHANGE]
    ghosts = {tie.partner for tie in ground.past.ghosts([focus], ())} if ground.past and companions else set()
    for other in companions:
        family: Family = "ghost" if other.path in ghosts else "temporal"
        reason = f"changed in {other.support} of the {other.commits} commits of the focus's file"
        reason += ", with no edge between the two" * (family == "ghost")
        strength = _INDIRECT * at_least(other.support, other.commits) ** 0.5
        yield Lead(ground.snapshot.in_file(other.path)[0], family, family, strength, reason, "statistical")


def by_holes(ground: Ground, focus: int) -> Iterator[Lead]:
    """To the call that the focus lacks, or else to a peer that has what it lacks."""
    for hole in survey(ground.snapshot, [focus], ground.line_at).holes:
        having, peers = len(hole.having), len(hole.group.peers)
        most = f"{having} of {peers} other {hole.group.title}"
        target, reason = {
            "call": (hole.absent.target, f"called by {most}; no such call was resolved in the focus"),
            "decorator": (hole.having[0], f"has @{hole.absent.name}, as {most} do; the focus does not"),
            "test": (hole.having[0], f"used by a test, as {most} are; none was found to reach the focus"),
        }[hole.absent.kind]
        strength = at_least(having, peers) * (0.5 if hole.absent.kind == "test" else 1)
        yield Lead(target, "hole", "hole", strength, reason, "statistical")


def by_company(ground: Ground, focus: int) -> Iterator[Lead]:
    snapshot = ground.snapshot
    cosines = in_company(snapshot).to(focus)
    cosines[neighbours(links(snapshot), focus)] = 0
    for target in _most_alike(ground, focus, cosines):
        used, users = shared_company(snapshot, focus, target)
        if (shared := len(used) + len(users)) >= _LEAST_SHARED:
            strength = _INDIRECT * float(cosines[target]) * shared / (shared + 1)
            yield Lead(target, "resonant", "company", strength, company_phrase(snapshot, used, users), "statistical")


def from_the_gone(snapshot: Snapshot, label: str, path: str, twins: Iterable[int]) -> Iterator[Lead]:
    """Where to pick up after the focus was deleted: where it may have moved, what it may be called now, its file."""
    owner, _, name = label.rpartition(".")
    for target in twins:
        yield Lead(target, "semantic", "renamed", 1.0, "has the body of the deleted focus", "possible")
    for target in snapshot.named(name):
        if snapshot.nodes[target].qualname == label:
            yield Lead(target, "semantic", "moved", 1.0, "has the name of the deleted focus", "possible")
    for target in nearest_nodes(snapshot, label):
        if path in (label, snapshot.nodes[target].file_path):
            yield Lead(target, "semantic", "renamed", 0.8, "is named like the deleted focus", "possible")
    for target in snapshot.in_file(path) if path in snapshot.files else ():
        if snapshot.nodes[target].parent < 0 or snapshot.nodes[target].qualname == owner:
            yield Lead(target, "structural", "outward", _OWNER, "held the deleted focus", "exact")


FINDERS: dict[Callable[[Ground, int], Iterator[Lead]], set[Family]] = {
    along_edges: {"structural", "causal"},
    by_containment: {"structural"},
    by_words: {"semantic"},
    by_history: {"temporal", "ghost"},
    by_holes: {"hole"},
    by_company: {"resonant"},
}


def _most_alike(ground: Ground, focus: int, cosines: np.ndarray) -> Iterator[int]:
    """Product code first. A node is like its own parts and its whole, which is no news."""
    snapshot = ground.snapshot
    own = {*snapshot.extent(focus), snapshot.parent(focus), snapshot.owner(focus), int(snapshot.file_of[focus])}
    ranked = strongest(np.where(cosines >= _LEAST_COSINE, cosines * ground.matches.priors, 0), 1e-6)
    others = (node for node in ranked if node not in own)
    return islice((node for node in others if _is_module(snapshot, node) <= _is_module(snapshot, focus)), _MOST_ALIKE)


def _is_module(snapshot: Snapshot, node: int) -> bool:
    """Such a file resembles a symbol only through its imports."""
    return snapshot.nodes[node].parent < 0 and len(snapshot.in_file(snapshot.nodes[node].file_path)) > 1


def _edge_reason(site: Site, *, reverse: bool) -> str:
    stated = f"{site.relation} from the focus", f"{site.relation} to the focus"
    reason = _PHRASES.get(site.relation, stated)[reverse]
    if site.line > 0 and site.relation not in ("inherits", "overrides"):
        reason += f" at line {site.line}"
    reason += f", through {site.through}" * bool(site.through)
    return reason + ", by usage" * site.by_usage + ", possibly" * (site.certainty == "possible")
