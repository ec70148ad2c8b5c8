"""Running a command for the benchmark, with its time and the memory of all its processes."""

import os
import shlex
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 0.1  # Reading PSS walks page tables, and more often would slow what is measured.
_OFFLINE = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",
}


@dataclass
class Run:
    seconds: float = 0
    output: str = ""
    rss: int = 0  # Peaks of the sum over processes, in bytes.
    pss: int = 0  # Stays 0 where the system does not report it.


class CommandFailed(Exception):
    pass


def run(command: Sequence[str], folder: Path, environment: Mapping[str, str], *, sample: bool = False) -> Run:
    result, done = Run(), threading.Event()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=errors
        ) as process:
            sampler = threading.Thread(target=_sample, args=(process.pid, result, done), daemon=True)
            if sample:
                sampler.start()
            process.wait()
            result.seconds = time.perf_counter() - start
        done.set()
        output.seek(0)
        errors.seek(0)
        result.output = output.read().decode(errors="replace")
        if process.returncode:
            said = (errors.read().decode(errors="replace") or result.output).strip()[-2000:]
            raise CommandFailed(f"{said}\n({shlex.join(command)} exited with status {process.returncode})")
    return result


def _sample(pid: int, peak: Run, done: threading.Event) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        while not done.is_set():
            rss = pss = 0
            for process in (parent, *parent.children(recursive=True)):
                with suppress(psutil.Error):
                    memory = process.memory_full_info() if psutil.LINUX else process.memory_info()
                    rss, pss = rss + memory.rss, pss + getattr(memory, "pss", 0)
            peak.rss, peak.pss = max(peak.rss, rss), max(peak.pss, pss)
            done.wait(_SAMPLE_SECONDS)


class CodeGraph:
    """The peer, with a scratch home, its telemetry, downloads and daemon off, and no network if that can be had."""

    def __init__(self, program: str, home: Path) -> None:
        home.mkdir()
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "GIT_"))}
        self._environment = inherited | _OFFLINE | {"HOME": str(home)}
        self.is_isolated = bool(shutil.which("unshare")) and not (
            subprocess.run(["unshare", "-n", "true"], capture_output=True).returncode
        )
        self._command = [*(["unshare", "-n"] if self.is_isolated else []), os.path.abspath(program)]

    def run(self, folder: Path, *arguments: str, sample: bool = False) -> Run:
        return run([*self._command, *arguments], folder, self._environment, sample=sample)
