"""The one path by which source files change. A batch ends with all of its files old or all new."""

import errno
import os
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from m1nd_lab.editing.plans import FileEdit, Plan
from m1nd_lab.editing.swapping import Swap
from m1nd_lab.investigation.callers import OWNER, Caller
from m1nd_lab.investigation.journal import Journal, timestamp
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.store.database import Store
from m1nd_lab.store.durable import flush_folder, locked
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

KEPT_BATCHES = 200
_STATE = "writing"  # The setting that says what must be recovered, if its writer is gone.
_UNDOING = "Undoing "
_REMEDIES: dict[int | None, str] = {
    errno.ENAMETOOLONG: "Choose a shorter name",
    **dict.fromkeys((errno.EINVAL, errno.EILSEQ), "Choose a name that this file system allows"),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "Check the free space"),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "Check the folder's permissions"),
}


class Batch(Record, frozen=True):
    """Everything that recovery and undo need. `folders` are those that the batch made."""

    batch_id: str
    time: str
    author: str
    plan: Plan
    folders: list[str]

    def reversed(self) -> Plan:
        edits = [replace(edit, old=edit.new, new=edit.old) for edit in self.plan.edits]
        return Plan(_UNDOING + self.batch_id, edits)

    def remove_empty_folders(self) -> None:
        for folder in sorted(self.folders, reverse=True):
            with suppress(OSError):
                os.rmdir(folder)


class Writer:
    """One batch is written at a time, by all threads and processes that share the lock's folder."""

    def __init__(self, store: Store, journal: Journal, lock_folder: Path) -> None:
        self._store = store
        self._journal = journal
        self._batches = Shelf(store, "batch", Batch)
        self._lock_folder = lock_folder

    @staticmethod
    def new_id() -> str:
        return f"bat_{secrets.token_hex(6)}"

    def find(self, batch_id: str) -> Batch | None:
        return self._batches.get(batch_id)

    def undoing_of(self, batch: Batch) -> Batch | None:
        """The latest batch that took this one back."""
        title = batch.reversed().title
        return next((one for one in reversed(self._batches.all()) if one.plan.title == title), None)

    def undone_ids(self) -> set[str]:
        """The batches that were taken back, by one that is still kept and was not taken back itself."""
        undone: set[str] = set()
        for batch in reversed(self._batches.all()):
            if batch.plan.title.startswith(_UNDOING) and batch.batch_id not in undone:
                undone.add(batch.plan.title.removeprefix(_UNDOING))
        return undone

    def last_wrote(self, caller: Caller, edit: FileEdit) -> bool:
        """Whether the bytes that an edit starts from come from one of the caller's own recent batches."""
        recent = (batch for batch in self._batches.all(latest=10) if batch.author == caller.author)
        return any((own.file, own.new) == (edit.file, edit.old) for batch in recent for own in batch.plan.edits)

    def write(
        self, batch_id: str, caller: Caller, plan: Plan, on_file: Callable[[int], None] = lambda done: None
    ) -> None:
        """Write every edit, or raise `Refusal` with no byte changed. Its `file_path` names the edit at fault."""
        with locked(self._lock_folder):
            self._recover()
            batch = Batch(batch_id, timestamp(time.time()), caller.author, plan, _missing_folders(plan.edits))
            swaps = _swaps(batch)
            for swap in swaps:
                with _blamed_on(swap.edit):
                    require_writable(swap.edit)
            with self._batches.locked():
                self._batches.put(batch_id, batch)
                self._store.set_setting(_STATE, (batch_id, "begun"))
            try:
                for done, swap in enumerate(swaps):
                    on_file(done)
                    with _blamed_on(swap.edit):
                        if not swap.stage():
                            raise modified(swap.edit)
                for swap in swaps:
                    with _blamed_on(swap.edit):
                        if not swap.swap():
                            raise modified(swap.edit)
                _flush(swaps)
                self._store.set_setting(_STATE, (batch_id, "written"))
            except BaseException:
                # Once it is on record as written, recovery would keep whatever a roll-back cut short had left.
                if self._store.setting(_STATE, ("", "ended"))[1] != "written":
                    self._roll_back(batch)
                raise
            self._finish(batch)

    def settled(self) -> str:
        """Wait for a batch that is being written, or recover one whose writer died. Returns what each batch changes."""
        batch_id, stage = self._store.setting(_STATE, ("", "ended"))
        if stage != "ended":
            with locked(self._lock_folder):
                self._recover()
        return f"{batch_id} {stage}"

    def _recover(self) -> None:
        batch_id, stage = self._store.setting(_STATE, ("", "ended"))
        batch = self.find(batch_id) if stage != "ended" else None
        if batch and stage == "written":
            self._finish(batch)
        elif batch:
            edited = self._roll_back(batch)
            summary = f"{batch_id} was cut short, so its files are as they were before it."
            summary += f" Left alone, being edited since: {', '.join(edited[:10])}." * bool(edited)
            self._journal.append(OWNER, "recover", {"batch_id": batch_id}, summary)

    def _roll_back(self, batch: Batch) -> list[str]:
        """Return the paths that someone else has edited. If this fails, the record stays and the next call retries."""
        edited = []
        for swap in _swaps(batch):
            try:
                edited += [] if swap.restore() else [swap.edit.path]
            except OSError as error:
                reason = f"{batch.batch_id} is half written, and {swap.edit.path} cannot be put back: {error.strerror}."
                hint = "Its old content is safe in the store. Mend the cause, and the next call restores it."
                raise Refusal("recovery_failed", reason, hint, call("health")) from error
        for swap in _swaps(batch):
            swap.clean_up()
        _flush(_swaps(batch))
        batch.remove_empty_folders()
        with self._batches.locked():
            if not edited:  # Otherwise the record holds the only copy of what those files were.
                self._batches.delete(batch.batch_id)
            self._store.set_setting(_STATE, (batch.batch_id, "ended"))
        return edited

    def _finish(self, batch: Batch) -> None:
        for swap in _swaps(batch):
            swap.clean_up()
        with suppress(Refusal), self._batches.locked():  # The files are written, whatever the store says now.
            self._batches.trim(KEPT_BATCHES)
            self._store.set_setting(_STATE, (batch.batch_id, "ended"))


