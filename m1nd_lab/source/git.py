"""Asking git about a work tree, without letting the repository's settings run anything."""

import os
import subprocess
from pathlib import Path

_TIMEOUT_SECONDS = 60
# A git hook that starts us would otherwise point every call at its own repository.
GIT_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_RUN_NOTHING = ("-c", "core.fsmonitor=false", "-c", "log.showSignature=false")


def run_git(folder: Path, *arguments: str) -> str | None:
    """Return git's output, or None if git is absent, fails, or `folder` is in no repository."""
    output = git_bytes(folder, *arguments)
    return None if output is None else os.fsdecode(output)


def git_bytes(folder: Path, *arguments: str, given: bytes = b"") -> bytes | None:
    """Like `run_git`, with `given` as git's input."""
    environment = {name: value for name, value in os.environ.items() if name not in GIT_REDIRECTS}
    environment["GIT_NO_LAZY_FETCH"] = "1"  # A partial clone would go to the network for what it lacks.
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *_RUN_NOTHING, "-C", folder, *arguments],
            input=given,
            capture_output=True,
            env=environment,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout


def ignored_entries(folder: Path) -> frozenset[str] | None:
    """The untracked files and folders that git ignores below `folder`, or None if git has no say there."""
    if _is_disowned(folder):
        return None
    listing = run_git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return None if listing is None else frozenset(entry.rstrip("/") for entry in listing.split("\0") if entry)


def _is_disowned(folder: Path) -> bool:
    """Whether an enclosing repository ignores the very folder that the user chose, such as a package in `.venv`."""
    return not (folder / ".git").exists() and run_git(folder, "check-ignore", "--quiet", ".") is not None


def personal_excludes(folder: Path) -> Path:
    """The file of patterns that the user has git ignore everywhere. It need not exist."""
    if configured := (run_git(folder, "config", "--path", "--get", "core.excludesFile") or "").rstrip("\n"):
        return folder / configured
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")


def rule_files(folder: Path) -> list[Path]:
    """The files outside a folder's own tree that decide what is ignored in it. They need not exist."""
    asked = ("--show-cdup", "--git-path", "index", "--git-path", "info/exclude")
    way_up, *own = (run_git(folder, "rev-parse", *asked) or "\n").splitlines()
    above = [parent / ".gitignore" for parent in folder.parents[: way_up.count("../")]]
    return [personal_excludes(folder), *above, *(folder / line for line in own)]


def is_second_checkout(folder: Path) -> bool:
    """Whether a folder is a linked worktree of the very repository that it lies in."""
    if not os.path.isfile(folder / ".git"):
        return False
    own = _shared_folder(folder)
    return own is not None and own == _shared_folder(folder.parent)


def submodule_paths(folder: Path) -> list[str]:
    """The paths that a folder's `.gitmodules` names."""
    found = run_git(folder, "config", "--null", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    return [entry.partition("\n")[2].rstrip("/") for entry in (found or "").split("\0") if entry]


def _shared_folder(folder: Path) -> str | None:
    answer = run_git(folder, "rev-parse", "--git-common-dir")
    return answer and os.path.realpath(folder / answer.rstrip("\n"))


def head_of(folder: Path) -> tuple[str | None, str | None] | None:
    """The branch and commit that are checked out, or None if the folder is no part of a repository."""
    if run_git(folder, "rev-parse", "--git-dir") is None or _is_disowned(folder):
        return None
    branch = run_git(folder, "symbolic-ref", "--quiet", "--short", "HEAD")
    commit = run_git(folder, "rev-parse", "--quiet", "--verify", "HEAD")
    return branch and branch.strip(), commit and commit.strip()
