"""One mechanical edit across many files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from m1nd_lab.analysis.strict_syntax import new_rejection
from m1nd_lab.editing.insertions import has_own_line, outside_text, with_annotations, with_header
from m1nd_lab.editing.plans import (
    FileDiff,
    FileEdit,
    Plan,
    bytes_now,
    diff_of,
    edit_of,
    plan_of,
    text_of,
    writable_place,
)
from m1nd_lab.editing.writer import require_writable
from m1nd_lab.graph.model import FileGraph, syntax_error_in
from m1nd_lab.graph.snapshot import in_scope
from m1nd_lab.indexing.extraction import extract
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.bulk_writes import LedgerChange, version_of
from m1nd_lab.languages.registry import language_of
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.decoding import Unreadable, digest, is_notebook
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row
from m1nd_lab.verbs.architecture import bulk
from m1nd_lab.verbs.architecture.bulk import SAMPLE, ExpectedVersion, Mode, NodeType, Status
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, Fields, verb
from m1nd_lab.verbs.editing.effects import diff_blocks
from m1nd_lab.verbs.editing.writing import Written, approval_of, batch_block, planned, write
from m1nd_lab.wording import counted, quoted

_MOST_DIFFS = 3
_Line = Annotated[str, Field(max_length=1000)]


class FileSelector(Fields):
    path_prefix: PathRef | None = None
    extensions: Annotated[list[Annotated[str, Field(max_length=40)]], ONE_OR_MORE, Field(max_length=100)] = []


class Transform(Fields):
    kind: Literal["ensure_header_tag", "annotate_symbol"]
    tag: _Line | None = None
    annotation: _Line | None = None
    node_type: NodeType | None = None
    position: Literal["above"] = "above"

    @property
    def line(self) -> str:
        return self.tag or self.annotation or ""

    @model_validator(mode="after")
    def _has_the_fields_of_its_kind(self) -> "Transform":
        own = {"tag"} if self.kind == "ensure_header_tag" else {"annotation", "node_type"}
        given = {name for name in ("tag", "annotation", "node_type") if getattr(self, name) is not None}
        if given != own:
            raise ValueError(f"{self.kind} takes {' and '.join(sorted(own))}, and nothing else")
        if not self.line.strip() or not self.line.replace("\t", " ").isprintable():
            raise ValueError("the text to add must be one line, and not blank")
        if self.node_type in ("file", "directory"):
            raise ValueError("annotate_symbol is for symbols; use ensure_header_tag for files")
        return self


class ApplyCounts(Record, frozen=True):
    """Each counts files, but for `symbols_matched`. `skipped_binary` includes notebooks."""

    matched: int
    planned: int
    skipped_noop: int
    skipped_binary: int
    symbols_matched: int
    applied: int
    conflicts: int


class BulkApplied(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"planned_sample": 1}

    status: Status
    version: str
    counts: ApplyCounts
    planned_sample: list[FileDiff]
    conflicts_sample: list[str]
    batch_id: str | None
    graph_resync_required: bool

    def blocks(self) -> list[Block]:
        if self.status == "aborted_conflicts":
            return [
                Listing([Row("", path) for path in self.conflicts_sample], f"In conflict ({self.counts.conflicts:,})")
            ]
        return [batch_block(self.batch_id), *diff_blocks(self.planned_sample, in_text=self.status == "dry_run")]


@dataclass
class _Survey:
    """What the transform makes of each selected file."""

    edits: dict[str, FileEdit] = field(default_factory=dict)
    outcomes: dict[str, str] = field(default_factory=dict)
    binary: int = 0
    symbols: int = 0
    crowded: int = 0  # Symbols that share their first line with what holds them.
    in_text: int = 0  # Symbols whose line starts in a string or the like.
    languages: dict[str, str] = field(default_factory=dict)  # Of the edited files that parse without a fault.

    def take(self, context: Context, part: FileGraph, transform: Transform) -> None:
        place = writable_place(context.roots, part.path)
        try:
            old = bytes_now(place.absolute)
        except Unreadable:
            old = None
        if old is None or digest(old) != part.digest:  # The symbols' lines would be those of another text.
            reason = f"{part.path} changed while it was read."
            raise Refusal(
                "source_modified", reason, "Repeat the dry run.", context.retry(mode=None, expect_version=None)
            )
        text = text_of(old)
        if transform.tag:
            new = with_header(text, transform.tag, is_php=part.language == "php")
        else:
            symbols = [node for node in part.nodes[1:] if node.kind == transform.node_type]
            apart = [node for node in symbols if has_own_line(node, part.nodes)]
            self.symbols, self.crowded = self.symbols + len(symbols), self.crowded + len(symbols) - len(apart)
            in_code = outside_text(text, apart) if part.parsed and language_of(part.path) else apart
            self.in_text += len(apart) - len(in_code)
            new = with_annotations(text, transform.line, in_code)
        self.outcomes[place.path] = f"{part.digest} {digest(new.encode(errors='replace'))}"
        if new != text:
            self.edits[place.path] = edit_of(place, new, old)
            if part.parsed and not part.problem:
                self.languages[place.path] = part.language


def _survey(context: Context) -> _Survey:
    def made() -> _Survey:
        selector, transform = context.arguments["selector"], context.arguments["transform"]
        bulk.require_kind(context, transform.node_type)
        prefix, survey = context.scope(selector.path_prefix), _Survey()
        endings = tuple(f".{extension.strip().lstrip('*.').lower()}" for extension in selector.extensions) or ("",)

        def is_selected(path: str) -> bool:
            return in_scope(path, prefix) and path.lower().endswith(endings)

        snapshot = context.engine.indexer.work_tree(context.progress).without_stated().snapshot
        survey.binary = sum(is_selected(path) and why.startswith("binary") for path, why in snapshot.skipped.items())
        paths = list(filter(is_selected, snapshot.files))
        for done, path in enumerate(paths):
            context.progress("Planning", done, len(paths))
            if is_notebook(path):
                survey.binary += 1
            else:
                survey.take(context, snapshot.files[path], transform)
        return survey

    return context.once(_survey, made)


def _plan(context: Context, arguments: Mapping[str, Any]) -> Plan:
    """Empty if the version is not the expected one. Refuses a plan that would break a file's syntax."""
    survey, transform = _survey(context), arguments["transform"]
    edits = [] if bulk.is_outdated(context, version_of(survey.outcomes)) else list(survey.edits.values())
    where = "at the head of" if transform.tag else f"above each {transform.node_type} in"
    plan = plan_of(f"Adding {quoted(transform.line)} {where} {counted(len(edits), 'file')}", edits)
    for done, edit in enumerate(plan.edits):
        context.progress("Checking syntax", done, len(plan.edits))
        require_writable(edit)
        if fault := _new_fault(edit, survey.languages.get(edit.path)):
            reason = f"{edit.path} would stop parsing, so no file is changed: {fault}."
            hint = "Write the line in that language's syntax, and select one language with extensions."
            raise Refusal("would_not_parse", reason, hint, call("help", tool_name="xray_apply"))
    return plan


