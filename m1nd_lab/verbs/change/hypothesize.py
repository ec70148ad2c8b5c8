from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from m1nd_lab.analysis.call_order import always_before
from m1nd_lab.analysis.claim_wording import SAMPLES, Claim, ClaimType, read_claim
from m1nd_lab.analysis.claims import UNDECIDED, Finding, Subject, Trial, both, either
from m1nd_lab.analysis.cochange import FEWEST_SHARED, couplings
from m1nd_lab.analysis.webs import Kind
from m1nd_lab.graph.slice import Slice
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import LATER, Answer
from m1nd_lab.text.blocks import Block, Drawing, Listing, Prose, Row
from m1nd_lab.verbs.change.unseen import BLIND_SPOTS, search_for, users_of_variables
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import DECLARED, verb
from m1nd_lab.verbs.routes import DoubtfulSite, Route, doubtful_site, route_of, step_row
from m1nd_lab.verbs.rows import LanguageCoverage, NodeRow, coverage_gaps, coverage_rows, node_fields
from m1nd_lab.wording import counted, one_line, place_of, quoted, spaced

Verdict = Literal["likely_true", "likely_false", "inconclusive"]

_MOST_HOPS = 30
_LARGEST_BUDGET = 1_000_000
_MOST_WITNESSES = 5
_FIRST_ROWS = {"hiding_sites": 3, "partial_reach": 0}
_MOST_ROWS = 20


class Evidence(Record, frozen=True):
    kind: Literal["path", "absence", "co_change"]
    description: str
    path: Route | None = None


class PartialReach(NodeRow, frozen=True):
    hops: int


class Hypothesis(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"supporting_evidence": 2, "contradicting_evidence": 2, "hiding_sites": 2, "partial_reach": 0.5}

    claim: str
    reading: str
    claim_type: ClaimType
    subject_nodes: list[str]
    object_nodes: list[str]
    verdict: Verdict
    confidence: float
    supporting_evidence: list[Evidence]
    contradicting_evidence: list[Evidence]
    hiding_sites: list[DoubtfulSite]
    partial_reach: list[PartialReach] | None
    paths_explored: int
    resolved_share: float | None
    nodes: list[NodeRow]
    coverage: list[LanguageCoverage]

    def blocks(self) -> list[Block]:
        known = {node.node_id: node for node in self.nodes}
        sides = (("Against", self.contradicting_evidence), ("For", self.supporting_evidence))
        steps = [step for _, side in sides for found in side if found.path for step in found.path.steps]
        ends = {*self.subject_nodes, *self.object_nodes}
        drawn = dict.fromkeys(node_id for step in steps for node_id in (step.source, step.target))
        nodes = tuple(known[node_id].drawn("focus" if node_id in ends else "neighbour") for node_id in drawn)
        blocks: list[Block] = [Prose(one_line(f"Read as: {self.reading}."))]
        blocks += [Drawing(Slice(nodes, tuple(dict.fromkeys(step.drawn() for step in steps))))] * bool(steps)
        for title, side in sides:
            for found in side:
                if found.path:
                    rows = [step_row(step, known) for step in found.path.steps]
                    blocks.append(Listing(rows, f"{title}: {found.description}"))
                elif found.kind != "absence":  # The summary says that already.
                    blocks.append(Prose(f"{title}: {found.description}."))
        hiding = [site.row() for site in self.hiding_sites]
        reach = [Row(r.label, r.file_path, r.line, r.node_id, f"hop {r.hops}") for r in self.partial_reach or ()]
        return [*blocks, Listing(hiding, "Read these to settle it"), Listing(reach, "Farthest reached", folded=True)]

    def ranks(self, name: str) -> Sequence[float]:
        first = _FIRST_ROWS.get(name, LATER)
        return [rank + LATER * (position >= first) for position, rank in enumerate(super().ranks(name))]

    def rows(self) -> list[Evidence]:
        return self.contradicting_evidence + self.supporting_evidence


