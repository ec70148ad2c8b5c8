"""The calls that a function makes, in the order of its source, and those that they make in turn."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from m1nd_lab.analysis.steps import Implied, steps_from
from m1nd_lab.graph.figures import Step
from m1nd_lab.graph.model import TYPE_KINDS, Evidence, Node, Relation, Trait
from m1nd_lab.graph.roles import outside_product, role_ranks
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.languages.control import Arm, Control, Word
from m1nd_lab.wording import counted

_CALLED = ("call", "awaited")
_LATER = {
    "closure": "whenever the closure is called",
    "generator": "as the generator is used",
    "defer": "deferred to the end",
    "go": "in a goroutine",
}


@dataclass
class _Event:
    """A call, or with a `note` something to say between calls."""

    order: int
    arms: list[int]
    line: int
    name: str = ""
    row: int | None = None  # None for an unresolved call.
    body: int | None = None  # The function that runs.
    overrides: int = 0
    is_awaited: bool = False
    note: str = ""
    inner: "_Run | None" = None


@dataclass
class _Run:
    stack: tuple[int, ...]
    events: list[_Event]
    arms: Sequence[Arm]
    delay: str = ""  # Why the body does not run at the call.
    calls: list[_Event] = field(init=False)

    def __post_init__(self) -> None:
        self.calls = [event for event in self.events if not event.note]


class CallSequence(NamedTuple):
    steps: list[Step]
    depths: dict[int, int]  # Each function or type that is called, after the first function.
    rows: list[int]
    left_out: int  # Calls within the depth that did not fit.
    unresolved: int  # Calls in the functions drawn, that are not drawn for lack of a target.
    unread: list[str]  # Files whose branches could not be read.


def lifeline_of(snapshot: Snapshot, node: int) -> int:
    """A type stands for its members, and a file for the rest."""
    while snapshot.nodes[node].kind not in TYPE_KINDS and (parent := snapshot.parent(node)) is not None:
        owner = snapshot.owner(node)
        node = parent if owner is None else owner
    return node


def busiest(snapshot: Snapshot, functions: Sequence[int]) -> int | None:
    """The one with the most callees, in product code if possible."""
    roles, counts = role_ranks(snapshot), _callee_counts(snapshot)
    return min(functions, key=lambda node: (not counts[node], roles[node], -counts[node]), default=None)


def sequence_from(
    snapshot: Snapshot,
    start: int,
    depth: int,
    limit: int,
    wanted: Callable[[int], bool],
    control_of: Callable[[str], Control | None],
) -> CallSequence:
    """Open callees level by level, each once and whole, while `limit` calls allow."""
    unread: dict[str, None] = {}

    def run_of(stack: tuple[int, ...], *, is_awaited: bool) -> _Run:
        node = snapshot.nodes[stack[-1]]
        control = control_of(node.file_path)
        if control is None:
            unread[node.file_path] = None
            return _Run(stack, [], [])
        return _read(snapshot, stack, control, wanted, is_awaited=is_awaited)

    first = run_of((start,), is_awaited=True)
    left_out = cut_off = max(0, len(first.calls) - limit)
    if cut_off:
        cut = first.events.index(first.calls[limit])
        first = _Run(first.stack, first.events[:cut], first.arms)
    runs, pending, room, opened = [first], deque([first]), limit - len(first.calls), {start}
    while pending and len(pending[0].stack) < depth:
        run = pending.popleft()
        for call in run.calls:
            if call.body is not None and call.body not in opened and _callee_counts(snapshot)[call.body]:
                opened.add(call.body)
                inner = run_of((*run.stack, call.body), is_awaited=call.is_awaited)
                if len(inner.calls) > room:
                    left_out += len(inner.calls)
                    continue
                call.inner, room = inner, room - len(inner.calls)
                runs.append(inner)
                pending.append(inner)
    steps = list(_steps(snapshot, first, first.events, 0))
    if cut_off:
        steps.append(Step("note", f"… and {cut_off} more", snapshot.nodes[lifeline_of(snapshot, start)].id, 1))
    depths, rows = {start: 0}, []
    for run in runs:
        for row in (call.row for call in run.calls if call.row is not None):
            depths.setdefault(int(snapshot.edges.target[row]), len(run.stack))
            rows.append(row)
    unresolved = int(np.isin(snapshot.unresolved_calls["source"], [run.stack[-1] for run in runs]).sum())
    unresolved -= sum(call.row is None for call in first.calls)
    return CallSequence(steps, depths, rows, left_out, unresolved, list(unread))


@per_snapshot
def _callee_counts(snapshot: Snapshot) -> np.ndarray:
    edges, count = snapshot.edges, max(1, len(snapshot.nodes))
    calls = edges.relation == Relation.CALLS
    return np.bincount(
        np.unique(edges.source[calls].astype(np.int64) * count + edges.target[calls]) // count, None, count
    )


def _read(
    snapshot: Snapshot, stack: tuple[int, ...], control: Control, wanted: Callable[[int], bool], *, is_awaited: bool
) -> _Run:
    function, edges = stack[-1], snapshot.edges
    node = snapshot.nodes[function]
    words = [(n, word) for n, word in enumerate(control.words) if node.line_start <= word.line <= node.line_end]
    free = {order: word for order, word in words if word.role not in ("exit", "yield")}
    steps, outside = steps_from(snapshot, [function], reverse=False), outside_product(snapshot)
    rows = [row for row in snapshot.outgoing.of(function).tolist() if edges.relation[row] == Relation.CALLS]
    sites = [(int(edges.line[row]), snapshot.nodes[edges.target[row]].name, row) for row in rows]
    unresolved = snapshot.unresolved_calls[snapshot.unresolved_calls["source"] == function]
    # Most unresolved calls go to libraries. Those with a name of the project matter, and only in the first function.
    named = unresolved[np.isin(unresolved["name"], snapshot.name_keys) & (len(stack) == 1)][["line", "name"]].tolist()
    events = []
    for line, name, row in [*sites, *((line, snapshot.open_names[key], None) for line, key in named)]:
        if row is not None and not wanted(int(edges.target[row])):
            continue
        order = _word_for(free, name, line)
        if order is None:
            order = next((n for n, word in reversed(words) if word.line <= line), words[0][0] if words else -1)
        word = control.words[order] if order >= 0 else Word(name, "name", line, line, -1)
        if word.text == name:
            free.pop(order, None)
        event = _Event(order, _arms_in(node, control, word), line, name, row, is_awaited=word.role == "awaited")
        if any(control.arms[arm].kind == "header" for arm in event.arms):
            continue
        if row is not None:
            target, implied = int(edges.target[row]), steps.where(steps.row == row)
            overrides = implied.far[implied.implied == Implied.BY_OVERRIDE]
            event.overrides = int((outside[overrides] <= outside[function]).sum())
            built = implied.far[implied.implied == Implied.BY_CONSTRUCTION].tolist()
            event.body = target if snapshot.nodes[target].kind == "function" else built[0] if len(built) == 1 else None
        events.append(event)
    delay = "async, so finished only when awaited" * (
        not is_awaited and "async" in node.signature.partition("(")[0].split()
    )
    last = max((event.order for event in events), default=-1)
    for order, word in words:
        arms = _arms_in(node, control, word) if word.role in ("exit", "yield") else None
        if arms is not None and not any(control.arms[arm].kind == "later" for arm in arms):
            if word.role == "yield":
                delay = _LATER["generator"]
            elif order < last:
                events.append(_Event(order, arms, word.line, note=word.text))
    return _Run(stack, sorted(events, key=lambda event: event.order), control.arms, delay)


def _word_for(free: dict[int, Word], name: str, line: int) -> int | None:
    """The word that an edge stands for. One of another name may be an alias, or `super`."""
    fitting = [
        (word.text != name, word.role not in _CALLED, word.line != line, order)
        for order, word in free.items()
        if line in (word.line, word.first_line)
    ]
    best = min(fitting, default=None)
    return best[-1] if best else None


def _arms_in(node: Node, control: Control, word: Word) -> list[int]:
    """The arms around a word, outermost first, without the function's own and those around that."""
    chain, arm = list[int](), word.arm
    while arm >= 0 and control.arms[arm].first_line >= node.line_start:
        chain.insert(0, arm)
        arm = control.arms[arm].parent
    for position, own in enumerate(control.arms[number] for number in chain):
        if own.kind == "later" and own.first_line <= node.line and node.kind == "function":
            return chain[position + 1 :]
    return chain


