"""Reading a file that a caller names: who may, what can go wrong, and indexing it on demand."""

import errno
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from m1nd_lab.graph.lookup import nearest_paths
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.decoding import Text, Unreadable
from m1nd_lab.source.roots import Place
from m1nd_lab.verbs.context import Context


def need_to_read(context: Context, place: Place) -> Need | None:
    """What an agent needs in order to read a file. A fresh graph holds no private file that was not let in."""
    is_indexed = not context.engine.indexer.is_pinned and place.path in context.snapshot.files
    is_indexed = is_indexed and place.path not in context.index.closed
    if is_indexed or not os.path.isfile(place.absolute) or not place.is_private():
        return None
    return Need("scoped", f"Reading the ignored file {place.path}", {place.path: fingerprint(place.absolute)})


def fingerprint(file: Path) -> str:
    """What changes when a file does, so that an approval holds only for what the owner saw."""
    if not os.path.isfile(file):
        return "no file"
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        return f"unreadable: {error.strerror}"


def read_text(context: Context, place: Place) -> Text:
    """A file's text, or a refusal that leads to one."""
    if os.path.isdir(place.absolute):
        step = call("glob", pattern="**/*", scope=place.path or None)
        raise Refusal("not_a_file", f"{place.path or '.'} is a folder.", "List its files with glob.", step)
    if not os.path.lexists(place.absolute):
        nearest = nearest_paths(context.snapshot, place.path)
        step = call("view", file_path=nearest[0], limit=120) if nearest else call("glob", pattern="**/*", top_k=50)
        hint = "These are the nearest paths." if nearest else "List the files with glob."
        raise Refusal("path_not_found", f"There is no file {place.path}.", hint, step, candidates=nearest)
    try:
        return context.engine.reader.read(place.absolute)
    except Unreadable as error:
        step = call("glob", pattern="*", scope=place.path.rpartition("/")[0] or None)
        raise Refusal("unreadable", f"{place.path} cannot be shown: {error}.", _remedy(str(error)), step) from None


def _remedy(cause: str) -> str:
    if cause.endswith((os.strerror(errno.EACCES), os.strerror(errno.EPERM))):
        return "Check its permissions: the user who runs m1nd Lab must be allowed to read it."
    if cause.startswith(("binary", "not a regular")):
        return "Choose a text file."
    if cause.startswith("larger"):
        return "Read a file of this size with another tool."
    return "Check the file on disk, then try again."


def include(context: Context, places: Iterable[Place]) -> list[str]:
    """Index files or folders that the default rules leave out, and return the paths that this added."""

    def is_indexed(place: Place) -> bool:
        return place.path in context.snapshot.files or any(context.snapshot.paths_under(f"{place.path}/"))

    absent = [place for place in places if place.relative and not is_indexed(place) and not place.is_private()]
    if absent:
        context.index = context.engine.indexer.include(absent, context.progress)
    return [place.path for place in absent if is_indexed(place)]
