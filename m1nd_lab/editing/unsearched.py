"""The files in which a rename or a move cannot have looked for uses."""

import re
from typing import NamedTuple

from m1nd_lab.editing.renaming.family import are_akin
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.languages.registry import language_of
from m1nd_lab.source.listing import optional_because
from m1nd_lab.wording import first_of

_NAMES_NO_CODE = re.compile(r"(?:^|/)(?:\.\w*ignore|\.git\w*|\.editorconfig|\.DS_Store|__pycache__|\.\w+_cache)/?$")


class Unsearched(NamedTuple):
    """`may_hold_uses` if some of it is, or may be, the project's own code in the language."""

    gaps: list[str]
    may_hold_uses: bool


def unsearched(snapshot: Snapshot, language: str) -> Unsearched:
    """Git-ignored files are private, so they are not named."""
    skipped = {
        path: reason
        for path, reason in snapshot.skipped.items()
        if not re.search("binary|version control|state|its own root", reason) and not _NAMES_NO_CODE.search(path)
    }
    code = {path for path in skipped if _may_be_code(path, language)}
    named = sorted((path for path in skipped if skipped[path] != "git-ignored"), key=lambda path: path not in code)
    gaps = [f"Not searched, being left out of the graph: {first_of(named, 3)}."] * bool(named)
    if len(named) < len(skipped):
        gaps.append(f"Git-ignored files were not searched{', and may hold code' * bool(code.difference(named))}.")
    return Unsearched(gaps, bool(code))


def _may_be_code(path: str, language: str) -> bool:
    if path.endswith("/"):
        return optional_because(path.rstrip("/").rpartition("/")[2], is_folder=True) is None
    found = language_of(path)
    return found is not None and are_akin(found.name, language)
