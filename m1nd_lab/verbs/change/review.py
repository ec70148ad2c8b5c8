from collections import defaultdict
from collections.abc import Collection, Sequence, Sized
from typing import Annotated, NamedTuple

from pydantic import Field

from m1nd_lab.analysis import aftermath
from m1nd_lab.analysis.breakage import broken_uses, new_lines
from m1nd_lab.analysis.comparison import Changed, Comparison
from m1nd_lab.analysis.dangling import MOST_FILES, checked_files, dangling_uses
from m1nd_lab.analysis.impact import MAX_HOPS, Spread, spread
from m1nd_lab.analysis.lost_variables import MOST_FOLLOWED, lost_variables, uses_of_lost
from m1nd_lab.analysis.testing import tests_reached, tests_through
from m1nd_lab.graph.model import syntax_error_in
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.indexing.versions import Version
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source import commits
from m1nd_lab.verbs.baselines import blind_spots, compare, named_revision, repository, version_at
from m1nd_lab.verbs.change.diffs import lay_diff
from m1nd_lab.verbs.change.outdated_claims import claims_made_stale
from m1nd_lab.verbs.change.reviewed import MissingPartner, Review, RiskLevel, RiskTerm, StaleDocument, TestsToRun, Use
from m1nd_lab.verbs.change.unseen import search_for
from m1nd_lab.verbs.compared import MOST_ROWS, ChangedNode, caps, changed_rows, ranked, removed_row, tally
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.rows import coverage_rows
from m1nd_lab.wording import clipped, counted

Ref = Annotated[str, Field(max_length=1000)]

WIDE_REACH = 25
MEDIUM_RISK, HIGH_RISK = 2, 6
_REFS = "Give a branch, a tag or a commit, such as main or HEAD~3."
_NAMED_TESTS = 3


class Ends(NamedTuple):
    before: Version
    after: Version
    names: list[str]
    base: str | None
    head: str | None
    gaps: list[str]


@verb(
    example={},
    stages=("review", "edit", "handoff"),
    cues="review diff change commit branch pull request patch uncommitted forgot broke broken which tests to run risk",
)
def review(context: Context, *, base: Ref = "HEAD", head: Ref | None = None, diff: str | None = None) -> Review:
    """What does this change touch, and what did it forget?

    Gives the changed symbols, the references that they broke, their callers and tests, and the files, documents and
    memories that may need to follow. It runs and writes nothing, and does not check types.

    Args:
        base: The git ref before the change.
        head: The ref after it, instead of the work tree.
        diff: A unified diff instead, applied already or not. With `base`, it is laid on that commit.
    """
    ends = _ends(context, base, head, diff)
    return _with_next_step(context, review_between(context, ends), ends)


