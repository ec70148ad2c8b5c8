"""Uses that a change has left without their target, or with the wrong number of arguments."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from posixpath import dirname
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.comparison import Comparison
from m1nd_lab.analysis.possible import of_twins, outside_calls, possible_uses, through_mixins
from m1nd_lab.analysis.python_arguments import Calls, binds_otherwise, misfit
from m1nd_lab.analysis.python_globals import unguarded
from m1nd_lab.analysis.steps import steps_from
from m1nd_lab.analysis.strict_syntax import python_tree
from m1nd_lab.analysis.unwritten import is_common_member, may_have_unwritten
from m1nd_lab.analysis.written_arguments import argument_counts, takes
from m1nd_lab.graph.model import Evidence, Node, Relation, Trait, key_of

_ANY_ARGUMENTS = ("javascript",)  # A call with too few or too many still runs.
_SPARE_ARGUMENTS = ("php",)  # One with too many does.
_AWAITING_ONLY_ASYNC = ("python", "rust")  # Elsewhere any value can be awaited, or a task returned without `async`.
_AWAITING = (*_AWAITING_ONLY_ASYNC, "javascript", "typescript")
_AWAITS = re.compile(r"\bawait\b|\basync (for|with)\b|\basyncio\.|\.then\(|\b(create_task|gather|spawn|block_on)\(")
_FEW_ENOUGH = 25  # Of unresolved calls with a name, to suspect each. More say only that the name is common.


class Broken(NamedTuple):
    """`source` and `line` are of the later snapshot. `is_matched` if the call's own arguments were tried and failed."""

    source: int
    line: int
    target: Node
    is_certain: bool
    reason: str
    is_matched: bool = False


def broken_uses(found: Comparison, others: Iterable[Broken] = ()) -> list[Broken]:
    """Those that the graph shows, and `others`. Certain ones first, one for each line and name."""
    uses: dict[tuple[int, int, str], Broken] = {}
    finders = (_lost, _miscounted, _misbound, _misawaited, _by_name, _of_namesakes, _unplaced)
    every = (*(use for find in finders for use in find(found)), *others)
    for use in sorted(every, key=lambda use: not use.is_certain):
        uses.setdefault((use.source, use.line, use.target.name), use)
    # An import of a symbol also leads to its file, which need not be told twice.
    of_symbols = {(use.source, use.line) for use in uses.values() if use.target.parent >= 0}
    kept = (use for use in uses.values() if use.target.parent >= 0 or (use.source, use.line) not in of_symbols)
    return sorted(kept, key=lambda use: (not use.is_certain, use.source, use.line))


