"""What a report says, whichever form it takes. All of it is fit to share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from m1nd_lab.editing.plans import FileDiff
from m1nd_lab.graph.slice import Slice
from m1nd_lab.investigation.anchors import Anchor, Standing
from m1nd_lab.investigation.trails import Step
from m1nd_lab.text.blocks import Code
from m1nd_lab.verbs.reading.drawn import Drawn
from m1nd_lab.wording import counted

Part = Literal["conclusion", "hypothesis", "question", "answered", "ruled_out"]
MOST_EDITS = 20


@dataclass(frozen=True)
class Source:
    """Code that is cited or was read. `anchor` holds the hash that it had then, and `standing` is None if unchecked."""

    anchor: Anchor
    standing: Standing | None
    lines: tuple[int, int] | None = None  # Those that were cited, if not the whole node.
    supports: bool = True
    was_edited: bool = False  # The report's own edits are all that has changed in it.

    @property
    def key(self) -> tuple[str, tuple[int, int] | None]:
        return self.anchor.node_id, self.lines

    @property
    def flag(self) -> str:
        if self.was_edited:
            return "edited"
        return {"fresh": "", "changed": "changed since", "missing": "gone", None: "not checked"}[self.standing]

    @property
    def is_stale(self) -> bool:
        return self.standing in ("changed", "missing")

    @property
    def is_in_doubt(self) -> bool:
        return self.is_stale and not self.was_edited


@dataclass(frozen=True)
class Reply:
    author: str
    client: str
    text: str


@dataclass(frozen=True)
class Statement:
    """Something that was concluded, supposed or asked. `status` says how far it was checked."""

    part: Part
    text: str
    author: str
    client: str
    status: str = ""
    sources: Sequence[Source] = ()
    replies: Sequence[Reply] = ()
    has_stale_premise: bool = False

    @property
    def is_in_doubt(self) -> bool:
        return self.has_stale_premise or any(source.is_in_doubt for source in self.sources)

    @property
    def precedes_edit(self) -> bool:
        return not self.is_in_doubt and any(source.was_edited for source in self.sources)


@dataclass(frozen=True)
class Exhibit:
    """Code as it is today, with the citations of it. Without `code`, `remark` says why."""

    number: int
    sources: Sequence[Source]
    place: str
    code: Code | None
    remark: str

    @property
    def source(self) -> Source:
        """A stale one, if there is any."""
        return max(self.sources, key=lambda source: (source.is_in_doubt, source.is_stale))


@dataclass(frozen=True)
class Figure:
    """`drawing` is a plain graph, or a diagram of classes or of a sequence."""

    title: str
    caption: str
    drawing: Slice | Drawn

    @property
    def kind(self) -> str:
        return "graph" if isinstance(self.drawing, Slice) else self.drawing.kind


@dataclass(frozen=True)
class Change:
    """`outcome` is what the title leaves unsaid, such as the reasons for a verdict."""

    step: Step
    title: str
    outcome: str
    was_approved: bool
    files: list[FileDiff]


@dataclass(frozen=True)
class Participant:
    author: str
    client: str
    calls: int
    work: str


@dataclass(frozen=True, kw_only=True)
class Report:
    """`read` is the code that was looked at. `limits` are the investigation's, and `omissions` the report's."""

    title: str
    scope: str
    project: str
    revision: str
    date: str
    summary: str
    statements: list[Statement]
    exhibits: list[Exhibit]
    read: list[Source]
    figures: list[Figure]
    changes: list[Change]
    participants: list[Participant]
    steps: list[Step]  # The latest.
    total_steps: int
    limits: list[str]
    omissions: list[str]
    exclude: tuple[str, ...]

    def said(self, part: Part) -> list[Statement]:
        return [statement for statement in self.statements if statement.part == part]

    def exhibit_of(self, source: Source) -> Exhibit | None:
        return next((exhibit for exhibit in self.exhibits if source in exhibit.sources), None)

    def warning_for(self, statement: Statement) -> str:
        """Why a statement may no longer hold, or nothing."""
        stale = [source for source in statement.sources if source.is_in_doubt]
        if not stale:
            return "Code behind a hypothesis that it rests on has changed since." * statement.has_stale_premise
        edited = {file.file_path for change in self.changes for file in change.files}
        is_ours = all(source.anchor.file_path in edited for source in stale)
        return f"Its code has changed since{', in a file that this investigation edited' * is_ours}."

    @property
    def dateline(self) -> str:
        return " · ".join(filter(None, [self.project, self.revision, self.date]))

    @property
    def lead(self) -> str:
        """Where the investigation stands."""
        conclusions, still_open = self.said("conclusion"), len(self.said("question")) + len(self.said("hypothesis"))
        if not self.statements and not self.steps:
            return "Nothing has been investigated here yet."
        stale, edited = sum(one.is_in_doubt for one in conclusions), sum(one.precedes_edit for one in conclusions)
        files = {file.file_path for change in self.changes for file in change.files}
        concluded = counted(len(conclusions), "conclusion")
        if stale or edited:
            share = f" {stale or edited:,} of them" * (len(conclusions) > 1)
            concluded += f",{share} on code that {'has changed since' if stale else 'this investigation then changed'}"
        elif all({source.standing for source in one.sources} == {"fresh"} for one in conclusions):
            concluded += ", on code that has not changed since"
        sentences = [
            concluded if conclusions else "No conclusion has been recorded yet",
            f"{counted(len(files), 'file was', 'files were')} edited" * bool(files),
            f"{counted(still_open, 'question is', 'questions are')} still open" * bool(still_open),
        ]
        return " ".join(f"{sentence}." for sentence in sentences if sentence)
