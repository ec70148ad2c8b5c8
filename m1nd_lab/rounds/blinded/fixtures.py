"""Fetching a round's repositories, holding them to their lock, and seeding a copy that shows no trace of it."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from m1nd_lab.refusal import Refusal
from m1nd_lab.rounds.blinded.key import SAMPLE, SAMPLE_FOLDER, Defect, Fixture, Key, is_url
from m1nd_lab.rounds.blinded.layout import RoundFolder
from m1nd_lab.rounds.blinded.records import read, write
from m1nd_lab.source.git import GIT_REDIRECTS, run_git

_MOMENT = 1_700_000_000  # Of every file and commit, so that no date tells which files were seeded.
_SIGNATURE = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "import"), ("EMAIL", "import@localhost"), ("DATE", f"{_MOMENT} +0000"))
}
_SETTINGS = (f"core.hooksPath={os.devnull}", "commit.gpgSign=false", "core.logAllRefUpdates=false", "gc.auto=0")


def fetch_fixtures(folder: RoundFolder) -> dict[str, str]:
    """Fetch each fixture that is missing or off its lock, and lock those that are new. Returns their commits."""
    lock = folder.lock()
    for fixture in folder.key().fixtures:
        place, locked = folder.fixture(fixture.name), lock.commits.get(fixture.name)
        if locked and not departure(place, locked):
            continue
        place.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=place.parent) as scratch:
            commit = _fetch(fixture, locked, Path(scratch, "fetched"))
            if locked not in (None, commit):
                reason = f"{fixture.source} has changed since it was locked at {locked[:12]}."
                raise Refusal("fixture_off_lock", reason, "Restore it, or start a new round.")
            shutil.rmtree(place, ignore_errors=True)
            Path(scratch, "fetched").rename(place)
        lock = replace(lock, commits=lock.commits | {fixture.name: commit})
        write(folder.lock_file, lock)
    return lock.commits


def off_lock(folder: RoundFolder) -> Iterator[str]:
    commits = folder.lock().commits
    for name in (fixture.name for fixture in folder.key().fixtures):
        if name not in commits:
            yield f"The fixture {name} has not been fetched."
        elif how := departure(folder.fixture(name), commits[name]):
            yield f"The fixture {name} is off its lock: {how}."


def departure(repository: Path, commit: str) -> str | None:
    """How a checkout differs from this commit, if it does."""
    head = head_commit(repository)
    if head != commit:
        return f"it is at {head[:12]}, not {commit[:12]}" if head else "it is missing"
    return "it has uncommitted changes" if run_git(repository, "status", "--porcelain") != "" else None


def head_commit(repository: Path) -> str | None:
    head = run_git(repository, "rev-parse", "HEAD") if (repository / ".git").exists() else None
    return head and head.strip()


def build_workspace(folder: RoundFolder, key: Key, workspace: Path) -> tuple[list[Defect], dict[str, str]]:
    """Seed the fixtures' files, and give each a history of one commit. Returns the located defects and the commits."""
    for fixture in key.fixtures:
        _copy_tracked(folder.fixture(fixture.name), workspace / key.folder_of(fixture))
        plant(workspace / key.folder_of(fixture), fixture.seeded_files)
    for defect in key.defects:
        _seed(workspace, defect)
    defects = [_located(workspace, defect) for defect in key.defects]
    return defects, {fixture.name: _commit_all(workspace / key.folder_of(fixture)) for fixture in key.fixtures}


def plant(root: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())


