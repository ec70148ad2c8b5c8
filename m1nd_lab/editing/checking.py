"""Running the owner's check command, so that nothing of it outlives the run."""

import os
import re
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Literal

from m1nd_lab.editing.runner_reports import report_in
from m1nd_lab.refusal import Refusal
from m1nd_lab.store.record import Record

Command = str | Sequence[str]
Outcome = Literal["passed", "failed", "timed out", "interrupted", "did not start"]

CHECK_SECONDS = 600
_KEPT_BYTES = 4 * 1024**2
_SHOWN_LINES, _SHOWN_CHARACTERS = 30, 2000
_TICK_SECONDS = 0.2
_SHELL_COULD_NOT_START = (126, 127)
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class CheckRun(Record, frozen=True):
    """`output` is the end of what it printed. The counts are null unless a known runner reported them."""

    outcome: Outcome
    exit_code: int | None
    seconds: float
    output: str
    tests_passed: int | None = None
    tests_failed: int | None = None
    failing: list[str] = []


def checked_command(given: object) -> Command | None:
    if given is None or (isinstance(given, str) and given.strip() and "\0" not in given):
        return given
    words = [os.fspath(w) if isinstance(w, Path) else w for w in given] if isinstance(given, list | tuple) else []
    if not (words and words[0] and all(isinstance(word, str) and "\0" not in word for word in words)):
        hint = "Pass a shell command such as 'pytest -q', or a list such as ['pytest', '-q']."
        raise Refusal("invalid_params", f"check_command cannot be {repr(given)[:60]}.", hint)
    return words


def spelled_out(command: Command) -> str:
    return command if isinstance(command, str) else shlex.join(command)


def run_check(command: Command, folder: Path, goes_on: Callable[[float], bool]) -> CheckRun:
    """A string runs in the shell. `goes_on` hears the seconds so far, and stops the run by returning False."""
    started = time.monotonic()
    try:
        process = subprocess.Popen(
            command, shell=isinstance(command, str), cwd=folder, start_new_session=True, bufsize=0,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )  # fmt: skip
    except OSError as error:
        return CheckRun("did not start", None, 0, f"{error.filename}: {error.strerror}")
    printed = bytearray()
    reader = threading.Thread(target=_keep_end, args=(process.stdout, printed), daemon=True)
    try:
        with _ended_with_this_process(process.pid):
            reader.start()
            outcome = _wait(process, started, goes_on)
    finally:
        _end_group(process)
    reader.join(2)  # A daemon that left the group may hold the pipe open.
    text = _COLOURS.sub("", bytes(printed).decode(errors="replace")).replace("\r\n", "\n")
    end = "\n".join(text.rstrip()[-_SHOWN_CHARACTERS:].split("\n")[-_SHOWN_LINES:])
    seconds = round(time.monotonic() - started, 1)
    if outcome in ("timed out", "interrupted"):
        return CheckRun(outcome, None, seconds, end)
    if isinstance(command, str) and process.returncode in _SHELL_COULD_NOT_START:
        outcome = "did not start"
    report = report_in(text) if len(printed) < _KEPT_BYTES else None  # Counts from a part would be too low.
    return CheckRun(outcome, process.returncode, seconds, end, *(report or (None, None, [])))


def outlast_timestamps(files: Sequence[str]) -> None:
    """Python tells a changed source by its size and its second, so the next write must fall in a later second."""
    now = time.time()
    if any(os.path.isfile(file) and int(os.path.getmtime(file)) == int(now) for file in files):
        time.sleep(1.02 - now % 1)  # File times lag the clock by a few milliseconds.


def _wait(process: "subprocess.Popen[bytes]", started: float, goes_on: Callable[[float], bool]) -> Outcome:
    try:
        while (seconds := time.monotonic() - started) < CHECK_SECONDS:
            if not goes_on(seconds):
                return "interrupted"
            with suppress(subprocess.TimeoutExpired):
                return "failed" if process.wait(_TICK_SECONDS) else "passed"
    except KeyboardInterrupt:
        return "interrupted"
    return "timed out"


def _keep_end(stream: IO[bytes], kept: bytearray) -> None:
    with stream:
        while chunk := stream.read(65536):
            kept += chunk
            del kept[:-_KEPT_BYTES]


@contextmanager
def _ended_with_this_process(group: int) -> Iterator[None]:
    """A kernel that is killed cleans nothing up, but its pipes close, and a small shell waits for that."""
    if os.name != "posix":
        yield
        return
    script = ["/bin/sh", "-c", 'read _ || kill -s KILL -- "-$0"', str(group)]
    with subprocess.Popen(script, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True) as guard:
        try:
            yield
        finally:
            guard.kill()


def _end_group(process: "subprocess.Popen[bytes]") -> None:
    if os.name == "posix":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    else:
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    process.wait()
