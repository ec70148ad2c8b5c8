"""Asking git about a work tree, without letting the repository's settings run anything."""

import os
import subprocess
from pathlib import Path

_TIMEOUT_SECONDS = 60
# A git hook that starts us would otherwise point every call at its own repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def run_git(folder: Path, *arguments: str) -> str | None:
    """Return git's output, or None if git is absent, fails, or `folder` is in no repository."""
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else os.fsdecode(done.stdout)


def ignored_entries(folder: Path) -> frozenset[str] | None:
    """The untracked files and folders that git ignores below `folder`, or None if git has no say there."""
    if run_git(folder, "check-ignore", "--quiet", ".") is not None and not (folder / ".git").exists():
        return None  # An enclosing repository ignores the very folder that the user chose.
    listing = run_git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return None if listing is None else frozenset(entry.rstrip("/") for entry in listing.split("\0") if entry)


def rule_folders(folder: Path) -> list[Path]:
    """The folders of git's own whose files decide what is ignored: the index and `info/exclude`."""
    answer = run_git(folder, "rev-parse", "--git-path", "index", "--git-path", "info/exclude") or ""
    return [parent for line in answer.splitlines() if (parent := (folder / line).parent).is_dir()]


def head_of(folder: Path) -> tuple[str | None, str | None] | None:
    """The branch and commit that are checked out, or None outside a repository."""
    if run_git(folder, "rev-parse", "--git-dir") is None:
        return None
    branch = run_git(folder, "symbolic-ref", "--quiet", "--short", "HEAD")
    commit = run_git(folder, "rev-parse", "--quiet", "--verify", "HEAD")
    return branch and branch.strip(), commit and commit.strip()