def _steps(snapshot: Snapshot, run: _Run, events: Sequence[_Event], level: int) -> Iterator[Step]:
    """`events` share their first `level` arms."""
    source, depth = snapshot.nodes[lifeline_of(snapshot, run.stack[-1])].id, len(run.stack)

    def frame_of(event: _Event) -> int | None:
        arm = event.arms[level] if len(event.arms) > level else None
        return arm if arm is None or run.arms[arm].rival < 0 else run.arms[arm].rival

    exits: list[_Event] = []
    for frame, members in groupby(events, frame_of):
        group = list(members)
        if frame is not None and all(event.note for event in group):
            exits += group
            continue
        yield from _early_exits(exits, source, depth)
        exits = []
        if frame is not None:
            yield from _frame(snapshot, run, group, level, Step("end", "", source, depth))
            continue
        for event in group:
            yield from [Step("note", event.note, source, depth)] if event.note else _call(snapshot, run, event, source)
    yield from _early_exits(exits, source, depth)


def _early_exits(exits: Sequence[_Event], source: str, depth: int) -> Iterator[Step]:
    if exits:
        ways = " or ".join(dict.fromkeys(event.note for event in exits))
        yield Step("note", f"may {ways} at line {exits[0].line}{' or later' * (len(exits) > 1)}", source, depth)