def mentions(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def new_lines(found: Comparison, before: int, after: int) -> list[tuple[int, str]]:
    """The lines of a node that it did not have."""
    old = {text.strip() for _, text in found.before.own_lines(before)} if before >= 0 else set()
    return [(number, text) for number, text in found.after.own_lines(after) if text.strip() not in old]


def _now(found: Comparison, node: int) -> int:
    return int(found.kept[node]) if found.kept[node] >= 0 else found.moves.get(node, -1)


def _same_lines(found: Comparison, source: int, line: int) -> list[int]:
    """Where a line of an earlier node still stands in that node, word for word."""
    old, new = found.before.snapshot, found.after.snapshot
    path, now = old.nodes[source].file_path, _now(found, source)
    if now < 0:
        return []
    if new.nodes[now].file_path == path and old.files[path].digest == new.files[path].digest:
        return [line]
    text = found.before.line(path, line).strip()
    return [number for number, own in found.after.own_lines(now) if own.strip() == text]


def _lost(found: Comparison) -> Iterator[Broken]:
    """An edge has gone, the line that made it has not, and nothing else answers it."""
    old, new = found.before.snapshot, found.after.snapshot
    gained: dict[int, set[int]] = defaultdict(set)
    for link in found.links:
        if link.before_row < 0:
            gained[int(new.edges.source[link.after_row])].add(int(new.edges.target[link.after_row]))
    is_optional = cache(partial(_is_optional, found))
    unresolved = set(new.open_sites[["source", "line", "name"]].tolist())
    for link in (link for link in found.links if link.after_row < 0):
        source, target = int(old.edges.source[link.before_row]), int(old.edges.target[link.before_row])
        symbol, relation, now = old.nodes[target], old.edges.relation[link.before_row], _now(found, source)
        if now < 0 or (relation == Relation.OVERRIDES and not new.nodes[now].traits & Trait.OVERRIDING):
            continue
        is_gone, path, out = found.kept[target] < 0, new.nodes[now].file_path, new.outgoing.of(now)
        ends = zip(new.edges.line[out].tolist(), new.edges.target[out].tolist(), strict=True)
        answered = {
            line
            for line, end in ends
            if new.nodes[end].name == symbol.name or (end in gained[now] and _may_stand_for(new.nodes[end], symbol))
        }
        rows = old.outgoing.of(source)
        for row in rows[(old.edges.target[rows] == target) & (old.edges.relation[rows] == relation)].tolist():
            for line in (line for line in _same_lines(found, source, int(old.edges.line[row])) if line not in answered):
                is_named = mentions(found.after.line(path, line), symbol.name)
                is_open = (now, line, key_of(symbol.name)) in unresolved
                is_exact = old.edges.evidence[row] <= Evidence.IMPORT
                if (relation in (Relation.INHERITS, Relation.MEMBER_OF) and not is_named) or not (is_gone or is_exact):
                    continue
                if not is_open and is_bound_anew(found, path, symbol.name) and relation != Relation.IMPORTS:
                    continue
                if not is_gone:
                    if is_named:
                        yield Broken(now, line, symbol, False, f"{symbol.name} exists, but this no longer leads to it")
                    continue
                moved = found.moves.get(target)
                fate = "was removed" if moved is None else f"moved to {new.nodes[moved].file_path}"
                if is_bound_anew(found, symbol.file_path, symbol.name, old.parent(target)):
                    yield Broken(now, line, symbol, False, f"{symbol.qualname} {fate}, though new code there names it")
                else:
                    is_sure = old.edges.evidence[row] != Evidence.USAGE and not _may_be_supplied(found, target)
                    is_sure = is_sure and not is_optional(path, symbol.name)
                    part = new.files.get(symbol.file_path)
                    is_sure = is_sure and not (part and part.problem)  # The parser may only have missed it.
                    yield Broken(now, line, symbol, bool(is_sure), f"{symbol.qualname} {fate}")


def _may_stand_for(new: Node, old: Node) -> bool:
    """Under an alias a line can keep its words and lead to another name. A module is no stand-in for its symbol."""
    return (new.parent < 0) == (old.parent < 0)


def _may_be_supplied(found: Comparison, removed: int) -> bool:
    """Whether something that is no definition of the project may answer to a symbol's name."""
    old, new = found.before.snapshot, found.after.snapshot
    symbol, owner = old.nodes[removed], old.owner(removed)
    if owner is None and symbol.language == "go":  # A package is one scope.
        beside = (path for path in found.edited if dirname(path) == dirname(symbol.file_path) and path.endswith(".go"))
        return any(is_bound_anew(found, path, symbol.name) for path in beside)
    holder = old.parent(removed) if owner is None else owner
    if holder is None or (now := int(found.kept[holder])) < 0 or old.nodes[holder].kind == "function":
        return False
    if owner is None:
        return may_have_unwritten(new, now)
    if symbol.traits & (Trait.OVERRIDING | Trait.IMPLICIT) or is_common_member(symbol.language, symbol.name):
        return True
    field = re.compile(rf"\b(?:self|this)\.{re.escape(symbol.name)}\s*(?::[^=]+)?=(?!=)")
    lines = (text for node in new.extent(now) for _, text in found.after.own_lines(node))
    return may_have_unwritten(new, now) or any(map(field.search, lines))


def _is_optional(found: Comparison, path: str, name: str) -> bool:
    """Whether a Python file imports a name in the knowledge that it may be missing."""
    text = "\n".join(found.after.lines(path)) if found.after.lines and path.endswith(".py") else ""
    tree = python_tree(text) if "except" in text or "suppress" in text else None
    tried = set(ast.walk(tree)).difference(unguarded(tree)) if tree else ()
    return any(isinstance(node, ast.alias) and node.name == name for node in tried)


def is_bound_anew(found: Comparison, path: str, name: str, holder: int | None = None) -> bool:
    """Whether a new line directly in a file, or in this earlier node of it, may import or assign the name."""
    old, new = found.before.snapshot, found.after.snapshot
    if path not in new.files or (holder is not None and found.kept[holder] < 0):
        return False
    if holder is None:
        before, after = old.in_file(path)[0] if path in old.files else -1, new.in_file(path)[0]
    else:
        before, after = holder, int(found.kept[holder])
    return any(
        mentions(text, name) or "import *" in text or "export *" in text for _, text in new_lines(found, before, after)
    )


def _miscounted(found: Comparison) -> Iterator[Broken]:
    """A call that is as it was, though no number of arguments suits both the old signature and the new."""
    old, new = found.before.snapshot, found.after.snapshot
    for change in (change for change in found.changes if change.how == "signature"):
        was, symbol = old.nodes[change.before].arity, new.nodes[change.after]
        now = symbol.arity
        if not was or not now or not (0 <= was[1] < now[0] or 0 <= now[1] < was[0]):
            continue
        earlier, later = steps_from(old, [change.before], reverse=True), steps_from(new, [change.after], reverse=True)
        still = set(zip(later.far.tolist(), new.edges.line[later.row].tolist(), strict=True))
        # Where arguments choose among overloads, a call that fits none has no edge.
        sites = new.unresolved_calls[new.unresolved_calls["name"] == new.name_keys[change.after]]
        if sum(new.nodes[node].qualname == symbol.qualname for node in new.named(symbol.name)) == 1:
            still |= set(sites[["source", "line"]].tolist()) if not _may_be_supplied(found, change.before) else set()
        for row in earlier.row[old.edges.relation[earlier.row] == Relation.CALLS].tolist():
            source = int(old.edges.source[row])
            caller = _now(found, source)
            for line in (
                line for line in _same_lines(found, source, int(old.edges.line[row])) if (caller, line) in still
            ):
                text = found.after.line(new.nodes[caller].file_path, line)
                if text.count("(") > text.count(")") and found.before.body(source) != found.after.body(caller):
                    continue  # Its arguments go on below, where they may have been mended.
                if _is_mended(found, caller, line, symbol, was):
                    continue
                is_open = symbol.language in _ANY_ARGUMENTS or bool(re.search(r"[(,]\s*\*|\.\.\.", text))
                is_open = is_open or (symbol.language in _SPARE_ARGUMENTS and 0 <= now[1] < was[0])
                is_open = is_open or bool(symbol.traits & Trait.DECORATED or old.edges.evidence[row] == Evidence.USAGE)
                reason = f"{symbol.qualname} takes {_arguments(now)}, but this call is written for {_arguments(was)}"
                yield Broken(caller, line, symbol, not is_open, reason)


def _misbound(found: Comparison) -> Iterator[Broken]:
    """A Python call whose positions and names suit the old signature, and not the new."""
    old, new = found.before.snapshot, found.after.snapshot
    earlier, later = Calls(found.before), Calls(found.after)
    for change in (change for change in found.changes if change.how == "signature"):
        was, symbol = old.nodes[change.before], new.nodes[change.after]
        if symbol.language != "python" or symbol.kind != "function":
            continue
        had, has = earlier.parameters_of(was), later.parameters_of(symbol)
        if not had or not has or not binds_otherwise(had, has):
            continue
        rows = steps_from(new, [change.after], reverse=True).row
        for row in rows[new.edges.relation[rows] == Relation.CALLS].tolist():
            caller, line = int(new.edges.source[row]), int(new.edges.line[row])
            calls = later.at(new.nodes[caller].file_path, line, symbol)
            for call in (call for call in calls if not misfit(call, was, had)):
                if why := misfit(call, symbol, has):
                    is_open = symbol.traits & Trait.DECORATED or new.edges.evidence[row] == Evidence.USAGE
                    is_certain = not is_open and len(calls) == 1
                    yield Broken(caller, line, symbol, is_certain, f"{symbol.qualname} {why}", is_matched=True)


def _misawaited(found: Comparison) -> Iterator[Broken]:
    """A call that does not await a function that became async, or awaits one that no longer is."""
    old, new = found.before.snapshot, found.after.snapshot
    for change in (change for change in found.changes if change.how == "signature"):
        symbol = new.nodes[change.after]
        if symbol.kind != "function" or _is_async(symbol) == _is_async(old.nodes[change.before]):
            continue
        if symbol.language not in (_AWAITING if _is_async(symbol) else _AWAITING_ONLY_ASYNC):
            continue
        rows = steps_from(new, [change.after], reverse=True).row
        for row in rows[new.edges.relation[rows] == Relation.CALLS].tolist():
            caller, line = int(new.edges.source[row]), int(new.edges.line[row])
            text = found.after.line(new.nodes[caller].file_path, line)
            # Never certain, since the result may be awaited elsewhere, or be awaitable all the same.
            if _is_async(symbol) and not _AWAITS.search(text):
                yield Broken(caller, line, symbol, False, f"{symbol.qualname} is now async, and this does not await it")
            elif not _is_async(symbol) and mentions(text, "await"):
                yield Broken(caller, line, symbol, False, f"{symbol.qualname} is no longer async, but this awaits")


def _is_async(node: Node) -> bool:
    return mentions(re.split(r"\((?!crate|super|in )", node.signature)[0], "async")


def _is_mended(found: Comparison, caller: int, line: int, symbol: Node, was: tuple[int, int]) -> bool:
    """Whether a call was already written for the new signature, as when its file was saved first."""
    node = found.after.snapshot.nodes[caller]
    lines = found.after.lines(node.file_path) if found.after.lines else []
    counts = argument_counts(lines, line, [symbol.name], node.language)
    return bool(counts) and all(takes(symbol.arity, count) and not takes(was, count) for count in counts)


def _arguments(arity: tuple[int, int]) -> str:
    fewest, most = arity
    number = str(fewest) if fewest == most else f"{fewest} or more" if most < 0 else f"{fewest} to {most}"
    return f"{number} argument{'s' * (number != '1')}"


def _of_namesakes(found: Comparison) -> Iterator[Broken]:
    """Sites that are resolved to something else, where a removed method may have run in its place."""
    old = found.before.snapshot
    removed = [c.before for c in found.changes if c.how == "removed" and c.before not in found.moves]
    # With its type gone too, no object is left that would miss the method.
    owners = {node: old.owner(node) for node in removed if old.nodes[node].kind == "function"}
    methods = [node for node, owner in owners.items() if owner is None or _now(found, owner) >= 0]
    sites = [call[:3] for call in outside_calls(old, np.array(methods, dtype=np.int64))]
    sites += [use[:3] for method in methods for find in (through_mixins, of_twins) for use in find(old, method)]
    for source, was, method in sites:
        for line in _same_lines(found, source, was):
            reason = f"it may mean {old.nodes[method].qualname}, which was removed"
            yield Broken(_now(found, source), line, old.nodes[method], False, reason)


def _unplaced(found: Comparison) -> Iterator[Broken]:
    """The possible callers of a removed method whose name other types still have, and no base of its own."""
    old, new = found.before.snapshot, found.after.snapshot
    for method in (c.before for c in found.changes if c.how == "removed" and c.before not in found.moves):
        symbol, owner = old.nodes[method], old.owner(method)
        if symbol.kind != "function" or owner is None or _now(found, owner) < 0 or not new.named(symbol.name):
            continue
        is_inherited = any(found.kept[base] >= 0 for base in old.related(method, Relation.OVERRIDES))
        if is_inherited or np.count_nonzero(old.unresolved_calls["name"] == old.name_keys[method]) > _FEW_ENOUGH:
            continue
        reason = f"it may mean {symbol.qualname}, which was removed"
        for use in (use for use in possible_uses(old, method, found.before.line) if use.relation == "calls"):
            lines = _same_lines(found, use.source, use.line)
            yield from (Broken(_now(found, use.source), line, symbol, False, reason) for line in lines)


def _by_name(found: Comparison) -> Iterator[Broken]:
    """Unresolved calls of a name that the project no longer has."""
    old, new = found.before.snapshot, found.after.snapshot
    removed = [change.before for change in found.changes if change.how == "removed"]
    keys = old.name_keys[removed]
    gone = {
        key: old.nodes[node]
        for node, key, is_left in zip(removed, keys.tolist(), np.isin(keys, new.name_keys).tolist(), strict=True)
        if not is_left
    }
    sites = new.unresolved_calls
    for source, name, line in sites[np.isin(sites["name"], keys)][["source", "name", "line"]].tolist():
        if name in gone and gone[name].language == new.nodes[source].language:
            yield Broken(source, line, gone[name], False, f"it may mean {gone[name].qualname}, which was removed")
