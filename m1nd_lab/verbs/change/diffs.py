"""The two versions that a unified diff stands between. Nothing is written."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from m1nd_lab.indexing.versions import Version
from m1nd_lab.refusal import Refusal
from m1nd_lab.source.decoding import Unreadable, decode
from m1nd_lab.source.git import run_git
from m1nd_lab.source.unified import FileDiff, MalformedDiff, parse_diff
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import counted, quoted

_OLD, _NEW = 0, 1


class Laid(NamedTuple):
    before: Version
    after: Version
    was_applied: bool  # The files already held the change.
    left_out: list[str]


def lay_diff(context: Context, text: str, version: Version, *, may_be_applied: bool) -> Laid:
    """`version` is one side of the diff. If it fits as either, the side that matches more lines counts."""
    try:
        files = [replace(file, paths=_in_root(context, version, file.paths)) for file in parse_diff(text)]
    except MalformedDiff as error:
        hint = "Pass the whole output of `git diff`, or review the work tree."
        raise Refusal("invalid_params", f"The diff is malformed: {error}.", hint, context.retry(diff=None)) from None
    kept = [file for file in files if not file.is_binary and all(map(version.would_index, filter(None, file.paths)))]
    left_out = [str(file.paths[_NEW] or file.paths[_OLD]) for file in files if file not in kept]
    sides = sorted((_OLD, _NEW)[: 1 + may_be_applied], key=lambda side: -_matched_lines(kept, side))
    misfits = {}
    for side in sides:
        contents = _other_side(kept, version, side)
        if isinstance(contents, str):
            misfits[side] = contents
            continue
        other = version.with_files(contents, context.progress)
        return Laid(*((other, version) if side == _NEW else (version, other)), side == _NEW, left_out)
    where = "the work tree, before or after the change" if may_be_applied else "the base"
    hint = "Pass the commit that it was made against as base, or review the work tree."
    reason = f"The diff of {counted(len(files), 'file')} does not fit {where}: {misfits[_OLD]}."
    raise Refusal("invalid_params", reason, hint, context.retry(diff=None))


def _in_root(context: Context, version: Version, paths: Sequence[str | None]) -> list[str | None]:
    """git names files from the top of the repository, which may lie above the root."""
    for path in filter(None, paths):
        if {"", ".", ".."} & set(path.split("/")) or "\0" in path:
            reason = f"The diff names {quoted(path, 200)}, which is no plain path inside the project."
            raise Refusal("outside_root", reason, "Make it with `git diff`.", context.retry(diff=None))
    if all(path in version.entries for path in filter(None, paths)):
        return list(paths)
    prefix = (run_git(version.roots.loaded[0].path, "rev-parse", "--show-prefix") or "").rstrip("\n")
    return [path and path.removeprefix(prefix) for path in paths]


def _matched_lines(files: Sequence[FileDiff], side: int) -> int:
    return sum(len(hunk[side].lines) for file in files for hunk in file.hunks)


def _other_side(files: Sequence[FileDiff], version: Version, side: int) -> dict[str, bytes | None] | str:
    """The files that differ on the other side, or why `version` is not this side."""
    contents: dict[str, bytes | None] = {}
    for file in reversed(files) if side == _NEW else files:  # A series of patches may name a file twice.
        here, there = file.paths[side], file.paths[1 - side]
        data, in_the_way = (contents[p] if p in contents else version.data(p) for p in (here or "", there or ""))
        if here and data is None:
            return f"there is no file {here}"
        if there != here and in_the_way is not None and not (file.is_copy and side == _NEW):
            return f"{there} exists already"
        try:
            lines = file.applied(decode(data or b"").lines(), side) if file.hunks else []
        except Unreadable:
            lines = None
        if lines is None or (lines and not there):
            return f"{here} does not have the lines that a hunk expects"
        if here and not (file.is_copy and side == _OLD):
            contents[here] = None
        if there and not (file.is_copy and side == _NEW):
            contents[there] = "".join(f"{line}\n" for line in lines).encode() if file.hunks else data or b""
    return contents
