"""Reading a file that a caller names: who may, what can go wrong, and indexing it on demand."""

import os
from collections.abc import Iterable

from m1nd_lab.graph.lookup import nearest_paths
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.decoding import Text, Unreadable, digest
from m1nd_lab.source.reading import read_bytes
from m1nd_lab.source.roots import Place
from m1nd_lab.verbs.context import Context


def need_to_read(context: Context, place: Place) -> Need | None:
    """What an agent needs in order to read a file. A fresh graph holds no private file."""
    is_indexed = context.engine.indexer.auto_refresh and place.path in context.snapshot.files
    if is_indexed or not os.path.isfile(place.absolute) or not place.is_private():
        return None
    try:
        fingerprint = digest(read_bytes(place.absolute)[0])
    except Unreadable as error:
        fingerprint = str(error)
    return Need("scoped", f"Reading the ignored file {place.path}", {place.path: fingerprint})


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
        raise Refusal("unreadable", f"{place.path} cannot be shown: {error}.", "Choose a text file.", step) from None


def include(context: Context, places: Iterable[Place]) -> list[str]:
    """Index files or folders that the default rules leave out, and return the paths that this added."""

    def is_indexed(place: Place) -> bool:
        return place.path in context.snapshot.files or any(context.snapshot.paths_under(f"{place.path}/"))

    absent = [place for place in places if place.relative and not is_indexed(place) and not place.is_private()]
    if absent:
        context.index = context.engine.indexer.include(absent, context.progress)
    return [place.path for place in absent if is_indexed(place)]
