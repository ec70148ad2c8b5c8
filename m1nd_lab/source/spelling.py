"""Names that look the same: `é` is one code point as typed, and often two in a name that macOS wrote."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path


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
