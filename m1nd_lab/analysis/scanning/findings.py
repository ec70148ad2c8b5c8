"""The families and their rules, and what a scan works on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

from m1nd_lab.analysis.testing import LineAt
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.languages.rules import Hit

Family = Literal[
    "error_handling", "resource_cleanup", "api_surface", "state_mutation", "concurrency", "auth_boundary",
    "test_coverage", "dead_code", "dependency_injection",
]  # fmt: skip
FAMILIES: tuple[Family, ...] = get_args(Family)
Status = Literal["confirmed", "mitigated", "false_positive"]

_ALL = ("python", "javascript", "go", "rust", "java")


class Rule(NamedTuple):
    family: Family
    severity: float
    languages: tuple[str, ...] = _ALL  # `javascript` stands for TypeScript too.

    def covers(self, language: str) -> bool:
        return language.replace("typescript", "javascript") in self.languages


RULES = {
    "return_in_finally": Rule("error_handling", 0.7, ("python", "javascript", "java")),
    "swallowed_error": Rule("error_handling", 0.6, ("python", "javascript", "go", "java")),
    "ignored_error": Rule("error_handling", 0.5, ("go",)),
    "unchecked_unwrap": Rule("error_handling", 0.5, ("rust",)),
    "catch_all": Rule("error_handling", 0.5, ("python", "java")),
    "lost_cause": Rule("error_handling", 0.4, ("java",)),
    "unreleased_lock": Rule("resource_cleanup", 0.8, ("python", "go", "java")),
    "unclosed_handle": Rule("resource_cleanup", 0.6),
    "route": Rule("api_surface", 0.5),
    "program": Rule("api_surface", 0.5),
    "command": Rule("api_surface", 0.4, ("python", "javascript", "go")),
    "exports": Rule("api_surface", 0.3),
    "mutable_default": Rule("state_mutation", 0.7, ("python",)),
    "class_state": Rule("state_mutation", 0.5, ("python",)),
    "global_write": Rule("state_mutation", 0.4),
    "unawaited_call": Rule("concurrency", 0.7, ("python", "javascript", "rust")),
    "unguarded_write": Rule("concurrency", 0.7, ("python", "go", "rust", "java")),
    "blocking_in_async": Rule("concurrency", 0.6, ("python", "javascript", "rust")),
    "skipped_guard": Rule("auth_boundary", 0.8),
    "untested": Rule("test_coverage", 0.3),
    "unused": Rule("dead_code", 0.5),
    "unused_public": Rule("dead_code", 0.3),
    "fixed_address": Rule("dependency_injection", 0.5),
    "setting_in_logic": Rule("dependency_injection", 0.3),
}


class Finding(NamedTuple):
    """`related` are the nodes that `evidence`, which is what the graph adds, speaks of."""

    rule: str
    node: int
    line: int
    message: str
    status: Status = "confirmed"
    evidence: str = ""
    related: Sequence[int] = ()


@dataclass(frozen=True)
class Ground:
    """`hits_in` gives the syntax rules' results for any files. `paths` and `wanted` say where findings may lie."""

    snapshot: Snapshot
    paths: Sequence[str]
    wanted: np.ndarray
    hits_in: Callable[[Sequence[str]], Mapping[str, list[Hit]]]
    content: Callable[[str], str]
    line_at: LineAt
    progress: Callable[[str, int, int], None]

    @cached_property
    def hits(self) -> Mapping[str, list[Hit]]:
        return self.hits_in(self.paths)

    def matches(self, *rules: str) -> Iterator[tuple[int, Hit]]:
        """Each with the node that holds it."""
        for path, hits in self.hits.items():
            for found in hits:
                if found.rule in rules and self.wanted[node := self.snapshot.innermost(path, found.line)]:
                    yield node, found

    def facts(self, node: int, kind: str) -> list[Hit]:
        """Those within a node's lines."""
        symbol = self.snapshot.nodes[node]
        known = self.hits if symbol.file_path in self.hits else self.hits_in([symbol.file_path])
        hits = known.get(symbol.file_path, ())
        return [found for found in hits if found.rule == kind and symbol.line_start <= found.line <= symbol.line_end]

    def used_at(self, node: int, found: Hit, name: str) -> list[int]:
        """The definitions of this name that the lines of a hit lead to."""
        edges, rows = self.snapshot.edges, self.snapshot.outgoing.of(node)
        rows = rows[(edges.line[rows] >= found.line) & (edges.line[rows] <= found.last_line)]
        targets = edges.target[rows[np.isin(edges.relation[rows], (Relation.CALLS, Relation.REFERENCES))]]
        return [target for target in sorted(set(targets.tolist())) if self.snapshot.nodes[target].name == name]

    def heading(self, node: int) -> str:
        """The lines of a definition up to its name."""
        symbol = self.snapshot.nodes[node]
        return "\n".join(
            self.line_at(symbol.file_path, line)[:300] for line in range(symbol.line_start, symbol.line + 1)
        )