def _new_fault(edit: FileEdit, language: str | None) -> str | None:
    """One added line needs no new graph to be judged, which would cost several times as much."""
    if rejection := new_rejection(edit.path, edit.old, edit.new):
        return f"{rejection.message} at line {rejection.line}"
    problem = extract(language, edit.new or b"").facts.problem if language else None
    return syntax_error_in(problem) or None


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    return approval_of(_plan).need(context, arguments) if arguments["mode"] == "commit" else None


@verb(
    example={
        "selector": {"path_prefix": "{file}", "extensions": ["py"]},
        "transform": {"kind": "ensure_header_tag", "tag": "# SPDX-License-Identifier: MIT"},
    },
    stages=("edit",),
    cues="codemod licence license header annotate every function bulk mechanical",
    writes="source",
    approval=Approval("a commit", _need),
)
def xray_apply(
    context: Context,
    selector: FileSelector,
    transform: Transform,
    *,
    mode: Mode = "dry_run",
    expect_version: ExpectedVersion | None = None,
) -> BulkApplied:
    """Make one mechanical source edit across many files.

    Adds a line where it is not there yet, to every selected file or to none. It is refused if a file would stop
    parsing. The owner can take it back with `lab.undo(batch_id)`.

    Args:
        selector: The indexed files under `path_prefix` that have one of the `extensions`.
        transform: `ensure_header_tag` puts `tag` at the head of each file, below a shebang or an encoding line.
            `annotate_symbol` puts `annotation` above each symbol of `node_type` and its decorators. Give the whole
            line, with its comment marks.
        mode: A dry run writes nothing.
        expect_version: The `version` of a dry run. If a selected file has changed since, nothing is written.
    """
    survey, plan, ledger = _survey(context), planned(context, _plan), context.engine.bulk_writes
    version, changed = version_of(survey.outcomes), len(survey.edits)
    status: Status = "dry_run" if mode == "dry_run" else "committed"
    conflicts = []
    if expect_version is not None and expect_version != version:
        status, conflicts = "aborted_conflicts", ledger.differing(expect_version, survey.outcomes)
    elif mode == "dry_run":
        ledger.rehearse(version, survey.outcomes)
    diffs = [diff_of(edit) for edit in plan.edits]
    written = write(context, plan) if status == "committed" else Written(None, False, [])
    counts = ApplyCounts(
        len(survey.outcomes) + survey.binary, changed, len(survey.outcomes) - changed, survey.binary, survey.symbols,
        changed * (status == "committed"), len(conflicts),
    )  # fmt: skip
    if written.batch_id:
        changes = [LedgerChange(diff.file_path, f"+{counted(diff.lines_added, 'line')}") for diff in diffs]
        ledger.enter(
            "xray_apply", version, plan.title, context.caller.author, counts.to_dict(), changes, written.batch_id
        )
    gaps = list(written.gaps)
    if unparsed := [path for path in survey.edits if path not in survey.languages]:
        gaps.append(f"Syntax was not checked in full in {counted(len(unparsed), 'file')}, such as {unparsed[0]}.")
    if survey.crowded:
        gaps.append(f"Left out, for starting on their holder's line: {counted(survey.crowded, 'symbol')}.")
    if survey.in_text:
        where = "a string, template, comment or JSX content"
        gaps.append(f"Skipped, for a line that starts in {where}: {counted(survey.in_text, 'symbol')}.")
    answer = BulkApplied(
        summary=bulk.conflict_summary(conflicts)
        if status == "aborted_conflicts"
        else _summary(status, counts, diffs, transform),
        status=status,
        version=version,
        counts=counts,
        planned_sample=sorted(diffs, key=lambda diff: diff.lines_added)[:_MOST_DIFFS],
        conflicts_sample=conflicts[:SAMPLE],
        batch_id=written.batch_id,
        graph_resync_required=bool(written.batch_id) and not written.reingested,
        what_is_missing=gaps,
    ).capped((_MOST_DIFFS, len(diffs), "diffs"))
    return bulk.leading_on(context, answer, status, version, selected=counts.matched, planned=changed)


def _summary(status: Status, counts: ApplyCounts, diffs: list[FileDiff], transform: Transform) -> str:
    skipped = f"; {counts.skipped_binary:,} binary or notebooks" * bool(counts.skipped_binary)
    files = counted(counts.matched, "selected file")
    if not counts.matched:
        return "No indexed file meets the selector."
    if not counts.planned:
        why = "no line to add" if transform.tag or counts.symbols_matched else f"no {transform.node_type}"
        return f"Nothing to change: {why} in {files}{skipped}."
    lines = counted(sum(diff.lines_added for diff in diffs), "line")
    return f"{'Would add' if status == 'dry_run' else 'Added'} {lines} to {counts.planned:,} of {files}{skipped}."
