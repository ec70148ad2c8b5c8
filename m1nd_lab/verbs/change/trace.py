import re
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from m1nd_lab.analysis.impact import spread
from m1nd_lab.analysis.testing import tests_reached
from m1nd_lab.analysis.tracebacks.files import LIBRARY
from m1nd_lab.analysis.tracebacks.model import Failure, Frame
from m1nd_lab.analysis.tracebacks.places import Place, place_frames
from m1nd_lab.analysis.tracebacks.reading import Traceback, read_traceback
from m1nd_lab.analysis.tracebacks.suspects import Ranked, changed_lately_with, rank
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.renames import former_paths
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code, Facts, Listing, Row
from m1nd_lab.verbs.arguments import ErrorText
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.rows import LanguageCoverage, NodeRow, coverage_gaps, coverage_rows, node_fields
from m1nd_lab.wording import clipped, counted, place_of

MOST_FRAMES = 2000  # Distinct ones that are looked up.
_MOST_ROWS = 50
_FEW = 5
_MOST_LIBRARY_ROWS = 3
_LINES_AROUND = 3
_PARTS = {"origin": "", "wrapper": "wraps another", "handled": "being handled", "suppressed": "suppressed"}


class Signals(Record, frozen=True):
    depth: float
    recency: float | None
    centrality: float | None


class Suspect(NodeRow, frozen=True):
    """`line` is where it failed in today's file. If `line_is_known` is false, it is the definition's."""

    suspiciousness: float
    signals: Signals
    line_start: int
    line_end: int
    line_is_known: bool
    reported_line: int | None
    match: str
    error_type: str | None
    related_callers: list[str]
    total_callers: int | None
    code_first_line: int
    code: list[str]
    renamed_from: str | None
    recurses: bool = False


class CoChangeSuspect(Record, frozen=True):
    """It was in `together` of the `of_commits` commits to the first suspect's file."""

    file_path: str
    together: int
    of_commits: int
    recency: float


class UnmappedFrame(Record, frozen=True):
    path: str
    line: int | None
    function: str | None
    reason: str


class Raised(Record, frozen=True):
    error_type: str | None
    error_message: str | None
    part: str
    frames: int


class FixScope(Record, frozen=True):
    """The suspects' files, and what a change to the first suspect reaches."""

    files: list[str]
    dependents: int | None
    tests: int | None
    test_files: list[str]


class Trace(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"suspects": 6, "exceptions": 2, "co_change_suspects": 1, "unmapped_frames": 1}

    language_detected: str | None
    error_type: str | None
    error_message: str | None
    frames_parsed: int
    frames_mapped: int
    library_frames: int
    suspects: list[Suspect]
    called_on_the_line: list[NodeRow]
    co_change_suspects: list[CoChangeSuspect]
    causal_chain: list[NodeRow]
    fix_scope: FixScope | None
    unmapped_frames: list[UnmappedFrame]
    exceptions: list[Raised]
    coverage: list[LanguageCoverage]

    def blocks(self) -> list[Block]:
        called = [Row(row.label, row.file_path, row.line, row.node_id) for row in self.called_on_the_line]
        errors = [Row(_headline(row.error_type, row.error_message), note=_PARTS[row.part]) for row in self.exceptions]
        changed = [
            Row("", row.file_path, note=f"in {row.together} of its {row.of_commits} commits")
            for row in self.co_change_suspects
        ]
        # A path from another machine is no reference, so it goes in the title.
        unmapped = [
            Row(f"{place_of(row.path, row.line)} {row.function or ''}".rstrip(), note=row.reason)
            for row in self.unmapped_frames
        ]
        facts = {"calls": " > ".join(row.label for row in self.causal_chain)} if len(self.causal_chain) > 1 else {}
        if (scope := self.fix_scope) and scope.dependents:
            facts["a fix reaches"] = f"{counted(scope.dependents, 'dependent')}, {counted(scope.tests or 0, 'test')}"
        # As after a project's first commit. What holds for every suspect singles out none.
        all_recent = len(self.suspects) > 1 and all(row.signals.recency for row in self.suspects)
        return [
            Listing([_suspect_row(row, self.error_type, all_recent=all_recent) for row in self.suspects], "Suspects"),
            Listing(called, "Called on the test's failing line"),
            *([Facts(facts)] if facts else []),
            Listing(errors, "Errors in the text"),
            Listing(changed, "Changed lately, and often with the first suspect's file"),
            Listing(unmapped, "Frames not mapped", folded=bool(self.frames_mapped)),
        ]


