"""Which files of a folder the document adapters take, and why they leave the others."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from m1nd_lab.documents.converting import OLD_FORMATS
from m1nd_lab.documents.light_reader import is_light
from m1nd_lab.documents.universal import MARKDOWN, is_document, suffix_of
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.indexing.update import Progress
from m1nd_lab.investigation.document_versions import Adapter
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.source.listing import list_files
from m1nd_lab.source.reading import Reader
from m1nd_lab.source.roots import Root, Roots, spelled

NOT_LIGHT = "no L1GHT markers"
PRIVATE = "git-ignored or excluded"


class Found(NamedTuple):
    """Both are by path as the graph spells it."""

    taken: dict[str, tuple[Path, Adapter]]
    skipped: dict[str, str]


def find_documents(
    index: Index, reader: Reader, chosen: Root, adapters: Sequence[Adapter], progress: Progress
) -> Found:
    def is_wanted(name: str) -> bool:
        is_ordinary = is_document(name) or suffix_of(name) in OLD_FORMATS
        return is_ordinary if "universal" in adapters else suffix_of(name) in MARKDOWN

    roots, top = index.roots, chosen.path
    files, skipped = [top] if os.path.lexists(top) else [], {}
    if os.path.isdir(top):
        listing = list_files(Roots(roots.state, (chosen,)))
        # Word keeps a lock file beside each open document.
        files = [top / name for name in sorted(listing.files) if is_wanted(name) and "/~$" not in f"/{name}"]
        left_out = {name: why for name, why in listing.skipped.items() if is_wanted(name) or name.endswith("/")}
        skipped = {spelled(roots, top / name) + "/" * name.endswith("/"): why for name, why in left_out.items()}
    is_let_in = (place := roots.find(top)) is None or place.is_private()
    taken = {}
    for done, file in enumerate(files):
        progress("Reading documents", done, len(files))
        name, place = spelled(roots, file), roots.find(file)
        if not is_wanted(file.name):
            skipped[name] = "not a document" if "universal" in adapters else "not Markdown"
        elif place and not is_let_in and name not in index.snapshot.files and place.is_private():
            skipped[name] = PRIVATE
        else:
            try:
                taken[name] = file, _taker(reader, file, adapters)
            except Unreadable as error:
                skipped[name] = str(error)
    return Found(taken, skipped)


def _taker(reader: Reader, file: Path, adapters: Sequence[Adapter]) -> Adapter:
    if newer := OLD_FORMATS.get(suffix_of(file.name)):
        raise Unreadable(f"a format that is not read: save it as {newer}")
    content = reader.read(file).content
    if not content.strip():
        raise Unreadable("empty")
    for adapter in adapters:
        if adapter != "light" or (suffix_of(file.name) in MARKDOWN and is_light(content)):
            return adapter
    raise Unreadable(NOT_LIGHT)
