"""Grading the references of a claim. It says how good the evidence is, and nothing of whether the claim is true."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from m1nd_lab.investigation.anchors import Anchors, Standing
from m1nd_lab.investigation.evidence import check, tie
from m1nd_lab.investigation.journal import Reading
from m1nd_lab.investigation.missions.events import DIRECT_KINDS, class_of, direct_kind, span_of
from m1nd_lab.investigation.missions.records import Evidence, Grade, Mission, MissionEvent, Span, Verdict
from m1nd_lab.source.decoding import Text, text_digest

_BEST_FIRST: tuple[Grade, ...] = ("direct", "direct_unverified", "graph_only", "inferred")
_EVENT_REFERENCE = re.compile(r"(?:\w+:)?(evt_\d+)|seq[: ]?(\d{1,18})")
_RUNS = ("test_run", "compiler", "runtime_probe")
_NOT_RUN = re.compile(
    r"(?:\w+ ){0,2}?(?:not|never|\w+n't|cannot|unable to)[ _](?:be )?(?:run|ran|executed?|start(?:ed)?)\b"
    r"|skipped\b(?!\W*\d)|no tests (?:ran|were run|found|collected)",
    re.IGNORECASE,
)
_EXCERPT_LINES = 6
_LONGEST_LINE = 160


class OpenedFile(NamedTuple):
    """A cited file. Without `text`, `problem` says why."""

    path: str
    text: Text | None = None
    problem: str = ""
    is_absent: bool = False
    is_private: bool = False


class Grader:
    """`open_file` gives the text of only those files that the caller may read."""

    def __init__(self, anchors: Anchors, open_file: Callable[[str], OpenedFile]) -> None:
        self._anchors = anchors
        self._open = open_file

    def grade(self, ref: str, mission: Mission, shown: Sequence[Reading]) -> Evidence:
        if named := _EVENT_REFERENCE.fullmatch(ref):
            events = (e for e in mission.events if e.event_id == named[1] or str(e.seq) == named[2])
            if event := next(events, None):
                return self._of_event(ref, event, shown)
            return Evidence(ref, "inferred", note="the mission has no such event", is_false=True)
        label, _, rest = (part.strip() for part in ref.partition(":"))
        kind, span = DIRECT_KINDS.get(label.lower()), span_of(rest)
        if ref.startswith("file::") or class_of(label.lower()) == "graph":
            return Evidence(ref, "graph_only", note="the graph is a lead, not proof")
        if kind is None:
            span = span_of(ref)
            if span.first_line is not None and (re.fullmatch(r"[^\s:]*[./][^\s:]*", span.file_path) or self._is(span)):
                return self._of_lines(ref, span, shown)
            return Evidence(ref, "inferred", note="it names no lines and no event")
        if span.first_line is not None and (kind == "file_read" or (kind == "grep" and self._is(span))):
            return self._of_lines(ref, span, shown)
        if rest and (event := self._logged(mission, kind, rest)):
            return self._of_event(ref, event, shown)
        if kind == "file_read" and rest and (cited := self._open(rest)).is_absent:
            return Evidence(ref, "direct_unverified", note=cited.problem, is_false=True)
        lack = "it names no lines" if kind == "file_read" else "no such event is logged"
        return Evidence(ref, "direct_unverified", note=lack)

    def standing(self, evidence: Evidence) -> Standing | None:
        """How cited lines have fared since. None where no lines were kept, or they may not be read."""
        if evidence.span is None or evidence.sha256 is None:
            return None
        if evidence.tie:
            reason = check(self._anchors, evidence.tie).reason
            return "fresh" if reason is None else "changed" if reason == "evidence_changed" else "missing"
        cited = self._open(evidence.span.file_path)
        if cited.text is None:
            return "missing" if cited.is_absent else None
        return "fresh" if _digest(_lines(cited.text, evidence.span)) == evidence.sha256 else "changed"

    def _is(self, span: Span) -> bool:
        return self._open(span.file_path).text is not None

    def _logged(self, mission: Mission, kind: str, what: str) -> MissionEvent | None:
        events = [event for event in reversed(mission.events) if direct_kind(event) == kind]
        if kind == "file_read":
            path = self._open(what).path
            return next((event for event in events if any(span.file_path == path for span in event.spans)), None)
        whole_words = re.compile(rf"(?<!\w){re.escape(' '.join(what.split()))}(?!\w)")
        return next((event for event in events if whole_words.search(event.target)), None)

    def _of_event(self, ref: str, event: MissionEvent, shown: Sequence[Reading]) -> Evidence:
        grades: dict[str, Grade] = {"direct": "direct", "graph": "graph_only"}
        note = f"{event.kind} {event.target[:100]}".strip()
        if event.outcome:
            note += f", said to end in: {' '.join(event.outcome.split())[:100]}"
        if direct_kind(event) in _RUNS:
            if _NOT_RUN.match((event.outcome or "").strip()):
                return Evidence(ref, "direct_unverified", event.source, note)
            note += ", with no outcome given" * (not event.outcome)
        found = Evidence(ref, grades.get(event.evidence_class, "inferred"), event.source, note, seq=event.seq)
        if found.grade != "direct" or not event.spans:
            return found
        span = next((span for span in event.spans if span.file_path in ref), event.spans[0])
        lines = self._of_lines(ref, span, shown)
        if event.source == "observed" and lines.source != "observed":
            return Evidence(ref, "direct_unverified", "observed", f"{span.file_path} has changed since", seq=event.seq)
        return lines if lines.is_false or lines.grade == "direct" else found

    def _of_lines(self, ref: str, span: Span, shown: Sequence[Reading]) -> Evidence:
        cited = self._open(span.file_path)
        if cited.text is None:
            return Evidence(ref, "direct_unverified", note=cited.problem, is_false=cited.is_absent)
        total = cited.text.line_count
        first, last = (1, total) if span.first_line is None else (span.first_line, span.last_line or 0)
        span = Span(cited.path, first, last)
        if not 1 <= first <= last <= total:
            problem = f"{cited.path} ends at line {total}" if first <= last else "the range runs backwards"
            problem = "the file has no such lines" if cited.is_private else problem
            return Evidence(ref, "direct_unverified", note=problem, is_false=True, span=Span(cited.path))
        if cited.is_private:  # Others may read the mission, and a short line can be guessed from its hash.
            return Evidence(ref, "direct", note="an ignored file, so nothing of it is kept", span=span)
        lines = _lines(cited.text, span)
        if not "".join(lines).strip():
            return Evidence(ref, "direct_unverified", note="those lines are blank", span=span)
        seq = _shown_by([r for r in shown if (r.file_path, r.digest) == (cited.path, cited.text.digest)], first, last)
        tied = tie(self._anchors, str(span))
        return Evidence(
            ref, "direct", "observed" if seq else "reported", "" if seq else "the lines exist; no call showed them",
            seq=seq, span=span, excerpt="\n".join(line[:_LONGEST_LINE] for line in lines[:_EXCERPT_LINES]),
            sha256=_digest(lines), tie=tied if tied and tied.file_path == cited.path else None,
        )  # fmt: skip


def judged(evidence: Sequence[Evidence]) -> tuple[Verdict, Grade, list[str]]:
    """A claim's verdict, its grade, and what it lacks. One false reference spoils it, whatever the others."""
    grade = _BEST_FIRST[min((_BEST_FIRST.index(item.grade) for item in evidence), default=-1)]
    false = [f"{item.ref[:100]} does not hold: {item.note}." for item in evidence if item.is_false]
    if false:
        return "insufficient_evidence", "direct_unverified" if grade == "direct" else grade, false
    if grade == "direct":
        return "verified_for_mission", grade, []
    return "insufficient_evidence", grade, ["Direct evidence: file_read:PATH:LINE, or the id of a read, grep or run."]


def _shown_by(readings: Sequence[Reading], first: int, last: int) -> int | None:
    """The latest of the calls that, between them, showed every one of these lines."""
    seqs = []
    for reading in sorted(readings, key=lambda reading: (reading.first_line, -reading.seq)):
        if reading.first_line <= first <= min(last, reading.last_line):
            first = reading.last_line + 1
            seqs.append(reading.seq)
    return max(seqs) if first > last else None


def _lines(text: Text, span: Span) -> list[str]:
    return text.lines()[(span.first_line or 1) - 1 : span.last_line]


def _digest(lines: Sequence[str]) -> str:
    return text_digest("\n".join(lines))
