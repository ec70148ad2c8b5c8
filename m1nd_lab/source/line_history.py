"""The commits that touched some lines of a file."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

from m1nd_lab.source.git import run_git
from m1nd_lab.source.history import DIFF_LOG, MOST_COMMITS

_LOG = (*DIFF_LOG, "--find-renames", "--format=%x01%H", f"--max-count={MOST_COMMITS}")


def committed_lines(folder: Path, relative: str) -> list[str] | None:
    """A file as HEAD holds it, or None if HEAD does not."""
    content = run_git(folder, "cat-file", "blob", f"HEAD:./{relative}")
    if content is None:
        return None
    lines = content.removeprefix("\ufeff").removesuffix("\n").split("\n") if content else []
    return [line.removesuffix("\r") for line in lines]


def span_before(before: Sequence[str], now: Sequence[str], first: int, last: int) -> tuple[int, int] | None:
    """Where some lines were before an edit. None if all of them are new."""
    if before == now:
        return first, last
    found: list[int] = []
    for kind, old, old_end, new, new_end in SequenceMatcher(None, before, now).get_opcodes():
        low, high = max(new, first - 1), min(new_end, last)
        if low < high and kind != "insert":
            # Rewritten lines stand for the old ones in their order, and the last for all that remain.
            end = old_end if high == new_end else min(old_end, old + high - new)
            found += range(old + low - new + 1, end + 1)
    return (found[0], found[-1]) if found else None


def line_changes(folder: Path, relative: str, first: int, last: int) -> dict[str, tuple[int, int]] | None:
    """For each commit that touched these lines of HEAD, how many of them it added and deleted. None if git fails."""
    output = run_git(folder, *_LOG, f"-L{first},{last}:{relative}", "HEAD")
    if output is None:
        return None
    changes = {}
    for entry in f"\n{output}".split("\n\x01")[1:]:
        commit, _, patch = entry.partition("\n")
        marks = [line[:1] for line in patch.partition("\n@@")[2].split("\n")]
        changes[commit] = marks.count("+"), marks.count("-")
    return changes
