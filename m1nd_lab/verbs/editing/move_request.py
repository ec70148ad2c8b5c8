"""From the arguments of a move to its plan, with the refusals that every language shares."""

import difflib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from m1nd_lab.editing.moving import refusals
from m1nd_lab.editing.moving.move import Move, Moved
from m1nd_lab.editing.moving.movers import MOVERS
from m1nd_lab.editing.moving.zones import ZONES_FILE, Zone, zones_entered
from m1nd_lab.editing.plans import Plan, edit_of, plan_of, writable_place
from m1nd_lab.editing.writer import require_writable
from m1nd_lab.graph.model import Node, Trait, syntax_error_in
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.decoding import is_notebook
from m1nd_lab.source.globs import escaped
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.places import line_of_syntax_error
from m1nd_lab.wording import clipped, quoted

_MOST_CANDIDATES = 20
# Constants and imports have no nodes. The line that binds one starts with its name, or with one of these words.
_BINDING_WORDS = {
    "from": "an import",
    "import": "an import",
    "use": "an import",
    "const": "a constant",
    "static": "a static",
}


@dataclass(frozen=True)
class PlannedMove:
    move: Move
    moved: Moved
    plan: Plan
    zones: list[Zone]
    allow_protected: str


def planned_move(context: Context, asked: Mapping[str, Any]) -> PlannedMove:
    """Made once per call. `asked` holds the arguments of `transplant`."""
    return context.once(planned_move, lambda: _plan(context, asked))


def _plan(context: Context, asked: Mapping[str, Any]) -> PlannedMove:
    snapshot, roots = context.engine.indexer.work_tree(context.progress).snapshot, context.roots
    source, dest = (
        _indexed_file(context, snapshot, argument, asked[argument]) for argument in ("source_file", "dest_file")
    )
    move = Move(asked["symbol"].strip(), source, dest, snapshot, roots)
    language = snapshot.files[source].language
    if source == dest or os.path.samefile(roots.absolute(source), roots.absolute(dest)):
        reason = f"{source} is both the source and the destination."
        raise Refusal("invalid_params", reason, "Choose another file as dest_file.", _files_beside(source))
    if language not in MOVERS or is_notebook(source):
        reason = (
            f"Functions can be moved in {' and '.join(name.title() for name in MOVERS)} modules, and {source} is none."
        )
        raise Refusal("unsuitable_file", reason, "Move it with apply_batch.", call("view", file_path=source, limit=60))
    if snapshot.files[dest].language != language or roots.owner_of(source) is not roots.owner_of(dest):
        reason = f"{dest} is not a {language.title()} module of the same root as {source}."
        raise refusals.unsuitable_file(move, reason, "Choose one that is.")
    for path in (source, dest):
        if problem := syntax_error_in(snapshot.files[path].problem):
            raise refusals.unparsed(path, line_of_syntax_error(problem))
    _require_function(move, asked)
    if taken := next((node for node in _top_level(snapshot, dest) if node.name == move.symbol), None):
        raise refusals.name_taken(move, move.symbol, _with_article(taken.kind), dest, taken.line)
    moved = MOVERS[language](move)
    paths = [source, dest, *sorted(moved.texts.keys() - {source, dest})]
    edits = {
        (place := writable_place(roots, path)).path: edit_of(place, moved.texts[path], move.bytes_read[path])
        for path in paths
        if path in moved.texts
    }
    reason = (asked.get("allow_protected") or "").strip()
    zones = zones_entered(roots.owner_of(source), [path for path, edit in edits.items() if edit.old != edit.new])
    if zones and not reason:
        raise _protected(move, zones)
    why = f"Enters the protected zone {', '.join(zone.zone for zone in zones)}: {reason}" if zones else None
    plan = plan_of(f"Moving {move.symbol} from {source} to {dest}", list(edits.values()), why)
    for edit in plan.edits:
        require_writable(edit)
    return PlannedMove(move, moved, plan, zones, reason)


