"""A report as Markdown with Mermaid, short enough for a pull request."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from posixpath import splitext

from m1nd_lab.graph.slice import Slice
from m1nd_lab.investigation.callers import signed
from m1nd_lab.text.diagrams import to_mermaid
from m1nd_lab.views.reports.contents import MOST_EDITS, Change, Exhibit, Figure, Part, Report, Source, Statement
from m1nd_lab.wording import as_markdown_text, clipped, code_spans, counted, one_line

MOST_CHARACTERS = 60_000  # GitHub takes 65,536 in a description or a comment.
_ROOMS = (30, 15, 8, 4, 2, 1)  # The most items of each kind, tried in turn until the whole fits.
_LONGEST_LINE = 200
_LONGEST_DIAGRAM = 10_000  # A longer one would crowd out the conclusions.
_MOST_DIFF_LINES = 80
_MOST_SOURCES = 8
_MOST_REPLIES = 3


def as_markdown(report: Report) -> str:
    for room in _ROOMS:
        text = "\n\n".join([*opening(report, room), *_evidence(report, room), *closing(report, room)]) + "\n"
        if len(text) <= MOST_CHARACTERS:
            return text
    return "\n\n".join(_conclusions(report, 1))


def words(text: str) -> str:
    """On one line, as text and nothing else, but for what was put in backticks. It mentions nobody."""
    pieces = [
        code(piece) if is_code else as_markdown_text(piece).replace("@", "@\u2060")
        for piece, is_code in code_spans(" ".join(text.split()))
    ]
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", "".join(pieces))


def code(text: str) -> str:
    ticks, padding = _ticks(text, 1), " " * ("`" in text)
    return f"{ticks}{padding}{one_line(clipped(text, 2000)) or ' '}{padding}{ticks}"


def opening(report: Report, room: int) -> Iterator[str]:
    """The title, where the investigation stands, its conclusions and its edits."""
    yield from _conclusions(report, room)
    changes = report.changes[-min(room, MOST_EDITS) :]
    yield from ["## Edits"] * bool(changes)
    for change in changes:
        yield from _change(change, room)
    yield from _rest(report.changes, len(changes))


def closing(report: Report, room: int) -> Iterator[str]:
    """The questions, the limits, and who did what."""
    yield from _statements(report, "question", "## Open questions", room)
    yield from _statements(report, "hypothesis", "## Not yet settled", room)
    yield from _statements(report, "answered", "## Answered", room)
    yield from _statements(report, "ruled_out", "## Ruled out", room)
    if limits := [*report.limits[:room], *report.omissions]:
        yield from ("## Limits", "\n".join(f"- {words(limit)}" for limit in limits))
        yield from _rest(report.limits, room)
    if report.participants:
        yield "## Who did what"
        yield "\n".join(
            f"- **{words(signed(one))}**, {counted(one.calls, 'call')}. {words(one.work)}".rstrip()
            for one in report.participants[:room]
        )
        yield from _rest(report.participants, room)


def _conclusions(report: Report, room: int) -> Iterator[str]:
    yield f"# {words(report.title)}"
    yield words(f"{report.scope} · {report.dateline}")
    yield from [words(report.summary)] * bool(report.summary)
    yield f"**{report.lead}**"
    yield from _statements(report, "conclusion", "## Conclusions", room)


def _evidence(report: Report, room: int) -> Iterator[str]:
    if report.exhibits or report.figures:
        yield "## Evidence" if report.said("conclusion") else "## What was looked at"
    for figure in report.figures[:room]:
        yield f"{words(figure.title)} *{words(figure.caption)}*"
        yield _mermaid(figure)
    yield from _rest(report.figures, room)
    for exhibit in report.exhibits[:room]:
        yield from _exhibit(exhibit)
    yield from _rest(report.exhibits, room)


def _statements(report: Report, part: Part, heading: str, room: int) -> Iterator[str]:
    if said := report.said(part):
        yield heading
        marks = (f"{number}." if part == "conclusion" else "-" for number in range(1, room + 1))
        yield "\n".join(_statement(report, statement, mark) for statement, mark in zip(said, marks, strict=False))
        yield from _rest(said, room)


def _statement(report: Report, statement: Statement, mark: str) -> str:
    warning = report.warning_for(statement)
    details = [
        *[f"⚠️ **{warning}**"] * bool(warning),
        words(
            ", ".join(
                filter(None, [f"By {signed(statement)}", statement.status, "before the edit" * statement.precedes_edit])
            )
        )
        + f". See {', '.join(map(_source, statement.sources[:_MOST_SOURCES]))}" * bool(statement.sources)
        + " and more" * (len(statement.sources) > _MOST_SOURCES)
        + ".",
        *(f"{words(signed(reply))}: {words(reply.text)}" for reply in statement.replies[-_MOST_REPLIES:]),
    ]
    return "\n".join([f"{mark} {words(statement.text)}", *(f"{' ' * len(mark)} - {detail}" for detail in details)])


def _source(source: Source) -> str:
    marks = ", ".join(filter(None, ["against" * (not source.supports), source.flag]))
    return code(clipped(source.anchor.label, _LONGEST_LINE)) + f" ({marks})" * bool(marks)


def _mermaid(figure: Figure) -> str:
    drawing = figure.drawing
    source = to_mermaid(drawing) if isinstance(drawing, Slice) else drawing.diagram_in("mermaid")
    return _fenced(source, "mermaid") if len(source) <= _LONGEST_DIAGRAM else "*The diagram is left out for length.*"


def _exhibit(exhibit: Exhibit) -> Iterator[str]:
    yield f"{_source(exhibit.source)} in {code(exhibit.place)}. {exhibit.remark}".rstrip()
    if exhibit.code:
        language = re.sub(r"\W", "", splitext(exhibit.code.path)[1]).replace("ipynb", "py").replace("mermaid", "")
        source = textwrap.dedent("\n".join(clipped(line, _LONGEST_LINE) for line in exhibit.code.lines))
        yield _folded(counted(len(exhibit.code.lines), "line"), _fenced(source, language))


def _change(change: Change, room: int) -> Iterator[str]:
    approved = ", approved by the owner" * change.was_approved
    yield f"**{words(change.title)}** (by {words(signed(change.step))}{approved})"
    for file in change.files[:room]:
        lines = [clipped(line, _LONGEST_LINE) for line in file.diff.rstrip("\n").split("\n")]
        rest = [f"… and {counted(len(lines) - _MOST_DIFF_LINES, 'more line')}"] * (len(lines) > _MOST_DIFF_LINES)
        hidden = f"{code(file.file_path)} is ignored or excluded, so its diff is not shown."
        yield _fenced("\n".join([*lines[:_MOST_DIFF_LINES], *rest]), "diff") if file.diff else hidden
    yield from _rest(change.files, room)
    yield from [words(change.outcome)] * bool(change.outcome)


def _rest(items: Sequence[object], room: int) -> list[str]:
    return [f"*And {len(items) - room:,} more, left out for length.*"] * (len(items) > room)


def _folded(summary: str, block: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{block}\n\n</details>"


def _fenced(text: str, language: str) -> str:
    fence = _ticks(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _ticks(text: str, least: int) -> str:
    """More backticks than the text has in a row."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
