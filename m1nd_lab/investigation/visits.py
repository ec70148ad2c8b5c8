"""From the lines that calls showed to the nodes and files that were read."""

from collections import defaultdict
from collections.abc import Iterable

from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.investigation.journal import Event, Reading

Span = tuple[int, int]
_LEADING = 3
_INVENTORIES = ("glob", "coverage_session", "report", "trail_merge")


def nodes_found(snapshot: Snapshot, event: Event) -> list[int]:
    """The nodes that a call's answer led with, unless it only took stock."""
    leading = [] if event.verb in _INVENTORIES else event.node_ids[:_LEADING]
    return [node for node in map(snapshot.position, leading) if node is not None]


def nodes_read(snapshot: Snapshot, reading: Reading) -> list[int]:
    """The functions, and the types without any, that a reading touches.

    A class or a file would go stale with any line in it, so the file stands in only where nothing smaller was read,
    or where it has changed since and the line numbers no longer hold.
    """
    part = snapshot.files.get(reading.file_path)
    if part is None:
        return []
    file, *symbols = snapshot.in_file(reading.file_path)
    found, covered = [], file
    for node in symbols if part.digest == reading.digest else ():
        symbol = snapshot.nodes[node]
        if node > covered and symbol.line_start <= reading.last_line and reading.first_line <= symbol.line_end:
            contents = snapshot.contents(node)
            if symbol.kind == "function" or len(contents) == 1:
                found.append(node)
                covered = contents[-1]
    return found or [file]


def spans_read(snapshot: Snapshot, readings: Iterable[Reading]) -> dict[str, list[Span]]:
    """The lines that were shown of each file as it is now. A file that was only read before a change has none."""
    shown: dict[str, list[Span]] = defaultdict(list)
    for reading in readings:
        if part := snapshot.files.get(reading.file_path):
            shown[reading.file_path] += [(reading.first_line, reading.last_line)] * (part.digest == reading.digest)
    return {path: _joined(spans) for path, spans in shown.items()}


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for first, last in sorted(spans):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
        else:
            joined.append((first, last))
    return joined
