"""A folder of memories, one L1GHT file each. The files are the truth, so every listing looks at them."""

import os
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from m1nd_lab.documents.light import OUTDATED, SUFFIX, Light, plain_name, slug_of, state_of
from m1nd_lab.documents.light_reader import read_light
from m1nd_lab.documents.light_writer import with_fields
from m1nd_lab.investigation.evidence import Tie
from m1nd_lab.source.decoding import Text, Unreadable, text_digest
from m1nd_lab.source.reading import Reader
from m1nd_lab.store.durable import write_durably

TIES = "Evidence-Hashes"
STALE_WHEN_SHARED = "Stale-When-Promoted"
_HISTORY = ".history"


@dataclass(frozen=True, eq=False)
class LightFile:
    """One version of one file."""

    path: Path
    text: Text

    @property
    def slug(self) -> str:
        return self.path.name.removesuffix(SUFFIX)

    @cached_property
    def light(self) -> Light:
        return read_light(self.text.content)

    @property
    def state(self) -> str:
        return state_of(self.light.fields.get("State"))

    @property
    def name(self) -> str:
        return self.light.fields.get("Node") or self.light.title or self.slug

    @property
    def stale_when_shared(self) -> list[str]:
        """Of a copy in the medulla, the evidence that had changed before it was made."""
        try:
            return msgspec.json.decode(self.light.fields.get(STALE_WHEN_SHARED, "[]"), type=list[str])
        except msgspec.DecodeError:
            return []

    @property
    def created_ms(self) -> int | None:
        written = self.light.fields.get("Created", "")
        return int(written) if written.isdecimal() and len(written) < 16 else None

    @cached_property
    def ties(self) -> dict[str, Tie]:
        """The hashes that were written with the claims. A line that someone has mangled is left out."""
        ties = {}
        for item in self.light.lists.get(TIES, ()):
            try:
                tied = msgspec.json.decode(item, type=Tie)
            except msgspec.DecodeError:
                continue
            ties[tied.evidence] = tied
        return ties


class MemoryFolder:
    def __init__(self, path: Path, reader: Reader) -> None:
        self.path = path
        self.unreadable: dict[str, str] = {}  # Why each file that the last listing left out could not be read.
        self._reader = reader
        self._known: dict[str, LightFile] = {}

    def files(self) -> list[LightFile]:
        try:
            names = sorted(name for name in os.listdir(self.path) if name.endswith(SUFFIX) and name[0] != ".")
        except OSError:
            names = []
        found, unreadable = {}, {}
        for name in names:
            try:
                found[name] = self._read(name)
            except Unreadable as error:
                unreadable[name] = str(error)
        self._known, self.unreadable = found, unreadable
        return list(found.values())

    def get(self, slug: str) -> LightFile | None:
        try:
            return self._read(slug + SUFFIX)
        except Unreadable:
            return None

    def slug_for(self, name: str) -> str:
        """Where the memory of this name is or would be. A name whose slug another one holds gets a longer slug."""
        slug = slug_of(name)
        apart = slug_of(f"{slug} {text_digest(plain_name(name))[:6]}")
        holder = self.get(slug)
        is_taken = holder and "Node" in holder.light.fields and plain_name(holder.name) != plain_name(name)
        return apart if name != slug and (is_taken or self.get(apart)) else slug

    def put(self, slug: str, content: str) -> Path | None:
        """Write a memory, under the folder's lock. Returns where the version that it replaces is now kept.

        That copy is made first, so a kill leaves the old memory live or the new one, and never neither.
        """
        file, old, kept = self.path / (slug + SUFFIX), self.get(slug), None
        if old or file.is_file():
            kept = self.path / _HISTORY / f"{slug}.{time.time_ns()}{SUFFIX}"
            write_durably(
                kept, with_fields(old.text.content, {"State": OUTDATED}).encode() if old else file.read_bytes()
            )
        write_durably(file, content.encode())
        return kept

    def _read(self, name: str) -> LightFile:
        known = self._known.get(name)
        path = known.path if known else self.path / name
        text = self._reader.read(path)
        return known if known and known.text.digest == text.digest else LightFile(path, text)
