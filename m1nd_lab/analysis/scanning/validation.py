"""Syntax findings in the light of the graph, and those that need it to tell what is called."""

import re
from collections.abc import Iterator

from m1nd_lab.analysis.possible import possible_uses
from m1nd_lab.analysis.scanning.findings import Finding, Ground
from m1nd_lab.analysis.steps import steps_from
from m1nd_lab.graph.model import Node, Relation, Trait
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.languages.rules import Hit

_CALLER_DEPTH = 3
_ASYNC = re.compile(r"\basync\b[^(]*(\(|$)")


def validated(ground: Ground, finding: Finding, found: Hit) -> Finding:
    nodes = ground.snapshot.nodes
    if finding.rule in ("unclosed_handle", "blocking_in_async") and (
        own := ground.used_at(finding.node, found, found.name)
    ):
        evidence = f"{found.name} is the project's own {nodes[own[0]].qualname}, not the library's"
        return finding._replace(status="false_positive", evidence=evidence, related=own)
    if finding.rule == "unguarded_write" and (holders := _lock_holders(ground, finding.node, _CALLER_DEPTH)):
        evidence = f"every caller holds a lock: {', '.join(nodes[node].qualname for node in holders[:3])}"
        return finding._replace(status="mitigated", evidence=evidence, related=holders)
    return finding


def call_sites(ground: Ground, node: int) -> list[tuple[int, int]]:
    """The node and line of each use in product code."""
    snapshot, outside = ground.snapshot, outside_product(ground.snapshot)
    steps = steps_from(snapshot, [node], reverse=True)
    relations, lines = snapshot.edges.relation[steps.row].tolist(), snapshot.edges.line[steps.row].tolist()
    return sorted({
        (user, line)
        for user, line, relation in zip(steps.far.tolist(), lines, relations, strict=True)
        if relation in (Relation.CALLS, Relation.REFERENCES) and user != node and outside[user] <= outside[node]
    })  # fmt: skip


def _lock_holders(ground: Ground, node: int, depth: int) -> list[int]:
    """The callers that hold a lock, if every way in has one. Possible callers count, and constructors need none."""
    possible = [(use.source, use.line) for use in possible_uses(ground.snapshot, node, ground.line_at)]
    outside, holders = outside_product(ground.snapshot), []
    for caller, line in [*call_sites(ground, node), *(site for site in possible if not outside[site[0]])]:
        if any(span.line <= line <= span.last_line for span in ground.facts(caller, "locked")):
            holders.append(caller)
        elif depth and (further := _lock_holders(ground, caller, depth - 1)):
            holders += further
        elif not ground.snapshot.nodes[caller].traits & Trait.CONSTRUCTOR:
            return []
    return sorted(set(holders))


def dropped_results(ground: Ground) -> Iterator[Finding]:
    """Calls that stand alone, though the project's function that they call gives an error or must be awaited."""
    nodes = ground.snapshot.nodes
    for node, found in ground.matches("dropped_result"):
        targets = ground.used_at(node, found, found.name)
        if len(targets) != 1 or (callee := nodes[targets[0]]).kind != "function":
            continue
        evidence = f"{callee.qualname} is defined at {callee.file_path}:{callee.line}"
        if callee.language == "go":
            if re.search(r"\) (error|\([^()]*\berror\))$", callee.signature) and _can_fail(ground, callee):
                message = f"the error of {callee.name} is ignored"
                yield Finding("ignored_error", node, found.line, message, evidence=evidence, related=targets)
        elif _ASYNC.search(callee.signature.partition("(")[0]) and not _is_wrapped(ground, targets[0]):
            effect = "its failure goes unseen" if callee.language.endswith("script") else "it never runs"
            message = f"async {callee.name} is not awaited, so {effect}"
            yield Finding("unawaited_call", node, found.line, message, evidence=evidence, related=targets)


def _can_fail(ground: Ground, function: Node) -> bool:
    """A method of an interface has no body to tell, and writers ignore those of buffers on purpose."""
    lines = (ground.line_at(function.file_path, line) for line in range(function.line + 1, function.line_end + 1))
    returns = [text for line in lines if (text := line.strip()).startswith("return")]
    return not function.name.startswith("Write") and any(not text.endswith("nil") for text in returns)


def _is_wrapped(ground: Ground, function: int) -> bool:
    """A decorator may make a plain function of an async one."""
    return bool(re.search(r"^\s*@(?!staticmethod|classmethod)", ground.heading(function), re.MULTILINE))
