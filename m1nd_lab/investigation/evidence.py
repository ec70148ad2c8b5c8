"""What a claim cites: tied to code once, and from then on compared with what that code has become."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from m1nd_lab.graph.lookup import matching_nodes
from m1nd_lab.graph.model import file_id
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.investigation.anchors import Anchor, Anchors
from m1nd_lab.source.decoding import text_digest
from m1nd_lab.store.record import Record

Reason = Literal["evidence_changed", "evidence_file_missing", "unverifiable"]
_LINES = re.compile(r"(.+?):(\d{1,9})(?:-(\d{1,9})|:\d+)?")
_NAME = re.compile(r"(?:(.+?)(?:::|[.:]))?([^\W\d]\w*)")
_DECLARING = r"export|pub(?:\(\w+\))?|const|let|var|val|static"
_CONTINUATION = (" ", "\t", ")", "]", "}")


class Tie(Record, frozen=True, omit_defaults=True):
    """A reference, with the code that it meant when it was written. Without a node, it meant nothing certain.

    `is_passage` marks lines outside every symbol: the digest is then theirs, wherever in the file they are.
    `root` is the prefix of a further root, which a later session may not have loaded.
    """

    evidence: str
    node_id: str = ""
    file_path: str = ""
    sha256: str = ""
    is_passage: bool = False
    root: str = ""


class Cited(Record, frozen=True):
    """One piece of evidence as it stands today. `reason` is null while it is fresh, and `line` once it is gone."""

    reference: str
    node_id: str | None = None
    label: str | None = None
    file_path: str | None = None
    line: int | None = None
    reason: Reason | None = "unverifiable"
    sha256: str | None = None

    @property
    def is_stale(self) -> bool:
        return self.reason in ("evidence_changed", "evidence_file_missing")

    @property
    def place(self) -> str:
        """Where it is now, as a reference that verbs accept."""
        return f"{self.file_path}:{self.line}" if self.line else self.file_path or self.reference


def tie(anchors: Anchors, reference: str) -> Tie | None:
    """Tie a path, `path:line` or a symbol to the code as it is. None if the graph has no such file or name yet."""
    snapshot, lines = anchors.snapshot, _LINES.fullmatch(reference.strip())
    found = matching_nodes(snapshot, lines[1] if lines else reference)
    if not found and not lines:
        unknown = _unknown_names(snapshot)
        constant = None if reference in unknown else _constant(anchors, reference)
        if constant is None:
            unknown.add(reference)
        return constant
    if len(found) != 1:
        return Tie(reference) if found else None
    node = snapshot.nodes[found[0]]
    if lines and node.parent < 0:
        return _at_lines(anchors, reference, node.file_path, int(lines[2]), int(lines[3] or lines[2]))
    return _tied(reference, anchors.now(node.id, node.file_path))


def retied(anchors: Anchors, old: Tie) -> Tie | None:
    """A tie to the same code, as that is today."""
    if old.is_passage and check(anchors, old).reason is None:
        return old
    today = None if old.is_passage else anchors.now(old.node_id, old.file_path)
    return _tied(old.evidence, today) if today else tie(anchors, old.evidence)


def check(anchors: Anchors, tied: Tie) -> Cited:
    if not tied.node_id:
        return Cited(tied.evidence)
    nodes, lines = anchors.source(tied.file_path)
    if not nodes and (anchors.is_left_out(tied.file_path) or not _is_loaded(anchors, tied.root)):
        return Cited(tied.evidence, file_path=tied.file_path)
    today = anchors.now(tied.node_id, tied.file_path)
    label = today.label if today else tied.node_id.rpartition("::")[2]
    node_id, line, is_fresh = tied.node_id, None, bool(today and today.digest == tied.sha256)
    if tied.is_passage:
        line = next((span.start + 1 for span in _passages(lines) if _digest(lines, span) == tied.sha256), None)
        is_fresh = line is not None
    elif node_id != file_id(tied.file_path):
        if not is_fresh and (twin := _renumbered(anchors, tied)):
            today, node_id, is_fresh = twin, twin.node_id, True
        line = today.line if today else None
    reason: Reason | None = None if is_fresh else "evidence_changed" if nodes else "evidence_file_missing"
    return Cited(tied.evidence, node_id, label, tied.file_path, line, reason, tied.sha256)


@per_snapshot
def _unknown_names(snapshot: Snapshot) -> set[str]:
    """Looking for a constant reads every file, so it is not done again in each call."""
    return set()


def _constant(anchors: Anchors, reference: str) -> Tie | None:
    """A module's variable is no node, so its statement is cited. A bare name counts only if it is in capitals."""
    snapshot, named = anchors.snapshot, _NAME.fullmatch(reference.strip())
    if not named or not (named[1] or named[2].isupper()):
        return None
    owners = (snapshot.nodes[node] for node in matching_nodes(snapshot, named[1])) if named[1] else ()
    paths = [node.file_path for node in owners if node.parent < 0] if named[1] else snapshot.files
    binds = re.compile(rf"^(?:(?:{_DECLARING})[ \t]+)*{re.escape(named[2])}[ \t]*(?::[^=\n]+)?=(?!=)", re.MULTILINE)
    places = []
    for path in (path for path in paths if snapshot.files[path].parsed):
        content = anchors.content(path)
        if named[2] in content and (bound := binds.search(content)):
            places.append((path, content.count("\n", 0, bound.start()) + 1))
    if len(places) != 1:
        return Tie(reference) if places else None
    path, line = places[0]
    return _at_lines(anchors, reference, path, line, line)


def _is_loaded(anchors: Anchors, root: str) -> bool:
    return not root or any(anchors.snapshot.paths_under(root))


def _renumbered(anchors: Anchors, tied: Tie) -> Anchor | None:
    """The same source under another suffix: a new overload changes the ids of its namesakes."""
    stem = tied.node_id.partition("#")[0]
    namesakes = (node_id for node_id in anchors.source(tied.file_path)[0] if node_id.partition("#")[0] == stem)
    today = (anchors.now(node_id, tied.file_path) for node_id in namesakes)
    return next((anchor for anchor in today if anchor and anchor.digest == tied.sha256), None)


def _at_lines(anchors: Anchors, reference: str, path: str, first: int, last: int) -> Tie:
    nodes, lines = anchors.source(path)
    if not 1 <= first <= last <= len(lines):
        return Tie(reference)
    holders = [n for n in nodes.values() if n.line_start <= first and last <= n.line_end and not is_stated(n.id)]
    if holders and holders[-1].parent >= 0:
        return _tied(reference, anchors.now(holders[-1].id, path))
    for span in _passages(lines):
        if first - 1 in span and last - 1 in span:
            return Tie(reference, file_id(path), path, _digest(lines, span), is_passage=True)
    return _tied(reference, anchors.now(file_id(path), path))


def _tied(reference: str, anchor: Anchor | None) -> Tie:
    return Tie(reference, anchor.node_id, anchor.file_path, anchor.digest) if anchor else Tie(reference)


def _passages(lines: Sequence[str]) -> Iterator[range]:
    """Each line that starts at the margin, with the indented lines and closing brackets that continue it."""
    start, stop = 0, 0
    for number, line in enumerate(lines):
        if not line.strip():
            continue
        if not stop or not line.startswith(_CONTINUATION):
            if stop:
                yield range(start, stop)
            start = number
        stop = number + 1
    if stop:
        yield range(start, stop)


def _digest(lines: Sequence[str], span: range) -> str:
    return text_digest("\n".join(lines[span.start : span.stop]))
