"""Why a reference that names something real matches no node."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from m1nd_lab.analysis.steps import member_named
from m1nd_lab.graph.lookup import files_too_short, matching_nodes, plain_name
from m1nd_lab.graph.model import TYPE_KINDS, Relation
from m1nd_lab.graph.parameters import split_call, taking
from m1nd_lab.graph.qualifiers import Content
from m1nd_lab.graph.roles import FILE_ROLES, file_roles
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.refusal import Call, call
from m1nd_lab.wording import counted

_NAME = re.compile(r"(?:(.+?)(?:::|[.:]))?([^\W\d][\w$]*)")
_MOST_NAMED = 3
_SECONDS_TO_LOOK = 2
_LONGEST_LINE = 300
_DECLARING = "const|let|var|val|static|final|readonly|public|private|protected"


class Cause(NamedTuple):
    """`reason` follows the reference in a sentence. Without a `step`, the call is mended with the first candidate."""

    reason: str
    hint: str
    candidates: Sequence[int] = ()
    step: Call | None = None


def cause_of(snapshot: Snapshot, reference: str, content: Content) -> Cause | None:
    if files := files_too_short(snapshot, reference):
        paths = [snapshot.nodes[file].file_path for file in files[:_MOST_NAMED]]
        sizes = ", ".join(f"{path} has {counted(snapshot.files[path].line_count, 'line')}" for path in paths)
        return Cause(f"names no line: {sizes}.", "Pass a line from 1 up to that, or the file alone.", files)
    written, parameters, is_constant = split_call(reference.strip())
    if parameters is not None and (overloads := matching_nodes(snapshot, written, content)):
        return _other_overloads(snapshot, overloads, parameters, is_constant=is_constant)
    parts = _NAME.fullmatch(plain_name(written)) if " as " not in written else None
    if not parts:
        return None
    name, roles = parts[2], file_roles(snapshot)
    if not parts[1]:
        paths = sorted(snapshot.files, key=lambda path: FILE_ROLES.index(roles[path]))
        return _variable(snapshot, (snapshot.in_file(path)[0] for path in paths), name, content)
    for owner in matching_nodes(snapshot, parts[1], content)[:_MOST_NAMED]:
        cause = (
            _variable(snapshot, [owner, *_written_elsewhere(snapshot, owner)], name, content)
            or _inherited(snapshot, owner, name)
            or _variable(snapshot, snapshot.related(owner, Relation.INHERITS), name, content)
        )
        if cause:
            return cause
    return None


def _other_overloads(snapshot: Snapshot, overloads: list[int], parameters: str, *, is_constant: bool) -> Cause:
    name, owners = snapshot.nodes[overloads[0]].name, {snapshot.owner(node) for node in overloads}
    if len(owners) == 1 and (owner := owners.pop()) is not None:
        members = (member for base in snapshot.related(owner, Relation.INHERITS) for member in snapshot.members(base))
        namesakes = [member for member in members if snapshot.nodes[member].name == name]
        fitting = taking(snapshot, namesakes, parameters, is_constant=is_constant)
        if inherited := [node for node in fitting if parameters or snapshot.nodes[node].arity == (0, 0)]:
            reason = f"fits no overload that {snapshot.nodes[owner].qualname} defines, but one of a base type."
            return Cause(reason, "Ask about it where it is defined.", inherited)
    return Cause(f"fits the parameters of no {name}.", "Pass one of these ids, or path:line.", overloads)


def _written_elsewhere(snapshot: Snapshot, owner: int) -> list[int]:
    return [member for member in snapshot.members(owner) if member not in snapshot.contents(owner)]


def _inherited(snapshot: Snapshot, owner: int, name: str) -> Cause | None:
    if member_named(snapshot, owner, name) is not None:
        return None
    members = {base: member_named(snapshot, base, name) for base in snapshot.related(owner, Relation.INHERITS)}
    found = {base: member for base, member in members.items() if member is not None}
    hidden = {further for base in found for further in snapshot.related(base, Relation.INHERITS)}
    nearest = [base for base in found if base not in hidden]
    if not nearest:
        return None
    bases = " or ".join(snapshot.nodes[base].qualname for base in nearest[:_MOST_NAMED])
    reason = f"is inherited from {bases}, so {snapshot.nodes[owner].qualname} has no node for it."
    return Cause(reason, "Ask about it where it is defined.", [found[base] for base in nearest])


def _variable(snapshot: Snapshot, holders: Iterable[int], name: str, content: Content) -> Cause | None:
    deadline = time.monotonic() + _SECONDS_TO_LOOK
    for holder in holders:
        if time.monotonic() > deadline:
            break
        for line, what in _bindings(snapshot, holder, name, content):
            place = f"{snapshot.nodes[holder].file_path}:{line}"
            reason = f"is {what} ({place}), and variables are not nodes: only files, types and functions are."
            step = call("search", query=name, case_sensitive=True)
            return Cause(reason, "Use search to find its uses.", step=step)
    return None


def _bindings(snapshot: Snapshot, holder: int, name: str, content: Content) -> Iterator[tuple[int, str]]:
    """The lines in a node that bind a name. The graph keeps no variables, so this goes by the text."""
    node, word = snapshot.nodes[holder], re.escape(name)
    text = content(node.file_path) if snapshot.files[node.file_path].parsed else ""
    if name not in text:
        return
    on_self = rf"\s*(?:(?:self|this|cls)\.|\$this->|@){word}\s*(?::[^=]+)?=(?!=)"
    # An indented `name=value` is more likely a keyword argument.
    assigned = rf"{word}=(?!=)|\s*{word}(?:\s*:[^=]+|\s+:?)=(?![=>])"
    declared = rf"\s*(?:\w+\s+)*?(?:{_DECLARING})\s+(?:[\w<>\[\].,?*&]+\s+)*{word}\s*(?:[=;:]|$)"
    field = rf"\s*(?:{word}\??:\s*[^\s,|]+(?:\s*[,|]\s*[^\s,|]+)*[,;]?|[\w<>\[\].]+\s+{word}\s*(?:=.*|;))\s*$"
    alias = rf"\s*(?:from|import|export|use)\b.*\bas\s+{word}\b"
    for number, line in enumerate(text.split("\n")[node.line_start - 1 : node.line_end], node.line_start):
        if name not in line or len(line) > _LONGEST_LINE:
            continue
        inner = snapshot.innermost(node.file_path, number)
        in_type = snapshot.nodes[inner].kind in TYPE_KINDS
        if re.match(on_self, line):
            yield number, "an attribute"
        elif inner != holder and node.kind in TYPE_KINDS:  # A method's local is no attribute of its class.
            continue
        elif re.match(f"{assigned}|{declared}", line) or (in_type and re.match(field, line)):
            yield number, "an attribute" if in_type else "a variable"
        elif re.match(alias, line):
            yield number, "a variable that an import binds"
