"""Which tests a change reaches, by each language's conventions."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from m1nd_lab.analysis.impact import MAX_HOPS, Reached, spread
from m1nd_lab.analysis.steps import steps_from
from m1nd_lab.graph.model import Node, Relation
from m1nd_lab.graph.roles import file_roles
from m1nd_lab.graph.snapshot import Snapshot

LineAt = Callable[[str, int], str]

_GO_TEST = re.compile(r"(?!TestMain$)(Test|Benchmark|Fuzz|Example)(?![a-z])")
# JVM, .NET and Swift projects name a test's file or folder in camel case, and Gradle modules lie at any depth.
_CAMEL_CASE_TESTS = re.compile(r"(Tests?|Specs?|Suite|[a-z]IT)\.(java|kt|scala|cs|php|swift)$|[a-z.]Tests?/")
_MARK = re.compile(
    r"@(\w+\.)*(\w*Test|TestFactory|TestTemplate|Theory|test)\b"
    r"|[\[,]\s*(\w+\.)*(\w*Fact|\w*Theory|Test|TestCase|TestCaseSource|\w*TestMethod)\s*[\](,]"
    r"|#\[(\w+::)*(test|rstest|test_case|bench|quickcheck)\b"
)
_MARKED_ONLY = ("rust", "csharp")  # Their test runners go by attributes alone.
_NAMED_ONLY = ("python", "go")
_CASE = re.compile(
    r"\s*(?:RSpec\.)?(?:[xf]?(?:it|test|specify|scenario|should|describe|context|suite)|TEST(?:_\w+)?|SCENARIO)"
    r"""(?:\.\w+)*(?:\s*\(\s*|\s+(?=["'`A-Z{]|do\b))(?:(["'`])(?P<quoted>.*?)\1|(?P<bare>[\w:, ]*))"""
    r"""|\s*"(?P<sentence>[^"]+)"[^{]*\{\s*$"""
)
_LONGEST_LINE = 300


class ReachedTest(NamedTuple):
    name: str
    hops: int
    line: int


def tests_reached(
    snapshot: Snapshot, start: Sequence[int], reached: Sequence[Reached], line_at: LineAt
) -> dict[str, list[ReachedTest]]:
    """The tests among a change's dependents, by file and nearest first."""
    hops = dict.fromkeys(start, 0) | {found.node: found.hops for found in reached}
    by_file: dict[str, dict[tuple[int, str], int]] = defaultdict(dict)
    for found in reached:
        node = snapshot.nodes[found.node]
        if not _may_hold_tests(snapshot, node):
            continue
        if node.kind == "function" and _is_test(node, line_at):
            by_file[node.file_path][node.line, node.qualname] = found.hops
        elif node.language not in (*_MARKED_ONLY, *_NAMED_ONLY):
            for case, distance in _cases(snapshot, found.node, hops, line_at):
                by_file[node.file_path][case] = min(distance, by_file[node.file_path].get(case, distance))
    return {
        path: sorted((ReachedTest(name, far, line) for (line, name), far in tests.items()), key=lambda t: t.hops)
        for path, tests in by_file.items()
    }


def tests_through(snapshot: Snapshot, sites: Collection[tuple[int, int]], line_at: LineAt) -> set[tuple[str, int, str]]:
    """The path, line and name of the tests that hold or reach these sites. A site is a node and a line in it."""
    holders = sorted({node for node, _ in sites if snapshot.nodes[node].parent >= 0})
    reached = spread(snapshot, holders, reverse=True, max_hops=MAX_HOPS - 1).reached if holders else []
    by_file = tests_reached(snapshot, holders, reached, line_at)
    found = {(path, test.line, test.name) for path, tests in by_file.items() for test in tests}
    for position, line in sites:
        node = snapshot.nodes[position]
        if not _may_hold_tests(snapshot, node):
            continue
        if node.kind == "function" and _is_test(node, line_at):
            found.add((node.file_path, node.line, node.qualname))
        elif node.language not in (*_MARKED_ONLY, *_NAMED_ONLY) and (case := _case_at(node, line, line_at)):
            found.add((node.file_path, *case))
    return found


def holds_tests(snapshot: Snapshot, path: str, line_at: LineAt) -> bool:
    """Whether a file has tests of its own, and not just their helpers."""
    nodes = snapshot.files[path].nodes
    if any(node.kind == "function" and _is_test(node, line_at) for node in nodes):
        return True
    lines = () if nodes[0].language in (*_MARKED_ONLY, *_NAMED_ONLY) else range(1, nodes[0].line_end + 1)
    return any(_CASE.match(line_at(path, number)[:_LONGEST_LINE]) for number in lines)


def _may_hold_tests(snapshot: Snapshot, node: Node) -> bool:
    in_test_file = file_roles(snapshot)[node.file_path] == "test" or bool(_CAMEL_CASE_TESTS.search(node.file_path))
    # Rust keeps unit tests beside the code that they test.
    return (in_test_file or node.language == "rust") and snapshot.files[node.file_path].parsed


def _is_test(function: Node, line_at: LineAt) -> bool:
    if function.language == "go":
        return function.file_path.endswith("_test.go") and bool(_GO_TEST.match(function.name))
    if function.language not in _MARKED_ONLY and function.name.lower().startswith("test"):
        return True
    return function.language not in _NAMED_ONLY and bool(_MARK.search(_heading(function, line_at)))


def _heading(function: Node, line_at: LineAt) -> str:
    """A function's annotations, up to its name. Rust's attributes and PHP's doc comments stand before the node."""
    path, first = function.file_path, function.line_start
    while first > 1 and re.fullmatch(r"#\[.*\]|/?\*.*|//.*", line_at(path, first - 1).strip()):
        first -= 1
    lines = (line_at(path, number).strip()[:_LONGEST_LINE] for number in range(first, function.line + 1))
    return "\n".join(line for line in lines if not line.startswith("//"))


def _cases(
    snapshot: Snapshot, node: int, hops: dict[int, int], line_at: LineAt
) -> Iterator[tuple[tuple[int, str], int]]:
    """Tests like `it("adds", …)` are blocks and no nodes, so they are found from the sites in them."""
    holder, edges = snapshot.nodes[node], snapshot.edges
    steps = steps_from(snapshot, [node], reverse=False)
    steps = steps.where(edges.relation[steps.row] != Relation.IMPORTS)
    for used, line in zip(steps.far.tolist(), edges.line[steps.row].tolist(), strict=True):
        if used in hops and used != node and (case := _case_at(holder, line, line_at)):
            yield case, hops[used] + 1


def _case_at(holder: Node, line: int, line_at: LineAt) -> tuple[int, str] | None:
    """A test file's top-level code runs with each of its tests, so it counts as one."""
    return _enclosing_case(holder, line, line_at) or ((0, holder.name) if holder.kind == "file" else None)


def _enclosing_case(holder: Node, line: int, line_at: LineAt) -> tuple[int, str] | None:
    """The line and name of the innermost test or suite around a line, going by indentation."""
    depth = None
    for number in range(line, holder.line_start - 1, -1):
        text = line_at(holder.file_path, number)[:_LONGEST_LINE]
        indent = len(text) - len(text.lstrip())
        if text.strip() in ("", "{") or (depth is not None and indent >= depth):
            continue
        if case := _CASE.match(text):
            return number, case["quoted"] or case["sentence"] or case["bare"] or f"line {number}"
        depth = indent
        if not depth:
            break
    return None
