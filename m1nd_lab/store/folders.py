"""Where state lives: outside the repository, in the user's data folder."""

import hashlib
import os
import re
import stat
import tempfile
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from m1nd_lab.refusal import Refusal


@dataclass(frozen=True)
class StateFolder:
    """The state of every project: `projects/` is precious, `cache/` and `run/` are disposable."""

    path: Path

    @classmethod
    def open(cls, chosen: str | os.PathLike[str] | None = None) -> "StateFolder":
        given = chosen or os.environ.get("M1ND_STATE_DIR") or default_state_path()
        folder = cls(Path(given).expanduser().resolve())
        try:
            with tempfile.TemporaryFile(dir=folder.run):
                return folder
        except OSError as error:
            raise Refusal(
                "state_unavailable",
                f"The state folder {folder.path} cannot be written: {error.strerror}.",
                "Pass state_dir=, or set M1ND_STATE_DIR, to a folder that you can write.",
            ) from None

    @property
    def cache(self) -> Path:
        return self._private("cache")

    @property
    def run(self) -> Path:
        """Files that mean something only while a process lives."""
        return self._private("run")

    def project(self, root: Path | None) -> Path:
        folder = self._private("projects") / project_key(root)
        folder.mkdir(exist_ok=True)
        return folder

    def _private(self, name: str) -> Path:
        folder = self.path / name
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder


def default_state_path() -> Path:
    return platformdirs.user_data_path("m1nd-lab", appauthor=False).resolve()


def project_key(root: Path | None) -> str:
    """A folder name that people can recognise and no two roots share."""
    if root is None:
        return "unbound"
    name = re.sub(r"[^A-Za-z0-9_.-]+", "-", root.name).strip(".-")[:40] or "root"
    return f"{name}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:12]}"


def write_over(path: Path, data: bytes) -> None:
    """Replace a file of the user's whole or not at all, through a link and with the mode that it had."""
    real = Path(os.path.realpath(path))
    write_atomically(real, data, stat.S_IMODE(real.stat().st_mode) if real.exists() else 0o644)


def write_atomically(path: Path, data: bytes, mode: int = 0o600, *, flush: bool = True) -> None:
    """Replace a file so that readers see the old content or the new, never a part.

    Without `flush`, a power cut may leave it empty.
    """
    descriptor, staged = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name[:50]}.")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(data)
            if flush:
                stream.flush()
                os.fsync(descriptor)
        os.chmod(staged, mode)
        os.replace(staged, path)
    except BaseException:
        Path(staged).unlink(missing_ok=True)
        raise