@verb(
    example={"error_text": '  File "/srv/shop/cart.py", line 12, in total\nTypeError: unsupported operand'},
    stages=("diagnose",),
    cues="traceback stack stacktrace backtrace exception crash crashed panic raised thrown failing failure",
)
def trace(
    context: Context,
    error_text: ErrorText,
    *,
    language: Literal["python", "rust", "typescript", "javascript", "go", "java"] | None = None,
    window_hours: Annotated[float, Field(ge=0, le=100_000)] = 24,
    top_k: Annotated[int, Field(ge=1, le=100)] = 10,
) -> Trace:
    """Which code is behind this error?

    Maps a traceback from any machine to today's functions, even if they moved or their file was renamed. The innermost
    project function of the root cause comes first; library frames are never suspects.

    Args:
        error_text: The traceback, up to 1,000,000 characters. In Python also an exception, or nothing for the last one.
        language: Detected if left out.
        window_hours: How long a commit counts as recent.
        top_k: The most suspects to return.
    """
    if not error_text.strip():
        step = call("help", tool_name="trace")
        raise Refusal("invalid_params", "error_text is blank.", "Pass the whole traceback, as it was printed.", step)
    snapshot, read, now = context.snapshot, read_traceback(error_text, language), time.time()
    failures = [failure for report in read.reports for failure in report.failures]
    counts = Counter(frame for failure in failures for frame in failure.frames)
    placed = _placed(context, list(counts)[:MOST_FRAMES], read.language or "")
    mapped = sum(counts[frame] for frame, place in placed.items() if isinstance(place, Place))
    libraries = sum(counts[frame] for frame, place in placed.items() if place == LIBRARY)
    ranked = rank(snapshot, failures, placed, context.history, now, window_hours) if mapped else []
    suspects = [_suspect(context, found) for found in ranked[:top_k]]
    unmapped = [
        UnmappedFrame(clipped(frame.path, 200), frame.line, clipped(frame.function, 120) or None, clipped(why, 300))
        for frame in sorted(counts, key=lambda frame: placed.get(frame) == LIBRARY)
        if isinstance(why := placed.get(frame), str)
    ]
    kept = min(_MOST_ROWS, sum(row.reason != LIBRARY for row in unmapped) + _MOST_LIBRARY_ROWS)
    lately = changed_lately_with(snapshot, context.history, suspects[0].file_path, now, window_hours) if ranked else []
    in_trace = {snapshot.nodes[found.place.node].file_path for found in ranked}
    changed = [CoChangeSuspect(*other, recent) for other, recent in lately if other.path not in in_trace]
    errors = [Raised(*_clipped_error(f), f.part, len(f.frames)) for f in failures] if len(failures) > 1 else []
    chain = _chain(snapshot, ranked[0].failure, placed) if ranked else []
    error_type, message = _clipped_error(read.top)
    answer = Trace(
        summary=_summary(_headline(error_type, message), suspects, counts.total(), mapped, libraries),
        language_detected=read.language,
        error_type=error_type,
        error_message=message,
        frames_parsed=counts.total(),
        frames_mapped=mapped,
        library_frames=libraries,
        suspects=suspects,
        called_on_the_line=_called_by_a_test(snapshot, ranked[0].place) if ranked else [],
        co_change_suspects=changed[:_FEW],
        causal_chain=chain[-_MOST_ROWS:],
        fix_scope=_fix_scope(context, ranked[0].place.node, suspects) if ranked else None,
        unmapped_frames=unmapped[:kept],
        exceptions=errors[:_MOST_ROWS],
        coverage=coverage_rows(snapshot, [found.place.node for found in ranked]),
        what_is_missing=_gaps(context, read, ranked, placed, len(counts)),
    ).capped(
        (len(suspects), len(ranked), "suspects"),
        (_FEW, len(changed), "co-changed files"),
        (_MOST_ROWS, len(chain), "calls"),
        (kept, len(unmapped), "unmapped frames"),
        (_MOST_ROWS, len(errors), "errors"),
    )
    if ranked:
        step = context.read_call(ranked[0].place.node, ranked[0].place.line)
        return answer.then(step, f"Read {suspects[0].label}, the first suspect", "triaging")
    if language and not counts and read_traceback(error_text).reports and len(error_text) < 2000:
        return answer.then(call("trace", error_text=error_text), "Let the language be detected", "triaging")
    return answer.then(_search(read.top), "Look for the message in the code", "triaging")


