"""Replacing one file so that it can be put back: stage the new bytes beside it, keep the old by a link, then rename."""

import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from m1nd_lab.editing.plans import FileEdit, bytes_now
from m1nd_lab.source.decoding import Unreadable


@dataclass(frozen=True)
class Swap:
    """`name` is the same in every process, so that another can finish what a killed one began."""

    edit: FileEdit
    name: str

    @property
    def file(self) -> Path:
        return Path(self.edit.file)

    def holds(self, data: bytes | None) -> bool:
        """Whether the path still leads to this file, with these bytes."""
        return os.path.realpath(self.file) == self.edit.file and _holds(self.file, data)

    def is_read_only(self) -> bool:
        """By its mode too, since root may write anything and a rename needs only the folder."""
        return self.edit.old is not None and not (self.file.stat().st_mode & 0o222 and os.access(self.file, os.W_OK))

    def stage(self) -> bool:
        """False if the path has come to lead elsewhere, where not even a staging file may go."""
        if os.path.realpath(self.file) != self.edit.file:
            return False
        if self.edit.new is not None:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            self._write(self._staged, self.edit.new)
        if self.edit.old is not None:
            try:
                os.link(self.file, self._kept)
            except OSError:  # Some file systems have no hard links.
                self._write(self._kept, self.edit.old)
        return True

    def swap(self) -> bool:
        """False if someone else has written to the file since it was read."""
        if not self.holds(self.edit.old):
            return False
        if self.edit.new is None:
            self.file.unlink()
        elif self.edit.old is None:
            return self._create()
        else:
            os.replace(self._staged, self.file)
        # The kept link shows a write that came between the check and the rename.
        return self.edit.old is None or _holds(self._kept, self.edit.old)

    def restore(self) -> bool:
        """Put the old bytes back if the new ones are there. False if it holds neither, and so is someone's work."""
        if not self.holds(self.edit.new):
            return self.holds(self.edit.old)
        if self.edit.old is None:
            if self._staged.exists() and not self._staged.samefile(self.file):
                return False  # Someone else made it, with the same bytes.
            self.file.unlink()
            return True
        is_kept = self._kept.exists()
        if not is_kept:
            self._staged.unlink(missing_ok=True)
            self._write(self._staged, self.edit.old)
        os.replace(self._kept if is_kept else self._staged, self.file)
        return True

    def clean_up(self) -> None:
        for file in (self._staged, self._kept):
            with suppress(OSError):
                file.unlink()

    def _create(self) -> bool:
        """Unlike a rename, a link never replaces a file that has just appeared."""
        try:
            os.link(self._staged, self.file)
        except FileExistsError:
            return False
        except OSError:
            os.replace(self._staged, self.file)
        return True

    @property
    def _staged(self) -> Path:
        return self.file.with_name(f".m1nd-{self.name}.new")

    @property
    def _kept(self) -> Path:
        return self.file.with_name(f".m1nd-{self.name}.old")

    def _write(self, target: Path, data: bytes) -> None:
        """With the permissions, owner and extended attributes of the file, if it exists."""
        status = self.file.stat() if self.file.exists() else None
        with open(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if status else 0o666), "wb") as stream:
            stream.write(data)
            stream.flush()
            if status:
                with suppress(OSError, AttributeError):  # Only root may give a file away.
                    os.chown(target, status.st_uid, status.st_gid)
                with suppress(OSError):
                    shutil.copystat(self.file, target)
                os.chmod(target, stat.S_IMODE(status.st_mode))
                os.utime(target)
            elif self.edit.mode is not None:
                os.chmod(target, self.edit.mode)
            os.fsync(stream.fileno())


def _holds(file: Path, data: bytes | None) -> bool:
    try:
        return bytes_now(file) == data
    except Unreadable:
        return False