def _frame(snapshot: Snapshot, run: _Run, events: Sequence[_Event], level: int, end: Step) -> Iterator[Step]:
    sides = list(_sides(run, events, level))
    for number, (arm, label, inside, inner_level) in enumerate(sides):
        is_loop = arm.kind == "loop"
        yield Step(
            "else" if number else "alt" if sides[1:] else "loop" if is_loop else "opt", label, end.source, end.depth
        )
        yield from _steps(snapshot, run, inside, inner_level)
    yield end


def _sides(run: _Run, events: Sequence[_Event], level: int) -> Iterator[tuple[Arm, str, list[_Event], int]]:
    """The arms of one frame. An `else` that holds only another `if` gives way to that one's arms."""
    for position, (number, members) in enumerate(groupby(events, lambda event: event.arms[level])):
        arm, inside = run.arms[number], list(members)
        label = _LATER[arm.label] if arm.kind == "later" else arm.label
        label = f"{run.arms[arm.rival].label} … else" if arm.kind == "else" and not position else label
        below = [event.arms[level + 1] if len(event.arms) > level + 1 else -1 for event in inside]
        then = below[0]
        is_chain = position and then >= 0 and run.arms[then].kind == "then"
        if is_chain and all(other >= 0 and then in (other, run.arms[other].rival) for other in below):
            yield from _sides(run, inside, level + 1)
        else:
            yield arm, label, inside, level + 1


def _call(snapshot: Snapshot, run: _Run, call: _Event, source: str) -> Iterator[Step]:
    depth = len(run.stack)
    if call.row is None:
        yield Step("call", f"{call.name}() ?", source, depth, line=call.line, doubtful=True)
        return
    called = int(snapshot.edges.target[call.row])
    node, target = snapshot.nodes[called], snapshot.nodes[lifeline_of(snapshot, called)].id
    is_guess = bool(snapshot.edges.evidence[call.row] == Evidence.USAGE)
    label = f"new {node.name}" if node.kind in TYPE_KINDS else node.name + "()" * (not node.traits & Trait.PROPERTY)
    if call.body in run.stack:
        label += " recursive"
    elif call.inner is None and call.body is not None and _callee_counts(snapshot)[call.body]:
        label += " …"
    label += f" or {counted(call.overrides, 'override')}" * bool(call.overrides) + " ?" * is_guess
    yield Step("call", label, source, depth, target, node.id, call.line, is_guess or bool(call.overrides))
    if call.inner and call.inner.calls:
        # An inherited constructor runs on the lifeline of the class that was built.
        inner = list(_steps(snapshot, call.inner, call.inner.events, 0))
        if call.inner.delay:
            inner = [Step("opt", call.inner.delay, target, depth + 1), *inner, Step("end", "", target, depth + 1)]
        yield from (replace(step, source=target) if step.depth == depth + 1 else step for step in inner)
