"""Which files a project disowns: by git's verdict where there is a repository, else by its `.gitignore` files."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from m1nd_lab.refusal import Refusal
from m1nd_lab.source.decoding import Unreadable, decode
from m1nd_lab.source.git import ignored_entries

VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj"})


@dataclass(frozen=True)
class IgnoreRules:
    """The rules in force in one folder. Paths are relative to the root, and prefixes end with a slash."""

    by_git: frozenset[str] | None = None
    specs: tuple[tuple[str, GitIgnoreSpec], ...] = ()

    def entering(self, folder: Path, prefix: str, *, has_git: bool, has_gitignore: bool) -> "IgnoreRules":
        """The rules for a folder just below. A submodule or nested repository answers for itself."""
        if (has_git or not prefix) and (entries := ignored_entries(folder)) is not None:
            return IgnoreRules(by_git=frozenset(prefix + entry for entry in entries))
        if has_gitignore and (self.by_git is None or has_git):
            return IgnoreRules(specs=(*self.specs, (prefix, _read_spec(folder / ".gitignore"))))
        return self

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        if self.by_git is not None:
            return path in self.by_git
        for prefix, spec in reversed(self.specs):
            verdict = spec.check_file(path[len(prefix) :] + "/" * is_folder).include
            if verdict is not None:
                return verdict
        return False


def is_ignored(root: Path, path: str) -> bool:
    """Whether the project ignores this path, or it belongs to version control."""
    rules, prefix = IgnoreRules(), ""
    for name in path.split("/"):
        folder = root / prefix
        has_git, has_gitignore = (folder / ".git").exists(), (folder / ".gitignore").is_file()
        rules = rules.entering(folder, prefix, has_git=has_git, has_gitignore=has_gitignore)
        if name.lower() in VERSION_CONTROL or rules.ignores(prefix + name, is_folder=(folder / name).is_dir()):
            return True
        if (folder / name).exists() and name not in os.listdir(folder):
            return True  # Another spelling of some file, on a disk that ignores case. No rule would match it.
        prefix += f"{name}/"
    return False


def checked_patterns(patterns: Sequence[str]) -> tuple[str, ...]:
    for pattern in patterns:
        if not _is_valid(pattern):
            hint = "Write it as in .gitignore, such as 'docs/' or '*.min.js'."
            raise Refusal("invalid_params", f"The exclude pattern {pattern!r} is malformed.", hint)
    return tuple(patterns)


def _read_spec(file: Path) -> GitIgnoreSpec:
    lines = []
    with suppress(OSError, Unreadable):
        lines = decode(file.read_bytes()).lines()
    return GitIgnoreSpec.from_lines(line for line in lines if _is_valid(line))


def _is_valid(line: str) -> bool:
    """Git passes over a malformed pattern, and pathspec raises."""
    try:
        GitIgnoreSpec.from_lines([line], backend="simple")
    except ValueError:
        return False
    return True
