from collections import Counter
from collections.abc import Sequence
from textwrap import dedent
from typing import ClassVar, Literal, get_args

import msgspec

from m1nd_lab.graph.model import Node
from m1nd_lab.graph.snapshot import in_scope
from m1nd_lab.investigation.document_ties import Drift, DriftClass
from m1nd_lab.investigation.document_versions import Document
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code
from m1nd_lab.text.facing import Facing, Side, facing_blocks
from m1nd_lab.verbs.arguments import NodeRef, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.documents.access import documents_meant, subject_of
from m1nd_lab.verbs.documents.mentions import Mentioned, mentioned
from m1nd_lab.verbs.scopes import scope_name
from m1nd_lab.wording import clipped, counted

_CLASSES = get_args(DriftClass)
_WORDS = dict(zip(_CLASSES, ("missing", "moved", "changed", "unbacked", "ambiguous"), strict=True))
_MOST_FINDINGS, _MOST_CANDIDATES = 2000, 3
_SHOWN_LINES = 6


class Version(Record, frozen=True):
    """`lines` are the signature of what was, and the first lines of what is."""

    node_id: str
    label: str
    file_path: str
    line: int
    lines: list[str]

    def side(self, caption: str, *, exists: bool = True) -> Side:
        code = Code(self.file_path, self.line, self.lines) if any(self.lines) else None
        return Side(caption, self.file_path, self.line, self.node_id if exists else None, code)


class DriftFinding(Record, frozen=True):
    """`heuristic` is false where the code itself shows that the mention is out of date."""

    class_: DriftClass = msgspec.field(name="class")
    message: str
    confidence: Literal["high", "medium", "low"]
    heuristic: bool
    mention: Mentioned
    was: Version | None
    now: list[Version]

    def facing(self) -> Facing:
        right = [self.was.side("Was", exists=False)] if self.was else []
        right += [now.side("Now" if self.was else "Could be") for now in self.now]
        return Facing(
            f"{self.mention.place} {_WORDS[self.class_]}: {self.message}",
            self.message.partition(": ")[0] if self.was and self.now else self.message,  # The sides show the rest.
            _WORDS[self.class_],
            self.mention.side(),
            right + [Side("Now", words="Nothing in the code answers to it.")] * (not self.now),
            "plain" if self.class_ == "binding_ambiguous" else "warn" if self.heuristic else "bad",
        )


class DriftTotals(Record, frozen=True):
    """`stale_bindings` are those that are missing, have moved or have changed."""

    total_findings: int
    stale_bindings: int
    missing_targets: int
    ambiguous_targets: int
    unbacked_claims: int
    code_change_unreflected: int


class DocumentDrift(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"findings": 1}

    findings: list[DriftFinding]
    totals: DriftTotals
    bindings_checked: int

    def blocks(self) -> list[Block]:
        return facing_blocks([finding.facing() for finding in self.findings])


@verb(
    example={"path": "."},
    after="auto_ingest_start",
    stages=("review",),
    cues="documentation docs outdated stale behind out of date still true mentions renamed readme",
    needs_graph=False,
)
def document_drift(
    context: Context, *, path: PathRef | None = None, node_id: NodeRef | None = None, scope: PathRef | None = None
) -> DocumentDrift:
    """Which of a document's statements has the code left behind?

    Compares each target with its signature and source as they were when the document was ingested or last changed.

    Args:
        path: An ingested document, or a folder of them. "." means all.
        node_id: A document's node.
        scope: Keep to the findings about code under this path prefix.
    """
    documents, prefix = documents_meant(context, path, node_id), context.scope(scope)
    every, checked = context.engine.baselines.drift(documents, context.engine.ties(context.code))
    drifts = [(document, drift) for document, drift in every if not prefix or _is_under(context, drift, prefix)]
    drifts.sort(key=lambda found: _CLASSES.index(found[1].kind))
    findings = [_finding(context, *found) for found in drifts[:_MOST_FINDINGS]]
    counts, subject = Counter(drift.kind for _, drift in drifts), subject_of(documents)
    tally = ", ".join(f"{count:,} {_WORDS[kind]}" for kind, count in counts.items())
    if checked or every:
        where = f" under {scope_name(context.snapshot, prefix)}" * bool(prefix)
        others = f"; {counted(len(every) - len(drifts), 'finding')} outside it" * (len(drifts) < len(every))
        summary = f"{counted(checked, 'binding')} checked in {subject}: {tally or 'no drift'}{where}{others}."
    else:
        summary = f"Nothing in {subject} binds to code, so nothing was checked."
    answer = DocumentDrift(
        summary=summary,
        findings=findings,
        totals=drift_totals([drift for _, drift in drifts]),
        bindings_checked=checked,
        what_is_missing=["Only names and paths are checked, and not what the prose or its examples say of them."],
    ).capped((len(findings), len(drifts), "findings"))
    if every and not findings:
        return answer.then(context.retry(scope=None), "Drop the scope", "triaging")
    if not findings:
        return answer.then(call("document_bindings", path=path, node_id=node_id), "See what it mentions")
    return answer.then(findings[0].mention.reading(), "Read the first mention", "triaging")


