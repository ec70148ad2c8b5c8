"""Running a command for a lane, within a time limit, and leaving none of its processes behind."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil


def exit_status(
    command: Sequence[str],
    where: Path,
    seconds: float,
    *,
    environment: Mapping[str, str] | None = None,
    given: IO[bytes] | int = subprocess.DEVNULL,
    log: IO[bytes] | int = subprocess.DEVNULL,
) -> int | None:
    """None if the time ran out. No shell reads the command."""
    process = subprocess.Popen(
        command, cwd=where, env=environment, stdin=given, stdout=log, stderr=log, start_new_session=True
    )
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if process.returncode is None:
            with suppress(psutil.Error):
                for child in psutil.Process(process.pid).children(recursive=True):  # Some have sessions of their own.
                    with suppress(psutil.Error):
                        child.kill()
            process.kill()
        if os.name == "posix":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()