def _indexed_file(context: Context, snapshot: Snapshot, argument: str, given: str) -> str:
    place = writable_place(context.roots, given)
    if place.path in snapshot.files:
        return place.path
    if os.path.lexists(place.absolute):
        reason = f"{argument} {place.path} is left out of the graph, so what refers to it is unknown."
        raise Refusal("unsuitable_file", reason, "Ingest it, or choose another file.", _files_beside(place.path))
    hint = "Choose a file that exists" + (", or create it first with apply." if argument == "dest_file" else ".")
    candidates = difflib.get_close_matches(place.path, snapshot.files, 3, cutoff=0.8)
    reason = f"{argument}: there is no file {quoted(place.path, 200)}."
    raise Refusal("path_not_found", reason, hint, _files_beside(place.path), candidates=candidates)


def _require_function(move: Move, asked: Mapping[str, Any]) -> None:
    snapshot, symbol = move.snapshot, move.symbol
    own = [snapshot.nodes[node] for node in snapshot.in_file(move.source)]
    functions = [node.name for node in _top_level(snapshot, move.source) if node.kind == "function"]
    if symbol in functions:
        return
    homes = [
        node.file_path
        for node in (snapshot.nodes[position] for position in snapshot.named(symbol))
        if node.kind == "function" and node.parent == 0 and node.qualname == symbol
    ]
    if found := next((node for node in own[1:] if symbol in (node.name, node.qualname)), None):
        kind = _with_article(found.kind)
        if found.kind == "function":
            holder = own[found.parent]
            inner = {"function": "a function nested in", "module": "a function of the inner module"}
            kind = f"{inner.get(holder.kind, 'a method of')} {holder.name if found.parent else 'a type'}"
        raise refusals.wrong_kind(move, kind, found.line)
    if not homes and (binding := _binding(move)):
        raise refusals.wrong_kind(move, *binding)
    reason = f"{move.source} defines no function {quoted(symbol)}."
    if homes:
        others = [path for path in homes if path != move.dest]
        step = call("view", file_path=move.dest, limit=120)
        if others:
            step = call("transplant_preview", **{**asked, "source_file": others[0]})
        hint = f"It is {'in' if others else 'already in'} {', '.join((others or homes)[:5])}."
        raise Refusal("unknown_node", reason, hint, step, candidates=homes[:_MOST_CANDIDATES])
    names = list(dict.fromkeys([*difflib.get_close_matches(symbol, functions), *functions]))[:_MOST_CANDIDATES]
    hint = f"It has {clipped(', '.join(names), 400)}." if names else "It has no top-level function at all."
    raise Refusal("unknown_node", reason, hint, call("view", file_path=move.source, limit=120), candidates=names)


def _binding(move: Move) -> tuple[str, int] | None:
    """The kind and the line of a top-level name that has no node."""
    for number, line in enumerate(move.text(move.source).split("\n"), 1):
        words = re.findall(r"\w+", re.sub(r"^pub(\(.*?\))? ", "", line).partition("=")[0])
        if line[:1].strip() and move.symbol in words and (words[0] == move.symbol or words[0] in _BINDING_WORDS):
            return _BINDING_WORDS.get(words[0], "a variable"), number
    return None


def _top_level(snapshot: Snapshot, path: str) -> list[Node]:
    nodes = (snapshot.nodes[node] for node in snapshot.in_file(path))
    return [node for node in nodes if node.parent == 0 and not node.traits & Trait.MEMBER]


def _protected(move: Move, zones: list[Zone]) -> Refusal:
    first = zones[0]
    why = f" ({clipped(first.reason, 200)})" if first.reason else ""
    reason = f"The move changes {', '.join(first.files[:3])}, in the protected zone {first.zone}{why}."
    hint = "Send it again with allow_protected set to your reason for entering it."
    step = call("view", file_path=move.roots.owner_of(move.source).prefix + ZONES_FILE)
    return Refusal("protected_zone", reason, hint, step, zones=[zone.zone for zone in zones])


def _files_beside(path: str) -> Call:
    folder = path.rpartition("/")[0]
    return call("glob", pattern=f"{escaped(folder)}/*" if folder else "**/*", top_k=50)


def _with_article(kind: str) -> str:
    return f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"
