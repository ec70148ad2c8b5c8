"""A trail as a file that another clone can take in."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from m1nd_lab.investigation.callers import is_reserved
from m1nd_lab.investigation.sharing import Sharing
from m1nd_lab.investigation.trails import MOST_STEPS, Trail
from m1nd_lab.refusal import Refusal
from m1nd_lab.source.encodings import characters_of
from m1nd_lab.store.record import Record

FORMAT, VERSION = "m1nd-lab-trail", 1
MOST_BYTES = 16 * 1024**2
SENDER = "sender"  # The owner of the clone that a trail came from, who is not the owner of this one.
_FOREIGN = "imported:"  # Before the id of a note or a trail, so that it names none of this store's.
_UNRELATED_GENERATION = 2**53 - 1  # Ahead of every graph here, so none is taken to descend from it.
_MOST_ITEMS = 20_000
_LONGEST_TEXT = 20_000
_DEEPEST = 40
_TIMES = ("time", "created")
_SHARES = ("confidence", "relevance")
_WORDS = ("label", "summary", "tags", "statement", "text", "annotation", "from_hypotheses", "cited")
_NAMES = ("author", "client", "to")


class _Header(Record, frozen=True):
    format: str
    version: int


class _File(_Header, frozen=True):
    trail: Trail


def trail_file(trail: Trail, sharing: Sharing) -> bytes:
    """Leaves out the code that no other clone has. The steps' words must be fit to share already."""

    def shared(value: Any, name: str) -> Any:
        if isinstance(value, dict) and name != "arguments":
            return {key: shared(item, key) for key, item in value.items() if is_portable(key)}
        if isinstance(value, list):
            return [shared(item, name) for item in value if name in _WORDS or is_portable(item)]
        return sharing.text(value) if name in _WORDS and isinstance(value, str) else value

    def is_portable(item: Any) -> bool:
        if isinstance(item, dict):
            path = item.get("anchor", item).get("file_path")
            return path is None or (_is_relative(path) and not sharing.is_private(path))
        return not isinstance(item, str) or "::/" not in item

    content = {"format": FORMAT, "version": VERSION, "trail": shared(trail.to_dict(), "")}
    data = msgspec.json.format(msgspec.json.encode(content)) + b"\n"
    if len(data) > MOST_BYTES:
        reason = f"As a file, {trail.trail_id} is over the {MOST_BYTES // 1024**2} MB that can be imported."
        raise Refusal("limit_reached", reason, "Export it as .html, or save a shorter trail.")
    return data


def read_trail(file: Path) -> Trail:
    """The trail in a file, with nothing left in it that could be taken for a thing of this store."""
    text = _text_of(file)
    try:
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT:
            raise _invalid(file, f"`$.format` is not {FORMAT!r}")
        if header.version > VERSION:
            reason = f"{file.name} is a trail file of version {header.version}, and this m1nd Lab reads {VERSION}."
            raise Refusal("newer_format", reason, "Upgrade m1nd-lab, and import it again.")
        if header.version < 1:
            raise _invalid(file, "`$.version` is below 1")
        trail = msgspec.json.decode(text, type=_File).trail
        data = trail.to_dict()
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise _invalid(file, str(error)[:300]) from None
    if len(trail.steps) > MOST_STEPS:
        raise _invalid(file, f"`$.trail.steps` has more than {MOST_STEPS:,} items")
    if fault := next(_faults(data, "$.trail", "", 0), None):
        raise _invalid(file, fault)
    return _as_foreign(msgspec.convert(_renamed(data, ""), Trail))


def _text_of(file: Path) -> str:
    if not os.path.isfile(file):
        raise Refusal("path_not_found", f"There is no file {file}.", "Pass the .json file that export wrote.")
    try:
        with file.open("rb") as stream:
            data = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise Refusal("unreadable", f"{file} cannot be read: {error.strerror}.", "Check its permissions.") from None
    if len(data) > MOST_BYTES:
        raise _invalid(file, f"it is larger than {MOST_BYTES // 1024**2} MB")
    characters = characters_of(data)
    if characters is None:
        raise _invalid(file, "it is not text")
    return characters.content


def _faults(value: Any, where: str, name: str, depth: int) -> Iterator[str]:
    """What is wrong beyond the types. A step's arguments are free, but for their depth."""
    is_free = ".arguments" in where
    if depth > _DEEPEST:
        yield f"`{where[:100]}` is nested too deeply"
    elif isinstance(value, dict | list) and len(value) > _MOST_ITEMS:
        yield f"`{where[:100]}` has more than {_MOST_ITEMS:,} items"
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _faults(item, f"{where}.{key[:60]}", "relevance" if name == "boosts" else key, depth + 1)
    elif isinstance(value, list):
        for number, item in enumerate(value):
            yield from _faults(item, f"{where}[{number}]", name, depth + 1)
    elif is_free or value is None:
        return
    elif isinstance(value, str) and len(value) > _LONGEST_TEXT:
        yield f"`{where}` is longer than {_LONGEST_TEXT:,} characters"
    elif isinstance(value, int) and not 0 <= value <= _UNRELATED_GENERATION:
        yield f"`{where}` is out of range"
    elif name in _TIMES and not _is_time(value):
        yield f"`{where}` is not a time such as 2025-01-31T09:30:00+00:00"
    elif name in _SHARES and not 0 <= value <= 1:
        yield f"`{where}` is not between 0 and 1"
    elif name == "file_path" and not _is_relative(value):
        yield f"`{where}` is not a path inside a repository"


def _is_time(text: str) -> bool:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return False
    return moment.tzinfo is not None and 1970 < moment.year < 3000


def _is_relative(path: str) -> bool:
    return not re.match(r"[/\\]|[A-Za-z]:[/\\]", path) and ".." not in path.split("/") and "\0" not in path


def _renamed(value: Any, name: str) -> Any:
    if isinstance(value, dict) and name != "arguments":
        return {key: _renamed(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, name) for item in value]
    if not isinstance(value, str):
        return value
    if name in _NAMES and is_reserved(value):
        return SENDER
    is_id = name in ("note_id", "sources") or (name == "from_hypotheses" and re.fullmatch(r"note_\d+", value))
    return _FOREIGN + value.removeprefix(_FOREIGN) if is_id else value


def _as_foreign(trail: Trail) -> Trail:
    return replace(
        trail,
        tags=list(dict.fromkeys([*trail.tags, "imported"])),
        generation=_UNRELATED_GENERATION,
        steps=[replace(step, imported=True) for step in trail.steps],
        total_steps=max(trail.total_steps, len(trail.steps)),
        source_trails=[],
        continues=None,
    )


def _invalid(file: Path, cause: str) -> Refusal:
    hint = "Nothing was imported. Ask for the file as lab.export('name.json', trail=...) wrote it."
    return Refusal("invalid_trail_file", f"{file.name} is not a valid trail file: {cause}.", hint)
