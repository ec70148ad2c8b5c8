"""Which files a project disowns: by git's verdict where there is a repository, else by its `.gitignore` files."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from m1nd_lab.refusal import Refusal
from m1nd_lab.source.decoding import Unreadable, decode
from m1nd_lab.source.git import ignored_entries, personal_excludes
from m1nd_lab.source.spelling import composed

VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj"})
_END = "\0"  # No name holds it.


class _Patterns:
    """One ignore file, read as git does: the last pattern that matches the entry itself decides.

    `pathspec` also matches all that lies below a match, and `a/**` as if it were `a/`. Either would defeat a `!`.
    """

    def __init__(self, lines: Iterable[str]) -> None:
        self._rules = [rule for line in lines if (rule := _compiled(composed(line)))][::-1]

    def verdict(self, path: str, *, is_folder: bool) -> bool | None:
        for pattern, ignores, folders_only in self._rules:
            if (is_folder or not folders_only) and pattern.search(path + _END):
                return ignores
        return None


@dataclass(frozen=True)
class IgnoreRules:
    """The rules in force in one folder. Paths are relative to the root, and prefixes end with a slash."""

    by_git: frozenset[str] = frozenset()
    files: tuple[tuple[str, _Patterns], ...] = ()  # Empty where git has the only say.
    # Git also lists a folder that no rule names, while all in it is ignored. Its next file may well not be.
    wholly_ignored: frozenset[str] = frozenset()

    def entering(self, folder: Path, prefix: str, *, has_git: bool, has_gitignore: bool) -> "IgnoreRules":
        """The rules for a folder just below. A submodule or nested repository answers for itself."""
        rules = self
        if has_git or not prefix:
            if (entries := ignored_entries(folder)) is not None:
                # On macOS git composes names, whatever the disk lists.
                listed = frozenset(composed(prefix + entry) for entry in entries)
                folders = listed & {entry.rpartition("/")[0] for entry in listed}
                return IgnoreRules(by_git=listed - folders, wholly_ignored=folders)
            # Git is missing or refuses the repository, or there is none.
            shared = (personal_excludes(folder), folder / ".git/info/exclude")
            rules = IgnoreRules(self.by_git, (*self.files, *((composed(prefix), _read(file)) for file in shared)))
        if has_gitignore and rules.files:
            return IgnoreRules(rules.by_git, (*rules.files, (composed(prefix), _read(folder / ".gitignore"))))
        return rules

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        """For an entry of a folder that is not itself ignored."""
        path = composed(path)
        if path in self.by_git:
            return True
        for prefix, patterns in reversed(self.files):
            verdict = patterns.verdict(path[len(prefix) :], is_folder=is_folder)
            if verdict is not None:
                return verdict
        return False


def matcher_of(lines: Sequence[str]) -> Callable[[str], bool]:
    """A test of whether these patterns leave out a path or a folder above it. A folder's path ends with a slash."""
    patterns = _Patterns(lines)

    def matches(path: str) -> bool:
        path = composed(path)
        folders = (path[: slash.start()] for slash in re.finditer("/", path))
        return any(patterns.verdict(folder, is_folder=True) for folder in folders) or (
            not path.endswith("/") and bool(patterns.verdict(path, is_folder=False))
        )

    return matches


def is_ignored(root: Path, path: str) -> bool:
    """Whether the project ignores this path or all that lies in it, or it belongs to version control."""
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
    return composed(path) in rules.wholly_ignored


def checked_patterns(patterns: Sequence[str]) -> tuple[str, ...]:
    for pattern in patterns:
        try:
            GitIgnoreSpecPattern(pattern)
        except (ValueError, re.error):
            hint = "Write it as in .gitignore, such as 'docs/' or '*.min.js'."
            raise Refusal("invalid_params", f"The exclude pattern {pattern!r} is malformed.", hint) from None
    return tuple(patterns)


def _read(file: Path) -> _Patterns:
    with suppress(OSError, Unreadable):
        if file.is_file():
            return _Patterns(decode(file.read_bytes()).lines())
    return _Patterns(())


def _compiled(line: str) -> tuple[re.Pattern[str], bool, bool] | None:
    """A pattern's expression, whether it ignores, and whether it is for folders only."""
    line = line if line.endswith("\\ ") else line.rstrip(" ")
    folders_only, line = line.endswith("/"), line.removesuffix("/")
    if line.endswith("/**"):
        line += "/*"
    try:
        # With a last character of our own on both, a pattern can match only at the end of a path.
        pattern = GitIgnoreSpecPattern(line + _END)
    except (ValueError, re.error):
        return None  # Git passes over a malformed pattern.
    if line in ("", "!") or pattern.regex is None:
        return None
    return pattern.regex, bool(pattern.include), folders_only