@verb(
    example={"claim": "there are no circular imports"},
    stages=("diagnose", "review"),
    cues="claim true false verify hypothesis assumption never always before cycle circular isolated gateway prove",
)
def hypothesize(
    context: Context,
    claim: Annotated[str, Field(max_length=2000)],
    *,
    max_hops: Annotated[int, Field(ge=1, le=_MOST_HOPS)] = 5,
    include_ghost_edges: bool = True,
    include_partial_flow: bool = True,
    path_budget: Annotated[int, Field(ge=1, le=_LARGEST_BUDGET)] = 1000,
) -> Hypothesis:
    """Is this structural claim true?

    Says how it read the claim, and shows a witness with the source line of each hop. An absence that some site could
    hide is inconclusive, and those sites are listed. `confidence` is that in the claim: 0 is refuted, 0.5 undecided.

    Args:
        claim: One sentence about nodes or folders: `A calls B`, `A never calls B`, `A depends on B`, `A does not
            depend on B`, `A is always called before B`, `A is coupled to B`, `A is isolated`, `A is unused`, `all
            calls to B go through A`, `A and B depend on each other`, `A is in a cycle` or `there are no
            circular imports`.
        max_hops: The longest witness to accept. A longer one makes the verdict inconclusive.
        include_ghost_edges: Let files that change together in git count towards coupling, and nothing else.
        include_partial_flow: If no path is found, list the farthest nodes that were reached.
        path_budget: The most nodes that one search may reach.
    """
    snapshot, read = context.snapshot, read_claim(claim)
    if read is None:
        hint = "Use one of these wordings, with a node or folder for A and B. Put a name with spaces in backticks."
        samples = [f"{claim_type}: {sample}" for claim_type, sample in SAMPLES.items()]
        reason = f"claim {quoted(claim)} is in no wording that can be tested."
        raise Refusal("invalid_params", reason, hint, context.example(DECLARED["hypothesize"]), candidates=samples)
    parts = _subjects(context, read)
    a, b, trial = parts.get("a"), parts.get("b"), Trial(snapshot, context.line, max_hops, path_budget)
    heads = [node for subject in parts.values() for node in subject.heads]
    found, gaps, together = _test(context, trial, read, parts), coverage_gaps(snapshot, _code(context, heads)), None
    if read.test == "coupled" and a and b and include_ghost_edges:
        found, together = _with_history(context, found, a, b)
        gaps += context.history.gaps
    found = found.denied() if read.is_denied else found
    belief = round(found.belief, 3)
    verdict: Verdict = "likely_true" if belief > 0.8 else "likely_false" if belief < 0.2 else "inconclusive"

    evidence: dict[bool, list[Evidence]] = {True: [], False: []}
    witnesses = found.witnesses[:_MOST_WITNESSES]
    for holds, caption, path in witnesses:
        evidence[holds].append(Evidence("path", caption, route_of(context, path, "")))
    if together:
        evidence[not read.is_denied].append(Evidence("co_change", together))
    if belief != UNDECIDED and not evidence[belief > UNDECIDED]:
        evidence[belief > UNDECIDED].append(Evidence("absence", found.reason))
    if any(item.kind == "absence" for side in evidence.values() for item in side) or not witnesses:
        gaps.append(BLIND_SPOTS)
    if read.test in ("before", "gateway") and "c" not in parts and trial.ignored(*parts.values()).any():
        gaps.append("Calls from tests and examples were left out.")
    if read.test == "before":
        gaps.append("Order is judged within each call from an entry point, and not between one such call and the next.")
    on_paths = dict.fromkeys(node for witness in witnesses for hop in witness.path for node in hop[:2])
    answer = Hypothesis(
        summary=f"{spaced(verdict).capitalize()} ({belief:.2f}): {found.reason}.",
        claim=claim,
        reading=_reading(context, read, parts, with_history=include_ghost_edges),
        claim_type=read.type,
        subject_nodes=[snapshot.nodes[node].id for node in a.heads[:_MOST_ROWS]] if a else [],
        object_nodes=[snapshot.nodes[node].id for node in b.heads[:_MOST_ROWS]] if b else [],
        verdict=verdict,
        confidence=belief,
        supporting_evidence=evidence[True],
        contradicting_evidence=evidence[False],
        hiding_sites=[doubtful_site(context, hider) for hider in found.hiders[:_MOST_ROWS]],
        partial_reach=_farthest(context, found) if include_partial_flow else None,
        paths_explored=found.explored,
        resolved_share=None if found.share is None else round(found.share, 3),
        nodes=[NodeRow(*node_fields(snapshot.nodes[node])) for node in on_paths],
        coverage=coverage_rows(snapshot, heads or None),
        what_is_missing=gaps[:_MOST_ROWS],
    ).capped(
        (len(witnesses), len(found.witnesses), "witnesses"),
        (min(len(found.hiders), _MOST_ROWS), len(found.hiders), "sites that could hide a path"),
        *((min(len(s.heads), _MOST_ROWS), len(s.heads), f"files of {s.label}") for s in parts.values()),
    )
    if found.needs_hops and found.needs_hops <= _MOST_HOPS:
        return answer.then(context.retry(max_hops=found.needs_hops), "Allow more hops", "triaging")
    if found.is_cut and path_budget < _LARGEST_BUDGET:
        step = context.retry(path_budget=min(_LARGEST_BUDGET, max(10 * path_budget, len(snapshot.nodes))))
        return answer.then(step, "Search further", "triaging")
    if found.hiders and read.type == "depends_on" and a and len(a.heads) == 1 and a.heads[0] != found.hiders[0][0]:
        # The site's line is quoted already. What is not, is the way from the subject to it.
        source, target = (context.shortest_reference(node) for node in (a.heads[0], found.hiders[0][0]))
        return answer.then(call("why", source=source, target=target), "See the way to the first site", "triaging")
    if found.hiders:
        return answer.then(context.read_call(*found.hiders[0][:2]), "Read the site that could settle it", "triaging")
    state: Literal["triaging", "proving"] = "triaging" if verdict == "inconclusive" else "proving"
    if deciding := [witness for witness in witnesses if witness.holds == (belief > UNDECIDED)]:
        row = deciding[0].path[0].row
        step = context.read_call(int(snapshot.edges.source[row]), int(snapshot.edges.line[row]))
        return answer.then(step, "Read the first hop", state)
    named = snapshot.nodes[subject.heads[0]] if (subject := b or a) else None
    return answer.then(*(search_for(named.name, named.kind) if named else search_for("import", "keyword")), state)


