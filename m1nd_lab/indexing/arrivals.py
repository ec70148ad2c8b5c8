"""Linking a first index while it is still being parsed: the order of the work, and what has not arrived yet.

Linking runs on one core, so the others should have files to parse for as long as it lasts.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from m1nd_lab.indexing.entries import Entry
from m1nd_lab.indexing.extraction import Extraction, extract, unpack
from m1nd_lab.indexing.workers import Jobs
from m1nd_lab.languages.registry import LANGUAGES, language_of
from m1nd_lab.resolve.catalog import Catalog
from m1nd_lab.resolve.units import Unit


class NotParsedYet(Exception):
    def __init__(self, path: str) -> None:
        self.path = path


def late_jobs(jobs: Jobs, paths: Mapping[str, Sequence[str]]) -> list[str]:
    """The keys that linking can start without, in the order to parse them.

    The largest family of languages is not among them. The others follow by size, then the files that publish nothing.
    """
    # Linking must know at its start which files have text.
    certain = [key for key, (name, data) in jobs.items() if name in LANGUAGES and extract("text", data).language]
    families = {key: _family_added_to(paths[key]) for key in certain}
    sizes = Counter[str]()
    for key, family in families.items():
        if family:
            sizes[family] += len(jobs[key][1])
    ranks = {family: rank for rank, (family, _) in enumerate(sizes.most_common())} | {"": len(sizes) + 1}
    return sorted((key for key in certain if ranks[families[key]]), key=lambda key: ranks[families[key]])


class Units(dict[str, Unit]):
    """Unpacks a file's facts when they are first asked for. What rests on a late file raises `NotParsedYet`."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.late: set[str] = set()  # Still with the workers.
        self._entries = entries
        self._late_publishers: dict[str, list[str]] = defaultdict(list)
        self._catalogs: dict[str, Catalog] = {}

    def expect(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.late.add(path)
            self._late_publishers[_family_added_to([path])].append(path)

    def catalog(self, family: str) -> Catalog:
        if family not in self._catalogs:
            awaited = self._late_publishers[family]
            while awaited:
                if awaited[-1] in self.late:
                    raise NotParsedYet(awaited[-1])
                awaited.pop()
            self._catalogs[family] = catalog_of(self._entries, family)
        return self._catalogs[family]

    def __missing__(self, path: str) -> Unit:
        if path in self.late:
            raise NotParsedYet(path)
        unit = unit_of(self._entries[path])
        assert unit, f"{path} was offered as a module, but is no source file"
        self[path] = unit
        return unit


def catalog_of(entries: Mapping[str, Entry], family: str | None = None) -> Catalog:
    return Catalog(
        {
            path: entry.published
            for path, entry in entries.items()
            if entry.published and entry.graph and family in (None, LANGUAGES[entry.graph.language].family)
        }
    )


def unit_of(entry: Entry | None, extraction: Extraction | None = None) -> Unit | None:
    if entry is None or entry.graph is None or entry.graph.language not in LANGUAGES:
        return None
    graph, extraction = entry.graph, extraction or unpack(entry.extraction)
    keys = np.frombuffer(graph.keys, dtype="<u8").tolist()
    return Unit(graph.path, LANGUAGES[graph.language], extraction.facts, keys, extraction.places)


def _family_added_to(paths: Iterable[str]) -> str:
    """The family whose catalog any of these copies of a file may add to, or nothing."""
    return next((of.family for path in paths if (of := language_of(path)) and of.may_publish(path)), "")