def _fetch(fixture: Fixture, locked: str | None, place: Path) -> str:
    source = Path(fixture.source)
    if fixture.source == SAMPLE:
        plant(place, read(SAMPLE_FOLDER / "project.toml", dict[str, str]))
        return _commit_all(place)
    if is_url(fixture.source) or (source / ".git").exists() or (source / "objects/pack").is_dir():
        _git(place.parent, "clone", "--quiet", "--no-checkout", "--", fixture.source, str(place))
        wanted = locked or fixture.commit
        names = (f"{name}^{{commit}}" for name in (wanted, f"origin/{wanted}"))
        found = (run_git(place, "rev-parse", "--verify", "--end-of-options", name) for name in names)
        if not (commit := next(filter(None, found), "").strip()):
            raise Refusal("fixture_unavailable", f"{fixture.source} has no commit {wanted}.", "Name one that it has.")
        _git(place, "checkout", "--quiet", "--detach", commit)
        return commit
    if not source.is_dir() or place.is_relative_to(source):
        cause = "holds the round itself" if source.is_dir() else "is not a folder"
        raise Refusal("fixture_unavailable", f"{source} {cause}.", "Give a git URL, or a folder apart from the round.")
    shutil.copytree(source, place, symlinks=True, ignore=shutil.ignore_patterns(".git", "__pycache__"))
    return _commit_all(place, even_ignored=False)


def _copy_tracked(repository: Path, target: Path) -> None:
    """Without submodules, and without links that lead out of the repository."""
    target.mkdir(parents=True, exist_ok=True)
    for path in filter(None, _git(repository, "ls-files", "-z").split("\0")):
        file = repository / path
        is_inner_link = file.is_symlink() and Path(os.path.realpath(file)).is_relative_to(repository)
        if is_inner_link or (file.is_file() and not file.is_symlink()):
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target / path, follow_symlinks=False)


def _seed(workspace: Path, defect: Defect) -> None:
    file = workspace / defect.file
    if not file.is_file():
        raise _unplantable(defect, f"there is no file {defect.file}")
    if defect.find:
        data = file.read_bytes()
        if (count := data.count(_as_in(data, defect.find))) != 1:
            raise _unplantable(defect, f"its find text is in {defect.file} {count} times, not once")
        file.write_bytes(data.replace(_as_in(data, defect.find), _as_in(data, defect.replace)))


def _located(workspace: Path, defect: Defect) -> Defect:
    """Lines are counted once every defect is in, since one may move another."""
    data = (workspace / defect.file).read_bytes()
    if defect.lines:
        if defect.lines[1] > len(data.splitlines()):
            raise _unplantable(defect, f"{defect.file} has no line {defect.lines[1]}")
        return defect
    planted = _as_in(data, defect.replace)
    if not planted or data.count(planted) != 1:
        raise _unplantable(defect, "its replace text does not mark one place, so add a neighbouring line or give lines")
    first = data[: data.index(planted)].count(b"\n") + 1
    return replace(defect, lines=(first, first + planted.rstrip().count(b"\n")))


def _as_in(data: bytes, text: str) -> bytes:
    return text.replace("\r\n", "\n").replace("\n", "\r\n" if b"\r\n" in data else "\n").encode()


def _unplantable(defect: Defect, cause: str) -> Refusal:
    return Refusal("invalid_params", f"The defect {defect.id} cannot be placed: {cause}.", "Mend the answer key.")


def _commit_all(root: Path, *, even_ignored: bool = True) -> str:
    for path in root.rglob("*"):
        if not path.is_symlink():
            os.utime(path, (_MOMENT, _MOMENT))
    _git(root, "init", "--quiet", "--template=", "--initial-branch=main")
    _git(root, "add", "--all", *["--force"] * even_ignored)
    _git(root, "commit", "--quiet", "--allow-empty", "--message", "Import the project")
    return _git(root, "rev-parse", "HEAD").strip()


def _git(where: Path, *arguments: str) -> str:
    """Unlike `run_git`, this may write, may take long, and refuses with git's own words."""
    environment = {name: value for name, value in os.environ.items() if name not in GIT_REDIRECTS} | _SIGNATURE
    command = ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]
    try:
        done = subprocess.run(command, cwd=where, env=environment, capture_output=True, stdin=subprocess.DEVNULL)
    except OSError as error:
        raise Refusal("fixture_unavailable", f"git cannot be run: {error.strerror}.", "Install git.") from None
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())
        raise Refusal("fixture_unavailable", f"git {arguments[0]} failed: {said}", "Check the fixture's source.")
    return os.fsdecode(done.stdout)
