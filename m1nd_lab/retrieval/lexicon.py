"""The words of every node, as sparse matrices that follow the snapshot."""

import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from posixpath import splitext
from typing import Any

import msgspec
import numpy as np

from m1nd_lab.graph.model import FileGraph
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.indexing.entries import engine_version
from m1nd_lab.indexing.update import Progress
from m1nd_lab.indexing.workers import run_jobs
from m1nd_lab.retrieval.file_words import COUNTING, COUNTS, FileWords, counting_job, is_data
from m1nd_lab.retrieval.words import count_words, stems_of
from m1nd_lab.source.decoding import Text, Unreadable
from m1nd_lab.store.cache import Cache

_UNCACHED = "changed "


@dataclass(frozen=True)
class WordTables:
    """Weighted word counts for one snapshot. Columns are positions in `words`."""

    snapshot: Snapshot
    words: Sequence[str]
    forms: dict[str, list[int]]  # The columns that share a stem.
    by_node: Any  # Sparse, a row per node; quick to read by row.
    by_word: Any  # The same, quick to read by column.
    path_words: Any  # Sparse, a row per file; quick to read by column.
    file_numbers: np.ndarray  # For each node, its file's row.
    lengths: np.ndarray


class Lexicon:
    """Builds tables on first use, and after an edit reads only the files that changed."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._lock = threading.Lock()
        self._columns: dict[str, int] = {}
        self._forms: dict[str, list[int]] = {}
        self._stemmed = 0
        self._counts: dict[tuple[str, str], tuple[np.ndarray, np.ndarray]] = {}
        self._provisional: set[tuple[str, str]] = set()  # Counted from another text than the one that was indexed.
        self._tables: WordTables | None = None

    def tables(self, snapshot: Snapshot, read: Callable[[str], Text], progress: Progress) -> WordTables:
        with self._lock:
            if self._tables is None or self._tables.snapshot is not snapshot:
                self._count(snapshot, read, progress)
                self._tables = self._assemble(snapshot)
            return self._tables

    def _count(self, snapshot: Snapshot, read: Callable[[str], Text], progress: Progress) -> None:
        while self._provisional:
            self._counts.pop(self._provisional.pop(), None)
        missing = [part for part in snapshot.files.values() if _version(part) not in self._counts]
        keys = list(map(_cache_key, missing))
        packed, jobs = self._cache.get(keys), {}
        for position, part in enumerate(missing):
            if keys[position] not in packed:
                progress("Reading", position, len(missing))
                text = Text("") if is_data(part) else _text(read, part)
                if text.digest != part.digest and not is_data(part):
                    self._provisional.add(_version(part))
                    keys[position] = f"{_UNCACHED}{part.path}"
                jobs[keys[position]] = counting_job(part, text)
        done = 0
        with closing(run_jobs(jobs, None, COUNTING)) as batches:
            for batch in batches:
                self._cache.put({key: words for key, words in batch.items() if not key.startswith(_UNCACHED)})
                packed |= batch
                done += len(batch)
                progress("Counting words", done, len(jobs))
        # In the order of the files, so that columns do not depend on which worker was first.
        for part, key in zip(missing, keys, strict=True):
            own = msgspec.msgpack.decode(packed[key], type=FileWords)
            counts = np.frombuffer(own.counts, dtype=COUNTS).copy()
            counts["word"] = self._columns_of(own.words)[counts["word"]]
            self._counts[_version(part)] = counts, self._columns_of(list(count_words(splitext(part.path)[0])))
        self._counts = {version: self._counts[version] for version in map(_version, snapshot.files.values())}

    def _columns_of(self, words: list[str]) -> np.ndarray:
        return np.array([self._columns.setdefault(word, len(self._columns)) for word in words], dtype=np.int32)

    def _assemble(self, snapshot: Snapshot) -> WordTables:
        from scipy import sparse

        words, forms = list(self._columns), dict(self._forms)
        for column, stem in enumerate(stems_of(words[self._stemmed :]), self._stemmed):
            forms[stem] = [*forms.get(stem, ()), column]
        self._forms, self._stemmed = forms, len(words)
        bodies, paths = zip(*self._counts.values(), strict=True)
        firsts, file_numbers = np.unique(snapshot.file_of, return_inverse=True)
        counts = np.frombuffer(b"".join(body.tobytes() for body in bodies), dtype=COUNTS)
        rows = counts["node"] + np.repeat(firsts, [len(body) for body in bodies])
        by_node = sparse.csr_array((counts["count"], (rows, counts["word"])), shape=(len(snapshot.nodes), len(words)))
        path_rows = np.repeat(np.arange(len(paths)), [len(path) for path in paths])
        path_words = sparse.csc_array(
            (np.ones(len(path_rows), dtype=np.float32), (path_rows, np.concatenate(paths))),
            shape=(len(paths), len(words)),
        )
        lengths = by_node.sum(axis=1)
        return WordTables(snapshot, words, forms, by_node, by_node.tocsc(), path_words, file_numbers, lengths)


def _version(part: FileGraph) -> tuple[str, str]:
    """A restored snapshot may have other nodes for the same text, and a stated graph other labels."""
    return part.path, f"{part.digest} {len(part.nodes)} {part.statement}"


def _cache_key(part: FileGraph) -> str:
    return f"{engine_version()} words {part.nodes[0].name} {_version(part)[1]}"


def _text(read: Callable[[str], Text], part: FileGraph) -> Text:
    try:
        return read(part.path)
    except Unreadable:
        return Text("")
