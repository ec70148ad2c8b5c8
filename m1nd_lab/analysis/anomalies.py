"""What stands out in how product code has moved since a baseline."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from posixpath import dirname
from typing import Literal, NamedTuple

from m1nd_lab.analysis.comparison import Comparison
from m1nd_lab.analysis.impact import spread
from m1nd_lab.graph.roles import file_roles, outside_product
from m1nd_lab.source.history import History

Kind = Literal["test_deficit", "velocity_spike", "new_coupling", "isolation"]

FEWEST_FUNCTIONS = 3
FEWEST_COMMITS = 5
FEWEST_EARLIER_COMMITS = 10
SPIKE = 3


class Finding(NamedTuple):
    kind: Kind
    path: str
    evidence: str


def anomalies(
    found: Comparison, history: History, since: Collection[str], wanted: Callable[[str], bool]
) -> list[Finding]:
    """`since` holds the ids of the commits that were made after the baseline."""
    after = found.after.snapshot
    product = {path for path, role in file_roles(after).items() if role == "product" and wanted(path)}
    linked = {path for path in product if after.level(path) == "calls"}
    return [
        *_test_deficits(found, linked),
        *_isolated(found, linked),
        *_spikes(found, history, since, product),
        *_new_couplings(found, linked),
    ]


def _test_deficits(found: Comparison, paths: set[str]) -> Iterator[Finding]:
    after, outside = found.after.snapshot, outside_product(found.after.snapshot)
    moved = set(found.moves.values())
    changed = [change.after for change in found.changes if change.after >= 0 and change.after not in moved]
    tests = {node for node in changed if outside[node] and after.nodes[node].language != "text"}
    functions: dict[str, list[int]] = defaultdict(list)
    for node in changed:
        if after.nodes[node].kind == "function" and after.nodes[node].file_path in paths and node not in tests:
            functions[after.nodes[node].file_path].append(node)
    for path, nodes in sorted(functions.items(), key=lambda item: -len(item[1])):
        if len(nodes) < FEWEST_FUNCTIONS:
            break
        reaching = {item.node for item in spread(after, nodes, reverse=True).reached if outside[item.node]}
        # If the graph ties no test to an old file, any of the changed tests may cover it.
        is_unknown = tests and not reaching and path in found.before.snapshot.files
        if tests.isdisjoint(reaching) and not is_unknown:
            evidence = f"{len(nodes)} functions are new or changed, and no new or changed test is known to reach one"
            yield Finding("test_deficit", path, evidence)


def _isolated(found: Comparison, paths: set[str]) -> Iterator[Finding]:
    was, now = found.file_links
    users, used, using = Counter(target for _, target in was), {target for _, target in now}, {s for s, _ in now}
    for path in sorted(paths - used):
        if users[path]:
            yield Finding("isolation", path, f"the files that use it went from {users[path]:,} to none")
        elif (
            path not in found.before.snapshot.files and path not in using and found.after.snapshot.files[path].nodes[1:]
        ):
            yield Finding("isolation", path, "it is new, and no edge ties it to another file")


def _spikes(found: Comparison, history: History, since: Collection[str], paths: set[str]) -> Iterator[Finding]:
    commits = [commit for commit in history.commits if not commit.is_bulk]
    recent = sum(commit.id in since for commit in commits)
    earlier = len(commits) - recent
    for path in sorted(paths & found.before.snapshot.files.keys()) if earlier >= FEWEST_EARLIER_COMMITS else ():
        own = [commit.id in since for commit in history.by_file.get(path, ()) if not commit.is_bulk]
        now, was = sum(own), len(own) - sum(own)
        if now >= FEWEST_COMMITS and now / recent >= SPIKE * max(1, was) / earlier:
            evidence = f"in {now:,} of {recent:,} commits since the baseline, and in {was:,} of {earlier:,} before"
            yield Finding("velocity_spike", path, evidence)


def _new_couplings(found: Comparison, paths: set[str]) -> Iterator[Finding]:
    old, (was, now) = found.before.snapshot.files, found.file_links
    tied = {(dirname(source), dirname(target)) for source, target in was}
    for source, target, before, _ in found.couplings:
        is_closed_loop = (target, source) in now
        is_new_tie = dirname(source) != dirname(target) and (dirname(source), dirname(target)) not in tied
        if not before and source in paths and source in old and target in old and (is_closed_loop or is_new_tie):
            why = "which also depends on it" if is_closed_loop else "a first between their folders"
            yield Finding("new_coupling", source, f"now depends on {target}, {why}")
