from collections import Counter
from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.analysis.hiding import HAS_AN_OBJECT, Hider, ways_in
from m1nd_lab.analysis.possible import open_calls_named_like
from m1nd_lab.analysis.removal import Broken, Effect, Removal, broken_references, remove
from m1nd_lab.analysis.steps import site_of
from m1nd_lab.analysis.testing import tests_reached
from m1nd_lab.analysis.webs import web_of
from m1nd_lab.graph.slice import Slice, SliceEdge
from m1nd_lab.refusal import Refusal
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Drawing, Facts, Listing, Row
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef
from m1nd_lab.verbs.change.unseen import BLIND_SPOTS, search_for, users_of_variables
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.routes import DoubtfulSite, doubtful_site, site_code
from m1nd_lab.verbs.rows import LanguageCoverage, NodeRow, coverage_gaps, coverage_rows, node_fields
from m1nd_lab.wording import counted, label_of, quoted

_MOST_NODES = 50
_MOST_REFERENCES = 2000
_MOST_ROWS = 200


class BrokenReference(NodeRow, frozen=True):
    """The node is the surviving user, and `file_path` and `line` are those of the site."""

    target: str
    removed: str  # The one of `removed_nodes` that holds the target.
    relation: str
    certainty: str
    effect: Effect
    falls_back_to: str | None
    text: str

    def row(self) -> Row:
        note = f"{self.relation} {label_of(self.target)}"
        note += f", then {label_of(self.falls_back_to)}" if self.falls_back_to else ""
        code = site_code(self.file_path, self.line, self.text, label_of(self.target))
        return Row(self.label, self.file_path, self.line, self.node_id, note, self.text, [self.certainty], code=code)


class Orphan(NodeRow, frozen=True):
    unresolved_namesakes: int


class Cascade(Record, frozen=True):
    """`affected_by_depth` counts the dependents at one hop, at two, and so on."""

    cascade_depth: int
    affected_by_depth: list[int]
    total_affected: int


class Synergy(Record, frozen=True):
    """Surviving nodes that are affected. A `factor` above 1 means that the removed nodes covered for each other."""

    joint: int
    sum_of_singles: int
    factor: float | None
    orphaned_only_jointly: int


class Counterfactual(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"broken_references": 6, "possible_references": 2, "orphaned": 2, "weakened": 0.3}

    removed_nodes: list[NodeRow]
    removed_count: int
    broken_references: list[BrokenReference]
    broken_count: int | None
    changed_count: int | None
    possible_references: list[DoubtfulSite]
    possible_count: int
    orphaned: list[Orphan]
    orphaned_count: int | None
    weakened: list[NodeRow]
    weakened_count: int | None
    reachability_before: float | None
    reachability_after: float | None
    total_impact: float | None
    affected_tests: int | None
    cascade: Cascade | None
    synergy: Synergy | None
    coverage: list[LanguageCoverage]

    def blocks(self) -> list[Block]:
        nodes = {row.node_id: row.drawn("focus") for row in self.removed_nodes}
        nodes |= {row.node_id: row.drawn("dependent", 1) for row in self.broken_references}
        edges = dict.fromkeys(SliceEdge(r.node_id, r.removed, r.relation, r.certainty) for r in self.broken_references)
        breaks, changes = ([r.row() for r in self.broken_references if r.effect == e] for e in ("breaks", "changes"))
        orphans = [
            Row(
                r.label, r.file_path, r.line, r.node_id, "an unresolved call may mean it" * (r.unresolved_namesakes > 0)
            )
            for r in self.orphaned
        ]
        joint, before, after = self.synergy, self.reachability_before, self.reachability_after
        facts = {
            "nodes removed": self.removed_count,
            "symbols still reached": None if before is None or after is None else f"{after:.1%}, from {before:.1%}",
            "dependents at hop 1, 2, …": ", ".join(map(str, self.cascade.affected_by_depth)) or None
            if self.cascade
            else None,
            "affected": f"{joint.joint:,} together, {joint.sum_of_singles:,} summed one by one" if joint else None,
        }
        weakened = [Row(r.label, r.file_path, r.line, r.node_id) for r in self.weakened]
        return [
            Facts(facts),
            *[Drawing(Slice(tuple(nodes.values()), tuple(edges)))] * bool(edges),
            Listing(breaks, f"Would break ({self.broken_count or 0:,})"),
            Listing(changes, f"Would still resolve, but behave differently ({self.changed_count or 0:,})"),
            Listing([site.row() for site in self.possible_references], f"May break ({self.possible_count:,})"),
            Listing(orphans, f"No longer reached ({self.orphaned_count or 0:,})"),
            Listing(weakened, f"Lose a user, but are still reached ({self.weakened_count or 0:,})", folded=True),
        ]