def review_between(context: Context, ends: Ends) -> Review:
    found, after = compare(ends.before, ends.after), ends.after.snapshot
    changes, variables = ranked(found, aftermath.with_moves(found)), lost_variables(found)
    lost = uses_of_lost(found, variables) if variables else ()
    broken = broken_uses(found, [*lost, *dangling_uses(found, ends.before, ends.after)])
    # A removed file stands for its variables.
    listed = [variable for variable in variables if variable.file_path in after.files]
    broken_sites = {(use.source, use.line) for use in broken}
    callers = [c for c in aftermath.callers_outside(found, changes) if (c.source, c.site.line) not in broken_sites]
    possible, unasked = aftermath.possible_callers(found, changes)
    possible = [use for use in possible if (use.source, use.line) not in broken_sites]
    start = sorted({c.after for c in changes if c.after >= 0} | aftermath.readers_of_values(found, changes).keys())
    reach = spread(after, start, reverse=True) if start else Spread([], goes_further=False)
    tests = _tests(found, changes, start, reach, broken_sites | {(use.source, use.line) for use in possible})
    paths, history = sorted({found.node(change).file_path for change in changes}), context.history
    own = commits.commits_since(repository(context), ends.base) if ends.base else set()
    partners = aftermath.partners_left_out(found, paths, history, own)
    stale = list(aftermath.stale_lines(found, changes, variables))
    claims = claims_made_stale(context, ends.before, ends.after, found.edited)

    certain, outside = sum(use.is_certain for use in broken), outside_product(after)
    wide = sum(not outside[item.node] for item in reach.reached)
    terms = [
        RiskTerm("broken references", certain, HIGH_RISK),
        RiskTerm("files that no longer parse", _newly_faulty(found), HIGH_RISK),
        RiskTerm("possibly broken references", len(broken) - certain, 2),
        RiskTerm("unedited callers of a new signature", sum(c.change.how == "signature" for c in callers), 2),
        RiskTerm("changed functions that no test is known to reach", _untested(found, changes), 1),
        RiskTerm("dependents in product code", wide * (wide >= WIDE_REACH), 1),
        RiskTerm("usual partners left out", len(partners), 1),
    ]
    terms = [term for term in terms if term.count]
    points = sum(term.points for term in terms)
    level: RiskLevel = "high" if points >= HIGH_RISK else "medium" if points >= MEDIUM_RISK else "low"
    lists: list[Sized] = [[*changes, *listed], broken, callers, possible, tests, partners, stale, claims]
    totals = dict(zip(Review.paged, map(len, lists), strict=True))

    gaps = [*ends.gaps, *blind_spots(found), *(history.gaps if changes else ())]
    gaps += [f"Possible callers were not looked for of {counted(unasked, 'more symbol')}."] * bool(unasked)
    gaps += [f"Only {MOST_FOLLOWED} of the removed variables were followed."] * (len(variables) > MOST_FOLLOWED)
    gaps += [f"New names were checked in only {MOST_FILES} files."] * (len(checked_files(found)) > MOST_FILES)
    gaps += [f"Tests more than {MAX_HOPS} hops away are not listed."] * reach.goes_further
    if any(found.node(change).language != "text" for change in changes):
        gaps.append("Types, argument names and strings are not checked, so run the tests.")

    def use(source: int, line: int, target: str, certainty: str, reason: str) -> Use:
        node = after.nodes[source]
        text = clipped(found.after.line(node.file_path, line).strip(), 160)
        return Use(node.id, node.qualname, node.kind, node.file_path, line, target, certainty, reason, text)

    return Review(
        summary=_summary(found, ends, changes, level, certain, totals, sum(row.test_count for row in tests)),
        base=ends.base,
        head=ends.head,
        compared=ends.names,
        changed_symbols=_with_variables(changed_rows(found, changes), list(map(removed_row, listed))),
        broken_references=[
            use(u.source, u.line, u.target.id, "certain" if u.is_certain else "possible", u.reason)
            for u in broken[:MOST_ROWS]
        ],
        callers=[
            use(source, site.line, target.id, site.certainty, f"{site.relation} {target.qualname} ({change.how})")
            for source, change, site in callers[:MOST_ROWS]
            for target in (found.node(change),)
        ],
        possible_callers=[
            use(u.source, u.line, after.nodes[u.target].id, "possible", f"may mean {after.nodes[u.target].qualname}")
            for u in possible[:MOST_ROWS]
        ],
        tests=tests[:MOST_ROWS],
        missing_partners=[MissingPartner(p.path, path, p.support, p.commits) for path, p in partners[:MOST_ROWS]],
        stale_documents=[
            StaleDocument(path, line, target.id, how, clipped(found.after.line(path, line).strip(), 160))
            for path, line, target, how in stale[:MOST_ROWS]
        ],
        stale_memories=claims[:MOST_ROWS],
        risk_level=level if changes else "none",
        risk_terms=terms,
        totals={**totals, "missing_partners": len(partners) if history.commits else None},
        coverage=coverage_rows(after, start),
        what_is_missing=gaps,
    ).capped(*caps(totals))


