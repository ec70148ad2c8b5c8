"""The files that spell a name, and their text with some of those places rewritten."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from m1nd_lab.editing.plans import text_of
from m1nd_lab.indexing.versions import Version
from m1nd_lab.languages.occurrences import Occurrence, Role, occurrences, spelling_of
from m1nd_lab.source.decoding import is_notebook, text_digest

_CELL_SOURCE = re.compile(r'"source"\s*:\s*')


@dataclass(frozen=True)
class Source:
    path: str
    language: str
    data: bytes
    text: str
    name: str
    found: list[Occurrence]

    def renamed(self, chosen: Iterable[Occurrence], new_name: str) -> str:
        parts, at = [], 0
        for place in sorted(chosen, key=lambda place: place.offset):
            key = f"{self.name}: " * (place.role is Role.SHORTHAND)
            parts += [self.text[at : place.offset], key, new_name]
            at = place.offset + len(self.name)
        return "".join([*parts, self.text[at:]])

    def line_around(self, place: Occurrence) -> str:
        end = self.text.find("\n", place.offset, place.offset + 500)
        return self.text[place.offset - min(place.column, 500) : end if end >= 0 else place.offset + 500]

    @cached_property
    def site_ids(self) -> dict[Occurrence, str]:
        """Made from the text of the line and not its number, so that an id outlasts edits elsewhere."""
        ids, seen = {}, Counter[str]()
        for place in self.found:
            line = self.line_around(place).strip()
            seen[line] += 1
            ids[place] = "s" + text_digest(f"{self.path}\n{line}\n{seen[line]}")[:9]
        return ids


def sources_with(version: Version, name: str, paths: Iterable[str]) -> dict[str, Source]:
    sources, spelled = {}, name.encode()
    for path in paths:
        data = version.data(path) or b""
        if spelled not in data and name.isascii() and b"\0" not in data:
            continue
        text, language = text_of(data), version.snapshot.files[path].language
        if is_notebook(path):
            found = list(_in_notebook(text, name, version.lines(path)))
        else:
            found = occurrences(text, name, language if version.snapshot.level(path) == "calls" else None)
        if found:
            sources[path] = Source(path, language, data, text, name, found)
    return sources


def _in_notebook(text: str, name: str, code: list[str]) -> Iterator[Occurrence]:
    """Places in the JSON of its cells, but not of their outputs. Lines count through the code cells."""
    in_json = re.compile(rf"(?:(?<![\w\\])|(?<=\\[nt])){re.escape(name)}(?!\w)")
    in_code = iter([number for number, line in enumerate(code, 1) for _ in spelling_of(name).finditer(line)])
    line = 1
    for source in _CELL_SOURCE.finditer(text):
        try:
            cell, end = json.JSONDecoder().raw_decode(text, source.end())
        except (ValueError, RecursionError):
            continue
        written = "".join(map(str, cell)) if isinstance(cell, list) else str(cell)
        is_code = all(part in code for part in written.splitlines())
        for match in in_json.finditer(text, source.end(), end):
            line = next(in_code, line) if is_code else line
            column = match.start() - text.rfind("\n", 0, match.start()) - 1
            yield Occurrence(match.start(), line, column, Role.TEXT if is_code else Role.COMMENT)
