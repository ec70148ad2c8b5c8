"""The words of every node, as sparse matrices that follow the snapshot."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from posixpath import splitext
from typing import Any

import msgspec
import numpy as np

from m1nd_lab.graph.model import FileGraph
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.indexing.entries import engine_version
from m1nd_lab.indexing.update import Progress
from m1nd_lab.retrieval.words import count_words, stems_of
from m1nd_lab.source.decoding import Text, Unreadable
from m1nd_lab.source.minified import MINIFIED
from m1nd_lab.store.cache import Cache

NAME_WEIGHT, OWNER_WEIGHT, DOC_WEIGHT = 5, 2, 1
_HEAD_OF_PLAIN_TEXT = 32_000
# Data files are found by their path. Their content would only drown the code's words.
_DATA = frozenset({".po", ".pot", ".json", ".geojson", ".lock", ".svg", ".csv", ".tsv", ".map", ".xml", ".sum"})
_COUNTS = np.dtype([("node", "<i4"), ("word", "<i4"), ("count", "<f4")])


class _FileWords(msgspec.Struct, array_like=True):
    words: list[str]
    counts: bytes  # `_COUNTS` rows, with nodes and words numbered within the file.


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
        cached, fresh = self._cache.get(map(_cache_key, missing)), {}
        for done, part in enumerate(missing):
            progress("Reading words", done, len(missing))
            key = _cache_key(part)
            if key in cached:
                own = msgspec.msgpack.decode(cached[key], type=_FileWords)
            else:
                own, is_current = _file_words(part, read)
                if is_current:
                    fresh[key] = msgspec.msgpack.encode(own)
                else:
                    self._provisional.add(_version(part))
            counts = np.frombuffer(own.counts, dtype=_COUNTS).copy()
            counts["word"] = self._columns_of(own.words)[counts["word"]]
            self._counts[_version(part)] = counts, self._columns_of(list(count_words(splitext(part.path)[0])))
        self._cache.put(fresh)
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
        counts = np.frombuffer(b"".join(body.tobytes() for body in bodies), dtype=_COUNTS)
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


def _file_words(part: FileGraph, read: Callable[[str], Text]) -> tuple[_FileWords, bool]:
    """Count each node's own lines, name and documentation. Also say whether the text is the one that was indexed."""
    try:
        text = read(part.path)
    except Unreadable:
        text = Text("")
    stem, extension = splitext(part.nodes[0].name)
    head = 0 if extension in _DATA or part.problem == MINIFIED else _HEAD_OF_PLAIN_TEXT
    bodies = _own_texts(part, text) if part.parsed else [text.content[:head], *[""] * (len(part.nodes) - 1)]
    words: dict[str, int] = {}
    rows = []
    for position, (node, body) in enumerate(zip(part.nodes, bodies, strict=True)):
        counts: Counter[str] = count_words(f"{node.id} {node.kind}" if is_stated(node.id) else body)
        name, owner = (node.name, node.qualname.rpartition(".")[0]) if position else (stem, "")
        counts.update(count_words(f"{name} " * NAME_WEIGHT + f"{owner} " * OWNER_WEIGHT + node.doc * DOC_WEIGHT))
        rows += [(position, words.setdefault(word, len(words)), count) for word, count in counts.items()]
    return _FileWords(list(words), np.array(rows, dtype=_COUNTS).tobytes()), text.digest == part.digest


def _own_texts(part: FileGraph, text: Text) -> list[str]:
    """For each node, its lines without those of the nodes inside it."""
    lines = text.lines()
    inner: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for node in part.nodes[1:]:
        inner[node.parent].append((node.line_start - 1, node.line_end))
    texts = []
    for position, node in enumerate(part.nodes):
        own, start = [], node.line_start - 1
        for gap_start, gap_end in inner[position]:
            own += lines[start:gap_start]
            start = gap_end
        texts.append("\n".join(own + lines[start : node.line_end]))
    return texts
