"""What lies around a change: its callers and tests, and the files and documents that it may have forgotten."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from m1nd_lab.analysis.breakage import mentions, new_lines
from m1nd_lab.analysis.cochange import Companion, couplings
from m1nd_lab.analysis.comparison import HOW_ORDER, Changed, Comparison, How
from m1nd_lab.analysis.possible import PossibleUse, possible_uses
from m1nd_lab.analysis.steps import Site, site_of, steps_from
from m1nd_lab.analysis.variables import declared
from m1nd_lab.graph.model import Node, Relation
from m1nd_lab.graph.roles import outside_product, role_ranks
from m1nd_lab.source.history import History

MOST_ASKED = 200  # Symbols whose possible callers are looked for.

_DOCUMENT = re.compile(r"\.(md|mdx|markdown|rst|adoc|txt)$", re.IGNORECASE)
_RECORD_OF_THE_PAST = re.compile(r"(^|/)(change(s|log)|history|news|release)[^/]*(/|$)", re.IGNORECASE)
_WRITTEN_NAME = re.compile(r"[\w/-]+(?:\.\w+)*")


class Caller(NamedTuple):
    source: int
    change: Changed
    site: Site


class StaleLine(NamedTuple):
    path: str
    line: int
    target: Node
    how: How


def with_moves(found: Comparison) -> list[Changed]:
    """The changes, with a symbol's removal from one file and addition to another as one."""
    arrived = set(found.moves.values())
    return [
        Changed("moved", change.before, found.moves[change.before]) if change.before in found.moves else change
        for change in found.changes
        if change.after not in arrived
    ]


def readers_of_values(found: Comparison, changes: Sequence[Changed]) -> dict[int, Changed]:
    """The symbols that name a constant or field which an edited line of their file or type assigns."""
    after, readers = found.after.snapshot, {}
    for change in changes:
        if change.how == "body" and after.nodes[change.after].kind != "function":
            edited = {number for number, _ in new_lines(found, change.before, change.after)}
            starts = declared(found.after.own_lines(change.after), after.nodes[change.after].language)
            # An edit inside a value of several lines belongs to the declaration above it.
            above = {max((line for line in starts.values() if line <= number), default=0) for number in edited}
            names = {
                name
                for name, line in starts.items()
                if line in above and (line in edited or _goes_on(found, change, line))
            }
            for node in after.contents(change.after)[1:] if names else ():
                if any(mentions(text, name) for _, text in found.after.own_lines(node) for name in names):
                    readers[node] = change
    return readers


def _goes_on(found: Comparison, change: Changed, line: int) -> bool:
    return found.after.line(found.node(change).file_path, line).rstrip().endswith(("(", "[", "{"))


def callers_outside(found: Comparison, changes: Sequence[Changed]) -> list[Caller]:
    """The direct users that the change did not edit. Of a new signature, also edited ones whose site is as it was."""
    after, by_node = found.after.snapshot, {change.after: change for change in changes if change.after >= 0}
    steps = steps_from(after, list(by_node), reverse=True)
    callers: dict[tuple[int, int], Caller] = {}
    for near, far, row, implied in zip(*(column.tolist() for column in vars(steps).values()), strict=True):
        change, site, own = by_node[near], site_of(after, row, implied), by_node.get(far)
        if after.edges.relation[row] == Relation.MEMBER_OF:
            continue
        if own and (change.how != "signature" or site.line in dict(new_lines(found, own.before, far))):
            continue
        callers.setdefault((far, near), Caller(far, change, site))
    roles = role_ranks(after)
    return sorted(
        callers.values(),
        key=lambda c: (
            c.site.relation == "imports",
            HOW_ORDER.index(c.change.how),
            roles[c.source],
            c.source,
            c.change,
        ),
    )


def possible_callers(found: Comparison, changes: Sequence[Changed]) -> tuple[list[PossibleUse], int]:
    """The sites that share a name with an edited symbol, and how many symbols were not asked about."""
    after, changed = found.after.snapshot, {change.after for change in changes}
    outside = outside_product(after)
    asked = [c.after for c in changes if min(c[1:]) >= 0 and after.nodes[c.after].parent >= 0 and not outside[c.after]]
    uses = [use for node in asked[:MOST_ASKED] for use in possible_uses(after, node, found.after.line)]
    kept = {(use.source, use.line): use for use in reversed(uses) if use.source not in changed}
    return sorted(kept.values(), key=lambda use: (-use.points, use.source, use.line)), len(asked[MOST_ASKED:])


def partners_left_out(
    found: Comparison, paths: Collection[str], history: History, own: Collection[str]
) -> list[tuple[str, Companion]]:
    """The untouched files that usually change with one of `paths`, each after that one. `own` commits do not count."""
    model, edited = couplings(found.after.snapshot, history), set(found.edited)
    usual = [(path, other) for path in paths for other in model.companions(path, without=own) if other.is_usual]
    best: dict[str, tuple[str, Companion]] = {}
    for path, other in sorted(usual, key=lambda pair: (-pair[1].share, -pair[1].support, pair[1].path, pair[0])):
        if other.path not in edited:
            best.setdefault(other.path, (path, other))
    return list(best.values())


def stale_lines(found: Comparison, changes: Sequence[Changed], variables: Sequence[Node]) -> Iterator[StaleLine]:
    """Lines of documents that write, as code, the name of what was removed or has another signature."""
    old, new = found.before.snapshot, found.after.snapshot
    # A variable with a plain name is too like a word, or like a variable of the example's own.
    names: dict[str, tuple[Node, How]] = {v.qualname: (v, "removed") for v in variables if not v.name.islower()}
    for change in changes:
        if change.how in ("removed", "signature") and not outside_product(old)[change.before]:
            node = old.nodes[change.before]
            if node.parent < 0:
                names[node.file_path] = found.node(change), change.how
            elif "." in node.qualname or len(new.named(node.name)) == (change.how == "signature"):
                names[node.qualname] = found.node(change), change.how
    for path in (p for p in new.files if names and _DOCUMENT.search(p) and not _RECORD_OF_THE_PAST.search(p)):
        known = set(found.before.lines(path)) if found.before.lines and path in old.files else set()
        for number, line in enumerate(found.after.lines(path) if found.after.lines else (), 1):
            if line in known and (named := next(_named_in(line[:2000], names), None)):
                yield StaleLine(path, number, *named)


def _named_in(line: str, names: dict[str, tuple[Node, How]]) -> Iterator[tuple[Node, How]]:
    for written in _WRITTEN_NAME.finditer(line):
        parts = written[0].split(".")
        for name in (".".join(parts[first:]) for first in range(len(parts))):
            if name in names:
                is_word = name.isalpha() and name[1:].islower()
                is_quoted, is_called = line.count("`", 0, written.start()) % 2, line.startswith("(", written.end())
                is_quoted = is_quoted or line.startswith("`", written.end())
                if not is_word or ((is_quoted or is_called) and len(parts) == 1) or (is_quoted and is_called):
                    yield names[name]