def _placed(context: Context, frames: Sequence[Frame], language: str) -> Mapping[Frame, Place | str]:
    lines = cache(lambda path: context.lines(path, 1, sys.maxsize))
    roots = {root.path.as_posix(): root.prefix for root in context.roots.loaded}
    return place_frames(
        context.snapshot, frames, language, lines, roots, lambda: former_paths(context.history, context.roots)
    )


def _clipped_error(failure: Failure) -> tuple[str | None, str | None]:
    return failure.error_type and clipped(failure.error_type, 120), failure.message and clipped(failure.message, 500)


def _headline(error_type: str | None, message: str | None) -> str:
    return clipped(": ".join(part for part in (error_type, message) if part), 140) or "An unnamed error"


def _summary(headline: str, suspects: Sequence[Suspect], parsed: int, mapped: int, libraries: int) -> str:
    if not parsed:
        return f"No stack frames found in the text ({headline})."
    headline = headline.removesuffix(".")
    frames = f"{mapped:,} of {counted(parsed, 'frame')} mapped" + f", {libraries:,} in libraries" * bool(libraries)
    if not suspects:
        return f"{headline} - no suspect in this project; {frames}."
    first = suspects[0]
    return f"{headline} - first suspect {first.label} ({place_of(first.file_path, first.line)}); {frames}."


def _suspect(context: Context, found: Ranked) -> Suspect:
    nodes, place = context.snapshot.nodes, found.place
    node, outside = nodes[place.node], outside_product(context.snapshot)
    line = place.line or node.line
    first = min(line, max(node.line_start, line - _LINES_AROUND))
    code = context.lines(node.file_path, first, max(line, min(node.line_end, line + _LINES_AROUND)))
    signals = Signals(round(found.depth, 3), found.recency, found.centrality and round(found.centrality, 3))
    callers = [nodes[caller].id for caller in sorted(found.callers, key=lambda caller: bool(outside[caller]))[:_FEW]]
    return Suspect(
        node.id, node.qualname, node.kind, node.file_path, line, found.score, signals, node.line_start, node.line_end,
        place.line is not None, found.frame.line, place.match, _clipped_error(found.failure)[0], callers,
        None if found.centrality is None else len(found.callers), first, [clipped(text, 200) for text in code],
        place.renamed_from, found.recurses,
    )  # fmt: skip


def _suspect_row(row: Suspect, error_type: str | None, *, all_recent: bool) -> Row:
    notes = {
        "recurses here": row.recurses,
        f"in {(row.error_type or '').rpartition('.')[2]}": bool(row.error_type) and row.error_type != error_type,
        f"reported at line {row.reported_line}": row.match == "moved" and bool(row.reported_line),
        f"renamed from {row.renamed_from}": bool(row.renamed_from),
        "changed since": row.match == "changed",
        "or another of its overloads": row.match == "overload",
        "failing line unknown": not row.line_is_known,
        "by its line alone": row.match == "unchecked",
        "committed lately": bool(row.signals.recency) and not all_recent,
    }
    code = Code(row.file_path, row.code_first_line, row.code, {row.line: []} if row.line_is_known else {})
    quote = "".join(row.code[row.line - row.code_first_line :][:1]) if row.line_is_known else ""
    note = ", ".join(note for note, applies in notes.items() if applies)
    return Row(row.label, row.file_path, row.line, row.node_id, note, quote, score=row.suspiciousness, code=code)