@verb(
    example={"node_ids": ["{node}"]},
    stages=("plan", "review"),
    cues="remove removal vanish without drop orphan orphaned simulate what if gone",
)
def counterfactual(
    context: Context,
    node_ids: Annotated[list[NodeRef], Field(min_length=1, max_length=_MOST_NODES), ONE_OR_MORE],
    *,
    include_cascade: bool = True,
) -> Counterfactual:
    """What breaks if these nodes vanish?

    Masks the nodes with their contents, and lists the sites that lose their target and the code that nothing reaches
    any more. It changes neither the graph nor a file. Nothing broken never means safe.

    Args:
        node_ids: The nodes to remove together: ids, paths, `path:line` or names.
        include_cascade: Count the dependents at each distance.
    """
    snapshot, nodes = context.snapshot, _nodes(context, node_ids)
    removal, web = remove(snapshot, nodes), web_of(snapshot, "dependencies")
    broken = broken_references(snapshot, removal.removed)
    listed = {(b.user, int(snapshot.edges.line[b.row])) for b in broken}
    doubts = ways_in(snapshot, web, web.mask(removal.removed), web.mask(()))
    gone = set(removal.removed)
    possible = [hider for hider in doubts if hider.node not in gone and hider[:2] not in listed]
    # Every holder of an object would be listed for one of its operators. A gap says that once.
    possible = [hider for hider in possible if hider.reason != HAS_AN_OBJECT]
    possible += [] if broken else users_of_variables(context, nodes, snapshot.files)
    breaks, orphans = sum(b.effect == "breaks" for b in broken), removal.orphaned
    tests = sum(map(len, tests_reached(snapshot, removal.removed, removal.dependents, context.line).values()))
    levels = {snapshot.level(snapshot.nodes[node].file_path) for node in nodes}
    is_known = bool(broken) or bool(levels & {"calls", "stated"})
    symbols, depths = len(snapshot.nodes) - len(snapshot.files), Counter(f.hops for f in removal.dependents)
    holder = {inner: node for node in nodes for inner in snapshot.extent(node)}

    files = counted(len({snapshot.path_of(b.row) for b in broken if b.effect == "breaks"}), "file")
    findings = [f"{counted(breaks, 'reference')} in {files} would break"] * bool(breaks)
    findings += [f"{counted(len(broken) - breaks, 'site')} would behave differently"] * (len(broken) > breaks)
    findings = findings or [f"nothing refers to {'it' if len(nodes) == 1 else 'them'} statically"]
    findings += [f"{counted(len(possible), 'site')} may break"] * bool(possible)
    findings += [f"{counted(len(orphans), 'symbol')} orphaned", f"{counted(tests, 'test')} affected"]
    what = snapshot.nodes[nodes[0]].qualname if len(nodes) == 1 else counted(len(nodes), "node")
    answer = Counterfactual(
        summary=f"Without {what}: {', '.join(findings) if is_known else 'unknown, since uses are not indexed'}.",
        removed_nodes=[NodeRow(*node_fields(snapshot.nodes[node])) for node in nodes],
        removed_count=len(gone),
        broken_references=[_reference(context, b, holder[b.target]) for b in broken[:_MOST_REFERENCES]],
        broken_count=breaks if is_known else None,
        changed_count=len(broken) - breaks if is_known else None,
        possible_references=[doubtful_site(context, hider) for hider in possible[:_MOST_ROWS]],
        possible_count=len(possible),
        orphaned=[
            Orphan(*node_fields(snapshot.nodes[n]), open_calls_named_like(snapshot, [n])) for n in orphans[:_MOST_ROWS]
        ],
        orphaned_count=len(orphans) if is_known else None,
        weakened=[NodeRow(*node_fields(snapshot.nodes[node])) for node in removal.weakened[:_MOST_ROWS]],
        weakened_count=len(removal.weakened) if is_known else None,
        reachability_before=round(removal.reached_before / symbols, 4) if symbols and is_known else None,
        reachability_after=round(removal.reached_after / symbols, 4) if symbols and is_known else None,
        total_impact=round(removal.affected / max(1, len(snapshot.nodes) - len(gone)), 4) if is_known else None,
        affected_tests=tests if is_known else None,
        cascade=Cascade(len(depths), [depths[hops] for hops in sorted(depths)], len(removal.dependents))
        if include_cascade and is_known
        else None,
        synergy=_synergy(context, nodes, removal) if len(nodes) > 1 and is_known else None,
        coverage=coverage_rows(snapshot, nodes),
        what_is_missing=_gaps(context, nodes, broken, [hider for hider in doubts if hider.node in gone]),
    ).capped(
        (min(len(broken), _MOST_REFERENCES), len(broken), "references"),
        (min(len(possible), _MOST_ROWS), len(possible), "possible references"),
        (min(len(orphans), _MOST_ROWS), len(orphans), "orphans"),
        (min(len(removal.weakened), _MOST_ROWS), len(removal.weakened), "weakened symbols"),
    )
    if broken:
        step = context.read_call(broken[0].user, int(snapshot.edges.line[broken[0].row]))
        return answer.then(step, "Read the first site that loses its target", "proving")
    if possible:
        return answer.then(context.read_call(*possible[0][:2]), "Read the site that may break", "triaging")
    first = snapshot.nodes[nodes[0]]
    return answer.then(*search_for(first.name, first.kind), "triaging")


