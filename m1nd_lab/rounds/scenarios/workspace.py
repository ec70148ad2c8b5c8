"""A copy of a corpus that a lane may change, and that is put back for the next."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from m1nd_lab.refusal import Refusal
from m1nd_lab.rounds.scenarios.scenario import Corpus
from m1nd_lab.source.decoding import digest

_NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"}
_IDENTITY = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0")
# With these, `git grep -p` and `git diff` name the method around a line.
_ATTRIBUTES = "*.py diff=python\n*.java diff=java\n*.go diff=golang\n*.rs diff=rust\n*.rb diff=ruby\n"


class Workspace:
    def __init__(self, corpus: Corpus, folder: Path, downloads: Path) -> None:
        self.folder = folder
        if corpus.repository:
            source = os.path.abspath(os.path.expanduser(corpus.repository))
            _run(["git", "clone", "--quiet", "--no-checkout", "--", source, str(folder)], corpus)
            self.git("checkout", "--quiet", "--detach", f"{corpus.commit}^{{commit}}", must_work=True)
        else:
            _unpack(_archive(corpus, downloads), folder)
            self.git("init", "--quiet", "--initial-branch=main", must_work=True)
            self.commit(corpus.name)
        (folder / ".git/info").mkdir(exist_ok=True)
        (folder / ".git/info/attributes").write_text(_ATTRIBUTES)
        self._start = self.git("rev-parse", "HEAD").strip()

    def git(self, *arguments: str, must_work: bool = False) -> str:
        """What a terminal would show, errors too."""
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _NO_SETTINGS
        command = ["git", "-C", str(self.folder), *_IDENTITY, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", env=environment)
        if must_work and done.returncode:
            raise Refusal("invalid_params", f"git {arguments[0]} failed: {done.stderr.strip()}", "Mend the scenario.")
        return done.stdout + done.stderr

    def commit(self, message: str) -> None:
        self.git("add", "--all", must_work=True)
        self.git("commit", "--quiet", "--allow-empty", f"--message={message}", must_work=True)

    def reset(self) -> None:
        self.git("reset", "--quiet", "--hard", self._start, must_work=True)
        self.git("clean", "--quiet", "-fd", must_work=True)

    def file(self, path: str) -> Path:
        file = (self.folder / path).resolve()
        if not file.is_relative_to(self.folder) or ".git" in file.relative_to(self.folder).parts:
            raise Refusal("outside_root", f"{path!r} is no file of the corpus.", "Mend the scenario.")
        return file


def _archive(corpus: Corpus, downloads: Path) -> Path:
    file = downloads / f"{corpus.sha256}.tar.gz"
    if not file.exists():
        downloads.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=downloads) as scratch:
            into = Path(scratch, "into")
            into.mkdir()
            if corpus.pypi:
                # With a hash, pip checks the archive before it runs any of its build code.
                (wanted := Path(scratch, "wanted.txt")).write_text(f"{corpus.pypi} --hash=sha256:{corpus.sha256}\n")
                only_source = f"--no-binary={corpus.pypi.partition('=')[0]}"
                pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", only_source]
                _run([*pip, "--requirement", str(wanted), "--dest", str(into)], corpus)
            else:
                _run(["npm", "pack", "--silent", "--ignore-scripts", f"--pack-destination={into}", corpus.name], corpus)
            next(into.iterdir()).replace(file)
    if digest(file.read_bytes()) != corpus.sha256:
        file.unlink()
        raise Refusal("unreadable", f"The archive of {corpus.name} is not the pinned one.", "Check its sha256.")
    return file


def _unpack(archive: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, tarfile.open(archive) as opened:
        opened.extractall(scratch, filter="data")
        shutil.move(next(Path(scratch).iterdir()), folder)


def _run(command: list[str], corpus: Corpus) -> None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        cause = done.returncode and (done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}")
    except OSError:
        cause = f"{command[0]} is not installed"
    if cause:
        raise Refusal(
            "unreadable", f"{corpus.name} cannot be fetched: {cause}", "Mend that, or choose others with --only."
        )