def is_as_planned(edit: FileEdit) -> bool:
    return Swap(edit, "").holds(edit.old)


def require_writable(edit: FileEdit) -> None:
    if not is_as_planned(edit):
        raise modified(edit)
    if Swap(edit, "").is_read_only():
        hint = "Make it writable, if it is meant to change."
        step = call("view", file_path=edit.path, limit=40)
        raise Refusal(
            "read_only", f"{edit.path} is read-only, so nothing was written.", hint, step, file_path=edit.path
        )


def modified(edit: FileEdit) -> Refusal:
    step = call("view", file_path=edit.path) if os.path.isfile(edit.file) else call("glob", pattern="**/*", top_k=50)
    reason = f"{edit.path} has changed since this edit was made, so nothing was written."
    return Refusal("source_modified", reason, "Read it again, and redo the edit on that.", step, file_path=edit.path)


@contextmanager
def _blamed_on(edit: FileEdit) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = f"{edit.path} could not be written: {error.strerror}. Every file is as it was."
        hint = f"{_REMEDIES.get(error.errno, 'Check the disk and the folder')}, then send the change again."
        raise Refusal("write_failed", reason, hint, call("health"), file_path=edit.path) from error


def _swaps(batch: Batch) -> list[Swap]:
    return [Swap(edit, f"{batch.batch_id}-{number}") for number, edit in enumerate(batch.plan.edits)]


def _flush(swaps: Sequence[Swap]) -> None:
    for folder in {swap.file.parent for swap in swaps}:
        with suppress(OSError):  # Not every file system can.
            flush_folder(folder)


def _missing_folders(edits: Sequence[FileEdit]) -> list[str]:
    return sorted({str(folder) for edit in edits for folder in Path(edit.file).parents if not os.path.lexists(folder)})