def _test(context: Context, trial: Trial, read: Claim, parts: dict[str, Subject]) -> Finding:
    if read.test == "imports":
        return trial.has_import_cycle()
    a, b = parts["a"], parts.get("b")
    kind: Kind = "calls" if read.test in ("calls", "recursion", "uncalled") else "dependencies"

    def checked(found: Finding, used: Subject | None, user: Subject | None) -> Finding:
        return found if kind == "calls" else _with_variables(context, found, used, user)

    if read.test in ("unused", "uncalled"):
        return checked(trial.is_used(kind, a), a, None).denied()
    if read.test == "isolated":
        return either(checked(trial.is_used(kind, a), a, None), checked(trial.uses_anything(a), None, a)).denied()
    if b is None:
        return trial.guards_anything(a) if read.test == "gateway" else trial.returns(kind, a)
    if read.test == "gateway":
        return trial.guards(a, b, parts.get("c"))
    if read.test == "before":
        return always_before(trial, a, b)
    there = checked(trial.reaches(kind, a, b, direct=read.is_direct), b, a)
    if read.test in ("calls", "depends"):
        return there
    return (either if read.test == "coupled" else both)(there, checked(trial.reaches(kind, b, a), a, b))


def _with_variables(context: Context, found: Finding, used: Subject | None, user: Subject | None) -> Finding:
    """An absence of dependency is open if a file is needed for its constants alone. None stands for all other code."""
    snapshot = context.snapshot
    if found.belief >= UNDECIDED or (user and not used and snapshot.nodes[user.heads[0]].parent >= 0):
        return found
    own = {snapshot.nodes[node].file_path for node in user.heads} if user else set()
    declaring = used.heads if used else [snapshot.in_file(path)[0] for path in snapshot.files if path not in own]
    hiders = users_of_variables(context, declaring, sorted(own) or snapshot.files)
    what = used.label if used else "other code"
    reason = f"the graph shows no use of {what}, but {counted(len(hiders), 'file')} may use its variables"
    return replace(found, belief=UNDECIDED, reason=reason, hiders=hiders) if hiders else found


def _subjects(context: Context, read: Claim) -> dict[str, Subject]:
    """What each name means. A refusal offers the claim with all of its names mended."""
    snapshot, parts, mended, refusals = context.snapshot, {}, {}, []
    for part in read.spans:
        name = read.name(part)
        folder = _folder(context, name)
        files = [snapshot.in_file(path)[0] for path in snapshot.paths_under(folder)] if folder else []
        # A package's name also names its `__init__`, but a claim about it means all of it.
        if files and ("/" in name or all(snapshot.nodes[node].parent < 0 for node in context.nodes_named(name))):
            files = _code(context, files)
            parts[part] = Subject(folder, files, [node for file in files for node in snapshot.contents(file)])
            continue
        try:
            node = snapshot.whole(context.node(name, "claim"))
        except Refusal as refusal:
            refusals.append(refusal)
            mended[part] = next(iter(refusal.details.get("candidates", ())), "")
            continue
        found = snapshot.nodes[node]
        parts[part] = Subject(found.file_path if found.parent < 0 else found.qualname, [node], snapshot.extent(node))
    if not refusals:
        return parts
    first, lost = refusals[0], [read.name(part) for part, name in mended.items() if not name]
    step = call("seek", query=lost[0].strip() or "main") if lost else context.retry(claim=read.reworded(mended))
    raise Refusal(first.code, first.reason.replace("claim", "In the claim,", 1), first.hint, step, **first.details)


