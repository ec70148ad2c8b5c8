"""The edits in a report: their diffs, how they were judged, and which cited code they changed."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from m1nd_lab.documents.secrets import without_secrets
from m1nd_lab.editing.plans import FileDiff
from m1nd_lab.investigation.anchors import Anchor, Anchors
from m1nd_lab.investigation.sharing import Sharing
from m1nd_lab.investigation.trails import Step
from m1nd_lab.source.decoding import Text
from m1nd_lab.source.git import git_bytes
from m1nd_lab.source.unified import MalformedDiff, parse_diff
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Picture
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.editing.apply_batch import BatchApplied
from m1nd_lab.verbs.engine import Engine
from m1nd_lab.views.reports.contents import MOST_EDITS, Change
from m1nd_lab.views.reports.evidence import answers_of
from m1nd_lab.wording import clipped

_CALLS_SEARCHED = 200  # Before a write, for its approval.
_LONGEST_TITLE = 300
_MOST_REASONS = 3


def changes_of(context: Context, writes: Sequence[Step], sharing: Sharing) -> list[Change]:
    """The edits that were written, oldest first. That of an ignored file has no diff."""
    changes = []
    for step, answer in answers_of(context, writes):
        files = _files(answer, sharing)
        if not files or not getattr(answer, "batch_id", None):
            continue
        is_open = all(file.diff for file in files)  # What is said of an ignored file may quote it.
        why = _description(context.engine, step) if is_open else ""
        verification = answer.verification if is_open and isinstance(answer, BatchApplied) else None
        outcome = [*[step.summary] * bool(why), *(verification.reasons[:_MOST_REASONS] if verification else ())]
        title = clipped(sharing.text(why) or step.summary, _LONGEST_TITLE)
        changes.append(Change(step, title, sharing.text(" ".join(outcome)), _was_approved(context.engine, step), files))
    return changes


def _files(answer: Answer, sharing: Sharing) -> list[FileDiff]:
    pictures = [block.data for block in answer.blocks() if isinstance(block, Picture) and block.name == "diff"]
    return [
        FileDiff(
            file.file_path, file.base_hash, file.lines_added, file.lines_removed,
            "" if sharing.is_private(file.file_path) else _shared_diff(file.diff),
        )
        for data in pictures if isinstance(data, Sequence)
        for file in data if file.diff
    ]  # fmt: skip


def _shared_diff(diff: str) -> str:
    """Each line keeps its sign, whatever is withheld."""
    lines = diff.split("\n")
    bodies = without_secrets("\n".join(line[1:] for line in lines), is_code=True).split("\n")
    return "\n".join(line[:1] + body for line, body in zip(lines, bodies, strict=True))


def _description(engine: Engine, step: Step) -> str:
    """The reasons that were given for a write, or for the parts of a batch."""
    event = engine.journal.event(step.seq)
    arguments = (engine.journal.arguments(event) if event else None) or {}
    parts = (part for part in (arguments, *arguments.get("edits", ())) if isinstance(part, dict))
    return " ".join(dict.fromkeys(str(part["description"]) for part in parts if part.get("description")))


def _was_approved(engine: Engine, step: Step) -> bool:
    before = engine.journal.events(since=max(0, step.seq - _CALLS_SEARCHED), limit=_CALLS_SEARCHED)
    asked = (str(event.arguments.get("request_id")) for event in before if event.verb == "approve")
    return any(found[0].result_seq == step.seq for found in map(engine.authority.find, asked) if found)


class BeforeEdits:
    """The files with a report's edits taken back, latest first."""

    def __init__(self, anchors: Anchors, changes: Sequence[Change]) -> None:
        self._anchors = anchors
        self._files = [file for change in reversed(changes[-MOST_EDITS:]) for file in change.files]
        self._versions: dict[str, list[Anchors]] = {}

    def had(self, anchor: Anchor) -> bool:
        """Whether those edits are all that lies between the code as it was cited and as it is."""
        path = anchor.file_path
        if path not in self._versions:
            self._versions[path] = self._taken_back(path)
        return any(version.standing(anchor) == "fresh" for version in self._versions[path])

    def _taken_back(self, path: str) -> list[Anchors]:
        lines, versions = self._anchors.source(path)[1], []
        with suppress(MalformedDiff):
            for file in (file for file in self._files if file.file_path == path):
                if (earlier := parse_diff(file.diff)[0].applied(lines, 1)) is None:
                    break
                lines = earlier
                text = Text("".join(f"{line}\n" for line in lines))
                versions.append(Anchors(self._anchors.snapshot, {path: text}.__getitem__))
        return versions


def any_uncommitted(files: Iterable[Path]) -> bool:
    """Whether one differs from the last commit. `git status` would run the repository's filters."""

    def differs(file: Path) -> bool:
        committed, on_disk = git_bytes(file.parent, "cat-file", "blob", f"HEAD:./{file.name}") or b"", b""
        with suppress(OSError):
            on_disk = file.read_bytes()
        return committed.splitlines() != on_disk.splitlines()

    return any(differs(file) for file in files if not file.is_symlink())
