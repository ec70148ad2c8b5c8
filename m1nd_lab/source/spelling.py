"""Names that look the same: `é` is one code point as typed, and often two in a name that macOS wrote."""

import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path


def shared_parts(paths: Iterable[list[str]]) -> list[str]:
    """The leading folder and file names that all the split paths have in common."""
    columns = zip(*paths, strict=False)
    return [names[0] for names in takewhile(lambda names: len(set(names)) == 1, columns)]


def shared_folder(paths: Iterable[str]) -> str:
    """The deepest folder that holds all these files, with its closing slash."""
    return "".join(f"{name}/" for name in shared_parts(path.split("/")[:-1] for path in paths))


def composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def as_on_disk(path: Path) -> Path:
    """The path with each name spelled as its folder lists it. An exact match wins."""
    if str(path).isascii():
        return path
    found = Path()
    for name in path.parts:
        if not name.isascii():
            with suppress(OSError, ValueError):
                twins = sorted(entry for entry in os.listdir(found) if composed(entry) == composed(name))
                name = twins[0] if twins and name not in twins else name
        found /= name
    return found