def _folder(context: Context, name: str) -> str:
    """The folder with this path, or the only one whose path ends so. Dots may stand for slashes."""
    paths, tail = context.snapshot.files, name.removeprefix("./").rstrip("/")
    for wanted in (f"/{tail}/", f"/{tail.replace('.', '/')}/"):
        found = {path[: f"/{path}".index(wanted) + len(wanted) - 1] for path in paths if wanted in f"/{path}"}
        if wanted[1:] in found or len(found) == 1:
            return min(found, key=len)
    return ""


def _code(context: Context, nodes: list[int]) -> list[int]:
    """A folder's documents are no part of a claim about its code."""
    snapshot = context.snapshot
    return [node for node in nodes if snapshot.level(snapshot.nodes[node].file_path) != "text"] or nodes


def _reading(context: Context, read: Claim, parts: dict[str, Subject], *, with_history: bool) -> str:
    def spelled(subject: Subject) -> str:
        node = context.snapshot.nodes[subject.heads[0]]
        if subject.label.endswith("/"):
            return f"{subject.label} ({counted(len(subject.heads), 'file')})"
        return subject.label + f" ({place_of(node.file_path, node.line)})" * (node.parent >= 0)

    a, b, c = (spelled(parts[part]) if part in parts else "" for part in "abc")
    how = "directly" if read.is_direct else "directly or through other code"
    origin, counting = f" from {c}" * bool(c), "counting imports in functions and those only for types"
    statements = {
        "calls": f"{a} calls {b}, {how}",
        "depends": f"{a} depends on {b}, {how}",
        "before": f"on every call path to {b}, {a} is called first",
        "coupled": f"one of {a} and {b} depends on the other" + ", or their files change together" * with_history,
        "isolated": f"no other code of the project uses {a} or is used by it",
        "unused": f"no other code of the project uses {a}",
        "uncalled": f"no other code of the project calls {a}",
        "gateway": f"calls{origin} reach {b or 'some other code'} through {a}, and by no other way",
        "cycle": f"{a} and {b} each depend on the other" if b else f"a dependency path leads from {a} back to it",
        "imports": f"some product files import each other, {counting}",
        "recursion": f"{a} and {b} each call the other" if b else f"a call path leads from {a} back to it",
    }
    denials = {
        "calls": f"{a} never calls {b}, {how}",
        "depends": f"{a} does not depend on {b}, {how}",
        "before": f"on some call path to {b}, {a} is not called first",
        "coupled": f"neither of {a} and {b} depends on the other"
        + ", and their files do not change together" * with_history,
        "isolated": f"some other code of the project uses {a} or is used by it",
        "unused": f"some other code of the project uses {a}",
        "uncalled": f"some other code of the project calls {a}",
        "gateway": f"{a} is not the only way by which calls{origin} reach {b or 'any other code'}",
        "cycle": f"{a} and {b} do not each depend on the other"
        if b
        else f"no dependency path leads from {a} to itself",
        "imports": f"no product files import each other, {counting}",
        "recursion": f"{a} and {b} do not each call the other" if b else f"no call path leads from {a} back to it",
    }
    return (denials if read.is_denied else statements)[read.test]


def _with_history(context: Context, found: Finding, a: Subject, b: Subject) -> tuple[Finding, str | None]:
    """Commits that the two share, out of those of the one that changes less, plus one against chance."""
    paths = [{context.snapshot.nodes[node].file_path for node in subject.heads} for subject in (a, b)]
    first, second = (couplings(context.snapshot, context.history).commits_of(*own) for own in paths)
    shared, fewer = len(first & second), min(len(first), len(second))
    if paths[0] & paths[1] or shared < FEWEST_SHARED:
        return found, None
    note, share = f"their files changed together in {shared:,} of {fewer:,} commits", shared / (fewer + 1)
    if share >= UNDECIDED and share > found.belief and found.belief <= UNDECIDED:
        found = replace(found, belief=share, reason=f"{note}, though no dependency path was found")
    return found, note


def _farthest(context: Context, found: Finding) -> list[PartialReach]:
    if found.walk is None:
        return []
    hops = found.walk.hops
    nodes = np.argsort(-hops, kind="stable")[:_MOST_WITNESSES].tolist()
    return [PartialReach(*node_fields(context.snapshot.nodes[n]), int(hops[n])) for n in nodes if hops[n] > 0]