def _ends(context: Context, base: str, head: str | None, diff: str | None) -> Ends:
    if diff is not None and head is not None:
        reason, hint = "diff and head both say what the change is.", "Give one of them."
        raise Refusal("invalid_params", reason, hint, context.retry(head=None))
    if head is None and ".." in base and not base.startswith(":"):
        first, _, last = base.replace("...", "..").partition("..")
        step = context.retry(base=first or "HEAD", head=last or "HEAD", diff=None)
        raise Refusal("invalid_params", "base takes one ref, and no range.", "Give its end as head.", step)
    if diff is not None and "base" not in context.given and context.roots.loaded:
        laid = lay_diff(context, diff, context.engine.indexer.work_tree(context.progress), may_be_applied=True)
        names = (
            ["work tree without the diff", "work tree"] if laid.was_applied else ["work tree", "work tree plus diff"]
        )
        return Ends(laid.before, laid.after, names, None, None, _left_out(laid.left_out))
    first_commit = named_revision(context, base, "base", _REFS)
    last_commit = None if head is None else named_revision(context, head, "head", _REFS)
    work_tree = context.engine.indexer.work_tree(context.progress)
    after = version_at(context, work_tree, last_commit) if last_commit else work_tree
    # Two old commits are nearer to each other than to the work tree.
    before, name = version_at(context, after, first_commit), first_commit.id[:10]
    if diff is not None:
        laid = lay_diff(context, diff, before, may_be_applied=False)
        gaps = [*before.gaps, *_left_out(laid.left_out)]
        return Ends(before, laid.after, [name, f"{name} plus diff"], first_commit.id, None, gaps)
    gaps, last_id = list(before.gaps), last_commit.id if last_commit else None
    fork = commits.fork_point(repository(context), first_commit.id, last_id or "HEAD")
    if fork and fork != first_commit.id:
        gaps.append(
            f"base has commits that the other side lacks, and they show as undone. Both start from {fork[:10]}."
        )
    return Ends(before, after, [name, last_id[:10] if last_id else "work tree"], first_commit.id, last_id, gaps)


def _left_out(paths: Sequence[str]) -> list[str]:
    named = ", ".join(paths[:5]) + ", …" * (len(paths) > 5)
    return [f"Not reviewed, being binary or left out of the graph: {named}."] * bool(paths)


def _with_variables(rows: Sequence[ChangedNode], variables: Sequence[ChangedNode]) -> list[ChangedNode]:
    """Each removed variable stands before the first other change of its file."""
    first = {row.file_path: number for number, row in reversed(list(enumerate(rows)))}
    placed = [(first.get(row.file_path, len(rows)), row) for row in variables] + list(enumerate(rows))
    return [row for _, row in sorted(placed, key=lambda pair: pair[0])][:MOST_ROWS]


def _tests(
    found: Comparison,
    changes: Sequence[Changed],
    start: Sequence[int],
    reach: Spread,
    sites: Collection[tuple[int, int]],
) -> list[TestsToRun]:
    after, line_at = found.after.snapshot, found.after.line
    hops: dict[str, dict[tuple[int, str], int | None]] = defaultdict(dict)
    for path, line, name in tests_through(after, sites, line_at):
        hops[path][line, name] = None
    for path, tests in tests_reached(after, start, reach.reached, line_at).items():
        hops[path] |= {(test.line, test.name): test.hops for test in tests}
    for change in (change for change in changes if change.after >= 0 and outside_product(after)[change.after]):
        node = after.nodes[change.after]
        lines = {line for line, _ in new_lines(found, change.before, change.after)} or {node.line}
        for path, line, name in tests_through(after, {(change.after, line) for line in lines}, line_at):
            if path == node.file_path and node.line_start <= max(1, line) <= node.line_end:
                hops[path][line, name] = 0

    rows = []
    for path, far in hops.items():
        nearest = [test for _, test in sorted((_nearness(distance), test) for test, distance in far.items())]
        rows.append(TestsToRun(path, far[nearest[0]], len(far), [name for _, name in nearest[:_NAMED_TESTS]]))
    return sorted(rows, key=lambda row: (_nearness(row.hop_distance), -row.test_count, row.file_path))


