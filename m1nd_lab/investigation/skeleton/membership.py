"""Which files a block holds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Set

from msgspec.structs import replace

from m1nd_lab.investigation.skeleton.records import Member, SystemBlock
from m1nd_lab.source.decoding import text_digest
from m1nd_lab.source.file_sets import FileSet
from m1nd_lab.source.globs import compile_glob, is_glob


def files_of(block: SystemBlock, files: FileSet) -> set[str]:
    return {path for member in block.membership for path in files.matching(member.path)}


def owners_of(blocks: Iterable[SystemBlock], files: FileSet) -> dict[str, list[str]]:
    """The ids of the blocks that hold each mapped file. A file with several is a seam."""
    owners = defaultdict(list)
    for block in blocks:
        for path in files_of(block, files):
            owners[path].append(block.block_id)
    return dict(owners)


def missing_members(block: SystemBlock, files: FileSet) -> list[str]:
    return [member.path for member in block.membership if not member.optional and not files.matching(member.path)]


def members_without(block: SystemBlock, paths: Set[str], files: FileSet) -> list[Member]:
    """A pattern that matches one of the paths gives way to narrower ones."""
    members: list[Member] = []
    for member in block.membership:
        matched = files.matching(member.path)
        if paths.isdisjoint(matched):
            members.append(member)
        else:
            members += (replace(member, path=path) for path in files.patterns_for(set(matched) - paths))
    return members


def hash_of(parts: Iterable[str]) -> str:
    return "sha256:" + text_digest("\0".join(sorted(parts)))[:32]


def check_relative(path: str) -> None:
    """Raise ValueError unless a path stays inside the repository."""
    if re.match(r"[/\\]|~[/\\]|[A-Za-z]:[/\\]", path):
        raise ValueError(f"{path!r:.200} is absolute, and paths start at the repository's root")
    if ".." in re.split(r"[/\\]", path):
        raise ValueError(f"{path!r:.200} leaves the repository")


def check_pattern(pattern: str) -> None:
    check_relative(pattern)
    try:
        if is_glob(pattern):
            compile_glob(pattern)
    except ValueError as error:
        raise ValueError(f"the glob {pattern!r:.200} is malformed: {error}") from None


def free_id(name: str, taken: Iterable[str]) -> str:
    base, used = re.sub(r"[\W_]+", "-", name.lower()).strip("-")[:80] or "block", set(taken)
    names = (f"{base}-{number}" if number > 1 else base for number in range(1, len(used) + 2))
    return next(name for name in names if name not in used)