def _nodes(context: Context, references: list[str]) -> list[int]:
    """Each node once, without those inside another. A refusal lists every reference that fails."""
    found, refusals = {}, {}
    for reference in dict.fromkeys(references):
        try:
            found[reference] = context.node(reference, "node_ids")
        except Refusal as refusal:
            if "candidates" not in refusal.details:  # Such as a path outside the roots.
                raise
            refusals[reference] = refusal
    if len(refusals) > 1:
        first, *_ = refusals.values()
        mended = [name for refusal in refusals.values() for name in refusal.details["candidates"][:1]]
        step = context.retry(node_ids=[*found, *mended]) if len(mended) == len(refusals) else None
        lost = next((refusal.next_call for refusal in refusals.values() if not refusal.details["candidates"]), None)
        reason = f"{first.reason} These name no single node either: {', '.join(map(quoted, list(refusals)[1:]))}."
        raise Refusal(first.code, reason, first.hint, step or lost, **first.details, unresolved=list(refusals))
    if refusals:
        raise next(iter(refusals.values()))
    inside = {inner for node in found.values() for inner in context.snapshot.extent(node)[1:]}
    return [node for node in dict.fromkeys(found.values()) if node not in inside]


def _reference(context: Context, broken: Broken, holder: int) -> BrokenReference:
    nodes, site = context.snapshot.nodes, site_of(context.snapshot, broken.row, broken.implied)
    return BrokenReference(
        *node_fields(nodes[broken.user])[:3], site.file_path, site.line, nodes[broken.target].id, nodes[holder].id,
        site.relation, site.certainty, broken.effect, None if broken.heir is None else nodes[broken.heir].id,
        context.quote(site.file_path, site.line),
    )  # fmt: skip


def _synergy(context: Context, nodes: list[int], joint: Removal) -> Synergy:
    gone, singles = set(joint.removed), [remove(context.snapshot, [node]) for node in nodes]
    total = sum(len({*(found.node for found in one.dependents), *one.orphaned} - gone) for one in singles)
    only_jointly = set(joint.orphaned).difference(*(one.orphaned for one in singles))
    return Synergy(joint.affected, total, round(joint.affected / total, 3) if total else None, len(only_jointly))


def _gaps(context: Context, nodes: list[int], broken: list[Broken], unnamed: list[Hider]) -> list[str]:
    snapshot, gaps = context.snapshot, coverage_gaps(context.snapshot, nodes)
    if importers := {snapshot.path_of(b.row) for b in broken if snapshot.relation_of(b.row) == "imports"}:
        files = counted(len(importers), "file")
        gaps.append(f"A broken import may stop a whole file from loading ({files}). The counts leave that out.")
    if unnamed:
        more = f" and {len(unnamed) - 1:,} more" * (len(unnamed) > 1)
        gaps.append(f"A framework or the language may run {snapshot.nodes[unnamed[0].node].qualname}{more} unnamed.")
    return [*gaps, BLIND_SPOTS]
