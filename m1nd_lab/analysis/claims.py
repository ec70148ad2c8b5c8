"""The exact tests behind structural claims. A path proves a presence; an absence has to be earned."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.connection import Hop
from m1nd_lab.analysis.hiding import (
    Hider,
    Sites,
    calls_around,
    calls_in,
    distances_to,
    imports_in,
    lookups_beside,
    ways_in,
    ways_out,
)
from m1nd_lab.analysis.steps import site_of
from m1nd_lab.analysis.testing import LineAt
from m1nd_lab.analysis.webs import Kind, Walk, Web, web_of
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.wording import counted

UNDECIDED = 0.5
CONFIDENT = 0.8
INFERRED_WITNESS = 0.9
_MOST_TRIED = 20


class Witness(NamedTuple):
    holds: bool  # Whether it speaks for the statement that is tested.
    caption: str
    path: list[Hop]


@dataclass(frozen=True)
class Finding:
    """`belief` is the confidence that the statement holds, and `reason` ends the sentence that says so."""

    belief: float
    reason: str
    witnesses: list[Witness] = field(default_factory=list)
    hiders: list[Hider] = field(default_factory=list)
    walk: Walk | None = None  # The forward search that found nothing.
    explored: int = 0
    share: float | None = None
    needs_hops: int | None = None
    is_cut: bool = False

    def denied(self) -> "Finding":
        witnesses = [witness._replace(holds=not witness.holds) for witness in self.witnesses]
        return replace(self, belief=1 - self.belief, witnesses=witnesses)


def both(first: Finding, second: Finding) -> Finding:
    """The weaker of the two decides."""
    weaker = min(first, second, key=lambda finding: finding.belief)
    reason = f"{first.reason}, and {second.reason}" if weaker.belief > UNDECIDED else weaker.reason
    witnesses = first.witnesses + second.witnesses
    return replace(weaker, reason=reason, witnesses=witnesses, explored=first.explored + second.explored)


def either(first: Finding, second: Finding) -> Finding:
    return both(first.denied(), second.denied()).denied()


class Subject(NamedTuple):
    """A node with its contents, or the files of a folder."""

    label: str
    heads: Sequence[int]
    nodes: Sequence[int]


@dataclass(frozen=True)
class Trial:
    snapshot: Snapshot
    line_at: LineAt
    max_hops: int
    budget: int

    def reaches(
        self, kind: Kind, a: Subject, b: Subject, *, direct: bool = False, bar: Subject | None = None
    ) -> Finding:
        """Whether a path leads from `a` to `b`, without passing `bar`."""
        web = self._web(kind, a, b)
        starts, goals = web.mask(a.nodes), web.mask(b.nodes)
        if (starts == goals).all():
            return self.returns(kind, a, direct=direct)
        # Of two that are nested, the outer one means its other parts.
        starts, goals = (starts, goals & ~starts) if goals[starts].all() else (starts & ~goals, goals)
        barred = web.mask(bar.nodes if bar else ()) & ~goals
        way = f"from {a.label} to {b.label}" + (f" that avoids {bar.label}" if bar else "")
        return self._search(web, starts & ~barred, goals, barred, way, direct)

    def returns(self, kind: Kind, a: Subject, *, direct: bool = False) -> Finding:
        """Whether a path leads back to `a`. For anything but a function it must leave `a` first."""
        web = self._web(kind, a)
        own, nothing, way = web.mask(a.nodes), web.mask(()), f"from {a.label} back to itself"
        if self.snapshot.nodes[a.heads[0]].kind == "function":
            return self._search(web, own, web.mask(a.heads), nothing, way, direct)
        first = web.walk(own, max_hops=1)
        found = self._search(web, first.hops == 1, own, nothing, way, direct, first)
        if found.walk is not None and found.belief < UNDECIDED:  # The step out may be the hidden one.
            users = (distances_to(self.snapshot, web, own, nothing) > 0) & ~own
            ways = ways_out(self.snapshot, web, own, users, own, self.line_at) if users.any() else []
            return self._absence(web, found.walk, own, ways, f"no path {way}") if ways else found
        return found

    def has_import_cycle(self) -> Finding:
        """Whether product files import each other. The witness is from the smallest strongly connected component."""
        import networkx as nx  # Slow to load.

        snapshot, web, outside = self.snapshot, web_of(self.snapshot, "imports"), outside_product(self.snapshot)
        steps = web.sure.where(~outside[web.sure.near] & ~outside[web.sure.far])
        graph = nx.DiGraph(zip(steps.near.tolist(), steps.far.tolist(), strict=True))
        if groups := [sorted(group) for group in nx.strongly_connected_components(graph) if len(group) > 1]:
            group = min(groups, key=lambda group: (len(group), group))
            walks = (web.walk(own, own, barred=outside) for own in (web.mask([file]) for file in group[:_MOST_TRIED]))
            path = min((web.path(walk, walk.goal) for walk in walks if walk.goal is not None), key=len)
            reason = f"{sum(map(len, groups)):,} files lie on cycles of imports, such as this one"
            return self._witnessed(path, reason, len(graph))
        sites = snapshot.open_sites
        sites = sites[(sites["relation"] == Relation.IMPORTS) & ~outside[sites["source"]]]
        hiders = [Hider(node, line, None, "is unresolved") for node, line in sites[["source", "line"]].tolist()]
        files = [snapshot.in_file(path)[0] for path, part in snapshot.files.items() if part.parsed]
        code = web.mask(files) & ~outside
        imports = imports_in(snapshot, code[snapshot.file_of], self.line_at)
        found = self._absence(web, web.walk(code, max_hops=0), code, hiders, "no cycle of imports", imports)
        return replace(found, walk=None, explored=len(graph))

    def is_used(self, kind: Kind, a: Subject) -> Finding:
        web = self._web(kind, a)
        own, verb = web.mask(a.nodes), "calls" if kind == "calls" else "uses"
        steps = np.flatnonzero(own[web.sure.far] & ~own[web.sure.near])
        if len(steps):
            hop = web.hop(int(steps[np.argmin(outside_product(self.snapshot)[web.sure.near[steps]])]))
            return self._witnessed([hop], f"{self.snapshot.nodes[hop.near].qualname} {verb} {a.label}", 1)
        walk, hiders = web.walk(own, max_hops=0), ways_in(self.snapshot, web, own, web.mask(()))
        if self.snapshot.nodes[a.heads[0]].name == "main":
            hiders.append(Hider(a.heads[0], self.snapshot.nodes[a.heads[0]].line, None, "is where a program starts"))
        return self._no_way_in(web, walk, own, hiders, f"nothing that {verb} {a.label}")

    def uses_anything(self, a: Subject) -> Finding:
        web = self._web("dependencies", a)
        own = web.mask(a.nodes)
        return self._search(web, own, ~own, web.mask(()), f"from {a.label} to other code of the project", True)

    def guards(self, gate: Subject, b: Subject, origin: Subject | None) -> Finding:
        """Whether `gate` dominates `b`: calls reach it through the gate, and by no other way."""
        through = self.reaches("calls", gate, b)
        if origin is None:
            return both(self._bypassed(gate, b).denied(), through)
        around = self.reaches("calls", origin, b, bar=gate).denied()
        return both(around, both(self.reaches("calls", origin, gate), through))

    def guards_anything(self, gate: Subject) -> Finding:
        web = web_of(self.snapshot, "calls")
        own = web.mask(gate.nodes)
        found = self._search(web, own, ~own, web.mask(()), f"from {gate.label} to other code", True)
        tried: list[Finding] = []
        for node in np.flatnonzero(web.walk(own, max_hops=1).hops == 1).tolist():
            if sum(finding.explored for finding in tried) >= self.budget:
                return Finding(UNDECIDED, "the path budget ran out", explored=self.budget, is_cut=True)
            tried.append(self.guards(gate, Subject(self.snapshot.nodes[node].qualname, [node], [node]), None))
        best = max(tried, key=lambda finding: finding.belief, default=found)
        if tried and best.belief < UNDECIDED:
            best = replace(best, reason=f"all that it calls can be reached without it; for one, {best.reason}")
        return replace(best, explored=sum(finding.explored for finding in tried))

    def ignored(self, *subjects: Subject) -> np.ndarray:
        """Tests call what they like, so they refute no claim about the order or the gates of product code."""
        outside = outside_product(self.snapshot)
        return np.zeros_like(outside) if any(outside[list(s.heads)].all() for s in subjects) else outside

    def _bypassed(self, gate: Subject, b: Subject) -> Finding:
        """Whether calls reach `b` from an entry point, which is code that nothing calls, without passing the gate."""
        web, ignored = web_of(self.snapshot, "calls"), self.ignored(gate, b)
        barred = web.mask(gate.nodes) | ignored
        own = web.mask(b.nodes) if web.mask(gate.nodes)[list(b.nodes)].all() else web.mask(b.nodes) & ~barred
        walk = web.walk(own, reverse=True, barred=barred, budget=self.budget)
        is_called = web.mask(web.sure.far[~ignored[web.sure.near] & (web.sure.near != web.sure.far)].tolist())
        entries = np.flatnonzero((walk.hops > 0) & ~is_called)
        way = f"to {b.label} that avoids {gate.label}"
        if not len(entries):
            hiders = ways_in(self.snapshot, web, walk.region, barred)
            return self._no_way_in(web, walk, own, hiders, f"no call path {way}")
        doubted = Finding(UNDECIDED, "")
        for entry in sorted(entries.tolist(), key=lambda node: walk.hops[node]):
            path = web.path(walk, int(walk.via[entry]), reverse=True)
            found = self._witnessed(path, f"there is a call path {way}", walk.explored)
            # An entry point that only seems to be one may be called from behind the gate.
            callers = [h for h in ways_in(self.snapshot, web, web.mask([entry]), ignored) if h.node != entry]
            if not callers:
                return found
            if not doubted.reason:
                reason = f"{found.reason}, but its start may itself be called through {gate.label}"
                doubted = replace(found, belief=UNDECIDED, reason=reason, hiders=callers)
        return doubted

    def _web(self, kind: Kind, *subjects: Subject) -> Web:
        are_files = all(self.snapshot.nodes[node].parent < 0 for subject in subjects for node in subject.heads)
        return web_of(self.snapshot, "files" if are_files and kind == "dependencies" else kind)

    def _search(
        self,
        web: Web,
        starts: np.ndarray,
        goals: np.ndarray,
        barred: np.ndarray,
        way: str,
        direct: bool,
        before: Walk | None = None,
    ) -> Finding:
        noun = "call" if web.kind == "calls" else "dependency"
        what = f"direct {noun} {way}" if direct else f"{noun} path {way}"
        walk = web.walk(
            starts, goals, barred=barred, budget=None if direct else self.budget, max_hops=1 if direct else None
        )
        if walk.goal is not None:
            path = web.path(walk, walk.goal)
            path = web.path(before, int(before.via[path[0].near])) + path if before else path
            return self._witnessed(path, f"there is a {what}", walk.explored)
        if direct:
            walk, barred = replace(walk, hops=np.where(starts, 0, -1)), ~goals
        hiders = [] if walk.is_cut else ways_out(self.snapshot, web, walk.region, goals, barred, self.line_at)
        ends = goals if goals.sum() < web.size / 2 or not direct else starts
        return self._absence(web, walk, ends, hiders, f"no {what}")

    def _witnessed(self, path: list[Hop], reason: str, explored: int) -> Finding:
        if len(path) > self.max_hops:
            reason = f"{reason}, but its {len(path)} hops are beyond the limit"
            return Finding(UNDECIDED, reason, explored=explored, needs_hops=len(path))
        is_exact = all(site_of(self.snapshot, hop.row, hop.implied).certainty == "exact" for hop in path)
        caption = reason.removeprefix("there is ")
        reason += f", in {len(path)} hops" * (len(path) > 1)
        return Finding(1.0 if is_exact else INFERRED_WITNESS, reason, [Witness(True, caption, path)], explored=explored)

    def _no_way_in(self, web: Web, walk: Walk, ends: np.ndarray, hiders: list[Hider], what: str) -> Finding:
        hiders = hiders + lookups_beside(self.snapshot, walk.region, self.line_at)
        sites = calls_around(self.snapshot, walk.region, self.line_at)
        return replace(self._absence(web, walk, ends, hiders, what, sites), walk=None)

    def _absence(
        self, web: Web, walk: Walk, ends: np.ndarray, hiders: list[Hider], what: str, sites: Sites | None = None
    ) -> Finding:
        """`sites` give the confidence. They are the calls in the searched region, unless others are passed."""
        snapshot = self.snapshot
        region = walk.region[snapshot.file_of] if web.by_file else walk.region
        sites = sites or calls_in(snapshot, region)
        found = Finding(UNDECIDED, "", [], hiders, walk, walk.explored, sites.share, is_cut=walk.is_cut)
        paths = [snapshot.nodes[file].file_path for file in np.unique(snapshot.file_of[region | ends]).tolist()]
        if walk.is_cut:
            return replace(found, reason=f"the path budget ran out, with {what} so far")
        if blind := [p for p in paths if snapshot.level(p) in ("text", "definitions") or snapshot.files[p].problem]:
            return replace(found, reason=f"the graph has {what}, but it lacks uses in or of {blind[0]}")
        if hiders:
            return replace(found, reason=f"the graph has {what}, but {counted(len(hiders), 'site')} could hide one")
        reason = f"the graph has {what}" + f", with {int(sites.share * 100)}% of the {sites.wording}" * (
            sites.share < 1
        )
        if sites.share <= CONFIDENT:
            reason, hiders = f"{reason}, which is too few to be sure", list(dict.fromkeys(sites.unknown))
        return replace(found, belief=1 - max(UNDECIDED, sites.share), reason=reason, hiders=hiders)
