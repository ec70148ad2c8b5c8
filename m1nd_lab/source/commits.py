"""Finding a commit, and reading its files from git's objects. No filter runs, and the work tree is not touched."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from m1nd_lab.source.git import git_bytes, run_git

_BLOBS_PER_CALL = 500
_PLAIN_LOG = ("log", "--no-color", "--encoding=UTF-8")


class MissingObjects(Exception):
    """git cannot give a commit's files, as in a partial or damaged clone."""


class Blob(NamedTuple):
    id: str
    size: int


class Revision(NamedTuple):
    id: str
    time: int
    subject: str


def revision_named(folder: Path, name: str) -> Revision | None:
    if not name or name.startswith(("-", "^")) or "\0" in name:
        return None
    # Two steps, since a name such as `:/fix` would take the suffix as part of itself.
    for suffix in ("", "^{commit}"):
        name = (run_git(folder, "rev-parse", "--verify", "--quiet", name + suffix) or "").strip()
        if not re.fullmatch(r"[0-9a-f]{40,64}", name):
            return None
    return _first(folder, name)


def revision_at(folder: Path, time: int) -> Revision | None:
    """The last commit on the first-parent line of HEAD that was made by then."""
    rows = (run_git(folder, "rev-list", "--first-parent", "--timestamp", "HEAD", "--") or "").splitlines()
    found = next((commit for made, commit in map(str.split, rows) if int(made) <= time), None)
    return _first(folder, found) if found else None


def oldest_revision(folder: Path) -> Revision | None:
    found = (run_git(folder, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--") or "").split()
    return _first(folder, found[0]) if found else None


def checked_out_at(folder: Path, time: int) -> Revision | None:
    """What HEAD was then, if the reflog goes back so far."""
    log = run_git(folder, *_PLAIN_LOG, "--walk-reflogs", "--date=unix", "--format=%H %gd", "HEAD", "--") or ""
    moves = re.findall(r"(?m)^(\w+) .*@\{(\d+)\}$", log)
    return next((_first(folder, commit) for commit, moved in moves if int(moved) <= time), None)


def commits_since(folder: Path, base: str, head: str = "HEAD") -> set[str]:
    return set((run_git(folder, "rev-list", f"{base}..{head}", "--") or "").split())


def fork_point(folder: Path, base: str, head: str) -> str | None:
    return (run_git(folder, "merge-base", base, head) or "").strip() or None


def ref_names(folder: Path) -> list[str]:
    return (run_git(folder, "for-each-ref", "--count=2000", "--format=%(refname:short)") or "").split()


def files_of(folder: Path, commit: str) -> dict[str, Blob]:
    """The regular files that a commit has below `folder`, by their path from there."""
    listing = git_bytes(folder, "ls-tree", "-r", "-z", "--long", commit)
    if listing is None:
        raise MissingObjects
    files = {}
    for row in filter(None, os.fsdecode(listing).split("\0")):
        facts, _, path = row.partition("\t")
        mode, _, blob, size = facts.split()
        if mode.startswith("100"):
            if not size.isdigit():
                raise MissingObjects
            files[path] = Blob(blob, int(size))
    return files


def not_checked_out(folder: Path) -> set[str]:
    """The files that a sparse checkout keeps off the disk."""
    rows = (run_git(folder, "ls-files", "-z", "-t") or "").split("\0")
    return {row[2:] for row in rows if row.startswith("S ") and not os.path.lexists(folder / row[2:])}


def read_blobs(folder: Path, ids: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    for start in range(0, len(ids), _BLOBS_PER_CALL):
        batch, position = ids[start : start + _BLOBS_PER_CALL], 0
        asked = "".join(f"{blob}\n" for blob in batch).encode()
        output = git_bytes(folder, "cat-file", "--batch", given=asked) or b""
        for blob in batch:
            first = output.find(b"\n", position) + 1
            heading = output[position:first].split()
            if len(heading) != 3:
                raise MissingObjects
            position = first + int(heading[2]) + 1
            yield blob, output[first : position - 1]


def _first(folder: Path, commit: str) -> Revision | None:
    output = git_bytes(folder, *_PLAIN_LOG, "-1", "--format=%ct %s", commit, "--")
    time, _, subject = (output or b"").decode(errors="replace").strip().partition(" ")
    return Revision(commit, int(time), subject) if time.isdigit() else None
