"""What may be handed to other people: no credential, no path of this machine, and nothing of an ignored file."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from m1nd_lab.documents.secrets import WITHHELD, without_secrets
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.source.reading import Reader
from m1nd_lab.source.roots import Roots

SHORTENED = "…/"  # What stands for the start of a path.
_ABSOLUTE = re.compile(r"(?<![\w./~…*}>-])(?:/[\w.@+-]+){2,}|\b[A-Za-z]:(?:\\+[\w.@+-]+){2,}")
_HOMES = ("home", "Users")
_SAME_EVERYWHERE = ("dev", "etc", "proc", "sys", "bin")
_SETTING = re.compile(r"""[\w."' -]{1,100}[=:] *["']?([^\s"']{6,}?)["']?,?""")
_CUT_SHORT = re.compile(r"""(?<![^\s"'=:])([^\s"'=:…]{4,200})…""")  # As in a summary that quotes a note.
_PATH_NAMES = re.compile(r"(?:^|_)(?:paths?|files?|scope|repo|root|dir|target|evidence)(?:$|_)")
_LONGEST_PATH = 1000
_SHORTEST_TELLING = 12  # A line or a value that is shorter may well be said by chance, unless it has a digit.
_MOST_PHRASES = 500  # Of one file. What has more is generated, and holds no settings.


def paths_in(arguments: Any, name: str = "") -> Iterator[str]:
    """The paths among a call's arguments, at any depth."""
    if isinstance(arguments, Mapping):
        yield from (path for key, value in arguments.items() for path in paths_in(value, key))
    elif isinstance(arguments, list):
        yield from (path for value in arguments for path in paths_in(value, name))
    elif isinstance(arguments, str) and _PATH_NAMES.search(name) and 0 < len(arguments) < _LONGEST_PATH:
        yield from [re.sub(r"^file::|:[\d-]+$", "", arguments)] * arguments.isprintable()


class Sharing:
    """Of the ignored files among `named`, it also withholds the lines and values that somebody has quoted."""

    def __init__(self, roots: Roots, reader: Reader, named: Iterable[str]) -> None:
        self._roots = roots
        self.is_private = cache(self._is_private)
        files = {roots.resolve(path) for path in set(named) if self.is_private(path)}
        phrases = {phrase for file in files for phrase in _phrases(reader, file)}
        phrases -= {phrase for phrase in phrases if phrase.isprintable() and os.path.exists(roots.absolute(phrase))}
        self._phrases = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
        folders = {str(root.path): root.prefix for root in roots.loaded} | {str(roots.state): SHORTENED}
        self._folders = [
            (re.compile(rf"(?<![\w./-]){re.escape(folder)}(?:(/)|(?![\w-]|\.\w))"), folders[folder])
            for folder in sorted(folders, key=len, reverse=True)
        ]

    def is_outside(self, path: str) -> bool:
        """Whether a path leads out of the project's own folder."""
        place = self._roots.find(self._roots.resolve(path))
        return place is None or bool(place.root.prefix)

    def text(self, text: str) -> str:
        for phrase in self._phrases:
            text = text.replace(phrase, WITHHELD)
        if self._phrases and "…" in text:
            text = _CUT_SHORT.sub(self._if_telling, text)
        return without_secrets(self.name(text))

    def name(self, text: str) -> str:
        """A node's id, label or path, which only the folders of this machine are taken from."""
        text = text.replace("file:///", "/")
        for folder, prefix in self._folders:
            text = folder.sub(partial(_from_its_root, prefix), text)
        return _ABSOLUTE.sub(_shortened, text)

    def data(self, value: Any) -> Any:
        """Plain JSON data, with each string in it made fit to share."""
        if isinstance(value, Mapping):
            return {self.name(name): self.data(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def _if_telling(self, cut: re.Match[str]) -> str:
        return WITHHELD if any(phrase.startswith(cut[1]) for phrase in self._phrases) else cut[0]

    def _is_private(self, path: str) -> bool:
        try:
            place = self._roots.find(self._roots.resolve(path))
            return place is not None and place.is_private()
        except (OSError, ValueError):  # A refused call may name what can be no file.
            return False


def _from_its_root(prefix: str, found: re.Match[str]) -> str:
    return prefix if found[1] else prefix.rstrip("/") or "."


def _shortened(found: re.Match[str]) -> str:
    """Only the end of a path on a disk. A URL's path, which looks the same, stays whole."""
    parts = re.split(r"[/\\]+", found[0])[1:]
    is_home = parts[0] in _HOMES and len(parts) > 2
    is_on_disk = found[0][0] != "/" or is_home or os.path.exists("/" + "/".join(parts[:2]))
    if not is_on_disk or parts[0] in _SAME_EVERYWHERE:
        return found[0]
    return SHORTENED + "/".join(parts[2:][-2:])


def _phrases(reader: Reader, file: Path) -> list[str]:
    try:
        lines = [line.strip() for line in reader.read(file).lines()]
    except Unreadable:
        return []
    values = [setting[1] for line in lines if len(line) < _LONGEST_PATH and (setting := _SETTING.fullmatch(line))]
    telling = [value for value in values if re.search(r"\d", value) and re.search(r"[^\W\d]", value)]
    return [*telling, *(text for text in (*values, *lines) if len(text) >= _SHORTEST_TELLING)][:_MOST_PHRASES]
