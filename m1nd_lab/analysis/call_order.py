"""Whether one call always comes before another. The graph has no control flow, so this reads the lines."""

import re
from collections import deque

import numpy as np

from m1nd_lab.analysis.claims import INFERRED_WITNESS, UNDECIDED, Finding, Subject, Trial, Witness
from m1nd_lab.analysis.code_text import code_lines
from m1nd_lab.analysis.connection import Hop
from m1nd_lab.analysis.hiding import Hider, distances_to, once, ways_in
from m1nd_lab.analysis.naming import naming
from m1nd_lab.analysis.possible import outside_calls
from m1nd_lab.analysis.steps import Implied
from m1nd_lab.analysis.webs import Web, web_of
from m1nd_lab.wording import counted

# What may stand before a call that is sure to run once its line is reached.
_PLAIN_START = (
    r"\s*(?:(?:if|with)\b[\s(!]*(?:not )?)?(?:[\w\s,.*&<>\[\]:$]+=\s*)?(?:(?:await|new) )?(?:\$?\w+(?:\.|->|::))*"
)
_CONDITIONAL = re.compile(r"\S.*\b(if|unless|for|while|until)\b|^\s*(case|default|when|else|elif|lambda)\b")
# What puts off the calls after it on its line, and those in the block that it opens.
_PUTS_OFF = re.compile(
    r"^\s*(defer|go)\b|\b(lambda|proc)\b|=>|^(?!\s*\)).*\s->\s|\b(function|func)\s*\(|\|[\w, ]*\|\s*\{"
)
_LONGEST_LINE = 300


def always_before(trial: Trial, first: Subject, second: Subject) -> Finding:
    """Climb from each call of `second` until a call of `first` is sure to precede it, or an entry point is met."""
    snapshot, web, ignored = trial.snapshot, web_of(trial.snapshot, "calls"), trial.ignored(first, second)
    early, late, lines = web.mask(first.nodes), web.mask(second.nodes), snapshot.edges.line
    leads = distances_to(snapshot, web, early, web.mask(())) >= 0
    open_calls = naming(snapshot, snapshot.open_sites, np.flatnonzero(leads))
    dispatching = list(outside_calls(snapshot, np.flatnonzero(leads)))

    def calls_of(nodes: list[int]) -> list[Hop]:
        hops = map(web.hop, np.sort(web.incoming.of_all(nodes)).tolist())
        return [hop for hop in hops if not ignored[hop.near] and not late[hop.near] and hop.near != hop.far]

    pending = deque([hop] for hop in calls_of(list(second.nodes)))
    climbed, guarded, doubts, explored, needs_hops = late.copy(), list[Witness](), list[Hider](), 0, None
    while pending and explored < trial.budget:
        path, explored = pending.popleft(), explored + 1
        user, line = path[0].near, int(lines[path[0].row])
        last = _last_line_before(trial, user, line)
        earlier = [hop for hop in map(web.hop, web.outgoing.of(user).tolist()) if lines[hop.row] <= last]
        earlier = [hop for hop in earlier if leads[hop.far] and hop.row != path[0].row]
        if guard := next((hop for hop in earlier if early[hop.far] and _is_sure(trial, hop, line)), None):
            guarded.append(Witness(True, f"{first.label} first, then {second.label}", [guard, *path]))
            continue
        unsure = [int(lines[hop.row]) for hop in earlier] + open_calls["line"][open_calls["source"] == user].tolist()
        unsure += lines[web.doubtful.row[(web.doubtful.near == user) & leads[web.doubtful.far]]].tolist()
        unsure += [number for caller, number, *_ in dispatching if caller == user]
        if unsure := [number for number in unsure if number <= last] or [line] * bool(early[user]):
            doubts.append(Hider(user, max(unsure), first.heads[0], "may run {} first, but is not sure to"))
        elif len(path) > trial.max_hops:
            needs_hops = len(path)
        elif callers := calls_of([user]):
            pending += [] if climbed[user] else [[hop, *path] for hop in callers]
            climbed[user] = True
        elif unseen := ways_in(snapshot, web, web.mask([user]), ignored):
            doubts += unseen
        elif (file := int(snapshot.file_of[user])) != user and (loading := _first_step(web, file, leads)) is not None:
            doubts.append(Hider(file, int(lines[loading]), first.heads[0], "may run {} first, as its file loads"))
        else:
            reason = f"{snapshot.nodes[user].qualname} reaches {second.label} with no call of {first.label} before it"
            return Finding(1 - INFERRED_WITNESS, reason, [Witness(False, reason, path)], explored=explored)
    doubts = once(doubts + ways_in(snapshot, web, climbed, ignored))
    if pending:
        reason = "the path budget ran out"
    elif needs_hops:
        reason = f"some callers of {second.label} are beyond the hop limit"
    elif doubts:
        reason = f"the order is open at {counted(len(doubts), 'site')}"
    elif not guarded:
        reason = f"no call of {second.label} was found, so there is no order to check"
    else:
        reason = f"a call of {first.label} is sure to precede each call of {second.label} ({len(guarded):,} checked)"
        return Finding(INFERRED_WITNESS, reason, guarded, explored=explored)
    return Finding(UNDECIDED, reason, guarded, doubts, None, explored, None, needs_hops, bool(pending))


def _last_line_before(trial: Trial, user: int, line: int) -> int:
    """The last line whose calls may run before one on this line: its arguments, or anything if it is put off."""
    node = trial.snapshot.nodes[user]
    numbered = ((number, trial.line_at(node.file_path, number)) for number in range(node.line, node.line_end + 1))
    code = dict(code_lines(numbered, node.language))
    depth = None
    for number in range(line, node.line - (node.parent < 0), -1):
        text = trial.line_at(node.file_path, number)
        if code[number].strip() and (depth is None or _indent(text) < depth):
            if _PUTS_OFF.search(code[number]):
                return node.line_end
            depth = _indent(text)
    brackets = 0
    for number in range(line, node.line_end + 1):
        brackets += code.get(number, "").count("(") - code.get(number, "").count(")")
        if brackets <= 0:
            return number
    return line


def _first_step(web: Web, node: int, goals: np.ndarray) -> int | None:
    """The edge row of a node's first call of one of these."""
    steps = web.outgoing.of(node)
    return next(iter(web.sure.row[steps[goals[web.sure.far[steps]]]].tolist()), None)


def _is_sure(trial: Trial, call: Hop, later: int) -> bool:
    """Whether a call is a plain statement in a block that is still open at a later line."""
    snapshot = trial.snapshot
    path, line = snapshot.path_of(call.row), int(snapshot.edges.line[call.row])
    text, name = trial.line_at(path, line)[:_LONGEST_LINE], snapshot.nodes[snapshot.edges.target[call.row]].name
    if line >= later or call.implied == Implied.BY_OVERRIDE or _CONDITIONAL.search(text):
        return False
    if not re.match(rf"{_PLAIN_START}{re.escape(name)}\b", text):
        return False
    between = (trial.line_at(path, number) for number in range(line + 1, later + 1))
    return all(
        _indent(other) >= _indent(text) and not re.match(r"\s*(case|default)\b", other[: _indent(text) + 8])
        for other in between
        if other.strip()
    )


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