def _nearness(hops: int | None) -> int:
    return MAX_HOPS + 2 if hops is None else hops


def _untested(found: Comparison, changes: Sequence[Changed]) -> int:
    after, outside = found.after.snapshot, outside_product(found.after.snapshot)
    nodes = [c.after for c in changes if c.after >= 0 and c.how != "moved" and not outside[c.after]]
    functions = [
        n for n in nodes if after.nodes[n].kind == "function" and after.level(after.nodes[n].file_path) == "calls"
    ]
    return sum(
        not tests_reached(after, [node], spread(after, [node], reverse=True).reached, found.after.line)
        for node in functions[: aftermath.MOST_ASKED]
    )


def _newly_faulty(found: Comparison) -> int:
    """Files that were read in full and now are not. In a new file the parser may be at fault."""
    old, new = found.before.snapshot.files, found.after.snapshot.files
    both = (path for path in found.edited if path in old and path in new and old[path].parsed)
    return sum(1 for path in both if syntax_error_in(new[path].problem) and not old[path].problem)


def _summary(
    found: Comparison,
    ends: Ends,
    changes: Sequence[Changed],
    level: str,
    certain: int,
    totals: dict[str, int],
    tests: int,
) -> str:
    if not changes:
        shifted = f" but for moved or blank lines in {counted(len(found.edited), 'file')}" if found.edited else ""
        return f"No difference in the indexed files between {' and '.join(ends.names)}{shifted}."
    files = len({found.node(change).file_path for change in changes})
    what = f"{counted(totals['changed_symbols'], 'change')} in {counted(files, 'file')}"
    around = tally(
        (certain, "broken reference", ""), (totals["broken_references"] - certain, "possibly broken reference", ""),
        (totals["callers"], "outside use", ""), (tests, "test", "to run"),
        (totals["missing_partners"], "usual partner", "left out"),
        (totals["stale_documents"], "document line", "to check"), (totals["stale_memories"], "claim", "made stale"),
    )  # fmt: skip
    return f"{level.capitalize()} risk: {what}{'; ' * bool(around)}{around}."


def _with_next_step(context: Context, answer: Review, ends: Ends) -> Review:
    leads = [
        *((use.file_path, use.line, "Read the broken reference") for use in answer.broken_references),
        *((use.file_path, use.line, "Check this caller") for use in answer.callers),
        *((row.file_path, row.line, "Check this document") for row in answer.stale_documents),
        *((row.file_path, 1, "See whether this file must follow") for row in answer.missing_partners),
        *((row.file_path, row.line, "Read the change") for row in answer.changed_symbols if row.change != "removed"),
    ]
    for path, line, hint in leads:
        # `view` reads the disk, where another version's lines may stand elsewhere.
        if path not in ends.after.contents:
            step = call("view", file_path=path, offset=max(0, line - 11), limit=40)
            return answer.then(step, hint, "proving")
    rows = answer.changed_symbols
    if row := next((row for row in rows if context.snapshot.position(row.node_id) is not None), None):
        return answer.then(call("impact", node_id=row.node_id), f"See what depends on {row.label} now", "proving")
    if rows:
        row = next((row for row in rows if row.kind != "file"), rows[0])
        return answer.then(*search_for(row.label, row.kind), "proving")
    if ends.base and not ends.head and commits.revision_named(repository(context), "HEAD~1"):
        return answer.then(call("review", base="HEAD~1", head="HEAD"), "Review the last commit", "triaging")
    return answer.then(call("help", tool_name="review"), "See what else can be compared", "triaging")
