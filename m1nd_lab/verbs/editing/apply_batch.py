"""Replacing several files as one change, with progress and a verdict."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, NamedTuple

from msgspec.structs import asdict, replace
from pydantic import Field

from m1nd_lab.editing.checking import Command, spelled_out
from m1nd_lab.editing.plans import MOST_FILES, FileDiff, FileEdit, Plan, edit_of, edit_of_parts, plan_of, writable_place
from m1nd_lab.editing.underway import BatchEvent, Underway
from m1nd_lab.editing.writer import Writer, require_writable
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.roots import Place
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Fields, verb
from m1nd_lab.verbs.editing.apply import Description
from m1nd_lab.verbs.editing.effects import Effects, Foreseen, diff_blocks, summary_of
from m1nd_lab.verbs.editing.verification import Verification, Verifier
from m1nd_lab.verbs.editing.writing import (
    Written,
    after_writing,
    approval_of,
    batch_block,
    is_closed,
    planned,
    result_call,
    take_in,
    write_files,
)
from m1nd_lab.verbs.reading.access import fingerprint
from m1nd_lab.wording import clipped, counted

_MOST_FAILED_WRITES = 20  # Each one starts the write anew, and so many have a common cause.


class Replacement(Fields):
    file_path: PathRef
    new_content: str
    description: Description | None = None
    old_text: Annotated[str, Field(min_length=1)] | None = None


class FileResult(FileDiff, frozen=True):
    """A file that had its content already succeeds with an empty diff. `code` is that of the refusal in `error`."""

    success: bool
    error: str | None = None
    code: str | None = None


class Phase(Record, frozen=True):
    phase: str
    elapsed_ms: int


class BatchApplied(Answer, frozen=True, kw_only=True):
    """`verification` is null unless it was asked for and something was written. Failures come first in `results`."""

    paged: ClassVar = {"results": 1}

    batch_id: str
    all_succeeded: bool
    files_written: int
    files_total: int
    results: list[FileResult]
    status_message: str
    reingested: bool
    verification: Verification | None
    proactive_insights: Effects
    progress_pct: int = 100
    phases: list[Phase] = []
    progress_events: list[BatchEvent] = []

    def blocks(self) -> list[Block]:
        failed = [Row("", row.file_path, note=row.error or "") for row in self.results if not row.success]
        return [
            batch_block(self.batch_id if self.files_written else None),
            Listing(failed, "Not written"),
            *(self.verification.blocks() if self.verification else ()),
            *self.proactive_insights.around(diff_blocks([row for row in self.results if row.success], in_text=False)),
        ]


class _Sorted(NamedTuple):
    """`paths` has one for each file that was sent, and `refused` says why some are not in the plan."""

    plan: Plan
    paths: list[str]
    refused: dict[str, Refusal]


def _sorted_out(context: Context, arguments: Mapping[str, Any]) -> _Sorted:
    edits: list[FileEdit] = []
    places: list[Place] = []
    paths, refused, sent = [], {}, _by_file(arguments["edits"])
    for given, *more in sent:
        paths.append(given.file_path)
        try:
            places.append(writable_place(context.roots, given.file_path))
            paths[-1] = places[-1].path
            parts = [(one.old_text, one.new_content) for one in (given, *more) if one.old_text]
            if parts and not context.approved and is_closed(context, places[-1]):
                raise _unmatchable(places[-1])
            edit = edit_of_parts(places[-1], parts) if parts else edit_of(places[-1], given.new_content)
            if edit.old != edit.new:
                require_writable(edit)
            edits.append(edit)
        except Refusal as refusal:
            if arguments["atomic"]:
                raise
            refused[paths[-1]] = refusal
    _require_distinct(places)
    reasons = {
        path: one.description for path, group in zip(paths, sent, strict=True) for one in group if one.description
    }
    is_one = len(set(reasons.values())) == 1
    description = "\n".join({*reasons.values()} if is_one else (f"{path}: {why}" for path, why in reasons.items()))
    plan = plan_of("", edits, clipped(description, 4000) or None)
    # An ignored file counts whether or not it would change, or the title would confirm a guess at it.
    named = [edit.path for edit in plan.edits] + [p for p in plan.unchanged if context.roots.locate(p).is_private()]
    title = f"Writing {named[0] if len(named) == 1 else counted(len(named), 'file')}"
    if arguments["verify"] and (command := context.engine.check_command):
        title += _running(command)
    return _Sorted(replace(plan, title=title), paths, refused)


def _unmatchable(place: Place) -> Refusal:
    reason = f"old_text is not looked for in the ignored file {place.path}, since that would tell what it holds."
    hint = "Give its whole new text, or ask the person for a grant of view."
    return Refusal("invalid_params", reason, hint, call("help", tool_name="apply_batch"))


def _by_file(edits: list[Replacement]) -> list[list[Replacement]]:
    """The parts of one file belong together. A whole text stands alone."""
    groups: dict[str | int, list[Replacement]] = {}
    for number, edit in enumerate(edits):
        groups.setdefault(edit.file_path if edit.old_text else number, []).append(edit)
    return list(groups.values())


def _running(command: Command) -> str:
    return f" and running `{spelled_out(command)}` before and after"


def _batch(context: Context, arguments: Mapping[str, Any]) -> Plan:
    return context.once(_sorted_out, lambda: _sorted_out(context, arguments)).plan


def _require_distinct(places: list[Place]) -> None:
    """By identity where a file exists, since a file system may ignore case."""
    seen: set[object] = set()
    folders = {folder for place in places for folder in place.absolute.parents}
    for place in places:
        status = os.stat(place.absolute) if os.path.exists(place.absolute) else None
        identity = (status.st_dev, status.st_ino) if status and status.st_ino else place.absolute
        if identity in seen or place.absolute in folders:
            how = "twice, perhaps by another name" if identity in seen else "as a file and as a folder"
            step = call("help", tool_name="apply_batch")
            raise Refusal("invalid_params", f"edits has {place.path} {how}.", "Give each file one edit.", step)
        seen.add(identity)


@verb(
    example={"edits": [{"file_path": "NOTES.md", "new_content": "# Notes\n"}]},
    after="edit_preview",
    stages=("edit",),
    cues="write save replace several many files atomic batch together verify",
    writes="source",
    approval=approval_of(_batch),
)
def apply_batch(
    context: Context,
    edits: Annotated[list[Replacement], Field(max_length=MOST_FILES)],
    *,
    atomic: bool = True,
    reingest: bool = True,
    verify: bool = False,
) -> BatchApplied:
    """Replace several files as one change.

    With `verify` it says SAFE, RISKY or BROKEN. A BROKEN batch stays written, and the owner can take any batch back
    with `lab.undo(batch_id)`.

    Args:
        edits: Each file with its whole new text or, with `old_text`, what replaces that part. A new file is created.
        atomic: Whether one file that cannot be written stops them all. If not, the others are written.
        reingest: Whether a pinned graph takes the files in. Any other graph always does.
        verify: Whether to judge the change. The owner's check command, if there is one, runs before it and after.
    """
    plan = planned(context, _batch)
    _, paths, refused = context.once(_sorted_out, lambda: _sorted_out(context, context.arguments))
    command, why_not = _command_for(context) if verify and plan.edits else (None, "")
    phases = ["validate", *["baseline"] * bool(command), "write", "reingest", *["verify"] * verify]
    batch = Underway(Writer.new_id(), context.caller, plan.title, phases, context.progress)
    context.progress, verifier = batch.report, Verifier(context, batch, command, why_not)
    with context.engine.underway.holding(batch):
        foreseen, written, verification = Foreseen(context, plan), Written(None, False, []), None
        batch.complete("validate")
        if command:
            verifier.run_before(plan)
            batch.complete("baseline")
        if plan.edits:
            plan, foreseen = _write(context, batch, plan, foreseen, None if atomic else refused)
            batch.complete("write")
        if plan.edits:
            written = take_in(context, plan, batch.batch_id, reingest=reingest)
            batch.complete("reingest")
        if plan.edits and verify:
            verification = verifier.verdict(plan, foreseen, len(refused))
            batch.complete("verify")
        summary = _summary(foreseen, len(paths), len(refused), verification)
        gaps = [*written.gaps, *foreseen.gaps]
        if verification and verification.verdict == "SAFE":
            gaps += [
                f"{term.term.capitalize()}: {term.count:,}."
                for term in foreseen.review.risk_terms
                if "no test" in term.term
            ]
        answer = BatchApplied(
            summary=summary,
            batch_id=batch.batch_id,
            all_succeeded=not refused,
            files_written=len(plan.edits),
            files_total=len(paths),
            results=_results(context, paths, plan, foreseen, refused),
            status_message=summary,
            reingested=written.reingested,
            verification=verification,
            proactive_insights=foreseen.effects,
            what_is_missing=[gap for gap in gaps if not (command and gap.endswith("so run the tests."))],
        )
        answer = _with_next_step(context, answer, plan, refused)
        ends = [0, *(event.elapsed_ms for event in batch.events)]
        timed = [Phase(event.phase, event.elapsed_ms - start) for event, start in zip(batch.events, ends, strict=False)]
        batch.finish(answer.proof_state, answer.next_call)
    return replace(answer, phases=timed, progress_events=batch.events)


def _command_for(context: Context) -> tuple[Command | None, str]:
    """The command that may run, or why there is none. A request may come from a process that knew no command."""
    command = context.engine.check_command
    if command and context.approved and not context.approved.effect.endswith(_running(command)):
        return None, "the approved request did not name this lab's check command"
    return command, "the owner has set no Lab(check_command=…)"


def _write(
    context: Context, batch: Underway, plan: Plan, foreseen: Foreseen, refused: dict[str, Refusal] | None
) -> tuple[Plan, Foreseen]:
    """Return what was written. With `refused`, a file that fails goes there, and the rest are still one batch."""
    failures = 0
    while plan.edits:
        try:
            write_files(context, plan, batch.batch_id)
            break
        except Refusal as refusal:
            if refused is None or "file_path" not in refusal.details:
                raise
            failures += 1
            refused[refusal.file_path] = refusal
            if failures == _MOST_FAILED_WRITES:
                untried = Refusal("write_failed", f"Not tried, after {failures} others failed.", "", refusal.next_call)
                refused |= {edit.path: untried for edit in plan.edits if edit.path not in refused}
            plan = replace(plan, edits=[edit for edit in plan.edits if edit.path not in refused])
            foreseen = Foreseen(context, plan)
    return plan, foreseen


def _results(
    context: Context, paths: list[str], plan: Plan, foreseen: Foreseen, refused: Mapping[str, Refusal]
) -> list[FileResult]:
    def alone(refusal: Refusal) -> str:
        return refusal.reason.replace(", so nothing was written", "").replace(" Every file is as it was.", "")

    return [
        *(
            FileResult(path, None, 0, 0, "", False, alone(refused[path]), refused[path].code)
            for path in paths
            if path in refused
        ),
        *(FileResult(**asdict(file), success=True) for file in foreseen.files),
        *(FileResult(path, fingerprint(context.roots.resolve(path)), 0, 0, "", True) for path in plan.unchanged),
    ]


def _summary(foreseen: Foreseen, total: int, failed: int, verification: Verification | None) -> str:
    if not foreseen.files:
        why = f"{counted(failed, 'edit')} failed" if failed else "every file has its content already"
        return f"Nothing was written: {why if total else 'edits is empty'}."
    summary = summary_of("Wrote", foreseen)
    if verification and verification.tests_run is not None:
        wrote = summary.partition(f"; {foreseen.effects.in_words()}")[0].removesuffix(".")
        summary = f"{wrote}; {verification.tests_passed:,} of {counted(verification.tests_run, 'test')} passed."
    summary += f" {failed:,} of {counted(total, 'edit')} failed." * bool(failed)
    return f"{verification.verdict}. {summary}" if verification else summary


def _with_next_step(context: Context, answer: BatchApplied, plan: Plan, refused: Mapping[str, Refusal]) -> BatchApplied:
    effects, verification = answer.proactive_insights, answer.verification
    for refusal in refused.values():
        return answer.then(refusal.next_call or call("health"), "See to the file that was not written", "blocked")
    path = next((edit.path for edit in plan.edits), next(iter(plan.unchanged), None))
    answer = after_writing(answer, effects, path)
    if verification and verification.verdict == "SAFE":
        return answer.then(result_call(effects, path), "Read the result", "ready_to_edit")
    if verification and verification.verdict == "BROKEN" and not effects.is_broken:
        for name in verification.after.failing if verification.after else ():
            if (file := name.partition("::")[0]) in context.snapshot.files:
                tests = context.nodes_named(".".join(name.partition("[")[0].split("::")[1:]) or file)
                node = next((n for n in tests if context.snapshot.nodes[n].file_path == file), None)
                step = call("view", file_path=file, limit=120) if node is None else context.read_call(node)
                return answer.then(step, "Read the test that fails", "blocked")
        return replace(answer, proof_state="blocked")
    return answer