def drift_totals(drifts: Sequence[Drift]) -> DriftTotals:
    counts = Counter(drift.kind for drift in drifts)
    missing, moved, changed, unbacked, ambiguous = (counts[kind] for kind in _CLASSES)
    return DriftTotals(len(drifts), missing + moved + changed, missing, ambiguous, unbacked, changed)


def _is_under(context: Context, drift: Drift, prefix: str) -> bool:
    nodes, meaning = context.code.snapshot.nodes, drift.tie.meaning
    paths = [nodes[node].file_path for node in drift.tie.targets]
    paths += [drift.was.file_path] if drift.was else []
    paths += [meaning.expected_in] if meaning and meaning.expected_in else []
    return any(in_scope(path, prefix) for path in paths)


def _finding(context: Context, document: Document, drift: Drift) -> DriftFinding:
    (kind, tie, was, position), nodes = drift, context.code.snapshot.nodes
    mention, now = mentioned(document, tie), None if position is None else nodes[position]
    name, is_heuristic = mention.written, True
    if tie.meaning and tie.meaning.too_short is not None:
        file = nodes[tie.meaning.too_short]
        message, is_heuristic = f"{name} is past the end: the file has {counted(file.line_end, 'line')}.", False
    elif was and kind == "binding_missing":
        became = f"; {now.qualname} in {now.file_path} has its source" if now else ""
        message, is_heuristic = f"{name} is gone{became}.", False
    elif was and now and kind == "binding_moved":
        message, is_heuristic = f"{name} moved from {was.file_path} to {now.file_path}.", bool(tie.targets)
    elif was and now and "".join(was.signature.split()) != "".join(now.signature.split()):
        message, is_heuristic = f"{name} has a new signature: {clipped(now.signature, 120)}", False
    elif was:
        message = f"The body of {name} has changed."
    elif tie.targets:
        message = f"{name} could mean {_rivals([nodes[node] for node in tie.targets])}."
    else:
        message = f"The project has no {name}."
    shown = (nodes[node] for node in (tie.targets[:_MOST_CANDIDATES] if position is None else [position]))
    length = _SHOWN_LINES if was else 1
    is_firm = not tie.meaning or tie.strength >= 0.8
    return DriftFinding(
        kind, message, ("low", "medium", "high")[is_firm + (not is_heuristic)], is_heuristic, mention,
        Version(was.node_id, was.label, was.file_path, was.line, [clipped(was.signature, 300)]) if was else None,
        [Version(n.id, n.qualname, n.file_path, n.line, _opening(context, n, length)) for n in shown],
    )  # fmt: skip


def _rivals(nodes: list[Node]) -> str:
    """By their names if those tell them apart, and else by their files."""
    rivals = list(dict.fromkeys((node.qualname, node.file_path) for node in nodes))
    names, paths = {name for name, _ in rivals}, {path for _, path in rivals}
    if len(names) == len(rivals):
        words = [name for name, _ in rivals]
    else:
        words = [path if len(paths) == len(rivals) else f"{name} in {path}" for name, path in rivals]
    more = len(words) - _MOST_CANDIDATES
    *first, last = words[:_MOST_CANDIDATES] + [f"{more:,} more"] * (more > 0)
    return "the one in " * (len(names) < len(rivals) == len(paths)) + f"{', '.join(first)} or {last}"


def _opening(context: Context, node: Node, length: int) -> list[str]:
    lines = context.lines(node.file_path, node.line, min(node.line_end, node.line + length - 1))
    return [clipped(line, 200) for line in dedent("\n".join(lines)).split("\n")]
