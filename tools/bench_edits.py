"""Choosing what the benchmark asks about, and making its edits in any language."""

from dataclasses import dataclass

import numpy as np

from m1nd_lab.graph.lookup import matching_nodes
from m1nd_lab.graph.model import Node, Relation
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.languages.facts import Facts
from m1nd_lab.languages.registry import LANGUAGES
from m1nd_lab.source.decoding import decode
from m1nd_lab.source.roots import Roots

_CALLED = "benchProbe"
_MOST_TRIES = 40
# Java and C# need a class around a function.
_FUNCTIONS = {
    "python": "def NAME():\n    return 1",
    "ruby": "def NAME\n  1\nend",
    "go": "func NAME() {}",
    "swift": "func NAME() {}",
    "rust": "fn NAME() {}",
    "kotlin": "fun NAME() {}",
    "scala": "def NAME(): Int = 1",
    **dict.fromkeys(("c", "cpp"), "void NAME(void) {}"),
    **dict.fromkeys(("java", "csharp"), "class NAMEHolder { void NAME() {} }"),
    **dict.fromkeys(("javascript", "typescript"), "export function NAME() {}"),
    "php": "function NAME() {}",
}


@dataclass(frozen=True)
class Subject:
    """The file to edit, the node to ask about, and a node that depends on it if there is one."""

    path: str
    language: str
    content: str
    body_line: int  # A statement may stand before this line. Counted from 0.
    node: Node
    dependent: Node

    def with_statement(self, content: str, number: int) -> str:
        return _with_statement(content, self.body_line, number)

    def with_function(self, content: str, number: int) -> str:
        return _with_function(content, self.language, number)


def choose_subject(snapshot: Snapshot, roots: Roots, file: str | None, node: str | None) -> Subject:
    """By default, the file that most other files depend on, among those that can take both edits."""
    edges = snapshot.edges
    # Uses of what a file defines, or a package index that only hands names on would win.
    uses = (edges.relation != Relation.CONTAINS) & (snapshot.file_of[edges.target] != edges.target)
    sources, targets = edges.source[uses], edges.target[uses]
    pairs = np.unique(np.stack([snapshot.file_of[sources], snapshot.file_of[targets]]), axis=1)
    dependents = np.bincount(pairs[1][pairs[0] != pairs[1]], minlength=len(snapshot.nodes))
    used = np.bincount(targets, minlength=len(snapshot.nodes))
    asked = _one(snapshot, node) if node else None
    named = _one(snapshot, file) if file else asked
    paths = sorted(snapshot.files, key=lambda path: -dependents[snapshot.in_file(path)[0]])
    for path in paths if named is None else [snapshot.nodes[named].file_path]:
        part = snapshot.files[path]
        if not part.parsed or part.cells or part.language not in _FUNCTIONS:
            continue
        content = decode(roots.absolute(path).read_bytes()).content
        symbols = sorted(snapshot.in_file(path)[1:], key=lambda symbol: (symbol != asked, -used[symbol]))
        line = _body_line(content, part.language, [snapshot.nodes[symbol] for symbol in symbols])
        if line is not None and _takes_function(content, part.language):
            target = symbols[0] if asked is None else asked
            dependent = next(iter(sources[(targets == target) & (sources != target)]), snapshot.file_of[target])
            return Subject(path, part.language, content, line, snapshot.nodes[target], snapshot.nodes[dependent])
    raise SystemExit(f"Found no function of several lines to edit in {file or node or 'any file'}. Choose a --file.")


def _one(snapshot: Snapshot, reference: str) -> int:
    found = matching_nodes(snapshot, reference)
    if len(found) != 1:
        ids = "".join(f"\n  {snapshot.nodes[node].id}" for node in found[:10])
        raise SystemExit(f"{reference!r} matches {len(found)} nodes, and must match one.{ids}")
    return found[0]


def _body_line(content: str, language: str, symbols: list[Node]) -> int | None:
    """Try the lines of each function, until the extractor sees a new call there and the same definitions."""
    extract = LANGUAGES[language].extract
    before = _outline(extract(content))
    lines = [line for s in symbols if s.kind == "function" for line in range(s.line_end - 1, s.line - 1, -1)[:4]]
    for line in lines[:_MOST_TRIES]:
        facts = extract(_with_statement(content, line, 0))
        if _outline(facts) == before and any(site.name == _CALLED for site in facts.sites):
            return line
    return None


def _takes_function(content: str, language: str) -> bool:
    before, after = map(LANGUAGES[language].extract, (content, _with_function(content, language, 0)))
    return bool(before.problem) == bool(after.problem) and len(after.definitions) > len(before.definitions)


def _outline(facts: Facts) -> tuple[bool, list[tuple[str, str, str]]]:
    return bool(facts.problem), [(d.qualname, d.signature, d.doc) for d in facts.definitions]


def _with_statement(content: str, line: int, number: int) -> str:
    lines = content.split("\n")
    indent = lines[line].removesuffix(lines[line].lstrip())
    return "\n".join([*lines[:line], f"{indent}{_CALLED}({number});", *lines[line:]])


def _with_function(content: str, language: str, number: int) -> str:
    return f"{content}\n{_FUNCTIONS[language].replace('NAME', f'benchAdded{number}')}\n"