def _chain(snapshot: Snapshot, failure: Failure, placed: Mapping[Frame, Place | str]) -> list[NodeRow]:
    """The project's frames from the outermost in. Recursion and closures do not repeat a function."""
    places = [place for frame in reversed(failure.frames) if isinstance(place := placed.get(frame), Place)]
    return [
        NodeRow(*node_fields(snapshot.nodes[node])[:4], list(run)[-1].line or snapshot.nodes[node].line)
        for node, run in groupby(places, key=lambda place: place.node)
    ]


def _called_by_a_test(snapshot: Snapshot, place: Place) -> list[NodeRow]:
    """What gave a failed assertion its value has returned, so it has no frame."""
    edges, rows, outside = snapshot.edges, snapshot.outgoing.of(place.node), outside_product(snapshot)
    rows = rows[(edges.relation[rows] == Relation.CALLS) & (edges.line[rows] == (place.line or -1))]
    called = [node for node in dict.fromkeys(edges.target[rows].tolist()) if outside[place.node] and not outside[node]]
    return [NodeRow(*node_fields(snapshot.nodes[node])) for node in called[:_FEW]]


def _fix_scope(context: Context, node: int, suspects: Sequence[Suspect]) -> FixScope:
    snapshot, files = context.snapshot, list(dict.fromkeys(row.file_path for row in suspects))
    if snapshot.level(snapshot.nodes[node].file_path) != "calls":
        return FixScope(files, None, None, [])
    start = snapshot.extent(node)
    reached = spread(snapshot, start, reverse=True).reached
    tests = tests_reached(snapshot, start, reached, context.line)
    return FixScope(files, len(reached), sum(map(len, tests.values())), list(tests)[:_FEW])


def _gaps(
    context: Context, read: Traceback, ranked: Sequence[Ranked], placed: Mapping[Frame, Place | str], distinct: int
) -> list[str]:
    if not read.reports:
        kinds = read.language or "Python, Node, Go, Rust or Java"
        return [f"The text holds no frame as {kinds} prints them. Pass the whole traceback, with its line breaks."]
    gaps = []
    if len(read.reports) > 1:
        gaps.append(f"The text holds {len(read.reports):,} separate errors, ranked together; the first is named.")
    if distinct > MOST_FRAMES:
        gaps.append(f"Only the first {MOST_FRAMES:,} of {distinct:,} distinct frames were looked up.")
    if read.language == "rust" and not any(frame.function for frame in placed):
        gaps.append("It has no backtrace with places. Run a debug build with RUST_BACKTRACE=1 to see the callers.")
    if not ranked:
        return [*gaps, "No frame is in a loaded root. If the code is in another folder, ingest that."]
    first = ranked[0]
    deeper = [] if first.recurses else first.failure.frames[: first.failure.frames.index(first.frame)]
    if doubtful := sum(placed.get(frame) != LIBRARY for frame in deeper):
        gaps.append(f"The error began deeper than the first suspect, in {counted(doubtful, 'frame')} not mapped.")
    if any(found.place.match in ("moved", "changed", "overload") or found.place.renamed_from for found in ranked):
        gaps.append("The traceback comes from another version or build of the code, so its lines may mislead.")
    if outside_product(context.snapshot)[first.place.node] and "Assert" in (first.failure.error_type or ""):
        gaps.append("An assertion failed: the code that gave the wrong value had returned, so it has no frame.")
    return [*gaps, *coverage_gaps(context.snapshot, [first.place.node]), *context.history.gaps]


def _search(error: Failure) -> Call:
    """Quoted parts and numbers were probably filled in at run time, so the longest stretch between them is sought."""
    message = (error.message or "")[:500]
    fixed = max((part.strip(" :,.") for part in re.split(r"""'[^']*'|"[^"]*"|`[^`]*`|\d+""", message)), key=len)
    query = fixed if len(fixed) >= 8 else message.strip("'\"` ") or (error.error_type or "").rpartition(".")[2]
    return call("search", query=query[:80].replace("\0", " ").strip() or "error")
